"""Change entries of a PO file where they stand, so that every other line keeps its bytes."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import polib

_WIDTH = 76
_PIECE = re.compile(rf"(?:[^\n]{{0,{_WIDTH}}}(?:\n|\Z)|[^\n]{{1,{_WIDTH}}} |[^\n ]+ ?)")
_HEADER_KEY = re.compile(r'msgid(?:\s*"")+\s*')
_FIELD = re.compile(r"((?:[^\\]|\\[^n])++)(?:\\n)?|\\n")


class EntryLines(NamedTuple):
    """The indexes of the lines at which an entry's parts begin, and of the line after it."""

    comments: int
    keys: int
    values: int
    end: int


class PoLines:
    """An editor for the lines of a PO file, which must be valid."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines = [line + "\n" for line in text.split("\n")]
        self._entries = list(self._find_entries())

    def _find_entries(self) -> Iterator[EntryLines]:
        comments, keys, values, end = 0, None, None, 0
        for index, line in enumerate(map(str.strip, [*self._lines, "msgid"])):
            if line.startswith("msgstr"):
                values = values or index
            elif line.startswith("msg") and keys is not None and values:
                yield EntryLines(comments, keys, values, end)
                comments, keys, values = end, index, None
            elif line.startswith("msg") and keys is None:
                keys = index
            if line and not line.startswith("#"):
                end = index + 1

    def entry_at(self, line: int) -> EntryLines:
        """Return the entry that holds a line, counted from 1."""
        return self._entries[bisect_left(self._entries, line, key=lambda entry: entry.end)]

    def set_values(self, entry: EntryLines, values: Mapping[str, str]) -> None:
        """Replace an entry's translations. `values` maps each keyword, such as `msgstr[0]`, to its text."""
        lines = []
        for keyword, text in values.items():
            pieces = [f'"{polib.escape(piece)}"' for piece in _PIECE.findall(text) if piece] or ['""']
            lines += [f"{keyword} {pieces[0]}"] if len(pieces) == 1 else [f'{keyword} ""', *pieces]
        self._replace(entry.values, entry.end, lines)

    def set_fuzzy(self, entry: EntryLines, is_fuzzy: bool) -> None:
        """Add an entry's fuzzy flag, or remove it."""
        flags_at, previous_at = None, entry.keys
        for index in range(entry.keys - 1, entry.comments - 1, -1):
            line = self._lines[index].strip()
            if line.startswith("#~"):
                break
            if line.startswith("#,") and flags_at is None:
                flags_at = index
            if line.startswith("#|"):
                previous_at = index
        if flags_at is not None:
            flags = [flag.strip() for flag in self._lines[flags_at].strip()[2:].split(",")]
            flags = ["fuzzy"] * is_fuzzy + [flag for flag in flags if flag not in ("fuzzy", "")]
            self._replace(flags_at, flags_at + 1, [", ".join(["#", *flags])] if flags else [])
        elif is_fuzzy:
            self._lines[previous_at] = f"#, fuzzy{self._newline}{self._lines[previous_at]}"

    def set_header(self, changes: Mapping[str, str]) -> None:
        """Set fields of the header, and clear its fuzzy flag. What is missing is added, even the header."""
        keys = ((one, "".join(self._lines[one.keys : one.values]).strip()) for one in self._entries)
        header = next((one for one, key in keys if _HEADER_KEY.fullmatch(key)), None)
        strings = [line.strip() for line in self._lines[header.values : header.end]] if header else []
        text = "".join(line[line.index('"') + 1 : -1] for line in strings if line[:1] in ("m", '"'))
        fields = {field.partition(":")[0].lower(): field for field in _FIELD.findall(text) if field}
        fields |= {name.lower(): f"{name}: {polib.escape(value)}" for name, value in changes.items()}
        lines = ['msgstr ""', *(f'"{field}\\n"' for field in fields.values())]
        if header is None:
            self._lines[0] = self._newline.join(['msgid ""', *lines, "", self._lines[0]])
            return
        self.set_fuzzy(header, False)
        if text != "".join(line[1:-1] for line in lines[1:]):
            self._replace(header.values, header.end, lines)

    def _replace(self, start: int, end: int, lines: Sequence[str]) -> None:
        """Replace a range of lines, so that every other line keeps its index."""
        self._lines[start:end] = ["".join(line + self._newline for line in lines)] + [""] * (end - start - 1)

    def text(self) -> str:
        """Return the edited file."""
        return "".join(self._lines).removesuffix("\n").removesuffix("\r")
