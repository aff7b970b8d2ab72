"""From texts to the numbered words that are aligned, a block at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.bitext import Bitext, fits
from xindaya.compute.arrays import ranges, starts_of
from xindaya.compute.blocks import Numberer, StoredSide, batched, keeping, lazily, over
from xindaya.compute.chunks import Runner
from xindaya.compute.numbering import Lines
from xindaya.compute.scratch import Kept, Shelf
from xindaya.compute.sentences import NULL, Sentences, Side, Vocabulary
from xindaya.core.progress import track
from xindaya.engines.statistical.splitting import Splitter
from xindaya.engines.statistical.tokens import MARKER, training_words
from xindaya.text.chinese import in_named_script
from xindaya.text.tokens import Tokenizer
from xindaya.text.truecasing import Truecaser

BLOCK_LINES = 5000
_BLOCKS_FOR_CASE = 200
Blocks = Sequence[Kept[Sentences]]
Choice = list[Kept[NDArray[np.bool_]]]
"""For each block, whether each sentence is chosen."""


def tokenize(
    texts: Iterable[str], total: int | None, language: str, tokenized: bool, runner: Runner
) -> list[Kept[Lines]]:
    split, blocks = keeping(runner.shelf, partial(_tokenized, language, tokenized)), []
    with track(f"Tokenising {language}", total and -(-total // BLOCK_LINES), "blocks") as advance:
        for block in runner.spread(split, batched(texts, BLOCK_LINES), holds_gil=True):
            blocks.append(block)
            advance(1)
    return blocks


def _tokenized(language: str, tokenized: bool, texts: Iterable[str]) -> Lines:
    tokenizer = None if tokenized else Tokenizer(language)
    texts = texts if tokenized else in_named_script(texts, language)
    return Lines(" ".join(training_words(text, tokenizer)) for text in texts)


def train_truecaser(blocks: Sequence[Kept[Lines]], language: str) -> Truecaser:
    """A million lines, from all over the text, are enough."""
    sample = blocks[:: (len(blocks) - 1) // _BLOCKS_FOR_CASE + 1]

    def sentences() -> Iterator[list[str]]:
        with track("Learning case", len(sample), "blocks") as advance:
            for block in sample:
                for line in filter(_has_case, block()):
                    yield [word if word[:1] != MARKER else "0" for word in line.split(" ")]
                advance(1)

    return Truecaser.train(sentences(), language)


def numbered(blocks: Sequence[Kept[Lines]], truecaser: Truecaser | None, runner: Runner) -> StoredSide:
    numberer = Numberer(runner.shelf)
    for side in over(runner, "Numbering words", partial(_numbered, truecaser), blocks, holds_gil=True):
        numberer.add(side)
    return numberer.side()


def _numbered(truecaser: Truecaser | None, lines: Lines) -> Side:
    if truecaser:
        lines = Lines(
            " ".join(truecaser.apply(line.split(" "))) if _has_case(line) else line for line in lines
        )
    return lines.numbered(lines.lengths())


def _has_case(line: str) -> bool:
    return line.lower() != line.upper()


def starts_with_capitals(texts: Iterable[str]) -> bool:
    firsts = [text.lstrip()[:1] for text in texts]
    return sum(map(str.isupper, firsts)) > sum(map(str.islower, firsts))


def side_of(words: Sequence[str], blocks: Blocks, shelf: Shelf) -> StoredSide:
    """With only the words that occur, each once, and no empty block. The first word must be NULL's."""
    counts, filled = np.zeros(len(words), np.int64), []
    for block in blocks:
        numbers = block().words
        np.add.at(counts, numbers, 1)
        filled += [block] * bool(len(numbers))
    used, distinct = np.flatnonzero(counts).tolist(), {words[NULL]: NULL}
    renumbered = np.zeros(len(words), np.int32)
    renumbered[used] = [distinct.setdefault(words[number], len(distinct)) for number in used]
    vocabulary = Vocabulary(list(distinct), np.bincount(renumbered, counts).astype(np.int64))
    return StoredSide(vocabulary, [shelf.keep(block().renamed(renumbered)) for block in filled])


def respelt(side: StoredSide, spelling: Callable[[str], str], shelf: Shelf) -> StoredSide:
    return side_of(list(map(spelling, side.vocabulary.words)), side.blocks, shelf)


def with_words_split(bitext: Bitext, language: str, below: int, shelf: Shelf) -> StoredSide:
    """The source. A word that the target has too is a name, and stays whole."""
    vocabulary = bitext.source.vocabulary
    splitter, words = Splitter(vocabulary, language, below), list(vocabulary.words)
    firsts, sizes = np.arange(len(words)), np.ones(len(words), np.int64)
    for number in np.flatnonzero(vocabulary.counts < below).tolist():
        if words[number] not in bitext.target.vocabulary.numbers and (parts := splitter.parts(words[number])):
            firsts[number], sizes[number] = len(words), len(parts)
            words += (part.word for part in parts)

    def split(block: Sentences) -> Sentences:
        pieces = ranges(firsts[block.words], sizes[block.words]).astype(np.int32)
        return Sentences(pieces, starts_of(sizes[block.words])[block.starts])

    return side_of(words, lazily(split, bitext.source.blocks), shelf)


def alignable(bitext: Bitext, longest: int) -> Choice:
    return lazily(lambda *sides: fits(np.stack([side.lengths() for side in sides]), longest), *bitext.columns)


def chosen(side: StoredSide, choice: Choice, shelf: Shelf) -> StoredSide:
    blocks = lazily(lambda block, is_chosen: block.take(np.flatnonzero(is_chosen)), side.blocks, choice)
    return side_of(side.vocabulary.words, blocks, shelf)


def joined(first: StoredSide, second: StoredSide, shelf: Shelf) -> StoredSide:
    if not second.blocks:
        return first
    shifted = np.arange(len(second.vocabulary), dtype=np.int32) + len(first.vocabulary)
    shifted[NULL] = NULL
    blocks = [*first.blocks, *lazily(lambda block: block.renamed(shifted), second.blocks)]
    return side_of([*first.vocabulary.words, *second.vocabulary.words], blocks, shelf)
