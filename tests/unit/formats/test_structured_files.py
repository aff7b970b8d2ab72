"""Only text is taken for text: structured and empty files are refused, and a folder lists what it copies."""

import gzip
import io
import logging
import os

import pytest

import xindaya
from tests.support.scripted import translator
from xindaya.formats.documents.registry import FORMATS_BY_SUFFIX
from xindaya.formats.plain import suffix_of

XLIFF = (
    '<?xml version="1.0"?>\n<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
    '<file original="a" source-language="en" datatype="plaintext"><body>\n'
    '<trans-unit id="1"><source>Tea</source></trans-unit></body></file></xliff>\n'
)
STRUCTURED = {
    "a.yml": "# Messages\nen:\n  greeting: Hello\n  farewell: Goodbye\n",
    "flat.YAML": "app_title: Tea\nopen_file: Open the file\n",
    "a.strings": '/* A greeting */\n"greeting" = "Hello";\n"farewell" = "Goodbye";\n',
    "a.xcstrings": '{\n  "sourceLanguage" : "en",\n  "strings" : {}\n}\n',
    "a.properties": "! Messages\napp.greeting=Hello\napp.farewell = Goodbye\n",
    "a.resx": '<root>\n<data name="a">\n<value>Tea</value>\n</data>\n</root>\n',
    "a.ts": '<!DOCTYPE TS>\n<TS version="2.1"></TS>\n',
    "a.sdlxliff": XLIFF,
    "a.mqxliff": XLIFF,
    "a.tmx": '<?xml version="1.0"?>\n<tmx version="1.4"></tmx>\n',
    "a.csv": 'key,text\nhello,"Hello, you"\n',
    "a.tsv": "key\ttext\nhello\tHello\n",
    "a.ass": "[Script Info]\nScriptType: v4.00+\n\n[Events]\nDialogue: 0,0:00:01.00,0:00:03.00,Tea\n",
    "a.tex": "% A paper\n\\documentclass{article}\nTea.\n",
    "a.rtf": "{\\rtf1\\ansi Tea.}\n",
    "a.toml": '[messages]\ngreeting = "Hello"\n',
    "a.jsonl": '{"text": "Tea"}\n{"text": "Milk"}\n',
    "a.svg": '<svg xmlns="http://www.w3.org/2000/svg"><text>Tea</text></svg>\n',
    "short.properties": "a=Tea\nb=Milk\n",
    "line.resw": '<resources><string name="a">Tea</string></resources>\n',
    "a.sbv": "0:00:01.000,0:00:03.000\nTea for two\n",
    "noted.ssa": "; A comment\n[Script Info]\nTitle: Tea\n",
    "a.lrc": "[00:01.00]Tea for two\n[00:03.50]And two for tea\n",
    "a.py": "import os.path\n\ndef tea():\n    return 1\n",
    "a.cs": "using System;\nclass Tea {\n    int cups;\n}\n",
    "a.pl": "#!/usr/bin/perl\nprint 1;\n",
    "a.xml": "<?xml version='1.0'?>\n<book>Tea</book>\n",
}
# These could be prose, but for their names.
BY_NAME = "a.rst a.adoc a.ini a.xaml a.plist a.ts a.sty a.ipynb a.ftl a.vue a.css Makefile"
UNREAD = {name: text for name, text in STRUCTURED.items() if suffix_of(name) not in FORMATS_BY_SUFFIX}
UNREAD["a.xml"] = STRUCTURED["a.xml"]
MOSTLY_SETTINGS = {
    "a.yml": "greeting: Hello there\n",
    "a.properties": "greeting=Hello there\n",
    "a.csv": "id,text\n1,Hello there\n",
    "a.tsv": "id\ttext\n1\tHello there\n",
}
PROSE = [
    "I like tea.\nYou like milk.\n",
    "Alice: Hello.\nBob: Hello.\nCarol: Tea?\nDan: Yes.\n",
    "alice: hi\nbob: hi\nalice: tea?\nbob: yes\n",
    "<b>Tea</b> is hot.\n<i>Milk</i> is cold.\n",
    "<CHAPTER ID=1>\nResumption of the session\nI declare it resumed.\n<P>\nPlease rise.\n",
    "The tenant shall:\n(a) pay the rent;\n(b) keep the garden;\n(c) leave on time.\n",
    "[Music]\nHello there.\n[Applause]\nThank you.\n",
    "[Music]\n[Applause]\n",
    "{name} has joined.\n{count} files are left.\n",
    '["Tea," she said.]\nHe left.\n',
    "1\tI like tea.\n2\tYou like milk.\n",
    "Hello, world\nGoodbye, world\n",
    "# Notes\n\n* Buy tea\n* Buy milk\n",
    "x = 1 is the answer.\ny = 2 is wrong.\n",
    "use caution\nimport duties\n",
    "Hi,Tom\nI am fine, thanks.\nSee you soon, Ann.\n",
    "[00:01:20] Hello there.\n[00:04:00] I like tea.\n",
    "<Chapter One>\n<I like tea> he said.\nShe left.\n",
    "The tenant shall pay the fee(s);\nkeep the room(s);\nand leave.\n",
]


def translated(file, **options):
    translator()[0].translate_file(file, output := io.BytesIO(), **options)
    return output.getvalue().decode()


def piped(text):
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as stream:
        stream.write(text.encode())
    return os.fdopen(reader, "rb")


@pytest.mark.parametrize("name", [*UNREAD, *BY_NAME.split()])
def test_a_structured_file_is_refused_until_it_is_called_text(name, tmp_path):
    (path := tmp_path / name).write_text(text := UNREAD.get(name, "Tea.\n"), "utf-8")
    with pytest.raises(xindaya.InputError, match='format="text"'):
        translator()[0].translate_file(path, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert translated(path, format="text").count("\n") == text.count("\n")


@pytest.mark.parametrize("name", STRUCTURED)
def test_structure_is_recognised_without_its_name(name, tmp_path):
    text = STRUCTURED[name]
    (tmp_path / "plain").write_text(text, "utf-8")
    (tmp_path / "windows.bak").write_text(text, "utf-16", newline="\r\n")
    (tmp_path / "packed.gz").write_bytes(gzip.compress(text.encode()))
    with piped(text) as pipe:
        for file in (*tmp_path.iterdir(), pipe):
            with pytest.raises(xindaya.InputError, match='format="text"'):
                translated(file)


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_text_under_any_other_name_and_from_a_pipe(text, tmp_path):
    for name in ("README", "corpus.en", "corpus.pl", "corpus.cs", "train.src", "notes.log"):
        (tmp_path / name).write_text(text, "utf-8")
    with piped(text) as pipe:
        assert {translated(file).count("\n") for file in (*tmp_path.iterdir(), pipe)} == {text.count("\n")}


def test_a_txt_file_is_text_whatever_it_holds(tmp_path):
    (tmp_path / "a.txt").write_text("tea = hot\nmilk = cold\n")
    assert translated(tmp_path / "a.txt") == "TEA = HOT\nMILK = COLD\n"


@pytest.mark.parametrize("name", ["a.mxliff", "a.xml"])
def test_another_tools_xliff_is_read_when_its_format_is_given(name, tmp_path):
    (path := tmp_path / name).write_text(XLIFF)
    with pytest.raises(xindaya.InputError, match='format="xliff"'):
        translated(path)
    assert ">TEA</target>" in translated(path, format="xliff")


def test_a_folder_lists_what_it_copies(tmp_path, caplog):
    files = {
        **UNREAD,
        **MOSTLY_SETTINGS,
        "a.ts": "let a = <TS>b;",
        "empty.txt": "",
        "empty.docx": "",
        "logo.png": "PNG",
    }
    (tmp_path / "in").mkdir()
    for name, text in {**files, "notes.txt": "Tea.\n"}.items():
        (tmp_path / "in" / name).write_bytes(text.encode())
    with caplog.at_level(logging.INFO, "xindaya"):
        summary = translator()[0].translate_folder(tmp_path / "in", tmp_path / "out")
    assert (summary.files, summary.copied, summary.failures) == (1, len(files), {})
    assert sorted(summary.untranslated) == sorted(files)
    for name, text in files.items():
        assert (tmp_path / "out" / name).read_bytes() == text.encode()
        assert f"Copied untranslated, {name}" in caplog.text
    assert caplog.text.count("a.csv and 3 more") == caplog.text.count("xindaya init") == 1


@pytest.mark.parametrize("name", MOSTLY_SETTINGS)
def test_what_a_folder_copies_is_translated_when_it_is_named(name, tmp_path):
    (path := tmp_path / name).write_bytes(MOSTLY_SETTINGS[name].encode())
    assert translated(path) == MOSTLY_SETTINGS[name].replace("Hello there", "HELLO THERE")


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.yml", "yaml"), ("a.ts", "qt"), ("a.tsv", "tsv"), ("a.tex", "latex"), ("a.ass", "ass")],
)
def test_a_pipe_is_told_the_format_that_would_read_it(name, format):
    with piped(STRUCTURED[name]) as pipe, pytest.raises(xindaya.InputError, match=f'format="{format}"'):
        translated(pipe)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *(
            (name, b"")
            for name in ("a.txt", "a", "a.html", "a.md", "a.docx", "a.srt", "a.po", "a.json", "a.xml")
        ),
        ("a.txt", b"\xef\xbb\xbf"),
        ("a.txt", "\r\n \r\n".encode("utf-16")),
        ("a.txt.gz", gzip.compress(b"", mtime=0)),
    ],
)
def test_an_empty_file_gets_a_message_and_no_output(name, data, tmp_path):
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(xindaya.InputError, match=f"{name} is empty"):
        translator()[0].translate_file(path, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "data"), [("a.txt", b""), ("a.xml", b"<book>Tea</book>")])
def test_an_upload_is_refused_as_its_file_would_be(name, data):
    upload = io.BytesIO(data)
    upload.name = name
    with pytest.raises(xindaya.InputError, match=f"{name} (is empty|looks like XML)"):
        translated(upload)


def test_an_empty_pipe_is_harmless():
    with piped("") as pipe:
        assert translated(pipe) == translated(io.BytesIO()) == translated(os.devnull) == ""


def test_a_document_with_no_text_gets_a_warning():
    summary = translator()[0].translate_file(
        io.BytesIO(b'<p><img src="scan.png"></p>'), io.BytesIO(), format="html"
    )
    assert ["no text" in fault.message for _, fault in summary.findings] == [True]
