"""Apple's .strings and Java's properties, which are lists of keys and values."""

import random
import re

import pytest

from tests.support.apple_java import load_properties, load_strings
from tests.support.documents import backwards, identity, opened, shouting, translated
from xindaya import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.formats.documents.catalogues.property_settings import is_setting
from xindaya.formats.documents.registry import parse_entries
from xindaya.project.catalogues.source import SourceCatalogue

LOADERS = {"strings": load_strings, "properties": load_properties}


def entries(data, format):
    return parse_entries(DocumentInput("a", data.encode() if isinstance(data, str) else data), format)


def values(data, format):
    return {key: entry.texts[""] for key, entry in entries(data, format).entries.items()}


def updated(target, source, format, **changes):
    changes = {key: None if text is None else Entry({"": text}) for key, text in changes.items()}
    return entries(target, format).updated(entries(source, format), changes).decode()


def french(text, options):
    return f"L'été {text}"


def test_strings_are_read_as_core_foundation_reads_them():
    text = (
        '/* "no" = "entry"; */ "a" /* ; */ = "1 /* 2 */ // 3";\r\n'
        "b.c_d-e = word; 'single' = 'it\\'s';\n"
        '"alone";\n"lines" = "one\r\ntwo\\n\\t\\"\\\\\\U00e9\\UD83C\\UDF75\\101\\q";// end'
    )
    assert values(text, "strings") == {
        "a": "1 /* 2 */ // 3",
        "b.c_d-e": "word",
        "single": "it's",
        "alone": "alone",
        "lines": 'one\ntwo\n\t"\\é🍵Aq',
    }


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("strings", '"a" = "b";\n"c" = "d"\n"e" = "f";', "line 2: a semicolon is missing"),
        ("strings", '"a" = "say "hi"";', "line 1: .* quotation mark"),
        ("strings", '\n"a" = "b;\n', "line 2: a quotation or a comment is never closed"),
        ("strings", '"a" = "b";\n/* c', "line 2: a quotation or a comment is never closed"),
        ("strings", '"a" = "b";\n<<<<<<< HEAD', "line 2: this is not of the form"),
        ("strings", "bplist00", "compiled property list"),
        ("properties", "a=b\npath=C:\\users", "line 2: .* Java cannot load"),
    ],
)
def test_a_fault_is_named_with_its_line(format, text, message):
    with pytest.raises(InputError, match=message):
        entries(text, format)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_strings_keep_their_encoding_and_line_ends(encoding):
    template = '\ufeff/* Café */\r\n"tea" = "{}";\r\n'
    data = template.format("Green tea").encode(encoding)
    assert translated(data, "strings", lambda *_: "绿茶", target="zh") == template.format("绿茶").encode(
        encoding
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("%@ pours %lld cups", "CUPS %2$lld POURS %1$@"),
        ("%1$@ pours %2$qd cups", "CUPS %2$qd POURS %1$@"),
        ("%1$(host)@ pours %2$(count)lld cups", "CUPS %2$(count)lld POURS %1$(host)@"),
        ("%(host)@ greets %(guest)@ now", "NOW %(host)@ GREETS %(guest)@"),
        ("pour ^[%lld cup](inflect: true) now", "NOW ^[CUP %lld](inflect: true) POUR"),
    ],
)
def test_arguments_are_numbered_if_they_change_places(source, expected):
    assert load_strings(translated(f'a = "{source}";', "strings", backwards)) == {"a": expected}


def test_a_percent_sign_is_doubled_only_in_a_formatted_string():
    result = translated('a = "Half off"; b = "Half off %@";', "strings", lambda text, _: f"{text} 50%")
    assert load_strings(result) == {"a": "Half off 50%", "b": "Half off %@ 50%%"}


def test_comments_are_notes_but_for_headers_and_disabled_entries():
    strings = (
        '// Copyright Tea Ltd\n"a" = "One";\n/* Far above */\n\n"b" = "Two"; // Beside\n'
        '/* First\n   line */\n// Second\n"c" = "Three";\n'
        '/* No comment provided by engineer. */\n"d" = "Four";\n// "x" = "y";\n"e";'
    )
    notes = [entries(strings, "strings").note(key) for key in "abcde"]
    assert notes == ["", "Beside", "First line Second", "", ""]
    properties = "# A verb\n! on a button\nopen=Open\n#old=Shut\nclose=Close # no comment\n"
    assert [(unit.key, unit.note, unit.place) for unit in opened(properties, "properties", "de").units()] == [
        ("open", "A verb on a button", "line 3"),
        ("close", "", "line 5"),
    ]


def test_the_last_of_a_repeated_key_counts():
    text = 'a = "Hidden"; b = "Same"; b = "Same";\na = "Shown";'
    assert translated(text, "strings") == b'a = "Hidden"; b = "SAME"; b = "SAME";\na = "SHOWN";'
    ((place, notice),) = opened(text, "strings", "de").notices
    assert place == "line 1"
    assert "line 2" in notice
    assert values(updated(text, text, "strings", a=None), "strings") == {"b": "Same"}


def test_an_update_keeps_the_layout_and_brings_the_comments():
    source = '// Copyright\n\n/* A */\n"a" = "1";\n\n/* B */\n"b" = "2"; // Beside\n\n/* C */\n"c" = "3";\n'
    for key in "abc":
        without = updated(source, source, "strings", **{key: None})
        assert without == re.sub(rf"\n/\* {key.upper()} \*/\n.*\n", "", source)
        text = values(source, "strings")[key]
        assert updated(without, source, "strings", **{key: text}) == source
        windows = updated(without.replace("\n", "\r\n"), source, "strings", **{key: text})
        assert windows == source.replace("\n", "\r\n")


def test_a_comment_that_heads_a_group_stays_above_it():
    target, source = "x=0\n\n# Buttons\na=1\nb=2\n", "x=0\n\n# Buttons\nnew=3\na=1\nb=2\n"
    assert updated(target, source, "properties", new="3") == source
    assert updated(source, target, "properties", new=None) == target
    assert updated(target, source, "properties", new="3", a=None) == "x=0\n\n# Buttons\nnew=3\nb=2\n"


PIECES = {
    "strings": (
        ['"{}" = "v";', "{};", '"{}"/**/="v" ;', '{} = "v\nw";'],
        ["", " ", "\n", "\n\n", "\r\n", "/* c */", "// c\n", " // c\n\n", "\n/* c\n\n */\n"],
    ),
    "properties": (
        ["{}=v\n", "{}\n", "  {} : v\\\n  w\r\n", "{} v\n", "{}=\n"],
        ["", "", "\n", "# c\n", "! c\\\n", "  \n#c\r\n"],
    ),
}


@pytest.mark.parametrize("format", LOADERS)
def test_random_updates_agree_with_a_reference_reader(format):
    chance, (pairs, gaps), load = random.Random(1), PIECES[format], LOADERS[format]

    def file():
        keys = chance.choices("abcdef", k=chance.randrange(6))
        text = "".join(chance.choice(gaps) + chance.choice(pairs).format(key) for key in keys)
        text += chance.choice(gaps)
        text = chance.choice([text, text.rstrip()])
        return text + "\\" * (format == "properties" and text.endswith("v") and chance.random() < 0.5)

    for _ in range(250):
        target, source = file(), file()
        own, originals = load(target.encode()), load(source.encode())
        assert values(target, format) == own
        changes = {key: None for key in own if chance.random() < 0.3}
        for key in (key for key in originals if chance.random() < 0.6):
            changes[key] = "".join(chance.choices(" =:#!\\\"';\n\r\tu茶🍵é*/", k=chance.randrange(5)))
        expected = {key: text for key, text in (own | changes).items() if text is not None}
        result = updated(target, source, format, **changes)
        assert load(result.encode()) == values(result, format) == expected, (target, source, changes)
        keys = list(originals)[::2]
        assert load(entries(source, format).extracted(keys)) == {key: originals[key] for key in keys}


def test_properties_are_read_as_java_reads_them():
    text = (
        "a=1\nb : 2 \nc 3\n  d\\ e\\=f==4\ng\n# h=5\\\ni=six \\\r\n    # seven\\\\\n"
        "j=\\u8336\\uD83C\\uDF75\nk=\\t\\q\\u00\\\n  e9"
    )
    expected = {"a": "1", "b": "2 ", "c": "3", "d e=f": "=4", "g": "", "i": "six # seven\\", "j": "茶🍵"}
    assert values(text, "properties") == expected | {"k": "\tqé"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (b"a=Tea\n", b"a=\\u8336 \\u00E9\\uD83C\\uDF75\n"),
        (b"# \xa9\na=Caf\xe9\n", b"# \xa9\na=\\u8336 \\u00E9\\uD83C\\uDF75\n"),
        ("# ©\na=Tea\n".encode(), "# ©\na=\\u8336 \\u00E9\\uD83C\\uDF75\n".encode()),
        ("a=Café\n".encode(), "a=茶 é🍵\n".encode()),
    ],
)
def test_properties_load_wherever_their_source_did(source, expected):
    assert translated(source, "properties", lambda *_: "茶 é🍵", target="zh") == expected
    assert translated(source, "properties", identity) == source


def test_chinese_properties_may_be_in_gbk():
    source = "# 说明\na=请把茶倒进杯子里，然后慢慢喝。\n".encode("gbk")
    result = translated(source, "properties", lambda text, _: "Tea." if "茶" in text else "", "zh", "en")
    assert result == b"# \\u8BF4\\u660E\na=Tea.\n"


def test_an_update_writes_characters_as_the_target_does():
    assert updated("a=茶\n", "a=Tea\nb=Pot\n", "properties", b="壶") == "a=茶\nb=壶\n"
    assert updated("a=\\u8336\n", "a=Café\nb=Pot\n", "properties", b="壶") == "a=\\u8336\nb=\\u58F6\n"
    source = entries("a=Tea\n# 壶\nb=Pot\n", "properties")
    result = entries(b"a=Th\xe9\n", "properties").updated(source, {"b": Entry({"": "é"})})
    assert result == b"a=Th\xe9\n# \\u58F6\nb=\\u00E9\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Plain tea", "L'été Plain tea"),
        ("It's ${app.name} tea", "L'été It's ${app.name} tea"),
        ("Tea for {0}", "L''été Tea for {0}"),
        ("Don''t pour", "L''été Don''t pour"),
        ("Type '{0}' for {1}", "L’été Type '{0}' for {1}"),
        ("Don''t type '{0}' for {1}", "L''été Don''t type '{0}' for {1}"),
        ("Don't pour {0}", "L’été Don’t pour {0}"),
        ("Tea for %s", "L'été Tea for %s"),
        ("{0,choice,0#isn''t hot|1<{0} cups}", "{0,choice,0#L’été isn’t hot|1<L’été {0} cups}"),
    ],
)
def test_apostrophes_are_doubled_only_where_a_string_is_formatted(source, expected):
    assert load_properties(translated(f"a={source}", "properties", french)) == {"a": expected}


def test_a_file_that_formats_every_message_does_so_in_any_part():
    source = entries("a=Don''t pour\nb=Plain tea\n", "properties")
    for data in (source.request.data, source.extracted(["b"])):
        assert load_properties(translated(data, "properties", french))["b"] == "L''été Plain tea"


def test_an_engine_cannot_add_a_branch_to_a_choice():
    source = "a={0,choice,0#no cups|1<{0} cups}"
    text = load_properties(translated(source, "properties", lambda text, _: f"{text} a|b <c ≤d"))["a"]
    assert [text.count(sign) for sign in "|<≤"] == [1, 1, 0]


def test_javas_printf_numbers_its_arguments_unless_it_cannot():
    result = load_properties(translated("a=%s pours %d cups\nb=%s pours %d cups%n", "properties", backwards))
    assert result["a"] == "CUPS %2$d POURS %1$s"
    assert re.findall(r"%\S", result["b"]) == ["%s", "%d", "%n"]


def test_entries_name_their_kind_of_placeholder():
    read = entries("a={0}\nb=%s\nc=${0} is 50% off", "properties").entries
    assert [entry.syntax for entry in read.values()] == ["java-format", "java-printf-format", ""]
    read = entries('a = "%@"; b = "%1$(n)lld"; c = "50% off";', "strings").entries
    assert [entry.syntax for entry in read.values()] == ["objc-format", "objc-format", ""]


def test_a_setting_takes_no_translation_from_a_message_with_the_same_text():
    source = SourceCatalogue(entries("label.none=none\nspring.jpa.ddl-auto=none\n", "properties"), "en")
    assert [source.is_prose(key) for key in source.hashes] == [True, False]


def test_settings_stay():
    settings = b"""
        cache=TRUE
        url=jdbc:h2:mem:shop
        spring.jpa.hibernate.ddl-auto=none
        logging.level.root=INFO
        log4j.rootLogger=DEBUG, stdout
        layout=%d{ISO8601} [%t] %-5p %c - %m%n
        expose=health,info
        timeout=30s
        query=SELECT name FROM teas WHERE id = ?
        open.accelerator=ctrl O
        jvm=-Xmx2g -Dfile.encoding=UTF-8
        version=@project.version@
        db.password=oolong
    """
    assert translated(settings, "properties", lambda *_: "茶", target="zh") == settings
    messages = "server.error=Server error\nlogin.password=Password\nlogging.title=Logging\nnone=none\nok=OK"
    messages += "\nlabel.level=level\nlist=tea, milk\nsave.mode=Save as:\neither=and/or\nabbreviation=e.g."
    assert not [pair for pair in values(messages, "properties").items() if is_setting(*pair)]
    assert b"SERVER ERROR" in translated(messages, "properties", shouting)
