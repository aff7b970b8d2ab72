import random
import re
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import kinds, linked, saying, translator
from xindaya import Constraint, Segment, Span

ORDER = "Order {{order.id}} ships to %1$s on {date}."
TWO_CLAUSES = (
    "The committee met on a rainy morning in the town hall, and the members agreed to build a new bridge."
)


def german(text, options=None):
    return text.replace("e", "ä").replace("o", "ö")


def test_placeholders_travel_inside_one_sentence():
    translate, engine = translator(saying("Am X3 geht Bestellung X1 an X2."))
    result = translate.translate(ORDER)
    assert engine.seen == ["Order X1 ships to X2 on X3."]
    assert (result.text, result.warnings) == ("Am {date} geht Bestellung {{order.id}} an %1$s.", ())
    assert {(item, item) for item in ("{date}", "{{order.id}}", "%1$s")} <= set(linked(ORDER, result))


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("Our office in 北京 opens at nine.", ["Our office in X1 opens at nine."]),
        ("Łukasz Żółć", []),
        (r"C:\tools\run.exe", []),
        ("The X1 and the {x} differ.", ["The X1 and the X2 differ."]),
        ("A <b>bold</b> move.", ["A X1 bold X2 move."]),
    ],
)
def test_what_the_engine_cannot_handle_is_carried_over(text, seen):
    translate, engine = translator(lambda text, options: text.replace("e", "ä"), can_handle=str.isascii)
    result = translate.translate(text)
    assert (result.text, result.warnings) == (text.replace("e", "ä") if seen else text, ())
    assert engine.seen == seen


def test_a_sentence_in_an_unreadable_script_is_flagged():
    result = translator(can_handle=str.isascii)[0].translate("主队3比1客队")
    assert (result.text, kinds(result)) == ("主队3比1客队", ["untranslated"])


def test_a_lost_placeholder_is_retried_in_another_style():
    result = translator(lambda text, options: german(text.replace("X2", "")))[0].translate(ORDER)
    assert (result.text, result.warnings) == ("Ordär {{order.id}} ships tö %1$s ön {date}.", ())


def test_a_sentence_that_placeholders_kept_from_being_translated_is_retried():
    result = translator(lambda text, options: text if "X1" in text else german(text))[0].translate(ORDER)
    assert (result.text, result.warnings) == ("Ordär {{order.id}} ships tö %1$s ön {date}.", ())


def test_a_placeholder_that_stays_lost_is_put_back_and_flagged():
    result = translator(saying("Hallo wie geht es?"))[0].translate("Hello {name} how are you?")
    assert (result.text, kinds(result)) == ("Hallo {name} wie geht es?", ["constraint"])


@pytest.mark.parametrize(
    "text", ["%s has %d files", "Copy <b>%s</b> to <i>%d</i>", "{:d} of {:s}", "A <b>big</b> one"]
)
def test_unnumbered_placeholders_and_tags_may_not_swap_unnoticed(text):
    result = translator(lambda text, options: " ".join(reversed(text.split())))[0].translate(text)
    assert kinds(result) == ["order"]


@pytest.mark.parametrize("obeys", [False, True])
def test_a_term_comes_out_as_required(obeys):
    def script(text, options):
        obeyed = text.replace("cloud", "Datenwolke") if engine.batches[-1][0].constraints else text
        return german(obeyed).replace("Datänwölkä", "Datenwolke")

    translate, engine = translator(script, obeys_constraints=obeys)
    result = translate.translate(Segment("Open the cloud now.", (Constraint(Span(9, 14), "Datenwolke"),)))
    assert (result.text, result.warnings) == ("Opän thä Datenwolke nöw.", ())
    assert bool(engine.batches[-1][0].constraints) == obeys


ITEMS = ["{a}", "{{b.c}}", "%1$s", "https://example.com/x", "🎉", "<i>", "北京", r"D:\e\f.txt"]


@given(
    st.lists(st.sampled_from(ITEMS), unique=True, min_size=1),
    st.integers(0, 10**6),
    st.sampled_from(["de", "zh-Hant"]),
    st.booleans(),
)
def test_a_hostile_engine_can_neither_lose_nor_double_an_item(items, seed, target, obeys):
    chance = random.Random(seed)
    parts = [*items, *chance.choices(["the", "cat", "sat,", "down.", "Then", "7"], k=chance.randint(1, 12))]
    chance.shuffle(parts)
    text = " ".join(parts)

    def hostile(text, options):
        tokens = [token for token in text.split() for _ in range(chance.choice([0, 1, 1, 1, 2, 6]))]
        tokens += chance.choices(["X1", "X 2", "x9", "731", "[1]", "好,", "."], k=chance.randint(0, 2))
        if chance.random() < 0.5:
            chance.shuffle(tokens)
        return [chance.choice([" ", " ", ""]).join(tokens), " ".join(tokens[::-1])]

    translate, _ = translator(hostile, "en", target, can_handle=str.isascii, obeys_constraints=obeys)
    result = translate.translate(text, n_best=2)
    for one in (result, *result.alternatives):
        counts = [one.text.count(item) for item in items]
        assert counts == [1] * len(items) or (obeys and min(counts) >= 1 and one.warnings)
        assert all(0 <= link.source.start < link.source.end <= len(text) for link in one.links)
        assert all(0 <= link.target.start < link.target.end <= len(one.text) for link in one.links)


def test_accents_that_are_stored_apart_are_read_as_one_letter():
    translate, engine = translator(saying("The coffee"), "fr", "en", can_handle=lambda c: c != "\u0301")
    assert linked("Le cafe\u0301", translate.translate("Le cafe\u0301"))[1] == ("cafe\u0301", "coffee")
    assert engine.seen == ["Le café"]


@pytest.mark.slow
@given(st.text(max_size=40) | st.text("aB .,%s{}<>/\\1-é北。“🎉\u200d\t\n\ud800", max_size=40), st.booleans())
def test_an_identity_engine_reproduces_any_text(text, tokenized):
    translate, _ = translator(lambda text, options: text, can_handle=str.isascii)
    assert normalize("NFC", translate.translate(text, tokenized=tokenized).text) == normalize("NFC", text)


def test_a_loop_is_retried():
    def script(text, options):
        return "Home 3-1 Away" if "loop" in options.avoid else "Home 3-1 " + "team " * 40

    result = translator(script, "zh", "en")[0].translate("主队3比1客队")
    assert (result.text, result.warnings) == ("Home 3-1 Away", ())


@pytest.mark.parametrize(
    ("source", "target", "text", "output", "cut"),
    [
        (
            "zh",
            "en",
            "主队3比1客队",
            "3-1 to the " + "home team " * 40 + "today",
            "3-1 to the home team today",
        ),
        ("en", "zh", "Home team", "主" + "队" * 50, "主队"),
    ],
)
def test_a_loop_that_stays_is_cut_and_flagged(source, target, text, output, cut):
    result = translator(saying(output), source, target)[0].translate(text)
    assert (result.text, kinds(result)) == (cut, ["loop"])


@pytest.mark.parametrize(
    ("text", "output", "target"),
    [
        ("It costs 1 trillion.", "Es kostet 1.000.000.000.000.", "de"),
        ("Haha, so funny.", "哈哈哈哈，真好笑。", "zh"),
    ],
)
def test_rightful_repetition_is_no_loop(text, output, target):
    result = translator(saying(output), "en", target)[0].translate(text)
    assert (result.text, result.warnings) == (output, ())


def test_a_word_that_looks_like_a_placeholder_is_left_alone():
    result = translator(saying("Das Modell X 64, zehn x 1, für X1."))[0].translate(
        "Model ten by one for {n}."
    )
    assert result.text == "Das Modell X 64, zehn x 1, für {n}."


def test_a_written_out_line_break_ends_a_sentence_unless_it_wraps_one():
    translate, engine = translator(german)
    text = r"Saved.\nPlease open the\nfolder\tSize"
    assert translate.translate(text).text == german(text)
    assert set(engine.seen) == {"Saved.", "Please open the X1 folder", "Size"}


def test_repetition_in_the_source_is_no_loop():
    assert translator(saying("Nein, nein, nein, nein!"))[0].translate("No, no, no, no!").warnings == ()


def test_invented_text_is_flagged():
    invented = "Die Kommission hat den Vorschlag des Parlaments in erster Lesung angenommen."
    assert kinds(translator(saying(invented))[0].translate("Yes.")) == ["length"]


def test_a_lost_clause_is_translated_on_its_own():
    result = translator(lambda text, options: german(text.split(",")[0].rstrip(".")) + ".")[0].translate(
        TWO_CLAUSES
    )
    assert (result.text, result.warnings) == (german(TWO_CLAUSES), ())


def test_a_clause_that_stays_lost_is_named():
    result = translator(lambda text, options: german(re.sub("and the members.*", "", text)))[0].translate(
        TWO_CLAUSES
    )
    (fault,) = result.warnings
    assert fault.kind == "omission"
    assert fault.source.of(TWO_CLAUSES).rstrip(".") == "and the members agreed to build a new bridge"
    assert "members agreed" in fault.message


def test_an_empty_translation_is_flagged():
    assert kinds(translator(saying(""))[0].translate("Hi")) == ["omission"]


def test_two_thousand_words_with_no_full_stop_are_all_translated():
    chance = random.Random(0)
    text = " ".join("".join(chance.choices("bcdeo", k=6)) for _ in range(2000))
    result = translator(lambda text, options: german(text[:200]), max_length=200)[0].translate(text)
    assert (result.text, result.warnings) == (german(text), ())


def test_a_changed_number_is_prevented_on_the_retry():
    result = translator(lambda text, options: "bei " + text[3:].replace("-", "- "))[0].translate("in -250")
    assert (result.text, result.warnings) == ("bei -250", ())


def test_a_number_that_stays_changed_is_flagged():
    result = translator(saying("Es gibt 52 Katzen."))[0].translate("There are 25 cats.")
    assert (result.text, kinds(result)) == ("Es gibt 52 Katzen.", ["number"])
    assert result.warnings[0].source.of("There are 25 cats.") == "25"


def test_a_sound_translation_is_not_retried():
    translate, engine = translator(german)
    translate.translate(f"{TWO_CLAUSES} {ORDER} It costs 1,500.")
    assert len(engine.seen) == 3


def test_an_unreadable_accent_may_follow_a_placeholder():
    translate, _ = translator(can_handle=str.isascii)
    assert "{name}\u0301" in translate.translate("Hello {name}\u0301 there").text
