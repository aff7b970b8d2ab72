"""Show a LaTeX file as lines for merging, and name its inline codes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.inline import Node, PairedCode, TextFragment
from xindaya.formats.documents.latex.paragraphs import Markup, Paragraph
from xindaya.formats.documents.latex.writer import Writer
from xindaya.formats.documents.merging.layout import InlineCode, MergedBlock, Merging
from xindaya.formats.documents.merging.outline import Changes, Gap, Outline, PageLayout
from xindaya.text.edits import Edit, Rewrite

_KINDS = {r"\href": "link", r"\hyperref": "link", r"\includegraphics": "picture"}


class Prose:
    """A file's text with its paragraphs and their fragments, in the order of their starts."""

    def __init__(
        self, text: str, paragraphs: Sequence[Paragraph], fragments: Sequence[TextFragment[Any]]
    ) -> None:
        self.text, self.fragments = text, fragments
        self._all = sorted(zip(paragraphs, fragments, strict=True), key=lambda one: one[0].span.start)
        self._starts = [paragraph.span.start for paragraph, _ in self._all]

    def within(self, span: Span) -> list[tuple[Paragraph, TextFragment[Any]]]:
        """List the paragraphs that lie in a span, at any depth."""
        found = self._all[bisect_left(self._starts, span.start) : bisect_right(self._starts, span.end)]
        return [one for one in found if one[0].span.end <= span.end]

    def outermost(self, span: Span) -> Iterator[tuple[Paragraph, TextFragment[Any]]]:
        """Yield the paragraphs in a span that lie in no other one of them."""
        at = span.start
        for paragraph, fragment in self.within(span):
            if paragraph.span.start >= at:
                at = paragraph.span.end
                yield paragraph, fragment

    def code_name(self, code: InlineCode) -> str:
        """Return a code's kind and its source, without white space or the prose in it."""
        span, pieces = code.markup.span, []
        at = span.start
        for paragraph, _ in self.outermost(span):
            pieces.append(self.text[at : paragraph.span.start])
            at = paragraph.span.end
        source = "".join("".join([*pieces, self.text[at : span.end]]).split())
        usual = "format" if isinstance(code, PairedCode) else "code"
        return f"{next((kind for start, kind in _KINDS.items() if source.startswith(start)), usual)} {source}"


class LatexLayout(PageLayout):
    """The lines of a LaTeX file.

    A code is a span of its own file's text, so a merged paragraph is written from both texts, joined.
    """

    def __init__(self, request: DocumentInput, prose: Prose) -> None:
        self._prose, self._is_wide = prose, is_unspaced(request.target or "und")
        self._joined, self._guests = prose.text, set[int]()
        outline = Outline(prose.fragments)
        edits = [
            Edit(paragraph.span, outline.add(Gap([fragment], partial(self._written, paragraph.span))))
            for paragraph, fragment in prose.outermost(Span(0, len(prose.text)))
        ]
        page = outline.lines(Rewrite(prose.text, edits).text, lambda line: " ".join(line.split()))
        super().__init__(outline, page, request.data, request.encoded)

    def write(self, root: MergedBlock, fresh: Self, merging: Merging) -> bytes:
        for host, guest in ((self, fresh), (fresh, self)):
            host._joined = f"{host._prose.text}\n{guest._prose.text}"
            host._guests = {id(code.markup) for one in guest._prose.fragments for code in _codes(one.nodes)}
        return super().write(root, fresh, merging)

    def _written(self, span: Span, changes: Changes) -> str:
        own = {
            paragraph.span.start: (paragraph, self._rebased(changes[fragment]))
            for paragraph, fragment in self._prose.within(span)
            if fragment in changes
        }
        if not own:
            return span.of(self._joined)
        return Writer(self._joined, own, is_wide=self._is_wide, is_bilingual=False).written(span)

    def _rebased(self, nodes: Iterable[Node[Markup]]) -> list[Node[Markup]]:
        return [node if isinstance(node, str) else self._rebased_code(node) for node in nodes]

    def _rebased_code(self, code: InlineCode) -> InlineCode:
        old = code.markup
        shift = len(self._prose.text) + 1 if id(old) in self._guests else 0
        markup = replace(
            old, span=old.span.shifted(shift), closing=old.closing and old.closing.shifted(shift)
        )
        if isinstance(code, PairedCode):
            return PairedCode(markup, self._rebased(code.children))
        return replace(code, markup=markup)


def _codes(nodes: Iterable[Node[Markup]]) -> Iterator[InlineCode]:
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from _codes(node.children) if isinstance(node, PairedCode) else ()
