"""Find a word or a phrase that a translation repeats again and again.

Most loops repeat words exactly, back to back. A language model also repeats letters or marks, counts on, and
repeats a phrase with other words between.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from xindaya.core.types import Span
from xindaya.text.words import CJK_CHARACTER, WORD, width, words

# Every period up to the first is tried, and a longer one only where a run of tokens recurs at that distance.
_SHORT_PERIOD, _LONGEST_PERIOD, _RUN = 20, 300, 4
# A number is one token, so that the groups of 1,000,000,000,000 are not a loop.
_TOKEN = regex.compile(rf"(?V1)\d+(?:[.,:]\d+|\s\d{{3}}\b)+|{WORD.pattern.removeprefix('(?V1)')}")
_NUMERAL = regex.compile(r"\d.*|[〇零一二三四五六七八九十]")
_REPEATED_CHARACTERS = regex.compile(r"(\S.{0,7}?)(?:\1){9,}+")
_DOUBLED_CHARACTERS = regex.compile(r"(\S.{0,7}?)(?:\1){3,}+")
_FEWEST_CHARACTERS, _FEWEST_COUNTS = 24, 4
_PHRASE_WIDTH, _LONG_PHRASE_WIDTH = 15, 40
_TOO_LONG = 1.5
"""A translation this many times as wide as its source has room for a loop that is not exact."""


class Loop(NamedTuple):
    """A phrase that repeats: its first occurrence, all the others, and their total number."""

    first: Span
    rest: Span
    times: int


class _Tokens(NamedTuple):
    """A text's words in lower case, and their places."""

    words: Sequence[str]
    spans: Sequence[Span]

    @classmethod
    def of(cls, text: str) -> "_Tokens":
        found = list(_TOKEN.finditer(text))
        return cls([token[0].lower() for token in found], [Span(*token.span()) for token in found])


def find_loop(source: str, target: str) -> Loop | None:
    """Return the target's longest loop, unless the source repeats a phrase of like size about as often."""
    is_too_long = width(target) > _TOO_LONG * width(source)
    # A quick way out for most sentences: any loop doubles a word, repeats a pair of words, or adds length.
    pairs = list(pairwise(_TOKEN.findall(target.lower())))
    repeats = len(pairs) - len(set(pairs))
    if (repeats or any(one == other for one, other in pairs)) and (loop := _exact_loop(source, target)):
        return loop
    if is_too_long:
        loop = _repeated_characters(source, target) or _counter(source, target)
        return loop or _recurring_phrase(source, target)
    return _recurring_phrase(source, target) if repeats >= 2 else None


def _exact_loop(source: str, target: str) -> Loop | None:
    if (loop := _longest_loop(_Tokens.of(target), least=_fewest_repeats)) is None:
        return None
    # The limit of a reply may have fallen inside a word of the phrase.
    tail = target[loop.rest.end :].lstrip(" ,.;")
    if regex.search(rf"\b{regex.escape(tail)}\p{{Ll}}", loop.first.of(target)) and tail.isalpha():
        loop = loop._replace(rest=Span(loop.rest.start, len(target)))
    own = _longest_loop(_Tokens.of(source), least=lambda size, last: 2)
    if own and 4 * width(own.first.of(source)) + 4 >= width(loop.first.of(target)):
        return loop if loop.times > own.times + (loop.times > 2) else None
    return loop


def _repeated_characters(source: str, target: str) -> Loop | None:
    """Find letters or marks that repeat with no end to their word, as in `hahaha` or a row of dashes."""
    own = max((len(run[0]) for run in _DOUBLED_CHARACTERS.finditer(source)), default=0)
    for run in _REPEATED_CHARACTERS.finditer(target):
        if len(run[0]) >= max(_FEWEST_CHARACTERS, 4 * own):
            return Loop(Span(*run.span(1)), Span(run.end(1), run.end()), len(run[0]) // len(run[1]))
    return None


def _counter(source: str, target: str) -> Loop | None:
    """Find a phrase that repeats with another number each time, more often than the source has numbers."""
    masked: list[str] = []
    spans: list[Span] = []
    for word, span in zip(*_Tokens.of(target), strict=True):
        if not _NUMERAL.fullmatch(word):
            masked.append(word)
        elif spans and masked[-1] == "0" and spans[-1].end == span.start:
            # The characters of 十一 are one number.
            span = Span(spans.pop().start, span.end)
        else:
            masked.append("0")
        spans.append(span)
    numbers = sum(bool(_NUMERAL.fullmatch(word)) for word in _Tokens.of(source).words)
    least = max(_FEWEST_COUNTS, numbers + 2)
    return _longest_loop(_Tokens(masked, spans), least=lambda size, last: least + 3 * (size == 1))


def _recurring_phrase(source: str, target: str) -> Loop | None:
    """Find a phrase that comes back with other words between, more often than any of the source does."""
    tokens, source_tokens = _Tokens.of(target), _Tokens.of(source)
    # A phrase of the source may be a third as wide as its translation.
    places = _most_repeated(tokens, target, _PHRASE_WIDTH)
    if len(places) < max(len(_most_repeated(source_tokens, source, _PHRASE_WIDTH // 3)), 1) + 2:
        # Twice is too often for a long phrase, if the source repeats none.
        places = _most_repeated(tokens, target, _LONG_PHRASE_WIDTH)
        if len(places) < 2 or len(_most_repeated(source_tokens, source, _LONG_PHRASE_WIDTH // 3)) > 1:
            return None
    return Loop(places[0], Span(places[1].start, places[-1].end), len(places))


def _most_repeated(tokens: _Tokens, text: str, least_width: int) -> list[Span]:
    """Return the places, apart, of the most frequent of the shortest phrases that have some width."""
    places: dict[tuple[str, ...], list[Span]] = defaultdict(list)
    end = 0
    for start, first in enumerate(tokens.spans):
        end = max(end, start)
        while end < len(tokens.spans) and width(text[first.start : tokens.spans[end].end]) < least_width:
            end += 1
        if end < len(tokens.spans):
            found = places[tuple(tokens.words[start : end + 1])]
            if not found or found[-1].end <= first.start:
                found.append(Span(first.start, tokens.spans[end].end))
    return max(places.values(), key=len, default=[])


def repeated_ngrams(text: str, size: int) -> tuple[list[Span], int]:
    """Return the spans of the n-grams that already occurred in a text, and the number of all its n-grams."""
    spans, lowered = words(text), [word.lower() for word in WORD.findall(text)]
    starts, repeats, seen = range(len(spans) - size + 1), [], set()
    for start in starts:
        if (ngram := tuple(lowered[start : start + size])) in seen:
            repeats.append(Span(spans[start].start, spans[start + size - 1].end))
        seen.add(ngram)
    return repeats, len(starts)


def _fewest_repeats(size: int, word: str) -> int:
    if size == 1:
        # 哈哈哈哈 and 八八八八 are good Chinese.
        return 7 if CJK_CHARACTER.match(word) else 4
    return 3 if size < 6 else 2


def _periods(tokens: Sequence[str]) -> list[int]:
    """Return the numbers of tokens after which a text may start to repeat itself."""
    periods, last = set(range(1, _SHORT_PERIOD + 1)), dict[tuple[str, ...], int]()
    for start in range(len(tokens) - _RUN + 1):
        run = tuple(tokens[start : start + _RUN])
        periods.add(start - last.get(run, start - 1))
        last[run] = start
    return sorted(size for size in periods if size <= min(_LONGEST_PERIOD, len(tokens) // 2))


def _longest_loop(text: _Tokens, least: Callable[[int, str], int]) -> Loop | None:
    """Return the longest loop. `least` gives the repeats needed, from a phrase's length and last word."""
    tokens, spans = text
    worst, most = None, 0
    for size in _periods(tokens):
        matched = 0
        for index in range(size, len(tokens)):
            matched = matched + 1 if tokens[index] == tokens[index - size] else 0
            times = matched // size + 1
            if matched > most and times >= least(size, tokens[index]):
                first = index - matched - size + 1
                end_of_first = spans[first + size - 1].end
                most = matched
                worst = Loop(
                    Span(spans[first].start, end_of_first), Span(end_of_first, spans[index].end), times
                )
    return worst
