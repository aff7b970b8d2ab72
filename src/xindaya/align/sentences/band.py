"""The band of cells that is searched, around anchors: pairs of sentences that share rare stems."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xindaya.align.sentences.lattice import Band, Spans
from xindaya.align.sentences.seeds import Seeds
from xindaya.align.sentences.stems import StemmedText, distinct
from xindaya.compute.arrays import Doubles, Floats, Longs, ranges
from xindaya.compute.blocks import tracked
from xindaya.compute.chunks import Runner, split_evenly
from xindaya.compute.jit import kernel

Points = Longs
"""Cells as [point, 2]: a source sentence and a target sentence."""

_POINTS_FOR_A_SENTENCE = 10
_LEAST_STRENGTH = 0.1
_CELLS_FOR_A_SENTENCE, _CELLS_FOR_ANY_TEXT = 20, 1_000_000
_SMALL_BAND = 100_000
_CELLS_AT_ONCE = 1 << 13
_DOUBTED_ANCHORS, _MARGIN = 3, 2


def anchors_of(source: StemmedText, target: StemmedText, pairs: Seeds) -> Points:
    """Return the heaviest chain of anchors that never goes back on either side."""
    sizes = [len(side.sentences.starts) - 1 for side in (source, target)]
    rows, columns = (
        distinct(side, np.arange(size, dtype=np.int32), np.arange(1, size + 1, dtype=np.int32))[1]
        for side, size in zip((source, target), sizes, strict=True)
    )
    is_strong = pairs.strengths >= _LEAST_STRENGTH
    sources, targets = pairs.sources[is_strong], pairs.targets[is_strong]
    heights, widths = np.diff(rows.starts)[sources], np.diff(columns.starts)[targets]
    # The share of a pair of stems' points that can be right.
    chances = pairs.strengths[is_strong] / np.maximum(heights, widths)
    order = np.argsort(-chances, kind="stable")
    chosen = order[np.cumsum((heights * widths)[order]) <= _POINTS_FOR_A_SENTENCE * sum(sizes)]
    by_row = np.repeat(chosen, heights[chosen])
    i = np.repeat(rows.items[ranges(rows.starts[sources[chosen]], heights[chosen])], widths[by_row])
    j = columns.items[ranges(columns.starts[targets[by_row]], widths[by_row])]
    weights = np.repeat(np.log1p(chances[by_row] * min(sizes)), widths[by_row])
    # Within a row the columns fall, so that a chain takes one point of it at most.
    keys, inverse = np.unique(i.astype(np.int64) * sizes[1] + (sizes[1] - 1 - j), return_inverse=True)
    points = np.stack([keys // sizes[1], sizes[1] - 1 - keys % sizes[1]], axis=1)
    weights = np.bincount(inverse, weights).astype(np.float64)
    return points[_heaviest_chain(points[:, 1].copy(), weights, sizes[1])]


@kernel
def _heaviest_chain(columns: Longs, weights: Doubles, width: int) -> Longs:
    """Return the indices of the heaviest subsequence of points whose columns rise.

    A Fenwick tree holds the last point of the best chain before each column.
    """
    totals, previous = np.zeros(len(columns) + 1), np.zeros(len(columns) + 1, np.int64)
    tree, last = np.zeros(width + 1, np.int64), 0
    for point in range(1, len(columns) + 1):
        node = columns[point - 1]
        while node > 0:
            if totals[tree[node]] > totals[previous[point]]:
                previous[point] = tree[node]
            node -= node & -node
        totals[point] = totals[previous[point]] + weights[point - 1]
        node = columns[point - 1] + 1
        while node <= width:
            if totals[point] > totals[tree[node]]:
                tree[node] = point
            node += node & -node
        last = point if totals[point] > totals[last] else last
    chain, count = np.empty(width, np.int64), 0
    while last:
        chain[count], count, last = last - 1, count + 1, previous[last]
    return chain[:count][::-1].copy()


def band_around(anchors: Points, height: int, width: int) -> Band:
    """Return the cells between each anchor and the next few.

    A band that is small anyway trusts fewer anchors, and one that is too large keeps only its middle.
    """
    rows = np.arange(height + 1)
    i, j = np.concatenate([[[-1, 0]], anchors, [[height + 1, width]]]).T

    def band_of(doubted: int, radius: int) -> Band:
        firsts = j[np.maximum(np.searchsorted(i, rows - _MARGIN) - doubted, 0)] - _MARGIN
        lasts = j[np.minimum(np.searchsorted(i, rows + _MARGIN) + doubted - 1, len(i) - 1)] + _MARGIN
        lower, upper = (np.interp(rows + step, i, j).astype(np.int64) + step for step in (-radius, radius))
        return Band.of(np.maximum(firsts, lower).clip(0, width), np.minimum(lasts, upper).clip(0, width) + 1)

    doubted, radius = _DOUBTED_ANCHORS, max(height, width) + 1
    while doubted < len(i) and band_of(2 * doubted, radius).starts[-1] <= _SMALL_BAND:
        doubted *= 2
    most_cells = _CELLS_FOR_ANY_TEXT + _CELLS_FOR_A_SENTENCE * (height + width)
    while (band := band_of(doubted, radius)).starts[-1] > most_cells and radius > _MARGIN:
        radius = radius * 3 // 4
    return band


class Shapes(NamedTuple):
    """The limits on which beads are candidates."""

    sizes: Longs  # [shape, 2]: the numbers of source and of target sentences
    sources: Doubles  # [sentence + 1]: the total length before each sentence
    targets: Doubles
    stretch: float  # In any bead but 1-1, no side is more than this many times as long as the other.


def scored_beads(
    band: Band, shapes: Shapes, score: Callable[[Spans], Doubles], least: float, runner: Runner
) -> tuple[Spans, Floats]:
    """Return the candidates that start and end in the band and score more than `least`, with scores."""

    def in_rows(rows: tuple[int, int]) -> tuple[Spans, Floats]:
        spans = _beads_within(band, shapes, *rows)
        is_kept = (scores := score(spans)) > least
        return spans[is_kept], scores[is_kept].astype(np.float32)

    chunks = split_evenly(band.starts, _CELLS_AT_ONCE, _CELLS_AT_ONCE)
    found = tracked("Aligning", len(chunks), "parts", runner.map(in_rows, chunks))
    spans, scores = map(np.concatenate, zip(*found, strict=True))
    return spans, scores


@kernel
def _beads_within(band: Band, shapes: Shapes, first: int, end: int) -> Spans:
    sizes, sources, targets, stretch = shapes
    spans, count = np.empty(((band.starts[end] - band.starts[first]) * len(sizes), 4), np.int32), 0
    for i in range(first, end):
        for j in range(band.firsts[i], band.ends[i]):
            for shape in range(len(sizes)):
                i_end, j_end = i + sizes[shape, 0], j + sizes[shape, 1]
                if i_end < len(band.firsts) and band.firsts[i_end] <= j_end < band.ends[i_end]:
                    one, other = sources[i_end] - sources[i], targets[j_end] - targets[j]
                    if i_end + j_end == i + j + 2 or max(one, other) <= stretch * min(one, other):
                        spans[count, 0], spans[count, 1] = i, i_end
                        spans[count, 2], spans[count, 3] = j, j_end
                        count += 1
    return spans[:count]
