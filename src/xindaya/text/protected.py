"""Find what must come through a translation byte for byte. `syntax.py` has the table of it."""

import heapq
import re
from collections.abc import Callable, Iterator
from functools import cache

import regex

from xindaya.core.types import Span
from xindaya.text.edits import gaps
from xindaya.text.icu import find_choices
from xindaya.text.syntax import KINDS, SIGN, VALUES, Level
from xindaya.text.words import SPACED_LETTER

TAG = re.compile(r"</?[A-Za-z0-9][^<>]*>")
MOSES_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_UNIT = regex.compile(rf"(?V1){SPACED_LETTER}+|\X")
_SIGN = re.compile(SIGN)
_LONGEST_VALUE = 120


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern at its first use. Most runs need few of them, and all take long to compile."""
    return regex.compile(pattern)


def pattern_for(*kinds: str) -> str:
    """A regular expression for only some kinds of protected text."""
    return "|".join(f"(?:{KINDS[kind].pattern})" for kind in kinds)


def scan(text: str, level: Level, within: Span | None = None) -> Iterator[tuple[str, "regex.Match[str]"]]:
    """Yield each piece of syntax, with the name of its kind, in order. ICU's choices are left to `icu.py`."""
    at, end = within or Span(0, len(text))
    present = set(text[at:end])
    # Each kind is searched apart, and waits with the span of its next match, or of the stretch to try it in.
    waiting: list[tuple[int, int, int, str]] = []

    def search(rank: int, name: str, start: int) -> None:
        if match := _compiled(KINDS[name].pattern).search(text, start, end):
            heapq.heappush(waiting, (match.start(), rank, match.end(), name))

    for rank, (name, kind) in enumerate(KINDS.items()):
        if kind.level <= level and not (kind.signs and present.isdisjoint(kind.signs)):
            search(rank, name, at)
    while waiting:
        start, rank, stop, name = heapq.heappop(waiting)
        if start >= at and (match := _compiled(KINDS[name].pattern).match(text, start, end)):
            yield name, match
            at = match.end()
        # Within a match that lost to another kind, a new search could read as far again, in quadratic time.
        if (following := max(at, start + 1)) < stop:
            heapq.heappush(waiting, (following, rank, stop, name))
        else:
            search(rank, name, following)


def find_protected(text: str, level: Level = Level.PROSE) -> list[Span]:
    """Find placeholders, markup, addresses, codes and emoji, in order. An ICU choice is one item."""
    if not has_signs(text):
        return []
    choices = [choice.span for choice in find_choices(text)]
    others = (span for gap in gaps(choices, len(text)) for span in _spans(text, level, gap))
    return sorted([*choices, *others])


def _spans(text: str, level: Level, within: Span) -> Iterator[Span]:
    """Yield the syntax alone: of a link or a role, what stands around its title and any item inside that."""
    for _, match in scan(text, level, within):
        if "text" in match.re.groupindex:
            title = Span(*match.span("text"))
            yield from (
                Span(match.start(), title.start),
                *_spans(text, level, title),
                Span(title.end, match.end()),
            )
        else:
            yield Span(*match.span())


def has_signs(text: str) -> bool:
    """Tell quickly whether a text may hold any syntax."""
    return bool(_SIGN.search(text))


def is_code(text: str, level: Level = Level.PROSE) -> bool:
    """Tell whether a whole cell, line or message is a code or a pattern, as `S`, `A+` and `MM/dd` are."""
    return len(text) <= _LONGEST_VALUE and bool(_value_pattern(level).fullmatch(text))


@cache
def _value_pattern(level: Level) -> "regex.Pattern[str]":
    return regex.compile("|".join(f"(?:{pattern})" for own, pattern in VALUES.values() if own <= level))


def without_escapes(spans: list[Span], text: str) -> list[Span]:
    """In tokenised text, Moses's escapes are how its words are spelt: `don &apos;t`."""
    return [span for span in spans if span.of(text) not in MOSES_ESCAPES.values()]


def find_unreadable(text: str, can_handle: Callable[[str], bool]) -> list[Span]:
    """Each word or symbol that holds a character that the engine cannot read.

    The whole word is taken, since half of `Łukasz` can be neither translated nor copied.
    """
    unreadable = {
        character for character in set(text) if not character.isspace() and not can_handle(character)
    }
    if not unreadable:
        return []
    spans: list[Span] = []
    for unit in _UNIT.finditer(text):
        if not unreadable.isdisjoint(unit.group()):
            start = spans.pop().start if spans and spans[-1].end == unit.start() else unit.start()
            spans.append(Span(start, unit.end()))
    return spans
