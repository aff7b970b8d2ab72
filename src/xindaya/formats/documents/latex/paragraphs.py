"""The paragraphs that the reader finds in a LaTeX file, and the markup of the codes within them."""

from dataclasses import dataclass

from xindaya.core.types import Span
from xindaya.core.units import Kind
from xindaya.formats.documents.inline import Node


@dataclass(frozen=True, slots=True)
class Markup:
    """The place of a code in the source. A paired code has its opening in `span`."""

    span: Span
    closing: Span | None = None
    before: str = ""
    """The tie or the space that goes before it, as in `Figure~\\ref{a}`."""
    is_open_ended: bool = False
    """Whether it would take a group or a bracket after it for an argument."""
    is_guessed: bool = False
    """Whether its content is read as prose only because it looks it."""


@dataclass(frozen=True, slots=True)
class Setting:
    """Where a paragraph stands, which decides how its translation must be written."""

    kind: Kind = "paragraph"
    is_argument: bool = False
    is_in_brackets: bool = False
    needs_braces: bool = False
    """Whether it is an option's bare value, which a comma would end."""
    is_guessed: bool = False


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A run of prose. It may lie within a code of another, as a footnote does."""

    span: Span
    nodes: list[Node[Markup]]
    setting: Setting
