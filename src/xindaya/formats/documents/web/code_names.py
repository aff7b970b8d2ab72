"""Name the inline codes of HTML and Markdown, and outline a skeleton, without the text that is in them."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from xindaya.formats.documents.inline import PairedCode, TextFragment
from xindaya.formats.documents.merging.layout import InlineCode
from xindaya.formats.documents.merging.outline import Gap, Outline
from xindaya.formats.documents.web.html_skeleton import Guarded, Language, Once, SkeletonPart, Slot
from xindaya.formats.documents.web.html_writer import Changes, SkeletonWriter
from xindaya.formats.documents.web.markdown_parser import Delimiter, HardBreak

_LINK = re.compile(r"\[|<a\s", re.IGNORECASE)
_PICTURE = re.compile(r"!\[|<(?:img|svg|video|picture)\b", re.IGNORECASE)
# What is left of a code whose words the translation lacks.
_EMPTY = re.compile(r"\[\][(\[].*|<a href[^<>]*></a>|(?:<\w+>)+(?:</\w+>)+")
_SPELLING = re.compile(r"""[\s"']+|/(?=>)""")


def code_name(code: InlineCode) -> str:
    """Return a code's kind and its source, in a spelling that a formatter does not change."""
    source = markup_of([*code.markup.start, *code.markup.end])
    if isinstance(code, PairedCode):
        kind = "link" if _LINK.match(source) else "format"
    elif not code.text and _EMPTY.fullmatch(source):
        return ""
    else:
        kind = "picture" if _PICTURE.search(source) else "code"
    return f"{kind} {_SPELLING.sub('', source)}"


def markup_of(parts: Iterable[SkeletonPart]) -> str:
    """Return the source of some parts, with a NUL for each fragment."""
    return "".join(map(_markup, parts))


def _markup(part: SkeletonPart) -> str:
    match part:
        case Delimiter():
            return f"<{'/' * (not part.opens)}{part.name}>"
        case HardBreak():
            return "<br>"
        case Slot():
            return "\0"
        case Once() | Guarded():
            return markup_of(part.parts)
        case Language():
            return ""
    return part


def outer_fragments(parts: Iterable[SkeletonPart]) -> Iterator[TextFragment[Any]]:
    """Yield the fragments of some parts, without those within the inline codes of others."""
    for part in parts:
        if isinstance(part, Slot):
            yield part.fragment
        elif isinstance(part, Once | Guarded):
            yield from outer_fragments(part.parts)


def outlined(parts: Iterable[SkeletonPart], outline: Outline) -> str:
    """Return a skeleton's text with a gap for each slot."""
    pieces = []
    for part in parts:
        if isinstance(part, Once) or (isinstance(part, Guarded) and not part.after):
            pieces.append(outlined(part.parts, outline))
        elif isinstance(part, Slot | Guarded):
            pieces.append(outline.add(Gap([*outer_fragments([part])], partial(_written, part))))
        else:
            pieces.append(part.tag if isinstance(part, Language) else part)
    return "".join(pieces)


def _written(part: SkeletonPart, changes: Changes) -> str:
    return SkeletonWriter(changes, None, "").text([part])
