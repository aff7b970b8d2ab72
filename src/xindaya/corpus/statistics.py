"""Count what a corpus holds."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from xindaya.corpus.corpus import Corpus, CorpusSource, as_corpus
from xindaya.corpus.deduplication import is_blank, pair_digest
from xindaya.corpus.writing import tracked
from xindaya.text.words import WORD

_ASCII_WORD = re.compile(r"[a-z0-9]+")


@dataclass(frozen=True, kw_only=True)
class SideStats:
    """The counts for one side of a corpus. A Chinese or Japanese character counts as a word."""

    language: str | None
    characters: int
    words: int
    distinct_words: int
    """The size of the vocabulary, without regard to case."""
    mean_words: float
    most_words: int
    empty: int


@dataclass(frozen=True, kw_only=True)
class CorpusStats:
    """The counts for a whole corpus."""

    pairs: int
    duplicates: int
    source: SideStats
    target: SideStats

    def to_dict(self) -> dict[str, Any]:
        """Return the form that `--json` prints."""
        return asdict(self)


def corpus_stats(corpus: Corpus | CorpusSource) -> CorpusStats:
    """Count the pairs, the duplicates and the words of a corpus, in one pass."""
    corpus = as_corpus(corpus)
    pairs, seen, sources, targets = 0, set[int](), _SideCounter(), _SideCounter()
    for source, target, _, _ in tracked(corpus.located(), "Counting"):
        pairs += 1
        seen.add(pair_digest(source, target))
        sources.add(source)
        targets.add(target)
    return CorpusStats(
        pairs=pairs,
        duplicates=pairs - len(seen),
        source=sources.result(corpus.source, pairs),
        target=targets.result(corpus.target, pairs),
    )


class _SideCounter:
    def __init__(self) -> None:
        self._characters = self._words = self._most = self._empty = 0
        self._vocabulary = set[str]()

    def add(self, text: str) -> None:
        words = (_ASCII_WORD if text.isascii() else WORD).findall(text.lower())
        self._characters += len(text)
        self._words += len(words)
        self._most = max(self._most, len(words))
        self._empty += is_blank(text)
        self._vocabulary.update(words)

    def result(self, language: str | None, pairs: int) -> SideStats:
        return SideStats(
            language=language,
            characters=self._characters,
            words=self._words,
            distinct_words=len(self._vocabulary),
            mean_words=self._words / max(pairs, 1),
            most_words=self._most,
            empty=self._empty,
        )
