"""Write a changed JSON value into its old text, so that whatever did not change keeps its bytes.

A string catalogue holds every language, and an update changes a few entries of one. So only the objects that
differ are looked into, where `JsonTree` would build the whole file's values.
"""

import json
import re
from typing import Any, NamedTuple

from xindaya.formats.documents.catalogues.json.editor import encoded
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.documents.line_ends import line_end

_NAME = re.compile(r'\s*+(?P<name>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*+:\s*+)')
_COMMA = re.compile(r"\s*+,")
_DECODER = json.JSONDecoder(parse_int=float)


class Member(NamedTuple):
    """One name of an object, with its value. It reaches from the comma or brace before it to `end`."""

    name: str
    start: int
    name_start: int
    value_start: int
    end: int


class JsonText:
    """The text of a valid JSON object. What is added takes the indent and the colon of its first member."""

    def __init__(self, text: str) -> None:
        self.text, self.start = text, text.index("{")
        first = _NAME.match(text, self.start + 1)
        space = text[first.start() : first.start("name")] if first else ""
        self._colon = first["colon"] if first else ": "
        self._line_end = line_end(space) if space.strip(" \t") else ""
        self._indent = space.split(self._line_end)[-1] if self._line_end else ""

    def members(self, start: int) -> list[Member]:
        """List the members of the object that starts at a position."""
        members, at = [], start + 1
        while found := _NAME.match(self.text, at):
            _, end = _DECODER.raw_decode(self.text, found.end())
            members.append(Member(json.loads(found["name"]), at, found.start("name"), found.end(), end))
            if not (comma := _COMMA.match(self.text, end)):
                break
            at = comma.end()
        return members

    def rewritten(self, old: dict[str, Any], new: dict[str, Any]) -> str:
        """Return the text with `new` in place of `old`, its value. A new name follows the one before it."""
        end = self.text.rindex("}") + 1
        return self.text[: self.start] + self._value(old, new, self.start, end, 0) + self.text[end:]

    def _value(self, old: object, new: object, start: int, end: int, depth: int) -> str:
        if old is new or old == new:
            return self.text[start:end]
        if not (isinstance(old, dict) and isinstance(new, dict) and old and new):
            return self._written(new, depth)
        members = self.members(start)
        # Of two members with one name, the later counts.
        counting = {member.name: member for member in members}
        changes = dict.fromkeys(old.keys() - new.keys()) | {name: True for name in new if name not in old}
        added = insertions(old, new, changes)
        space = self.text[members[-1].start : members[-1].name_start]
        pieces = [space + self._member(name, new[name], depth + 1) for name in added.get(None, ())]
        for member, following in zip(members, [*members[1:], None], strict=True):
            name, _, _, value_start, stop = member
            if name not in new:
                continue
            before, after = (
                self.text[member.start : value_start],
                self.text[stop : following.start - 1] if following else "",
            )
            if counting[name] is not member:
                pieces.append(self.text[member.start : stop] + after)
                continue
            pieces.append(before + self._value(old[name], new[name], value_start, stop, depth + 1) + after)
            pieces += (space + self._member(one, new[one], depth + 1) for one in added.get(name, ()))
        return "{" + ",".join(pieces) + self.text[members[-1].end : end]

    def _member(self, name: str, value: object, depth: int) -> str:
        return self._written(name, depth) + self._colon + self._written(value, depth)

    def _written(self, value: object, depth: int) -> str:
        inner, outer = (self._line_end + self._indent * level for level in (depth + 1, depth))
        if isinstance(value, dict):
            # Xcode leaves a blank line in an empty object.
            members = ",".join(inner + self._member(*member, depth + 1) for member in value.items())
            return "{" + (members or self._line_end) + outer + "}"
        if isinstance(value, list):
            return "[" + ",".join(inner + self._written(item, depth + 1) for item in value) + outer + "]"
        return encoded(value) if isinstance(value, str) else json.dumps(value)
