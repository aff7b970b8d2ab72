"""Find a word or a phrase that a model wrote again and again."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import regex

from xindaya.core.types import Fault, Span
from xindaya.text.words import CJK_CHARACTER, WORD, width

_LONGEST_LOOP = 20
# The groups of 1,000,000,000,000 are no loop.
_TOKEN = regex.compile(rf"(?V1)\d+(?:[.,:]\d+|\s\d{{3}}\b)+|{WORD.pattern.removeprefix('(?V1)')}")


class Loop(NamedTuple):
    """A repetition in a target: its first round, the other rounds, and how many there are."""

    first: Span
    rest: Span
    times: int

    def fault(self, source: str, target: str) -> Fault:
        message = f"The model repeated {self.first.of(target)[:60]!r} {self.times} times."
        return Fault("loop", message, Span(0, len(source)))


def new_loop(source: str, target: str) -> Loop | None:
    """The target's worst repetition, unless the source repeats itself about as much."""
    loop = _worst_loop(target, least=_fewest_rounds)
    if loop is None:
        return None
    own = _worst_loop(source, least=lambda size, last: 2)
    is_echo = own and loop.times <= own.times + (loop.times > 2) and _is_like(own, loop, source, target)
    return None if is_echo else loop


def _fewest_rounds(size: int, word: str) -> int:
    if size == 1:
        # 哈哈哈哈 and 八八八八 are good Chinese.
        return 7 if CJK_CHARACTER.match(word) else 4
    return 3 if size < 6 else 2


def _is_like(own: Loop, loop: Loop, source: str, target: str) -> bool:
    return 4 * width(own.first.of(source)) + 4 >= width(loop.first.of(target))


def _worst_loop(text: str, least: Callable[[int, str], int]) -> Loop | None:
    """The longest run of one phrase. `least` gives the rounds needed, from its length and its last word."""
    tokens = [token.lower() for token in _TOKEN.findall(text)]
    # A second round repeats a word at once, or a pair of words. Most sentences do neither.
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
