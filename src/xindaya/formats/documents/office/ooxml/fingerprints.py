"""Describe Office's XML in a way that stays the same when a program saves the file again."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from xindaya.formats.xml import Element, children, local_name

if TYPE_CHECKING:
    from xindaya.formats.documents.office.ooxml.package import OfficeDocument

# Ids, languages, the state of proofing, and the twins of properties for complex scripts.
_UNSEEN_ATTRIBUTE = re.compile(
    r"rsid.*|paraId|textId|anchorId|editId|id|space|hint|lang|altLang|dirty|err|noProof|smtClean|smtId|bmk|kern"
    r"|eastAsia.*|cs|cstheme|hAnsi.*|theme(?:Color|Tint|Shade|Fill.*)|Ignorable|panose|pitchFamily|charset"
)
_UNSEEN = frozenset(
    "lang noProof webHidden kern bCs iCs szCs rtl cs ea sym snapToGrid rPrChange pPrChange extLst proofErr "
    "lastRenderedPageBreak Fallback endParaRPr charset family scheme".split()
)
_SPELLINGS = {"true": "1", "on": "1", "false": "0", "off": "0", "start": "left", "end": "right"}
_TEXTS = ("descr", "title", "tooltip", "name")
_DISTANCES = frozenset("x y cx cy".split())
_EMU_IN_A_POINT = 12_700
_LINKED_PARTS = ("slide", "slideLayout", "header", "footer")


def is_reference(attribute: str | bytes) -> bool:
    """Tell whether an attribute holds the id of a relationship."""
    return "/relationships}" in str(attribute) or str(attribute).endswith(":office}relid")


def fingerprint(document: "OfficeDocument", element: Element) -> str:
    """Return an element with its attributes and children, but no text. It is empty if it changes nothing."""
    name = local_name(element)
    if name in _UNSEEN:
        return ""
    inside = [
        *attributes(document, element).items(),
        *filter(None, fingerprints(document, children(element))),
    ]
    if name.endswith(("Pr", "Borders", "Fonts")) and not inside:
        return ""
    return f"{name}{inside or ''}"


def fingerprints(document: "OfficeDocument", elements: Iterable[Element]) -> list[str]:
    """Return the fingerprint of each element."""
    return [fingerprint(document, one) for one in elements]


def attributes(document: "OfficeDocument", element: Element) -> dict[str, str]:
    """Return the attributes that show, by local name. An id is replaced by what it stands for."""
    found = {}
    for qualified, value in ((str(key), str(value)) for key, value in element.items()):
        name = qualified.rpartition("}")[2]
        if is_reference(qualified):
            found[name] = referred(document, element, value)
        elif name in _TEXTS and local_name(element) in ("docPr", "cNvPr", "hlinkClick"):
            found[name] = "" if name == "name" else "text" * bool(value)
        elif name in _DISTANCES and re.fullmatch(r"-?\d{1,15}", value):
            found[name] = str(round(int(value) / _EMU_IN_A_POINT))
        elif not _UNSEEN_ATTRIBUTE.fullmatch(name):
            found[name] = document.meaning(element, _SPELLINGS.get(value, value))
    is_plainly_on = found == {"val": "1"} and local_name(element) not in ("ilvl", "outlineLvl", "gridSpan")
    return {} if is_plainly_on else {name: value for name, value in sorted(found.items()) if value}


def referred(document: "OfficeDocument", element: Element, key: str) -> str:
    """Describe what an element's relationship leads to: an address, a picture, or the data of a chart."""
    part = document.part_of(element)
    listed = document.listing(part).get(key)
    if listed is None or listed.get("TargetMode") == "External":
        # LibreOffice ends a bare host with a slash.
        return "" if listed is None else listed.get("Target", "").rstrip("/")
    kind, member = document.relationships(part)[key]
    if kind in _LINKED_PARTS or member not in document.archive.names:
        return kind
    if not member.endswith(".xml"):
        return document.archive.checksum(member)
    root = document.part(member).root
    plots = [local_name(one) for one in root.iter("{*}*") if local_name(one).endswith("Chart")]
    values = (one.text or "" for cache in root.iter("{*}numCache", "{*}numLit") for one in cache.iter("{*}v"))
    numbers = [one.removesuffix(".0") for one in values]
    # LibreOffice writes out the title that a chart would otherwise make up.
    texts = "" if plots else sum(any(one.itertext()) for one in root.iter("{*}p"))
    return f"{kind}{plots}{numbers}{texts}"
