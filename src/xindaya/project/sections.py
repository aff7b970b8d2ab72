"""A section of the lock file: the lines of one source in one language, parsed as late as they can be."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.units import CONFIRMED, State
from xindaya.project.own_files import LOCK_FILE
from xindaya.project.records import Author, FileRecord, UnitRecord

RESTORE = f"Correct it, or restore the file with: git checkout {LOCK_FILE}"

# A key is quoted if its line could be taken for another kind, or for a merge marker.
_ODD_START = re.compile(r'\n(?:[\n\[{#"<=>| ]|version )')
_HUMAN = re.compile(rf"\t(?:{Author.PERSON}|(?:{'|'.join(CONFIRMED)})\t{Author.MODEL})\t")
_STATES, _AUTHORS = {str(one): one for one in State}, {str(one): one for one in Author}


class Section(NamedTuple):
    """The record of one source in one language, as its lines."""

    target: str
    lines: str
    details: str = ""
    is_removed: bool = False
    """Whether the source has gone. The section stays for as long as the target does."""
    pending: tuple[str, str] | None = None
    """The target's `file_hash` before and after, while the run that wrote this has yet to write it."""

    @classmethod
    def of(cls, target: str, record: FileRecord) -> "Section":
        """Return the section that holds a record."""
        units = record.units
        if not _are_plain([unit.key for unit in units]):
            units = [
                one if _are_plain([one.key]) else one._replace(key=json.dumps(one.key, ensure_ascii=False))
                for one in units
            ]
        lines = ["\t".join(unit).rstrip("\t") for unit in units]
        if isinstance(record.settled, _Unparsed):
            by_key = record.settled.lines | dict(zip((one.key for one in record.units), lines, strict=True))
            lines = [by_key[key] for key in sorted(by_key)]
        return cls(target, "\n\n".join(lines) + "\n" if lines else "", record.details)

    def record(self) -> FileRecord:
        """Parse the lines."""
        return FileRecord(_units(self.lines), self.details)

    def record_of_changes(self, sources: Mapping[str, str]) -> FileRecord:
        """Parse only the units that need review, or whose sources no longer have these hashes.

        It is for a catalogue whose target and section are just as the last run left them.
        """
        settled, others = {}, []
        for line in self.lines.rstrip("\n").split("\n\n") if self.lines else ():
            key, state, _, source, _ = line.split("\t", 4)
            if sources.get(key) == source and state != State.NEEDS_REVIEW and key[0] != '"':
                settled[key] = line
            else:
                others.append(line)
        return FileRecord(_units("\n".join(others)), self.details, _Unparsed(settled))

    @property
    def has_human_work(self) -> bool:
        """Whether a person has written or confirmed any of its units."""
        return bool(_HUMAN.search(self.lines))

    def keys_changed_since(self, earlier: "Section") -> dict[str, None]:
        """Return the keys of the lines that an earlier version of the section lacks, in their order."""
        known = set(earlier.lines.split("\n"))
        new = "\n".join(line for line in self.lines.split("\n") if line not in known)
        return dict.fromkeys(unit.key for unit in _units(new))


class _Unparsed(Mapping[str, UnitRecord]):
    """Some units by key, each of which is parsed from its line only if it is asked for."""

    def __init__(self, lines: dict[str, str]) -> None:
        self.lines = lines

    def __getitem__(self, key: str) -> UnitRecord:
        return _units(self.lines[key])[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.lines)

    def __len__(self) -> int:
        return len(self.lines)


def _are_plain(keys: Sequence[str]) -> bool:
    """Tell whether each of some keys can start a line as it is. They are tested together for speed."""
    return "".join(keys).isprintable() and not _ODD_START.search("\n".join(["", *keys, ""]))


def _units(lines: str) -> list[UnitRecord]:
    units, padding = [], [""] * len(UnitRecord._fields)
    for line in lines.split("\n"):
        if line and line[0] != "#":
            fields: list[Any] = (line.split("\t") + padding)[: len(padding)]
            if fields[1] in _STATES and fields[2] in _AUTHORS:
                fields[1], fields[2] = _STATES[fields[1]], _AUTHORS[fields[2]]
                if line[0] == '"':
                    fields[0] = _unquoted(fields[0])
                # A NamedTuple's own constructor is written in Python, and would take half of the time.
                units.append(tuple.__new__(UnitRecord, fields))
    return units


def _unquoted(key: str) -> str:
    try:
        return str(json.loads(key))
    except ValueError as error:
        raise InputError(f"{LOCK_FILE}: the key {key} is damaged. {RESTORE}") from error
