"""A heap and a hash table on arrays that are allocated once, for kernels that may allocate nothing."""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Longs
from xindaya.compute.jit import helper, inlined

NONE = -1
_MULTIPLIER = 0x5851F42D4C957F2D


class Heap(NamedTuple):
    """A binary max-heap of numbered items, with the highest priority at 0. The caller keeps its size."""

    priorities: Doubles
    items: Longs

    @classmethod
    def of(cls, capacity: int) -> "Heap":
        """Allocate a heap for up to `capacity` items."""
        return cls(np.empty(capacity), np.empty(capacity, np.int64))


@inlined
def push(heap: Heap, size: int, priority: float, item: int) -> int:
    """Add an item to a heap of this size, and return the new size."""
    place = size
    while place:
        parent = (place - 1) >> 1
        if not heap.priorities[parent] < priority:
            break
        heap.priorities[place], heap.items[place] = heap.priorities[parent], heap.items[parent]
        place = parent
    heap.priorities[place], heap.items[place] = priority, item
    return size + 1


@inlined
def replace_top(heap: Heap, size: int, priority: float, item: int) -> None:
    """Put an item in place of the top one, and sift it down."""
    place, child = 0, 1
    while child < size:
        child += (child + 1 < size) & (heap.priorities[min(child + 1, size - 1)] > heap.priorities[child])
        if not heap.priorities[child] > priority:
            break
        heap.priorities[place], heap.items[place] = heap.priorities[child], heap.items[child]
        place, child = child, 2 * child + 1
    heap.priorities[place], heap.items[place] = priority, item


@helper
def drop_top(heap: Heap, size: int) -> int:
    """Remove the top item, and return the new size."""
    replace_top(heap, size - 1, heap.priorities[size - 1], heap.items[size - 1])
    return size - 1


class HashMap(NamedTuple):
    """An open-addressed map from 64-bit hashes to numbers."""

    keys: Longs
    values: Longs

    @classmethod
    def of(cls, capacity: int) -> "HashMap":
        """Allocate a map for up to `capacity` keys. It must be cleared before use."""
        return cls(*np.empty((2, 2 << capacity.bit_length()), np.int64))


@helper
def clear(table: HashMap, capacity: int) -> int:
    """Empty enough of the map for so many keys, and return the mask that selects that part."""
    size = 2
    while size < 2 * capacity:
        size *= 2
    for slot in range(size):
        table.values[slot] = NONE
    return size - 1


@inlined
def exchange(table: HashMap, mask: int, key: np.int64, value: int) -> int:
    """Store a value, and return the one that the key had, or NONE."""
    slot = (key >> 32) & mask
    while table.values[slot] != NONE and table.keys[slot] != key:
        slot = (slot + 1) & mask
    before: int = table.values[slot]
    table.keys[slot], table.values[slot] = key, value
    return before


@inlined
def mix(key: np.int64, value: int) -> np.int64:
    """Return a hash with one more value mixed into it."""
    return (key ^ (key >> 29) ^ np.int64(value + 1)) * _MULTIPLIER
