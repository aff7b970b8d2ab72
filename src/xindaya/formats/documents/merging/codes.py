"""Name a fragment's inline codes, so that those of a source and of its translation can be paired."""

from collections import defaultdict
from dataclasses import replace

from xindaya.core.types import Mark, Span, Translation
from xindaya.formats.documents.base import Document
from xindaya.formats.documents.inline import Leaf, plain_text
from xindaya.formats.documents.merging.paragraphs import Paragraph


def code_names(document: Document, index: int) -> list[str]:
    """Return a name for each mark of a fragment. A source and its translation have the same names."""
    return [document.code_name(code) for code in document.fragments[index].marked_codes()]


def shapes(document: Document) -> list[str]:
    """Return the kind of block that each fragment stands in, which is the same in a translation."""
    return [one.kind for one in document.fragments]


def with_plain_marks(source: Document, target: Document, index: int, paragraph: Paragraph) -> Translation:
    """Give spans to the marks of a source's fragment that are the plain text of its translation.

    The format that has the most text is plain, so a short bold phrase may be a mark on only one side.
    """
    translation, fragment = paragraph.translation, source.fragments[index]
    if not paragraph.kept or all(mark.span.start < mark.span.end for mark in translation.marks):
        return translation
    plain: dict[str, list[Span]] = defaultdict(list)
    for span, own, old_span, _ in paragraph.kept:
        if code := target.plain_format(own)[1]:
            leaves = (
                one for one in target.fragments[own].leaves() if isinstance(one.node, str) and not one.styles
            )
            spans = (one.span.within(old_span) for one in leaves if one.span.overlaps(old_span))
            plain[target.code_name(code)] += (one.shifted(span.start - old_span.start) for one in spans)
    codes, marks = fragment.marked_codes(), []
    for mark in translation.marks:
        free = (
            plain[source.code_name(codes[int(mark.label)])]
            if plain and mark.span.start == mark.span.end
            else []
        )
        marks.append(Mark(free.pop(0), mark.label) if free else mark)
    return replace(translation, marks=tuple(marks))


def is_silent(leaf: Leaf[object]) -> bool:
    """Tell whether a leaf is a code that adds no word, such as a picture, a note's mark or a line break."""
    return not isinstance(leaf.node, str) and not plain_text([leaf.node]).strip()
