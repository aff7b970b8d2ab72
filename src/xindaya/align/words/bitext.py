"""Both sides of a corpus, as numbered words."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Ints, Longs
from xindaya.compute.blocks import StoredSide
from xindaya.compute.scratch import Kept
from xindaya.compute.sentences import Sentences, Vocabulary


class Vocabularies(NamedTuple):
    source: Vocabulary
    target: Vocabulary

    def find(self, bitext: Bitext) -> tuple[Ints, Ints]:
        """The number here of each of a bitext's words."""
        return self.source.find(bitext.source.vocabulary.words), self.target.find(
            bitext.target.vocabulary.words
        )


class Bitext(NamedTuple):
    """The sides' blocks go together."""

    source: StoredSide
    target: StoredSide

    @property
    def columns(self) -> tuple[list[Kept[Sentences]], list[Kept[Sentences]]]:
        return self.source.blocks, self.target.blocks

    @property
    def vocabularies(self) -> Vocabularies:
        return Vocabularies(self.source.vocabulary, self.target.vocabulary)


def fits(lengths: Longs, most_words: int) -> NDArray[np.bool_]:
    """Whether each pair has words on both sides, and not too many. Each side is a row of `lengths`."""
    return np.asarray(((lengths > 0) & (lengths <= most_words)).all(axis=0))
