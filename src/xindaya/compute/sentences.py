"""A text as arrays of word numbers, with its vocabulary, and the kernels that number many lines at once."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Bytes, Ints, Longs, ranges, starts_of
from xindaya.compute.jit import inlined, kernel

NULL = 0
NULL_SPELLING = ""


class Sentences(NamedTuple):
    """Sentences end to end, each led by NULL, so that positions count from 1 as in the papers."""

    words: Ints  # [place]
    starts: Longs  # [sentence + 1]

    def lengths(self) -> Longs:
        """Return the number of words in each sentence, without its NULL."""
        return np.diff(self.starts) - 1

    def words_of(self, sentence: int) -> list[int]:
        """Return the words of one sentence, without its NULL."""
        return self.words[self.starts[sentence] + 1 : self.starts[sentence + 1]].tolist()  # type: ignore[no-any-return]

    def renumbered(self, numbers: Ints) -> Sentences:
        """Return the sentences with each word w replaced by `numbers[w]`."""
        return Sentences(numbers.take(self.words), self.starts)

    def take(self, chosen: Longs) -> Sentences:
        """Return the sentences at the given indices, in that order."""
        return Sentences(*_take(self.words, self.starts, chosen))

    @staticmethod
    def joined(parts: Sequence[Sentences]) -> Sentences:
        """Concatenate several blocks of sentences."""
        sizes = np.concatenate([part.starts[1:] - part.starts[:-1] for part in parts])
        return Sentences(np.concatenate([part.words for part in parts]), starts_of(sizes))


@kernel
def _take(words: Ints, starts: Longs, chosen: Longs) -> tuple[Ints, Longs]:
    placed = np.zeros(len(chosen) + 1, np.int64)
    for index, row in enumerate(chosen):
        placed[index + 1] = placed[index] + starts[row + 1] - starts[row]
    taken = np.empty(placed[-1], np.int32)
    for index, row in enumerate(chosen):
        for step in range(starts[row + 1] - starts[row]):
            taken[placed[index] + step] = words[starts[row] + step]
    return taken, placed


class Vocabulary:
    """The distinct words of a text, in the order of their numbers, and how often each occurs."""

    def __init__(self, words: Sequence[str], counts: Longs) -> None:
        self.words, self.counts = words, counts

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each word."""
        return {word: number for number, word in enumerate(self.words)}

    def count(self, word: str) -> int:
        """Return how often a word occurs, or 0 for an unknown word."""
        number = self.numbers.get(word)
        return int(self.counts[number]) if number else 0

    def find(self, words: Sequence[str]) -> Ints:
        """Return each word's number. An unknown word gets `len(self)`, for which tables keep a spare row."""
        if words is self.words:
            return np.arange(len(self), dtype=np.int32)
        numbers, unknown = self.numbers, len(self)
        return np.array([numbers.get(word, unknown) for word in words], np.int32)


class NumberedText(NamedTuple):
    """A text in memory, as numbered sentences with their vocabulary."""

    vocabulary: Vocabulary
    sentences: Sentences


BLANKS = " \t\r\n"
"""The characters between tokens. A no-break space is part of a word, as it is for other tools."""
TOKEN = re.compile(f"[^{BLANKS}]+")
_IS_BLANK = np.isin(np.arange(256), list(BLANKS.encode()))
_START, _END, _HASH = range(3)


class Lines:
    """A list of texts that is stored as UTF-8, in half the memory of strings."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._bytes, self._starts = bytearray(), array("q", [0])
        self.extend(texts)

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return self._bytes[self._starts[number] : self._starts[number + 1] - 1].decode(errors="surrogatepass")

    def extend(self, texts: Iterable[str]) -> None:
        """Append some texts."""
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        ends = np.cumsum([len(text) + 1 for text in encoded], dtype=np.int64) + len(self._bytes)
        self._starts.frombytes(ends.tobytes())
        self._bytes += b"\n".join([*encoded, b""])

    def _arrays(self) -> tuple[Bytes, Longs]:
        return np.frombuffer(self._bytes, np.uint8), np.frombuffer(self._starts, np.int64)

    def lengths(self) -> Longs:
        """Return the number of words in each line."""
        return _count(*self._arrays())

    def numbered(self, lengths: Longs) -> NumberedText:
        """Number the words in order of first appearance.

        `lengths` holds each line's own length, or 0 to leave the line empty.
        """
        starts = starts_of(lengths + 1)
        sentences = Sentences(np.full(starts[-1], NULL, np.int32), starts)
        text, line_starts = self._arrays()
        firsts, ends = _number(text, line_starts, sentences)[1:, :_HASH].T
        # Each word is taken with the blank after it, which becomes a line break.
        spelt = text[ranges(firsts, ends + 1 - firsts)]
        spelt[_IS_BLANK[spelt]] = ord("\n")
        words = [NULL_SPELLING, *spelt.tobytes().decode("utf-8", "surrogatepass").split("\n")[:-1]]
        return NumberedText(Vocabulary(words, np.bincount(sentences.words, minlength=1)), sentences)


@kernel
def _count(text: Bytes, starts: Longs) -> Longs:
    lengths = np.zeros(len(starts) - 1, np.int64)
    for line in range(len(lengths)):
        count, was_blank = 0, True
        for byte in text[starts[line] : starts[line + 1]]:
            count += was_blank > _IS_BLANK[byte]
            was_blank = _IS_BLANK[byte]
        lengths[line] = count
    return lengths


@kernel
def _number(text: Bytes, starts: Longs, sentences: Sentences) -> Longs:
    """Fill `sentences`, and return [word, 3]: the start and end of its first occurrence, and its hash."""
    known, table, size = np.zeros((1, 3), np.int64), np.zeros(1, np.int32), 1
    for line in range(len(starts) - 1):
        first, last = sentences.starts[line] + 1, sentences.starts[line + 1]
        if size + last - first > len(known):
            known = np.concatenate((known, np.zeros((size + last - first, 3), np.int64)))
            table = np.zeros(1 << int(np.log2(len(known)) + 2), np.int32)
            for word in range(1, size):
                slot = _slot(text, known, table, known[word, _START], known[word, _END], known[word, _HASH])
                table[slot] = word
        end = starts[line]
        for place in range(first, last):
            while _IS_BLANK[text[end]]:
                end += 1
            start, hashed = end, np.int64(0)
            while not _IS_BLANK[text[end]]:
                hashed, end = ((hashed ^ np.int64(text[end])) * 16777619) & 0xFFFFFFFF, end + 1  # FNV-1a
            slot = _slot(text, known, table, start, end, hashed)
            if not table[slot]:
                known[size, _START], known[size, _END], known[size, _HASH] = start, end, hashed
                table[slot], size = size, size + 1
            sentences.words[place] = table[slot]
    return known[:size]


@inlined
def _slot(text: Bytes, known: Longs, table: Ints, start: int, end: int, hashed: np.int64) -> int:
    """Return a word's slot in an open-addressed hash table, or the free slot where it belongs."""
    slot = int(hashed ^ (hashed >> 16)) & (len(table) - 1)
    while table[slot]:
        word = table[slot]
        if known[word, _HASH] == hashed and known[word, _END] - known[word, _START] == end - start:
            place, shift = start, known[word, _START] - start
            while place < end and text[place] == text[place + shift]:
                place += 1
            if place == end:
                break
        slot = (slot + 1) & (len(table) - 1)
    return slot
