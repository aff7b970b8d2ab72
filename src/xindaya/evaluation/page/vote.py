"""雅 (elegance): the rounds of a blind vote, and the form that `vote.js` fills with them."""

import hashlib
import json
import random
from collections.abc import Container, Iterable
from typing import NamedTuple

from xindaya.evaluation.data import EvaluationData, Row
from xindaya.evaluation.page.components import LONGEST_TEXT, REFERENCE, table
from xindaya.formats.markup import Content, Markup, element

MOST_ROUNDS = 200


class Round(NamedTuple):
    """Two translations of one sentence for the reader to choose between, in the order that they are shown."""

    line: int
    source: str | None
    texts: list[str]
    sides: list[int]
    """The system of each text. The first system is 0; if it is alone, the reference is 1."""


def rounds_of(rows: Iterable[Row], seed: int, quoted: Container[int]) -> list[Round]:
    """Draw the rounds of a vote, each between the first system and another.

    The lines in `quoted` come last, since the page shows them elsewhere with the systems' names.
    """
    generator = random.Random(seed)
    shuffled = list(rows)
    generator.shuffle(shuffled)
    rounds: list[Round] = []
    seen, meetings = set(), [0] * max(len(shuffled[0].translations), 2)
    for row in sorted(shuffled, key=lambda row: row.line in quoted):
        texts = [*row.translations, row.reference][: len(meetings)]
        opponents = [index for index, text in enumerate(texts) if _can_compare(texts[0], text)]
        if not opponents or len(row.source or "") > LONGEST_TEXT or (row.source, *texts) in seen:
            continue
        seen.add((row.source, *texts))
        # The opponents get equal shares, in an order that the reader cannot predict.
        opponent = min(opponents, key=lambda index: (meetings[index], generator.random()))
        meetings[opponent] += 1
        sides = generator.sample([0, opponent], 2)
        rounds.append(Round(row.line, row.source, [texts[side] for side in sides], sides))
        if len(rounds) == MOST_ROUNDS:
            break
    return rounds


def _can_compare(one: str, other: str) -> bool:
    can_be_shown = all(text.strip() and len(text) <= LONGEST_TEXT for text in (one, other))
    return can_be_shown and one.split() != other.split()


def ballot(data: EvaluationData, rounds: list[Round]) -> Markup:
    """Return the vote's form. Its id is a hash of the rounds, so saved votes fit only their own report."""
    if not rounds:
        return element(
            "p", "There is nothing to vote on: no sentence has two different translations to show."
        )
    names = [system.name for system in data.systems] + [REFERENCE] * (len(data.systems) == 1)
    content = json.dumps({"names": names, "rounds": [one._asdict() for one in rounds]}, ensure_ascii=False)
    tally = table("Tally", ["System", "Against", "Won", "Lost", "Ties", "Sign test"], ())
    caveat = "The test is two-sided and leaves out ties. It speaks of this reader's taste alone."
    return element(
        "div",
        element("noscript", "The vote needs JavaScript."),
        _voting(data.target_language, data.source_language),
        element("div", tally, element("p", caveat), id="tally", tabindex=-1, hidden=True),
        element(
            "div",
            _button("end", "End and show names"),
            _button("save", "Save votes"),
            _button("load", "Load votes"),
            _button("clear", "Start again"),
            element("input", id="file", type="file", accept=".json,application/json", hidden=True),
            class_="actions",
        ),
        element("p", id="notice", role="status"),
        id="vote",
        data_ballot=content,
        data_id=hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16],
    )


def _voting(target: str, source: str | None) -> Markup:
    def side(name: str, key: str) -> Markup:
        text = element("span", lang=target, dir="auto", class_="text")
        return element("button", element("kbd", key), text, type="button", data_choice=name)

    return element(
        "div",
        element("p", id="progress", class_="caption", aria_live="polite", tabindex=-1),
        element(
            "div",
            element("p", id="original", lang=source, dir="auto"),
            element("div", side("left", "1"), side("right", "2"), class_="sides"),
            element("button", element("kbd", "0"), " No preference", type="button", data_choice="tie"),
            id="round",
        ),
        _button("undo", [element("kbd", "U"), " Undo"]),
        id="voting",
    )


def _button(name: str, label: Content) -> Markup:
    return element("button", label, id=name, type="button")
