"""Tell which strings of a JSON catalogue are messages, and which are notes or forms of one message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from xindaya.core.languages import base, find_code
from xindaya.formats.documents.catalogues.entries import SINGLE
from xindaya.formats.documents.catalogues.json.plurals import PluralKeys, find_plural_keys, plural_like
from xindaya.formats.documents.catalogues.json.tree import JsonTree, Name, Run, Value
from xindaya.formats.unit_keys import readable

LOCALE = "@@locale"
# Files whose every entry is an object: the key that holds the message, and those that may stand beside it.
_RECORDS = {
    "message": {"description", "placeholders", "meaning"},
    "defaultMessage": {"description", "id", "file", "start", "end", "line", "col"},
}
_NOTE_FIELDS = ("meaning", "context", "description")
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?")
# Where nothing says which language a file is in, `id`, `no` and `nav` are more likely sections of it.
_SURELY_A_LANGUAGE = re.compile(r"en|zh|de|fr|es|ja|ko|ru|pt|[a-z]{2}[-_][A-Z].*")


class JsonMessage(NamedTuple):
    """The string of a message, or those of its plural forms."""

    path: tuple[str, ...]
    """Its name, which is the same in every language."""
    holder: Value
    strings: dict[str, Value]
    """The string of each form, by the form's name in an `Entry`."""
    plural: PluralKeys | None = None
    run: Run | None = None
    """The run that it stands for, if it is no single message. `path` is then its holder's."""


def parse_catalogue(text: str, name: str) -> JsonTree:
    """Parse a file, and leave in runs only the strings that are each a message, whatever the layout."""
    tree = JsonTree(text, name)
    members = [one for container in tree.containers() for one in container.members]
    names = [name for one in members for name in (one.texts if isinstance(one, Run) else [str(one.name)])]
    notes = [name for name in names if name.startswith("@")] if '"@' in text else []
    tree.reveal({*plural_like(names), *notes, *(name[1:] for name in notes)})
    return tree


class JsonLayout:
    """How a file holds its messages: nested, or in the way of Chrome, FormatJS or ARB.

    `language` is the file's, if that is known. A translation is read in the way of its `source`.
    """

    def __init__(self, tree: JsonTree, language: str | None, source: JsonLayout | None = None) -> None:
        self.tree, self.source = tree, source
        self.locale = tree.root.strings().get(LOCALE)
        self.top = self._language_member(language) or tree.root
        """What holds the messages: the root, or its only member if the key of that is the language."""
        self.record_key: str | None = self._record_key()
        """The field that holds the message, if each message is a record."""

    def _language_member(self, language: str | None) -> Value | None:
        if len(self.tree.root.members) != 1 or self.tree.bracket(only := self.tree.root.members[0]) != "{":
            return None
        name = str(only.name)
        if not (named := _LANGUAGE_TAG.fullmatch(name) and find_code(name)):
            return None
        if self.source:
            is_language = self.source.top.parent is not None
        elif language:
            is_language = re.split("[-_]", name)[0] == base(language) or named == language
        else:
            is_language = bool(_SURELY_A_LANGUAGE.fullmatch(name))
        return only if is_language else None

    def _record_key(self) -> str | None:
        if self.source and self.source.top.members and not self.source.record_key:
            return None
        if not self.top.members:
            return self.source.record_key if self.source else None
        is_list = self.tree.bracket(self.top) == "["
        records = [one for one in self.top.members if not is_list or self.tree.raw(one) != "null"]
        for key, others in _RECORDS.items():
            fields = ({field.name for field in one.members} - others for one in records)
            if records and all(names == {key} for names in fields):
                return key
        # A translator's tool may have added a field.
        field = self.source.record_key if self.source else None
        return field if field and any(field in one.strings() for one in self.top.members) else None

    @cached_property
    def has_ids(self) -> bool:
        """Whether the messages are records that each have their key as an `id`."""
        return bool(self.record_key) and all("id" in one.strings() for one in self.top.members)

    def is_metadata(self, value: Value) -> bool:
        """Tell whether a member is a note of ARB or MediaWiki, whose keys begin with @."""
        return value.parent is self.top and not self.record_key and str(value.name).startswith("@")

    @cached_property
    def messages(self) -> list[JsonMessage]:
        """The messages that are in no run."""
        return [one for one in self.parts if one.strings]

    @cached_property
    def parts(self) -> list[JsonMessage]:
        """The messages and the runs, in the file's order. A plural stands where its general form does."""
        if self.top.text is not None:
            return [JsonMessage((), self.top, {SINGLE: self.top})]
        return list(self._records(self.record_key) if self.record_key else self._nested(self.top, ()))

    @cached_property
    def by_key(self) -> dict[str, JsonMessage]:
        """The messages by their keys as entries."""
        return {self.key(message): message for message in self.messages}

    def key(self, message: JsonMessage) -> str:
        """Return a message's key as an entry: its path, with `_other` if i18next also has the bare key."""
        path = message.path
        if message.plural and (
            path in self.single_paths or (self.source and path in self.source._shared_paths)
        ):
            path = (*path[:-1], message.plural.key_of("other"))
        return readable(".".join(path))

    @cached_property
    def _shared_paths(self) -> set[tuple[str, ...]]:
        return {one.path for one in self.messages if one.plural} & self.single_paths

    def reads_as(self, source: JsonLayout) -> bool:
        """Tell whether it is sure that knowing its source would change nothing in this file's reading."""
        is_alike = self.record_key == source.record_key and bool(self.top.parent) == bool(source.top.parent)
        return is_alike and not any(one.plural for layout in (source, self) for one in layout.messages)

    def _records(self, field: str) -> Iterator[JsonMessage]:
        for record in self.top.members:
            strings = record.strings()
            if field in strings:
                name = strings["id"].text if "id" in strings else record.name
                yield JsonMessage((str(name),), record, {SINGLE: strings[field]})

    def _nested(self, holder: Value, path: tuple[str, ...]) -> Iterator[JsonMessage]:
        plurals = self._plurals(holder, path)
        for value in holder.members:
            name = str(value.name)
            if name.startswith("@") and not path:
                continue
            if isinstance(value, Run):
                yield JsonMessage(path, holder, {}, None, value)
            elif value.text is None:
                yield from self._nested(value, (*path, name)) if value.members else ()
            elif value not in plurals:
                yield JsonMessage((*path, name), holder, {SINGLE: value})
            elif message := plurals[value]:
                yield message

    def _plurals(self, holder: Value, path: tuple[str, ...]) -> dict[Value, JsonMessage | None]:
        """Map the string of each plural form to None, or to its message if it is the general form."""
        # In ARB, a key is a name in the program, and plurals are written within the text.
        if self.locale or (self.source and self.source.locale) or self.tree.bracket(holder) != "{":
            return {}
        strings = {str(name): one for name, one in holder.strings().items()}
        if not strings:
            return {}
        texts = {name: one.text or "" for name, one in strings.items()}
        groups = list(find_plural_keys(texts, frozenset(str(one.name) for one in holder.members)))
        if self.source:
            groups = self.source._as_translated(path, groups, texts)
        found: dict[Value, JsonMessage | None] = {}
        for group in groups:
            forms = {form: strings[key] for form, key in group.keys.items()}
            found |= dict.fromkeys(forms.values())
            general = forms.get("other") or list(forms.values())[-1]
            found[general] = JsonMessage((*path, *filter(None, [group.stem])), holder, forms, group)
        return found

    def _as_translated(
        self, path: tuple[str, ...], own: list[PluralKeys], texts: dict[str, str]
    ) -> list[PluralKeys]:
        """List the plurals of a translation's object: this file's, and those of its `own` that fit them."""
        groups = [found for one in self._plurals_by_holder.get(path, ()) if (found := one.among(texts)).keys]
        if not own:
            return groups
        taken = {key for group in groups for key in group.keys.values()}
        return groups + [
            group
            for group in own
            if taken.isdisjoint(group.keys.values())
            if not any((*path, key) in self.single_paths for key in group.keys.values() if key != group.stem)
        ]

    @cached_property
    def _plurals_by_holder(self) -> dict[tuple[str, ...], list[PluralKeys]]:
        plurals: dict[tuple[str, ...], list[PluralKeys]] = {}
        for one in self.messages:
            if one.plural:
                plurals.setdefault(one.path[:-1] if one.plural.stem else one.path, []).append(one.plural)
        return plurals

    @cached_property
    def single_paths(self) -> set[tuple[str, ...]]:
        """The paths of the messages that have no plural."""
        return {one.path for one in self.messages if not one.plural}

    @cached_property
    def _annotations(self) -> dict[tuple[Value, Name], Value]:
        holders = dict.fromkeys(one.holder for one in self.messages)
        members = ((holder, one) for holder in holders for one in holder.members if one.text is None)
        return {(holder, str(one.name)[1:]): one for holder, one in members if str(one.name).startswith("@")}

    def annotation(self, message: JsonMessage) -> Value | None:
        """Return the `@key` that ARB has for a message."""
        return self._annotations.get((message.holder, message.path[-1])) if message.path else None

    def note(self, message: JsonMessage) -> str:
        """Return a message's description, which a record has beside it, and ARB under `@key`."""
        is_record = self.record_key or (message.plural and not message.plural.stem)
        holder = message.holder if is_record else self.annotation(message)
        fields = holder.strings() if holder else {}
        return "\n".join(text for name in _NOTE_FIELDS if name in fields and (text := fields[name].text))
