"""Parse JSON into values that know their places in its text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import accumulate

from xindaya.core.errors import InputError

_DEEPEST = 200
_CLOSED = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
STRING = rf"{_CLOSED}?"
_COMMENT = re.compile(rf"({STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({STRING})|,(?=\s*+[\]}}])")
_MEMBER = rf"(?:({_CLOSED})\s*+:\s*+)?({_CLOSED}|[\[\]{{}}]|[^\s,\]}}]++)[\s,]*+"
_PAIR = rf"{_CLOSED}\s*+:\s*+{_CLOSED}"
_EACH_PAIR = re.compile(rf"{_PAIR}[\s,]*+")
_LONE_MEMBER = re.compile(_MEMBER)
# A run is longer than any record or plural object.
_TOKEN = re.compile(rf"(?P<run>{_PAIR}(?:[\s,]*+{_PAIR}){{9,}}+)[\s,]*+|{_MEMBER}")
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
