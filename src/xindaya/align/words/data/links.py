"""The word links of many sentence pairs, as flat arrays."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Bytes, Doubles, Longs
from xindaya.compute.jit import inlined, kernel
from xindaya.compute.sentences import Sentences

Positions = NDArray[np.int16]
_DASH, _SPACE, _LINE_END, _DIGIT_0 = b"- \n0"


class Links(NamedTuple):
    """The links of some sentence pairs, in order and end to end."""

    starts: Longs  # [pair + 1]
    positions: Positions  # [link, 2]: the source word and the target word, from 0

    @classmethod
    def of_rows(cls, rows: Sentences) -> Self:
        """Undo `as_rows`."""
        return cls(rows.starts, rows.words.view(np.int16).reshape(-1, 2))

    def as_rows(self) -> Sentences:
        """View each link as one number, so that pairs can be selected and joined as sentences are."""
        return Sentences(self.positions.reshape(-1).view(np.int32), self.starts)

    def of_pair(self, pair: int) -> list[tuple[int, int]]:
        """Return one pair's links as (source, target) tuples."""
        return [(i, j) for i, j in self.positions[self.starts[pair] : self.starts[pair + 1]].tolist()]

    def places(self, source: Sentences, target: Sentences) -> tuple[Longs, Longs]:
        """Return the index of each link's source word in `source.words`, and likewise of its target."""
        counts = np.diff(self.starts)
        return (
            np.repeat(source.starts[:-1], counts) + self.positions[:, 0] + 1,
            np.repeat(target.starts[:-1], counts) + self.positions[:, 1] + 1,
        )

    def pharaoh(self) -> bytes:
        """Format the links as Pharaoh does: a line of `i-j` for each pair."""
        return _pharaoh(self).tobytes()


class Decoded(NamedTuple):
    """The links that a model found, and the log probability of each pair's alignment."""

    links: Links
    log_probabilities: Doubles | None
    """None, or NaN for a pair, unless the links are for a single direction."""


@kernel
def _pharaoh(links: Links) -> Bytes:
    text = np.empty(links.starts[-1] * len("1023-1023 ") + len(links.starts), np.uint8)
    size = 0
    for pair in range(len(links.starts) - 1):
        for link in range(links.starts[pair], links.starts[pair + 1]):
            size = _write(text, size, links.positions[link, 0], _DASH)
            size = _write(text, size, links.positions[link, 1], _SPACE)
        size += links.starts[pair] == links.starts[pair + 1]
        text[size - 1] = _LINE_END
    return text[:size]


@inlined
def _write(text: Bytes, size: int, number: int, after: int) -> int:
    """Append a number of up to four digits and one more byte, and return the new size."""
    for unit in (1000, 100, 10, 1):
        if number >= unit or unit == 1:
            text[size] = _DIGIT_0 + number // unit % 10
            size += 1
    text[size] = after
    return size + 1
