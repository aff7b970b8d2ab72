"""The ARPA format of n-gram models: read as leniently as its many writers need, written as KenLM reads it."""

import re
from array import array
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from xindaya.compute.arrays import Bytes, Floats, Ints, Longs, starts_of
from xindaya.compute.chunks import Runner
from xindaya.compute.jit import inlined, kernel
from xindaya.core.errors import InputError
from xindaya.core.progress import track
from xindaya.formats.mapped import packed
from xindaya.formats.plain import File, name_of, parted_at_cr, read_lines
from xindaya.lm.trie import BEGIN, END, MARKERS, ROOT, UNKNOWN, Level, Ngrams, Trie, back_off, shorter

MOST_ORDER = 100
_SIZE = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,12})", re.IGNORECASE)
_OLD_UNKNOWN = "<UNK>"
_MISSING_UNKNOWN = -100.0
"""The log10 probability of `<unk>` in a file that lacks it, as in KenLM."""
_IMPOSSIBLE = -99.0
_LINES_BETWEEN_REPORTS = 50_000
_REMEDY = "Check that it is a whole ARPA file."


class _Section(NamedTuple):
    """The n-grams of one order, as the file lists them."""

    words: Ints  # [n-gram, order]
    values: Floats  # [n-gram, 2]: log10 probability and back-off weight


def read_arpa(file: File, encoding: str | None = None) -> Ngrams:
    """Read an ARPA file into a trie."""
    reader = _ArpaParser(file, encoding)
    sections = list(reader.sections())
    listed = set(sections[0].words[sections[0].words < len(MARKERS)].tolist())
    for marker in {BEGIN, END} - listed:
        raise InputError(f"{name_of(file)} has no 1-gram for {MARKERS[marker]}. {_REMEDY}")
    words = [word for word in reader.numbers if word != _OLD_UNKNOWN]
    ngrams = Ngrams.of(list(_levels(sections, len(words))), words)
    if UNKNOWN not in listed:
        ngrams.trie.ngrams[UNKNOWN + 1].log_probability = _MISSING_UNKNOWN
    _link(ngrams.trie)
    return ngrams


class _ArpaParser:
    """A parser of an ARPA file's header and sections, which knows the line that it has reached."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.numbers = {marker: number for number, marker in enumerate(MARKERS)} | {_OLD_UNKNOWN: UNKNOWN}
        self._name, self._lines = name_of(file), enumerate(parted_at_cr(read_lines(file, encoding)), 1)
        self._number, self._line = 0, ""

    def sections(self) -> Iterator[_Section]:
        sizes = self._sizes()
        with track(f"Reading {self._name}", sum(sizes), "n-grams") as self._advance:
            for order, size in enumerate(sizes, 1):
                self._expect(f"\\{order}-grams:")
                section = self._section(order)
                if len(section.words) != size:
                    found = f"{len(section.words):,} {order}-grams"
                    raise self._error(f"there are {found}, and the header promises {size:,}")
                yield section
        self._expect("\\end\\")

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self._name}, line {self._number}: {cause}. {_REMEDY}")

    def _expect(self, heading: str) -> None:
        if self._line.strip().lower() != heading:
            raise self._error(f"{heading} is missing")

    def _sizes(self) -> list[int]:
        # Any title may stand above the header.
        if not any(line.strip().lower() == "\\data\\" for _, line in self._lines):
            raise InputError(f"{self._name} is not a language model: it has no \\data\\ line. {_REMEDY}")
        sizes: list[int] = []
        for self._number, self._line in self._lines:  # noqa: B020
            if size := _SIZE.fullmatch(self._line.strip()):
                if int(size[1]) != len(sizes) + 1 or len(sizes) == MOST_ORDER:
                    raise self._error(f"the orders must count up from 1, to {MOST_ORDER} at most")
                sizes.append(int(size[2]))
            elif self._line.strip():
                break
        if not sizes:
            raise self._error("a line such as `ngram 1=4` is missing")
        return sizes

    def _section(self, order: int) -> _Section:
        words, values, number_of = array("i"), array("f"), self.numbers.__getitem__
        number, line = self._number, ""
        try:
            for number, line in self._lines:
                # Only ASCII white space parts words.
                fields = line.replace("\t", " ").split(" ")
                if "" in fields and not (fields := list(filter(None, fields))):
                    continue
                if fields[0][0] == "\\":
                    break
                if not order < len(fields) <= order + 2:
                    raise ValueError
                values.extend((float(fields[0]), float(fields[-1]) if len(fields) > order + 1 else 0.0))
                if values[-2] != values[-2] or values[-1] != values[-1]:
                    raise ValueError
                if order == 1:
                    self.numbers.setdefault(fields[1], len(self.numbers) - 1)
                words.extend(map(number_of, fields[1 : order + 1]))
                if not number % _LINES_BETWEEN_REPORTS:
                    self._advance(_LINES_BETWEEN_REPORTS)
        except (KeyError, ValueError) as error:
            self._number = number
            shape = f"this is not a log probability, a {order}-gram and an optional back-off"
            raise self._error(f"{error} is not a 1-gram" if isinstance(error, KeyError) else shape) from error
        self._number, self._line = number, line
        finite = np.nan_to_num(np.frombuffer(values, np.float32), neginf=_IMPOSSIBLE, posinf=0)
        return _Section(np.frombuffer(words, np.int32).reshape(-1, order), finite.reshape(-1, 2))


def _levels(sections: list[_Section], size: int) -> Iterator[Level]:
    """Sort each order into a level of the trie.

    A pruned model may lack the context of one of its n-grams. That is added, with NaN until `_link` scores
    it.
    """
    prefixes = [section.words[:, 0].astype(np.int64) for section in sections]
    keys = np.arange(size)
    for depth, section in enumerate(sections):
        if depth:
            longer = [prefixes[n] * size + sections[n].words[:, depth] for n in range(depth, len(sections))]
            keys, found = np.unique(np.concatenate(longer), return_inverse=True)
            prefixes[depth:] = np.split(found, np.cumsum(list(map(len, longer)))[:-1])
        values = np.tile(np.array([np.nan, 0], np.float32), (len(keys), 1))
        values[prefixes[depth]] = section.values
        contexts, words = (part.astype(np.int32) for part in np.divmod(keys, size))
        yield Level(contexts, words, np.zeros_like(words), values[:, 0], values[:, 1])


@kernel
def _link(trie: Trie) -> None:
    """Find each n-gram's suffix from its context's (Aho and Corasick 1975), and back off for added ones."""
    for context in range(ROOT + 1, len(trie.contexts) - 1):
        for node in range(trie.contexts[context].first, trie.contexts[context + 1].first):
            ngram = trie.ngrams[node]
            score, ngram.suffix = back_off(trie, shorter(trie, context), ngram.word)
            if np.isnan(ngram.log_probability):
                ngram.log_probability = trie.contexts[context].backoff + score


_LINES_AT_ONCE = 1 << 16
_DECIMALS = 10**7
_LARGEST = 99_999.0
_NUMBER_BYTES = len("-99999.0000000\t")
_TAB, _SPACE, _LINE_END, _MINUS, _POINT, _DIGIT_0 = b"\t \n-.0"


class _Spellings(NamedTuple):
    """The words as UTF-8, end to end, each followed by one spare byte."""

    text: Bytes
    starts: Longs


def write_arpa(ngrams: Ngrams, stream: IO[bytes], runner: Runner) -> None:
    """Write a model as ARPA text. A trie that came from a file must have passed `check_whole`."""
    text = packed([*ngrams.words, ""])
    spellings = _Spellings(text, np.append(0, np.flatnonzero(text == _LINE_END) + 1))
    counts = "".join(f"ngram {order}={size}\n" for order, size in enumerate(ngrams.sizes, 1))
    stream.write(f"\n\\data\\\n{counts}".encode())
    starts = starts_of([1, *ngrams.sizes]).tolist()
    firsts = np.ascontiguousarray(ngrams.trie.contexts["first"])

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
    """Return [n-gram, order]: the words of the n-grams from `path[-1]` to `end`.

    `path` holds the nodes of the first n-gram's prefixes, and is advanced along with it.
    """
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
    """Append a byte. The index is unsigned, which spares Numba's test for a negative one."""
    text[size] = byte
    return size + np.uint64(1)


@inlined
def _number(text: Bytes, size: np.uint64, value: float) -> np.uint64:
    """Append a number with seven decimals, and return the new size."""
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
