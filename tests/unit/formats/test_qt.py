"""Translating and updating Qt Linguist's catalogues."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import backwards, opened, texts, translated
from tests.support.projects import Folder
from tests.support.yaml_resx_qt import entries_of, message, texts_of, ts
from xindaya import InputError
from xindaya.core.units import State
from xindaya.formats.documents.catalogues.entries import Entry

PLURAL = ' numerus="yes"'
COMMENT = "<translatorcomment>Ask the shop.</translatorcomment>"


def forms(*texts):
    return "".join(f"\n            <numerusform>{text}</numerusform>" for text in texts) + "\n        "


def test_only_empty_messages_are_filled_and_they_are_unfinished():
    kept = (
        message("Tea", "Tee")
        + message("Cup", "Tasse", kind="unfinished")
        + message("Old", "", kind="vanished")
    )
    result = translated(ts("de_DE", Shop=kept + message("It's hot")), "qt")
    assert result.decode() == ts("de_DE", Shop=kept + message("It's hot", "IT&apos;S HOT", kind="unfinished"))
    assert {key: entry.state for key, entry in entries_of(result, "qt").entries.items()} == {
        "Shop|Tea": State.TRANSLATED,
        "Shop|Cup": State.NEEDS_REVIEW,
        "Shop|It's hot": State.NEEDS_REVIEW,
    }


def test_keys_and_notes_tell_like_sources_apart():
    verb = message("Open", more="<comment>verb</comment><extracomment>A button.</extracomment>")
    data = ts(
        Shop=verb + message("Open") + message("Open", attributes=' id="open-sign"'), Door=message("Open")
    )
    assert [(unit.key, unit.note) for unit in opened(data, "qt", "de").units()] == [
        ("Shop|Open|verb", "Shop\nverb\nA button."),
        ("Shop|Open", "Shop"),
        ("open-sign", "Shop"),
        ("Door|Open", "Door"),
    ]


# Qt differs from CLDR for Hungarian, Turkish, French, Hebrew, Macedonian and Welsh.
@pytest.mark.parametrize(
    ("target", "count"),
    {"zh-CN": 1, "hu": 1, "tr": 1, "fr": 2, "he": 2, "mk": 3, "ru": 3, "cy": 5, "ar": 6}.items(),
)
def test_plurals_have_qts_own_number_of_forms(target, count):
    data = ts(Shop=message("%n cup(s) of %1", attributes=PLURAL))
    result = entries_of(translated(data, "qt", target=target), "qt")
    ((key, entry),) = result.entries.items()
    assert result.language == target.replace("-", "_")
    assert list(entry.texts) == list(result.plural_forms(key)) == list("012345"[:count])
    assert set(entry.texts.values()) == {"%n CUPS OF %1", *["%n CUP OF %1"] * (count > 1)}


def test_the_source_languages_own_catalogue_is_translated_afresh():
    data = ts("en_US", Shop=message("%n entry(s)", forms("%n entry", "%n entries"), attributes=PLURAL))
    assert texts_of(entries_of(translated(data, "qt"), "qt")) == {
        "Shop|%n entry(s)": {"0": "%n ENTRY", "1": "%n ENTRIES"}
    }


def test_placeholders_access_keys_and_rich_text_survive():
    page = '<html><head><style>p { a: b; }</style></head><body style="c"><p>{}</p></body></html>'
    sources = ["Copy %1files to %L2", "E&xit now", page.replace("{}", 'Hot <a href="%1">tea</a>')]
    result = entries_of(translated(ts(Shop="".join(map(message, sources))), "qt", backwards), "qt")
    first, label, rich = texts_of(result).values()
    assert sorted(first.replace("%1", " %1 ").split()) == ["%1", "%L2", "COPY", "FILES", "TO"]
    assert (label, rich) == ("NOW E&XIT", page.replace("{}", '<a href="%1">TEA</a> HOT'))


def test_length_variants_and_bytes_are_read_and_written():
    variants = "<lengthvariant>Grüner Tee</lengthvariant> <lengthvariant>Tee</lengthvariant>"
    data = ts("de", Shop=message("Tea", variants) + message("Bell", 'a<byte value="x7"/><byte value="27"/>'))
    assert list(texts_of(entries_of(data, "qt")).values()) == ["Grüner Tee\x9cTee", "a\x07\x1b"]
    result = translated(ts(Shop=message("Green tea\x9cTea")), "qt").decode()
    assert 'variants="yes">\n            <lengthvariant>GREEN TEA</lengthvariant>\n' in result
    assert "<lengthvariant>TEA</lengthvariant>\n        </translation>" in result


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1), st.booleans())
def test_any_text_reads_back(text, is_plural):
    file = entries_of(ts("de", A=message("a", attributes=PLURAL * is_plural)).replace("\n", "\r\n"), "qt")
    new = {"0": text, "1": "b"} if is_plural else {"": text}
    assert entries_of(file.updated(file, {"A|a": Entry(new)}), "qt").entries["A|a"].texts == new


def test_contexts_come_and_go_with_their_messages():
    source = entries_of(
        ts(A=message("a"), B=message("b") + message("c") + message("d"), C=message("e")), "qt"
    )
    target = entries_of(ts("de", B=message("c", "C"), Old=message("o", "O")), "qt")
    changes = {f"{key}": Entry({"": key[-1].upper()}, state=State.TRANSLATED) for key in source.entries}
    assert target.updated(source, {**changes, "Old|o": None}).decode() == ts(
        "de",
        A=message("a", "A"),
        B=message("b", "B") + message("c", "C") + message("d", "D"),
        C=message("e", "E"),
    )
    assert list(entries_of(entries_of("<TS/>", "qt").updated(source, changes), "qt").entries) == list(changes)


def test_a_message_with_a_translators_comment_vanishes_and_can_return():
    text = ts("de", Shop=message("Tea", "Tee", COMMENT) + message("Cup", "Tasse"))
    target, source = entries_of(text, "qt"), entries_of(ts(Shop=message("Tea")), "qt")
    gone = target.updated(source, {"Shop|Tea": None, "Shop|Cup": None})
    assert gone.decode() == ts("de", Shop=message("Tea", "Tee", COMMENT, kind="vanished"))
    assert not entries_of(gone, "qt").entries
    back = entries_of(gone, "qt").updated(source, {"Shop|Tea": target.entries["Shop|Tea"]})
    assert back.decode() == ts("de", Shop=message("Tea", "Tee", COMMENT))


def test_a_message_with_an_id_follows_its_source():
    source = entries_of(ts(A=message("%n cups", attributes=' id="n"' + PLURAL)), "qt")
    target = entries_of(ts("de", A=message("Cups", "Tassen", attributes=' id="n"')), "qt")
    result = target.updated(source, {"n": Entry({"0": "x", "1": "y"}, state=State.MACHINE)})
    expected = message("%n cups", forms("x", "y"), attributes=' id="n"' + PLURAL, kind="unfinished")
    assert result.decode() == ts("de", A=expected)


def test_an_extract_has_nothing_of_another_language():
    file = entries_of(ts(A=message("a", "A", COMMENT) + message("b", "B"), B=message("c", "C")), "qt")
    assert file.extracted(["A|a"]).decode() == ts(A=message("a"))
    assert texts(file.request.data, "qt") == ["A", "B", "C"]


def test_a_project_keeps_a_finished_translation(tmp_path):
    folder = Folder(tmp_path, [("app_en.ts", "app_{lang}.ts")])
    folder.write("app_en.ts", ts(Shop=message("Green tea")))
    folder.sync()
    folder.replace("app_de.ts", '<translation type="unfinished">GREEN TEA', "<translation>Grüntee")
    folder.write("app_en.ts", ts(Shop=message("Green tea") + message("Hot water")))
    folder.sync()
    expected = message("Green tea", "Grüntee") + message("Hot water", "HOT WATER", kind="unfinished")
    assert (folder.text("app_de.ts"), folder.seen) == (ts("de", Shop=expected), ["Hot water"])


def test_typescript_is_refused():
    with pytest.raises(InputError, match=r"not a Qt Linguist catalogue.* TypeScript"):
        entries_of("export const first = <TS>(items: TS[]) => items[0];\n", "qt")
