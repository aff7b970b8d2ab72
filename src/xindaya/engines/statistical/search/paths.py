"""N-best lists: the best distinct translations in a chart (after Mohri and Riley 2002).

A path is followed back from the end. At each hypothesis, the next best that was recombined with it is a
detour, whose whole score is known at once. A path is dropped if it reaches a hypothesis with the same words
after it as an earlier path had.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Longs, Records, record
from xindaya.compute.containers import NONE, HashMap, Heap, clear, drop_top, exchange, mix, push
from xindaya.compute.jit import helper, kernel
from xindaya.engines.statistical.search.lattice import Lattice, Ranking, SearchConfig, Tries
from xindaya.engines.statistical.search.stacks import EMPTY, Chart, ForcedTarget, Search, search

STEP = record(candidate=np.int32, start=np.int32, end=np.int32, orientation=np.int32, distortion=np.float32)
_VISIT = record(hypothesis=np.int32, following=np.int32, key=np.int64)
"""A hypothesis on a path, the visit after it, and a hash of the words from it to the end."""
_PATHS_TRIED_FOR_EACH = 20
_MOST_VISITS = 4_000_000


class Paths(NamedTuple):
    """The best paths of each sentence, best first, and the steps of each path in target order."""

    sentence_starts: Longs  # [sentence + 1]: its first path
    scores: Doubles  # [path]
    starts: Longs  # [path + 1]: its first step
    steps: Records  # [step]
    model_scores: Floats  # [step, language model]


class _Walk(NamedTuple):
    """The workspace for one sentence's n-best list."""

    visits: Records
    heap: Heap
    """The visits whose detours have not been taken yet."""
    seen: HashMap


def best_paths(
    lattice: Lattice, ranking: Ranking, config: SearchConfig, goal: ForcedTarget, tries: Tries, count: int
) -> Paths:
    """Search each sentence of a lattice, and return up to `count` distinct paths for each."""
    sentences, words = len(lattice.sentence_starts) - 1, int(lattice.sentence_starts[-1])
    longest = int(np.diff(lattice.sentence_starts).max())
    visits = min(_PATHS_TRIED_FOR_EACH * (count - 1) * longest, _MOST_VISITS) + longest + 1
    paths = Paths(
        np.zeros(sentences + 1, np.int64),
        np.empty(sentences * count),
        np.zeros(sentences * count + 1, np.int64),
        np.empty(words * count, STEP),
        np.empty((words * count, len(config.model_weights)), np.float32),
    )
    walk = _Walk(np.empty(visits, _VISIT), Heap.of(visits), HashMap.of(visits))
    batch = Search(lattice, ranking, config, goal, Chart.of(lattice, config), 0, 0)
    _decode(batch, tries, walk, count, paths)
    sentence_starts, scores, starts, steps, model_scores = paths
    found, end = sentence_starts[-1], starts[sentence_starts[-1]]
    return Paths(sentence_starts, scores[:found], starts[: found + 1], steps[:end], model_scores[:end])


@kernel
def _decode(batch: Search, tries: Tries, walk: _Walk, count: int, paths: Paths) -> None:
    starts = batch.lattice.sentence_starts
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        task = Search(batch.lattice, batch.ranking, batch.config, batch.goal, batch.chart, first, size)
        best, found = search(task, tries) if size else NONE, paths.sentence_starts[sentence]
        end = found if best == NONE else _walk_back(task, best, walk, paths, found, count)
        paths.sentence_starts[sentence + 1] = end


@helper
def _walk_back(task: Search, best: int, walk: _Walk, paths: Paths, found: int, count: int) -> int:
    """Append a sentence's best paths to the `found` ones, and return the new number of paths."""
    hypotheses, lattice, wanted = task.chart.hypotheses, task.lattice, found + count
    most = min(len(walk.visits), (_PATHS_TRIED_FOR_EACH * (count - 1) + 1) * task.size + 1)
    mask, used, queued = clear(walk.seen, most), 0, 0
    current, following, score = best, NONE, hypotheses[best].score
    while found < wanted and used < most:
        one, visit = hypotheses[current], walk.visits[used]
        key = np.int64(0) if following == NONE else walk.visits[following].key
        for place in range(lattice.word_starts[one.candidate + 1], lattice.word_starts[one.candidate], -1):
            key = mix(key, lattice.words[place - 1])
        visit.hypothesis, visit.following, visit.key = current, following, key
        if one.recombined != NONE:
            queued = push(walk.heap, queued, score - one.score + hypotheses[one.recombined].score, used)
        is_new = exchange(walk.seen, mask, mix(key, -2 - one.previous), used) == NONE
        current, following, used = one.previous, used, used + 1
        if is_new and current != EMPTY:
            continue
        if is_new:
            _record(task.chart, walk.visits, following, paths, found)
            paths.scores[found], found = score, found + 1
        if not queued:
            break
        score, passed = walk.heap.priorities[0], walk.visits[walk.heap.items[0]]
        current, following = hypotheses[passed.hypothesis].recombined, passed.following
        queued = drop_top(walk.heap, queued)
    return found


@helper
def _record(chart: Chart, visits: Records, visit: int, paths: Paths, path: int) -> None:
    """Write out the steps of the path that starts at a visit."""
    end = paths.starts[path]
    while visit != NONE:
        one, step = chart.hypotheses[visits[visit].hypothesis], paths.steps[end]
        step.candidate, step.start, step.end = one.candidate, one.start, one.end
        step.orientation, step.distortion = one.orientation, one.distortion
        for model in range(chart.model_scores.shape[1]):
            paths.model_scores[end, model] = chart.model_scores[visits[visit].hypothesis, model]
        visit, end = visits[visit].following, end + 1
    paths.starts[path + 1] = end
