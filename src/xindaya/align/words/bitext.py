"""Both sides of a corpus, as numbered words."""

from __future__ import annotations

from typing import NamedTuple

from xindaya.compute.arrays import Ints
from xindaya.compute.sentences import Side, Vocabulary


class Vocabularies(NamedTuple):
    source: Vocabulary
    target: Vocabulary

    def find(self, bitext: Bitext) -> tuple[Ints, Ints]:
        """The number here of each of a bitext's words."""
        return self.source.find(bitext.source.vocabulary.words), self.target.find(
            bitext.target.vocabulary.words
        )


class Bitext(NamedTuple):
    source: Side
    target: Side

    @property
    def vocabularies(self) -> Vocabularies:
        return Vocabularies(self.source.vocabulary, self.target.vocabulary)
