"""Find where each element of an XML file stands in its text, so that an edit leaves all other bytes alone.

Read with lxml, from `XmlFile.root`, and never change that tree. The spans are found only when first needed:

    file = XmlFile(request)
    value = file.root.find("data/value")
    data = file.edited([file.set_content(value, escape("a < b"))])

`XmlEditor` is for changes that are easier to make to a tree than to a text.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.line_ends import line_end
from xindaya.formats.encoding import BOM, choose_encoding, declared_in_markup, encode_like
from xindaya.formats.xml import Element, escape, is_plain_utf8, line_of, parse_xml
from xindaya.text.edits import Edit, Rewrite

_QUOTED = r""""[^"]*+"|'[^']*+'"""
_ASIDE = r"<!--.*?-->|<\?.*?\?>"
_PROLOG = re.compile(
    rf"(?:\s++|{_ASIDE}|<!DOCTYPE(?:{_QUOTED}|\[(?:{_ASIDE}|{_QUOTED}|[^\]])*+\]|[^>])*+>)*+", re.DOTALL
)
_CDATA = r"<!\[CDATA\[.*?\]\]>"
_START_TAG = rf"""<(?:[^>"']++|{_QUOTED})*+>"""
# All up to the next node, and then enough of it to pass over what only looks like another.
_TO_NEXT_NODE = re.compile(rf"(?:[^<]++|</|{_CDATA})*+(?=<)()(?:{_ASIDE}|<)", re.DOTALL)
_OPENING = re.compile(rf"{_ASIDE}|{_START_TAG}", re.DOTALL)
_TO_END_TAG = re.compile(rf"(?:[^<]++|{_CDATA})*+(</[^>]*+>)", re.DOTALL)
_ENTITY_WITH_MARKUP = re.compile(r"""<!ENTITY[^"'>]*+(?:"[^"<]*?|'[^'<]*?)(?:<|&#0*60;|&#x0*3[cC];)""")
_NAME = re.compile(r"<([^\s/>]+)")
_ATTRIBUTE = re.compile(rf"\s+([^\s=]+)\s*=\s*({_QUOTED})")
_DECLARED_ENCODING = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])[^"']*""")
_ATTRIBUTE_ESCAPES = str.maketrans({"\n": "&#10;", "\t": "&#9;"})


class ElementSpans(NamedTuple):
    """Where an element and its content begin and end. `<a/>` and a comment have no content, at their end."""

    start: int
    content_start: int
    content_end: int
    end: int


class XmlFile:
    """A parsed XML file, with its text. Making it raises InputError if the file is malformed."""

    def __init__(self, request: DocumentInput) -> None:
        self.request = request
        self.root = parse_xml(request.data, request.name, request.encoding)
        self._spans: dict[Element, ElementSpans] = {}

    @cached_property
    def _encoding(self) -> str:
        data, given = self.request.data, self.request.encoding
        if given is None and is_plain_utf8(data):
            return "utf-8"
        return choose_encoding(data, self.request.name, given, declared_in_markup(data)).encoding

    @cached_property
    def text(self) -> str:
        """The file's characters, without a byte order mark."""
        return self.request.data.decode(self._encoding).removeprefix(BOM)

    @cached_property
    def newline(self) -> str:
        """The line end that the file uses."""
        return line_end(self.text)

    @cached_property
    def _starts(self) -> dict[Element, int]:
        prolog, nodes = _PROLOG.match(self.text), list(self.root.iter())
        assert prolog
        starts = [
            found.end(1) for found in islice(_TO_NEXT_NODE.finditer(self.text, prolog.end()), len(nodes))
        ]
        if "<!ENTITY" in prolog[0] and _ENTITY_WITH_MARKUP.search(prolog[0]):
            raise InputError(
                f"{self.request.name} has entities that hold elements. Write those in their place."
            )
        return dict(zip(nodes, starts, strict=True))

    def spans(self, element: Element) -> ElementSpans:
        """Return where an element, a comment or a processing instruction within the root stands."""
        if (spans := self._spans.get(element)) is None:
            opening = _OPENING.match(self.text, self._starts[element])
            assert opening
            start, end = opening.span()
            spans = ElementSpans(start, end, end, end)
            if isinstance(element.tag, str) and self.text[end - 2] != "/":
                last = next(element.iterchildren(reversed=True), None)
                closing = _TO_END_TAG.match(self.text, end if last is None else self.spans(last).end)
                assert closing
                spans = ElementSpans(start, end, *closing.span(1))
            self._spans[element] = spans
        return spans

    def outer(self, element: Element) -> str:
        """Return an element as the file spells it, with its tags."""
        start, _, _, end = self.spans(element)
        return self.text[start:end]

    def inner(self, element: Element) -> str:
        """Return an element's content as the file spells it."""
        _, start, end, _ = self.spans(element)
        return self.text[start:end]

    def start_tag(self, element: Element) -> str:
        """Return an element's start tag as the file spells it. That of an empty one may end in `/>`."""
        start, end, _, _ = self.spans(element)
        return self.text[start:end]

    def line_start(self, element: Element) -> str:
        """Return the line end and the indentation before an element, or "" unless it begins its line."""
        start = end = self.spans(element).start
        while start and self.text[start - 1] in " \t":
            start -= 1
        is_first = start and self.text[start - 1] in "\r\n"
        return self.text[start - 1 - self.text.endswith("\r\n", 0, start) : end] if is_first else ""

    def place(self, element: Element) -> str:
        """Return where a person would look for an element."""
        return f"line {line_of(element)}"

    def set_content(
        self, element: Element, xml: str, attributes: Mapping[str, str | None] | None = None
    ) -> Edit:
        """Return the edit that gives an element other content, and perhaps some attributes."""
        start, _, content_end, end = self.spans(element)
        tag = with_attributes(self.start_tag(element), attributes or {})
        return Edit(Span(start, end), with_content(tag, xml, self.text[content_end:end]))

    def set_attributes(self, element: Element, attributes: Mapping[str, str | None]) -> Edit:
        """Return the edit of an element's start tag that `with_attributes` makes."""
        start, end, _, _ = self.spans(element)
        return Edit(Span(start, end), with_attributes(self.start_tag(element), attributes))

    def remove(self, element: Element) -> Edit:
        """Return the edit that removes an element, with the line end before it if it begins its line."""
        start, _, _, end = self.spans(element)
        return Edit(Span(start - len(self.line_start(element)), end), "")

    def insert_after(self, element: Element, siblings: Iterable[str]) -> Edit:
        """Return the edit that puts some XML after an element, each piece on a line of its own if that is."""
        end, line = self.spans(element).end, self.line_start(element)
        return Edit(Span(end, end), "".join(line + xml for xml in siblings))

    def insert_before(self, element: Element, siblings: Iterable[str]) -> Edit:
        """Return the edit that puts some XML before an element, even one that another edit removes."""
        line = self.line_start(element)
        start = self.spans(element).start - len(line)
        return Edit(Span(start, start), "".join(line + xml for xml in siblings))

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """Return the file after some edits, which must not overlap."""
        return self.encoded(Rewrite(self.text, edits).text)

    def encoded(self, text: str, *, as_utf8: bool = False) -> bytes:
        """Encode a new text as the file is encoded, or as UTF-8 if a legacy encoding cannot hold it."""
        if not as_utf8:
            with suppress(UnicodeEncodeError):
                return encode_like(self.request.data, text, self._encoding)
        is_labelled = (declared_in_markup(text[:200].encode()) or "utf-8").lower() == "utf-8"
        return self.request.encoded(text if is_labelled else _DECLARED_ENCODING.sub(r"\1UTF-8", text))


def with_attributes(tag: str, attributes: Mapping[str, str | None]) -> str:
    """Return a start tag with some attributes set, by their prefixed names. None removes one."""
    name, waiting = _NAME.match(tag), dict(attributes)
    assert name
    pieces, at = [name[0]], name.end()
    while found := _ATTRIBUTE.match(tag, at):
        at = found.end()
        if found[1] not in waiting:
            pieces.append(found[0])
        elif (value := waiting.pop(found[1])) is not None:
            pieces.append(found[0].removesuffix(found[2]) + _quoted(value, found[2][0]))
    pieces += (f" {name}={_quoted(value)}" for name, value in waiting.items() if value is not None)
    return "".join(pieces) + tag[at:]


def with_content(start_tag: str, xml: str, end_tag: str = "") -> str:
    """Return an element from its start tag and its content. `<a/>` is opened if it gets any."""
    name = _NAME.match(start_tag)
    assert name
    if start_tag.endswith("/>"):
        return f"{start_tag[:-2].rstrip()}>{xml}</{name[1]}>" if xml else start_tag
    return start_tag + xml + (end_tag or f"</{name[1]}>")


def _quoted(value: str, quote: str = '"') -> str:
    text = escape(value).translate(_ATTRIBUTE_ESCAPES)
    return quote + text.replace(quote, "&quot;" if quote == '"' else "&apos;") + quote
