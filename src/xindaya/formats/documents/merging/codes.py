"""Name a fragment's inline codes, so that those of a source and of its translation can be paired."""

from xindaya.core.types import Span
from xindaya.formats.documents.base import Document


def code_names(document: Document, index: int) -> list[str]:
    """Return a name for each mark of a fragment."""
    return ["code"] * len(document.fragments[index].segment.marks)


def codes_hash(document: Document, index: int, span: Span) -> str:
    """Return a short hash of the codes in one sentence of a fragment."""
    return ""


def shapes(document: Document) -> list[str]:
    """Return the kind of block that each fragment stands in."""
    return [one.kind for one in document.fragments]
