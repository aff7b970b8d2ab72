"""Markdown. A paragraph, heading or cell that changes is written anew, and all else keeps its bytes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xindaya.core.errors import InputError
from xindaya.core.types import Translation
from xindaya.formats.documents.base import Document, Request
from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.documents.web.html_languages import Labels
from xindaya.formats.documents.web.html_parts import Markup, Part, Reader
from xindaya.formats.documents.web.html_runs import shown_text
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize
from xindaya.formats.documents.web.html_tree import Element, Tree
from xindaya.formats.documents.web.html_writing import BESIDE, Writer, changes
from xindaya.formats.documents.web.markdown_anchors import with_anchors
from xindaya.formats.documents.web.markdown_blocks import Block, find_blocks
from xindaya.formats.documents.web.markdown_extensions import IN_GRID
from xindaya.formats.documents.web.markdown_inline import Environment, inline_tokens
from xindaya.formats.documents.web.markdown_writing import inline_markdown
from xindaya.text.edits import Edit, Rewrite

MAX_MARKS = 1_000_000
"""Of line ends and the signs that start markup, together. Parsed, each takes up to about two kilobytes."""

_MARKS = "\n|*[<`"
_LINE_END = re.compile(r"\r\n?|\n")
_CLOSING_MARKS = re.compile(r"(?<!\S)(?=#+\Z)")
_BARE_BAR = re.compile(r"(`[^`]*`|\\.)|\|")
_WITHIN_A_LINE = ("heading", "quoted", "bracketed", "barred")
# What parts an original from its translation, where that is not BESIDE.
_BETWEEN = {"paragraph": "\n\n", "tight": "\\\n", "line": "<br>", "cell": "<br>", "barred": "<br>"}


@dataclass(slots=True)
class _Piece:
    """A block, first with its tree and then with the parts that were read from that."""

    block: Block
    root: Element | None = None
    parts: Sequence[Part] = ()
    fragments: Sequence[TextFragment[Markup]] = ()
    cells: Sequence[Sequence["_Piece"]] = ()
    """For a grid table, the pieces in each cell."""


class Markdown(Document):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._text = request.text()
        if sum(map(self._text.count, _MARKS)) > MAX_MARKS:
            raise InputError(
                f"{request.name} has over {MAX_MARKS:,} lines and marks. Split it into smaller files."
            )
        self._environment: Environment = {}
        self._labels = Labels()
        # Blocks of HTML may open and close around blocks of Markdown.
        self._around = Tree(request.name, self._labels)
        self._pieces = list(self._parsed(self._text, 1, self._environment))
        self.notices += self._labels.settle(request.source, request.target)
        reader = Reader("line {}".format)
        _read(self._pieces, reader)
        self.fragments = reader.fragments

    def _parsed(self, text: str, first_line: int, environment: Environment) -> Iterator[_Piece]:
        for block in find_blocks(text, self.request.name, environment):
            line = first_line + block.line
            if grid := block.grid:
                inner = {**environment, IN_GRID: True}
                cells = [
                    list(self._parsed(grid.text(cell), line + cell.top + 1, inner)) for cell in grid.cells
                ]
                yield _Piece(block, cells=cells)
                continue
            if IN_GRID in environment and block.kind in ("paragraph", "tight"):
                block = block._replace(kind="line")
            yield _Piece(block, self._html(block, line) if block.kind == "html" else self._prose(block, line))

    def _html(self, block: Block, line: int) -> Element:
        tokens = list(tokenize(block.content, line))
        tree = Tree(self.request.name, self._labels, self._around.context)
        self._around.add(tokens)
        # Its first tag makes it a block of HTML, and so must stay first.
        if tokens[0].kind is not Kind.START or block.content.partition("\n")[0].rstrip() == tokens[0].source:
            tokens.insert(1, Token(Kind.BOUNDARY, "", line))
        return tree.add(tokens).root()

    def _prose(self, block: Block, line: int) -> Element:
        context = self._around.context
        if context.is_preformatted:
            context = replace(context, is_preformatted=False)
        tokens = inline_tokens(block.content, line, self._environment, is_lenient=True)
        return Tree(self.request.name, self._labels, context).add(tokens).root()

    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        assert self.request.target
        writer = Writer(
            changes(self.fragments, translations), source, self.request.tag or self.request.target
        )
        line_end = found[0] if (found := _LINE_END.search(self._text)) else "\n"
        text = self._rewritten(self._text, self._pieces, writer, line_end)
        self._pieces = []
        return self.request.encoded(with_anchors(self._text, text, self.request))

    def _rewritten(self, text: str, pieces: Sequence[_Piece], writer: Writer, line_end: str) -> str:
        edits = []
        for piece in pieces:
            if not any(fragment in writer.changes for fragment in piece.fragments):
                continue
            block, original = piece.block, piece.block.span.of(text)
            if grid := block.grid:
                cells = zip(map(grid.text, grid.cells), piece.cells, strict=True)
                kept, new = "", grid.drawn([self._rewritten(old, own, writer, "\n") for old, own in cells])
            elif block.kind == "html":
                kept, new = "", replace(writer, bilingual=self.request.bilingual).text(piece.parts)
            else:
                kept, new = self._written(piece, original, writer)
            edits.append(Edit(block.span, kept + _with_margin(new, block.margin, line_end)))
        return Rewrite(text, edits).text

    def _written(self, piece: _Piece, original: str, writer: Writer) -> tuple[str, str]:
        """Return what stays of the original, and the Markdown that follows it."""
        kind, bilingual = piece.block.kind, self.request.bilingual
        # A copy has no images, so one that differs only in those would add nothing.
        copier = replace(writer, is_copy=True)
        is_copy = bilingual and copier.text(piece.parts) != replace(copier, changes={}).text(piece.parts)
        pieces = replace(writer, is_copy=is_copy, bilingual=bilingual and not is_copy).pieces(piece.parts)
        text = inline_markdown(pieces, self._environment, starts_lines=kind not in _WITHIN_A_LINE)
        # A block that started with a tag needs no guard against doing so.
        text = _enclosed(text.removeprefix("&#8203;") if original[0] == "<" else text, kind, original)
        return (original, _BETWEEN.get(kind, BESIDE) + text) if is_copy else ("", text)


def _read(pieces: Sequence[_Piece], reader: Reader) -> None:
    for piece in pieces:
        count = len(reader.fragments)
        for cell in piece.cells:
            _read(cell, reader)
        if piece.root:
            heading = shown_text(piece.root.children) if piece.block.kind in ("heading", "underlined") else ""
            reader.heading = "" if heading else reader.heading
            piece.parts, piece.root = tuple(reader.parts(piece.root)), None
            reader.heading = heading or reader.heading
        piece.fragments = tuple(reader.fragments[count:])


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
