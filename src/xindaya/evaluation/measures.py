"""Run the page's measures over a test set, and keep each system's total and its worst sentences.

A measure counts something in every translation. Most count what a check of `qa/` finds.
"""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xindaya.core.progress import track
from xindaya.core.types import Span
from xindaya.evaluation.data import Row

_MOST_EXAMPLES, _MOST_FOR_A_SYSTEM = 18, 6


class Measurement(NamedTuple):
    """What one measure counted in one translation, and the spans to highlight."""

    amount: float = 0
    out_of: int = 0
    in_source: Sequence[Span] = ()
    in_target: Sequence[Span] = ()
    note: str = ""
    priority: float = 0
    """The sentences with the highest are shown as examples. One with 0 or less never is."""


class Measure(NamedTuple):
    """One column of a panel of the page."""

    name: str
    meaning: str
    find: Callable[[Row], Iterable[Measurement]]
    """Measures each system's translation, and then the reference if that makes sense."""
    template: str = "{count:,.0f}"
    """Formats a total, from its `count`, `out_of` and their `ratio`."""


@dataclass
class Total:
    """One system's sums by one measure, with a heap of its worst sentences."""

    count: float = 0
    out_of: int = 0
    worst: list[tuple[float, int, Row, Measurement]] = field(default_factory=list)


class Result(NamedTuple):
    """A measure with a total for each system, and then one for the reference if it was measured."""

    measure: Measure
    totals: list[Total]

    def examples(self, systems: int) -> list[tuple[int, Row, Measurement]]:
        """Return the systems' worst sentences, worst first, each after the index of its system."""
        found = (
            (index, row, measurement)
            for index, total in enumerate(self.totals[:systems])
            for _, _, row, measurement in sorted(total.worst, reverse=True)
        )
        return sorted(found, key=lambda one: -one[2].priority)


def run_measures(measures: Sequence[Measure], rows: Sequence[Row]) -> list[Result]:
    """Sum each measure over the test set, with a progress bar."""
    results = [Result(measure, []) for measure in measures]
    most = max(1, min(_MOST_FOR_A_SYSTEM, _MOST_EXAMPLES // len(rows[0].translations)))
    with track("Checking", len(rows), "sentence") as advance:
        for row in rows:
            for measure, totals in results:
                measurements = list(measure.find(row))
                totals.extend(Total() for _ in measurements[len(totals) :])
                for total, one in zip(totals, measurements, strict=True):
                    total.count += one.amount
                    total.out_of += one.out_of
                    if one.priority > 0:
                        push = heapq.heappush if len(total.worst) < most else heapq.heappushpop
                        push(total.worst, (one.priority, -row.line, row, one))
            advance(1)
    return results


def for_each_text(find: Callable[[Row, str], Measurement]) -> Callable[[Row], list[Measurement]]:
    """Apply a measure to each translation and to the reference, whose result shows its false alarms."""
    return lambda row: [find(row, text) for text in (*row.translations, row.reference)]
