"""Every reader turns bytes into text in the same order: option, byte order mark, declaration, guess."""

import codecs
import gzip
import io
import logging

import pytest

import xindaya
from tests.support.chat_server import Answer
from tests.support.chat_server import server as server
from tests.support.scripted import kinds, translator
from xindaya import InputError, UsageError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.encoding import choose_encoding, declared_in_markup
from xindaya.formats.plain import read_lines
from xindaya.formats.po import declared_charset

POLISH = "Zapisać śląską część"
ENGLISH_TABLE = "".join(f"The door number {number} is open.\tdoor {number}\n" for number in range(20))


def catalogue(charset, translation=POLISH):
    return (
        f'msgid ""\nmsgstr ""\n"Language: pl\\n"\n"Content-Type: text/plain; charset={charset}\\n"\n\n'
        f'msgid "Save the part"\nmsgstr "{translation}"\n\nmsgid "Open the door"\nmsgstr ""\n'
    )


def translated(name, data, source="en", target="de", **options):
    """Return the output's bytes, and the texts that the engine saw."""
    translate, engine = translator(source=source, target=target)
    input, output = io.BytesIO(data), io.BytesIO()
    input.name = name
    translate.translate_file(input, output, **options)
    return output.getvalue(), engine.seen


def test_a_declared_charset_serves_a_document_a_corpus_a_memory_and_a_glossary(tmp_path, caplog):
    caplog.set_level(logging.INFO, "xindaya")
    path = tmp_path / "pl.po"
    path.write_bytes(catalogue("ISO-8859-2").encode("iso8859-2"))
    output = translated("pl.po", path.read_bytes(), target="pl")[0].decode()
    assert f'msgstr "{POLISH}"' in output and "charset=UTF-8" in output
    assert list(xindaya.read_corpus(path)) == [("Save the part", POLISH)]
    assert translator(target="pl")[0].translate("Save the part", memory=path).text == POLISH
    assert dict(xindaya.load_glossary(path, source="en", target="pl")) == {"Save the part": POLISH}
    assert "was read as" not in caplog.text


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-8859-13", "iso8859-13", "Išsaugoti dalį"),
        ("KOI8-U", "koi8-u", "Її"),
        ("CP852", "cp852", POLISH),
        ("gb2312", "gbk", "朱镕基"),
        ("BIG5", "big5", "許功蓋"),
        ("Shift_JIS", "cp932", "①表示"),
        ("ISO-8859-1", "cp1252", "l’œuvre"),
        ("ISO-8859-2", "utf-8", POLISH),
        ("GBK", "utf-8-sig", "保存"),
        ("GBK", "utf-16", "保存"),
        ("UTF-8", "gbk", "保存这个部分，然后关闭窗口。"),
        ("CHARSET", "gbk", "保存这个部分，然后关闭窗口。"),
        ("base64", "utf-8", "保存"),
    ],
)
@pytest.mark.parametrize("name", ["a.po", "a.po.gz", "unknown"])
def test_a_catalogue_is_read_whatever_its_label(tmp_path, name, label, codec, text):
    data = catalogue(label, text).replace("\n", "\r\n").encode(codec)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert list(xindaya.read_corpus(tmp_path / name)) == [("Save the part", text)]


def test_only_the_header_declares_a_charset():
    assert declared_charset(b'msgid ""\nmsgstr ""\n"Content-Type: text/plain; char"\n"set=GBK\\n"\n') == "GBK"
    assert declared_charset(b'# charset=GBK\nmsgid "a"\nmsgstr "charset=GBK"\n') is None


@pytest.mark.parametrize(
    ("head", "codec", "text"),
    [
        ('<meta charset="iso-2022-jp">', "iso2022_jp", "日本語です。"),
        ('<meta charset="gbk">', "utf-8", "我喜欢茶。"),
        ('<meta charset="gb2312">', "gb18030", "朱镕基𠮷。"),
        ("<META CHARSET=x-gbk>", "gbk", "茶。"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=big5">', "big5", "茶。"),
        ('<!-- <meta charset="koi8-r"> --><meta charset="gbk">', "gbk", "茶。"),
        (f'<script>{" " * 9000}</script><meta charset="gbk">', "gbk", "茶。"),
        ('<meta charset="utf-16">', "utf-8", "茶。"),
    ],
    ids=lambda value: value[:24],
)
def test_a_page_is_read_whatever_its_label(head, codec, text):
    source = "ja" if "jp" in codec else "zh"
    assert translated("a.html", f"{head}<p>{text}</p>".encode(codec), source, "en")[1] == [text]


def test_a_charset_in_an_address_or_a_description_is_no_declaration():
    assert declared_in_markup(b'<meta name="description" content="Use charset=gbk here">') is None
    assert declared_in_markup(b'<meta http-equiv="refresh" content="0; url=/?charset=gbk">') is None


@pytest.mark.parametrize(
    ("label", "codec"),
    [
        ("GB2312", "gbk"),
        ("ISO-8859-1", "utf-8"),
        ("UTF-16", "utf-8"),
        ("UTF-8", "utf-16"),
        ("UTF-16", "utf-16-be"),
        ("GBK", "utf-8-sig"),
    ],
)
def test_xml_is_read_whatever_its_label(tmp_path, label, codec):
    declaration = f'<?xml version="1.0" encoding="{label}"?>\n'
    unit = '<tuv xml:lang="zh"><seg>朱镕基</seg></tuv><tuv xml:lang="en"><seg>Zhu</seg></tuv>'
    (tmp_path / "a.tmx").write_bytes(f"{declaration}<tmx><body><tu>{unit}</tu></body></tmx>".encode(codec))
    assert list(xindaya.read_corpus(tmp_path / "a.tmx")) == [("朱镕基", "Zhu")]
    strings = f'{declaration}<resources><string name="a">朱镕基</string></resources>'
    assert translated("strings.xml", strings.encode(codec), "zh", "en")[1] == ["朱镕基"]


def test_the_option_comes_before_the_mark_and_the_mark_before_the_declaration():
    assert DocumentInput("a", "é".encode("utf-8-sig"), "cp1252").text() == "ï»¿Ã©"
    assert DocumentInput("a", b"\xb6", "cp1252").text("iso-8859-2") == "¶"
    assert DocumentInput("a", "ś".encode("utf-32")).text("iso-8859-2") == "ś"
    assert choose_encoding(b"\xb6", "a", None, "iso-8859-2", ["zh"]) == ("iso8859-2", False)
    with pytest.raises(UsageError, match="Unknown encoding 'rot13'"):
        choose_encoding(b"a", "a", "rot13")


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", "<p>Good tea.</p>"),
        ("a.md", "Good tea.\n"),
        ("a.json", '{"a": "Good tea."}'),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nGood tea.\n"),
    ],
)
def test_a_byte_order_mark_is_written_back_as_utf8(name, text, codec):
    mark = codecs.BOM_UTF8 * (codec != "utf-8")
    assert translated(name, text.encode(codec))[0] == mark + text.replace("Good tea", "GOOD TEA").encode()


@pytest.mark.parametrize("text", ["BMW makes cars.", "BMW 很贵。", 'Write <meta charset="gbk"> first.'])
def test_utf8_is_no_guess(text):
    assert choose_encoding(text.encode(), "a") == ("utf-8", False)


def test_a_few_bad_bytes_are_named_and_do_not_garble_the_rest():
    lines = "我喜欢喝茶。\n".encode() * 20
    data = lines + "我喜欢".encode()[:-1] + b"\n" + lines
    with pytest.raises(InputError, match="line 21: this is not utf-8"):
        DocumentInput("a", data).text("gbk")
    with pytest.raises(InputError, match="line 21: this is not utf-8"):
        list(read_lines(io.BytesIO(data)))


def test_a_guess_is_named_once(tmp_path, caplog):
    caplog.set_level(logging.INFO, "xindaya")
    (tmp_path / "a.pl").write_bytes(f"{POLISH} i zamknąć okno.\n".encode("iso8859-2"))
    (tmp_path / "a.en").write_bytes(b"Save the part.\n")
    corpus = xindaya.read_corpus(tmp_path / "a", source="en", target="pl")
    assert list(corpus) == list(corpus) == [("Save the part.", f"{POLISH} i zamknąć okno.")]
    assert caplog.text.count("a.pl is not UTF-8, and was read as iso8859-2") == 1
    translated("b.md", "我喜欢喝茶。".encode("gbk"), "zh", "en")
    assert "b.md is not UTF-8, and was read as gb18030" in caplog.text


def test_the_languages_narrow_a_guess_for_every_reader(tmp_path):
    path, pair = tmp_path / "a.tsv", {"source": "en", "target": "zh"}
    path.write_bytes(f"{ENGLISH_TABLE}green tea\t绿茶\n".encode("gbk"))
    assert choose_encoding(path.read_bytes(), "a").encoding != "gb18030"
    assert list(xindaya.read_corpus(path, **pair))[-1] == ("green tea", "绿茶")
    assert xindaya.load_glossary(path, **pair)["green tea"] == "绿茶"
    assert translator(**pair)[0].translate("green tea", memory=path).text == "绿茶"
    page = f"```\n{ENGLISH_TABLE}```\n\n绿茶\n".encode("gbk")
    assert translated("a.md", page, "zh", "en")[1] == ["绿茶"]


def test_a_wrong_language_does_not_spoil_a_clear_guess():
    text = "Le café est très bon à Genève, où l'été est déjà là. " * 5
    assert DocumentInput("a", text.encode("cp1252"), source="zh").text() == text


@pytest.mark.parametrize(
    ("broken", "warnings"), [(b"\xc3", ["unknown"]), (b"\\ud83d", ["unknown"]), (b"", [])]
)
def test_bad_bytes_of_a_reply_are_warned_of_if_they_touch_the_translation(server, broken, warnings):
    body = b'{"id": "\xff", "choices": [{"message": {"content": "Die Katze schl%bft hier."}}]}' % broken
    result = server.load(lambda asked: Answer(200, body)).translate("The cat sleeps here.")
    assert (result.text, kinds(result)) == ("Die Katze schlft hier.", warnings)
