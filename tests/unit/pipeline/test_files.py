"""Documents and folders through the Translator and the command: reviews, summaries and ICU messages."""

import io
import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import xindaya
from tests.support.command import invoke
from tests.support.documents import backwards, hostile
from tests.support.scripted import translator
from xindaya.formats.csv import read_csv

PAGE = (
    "<h1>Green tea</h1>\n"
    '<p>Pour <b>hot</b> water on <a href="/t">the <code>leaves</code></a>. Wait.<br>Drink.</p>\n'
    "<p>=SUM(one, two)</p>\n<p>Green tea</p>\n"
)


@pytest.fixture
def page(tmp_path):
    (tmp_path / "page.HTML").write_text(PAGE, "utf-8")
    return tmp_path / "page.HTML"


def test_the_summary_counts_segments_and_places_warnings(page, tmp_path):
    translate, _ = translator(lambda text, options: "" if "Wait" in text else text.upper())
    summary = translate.translate_file(page, tmp_path / "out.html")
    assert (summary.segments, summary.warnings) == (4, {"omission": 1})
    assert [finding.place for finding in summary.findings] == ["line 2, under “Green tea”"]


@pytest.mark.parametrize("suffix", ["xlf", "xlsx", "csv", "tsv", "jsonl"])
def test_a_review_that_is_not_corrected_gives_the_same_document(page, tmp_path, suffix):
    review, first, second = (tmp_path / name for name in (f"review.{suffix}", "1.html", "2.html"))
    translator(backwards)[0].translate_file(page, first, review=review)
    summary = translator(backwards)[0].translate_file(page, second, memory=review)
    assert second.read_text("utf-8") == first.read_text("utf-8")
    assert (summary.from_memory, summary.sentences["reused"], summary.sentences["new"]) == (0, 6, 0)


def test_a_corrected_review_gives_the_final_document(page, tmp_path):
    translate, _ = translator()
    review = tmp_path / "review.csv"
    translate.translate_file(page, tmp_path / "draft.html", review=review)
    assert "'=SUM(ONE, TWO)" in [cells[1] for _, cells in read_csv(review)]
    corrected = (
        review.read_text("utf-8").replace("GREEN TEA", "Grüner <Tee>").replace("POUR HOT", "Gieße gut HOT")
    )
    review.write_text(corrected, "utf-8")
    translate.translate_file(page, tmp_path / "final.html", memory=review)
    final = (tmp_path / "final.html").read_text("utf-8")
    assert final.count("Grüner &lt;Tee&gt;") == 2
    assert 'Gieße gut <b>HOT</b> WATER ON <a href="/t">THE <code>leaves</code></a>. WAIT.<br>DRINK.' in final


def test_no_output_replaces_an_input(page, tmp_path):
    (review := tmp_path / "review.tsv").write_text("Green tea\tTee\n")
    translate, _ = translator()
    for output, options in ((page, {}), (tmp_path / "out.html", {"memory": review, "review": review})):
        with pytest.raises(xindaya.InputError, match="would be lost"):
            translate.translate_file(page, output, **options)


def test_streams_take_a_format_and_json_lists_the_segments():
    output = io.BytesIO()
    translator()[0].translate_file(io.BytesIO(PAGE.encode()), output, format="HTM", json=True)
    first = json.loads(output.getvalue().splitlines()[0])
    assert (first["place"], first["text"]) == ("line 1", "GREEN TEA")


def test_bilingual_plain_text():
    output = io.BytesIO()
    translator()[0].translate_file(io.BytesIO(b"Tea.\n\n42\n"), output, bilingual=True)
    assert output.getvalue() == b"Tea.\nTEA.\n\n42\n"


def test_a_folder_goes_on_after_a_bad_file(tmp_path):
    files = {
        "a/broken.docx": "no archive",
        "a/page.html": "<p>I like tea.</p>",
        "b.pdf": "%PDF",
        "notes.txt": "I like tea.\n",
        "style.css": "p { color: red }",
        "sitemap.xml": "<urlset/>",
        ".git/config": "",
        "out/old.txt": "I like tea.",
    }
    for name, text in files.items():
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(text)
    out = tmp_path / "site" / "out"
    result = invoke(
        "translate", "-i", tmp_path / "site", "-o", out, "--from", "en", "--to", "zh", "-m", "rules"
    )
    written = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    assert written == {"a/page.html", "notes.txt", "style.css", "sitemap.xml", "old.txt"}
    assert (out / "a/page.html").read_text("utf-8") == "<p>我喜欢茶。</p>"
    assert result.returncode == 1
    assert all(
        words in result.stderr for words in ("broken.docx is damaged", "pdftotext", "not translated: 2")
    )


@pytest.mark.parametrize(
    ("input", "options", "status", "message"),
    [
        ("a.doc", [], 1, "--convert-to docx"),
        ("a.docx", ["-o", "b.pdf"], 2, "should end in .docx"),
        ("a.html", ["--format", "rtf"], 2, "Unknown format"),
        ("a.html", ["--review", "r.docx"], 2, "review file ends in"),
        ("a.html", ["--n-best", "2"], 2, "add --json"),
        ("a.html", ["--glossary", "none.csv"], 1, "none.csv"),
        (".", ["-o", ".."], 1, "holds the originals"),
    ],
)
def test_mistakes_get_one_message(tmp_path, input, options, status, message):
    if input != ".":
        (tmp_path / input).write_text("Tea.")
    result = invoke(
        "translate", "-i", input, *options, "--from", "en", "--to", "zh", "-m", "rules", cwd=tmp_path
    )
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


MESSAGE = "{n, plural, offset:1 =0 {no file} one {a file} "
MESSAGE += "other {# files by {who, select, she {her} other {{name}}}}}"


def test_an_icu_message_keeps_its_structure_inside_its_sentence():
    translate, engine = translator()
    assert translate.translate(f"You have {MESSAGE} left.").text == (
        "YOU HAVE {n, plural, offset:1 =0 {NO FILE} one {A FILE} other {# FILES BY "
        "{who, select, she {HER} other {{name}}}}} LEFT."
    )
    assert "You have X1 left." in engine.seen


@given(st.integers(), st.sampled_from(["{}", "You have {} left."]))
@example(69, "{}")
def test_no_engine_changes_the_structure_of_an_icu_message(seed, frame):
    text = translator(hostile(seed))[0].translate(frame.format(MESSAGE)).text
    branch = r"(?:[^{}#']|'(?![{}#]))*"
    structure = r"\{n, plural, offset:1 =0 \{B\} one \{B\} "
    structure += r"other \{B#B\{who, select, she \{B\} other \{\{name\}\}\}\}\}"
    assert re.search(structure.replace("B", branch), text)


def test_a_folder_keeps_a_file_that_is_in_the_target_language(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("我喜欢茶。\n", "utf-8")
    summary = xindaya.load("rules", target="zh").translate_folder(tmp_path / "in", tmp_path / "out")
    assert (summary.copied, summary.warnings, summary.failures) == (1, {"document": 1}, {})


def test_a_finding_is_logged_and_has_its_source_sentence(page, caplog):
    translate, _ = translator(lambda text, options: "" if "Wait" in text else text.upper())
    summary = translate.translate_file(page, io.BytesIO())
    assert tuple(record.finding for record in caplog.records) == summary.findings
    assert summary.finding_sentences == ("Wait.",)


def test_a_vertical_site_gets_a_horizontal_style_sheet(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.css").write_text("html { writing-mode: vertical-rl }")
    (tmp_path / "in" / "b.html").write_text("<p>我喜欢茶。</p>", "utf-8")
    xindaya.load("rules", target="en").translate_folder(tmp_path / "in", tmp_path / "out")
    assert (tmp_path / "out" / "a.css").read_text() == "html { writing-mode: horizontal-tb }"
