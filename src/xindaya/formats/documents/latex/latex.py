"""The filter for LaTeX documents, and for the files that they input."""

import re
from collections.abc import Sequence

from xindaya.core.languages import describe, is_unspaced
from xindaya.core.progress import log
from xindaya.core.types import Span, Translation
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.documents.latex.preamble import declared_as_utf8, declared_encoding, prepared
from xindaya.formats.documents.latex.reader import Reader
from xindaya.formats.documents.latex.source import Source
from xindaya.formats.documents.latex.writer import Writer

_READS_A_FILE = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)(?![A-Za-z])")


class Latex(Document):
    """A LaTeX file. Only its prose changes, and its preamble as far as the target's script needs."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._text = request.text(declared_encoding(request.data))
        reader = Reader(Source(self._text), request.name)
        self._paragraphs, heading = reader.paragraphs, ""
        for paragraph in self._paragraphs:
            place, kind = reader.lines.place(paragraph.span.start), paragraph.setting.kind
            under = "" if kind == "heading" else heading
            self.fragments.append(TextFragment(paragraph.nodes, place, reflow=True, heading=under, kind=kind))
            heading = self.fragments[-1].segment.text if kind == "heading" else heading
        message = "Left untranslated, since it looks like mathematics outside a formula."
        self.notices += ((reader.lines.place(start), message) for start in sorted(reader.skipped))

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        changed = {
            paragraph.span.start: (paragraph, fragment.translated(new))
            for paragraph, fragment, new in zip(self._paragraphs, self.fragments, translations, strict=True)
            if new.text != fragment.segment.text and new.text.strip()
        }
        target, name = self.request.target or "und", self.request.name
        writer = Writer(self._text, changed, is_wide=is_unspaced(target), is_bilingual=self.request.bilingual)
        text = declared_as_utf8(writer.written(Span(0, len(self._text))))
        # A main file may have no words of its own, and still must set those of its chapters.
        if self.request.target and (changed or _READS_A_FILE.search(text)):
            text, program = prepared(text, target)
            if program:
                log.info(
                    "%s: compile the translation with %s, which can set %s.", name, program, describe(target)
                )
        return self.request.encoded(text)
