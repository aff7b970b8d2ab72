"""What sync does with a document's sentences, when the source or the target has changed."""

import pytest

from tests.support.one_document import OneDocument
from tests.support.projects import Folder, counts
from tests.support.scripted import ScriptedEngine

TEA = "Boil fresh water. Warm the pot first. Add two spoons of leaves.\n\nWait three minutes. Pour it out.\n"
MACHINE, PERSON, IN_REVIEW = "machine model", "translated person", "needs-review model"


@pytest.fixture
def tea(request, tmp_path):
    return OneDocument(tmp_path, TEA, getattr(request, "param", "md"))


def test_an_edit_is_recorded_for_its_sentence_alone_and_the_target_is_not_written(tea):
    tea.edit("WARM THE POT FIRST.", "Die Kanne vorwärmen.")
    before = tea.text(tea.target)
    assert tea.synced() == before
    assert tea.states() == [MACHINE, PERSON, MACHINE, MACHINE, MACHINE]
    assert tea.seen is None
    assert "Kanne" not in tea.text("xindaya.lock")


def test_only_the_changed_sentence_goes_to_the_model(tea):
    tea.edit("WARM THE POT FIRST.", "Die Kanne vorwärmen.")
    tea.revise("two spoons", "three spoons")
    tea.script = str.swapcase
    assert tea.synced().startswith(
        "BOIL FRESH WATER. Die Kanne vorwärmen. aDD THREE SPOONS OF LEAVES.\n\nWAIT"
    )
    assert tea.seen == ["Add three spoons of leaves."]
    assert counts(tea.report) == (0, 1, 4, 0, 0)


def test_a_change_under_a_persons_sentence_needs_review_until_it_is_changed_back(tea):
    tea.edit("WARM THE POT FIRST.", "Die Kanne vorwärmen.")
    tea.synced()
    tea.revise("Warm the pot first.", "Rinse the cups. Warm the big pot first.")
    assert "RINSE THE CUPS. WARM THE BIG POT FIRST." in tea.synced()
    assert tea.states()[1:3] == [MACHINE, IN_REVIEW]
    (item,) = tea.clone(tea.path / ".other").sync().review
    assert (item.source, item.close_match) == ("Warm the big pot first.", "Die Kanne vorwärmen.")
    tea.revise("big pot", "pot")
    assert "RINSE THE CUPS. Die Kanne vorwärmen." in tea.synced()
    assert (tea.seen, tea.report.to_review) == (None, 0)
    assert "Kanne" not in tea.text("xindaya.lock")


@pytest.mark.parametrize(
    "change", [("de.txt", "BIG", "große"), ("xindaya.lock", "needs-review", "translated")]
)
def test_a_review_ends_with_an_edit_or_with_a_new_state(tmp_path, change):
    tea = OneDocument(tmp_path, TEA, "txt")
    tea.edit("WARM THE POT FIRST.", "Die Kanne vorwärmen.")
    tea.synced()
    tea.revise("the pot", "the big pot")
    assert tea.sync().to_review == tea.sync().to_review == 1
    tea.replace(*change)
    tea.synced()
    assert tea.report.to_review == 0
    assert tea.states()[1].startswith("translated")


def test_an_edit_that_was_made_for_the_changed_source_stays_and_needs_review(tea):
    tea.edit("WAIT THREE MINUTES.", "Let it stand four minutes.")
    tea.revise("three minutes", "four minutes")
    assert "Let it stand four minutes. POUR" in tea.synced()
    assert tea.states()[3] == "needs-review person"
    tea.edit("four minutes", "fünf Minuten")
    tea.revise("four minutes", "five minutes")
    assert "Let it stand fünf Minuten. POUR" in tea.synced()
    assert tea.seen is None


def test_a_correction_that_no_run_has_seen_gives_way_to_a_changed_source(tea):
    tea.edit("WAIT THREE MINUTES.", "Drei Minuten ziehen lassen.")
    tea.revise("three minutes", "four minutes")
    assert "WAIT FOUR MINUTES. POUR" in tea.synced()
    assert [item.close_match for item in tea.report.review] == ["Drei Minuten ziehen lassen."]
    tea.revise("four minutes", "three minutes")
    assert "Drei Minuten ziehen lassen. POUR" in tea.synced()
    tea.edit("Drei Minuten", "Nur drei Minuten")
    tea.revise("Wait three minutes.", "Cover the jar with a cloth.")
    assert "COVER THE JAR WITH A CLOTH. POUR" in tea.synced()


def test_a_replacement_with_no_full_stop_is_not_joined_to_the_next_sentence(tea):
    tea.edit("WARM THE POT FIRST.", "Kanne vorwärmen")
    tea.revise("two spoons", "three spoons")
    assert "WATER. Kanne vorwärmen ADD THREE SPOONS" in tea.synced()


def test_rewritten_paragraphs_are_not_shifted_by_a_word_that_they_share_with_a_neighbour(tmp_path):
    valves = OneDocument(tmp_path, "".join(f"Check the valve with number {at}.\n" for at in range(9)), "txt")
    valves.write(valves.target, "".join(f"Schritt {at + 1}.\n" for at in range(9)))
    valves.synced()
    valves.revise("Check the valve with number 4.", "Rest.")
    assert "Schritt 4.\nREST.\nSchritt 6." in valves.synced()


def test_a_paragraph_that_was_added_to_both_sides_is_not_doubled(tea):
    tea.revise("\nWait", "\nCover the pot with a cloth.\n\nWait")
    tea.edit("\nWAIT", "\nCOVER THE POT mit einem Tuch.\n\nWAIT")
    before = tea.text(tea.target)
    assert tea.synced() == before
    assert tea.states()[3] == "needs-review person"
    tea.revise("Cover the pot with a cloth.\n\n", "")
    assert tea.synced() == TEA.upper()


def test_a_deleted_sentence_stays_deleted_while_its_source_is_the_same(tea):
    tea.edit(" WARM THE POT FIRST.", "")
    tea.revise("fresh", "cold")
    assert tea.synced().startswith("BOIL COLD WATER. ADD TWO")
    tea.revise("the pot", "the cup")
    assert tea.synced().startswith("BOIL COLD WATER. WARM THE CUP FIRST. ADD TWO")


def test_a_sentence_that_is_put_back_has_its_source_again(tea):
    tea.edit(" WARM THE POT FIRST.", "")
    tea.synced()
    tea.edit("WATER.", "WATER. WARM THE POT FIRST.")
    tea.synced()
    tea.revise(" Warm the pot first.", "")
    assert "WARM" not in tea.synced()


@pytest.mark.parametrize("tea", ["md", "txt"], indirect=True)
def test_notes_stay_and_one_whose_paragraph_goes_is_kept_in_the_lock_file(tea):
    tea.edit("LEAVES.\n", "LEAVES. Gestrichen voll.\n\nAnmerkung des Übersetzers.\n")
    tea.revise("two", "four")
    assert "FOUR SPOONS OF LEAVES. Gestrichen voll.\n\nAnmerkung des Übersetzers.\n\nWAIT" in tea.synced()
    tea.write(tea.source, TEA.partition("\n\n")[2])
    assert tea.synced() == "Anmerkung des Übersetzers.\n\nWAIT THREE MINUTES. POUR IT OUT.\n"
    assert "Gestrichen voll." in tea.text("xindaya.lock")


def test_joined_sentences_leave_and_return_together(tea):
    joined = "BOIL FRESH WATER und WARM THE POT FIRST."
    tea.edit("BOIL FRESH WATER. WARM THE POT FIRST.", joined)
    tea.synced()
    tea.revise("the pot", "the cup")
    assert tea.synced().startswith("BOIL FRESH WATER. WARM THE CUP FIRST. ADD")
    assert [item.close_match for item in tea.report.review] == [joined, joined]
    tea.revise("the cup", "the pot")
    assert tea.synced().startswith(f"{joined} ADD")


def test_repeats_of_a_sentence_keep_their_own_translations(tmp_path):
    tea = OneDocument(tmp_path, "Open.\n\nOpen.\n\nOpen.\n\nClose.\n")
    tea.write(tea.target, "Öffnen.\n\nOPEN.\n\nOffen.\n\nCLOSE.\n")
    tea.synced()
    tea.write(tea.source, "Start.\n\nOpen.\n\nOpen.\n\nOpen.\n\nShut.\n")
    assert tea.synced() == "START.\n\nÖffnen.\n\nOPEN.\n\nOffen.\n\nSHUT.\n"
    for old, new in (("Open.\n\nShut", "Open it.\n\nShut"), ("Open it.", "Open.")):
        tea.revise(old, new)
        text = tea.synced()
    assert text == "START.\n\nÖffnen.\n\nOPEN.\n\nOffen.\n\nSHUT.\n"


def test_a_sentence_takes_its_translation_and_its_bold_to_another_file(tmp_path):
    project = Folder(tmp_path, [("en/*.md", "{lang}/{path}")])
    project.write("en/a.md", "Boil water. Use **green** tea here.\n")
    project.write("en/b.md", "Pour it out.\n")
    project.sync()
    project.replace("de/a.md", "USE **GREEN** TEA HERE.", "Nimm hier **grünen** Tee.")
    project.write("en/a.md", "Boil water.\n")
    project.write("en/b.md", "Pour it out. Use **green** tea here.\n")
    project.sync()
    assert project.text("de/b.md") == "POUR IT OUT. Nimm hier **grünen** Tee.\n"
    assert project.seen is None


def test_a_new_address_reaches_a_persons_sentence_and_their_bold_stays(tmp_path):
    tea = OneDocument(tmp_path, "See [the guide](a.html) first. Then boil water.\n\n```\nbrew 1\n```\n")
    tea.edit("SEE [THE GUIDE](a.html) FIRST.", "Lies **zuerst** die [Anleitung](a.html).")
    tea.synced()
    tea.revise("a.html", "b.html")
    tea.revise("brew 1", "brew 2")
    assert tea.synced() == "Lies **zuerst** die [Anleitung](b.html). THEN BOIL WATER.\n\n```\nbrew 2\n```\n"
    assert tea.seen is None


def test_a_model_that_drops_full_stops_does_not_blur_the_sentences(tmp_path):
    project = Folder(tmp_path, [("en.txt", "{lang}.txt")])
    project.script = lambda text: text.upper().rstrip(".")
    project.write("en.txt", TEA)
    project.sync()
    project.replace("en.txt", "the pot", "the cup")
    project.sync()
    assert project.text("de.txt").startswith("BOIL FRESH WATER WARM THE CUP FIRST ADD TWO SPOONS OF LEAVES\n")
    assert project.seen == ["Warm the cup first."]


def test_a_translation_with_no_letters_is_not_taken_for_deleted(tmp_path):
    project = Folder(tmp_path, [("en.md", "{lang}.md")])
    project.script = lambda text: "3" if text == "Three" else text.upper()
    project.write("en.md", "| Cups | Tea |\n|---|---|\n| Three | Green |\n")
    project.sync()
    project.replace("en.md", "Green", "Black")
    project.sync()
    assert project.text("de.md") == "| CUPS | TEA |\n|---|---|\n| 3 | BLACK |\n"
    assert project.seen == ["Black"]


def test_plain_text_keeps_a_persons_line_ends_and_indents(tmp_path):
    tea = OneDocument(tmp_path, "Tea\n\n  1. Boil water.\n  2. Pour it.\n", "txt")
    tea.write(tea.target, "\ufeffTee\r\n\r\n\t1. Wasser kochen.\r\n\t2. Eingießen.")
    tea.synced()
    tea.revise("  2. Pour", "  2. Wait a minute.\n  3. Pour")
    tea.synced()
    wanted = "\ufeffTee\r\n\r\n\t1. Wasser kochen.\r\n  2. WAIT A MINUTE.\r\n\t3. Eingießen."
    assert tea.files()[tea.target].decode().replace("\t", "  ") == wanted.replace("\t", "  ")


@pytest.mark.parametrize("tea", ["md", "txt"], indirect=True)
def test_a_checkout_with_windows_line_ends_has_no_edits(tea):
    for name in (tea.source, tea.target):
        tea.replace(name, "\n", "\r\n")
    before = tea.files()
    tea.sync()
    assert (tea.files(), tea.seen) == (before, None)


def test_an_emptied_target_is_translated_again(tea):
    tea.write(tea.target, "\n")
    assert tea.synced() == TEA.upper()


def test_a_model_that_reads_context_gets_the_kept_sentences_before(tmp_path, monkeypatch):
    tea = OneDocument(tmp_path, f"# Brewing\n\n{TEA}")
    tea.edit("WARM THE POT FIRST.", "Die Kanne vorwärmen.")
    tea.revise("two spoons", "three spoons")
    engine = ScriptedEngine(reads_context=True)
    monkeypatch.setattr("tests.support.projects.ScriptedEngine", lambda *_: engine)
    tea.sync()
    context = engine.batches[0][0].context
    assert (context.heading, context.before[-1]) == ("Brewing", "Warm the pot first.")
    assert context.translations[-2:] == ("BOIL FRESH WATER.", "Die Kanne vorwärmen.")


def test_a_lock_file_with_the_lines_of_both_branches_loses_nothing(tea):
    other = tea.clone(tea.path / ".other")
    other.replace(tea.source, "fresh", "cold")
    other.sync()
    tea.edit("WARM THE POT FIRST.", "Die Kanne vorwärmen.")
    tea.sync()
    theirs = [line for line in other.text("xindaya.lock").split("\n") if "\t" in line][:3]
    lines = tea.text("xindaya.lock").split("\n")
    at = next(at for at, line in enumerate(lines) if "\t" in line)
    tea.write("xindaya.lock", "\n".join([*lines[:at], *theirs, *lines[at:]]))
    tea.revise("fresh", "cold")
    tea.edit("FRESH", "COLD")
    before = tea.text(tea.target)
    assert tea.synced() == before
    assert tea.states() == [MACHINE, PERSON, MACHINE, MACHINE, MACHINE]
