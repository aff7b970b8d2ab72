"""Name a model's arrays for saving, and check them on loading, since kernels check no bounds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.data.sparse import SparseTable, WordPairs
from xindaya.formats.mapped import Mapped

Arrays = dict[str, NDArray[Any]]


def under(prefix: str, arrays: Arrays) -> Arrays:
    """Return the arrays with `prefix.` before each name."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def table_arrays(table: SparseTable) -> Arrays:
    """Return the arrays from which `StoredArrays.table` rebuilds a sparse table."""
    return {"starts": table.pairs.starts, "columns": table.pairs.columns, "values": table.values}


class StoredArrays(NamedTuple):
    """The arrays of a saved aligner whose names start with a prefix. A wrong one raises ValueError."""

    file: Mapped
    prefix: str = ""

    def under(self, prefix: str) -> "StoredArrays":
        """Return the arrays that were saved under a further prefix."""
        return StoredArrays(self.file, f"{self.prefix}{prefix}.")

    def take(self, name: str, dtype: type, *shape: int | None, below: float = np.inf) -> NDArray[Any]:
        """Return an array whose values are from 0 to under `below`. None in the shape allows any size."""
        array = self.file.array(self.prefix + name, len(shape), dtype)
        fits = all(size in (None, n) for size, n in zip(shape, array.shape, strict=True))
        if not fits or (array.size and not 0 <= array.min() <= array.max() < below):
            raise ValueError(f"{self.prefix}{name} has the wrong shape or values")
        # A copy lets go of the file, so that the aligner can be saved over its own folder on Windows.
        return array.copy()

    def number(self, name: str, below: float) -> float:
        """Return a single parameter, which must be from 0 to under `below`."""
        return float(self.take(name, np.float64, 1, below=below)[0])

    def table(self, height: int, width: int) -> SparseTable:
        """Return a sparse table for vocabularies of these sizes."""
        columns = self.take("columns", np.int32, None, below=width)
        starts = self.take("starts", np.int64, height + 1, below=len(columns) + 1)
        if starts[0] or starts[-1] != len(columns) or (np.diff(starts) < 0).any():
            raise ValueError(f"{self.prefix}starts is out of order")
        return SparseTable(WordPairs(starts, columns, width), self.take("values", np.float32, len(columns)))
