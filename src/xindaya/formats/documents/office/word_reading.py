"""A Word paragraph as nodes. Nothing in it is changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, plain_text
from xindaya.formats.documents.office.elements import children, find, is_positive, shape_of
from xindaya.formats.documents.office.runs import Format, Piece, Run, commonest, shown, tagged, with_kept_runs
from xindaya.formats.documents.office.third_languages import ThirdLanguages
from xindaya.formats.documents.office.word_styles import Styles, attribute, is_on
from xindaya.formats.xml import Element, local_name

_DEEPEST = 30
"""Of fields, links and controls within each other. What is deeper is kept whole."""
_PROPERTIES = frozenset("pPr rPr smartTagPr customXmlPr fldData".split())
_DROPPED = ("proofErr", "lastRenderedPageBreak", "softHyphen")
_WRAPPERS = frozenset("hyperlink ins moveTo smartTag customXml sdt fldSimple dir bdo".split())
_FIELD_CODES = ("fldChar", "instrText")
_TEXT_FIELDS = frozenset("HYPERLINK REF TOC INDEX STYLEREF TITLE FORMTEXT QUOTE".split())
"""Those whose result is the document's own text. The others give a number, a date, a name or a citation."""
_VALUE_CONTROLS = ("date", "checkbox", "citation", "equation")
_ATOM_TEXTS = {
    "br": "\n",
    "cr": "\n",
    "tab": "\t",
    "ptab": "\t",
    "oMath": "{0}",
    "pgNum": "{0}",
    "object": "{0}",
}
_UNSEEN = frozenset("lang noProof webHidden kern spacing bCs iCs szCs rtl cs snapToGrid rPrChange".split())


class Item(NamedTuple):
    element: Element
    run: Element | None = None
    """The run that it is in, if any."""

    @property
    def name(self) -> str:
        return local_name(self.element)


class Kept(NamedTuple):
    """The markup of an Atom."""

    items: Sequence[Item]
    is_field_edge: bool = False
    """Whether it is the start or the end of a field that goes on outside, as a table of contents does."""


class Wrapper(NamedTuple):
    """The markup of a link, a tracked insertion or a content control."""

    element: Element
    base: Format


class Field(NamedTuple):
    """The markup of a field's result."""

    head: Sequence[Item]
    end: Item
    base: Format


def content_of(container: Element) -> list[Element]:
    return [one for one in children(inside_of(container)) if local_name(one) not in _PROPERTIES]


def inside_of(container: Element) -> Element:
    return container if (inside := find(container, "sdtContent")) is None else inside


def field_kind(items: Sequence[Item]) -> str:
    """The first word of a field's code."""
    code = attribute(items[0].element, "instr") or "".join(
        item.element.text or "" for item in items if item.name == "instrText"
    )
    return "".join(code.upper().split()[:1])


def text_of(items: Sequence[Item]) -> str:
    return "".join(text.text or "" for item in items for text in item.element.iter("{*}t"))


def read_paragraph(
    paragraph: Element, styles: Styles, languages: ThirdLanguages, start: str = ""
) -> tuple[list[Node[Any]], Format]:
    """Its nodes, and the format of its plain text. `start` is the text of a drop capital before it."""
    return _Reader(paragraph, styles, languages).nodes(list(_items(paragraph)), 0, start)


def _items(container: Element) -> Iterator[Item]:
    for child in content_of(container):
        for item in (
            [Item(one, child) for one in content_of(child)] if local_name(child) == "r" else [Item(child)]
        ):
            # A phonetic guide goes with the words that it spelt.
            if (spelt := find(item.element, "rubyBase")) is not None:
                yield from _items(spelt)
            elif item.name not in _DROPPED:
                yield item


def _fields(items: Sequence[Item]) -> dict[int, tuple[int, int]]:
    """For each field that is whole here: from its first item, to the last of its code and to its end."""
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


class _Reader:
    def __init__(self, paragraph: Element, styles: Styles, languages: ThirdLanguages) -> None:
        self._paragraph, self._styles, self._languages = paragraph, styles, languages

    def nodes(self, items: Sequence[Item], depth: int, start: str = "") -> tuple[list[Node[Any]], Format]:
        pieces = with_kept_runs(_joined(self._pieces(items, depth)), self._languages.is_third)
        if start:
            pieces.insert(
                0, Run(start, next((one.format for one in pieces if isinstance(one, Run)), Format()))
            )
        base = commonest(
            pieces, next((one.markup.base for one in pieces if isinstance(one, PairedCode)), None)
        )
        return tagged(pieces, base), base

    def _pieces(self, items: Sequence[Item], depth: int) -> Iterator[Piece]:
        fields, at = _fields(items), 0
        while at < len(items):
            if at in fields:
                separator, end = fields[at]
                yield self._field(items[at : end + 1], separator - at + 1, depth)
                at = end + 1
            else:
                yield self._piece(items[at], depth)
                at += 1

    def _field(self, items: Sequence[Item], code_length: int, depth: int) -> Piece:
        head, result = items[:code_length], items[code_length:-1]
        if result and field_kind(head) in _TEXT_FIELDS and depth < _DEEPEST:
            nodes, base = self.nodes(result, depth + 1)
            if any(map(str.isalpha, plain_text(nodes))):
                return PairedCode(Field(head, items[-1], base), nodes)
        # A field with no result, such as an entry of the index, shows nothing.
        return StandaloneCode(Kept(items), shown(text_of(result)) if code_length < len(items) else "")

    def _piece(self, item: Item, depth: int) -> Piece:
        element, name, properties = item.element, item.name, find(item.run, "rPr")
        if name in _FIELD_CODES:
            return StandaloneCode(Kept([item], is_field_edge=True))
        if is_on(find(properties, "vanish")):
            return StandaloneCode(Kept([item]))
        if name in ("t", "noBreakHyphen"):
            text = (element.text or "") if name == "t" else "\u2011"
            if self._styles.is_code(find(properties, "rStyle")):
                return StandaloneCode(Kept([item]), text)
            is_blank_to_fill = len(text) > 2 and text.isspace() and find(properties, "u") is not None
            return (
                StandaloneCode(Kept([item]), "___")
                if is_blank_to_fill
                else Run(text, self._format(properties))
            )
        if name in _WRAPPERS:
            if depth >= _DEEPEST or _holds_a_value(item):
                return StandaloneCode(Kept([item]), shown(text_of([item])))
            nodes, base = self.nodes(list(_items(element)), depth + 1)
            return PairedCode(Wrapper(element, base), nodes) if nodes else StandaloneCode(Kept([item]))
        is_range = name.endswith(("Start", "End")) or name == "commentReference"
        return StandaloneCode(Kept([item]), _ATOM_TEXTS.get(name, ""), keeps_order=is_range)

    def _format(self, properties: Element | None) -> Format:
        return _format(properties, self._styles.symbol_font(properties, self._paragraph))


def _holds_a_value(item: Item) -> bool:
    if item.name == "fldSimple":
        return field_kind([item]) not in _TEXT_FIELDS
    return any(find(item.element, "sdtPr", kind) is not None for kind in _VALUE_CONTROLS)


def _joined(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Neighbouring runs of code as one atom, and likewise the pieces of a field's edge."""

    def kind(piece: Piece) -> str | None:
        if not isinstance(piece, StandaloneCode):
            return None
        is_code = piece.text and piece.markup.items[0].name in ("t", "noBreakHyphen")
        return "edge" if piece.markup.is_field_edge else "code" if is_code else None

    for name, group in groupby(pieces, kind):
        if name is None:
            yield from group
            continue
        atoms = [one for one in group if isinstance(one, StandaloneCode)]
        kept = Kept([item for one in atoms for item in one.markup.items], name == "edge")
        yield StandaloneCode(kept, shown(plain_text(atoms)) if name == "code" else "")


def _format(properties: Element | None, symbol_font: str | None) -> Format:
    if properties is None:
        return Format(symbol_font=symbol_font)
    fonts = find(properties, "rFonts")
    look: set[object] = {
        shape_of(one) for one in children(properties) if local_name(one) not in _UNSEEN and one is not fonts
    }
    if font := attribute(fonts, "asciiTheme") or attribute(fonts, "ascii"):
        look.add(font)
    height = attribute(find(properties, "position"))
    is_raised = attribute(find(properties, "vertAlign")) == "superscript" or is_positive(height)
    tags = (attribute(find(properties, "lang"), script) for script in ("val", "eastAsia", "bidi"))
    languages = tuple(filter(None, tags))
    return Format(
        frozenset(look), properties, is_raised=is_raised, symbol_font=symbol_font, languages=languages
    )
