"""Parse JSON into values that know their places, and write it back with only the edited ones changed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from xindaya.core.errors import InputError

_DEEPEST = 200
_CLOSED = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_STRING = rf"{_CLOSED}?"
_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_MEMBER = rf"(?:({_CLOSED})\s*+:\s*+)?({_CLOSED}|[\[\]{{}}]|[^\s,\]}}]++)[\s,]*+"
_PAIR = rf"{_CLOSED}\s*+:\s*+{_CLOSED}"
_EACH_PAIR = re.compile(rf"{_PAIR}[\s,]*+")
_LONE_MEMBER = re.compile(_MEMBER)
# A run is longer than any record or plural object.
_TOKEN = re.compile(rf"(?P<run>{_PAIR}(?:[\s,]*+{_PAIR}){{9,}}+)[\s,]*+|{_MEMBER}")
_BLOCK_COMMENT = r"/\*(?s:.*?)\*/"
# What may follow a member: its comma, and comments up to the end of its line.
_AFTER = re.compile(
    rf"(?:((?:\s++|//.*+|{_BLOCK_COMMENT})*+),)?((?:[ \t]*+(?://[^\r\n]*+|{_BLOCK_COMMENT}))*+)"
)
_INDENT = re.compile(r'\n([ \t]*+)["{\[]')
_COLON = re.compile(rf"{_STRING}(?:([ \t]*+:[ \t]*+))?")
_DECODER = json.JSONDecoder()

Name = str | int


class Value:
    """A value of the file, with the key or the index that it has in its parent."""

    __slots__ = "end members name opening parent start text".split()

    def __init__(self, name: Name, parent: Value | None, start: int = -1, opening: int = -1) -> None:
        self.name, self.parent = name, parent
        self.start = start
        """Where its key begins, or itself if it has none. It is -1 for one that an editor made."""
        self.opening = self.end = opening
        self.text: str | None = None
        """What it says, if it is a string."""
        self.members: Sequence[Value] = ()

    @property
    def path(self) -> tuple[Name, ...]:
        """The keys and indexes that lead to it."""
        return () if self.parent is None else (*self.parent.path, self.name)

    def strings(self) -> dict[Name, Value]:
        """Return its members that are strings, by name."""
        return {one.name: one for one in self.members if one.text is not None}


class Run(Value):
    """Many neighbouring members that are strings. A catalogue is mostly these, and they are read in bulk."""

    __slots__ = ("texts",)

    def __init__(self, parent: Value | None, start: int, end: int, strict: str) -> None:
        super().__init__(f"\0{start}", parent, start, start)
        self.end = end
        self.texts: dict[str, str] = json.loads(f"{{{strict[start:end]}}}")


class JsonTree:
    """A parsed file. Chrome and VS Code allow comments, and a comma after the last member."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self._strict = text, _strict(text, name)
        self.root = _scan(self._strict, name)

    def containers(self) -> Iterator[Value]:
        """Yield each object and array that has members."""
        waiting = [self.root]
        while waiting:
            yield (container := waiting.pop())
            waiting += [one for one in container.members if one.members]

    def reveal(self, names: Set[Name] | None = None) -> None:
        """Take the members with some names out of their runs, as values of their own. None means all."""
        for container in self.containers():
            runs = [one for one in container.members if isinstance(one, Run)]
            parts: dict[Value, list[Value]] = {
                run: self._split(run, names)
                for run in runs
                if names is None or not names.isdisjoint(run.texts)
            }
            if parts:
                container.members = [one for old in container.members for one in parts.get(old, [old])]

    def starts_in(self, run: Run) -> dict[str, int]:
        """Return where each member of a run begins, by name."""
        pairs = _EACH_PAIR.findall(self._strict, run.start, run.end)
        names = run.texts if len(pairs) == len(run.texts) else [_DECODER.raw_decode(one)[0] for one in pairs]
        return dict(zip(names, accumulate(map(len, pairs), initial=run.start), strict=False))

    def _split(self, run: Run, names: Set[Name] | None) -> list[Value]:
        pairs = _EACH_PAIR.findall(self._strict, run.start, run.end)
        starts, parts, done = list(accumulate(map(len, pairs), initial=run.start)), list[Value](), 0
        # With a name that stands twice, the names of the run are not those of its members one by one.
        is_whole = names is None or len(pairs) != len(run.texts)
        chosen = (
            range(len(pairs))
            if is_whole
            else [at for at, name in enumerate(run.texts) if name in (names or ())]
        )
        for index in [*chosen, len(pairs)]:
            if done < index:
                end = starts[index - 1] + len(pairs[index - 1].rstrip(", \t\r\n"))
                parts.append(Run(run.parent, starts[done], end, self._strict))
            if index < len(pairs) and (token := _LONE_MEMBER.match(self._strict, starts[index])):
                parts.append(_value(_decoded(token[1]), run.parent, token, 2))
            done = index + 1
        return parts

    def bracket(self, value: Value) -> str:
        """Return the bracket that opens an object or an array, and "" for any other value."""
        return first if (first := self.text[value.opening]) in "[{" else ""

    def raw(self, value: Value) -> str:
        """Return a value as the file spells it."""
        return self.text[value.opening : value.end]


def _strict(text: str, name: str) -> str:
    """Check the syntax, and return the text with spaces in place of all that standard JSON forbids."""
    try:
        with suppress(json.JSONDecodeError):
            json.loads(text, parse_int=float)
            return text
        text = _LAST_COMMA.sub(_blank, _COMMENT.sub(_blank, text))
        json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        place = f"{name}, line {error.lineno}"
        raise InputError(f"{place}: this is not valid JSON ({cause}). Repair it there.") from error
    except RecursionError as error:
        raise _too_deep(name) from error
    return text


def _blank(match: re.Match[str]) -> str:
    return match[1] or re.sub(".", " ", match[0])


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested too deeply for a file of messages. Flatten it.")


def _scan(text: str, name: str) -> Value:
    """Build the tree of valid JSON."""
    parent: Value | None = None
    members: list[Value] = []
    outer: list[list[Value]] = []
    for token in _TOKEN.finditer(text):
        run, key, raw = token.groups()
        if run:
            members.append(Run(parent, *token.span(1), text))
        elif raw in "]}" and parent:
            parent.end = token.end(3)
            parent, members = parent.parent, outer.pop()
        else:
            members.append(value := _value(_decoded(key) if key else len(members), parent, token, 3))
            if raw in "[{":
                if len(outer) == _DEEPEST:
                    raise _too_deep(name)
                outer.append(members)
                parent = value
                value.members = members = []
    return members[0]


def _value(name: Name, parent: Value | None, token: re.Match[str], group: int) -> Value:
    value, raw = Value(name, parent, token.start(), token.start(group)), token[group]
    value.end += len(raw)
    value.text = _decoded(raw) if raw[0] == '"' else None
    return value


def _decoded(string: str) -> str:
    return str(json.loads(string)) if "\\" in string else string[1:-1]


def encoded(text: str) -> str:
    """Write a text as a JSON string. Half of a surrogate pair becomes an escape."""
    return json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace").decode()


class _Setting(NamedTuple):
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
        settings, closing = self._settings(container)
        members, first, last = self.members(container), container.members[0], container.members[-1]
        line = _line_start(settings[last].before)
        if "\n" not in line and first is last:
            line = self._space
        kept, old = set(members), iter(container.members)
        has_last_comma, needs_newline = settings[last].before_comma is not None, False

        def apart(before: str) -> str:
            """Keep what follows a comment out of it."""
            return self._newline + before if needs_newline and "\n" not in before else before

        def comments_up_to(end: Value | None) -> Iterator[str]:
            """Yield the comments that stood above the members that were removed."""
            nonlocal needs_newline
            for one in old:
                if one is end:
                    return
                if one not in kept and (comment := settings[one].before.rstrip()):
                    yield (self._newline if needs_newline and comment[0] not in "\r\n" else "") + comment
                    needs_newline = True

        for index, one in enumerate(members):
            if one in settings:
                yield from comments_up_to(one)
            before, before_comma, comment = settings.get(one) or (line, None, "")
            if (index == 0) != (one is first) and not (before + settings[first].before).strip(" "):
                before = line if index else settings[first].before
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

    def _settings(self, container: Value) -> tuple[dict[Value, _Setting], str]:
        """Return what stands around each member of a container, and before its closing bracket."""
        text, at, settings = self._tree.text, container.opening + 1, {}
        for one in container.members:
            after = _AFTER.match(text, one.end)
            assert after
            settings[one] = _Setting(text[at : one.start], after[1], after[2])
            at = after.end()
        return settings, text[at : container.end - 1]


def _line_start(before: str) -> str:
    """Return the last line break of the white space that ends a text, with the indentation after it."""
    space = before[len(before.rstrip()) :]
    at = max(space.rfind("\n"), 0)
    return space[at - 1 :] if at and space[at - 1] == "\r" else space[at:]
