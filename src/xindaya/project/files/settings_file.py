"""Read the keys and values of `xindaya.toml`, and name the line of any that is wrong."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from xindaya.core.errors import InputError, UsageError
from xindaya.project.files.tree import PathError

_LONGEST_QUOTED = 120
_HEADER = re.compile(r"""\s*\[\[?\s*["']?([\w-]+)["']?\s*(\.[^\]]*)?\]\]?\s*(?:#.*)?$""")
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_MERGE_MARKER = re.compile(r"([<=>|])\1{6}")
# What people write for a key, where its spelling is not close.
_SYNONYMS = {
    "from": "source",
    "to": "targets",
    "languages": "targets",
    "locales": "targets",
    "translation": "target",
    "ignore": "exclude",
    "type": "format",
}


class Table:
    """The top level of a TOML file, or one table of an array, with the numbers of its lines."""

    def __init__(self, name: str, values: Mapping[str, Any], lines: Mapping[int, str]) -> None:
        self._name, self.values, self._lines = name, values, lines

    @classmethod
    def parse(cls, name: str, lines: list[str]) -> "Table":
        """Return the top level of a file."""
        try:
            return cls(name, tomllib.loads("\n".join(lines)), dict(enumerate(lines, 1)))
        except RecursionError as error:
            raise InputError(f"{name}: its brackets are nested too deeply. Write plain lists.") from error
        except ValueError as error:
            place = _PLACE.search(str(error))
            number = int(place[1]) if place and place[1] else len(lines)
            cause = _PLACE.sub("", str(error))
            raise InputError(f"{name}, line {number}: {_syntax_fault(lines[number - 1], cause)}") from error

    def line(self, key: str = "", value: str = "") -> int:
        """Return the line of a key, or of a value in it. For a missing key, return the table's first."""
        starts = re.compile(rf"""(?:^\s*\[*|[{{,.])\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
        code = [(number, line) for number, line in self._lines.items() if not line.lstrip().startswith("#")]
        first = next((number for number, line in code if key in self.values and starts.search(line)), None)
        if first is None:
            return min(self._lines, default=1)
        holds = re.compile(rf"""["']{re.escape(value)}["']|(?<![\w-]){re.escape(value)}\s*=""")
        return next(
            (number for number, line in code if value and number >= first and holds.search(line)), first
        )

    def place(self, key: str = "", value: str = "") -> str:
        """Return the file and the `line`, as a message starts."""
        return f"{self._name}, line {self.line(key, value)}"

    def error(self, key: str, message: str, value: str = "") -> InputError:
        """Make the error for a key, or for a value in it."""
        return InputError(f"{self.place(key, value)}: {message}")

    @contextmanager
    def blaming(self, key: str, value: str) -> Iterator[None]:
        """Report a path, a language or a format that the block refuses as the fault of a value."""
        try:
            yield
        except PathError as error:
            raise self.error(key, f"{key} {value[:_LONGEST_QUOTED]!r}: {error}", value) from error
        except UsageError as error:
            raise self.error(key, str(error), value) from error

    def check_keys(self, known: Collection[str], advice: Mapping[str, str]) -> None:
        """Refuse a key that is not known, with the `advice` for it or else the nearest that is."""
        for key in self.values:
            if key not in known:
                near = difflib.get_close_matches(_SYNONYMS.get(key, key.lower()), known, 1)
                remedy = f"Did you mean {near[0]}?" if near else f"The keys here are {', '.join(known)}."
                raise self.error(key, f"there is no key {key!r} here. {advice.get(key, remedy)}")

    def text(self, key: str, example: str) -> str:
        """Return the value of a key that must be there, and be a string."""
        if not isinstance(value := self.values.get(key), str):
            raise self._wrong(key, "text in quotes", example)
        return value

    def texts(self, key: str, example: str) -> list[str]:
        """Return a list of strings, which is empty if the key is left out."""
        values = self.values.get(key, [])
        if not isinstance(values, list) or not all(isinstance(one, str) for one in values):
            raise self._wrong(key, "a list of texts in quotes", example)
        return values

    def mapping(self, key: str, example: str) -> dict[str, str]:
        """Return a table of strings, which is empty if the key is left out."""
        values = self.values.get(key, {})
        if not isinstance(values, dict) or not all(isinstance(one, str) for one in values.values()):
            raise self._wrong(key, "a table of texts in quotes", example)
        return values

    def tables(self, key: str) -> list["Table"]:
        """Return the tables of an array, of which there must be one at least."""
        values = self.values.get(key)
        if not values or not isinstance(values, list) or not all(isinstance(one, dict) for one in values):
            raise self.error(
                key, f"list the {key} under [[{key}]], in double brackets, with a source and a target."
            )
        sections: list[dict[int, str]] = []
        is_inside = False
        for number, line in self._lines.items():
            if header := _HEADER.match(line):
                is_inside = header[1] == key
                sections += [{}] if is_inside and not header[2] else []
            if is_inside and sections:
                sections[-1][number] = line
        if len(sections) != len(values):
            # They are inline tables, which only their values tell apart.
            first = self.line(key)
            sections = [{number: line for number, line in self._lines.items() if number >= first}] * len(
                values
            )
        return [Table(self._name, *one) for one in zip(values, sections, strict=True)]

    def _wrong(self, key: str, kind: str, example: str) -> InputError:
        fault = f"must be {kind}" if key in self.values else "is missing"
        return self.error(key, f"{key} {fault}. Write it as in: {key} = {example}")


def _syntax_fault(line: str, cause: str) -> str:
    if _MERGE_MARKER.match(line):
        return "this is a merge marker. Keep the lines that you want, and delete the markers."
    if "\\" in line:
        remedy = "Write / between folders, since \\ starts an escape."
    elif re.search("[“”‘’，＝【】［］\u00a0\u3000]", line):
        remedy = "Type the quotes, commas, brackets and spaces in ASCII."
    elif "overwrite" in cause or "twice" in cause:
        remedy = "Give each key once, and start each group of files with [[files]]."
    else:
        remedy = 'Write key = "text", or key = ["one", "two"].'
    return f"this is not TOML ({cause}). {remedy}"
