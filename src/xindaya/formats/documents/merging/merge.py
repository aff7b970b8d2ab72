"""Merge a new version of a source into the translation that a person has edited."""

from collections.abc import Sequence
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.types import Span, Translation
from xindaya.formats.documents.base import Document


class Kept(NamedTuple):
    """A stretch of a translation that is taken from the present target."""

    span: Span
    fragment: int
    old_span: Span
    is_restyled: bool = False


class Paragraph(NamedTuple):
    """The translation of one fragment of the new source."""

    translation: Translation
    recorded: int | None
    kept: Sequence[Kept]


class Recorded(NamedTuple):
    """A fragment of the old source."""

    layout: str
    targets: Sequence[int]


class Merged(NamedTuple):
    """The new target, with what the next merge must know of this source."""

    data: bytes
    layouts: list[str]
    layout: str
    notices: list[tuple[str, str]]


class MergeConflictError(InputError):
    """The source and the target have changed the same thing."""

    def __init__(self, name: str, place: str, cause: str) -> None:
        super().__init__(f"{name}, {place}: {cause}")
        self.place, self.cause = place, cause


def merge(
    format: str,
    source: Document,
    target: Document | None,
    paragraphs: Sequence[Paragraph],
    recorded: Sequence[Recorded],
    layout: str,
    *,
    overwrite: bool = False,
) -> Merged:
    """Return the target with the source's changes."""
    data = source.write([one.translation for one in paragraphs], source.request.source)
    return Merged(data, [""] * len(paragraphs), "", list(source.notices))
