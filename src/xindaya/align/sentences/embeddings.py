"""Embedding similarity: how near a bead's two sides are in a space of multilingual sentence vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from xindaya.align.sentences.documents import SplitText
from xindaya.align.sentences.lattice import Spans
from xindaya.align.sentences.length_model import summed_lengths
from xindaya.compute.arrays import Doubles, Floats, Ints, Longs
from xindaya.compute.jit import kernel

_LANES = 32

Embed = Callable[[Sequence[str]], Floats]
"""A function from texts to their vectors, as [text, dimension]."""


class SentenceEmbeddings:
    """The sentence vectors of two texts. Several sentences count as their sum, so each is embedded once."""

    def __init__(self, source: SplitText, target: SplitText, embed: Embed) -> None:
        self._source, self._target = (_vectors(text, embed) for text in (source, target))

    def similarities(self, spans: Spans) -> Doubles:
        """Return the cosine similarity of the two sides of each bead."""
        if not len(spans):
            return np.empty(0)
        (one, rows), (other, columns) = _sums(self._source, spans[:, :2]), _sums(self._target, spans[:, 2:])
        return _dots(one, rows, other, columns)


def _vectors(text: SplitText, embed: Embed) -> Floats:
    """Embed and centre a text's sentences, to remove what they all share, such as language and subject."""
    vectors = _unit(embed(text.sentences))
    vectors -= vectors.sum(axis=0) / (len(vectors) + 10)
    return _unit(vectors) * np.sqrt(np.diff(summed_lengths(text)), dtype=np.float32)[:, None]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))


def _sums(vectors: Floats, spans: Ints) -> tuple[Floats, Longs]:
    """Return the unit vector of each distinct span, and the index of each span among those."""
    keys, which = np.unique(spans[:, 0].astype(np.int64) << 32 | spans[:, 1], return_inverse=True)
    firsts, ends = keys >> 32, keys & 0xFFFFFFFF
    sums = vectors[firsts]
    for offset in range(1, (ends - firsts).max()):
        is_longer = firsts + offset < ends
        sums[is_longer] += vectors[firsts[is_longer] + offset]
    return _unit(sums), which


@kernel
def _dots(one: Floats, rows: Longs, other: Floats, columns: Longs) -> Doubles:
    """Return dot products, summed in separate lanes so that the compiler can use SIMD without reordering."""
    dots, lanes = np.empty(len(rows)), np.empty(_LANES, np.float32)
    for bead in range(len(rows)):
        lanes[:] = 0
        x, y = one[rows[bead]], other[columns[bead]]
        for start in range(0, len(x), _LANES):
            for lane in range(min(_LANES, len(x) - start)):
                lanes[lane] += x[np.uint64(start + lane)] * y[np.uint64(start + lane)]
        dots[bead] = lanes.sum()
    return dots
