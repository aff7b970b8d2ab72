"""Parse XML, whole or as a stream of elements. No entity reads a file or grows without bound.

libxml2 decodes UTF-8, which is XML's default. A file that says anything else goes through our decoder first,
so that its encoding has the same names, and a stale label the same cure, as in every other format.

The helpers that search a tree go by local name, in any namespace. `children`, `find` and `get` accept None,
and find nothing in it, so that optional elements can be chained.
"""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, NamedTuple, cast

from lxml import etree

from xindaya.core.errors import InputError
from xindaya.formats.encoding import declared_in_markup
from xindaya.formats.plain import MAX_LINE_LENGTH, File, UnwritableError, decode_chunks, name_of, read_chunks
from xindaya.formats.review import Metadata

Element = etree._Element
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
ILLEGAL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
BREAK = "\0"
"""The stand-in for an inline code that separates two words. `close_breaks` removes it."""

# Leave collect_ids alone: with it off, libxml2 loads the external DTD after all.
_SAFELY: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "huge_tree": False,
}
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


class Variant(NamedTuple):
    """A text in one language, as a <tuv> of TMX is."""

    language: str | None
    """The language tag, as the file spells it."""
    text: str


class TranslationUnit(NamedTuple):
    """One text in several languages. The source comes first, where the file says which that is."""

    line: int
    variants: list[Variant]
    metadata: Metadata | None = None


def read_elements(
    file: File, root: str | tuple[str, ...], tags: Collection[str], encoding: str | None
) -> Iterator[Element]:
    """Yield each element with one of the tags, in any namespace. Only its ancestors outlive the next one."""
    name, roots = name_of(file), (root,) if isinstance(root, str) else root
    parser = etree.XMLPullParser(
        events=["end"],
        encoding="utf-8",
        remove_comments=True,
        remove_pis=True,
        tag=[f"{{*}}{tag}" for tag in tags],
        **_SAFELY,
    )
    try:
        for chunk in _as_utf8(read_chunks(file), name, encoding):
            if chunk:
                parser.feed(chunk)
            elif (found := local_name(parser.close())) not in roots:
                raise InputError(
                    f"{name}, line 1: this is <{found}>, not <{roots[0]}>. Correct the file's suffix."
                )
            # With a DOCTYPE, an undefined entity is not fatal, and would leave a silent hole in the text.
            for fault in parser.feed_error_log.filter_from_errors():
                raise _malformed(name, fault.line, fault.message)
            for _, element in parser.read_events():
                assert isinstance(element, etree._Element)
                yield element
                _forget(element)
    except etree.XMLSyntaxError as error:
        raise _malformed(name, error.lineno, error.msg) from error


def parse_xml(data: bytes, name: str, encoding: str | None = None) -> Element:
    """Parse a whole tree that is to be written back, with its comments and CDATA, and return its root."""
    parser = etree.XMLParser(encoding="utf-8", strip_cdata=False, **_SAFELY)
    try:
        root = etree.fromstring(b"".join(_as_utf8(iter([data, b""]), name, encoding)), parser)
    except etree.XMLSyntaxError as error:
        raise _malformed(name, error.lineno, error.msg) from error
    for fault in parser.error_log.filter_from_errors():
        raise _malformed(name, fault.line, fault.message)
    return root


def xml_bytes(root: Element) -> bytes:
    """Serialise a tree in UTF-8, with what stands around its root."""
    tree = root.getroottree()
    standalone = tree.docinfo.standalone or None
    return cast(bytes, etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=standalone))  # type: ignore[arg-type]


def is_plain_utf8(start: bytes) -> bool:
    """Tell whether the start of a file shows no encoding but XML's default."""
    # UTF-16 has a NUL beside its first `<`, with a byte order mark or without.
    return (declared_in_markup(start) or "utf-8").lower() == "utf-8" and b"\0" not in start[:4]


def _as_utf8(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """Re-encode the chunks that `read_chunks` gives. Only the last is empty."""
    first = next(chunks)
    chunks = chain([first], chunks)
    if encoding is None and is_plain_utf8(first):
        yield from chunks
        return
    pieces = decode_chunks(chunks, name, encoding, declared_in_markup)
    yield from (text.encode() for text, _ in pieces if text)
    yield b""


def _malformed(name: str, line: int | None, cause: str) -> InputError:
    cause = re.sub(r",? line \d+, column \d+$", "", cause)
    if "amplification" in cause or "loop" in cause:
        cause, remedy = "its entities expand too far", "Write their text in their place."
    elif "not defined" in cause:
        remedy = "Entities in other files are never read: write the text itself, and &amp; for an ampersand."
    elif "ncoding" in cause:
        remedy = "Correct its encoding declaration, or give `encoding=`."
    else:
        remedy = "Repair it there, or export it again."
    return InputError(f"{name}, line {line or 1}: malformed XML ({' '.join(cause.split())}). {remedy}")


def _forget(element: Element) -> None:
    """Free an element and all that came before it, so that a stream takes bounded memory."""
    element.clear()
    while (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]
        element = parent


def local_name(element: Element) -> str:
    """Return an element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def children(parent: Element | None, name: str = "*") -> list[Element]:
    """List the child elements of one name, or all of them, without comments and processing instructions."""
    return [] if parent is None else list(parent.iterchildren(f"{{*}}{name}"))


def find(parent: Element | None, *path: str) -> Element | None:
    """Follow a path of names down from an element, taking the first child of each name."""
    for name in path:
        parent = None if parent is None else next(parent.iterchildren(f"{{*}}{name}"), None)
    return parent


def ancestor(element: Element, *names: str) -> Element | None:
    """Return the nearest ancestor that has one of the names."""
    return next(element.iterancestors([f"{{*}}{name}" for name in names]), None)


def get(element: Element | None, name: str) -> str | None:
    """Return an attribute of an element that may be missing."""
    return None if element is None else element.get(name)


def line_of(element: Element) -> int:
    """Return the line on which an element starts, from 1."""
    return element.sourceline or 1  # type: ignore[return-value]


def close_breaks(text: str) -> str:
    """Replace each `BREAK` with a space, or with nothing where the words are apart already."""
    if BREAK not in text:
        return text
    return re.sub(rf"(?<=[^\s{BREAK}]){BREAK}+(?=[^\s{BREAK}])", " ", text).replace(BREAK, "")


def escape(text: str) -> str:
    """Escape text for XML, or raise if XML cannot hold it."""
    if illegal := ILLEGAL_CHARACTER.search(text):
        raise UnwritableError(f"the control character U+{ord(illegal[0]):04X}")
    if len(text) > MAX_LINE_LENGTH:
        raise UnwritableError(f"more than {MAX_LINE_LENGTH:,} characters in a text")
    return text.translate(_ESCAPES)
