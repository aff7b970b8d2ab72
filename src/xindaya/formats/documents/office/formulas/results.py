"""Renew the results that formulas have cached, where they show a text that was translated.

Excel calculates them anew as it opens the file, but LibreOffice, previews and libraries show the cache.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from xindaya.formats.documents.office.formulas.areas import Area
from xindaya.formats.documents.office.formulas.flows import CellText, Flow, Graph
from xindaya.formats.documents.office.formulas.syntax import Call, Expression, Reference, joined_pieces, parse
from xindaya.formats.documents.office.formulas.workbook import Formula, Workbook
from xindaya.formats.xlsx import escape_cell, unescape_cell
from xindaya.formats.xml import Element, find

_LONGEST_CHAIN = 50
_FIRST_BRANCH = {"IF": 1, "CHOOSE": 1, "IFERROR": 0, "IFNA": 0}
_CONVERSIONS: dict[str, Callable[[str], str]] = {
    "UPPER": str.upper,
    "LOWER": str.lower,
    "PROPER": str.title,
    "TRIM": lambda text: " ".join(filter(None, text.split(" "))),
}

_Place = tuple[int, int, int]
"""A sheet, a row and a column."""


class _Piece(NamedTuple):
    expression: Expression
    flow: Flow


class _Result(NamedTuple):
    cell: Element
    old: str
    formula: Formula
    branches: Sequence[Sequence[_Piece]]
    """The ways in which the formula may join its text."""


class CachedResults:
    """The cached results of the formulas that give text, after some cells' texts have changed."""

    def __init__(self, workbook: Workbook, changes: Mapping[Flow, str]) -> None:
        self._workbook, self._changes = workbook, changes
        self._results: dict[_Place, _Result] = {}
        self._new: dict[_Place, str | None] = {}
        self._places: dict[Flow, list[_Place]] = defaultdict(list)
        ends = []
        for formula in workbook.formulas:
            cells = [one for one in formula.cells if one[0].get("t") == "str" and one[0].findtext("{*}v")]
            if cells:
                branches = self._branches(formula)
                ends += [formula.flow, *(piece.flow for branch in branches for piece in branch)]
                for cell, row, column in cells:
                    old = unescape_cell(cell.findtext("{*}v") or "")
                    place = formula.site.area.sheet, row, column
                    self._results[place] = _Result(cell, old, formula, branches)
                    self._places[formula.flow].append(place)
        graph = Graph(ends)
        self._stale = graph.downstream(changes.__contains__)
        self._recomputed = graph.downstream(lambda flow: flow.is_computed and flow in self._stale)
        self._outcomes: dict[str, set[str]] = defaultdict(set)
        for flow in graph.flows:
            self._outcomes[flow.text].add(changes.get(flow, flow.text))

    def renew(self) -> None:
        """Write the new results. One that cannot be worked out is removed, so any program calculates it."""
        for place, (cell, old, _, _) in self._results.items():
            new, value = self._result(place, 0), find(cell, "v")
            if value is not None and new is None:
                cell.remove(value)
                del cell.attrib["t"]
            elif value is not None and new is not None and new != old:
                value.text = escape_cell(new)

    def changes_in(self, areas: Sequence[Area]) -> dict[str, str]:
        """Return the new text for each old one in some areas, such as those of a chart's labels."""
        changes = {}
        for area in areas:
            for flow in self._workbook.names.cells.each_within(area):
                if flow in self._changes:
                    changes[flow.text] = self._changes[flow]
                for place in self._places.get(flow, ()):
                    if new := self._new.get(place):
                        changes[self._results[place].old] = new
        return changes

    def _branches(self, formula: Formula) -> list[list[_Piece]]:
        if formula.is_array:
            return [[_Piece(None, formula.flow)]]
        return [
            [_Piece(piece, self._workbook.trace(piece, formula.site)) for piece in joined_pieces(branch)]
            for branch in _branches(parse(formula.text))
        ]

    def _result(self, place: _Place, depth: int) -> str | None:
        result = self._results[place]
        if result.formula.flow not in self._stale:
            return result.old
        if place not in self._new and depth < _LONGEST_CHAIN:
            self._new[place] = None
            by_guesses: dict[int, set[str | None]] = defaultdict(set)
            for branch in result.branches:
                known = [self._known(piece.expression, place, result.formula, depth) for piece in branch]
                if (olds := _cut_up(result.old, [one and one[0] for one in known])) is not None:
                    news = [
                        one[1] if one else self._guessed(piece.flow, old)
                        for one, piece, old in zip(known, branch, olds, strict=True)
                    ]
                    # A branch that may give any text says least about which one was taken.
                    is_vague = None in known and self._stale.isdisjoint(one.flow for one in branch)
                    rank = known.count(None) + is_vague
                    by_guesses[rank].add(None if None in news else "".join(filter(None, news)))
            best = by_guesses[min(by_guesses, default=0)]
            self._new[place] = best.pop() if len(best) == 1 else None
        return self._new.get(place)

    def _known(
        self, piece: Expression, place: _Place, formula: Formula, depth: int
    ) -> tuple[str, str | None] | None:
        """Return the old and the new text of a literal, or of a reference to one cell."""
        if isinstance(piece, str):
            return piece, piece
        if isinstance(piece, Call) and piece.name in _CONVERSIONS and piece.arguments:
            convert = _CONVERSIONS[piece.name]
            inner = self._known(piece.arguments[0], place, formula, depth + 1)
            return inner and (convert(inner[0]), inner[1] and convert(inner[1]))
        if not isinstance(piece, Reference) or not piece.address:
            return None
        site = formula.site._replace(area=Area.of_cell(*place))
        areas = self._workbook.names.areas_of(piece, site)
        corners = [(area.sheet, area.rows.first, area.columns.first) for area in areas]
        if len(areas) != 1 or areas[0] != Area.of_cell(*corners[0]):
            return None
        if (other := corners[0]) in self._results:
            return self._results[other].old, self._result(other, depth + 1)
        flow = next(self._workbook.names.cells.within(areas[0]), None)
        return (flow.text, self._changes.get(flow, flow.text)) if isinstance(flow, CellText) else None

    def _guessed(self, flow: Flow, old: str | None) -> str | None:
        """Return what has become of a text that a look-up or the like found."""
        if flow not in self._stale:
            return old
        if old is None or flow in self._recomputed:
            return None
        outcomes = self._outcomes.get(old, {old})
        return next(iter(outcomes)) if len(outcomes) == 1 else None


def _branches(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, Call) and expression.name in _FIRST_BRANCH:
        for branch in expression.arguments[_FIRST_BRANCH[expression.name] :]:
            yield from _branches(branch)
    else:
        yield expression


def _cut_up(text: str, known: Sequence[str | None]) -> list[str | None] | None:
    """Cut a text into pieces of which some are known, or return None if it does not have those.

    Where two neighbours are unknown, so are their shares.
    """
    pieces, at = list(known), 0
    for index, piece in enumerate(known):
        follows_gap = index > 0 and known[index - 1] is None
        if piece is None:
            continue
        is_last = index == len(known) - 1
        start = (text.rfind if is_last else text.find)(piece, at) if follows_gap else at
        if start < 0 or not text.startswith(piece, start):
            return None
        if follows_gap and (index == 1 or known[index - 2] is not None):
            pieces[index - 1] = text[at:start]
        at = start + len(piece)
    if not known or known[-1] is not None:
        return pieces if at == len(text) else None
    if len(known) == 1 or known[-2] is not None:
        pieces[-1] = text[at:]
    return pieces
