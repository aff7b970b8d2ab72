"""An exported glossary is read back unchanged, and no other file loses a term in silence."""

import logging

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from xindaya import Glossary, load_glossary
from xindaya.corpus.direction import ReadOptions
from xindaya.resources.glossary_files import read_glossary_file
from xindaya.resources.glossary_tables import glossary_as_csv

AWKWARD = {
    "Safety first, prevention foremost": "安全第一；预防为主",
    "TBD": "待定",
    "not applicable": "N/A",
    "do not translate": "不翻译",
    "DNT": "二硝基甲苯",
    "dash": "—",
    "leave it": "不翻译",
    "Acme": None,
}
PIECES = [*"ab茶1;；,|\"'=+-@?/\\ \u200b\xad\ufeff\x1b", "N/A", "TBD", "不翻译", "DNT", "en", "zh", "Exact"]
texts = (st.lists(st.sampled_from(PIECES), max_size=4).map("".join) | st.text(max_size=8)).filter(
    lambda text: text.split() and "\0" not in text
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("glossaries")


def read(folder, text, name="terms.csv"):
    (folder / name).write_text(text, "utf-8")
    entries, notes = read_glossary_file(folder / name, ReadOptions("en", "zh"))
    terms = {term: entry.translation for term, entry in entries.items()}
    return terms, [(note.place.line, note.kind, note.term, note.text) for note in notes]


def test_an_export_is_a_glossary_file_in_either_direction(folder, caplog):
    (folder / "export.csv").write_bytes(glossary_as_csv(AWKWARD, "en", "zh"))
    with caplog.at_level(logging.WARNING):
        assert dict(load_glossary(folder / "export.csv", source="en", target="zh")) == AWKWARD
    assert caplog.text == ""
    backwards = load_glossary(folder / "export.csv", source="zh", target="en")
    assert backwards["安全第一；预防为主"] == "Safety first, prevention foremost"
    assert backwards["二硝基甲苯"] == "DNT"


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.dictionaries(texts, st.none() | texts, max_size=5),
    st.sampled_from([("en", "zh"), ("zh", "en"), ("id", "no"), ("it", "en"), ("yue", "de")]),
)
@example({"~~~": None}, ("en", "zh"))
def test_any_export_is_read_back_unchanged(folder, terms, pair):
    stored = dict(Glossary(terms))
    (folder / "export.csv").write_bytes(glossary_as_csv(stored, *pair))
    back = load_glossary(folder / "export.csv", source=pair[0], target=pair[1])
    assert list(back.items()) == list(stored.items())


def test_an_export_has_a_third_column_only_where_it_needs_one():
    assert glossary_as_csv({"tea": "茶", "Acme": None, "sum": "=1+1"}, "en", "zh").decode() == (
        '\ufeff"en","zh"\r\n"tea","茶"\r\n"Acme",""\r\n"sum","\'=1+1"\r\n'
    )
    assert glossary_as_csv({"tea": "茶", "dash": "-"}, "en", "zh").decode("utf-8-sig").split() == [
        '"en","zh","Exact"',
        '"tea","茶",""',
        '"dash","-","yes"',
    ]


def test_a_cell_that_plainly_is_the_translation_needs_no_mark(folder):
    terms = {"safety first; prevention foremost": "安全第一；预防为主", "TBD": "待定"}
    terms |= {"not applicable": "N/A", "do not translate": "不翻译"}
    assert read(folder, "en,zh\n" + "".join(f"{a},{b}\n" for a, b in terms.items())) == (terms, [])


def test_every_row_that_is_cut_or_skipped_has_a_note(folder):
    rows = (
        "Made by,Acme\n\nen,zh\ncat,猫；猫咪\ndog,TBD\n,鸟\ncat,喵\nhello, world,你好\nAcme,\ntea,\ntea,茶\n"
    )
    terms, notes = read(folder, rows)
    assert terms == {"cat": "猫", "hello": "world", "Acme": None, "tea": "茶"}
    assert notes == [
        (1, "title", "", "Made by, Acme"),
        (4, "split", "cat", "猫；猫咪"),
        (5, "pending", "dog", "TBD"),
        (6, "no_term", "", "鸟"),
        (7, "repeated", "cat", "喵"),
        (8, "extra", "hello", "你好"),
        (9, "kept", "Acme", ""),
    ]
    assert read(folder, "en,de,zh\nsky,Himmel,\ntea,Tee,茶\n") == ({"tea": "茶"}, [(2, "blank", "sky", "")])
    assert read(folder, "cat,猫\nyes, sir,是\ndog,狗\n")[1] == [(2, "extra", "yes", "是")]


def test_a_skipped_sheet_and_a_concept_with_one_language_have_notes(folder):
    book = openpyxl.Workbook()
    book.active.append(["en", "zh"])
    book.active.append(["tea", "茶"])
    book.create_sheet("More").append(["cat", "猫"])
    book.create_sheet("Empty")
    book.save(folder / "terms.xlsx")
    (note,) = read_glossary_file(folder / "terms.xlsx", ReadOptions("en", "zh")).notes
    assert (note.kind, note.place.sheet) == ("sheet", "More")

    def entry(**terms):
        sets = (
            f'<langSet xml:lang="{tag}"><tig><term>{one}</term></tig></langSet>' for tag, one in terms.items()
        )
        return f"<termEntry>{''.join(sets)}</termEntry>\n"

    base = f"<martif><text><body>{entry(en='tea', zh='茶')}{entry(en='sky')}</body></text></martif>"
    assert read(folder, base, "terms.tbx") == ({"tea": "茶"}, [(2, "blank", "sky", "")])


def test_loading_names_the_first_rows_of_each_kind_and_counts_the_rest(folder, caplog):
    rows = "".join(f"word{number}x,TBD\n" for number in range(30))
    (folder / "terms.csv").write_text(f"en,zh\ncat,猫；猫咪\n{rows}", "utf-8")
    with caplog.at_level(logging.WARNING):
        assert dict(load_glossary(folder / "terms.csv", source="en", target="zh")) == {"cat": "猫"}
    assert "line 2: 'cat' has several translations in '猫；猫咪'" in caplog.messages[0]
    assert len(caplog.messages) == 11 and caplog.messages[-1].endswith("Such rows in all: 30.")


def test_a_later_file_replaces_a_translation_but_does_not_erase_it(folder, caplog):
    (folder / "a.csv").write_text("en,zh\ncat,猫\ndog,狗\nAcme,阿克米\n", "utf-8")
    (folder / "b.csv").write_text("en,zh\ncat,\ndog,犬\nAcme,DNT\n", "utf-8")
    with caplog.at_level(logging.INFO, "xindaya"):
        glossary = load_glossary([folder / "a.csv", folder / "b.csv"], source="en", target="zh")
    assert dict(glossary) == {"cat": "猫", "dog": "犬", "Acme": None}
    assert "line 3: 'dog' replaces" in caplog.text and "'cat'" not in caplog.text
