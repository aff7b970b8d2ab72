"""A text's words, reduced to numbered terms that recur more often than the words do."""

import re
from array import array
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from xindaya.align.sentences.reading import Text
from xindaya.align.words.best.affinity import HAN
from xindaya.compute.arrays import Ints, Longs, ranges, starts_of
from xindaya.core.languages import base
from xindaya.core.progress import track
from xindaya.text.chinese import converter
from xindaya.text.tokens import Tokenizer

_STEM_LETTERS = 5
# Work on a pair of sentences can grow with the product of their lengths.
_MOST_TERMS = 400
_ENGLISH_ENDING = re.compile(r"(?<=...)(?:ie[sd]|ily|ing|e[sd]|ly|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"([a-z])\1")
_NUMBER = re.compile(r"\d[\d.,' ]*")


class Runs(NamedTuple):
    """Runs of numbers, end to end."""

    items: Ints
    starts: Longs


class Terms(NamedTuple):
    spellings: list[str]
    sentences: Runs
    counts: Longs
    names: dict[str, int]
    """The term of each capitalised word, which is in small letters here."""
    language: str


def stem(word: str, language: str) -> str:
    """In small ASCII letters, so that names match across scripts and accents. Chinese is made Simplified."""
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


def terms_of(text: Text) -> Terms:
    sentences, language = text.sentences, text.language
    numbers: dict[str, int] = {}

    class Known(dict[str, int]):
        def __missing__(self, word: str) -> int:
            self[word] = numbers.setdefault(stem(word, base(language or "")), len(numbers))
            return self[word]

    known, tokenizer, items, lengths = Known(), Tokenizer(language), array("i"), []
    with track("Reading words", len(sentences), "sentences") as advance:
        for sentence in sentences:
            words = tokenizer.words(sentence)[:_MOST_TERMS]
            items.extend(map(known.__getitem__, words))
            lengths.append(len(words))
            advance(1)
    runs = Runs(np.array(items, np.int32), starts_of(lengths))
    names = {anyascii(word).lower(): term for word, term in known.items() if word[0].isupper()}
    return Terms(
        list(numbers), runs, np.bincount(runs.items, minlength=len(numbers)), names, base(language or "")
    )


def distinct(terms: Terms, firsts: Ints, ends: Ints) -> tuple[Runs, Runs]:
    """The different terms in each of some spans of sentences, and the spans that each term is in."""
    items, starts = terms.sentences
    lengths, width = starts[ends] - starts[firsts], max(len(terms.counts), 1)
    keys = np.repeat(np.arange(len(firsts)) * width, lengths) + items[ranges(starts[firsts], lengths)]
    keys.sort()
    spans, found = (part.astype(np.int32) for part in np.divmod(keys[np.diff(keys, prepend=-1) > 0], width))
    return (
        Runs(found, starts_of(np.bincount(spans, minlength=len(firsts)))),
        Runs(spans[np.argsort(found, kind="stable")], starts_of(np.bincount(found, minlength=width))),
    )
