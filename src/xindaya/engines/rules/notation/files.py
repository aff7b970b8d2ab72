"""Find the text files of a rule-based model, and read them line by line."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import ModelError
from xindaya.formats.plain import parted_at_cr, read_lines

_GRAMMAR_FILE = re.compile(r"([a-z]{2,3})-([a-z]{2,3})\.grammar.*\.txt")
_COMMENT = re.compile(r"^\s*#.*|\s#(?:\s.*)?$")
_MAX_BYTES, _LONGEST_LINE = 50_000_000, 5000


class Line(NamedTuple):
    """One line of a file, without its comment."""

    path: Path
    number: int
    text: str

    @property
    def place(self) -> str:
        """The file and the line number, as a message gives them."""
        return f"{self.path}, line {self.number}"

    def error(self, message: str) -> ModelError:
        """Return an error whose message starts with this line's place."""
        return ModelError(f"{self.place}: {message}")


def pairs_in(folder: Path) -> list[tuple[str, str]]:
    """Return the source and target of each direction that has a grammar in the folder."""
    found = (_GRAMMAR_FILE.fullmatch(path.name.lower()) for path in folder.iterdir())
    return sorted({(match[1], match[2]) for match in found if match}, reverse=True)


def files_of(folder: Path, start: str) -> list[Path]:
    """Return the folder's text files whose names begin with `start`, in the order of their names."""
    named = {path.name.lower(): path for path in folder.iterdir()}
    return [named[name] for name in sorted(named) if name.startswith(start) and name.endswith(".txt")]


def lines_of(*paths: Path) -> Iterator[Line]:
    """Yield the lines of the files that are neither empty nor comments."""
    for path in paths:
        if path.stat().st_size > _MAX_BYTES:
            raise ModelError(f"{path} has more than {_MAX_BYTES // 10**6} MB. Split it.")
        # Our own files need no detector, which takes a tenth of a first translation to load.
        encoding = "utf-8" if path.is_relative_to(Path(__file__).parents[1]) else None
        for number, text in enumerate(parted_at_cr(read_lines(path, encoding, keep_cr=True)), 1):
            line = Line(path, number, _COMMENT.sub("", text).strip())
            if len(text) > _LONGEST_LINE:
                raise line.error(f"The line has more than {_LONGEST_LINE:,} characters. Split it.")
            if line.text:
                yield line
