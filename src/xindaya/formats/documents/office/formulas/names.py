"""The sheets, tables and defined names of a workbook, and the flows that references to them have."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from xindaya.formats.documents.office.formulas.areas import ALL_COLUMNS, ALL_ROWS, Area
from xindaya.formats.documents.office.formulas.dependencies import Dependencies
from xindaya.formats.documents.office.formulas.flows import UNKNOWN_TEXT, Flow, Grid
from xindaya.formats.documents.office.formulas.references import Site, Table, area_at
from xindaya.formats.documents.office.formulas.syntax import Expression, Reference, specifiers, unescaped

_OTHER_WORKBOOK = re.compile(r"\[(?!0\])")
_DEEPEST_NAME = 4
"""Of names that are resolved within each other. A deeper one is resolved later, and gives no areas."""
_ANY_SHEET = -1


class Names:
    def __init__(
        self, sheets: Sequence[str], dependencies: Dependencies, trace: Callable[[Expression, Site], Flow]
    ) -> None:
        self.dependencies, self._trace = dependencies, trace
        self._sheets = {name.casefold(): index for index, name in enumerate(sheets)}
        self.all_sheets = range(len(sheets))
        self.cells = Grid()
        """Texts and formulas."""
        self.choices = Grid()
        """The drop-down lists of cells, since a cell may be given any text of its list."""
        self.tables: dict[str, Table] = {}
        self._defined: dict[str, dict[int | None, Flow]] = {}
        self._untraced: dict[tuple[str, int | None], Expression] = {}
        self._flows: dict[tuple[Area, ...], Flow] = {}
        self._depth = 0
        self.everything = self.flow(
            Area(sheet, ALL_ROWS, ALL_COLUMNS).part(None, None) for sheet in self.all_sheets
        )

    def define(self, name: str, sheet: int | None, expression: Expression) -> None:
        """Add a name of one sheet, or with None of the whole workbook."""
        self._defined.setdefault(name.casefold(), {})[sheet] = Flow()
        self._untraced[name.casefold(), sheet] = expression

    def trace_definitions(self) -> None:
        for name, scope in list(self._untraced):
            self._named(name, scope)

    def flow(self, areas: Iterable[Area]) -> Flow:
        if (key := tuple(areas)) not in self._flows:
            grids = (self.cells, self.choices)
            self._flows[key] = Flow(
                lambda: chain.from_iterable(grid.within(area) for area in key for grid in grids), areas=key
            )
        return self._flows[key]

    def resolve(self, reference: Reference, site: Site) -> Flow:
        if reference.sheet and _OTHER_WORKBOOK.search(reference.sheet):
            # Its tables keep their names, so ours that are named alike must too.
            self.dependencies.keep_everywhere(map(unescaped, specifiers(reference.columns or "")))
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
        is_ours = not _OTHER_WORKBOOK.search(reference.sheet or "")
        return [
            area._replace(sheet=sheet) for sheet in self.sheets_of(reference.sheet, site) if area and is_ours
        ]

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
        tables = [
            self.flow([table.part("")]) for name, table in self.tables.items() if name.startswith(start)
        ]
        return tables + [
            flow for name in self._defined if name.startswith(start) for flow in self.defined(name)
        ]

    def _named(self, name: str, scope: int | None) -> Flow:
        scopes = self._defined[name]
        if (name, scope) in self._untraced and self._depth < _DEEPEST_NAME:
            # A relative reference in a name moves with the cell that uses it, which may be any.
            site = Site(Area(_ANY_SHEET if scope is None else scope, ALL_ROWS, ALL_COLUMNS))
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
