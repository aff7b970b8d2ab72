"""Markdown. A paragraph, heading or cell that changes is written anew, and all else keeps its bytes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from markdown_it.token import Token as Parsed

from xindaya.core.types import Span, Translation
from xindaya.formats.documents.base import Document, Request
from xindaya.formats.documents.inline import MAX_DEPTH, Passage
from xindaya.formats.documents.web.html_parts import Markup, Part, Reader
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize
from xindaya.formats.documents.web.html_tree import Tree, too_deep
from xindaya.formats.documents.web.html_writing import BESIDE, Writer, changes
from xindaya.formats.documents.web.markdown_inline import Environment, inline_tokens
from xindaya.formats.documents.web.markdown_parser import ATTRIBUTES, FOOTNOTE, parser
from xindaya.formats.documents.web.markdown_writing import inline_markdown
from xindaya.text.edits import Edit, Rewrite

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?!\n)(?:.*\n)*?(?:\1|\.\.\.)[ \t]*$", re.MULTILINE)
# A task's box, or the kind of an alert.
_LEAD = re.compile(r"(?:\[[ xX]\]\s+|\[!\w+\][+-]?\s*)?")
_HEADING_ID = re.compile(rf"(?<![ \t])[ \t]*+(?:{ATTRIBUTES}|\[\[[\w-]+\]\])\Z|\Z")
_CLOSING_MARKS = re.compile(r"(?<!\S)(?=#+\Z)")


@dataclass(frozen=True)
class _Block:
    kind: str
    """`paragraph`, `heading`, `underlined`, `cell` or `html`."""
    span: Span
    margin: str
    """What starts a further line of it, within its quotes and lists."""
    parts: Sequence[Part]
    passages: Sequence[Passage[Markup]]
    is_tight: bool
    """It is in a list whose items have no blank lines."""


class Markdown(Document):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._text = request.text()
        lines = _LINE.findall(self._text)
        self._starts = [0, *accumulate(map(len, lines))]
        self._lines = [line.rstrip("\r\n").replace("\0", "\ufffd") for line in lines]
        self._line_end = lines[0][len(self._lines[0]) :] or "\n"
        body = "\n".join(self._lines)
        if front := _FRONT_MATTER.match(body):
            body = "\n" * front[0].count("\n") + body[front.end() :]
        self._environment: Environment = {}
        self._reader = Reader("line {}".format)
        # Blocks of HTML may open and close around blocks of Markdown.
        self._around = Tree(request.name)
        self._blocks = list(self._read(parser().parse(body, self._environment)))
        self.passages = self._reader.passages

    def _read(self, tokens: Sequence[Parsed]) -> Iterator[_Block]:
        column = 0
        for opening, token in pairwise([Parsed("", "", 0), *tokens]):
            first = token.map[0] if token.map else 0
            if token.level >= MAX_DEPTH:
                raise too_deep(self.request.name, first + 1)
            if token.type == "tr_open":
                column = 0
            elif token.type == "html_block":
                yield self._html(token.content.rstrip("\n"), first)
            elif token.type != "inline" or not token.content:
                continue
            elif opening.tag in ("th", "td"):
                source = token.content.replace("|", "\\|")
                column = self._lines[first].index(source, column) + len(source)
                end = self._starts[first] + column
                yield self._inline("cell", token.content, first, Span(end - len(source), end), "")
            else:
                yield self._prose(opening, token.content, first)

    def _html(self, content: str, line: int) -> _Block:
        # markdown-it may have turned a tab of the margin into spaces.
        content = content.strip(" \t\n")
        tokens = list(tokenize(content, line + 1))
        tree = Tree(self.request.name, self._around.context)
        self._around.add(tokens)
        # Its first tag makes it a block of HTML, and so must stay first.
        if tokens[0].kind is not Kind.START or content.partition("\n")[0].rstrip() == tokens[0].source:
            tokens.insert(1, Token(Kind.BOUNDARY, "", line + 1))
        span, margin = self._span(content, line), self._margin(content, line)
        return self._block("html", tree.add(tokens), span, margin)

    def _prose(self, opening: Parsed, content: str, line: int) -> _Block:
        kind = "paragraph" if opening.tag == "p" else "heading" if "#" in opening.markup else "underlined"
        if kind == "heading":
            start = self._lines[line].index(content, self._lines[line].index("#") + len(opening.markup))
            span = Span(self._starts[line] + start, self._starts[line] + start + len(content))
        else:
            span = self._span(content, line)
        margin = self._margin(content, line)
        if kind == "paragraph" and (lead := next(_LEAD.finditer(content))[0]):
            content, line = content[len(lead) :], line + lead.count("\n")
            span = self._span(content, line)
        elif kind != "paragraph" and (tail := next(_HEADING_ID.finditer(content))[0]):
            content, span = content.removesuffix(tail), Span(span.start, span.end - len(tail))
        return replace(self._inline(kind, content, line, span, margin), is_tight=opening.hidden)

    def _inline(self, kind: str, content: str, line: int, span: Span, margin: str) -> _Block:
        tree = Tree(self.request.name, replace(self._around.context, is_preformatted=False))
        tokens = inline_tokens(content, line + 1, self._environment, is_lenient=True)
        return self._block(kind, tree.add(tokens), span, margin)

    def _block(self, kind: str, tree: Tree, span: Span, margin: str) -> _Block:
        count = len(self._reader.passages)
        parts = self._reader.parts(tree.root())
        return _Block(kind, span, margin, parts, self._reader.passages[count:], False)

    def _span(self, content: str, line: int) -> Span:
        """Of content that runs to the end of each of its lines."""
        last = line + content.count("\n")
        start = self._lines[line].rindex(content.partition("\n")[0])
        return Span(self._starts[line] + start, self._starts[last] + len(self._lines[last].rstrip(" \t")))

    def _margin(self, content: str, line: int) -> str:
        before = self._lines[line][: self._lines[line].rindex(content.partition("\n")[0])]
        before = re.sub(rf"{FOOTNOTE}:[ \t]*", "    ", before)
        return re.sub(r"[^>\t]", " ", re.sub(r">(?![ \t])", "> ", before))

    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        assert self.request.target
        writer = Writer(changes(self.passages, translations), source, self.request.target)
        edits = [
            Edit(block.span, self._written(block, writer))
            for block in self._blocks
            if any(passage in writer.changes for passage in block.passages)
        ]
        return self.request.encoded(Rewrite(self._text, edits).text)

    def _written(self, block: _Block, writer: Writer) -> str:
        bilingual = self.request.bilingual
        if block.kind == "html":
            return self._with_margin(replace(writer, bilingual=bilingual).text(block.parts), block)
        # A copy has no images, so one that differs only in those would add nothing.
        copier = replace(writer, is_copy=True)
        is_copy = bilingual and copier.text(block.parts) != replace(copier, changes={}).text(block.parts)
        pieces = replace(writer, is_copy=is_copy, bilingual=bilingual and not is_copy).pieces(block.parts)
        text = inline_markdown(pieces, self._environment, starts_lines=block.kind != "heading")
        if block.kind == "heading":
            text = _CLOSING_MARKS.sub(r"\\", text)
        elif block.kind == "underlined" and "|" not in block.span.of(self._text):
            # Over a line of hyphens, even an escaped bar starts a table.
            text = text.replace("|", "&#124;")
        elif block.kind == "cell":
            text = text.replace("|", "\\|") + " " * text.endswith("\\")
        if not is_copy:
            return self._with_margin(text, block)
        between = {"paragraph": "\\\n" if block.is_tight else "\n\n", "cell": "<br>"}.get(block.kind, BESIDE)
        return block.span.of(self._text) + self._with_margin(between + text, block)

    def _with_margin(self, text: str, block: _Block) -> str:
        first, *rest = text.split("\n")
        return self._line_end.join(
            [first, *(block.margin + line if line else block.margin.rstrip() for line in rest)]
        )
