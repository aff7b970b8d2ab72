"""From pairs of texts to numbered words, and back to the words of any one pair."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.compute.arrays import Longs
from xindaya.compute.chunks import Runner
from xindaya.compute.numbering import BLANKS, Lines
from xindaya.core.errors import UsageError
from xindaya.core.progress import log, track
from xindaya.core.types import Span
from xindaya.corpus.direction import Located
from xindaya.corpus.reading import Corpus
from xindaya.text.case import lower

if TYPE_CHECKING:
    from xindaya.text.tokens import Tokenizer

Sentence = str | Sequence[str]
TextPairs = Corpus | Iterable[tuple[Sentence, Sentence]]
_WORD = re.compile(f"[^{BLANKS}]+")
_MOST_WARNINGS = 10
_PAIRS_AT_ONCE = 500


@dataclass(frozen=True)
class Splitter:
    """How one side's text becomes words."""

    language: str | None
    tokenized: bool
    lowercase: bool

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from xindaya.text.tokens import Tokenizer

        return Tokenizer(self.language)

    @property
    def changes_text(self) -> bool:
        return self.lowercase or not self.tokenized

    def spaced(self, text: str) -> str:
        """The words as the model knows them, with blanks between."""
        text = text if self.tokenized else " ".join(self._tokenizer.words(text))
        return lower(text, self.language) if self.lowercase else text

    def spans(self, text: str) -> list[Span]:
        if self.tokenized:
            return [Span(*word.span()) for word in _WORD.finditer(text)]
        return self._tokenizer.spans(text)


class Text:
    """A corpus that has been read. A pair that cannot be aligned keeps its place, with no words."""

    def __init__(
        self, pairs: TextPairs, source: Splitter, target: Splitter, most_words: int, runner: Runner
    ) -> None:
        self.source, self.target = source, target
        self._texts = Lines(), Lines()
        self._files: list[str] = []
        self._line_numbers = array("q")
        spaced = self._read(_located(pairs, source.tokenized))
        lengths = np.stack(list(runner.map(Lines.lengths, spaced)))
        is_kept = ((lengths > 0) & (lengths <= most_words)).all(axis=0)
        self._warn(np.flatnonzero(~is_kept), lengths, most_words)
        self.bitext = Bitext(*runner.map(lambda side: spaced[side].numbered(lengths[side] * is_kept), (0, 1)))

    def __len__(self) -> int:
        return len(self._line_numbers)

    def pair(self, number: int) -> tuple[str, str]:
        return self._texts[0][number], self._texts[1][number]

    def _read(self, pairs: Iterator[Located]) -> tuple[Lines, Lines]:
        spaced = (Lines(), Lines()) if self.source.changes_text else self._texts
        with track("Reading", None, "pairs") as advance:
            while batch := list(islice(pairs, _PAIRS_AT_ONCE)):
                *sides, files, line_numbers = zip(*batch, strict=True)
                for side, splitter in enumerate((self.source, self.target)):
                    self._texts[side].extend(sides[side])
                    if spaced is not self._texts:
                        spaced[side].extend(map(splitter.spaced, sides[side]))
                self._files += files
                self._line_numbers.extend(line_numbers)
                advance(len(batch))
        return spaced

    def _warn(self, left_out: Longs, lengths: Longs, most_words: int) -> None:
        if not len(self):
            log.warning("The corpus holds no pairs.")
        for pair in left_out[:_MOST_WARNINGS]:
            file, line = self._files[pair], self._line_numbers[pair]
            source, target = lengths[:, pair]
            place = f"{file}, line {line}" if file else f"Pair {line}"
            log.warning("%s: %s", place, _why_left_out(source, target, most_words))
        if len(left_out) > _MOST_WARNINGS:
            log.warning(
                "In all, %s pairs have an empty or too long side, and get no links.", f"{len(left_out):,}"
            )


def _why_left_out(source: int, target: int, most_words: int) -> str:
    if not source or not target:
        empty = "the target is" if source else "the source is" if target else "both sides are"
        return f"{empty} empty, so the pair gets no links."
    return (
        f"a side has {max(source, target):,} words, and this method takes {most_words:,}, so the pair "
        "gets no links. Break it between sentences."
    )


def _located(pairs: TextPairs, tokenized: bool) -> Iterator[Located]:
    if isinstance(pairs, Corpus):
        return pairs.located()
    if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
        raise UsageError("Give pairs of texts, or a Corpus. To open a file, use read_corpus.")
    return ((*texts_of(pair, number, tokenized), "", number) for number, pair in enumerate(pairs, 1))


def texts_of(pair: object, number: int, tokenized: bool) -> tuple[str, str]:
    match pair:
        case (str(source), str(target)):
            return source, target
        case ([*source_words], [*target_words]) if tokenized and all(
            isinstance(word, str) and _WORD.fullmatch(word) for word in (*source_words, *target_words)
        ):
            return " ".join(map(str, source_words)), " ".join(map(str, target_words))
    raise UsageError(
        f"Pair {number} is not a source and a target. Give two strings or, with tokenized=True, two lists of "
        "words that hold no spaces."
    )
