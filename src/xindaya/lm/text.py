"""Turn a file or a list of sentences into numbered words, for a language model to learn from or to score."""

import os
from collections.abc import Iterable, Iterator
from io import BufferedIOBase, RawIOBase
from itertools import islice

from xindaya.compute.sentences import BLANKS, Lines, NumberedText
from xindaya.core.errors import UsageError
from xindaya.formats.plain import File, parted_at_cr, read_blocks
from xindaya.lm.trie import BEGIN, END, MARKERS

Text = File | Iterable[str]
"""A file with a sentence on each line, or the sentences."""
_SENTENCES_AT_ONCE = 2000


def blocks_of(text: Text, language: str | None, tokenized: bool, encoding: str | None) -> Iterator[list[str]]:
    """Yield a text's sentences in blocks, tokenised, with blanks between their words."""
    if not tokenized:
        from xindaya.text.tokens import Tokenizer

        words = Tokenizer(language).words
    for block in _blocks(text, encoding, language):
        if any("s>" in line for line in block):
            block = list(map(_without_markers, block))
        yield block if tokenized else [" ".join(words(line)) for line in block]


def numbered(blocks: Iterable[list[str]]) -> NumberedText:
    """Number the words of all the blocks together."""
    lines = Lines()
    for block in blocks:
        lines.extend(block)
    return lines.numbered(lines.lengths())


def _blocks(text: Text, encoding: str | None, language: str | None) -> Iterator[list[str]]:
    if isinstance(text, str | os.PathLike | BufferedIOBase | RawIOBase):
        blocks = read_blocks(text, encoding, languages=[language] if language else [])
        yield from (list(parted_at_cr(block.lines)) for block in blocks)
        return
    sentences = iter(text if isinstance(text, Iterable) else [text])
    while block := list(islice(sentences, _SENTENCES_AT_ONCE)):
        if not all(isinstance(sentence, str) for sentence in block):
            raise UsageError("Give a path, a binary stream, or sentences that are each one string.")
        yield block  # type: ignore[misc]


def _without_markers(line: str) -> str:
    """Strip `<s>` and `</s>` from a line that was prepared for another tool."""
    line = line.strip(BLANKS).replace("\t", " ")
    return line.removeprefix(f"{MARKERS[BEGIN]} ").removesuffix(f" {MARKERS[END]}")
