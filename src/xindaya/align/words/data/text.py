"""Read pairs of texts into numbered words, and keep the texts so that links can be shown in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xindaya.align.words.data.bitext import Bitext, fits
from xindaya.compute.arrays import Longs
from xindaya.compute.blocks import TextMerger, batched
from xindaya.compute.chunks import Runner
from xindaya.compute.scratch import Handle
from xindaya.compute.sentences import TOKEN, Lines, NumberedText
from xindaya.core.errors import UsageError
from xindaya.core.progress import log, track
from xindaya.core.types import Span
from xindaya.corpus.corpus import Corpus
from xindaya.corpus.direction import Located
from xindaya.text.words import lower

if TYPE_CHECKING:
    from xindaya.text.tokens import Tokenizer

Sentence = str | Sequence[str]
TextPairs = Corpus | Iterable[tuple[Sentence, Sentence]]
_MOST_WARNINGS = 10
BLOCK_PAIRS = 10_000


@dataclass(frozen=True)
class WordSplitter:
    """The settings by which one side's text becomes words."""

    language: str | None
    tokenized: bool
    lowercase: bool

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from xindaya.text.tokens import Tokenizer

        return Tokenizer(self.language)

    @property
    def changes_text(self) -> bool:
        """Whether `spaced` does anything, which takes Python code and so holds the GIL."""
        return self.lowercase or not self.tokenized

    def spaced(self, text: str) -> str:
        """Return the words as the model knows them, with blanks between."""
        text = text if self.tokenized else " ".join(self._tokenizer.words(text))
        return lower(text, self.language) if self.lowercase else text

    def spans(self, text: str) -> list[Span]:
        """Return where each word stands in the original text."""
        if self.tokenized:
            return [Span(*word.span()) for word in TOKEN.finditer(text)]
        return self._tokenizer.spans(text)


class TextBlock(NamedTuple):
    """Some pairs as they were given, with the file and the line of each, for warnings."""

    sources: Lines
    targets: Lines
    files: Sequence[str]
    line_numbers: Longs


class InputCorpus:
    """A corpus that has been read: its original `blocks`, and its `bitext` of numbered words.

    A pair that cannot be aligned keeps its place in the bitext, with no words.
    """

    def __init__(
        self, pairs: TextPairs, source: WordSplitter, target: WordSplitter, most_words: int, runner: Runner
    ) -> None:
        self.source, self.target, self.block_size = source, target, BLOCK_PAIRS
        self.blocks: list[Handle[TextBlock]] = []
        self._scratch, self._size, self._left_out = runner.scratch, 0, 0
        mergers = TextMerger(runner.scratch), TextMerger(runner.scratch)
        blocks = self._read(_located(pairs, source.tokenized))
        number = partial(_numbered, source, target, most_words)
        with track("Reading", None, "pairs") as advance:
            results = runner.spread(number, blocks, holds_gil=source.changes_text)
            for index, (sides, lengths) in enumerate(results):
                for merger, side in zip(mergers, sides, strict=True):
                    merger.add(side)
                self._warn(self.blocks[index], lengths, most_words)
                advance(lengths.shape[1])
        if not self._size:
            log.warning("The corpus holds no pairs.")
        if self._left_out > _MOST_WARNINGS:
            log.warning(
                "In all, %s pairs have an empty or too long side, and get no links.", f"{self._left_out:,}"
            )
        self.bitext = Bitext(*(merger.text() for merger in mergers))

    def __len__(self) -> int:
        return self._size

    def _read(self, pairs: Iterator[Located]) -> Iterator[Handle[TextBlock]]:
        for batch in batched(pairs, self.block_size):
            sources, targets, files, line_numbers = zip(*batch, strict=True)
            block = TextBlock(Lines(sources), Lines(targets), files, np.array(line_numbers))
            self.blocks.append(self._scratch.keep(block))
            self._size += len(batch)
            yield self.blocks[-1]

    def _warn(self, kept: Handle[TextBlock], lengths: Longs, most_words: int) -> None:
        left_out = np.flatnonzero(~fits(lengths, most_words))
        for pair in left_out[: max(_MOST_WARNINGS - self._left_out, 0)]:
            block, (source, target) = kept(), lengths[:, pair]
            file, line = block.files[pair], block.line_numbers[pair]
            place = f"{file}, line {line}" if file else f"Pair {line}"
            log.warning("%s: %s", place, _why_left_out(source, target, most_words))
        self._left_out += len(left_out)


def _numbered(
    source: WordSplitter, target: WordSplitter, most_words: int, kept: Handle[TextBlock]
) -> tuple[list[NumberedText], Longs]:
    """Number each side of one block separately. Return also the lengths, as [side, pair]."""
    block = kept()
    sides = [
        Lines(map(splitter.spaced, lines)) if splitter.changes_text else lines
        for splitter, lines in ((source, block.sources), (target, block.targets))
    ]
    lengths = np.stack([lines.lengths() for lines in sides])
    wanted = lengths * fits(lengths, most_words)
    return list(map(Lines.numbered, sides, wanted)), lengths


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
    """Return a caller's pair as two strings, or raise UsageError, which names it by `number`."""
    match pair:
        case (str(source), str(target)):
            return source, target
        case ([*source_words], [*target_words]) if tokenized and all(
            isinstance(word, str) and TOKEN.fullmatch(word) for word in (*source_words, *target_words)
        ):
            return " ".join(map(str, source_words)), " ".join(map(str, target_words))
    raise UsageError(
        f"Pair {number} is not a source and a target. Give two strings or, with tokenized=True, two lists of "
        "words that hold no spaces."
    )
