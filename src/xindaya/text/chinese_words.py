"""Segment a run of Han characters into Chinese words, with Jieba."""

import sys
import threading
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from itertools import accumulate, pairwise
from typing import Any

from xindaya.text.chinese import converter

_EXTENSION, _LOADING = "rjieba.rjieba", threading.Lock()


class _Simplified(dict[int, str]):
    """A table for `str.translate`. Going character by character keeps every offset."""

    def __missing__(self, code: int) -> str:
        simplified = converter("t2s")(chr(code))
        self[code] = simplified if len(simplified) == 1 else chr(code)
        return self[code]


_SIMPLIFIED = _Simplified()


def simplified(text: str) -> str:
    """Convert a text to Simplified Chinese character for character, so that every offset holds."""
    return text.translate(_SIMPLIFIED)


@cache
def segmenter() -> Any:
    """Return a private Jieba instance, since any code in the process can add words to the package's own.

    Importing the package would build that one too, in a tenth of a second, so only its extension is loaded.
    """
    with _LOADING:
        if _EXTENSION not in sys.modules:
            package = find_spec("rjieba")
            spec = PathFinder.find_spec(_EXTENSION, package.submodule_search_locations if package else [])
            assert spec and spec.loader
            sys.modules[_EXTENSION] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[_EXTENSION])
    return sys.modules[_EXTENSION].Jieba()


def name_parts(word: str) -> list[str]:
    """Return a person's surname and given name, a place's whole name, or nothing for any other word."""
    match segmenter().tag(simplified(word), False):
        case [(_, "nr" | "nrfg")] if len(word) == 3:
            return [word[0], word[1:]]
        case [(_, "ns")] if len(word) > 1:
            return [word]
    return []


def chinese_words(run: str) -> list[str]:
    """Segment a run of Han characters into words.

    The dictionary is in Simplified characters, so Traditional text is cut where its Simplified form is.
    """
    simple = simplified(run)
    # Guessing at unknown words makes rare ones that no model can learn, so they stay single characters.
    guess_unknown = False
    words: list[str] = segmenter().cut(simple, guess_unknown)
    if simple == run:
        return words
    return [run[start:end] for start, end in pairwise(accumulate(map(len, words), initial=0))]
