"""A heap and a hash table on arrays that are made once, for kernels that allocate nothing."""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Longs
from xindaya.compute.jit import helper, inlined
from xindaya.engines.statistical.table import MULTIPLIER

NONE = -1


class Heap(NamedTuple):
    """The highest priority is at 0. Its user keeps the size."""

    priorities: Doubles
    items: Longs

    @classmethod
    def of(cls, capacity: int) -> "Heap":
        return cls(np.empty(capacity), np.empty(capacity, np.int64))


@inlined
def push(heap: Heap, size: int, priority: float, item: int) -> int:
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
    replace_top(heap, size - 1, heap.priorities[size - 1], heap.items[size - 1])
    return size - 1


class Seen(NamedTuple):
    """A number for each of some 64-bit hashes."""

    keys: Longs
    values: Longs

    @classmethod
    def of(cls, capacity: int) -> "Seen":
        return cls(*np.empty((2, 2 << capacity.bit_length()), np.int64))


@helper
def clear(seen: Seen, capacity: int) -> int:
    """Empty enough of the table for so many keys. Gives the mask of that part."""
    size = 2
    while size < 2 * capacity:
        size *= 2
    for slot in range(size):
        seen.values[slot] = NONE
    return size - 1


@inlined
def exchange(seen: Seen, mask: int, key: np.int64, value: int) -> int:
    """Store a value, and give the one that the key had, or NONE."""
    slot = (key >> 32) & mask
    while seen.values[slot] != NONE and seen.keys[slot] != key:
        slot = (slot + 1) & mask
    before: int = seen.values[slot]
    seen.keys[slot], seen.values[slot] = key, value
    return before


@inlined
def mixed(key: np.int64, value: int) -> np.int64:
    return (key ^ (key >> 29) ^ np.int64(value + 1)) * MULTIPLIER
