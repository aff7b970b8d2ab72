"""The filter for Excel workbooks. Sheets keep their names, and formulas their results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial

from openpyxl.utils import get_column_letter

from xindaya.formats.documents.archive import Archive
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.office.excel.layout import CellStyles, SheetLayout
from xindaya.formats.documents.office.excel.skeleton import workbook_skeleton
from xindaya.formats.documents.office.excel.strings import add_header, read_string, set_string, string_text
from xindaya.formats.documents.office.formulas.areas import LAST_COLUMN, Area, Site, written_areas
from xindaya.formats.documents.office.formulas.flows import CellText, Flow
from xindaya.formats.documents.office.formulas.keys import LookupKeys
from xindaya.formats.documents.office.formulas.results import CachedResults
from xindaya.formats.documents.office.formulas.syntax import parse, with_columns_renamed
from xindaya.formats.documents.office.formulas.workbook import Sheet, Workbook, located_cells
from xindaya.formats.documents.office.ooxml.drawings import Drawings
from xindaya.formats.documents.office.ooxml.elements import ensure, remove
from xindaya.formats.documents.office.ooxml.package import OfficeDocument, XmlPart
from xindaya.formats.documents.office.ooxml.runs import Run, base_format
from xindaya.formats.xlsx import escape_cell, excel_length, truncated, unescape_cell
from xindaya.formats.xml import Element, children, find, get, local_name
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
    """A workbook. Cells that have the same text share one unit, whose key is the first one's address."""

    def __init__(self, request: DocumentInput, archive: Archive | None = None) -> None:
        super().__init__(request, "workbook", archive)
        parts = self.listed("{*}sheets/{*}sheet")
        self._drawings = Drawings(self)
        self._styles = CellStyles(self.root_of("styles"))
        self._shared = children(self.root_of("sharedStrings"), "si")
        shared = {str(index): (string, string_text(string)) for index, string in enumerate(self._shared)}
        self._sheets = [self._sheet(part, entry.get("name", ""), shared) for part, entry in parts.items()]
        caches = (part.root for part in self.related(self.main.name, "pivotCacheDefinition", "slicerCache"))
        self._workbook = Workbook(self.main.root, self._sheets, caches)
        self._symbols = set(filter(self._is_symbol, self._workbook.cells))
        self._keys = LookupKeys(self._workbook, self._symbols)
        self._translations: dict[Element, list[Run]] = {}
        """The new runs of each string element."""
        kept, added = self._symbols if request.target is None else self._keys.kept, set()
        for part, sheet in zip(parts, self._sheets, strict=True):
            self.scope, notes = sheet.name, self._notes(part)
            for cell in sheet.texts:
                if cell.string not in added and cell not in kept:
                    added.add(cell.string)
                    self._add_cell(cell, f"{sheet.name}!{_address(cell)}", notes.get(_address(cell), ""))
            self._read_beside_cells(self.part(part), sheet.name)
        self.add_title()

    def _notes(self, sheet: str) -> dict[str | None, str]:
        """Map addresses to their cells' comments. A thread's first replaces its copy for older programs."""
        parts = self.related(sheet, "comments", "threadedComment")
        texts = (text for part in parts for text in reversed(list(part.root.iter("{*}text"))))
        return {get(text.getparent(), "ref"): string_text(text) or text.text or "" for text in texts}

    def _add_cell(self, cell: CellText, place: str, note: str) -> None:
        receive = partial(self._translations.__setitem__, cell.string)
        fragment, write = read_string(self, cell.string, place, receive)
        fragment.key, fragment.kind, fragment.note = place, "cell", note
        self.add(fragment, write, is_copy=True)

    def _sheet(self, part: str, name: str, shared: Mapping[str, tuple[Element, str]]) -> Sheet:
        root, texts = self.part(part).root, []
        for cell, row, column in located_cells(root):
            found = None
            if cell.get("t") == "s":
                found = shared.get((cell.findtext("{*}v") or "").strip())
            elif cell.get("t") != "n" and (string := find(cell, "is")) is not None:
                found = string, string_text(string)
            if found and find(cell, "f") is None:
                texts.append(CellText(cell, row, column, *found))
        return Sheet(name, root, [table.root for table in self.related(part, "table")], texts)

    def _is_symbol(self, cell: CellText) -> bool:
        """Tell whether a cell holds a picture, or a single letter such as the x that ticks a box."""
        text = cell.text.strip()
        if len(text) == 1 and text.isascii():
            return True
        if not self._styles.has_symbol_font(cell.element) or CJK_CHARACTER.search(text):
            return False
        # A run may name a font of its own.
        return cell.string.find("{*}r/{*}rPr/{*}rFont") is None

    def _formulas(self) -> Iterator[Element]:
        for root in (self.main.root, *(one for sheet in self._sheets for one in (sheet.root, *sheet.tables))):
            yield from (one for one in root.iter(*(f"{{*}}{name}" for name in _FORMULAS)) if one.text)

    def _read_beside_cells(self, sheet: XmlPart, name: str) -> None:
        for part in self.unread(sheet.name, "comments", "threadedComment"):
            for text in part.root.iter("{*}text"):
                comment = next(text.iterancestors())
                place = f"{name}!{comment.get('ref')}, comment"
                if local_name(comment) == "comment":
                    self.add(*read_string(self, text, place, partial(set_string, text)))
                else:
                    self.add_label(text.text, place, partial(_set_thread, comment, text), is_copy=False)
        self._drawings.read_inner_parts(sheet, name)
        for header in sheet.root.iterfind("{*}headerFooter/*"):
            edge = "header" if "Header" in local_name(header) else "footer"
            add_header(self, header, f"{name}, {edge}")
        for holder in sheet.root.iter("{*}dataValidation", "{*}hyperlink"):
            cells = holder.get("sqref") or holder.get("ref") or holder.findtext("{*}sqref")
            for prompt in _PROMPTS:
                original = unescape_cell(holder.get(prompt, ""))
                self.add_label(original, f"{name}!{cells}, prompt", partial(_set_prompt, holder, prompt))

    def skeleton(self) -> str:
        return workbook_skeleton(self) or super().skeleton()

    def finish(self, source: str | None) -> None:
        self._drawings.finish()
        texts = {string: "".join(run.text for run in runs) for string, runs in self._translations.items()}
        free = (cell for cell in self._workbook.cells if cell not in self._keys.kept)
        offered: dict[Flow, str] = {cell: texts[cell.string] for cell in free if cell.string in texts}
        changes = self._keys.choose(offered)
        self._report_kept((self._keys.kept - self._symbols) | (offered.keys() - changes.keys()))
        if not changes:
            return
        self._write_strings(changes)
        self._refresh_copies(changes)
        names: dict[str, str] = {}
        for sheet in self._sheets:
            own = [(cell, text) for cell in sheet.texts if (text := changes.get(cell))]
            SheetLayout(sheet.root, self._styles).restyle(own, self)
            by_place = {(cell.row, cell.column): text for cell, text in own}
            names.update(pair for table in sheet.tables for pair in _follow_cells(table, by_place))
        for formula in self._formulas() if names else ():
            if "[" in (text := unescape_cell(formula.text or "")):
                formula.text = escape_cell(with_columns_renamed(text, names))

    def _report_kept(self, kept: set[Flow]) -> None:
        cells = ((sheet.name, cell) for sheet in self._sheets for cell in sheet.texts if cell in kept)
        places = [f"{name}!{_address(cell)}" for name, cell in cells if LETTER.search(cell.text)]
        if places:
            more = f" and {len(places) - _PLACES_SHOWN:,} more" if places[_PLACES_SHOWN:] else ""
            message = "Left untranslated, since a formula, a list, a filter or a pivot table depends on it."
            self.notices.append((", ".join(places[:_PLACES_SHOWN]) + more, message))

    def _write_strings(self, changes: Mapping[Flow, str]) -> None:
        """Write the new texts. Cells that shared a string, and now differ, get copies of it."""
        sharers: dict[Element, dict[str | None, list[CellText]]] = defaultdict(lambda: defaultdict(list))
        for cell in self._workbook.cells:
            sharers[cell.string][changes.get(cell)].append(cell)
        for string, by_text in sharers.items():
            is_taken = None in by_text
            for text, cells in by_text.items():
                if text is not None:
                    runs = self._translations.get(string, [])
                    if "".join(run.text for run in runs) != text:
                        runs = [Run(text, base_format(runs))]
                    set_string(self._copy(string, cells) if is_taken else string, runs)
                    is_taken = True

    def _copy(self, string: Element, cells: list[CellText]) -> Element:
        for cell in cells:
            ensure(cell.element, "v").text = str(len(self._shared))
        self._shared[-1].addnext(copy := deepcopy(string))
        self._shared.append(copy)
        if (table := copy.getparent()) is not None and table.get("uniqueCount"):
            table.set("uniqueCount", str(len(self._shared)))
        return copy

    def _refresh_copies(self, changes: Mapping[Flow, str]) -> None:
        """Update the texts that formulas and charts have cached from cells."""
        results = CachedResults(self._workbook, changes)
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


def _address(cell: CellText) -> str:
    return f"{get_column_letter(min(cell.column, LAST_COLUMN))}{cell.row}"


def _set_prompt(holder: Element, name: str, text: str) -> None:
    if excel_length(text) > _PROMPTS[name]:
        text = truncated(text, _PROMPTS[name] - 1) + "…"
    holder.set(name, _escape_attribute(text))


def _set_thread(comment: Element, element: Element, text: str) -> None:
    # Mentions of people point into the old text.
    if not text.startswith(element.text or ""):
        remove(comment, "mentions")
    element.text = text


def _follow_cells(table: Element, changes: Mapping[tuple[int, int], str]) -> Iterator[tuple[str, str]]:
    """Give a table the new texts of its header and its row of totals. `changes` is by row and column.

    Yield the old name, case-folded, and the new name of each renamed column. A column is named in three
    places that must agree: its table's part, its header cell and formulas.
    """
    for _, rows, columns in written_areas(table.get("ref", ""), 0):
        for number, column in enumerate(table.iter("{*}tableColumn"), columns.first):
            if table.get("headerRowCount") != "0" and (name := changes.get((rows.first, number))):
                yield unescape_cell(column.get("name", "")).casefold(), name
                column.set("name", _escape_attribute(name))
            has_label = table.get("totalsRowCount", "0") != "0" and column.get("totalsRowLabel")
            if has_label and (label := changes.get((rows.last, number))):
                column.set("totalsRowLabel", _escape_attribute(label))


def _escape_attribute(text: str) -> str:
    return escape_cell(text).replace("\n", "_x000a_").replace("\t", "_x0009_")
