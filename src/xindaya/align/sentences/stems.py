"""The stemmed vocabulary of a text. Stems recur more often than words do, so a short text teaches more."""

import re
from array import array
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from xindaya.align.sentences.documents import SplitText
from xindaya.align.words.joint.lexical_prior import HAN
from xindaya.compute.arrays import Ints, Longs, ranges, starts_of
from xindaya.compute.blocks import tracked
from xindaya.core.languages import base
from xindaya.text.chinese import converter
from xindaya.text.tokens import Tokenizer

_STEM_LETTERS = 5
# Work on a pair of sentences can grow with the product of their lengths.
_MOST_WORDS = 400
_ENGLISH_ENDING = re.compile(r"(?<=...)(?:ie[sd]|ily|ing|e[sd]|ly|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"([a-z])\1")
_NUMBER = re.compile(r"\d[\d.,' ]*")


class Runs(NamedTuple):
    """Lists of numbers, end to end: list n is `items[starts[n] : starts[n + 1]]`."""

    items: Ints
    starts: Longs


class StemmedText(NamedTuple):
    """A text as numbered stems, with the spelling and the count of each."""

    spellings: list[str]
    sentences: Runs
    counts: Longs
    names: dict[str, int]
    """The stem of each capitalised word, by that word in lower case."""
    language: str


def stem(word: str, language: str) -> str:
    """Reduce a word to a few lower-case ASCII letters, so that names match across scripts and accents.

    A Chinese word is only made Simplified, and a number keeps only its digits.
    """
    if HAN.search(word):
        return converter("t2s")(word)
    plain = anyascii(word).lower()
    if _NUMBER.fullmatch(plain):
        return re.sub(r"\D", "", plain)
    if not plain.isalpha():
        return '"' if plain in ("'", "<<", ">>", "`") else plain or word
    if language == "en":
        plain = _ENGLISH_ENDING.sub("", plain)
    return _DOUBLED.sub(r"\1", plain)[:_STEM_LETTERS]


def stem_text(text: SplitText) -> StemmedText:
    """Tokenise and stem a text, and number its stems in order of first appearance."""
    language, tokenizer = base(text.language or ""), Tokenizer(text.language)
    numbers: dict[str, int] = {}

    class Known(dict[str, int]):
        def __missing__(self, word: str) -> int:
            self[word] = numbers.setdefault(stem(word, language), len(numbers))
            return self[word]

    known, items, lengths = Known(), array("i"), []
    for sentence in tracked("Reading words", len(text.sentences), "sentences", text.sentences):
        words = tokenizer.words(sentence)[:_MOST_WORDS]
        items.extend(map(known.__getitem__, words))
        lengths.append(len(words))
    runs = Runs(np.array(items, np.int32), starts_of(lengths))
    names = {anyascii(word).lower(): term for word, term in known.items() if word[0].isupper()}
    return StemmedText(list(numbers), runs, np.bincount(runs.items, minlength=len(numbers)), names, language)


def distinct(text: StemmedText, firsts: Ints, ends: Ints) -> tuple[Runs, Runs]:
    """Return the distinct stems in each of some spans of sentences, and the spans that each stem is in."""
    items, starts = text.sentences
    lengths, width = starts[ends] - starts[firsts], max(len(text.counts), 1)
    keys = np.repeat(np.arange(len(firsts)) * width, lengths) + items[ranges(starts[firsts], lengths)]
    keys.sort()
    spans, found = (part.astype(np.int32) for part in np.divmod(keys[np.diff(keys, prepend=-1) > 0], width))
    return (
        Runs(found, starts_of(np.bincount(spans, minlength=len(firsts)))),
        Runs(spans[np.argsort(found, kind="stable")], starts_of(np.bincount(found, minlength=width))),
    )
