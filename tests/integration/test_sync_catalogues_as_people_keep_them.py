"""Catalogues with keys for msgids, translators' comments and merge conflicts, through `sync`."""

import pytest

import xindaya


def synced(folder, files):
    """Write some files, of which the first is the source, and bring their project up to date."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    source = next(iter(files))
    (folder / "xindaya.toml").write_text(
        'source = "en"\ntargets = ["zh"]\nmodel = "rules"\n'
        f'[[files]]\nsource = "{source}"\ntarget = "zh{{suffix}}"\n'
    )
    (report,) = xindaya.sync_project(folder)
    return report, (folder / source.replace("en", "zh", 1)).read_text(encoding="utf-8")


@pytest.mark.parametrize("header", ['msgid ""\nmsgstr "Language: en\\n"\n\n', ""])
def test_a_po_with_keys_for_msgids_is_translated_from_its_msgstrs(tmp_path, header):
    source = (
        f'{header}msgid "menu.drink"\nmsgstr "Tea"\n\nmsgid "menu.price"\nmsgstr "100"\n\n'
        'msgid "pet.count"\nmsgid_plural "pet.counts"\nmsgstr[0] "%d cat"\nmsgstr[1] "%d cats"\n'
    )
    _, target = synced(tmp_path, {"en.po": source})
    assert 'msgid "menu.drink"\nmsgstr "茶"' in target
    assert 'msgid "menu.price"\nmsgstr "100"' in target
    assert target.endswith('猫"\n')

    synced(tmp_path, {"en.po": source, "zh.po": target.replace("茶", "香茗")})
    report, target = synced(tmp_path, {"en.po": source.replace("Tea", "Green tea")})
    assert (report.changed, report.kept) == (1, 2)
    assert [item.close_match for item in report.review] == ["香茗"]
    assert 'msgid "menu.drink"\nmsgstr "绿茶"' in target


def xliff(*units):
    body = "".join(
        f'<trans-unit id="{key}"><source>{key}</source>{rest}</trans-unit>\n' for key, rest in units
    )
    return f'<xliff version="1.2"><file source-language="en"><body>\n{body}</body></file></xliff>'


def test_a_removed_xliff_unit_leaves_its_translators_note_but_not_its_developers(tmp_path):
    hint, own = '<note from="description">A hint</note>', '<note from="translator">Ask -- first</note>'
    target = xliff(("Tea", f"<target>茶</target>{hint}{own}"), ("Cat", "<target>猫</target>"))
    synced(tmp_path, {"en.xlf": xliff(("Tea", hint), ("Cat", hint)), "zh.xlf": target})
    _, target = synced(tmp_path, {"en.xlf": xliff(("Cat", hint))})
    assert "<!-- Ask - - first -->" in target
    assert "Tea" not in target
    assert "A hint" not in target


def test_a_target_with_conflict_markers_is_left_alone_and_named(tmp_path):
    conflict = "b=猫\n<<<<<<< HEAD\na=茶\n=======\na=香茗\n>>>>>>> other\n"
    report, target = synced(tmp_path, {"en.properties": "a=Tea\nb=Cat\nc=Dog\n", "zh.properties": conflict})
    assert target == conflict
    assert "line 2: it has the markers of a merge conflict" in str(report.failures)


def resx(*data):
    return "<root>\n" + "".join(f'<data name="{key}">{inner}</data>\n' for key, inner in data) + "</root>"


@pytest.mark.parametrize(
    ("suffix", "before", "after", "target"),
    [
        ("yml", "x:\n  a: Tea\nb: Cat\n", "b: Cat\n", "x:\n  # Mine\n  a: 茶 # too\nb: 猫\n"),
        ("properties", "a=Tea\nb=Cat\n", "b=Cat\n", "b=猫\n# Mine too\na=茶\n"),
        ("strings", 'a = "Tea";\nb = "Cat";\n', 'b = "Cat";\n', 'b = "猫";\n/* Mine */\na = "茶"; // too\n'),
        (
            "resx",
            resx(("a", "<value>Tea</value>")),
            resx(),
            resx(("a", "<value>茶</value><comment>Mine too</comment>")),
        ),
    ],
)
def test_a_removed_entry_leaves_its_translators_comments(tmp_path, suffix, before, after, target):
    synced(tmp_path, {f"en.{suffix}": before, f"zh.{suffix}": target})
    _, target = synced(tmp_path, {f"en.{suffix}": after})
    assert "茶" not in target
    assert (target.count("Mine"), target.count("too")) == (1, 1)


def test_a_removed_entry_takes_the_comment_that_came_from_its_source(tmp_path):
    synced(tmp_path, {"en.yml": "b: Cat\n# A drink\na: Tea\n# A pet\nc: Dog\n"})
    _, target = synced(tmp_path, {"en.yml": "b: Cat\n# A pet\nc: Dog\n"})
    assert target == "b: 猫\n# A pet\nc: 狗\n"


def test_init_takes_angulars_extracted_file_and_not_a_stale_english_translation(tmp_path):
    (tmp_path / "src/locale").mkdir(parents=True)
    (tmp_path / "angular.json").write_text("{}")
    (tmp_path / "messages.xlf").write_text(xliff(("Tea", ""), ("Cat", "")))
    for name in ("en_US", "zh_CN"):
        (tmp_path / f"src/locale/messages.{name}.xlf").write_text(xliff(("Tea", "")))
    (pair,) = xindaya.init_project(tmp_path, source="en", targets=["zh-CN"], folder=tmp_path).pairs
    assert (pair.source, pair.target) == ("messages.xlf", "src/locale/messages.zh_CN.xlf")


@pytest.mark.parametrize("target", ["zh_CN/LC_MESSAGES/app.po", "zh_CN.po"])
def test_a_template_is_aligned_with_its_catalogue_in_either_of_gettexts_layouts(tmp_path, target):
    (tmp_path / target).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "app.pot").write_text('msgid "Tea"\nmsgstr ""\n')
    (tmp_path / target).write_text('msgid "Tea"\nmsgstr "茶"\n', encoding="utf-8")
    alignment = xindaya.align_sentences(tmp_path, tmp_path, source="en", target="zh-CN")
    assert [bead.file for bead in alignment.beads] == ["app.pot"]
    assert not alignment.unpaired
