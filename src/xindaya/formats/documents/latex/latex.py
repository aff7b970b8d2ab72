"""The filter for LaTeX documents, and for the files that they input."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from xindaya.core.languages import describe, is_unspaced
from xindaya.core.progress import log
from xindaya.core.types import Translation
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.inline import PairedCode, TextFragment
from xindaya.formats.documents.latex.input_encoding import declared_as_utf8, declared_encoding
from xindaya.formats.documents.latex.paragraphs import Markup, Paragraph
from xindaya.formats.documents.latex.preamble import prepared
from xindaya.formats.documents.latex.reader import Reader
from xindaya.formats.documents.latex.source import Source
from xindaya.formats.documents.latex.writer import Writer
from xindaya.formats.documents.line_ends import line_end
from xindaya.formats.documents.merging.layout import InlineCode, Nodes
from xindaya.formats.documents.merging.outline import Gap, Outline, PageLayout
from xindaya.text.edits import Edit, Rewrite

_READS_A_FILE = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)(?![A-Za-z])")


class Latex(Document):
    """A LaTeX file. Only its prose changes, and its preamble as far as the target's script needs."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        reader = Reader(Source(request.text(declared_encoding(request.data))), request.name)
        self._file, self._line_end, heading = reader.file, line_end(reader.file.text), ""
        for paragraph in self._file.paragraphs:
            place, kind = reader.lines.place(paragraph.span.start), paragraph.setting.kind
            under = "" if kind == "heading" else heading
            self.fragments.append(TextFragment(paragraph.nodes, place, reflow=True, heading=under, kind=kind))
            heading = self.fragments[-1].segment.text if kind == "heading" else heading
        self._paragraphs = dict(zip(self.fragments, self._file.paragraphs, strict=True))
        message = "Left untranslated, since it looks like mathematics outside a formula."
        self.notices += ((reader.lines.place(start), message) for start in sorted(reader.skipped))

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        changes = {
            self._paragraphs[fragment]: fragment.translated(new)
            for fragment, new in zip(self.fragments, translations, strict=True)
            if new.text != fragment.segment.text and new.text.strip()
        }
        writer, target = self._writer(changes, self.request.bilingual), self.request.target
        text = declared_as_utf8(writer.written(self._file, self._file.whole))
        # A main file may have no words of its own, and still must set those of its chapters.
        if target and (changes or _READS_A_FILE.search(text)):
            text, program = prepared(text, target)
            if program:
                name, language = self.request.name, describe(target)
                log.info("%s: compile the translation with %s, which can set %s.", name, program, language)
        return self.request.encoded(text)

    def _writer(self, changes: Mapping[Paragraph, Nodes], is_bilingual: bool) -> Writer:
        is_wide = is_unspaced(self.request.target or "und")
        return Writer(changes, self._line_end, is_wide=is_wide, is_bilingual=is_bilingual)

    def code_name(self, code: InlineCode) -> str:
        markup: Markup = code.markup
        source = "".join(map(markup.file.without_prose, filter(None, (markup.span, markup.closing))))
        kind = "code" if not isinstance(code, PairedCode) else "link" if "href" in source else "format"
        return f"{kind} {source.replace('{}', '')}"

    def layout(self) -> PageLayout:
        """Return the file's lines, with each paragraph as a part of one."""
        outline, fragments = Outline(self.fragments), {own: one for one, own in self._paragraphs.items()}

        def write(paragraph: Paragraph, changes: Mapping[TextFragment[Any], Nodes]) -> str:
            own = {
                one: changes[fragments[one]]
                for one in self._file.within(paragraph)
                if fragments[one] in changes
            }
            return self._writer(own, is_bilingual=False).paragraph(paragraph)

        gaps = (
            (one, Gap([fragments[one]], partial(write, one)))
            for one in self._file.outermost(self._file.whole)
        )
        text = Rewrite(
            self._file.text, [Edit(paragraph.span, outline.add(gap)) for paragraph, gap in gaps]
        ).text
        page = outline.lines(text, lambda line: " ".join(line.split()))
        return PageLayout(outline, page, self.request.data, self.request.encoded)
