"""From pairs of texts to numbered words, and back to the words of any one pair."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from xindaya.align.words.bitext import Bitext
from xindaya.core.errors import UsageError
from xindaya.core.progress import log, track
from xindaya.core.types import Span
from xindaya.corpus.direction import Located
from xindaya.corpus.reading import Corpus

if TYPE_CHECKING:
    from xindaya.text.tokens import Tokenizer

TextPairs = Corpus | Iterable[tuple[str, str]]
# A no-break space is part of a word, as it is for the tools that made the tokens and their gold links.
_WORD = re.compile(r"[^ \t\r\n]+")
_MOST_WARNINGS = 10
_PAIRS_BETWEEN_REPORTS = 1000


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

    def words(self, text: str) -> list[str]:
        """As the model knows them."""
        if self.tokenized:
            text = text.lower() if self.lowercase else text
            return text.split() if text.isprintable() else _WORD.findall(text)
        words = self._tokenizer.words(text)
        return " ".join(words).lower().split() if self.lowercase else words

    def spans(self, text: str) -> list[Span]:
        if self.tokenized:
            return [Span(*word.span()) for word in _WORD.finditer(text)]
        return self._tokenizer.spans(text)


class Text:
    """A corpus that has been read. It keeps the texts as bytes, in half the memory of strings."""

    def __init__(self, pairs: TextPairs, source: Splitter, target: Splitter, most_words: int) -> None:
        self.source, self.target = source, target
        self._bytes, self._starts = bytearray(), array("q", [0])
        self.bitext = Bitext.of(self._read(_located(pairs), most_words))

    def __len__(self) -> int:
        return len(self._starts) // 2

    def pair(self, number: int) -> tuple[str, str]:
        start, middle, end = self._starts[2 * number : 2 * number + 3]
        source, target = self._bytes[start:middle], self._bytes[middle:end]
        return source.decode(errors="surrogatepass"), target.decode(errors="surrogatepass")

    def _read(self, pairs: Iterable[Located], most_words: int) -> Iterator[tuple[list[str], list[str]]]:
        """A pair that cannot be aligned keeps its place, with no words."""
        left_out = 0
        with track("Reading", None, "pairs") as advance:
            for number, (source, target, name, line) in enumerate(pairs, 1):
                for text in (source, target):
                    self._bytes += text.encode("utf-8", "surrogatepass")
                    self._starts.append(len(self._bytes))
                words = self.source.words(source), self.target.words(target)
                if not (0 < len(words[0]) <= most_words and 0 < len(words[1]) <= most_words):
                    left_out += 1
                    if left_out <= _MOST_WARNINGS:
                        place = f"{name}, line {line}" if name else f"Pair {line}"
                        log.warning("%s: %s", place, _why_left_out(*words, most_words))
                    words = [], []
                yield words
                if number % _PAIRS_BETWEEN_REPORTS == 0:
                    advance(_PAIRS_BETWEEN_REPORTS)
        if left_out > _MOST_WARNINGS:
            log.warning("In all, %s pairs have an empty or too long side, and get no links.", f"{left_out:,}")


def _why_left_out(source: list[str], target: list[str], most_words: int) -> str:
    if not source or not target:
        empty = "the target is" if source else "the source is" if target else "both sides are"
        return f"{empty} empty, so the pair gets no links."
    return (
        f"a side has {max(len(source), len(target)):,} words, and this method takes {most_words:,}, so the pair "
        "gets no links. Break it between sentences."
    )


def _located(pairs: TextPairs) -> Iterator[Located]:
    if isinstance(pairs, Corpus):
        return pairs.located()
    if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
        raise UsageError("Give pairs of texts, or a Corpus. To open a file, use read_corpus.")
    return (_checked(pair, number) for number, pair in enumerate(pairs, 1))


def _checked(pair: object, number: int) -> Located:
    match pair:
        case (str(source), str(target)):
            return source, target, "", number
    raise UsageError(f"Pair {number} is not a source text and a target text. Give two strings for each.")
