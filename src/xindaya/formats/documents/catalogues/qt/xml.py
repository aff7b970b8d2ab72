"""Read and write the texts of a Qt Linguist file: control characters, length variants and plural forms."""

import re
from collections.abc import Sequence

from xindaya.formats.xml import Element

VARIANT_SEPARATOR = "\x9c"
"""What Qt puts between a translation and its shorter variants."""

_SPECIAL = re.compile(r"""[&<>"'\x00-\x08\x0b-\x1f\ufffe\uffff]""")
# lupdate writes these, so its next run changes nothing.
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
_BYTE = re.compile(r"x([0-9A-Fa-f]{1,4})|(\d{1,5})", re.ASCII)
_STEP = "    "


def text_of(element: Element) -> str:
    """Return the text of a source, a comment, a translation or a plural form."""
    if not len(element):
        return element.text or ""
    if variants := element.findall("lengthvariant"):
        return VARIANT_SEPARATOR.join(map(text_of, variants))
    return (element.text or "") + "".join(_byte(child) + (child.tail or "") for child in element)


def _byte(element: Element) -> str:
    found = _BYTE.fullmatch(element.get("value", "")) if element.tag == "byte" else None
    code = (int(found[1], 16) if found[1] else int(found[2])) if found else 0
    return chr(code) if code and not 0xD800 <= code < 0xE000 else ""


def escaped(text: str, newline: str) -> str:
    """Return a text as XML. What XML cannot hold is a `<byte>`."""
    xml = _SPECIAL.sub(lambda one: _ENTITIES.get(one[0]) or f'<byte value="x{ord(one[0]):x}"/>', text)
    return xml.replace("\n", newline)


def translation_content(texts: Sequence[str], is_plural: bool, line: str, newline: str) -> tuple[str, bool]:
    """Return the content of a `<translation>`, and whether that needs `variants="yes"`.

    `line` is the line end and the indentation before the element, if it begins its line.
    """
    if not is_plural:
        return _with_variants(texts[-1], line, newline)
    inner = line and line + _STEP
    forms = (_with_variants(text, inner, newline) for text in texts)
    attribute = ' variants="yes"'
    return "".join(
        f"{inner}<numerusform{attribute * has}>{xml}</numerusform>" for xml, has in forms
    ) + line, False


def _with_variants(text: str, line: str, newline: str) -> tuple[str, bool]:
    if VARIANT_SEPARATOR not in text:
        return escaped(text, newline), False
    variants = (escaped(one, newline) for one in text.split(VARIANT_SEPARATOR))
    return "".join(
        f"{line and line + _STEP}<lengthvariant>{one}</lengthvariant>" for one in variants
    ) + line, True
