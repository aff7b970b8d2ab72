"""Change, add and remove the values of a JSON file in its own layout, and keep every other byte."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xindaya.formats.documents.catalogues.json.tree import STRING, JsonTree, Name, Value

_BLOCK_COMMENT = r"/\*(?s:.*?)\*/"
# What may follow a member: its comma, and comments up to the end of its line.
_AFTER = re.compile(
    rf"(?:((?:\s++|//.*+|{_BLOCK_COMMENT})*+),)?((?:[ \t]*+(?://[^\r\n]*+|{_BLOCK_COMMENT}))*+)"
)
_INDENT = re.compile(r'\n([ \t]*+)["{\[]')
_COLON = re.compile(rf"{STRING}(?:([ \t]*+:[ \t]*+))?")


def encoded(text: str) -> str:
    """Write a text as a JSON string. Half of a surrogate pair becomes an escape."""
    return json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace").decode()


class _Surroundings(NamedTuple):
    """What stands around a member in its container."""

    before: str
    before_comma: str | None
    """None if no comma follows it."""
    comment: str


class JsonEditor:
    """Changes to a tree, which itself stays as it is. New values are laid out as those of `model` are."""

    def __init__(self, tree: JsonTree, model: JsonTree | None = None) -> None:
        self._tree = tree
        self._raw: dict[Value, str] = {}
        self._members: dict[Value, list[Value]] = {}
        self._names: dict[Value, str] = {}
        self._changed: set[Value] = set()
        sample = (model or tree).text
        self._newline = "\r\n" if "\r\n" in sample else "\n"
        indent = _INDENT.search(sample)
        self._step = indent[1] if indent else None
        """One level of indentation, or None in a file of one line."""
        self._colon = next((found[1] for found in _COLON.finditer(sample) if found[1]), ": ")

    def new(self, name: Name, parent: Value, raw: str) -> Value:
        """Make a value for `set_members`. With the `raw` text `{}` or `[]`, it can be given members."""
        value = Value(name, parent)
        self._raw[value] = raw
        return value

    def bracket(self, value: Value) -> str:
        """Return the bracket that opens an object or an array, whether it is old or new."""
        raw = self._raw.get(value)
        return self._tree.bracket(value) if raw is None else raw[0] * (raw[0] in "[{")

    def members(self, container: Value) -> Sequence[Value]:
        """Return the members that a container has after the changes so far."""
        return self._members.get(container, container.members)

    def set_members(self, container: Value, members: Sequence[Value]) -> None:
        """Give a container other members: some of its own, in their order, and any that are new."""
        if list(members) != list(self.members(container)):
            self._members[container] = list(members)
            self._touch(container)

    def set_raw(self, value: Value, raw: str) -> None:
        """Replace a value with some JSON."""
        self._raw[value], self._members[value] = raw, []
        self._touch(value)

    def set_text(self, value: Value, text: str) -> None:
        """Make a value a string. One that says so already keeps its spelling."""
        if text != value.text:
            self.set_raw(value, encoded(text))

    def rename(self, value: Value, name: str) -> None:
        """Give a member another key."""
        self._names[value] = name
        self._touch(value)

    def _touch(self, value: Value | None) -> None:
        while value is not None and value not in self._changed:
            self._changed.add(value)
            value = value.parent

    def text(self) -> str:
        """Return the edited file."""
        root, text = self._tree.root, self._tree.text
        return text[: root.start] + self._value(root, self._newline) + text[root.end :]

    def _member(self, value: Value, line: str) -> str:
        """Write a value with its key. `line` is the white space that begins its line, or stands before it."""
        if value.start >= 0 and value not in self._names:
            key = self._tree.text[value.start : value.opening]
        else:
            name = self._names.get(value, value.name)
            key = encoded(name) + self._colon if isinstance(name, str) else ""
        return key + self._value(value, line)

    def _value(self, value: Value, line: str) -> str:
        raw = self._raw.get(value) or self._tree.raw(value)
        if value not in self._changed or raw[0] not in "[{":
            return raw
        if value.members and value not in self._raw:
            return raw[0] + "".join(self._among_old(value)) + raw[-1]
        members = self.members(value)
        if not members:
            return raw
        comments = raw[1:-1].rstrip()
        if self._step is None or "\n" not in line:
            inside = f",{self._space}".join(self._member(one, "") for one in members)
            return raw[0] + (raw[1:-1] if comments else "") + inside + raw[-1]
        inner = line + self._step
        return (
            raw[0] + comments + ",".join(inner + self._member(one, inner) for one in members) + line + raw[-1]
        )

    @property
    def _space(self) -> str:
        return " " * self._colon.endswith(" ")

    def _among_old(self, container: Value) -> Iterator[str]:
        """Write what is between a container's brackets, with the white space and comments that it had."""
        around, closing = self._surroundings(container)
        members, first, last = self.members(container), container.members[0], container.members[-1]
        line = _line_start(around[last].before)
        if "\n" not in line and first is last:
            line = self._space
        kept, old = set(members), iter(container.members)
        has_last_comma, needs_newline = around[last].before_comma is not None, False

        def apart(before: str) -> str:
            """Keep what follows a comment out of it."""
            return self._newline + before if needs_newline and "\n" not in before else before

        def comments_up_to(end: Value | None) -> Iterator[str]:
            """Yield the comments that stood above the members that were removed."""
            nonlocal needs_newline
            for one in old:
                if one is end:
                    return
                if one not in kept and (comment := around[one].before.rstrip()):
                    yield (self._newline if needs_newline and comment[0] not in "\r\n" else "") + comment
                    needs_newline = True

        for index, one in enumerate(members):
            if one in around:
                yield from comments_up_to(one)
            before, before_comma, comment = around.get(one) or (line, None, "")
            if (index == 0) != (one is first) and not (before + around[first].before).strip(" "):
                before = line if index else around[first].before
            comma = "," * (has_last_comma or index < len(members) - 1)
            yield (
                apart(before)
                + self._member(one, _line_start(before))
                + (before_comma or "")
                + comma
                + comment
            )
            needs_newline = "//" in comment
        yield from comments_up_to(None)
        yield apart(closing) if members or needs_newline or closing.strip() else ""

    def _surroundings(self, container: Value) -> tuple[dict[Value, _Surroundings], str]:
        """Return what stands around each member of a container, and before its closing bracket."""
        text, at, around = self._tree.text, container.opening + 1, {}
        for one in container.members:
            after = _AFTER.match(text, one.end)
            assert after
            around[one] = _Surroundings(text[at : one.start], after[1], after[2])
            at = after.end()
        return around, text[at : container.end - 1]


def _line_start(before: str) -> str:
    """Return the last line break of the white space that ends a text, with the indentation after it."""
    space = before[len(before.rstrip()) :]
    at = max(space.rfind("\n"), 0)
    return space[at - 1 :] if at and space[at - 1] == "\r" else space[at:]
