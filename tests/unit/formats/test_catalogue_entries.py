"""What each of JSON, Android, PO and XLIFF adds to the contract of `Entries`."""

import io
import json
import random

import polib
import pytest
from lxml import etree

from tests.support import entry_samples as samples
from tests.support.entries import filtered, read_source, read_target, texts_of
from xindaya import InputError
from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.formats.documents.catalogues.xml_editor import XmlEditor
from xindaya.formats.documents.catalogues.xml_spans import XmlFile
from xindaya.formats.po_syntax import scan_po
from xindaya.formats.xliff import read_xliff


def updated(format, source, target, changes, language="de"):
    """The target after some changes. A string stands for an entry with that text."""
    source = read_source(format, source, language)
    entries = {key: Entry({"": one}) if isinstance(one, str) else one for key, one in changes.items()}
    return read_target(format, target, source, language).updated(source, entries)


@pytest.mark.parametrize("name", samples.SOURCES)
def test_an_empty_target_can_take_every_entry(name):
    format, data = samples.SOURCES[name]
    source = read_source(format, data, "ru")
    whole = read_target(format, filtered(format, data, "ru"), source, "ru")
    assert not read_target(format, b"", source, "ru").entries
    made = updated(format, data, b"", {key: whole.entries[key] for key in texts_of(whole)}, "ru")
    assert texts_of(read_target(format, made, source, "ru")) == texts_of(whole)


def test_json_plurals_have_one_key_in_every_language():
    source = read_source("json", samples.NESTED_JSON)
    target = '{"files_other": "文件", "cups_other": "杯子", "pot_0": "壶", "kind": {"other": "别的"}}'
    assert texts_of(read_target("json", target, source, "zh")) == {
        "files_other": {"other": "文件"},
        "cups": {"other": "杯子"},
        "pot": {"0": "壶"},
        "kind.other": {"": "别的"},
    }
    assert list(read_target("json", '{"error": {"message": "Fehler"}}', source).entries) == ["error.message"]


def test_json_parents_come_and_go_in_the_files_own_layout():
    source, target = (
        '{"a": "A", "b": {"c": {"d": "D"}, "n": 1}, "e": "E"}',
        '{\n\t"a": "x", // mine\n\t"e": "y"\n}',
    )
    made = updated("json", source, target, {"b.c.d": "z"}).decode()
    assert made == target.replace(
        '\t"e"', '\t"b": {\n\t\t"c": {\n\t\t\t"d": "z"\n\t\t},\n\t\t"n": 1\n\t},\n\t"e"'
    )
    deep = '{\n\t"a": "x", // mine\n\t"b": {"c": {"d": "z"}},\n\t"e": "y"\n}'
    assert updated("json", '{"a": "A", "e": "E"}', deep, {"b.c.d": None}).decode() == target


def test_json_names_the_language_of_a_new_file():
    assert json.loads(updated("json", '{"en": {"a": "A"}}', "{}", {"a": "甲"}, "zh-CN")) == {
        "zh-CN": {"a": "甲"}
    }
    assert json.loads(updated("json", samples.ARB, "", {"open": "开"}, "zh-CN")) == {
        "@@locale": "zh_CN",
        "open": "开",
        "@open": {"description": "A verb"},
    }
    assert list(json.loads(filtered("json", '{"id": {"a": "A"}}'))) == ["id"]


def test_json_takes_the_last_of_a_repeated_key():
    members = [f'"k{number % 11}": "v{number}"' for number in range(14)]
    data = "{" + ",\n".join(members) + "}"
    entries = read_source("json", data)
    assert (entries.entries["k1"].texts, entries.place("k1")) == ({"": "v12"}, "line 13")
    assert json.loads(updated("json", data, data, {"k1": "new", "k2": None})) == {
        key: "new" if key == "k1" else text for key, text in json.loads(data).items() if key != "k2"
    }


def random_value(chance, depth):
    kind = chance.choice("sssnlod" if depth else "sssn")
    if kind == "l":
        return [random_value(chance, depth - 1) for _ in range(chance.randrange(1, 5))]
    if kind in "od":
        names = chance.sample("abcdefghijklmnop", chance.randrange(1, 4) if kind == "o" else 14)
        return {name: random_value(chance, depth - 1) if kind == "o" else name for name in sorted(names)}
    return f"text {chance.randrange(99)}" if kind == "s" else chance.randrange(3)


@pytest.mark.parametrize("seed", range(8))
def test_a_json_array_comes_out_as_its_source_after_items_shift(seed):
    chance = random.Random(seed)
    for _ in range(25):
        old = {"list": [random_value(chance, 2) for _ in range(4)] + ["last"], "other": "text"}
        new = {**old, "list": list(old["list"])}
        at = chance.randrange(4)
        new["list"][at : at + chance.randrange(2)] = [random_value(chance, 2)] * chance.randrange(2)
        texts = [json.dumps(one, indent=chance.choice([None, 2])) for one in (new, old)]
        wanted, held = (read_source("json", text).entries for text in texts)
        changes = dict.fromkeys(held.keys() - wanted.keys())
        changes |= {
            key: one for key, one in wanted.items() if key not in held or held[key].texts != one.texts
        }
        if changes:
            assert json.loads(updated("json", *texts, changes)) == new


def test_android_entries_say_what_a_program_gets():
    entries = read_source("android", samples.ANDROID).entries
    assert entries["open"].texts == {"": "Don't open it"}
    assert entries["hello"].texts == {"": "Hello, <b>dear</b> %1$s"}
    assert entries["page"].texts == {"": "Read <i>this</i> page"}
    assert [key for key, one in entries.items() if one.is_locked] == ["app", "alias"]
    assert [key for key, one in entries.items() if one.syntax] == ["hello", "plurals/cups", "pots"]


def test_a_new_android_resource_brings_what_it_needs():
    hello = read_source("android", samples.ANDROID).entries["hello"]
    changes = {
        "open": "l'eau",
        "hello": hello,
        "page": "<i>Seite</i>",
        "sale": "10% 5%",
        "steps[2]": "Gießen",
    }
    made = updated("android", samples.ANDROID, "<resources>\n</resources>", changes).decode()
    assert made.splitlines()[1:] == [
        "  <!-- A verb -->",
        '  <string name="open" tools:ignore="Typos">l\\\'eau</string>',
        "  <!-- A greeting -->",
        '  <string name="hello">Hello, <b>dear</b> <xliff:g id="name">%1$s</xliff:g></string>',
        '  <string name="page"><![CDATA[<i>Seite</i>]]></string>',
        '  <string name="sale" formatted="false">10% 5%</string>',
        '  <string-array name="steps">',
        "    <item>Boil the water</item>",
        "    <item>@string/open</item>",
        "    <item>Gießen</item>",
        "  </string-array>",
        "</resources>",
    ]
    assert set(etree.fromstring(made).nsmap) == {"xliff", "tools"}


def test_an_android_array_follows_its_source_when_items_shift():
    def array(*items):
        content = "".join(f"<item>{item}</item>" for item in items)
        return f'<resources><string-array name="a">{content}</string-array></resources>'

    changes = {"a[0]": None, "a[1]": "eins", "a[2]": None}
    made = updated("android", array("@string/b", "one"), array("eins", "@string/b", "zwei"), changes)
    assert made.decode() == array("@string/b", "eins")


def po(fields, body=""):
    return f'msgid ""\nmsgstr ""\n"{fields}\\n"\n{body}'


def test_the_po_scanner_agrees_with_polib():
    chance, file = random.Random(0), polib.POFile(wrapwidth=30)

    def text():
        return "".join(
            chance.choices(["tea ", "\n", '"', "\\", "#", "茶", "\t", "msgid "], k=chance.randrange(1, 12))
        )

    for number in range(200):
        entry = polib.POEntry(msgid=f"{number}{text()}", msgctxt=chance.choice([None, text()]), msgstr=text())
        if number % 3 == 0:
            entry.msgid_plural, entry.msgstr, entry.msgstr_plural = text(), "", {0: text(), 1: text()}
        entry.flags, entry.obsolete = chance.choice([[], ["fuzzy", "c-format"]]), number % 7 == 0
        file.append(entry)
    fields = ("msgctxt", "msgid", "msgid_plural", "msgstr", "msgstr_plural", "flags")
    expected = [[getattr(one, name) for name in fields] for one in file if not one.obsolete]
    assert [[getattr(one, name) for name in fields] for one in scan_po(str(file), "")[1:]] == expected


def test_a_new_po_entry_has_the_sources_comments_and_the_targets_plural_forms():
    rule = "Plural-Forms: nplurals=4; plural=(n%10==1 && n%100!=11 ? 1 : n%10>=2 && n%10<=4 ? 0 : 2);"
    draft = Entry({"0": "one", "1": "few", "2": "many"}, state=State.MACHINE)
    made = updated("po", samples.POT, po(rule), {"list|%d file": draft}, "ru").decode()
    assert made == po(rule) + (
        '\n#: list.c:3\n#, fuzzy, c-format\nmsgctxt "list"\nmsgid "%d file"\nmsgid_plural "%d files"\n'
        'msgstr[0] "few"\nmsgstr[1] "one"\nmsgstr[2] "many"\nmsgstr[3] "many"\n'
    )
    template = po("Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;")
    assert b"nplurals=3" in updated("po", samples.POT, template, {"list|%d file": draft}, "ru")


def test_a_legacy_charset_stays_while_it_holds_the_text():
    target = po("Content-Type: text/plain; charset=ISO-8859-1", '\nmsgid "_Open"\nmsgstr "Öffnen"\n')
    data = target.encode("latin-1")
    assert updated("po", samples.POT, data, {"Save _As": "Später"}).decode("latin-1").startswith(target)
    wide = updated("po", samples.POT, data, {"Save _As": "„Später“"}).decode()
    assert all(part in wide for part in ("charset=UTF-8", "Öffnen", "„Später“"))


def test_a_translators_comment_outlives_its_po_entry():
    target = po("Language: de", '\n# Ask the client\n#: old.c:1\nmsgid "_Open"\nmsgstr "Auf"\n')
    without = updated("po", samples.POT, target, {"_Open": None}).decode()
    assert without == po("Language: de", '\n# Ask the client\n#~ msgid "_Open"\n#~ msgstr "Auf"\n')
    again = updated("po", samples.POT, without, {"_Open": "Offen"}).decode()
    expected = '\n# Ask the client\n# Earlier: "Auf"\n#: menu.c:1\nmsgid "_Open"\nmsgstr "Offen"\n'
    assert again == po("Language: de", expected)


@pytest.mark.parametrize(
    ("body", "line"), [('msgid "a"\n\nmsgid "b"\nmsgstr ""', 4), ('msgid "a"\nmsgstr "b', 5)]
)
def test_broken_po_is_refused_with_its_line(body, line):
    with pytest.raises(InputError, match=f"line {line}: this is not valid PO"):
        read_source("po", po("Language: de", body))


def xliff(units, language="de"):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="{language}" source-language="en" target-language="{language}">'
        f"<body>{units}</body></file></xliff>"
    )


def test_xliff_entries_have_locks_limits_and_states():
    entries = read_source("xliff", samples.XLIFF_12).entries
    assert (entries["a|1"].source, entries["a|1"].max_length) == ({"": 'Open <g id="1">the lid</g>'}, 30)
    assert entries["a|name"].is_locked and entries["a|4"].source == {"one": "%d cup", "other": "%d cups"}
    targets = ['state="final">b', 'state="needs-l10n">b', 'state="new">b', 'state="new">a', ">b"]
    units = (
        f'<trans-unit id="{n}"><source>a</source><target {one}</target></trans-unit>'
        for n, one in enumerate(targets)
    )
    states = [one.state for one in read_source("xliff", xliff("".join(units))).entries.values()]
    assert states == [State.APPROVED, State.NEEDS_REVIEW, State.NEEDS_REVIEW, None, State.TRANSLATED]


def test_a_changed_xliff_source_leaves_the_translators_note():
    source = xliff('<trans-unit id="1"><source>New</source></trans-unit>')
    unit = '<trans-unit id="1"><source>{}</source><target state="translated">{}</target>'
    unit += "<note>Mine</note></trans-unit>"
    assert updated("xliff", source, xliff(unit.format("Old", "Alt")), {"1": "Neu"}).decode() == xliff(
        unit.format("New", "Neu")
    )


def test_a_unit_that_a_tool_has_split_is_still_one_entry():
    source = read_source("xliff", xliff('<trans-unit id="1"><source>A. B.</source></trans-unit>'))
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    unit = f"<source>A. B.</source><seg-source>{marks('A.', 'B.')}</seg-source>"
    unit += f"<target>{marks('X.', 'Y.')}</target>"
    target = read_target("xliff", xliff(f'<trans-unit id="1">{unit}</trans-unit>'), source)
    assert texts_of(target) == {"1": {"": "X. Y."}} and target.entries["1"].source == {"": "A. B."}


def test_symfonys_text_is_in_the_targets_of_its_source():
    unit = '<trans-unit id="1"><source>app.greeting</source><target>Hello there</target></trans-unit>'
    source = read_source("xliff", xliff(unit, "en"))
    assert source.entries["1"].original == {"": "Hello there"}
    made = filtered("xliff", source.extracted(["1"]))
    assert b'resname="app.greeting"' in made and "Héllo théré".encode() in made
    assert b"<source>app.greeting</source>" in updated("xliff", xliff(unit, "en"), xliff(""), {"1": "Hallo"})


def test_trados_gets_drafts_and_keeps_all_else():
    made = filtered("xliff", samples.TRADOS).decode()
    draft = 'conf="Draft" origin="mt" origin-system="Xindaya"'
    assert made.startswith(samples.TRADOS[: samples.TRADOS.index('<trans-unit id="a">')])
    assert f'<sdl:seg id="3 a" {draft} /><sdl:seg id="3 b" locked="true" />' in made
    assert (
        '<target><g id="5"><mrk mtype="seg" mid="3_x0020_a">Boil it.</mrk> <mrk mtype="seg" mid="3_x0020_b"/>'
        in made
    )
    assert "state=" not in made
    root = etree.fromstring(made.encode())
    references = root.xpath("//@xid")
    assert len(references) == 3
    assert sorted(references) == sorted(root.xpath("//@id[starts-with(., 'lockTU_')]"))


def test_a_trados_translation_follows_a_new_version_of_its_document():
    source = samples.TRADOS.replace("VGVh", "Q3Vw").replace('id="b"', 'id="c"')
    made = updated(
        "xliff", source, filtered("xliff", samples.TRADOS), {"b|3_x0020_a": None, "c|3_x0020_a": "Koch es."}
    )
    assert b"Q3Vw" in made and b"VGVh" not in made
    texts = texts_of(read_target("xliff", made, read_source("xliff", source)))
    assert list(texts) == ["a|1", "a|2", "c|3_x0020_a"]
    root = etree.fromstring(made)
    assert sorted(root.xpath("//@xid")) == sorted(root.xpath("//@id[starts-with(., 'lockTU_')]"))


def test_memoq_gets_drafts_and_keeps_all_else():
    expected = samples.MEMOQ.replace('"NotStarted" mq:max', '"MachineTranslated" mq:max')
    expected = expected.replace("Close it</target>", "Closé it</target>")
    expected = expected.replace(
        "></target>", '>Opén <bpt id="1">{}</bpt>thé lid<ept id="1">{}</ept></target>', 1
    )
    assert filtered("xliff", samples.MEMOQ).decode() == expected
    assert read_source("xliff", samples.MEMOQ).entries["3"].max_length == 4


@pytest.mark.parametrize(
    ("name", "draft", "confirmed"),
    [("trados", b'"Draft"', b'"Translated"'), ("memoq", b"MachineTranslated", b"ManuallyConfirmed")],
)
def test_a_memory_believes_only_what_the_tool_has_confirmed(name, draft, confirmed):
    def states(data):
        units = read_xliff(io.BytesIO(data), with_metadata=True)
        return {unit.metadata.state for unit in units if unit.variants[1].text}

    data = samples.SOURCES[name][1].encode()
    assert states(data) == set()
    assert states(filtered("xliff", data)) == {State.NEEDS_REVIEW}
    assert states(filtered("xliff", data).replace(draft, confirmed)) == {State.TRANSLATED}


def test_xml_spans_pass_over_what_only_looks_like_a_tag():
    text = (
        '<?xml version="1.0" encoding="UTF-16"?>\r\n<!DOCTYPE a [<!ENTITY e "]>"> <!-- <c> -->]>'
        "<!-- <b> -->\r\n"
        "<a x='>'>&e;<![CDATA[<b></a>]]><!-- <b> --><b y = '1'/><?c <d>?>"
        "<b>t<e></e>&#65;</b >\r\n</a><!-- end -->"
    )
    file = XmlFile(DocumentInput("a", text.encode("utf-16")))
    assert list(map(file.outer, file.root)) == [
        "<!-- <b> -->",
        "<b y = '1'/>",
        "<?c <d>?>",
        "<b>t<e></e>&#65;</b >",
    ]
    editor = XmlEditor(file)
    editor.root[1].set("y", "'")
    editor.root[3][0].text = "<"
    expected = text.replace("'1'", "'&apos;'").replace("<e>", "<e>&lt;")
    assert file.encoded(editor.text()) == expected.encode("utf-16")
    with pytest.raises(InputError, match="entities that hold elements"):
        XmlEditor(XmlFile(DocumentInput("a", b'<!DOCTYPE a [<!ENTITY e "<b/>">]><a>&e;</a>'))).text()
