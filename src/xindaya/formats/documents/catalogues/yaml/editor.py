"""Change, add and remove the nodes of a YAML file in its own layout, and keep every other byte."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.formats.documents.catalogues.yaml.nodes import Node, NodeKind, YamlText, with_ancestors
from xindaya.formats.documents.catalogues.yaml.scalars import block_scalar, inline_scalar
from xindaya.text.edits import Edit, Rewrite

_BLOCK_HEADER = re.compile(r"[|>][+-]?(\d?)[+-]?([^\r\n]*+)[ \r\n]*?[\r\n]( *+)(?=[^ \r\n])")
_BLANK_LINES = re.compile(r"(?:[ \t]*+(?:\r\n?|\n))*+")
_FLOW_SIGN = re.compile(r"[,\[\]{}]")
_LONGEST_SIMPLE_KEY = 1000
_USUAL_STEP = 2


class NewNode(NamedTuple):
    """A node that is to be written."""

    key: str = ""
    """Its key as YAML, on one line. An item of a sequence has none."""
    kind: NodeKind = "scalar"
    value: str = ""
    style: str | None = None
    """The style that a string would like. With None, `value` is YAML already."""
    children: Sequence["NewNode"] = ()
    is_flow: bool = False
    anchor: str | None = None
    comments: Sequence[str] = ()
    is_spaced: bool = False
    """Whether a blank line sets it off from its neighbours."""


class YamlEditor:
    """The changes to one file. `model` is a file whose indentation serves where this one shows none."""

    def __init__(self, file: YamlText, model: YamlText) -> None:
        self._file, self._model, self._text = file, model, file.text
        self.texts: dict[Node, str] = {}
        """The new text of each string that changes."""
        self.keys: dict[Node, str] = {}
        """The new key, as YAML, of each member that is renamed."""
        self.removed: set[Node] = set()
        self.noted: set[Node] = set()
        """The nodes whose comments stay if they are removed."""
        self.replaced: dict[Node, NewNode] = {}
        self.added: dict[Node, list[tuple[Node | None, NewNode]]] = {}
        """The new members of each collection, each with the member that it follows, or None to come first."""
        self.appended: list[NewNode] = []
        """New documents."""

    def result(self) -> str:
        """Return the file's new text."""
        touched = with_ancestors([*self.texts, *self.removed, *self.replaced, *self.added])
        edits = [edit for one in self._file.documents if one in touched for edit in self._edits(one, touched)]
        edits += (Edit(Span(node.key_start, node.key_end), key) for node, key in self.keys.items())
        text = Rewrite(self._text, edits).text
        for number, document in enumerate(self.appended, len(self._file.documents)):
            text += self._joined(["---"] * bool(number) + self._lines(document, None))
        return text.removesuffix(self._file.line_end) if self._file.is_unended else text

    def _edits(self, node: Node, touched: set[Node]) -> Iterator[Edit]:
        """Yield the edits within a node that stays, in the file's order."""
        if node in self.replaced:
            yield self._replacement(node, self.replaced[node])
        elif node in self.texts:
            yield self._string_edit(node, self.texts[node])
        elif node.children:
            after: dict[Node | None, list[NewNode]] = {}
            kept: dict[Node | None, Node | None] = {None: None}
            last = None
            for child in node.children:
                last = kept[child] = last if child in self.removed else child
            for member, new in self.added.get(node, ()):
                after.setdefault(kept[member], []).append(new)
            yield from (self._flow_edits if node.is_flow else self._block_edits)(node, after, touched)

    def _string_edit(self, node: Node, text: str) -> Edit:
        span, comment = Span(self._file.content_start(node), node.end), ""
        if node.style in ("|", ">"):
            comment = self._file.rest_of_line(span.start)[0].lstrip("|>+-0123456789")
            if header := _BLOCK_HEADER.match(self._text, *span):
                column, may_keep = self._file.column(node), self._file.keeps_blank_lines(node)
                step = int(header[1] or len(header[3]) - column)
                if lines := block_scalar(text, node.style, column, step, may_keep=may_keep):
                    return Edit(span, self._file.line_end.join([lines[0] + comment, *lines[1:]]))
        return Edit(span, inline_scalar(text, node.style, is_in_flow=node.is_in_flow) + comment)

    def _replacement(self, node: Node, new: NewNode) -> Edit:
        span, file = Span(node.start, node.end), self._file
        if node.is_in_flow:
            return Edit(span, self._flow(new))
        rest, _, next_line = file.rest_of_line(node.end)
        if node.parent is None:
            lines = self._lines(new, None, allows_blocks=node.start == node.end)
            opening = [""] * (node.start > file.line_start(node.start))
            return Edit(span, file.line_end.join(opening + lines + [""] * (node.start == node.end)))
        # A block scalar would swallow the comments that follow it.
        is_clear = not rest and self._tail_end(node) == next_line
        lines = self._lines(new._replace(comments=()), file.column(node), allows_blocks=is_clear)
        return Edit(span, file.line_end.join(lines).lstrip(" "))

    def _block_edits(
        self, node: Node, after: dict[Node | None, list[NewNode]], touched: set[Node]
    ) -> Iterator[Edit]:
        first, column = node.children[0], self._file.column(node.children[0])
        if None in after and (top := self._top(first)) is None:
            # The first member shares its line with a dash, so the new ones come second.
            after[first] = after.pop(None) + after.get(first, [])
        elif None in after and top is not None:
            for new in after[None]:
                is_followed = new is not after[None][-1] or not self.removed.issuperset(node.children)
                lines = self._lines(new, column) + [""] * (new.is_spaced and is_followed)
                yield Edit(Span(top, top), self._joined(lines))
        previous, is_leading = None, True
        for child in node.children:
            if child in self.removed:
                rest = self._file.line_end if self._top(child) is None else ""
                rest += self._joined([" " * column + line for line in self._staying_comments(child)])
                yield Edit(self._lines_of(child, previous, is_leading), rest)
            else:
                is_leading = False
                yield from self._edits(child, touched) if child in touched else ()
            if child in after:
                at = self._tail_end(child)
                has_gaps = self._is_gap(at) and not self._ends_in_keep(child)
                for new in after[child]:
                    lines = [""] * (has_gaps and new.is_spaced) + self._lines(new, column)
                    yield Edit(Span(at, at), self._joined(lines))
            previous = child

    def _staying_comments(self, removed: Node) -> Iterator[str]:
        file = self._file
        for node in filter(self.noted.__contains__, removed.descendants()):
            yield from file.comments(node) if file.comments_start(node) else ()
            yield from file.end_comment(node)

    def _lines_of(self, node: Node, previous: Node | None, is_leading: bool) -> Span:
        """Return the lines that go with a member: its own, its comments, and any spare blank line."""
        top, end = self._top(node), self._tail_end(node)
        assert node.parent
        is_last = node is node.parent.children[-1]
        if is_leading and not is_last and top is not None:
            end = self._past_blank_lines(end)
        elif previous and top is not None and not is_leading and self._is_gap(end):
            gap = self._text[self._tail_end(previous) : top]
            top -= len(gap) * gap.isspace()
        return Span(node.start if top is None else top, end)

    def _top(self, node: Node) -> int | None:
        """Return where a member's lines start, with its comments, or None if it does not start a line."""
        start = self._file.line_start(node.start)
        if self._text[start : node.start].strip():
            return None
        # A comment that opens the file is about the whole of it.
        return self._file.comments_start(node) or start

    def _tail_end(self, node: Node) -> int:
        """Return the start of the line after a member, and after the comments that are indented under it."""
        at = end = self._file.rest_of_line(node.end)[2]
        indent = " " * (self._file.column(node) + 1)
        while at < len(self._text):
            line, _, at = self._file.rest_of_line(at)
            if line.startswith(indent) and line.lstrip()[:1] in ("", "#"):
                end = at
            elif line.strip():
                break
        return end

    def _past_blank_lines(self, position: int) -> int:
        return found.end() if (found := _BLANK_LINES.match(self._text, position)) else position

    def _is_gap(self, position: int) -> bool:
        return not self._file.rest_of_line(position)[0].strip()

    def _ends_in_keep(self, node: Node) -> bool:
        return self._ends_in_keep(node.children[-1]) if node.children else self._file.keeps_blank_lines(node)

    def _flow_edits(
        self, node: Node, after: dict[Node | None, list[NewNode]], touched: set[Node]
    ) -> Iterator[Edit]:
        first, last = node.children[0], node.children[-1]
        _, line_break, indent = self._text[first.before : first.start].rpartition(self._file.line_end)
        comma = f",{line_break}{indent}" if line_break else ", "
        kept = [child for child in node.children if child not in self.removed]
        # In `[a: b]`, the pair is a mapping with no braces.
        braces = "{}" if after and node.end == last.end else ("", "")
        leading = [self._flow(new) for new in after.get(None, ())] + [""] * bool(kept and None in after)
        yield Edit(Span(first.start, kept[0].start if kept else last.end), braces[0] + comma.join(leading))
        is_trailing = False
        for child, following in zip(node.children, [*node.children[1:], None], strict=True):
            if child not in self.removed:
                yield from self._edits(child, touched) if child in touched else ()
                is_trailing = child is kept[-1]
                added = "".join(comma + self._flow(new) for new in after.get(child, ()))
                if added or is_trailing:
                    yield Edit(Span(child.end, last.end if is_trailing else child.end), added)
            elif kept and following and not is_trailing and child.start > kept[0].start:
                yield Edit(Span(child.start, following.start), "")
        yield Edit(Span(last.end, last.end), braces[1])

    def _lines(self, new: NewNode, column: int | None, *, allows_blocks: bool = True) -> list[str]:
        """Write a member whose key or dash is at `column`. With None, it is a whole document."""
        is_block = bool(new.children) and not new.is_flow
        if column is None and not is_block:
            return [self._flow(new)]
        if column is None:
            return self._members(new, 0, allows_blocks)
        indent, (step, dash_step) = " " * column, self._steps
        lines = [indent + comment for comment in new.comments]
        if len(new.key) > _LONGEST_SIMPLE_KEY:
            lines.append(f"{indent}? {new.key}")
        opening = indent + (f"{new.key * (len(new.key) <= _LONGEST_SIMPLE_KEY)}:" if new.key else "-")
        anchor = f" &{new.anchor}" if new.anchor else ""
        if is_block and not new.key and not anchor and not new.children[0].comments:
            first, *rest = self._members(new, column + 2, allows_blocks)
            return [*lines, f"{opening} {first.lstrip(' ')}", *rest]
        if is_block:
            inner = column + (dash_step if new.key and new.kind == "sequence" else step)
            return [*lines, opening + anchor, *self._members(new, inner, allows_blocks)]
        if (
            allows_blocks
            and new.style in ("|", ">")
            and (block := block_scalar(new.value, new.style, column, step))
        ):
            return [*lines, f"{opening}{anchor} {block[0]}", *block[1:]]
        return [*lines, f"{opening} {self._flow(new._replace(key=''), is_in_flow=False)}".rstrip(" ")]

    def _members(self, new: NewNode, column: int, allows_blocks: bool) -> list[str]:
        lines: list[str] = []
        for child in new.children:
            lines += [""] * (child.is_spaced and bool(lines))
            lines += self._lines(child, column, allows_blocks=allows_blocks)
        return lines

    def _flow(self, new: NewNode, *, is_in_flow: bool = True) -> str:
        """Write a member on one line."""
        if new.kind in ("mapping", "sequence"):
            members = ", ".join(map(self._flow, new.children))
            value = f"{{{members}}}" if new.kind == "mapping" else f"[{members}]"
        elif new.style is None:
            value = new.value or "~" * is_in_flow
        else:
            value = inline_scalar(new.value, new.style, is_in_flow=is_in_flow)
        key = new.key
        if _FLOW_SIGN.search(key) and key[0] not in "\"'":
            key = inline_scalar(key, '"', is_in_flow=True)
        key = f"? {key} " if len(key) > _LONGEST_SIMPLE_KEY else key
        return f"{key}: " * bool(key) + f"&{new.anchor} " * bool(new.anchor) + value

    def _joined(self, lines: Sequence[str]) -> str:
        return "".join(line + self._file.line_end for line in lines)

    @cached_property
    def _steps(self) -> tuple[int, int]:
        """How far the keys of a nested mapping are indented, and how far the dashes of a nested sequence."""
        step = next(self._steps_of("mapping"), _USUAL_STEP)
        return step, next(self._steps_of("sequence"), step)

    def _steps_of(self, kind: NodeKind) -> Iterator[int]:
        for file in (self._file, self._model):
            for node in (node for document in file.documents for node in document.descendants()):
                if node.kind == kind and node.key_end and node.children and not node.is_flow:
                    yield file.column(node.children[0]) - file.column(node)
