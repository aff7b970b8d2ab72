"""Show a page as a tree of blocks for merging: HTML by its elements, and Markdown by its lines.

Both start from an outline: the page's text with a number in the place of each stretch that holds fragments.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from xindaya.formats.documents.codes import Code, paired
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment
from xindaya.formats.documents.merging.layout import CONTENT, Block, Layout, MergedBlock, Merging
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize
from xindaya.formats.documents.web.html_writer import Changes

# No decoded text has a lone surrogate.
_GAP = re.compile("\ud800(\\d+)\ud801")
_PIECE = re.compile(r"\ud800\d+\ud801|\s+|[^\s\ud800](?:[^\r\n\ud800]*[^\s\ud800])?")
_LINE_END = re.compile(r"\r\n?|\n")
_MARKDOWN_LINE = re.compile(r"((?:[ \t>]*+(?:\r\n?|\n))*+)([^\r\n]*)")
_FENCE = re.compile(r"[ \t>]*+(?:[-+*] +|\d+[.)] +)?(`{3,}+(?![^`]*`)|~{3,})")
_LIST_NUMBER = re.compile(r"\A([ \t>]*+)(\d+)(?=[.)]\s)")
_PADDING = re.compile(r"(?<=\S)[ \t]+|(?<=--)-+")
_SEPARATOR, _NUMBER = "separator", "number"

CHARSET = '<meta charset="UTF-8"/>'
"""A page gains this when its text needs it, so it is no change of the source's."""


class Gap(NamedTuple):
    """A stretch of a page that holds fragments, and is written as one."""

    fragments: Sequence[TextFragment[Any]]
    """Those that are not within an inline code, as the description of a picture in a sentence is."""
    write: Callable[[Changes], str]
    markup: str = ""
    """What it has besides its fragments."""


def gap_mark(number: int) -> str:
    """Return what stands for a gap in an outline."""
    return f"\ud800{number}\ud801"


@dataclass(eq=False)
class SourceBlock(Block):
    """A block with its source, in which each gap is still a number."""

    before: str = ""
    """The white space before it."""
    start: str = ""
    end: str = ""
    """What follows its children."""

    def source(self) -> str:
        """Return its whole source."""
        return self.start + "".join(one.before + one.source() for one in self.children) + self.end


class Outline:
    """The gaps of one file, and the means to read its outlines as blocks."""

    def __init__(self, fragments: Sequence[TextFragment[Any]]) -> None:
        self.fragments = fragments
        self.gaps: list[Gap] = []
        self._indexes = {one: index for index, one in enumerate(fragments)}

    def add(self, gap: Gap) -> str:
        """Add a gap, and return what stands for it."""
        self.gaps.append(gap)
        return gap_mark(len(self.gaps) - 1)

    def _block(self, kind: str, before: str, source: str, content: str, place: str) -> SourceBlock:
        gaps = [self.gaps[int(number)] for number in _GAP.findall(source)]
        indexes = sorted(self._indexes[one] for gap in gaps for one in gap.fragments)
        content = _GAP.sub(lambda found: f"\0{self.gaps[int(found[1])].markup}\0", content)
        place = self.fragments[indexes[0]].place if indexes else place
        return SourceBlock(kind, {CONTENT: content}, indexes, [], place, before, source)

    def filled(self, source: str, changes: Changes) -> str:
        """Return a piece of an outline with the text of its gaps."""
        return _GAP.sub(lambda found: self.gaps[int(found[1])].write(changes), source)

    def _lines_in(self, source: str) -> int:
        return self.filled(source, {}).count("\n")

    def markdown(self, outline: str) -> SourceBlock:
        """Return the lines of Markdown. Those of a fenced block of code are that block's children."""
        page = parent = SourceBlock("page")
        fence, number = "", 1
        for before, line in _MARKDOWN_LINE.findall(outline):
            if not line.strip():
                page.end += before + line
                continue
            number += before.count("\n")
            content = _PADDING.sub("", _LIST_NUMBER.sub(r"\1", line.rstrip()))
            block = self._block("line", before, line, line.rstrip() if fence else content, f"line {number}")
            numbered = _LIST_NUMBER.match(line)
            separator = "blank" * (before.count("\n") > 1)
            block.properties = {
                **block.properties,
                _SEPARATOR: separator,
                _NUMBER: numbered[2] if numbered else "",
            }
            number += self._lines_in(line)
            parent.children.append(block)
            if fence and not line.strip(" \t>").strip(fence[0]) and fence in line:
                fence, parent, block.kind = "", page, "end of code"
            elif not fence and (opening := _FENCE.match(line)):
                fence, parent, block.kind = opening[1], block, "code"
        return page

    def html(self, outline: str, name: str = "") -> SourceBlock:
        """Return the elements of HTML or XML. `name` is the file's within a book."""
        sources: dict[int, tuple[str, Token, str]] = {}
        codes, before, number = [], "", 1
        for token in _split(tokenize(outline, is_xml=bool(name))):
            if token.source.isspace() or token.source == CHARSET:
                before += token.source
            else:
                opens = token.name if token.kind is Kind.START and not token.is_empty else None
                code = Code(str(len(sources)), opens, token.name if token.kind is Kind.END else None)
                sources[len(sources)] = before, token, f"{name}, " * bool(name) + f"line {number}"
                codes.append(StandaloneCode(code))
                before = ""
            number += self._lines_in(token.source)

        def block(node: Node[Code]) -> SourceBlock:
            assert not isinstance(node, str)
            space, token, place = sources[int(str(node.markup.raw))]
            made = self._block(token.name or "text", space, token.source, plain_markup(token), place)
            if isinstance(node, PairedCode) and node.markup.end:
                space, token, _ = sources[int(str(node.markup.end.raw))]
                made.children, made.end = [*map(block, node.children)], space + token.source
            return made

        return SourceBlock(f"page {name}", children=[*map(block, paired(codes))], place=name, end=before)


def plain_markup(token: Token) -> str:
    """Return a tag or a text in one spelling, whatever an editor has done to its quotes and spaces."""
    if token.kind is not Kind.START:
        return " ".join(token.source.split())
    attributes = sorted(f" {one.name}={' '.join(one.value.split())}" for one in token.attributes)
    # A template's tag among the attributes is none of them.
    return token.source if "{" in token.source else f"<{token.name}{''.join(attributes)}>"


def _split(tokens: Iterable[Token]) -> Iterator[Token]:
    """Split what is no tag into gaps, lines and the white space between them."""
    for token in tokens:
        if token.name:
            yield token
        else:
            yield from (Token(Kind.TEXT, piece, 0) for piece in _PIECE.findall(token.source))


class PageLayout(Layout):
    """The tree of a page, whose bytes are `data`. `encode` makes new ones from a text."""

    def __init__(
        self, outline: Outline, page: SourceBlock, data: bytes, encode: Callable[[str], bytes]
    ) -> None:
        self.root = Block("", children=[page])
        self._outline, self._data, self._encode = outline, data, encode

    def write(self, root: MergedBlock, fresh: Self, merging: Merging) -> bytes:
        text = PageWriter(self._outline, fresh._outline, merging).page(root.children[0])
        return (
            self._encode(text)
            if text != self._outline.filled(self.root.children[0].source(), {})
            else self._data
        )


class PageWriter:
    """A writer that takes each block's source from the target, or from the fresh page if that has changed."""

    def __init__(self, target: Outline, fresh: Outline, merging: Merging) -> None:
        self._target, self._fresh, self._merging = target, fresh, merging
        self._changes = {target.fragments[at]: nodes for at, nodes in merging.target_changes().items()}
        self._line_end = "\n"
        self._places: dict[Block, tuple[Block | None, Block | None]] = {}

    def page(self, page: MergedBlock) -> str:
        """Return the text of a merged page."""
        blocks = [*(page.target or page.fresh).walk()]
        self._line_end = next((end[0] for one in blocks if (end := _LINE_END.search(one.before))), "\n")
        self._places = {
            one: (before, after)
            for parent in (*blocks, *(page.fresh.walk() if page.fresh else ()))
            for before, one, after in zip(
                [None, *parent.children], parent.children, [*parent.children[1:], None], strict=False
            )
        }
        return "".join(self._pieces(page))

    def _pieces(self, block: MergedBlock) -> Iterator[str]:
        if self._is_fresh(block):
            fragments = self._fresh.fragments
            found = ((fragments[at], self._merging.fresh_nodes(at)) for at in block.fresh.fragments)
            self._changes.update((fragment, nodes) for fragment, nodes in found if nodes)
            yield self._with_line_ends(self._fresh.filled(block.fresh.start, self._changes))
        else:
            yield self._target.filled(block.target.start, self._changes)
        for last, child in zip([None, *block.children], block.children, strict=False):
            yield self._separator(last, child)
            yield from self._pieces(child)
        yield block.target.end if block.target else self._with_line_ends(block.fresh.end)

    def _is_fresh(self, block: MergedBlock) -> bool:
        if not block.target or not block.fresh:
            return not block.target
        if CONTENT not in block.changed and not block.has_other_fragments:
            return _NUMBER in block.changed and CONTENT not in block.edited
        if CONTENT in block.edited:
            self._merging.conflict(block.target.place, "this was edited, and its source has changed too")
        return True

    def _separator(self, last: MergedBlock | None, block: MergedBlock) -> str:
        """Return the white space between two blocks, from a side in which they are neighbours."""
        own, new = block.target, block.fresh
        follows_own = own and (last.target if last else None) is self._places[own][0]
        follows_new = new and (last.fresh if last else None) is self._places[new][0]
        if last:
            follows_own, follows_new = follows_own and last.target, follows_new and last.fresh
        if follows_own and not (follows_new and _SEPARATOR in block.changed):
            return str(own.before)
        if follows_new:
            return self._with_line_ends(new.before)
        if not last:
            first = own or new
            while earlier := self._places[first][0]:
                first = earlier
            return self._with_line_ends(first.before)
        following = self._places[last.target or last.fresh][1]
        spaces = [one.before for one in (own or new, following) if isinstance(one, SourceBlock)]
        widest = max(spaces, key=lambda space: space.count("\n"))
        return self._with_line_ends(widest or "\n\n" * (_SEPARATOR in (own or new).properties))

    def _with_line_ends(self, text: str) -> str:
        return _LINE_END.sub(self._line_end, text)
