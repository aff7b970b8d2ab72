"""Write a model in the ARPA format, as strictly as KenLM reads it."""

from typing import IO, NamedTuple

import numpy as np

from xindaya.compute.arrays import Bytes, Ints, Longs, starts_of
from xindaya.compute.chunks import Runner
from xindaya.compute.jit import inlined, kernel
from xindaya.core.progress import track
from xindaya.formats.mapped import packed
from xindaya.lm.trie import Ngrams, Trie

_LINES_AT_ONCE = 1 << 16
_DECIMALS = 10**7
_LARGEST = 99_999.0
_NUMBER_BYTES = len("-99999.0000000\t")
_TAB, _SPACE, _LINE_END, _MINUS, _POINT, _DIGIT_0 = b"\t \n-.0"


class _Spellings(NamedTuple):
    text: Bytes
    starts: Longs
    """Each word is followed by one spare byte."""


def write_arpa(ngrams: Ngrams, stream: IO[bytes], runner: Runner) -> None:
    """The trie must have been checked, if it came from a file."""
    text = packed([*ngrams.words, ""])
    spellings = _Spellings(text, np.append(0, np.flatnonzero(text == _LINE_END) + 1))
    counts = "".join(f"ngram {order}={size}\n" for order, size in enumerate(ngrams.sizes, 1))
    stream.write(f"\n\\data\\\n{counts}".encode())
    starts, firsts = (
        starts_of([1, *ngrams.sizes]).tolist(),
        np.ascontiguousarray(ngrams.trie.contexts["first"]),
    )

    def lines(chunk: tuple[int, int]) -> tuple[int, Bytes]:
        order, first = chunk
        end, ancestors = min(first + _LINES_AT_ONCE, starts[order + 1]), [first]
        for _ in range(1, order):
            ancestors.append(int(firsts.searchsorted(np.int32(ancestors[-1]), "right")) - 1)
        words = _words(ngrams.trie, np.array(ancestors[::-1]), end)
        return end - first, _lines(ngrams.trie, spellings, words, first)

    with track("Writing", sum(ngrams.sizes), "n-grams") as advance:
        for order in range(1, len(ngrams.sizes) + 1):
            stream.write(f"\n\\{order}-grams:\n".encode())
            chunks = [(order, first) for first in range(starts[order], starts[order + 1], _LINES_AT_ONCE)]
            for size, written in runner.map(lines, chunks):
                stream.write(written.data)
                advance(size)
    stream.write(b"\n\\end\\\n")


@kernel
def _words(trie: Trie, path: Longs, end: int) -> Ints:
    """A row for each n-gram from the one that `path`, its prefixes' nodes, leads to."""
    words = np.empty((end - path[-1], len(path)), np.int32)
    for row in range(len(words)):
        for depth in range(len(path) - 1, -1, -1):
            while depth < len(path) - 1 and trie.contexts[path[depth] + 1].first <= path[depth + 1]:
                path[depth] += 1
            words[row, depth] = trie.ngrams[path[depth]].word
        path[-1] += 1
    return words


@kernel
def _lines(trie: Trie, spellings: _Spellings, words: Ints, first: int) -> Bytes:
    room = 2 * _NUMBER_BYTES * len(words)
    for word in words.ravel():
        room += spellings.starts[word + 1] - spellings.starts[word]
    text, size = np.empty(room, np.uint8), np.uint64(0)
    for row in range(len(words)):
        size = _put(text, _number(text, size, trie.ngrams[first + row].log_probability), _TAB)
        for word in words[row]:
            for place in range(np.uint64(spellings.starts[word]), np.uint64(spellings.starts[word + 1] - 1)):
                size = _put(text, size, spellings.text[place])
            size = _put(text, size, _SPACE)
        size -= np.uint64(1)
        if first + row < len(trie.contexts) - 1:
            size = _number(text, _put(text, size, _TAB), trie.contexts[first + row].backoff)
        size = _put(text, size, _LINE_END)
    return text[:size]


@inlined
def _put(text: Bytes, size: np.uint64, byte: int) -> np.uint64:
    """An unsigned index needs no test for counting from the end."""
    text[size] = byte
    return size + np.uint64(1)


@inlined
def _number(text: Bytes, size: np.uint64, value: float) -> np.uint64:
    if value == 0:
        return _put(text, size, _DIGIT_0)
    if value < 0:
        size = _put(text, size, _MINUS)
    digits = np.uint64(np.float64(abs(value) if abs(value) < _LARGEST else _LARGEST) * _DECIMALS + 0.5)
    for unit in (10_000, 1000, 100, 10) if digits >= 10 * _DECIMALS else (0, 0, 0, 0):
        if 0 < unit * _DECIMALS <= digits:
            size = _put(text, size, _DIGIT_0 + int(digits // np.uint64(unit * _DECIMALS) % np.uint64(10)))
    for place in range(8, -1, -1):
        if place == 1:
            text[size + np.uint64(place)] = _POINT
        else:
            text[size + np.uint64(place)] = np.uint64(_DIGIT_0) + digits % np.uint64(10)
            digits //= np.uint64(10)
    return size + np.uint64(9)
