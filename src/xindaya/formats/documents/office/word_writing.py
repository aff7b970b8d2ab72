"""A translation into its Word paragraph, or into a new paragraph after it."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import groupby
from typing import Any

import regex

from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode
from xindaya.formats.documents.office.elements import ensure, find, new, new_text, remove
from xindaya.formats.documents.office.locales import Locale
from xindaya.formats.documents.office.runs import Format, Run, untagged
from xindaya.formats.documents.office.word_languages import ensure_in_paragraph, mark_direction, mark_run
from xindaya.formats.documents.office.word_reading import (
    Field,
    Item,
    Kept,
    content_of,
    field_kind,
    inside_of,
    text_of,
)
from xindaya.formats.documents.office.word_styles import Styles, attribute, is_on, set_attribute
from xindaya.formats.xml import Element, local_name

_LIVE_FIELDS = frozenset("HYPERLINK PAGE NUMPAGES SECTIONPAGES PAGEREF DATE TIME".split())
"""Those that may stand twice. A second SEQ would count a figure twice, so its copy is plain text."""
_COPIED = frozenset("t tab ptab br cr sym noBreakHyphen pgNum fldChar instrText fldSimple oMath".split())
_FIRST_LETTER = regex.compile(r"\s*\p{P}*\X")
_UNIQUE = ("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd", "commentReference")


class Replacement:
    """What is kept is moved and not copied, since a text box in it has paragraphs of its own to write."""

    _runs_name_their_language = False

    def __init__(self, paragraph: Element, locale: Locale, original: Sequence[Node[Any]]) -> None:
        self._paragraph, self._locale, self._original = paragraph, locale, original
        self._field_edges = _field_edges(original)

    def write(self, nodes: Iterable[Node[Any]], base: Format) -> None:
        self._fill(self._paragraph, nodes, base)
        mark_direction(self._paragraph, self._locale)
        for control in self._paragraph.iterancestors("{*}sdt"):
            _unbind(control)

    def _fill(self, container: Element, nodes: Iterable[Node[Any]], base: Format) -> None:
        inside = inside_of(container)
        for old in content_of(container):
            inside.remove(old)
        inside.extend(list(self._elements(nodes, base)))

    def _elements(self, nodes: Iterable[Node[Any]], base: Format) -> Iterator[Element]:
        for piece in untagged(nodes, base):
            if isinstance(piece, Run):
                yield self._text_run(piece)
            elif isinstance(piece, StandaloneCode):
                yield from self._atom(piece)
            elif isinstance(piece.markup, Field):
                yield from self._field(piece.markup, piece.children)
            else:
                yield from self._wrapper(piece.markup.element, piece.children, piece.markup.base)

    def _text_run(self, piece: Run) -> Element:
        run = self._run(piece.format.properties, [new_text(self._paragraph, piece.text)])
        if not piece.format.is_kept:
            mark_run(run, self._locale, names_language=self._runs_name_their_language)
        return run

    def _run(self, properties: Element | None, content: Iterable[Element]) -> Element:
        copy = deepcopy(properties)
        # A tracked change of formatting has an id, which two runs cannot share.
        remove(copy, "rPrChange")
        return new(self._paragraph, "r", [copy, *content])

    def _kept(self, items: Iterable[Item]) -> Iterator[Element]:
        for run, group in groupby(items, lambda item: item.run):
            elements = [item.element for item in group]
            yield from elements if run is None else [self._run(find(run, "rPr"), elements)]

    def _atom(self, atom: StandaloneCode[Kept]) -> Iterator[Element]:
        # The edges of fields keep their order among themselves, and never trade places with a bookmark.
        return self._kept((next(self._field_edges) if atom.markup.is_field_edge else atom.markup).items)

    def _field(self, field: Field, nodes: Sequence[Node[Any]]) -> Iterator[Element]:
        yield from self._kept(field.head)
        yield from self._elements(nodes, field.base)
        yield from self._kept([field.end])

    def _wrapper(self, element: Element, nodes: Sequence[Node[Any]], base: Format) -> Iterator[Element]:
        self._fill(element, nodes, base)
        _unbind(element)
        yield element


class Addition(Replacement):
    """The new paragraph has text and links, but nothing that is numbered, pictured or has an id."""

    _runs_name_their_language = True

    def __init__(
        self, paragraph: Element, locale: Locale, original: Sequence[Node[Any]], styles: Styles
    ) -> None:
        super().__init__(paragraph, locale, original)
        self._styles = styles

    def write(self, nodes: Iterable[Node[Any]], base: Format) -> None:
        original = self._paragraph
        addition = new(original, "p", [self._properties(), *self._elements(nodes, base)])
        mark_direction(addition, self._locale)
        # A section, a page or a table of contents that ended with the original now ends after this.
        remove(find(original, "pPr"), "sectPr")
        if (last := _kept_in(self._original[-1])) and all(map(_is_ending, last.items)):
            addition.extend(new(original, "r", [item.element]) for item in last.items)
        _outermost_control(original).addnext(addition)
        for control in addition.iterancestors("{*}sdt"):
            # A control for plain text holds only one paragraph.
            remove(find(control, "sdtPr"), "text")
            _unbind(control)

    def _properties(self) -> Element:
        original, styles = self._paragraph, self._styles
        properties = new(original, "pPr") if (old := find(original, "pPr")) is None else deepcopy(old)
        remove(properties, "pPrChange", "numPr", "rPr")
        if is_on(styles.inherited(original, "pageBreakBefore")):
            set_attribute(ensure_in_paragraph(properties, "pageBreakBefore"), "val", "0")
        if styles.inherited(original, "numPr") is not None:
            set_attribute(ensure(ensure_in_paragraph(properties, "numPr"), "numId"), "val", "0")
            # It lines up with the text of the item above.
            indent, of_list = (
                ensure_in_paragraph(properties, "ind"),
                find(styles.list_level(original), "pPr", "ind"),
            )
            if of_list is not None and not (attribute(indent, "left") or attribute(indent, "start")):
                indent.attrib.update(of_list.items())
            set_attribute(indent, "hanging", "0")
            set_attribute(indent, "hangingChars", None)
        return properties

    def _kept(self, items: Iterable[Item]) -> Iterator[Element]:
        copies = [
            Item(deepcopy(item.element), item.run)
            for item in items
            if item.name in _COPIED and (item.name != "br" or _is_line_break(item.element))
        ]
        for copy in copies:
            for holder in list(copy.element.iter()):
                remove(holder, *_UNIQUE, "del", "rPrChange")
        return super()._kept(copies)

    def _atom(self, atom: StandaloneCode[Kept]) -> Iterator[Element]:
        items = atom.markup.items
        if not atom.text and items[0].name != "sym":
            return
        if items[0].name in ("fldChar", "fldSimple", "sdt") and field_kind(items) not in _LIVE_FIELDS:
            run = items[0].run if items[0].run is not None else items[0].element.find(".//{*}r")
            yield self._run(find(run, "rPr"), [new_text(self._paragraph, text_of(items))])
        else:
            yield from self._kept(items)

    def _field(self, field: Field, nodes: Sequence[Node[Any]]) -> Iterator[Element]:
        is_live = field_kind(field.head) in _LIVE_FIELDS
        return super()._field(field, nodes) if is_live else self._elements(nodes, field.base)

    def _wrapper(self, element: Element, nodes: Sequence[Node[Any]], base: Format) -> Iterator[Element]:
        if local_name(element) == "hyperlink":
            link = new(element, "hyperlink", self._elements(nodes, base))
            link.attrib.update(element.items())
            yield link
        else:
            yield from self._elements(nodes, base)


def split_drop_capital(nodes: Sequence[Node[Any]]) -> tuple[str, list[Node[Any]]]:
    """Take the first letter, with any quotation mark before it, off a paragraph's nodes."""
    for index, node in enumerate(nodes):
        if isinstance(node, str) and (found := _FIRST_LETTER.match(node)):
            return found[0].strip(), [*nodes[:index], node[found.end() :], *nodes[index + 1 :]]
        if isinstance(node, PairedCode):
            letter, children = split_drop_capital(node.children)
            return letter, [*nodes[:index], PairedCode(node.markup, children), *nodes[index + 1 :]]
        if isinstance(node, str) or node.text:
            break
    return "", list(nodes)


def _field_edges(nodes: Iterable[Node[Any]]) -> Iterator[Kept]:
    for node in nodes:
        if isinstance(node, PairedCode):
            yield from _field_edges(node.children)
        elif (kept := _kept_in(node)) and kept.is_field_edge:
            yield kept


def _kept_in(node: Node[Any]) -> Kept | None:
    return node.markup if isinstance(node, StandaloneCode) and isinstance(node.markup, Kept) else None


def _is_line_break(element: Element) -> bool:
    return attribute(element, "type") not in ("page", "column")


def _is_ending(item: Item) -> bool:
    return attribute(item.element, "fldCharType") == "end" or not _is_line_break(item.element)


def _unbind(control: Element) -> None:
    """Word would fill a bound control anew, with the original text."""
    remove(find(control, "sdtPr"), "dataBinding")


def _outermost_control(paragraph: Element) -> Element:
    """The content control that holds just this paragraph, or else the paragraph."""
    block = paragraph
    for ancestor in paragraph.iterancestors():
        if local_name(ancestor) == "sdt":
            block = ancestor
        elif (
            local_name(ancestor) != "sdtContent"
            or block.getnext() is not None
            or block.getprevious() is not None
        ):
            break
    return block
