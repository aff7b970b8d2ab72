"""The best distinct translations in a chart (after Mohri and Riley 2002).

A path is followed back from the end. Each hypothesis on it offers its rival as a detour, whose whole score is
known at once. A path that reaches a hypothesis with words that were brought there before is given up.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Longs, Records, record
from xindaya.compute.jit import helper, kernel
from xindaya.engines.statistical.search.containers import (
    NONE,
    Heap,
    Seen,
    clear,
    drop_top,
    exchange,
    mixed,
    push,
)
from xindaya.engines.statistical.search.lattice import Lattice, Ranking, Rules, Tries
from xindaya.engines.statistical.search.stacks import EMPTY, Chart, Goal, Task, search

STEP = record(candidate=np.int32, start=np.int32, end=np.int32, orientation=np.int32, distortion=np.float32)
_VISIT = record(hypothesis=np.int32, following=np.int32, key=np.int64)
"""A hypothesis on a path, the visit after it, and a hash of the words from it to the end."""
_PATHS_TRIED_FOR_EACH = 20
_MOST_VISITS = 4_000_000


class Paths(NamedTuple):
    """Each sentence's paths, best first, and each path's steps in target order."""

    sentence_starts: Longs
    scores: Doubles
    starts: Longs
    steps: Records
    model_scores: Floats


class _Walk(NamedTuple):
    visits: Records
    heap: Heap
    """Its items are the visits whose rivals wait."""
    seen: Seen


def best_paths(
    lattice: Lattice, ranking: Ranking, rules: Rules, goal: Goal, tries: Tries, count: int
) -> Paths:
    sentences, words = len(lattice.sentence_starts) - 1, int(lattice.sentence_starts[-1])
    longest = int(np.diff(lattice.sentence_starts).max())
    visits = min(_PATHS_TRIED_FOR_EACH * (count - 1) * longest, _MOST_VISITS) + longest + 1
    paths = Paths(
        np.zeros(sentences + 1, np.int64),
        np.empty(sentences * count),
        np.zeros(sentences * count + 1, np.int64),
        np.empty(words * count, STEP),
        np.empty((words * count, len(rules.model_weights)), np.float32),
    )
    walk = _Walk(np.empty(visits, _VISIT), Heap.of(visits), Seen.of(visits))
    _decode(Task(lattice, ranking, rules, goal, Chart.of(lattice, rules), 0, 0), tries, walk, count, paths)
    found = paths.sentence_starts[-1]
    steps = paths.starts[found]
    return Paths(
        paths.sentence_starts,
        paths.scores[:found],
        paths.starts[: found + 1],
        paths.steps[:steps],
        paths.model_scores[:steps],
    )


@kernel
def _decode(batch: Task, tries: Tries, walk: _Walk, count: int, paths: Paths) -> None:
    starts = batch.lattice.sentence_starts
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        task = Task(batch.lattice, batch.ranking, batch.rules, batch.goal, batch.chart, first, size)
        best, found = search(task, tries) if size else NONE, paths.sentence_starts[sentence]
        paths.sentence_starts[sentence + 1] = (
            found if best == NONE else _walk_back(task, best, walk, paths, found, count)
        )


@helper
def _walk_back(task: Task, best: int, walk: _Walk, paths: Paths, found: int, count: int) -> int:
    hypotheses, lattice, wanted = task.chart.hypotheses, task.lattice, found + count
    most = min(len(walk.visits), (_PATHS_TRIED_FOR_EACH * (count - 1) + 1) * task.size + 1)
    mask, used, queued = clear(walk.seen, most), 0, 0
    current, following, score = best, NONE, hypotheses[best].score
    while found < wanted and used < most:
        one, visit = hypotheses[current], walk.visits[used]
        key = np.int64(0) if following == NONE else walk.visits[following].key
        for place in range(lattice.word_starts[one.candidate + 1], lattice.word_starts[one.candidate], -1):
            key = mixed(key, lattice.words[place - 1])
        visit.hypothesis, visit.following, visit.key = current, following, key
        if one.rival != NONE:
            queued = push(walk.heap, queued, score - one.score + hypotheses[one.rival].score, used)
        is_new = exchange(walk.seen, mask, mixed(key, -2 - one.previous), used) == NONE
        current, following, used = one.previous, used, used + 1
        if is_new and current != EMPTY:
            continue
        if is_new:
            _record(task.chart, walk.visits, following, paths, found)
            paths.scores[found], found = score, found + 1
        if not queued:
            break
        score, passed = walk.heap.priorities[0], walk.visits[walk.heap.items[0]]
        current, following = hypotheses[passed.hypothesis].rival, passed.following
        queued = drop_top(walk.heap, queued)
    return found


@helper
def _record(chart: Chart, visits: Records, visit: int, paths: Paths, path: int) -> None:
    end = paths.starts[path]
    while visit != NONE:
        one, step = chart.hypotheses[visits[visit].hypothesis], paths.steps[end]
        step.candidate, step.start, step.end = one.candidate, one.start, one.end
        step.orientation, step.distortion = one.orientation, one.distortion
        for model in range(chart.model_scores.shape[1]):
            paths.model_scores[end, model] = chart.model_scores[visits[visit].hypothesis, model]
        visit, end = visits[visit].following, end + 1
    paths.starts[path + 1] = end
