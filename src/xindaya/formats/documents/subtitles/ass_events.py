"""Read the lines of dialogue in an ASS or SSA script, whose Format line says which field is which."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.formats.documents.subtitles.timestamps import TIME, seconds

_USUAL_FIELDS = "layer start end style name marginl marginr marginv effect text".split()
_SECTION = re.compile(r"\s*\[([A-Za-z][A-Za-z0-9+ ]*)\]\s*")
_LINE = re.compile(r"(?i)\s*(Format|Dialogue)\s*:")
# A script that was shifted too far back has times below zero, which players take for zero.
_TIME = re.compile(rf"(-?){TIME}")


class Event(NamedTuple):
    """One `Dialogue` line."""

    line: int
    """Its index among the file's lines."""
    start: float
    end: float
    style: str
    layer: str
    speaker: str
    effect: str
    head: str
    """The line as far as its text."""
    text: str


def read_events(lines: Sequence[str], name: str) -> Iterator[Event]:
    """Yield the events that are shown, in the file's order. `name` is the file's, for an InputError."""
    section, fields, has_events = "", _USUAL_FIELDS, False
    for index, line in enumerate(lines):
        if heading := _SECTION.fullmatch(line):
            section = heading[1].lower()
            has_events |= section == "events"
        elif section == "events" and (found := _LINE.match(line)):
            place = f"{name}, line {index + 1}"
            if found[1].lower() == "format":
                fields = _fields(line[found.end() :], place)
            else:
                yield _event(index, line, line[found.end() :].split(",", len(fields) - 1), fields, place)
    if not has_events and any(map(str.strip, lines)):
        raise InputError(
            f"{name} has no [Events] section, so it is not ASS or SSA. Correct the file's suffix."
        )


def _fields(names: str, place: str) -> list[str]:
    fields = [one.strip().lower() for one in names.split(",")]
    if fields[-1] != "text" or not {"start", "end"} <= set(fields):
        raise InputError(f"{place}: the Format line must name Start and End, and end with Text. Correct it.")
    return fields


def _event(index: int, line: str, values: Sequence[str], fields: Sequence[str], place: str) -> Event:
    if len(values) < len(fields):
        raise InputError(
            f"{place}: this event has {len(values)} fields, and the Format line names {len(fields)}. "
            "Add the missing commas."
        )
    own = {field: value.strip() for field, value in zip(fields, values, strict=True)}
    times = []
    for written in (own["start"], own["end"]):
        if not (time := _TIME.fullmatch(written)):
            raise InputError(f"{place}: {written[:30]!r} is not a time. Write it like 0:01:05.20.")
        times.append(0.0 if time[1] else seconds(time.groups()[1:]))
    return Event(
        index,
        times[0],
        times[1],
        style=own.get("style", ""),
        layer=own.get("layer", ""),
        speaker=own.get("name") or own.get("actor", ""),
        effect=own.get("effect", ""),
        head=line[: len(line) - len(values[-1])],
        text=values[-1],
    )
