"""The keys that identify a catalogue's messages in the same way in every language."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xindaya.core.types import Segment
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.catalogues.json import Json
from xindaya.formats.documents.catalogues.messages import Message

Name = tuple[str, ...]

_ID_FIELDS = ("id", "key")


class MessageKey(NamedTuple):
    """Where a text stands in a catalogue."""

    name: Name
    """The message's path. It is empty for one that must not be paired, such as a fuzzy one."""
    form: str | None
    """The plural category, where the format has a message for each."""
    message: int
    """The message's number in the file."""
    part: int
    """The index of this text among the parts that `|` separates."""


def keyed_paragraphs(catalogue: Catalogue) -> Iterator[tuple[MessageKey, Segment]]:
    """Yield each text of a catalogue after its key."""
    ids = _record_ids(catalogue.messages)
    for number, message in enumerate(catalogue.messages):
        if message.key[:-1] in ids and message.key[-1] in _ID_FIELDS:
            continue
        name = tuple(ids.get(message.key[:end], piece) for end, piece in enumerate(message.key, 1))
        form = message.form
        if form is None and isinstance(catalogue, Json):
            name, form = _without_lone_form(name)
        for part, fragment in enumerate(message.fragments):
            yield MessageKey(name, form, number, part), fragment.segment


def _without_lone_form(name: Name) -> tuple[Name, str | None]:
    """Split `item_other` into its name and its form. Without an `item_one`, it is read as no plural."""
    *parents, last = name or ("",)
    if last.endswith("_other"):
        return (*parents, last.removesuffix("_other")), "other"
    return (tuple(parents), "other") if parents and last == "other" else (name, None)


def _record_ids(messages: Sequence[Message]) -> dict[Name, str]:
    """Return the id of each record in a list, as `{"id": "save", "label": "Save"}`, if they all differ."""
    ids = {
        message.key[:-1]: message.source
        for message in messages
        if len(message.key) > 1 and message.key[-1] in _ID_FIELDS and message.key[-2].isdecimal()
    }
    return ids if len({(record[:-1], id) for record, id in ids.items()}) == len(ids) else {}
