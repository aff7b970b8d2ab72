"""Find a word or a phrase that a translation repeats again and again."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import regex

from xindaya.core.types import Span
from xindaya.text.words import CJK_CHARACTER, WORD, width, words

_LONGEST_LOOP = 20
# A number is one token, so that the groups of 1,000,000,000,000 are not a loop.
_TOKEN = regex.compile(rf"(?V1)\d+(?:[.,:]\d+|\s\d{{3}}\b)+|{WORD.pattern.removeprefix('(?V1)')}")


class Loop(NamedTuple):
    """A phrase that repeats back to back: its first occurrence, all the others, and their total number."""

    first: Span
    rest: Span
    times: int


def find_loop(source: str, target: str) -> Loop | None:
    """Return the target's longest loop, unless the source repeats a phrase of like size about as often."""
    loop = _longest_loop(target, least=_fewest_repeats)
    if loop is None:
        return None
    own = _longest_loop(source, least=lambda size, last: 2)
    if own and 4 * width(own.first.of(source)) + 4 >= width(loop.first.of(target)):
        return loop if loop.times > own.times + (loop.times > 2) else None
    return loop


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


def _longest_loop(text: str, least: Callable[[int, str], int]) -> Loop | None:
    """Return the longest loop. `least` gives the repeats needed, from a phrase's length and last word."""
    tokens = [token.lower() for token in _TOKEN.findall(text)]
    # A quick way out for most sentences: any loop doubles a word, or repeats a pair of words.
    pairs = list(pairwise(tokens))
    if len(set(pairs)) == len(pairs) and all(one != other for one, other in pairs):
        return None
    spans = [Span(*token.span()) for token in _TOKEN.finditer(text)]
    worst, most = None, 0
    for size in range(1, min(_LONGEST_LOOP, len(tokens) // 2) + 1):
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
