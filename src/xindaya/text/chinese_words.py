"""Cut a run of Han characters into Chinese words."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise

from xindaya.text.chinese import converter


class _Simplified(dict[int, str]):
    """A table for `str.translate`. Going character by character keeps every offset."""

    def __missing__(self, code: int) -> str:
        simplified = converter("t2s")(chr(code))
        self[code] = simplified if len(simplified) == 1 else chr(code)
        return self[code]


_SIMPLIFIED = _Simplified()


@cache
def _segmenter() -> Callable[[str, bool], list[str]]:
    import rjieba

    # Not the module's own instance, to which any other code in the process can add words.
    return rjieba.Jieba().cut


def chinese_words(run: str) -> list[str]:
    """The dictionary is in Simplified characters, so Traditional text is cut where its Simplified form is."""
    simplified = run.translate(_SIMPLIFIED)
    # Guessing at unknown words makes rare ones that no model can learn, so they stay single characters.
    guess_unknown = False
    words = _segmenter()(simplified, guess_unknown)
    if simplified == run:
        return words
    return [run[start:end] for start, end in pairwise(accumulate(map(len, words), initial=0))]
