"""Files as people have them: with labels, quotations, citations, fences and loose punctuation."""

import io
import json

import openpyxl
import pytest

import xindaya
from tests.support.documents import texts, translated
from tests.support.scripted import translator
from xindaya.text.detection import detect_source


def subtitles(*cues):
    timed = (f"{at + 1}\n00:00:{at:02},000 --> 00:00:{at:02},900\n{cue}\n\n" for at, cue in enumerate(cues))
    return "".join(timed).encode()


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (["Tom likes tea", "Ann likes milk", "Really?"], ["Tom likes tea", "Ann likes milk", "Really?"]),
        (
            ["Tom likes tea\nwith milk", "Ann bought a book", "Nobody came"],
            ["Tom likes tea with milk", "Ann bought a book", "Nobody came"],
        ),
        (["Tom likes tea", "She went", "to see", "Ann."], ["Tom likes tea", "She went to see Ann."]),
    ],
)
def test_english_cues_without_full_stops_keep_their_words(cues, sentences):
    assert texts(subtitles(*cues), "srt") == sentences


@pytest.mark.parametrize(
    ("cells", "language"),
    [
        ("Alpha Beta Gamma Delta ColA ColB", "en"),
        ("Item Price Pizza Pasta Salami Espresso Mozzarella", "en"),
        ("Agenda Data Media Video Radio Camera Formula", "en"),
        ("Nome Cognome Indirizzo Città Prezzo Quantità", "it"),
        ("Datei Bearbeiten Ansicht Hilfe", "de"),
    ],
)
def test_the_language_of_a_tables_labels(cells, language):
    assert detect_source(cells.split(), ["en"], ["zh"]) == language


@pytest.mark.parametrize(("source", "target"), [("en", "zh"), ("zh", "en")])
def test_japanese_stays_though_nothing_marks_it(source, target):
    translating, engine = translator(lambda text, options: "x", source, target)
    assert translating.translate("東京駅はどこですか。").text == "東京駅はどこですか。"
    assert not engine.seen


@pytest.mark.parametrize("text", ["我喜欢となりのトトロ。", "奈雪の茶很好喝。"])
def test_chinese_with_a_japanese_name_is_translated(text):
    translating, engine = translator(lambda text, options: text, "zh", "en")
    translating.translate(text)
    assert engine.seen[0][:2] == text[:2]


def test_a_citation_in_escaped_brackets_stays_with_its_sentence():
    translating, engine = translator()
    translating.translate_file(io.BytesIO(rb"I like tea.\[12\] She left."), io.BytesIO(), format="markdown")
    assert engine.seen[-1] == "She left."


@pytest.mark.parametrize("rows", ["en,zh\ntea,茶\n", "tea,茶\n"])
@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_fence_around_a_glossary_is_no_term(rows, fence, tmp_path, caplog):
    (path := tmp_path / "terms.csv").write_text(f"{fence}csv\n{rows}{fence}\n", "utf-8")
    assert dict(xindaya.load_glossary(path, source="en", target="zh")) == {"tea": "茶"}
    assert not caplog.records


def test_a_workbook_whose_only_text_stays_is_told_why():
    book = openpyxl.Workbook()
    book.active.append(["Red book", "=LEN(A1)"])
    book.save(data := io.BytesIO())
    summary = translator()[0].translate_file(io.BytesIO(data.getvalue()), io.BytesIO(), format="xlsx")
    (finding,) = summary.findings
    assert finding.place == "Sheet!A1" and "a formula" in finding.fault.message


@pytest.mark.parametrize("suffix", [".ftl", ".toml", ".ini"])
def test_catalogues_whose_keys_cannot_be_read_are_not_paired_by_order(suffix, tmp_path):
    (english := tmp_path / f"en{suffix}").write_text("yes=Yes\ncancel=Cancel\n", "utf-8")
    (german := tmp_path / f"de{suffix}").write_text("cancel=Abbrechen\nyes=Ja\n", "utf-8")
    with pytest.raises(xindaya.InputError, match="keys cannot be read"):
        xindaya.align_sentences(english, german)


def by_rules(text, format, source, target):
    output = io.BytesIO()
    rules = xindaya.load("rules", source=source, target=target)
    rules.translate_file(io.BytesIO(text.encode()), output, format=format)
    return output.getvalue().decode()


def test_a_note_before_a_chinese_full_stop_ends_the_sentence():
    assert "home<sup>[1]</sup>." in by_rules("<p>他回家了<sup>[1]</sup>。</p>", "html", "zh", "en")


def test_the_punctuation_of_a_vertical_book_becomes_horizontal():
    translating, engine = translator(lambda text, options: text, "zh", "en")
    translating.translate("他说︰﹁我喜欢茶︒﹂")
    assert engine.seen[0] == "他说：「我喜欢茶。」"


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ('<a href="b">About us</a><span>contact</span>', ["About us", "contact"]),
        ('<p>The <a href="b">cat</a><span>s</span> sleep.</p>', ["The cats sleep."]),
        ('<p>We <span>re</span><a href="b">write</a> it.</p>', ["We rewrite it."]),
    ],
)
def test_a_short_word_at_the_end_of_a_link(page, seen):
    assert texts(page.encode(), "html") == seen


@pytest.mark.parametrize(("language", "expected"), [("fr", "l''eau"), ("en-GB", "L''EAU")])
def test_a_phrase_of_a_message_in_a_third_language_stays(language, expected):
    message = f"Say <i lang={language}>l''eau</i> now"
    result = json.loads(translated(json.dumps({"a": message}).encode(), "json"))
    assert result["a"] == f"SAY <i lang={language}>{expected}</i> NOW"
