"""The filter for JSON messages: nested, Chrome's, FormatJS's and ARB. Only the messages' bytes change."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import find_language
from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.catalogues.json_plurals import PluralKeys, TargetKey, find_plural_keys
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.unit_keys import readable
from xindaya.text.edits import Edit, Rewrite

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_TOKEN = re.compile(rf"({_STRING})(\s*+:)?|[\[\]{{}},]")
# Files whose every entry is an object: the key that holds the message, and those that may stand beside it.
_RECORDS = {
    "message": {"description", "placeholders", "meaning"},
    "defaultMessage": {"description", "id", "file", "start", "end", "line", "col"},
}
_NOTE_FIELDS = ("meaning", "context", "description")


class _String(NamedTuple):
    """A string value of the file, as opposed to a key."""

    path: tuple[str | int, ...]
    """The keys and indexes that lead to it."""
    text: str
    span: Span
    key: Span
    """Where the last key before it stands."""
    holder: "_Object"


class _Object:
    """An object or an array: its keys, where the commas between its members are, and its strings by key."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.commas: list[int] = []
        self.strings: dict[str, _String] = {}


class Json(Catalogue):
    """The filter for a JSON or ARB file. It edits the text in place, so comments and layout stay."""

    can_be_bilingual = False

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._text = request.text()
        # Chrome and VS Code allow comments and a comma after the last item.
        strict = _LAST_COMMA.sub(_blank, _COMMENT.sub(_blank, self._text))
        self._record_key = _record_key(_parse(strict, request.name))
        self._slots: list[tuple[_String, list[tuple[str, _String, Message]]]] = []
        """Each string, and what takes its place: a key, the string that it translates, and its message."""
        self._edits: list[Edit] = []
        strings = list(_strings(strict))
        self._notes = {one.path: one.text for one in strings if one.path and one.path[-1] in _NOTE_FIELDS}
        # In ARB and in records, a key is a name in the program, and plurals are written within the text.
        has_plural_keys = not self._record_key and not any(one.path == ("@@locale",) for one in strings)
        plurals = {
            holder.strings[key].span: group
            for holder in dict.fromkeys(one.holder for one in strings if has_plural_keys)
            for group in find_plural_keys(_texts(holder.strings), frozenset(holder.names))
            for key in group.keys.values()
        }
        for string in strings:
            if string.path == ("@@locale",):
                self.source = find_language(string.text)
                self._edits.append(Edit(string.span, _encoded(self.target_tag(string.text, "_"))))
            elif _is_metadata(string.path, self._record_key):
                continue
            elif (group := plurals.get(string.span)) is None:
                name, note = self._key(string), self._note(string)
                message = self.add(self._message(string), name, None, readable(".".join(name)), note)
                self._slots.append((string, [("", string, message)]))
            elif string.path[-1] == group.keys["other"]:
                self._read_plural(string, group)

    def _message(self, string: _String) -> Message:
        doubled = "$" if self._record_key == "message" else None
        return Message([string.text], f"key {'.'.join(map(str, string.path))}", self.request.target, doubled)

    def _key(self, string: _String) -> tuple[str, ...]:
        if self._record_key and (name := string.holder.strings.get("id")):
            return (name.text,)
        return tuple(map(str, string.path[:1] if self._record_key else string.path))

    def _note(self, string: _String, *, is_in_record: bool = False) -> str:
        """Return a message's description, which a record has beside it, and ARB under `@key`."""
        *parents, last = string.path or ("",)
        holder = parents if self._record_key or is_in_record else [*parents, f"@{last}"]
        return "\n".join(filter(None, (self._notes.get((*holder, field)) for field in _NOTE_FIELDS)))

    def _read_plural(self, other: _String, group: PluralKeys) -> None:
        """Add the target's forms. A key that stays keeps its place, and a new one goes before the next."""
        strings = {key: other.holder.strings[key] for key in group.keys.values()}
        sources = {key: self._message(string) for key, string in strings.items()}
        texts, target = _texts(strings), self.request.target
        forms = group.for_target(texts, target) if target else [TargetKey(key, key) for key in strings]
        categories = {key: category for category, key in group.keys.items()}
        path = (*self._key(other)[:-1], *filter(None, [group.stem]))
        slots: dict[str, list[tuple[str, _String, Message]]] = {key: [] for key in strings}
        for index, form in enumerate(forms):
            message = sources[form.source].for_count(form.example, form.note, is_ordinal=group.is_ordinal)
            category = categories.get(form.name, form.name.removeprefix(group.prefix or ""))
            key = readable(".".join([*self._key(other)[:-1], form.name]))
            self.add(message, path, category, key, self._note(other, is_in_record=not group.stem))
            place = next((one.name for one in forms[index:] if one.name in strings), group.keys["other"])
            slots[place].append((form.name, strings[form.source], message))
        self._slots += ((strings[key], members) for key, members in slots.items())

    def translated_bytes(self) -> bytes:
        edits = [*self._edits, *self._removals([string for string, members in self._slots if not members])]
        for string, members in self._slots:
            values = [
                (name, _encoded(message.text) if message.is_changed else source.span.of(self._text))
                for name, source, message in members
            ]
            if len(members) == 1 and members[0][0] in ("", *string.path[-1:]):
                edits.append(Edit(string.span, values[0][1]))
            elif members:
                colon = self._text[string.key.end : string.span.start]
                lines = (_encoded(name) + colon + value for name, value in values)
                comma = f",{self._space_before(string.key.start).of(self._text) or ' ' * colon.endswith(' ')}"
                edits.append(Edit(Span(string.key.start, string.span.end), comma.join(lines)))
        # Half of a surrogate pair goes back as the escape that it was.
        text = Rewrite(self._text, edits).text.encode(errors="backslashreplace").decode()
        return self.request.encoded(text)

    def _removals(self, strings: Sequence[_String]) -> Iterator[Edit]:
        """Remove members, each with the comma after it, or before it if no member that stays comes later."""
        removed: dict[_Object, list[_String]] = {}
        for string in strings:
            removed.setdefault(string.holder, []).append(string)
        for holder, members in removed.items():
            indexes = {bisect_left(holder.commas, one.span.start): one for one in members}
            last_kept = next(at for at in range(len(holder.commas), -1, -1) if at not in indexes)
            for index, string in indexes.items():
                comma = holder.commas[index if index < last_kept else index - 1]
                yield Edit(Span(comma, comma + 1), "")
                yield Edit(Span(self._space_before(string.key.start).start, string.span.end), "")

    def _space_before(self, end: int) -> Span:
        start = end
        while self._text[start - 1].isspace():
            start -= 1
        return Span(start, end)


def _texts(strings: dict[str, _String]) -> dict[str, str]:
    return {key: string.text for key, string in strings.items()}


def _blank(match: re.Match[str]) -> str:
    return match[1] or re.sub(".", " ", match[0])


def _parse(text: str, name: str) -> Any:
    try:
        return json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        place = f"{name}, line {error.lineno}"
        raise InputError(f"{place}: this is not valid JSON ({cause}). Repair it there.") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply for a file of messages. Flatten it.") from error


def _record_key(root: Any) -> str | None:
    """Return the field that holds the message, if every entry of the file is a record that has it."""
    entries = list(root.values()) if isinstance(root, dict) else root if isinstance(root, list) else []
    for key, others in _RECORDS.items():
        if all(isinstance(entry, dict) and entry.keys() - others == {key} for entry in entries):
            return key
    return None


def _is_metadata(path: Sequence[str | int], record_key: str | None) -> bool:
    """Tell whether a string is no message. The notes of ARB and MediaWiki have keys that begin with @."""
    return path[1:] != (record_key,) if record_key else any(str(key).startswith("@") for key in path[:1])


def _strings(text: str) -> Iterator[_String]:
    """Yield each string value of valid JSON, with its path and its place."""
    path: list[str | int] = []
    holders, key = [_Object()], Span(0, 0)
    for token in _TOKEN.finditer(text):
        if token[2]:
            path[-1], key = json.loads(token[1]), Span(*token.span(1))
            holders[-1].names.append(str(path[-1]))
        elif token[1]:
            string = _String(tuple(path), json.loads(token[1]), Span(*token.span()), key, holders[-1])
            if path and isinstance(path[-1], str):
                holders[-1].strings[path[-1]] = string
            yield string
        elif token[0] in "[{":
            path.append(0 if token[0] == "[" else "")
            holders.append(_Object())
        elif token[0] in "]}":
            path.pop()
            holders.pop()
        else:
            holders[-1].commas.append(token.start())
            if isinstance(path[-1], int):
                path[-1] += 1


def _encoded(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
