"""Parse the plural, select and choice arguments of ICU MessageFormat, and say where each part stands."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.text.edits import gaps

_HEAD = re.compile(
    r"\{\s*+(?P<name>[^\s{},]{1,100}+)\s*+,\s*+(?P<kind>plural|selectordinal|select|choice)\s*+,"
    r"(?:\s*+offset\s*+:\s*+(?P<offset>\d{1,9}))?",
    re.IGNORECASE,
)
_SELECTOR = re.compile(r"\s*+(?P<selector>[^\s{}]{1,100}+)\s*+\{")
_LIMIT = re.compile(r"\s*+(?P<selector>-?(?:[\d.]{1,20}|∞)\s*+[#<≤])")
_END = re.compile(r"\s*+\}")
_SIGN = re.compile(r"[{}#|']")
_QUOTED = re.compile(r"'(?:[^']++|'')*+'")
_MAX_DEPTH = 20
# Each failure may have read to the end of the text.
_MAX_FAILURES = 20


class Branch(NamedTuple):
    """One case of a Choice, as `one {# file}`."""

    selector: str
    span: Span
    body: Span
    """The branch's text, without the selector and the braces."""
    arguments: list[Span]
    """Simple arguments, such as `{name}` and `{day, date, long}`."""
    counts: list[Span]
    """The `#` signs. Angular and MessageFormat.js replace them in a nested select too, so any counts."""
    quoted: list[Span]
    """Literal text with its apostrophes, as `'{'`."""
    choices: list["Choice"]


class Choice(NamedTuple):
    """An argument that chooses among branches of text."""

    name: str
    kind: str
    """`plural`, `selectordinal`, `select`, or Java's `choice`."""
    span: Span
    offset: int
    branches: list[Branch]


class _InvalidError(Exception):
    """A choice is not well formed."""


def find_choices(text: str) -> list[Choice]:
    """Return the outermost well-formed choices of a text, in order. The rest need not be ICU."""
    choices: list[Choice] = []
    at = failures = 0
    while failures < _MAX_FAILURES and (head := _HEAD.search(text, at)):
        # Flutter and Angular have no quoting, so `l'{name}` is valid there.
        for quoting in (True, False):
            try:
                choices.append(_choice(head, quoting, 0))
            except _InvalidError:
                continue
            at = choices[-1].span.end
            break
        else:
            at, failures = head.end(), failures + 1
    return choices


def with_nested(choices: Iterable[Choice]) -> Iterator[Choice]:
    """Yield each choice, followed by those inside it."""
    for choice in choices:
        yield choice
        for branch in choice.branches:
            yield from with_nested(branch.choices)


def syntax_of(choices: Iterable[Choice]) -> list[Span]:
    """Return the spans of all that stands around the text of the branches, at any depth, in order."""
    return sorted(
        gap
        for choice in with_nested(choices)
        for gap in gaps([Span(0, choice.span.start), *(one.body for one in choice.branches)], choice.span.end)
    )


def placeholders_of(choices: Iterable[Choice]) -> list[Span]:
    """Return the spans of the arguments, counts and quoted text inside branches, at any depth, in order."""
    return sorted(
        span
        for choice in with_nested(choices)
        for branch in choice.branches
        for span in (*branch.arguments, *branch.counts, *branch.quoted)
    )


def _choice(head: re.Match[str], quoting: bool, depth: int) -> Choice:
    if depth > _MAX_DEPTH:
        raise _InvalidError
    text, kind, at = head.string, head["kind"].lower(), head.end()
    branches = []
    while selector := (_LIMIT if kind == "choice" else _SELECTOR).match(text, at):
        branches.append(_branch(selector, kind, quoting, depth))
        at = branches[-1].span.end
        if kind == "choice" and text[at] == "|":
            at += 1
    if not branches or not (end := _END.match(text, at)):
        raise _InvalidError
    return Choice(head["name"], kind, Span(head.start(), end.end()), int(head["offset"] or 0), branches)


def _branch(selector: re.Match[str], kind: str, quoting: bool, depth: int) -> Branch:
    text, at = selector.string, selector.end()
    quotable = tuple({"choice": "{}|", "select": "{}"}.get(kind, "{}#")) if quoting else ()
    arguments, counts, quoted = list[Span](), list[Span](), list[Span]()
    choices: list[Choice] = []
    while sign := _SIGN.search(text, at):
        start, at = sign.span()
        if sign[0] == "}" or (sign[0] == "|" and kind == "choice"):
            span = Span(selector.start("selector"), start if kind == "choice" else at)
            body = Span(selector.end(), start)
            return Branch(selector["selector"], span, body, arguments, counts, quoted, choices)
        if sign[0] == "#":
            counts.append(Span(start, at))
        elif head := _HEAD.match(text, start):
            choices.append(_choice(head, quoting, depth + 1))
            at = choices[-1].span.end
        elif sign[0] == "{":
            at = _end_of_argument(text, at, quoting)
            arguments.append(Span(start, at))
        elif text.startswith("''", start):
            at += 1
        elif sign[0] == "'" and text.startswith(quotable, at):
            at = _end_of_quote(text, start)
            quoted.append(Span(start, at))
    raise _InvalidError


def _end_of_argument(text: str, at: int, quoting: bool) -> int:
    """Find the closing brace of a simple argument, whose style may hold braces and quoted text."""
    depth = 1
    while sign := _SIGN.search(text, at):
        at = _end_of_quote(text, sign.start()) if quoting and sign[0] == "'" else sign.end()
        depth += (sign[0] == "{") - (sign[0] == "}")
        if not depth:
            return at
    raise _InvalidError


def _end_of_quote(text: str, start: int) -> int:
    if not (quote := _QUOTED.match(text, start)):
        raise _InvalidError
    return quote.end()
