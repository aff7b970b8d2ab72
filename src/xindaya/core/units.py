"""Text units, which a filter extracts from a file, and the targets that the pipeline gives them.

The terms are XLIFF's. A unit is a paragraph, a cell or a message. It has a target for each of its sentences.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from hashlib import blake2b
from typing import Literal, NamedTuple

from xindaya.core.types import Context, Fault, Match, Segment, Span, Translation

WINDOW_CHARACTERS = 1 << 16
UNCONFIRMED = 0
"""The `percent` of reused text that no person confirmed.

Such a `Match` tells the stages to leave the text as it is. It is removed before any caller sees it.
"""

Kind = Literal["paragraph", "heading", "cell", "cue", "message", "line"]


@dataclass(frozen=True, slots=True)
class TextUnit:
    """One piece of text to translate, as plain data that can be stored or sent to another process."""

    source: Segment
    key: str = ""
    """Identifies the unit in its file, and stays the same when other units are edited, added or moved.

    It is the format's own identifier where there is one: a PO entry's context, id and plural form, an XLIFF
    id, a JSON path. Elsewhere it is made from the text. A text that comes from no file has none.
    """
    place: str = ""
    """Where a person would look for it, such as `slide 3, notes`. Unlike the key, it shifts with edits."""
    kind: Kind = "paragraph"
    note: str = ""
    """What the file tells a translator about it: a `msgctxt`, a developer's comment, a speaker."""
    file: str = ""
    """Its file's path within the folder that is being translated, if one is."""
    example_of: "TextUnit | None" = None
    """The plural form that it spells out for an engine, as `2 files` does `%d files`."""
    preceded_by: Context | None = None
    """The heading and the sentences before it, where those were translated earlier and are not sent."""


def text_key(text: str) -> str:
    """Return the key of a unit that its format gives no identifier: a short hash of its text."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=5).hexdigest()


class State(StrEnum):
    """How far a target can be trusted, from least to most."""

    NEW = "new"
    """Not translated: there were no words, or no language."""
    MACHINE = "machine"
    """An engine wrote it, and nobody has confirmed it."""
    NEEDS_REVIEW = "needs-review"
    """Nobody has confirmed it, but a person may have edited it, so it is never translated again."""
    TRANSLATED = "translated"
    """A person wrote or confirmed it."""
    APPROVED = "approved"


CONFIRMED = (State.TRANSLATED, State.APPROVED)
"""The states of a person's work. Only text in these is ever called a match."""


def least_trusted(states: Iterable[State]) -> State:
    """Return the state of a whole whose parts have these states. With no parts, it is `NEW`."""
    return min(states, key=list(State).index, default=State.NEW)


class Origin(NamedTuple):
    """Where a target came from."""

    kind: Literal["source", "engine", "memory"]
    """`source` is text that was carried over as it is."""
    name: str = ""
    """The engine's name, or `key` for a pair of the memory that was found by the unit's key."""


@dataclass(frozen=True, slots=True)
class Target:
    """The translation of one sentence of a unit, or of several that were translated as one.

    Several count as one if the memory has them as one pair, or if they are the branches of an ICU message.
    """

    source: Span
    """The sentence's place in the unit's text."""
    target: Span
    """Its place in the unit's translation, whose marks and warnings it shares."""
    text: str
    state: State
    origin: Origin
    fuzzy_match: Match | None = None
    """The best that the memory offers beside what was used."""


class TranslatedUnit(NamedTuple):
    """A unit with its translation, both whole and by sentence."""

    unit: TextUnit
    translation: Translation
    targets: tuple[Target, ...]
    language: str | None
    """The source language, or None while no text has shown it."""

    def target_at(self, fault: Fault) -> int:
        """Return the index of the target that a warning is about. Between two sentences, it is the second."""
        index = bisect_right(self.targets, fault.source.start, key=lambda target: target.source.end)
        return min(index, len(self.targets) - 1)


class Window(NamedTuple):
    """Consecutive units that are translated together. It bounds the memory that a long input takes."""

    units: list[TextUnit]
    size: int
    """Its weight in the progress bar."""


def in_windows(units: Iterable[TextUnit]) -> Iterator[Window]:
    """Group units into windows of about 64K characters. A window's weight is its number of units."""
    window: list[TextUnit] = []
    characters = 0
    for unit in units:
        window.append(unit)
        characters += len(unit.source.text) + 1
        if characters >= WINDOW_CHARACTERS:
            yield Window(window, len(window))
            window, characters = [], 0
    if window:
        yield Window(window, len(window))
