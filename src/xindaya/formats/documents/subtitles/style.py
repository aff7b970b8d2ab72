"""Infer how a file of subtitles is written: with or without full stops, and in cues or in rolling lines."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from xindaya.text.chinese_words import chinese_words
from xindaya.text.words import LETTER

_WORD = regex.compile(r"\p{L}+")
_CASELESS = regex.compile(r"\p{Lo}")
# Subtitles that leave out full stops still have question marks.
_STOP = regex.compile(r"[。．।۔]|(?<!\.)\.(?![.\w])")
_FEWEST_CASELESS_STOPS, _FEWEST_STOPS = 0.2, 0.1
"""The stops per line up to which they count as strays."""
_MOSTLY = 0.6
"""The share of lines that start with a capital in a capitalised file. A second line seldom does."""
_MOST_ROLLING_LINES = 4
_LAST_WORD = regex.compile(r"(?r)\p{Han}{1,8}|\b\p{Latin}+|[,，、]")
_NEVER_LAST = frozenset(
    """, ， 、 a an the of and or but because my your our their than
    和 与 與 及 以及 或 或者 把 被 从 從 向 因为 因為 由于 由於 如果 虽然 雖然 但是 而且 并且 並且 所以
    对于 對於 关于 關於 为了 為了""".split()
)
_NEVER_NAMES = frozenset(
    "he she it we you they the this that these those there my your his her our their "
    "what where when why how who but and so yes no".split()
)


class SubtitleStyle:
    """The punctuation and capitals of one file, learnt from the lines of all its cues without their tags."""

    def __init__(self, lines: Sequence[str]) -> None:
        caseless = [line for line in lines if _CASELESS.search(line)]
        cased = [line for line in lines if LETTER.search(line) and not _CASELESS.search(line)]
        self.has_caseless_stops = _count_stops(caseless) > _FEWEST_CASELESS_STOPS * len(caseless)
        self._has_stops = _count_stops(cased) > _FEWEST_STOPS * len(cased)
        self._is_capitalised = sum(map(_is_capitalised, cased)) >= _MOSTLY * len(cased)
        words = (word for line in lines for word in _WORD.findall(line))
        self._common_words = {word for word in words if word.islower() and word != "i"} | _NEVER_NAMES

    def ends_without_stop(self, left: str, right: str, *, is_live: bool) -> bool:
        """Tell whether a sentence ends between two cues, though the first has no full stop.

        `is_live` marks lines that roll or that have timestamps, whose words belong to those moments.
        """
        if _CASELESS.search(left):
            is_alone = not self.has_caseless_stops
        else:
            is_alone = not self._has_stops and (is_live or (self._is_capitalised and _is_capitalised(right)))
        if is_alone:
            return not _is_unfinished(left)
        # A capital on a word that has none elsewhere begins a sentence.
        first = _WORD.match(right)
        return bool(
            first and first[0].istitle() and first[0].lower() in self._common_words and left[-1].isalnum()
        )


def _count_stops(lines: Sequence[str]) -> int:
    return sum(bool(_STOP.search(line)) for line in lines)


def _is_capitalised(line: str) -> bool:
    return bool((letter := LETTER.search(line)) and letter[0].isupper())


def _is_unfinished(text: str) -> bool:
    """Tell whether a text ends with a comma, or with a word such as "the" that ends no sentence."""
    if not (last := _LAST_WORD.match(text)):
        return False
    return (chinese_words(last[0])[-1] if _CASELESS.match(last[0]) else last[0]) in _NEVER_LAST


def count_repeated_lines(cues: Sequence[Sequence[str]]) -> list[int]:
    """Count the first lines of each cue that repeat the last of the cue before.

    All counts are 0 unless the captions roll, as YouTube's do: most cues of several lines add to an old one.
    """
    counts = [0] * bool(cues) + [_overlap(before, lines) for before, lines in pairwise(cues)]
    rolling = sum(0 < count < len(lines) for count, lines in zip(counts, cues, strict=True))
    return counts if rolling and 2 * rolling >= sum(len(lines) > 1 for lines in cues) else [0] * len(cues)


def _overlap(before: Sequence[str], lines: Sequence[str]) -> int:
    counts = range(min(len(before), len(lines), _MOST_ROLLING_LINES), 0, -1)
    return next((count for count in counts if before[-count:] == lines[:count]), 0)
