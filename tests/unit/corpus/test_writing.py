import csv
import io

import openpyxl
import polib
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.command import invoke
from xindaya import InputError, UsageError, read_corpus, write_corpus
from xindaya.formats.tables import write_table
from xindaya.formats.tsv import read_tsv

NAMES = ["a.tsv", "a.csv", "a.xlsx", "a.jsonl", "a.tmx", "a.xlf", "a.po", "a.txt", "a.zh-en", "a"]
PAIRS = [
    ('"Tea," I said; <b> & \\n', "=1+1"),
    (" a  b ", "茶\u2028🍵"),
    ('"x"', "a|||b"),
    ('"x"', "007 _x000D_"),
]
PIECES = [*'ab"",;\t\n\r \\茶=#<&\x07\x85\u2028\ufeff', "|||", " ||| ", "_x0041_", "]]>", "\r\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def read_back(path, **options):
    return list(read_corpus(path, source="en", target="zh", **options))


@pytest.mark.parametrize("compression", ["", ".gz"])
@pytest.mark.parametrize("name", NAMES)
def test_every_form_round_trips(name, compression, tmp_path):
    assert write_corpus(PAIRS, tmp_path / f"{name}{compression}", source="en", target="zh") == len(PAIRS)
    assert read_back(tmp_path / (name if name == "a" else name + compression)) == PAIRS


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*[TEXTS.filter(str.strip)] * 2), min_size=1, max_size=3))
def test_any_text_is_kept_or_refused(name, tmp_path, pairs):
    try:
        write_corpus(pairs, tmp_path / name, source="en", target="zh")
    except InputError as error:
        assert "cannot hold" in str(error)
        assert name not in ("a.jsonl", "a.xlsx", "a.po")
    else:
        assert read_back(tmp_path / name, encoding="utf-8") == pairs


@given(st.lists(st.tuples(*[st.text('ab" ', min_size=1).map("c{}".format) | st.just('"a')] * 2), min_size=1))
def test_tsv_leaves_stray_quotes_raw(rows):
    write_table(stream := io.BytesIO(), rows := [("a", "b"), *rows])
    assert stream.getvalue().decode() == "".join(f"{one}\t{other}\n" for one, other in rows)
    assert [tuple(cells) for _, cells in read_tsv(io.BytesIO(stream.getvalue()), "utf-8")] == rows


@pytest.mark.parametrize("name", NAMES[:7])
def test_line_breaks_and_tabs_are_kept_where_the_form_allows(name, tmp_path):
    pairs = [("one\ntwo\n", "a\tb"), ("x\r\ny", 'say ""\r')]
    write_corpus(pairs, tmp_path / name, source="en", target="zh")
    assert read_back(tmp_path / name) == pairs


@pytest.mark.parametrize("name", NAMES[1:7])
@pytest.mark.parametrize("languages", [("no", "it"), ("id", "zh-TW"), ("haw", "en-US")])
def test_the_languages_are_written_too(name, languages, tmp_path):
    write_corpus([("a", "b")], tmp_path / name, source=languages[0], target=languages[1])
    corpus = read_corpus(tmp_path / name)
    assert (corpus.source, corpus.target, list(corpus)) == (*languages, [("a", "b")])


@pytest.mark.parametrize(
    ("name", "pair", "message"),
    [
        ("a", ("x", "two\nlines"), "line 2: .*a line break.*join_lines=True"),
        ("a.txt", ("a ||| b", "c"), r"line 2: .*\|\|\| as a word"),
        ("a.tmx", ("bell\a", "x"), r"line 2: .*U\+0007"),
        ("a.xlsx", ("x" * 40_000, "x"), "line 2: .*32,767 characters"),
        ("a.tsv", ("en", "zh"), "read as a header"),
        ("a.csv", ("\ud800", "x"), "surrogate"),
    ],
)
def test_a_refusal_leaves_no_file(name, pair, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_corpus([("title", ""), pair], tmp_path / name, source="en", target="zh")
    assert list(tmp_path.iterdir()) == []


def test_join_lines(tmp_path):
    write_corpus([("a\r\n\nb", "c\td")], (tmp_path / "one", tmp_path / "two"), join_lines=True)
    assert [(tmp_path / name).read_text() for name in ("one", "two")] == ["a b\n", "c d\n"]


def test_pairs_that_a_form_does_not_give_back_are_counted(tmp_path, caplog):
    write_corpus([("a", ""), ("", "b"), ("c", "d")], tmp_path / "a.po")
    assert (read_back(tmp_path / "a.po"), "will not give back: 2" in caplog.text) == ([("c", "d")], True)


def test_other_programs_read_what_is_written(tmp_path):
    rows = [["=1+1", 3, 0.5], ["#N/A", 4, 1.5]]
    write_table(tmp_path / "a.xlsx", rows, ["word", "count", "share"])
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [[cell.value for cell in row] for row in sheet][1:] == rows
    assert [cell.data_type for cell in (sheet["A2"], sheet["A3"], sheet["B2"])] == ["s", "s", "n"]
    write_corpus(PAIRS, tmp_path / "a.csv", source="en", target="zh")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        guarded = [(source, target.replace("=1+1", "'=1+1")) for source, target in PAIRS]
        assert list(map(tuple, csv.reader(file))) == [("en", "zh"), *guarded]
    write_corpus(PAIRS, tmp_path / "a.po")
    entries = polib.pofile(str(tmp_path / "a.po"))
    assert [(entry.msgid, entry.msgstr) for entry in entries] == PAIRS
    assert [entry.msgctxt for entry in entries] == [None, None, None, "4"]


@pytest.mark.parametrize(
    ("name", "message"), [("a.tmx", "`source=`"), ("a", "`source=`"), ("a.docx", "not written")]
)
def test_an_output_that_cannot_be_made(name, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        write_corpus(PAIRS, tmp_path / name)


def test_convert_turns_a_corpus_round_and_spares_its_input(tmp_path):
    (path := tmp_path / "a.csv").write_text("en,zh,note\ntea,茶,hot\n", encoding="utf-8")
    assert invoke("corpus", "convert", path, "--from", "zh").stdout == "茶\ttea\n"
    (tmp_path / "link.csv").symlink_to(path)
    result = invoke("corpus", "convert", path, "-o", tmp_path / "link.csv")
    assert (result.returncode, "is the input too" in result.stderr) == (1, True)
    assert "hot" in path.read_text("utf-8")


def test_a_csv_report_holds_no_formula(tmp_path):
    write_table(tmp_path / "a.csv", [["=1+1", "-t-il", "@x", "-", "-5", -0.5, "a=b"]])
    assert (tmp_path / "a.csv").read_text("utf-8-sig") == "'=1+1,'-t-il,'@x,-,-5,-0.5,a=b\n"


def test_a_csv_corpus_holds_no_formula_and_reads_back_unchanged(tmp_path):
    pairs = [("=1+1", "@x"), ("'=1+1", "- yes")]
    write_corpus(pairs, tmp_path / "a.csv", source="en", target="zh")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1:] == ["'=1+1,'@x", "''=1+1,'- yes"]
    assert read_back(tmp_path / "a.csv") == pairs


def test_json_keys_are_plain_codes(tmp_path):
    write_corpus([("tea", "te")], tmp_path / "a.jsonl", source="en", target="ca")
    assert (tmp_path / "a.jsonl").read_text() == '{"en": "tea", "ca": "te"}\n'
