"""A source or a target as an update sees it: paragraphs of plain text, whatever the format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

from xindaya.core.types import Span
from xindaya.core.units import TextUnit
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.merging.codes import code_names, shapes
from xindaya.formats.documents.merging.merge import Merged, Paragraph, Recorded, merge, open_translation
from xindaya.formats.documents.registry import parse_document
from xindaya.pipeline.segmentation.messages import find_messages
from xindaya.text.edits import blanked, overlapping
from xindaya.text.labels import find_labels
from xindaya.text.protected import find_protected
from xindaya.text.sentences import split_sentences


class ParsedFile(ABC):
    """The paragraphs of a file. A source also reads its target, and merges its changes into that."""

    reads_codes_back: ClassVar[bool] = True
    """Whether a target's paragraphs have their inline codes."""

    def __init__(self, request: DocumentInput, units: Sequence[TextUnit]) -> None:
        self.request, self.units = request, units
        self.language = request.source or "en"

    def text(self, index: int) -> str:
        """Return the text of a paragraph."""
        return self.units[index].source.text

    def sentence_spans(self, index: int) -> list[Span]:
        """Split a paragraph into sentences. A typed label, such as `(a)`, counts as one.

        The pipeline's own split depends on the glossary and the model, which a record must not.
        """
        segment = self.units[index].source
        text, whole = segment.text, [constraint.span for constraint in segment.constraints]
        labels = [one.span for one in find_labels(text, self.language) if not overlapping(whole, one.span)]
        visible = blanked(text, whole, "X")
        visible = blanked(visible, find_messages(visible), "X")
        visible = blanked(visible, find_protected(visible), "X")
        labels = [span for span in labels if visible[span.end : span.end + 1] != "X"]
        return sorted([*labels, *split_sentences(blanked(visible, labels, "\n"), self.language)])

    def code_names(self, index: int) -> list[str]:
        """Return a name for each mark of a paragraph, which is the same in a source and its translation."""
        return []

    def shapes(self) -> list[str]:
        """Return the kind of block that each paragraph stands in, such as a heading's level."""
        return [unit.kind for unit in self.units]

    def counterparts(self, target: Self) -> dict[int, int] | None:
        """Return the target's paragraph for each of this source's that has one, if the format tells."""
        return None

    def covered_by(self, target: Self) -> list[int]:
        """Return the paragraphs with no counterpart that the target translates as a part of another."""
        return []

    @abstractmethod
    def parse_target(self, request: DocumentInput, layouts: Sequence[str]) -> Self:
        """Parse a translation of this source. `layouts` are those of the last merge, if there was one."""

    @abstractmethod
    def merge(
        self,
        target: Self | None,
        paragraphs: Sequence[Paragraph],
        recorded: Sequence[Recorded],
        layout: str,
        *,
        overwrite: bool,
    ) -> Merged:
        """Return the target with this source's changes, or raise MergeConflictError."""


class ParsedDocument(ParsedFile):
    """A file that its format's filter reads, with a paragraph for each fragment."""

    def __init__(self, request: DocumentInput, format: str, source: DocumentInput | None = None) -> None:
        """Parse a source or, given its `source`, a target."""
        self._format = format
        self._document = (
            open_translation(format, source, request) if source else parse_document(request, format)
        )
        super().__init__(request, list(self._document.units()))

    def code_names(self, index: int) -> list[str]:
        return code_names(self._document, index) if self.units[index].source.marks else []

    def shapes(self) -> list[str]:
        return shapes(self._document)

    def parse_target(self, request: DocumentInput, layouts: Sequence[str]) -> Self:
        return type(self)(request, self._format, self.request)

    def merge(
        self,
        target: Self | None,
        paragraphs: Sequence[Paragraph],
        recorded: Sequence[Recorded],
        layout: str,
        *,
        overwrite: bool,
    ) -> Merged:
        theirs = target._document if target else None
        return merge(self._format, self._document, theirs, paragraphs, recorded, layout, overwrite=overwrite)
