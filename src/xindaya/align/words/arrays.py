"""Arrays from a saved aligner. Kernels check no bounds, so each is checked as it is taken."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.sparse import Pairs, Table

Arrays = dict[str, NDArray[Any]]


def under(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def table_arrays(table: Table) -> Arrays:
    return {"starts": table.pairs.starts, "columns": table.pairs.columns, "values": table.values}


class Stored:
    """A missing array raises KeyError, and a wrong one ValueError."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> None:
        self._arrays, self._prefix = arrays, prefix

    def under(self, prefix: str) -> Stored:
        return Stored(self._arrays, f"{self._prefix}{prefix}.")

    def take(self, name: str, dtype: type, *shape: int | None, below: float = np.inf) -> NDArray[Any]:
        """Its values are from 0 to under `below`. None in the shape is any size."""
        array = self._arrays[self._prefix + name]
        fits = array.ndim == len(shape) and all(
            size in (None, n) for size, n in zip(shape, array.shape, strict=True)
        )
        if array.dtype != dtype or not fits or (array.size and not 0 <= array.min() <= array.max() < below):
            raise ValueError(f"{self._prefix}{name} has the wrong type, shape or values")
        return np.require(array, requirements=["C", "A", "W"])

    def number(self, name: str, below: float) -> float:
        return float(self.take(name, np.float64, 1, below=below)[0])

    def table(self, height: int, width: int) -> Table:
        columns = self.take("columns", np.int32, None, below=width)
        starts = self.take("starts", np.int64, height + 1, below=len(columns) + 1)
        if starts[0] or starts[-1] != len(columns) or (np.diff(starts) < 0).any():
            raise ValueError(f"{self._prefix}starts is out of order")
        return Table(Pairs(starts, columns, width), self.take("values", np.float32, len(columns)))
