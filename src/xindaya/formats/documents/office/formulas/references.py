"""Resolve references to the cells that they may cover: addresses, defined names, tables and INDIRECT."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from xindaya.formats.documents.office.formulas import syntax
from xindaya.formats.documents.office.formulas.areas import Area, Extent, Site, area_at, written_areas
from xindaya.formats.documents.office.formulas.dependencies import Dependencies
from xindaya.formats.documents.office.formulas.flows import NO_TEXT, UNKNOWN_TEXT, Flow, Grid, upstream
from xindaya.formats.documents.office.formulas.syntax import Call, Expression, Reference, parse

_OTHER_WORKBOOK = re.compile(r"\[(?!0\])")
_DEEPEST_NAME = 4
"""How deep names are resolved within each other. A deeper one is resolved later, and gives no areas."""
_ANY_SHEET = -1
_HOLE = "\0"
"""The sign for a piece of INDIRECT's address that is not a literal."""
_COLUMNS_KNOWN = re.compile(r"(?i)\$?([A-Z]{1,3})\$?[0-9\0]+(?::\$?([A-Z]{1,3})\$?[0-9\0]+)?")
_ARGUMENTS_BEFORE_SHEET = 4
"""How many arguments ADDRESS takes before the name of a sheet."""


class ExcelTable(NamedTuple):
    """An Excel table, whose parts formulas name by structured references."""

    area: Area
    header_rows: int
    total_rows: int
    columns: dict[str, int]
    """The number of each column within the table, by its case-folded name."""

    def part(self, brackets: str) -> Area:
        """Return what a structured reference such as `[[#Headers],[Price]]` covers."""
        named = syntax.specifiers(brackets)
        kinds = {one.lower() for one in named if one.startswith(("#", "@"))}
        names = [syntax.unescaped(one).casefold() for one in named if not one.startswith(("#", "@"))]
        numbers = [self.columns.get(name) or self.columns.get(name.strip()) for name in names]
        columns = self.area.columns
        if numbers:
            columns = columns.nth(numbers[0]).through(columns.nth(numbers[-1]))
        top, bottom, _ = self.area.rows
        first = top if kinds & {"#all", "#headers"} else top + self.header_rows
        last = bottom if kinds & {"#all", "#totals"} else bottom - self.total_rows
        if kinds == {"#headers"}:
            last = top
        elif kinds == {"#totals"}:
            first = bottom
        rows = Extent(first, last)
        return Area(self.area.sheet, rows.nth(None) if kinds & {"@", "#this row"} else rows, columns)


class Names:
    """The sheets, tables and defined names of a workbook, which resolves references to flows."""

    def __init__(
        self, sheets: Sequence[str], dependencies: Dependencies, trace: Callable[[Expression, Site], Flow]
    ) -> None:
        self.dependencies, self._trace = dependencies, trace
        self._sheets = {name.casefold(): index for index, name in enumerate(sheets)}
        self.all_sheets = range(len(sheets))
        self.cells = Grid()
        """The flows of the cells that hold texts or formulas."""
        self.choices = Grid()
        """The drop-down lists of cells, since a cell may be given any text of its list."""
        self.tables: dict[str, ExcelTable] = {}
        self._defined: dict[str, dict[int | None, Flow]] = {}
        self._untraced: dict[tuple[str, int | None], Expression] = {}
        self._flows: dict[tuple[Area, ...], Flow] = {}
        self._depth = 0
        self.everything = self.anywhere_on(self.all_sheets)

    def anywhere_on(self, sheets: Iterable[int]) -> Flow:
        """Return the flow of a reference that may be to any cell of some sheets."""
        return self.flow(Area.of_sheet(sheet).part(None, None) for sheet in sheets)

    def define(self, name: str, sheet: int | None, expression: Expression) -> None:
        """Add a name of one sheet, or with None of the whole workbook."""
        self._defined.setdefault(name.casefold(), {})[sheet] = Flow()
        self._untraced[name.casefold(), sheet] = expression

    def trace_definitions(self) -> None:
        """Trace every defined name that has not been traced yet."""
        for name, scope in list(self._untraced):
            self._named(name, scope)

    def flow(self, areas: Iterable[Area]) -> Flow:
        """Return the flow of the cells in some areas. Equal areas share one flow."""
        if (key := tuple(areas)) not in self._flows:
            grids = (self.cells, self.choices)
            self._flows[key] = Flow(
                lambda: chain.from_iterable(grid.within(area) for area in key for grid in grids), areas=key
            )
        return self._flows[key]

    def resolve(self, reference: Reference, site: Site) -> Flow:
        """Return the flow of a reference in a formula at some site."""
        if reference.sheet and _OTHER_WORKBOOK.search(reference.sheet):
            # Its tables keep their names, so ours that are named alike must too.
            columns = syntax.specifiers(reference.columns or "")
            self.dependencies.keep_everywhere(map(syntax.unescaped, columns))
            return UNKNOWN_TEXT
        if reference.address:
            return self.flow(self.areas_of(reference, site))
        if not reference.name:
            # A formula inside a table may leave out the table's name.
            around = (one for one in self.tables.values() if _overlap(one.area, site.area))
            return self.flow(table.part(reference.columns or "") for table in around)
        if table := self.tables.get(name := reference.name.casefold()):
            return self.flow([table.part(reference.columns or "")])
        scopes = self._defined.get(name, {})
        sheets = self.sheets_of(reference.sheet, site)
        own: list[int | None] = [sheet for sheet in sheets if sheet in scopes]
        if len(own) < len(sheets) and None in scopes:
            own.append(None)
        flows = [self._named(name, scope) for scope in own]
        # A name that is not defined is a variable of LET or LAMBDA, or else an error.
        return flows[0] if len(flows) == 1 else Flow(flows or [UNKNOWN_TEXT])

    def areas_of(self, reference: Reference, site: Site) -> list[Area]:
        """Return the areas of a reference that is an address, one for each of its sheets."""
        area = area_at(reference.address or "", site)
        if not area or _OTHER_WORKBOOK.search(reference.sheet or ""):
            return []
        return [area._replace(sheet=sheet) for sheet in self.sheets_of(reference.sheet, site)]

    def sheets_of(self, prefix: str | None, site: Site) -> Sequence[int]:
        """Return the sheets that a prefix such as `First:Last` names. One that is unknown may be any."""
        if prefix is None and site.area.sheet != _ANY_SHEET:
            return [site.area.sheet]
        ends = [self._sheets.get(one) for one in (prefix or "").casefold().split(":")]
        known = [end for end in ends if end is not None]
        return range(min(known), max(known) + 1) if known == ends else self.all_sheets

    def defined(self, name: str) -> list[Flow]:
        """Return the flow of a name in each of its scopes."""
        return list(self._defined.get(name.casefold(), {}).values())

    def starting_with(self, start: str) -> list[Flow]:
        """Return the flows of the defined names and the tables whose names start so."""
        start = start.casefold()
        tables = (table for name, table in self.tables.items() if name.startswith(start))
        defined = (flow for name in self._defined if name.startswith(start) for flow in self.defined(name))
        return [*(self.flow([table.part("")]) for table in tables), *defined]

    def _named(self, name: str, scope: int | None) -> Flow:
        scopes = self._defined[name]
        if (name, scope) in self._untraced and self._depth < _DEEPEST_NAME:
            # A relative reference in a name moves with the cell that uses it, which may be any.
            site = Site(Area.of_sheet(_ANY_SHEET if scope is None else scope))
            self._depth += 1
            flow = self._trace(self._untraced.pop((name, scope)), site)
            self._depth -= 1
            # Formulas that were traced before this have the placeholder.
            scopes[scope].sources = [flow]
            scopes[scope] = flow
        return scopes[scope]


def _overlap(one: Area, other: Area) -> bool:
    pairs = ((one.rows, other.rows), (one.columns, other.columns))
    return one.sheet == other.sheet and all(a.first <= b.last and b.first <= a.last for a, b in pairs)


def indirect(address: Expression, flow: Flow, names: Names, site: Site) -> Flow:
    """Return the flow of the cells that INDIRECT may refer to.

    `address` is its argument, or None if that is in R1C1 style. `flow` is the argument's own flow.
    """
    # The text is not moved as the formula is copied.
    site = Site(Area.of_cell(site.area.sheet, 1, 1))
    pieces = syntax.joined_pieces(address)
    if isinstance(address, Call) and address.name == "ADDRESS":
        if len(address.arguments) > _ARGUMENTS_BEFORE_SHEET:
            return names.everything
        return names.anywhere_on(names.sheets_of(None, site))
    if address is None:
        return names.everything
    if len(pieces) > 1:
        return _of_template("".join(one if isinstance(one, str) else _HOLE for one in pieces), names, site)
    if isinstance(address, str):
        return _of_text(address, names, site)
    return Flow(lambda: _of_texts(flow, names, site))


def _of_text(text: str, names: Names, site: Site) -> Flow:
    if isinstance(reference := parse(text), Reference):
        return names.resolve(reference, site)
    # INDIRECT takes some sheets' names without the quotes that a formula needs. Any other text is an error.
    return _of_template(text, names, site) if "!" in text else NO_TEXT


def _of_texts(flow: Flow, names: Names, site: Site) -> list[Flow]:
    sources = upstream([flow])
    if any(one.is_computed for one in sources):
        return [names.everything]
    return [_of_text(text, names, site) for text in {one.text for one in sources if one.text}]


def _of_template(template: str, names: Names, site: Site) -> Flow:
    """Return the flow of an address that is partly known, such as `'□'!B2` or `Prices!A2:C□`."""
    prefix, has_sheet, address = template.rpartition("!")
    sheets = names.sheets_of(prefix.strip("'") if has_sheet else None, site)
    if _HOLE not in address and (areas := written_areas(address, 0)):
        return names.flow(areas[0]._replace(sheet=sheet) for sheet in sheets)
    if columns := _COLUMNS_KNOWN.fullmatch(address):
        (area,) = written_areas(f"{columns[1]}:{columns[2] or columns[1]}", 0)
        found = names.flow(area._replace(sheet=sheet, rows=area.rows.nth(None)) for sheet in sheets)
        # "Q"&A1 may spell a name too.
        return found if has_sheet or columns[2] else Flow([found, *names.starting_with(columns[1])])
    return names.everything
