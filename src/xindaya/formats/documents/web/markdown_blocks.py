"""Find the blocks of a Markdown file that hold text, and where each lies in its source."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex
from markdown_it.token import Token as Parsed

from xindaya.core.types import Span
from xindaya.formats.documents.inline import MAX_DEPTH
from xindaya.formats.documents.web.front_matter import Value, values_in
from xindaya.formats.documents.web.html_tree import too_deep
from xindaya.formats.documents.web.jsx import MDX
from xindaya.formats.documents.web.markdown_extensions import FOOTNOTE
from xindaya.formats.documents.web.markdown_parser import ATTRIBUTES, Environment, parser
from xindaya.formats.documents.web.markdown_tables import DrawnTable
from xindaya.text.syntax import LABEL

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?!\n)(?:.*\n)*?(?:\1|\.\.\.)[ \t]*$", re.MULTILINE)
_CALLOUT = r"\[![\w|-]+\][+-]?"
# A task's box, or the kind of a callout.
_LEAD = re.compile(rf"(?:\[[ xX]\]\s+|{_CALLOUT}\s*)?")
_CALLOUT_TITLE = re.compile(rf"{_CALLOUT}[ \t]*+\S")
_BOLD_TITLE = re.compile(r"[^\w*\n]{0,4}\*\*[^*\n]{1,40}\*\*[:：]?\n(?![a-z])")
# Pandoc's lists, typed bullets, and fields such as "**Author:** ...".
_ITEM = regex.compile(rf"\s*(?:{LABEL}|#\. |[•·] ?|\*\*[^*\n]{{1,40}}(?:[:：]\*\*|\*\*[:：]))")
_HEADING_ID = re.compile(
    rf"(?<![ \t])[ \t]*+(?:\\?(?:{ATTRIBUTES})|\{{/\* ?#[^{{}}]*\}}|\{{-\}}|\[\[[\w-]+\]\])\Z|\Z"
)


class TextBlock(NamedTuple):
    """A stretch of Markdown that holds text, with its span in the file."""

    kind: str
    """One of `html`, `grid`, `heading`, `underlined` and `cell`, or a kind of prose: a `paragraph`,
    a `tight` one in a list with no blank lines, or a `line` that no blank line may follow. Text within a
    line of syntax is a `title`, or is `quoted`, `bracketed` or `barred`. Front matter has a `value`."""
    content: str
    line: int
    """The first line, counted from 0."""
    span: Span
    margin: str = ""
    """The start of each further line, which keeps it within its quotes and lists."""
    tail: str = ""
    """The id or the attributes after a heading."""
    grid: DrawnTable | None = None
    style: str = ""
    """How a value of the front matter is quoted."""


class BlockFinder:
    """A finder of the blocks in one text, which maps markdown-it's line numbers back to spans."""

    def __init__(self, text: str) -> None:
        lines = _LINE.findall(text)
        self._starts = [0, *accumulate(map(len, lines))]
        self._lines = [line.rstrip("\r\n").replace("\0", "\ufffd") for line in lines]

    def blocks(self, name: str, environment: Environment) -> Iterator[TextBlock]:
        """Yield the blocks in order. `environment` gets the reference definitions before any prose."""
        body = "\n".join(self._lines)
        if front := _FRONT_MATTER.match(body):
            yield from map(partial(self._front_matter, front[0]), values_in(front[0]))
            body = "\n" * front[0].count("\n") + body[front.end() :]
        # Taken from the end, each token is freed as soon as it is read.
        tokens = parser(is_mdx=MDX in environment).parse(body, environment)[::-1]
        column, outer, opening = 0, Parsed("", "", 0), Parsed("", "", 0)
        while tokens:
            token = tokens.pop()
            line = token.map[0] if token.map else 0
            if token.level >= MAX_DEPTH:
                raise too_deep(name, line + 1)
            if token.type == "tr_open":
                column = 0
            elif token.type == "html_block":
                # markdown-it may have turned a tab of the margin into spaces.
                yield self._whole_lines("html", token.content.strip(" \t\n"), line)
            elif token.type == "jsx":
                # Its lines have their own margins, which may be part of a string.
                yield self._whole_lines("html", token.content, line)._replace(margin="")
            elif token.type == "grid":
                yield self._whole_lines("grid", token.content, line)._replace(grid=token.meta["grid"])
            elif token.type == "label" and token.content:
                start = self._starts[line] + len(self._lines[line]) - token.meta["from_end"]
                yield TextBlock(token.info, token.content, line, Span(start, start + len(token.content)))
            elif token.type != "inline" or not token.content:
                pass
            elif opening.tag in ("th", "td"):
                source = token.content.replace("|", "\\|")
                column = self._lines[line].index(source, column) + len(source)
                end = self._starts[line] + column
                yield TextBlock("cell", token.content, line, Span(end - len(source), end))
            elif opening.tag != "p":
                yield self._heading(opening.markup, token.content, line)
            elif len(tokens) > 1 and tokens[-2].type == "definition_open":
                yield from self._terms(token.content, line)
            else:
                is_definition = outer.type == "definition_open"
                kind = "line" if is_definition else "tight" if opening.hidden else "paragraph"
                yield from self._paragraph(kind, token.content, line, outer.type == "blockquote_open")
            outer, opening = opening, token

    def _front_matter(self, source: str, value: Value) -> TextBlock:
        lines = [source.count("\n", 0, at) for at in value.span]
        columns = (at - source.rfind("\n", 0, at) - 1 for at in value.span)
        span = Span(*(self._starts[line] + column for line, column in zip(lines, columns, strict=True)))
        return TextBlock("value", value.text, lines[0], span, value.margin, style=value.style)

    def _heading(self, markup: str, content: str, line: int) -> TextBlock:
        block = self._whole_lines("heading" if "#" in markup else "underlined", content, line)
        if "#" in markup:
            # Closing marks may follow its content.
            text = self._lines[line]
            start = self._starts[line] + text.index(content, text.index("#") + len(markup))
            block = block._replace(span=Span(start, start + len(content)))
        tail = next(_HEADING_ID.finditer(content))[0]
        span = Span(block.span.start, block.span.end - len(tail))
        return block._replace(content=content.removesuffix(tail), span=span, tail=tail)

    def _terms(self, content: str, line: int) -> Iterator[TextBlock]:
        for at, term in enumerate(content.split("\n"), line):
            if term.strip():
                yield self._whole_lines("title", term.strip(" \t"), at)

    def _paragraph(self, kind: str, content: str, line: int, starts_quote: bool) -> Iterator[TextBlock]:
        """Yield a paragraph whole, or in parts where its lines are more than a wrapped text."""
        lines = content.split("\n")
        has_title = starts_quote and (_CALLOUT_TITLE.match(content) or _BOLD_TITLE.match(content))
        items = [index for index, text in enumerate(lines) if _ITEM.match(text)] if len(lines) > 1 else []
        starts = {*(items if len(items) > 1 else []), *([1] if has_title else [])}
        cuts = sorted({0, len(lines), *(one for one in starts if not lines[one - 1].endswith("\\"))})
        for first, after in pairwise(cuts):
            if not (text := "\n".join(lines[first:after]).strip(" \t")).strip():
                continue
            own = "title" if has_title and after == 1 else "line" if len(items) > 1 else kind
            block = self._whole_lines(own, text, line + first)
            if lead := next(_LEAD.finditer(text))[0]:
                rest = self._whole_lines(own, text[len(lead) :], block.line + lead.count("\n"))
                block = rest._replace(margin=block.margin)
            yield block

    def _whole_lines(self, kind: str, content: str, line: int) -> TextBlock:
        """Make the block for content that runs to the end of each of its lines."""
        start, last = self._lines[line].rindex(content.partition("\n")[0]), line + content.count("\n")
        span = Span(self._starts[line] + start, self._starts[last] + len(self._lines[last].rstrip(" \t")))
        before = re.sub(rf"{FOOTNOTE}:[ \t]*", "    ", self._lines[line][:start])
        margin = re.sub(r"[^>\t]", " ", re.sub(r">(?![ \t])", "> ", before))
        return TextBlock(kind, content, line, span, margin)
