"""Parse YAML into nodes that know where they stand in the text. No alias is expanded, and no tag is run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import regex
import yaml

from xindaya.core.errors import InputError
from xindaya.formats.documents.line_ends import LineNumbers, line_end

MAX_DEPTH = 100

NodeKind = Literal["scalar", "alias", "mapping", "sequence"]
_KINDS: dict[type, NodeKind] = {
    yaml.ScalarEvent: "scalar",
    yaml.AliasEvent: "alias",
    yaml.MappingStartEvent: "mapping",
    yaml.SequenceStartEvent: "sequence",
}
_BETWEEN_MEMBERS = re.compile(r"(?:[\s,]++|#[^\r\n]*+)*+")
_PROPERTIES = re.compile(r"(?:[&!]\S*+(?:\s++|#[^\r\n]*+)*+)*+")
_LINE_BEFORE = regex.compile(r"(?r)[^\r\n]*+")
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
_KEEPS_BLANK_LINES = re.compile(r"[|>]\d?\+")
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_LONGEST_COMMENT = 2000


class Node:
    """A value, together with its key if it is in a mapping, or its dash if it is in a sequence."""

    # A catalogue has tens of thousands, so each holds only what differs from these defaults.
    name = ""
    """Its key, or its index from 0."""
    key_start = key_end = 0
    value = ""
    """A scalar's text, with its escapes resolved."""
    style = ""
    """The sign that opens a scalar: a quote, `|` or `>`. A plain one has none."""
    tag: str | None = None
    anchor: str | None = None
    """The name that it defines, or that an alias refers to."""
    original: "Node | None" = None
    """What an alias stands for."""
    is_flow = False
    """Whether it is a collection in brackets or braces."""
    children: "Sequence[Node]" = ()

    def __init__(
        self, kind: NodeKind, parent: "Node | None", before: int, value_start: int, end: int
    ) -> None:
        self.kind, self.parent = kind, parent
        self.before = before
        """Where the last thing before it ends, other than comments and white space."""
        self.start = value_start
        """Where its key or its dash is."""
        self.value_start, self.end = value_start, end
        """Where its value starts, with any tag and anchor, and where that ends."""

    @property
    def is_null(self) -> bool:
        """Whether it has no value."""
        return self.kind == "scalar" and not self.style and not self.tag and self.value in _NULLS

    @property
    def is_in_flow(self) -> bool:
        """Whether brackets or braces are around it."""
        return bool(self.parent and self.parent.is_flow)

    def ancestors(self) -> "Iterator[Node]":
        """Yield the collections that hold it, from its parent up."""
        node = self
        while node.parent:
            node = node.parent
            yield node

    def descendants(self) -> "Iterator[Node]":
        """Yield itself and all that it holds, in the file's order."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += node.children[::-1]


def with_ancestors(nodes: Iterable[Node]) -> set[Node]:
    """Return some nodes, and every collection that holds one of them."""
    found: set[Node] = set()
    for first in nodes:
        node: Node | None = first
        while node and node not in found:
            found.add(node)
            node = node.parent
    return found


class YamlText:
    """A YAML file's text and its nodes. The text always ends with a line end."""

    def __init__(self, text: str, name: str) -> None:
        self.line_end = line_end(text)
        self.is_unended = bool(text) and not text.endswith(("\n", "\r"))
        self.text = text + self.line_end * self.is_unended
        self.documents: list[Node] = []
        self.aliases: list[Node] = []
        self._name = name
        try:
            self._parse(yaml.CBaseLoader(self.text).get_event)
        except yaml.MarkedYAMLError as error:
            # A quote or a bracket that is never closed is best shown where it opens.
            is_unclosed = "quoted" in (error.context or "") or "flow" in (error.context or "")
            mark = error.context_mark if is_unclosed else error.problem_mark
            at = mark.index if mark else 0
            cause = (
                "a tab indents it, where only spaces may" if self.text.startswith("\t", at) else error.problem
            )
            raise self._invalid(at, str(cause)) from error
        except yaml.reader.ReaderError as error:
            position = len(self.text.encode()[: error.position].decode(errors="ignore"))
            raise self._invalid(position, f"it has the character U+{error.character:04X}") from error

    def _invalid(self, position: int, cause: str) -> InputError:
        place = LineNumbers(self.text).place(min(position, len(self.text) - 1))
        return InputError(f"{self._name}, {place}: this is not valid YAML ({cause}). Repair it there.")

    def _parse(self, next_event: Any) -> None:
        anchors: dict[str, Node] = {}
        before = 0
        while event := next_event():
            if type(event) in _KINDS:
                anchors.clear()
                self.documents.append(self._node(event, next_event, None, before, anchors, 0))
            elif isinstance(event, yaml.DocumentStartEvent) and event.explicit and event.end_mark:
                before = event.end_mark.index

    def _node(
        self,
        event: Any,
        next_event: Any,
        parent: Node | None,
        before: int,
        anchors: dict[str, Node],
        depth: int,
    ) -> Node:
        """Read the value that an event opens."""
        node = Node(_KINDS[type(event)], parent, before, event.start_mark.index, event.end_mark.index)
        if node.kind == "alias":
            if event.anchor not in anchors:
                raise self._invalid(node.start, f"no anchor &{event.anchor} comes before its alias")
            node.anchor, node.original = event.anchor, anchors[event.anchor]
            self.aliases.append(node)
            return node
        if event.tag:
            node.tag = event.tag
        if event.anchor:
            node.anchor, anchors[event.anchor] = event.anchor, node
        if node.kind == "scalar":
            node.value, node.style = event.value, event.style or ""
            if node.style in ("|", ">"):
                node.end = self._block_end(node)
        elif depth == MAX_DEPTH:
            place = LineNumbers(self.text).place(node.start)
            raise InputError(f"{self._name}, {place}: this is nested over {MAX_DEPTH} deep. Flatten it.")
        else:
            node.is_flow = bool(event.flow_style)
            self._members(node, next_event, anchors, depth + 1)
        return node

    def _members(self, parent: Node, next_event: Any, anchors: dict[str, Node], depth: int) -> None:
        text, at, is_mapping = self.text, parent.end, parent.kind == "mapping"
        # The event that opens a sequence with no indentation ends after its first dash.
        if not (is_mapping or parent.is_flow or text.startswith("-", at)):
            at -= 1
        before = at if parent.is_flow else parent.before
        children: list[Node] = []
        parent.children = children
        while type(event := next_event()) in _KINDS:
            start = _BETWEEN_MEMBERS.match(text, at).end()  # type: ignore[union-attr]
            if not is_mapping:
                node = self._node(event, next_event, parent, start + 1, anchors, depth)
                node.name = str(len(children))
            else:
                key_start, key_end = event.start_mark.index, event.end_mark.index
                if type(event) is yaml.ScalarEvent and not event.anchor:
                    name = event.value
                else:
                    key = self._node(event, next_event, None, at, anchors, depth)
                    name, key_end = key.value or text[key_start : key.end], key.end
                node = self._node(next_event(), next_event, parent, key_end, anchors, depth)
                node.name, node.key_start, node.key_end = name, key_start, key_end
                if node.value_start == node.end and not text[key_end : node.end].rstrip(" ").endswith(":"):
                    # A key with no colon has its empty value wherever the next thing starts.
                    node.value_start = node.end = key_end
            node.before, node.start = before, start
            children.append(node)
            before = at = node.end
        is_braced = parent.is_flow and event.end_mark.index > event.start_mark.index
        parent.end = event.end_mark.index if is_braced else at

    def _block_end(self, node: Node) -> int:
        """Return where the last line of a block scalar ends. The parser's mark is further on."""
        start = self.content_start(node)
        raw = self.text[start : node.end].rstrip(" ")
        if self.keeps_blank_lines(node) or node.value.rstrip("\n").rpartition("\n")[2].isspace():
            return start + len(raw.removesuffix("\n").removesuffix("\r"))
        return self.rest_of_line(start + len(raw.rstrip(" \r\n")))[1]

    def keeps_blank_lines(self, node: Node) -> bool:
        """Tell whether a node is a block scalar to which the blank lines after it belong, as `|+` is."""
        return node.style in ("|", ">") and bool(
            _KEEPS_BLANK_LINES.match(self.text, self.content_start(node))
        )

    def content_start(self, node: Node) -> int:
        """Return where a value starts, after its tag and its anchor."""
        found = (node.tag or node.anchor) and _PROPERTIES.match(self.text, node.value_start, node.end)
        return found.end() if found else node.value_start

    def line_start(self, position: int) -> int:
        """Return where the line of a position starts."""
        found = _LINE_BEFORE.match(self.text, 0, position)
        assert found
        return found.start()

    def column(self, node: Node) -> int:
        """Return how far the key or the dash of a node in a block is indented."""
        return node.start - self.line_start(node.start)

    def rest_of_line(self, position: int) -> tuple[str, int, int]:
        """Return the text from a position to its line's end, that end, and the next line's start."""
        found = _LINE.match(self.text, position)
        assert found
        return found[1], found.end(1), found.end()

    def comments_start(self, node: Node) -> int:
        """Return where the comment lines just above a node in a block start, or else where its line does."""
        start = self.line_start(node.start)
        column = node.start - start
        while start > node.before:
            above = self.line_start(start - (2 if self.text.startswith("\r\n", start - 2) else 1))
            line = self.text[above:start]
            # A comment that is indented further belongs to what comes before it.
            if above < node.before or not line[: column + 1].lstrip().startswith("#"):
                break
            start = above
        return start

    def comments(self, node: Node) -> list[str]:
        """Return the comment lines just above a node, each from its `#`."""
        if node.is_in_flow or "#" not in self.text[node.before : node.start]:
            return []
        lines = self.text[self.comments_start(node) : self.line_start(node.start)].splitlines()
        return [line.strip() for line in lines]

    def note(self, node: Node) -> str:
        """Return the comments above a node and at the end of its line, without their signs."""
        lines = [*self.comments(node), *self.end_comment(node)]
        return " ".join(" ".join(line.lstrip("#") for line in lines).split())[:_LONGEST_COMMENT]

    def end_comment(self, node: Node) -> list[str]:
        """Return the comment at the end of a node's line, from its `#`, if it has one."""
        if node.is_in_flow:
            return []
        is_block = node.style in ("|", ">")
        at = node.key_end or node.start if node.children and not node.is_flow else node.end
        rest = self.rest_of_line(self.content_start(node) if is_block else at)[0]
        return re.findall(r"\A[^\s\"']*+\s++(#.*)", rest)
