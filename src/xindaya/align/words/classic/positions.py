"""Tables with a value for each j and i, for each pair of lengths: Model 2's a, and Model 3's d."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.arrays import Arrays, Stored
from xindaya.align.words.classic.model import SMALLEST_PROBABILITY, Counts, normalised
from xindaya.align.words.shards import View
from xindaya.compute.arrays import Doubles, Floats, Longs, starts_of

Lengths = tuple[int, int]
"""m and l."""
LONGEST_LEARNT = 100
"""Longer pairs are too few to learn from, and their tables too large. They stay uniform."""


class Blocks(NamedTuple):
    """A shard's tables, end to end. Each is indexed [j - 1, i], and each pair has the offset of its own."""

    lengths: list[Lengths]
    starts: Longs
    offsets: Longs
    values: Doubles

    @classmethod
    def of(cls, view: View, block: Callable[[int, int], Doubles | Floats]) -> Blocks:
        keys, kinds = np.unique((view.generated.lengths() << 32) + view.given.lengths(), return_inverse=True)
        lengths = [divmod(key, 1 << 32) for key in keys.tolist()]
        starts = starts_of([m * (l + 1) for m, l in lengths])
        values = np.concatenate([block(m, l) for m, l in lengths], axis=None, dtype=np.float64)
        return cls(lengths, starts, starts[kinds], values)

    def split(self, values: NDArray[Any]) -> dict[Lengths, NDArray[Any]]:
        parts = np.split(values, self.starts[1:-1])
        return {(m, l): part.reshape(m, l + 1) for (m, l), part in zip(self.lengths, parts, strict=True)}

    def learnt(self, counts: Doubles) -> Counts:
        blocks = self.split(counts.astype(np.float32))
        return {lengths: block for lengths, block in blocks.items() if max(lengths) <= LONGEST_LEARNT}


class PositionTable:
    """Distributions over i (axis 1) or over j (axis 0)."""

    def __init__(self, axis: int, inertia: float) -> None:
        self.blocks: dict[Lengths, Floats] = {}
        self._axis, self._inertia = axis, inertia

    def block(self, m: int, l: int) -> Floats:
        known = self.blocks.get((m, l))
        return np.full((m, l + 1), 1 / (m, l + 1)[self._axis], np.float32) if known is None else known

    def maximise(self, counts: Counts) -> None:
        """The old values count too, which smooths rare lengths and never lowers the likelihood."""
        for key, block in counts.items():
            if isinstance(key, tuple):
                new = normalised(block + self._inertia * self.block(*key), self._axis)
                self.blocks[key] = np.maximum(new, SMALLEST_PROBABILITY).astype(np.float32)

    def arrays(self) -> Arrays:
        values = np.concatenate([np.empty(0, np.float32), *self.blocks.values()], axis=None)
        return {"lengths": np.array(list(self.blocks), np.int64).reshape(-1, 2), "positions": values}

    def restore(self, stored: Stored) -> None:
        lengths = stored.take("lengths", np.int64, None, 2, below=LONGEST_LEARNT + 1)
        starts = starts_of(lengths[:, 0] * (lengths[:, 1] + 1))
        parts = np.split(stored.take("positions", np.float32, int(starts[-1])), starts[1:])
        self.blocks = {
            (m, l): part.reshape(m, l + 1) for (m, l), part in zip(lengths.tolist(), parts, strict=False)
        }
