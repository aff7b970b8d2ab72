"""Turn a parsed formula into the flow of its value, and record the uses that it makes of texts."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain, cycle

from xindaya.formats.documents.office.formulas import functions, syntax
from xindaya.formats.documents.office.formulas.areas import ALL_COLUMNS, ALL_ROWS, Area, Extent, Site
from xindaya.formats.documents.office.formulas.dependencies import OPERATOR, Need, folded
from xindaya.formats.documents.office.formulas.flows import NO_TEXT, UNKNOWN_TEXT, CellText, Flow
from xindaya.formats.documents.office.formulas.functions import FIRST_CRITERION, SIGNATURES, Use
from xindaya.formats.documents.office.formulas.references import Names, indirect
from xindaya.formats.documents.office.formulas.syntax import Call, Expression, Reference

_MOST_ARGUMENTS_NAMED = 6
"""The most arguments that any function here is read by position for, which is XLOOKUP's number."""
_FURTHEST = 10**7


class Tracer:
    """A tracer of the formulas at one site, which records how they use the texts of cells."""

    def __init__(self, names: Names, site: Site) -> None:
        self._names, self._uses, self._site = names, names.dependencies, site

    def trace(self, expression: Expression) -> Flow:
        """Return the flow of an expression's value."""
        if isinstance(expression, str):
            self._uses.has_bracket_in_literal |= "[" in expression
            return Flow(text=expression)
        if isinstance(expression, Reference):
            return self._names.resolve(expression, self._site)
        return self._call(*expression) if isinstance(expression, Call) else NO_TEXT

    def compare(self, operator: str, left: Expression | Flow, right: Expression) -> None:
        """Record a comparison, such as `A1="Done"` or `LEFT(A1,3)="Red"`."""
        is_equality = operator in ("=", "<>")
        match left:
            case Call("LEN", (text,)) if right == 0:
                # LEN(A1)>0 is a test for a blank.
                left, right = text, ""
            case Call("LEFT" | "RIGHT", (text, *length)) if is_equality and _is_literal(right):
                # Only the texts that start or end with the literal have to stay.
                pattern = f"{right}*" if left.name == "LEFT" else f"*{right}"
                self._uses.matched(self.trace(text), Flow(text=pattern))
                self._uses.require(Need.TYPE, *map(self.trace, length))
                return
        flows = left if isinstance(left, Flow) else self.trace(left), self.trace(right)
        # No translation is blank.
        if "" not in (left, right):
            (self._uses.equal if is_equality else self._uses.ordered)(*flows)

    def match(self, cells: Flow, criterion: Expression) -> None:
        """Record a criterion as COUNTIF takes it, such as `"<>Done"`, `"*tea*"` or `">="&A1`."""
        is_joined = isinstance(criterion, Call) and criterion.name == "&"
        first, *rest = criterion.arguments if isinstance(criterion, Call) and is_joined else [criterion]
        operator = "="
        if isinstance(first, str) and (found := OPERATOR.match(first)):
            operator, pieces = found[0], [one for one in (first[found.end() :], *rest) if one != ""]
            criterion = Call("&", tuple(pieces)) if pieces[1:] else next(iter(pieces), "")
        if isinstance(criterion, str) and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?%?", criterion):
            criterion = 0.0
        if criterion != "":
            record = self._uses.matched if operator in ("=", "<>") else self._uses.ordered
            record(cells, self.trace(criterion))

    def _call(self, name: str, given: Sequence[Expression]) -> Flow:
        if name in SIGNATURES:
            return self._by_signature(name, given)
        if name in syntax.COMPARISONS:
            self.compare(name, *given)
            return NO_TEXT
        if name in FIRST_CRITERION:
            return self._conditional(name, given)
        arguments = [*given, *[None] * _MOST_ARGUMENTS_NAMED]
        flows = list(map(self.trace, arguments))
        for trace in (self._lookup, self._reference):
            if flow := trace(name, arguments, flows, len(given)):
                return flow
        # It may be a name that is defined as a LAMBDA.
        self._uses.require(Need.EXACT, *flows[: len(given)], *self._names.defined(name))
        return NO_TEXT if name in functions.READ_FOR_A_NUMBER else UNKNOWN_TEXT

    def _by_signature(self, name: str, arguments: Sequence[Expression]) -> Flow:
        sources, is_computed = [], False
        leading, repeated = SIGNATURES[name]
        for flow, use in zip(map(self.trace, arguments), chain(leading, cycle(repeated)), strict=False):
            if use in (Use.RETURNED, Use.JOINED):
                sources.append(flow)
                is_computed |= use is Use.JOINED
            elif use is Use.READ:
                self._uses.require(Need.EXACT, flow)
            elif use is Use.NUMBER or (use is Use.SUMMED and not flow.areas):
                self._uses.require(Need.TYPE, flow)
        return Flow(sources, is_computed=is_computed) if sources else NO_TEXT

    def _conditional(self, name: str, arguments: Sequence[Expression]) -> Flow:
        waiting = list(arguments)
        while waiting:
            is_pair = len(waiting) > 1 and len(arguments) - len(waiting) >= FIRST_CRITERION[name]
            cells = self.trace(waiting.pop(0))
            if is_pair:
                self.match(cells, waiting.pop(0))
        return NO_TEXT

    def _lookup(self, name: str, arguments: list[Expression], flows: list[Flow], count: int) -> Flow | None:
        uses, (first, second, third, fourth, *_) = self._uses, flows
        if name in ("VLOOKUP", "HLOOKUP"):
            keys, results = (
                self._part(second, None, number) if name == "VLOOKUP" else self._part(second, number, None)
                for number in (1, _whole(arguments[2]))
            )
            is_exact = count > 3 and not arguments[3]
            (uses.matched if is_exact else uses.ordered)(keys, first)
            uses.require(Need.TYPE, fourth, third)
            return Flow([results])
        if name == "MATCH":
            is_exact = count > 2 and not arguments[2]
            (uses.matched if is_exact else uses.ordered)(second, first)
            uses.require(Need.TYPE, third)
            return NO_TEXT
        if name == "LOOKUP":
            uses.ordered(second, first)
            return Flow([third if count > 2 else second])
        if name in ("XLOOKUP", "XMATCH"):
            at = 4 if name == "XLOOKUP" else 2
            is_scanned = arguments[at + 1] in (None, 1, -1)
            if is_scanned and arguments[at] in (None, 0):
                uses.equal(second, first)
            else:
                # Mode 2 has wildcards. The others are sorted, or take a regular expression.
                (uses.matched if is_scanned and arguments[at] == 2 else uses.ordered)(second, first)
            uses.require(Need.TYPE, *flows[at:])
            return Flow([third, fourth]) if name == "XLOOKUP" else NO_TEXT
        if name in ("SEARCH", "FIND") and count == 2 and _is_literal(arguments[0]):
            # The texts in which it is found stay, so it is found at the same place.
            uses.matched(second, Flow(text=f"*{first.text}*"))
            return NO_TEXT
        if name == "SWITCH":
            for case in flows[1 : count - 1 : 2]:
                uses.equal(first, case)
            return Flow([*flows[2:count:2], flows[count - 1]])
        if name == "UNIQUE":
            uses.equal(first, first)
            return Flow([first])
        if name in functions.DATABASE and len(first.areas) == len(third.areas) == 1:
            self._query(first, second, third)
            return Flow([first]) if name == "DGET" else NO_TEXT
        return None

    def _query(self, database: Flow, field: Flow, criteria: Flow) -> None:
        """Trace DSUM or its like. A criterion matches a text's start, so the columns that have one stay."""
        grid, (area,) = self._names.cells, database.areas
        headers = self._part(database, 1, None)
        self._uses.equal(headers, field)
        self._uses.equal(headers, criteria)
        self._uses.require(Need.EXACT, criteria)
        heads, asked = grid.each_within(headers.areas[0]), grid.each_within(criteria.areas[0])
        is_copied = area.rows.slack or area.columns.slack
        if is_copied or not all(isinstance(one, CellText) for one in heads | asked):
            self._uses.require(Need.EXACT, database)
            return
        named = {folded(one.text) for one in asked}
        for head in heads:
            if isinstance(head, CellText) and folded(head.text) in named:
                number = head.column - area.columns.first + 1
                self._uses.require(Need.EXACT, self._part(database, None, number))

    def _reference(
        self, name: str, arguments: list[Expression], flows: list[Flow], count: int
    ) -> Flow | None:
        """Trace a function or an operator that returns a reference."""
        first, numbers = flows[0], list(map(_whole, arguments[1:]))
        if name == "INDEX":
            self._uses.require(Need.TYPE, *flows[1:count])
            # With one number, it counts along a row or a column, whichever the range is.
            row, column = (None, None) if arguments[2] is None else numbers[:2]
            return self._part(first, row, column)
        if name == "INDIRECT":
            self._uses.require(Need.EXACT, first)
            self._uses.has_indirect = True
            is_a1 = count == 1 or arguments[1] == 1
            return indirect(arguments[0] if is_a1 else None, first, self._names, self._site)
        if name == syntax.INTERSECTION:
            return self._part(first, None, None)
        if name not in ("OFFSET", ":"):
            return None
        if not all(flow.areas for flow in flows[: 1 if name == "OFFSET" else count]):
            return self._names.everything
        if name == ":":
            return self._names.flow(_bounds([area for flow in flows[:count] for area in flow.areas]))
        self._uses.require(Need.TYPE, *flows[1:count])
        return self._names.flow(
            Area(
                area.sheet,
                _offset(area.rows, arguments[1], arguments[3], ALL_ROWS),
                _offset(area.columns, arguments[2], arguments[4], ALL_COLUMNS),
            )
            for area in first.areas
        )

    def _part(self, flow: Flow, row: int | None, column: int | None) -> Flow:
        return self._names.flow(area.part(row, column) for area in flow.areas) if flow.areas else Flow([flow])


def _whole(argument: Expression) -> int | None:
    return int(argument) if isinstance(argument, float) and abs(argument) < _FURTHEST else None


def _is_literal(argument: Expression) -> bool:
    """Tell whether an argument is a text that has more than wildcards."""
    return isinstance(argument, str) and bool(argument.strip("*?"))


def _bounds(areas: Sequence[Area]) -> Iterable[Area]:
    rows = reduce(Extent.through, (area.rows for area in areas))
    columns = reduce(Extent.through, (area.columns for area in areas))
    if len(areas) > 2:
        rows, columns = rows.nth(None), columns.nth(None)
    return (Area(sheet, rows, columns) for sheet in sorted({area.sheet for area in areas}))


def _offset(extent: Extent, distance: Expression, size: Expression, whole: Extent) -> Extent:
    moved, length = _whole(distance or 0.0), _whole(size)
    if moved is None or (length is not None and length < 0):
        return whole.nth(None)
    first = extent.first + moved
    if size is None:
        return Extent(first, extent.last + moved, extent.slack)
    return Extent(first, whole.last if length is None else first + extent.slack + length - 1, extent.slack)
