"""Stack decoding (Koehn 2004) with cube pruning (Huang and Chiang 2007).

Stack n holds hypotheses that have translated n source words. Those that agree in their coverage and cursor
form a group. A group and a span's candidates, both best first, are the sides of a grid. All the grids that
lead to a stack are explored together from their best corners, and only a cell that is reached meets the
language models.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Floats, Ints, Longs, Records, record
from xindaya.compute.containers import NONE, HashMap, Heap, clear, drop_top, exchange, mix, push, replace_top
from xindaya.compute.jit import helper, inlined
from xindaya.engines.statistical.model.settings import LEFT, MONOTONE, ORIENTATIONS, RIGHT, SWAP
from xindaya.engines.statistical.search import coverage
from xindaya.engines.statistical.search.lattice import LN_10, Lattice, Ranking, SearchConfig, Tries
from xindaya.lm.trie import END, advance, first_state

EMPTY = 0
"""The hypothesis that has translated nothing."""
HYPOTHESIS = record(
    score=np.float64,
    estimate=np.float64,  # The score plus the future cost.
    window=np.int64,
    gap=np.int32,
    start=np.int32,
    end=np.int32,
    cursor=np.int32,  # Where the last phrase ended that NULL did not generate.
    candidate=np.int32,
    written=np.int32,  # Target words.
    dropped=np.int32,  # Source words that went to NULL.
    previous=np.int32,
    recombined=np.int32,  # The next best that was recombined with it.
    next_in_group=np.int32,  # The next best of its group.
    orientation=np.int32,
    distortion=np.float32,
)
ROW = record(
    hypothesis=np.int32, start=np.int32, end=np.int32, list=np.int32, rank=np.int32, future=np.float64
)
"""One row of a grid, and how far along it the search is."""
_QUERY = record(key=np.int64, log_probability=np.float32, state=np.int32)
_RECENT = 1 << 14


class Chart(NamedTuple):
    """The workspace for one sentence's search."""

    hypotheses: Records  # `pops` places for each stack, after EMPTY
    states: Ints  # [hypothesis, language model]
    model_scores: Floats  # [hypothesis, language model]: the last phrase's log probability
    groups: Ints  # The best hypothesis of each group, stack by stack.
    group_starts: Longs  # [stack + 1]
    rows: Records
    heap: Heap
    seen: HashMap
    future: coverage.FutureCosts
    recent: Records  # A cache of the language models' answers, most of which are asked for again at once.

    @classmethod
    def of(cls, lattice: Lattice, config: SearchConfig) -> "Chart":
        """Allocate a chart for the longest sentence of a lattice."""
        words, models = int(np.diff(lattice.sentence_starts).max()), len(config.model_weights)
        size, lists = words * config.pops + 1, int(np.diff(lattice.span_starts).max(initial=0))
        rows = max(config.beam * (config.distortion_limit + 1) * lattice.longest * lists, config.pops)
        return cls(
            np.empty(size, HYPOTHESIS),
            np.empty((size, models), np.int32),
            np.empty((size, models), np.float32),
            np.empty(words * config.beam + 1, np.int32),
            np.empty(words + 2, np.int64),
            np.empty(rows, ROW),
            Heap.of(rows),
            HashMap.of(2 * config.pops),
            coverage.FutureCosts(np.empty((words + 1, config.distortion_limit + 1)), np.empty(words + 1)),
            np.zeros(_RECENT, _QUERY),
        )


class ForcedTarget(NamedTuple):
    """The target words that forced decoding must write. In a free search, `most_words` is 0."""

    words: Ints
    most_words: int
    """The most target words that one source word can become."""


FREE = ForcedTarget(np.zeros(0, np.int32), 0)


class Search(NamedTuple):
    """All that the search of one sentence reads and writes."""

    lattice: Lattice
    ranking: Ranking
    config: SearchConfig
    goal: ForcedTarget
    chart: Chart
    first: int
    size: int
    """The sentence's first place in the lattice, and its length."""


@helper
def search(task: Search, tries: Tries) -> int:
    """Fill the chart stack by stack, and return the best complete hypothesis, or NONE."""
    chart = task.chart
    coverage.estimate_spans(task.lattice, task.ranking, task.first, task.size, chart.future)
    empty = chart.hypotheses[EMPTY]
    empty.score = empty.window = empty.gap = empty.end = empty.cursor = empty.written = empty.dropped = 0
    empty.start = empty.candidate = empty.previous = empty.recombined = empty.next_in_group = NONE
    for model in range(len(task.config.model_weights)):
        chart.states[EMPTY, model] = first_state(tries[model])
    chart.groups[0], chart.group_starts[0], chart.group_starts[1] = EMPTY, 0, 1
    for stack in range(1, task.size + 1):
        first = 1 + (stack - 1) * task.config.pops
        _keep_best(task, stack, first, _fill(task, tries, stack, first, _lay_grids(task, stack)))
    last = chart.group_starts[task.size]
    return chart.groups[last] if last < chart.group_starts[task.size + 1] else NONE


@helper
def _lay_grids(task: Search, stack: int) -> int:
    """Queue the corner of each grid that leads to a stack, and return how many there are."""
    lattice, chart, limit, size = task.lattice, task.chart, task.config.distortion_limit, 0
    for length in range(1, min(lattice.longest, stack) + 1):
        for group in range(chart.group_starts[stack - length], chart.group_starts[stack - length + 1]):
            head = chart.hypotheses[chart.groups[group]]
            wall = lattice.reach[task.first + head.gap]
            # Any phrase but the leftmost must leave the first gap within reach.
            reach = min(head.gap + limit, wall)
            for start in range(head.gap, min(max(reach - length, head.gap), wall - length) + 1):
                span = (task.first + start) * lattice.longest + length - 1
                if lattice.span_starts[span] == lattice.span_starts[span + 1]:
                    continue
                is_too_far = start > head.gap and abs(start - head.cursor) > limit
                if is_too_far or (head.window >> (start - head.gap)) & ((1 << length) - 1):
                    continue
                end = start + length
                if not coverage.keeps_zones(lattice, task.first, head, start, end, reach):
                    continue
                gap, window = coverage.with_span(head.gap, head.window, start, end)
                future = coverage.future_score(chart.future, task.config, gap, window, end)
                for index in range(lattice.span_starts[span], lattice.span_starts[span + 1]):
                    row = chart.rows[size]
                    row.hypothesis, row.start, row.end = chart.groups[group], start, end
                    row.list, row.future = lattice.lists[index], future
                    row.rank = task.ranking.starts[row.list]
                    size = push(chart.heap, size, _priority(task, size), size)
    return size


@helper
def _fill(task: Search, tries: Tries, stack: int, first: int, queued: int) -> int:
    """Score the most promising cells as the hypotheses from `first` on, and return where those end."""
    chart, ranking, end, rows = task.chart, task.ranking, first, queued
    while queued and end < first + task.config.pops:
        top = chart.heap.items[0]
        row = chart.rows[top]
        if _is_allowed(task, top, task.size - stack):
            _extend(task, tries, top, end, stack == task.size)
            end += 1
        row.rank += 1
        if row.rank < ranking.starts[row.list + 1]:
            replace_top(chart.heap, queued, _priority(task, top), top)
        else:
            queued = drop_top(chart.heap, queued)
        next_in_group = chart.hypotheses[row.hypothesis].next_in_group
        if row.rank == ranking.starts[row.list] + 1 and next_in_group != NONE:
            below = chart.rows[rows]
            below.hypothesis, below.start, below.end = next_in_group, row.start, row.end
            below.list, below.rank, below.future = row.list, row.rank - 1, row.future
            queued, rows = push(chart.heap, queued, _priority(task, rows), rows), rows + 1
    return end


@inlined
def _priority(task: Search, index: int) -> float:
    """Estimate the score of a row's next cell, without asking the language models."""
    row, ranking = task.chart.rows[index], task.ranking
    candidate = ranking.candidates[row.rank]
    guess = ranking.estimates[candidate] - ranking.best_backward[candidate] + row.future
    return float(task.chart.hypotheses[row.hypothesis].score + guess + _placement(task, index)[0])


@inlined
def _length(task: Search, candidate: int) -> int:
    length: int = task.lattice.word_starts[candidate + 1] - task.lattice.word_starts[candidate]
    return length


@inlined
def _placement(task: Search, index: int) -> tuple[float, float, int]:
    """Return the weighted score of where a row's phrase goes, its distortion alone, and its orientation."""
    row, reordering = task.chart.rows[index], task.ranking.reordering
    before, candidate = task.chart.hypotheses[row.hypothesis], task.ranking.candidates[row.rank]
    if task.config.has_null and not _length(task, candidate):
        # What one more word of NULL does to (m - phi0 choose phi0), in Brown et al.'s equation 32.
        spare = task.size - 2 * before.dropped
        distortion = np.log(max(spare * (spare - 1), 1) / ((spare + before.dropped) * (before.dropped + 1)))
    else:
        distortion = coverage.jump_score(task.config, row.start - before.cursor)
    orientation = RIGHT if row.start > before.end else LEFT
    orientation = MONOTONE if row.start == before.end else SWAP if row.end == before.start else orientation
    score = task.config.distortion_weight * distortion + reordering[candidate, orientation]
    if row.hypothesis != EMPTY:
        score += reordering[before.candidate, ORIENTATIONS + orientation]
    return score, distortion, orientation


@inlined
def _is_allowed(task: Search, index: int, words_left: int) -> bool:
    """Return whether a row's next candidate fits the forced target, or else the limit on NULL."""
    row, goal = task.chart.rows[index], task.goal
    before, candidate = task.chart.hypotheses[row.hypothesis], task.ranking.candidates[row.rank]
    if not goal.most_words:
        # NULL generates at most one word for each of the others.
        return not task.config.has_null or _length(task, candidate) > 0 or 2 * before.dropped + 2 <= task.size
    if not 0 <= len(goal.words) - before.written - _length(task, candidate) <= words_left * goal.most_words:
        return False
    place = task.lattice.word_starts[candidate]
    for offset in range(_length(task, candidate)):
        if task.lattice.words[place + offset] != goal.words[before.written + offset]:
            return False
    return True


@inlined
def _extend(task: Search, tries: Tries, index: int, made: int, is_last: bool) -> None:
    """Make the hypothesis `made`, by extending a row's hypothesis with its next candidate."""
    lattice, chart, row = task.lattice, task.chart, task.chart.rows[index]
    before, after = chart.hypotheses[row.hypothesis], chart.hypotheses[made]
    candidate = task.ranking.candidates[row.rank]
    score, after.distortion, after.orientation = _placement(task, index)
    score += before.score + task.ranking.scores[candidate]
    first, length = lattice.word_starts[candidate], _length(task, candidate)
    for model in range(len(task.config.model_weights)):
        state, total = np.int64(chart.states[row.hypothesis, model]), 0.0
        for offset in range(length + is_last):
            token = lattice.tokens[model, first + offset] if offset < length else END
            key = mix(mix(state << 32 | token, NONE), model)
            known = chart.recent[(key >> 32) & (_RECENT - 1)]
            if known.key != key:
                known.key = key
                known.log_probability, known.state = advance(tries[model], int(state), token)
            total, state = total + known.log_probability, np.int64(known.state)
        chart.states[made, model], chart.model_scores[made, model] = state, total * LN_10
        score += task.config.model_weights[model] * total * LN_10
    is_null = task.config.has_null and length == 0
    after.gap, after.window = coverage.with_span(before.gap, before.window, row.start, row.end)
    after.start, after.end, after.cursor = row.start, row.end, before.cursor if is_null else row.end
    after.written, after.dropped = before.written + length, before.dropped + is_null
    after.candidate, after.previous = candidate, row.hypothesis
    after.recombined = after.next_in_group = NONE
    after.score = after.estimate = score
    if not is_last:
        after.estimate += row.future + task.ranking.best_forward[candidate]


@helper
def _keep_best(task: Search, stack: int, first: int, end: int) -> None:
    """Recombine the hypotheses that no continuation can tell apart, and group the best of the rest."""
    chart, queued, kept, groups = task.chart, 0, 0, task.chart.group_starts[stack]
    for made in range(first, end):
        queued = push(chart.heap, queued, chart.hypotheses[made].estimate, made)
    mask = clear(chart.seen, 2 * queued)
    while queued:
        made, queued = chart.heap.items[0], drop_top(chart.heap, queued)
        one = chart.hypotheses[made]
        group = mix(mix(mix(np.int64(0), one.gap), one.window), one.cursor)
        signature = _signature(task, made, group) if stack < task.size else np.int64(0)
        better = exchange(chart.seen, mask, signature, made)
        if better != NONE:
            chart.hypotheses[better].recombined = made
        elif kept < task.config.beam:
            kept, better = kept + 1, exchange(chart.seen, mask, group, made)
            if better != NONE:
                chart.hypotheses[better].next_in_group = made
            else:
                chart.groups[groups], groups = made, groups + 1
    chart.group_starts[stack + 1] = groups


@inlined
def _signature(task: Search, made: int, key: np.int64) -> np.int64:
    """Return the recombination key: a hash of all that the score of a continuation depends on."""
    one = task.chart.hypotheses[made]
    can_swap = one.start > one.gap and not task.config.has_null
    key = mix(mix(key, one.start if can_swap else NONE), one.written if task.goal.most_words else 0)
    for model in range(len(task.config.model_weights)):
        key = mix(key, task.chart.states[made, model])
    for orientation in range(ORIENTATIONS, 2 * ORIENTATIONS):
        # With nothing left behind it, the next phrase can only lie to the right.
        if one.end != one.gap or orientation - ORIENTATIONS in (MONOTONE, RIGHT):
            key = mix(key, int(task.ranking.reordering[one.candidate, orientation] * 1e9))
    return mix(key, one.dropped)
