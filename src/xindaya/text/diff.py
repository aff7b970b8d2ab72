"""Compare two sequences of words, by a longest common subsequence."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import LCSseq


def diff_runs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range, bool]]:
    """Divide two sequences into pairs of runs. Yield each pair's indexes, and whether the runs are equal."""
    old_end = new_end = 0
    for old_start, new_start, size in LCSseq.opcodes(old, new).as_matching_blocks():
        if (old_start, new_start) != (old_end, new_end):
            yield range(old_end, old_start), range(new_end, new_start), False
        old_end, new_end = old_start + size, new_start + size
        if size:
            yield range(old_start, old_end), range(new_start, new_end), True


def common_pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the index in each sequence of every word of a longest common subsequence."""
    runs = diff_runs(old, new)
    return [pair for one, other, is_equal in runs if is_equal for pair in zip(one, other, strict=True)]
