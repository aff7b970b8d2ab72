"""Trace all that reads a workbook's cells: formulas, conditional formats, lists, filters and pivot tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xindaya.formats.documents.office.formulas.areas import Area, Extent, Site, position, written_areas
from xindaya.formats.documents.office.formulas.dependencies import Dependencies, Need
from xindaya.formats.documents.office.formulas.flows import UNKNOWN_TEXT, CellText, Flow
from xindaya.formats.documents.office.formulas.references import ExcelTable, Names
from xindaya.formats.documents.office.formulas.syntax import Expression, Reference, parse, relative_form
from xindaya.formats.documents.office.formulas.tracing import Tracer
from xindaya.formats.xlsx import unescape_cell
from xindaya.formats.xml import Element, find, local_name

_WIDEST_LIST = 256
"""The most columns that a drop-down list is followed over. A wider one was applied to whole rows."""


class Sheet(NamedTuple):
    """A parsed worksheet, with its tables and the cells that hold text."""

    name: str
    root: Element
    tables: Sequence[Element]
    texts: Sequence[CellText]


@dataclass
class Formula:
    """A formula, with the neighbouring cells below that it was filled down to, or those of its array."""

    text: str
    site: Site
    cells: list[tuple[Element, int, int]]
    """The element, the row and the column of each cell."""
    is_array: bool = False
    flow: Flow = field(default_factory=Flow)


class Workbook:
    """The data-flow graph of a whole workbook, which is traced as it is made."""

    def __init__(self, root: Element, sheets: Sequence[Sheet], pivot_caches: Iterable[Element]) -> None:
        self.dependencies = Dependencies()
        self.names = Names([sheet.name for sheet in sheets], self.dependencies, self.trace)
        self.cells = [cell for sheet in sheets for cell in sheet.texts]
        """The cells that hold text, in order."""
        self.formulas: list[Formula] = []
        self._headers: list[Area] = []
        for index, sheet in enumerate(sheets):
            self._read_cells(index, sheet)
        for name in root.iterfind("{*}definedNames/{*}definedName"):
            self.names.define(name.get("name", ""), _integer(name, "localSheetId"), _parsed(name))
        for index, sheet in enumerate(sheets):
            for table in sheet.tables:
                self._read_table(index, table)
        self.names.trace_definitions()
        for formula in self.formulas:
            formula.flow.sources = [self.trace(parse(formula.text), formula.site)]
        for index, sheet in enumerate(sheets):
            self._read_conditional_formats(index, sheet.root)
            self._read_validations(index, sheet.root)
            for holder in (sheet.root, *sheet.tables):
                self._read_filter(index, holder)
        for cache in pivot_caches:
            self._read_pivot_cache(cache)

    def trace(self, expression: Expression, site: Site) -> Flow:
        """Return the flow of an expression. If it is too deep to trace, every text of the workbook stays."""
        try:
            return Tracer(self.names, site).trace(expression)
        except RecursionError:
            self.dependencies.require(Need.EXACT, self.names.everything)
            return UNKNOWN_TEXT

    def headers(self) -> set[Flow]:
        """Return the cells that name the columns of tables."""
        return {flow for area in self._headers for flow in self.names.cells.each_within(area)}

    def needs(self) -> dict[Flow, Need]:
        """Map each cell that anything depends on to what is needed of its text. Call this only once."""
        uses = self.dependencies
        needs = uses.needs()
        has_bracket = uses.has_bracket_in_literal or any("[" in flow.text for flow in needs)
        for header in self.headers():
            own = Need.EXACT if uses.has_indirect and has_bracket else Need.NOTHING
            needs[header] |= Need.DISTINCT | own
        return needs

    def _read_cells(self, index: int, sheet: Sheet) -> None:
        for cell in sheet.texts:
            self.names.cells.add(index, cell.column, cell.row, cell.row, cell)
        for formula in _formulas(index, sheet.root):
            self.formulas.append(formula)
            _, rows, columns = formula.site.area
            if formula.is_array:
                _, *covered = zip(*formula.cells, strict=True)
                rows, columns = (Extent(min(one), max(one)) for one in covered)
            for column in range(columns.first, columns.last + 1):
                self.names.cells.add(index, column, rows.first, rows.last, formula.flow)

    def _read_table(self, sheet: int, table: Element) -> None:
        names = [unescape_cell(column.get("name", "")) for column in table.iter("{*}tableColumn")]
        header_rows = _integer(table, "headerRowCount") != 0
        for area in written_areas(table.get("ref", ""), sheet):
            numbers = {name.casefold(): number for number, name in enumerate(names, 1)}
            name, totals = table.get("displayName", "").casefold(), _integer(table, "totalsRowCount") or 0
            self.names.tables[name] = ExcelTable(area, header_rows, totals, numbers)
            if header_rows:
                self._headers.append(area._replace(rows=area.rows.nth(1)))
            else:
                self.dependencies.literals.update(name.casefold() for name in names)
        if table.get("tableType", "worksheet") != "worksheet":
            # Its columns are named by a query or a schema.
            self.dependencies.keep_everywhere(names)

    def _sites(self, sheet: int, holder: Element) -> Iterator[tuple[Site, Flow]]:
        """Yield the areas that a rule applies to, each with the flow of its cells."""
        areas = written_areas(holder.get("sqref") or holder.findtext("{*}sqref") or "", sheet)
        if areas:
            # Programs disagree on the cell that the rule is written for, where there are several areas.
            first = areas[0].rows.first, areas[0].columns.first
            corner = min(one.rows.first for one in areas), min(one.columns.first for one in areas)
            for area in areas:
                yield from ((Site(area, *origin), self.names.flow([area])) for origin in {first, corner})

    def _read_conditional_formats(self, sheet: int, root: Element) -> None:
        for holder in _beside_cells(root, "conditionalFormatting"):
            sites = list(self._sites(sheet, holder))
            for rule in holder.iterchildren("{*}cfRule"):
                if rule.get("type") in ("duplicateValues", "uniqueValues"):
                    everywhere = Flow([cells for _, cells in sites])
                    self.dependencies.equal(everywhere, everywhere)
                operator = "=" if rule.get("operator") in ("equal", "notEqual") else "<"
                for expression in map(_parsed, rule.iterchildren("{*}formula", "{*}f")):
                    for site, cells in sites:
                        if rule.get("type") == "cellIs":
                            Tracer(self.names, site).compare(operator, cells, expression)
                        else:
                            self.dependencies.require(Need.TYPE, self.trace(expression, site))

    def _read_validations(self, sheet: int, root: Element) -> None:
        for holder in _beside_cells(root, "dataValidation"):
            for expression in map(_parsed, holder.iterchildren("{*}formula1", "{*}formula2")):
                for site, cells in self._sites(sheet, holder):
                    if holder.get("type") != "list":
                        self.dependencies.require(Need.TYPE, self.trace(expression, site))
                        continue
                    choices = self._choices(expression, site)
                    self.dependencies.equal(cells, choices)
                    _, rows, columns = site.area
                    for column in range(columns.first, columns.last + 1)[:_WIDEST_LIST]:
                        self.names.choices.add(sheet, column, rows.first, rows.last, choices)

    def _choices(self, expression: Expression, site: Site) -> Flow:
        if isinstance(expression, str):
            return Flow([Flow(text=choice.strip()) for choice in expression.split(",")])
        flow, names = self.trace(expression, site), self.names
        # A list that depends on another cell is a defined name, which INDIRECT puts together.
        return Flow(lambda: names.starting_with("") if names.everything in (flow, *flow.sources) else [flow])

    def _read_filter(self, sheet: int, holder: Element) -> None:
        if (filter := find(holder, "autoFilter")) is None:
            return
        for area in written_areas(filter.get("ref", ""), sheet):
            for column in filter.iterchildren("{*}filterColumn"):
                number = (_integer(column, "colId") or 0) + 1
                cells = self.names.flow([Area(sheet, area.rows, area.columns.nth(number))])
                tracer = Tracer(self.names, Site(area))
                for one in column.iter("{*}filter"):
                    tracer.compare("=", cells, one.get("val", ""))
                for one in column.iter("{*}customFilter"):
                    is_equality = one.get("operator", "equal") in ("equal", "notEqual")
                    tracer.match(cells, ("=" if is_equality else "<") + one.get("val", ""))

    def _read_pivot_cache(self, cache: Element) -> None:
        """Keep the texts by which a pivot table knows its fields and items, and which it shows in cells."""
        for one in cache.iter("{*}cacheField", "{*}s", "{*}slicerCacheDefinition"):
            texts = (unescape_cell(one.get(name, "")) for name in ("name", "v", "sourceName"))
            self.dependencies.keep_everywhere(texts)
        for source in cache.iter("{*}worksheetSource"):
            reference = Reference(source.get("sheet"), source.get("ref"), source.get("name"))
            if (reference.address or reference.name) and self.names.all_sheets:
                # Rows that are newer than the cache must not fall together when it is refreshed.
                cells = self.names.resolve(reference, Site(Area.of_cell(0, 1, 1)))
                for number, one in enumerate(cache.iter("{*}cacheField"), 1):
                    if one.find("{*}sharedItems/{*}s") is not None:
                        column = self.names.flow(area.part(None, number) for area in cells.areas)
                        self.dependencies.require(Need.DISTINCT, column)


def _formulas(sheet: int, root: Element) -> list[Formula]:
    """List the formulas of a sheet. Cells that one formula was filled down to count as one."""
    formulas: list[Formula] = []
    if root.find("{*}sheetData/*/*/{*}f") is None:
        return formulas
    shared: dict[str | None, tuple[str, int, int]] = {}
    above: dict[int, tuple[object, Formula]] = {}
    arrays: dict[int, tuple[int, Formula]] = {}
    for cell, row, column in located_cells(root):
        if (element := find(cell, "f")) is None:
            last_row, array = arrays.get(column, (0, None))
            if array and row <= last_row:
                array.cells.append((cell, row, column))
            continue
        text, origin_row, origin_column = unescape_cell(element.text or ""), row, column
        if element.get("t") == "shared":
            if text:
                shared[element.get("si")] = text, row, column
            text, origin_row, origin_column = shared.get(element.get("si"), ("", row, column))
        is_array = element.get("t") == "array"
        key = None if is_array else (relative_form(text, origin_row), origin_column)
        last_key, formula = above.get(column, (None, None))
        if formula and key and key == last_key and formula.site.area.rows.last == row - 1:
            area = formula.site.area
            formula.site = formula.site._replace(area=area._replace(rows=Extent(area.rows.first, row)))
            formula.cells.append((cell, row, column))
            continue
        site = Site(Area.of_cell(sheet, row, column), origin_row, origin_column)
        formulas.append(formula := Formula(text, site, [(cell, row, column)], is_array))
        above[column] = key, formula
        for area in written_areas(element.get("ref", "") if is_array else "", sheet):
            arrays |= dict.fromkeys(range(column, area.columns.last + 1), (area.rows.last, formula))
    return formulas


def _beside_cells(sheet: Element, name: str) -> Iterator[Element]:
    """Yield the elements of that name, those of Excel 2010's extensions too."""
    for child in sheet.iterchildren("*"):
        if local_name(child) != "sheetData":
            yield from child.iter(f"{{*}}{name}")


def _parsed(element: Element) -> Expression:
    return parse(unescape_cell(element.findtext("{*}f") or element.text or ""))


def _integer(element: Element, name: str) -> int | None:
    text = element.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else None


def located_cells(sheet: Element) -> Iterator[tuple[Element, int, int]]:
    """Yield each cell with its row and its column. One that has no address follows the one before."""
    row = 0
    for holder in sheet.iterfind("{*}sheetData/{*}row"):
        number = _integer(holder, "r")
        row, column = row + 1 if number is None else number, 0
        for cell in holder.iterchildren("{*}c"):
            row, column = position(cell.get("r", "")) or (row, column + 1)
            yield cell, row, column
