"""What a merge is told of the paragraphs of a source and its target, and what it returns."""

from collections.abc import Sequence
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.types import Span, Translation


class Kept(NamedTuple):
    """A stretch of a translation that is taken from the present target."""

    span: Span
    fragment: int
    """The target's fragment that has it."""
    old_span: Span
    is_restyled: bool = False
    """Whether the source has changed the markup of this sentence."""


class Paragraph(NamedTuple):
    """The translation of one fragment of the new source. It is empty if a person has deleted it."""

    translation: Translation
    recorded: int | None
    """The fragment of the old source that it is a version of."""
    kept: Sequence[Kept]


class Recorded(NamedTuple):
    """A fragment of the old source."""

    layout: str
    """Its item of `Merged.layouts`, or "" if it was never merged."""
    targets: Sequence[int]
    """The target's fragments that translate it."""


class Merged(NamedTuple):
    """The new target, with the hashes that the next merge needs."""

    data: bytes
    layouts: list[str]
    """Those of each fragment of the source, and of the blocks before it."""
    layout: str
    """Those of the rest of the file."""
    notices: list[tuple[str, str]]


class MergeConflictError(InputError):
    """A change in the source cannot be made without losing a person's edit."""

    def __init__(self, name: str, place: str, cause: str) -> None:
        super().__init__(f"{name}, {place}: {cause}")
        self.place, self.cause = place, cause
