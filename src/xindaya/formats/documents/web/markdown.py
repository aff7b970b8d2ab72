"""The filter for Markdown. A block that changes is written anew, and all else keeps its bytes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from xindaya.core import units
from xindaya.core.errors import InputError
from xindaya.core.types import Translation
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.documents.line_ends import line_end
from xindaya.formats.documents.merging.layout import InlineCode
from xindaya.formats.documents.merging.outline import Gap, Outline, PageLayout
from xindaya.formats.documents.web import jsx
from xindaya.formats.documents.web.code_names import code_name, markup_of, outer_fragments
from xindaya.formats.documents.web.front_matter import quoted, value_tokens
from xindaya.formats.documents.web.html_languages import LangLabels
from xindaya.formats.documents.web.html_runs import shown_text
from xindaya.formats.documents.web.html_skeleton import Markup, SkeletonBuilder, SkeletonPart
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize
from xindaya.formats.documents.web.html_tree import Element, Tree
from xindaya.formats.documents.web.html_writer import BESIDE, Changes, SkeletonWriter, changes
from xindaya.formats.documents.web.layout import markdown_blocks
from xindaya.formats.documents.web.markdown_anchors import with_anchors
from xindaya.formats.documents.web.markdown_blocks import BlockFinder, TextBlock
from xindaya.formats.documents.web.markdown_extensions import IN_GRID
from xindaya.formats.documents.web.markdown_parser import Environment, inline_tokens
from xindaya.formats.documents.web.markdown_writer import inline_markdown
from xindaya.text.edits import Edit, Rewrite

MAX_MARKS = 1_000_000
"""The limit for line ends and signs of markup, together. Parsed, each takes up to about two kilobytes."""

_MARKS = "\n|*[<`"
_CLOSING_MARKS = re.compile(r"(?<!\S)(?=#+\Z)")
_BARE_BAR = re.compile(r"(`[^`]*`|\\.)|\|")
_UNIT_KINDS: dict[str, units.Kind] = {"heading": "heading", "underlined": "heading", "cell": "cell"}
_WITHIN_A_LINE = ("heading", "quoted", "bracketed", "barred")
# What parts an original from its translation, where that is not BESIDE.
_BETWEEN = {"paragraph": "\n\n", "tight": "\\\n", "line": "<br>", "cell": "<br>", "barred": "<br>"}


@dataclass(slots=True)
class _ParsedBlock:
    """A block, first with its tree and then with the parts that were read from that."""

    block: TextBlock
    root: Element | None = None
    parts: Sequence[SkeletonPart] = ()
    fragments: Sequence[TextFragment[Markup]] = ()
    cells: Sequence[Sequence["_ParsedBlock"]] = ()
    """The blocks in each cell, if this is a grid table."""


class Markdown(Document):
    """A Markdown file, each of whose blocks is read as a small HTML tree of its own."""

    is_mdx = False

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._text = request.text()
        if sum(map(self._text.count, _MARKS)) > MAX_MARKS:
            cause = f"{request.name} has over {MAX_MARKS:,} lines and marks."
            raise InputError(f"{cause} Split it into smaller files.")
        self._line_end = line_end(self._text)
        self._environment: Environment = {jsx.MDX: True} if self.is_mdx else {}
        self._labels = LangLabels()
        # Blocks of HTML may open and close around blocks of Markdown.
        self._around = Tree(request, self._labels)
        self._pieces = list(self._parsed(self._text, 1, self._environment))
        self.notices += self._labels.settle(*request.languages)
        builder = SkeletonBuilder()
        _read(self._pieces, builder)
        self.fragments = builder.fragments

    def _parsed(self, text: str, first_line: int, environment: Environment) -> Iterator[_ParsedBlock]:
        for block in BlockFinder(text).blocks(self.request.name, environment):
            line = first_line + block.line
            if grid := block.grid:
                inner = {**environment, IN_GRID: True}
                cells = [[*self._parsed(grid.text(one), line + one.top + 1, inner)] for one in grid.cells]
                yield _ParsedBlock(block, cells=cells)
                continue
            if IN_GRID in environment and block.kind in ("paragraph", "tight"):
                block = block._replace(kind="line")
            read = {"html": self._html, "value": self._value}.get(block.kind, self._prose)
            yield _ParsedBlock(block, read(block, line))

    def _value(self, block: TextBlock, line: int) -> Element:
        context = replace(self._around.context, is_plain=True)
        return Tree(self.request, self._labels, context).add(value_tokens(block.content, line)).root()

    def _html(self, block: TextBlock, line: int) -> Element:
        tokens = [
            *(jsx.Source(block.content).tokens(0, line) if self.is_mdx else tokenize(block.content, line))
        ]
        tree = Tree(self.request, self._labels, self._around.context)
        self._around.add(tokens)
        # Its first tag makes it a block of HTML, and so must stay first.
        if tokens[0].kind is not Kind.START or block.content.partition("\n")[0].rstrip() == tokens[0].source:
            tokens.insert(1, Token(Kind.BOUNDARY, "", line))
        return tree.add(tokens).root()

    def _prose(self, block: TextBlock, line: int) -> Element:
        context = self._around.context
        if context.is_preformatted:
            context = replace(context, is_preformatted=False)
        tokens = inline_tokens(block.content, line, self._environment)
        return Tree(self.request, self._labels, context).add(tokens).root()

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        tag = self.request.tag or self.request.target
        assert tag
        writer = SkeletonWriter(changes(self.fragments, translations), source, tag)
        text = self._rewritten(self._text, self._pieces, writer, self._line_end)
        # Finding the anchors parses the file twice more, and needs the memory.
        self._pieces = []
        return self.request.encoded(with_anchors(self._text, text, self.request, is_mdx=self.is_mdx))

    def _rewritten(
        self, text: str, pieces: Sequence[_ParsedBlock], writer: SkeletonWriter, line_end: str
    ) -> str:
        edits = (Edit(one.block.span, self._block_text(text, one, writer, line_end)) for one in pieces)
        return Rewrite(text, edits).text

    def _block_text(self, text: str, piece: _ParsedBlock, writer: SkeletonWriter, line_end: str) -> str:
        block, original = piece.block, piece.block.span.of(text)
        if not any(fragment in writer.changes for fragment in piece.fragments):
            return original
        if grid := block.grid:
            cells = zip(map(grid.text, grid.cells), piece.cells, strict=True)
            kept, new = "", grid.drawn([self._rewritten(old, own, writer, "\n") for old, own in cells])
        elif block.kind == "html":
            kept, new = "", replace(writer, bilingual=self.request.bilingual).text(piece.parts)
        elif block.kind == "value":
            kept, new = (
                "",
                quoted(replace(writer, bilingual=self.request.bilingual).text(piece.parts), block.style),
            )
        else:
            kept, new = self._written(piece, original, writer)
        return kept + _with_margin(new, block.margin, line_end)

    def code_name(self, code: InlineCode) -> str:
        return code_name(code)

    def layout(self) -> PageLayout:
        def write(piece: _ParsedBlock, changes: Changes) -> str:
            return self._block_text(self._text, piece, SkeletonWriter(changes, None, ""), self._line_end)

        outline, edits = Outline(self.fragments), []
        for piece in (one for one in self._pieces if one.fragments):
            parts = piece.parts or [part for cell in piece.cells for one in cell for part in one.parts]
            gap = Gap([*outer_fragments(parts)], partial(write, piece), " ".join(markup_of(parts).split()))
            edits.append(Edit(piece.block.span, outline.add(gap)))
        page = markdown_blocks(outline, Rewrite(self._text, edits).text)
        return PageLayout(outline, page, self.request.data, self.request.encoded)

    def _written(self, piece: _ParsedBlock, original: str, writer: SkeletonWriter) -> tuple[str, str]:
        """Return what stays of the original, and the Markdown that follows it."""
        kind, bilingual = piece.block.kind, self.request.bilingual
        # A copy has no images, so one that differs only in those would add nothing.
        copier = replace(writer, is_copy=True)
        is_copy = bilingual and copier.text(piece.parts) != replace(copier, changes={}).text(piece.parts)
        pieces = replace(writer, is_copy=is_copy, bilingual=bilingual and not is_copy).pieces(piece.parts)
        text = inline_markdown(pieces, self._environment, starts_lines=kind not in _WITHIN_A_LINE)
        # A block that started with a tag needs no guard against doing so.
        text = _enclosed(text.removeprefix("&#8203;") if original[0] == "<" else text, kind, original)
        between = _BETWEEN.get(kind, BESIDE).replace("<br>", "<br/>" if self.is_mdx else "<br>")
        return (original, between + text) if is_copy else ("", text)


def _read(pieces: Sequence[_ParsedBlock], builder: SkeletonBuilder, usual: units.Kind = "paragraph") -> None:
    """Turn each block's tree into a skeleton. `usual` is the kind of what is neither heading nor cell."""
    for piece in pieces:
        count = len(builder.fragments)
        for cell in piece.cells:
            _read(cell, builder, "cell")
        if piece.root:
            builder.kind = _UNIT_KINDS.get(piece.block.kind, usual)
            heading = shown_text(piece.root.children) if builder.kind == "heading" else ""
            builder.heading = "" if heading else builder.heading
            piece.parts, piece.root = tuple(builder.parts(piece.root)), None
            builder.heading = heading or builder.heading
        piece.fragments = tuple(builder.fragments[count:])


def _enclosed(text: str, kind: str, original: str) -> str:
    """Escape what would end the syntax around a block of this kind."""
    match kind:
        case "heading":
            return _CLOSING_MARKS.sub(r"\\", text)
        case "underlined" if "|" not in original:
            # Over a line of hyphens, even an escaped bar starts a table.
            return text.replace("|", "&#124;")
        case "cell":
            return text.replace("|", "\\|") + " " * text.endswith("\\")
        case "barred":
            return _BARE_BAR.sub(lambda found: found[1] or "\\|", text)
        case "quoted":
            # These templates have no escape in common.
            return re.sub(r'"([^"]*)"', r"“\1”", text).replace('"', "”")
        case "bracketed" if text.count("[") != text.count("]"):
            return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text)
    return text


def _with_margin(text: str, margin: str, line_end: str) -> str:
    first, *rest = text.split("\n")
    return line_end.join([first, *(margin + line if line else margin.rstrip() for line in rest)])
