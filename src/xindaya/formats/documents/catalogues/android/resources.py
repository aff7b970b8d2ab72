"""Find the resources of an Android `strings.xml` that hold text, their keys, and the comments on them."""

from collections.abc import Container, Iterator

from lxml import etree

from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.xml_spans import XmlFile
from xindaya.formats.xml import Element, local_name

LOCALE = "{http://schemas.android.com/tools}locale"
_REMEDIES = {
    "xliff": 'It is XLIFF. Give `format="xliff"`.',
    "html": 'It is XHTML. Give `format="html"`.',
    "tmx": "It is a translation memory: give it the suffix .tmx, and use it as `memory=`.",
}


def open_resources(request: DocumentInput) -> XmlFile:
    """Parse a file, and refuse any other kind of XML."""
    file = XmlFile(request)
    if (name := local_name(file.root)) != "resources":
        remedy = _REMEDIES.get(name, "Other XML is not read: export its text as XLIFF.")
        raise InputError(f"{request.name}: this is <{name}>, not Android's <resources>. {remedy}")
    return file


def text_resources(root: Element) -> Iterator[Element]:
    """Yield the strings, the string arrays and the plurals."""
    for element in root.iterchildren("string", "string-array", "plurals", "item"):
        if element.tag != "item" or element.get("type") == "string":
            yield element


def shared_names(root: Element) -> set[str]:
    """Return the names that both a string and a plural have."""
    plurals = {element.get("name", "") for element in root.iterchildren("plurals")}
    return plurals and plurals.intersection(element.get("name") for element in root.iterchildren("string"))


def resource_key(resource: Element, shared: Container[str]) -> str:
    """Return a resource's key as an entry, to which the item of an array adds its index in brackets.

    `shared` is from `shared_names`.
    """
    name, product = resource.get("name", ""), resource.get("product")
    if name in shared and resource.tag == "plurals":
        return f"plurals/{name}"
    return f"{name}@{product}" if product and product != "default" else name


def is_untranslatable(element: Element) -> bool:
    """Tell whether a resource or an item is marked as not to be translated."""
    return element.get("translatable") == "false"


def describing_comments(root: Element) -> dict[Element, Element]:
    """Return the comment that describes each element: at the end of its line, or else just above it."""
    comments = {}
    for comment in root.iter(etree.Comment):
        owner = comment.getprevious()
        if owner is None or "\n" in (owner.tail or ""):
            owner = comment.getnext() if (comment.tail or "").count("\n") < 2 else None
        if owner is not None:
            comments[owner] = comment
    return comments


def note_of(comments: dict[Element, Element], *elements: Element) -> str:
    """Return the comments on a resource and on one of its items, by line."""
    lines = (" ".join((comments[one].text or "").split()) for one in elements if one in comments)
    return "\n".join(filter(None, dict.fromkeys(lines)))
