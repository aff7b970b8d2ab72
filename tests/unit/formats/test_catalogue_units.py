"""The keys, kinds and notes of messages and cues, and plural forms as units of their own."""

import json
from dataclasses import replace

import polib
import pytest
from lxml import etree

from tests.support.documents import opened
from tests.support.scripted import translator
from xindaya import Match, Span, Translation
from xindaya.core.units import Origin, State, Target, TranslatedUnit
from xindaya.formats.unit_keys import po_key

PO = """msgid ""
msgstr ""

#. A button
#. in the toolbar
#: main.c:3
msgctxt "verb"
msgid "Open"
msgstr ""

#. Of an entry that is gone
#~ msgid "Close"
#~ msgstr ""

msgctxt "status"
msgid "Open"
msgstr ""
"""
PLURAL_PO = """#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"""
PLURAL_ANDROID = """<resources><plurals name="files">
<item quantity="one">%d file</item><item quantity="other">%d files</item></plurals></resources>"""
PLURAL_JSON = '{"files_one": "{{count}} file", "files_other": "{{count}} files"}'


def polish(text, options):
    """Inflect a noun only after the number that shows its form."""
    return text.replace("2 files", "2 pliki").replace("5 files", "5 plików").replace("file", "plik")


def notes(data, format, target="de"):
    units = list(opened(data, format, target).units())
    assert {unit.kind for unit in units} == {"message"}
    return [(unit.key, unit.note) for unit in units]


def results_for(document, corrections=None):
    """Translate each unit into Polish. `corrections` has, by key, a person's text and how it was found."""
    machine, _ = translator(polish, target="pl")
    for unit in document.units():
        whole, origin = Span(0, len(unit.source.text)), Origin("engine")
        translation = machine.translate(unit.source)
        if unit.key in (corrections or {}):
            text, found_by = corrections[unit.key]
            places = [
                text.index(mark.span.of(unit.source.text)) - mark.span.start for mark in unit.source.marks
            ]
            marks = (
                replace(one, span=one.span.shifted(by))
                for one, by in zip(unit.source.marks, places, strict=True)
            )
            match = Match(100, whole, unit.source.text, text)
            translation, origin = (
                Translation(text, marks=tuple(marks), matches=(match,)),
                Origin("memory", found_by),
            )
        target = Target(whole, Span(0, len(translation.text)), translation.text, State.MACHINE, origin)
        yield TranslatedUnit(unit, translation, (target,), "en")


def forms_in(document, corrections):
    data = b"".join(document.merge([one] for one in results_for(document, corrections)))
    if data.startswith(b"<"):
        return [item.text for item in etree.fromstring(data).iter("item")]
    if data.startswith(b"{"):
        return list(json.loads(data).values())
    return list(polib.pofile(data.decode())[0].msgstr_plural.values())


def test_two_meanings_in_po_have_their_own_keys_and_notes():
    assert notes(PO, "po") == [("verb|Open", "verb\nA button\nin the toolbar"), ("status|Open", "status")]


def test_a_developers_comment_does_not_move_an_entrys_place():
    assert [unit.place for unit in opened(PO, "po", "de").units()] == ["line 7", "line 15"]


def test_po_keys_stay_distinct_and_fit_in_a_cell():
    long = "word " * 40
    names = ["a", "a ", " a", "a\n", "a|b", "a[1]", "=a", "a\x07", f"{long}x", f"{long}y"]
    keys = [*(po_key(None, name) for name in names), po_key("a", "b"), po_key(None, "a", 1)]
    assert len(set(keys)) == len(keys)
    assert all(key.isprintable() and key == key.strip() and len(key) < 80 and key[0] != "=" for key in keys)


def test_xliff_keys_name_the_file_the_unit_and_the_segment():
    data = """<xliff version="2.0" srcLang="en"><file id="f1"><unit id="intro">
    <notes><note>On the first page</note></notes>
    <segment><source>Hello.</source></segment><segment id="s2"><source>Come in.</source></segment>
    </unit></file></xliff>"""
    assert notes(data, "xliff") == [("f1|intro", "On the first page"), ("f1|intro|s2", "On the first page")]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"menu": {"open": "Open", "tips": ["Wait"]}}, [("menu.open", ""), ("menu.tips.0", "")]),
        ({"open": "Open", "@open": {"description": "A verb"}}, [("open", "A verb")]),
        ({"open": {"message": "Open", "description": "A verb"}}, [("open", "A verb")]),
        ([{"id": "open", "defaultMessage": "Open", "description": "A verb"}], [("open", "A verb")]),
        ({"cars": "no cars | one car"}, [("cars|1", ""), ("cars|2", "")]),
    ],
)
def test_json_keys_are_paths_and_notes_are_descriptions(data, expected):
    assert notes(json.dumps(data), "json") == expected


def test_an_android_comment_goes_with_the_string_that_it_describes():
    data = """<resources>
    <!-- Dialogs -->

    <string name="title">Files</string>
    <!-- The brand -->
    <string name="app" translatable="false">Acme</string>
    <string name="shut">Shut</string> <!-- An adjective -->
    <string name="wait">Wait</string>
    <!-- A menu -->
    <string-array name="actions"><item>Open</item></string-array>
    </resources>"""
    expected = [("title", ""), ("shut", "An adjective"), ("wait", ""), ("actions[0]", "A menu")]
    assert notes(data, "android") == expected


def test_keys_are_unique_even_where_a_file_has_one_like_a_numbered_repeat():
    keys = [key for key, _ in notes('{"a": "Open", "a#2": "Shut", "a": "Wait"}', "json")]
    assert keys == ["a", "a#2", "a#3"]


def test_a_cues_note_is_its_speaker():
    cues = ["<v.loud Anna &amp; Bo>Come in.", "TOM: Thank you.", "It rains."]
    data = "WEBVTT\n" + "".join(f"\n00:0{at}.000 --> 00:0{at}.900\n{text}\n" for at, text in enumerate(cues))
    units = opened(data, "vtt").units()
    assert [(unit.kind, unit.note) for unit in units] == [("cue", "Anna & Bo"), ("cue", "TOM"), ("cue", "")]


def test_a_review_has_one_row_for_each_form_with_its_counts_and_its_placeholder():
    document = opened(PLURAL_ANDROID, "android", "pl")
    rows = [row for result in results_for(document) for row in document.for_review([result])]
    assert {row.unit.key: (row.unit.source.text, row.translation.text, row.unit.note) for row in rows} == {
        "files[one]": ("%d file", "%d plik", "Plural form one, for n = 1"),
        "files[few]": ("%d files", "%d pliki", "Plural form few, for n = 2-4, 22-24, 32-34, 42-44, …"),
        "files[many]": ("%d files", "%d plików", "Plural form many, for n = 0, 5-21, 25-31, 35-41, …"),
        "files[other]": ("%d files", "%d pliks", "Plural form other, for fractions"),
    }
    for row in rows:
        [target] = row.targets
        assert target.source.of(row.unit.source.text) == row.unit.source.text
        assert target.target.of(row.translation.text) == target.text == row.translation.text
        assert [mark.span.of(row.translation.text) for mark in row.translation.marks] == ["%d"]


def test_a_forms_row_keeps_the_other_codes_of_its_example():
    document = opened(PLURAL_PO.replace("%d files", "In %s, %d <b>files</b>"), "po", "pl")
    *_, row = document.for_review(results_for(document))
    marks = [(mark.label, mark.span.of(row.translation.text)) for mark in row.translation.marks]
    assert marks == [("0", "%s"), ("1", "%d"), ("2", "plików")]


@pytest.mark.parametrize(
    ("data", "format", "key", "count"),
    [
        (PLURAL_PO, "po", "%d file[2]", "%d"),
        (PLURAL_ANDROID, "android", "files[many]", "%d"),
        (PLURAL_JSON, "json", "files_many", "{{count}}"),
    ],
)
@pytest.mark.parametrize("found_by", ["key", ""])
def test_a_correction_lands_in_its_own_form_alone(data, format, key, count, found_by):
    forms = forms_in(opened(data, format, "pl"), {key: (f"Zbiorów: {count}", found_by)})
    assert forms[:3] == [f"{count} plik", f"{count} pliki", f"Zbiorów: {count}"]


@pytest.mark.parametrize(("found_by", "expected"), [("key", "%d zbiorów"), ("", "%d teczek")])
def test_a_match_of_the_example_gives_way_only_to_a_match_by_key(found_by, expected):
    corrections = {"%d file[2]": ("%d zbiorów", found_by), "%d file[2]~example": ("5 teczek", "")}
    document = opened(PLURAL_PO, "po", "pl")
    assert forms_in(document, corrections)[2] == expected
    *_, row = document.for_review(results_for(document, corrections))
    assert row.translation.text == expected


def test_forms_with_no_count_in_their_text_are_still_units_apart():
    document = opened(PLURAL_PO.replace("%d", "the"), "po", "pl")
    forms = forms_in(document, {"the file[1]": ("te zbiory", "key")})
    assert forms == ["the plik", "te zbiory", "the pliks"]
