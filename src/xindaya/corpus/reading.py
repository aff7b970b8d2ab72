"""Any bilingual corpus, as a stream of pairs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xindaya.core.languages import parse_language
from xindaya.corpus.parallel import FilePath, _files_of_prefix, read_side_by_side
from xindaya.formats.plain import read_lines

CorpusSource = FilePath | tuple[FilePath, FilePath] | list[FilePath | tuple[FilePath, FilePath]]


class Pair(NamedTuple):
    source: str
    target: str


class Corpus:
    def __init__(self, corpus: CorpusSource, source: str | None, target: str | None, encoding: str | None):
        self.source, self.target, self._encoding = source, target, encoding
        self._parts = [
            one
            if isinstance(one, tuple) or Path(one).is_file()
            else _files_of_prefix(Path(one), source, target)
            for one in (corpus if isinstance(corpus, list) else [corpus])
        ]

    def __iter__(self) -> Iterator[Pair]:
        return (Pair(source, target) for source, target, _, _ in self.located())

    def located(self) -> Iterator[tuple[str, str, str, int]]:
        for part in self._parts:
            if isinstance(part, tuple):
                for number, (source, target) in enumerate(read_side_by_side(part, self._encoding), 1):
                    yield source, target, os.fspath(part[0]), number
            else:
                for number, line in enumerate(read_lines(part, self._encoding), 1):
                    source, _, target = line.partition("|||")
                    yield source.removesuffix(" "), target.removeprefix(" "), os.fspath(part), number


def read_corpus(
    corpus: CorpusSource, *, source: str | None = None, target: str | None = None, encoding: str | None = None
) -> Corpus:
    source, target = (parse_language(language) if language else None for language in (source, target))
    return Corpus(corpus, source, target, encoding)
