"""A bitext: both sides of a parallel corpus, as numbered words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Ints, Longs
from xindaya.compute.blocks import StoredText
from xindaya.compute.scratch import Handle
from xindaya.compute.sentences import Sentences, Vocabulary


class Vocabularies(NamedTuple):
    """The vocabularies of the source and of the target."""

    source: Vocabulary
    target: Vocabulary

    def find(self, bitext: "Bitext") -> tuple[Ints, Ints]:
        """Return, for each side, the number that these vocabularies give each word of another bitext."""
        source, target = bitext.vocabularies
        return self.source.find(source.words), self.target.find(target.words)


class Bitext(NamedTuple):
    """The two sides of a parallel corpus. Block n of the source translates block n of the target."""

    source: StoredText
    target: StoredText

    @property
    def columns(self) -> tuple[list[Handle[Sentences]], list[Handle[Sentences]]]:
        """The blocks of the source and of the target, for `map_blocks`."""
        return self.source.blocks, self.target.blocks

    @property
    def vocabularies(self) -> Vocabularies:
        return Vocabularies(self.source.vocabulary, self.target.vocabulary)


def fits(lengths: Longs, most_words: int) -> NDArray[np.bool_]:
    """Return whether each pair has from 1 to `most_words` words on both sides. `lengths` is [side, pair]."""
    return np.asarray(((lengths > 0) & (lengths <= most_words)).all(axis=0))
