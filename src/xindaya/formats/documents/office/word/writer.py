"""Write a translation into its Word paragraph, or into a new paragraph after it."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import groupby
from typing import Any

import regex

from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, standalone_codes
from xindaya.formats.documents.office.ooxml.elements import ensure, new, new_text, remove
from xindaya.formats.documents.office.ooxml.languages import Locale
from xindaya.formats.documents.office.ooxml.package import Nodes
from xindaya.formats.documents.office.ooxml.runs import Run, RunFormat, to_runs
from xindaya.formats.documents.office.word import reader
from xindaya.formats.documents.office.word.languages import ensure_in_paragraph, mark_direction, mark_run
from xindaya.formats.documents.office.word.reader import Field, RunItem, Verbatim, field_kind
from xindaya.formats.documents.office.word.styles import WordStyles, attribute, is_on, set_attribute
from xindaya.formats.xml import Element, find, local_name

_LIVE_FIELDS = frozenset("HYPERLINK PAGE NUMPAGES SECTIONPAGES PAGEREF DATE TIME".split())
"""Fields that may stand twice. A second SEQ would count a figure twice, so its copy is plain text."""
_COPIED = frozenset("t tab ptab br cr sym noBreakHyphen pgNum fldChar instrText fldSimple oMath".split())
_FIRST_LETTER = regex.compile(r"\s*\p{P}*\X")
_UNIQUE = ("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd", "commentReference")


class ParagraphWriter:
    """A writer that replaces a paragraph's content with its translation.

    Verbatim elements are moved and not copied, since a text box in one has paragraphs of its own to write.
    """

    _runs_name_their_language = False

    def __init__(self, paragraph: Element, original: Nodes, locale: Locale, styles: WordStyles) -> None:
        self._paragraph, self._original, self._locale, self._styles = paragraph, original, locale, styles
        kept = map(_kept_in, standalone_codes(original))
        self._field_edges = (one for one in kept if one and one.is_field_edge)

    def write(self, nodes: Iterable[Node[Any]], base: RunFormat) -> None:
        """Write the translated nodes, whose plain text has the `base` format."""
        self._fill(self._paragraph, nodes, base)
        mark_direction(self._paragraph, self._locale)
        for control in self._paragraph.iterancestors("{*}sdt"):
            _unbind(control)

    def _fill(self, container: Element, nodes: Iterable[Node[Any]], base: RunFormat) -> None:
        inside = reader.inside_of(container)
        for old in reader.content_of(container):
            inside.remove(old)
        inside.extend(list(self._elements(nodes, base)))

    def _elements(self, nodes: Iterable[Node[Any]], base: RunFormat) -> Iterator[Element]:
        for piece in to_runs(nodes, base):
            if isinstance(piece, Run):
                yield self._text_run(piece)
            elif isinstance(piece, StandaloneCode):
                yield from self._standalone(piece)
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

    def _kept(self, items: Iterable[RunItem]) -> Iterator[Element]:
        for run, group in groupby(items, lambda item: item.run):
            elements = [item.element for item in group]
            yield from elements if run is None else [self._run(find(run, "rPr"), elements)]

    def _standalone(self, code: StandaloneCode[Verbatim]) -> Iterator[Element]:
        # The edges of fields keep their order among themselves, and never trade places with a bookmark.
        return self._kept((next(self._field_edges) if code.markup.is_field_edge else code.markup).items)

    def _field(self, field: Field, nodes: Sequence[Node[Any]]) -> Iterator[Element]:
        yield from self._kept(field.head)
        yield from self._elements(nodes, field.base)
        yield from self._kept([field.end])

    def _wrapper(self, element: Element, nodes: Sequence[Node[Any]], base: RunFormat) -> Iterator[Element]:
        self._fill(element, nodes, base)
        _unbind(element)
        yield element


class EditWriter(ParagraphWriter):
    """A writer of a merged paragraph, whose codes are in order, and whose tracked changes are a person's."""

    def _run(self, properties: Element | None, content: Iterable[Element]) -> Element:
        return new(self._paragraph, "r", [deepcopy(properties), *content])

    def _standalone(self, code: StandaloneCode[Verbatim]) -> Iterator[Element]:
        return self._kept(code.markup.items)


class BilingualWriter(ParagraphWriter):
    """A writer that adds the translation in a new paragraph after the original.

    The new paragraph has text and links, but no number, no picture and nothing that has an id.
    """

    _runs_name_their_language = True

    def write(self, nodes: Iterable[Node[Any]], base: RunFormat) -> None:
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
            # The translation lines up with the text of its list item.
            indent = ensure_in_paragraph(properties, "ind")
            of_list = find(styles.list_level(original), "pPr", "ind")
            if of_list is not None and not (attribute(indent, "left") or attribute(indent, "start")):
                indent.attrib.update(of_list.items())
            set_attribute(indent, "hanging", "0")
            set_attribute(indent, "hangingChars", None)
        return properties

    def _kept(self, items: Iterable[RunItem]) -> Iterator[Element]:
        copies = [
            RunItem(deepcopy(item.element), item.run)
            for item in items
            if item.name in _COPIED and (item.name != "br" or _is_line_break(item.element))
        ]
        for copy in copies:
            for holder in list(copy.element.iter()):
                remove(holder, *_UNIQUE, "del", "rPrChange")
        return super()._kept(copies)

    def _standalone(self, code: StandaloneCode[Verbatim]) -> Iterator[Element]:
        items = code.markup.items
        if not code.text and items[0].name != "sym":
            return
        if items[0].name in ("fldChar", "fldSimple", "sdt") and field_kind(items) not in _LIVE_FIELDS:
            run = items[0].run if items[0].run is not None else items[0].element.find(".//{*}r")
            yield self._run(find(run, "rPr"), [new_text(self._paragraph, reader.text_of(items))])
        else:
            yield from self._kept(items)

    def _field(self, field: Field, nodes: Sequence[Node[Any]]) -> Iterator[Element]:
        is_live = field_kind(field.head) in _LIVE_FIELDS
        return super()._field(field, nodes) if is_live else self._elements(nodes, field.base)

    def _wrapper(self, element: Element, nodes: Sequence[Node[Any]], base: RunFormat) -> Iterator[Element]:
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


def _kept_in(node: Node[Any]) -> Verbatim | None:
    return node.markup if isinstance(node, StandaloneCode) and isinstance(node.markup, Verbatim) else None


def _is_line_break(element: Element) -> bool:
    return attribute(element, "type") not in ("page", "column")


def _is_ending(item: RunItem) -> bool:
    return attribute(item.element, "fldCharType") == "end" or not _is_line_break(item.element)


def _unbind(control: Element) -> None:
    """Remove a content control's data binding, from which Word would fill in the original text again."""
    remove(find(control, "sdtPr"), "dataBinding")


def _outermost_control(paragraph: Element) -> Element:
    """Return the outermost content control that holds just this paragraph, or else the paragraph."""
    block = paragraph
    for ancestor in paragraph.iterancestors():
        if local_name(ancestor) == "sdt":
            block = ancestor
        elif local_name(ancestor) != "sdtContent" or len(ancestor) > 1:
            break
    return block
