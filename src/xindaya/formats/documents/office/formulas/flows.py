"""The data-flow graph along which text moves from cells and literals into the values of formulas."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from xindaya.formats.documents.office.formulas.areas import Area
from xindaya.formats.xml import Element

_LONGEST_LEAF = 16


class Flow:
    """A node of the graph: a value that, if it is a text at all, is its own `text` or one of its sources'.

    One that `is_computed` makes a new text out of its sources', as `&` does. A reference has `areas`.
    Sources may be given as a function, which is called only if they turn out to matter.
    """

    __slots__ = ("_sources", "areas", "is_computed", "text")

    def __init__(
        self,
        sources: Sequence[Flow] | Callable[[], Iterable[Flow]] = (),
        *,
        text: str = "",
        is_computed: bool = False,
        areas: Sequence[Area] = (),
    ) -> None:
        self._sources, self.text, self.is_computed, self.areas = sources, text, is_computed, areas

    @property
    def sources(self) -> Sequence[Flow]:
        if not callable(sources := self._sources):
            return sources
        # While they are being found, a circular reference sees an unknown text.
        self._sources = (UNKNOWN_TEXT,)
        self._sources = found = tuple(sources())
        return found

    @sources.setter
    def sources(self, sources: Sequence[Flow]) -> None:
        self._sources = sources


class CellText(Flow):
    """A cell that holds text. Any other flow with a text is a literal, which is never translated.

    `string` is the element with the text, which the cell may share with others.
    """

    __slots__ = ("column", "element", "row", "string")

    def __init__(self, element: Element, row: int, column: int, string: Element, text: str) -> None:
        super().__init__(text=text)
        self.element, self.row, self.column, self.string = element, row, column, string


NO_TEXT = Flow()
UNKNOWN_TEXT = Flow(is_computed=True)


def reached(starts: Iterable[Flow], neighbours: Callable[[Flow], Iterable[Flow]]) -> set[Flow]:
    """Return all flows that can be reached from the `starts`, with those included."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for flow in neighbours(waiting.pop()):
            if flow not in found:
                found.add(flow)
                waiting.append(flow)
    return found


def upstream(flows: Iterable[Flow]) -> set[Flow]:
    """Return the flows, and all that they take text from."""
    return reached(flows, lambda flow: flow.sources)


class Graph:
    """A set of flows with all that is upstream of them, which can be walked downstream too."""

    def __init__(self, ends: Iterable[Flow]) -> None:
        self.flows = upstream(ends)
        self._readers: dict[Flow, list[Flow]] = defaultdict(list)
        for flow in self.flows:
            for source in flow.sources:
                self._readers[source].append(flow)

    def downstream(self, is_start: Callable[[Flow], object]) -> set[Flow]:
        """Return the flows for which `is_start` holds, and all that take text from them."""
        return reached(filter(is_start, self.flows), lambda flow: self._readers.get(flow, ()))


class Grid:
    """An index of flows by their place in a workbook. Add all of them before any look-up."""

    def __init__(self) -> None:
        self._added: dict[int, dict[int, list[tuple[int, int, Flow]]]] = defaultdict(dict)
        self._sheets: dict[int, tuple[list[int], list[_Column]]] = {}

    def add(self, sheet: int, column: int, top: int, bottom: int, flow: Flow) -> None:
        """Add a flow that fills the rows from `top` to `bottom` of one column."""
        self._added[sheet].setdefault(column, []).append((top, bottom, flow))

    def within(self, area: Area) -> Iterator[Flow]:
        """Yield a few flows for each column, which together have all that lies in the area as sources."""
        if area.sheet not in self._sheets:
            numbers = sorted(added := self._added[area.sheet])
            self._sheets[area.sheet] = numbers, [_Column(added[number]) for number in numbers]
        numbers, columns = self._sheets[area.sheet]
        start, end = bisect_left(numbers, area.columns.first), bisect_right(numbers, area.columns.last)
        for column in columns[start:end]:
            yield from column.between(area.rows.first, area.rows.last)

    def each_within(self, area: Area) -> set[Flow]:
        """Return the flows themselves that lie in the area."""
        found = reached(self.within(area), lambda flow: flow.sources if isinstance(flow, _TreeNode) else ())
        return {flow for flow in found if not isinstance(flow, _TreeNode)}


class _TreeNode(Flow):
    __slots__ = ()


class _Column:
    """A segment tree. Ranges share its blocks, so n ranges of n rows make n log n edges and not n²."""

    def __init__(self, items: list[tuple[int, int, Flow]]) -> None:
        items.sort(key=lambda item: item[0])
        self._tops = [top for top, _, _ in items]
        self._flows = [flow for _, _, flow in items]
        self._lowest_so_far = list(accumulate((bottom for _, bottom, _ in items), max))
        self._blocks: dict[tuple[int, int], Flow] = {}

    def between(self, top: int, bottom: int) -> Iterator[Flow]:
        start, end = bisect_left(self._lowest_so_far, top), bisect_right(self._tops, bottom)
        while start < end:
            # The largest aligned block that starts here and fits.
            size = min(start & -start or end, 1 << (end - start).bit_length() - 1)
            yield self._block(start, size)
            start += size

    def _block(self, start: int, size: int) -> Flow:
        if size == 1:
            return self._flows[start]
        if (start, size) not in self._blocks:
            half = size // 2
            self._blocks[start, size] = _TreeNode(
                self._flows[start : start + size]
                if size <= _LONGEST_LEAF
                else (self._block(start, half), self._block(start + half, half))
            )
        return self._blocks[start, size]
