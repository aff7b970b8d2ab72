"""Count the edits of TER (Snover et al. 2006), with sacreBLEU's limits and ties, and so with its results.

sacreBLEU's own search is plain Python, and takes minutes on a test set that is scored by characters. In the
kernels, `text` is the hypothesis as shifted so far and `wanted` is the reference, both as word ids.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.jit import helper, kernel

Numbers = NDArray[np.int32]

_LONGEST_BLOCK, _FURTHEST_MATCH, _MOST_TRIALS, _BAND = 10, 50, 1000, 25
_OUTSIDE = 1 << 30


def count_edits(hypothesis: Sequence[str], reference: Sequence[str]) -> int:
    """Count the block shifts, taken greedily, and the insertions, deletions and substitutions left."""
    if not hypothesis or not reference:
        return len(hypothesis) + len(reference)
    ids: dict[str, int] = {}
    text, wanted = (
        np.array([ids.setdefault(word, len(ids)) for word in words], np.int32)
        for words in (hypothesis, reference)
    )
    # The band is the same for every order of the text, so the cells outside it are never written.
    tables = np.full((2, len(text) + 1, len(wanted) + 1), _OUTSIDE, np.int32)
    tables[:, 0] = np.arange(len(wanted) + 1)
    return _search(text, wanted, tables[0], tables[1])


@kernel
def _search(text: Numbers, wanted: Numbers, table: Numbers, trial_table: Numbers) -> int:
    """Apply the best shift until none lowers the edit distance, and return the shifts plus that distance."""
    moved, wrong = np.empty(len(text), np.int32), np.zeros(len(text) + 1, np.int32)
    anchors, missed = np.zeros(len(wanted) + 1, np.int32), np.zeros(len(wanted) + 1, np.int32)
    candidates = np.empty((_MOST_TRIALS, 3), np.int32)
    shifts = trials = 0
    while True:
        distance = _fill(table, text, wanted, 0)
        _trace(table, text, wanted, anchors, wrong, missed)
        count = _list_shifts(text, wanted, anchors, wrong, missed, candidates[trials:])
        # The gain, the length, and the start and the target negated: the order in which shifts are preferred.
        best = (0, _LONGEST_BLOCK + 1, 0, 0)
        for row in candidates[trials : trials + count]:
            start, length, target = int(row[0]), int(row[1]), int(row[2])
            same = _shift(text, start, length, target, moved)
            for column in range(len(wanted) + 1):
                trial_table[same, column] = table[same, column]
            rank = (distance - _fill(trial_table, moved, wanted, same), length, -start, -target)
            if rank > best:
                best = rank
        trials += count
        if not best[0] or trials == _MOST_TRIALS:
            return shifts + distance
        _shift(text, -best[2], best[1], -best[3], moved)
        text, moved, shifts = moved, text, shifts + 1


@helper
def _list_shifts(
    text: Numbers, wanted: Numbers, anchors: Numbers, wrong: Numbers, missed: Numbers, found: Numbers
) -> int:
    """Write each candidate shift's start, length and target until `found` is full. Return their number."""
    count = 0
    for start in range(len(text)):
        for place in range(max(0, start - _FURTHEST_MATCH), min(len(wanted), start + _FURTHEST_MATCH + 1)):
            for length in range(1, min(_LONGEST_BLOCK, len(text) - start, len(wanted) - place) + 1):
                if text[start + length - 1] != wanted[place + length - 1]:
                    break
                has_errors = wrong[start + length] != wrong[start] and missed[place + length] != missed[place]
                if has_errors and not start < anchors[place + 1] <= start + length:
                    count = _add_targets(found, count, start, length, anchors, place)
    return count


@helper
def _add_targets(found: Numbers, count: int, start: int, length: int, anchors: Numbers, place: int) -> int:
    """Add a shift to each place that is aligned to a reference word of the block, or just before them."""
    for at in range(place, place + length + 1):
        if count < len(found) and (at == place or anchors[at] != anchors[at - 1]):
            found[count, 0], found[count, 1], found[count, 2] = start, length, anchors[at]
            count += 1
    return count


@helper
def _fill(table: Numbers, text: Numbers, wanted: Numbers, known: int) -> int:
    """Fill the Levenshtein table after row `known`, in a band around the diagonal. Return the distance."""
    slope = len(wanted) / len(text)
    band = math.ceil(slope / 2 + _BAND) if slope / 2 > _BAND else _BAND
    for row in range(known + 1, len(text) + 1):
        middle = math.floor(row * slope)
        end = len(wanted) + 1 if row == len(text) else min(len(wanted) + 1, middle + band)
        for column in range(max(0, middle - band), end):
            cost = table[row - 1, column] + 1
            if column:
                replaced = table[row - 1, column - 1] + (text[row - 1] != wanted[column - 1])
                cost = min(cost, replaced, table[row, column - 1] + 1)
            table[row, column] = cost
    return int(table[len(text), len(wanted)])


@helper
def _trace(
    table: Numbers, text: Numbers, wanted: Numbers, anchors: Numbers, wrong: Numbers, missed: Numbers
) -> None:
    """Follow the best path back through the table, to align the two sides and count their errors.

    `anchors[j]` is how much of the text the path has used at reference word j. `wrong` and `missed` are
    running counts of errors in the text and the reference. They run from the end, so only their differences
    mean anything.
    """
    row, column = len(text), len(wanted)
    while row or column:
        is_error = not (row and column and text[row - 1] == wanted[column - 1])
        is_diagonal = row > 0 and column > 0 and table[row - 1, column - 1] + is_error == table[row, column]
        is_up = not is_diagonal and row > 0 and table[row - 1, column] + 1 == table[row, column]
        is_error = is_error or not is_diagonal
        if not is_up:
            anchors[column] = row
            column -= 1
            missed[column] = missed[column + 1] + is_error
        if is_diagonal or is_up:
            row -= 1
            wrong[row] = wrong[row + 1] + is_error


@helper
def _shift(text: Numbers, start: int, length: int, target: int, moved: Numbers) -> int:
    """Write the text with a block moved into `moved`, and return the length of the unchanged prefix."""
    new_start = target - length if target > start + length else min(target, len(text) - length)
    for at in range(len(text)):
        if new_start <= at < new_start + length:
            moved[at] = text[start + at - new_start]
        else:
            among_others = at - length * (at >= new_start)
            moved[at] = text[among_others + length * (among_others >= start)]
    return min(start, new_start)
