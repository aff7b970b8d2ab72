"""Re-segment a text in given proportions, at the best places: a sentence into cues, or a cue into lines."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import regex

from xindaya.core.types import Span
from xindaya.formats.documents.subtitles.cue_text import SILENT
from xindaya.text.chinese_words import chinese_words
from xindaya.text.words import CJK, WIDE_CHARACTER

_OPENING = r"\p{Ps}“‘«¿¡"
_CLOSING = r"\p{Pe}”’»,.;:!?%…，。、；：？！"
_GAP = regex.compile(rf"(?<=[ \u3000])(?=\S)|(?<={WIDE_CHARACTER})(?![{CJK}\s])|(?<![{CJK}\s])(?=[{CJK}])")
_CJK_RUN = regex.compile(f"[{CJK}]+")
_CLINGS = regex.compile(
    rf"(?<=[{_OPENING}] ?)|(?=[{_CLOSING}]|[的了着们吗呢吧\p{{Hiragana}}ー](?<={WIDE_CHARACTER}{{2}}))"
)
_AFTER_PAUSE = regex.compile(rf"(?<=[{_CLOSING}—–][\s{SILENT}]{{0,3}})(?<!% ?)")
_UNSPACED = regex.compile(rf"(?=[{CJK}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}])\X")
_VISIBLE = regex.compile(r"[\p{L}\p{N}]")
# What a cut is worth, as a share of a piece's length by which it may miss its place.
_AT_PAUSE, _INSIDE_WORD = 0.4, -1.0
_NEAREST = 25


def split_in_proportion(text: str, weights: Sequence[int], slack: float = math.inf) -> list[Span]:
    """Return a span for each weight, each with a word in it, or fewer if the text has too few words.

    `slack` limits the share of its length by which a piece may grow to reach punctuation.
    """
    worth = _cuts(text, min(slack, _AT_PAUSE)) if len(weights) > 1 else {}
    places, cuts = list(worth), [0]
    weights = weights[: len(places) + 1]
    first, total = 0, sum(weights)
    for index, weight in enumerate(weights[:-1]):
        left = len(text) - cuts[-1]
        ideal, usual = cuts[-1] + left * weight / total, left * min(weight, weights[index + 1]) / total
        # Enough places must remain for the pieces after this one.
        last = len(places) - (len(weights) - index - 2)
        near = bisect_left(places, ideal, first, last)
        choices = range(max(first, near - _NEAREST), min(last, near + _NEAREST))
        first = 1 + min(choices, key=lambda at: abs(places[at] - ideal) / usual - worth[places[at]])
        cuts.append(places[first - 1])
        total -= weight
    return [Span(start, end) for start, end in pairwise([*cuts, len(text)])]


def _cuts(text: str, at_pause: float) -> dict[int, float]:
    """Return each place where the text may be cut, in order, with what a cut there is worth."""
    worth = {letter.start(): _INSIDE_WORD for letter in _UNSPACED.finditer(text)}
    for at in _word_starts(text):
        is_pause = bool(_AFTER_PAUSE.match(text, at))
        worth[at] = _INSIDE_WORD / 2 if _CLINGS.match(text, at) else at_pause * is_pause
    # Of the places between two words, only the best: no piece is all punctuation.
    letters = [letter.start() for letter in _VISIBLE.finditer(text)]
    best = {bisect_left(letters, at): at for at in sorted(worth, key=lambda at: (worth[at], at))}
    return {at: worth[at] for before, at in sorted(best.items()) if 0 < before < len(letters)}


def _word_starts(text: str) -> Iterator[int]:
    yield from (gap.start() for gap in _GAP.finditer(text))
    for run in _CJK_RUN.finditer(text):
        yield from accumulate(map(len, chinese_words(run[0])[:-1]), initial=run.start())
