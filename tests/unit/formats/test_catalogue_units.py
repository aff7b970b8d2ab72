"""The keys, kinds and notes of messages and cues, and plural forms as units of their own."""

import csv
import io
import json

import polib
import pytest
from lxml import etree

from tests.support.documents import opened
from tests.support.scripted import ScriptedEngine
from xindaya import Translator, load_memory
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
TARGET = "target (pl)"
PLURAL_JSON = '{"files_one": "{{count}} file", "files_other": "{{count}} files"}'


def polish(text, options):
    """Inflect a noun only after the number that shows its form."""
    return text.replace("2 files", "2 pliki").replace("5 files", "5 plików").replace("file", "plik")


def notes(data, format, target="de"):
    units = list(opened(data, format, target).units())
    assert {unit.kind for unit in units} == {"message"}
    return [(unit.key, unit.note) for unit in units]


def reviewed(tmp_path, data, format, *memories):
    """Translate into Polish. Return the forms of the one message, the review's rows and the engine."""
    output, review, engine = io.BytesIO(), tmp_path / "review.csv", ScriptedEngine(polish, targets=("pl",))
    memory = load_memory(list(memories), source="en", target="pl") if memories else None
    Translator(engine, "en", "pl").translate_file(
        io.BytesIO(data.encode()), output, format=format, review=review, overwrite=True, memory=memory
    )
    with review.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    text = output.getvalue()
    if format == "android":
        return [item.text for item in etree.fromstring(text).iter("item")], rows, engine
    forms = json.loads(text) if format == "json" else polib.pofile(text.decode())[0].msgstr_plural
    return list(forms.values()), rows, engine


def corrected(path, rows, index, text):
    rows[index][TARGET] = text
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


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


def test_a_review_has_one_row_for_each_form_with_its_counts_and_its_placeholder(tmp_path):
    forms, rows, engine = reviewed(tmp_path, PLURAL_ANDROID, "android")
    assert [(row["key"], row["source (en)"], row[TARGET], row["context"]) for row in rows] == [
        ("files[one]@1", "%d file", "%d plik", "Plural form one, for n = 1"),
        ("files[few]@1", "%d files", "%d pliki", "Plural form few, for n = 2-4, 22-24, 32-34, 42-44, …"),
        ("files[many]@1", "%d files", "%d plików", "Plural form many, for n = 0, 5-21, 25-31, 35-41, …"),
        ("files[other]@1", "%d files", "%d pliks", "Plural form other, for fractions"),
    ]
    assert forms == [row[TARGET] for row in rows]
    assert sorted(engine.seen) == ["2 files", "5 files", "X1 file", "X1 files"]


def test_an_untouched_review_gives_each_form_its_sentences_and_codes_again(tmp_path):
    data = PLURAL_PO.replace("%d files", "Look. In %s are %d <b>files</b>.")
    forms, rows, _ = reviewed(tmp_path, data, "po")
    assert forms[2] == "Look. In %s are %d <b>plików</b>."
    assert [row[TARGET] for row in rows[-2:]] == ["Look.", "In %s are %d plików."]
    again, _, engine = reviewed(tmp_path, data, "po", corrected(tmp_path / "past.csv", rows, 0, "%d plik"))
    assert again == forms
    assert not any("5" in text for text in engine.seen)


@pytest.mark.parametrize(
    ("data", "format", "count"),
    [(PLURAL_PO, "po", "%d"), (PLURAL_ANDROID, "android", "%d"), (PLURAL_JSON, "json", "{{count}}")],
    ids=["po", "android", "json"],
)
def test_a_correction_lands_in_its_own_form_alone(tmp_path, data, format, count):
    before, rows, _ = reviewed(tmp_path, data, format)
    after, *_ = reviewed(
        tmp_path, data, format, corrected(tmp_path / "past.csv", rows, 2, f"Zbiorów: {count}")
    )
    assert after == [f"{count} plik", f"{count} pliki", f"Zbiorów: {count}", *before[3:]]


def test_a_match_of_the_example_gives_way_only_to_a_match_by_key(tmp_path):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("%d files\t%d akt\n5 files\t5 teczek\n", encoding="utf-8")
    forms, rows, _ = reviewed(tmp_path, PLURAL_PO, "po", pairs)
    assert forms == [row[TARGET] for row in rows] == ["%d plik", "%d akt", "%d teczek"]
    review = corrected(tmp_path / "past.csv", rows, 2, "%d zbiorów")
    assert reviewed(tmp_path, PLURAL_PO, "po", review, pairs)[0][2] == "%d zbiorów"


def test_forms_with_no_count_in_their_text_are_still_units_apart(tmp_path):
    data = PLURAL_PO.replace("%d", "the")
    review = corrected(tmp_path / "past.csv", reviewed(tmp_path, data, "po")[1], 1, "te zbiory")
    assert reviewed(tmp_path, data, "po", review)[0] == ["the plik", "te zbiory", "the pliks"]
