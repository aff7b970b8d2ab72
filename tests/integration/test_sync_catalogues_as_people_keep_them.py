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
