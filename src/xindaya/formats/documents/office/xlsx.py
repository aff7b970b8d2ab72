"""Excel workbooks. Sheets keep their names, and formulas their results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial

from openpyxl.utils import get_column_letter

from xindaya.formats.documents.archive import Archive
from xindaya.formats.documents.base import Request
from xindaya.formats.documents.office.drawings import Drawings
from xindaya.formats.documents.office.elements import ensure, find, relationship_id, remove
from xindaya.formats.documents.office.excel_cells import Cell, CellStyles, located_cells
from xindaya.formats.documents.office.excel_room import Room
from xindaya.formats.documents.office.excel_strings import (
    add_header,
    add_string,
    has_own_fonts,
    set_string,
    shortened,
    string_text,
)
from xindaya.formats.documents.office.excel_tables import escape_attribute, follow_cells
from xindaya.formats.documents.office.formulas.areas import LAST_COLUMN, Area
from xindaya.formats.documents.office.formulas.flows import Flow
from xindaya.formats.documents.office.formulas.keys import Keys
from xindaya.formats.documents.office.formulas.references import Site
from xindaya.formats.documents.office.formulas.results import Results
from xindaya.formats.documents.office.formulas.syntax import parse, with_columns_renamed
from xindaya.formats.documents.office.formulas.workbook import Sheet, Workbook
from xindaya.formats.documents.office.package import OfficeDocument, Part
from xindaya.formats.documents.office.runs import Run, commonest
from xindaya.formats.xlsx import escape_cell, unescape_cell
from xindaya.formats.xml import Element, local_name
from xindaya.text.words import CJK_CHARACTER, LETTER

_FORMULAS = "f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula".split()
# The longest that Excel opens, by [MS-OI29500] 2.1.613.
_PROMPTS = {"promptTitle": 32, "prompt": 255, "errorTitle": 32, "error": 224, "tooltip": 255}
_AFTER_CALCULATION = (
    "oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr "
    "webPublishObjects extLst"
).split()
_PLACES_SHOWN = 5


class Xlsx(OfficeDocument):
    def __init__(self, request: Request, archive: Archive | None = None) -> None:
        super().__init__(request, "workbook", archive)
        relationships = self.relationships(self.main.name)
        parts = {
            relationships[key].target: sheet.get("name", "")
            for sheet in self.main.root.iterfind("{*}sheets/{*}sheet")
            if (key := relationship_id(sheet)) in relationships
        }
        self._drawings = Drawings(self)
        self._styles = CellStyles(next((part.root for part in self.related(self.main.name, "styles")), None))
        self._shared = [
            string
            for part in self.related(self.main.name, "sharedStrings")
            for string in part.root.iterchildren("{*}si")
        ]
        shared = {str(index): (string, string_text(string)) for index, string in enumerate(self._shared)}
        self._sheets = [self._sheet(part, name, shared) for part, name in parts.items()]
        caches = (part.root for part in self.related(self.main.name, "pivotCacheDefinition", "slicerCache"))
        self._workbook = Workbook(self.main.root, self._sheets, caches)
        self._symbols = {
            self._workbook.texts[cell.element] for _, cell in self._cells() if self._is_symbol(cell)
        }
        self._keys = Keys(self._workbook, self._symbols)
        self._translations: dict[Element, list[Run]] = {}
        kept, added = self._symbols if request.target is None else self._keys.kept, set()
        for part, sheet in zip(parts, self._sheets, strict=True):
            for cell in sheet.texts:
                is_kept = self._workbook.texts[cell.element] in kept
                if cell.string not in added and not is_kept:
                    added.add(cell.string)
                    receive = partial(self._translations.__setitem__, cell.string)
                    add_string(self, cell.string, _place(sheet, cell), receive, is_echo=True)
            self._read_beside_cells(self.part(part), sheet.name)
        self.add_title()

    def _sheet(self, part: str, name: str, shared: Mapping[str, tuple[Element, str]]) -> Sheet:
        root, texts = self.part(part).root, []
        for cell, row, column in located_cells(root):
            found = None
            if cell.get("t") == "s":
                found = shared.get((cell.findtext("{*}v") or "").strip())
            elif cell.get("t") != "n" and (string := find(cell, "is")) is not None:
                found = string, string_text(string)
            if found and find(cell, "f") is None:
                texts.append(Cell(cell, row, column, *found))
        return Sheet(name, root, [table.root for table in self.related(part, "table")], texts)

    def _is_symbol(self, cell: Cell) -> bool:
        """Whether a cell holds a picture, or a single letter such as the x that ticks a box."""
        text = cell.text.strip()
        if len(text) == 1 and text.isascii():
            return True
        is_in_font = self._styles.has_symbol_font(cell.element) and not has_own_fonts(cell.string)
        return is_in_font and not CJK_CHARACTER.search(text)

    def _cells(self) -> Iterator[tuple[Sheet, Cell]]:
        return ((sheet, cell) for sheet in self._sheets for cell in sheet.texts)

    def _formulas(self) -> Iterator[Element]:
        for root in (self.main.root, *(one for sheet in self._sheets for one in (sheet.root, *sheet.tables))):
            yield from (one for one in root.iter(*(f"{{*}}{name}" for name in _FORMULAS)) if one.text)

    def _read_beside_cells(self, sheet: Part, name: str) -> None:
        for part in self.unread(sheet.name, "comments", "threadedComment"):
            for text in part.root.iter("{*}text"):
                comment = next(text.iterancestors())
                place = f"{name}!{comment.get('ref')}, comment"
                if local_name(comment) == "comment":
                    add_string(self, text, place, partial(set_string, text))
                else:
                    self.add_plain(text.text, place, partial(_set_threaded_comment, comment, text))
        self._drawings.read_inner_parts(sheet, name)
        for header in sheet.root.iterfind("{*}headerFooter/*"):
            add_header(self, header, f"{name}, {'header' if 'Header' in local_name(header) else 'footer'}")
        for holder in sheet.root.iter("{*}dataValidation", "{*}hyperlink"):
            cells = holder.get("sqref") or holder.get("ref") or holder.findtext("{*}sqref")
            for prompt in _PROMPTS:
                original = unescape_cell(holder.get(prompt, ""))
                self.add_plain(
                    original, f"{name}!{cells}, prompt", partial(_set_prompt, holder, prompt), is_echo=True
                )

    def finish(self, source: str | None) -> None:
        self._drawings.finish()
        texts = {string: "".join(run.text for run in runs) for string, runs in self._translations.items()}
        flows = self._workbook.texts
        offered: dict[Flow, str] = {
            flows[cell.element]: texts[cell.string]
            for _, cell in self._cells()
            if cell.string in texts and flows[cell.element] not in self._keys.kept
        }
        changes = self._keys.choose(offered)
        self._report_kept((self._keys.kept - self._symbols) | (offered.keys() - changes.keys()))
        if not changes:
            return
        self._write_strings(changes)
        self._refresh_copies(changes)
        names: dict[str, str] = {}
        for sheet in self._sheets:
            own = [(cell, text) for cell in sheet.texts if (text := changes.get(flows[cell.element]))]
            Room(sheet.root, self._styles).restyle(
                own, is_bilingual=self.request.bilingual, is_made_horizontal=self.is_made_horizontal
            )
            by_place = {(cell.row, cell.column): text for cell, text in own}
            names.update(pair for table in sheet.tables for pair in follow_cells(table, by_place))
        for formula in self._formulas() if names else ():
            if "[" in (text := unescape_cell(formula.text or "")):
                formula.text = escape_cell(with_columns_renamed(text, names))

    def _report_kept(self, kept: set[Flow]) -> None:
        places = [
            _place(sheet, cell)
            for sheet, cell in self._cells()
            if self._workbook.texts[cell.element] in kept and LETTER.search(cell.text)
        ]
        if places:
            more = f" and {len(places) - _PLACES_SHOWN:,} more" if places[_PLACES_SHOWN:] else ""
            message = "Left untranslated, since a formula, a list, a filter or a pivot table depends on it."
            self.notices.append((", ".join(places[:_PLACES_SHOWN]) + more, message))

    def _write_strings(self, changes: Mapping[Flow, str]) -> None:
        """Write the new texts. Cells that shared a string, and now differ, get copies of it."""
        sharers: dict[Element, dict[str | None, list[Cell]]] = defaultdict(lambda: defaultdict(list))
        for _, cell in self._cells():
            sharers[cell.string][changes.get(self._workbook.texts[cell.element])].append(cell)
        for string, by_text in sharers.items():
            is_taken = None in by_text
            for text, cells in by_text.items():
                if text is not None:
                    runs = self._translations.get(string, [])
                    if "".join(run.text for run in runs) != text:
                        runs = [Run(text, commonest(runs))]
                    set_string(self._copy(string, cells) if is_taken else string, runs)
                    is_taken = True

    def _copy(self, string: Element, cells: list[Cell]) -> Element:
        for cell in cells:
            ensure(cell.element, "v").text = str(len(self._shared))
        self._shared[-1].addnext(copy := deepcopy(string))
        self._shared.append(copy)
        if (table := copy.getparent()) is not None and table.get("uniqueCount"):
            table.set("uniqueCount", str(len(self._shared)))
        return copy

    def _refresh_copies(self, changes: Mapping[Flow, str]) -> None:
        """Formulas and charts save the texts that they last took from cells."""
        results = Results(self._workbook, changes)
        results.renew()
        for cache, labels in self._drawings.chart_data.items():
            source = cache.getparent()
            reference = parse("" if source is None else source.findtext("{*}f") or "")
            flow = self._workbook.trace(reference, Site(Area.of_cell(0, 1, 1)))
            new = results.changes_in([area for one in (flow, *flow.sources) for area in one.areas])
            for label in labels:
                if text := new.get(unescape_cell(label.text or "")):
                    label.text = escape_cell(text)
        if self._workbook.formulas:
            ensure(self.main.root, "calcPr", _AFTER_CALCULATION).set("fullCalcOnLoad", "1")


def _place(sheet: Sheet, cell: Cell) -> str:
    return f"{sheet.name}!{get_column_letter(min(cell.column, LAST_COLUMN))}{cell.row}"


def _set_prompt(holder: Element, name: str, text: str) -> None:
    holder.set(name, escape_attribute(shortened(text, _PROMPTS[name])))


def _set_threaded_comment(comment: Element, element: Element, text: str) -> None:
    # Mentions of people point into the old text.
    if not text.startswith(element.text or ""):
        remove(comment, "mentions")
    element.text = text
