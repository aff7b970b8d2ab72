"""Preprocess a corpus into the numbered words that are aligned, one block at a time."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.data.bitext import Bitext, fits
from xindaya.compute.arrays import ranges, starts_of
from xindaya.compute.blocks import StoredText, TextMerger, batched, map_blocks, map_lazily, spilling, tracked
from xindaya.compute.chunks import Runner
from xindaya.compute.scratch import Handle, Scratch
from xindaya.compute.sentences import NULL, Lines, NumberedText, Sentences, Vocabulary
from xindaya.engines.statistical.text.compounds import CompoundSplitter
from xindaya.engines.statistical.text.tokens import MARKER, training_words
from xindaya.text.chinese import in_named_script
from xindaya.text.tokens import Tokenizer
from xindaya.text.truecasing import Truecaser

BLOCK_LINES = 5000
_BLOCKS_FOR_CASE = 200
Blocks = Sequence[Handle[Sentences]]
Choice = list[Handle[NDArray[np.bool_]]]
"""A mask for each block, of the sentences that are chosen."""


def tokenize(
    texts: Iterable[str], total: int | None, language: str, tokenized: bool, runner: Runner
) -> list[Handle[Lines]]:
    """Tokenise texts into blocks in scratch storage. `total` is their number, if that is known."""
    split = spilling(runner.scratch, partial(_tokenized, language, tokenized))
    blocks = runner.spread(split, batched(texts, BLOCK_LINES), holds_gil=True)
    return list(tracked(f"Tokenising {language}", total and -(-total // BLOCK_LINES), "blocks", blocks))


def _tokenized(language: str, tokenized: bool, texts: Iterable[str]) -> Lines:
    tokenizer = None if tokenized else Tokenizer(language)
    texts = texts if tokenized else in_named_script(texts, language)
    return Lines(" ".join(training_words(text, tokenizer)) for text in texts)


def train_truecaser(blocks: Sequence[Handle[Lines]], language: str) -> Truecaser:
    """Train a truecaser on up to a million lines, taken from all over the text."""
    sample = blocks[:: (len(blocks) - 1) // _BLOCKS_FOR_CASE + 1]

    blocks_read = tracked("Learning case", len(sample), "blocks", sample)
    lines = (line.split(" ") for block in blocks_read for line in filter(_has_case, block()))
    sentences = ([word if word[:1] != MARKER else "0" for word in line] for line in lines)
    return Truecaser.train(sentences, language)


def numbered(blocks: Sequence[Handle[Lines]], truecaser: Truecaser | None, runner: Runner) -> StoredText:
    """Truecase tokenised blocks, if there is a truecaser, and number their words."""
    merger = TextMerger(runner.scratch)
    for side in map_blocks(runner, "Numbering words", partial(_numbered, truecaser), blocks, holds_gil=True):
        merger.add(side)
    return merger.text()


def _numbered(truecaser: Truecaser | None, lines: Lines) -> NumberedText:
    if truecaser:
        cased = (" ".join(truecaser.apply(line.split(" "))) if _has_case(line) else line for line in lines)
        lines = Lines(cased)
    return lines.numbered(lines.lengths())


def _has_case(line: str) -> bool:
    return line.lower() != line.upper()


def starts_with_capitals(texts: Iterable[str]) -> bool:
    """Return whether more of the texts start with a capital than with a lower-case letter."""
    firsts = [text.lstrip()[:1] for text in texts]
    return sum(map(str.isupper, firsts)) > sum(map(str.islower, firsts))


def store_text(words: Sequence[str], blocks: Blocks, scratch: Scratch) -> StoredText:
    """Store a text with only the words that occur, each once, and no empty block. Word 0 must be NULL."""
    counts, filled = np.zeros(len(words), np.int64), []
    for block in blocks:
        numbers = block().words
        np.add.at(counts, numbers, 1)
        filled += [block] * bool(len(numbers))
    used, distinct = np.flatnonzero(counts).tolist(), {words[NULL]: NULL}
    renumbered = np.zeros(len(words), np.int32)
    renumbered[used] = [distinct.setdefault(words[number], len(distinct)) for number in used]
    vocabulary = Vocabulary(list(distinct), np.bincount(renumbered, counts).astype(np.int64))
    return StoredText(vocabulary, [scratch.keep(block().renumbered(renumbered)) for block in filled])


def respell(side: StoredText, spelling: Callable[[str], str], scratch: Scratch) -> StoredText:
    """Return a text with each word respelt. Words that become alike are merged."""
    return store_text(list(map(spelling, side.vocabulary.words)), side.blocks, scratch)


def with_words_split(bitext: Bitext, language: str, below: int, scratch: Scratch) -> StoredText:
    """Return the source with its rare compounds split. A word that the target has too stays whole."""
    vocabulary = bitext.source.vocabulary
    splitter, words = CompoundSplitter(vocabulary, language, below), list(vocabulary.words)
    firsts, sizes = np.arange(len(words)), np.ones(len(words), np.int64)
    for number in np.flatnonzero(vocabulary.counts < below).tolist():
        if words[number] not in bitext.target.vocabulary.numbers and (parts := splitter.parts(words[number])):
            firsts[number], sizes[number] = len(words), len(parts)
            words += (part.word for part in parts)

    def split(block: Sentences) -> Sentences:
        pieces = ranges(firsts[block.words], sizes[block.words]).astype(np.int32)
        return Sentences(pieces, starts_of(sizes[block.words])[block.starts])

    return store_text(words, map_lazily(split, bitext.source.blocks), scratch)


def alignable(bitext: Bitext, longest: int) -> Choice:
    """Mark the pairs that have from 1 to `longest` words on both sides."""
    return map_lazily(
        lambda *sides: fits(np.stack([side.lengths() for side in sides]), longest), *bitext.columns
    )


def select_sentences(side: StoredText, choice: Choice, scratch: Scratch) -> StoredText:
    """Return only the chosen sentences of a text."""
    blocks = map_lazily(lambda block, is_chosen: block.take(np.flatnonzero(is_chosen)), side.blocks, choice)
    return store_text(side.vocabulary.words, blocks, scratch)


def join_texts(first: StoredText, second: StoredText, scratch: Scratch) -> StoredText:
    """Return one text after another, with one vocabulary."""
    if not second.blocks:
        return first
    shifted = np.arange(len(second.vocabulary), dtype=np.int32) + len(first.vocabulary)
    shifted[NULL] = NULL
    blocks = [*first.blocks, *map_lazily(lambda block: block.renumbered(shifted), second.blocks)]
    return store_text([*first.vocabulary.words, *second.vocabulary.words], blocks, scratch)
