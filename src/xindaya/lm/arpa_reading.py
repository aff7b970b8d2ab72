"""Read the ARPA format, as leniently as its many writers need."""

import re
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Floats, Ints
from xindaya.compute.jit import kernel
from xindaya.core.errors import InputError
from xindaya.core.progress import track
from xindaya.formats.plain import File, name_of, parted_at_cr, read_lines
from xindaya.lm.trie import BEGIN, END, MARKERS, ROOT, UNKNOWN, Level, Ngrams, Trie, back_off, shorter

MOST_ORDER = 100
_SIZE = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,12})", re.IGNORECASE)
_OLD_UNKNOWN = "<UNK>"
_MISSING_UNKNOWN = -100.0
"""As in KenLM."""
_IMPOSSIBLE = -99.0
_LINES_BETWEEN_REPORTS = 50_000
_REMEDY = "Check that it is a whole ARPA file."


class _Section(NamedTuple):
    words: Ints
    """A row for each n-gram."""
    values: Floats
    """For each, its log probability and its back-off."""


def read_arpa(file: File, encoding: str | None = None) -> Ngrams:
    reader = _Reader(file, encoding)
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


class _Reader:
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
    """A pruned model may lack a context of one of its n-grams. That is added, with no probability yet."""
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
