"""Find what must come through a translation byte for byte, and restore the spaces that some of it needs.

`syntax.py` has the table of what is looked for.
"""

import heapq
import re
from collections.abc import Callable, Iterator
from functools import cache

import regex

from xindaya.core.types import Span
from xindaya.text.edits import Edit, gaps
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

# reStructuredText's markup must touch no letter, and vue-i18n's `@:key` runs on to the next space.
_SET_APART = ("rst_title", "rst_role", "rst_reference", "emphasis", "code", "message_link")
# Once these touch a word, only their text shows where they are.
_FOUND_BY_TEXT = ("rst_reference", "message_link")


@cache
def compiled(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern at its first use. Most runs need few of them, and all take long to compile."""
    return regex.compile(pattern)


def pattern_for(*kinds: str) -> str:
    """Return a regular expression that matches only the named kinds of protected text."""
    return "|".join(f"(?:{KINDS[kind].pattern})" for kind in kinds)


def scan(text: str, level: Level, within: Span | None = None) -> Iterator[tuple[str, "regex.Match[str]"]]:
    """Yield each piece of syntax, with the name of its kind, in order. ICU's choices are left to `icu.py`."""
    at, end = within or Span(0, len(text))
    present = set(text[at:end])
    # Each kind is searched apart, and waits with the span of its next match, or of the stretch to try it in.
    waiting: list[tuple[int, int, int, str]] = []

    def search(rank: int, name: str, start: int) -> None:
        if match := compiled(KINDS[name].pattern).search(text, start, end):
            heapq.heappush(waiting, (match.start(), rank, match.end(), name))

    for rank, (name, kind) in enumerate(KINDS.items()):
        if kind.level <= level and not (kind.signs and present.isdisjoint(kind.signs)):
            search(rank, name, at)
    while waiting:
        start, rank, stop, name = heapq.heappop(waiting)
        if start >= at and (match := compiled(KINDS[name].pattern).match(text, start, end)):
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
    """Yield the spans of syntax. The title of a link or a role is left out, but for any syntax inside it."""
    for _, match in scan(text, level, within):
        if "text" in match.re.groupindex:
            title = Span(*match.span("text"))
            yield Span(match.start(), title.start)
            yield from _spans(text, level, title)
            yield Span(title.end, match.end())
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
    """Drop the spans that are Moses's escapes, since tokenised text spells words with them: `don &apos;t`."""
    return [span for span in spans if span.of(text) not in MOSES_ESCAPES.values()]


def find_unreadable(text: str, can_handle: Callable[[str], bool]) -> list[Span]:
    """Find each word or symbol that holds a character that the engine cannot read.

    The whole word is taken, since half of `Łukasz` can be neither translated nor copied.
    """
    unreadable = {one for one in set(text) if not one.isspace() and not can_handle(one)}
    if not unreadable:
        return []
    spans: list[Span] = []
    for unit in _UNIT.finditer(text):
        if not unreadable.isdisjoint(unit.group()):
            start = spans.pop().start if spans and spans[-1].end == unit.start() else unit.start()
            spans.append(Span(start, unit.end()))
    return spans


def space_edits(source: str, target: str, level: Level) -> list[Edit]:
    """List the spaces to insert in a translation, around items that stand apart in its source."""
    own = list(_delimited(source, level))
    if not own or any(_touches(source, span) for _, span in own):
        return []
    recognised = (span for kind, span in _delimited(target, level) if kind not in _FOUND_BY_TEXT)
    places = {at for span in recognised for at in _touches(target, span)}
    for kind, span in own:
        if kind not in _FOUND_BY_TEXT or (start := target.find(span.of(source))) < 0:
            continue
        found = span.shifted(start - span.start)
        following = target[found.end : found.end + 1]
        if kind == "rst_reference":
            places.update(_touches(target, found))
        elif not following.isascii() and span.of(source)[-1] not in ")}":
            places.add(found.end)
    return [Edit(Span(at, at), " ") for at in sorted(places)]


def _delimited(text: str, level: Level) -> Iterator[tuple[str, Span]]:
    for kind, match in scan(text, level) if has_signs(text) else ():
        if kind in _SET_APART and (kind != "code" or match[0].startswith("``")):
            yield kind, Span(*match.span())


def _touches(text: str, span: Span) -> list[int]:
    """List the ends of a span that have a letter or a digit beside them."""
    beside = {span.start: text[max(span.start - 1, 0) : span.start], span.end: text[span.end : span.end + 1]}
    return [at for at, character in beside.items() if character.isalnum()]
