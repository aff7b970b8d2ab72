import pytest

from xindaya import Constraint, Segment, Span
from xindaya.qa.checks import Checker
from xindaya.qa.draft import find_required
from xindaya.text.protected import find_protected

CHECKER = Checker("en", "de", subject="The reviewer")


def messages(source, target, checker=CHECKER):
    sentence = Segment(source, tuple(map(Constraint, find_protected(source))))
    return {fault.kind: fault.message for fault in checker.check(sentence, target)}


@pytest.mark.parametrize(
    ("source", "target", "kind", "message"),
    [
        ("Delete {name} now?", "Jetzt löschen?", "constraint", "The reviewer lacks '{name}'."),
        ("Copy %s to %d", "Nach %d %s kopieren", "order", "Unnumbered placeholders"),
        ("It has 25 rooms.", "Es hat 52 Zimmer.", "number", "The number 25"),
        ("It is so good.", "Es ist so so so so so gut.", "loop", "The reviewer repeated 'so' 5 times."),
        (
            "The model is very old.",
            "The model is very old.",
            "untranslated",
            "The reviewer copied 'The model",
        ),
    ],
)
def test_a_translation_from_elsewhere_is_checked_with_no_engine(source, target, kind, message):
    found = messages(source, target)
    assert list(found) == [kind] and found[kind].startswith(message)


def test_a_good_translation_has_no_faults():
    assert messages("Copy %s to the 25 folders.", "Kopiere %s in die 25 Ordner.") == {}


def test_a_term_may_be_inflected():
    term = Constraint(Span(4, 9), "Datei")
    sentence = Segment("Two files", (term,))
    assert CHECKER.check(sentence, "Zwei Dateien", [term]) == []
    assert [fault.kind for fault in CHECKER.check(sentence, "Zwei Akten", [term])] == ["constraint"]


def test_only_a_suspected_language_is_looked_for():
    texts = "The children are playing in the garden.", "Les enfants sont en train de jouer dans le jardin."
    multilingual = Checker("en", "de", suspected_languages=frozenset({"fr"}))
    assert messages(*texts, multilingual) == {"language": "The model wrote French."}
    assert messages(*texts) == {}


def test_a_short_item_is_not_found_inside_a_longer_one():
    short, long = Span(0, 1), Span(1, 2)
    assert find_required({short: "$1", long: "$10"}, "$10 $1") == {long: Span(0, 3), short: Span(4, 6)}
    assert find_required({short: "$1", long: "$10"}, "$10") == {long: Span(0, 3)}
