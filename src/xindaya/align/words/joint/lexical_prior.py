"""The lexical prior: the affinity of two words before training, from a like spelling or a dictionary."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from xindaya.align.words.data.bitext import Bitext
from xindaya.align.words.data.index import CorpusIndex
from xindaya.align.words.data.sparse import Range, SparseTable, WordPairs, row_slots
from xindaya.compute.arrays import Bytes, Longs, starts_of
from xindaya.compute.jit import inlined, kernel
from xindaya.compute.sentences import Vocabulary
from xindaya.text.cedict import ASIDE, NO_SENSE, senses_of

CERTAIN = 255
HAN = re.compile("[\u3400-\u9fff]")
_MOST_LETTERS, _FEWEST_LETTERS = 30, 4
_LEAST_SHARE = 0.5
_STEM_LETTERS = 5
_WEIGHT_OF_A_PART = 0.3
_ENGLISH_WORD = re.compile(r"[a-z0-9]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|ly|s|e|y)$")
_FILLERS = frozenset("a an the to be of sb sth one s etc or and in on at for with up as by".split())


def affinities(index: CorpusIndex, use_dictionary: bool) -> Bytes:
    """Return the affinity of each of the index's pairs of words, from 0 to CERTAIN."""
    source, target = (_Spellings.of(side.vocabulary.words) for side in index.bitext)
    found = np.zeros(len(index.pairs.columns), np.uint8)
    pairs = index.pairs
    index.runner.run(partial(_compare, pairs, source, target, found), pairs.row_ranges())
    if use_dictionary and (entries := _dictionary(index.bitext)):
        rows, columns = (side.vocabulary.find(side.vocabulary.words) for side in index.bitext)
        listed = entries.read(pairs, rows, columns, 0, index.runner)
        np.maximum(found, listed.astype(np.uint8), out=found)
    return found


class _Spellings(NamedTuple):
    """Words in lower-case ASCII, end to end, so that names match across scripts and accents."""

    letters: Bytes
    starts: Longs

    @classmethod
    def of(cls, words: Sequence[str]) -> "_Spellings":
        plain = [_plain(word)[:_MOST_LETTERS].lower() for word in words]
        letters = np.frombuffer("".join(plain).encode(), np.uint8).copy()
        return cls(letters, starts_of(list(map(len, plain))))


def _plain(word: str) -> str:
    """Transliterate a word without its Chinese characters, whose pinyin is too often like English."""
    return word if word.isascii() else anyascii(HAN.sub("", word))


@kernel
def _compare(pairs: WordPairs, source: _Spellings, target: _Spellings, found: Bytes, rows: Range) -> None:
    """Score each pair in some rows by its longest common subsequence, as a share of the longer word."""
    places = np.zeros(128, np.int64)
    for row in range(*rows):
        word = source.letters[source.starts[row] : source.starts[row + 1]]
        for place in range(len(word)):
            places[word[place]] |= 1 << place
        for slot in row_slots(pairs, row):
            column = pairs.columns[slot]
            size = target.starts[column + 1] - target.starts[column]
            shorter, longer = min(size, len(word)), max(size, len(word))
            if shorter <= _LEAST_SHARE * longer or shorter < min(_FEWEST_LETTERS, longer):
                continue
            share = _common_letters(places, len(word), target, column) / longer
            if share == 1 or (share > _LEAST_SHARE and shorter >= _FEWEST_LETTERS):
                found[slot] = CERTAIN * (share - _LEAST_SHARE) / (1 - _LEAST_SHARE)
        for letter in word:
            places[letter] = 0


@inlined
def _common_letters(places: Longs, size: int, other: _Spellings, word: int) -> int:
    """Return the length of the longest common subsequence, bit-parallel (Crochemore et al. 2001)."""
    unmatched = every = (1 << size) - 1
    for place in range(other.starts[word], other.starts[word + 1]):
        matched = unmatched & places[other.letters[place]]
        unmatched = ((unmatched + matched) | (unmatched - matched)) & every
    common, matched = 0, every ^ unmatched
    while matched:
        common, matched = common + 1, matched & (matched - 1)
    return common


def _dictionary(bitext: Bitext) -> SparseTable | None:
    source, target = bitext.source.vocabulary, bitext.target.vocabulary
    entries = _translations(source, target)
    entries.update({(row, column): value for (column, row), value in _translations(target, source).items()})
    return SparseTable.of(entries, len(source), len(target)) if entries else None


def _translations(chinese: Vocabulary, english: Vocabulary) -> dict[tuple[int, int], float]:
    """Return the affinity of the pairs that CC-CEDICT relates. A word of a long gloss counts for less."""
    headwords = _headwords(chinese)
    if not headwords:
        return {}
    forms: dict[str, list[int]] = {}
    for number, word in enumerate(english.words):
        forms.setdefault(_stem(word.lower()), []).append(number)
    found: dict[tuple[int, int], float] = {}
    for headword, senses in senses_of(headwords):
        for gloss in glosses(senses):
            for column in (column for word in gloss for column in forms.get(_stem(word), ())):
                for row, weight in headwords[headword]:
                    affinity = CERTAIN * weight / len(gloss) ** 0.5
                    found[row, column] = max(found.get((row, column), 0), affinity)
    return found


def _headwords(chinese: Vocabulary) -> dict[str, list[tuple[int, float]]]:
    """Map each headword to look up to its words and weights. An unlisted word is looked up by its parts."""
    words = {word: number for number, word in enumerate(chinese.words) if HAN.search(word)}
    listed = {headword for headword, _ in senses_of(words)} if words else set()
    headwords = {word: [(number, 1.0)] for word, number in words.items()}
    for word, number in words.items():
        for size in range(1, 1 if word in listed else min(len(word), 4)):
            for start in range(min(len(word), _MOST_LETTERS) - size + 1):
                headwords.setdefault(word[start : start + size], []).append((number, _WEIGHT_OF_A_PART))
    return headwords


def glosses(senses: Sequence[str]) -> Iterator[list[str]]:
    """Yield the English content words of each gloss in some senses from CC-CEDICT."""
    for sense in senses:
        for gloss in () if NO_SENSE.match(sense) else ASIDE.sub("", sense).lower().split(";"):
            words = _ENGLISH_WORD.findall(gloss)
            yield [word for word in words if word not in _FILLERS] or words[-1:]


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_LETTERS]
