"""Merge a file of text through its outline, which has a number for each stretch that holds fragments.

A format cuts the outline into blocks, such as lines or elements. Each block of the result is copied from the
target or from the fresh rendering, so every byte that neither side has changed stays.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.documents.line_ends import LINE_END
from xindaya.formats.documents.merging.layout import CONTENT, Block, Layout, MergedBlock, Merging, Nodes

Changes = dict[TextFragment[Any], Nodes]

NUMBER = "number"
"""The property that has the number of a list's item. It is taken from the source, but is never a conflict."""

_SEPARATOR = "separator"
# No decoded text has a lone surrogate.
_GAP = re.compile(r"\ud800(\d+)\ud801")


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

    def block(self, kind: str, before: str, source: str, content: str, place: str) -> SourceBlock:
        """Make the block for a piece of an outline, whose `content` is what is compared."""
        gaps = [self.gaps[int(number)] for number in _GAP.findall(source)]
        indexes = sorted(self._indexes[one] for gap in gaps for one in gap.fragments)
        content = _GAP.sub(lambda found: f"\0{self.gaps[int(found[1])].markup}\0", content)
        place = self.fragments[indexes[0]].place if indexes else place
        return SourceBlock(kind, {CONTENT: content}, indexes, [], place, before, source)

    def filled(self, source: str, changes: Changes) -> str:
        """Return a piece of an outline with the text of its gaps."""
        return _GAP.sub(lambda found: self.gaps[int(found[1])].write(changes), source)

    def lines_in(self, source: str) -> int:
        """Count the line ends that a piece of an outline has in the file."""
        return self.filled(source, {}).count("\n")

    def lines(self, outline: str, content: Callable[[str], str], margin: str = " \t") -> SourceBlock:
        """Return an outline with a block for each line that has more than the characters of `margin`.

        `content` gives a line in a spelling that is the same however an editor has spaced it.
        """
        page, number = SourceBlock("page"), 1
        for before, line in re.findall(rf"((?:[{margin}]*+(?:\r\n?|\n))*+)([^\r\n]*)", outline):
            if not line.strip():
                page.end += before + line
                continue
            number += before.count("\n")
            page.children.append(block := self.block("line", before, line, content(line), f"line {number}"))
            block.properties = {**block.properties, _SEPARATOR: "blank" * (before.count("\n") > 1)}
            number += self.lines_in(line)
        return page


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
        self._line_end = next((end[0] for one in blocks if (end := LINE_END.search(one.before))), "\n")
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
            return NUMBER in block.changed and CONTENT not in block.edited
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
        previous = last.target or last.fresh
        # A paragraph needs the blank line that followed the block before. An item or a row may not.
        other = previous if (own or new).start[:1] in "-*+|0123456789 \t" else self._places[previous][1]
        spaces = [one.before for one in (own or new, other) if isinstance(one, SourceBlock)]
        widest = max(spaces, key=lambda space: space.count("\n"))
        usual = {"line": "\n\n", "code": "\n\n", "row": "\n"}.get((own or new).kind, "")
        return self._with_line_ends(widest or usual)

    def _with_line_ends(self, text: str) -> str:
        return LINE_END.sub(self._line_end, text)
