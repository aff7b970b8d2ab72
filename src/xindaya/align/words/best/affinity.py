"""What is known of a pair of words before training: a like spelling, or a dictionary entry."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from xindaya.align.words.best.settings import Settings
from xindaya.align.words.bitext import Bitext, Vocabulary
from xindaya.align.words.shards import Index
from xindaya.align.words.sparse import Pairs, Table, row_slots
from xindaya.compute.arrays import Bytes, Longs, starts_of
from xindaya.compute.jit import inlined, kernel
from xindaya.text.cedict import senses_of

CERTAIN = 255
HAN = re.compile("[\u3400-\u9fff]")
_MOST_LETTERS, _FEWEST_LETTERS = 30, 4
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")
_NO_SENSE = re.compile(r"CL:|see |used in |surname |Taiwan pr|also pr|(?:\w+ )?variant of")
_ENGLISH_WORD = re.compile(r"[a-z0-9]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|ly|s|e|y)$")
_FILLERS = frozenset("a an the to be of sb sth one s etc or and in on at for with up as by".split())


def affinities(index: Index, use_dictionary: bool, settings: Settings) -> Bytes:
    """For each of the index's pairs of words, from 0 to CERTAIN."""
    source, target = (_Spellings.of(side.vocabulary.words) for side in index.bitext)
    found = np.zeros(len(index.pairs.columns), np.uint8)
    index.runner.run(lambda rows: _compare(index.pairs, source, target, found, settings.cog, settings.pin, *rows), index.pairs.row_ranges())
    if use_dictionary and (entries := _dictionary(index.bitext, settings)):
        rows, columns = (side.vocabulary.find(side.vocabulary.words) for side in index.bitext)
        listed = entries.read(index.pairs, rows, columns, 0, index.runner)
        np.maximum(found, listed.astype(np.uint8), out=found)
    return found


class _Spellings(NamedTuple):
    """Words in small ASCII letters, so that names match across scripts and accents."""

    letters: Bytes
    starts: Longs
    is_han: Bytes

    @classmethod
    def of(cls, words: Sequence[str]) -> "_Spellings":
        plain = [(word if word.isascii() else anyascii(word))[:_MOST_LETTERS].lower() for word in words]
        letters = np.frombuffer("".join(plain).encode(), np.uint8).copy()
        is_han = np.array([not word.isascii() and bool(HAN.match(word)) for word in words], np.uint8)
        return cls(letters, starts_of(list(map(len, plain))), is_han)


@kernel
def _compare(pairs: Pairs, source: _Spellings, target: _Spellings, found: Bytes, cog: float, pin: float, first: int, end: int) -> None:
    places = np.zeros(128, np.int64)
    for row in range(first, end):
        word = source.letters[source.starts[row] : source.starts[row + 1]]
        for place in range(len(word)):
            places[word[place]] |= 1 << place
        for slot in row_slots(pairs, row):
            column = pairs.columns[slot]
            size = target.starts[column + 1] - target.starts[column]
            shorter, longer = min(size, len(word)), max(size, len(word))
            is_pinyin = source.is_han[row] != target.is_han[column]
            least = pin if is_pinyin else cog
            if shorter <= least * longer or (shorter < _FEWEST_LETTERS and (is_pinyin or shorter < longer)):
                continue
            share = _common_letters(places, len(word), target, column) / longer
            if share == 1 or (share > least and shorter >= _FEWEST_LETTERS):
                found[slot] = CERTAIN * (share - least) / (1 - least)
        for letter in word:
            places[letter] = 0


@inlined
def _common_letters(places: Longs, size: int, other: _Spellings, word: int) -> int:
    """The length of the longest common subsequence, on bits (Crochemore et al. 2001)."""
    unmatched = every = (1 << size) - 1
    for place in range(other.starts[word], other.starts[word + 1]):
        matched = unmatched & places[other.letters[place]]
        unmatched = ((unmatched + matched) | (unmatched - matched)) & every
    common, matched = 0, every ^ unmatched
    while matched:
        common, matched = common + 1, matched & (matched - 1)
    return common


def _dictionary(bitext: Bitext, settings) -> Table | None:
    source, target = bitext.source.vocabulary, bitext.target.vocabulary
    entries = _translations(source, target, settings)
    entries.update({(row, column): value for (column, row), value in _translations(target, source, settings).items()})
    if not entries:
        return None
    keys = sorted(entries)
    lengths = np.bincount([row for row, _ in keys], minlength=len(source)).tolist()
    return Table.of(lengths, [column for _, column in keys], [entries[key] for key in keys], len(target))


def _translations(chinese: Vocabulary, english: Vocabulary, settings) -> dict[tuple[int, int], float]:
    headwords = {word: number for number, word in enumerate(chinese.words) if HAN.search(word)}
    if not headwords:
        return {}
    forms: dict[str, list[int]] = {}
    def _stem(word): return _ENDING.sub("", word)[:settings.stem]
    for number, word in enumerate(english.words):
        forms.setdefault(_stem(word.lower()), []).append(number)
    wanted = {word: [(number, 1.0)] for word, number in headwords.items()}
    if settings.dicpart:
        known = {h for h, _ in senses_of(headwords)}
        for word, number in headwords.items():
            if word not in known or settings.dicpart < 0:
                for size in (1, 2, 3):
                    for start in range(len(word) - size + 1):
                        if size < len(word): wanted.setdefault(word[start:start + size], []).append((number, abs(settings.dicpart)))
    found: dict[tuple[int, int], float] = {}
    for headword, senses in senses_of(wanted):
        for sense in senses:
            if _NO_SENSE.match(sense):
                continue
            for gloss in _ASIDE.sub("", sense).lower().split(";"):
                words = _ENGLISH_WORD.findall(gloss)
                words = [word for word in words if word not in _FILLERS] or words[-1:]
                for word in words:
                    for column in forms.get(_stem(word), ()):
                        for row, weight in wanted[headword]:
                            found[row, column] = max(found.get((row, column), 0), min(1, weight * settings.dicw / len(words) ** 0.5) * CERTAIN)
    return found
