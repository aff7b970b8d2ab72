"""Name the inline codes of a Word paragraph, so that a name outlives a translation and a new save."""

import re
from collections.abc import Sequence

from xindaya.formats.documents.inline import PairedCode
from xindaya.formats.documents.merging.layout import InlineCode
from xindaya.formats.documents.office.ooxml.fingerprints import attributes, referred
from xindaya.formats.documents.office.ooxml.package import OfficeDocument
from xindaya.formats.documents.office.word.reader import Field, RunItem, Verbatim, Wrapper, text_of
from xindaya.formats.documents.office.word.styles import attribute
from xindaya.formats.xml import Element, ancestor, local_name

_PICTURES = ("drawing", "pict", "object", "AlternateContent")
_PICTURE_PARTS = [
    f"{{*}}{name}" for name in "extent blip imagedata chart relIds hlinkClick txbxContent".split()
]
_ADDRESS = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)")?\s*(?:\\l\s+"([^"]*)")?', re.IGNORECASE)


def word_code_name(document: OfficeDocument, code: InlineCode) -> str | None:
    """Return the name of a link, a field or an object, or None for a code that is only a format."""
    match code.markup:
        case Wrapper(element=element):
            return _wrapper_name(document, element)
        case Field(head=items):
            return _field_name(items)
        case Verbatim(items=items):
            return _verbatim_name(document, items, bool(not isinstance(code, PairedCode) and code.text))
    return None


def item_name(document: OfficeDocument, element: Element) -> str:
    """Return the name of one element of a run, or of a paragraph."""
    name = local_name(element)
    if name in _PICTURES:
        shown = [
            one for one in element.iter(*_PICTURE_PARTS, "{*}docPr") if ancestor(one, "Fallback") is None
        ]
        return f"picture {[(local_name(one), attributes(document, one)) for one in shown]}"
    if name.startswith("bookmark"):
        # Word keeps the place of the last edit as a bookmark.
        label = document.meaning(element, "")
        return "" if label == "_GoBack" else f"bookmark {name} {label}"
    if name.startswith(("comment", "footnoteReference", "endnoteReference")):
        return f"note {name}"
    if name in ("br", "cr"):
        return f"break {(attribute(element, 'type') or '').replace('textWrapping', '')}"
    if name in ("oMath", "oMathPara", "del", "t"):
        return f"code {name} {''.join(map(str, element.itertext()))}"
    return f"code {name} {attribute(element, 'fldCharType') or attribute(element, 'char') or ''}"


def _wrapper_name(document: OfficeDocument, element: Element) -> str:
    if local_name(element) == "hyperlink":
        keys = (str(key) for name, key in element.items() if str(name).endswith("}id"))
        return _link("".join(referred(document, element, key) for key in keys), attribute(element, "anchor"))
    if local_name(element) == "fldSimple":
        return _field_name([RunItem(element)])
    return f"wrapper {local_name(element)}"


def _link(address: str | None, anchor: str | None) -> str:
    address, _, own = (address or "").partition("#")
    return f"link {address.rstrip('/')}#{anchor or own}"


def _field_name(items: Sequence[RunItem]) -> str:
    code = attribute(items[0].element, "instr") or "".join(
        item.element.text or "" for item in items if item.name == "instrText"
    )
    if link := _ADDRESS.match(code):
        return _link(link[1], link[2])
    # Each program spells the switches in its own way.
    return f"field {' '.join(code.partition(chr(92))[0].split())}"


def _verbatim_name(document: OfficeDocument, items: Sequence[RunItem], has_text: bool) -> str:
    first = items[0]
    if first.name == "fldSimple" or any(item.name == "instrText" for item in items):
        return _field_name(items)
    if first.name == "hyperlink" and not has_text:
        return ""
    return f"code {text_of(items)}" if first.name == "t" else item_name(document, first.element)
