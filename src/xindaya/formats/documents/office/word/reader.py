"""Read a Word paragraph as a fragment's nodes, without changing it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xindaya.formats.documents.inline import PairedCode, StandaloneCode, plain_text
from xindaya.formats.documents.office.ooxml import runs
from xindaya.formats.documents.office.ooxml.elements import canonical, is_positive
from xindaya.formats.documents.office.ooxml.languages import ThirdLanguages
from xindaya.formats.documents.office.ooxml.package import Nodes
from xindaya.formats.documents.office.ooxml.runs import Piece, Run, RunFormat, shown
from xindaya.formats.documents.office.word.styles import WordStyles, attribute, is_on
from xindaya.formats.xml import Element, children, find, local_name

_DEEPEST = 30
"""How deep fields, links and content controls may nest. Anything deeper is kept whole."""
_PROPERTIES = frozenset("pPr rPr smartTagPr customXmlPr fldData".split())
_DROPPED = ("proofErr", "lastRenderedPageBreak", "softHyphen")
_WRAPPERS = frozenset("hyperlink ins moveTo smartTag customXml sdt fldSimple dir bdo".split())
_FIELD_CODES = ("fldChar", "instrText")
_TEXT_FIELDS = frozenset("HYPERLINK REF TOC INDEX STYLEREF TITLE FORMTEXT QUOTE".split())
"""Fields whose result is the document's own text. Others give a number, a date, a name or a citation."""
_VALUE_CONTROLS = ("date", "checkbox", "citation", "equation")
# What the engine sees in place of these elements.
_SHOWN = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "oMath": "{0}", "pgNum": "{0}", "object": "{0}"}
_UNSEEN = frozenset("lang noProof webHidden kern spacing bCs iCs szCs rtl cs snapToGrid rPrChange".split())


class RunItem(NamedTuple):
    """One element of a paragraph's content, such as a text, a tab or a link."""

    element: Element
    run: Element | None = None
    """The run that holds the element, if any."""

    @property
    def name(self) -> str:
        return local_name(self.element)


class Verbatim(NamedTuple):
    """The markup of a standalone code: items that are written back as they are."""

    items: Sequence[RunItem]
    is_field_edge: bool = False
    """Whether it is the start or the end of a field that goes on outside, as a table of contents does."""


class Wrapper(NamedTuple):
    """The markup of a paired code for a link, a tracked insertion or a content control."""

    element: Element
    base: RunFormat


class Field(NamedTuple):
    """The markup of a paired code around a field's result: the items before the result, and the one after."""

    head: Sequence[RunItem]
    end: RunItem
    base: RunFormat


def content_of(container: Element) -> list[Element]:
    """List the children of a paragraph, a run or a wrapper, without its properties."""
    return [one for one in children(inside_of(container)) if local_name(one) not in _PROPERTIES]


def inside_of(container: Element) -> Element:
    """Return the element that holds a container's content, which for a content control is `sdtContent`."""
    return container if (inside := find(container, "sdtContent")) is None else inside


def field_kind(items: Sequence[RunItem]) -> str:
    """Return the first word of a field's code, in capitals, such as `PAGEREF`."""
    code = attribute(items[0].element, "instr") or "".join(
        item.element.text or "" for item in items if item.name == "instrText"
    )
    return "".join(code.upper().split()[:1])


def text_of(items: Sequence[RunItem]) -> str:
    """Return all the text in the items."""
    return "".join(text.text or "" for item in items for text in item.element.iter("{*}t"))


def _items(container: Element) -> Iterator[RunItem]:
    for child in content_of(container):
        is_run = local_name(child) == "r"
        for item in [RunItem(one, child) for one in content_of(child)] if is_run else [RunItem(child)]:
            # A phonetic guide (ruby) is dropped, since it belongs to the source's words.
            if (spelt := find(item.element, "rubyBase")) is not None:
                yield from _items(spelt)
            elif item.name not in _DROPPED:
                yield item


def _fields(items: Sequence[RunItem]) -> dict[int, tuple[int, int]]:
    """Map the index at which each complete field begins to those of its separator and its end.

    A field that has no result has its end for both.
    """
    fields: dict[int, tuple[int, int]] = {}
    unfinished: list[list[int]] = []
    for at, item in enumerate(items):
        kind = attribute(item.element, "fldCharType")
        if kind == "begin":
            unfinished.append([at])
        elif kind and unfinished:
            unfinished[-1].append(at)
            if kind == "end":
                begin, separator, *_ = unfinished.pop()
                fields[begin] = separator, at
    return fields


class ParagraphReader:
    """A reader of one paragraph, which turns its formatting, fields, links and objects into inline codes."""

    def __init__(self, paragraph: Element, styles: WordStyles, languages: ThirdLanguages) -> None:
        self._paragraph, self._styles, self._languages = paragraph, styles, languages

    def read(self, start: str) -> tuple[Nodes, RunFormat]:
        """Return the nodes, and the format of the plain text. `start` is the text of a drop capital."""
        return self._nodes(list(_items(self._paragraph)), 0, start)

    def _nodes(self, items: Sequence[RunItem], depth: int, start: str = "") -> tuple[Nodes, RunFormat]:
        pieces = runs.protect(_joined(self._pieces(items, depth)), self._languages.is_third)
        if start:
            first = next((one.format for one in pieces if isinstance(one, Run)), RunFormat())
            pieces.insert(0, Run(start, first))
        inner_base = next((one.markup.base for one in pieces if isinstance(one, PairedCode)), None)
        base = runs.base_format(pieces, inner_base)
        return runs.to_nodes(pieces, base), base

    def _pieces(self, items: Sequence[RunItem], depth: int) -> Iterator[Piece]:
        fields, at = _fields(items), 0
        while at < len(items):
            if at in fields:
                separator, end = fields[at]
                yield self._field(items[at : end + 1], separator - at + 1, depth)
                at = end + 1
            else:
                yield self._piece(items[at], depth)
                at += 1

    def _field(self, items: Sequence[RunItem], code_length: int, depth: int) -> Piece:
        head, result = items[:code_length], items[code_length:-1]
        if result and field_kind(head) in _TEXT_FIELDS and depth < _DEEPEST:
            nodes, base = self._nodes(result, depth + 1)
            if any(map(str.isalpha, plain_text(nodes))):
                return PairedCode(Field(head, items[-1], base), nodes)
        # A field with no result, such as an entry of the index, shows nothing.
        return StandaloneCode(Verbatim(items), shown(text_of(result)) if code_length < len(items) else "")

    def _piece(self, item: RunItem, depth: int) -> Piece:
        element, name, properties = item.element, item.name, find(item.run, "rPr")
        if name in _FIELD_CODES:
            return StandaloneCode(Verbatim([item], is_field_edge=True))
        if is_on(find(properties, "vanish")):
            return StandaloneCode(Verbatim([item]))
        if name in ("t", "noBreakHyphen"):
            text = (element.text or "") if name == "t" else "\u2011"
            if self._styles.is_code(find(properties, "rStyle")):
                return StandaloneCode(Verbatim([item]), text)
            # Underlined spaces are a blank to fill in.
            if len(text) > 2 and text.isspace() and find(properties, "u") is not None:
                return StandaloneCode(Verbatim([item]), "___")
            return Run(text, _format(properties, self._styles.symbol_font(properties, self._paragraph)))
        if name in _WRAPPERS:
            if depth >= _DEEPEST or _holds_a_value(item):
                return StandaloneCode(Verbatim([item]), shown(text_of([item])))
            nodes, base = self._nodes(list(_items(element)), depth + 1)
            return PairedCode(Wrapper(element, base), nodes) if nodes else StandaloneCode(Verbatim([item]))
        is_range = name.endswith(("Start", "End")) or name == "commentReference"
        return StandaloneCode(Verbatim([item]), _SHOWN.get(name, ""), keeps_order=is_range)


def _holds_a_value(item: RunItem) -> bool:
    if item.name == "fldSimple":
        return field_kind([item]) not in _TEXT_FIELDS
    return any(find(item.element, "sdtPr", kind) is not None for kind in _VALUE_CONTROLS)


def _joined(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Join neighbouring runs in a code style into one standalone code, and likewise a field's edge."""

    def kind(piece: Piece) -> str | None:
        if not isinstance(piece, StandaloneCode):
            return None
        is_code = piece.text and piece.markup.items[0].name in ("t", "noBreakHyphen")
        return "edge" if piece.markup.is_field_edge else "code" if is_code else None

    for name, group in groupby(pieces, kind):
        if name is None:
            yield from group
            continue
        codes = [one for one in group if isinstance(one, StandaloneCode)]
        kept = Verbatim([item for one in codes for item in one.markup.items], name == "edge")
        yield StandaloneCode(kept, shown(plain_text(codes)) if name == "code" else "")


def _format(properties: Element | None, font: str | None) -> RunFormat:
    if properties is None:
        return RunFormat(symbol_font=font)
    fonts = find(properties, "rFonts")
    look: set[object] = {
        canonical(one) for one in children(properties) if local_name(one) not in _UNSEEN and one is not fonts
    }
    if typeface := attribute(fonts, "asciiTheme") or attribute(fonts, "ascii"):
        look.add(typeface)
    height = attribute(find(properties, "position"))
    is_raised = attribute(find(properties, "vertAlign")) == "superscript" or is_positive(height)
    tags = (attribute(find(properties, "lang"), script) for script in ("val", "eastAsia", "bidi"))
    languages = tuple(filter(None, tags))
    return RunFormat(frozenset(look), properties, is_raised=is_raised, symbol_font=font, languages=languages)
