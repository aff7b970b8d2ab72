"""Two folders are paired by name, and their catalogues by key."""

import json

import pytest

import xindaya
from tests.support import apple_java
from tests.support.command import invoke
from tests.support.folders import write_files
from xindaya.align.sentences.folders import pair_files

CATALOGUES = {
    "json": lambda texts: json.dumps(texts),
    "yml": lambda texts: "".join(f"{key}: {text}\n" for key, text in texts.items()),
    "properties": lambda texts: "".join(f"{key}={text}\n" for key, text in texts.items()),
    "strings": lambda texts: "".join(f'"{key}" = "{text}";\n' for key, text in texts.items()),
    "stringsdict": lambda texts: apple_java.stringsdict(
        **{key: {apple_java.FORMAT: text} for key, text in texts.items()}
    ).decode(),
    "resx": lambda texts: (
        "<root>"
        + "".join(f'<data name="{key}"><value>{text}</value></data>' for key, text in texts.items())
        + "</root>"
    ),
    "xml": lambda texts: (
        "<resources>"
        + "".join(f'<string name="{key}">{text}</string>' for key, text in texts.items())
        + "</resources>"
    ),
}
ENGLISH, CHINESE = {"open": "Open the file", "save": "Save it"}, {"save": "保存", "open": "打开文件"}
PAIRS = [("Open the file", "打开文件"), ("Save it", "保存")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("d/a.md", "d/a.md"),
        ("a.en.md", "a.zh.md"),
        ("a.md", "a.zh-CN.md"),
        ("guide_en.docx", "Guide_ZH.docx"),
        ("guide(English).docx", "guide-Chinese.docx"),
        ("指南英文版.docx", "指南（中文）.docx"),
        ("guide.docx", "guide_cn.txt"),
        ("en.json", "zh_Hans.json"),
        ("res/values/strings.xml", "res/values-zh-rCN/strings.xml"),
        ("Base.lproj/a.strings", "zh-Hans.lproj/a.strings"),
        ("messages.properties", "messages_zh.properties"),
        ("en/LC_MESSAGES/a.pot", "zh_CN/LC_MESSAGES/a.po"),
    ],
)
def test_names_are_paired_without_their_languages(tmp_path, one, other):
    first, second = write_files(tmp_path / "1", f"{one} alone.md a.png"), write_files(tmp_path / "2", other)
    assert pair_files(first, second, ("en", "zh"))[:2] == ([(one, other)], [first / "alone.md"])
    assert pair_files(second, first, ("zh", "en")).pairs == [(other, one)]
    assert pair_files(first, second, (None, None)).pairs == [(one, other)]
    if one != other:
        assert pair_files(write_files(first, other), first, ("en", "zh")).pairs == [(one, other)]


def test_other_languages_are_neither_paired_nor_missed(tmp_path):
    write_files(tmp_path, "en.json zh.json zh-TW.json de.json")
    assert pair_files(tmp_path, tmp_path, ("en", "zh"))[:2] == ([("en.json", "zh.json")], [])
    with pytest.raises(xindaya.UsageError, match="holds both languages"):
        pair_files(tmp_path, tmp_path, (None, "zh"))


def test_a_folder_within_the_other_is_not_its_own_original(tmp_path):
    write_files(tmp_path, "a.md zh/a.md")
    assert pair_files(tmp_path, tmp_path / "zh", (None, None)) == ([("a.md", "a.md")], [], (None, "zh"))


@pytest.fixture
def folders(tmp_path):
    return [
        write_files(
            tmp_path / name, {f"app/m.{suffix}": build(texts) for suffix, build in CATALOGUES.items()}
        )
        for name, texts in (("old", ENGLISH), ("new", CHINESE))
    ]


def test_catalogues_of_every_format_are_paired_by_key(folders):
    alignment = xindaya.align_sentences(*folders, source="en", target="zh")
    assert [(bead.file, bead.source, bead.target) for bead in alignment.beads] == [
        (f"app/m.{suffix}", *pair) for suffix in sorted(CATALOGUES) for pair in PAIRS
    ]


def test_a_file_that_holds_both_languages_is_paired_with_itself(tmp_path):
    units = {
        key: apple_java.localized(en=apple_java.unit(text), zh_Hans=apple_java.unit(CHINESE[key]))
        for key, text in ENGLISH.items()
    }
    table = "key,de,en,zh\n" + "".join(f"{key},Nein,{text},{CHINESE[key]}\n" for key, text in ENGLISH.items())
    write_files(tmp_path, {"a.xcstrings": apple_java.xcstrings(units).decode(), "b.csv": table})
    beads = xindaya.align_sentences(tmp_path, tmp_path, source="en", target="zh").beads
    assert [(bead.source, bead.target) for bead in beads] == PAIRS * 2


@pytest.mark.parametrize("suffix", ["tmx", "tsv", "csv", "xlsx", "jsonl"])
def test_a_memory_reads_each_pairs_file_back(folders, tmp_path, suffix):
    xindaya.align_sentences(*folders, source="en", target="zh").write(output := tmp_path / f"out.{suffix}")
    pairs = xindaya.load_memory(output, source="en", target="zh").pairs_with_source("Save it")
    assert {(pair.target, pair.metadata.file) for pair in pairs} == {
        ("保存", f"app/m.{one}") for one in CATALOGUES
    }
    assert list(xindaya.read_corpus(output, source="en", target="zh")) == PAIRS * len(CATALOGUES)


def test_unpaired_and_unreadable_files_are_named_and_stop_no_other(folders, tmp_path):
    write_files(folders[0], {"alone.md": "Tea.", "broken.docx": "One", "copy.txt": "Tea."})
    write_files(folders[1], {"broken.docx": "Two", "copy.txt": "Tea."})
    result = invoke("align", "sentences", "old", "new", "--from", "en", "--to", "zh", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stdout.splitlines()[:2] == [
        "en\tzh\tconfidence\tfile",
        "Open the file\t打开文件\t1.0\tapp/m.json",
    ]
    for message in ("alone.md: no file", "copy.txt is a copy", "Not aligned, broken.docx"):
        assert message in result.stderr
    assert (
        "is the input too"
        in invoke("align", "sentences", *folders, "-o", folders[0] / "copy.txt", "--overwrite").stderr
    )
    assert "two of a kind" in invoke("align", "sentences", folders[0], folders[1] / "copy.txt").stderr


@pytest.mark.slow
def test_documents_are_aligned_and_two_tables_keep_their_lines(tmp_path):
    write_files(tmp_path, {"old/a.md": "I like tea. It is 90 degrees.", "new/a.md": "我喜欢茶。它是90度。"})
    alignment = xindaya.align_sentences(tmp_path / "old", tmp_path / "new")
    assert (alignment.source, alignment.target) == ("en", "zh")
    assert [(bead.file, bead.target) for bead in alignment.beads] == [
        ("a.md", "我喜欢茶。"),
        ("a.md", "它是90度。"),
    ]
    write_files(tmp_path, {"en.csv": "Yes, I like tea.\n", "zh.csv": "是的,我喜欢茶。\n"})
    (bead,) = xindaya.align_sentences(tmp_path / "en.csv", tmp_path / "zh.csv", presplit=True).beads
    assert (bead.source, bead.target) == ("Yes, I like tea.", "是的,我喜欢茶。")
