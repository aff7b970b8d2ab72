"""The context that a sentence gets, and the passages in which a model reads its own translations."""

import io

import pytest

from tests.support.scripted import translator
from xindaya import Fault, Span, Translation


def reading(script=lambda text, options: text.replace("Line", "Zeile"), **info):
    return translator(script, reads_context=True, **info)


def contexts(engine):
    return {segment.text: segment.context for batch in reversed(engine.batches) for segment in batch}


def numbered(count):
    return [f"Line {number}." for number in range(count)]


def test_a_sentence_reads_the_three_before_it_with_their_translations():
    loaded, engine = reading()
    loaded.translate(" ".join(numbered(5)))
    context = contexts(engine)["Line 4."]
    assert context.before == ("Line 1.", "Line 2.", "Line 3.")
    assert context.translations == ("Zeile 1.", "Zeile 2.", "Zeile 3.")


def test_a_sentence_reads_its_heading_and_a_heading_does_not_read_the_last(tmp_path):
    (tmp_path / "in.md").write_text("# Line 1\n\nLine 2.\n\n## Line 3\n\nLine 4.\n")
    loaded, engine = reading()
    loaded.translate_file(tmp_path / "in.md", tmp_path / "out.md")
    headings = {text: context.heading for text, context in contexts(engine).items()}
    assert headings == {"Line 1": "", "Line 2.": "Line 1", "Line 3": "", "Line 4.": "Line 3"}


def test_a_message_reads_its_note(tmp_path):
    (tmp_path / "in.po").write_text('#. A button\nmsgctxt "toolbar"\nmsgid "Line up"\nmsgstr ""\n')
    loaded, engine = reading()
    loaded.translate_file(tmp_path / "in.po", tmp_path / "out.po")
    assert {"toolbar", "button"} <= set(contexts(engine)["Line up"].note.split())


def test_a_memory_match_is_the_translation_that_the_next_sentence_reads(tmp_path):
    (tmp_path / "past.tsv").write_text("en\tde\nLine 0.\tReihe 0.\n")
    loaded, engine = reading()
    loaded.translate("Line 0. Other words follow.", memory=tmp_path / "past.tsv")
    assert contexts(engine)["Other words follow."].translations == ("Reihe 0.",)


def test_a_faulty_translation_is_shown_to_no_later_sentence():
    def script(text, options):
        refusal = Translation(text, warnings=(Fault("untranslated", "It refused.", Span(0, 1)),))
        partial = Translation("Zeile 2.", warnings=(Fault("omission", "It is short.", Span(0, 1)),))
        return {"Line 1.": refusal, "Line 2.": partial}.get(text, text.replace("Line", "Zeile"))

    loaded, engine = reading(script)
    loaded.translate(" ".join(numbered(4)))
    context = contexts(engine)["Line 3."]
    assert (context.before, context.translations) == (("Line 0.", "Line 2."), ("Zeile 0.", ""))


def test_one_meaning_of_a_message_is_no_example_for_another(tmp_path):
    entries = [("button", "Open"), ("shop status", "Open"), ("shop status", "Closed")]
    entry = 'msgctxt "{}"\nmsgid "{}"\nmsgstr ""\n\n'
    (tmp_path / "in.po").write_text("".join(entry.format(*one) for one in entries))
    replies = iter(["Öffnen", "Geöffnet", "Geschlossen"])
    loaded, engine = reading(lambda text, options: next(replies))
    loaded.translate_file(tmp_path / "in.po", tmp_path / "out.po")
    _, second, third = (segment.context for batch in engine.batches for segment in batch)
    assert (second.before, third.before, third.translations) == ((), ("Open",), ("Geöffnet",))


def test_a_window_reads_the_translations_that_ended_the_last():
    loaded, engine = reading()
    list(loaded.translate_many(numbered(256)))
    assert contexts(engine)["Line 128."].translations == ("Zeile 125.", "Zeile 126.", "Zeile 127.")


def test_long_sentences_leave_less_room_for_others_before_them():
    loaded, engine = reading(max_length=1000)
    long = [f"Line {number} {'x' * 400}." for number in range(3)]
    list(loaded.translate_many([*long, "Line 9."]))
    assert contexts(engine)["Line 9."].before == (long[-1],)


@pytest.mark.parametrize(("name", "before"), [("in.txt", ()), ("in.md", ("Line 0.",))])
def test_an_engine_may_take_lines_as_unrelated_but_not_paragraphs(tmp_path, name, before):
    (tmp_path / name).write_text("Line 0.\n\nLine 1. Line 2.\n")
    loaded, engine = reading(lines_are_context=False)
    loaded.translate_file(tmp_path / name, io.BytesIO())
    assert contexts(engine)["Line 1."].before == before
    assert contexts(engine)["Line 2."].translations[-1] == "Zeile 1."


@pytest.mark.parametrize("count", [1, 7, 15, 16, 23, 100, 129])
def test_batches_fill_while_all_but_one_sentence_in_eight_read_the_last_translation(count):
    loaded, engine = reading()
    assert [one.text for one in loaded.translate_many(numbered(count))] == [
        f"Zeile {number}." for number in range(count)
    ]
    assert sorted(engine.seen) == sorted(numbered(count))
    without = [one for one in contexts(engine).values() if not (one.translations and one.translations[-1])]
    assert len(without) <= max(1, count // 8)
    assert len(engine.batches) <= 18
