"""The filter for plain text, in which each line is a text unit."""

import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from xindaya.core.types import Segment
from xindaya.core.units import TextUnit, TranslatedUnit, Window, text_key
from xindaya.formats import plain
from xindaya.formats.documents.filter import Filter
from xindaya.formats.documents.registry import require_text

_MOST_LINES_COUNTED = 50_000
"""Repeats of so many different lines are numbered in their keys. To count all would take unbounded memory."""


class Lines(Filter):
    """Streams a file or a pipe of any length, and writes one line for each line."""

    progress_unit = "B"

    def __init__(
        self,
        file: plain.File,
        encoding: str | None = None,
        language: str | None = None,
        *,
        bilingual: bool = False,
        refuses_structure: bool = True,
    ) -> None:
        """Take a file, whose `language` narrows the guess at a legacy encoding.

        With `refuses_structure`, text that starts as JSON or XML does is refused.
        """
        super().__init__()
        self._file, self._encoding, self._languages = file, encoding, [language] if language else []
        self._bilingual, self._refuses_structure = bilingual, refuses_structure
        self._status = plain.status_of(file)
        self.is_live = self._status is not None and not stat.S_ISREG(self._status.st_mode)

    @property
    def size(self) -> int | None:
        is_known = not self.is_live and not plain.is_compressed(self._file)
        return self._status.st_size if self._status and is_known else None

    def extract(self) -> Iterator[Window]:
        seen, lines_read = Counter[str](), 0
        for block in plain.read_blocks(self._file, self._encoding, languages=self._languages):
            if not lines_read and self._refuses_structure:
                require_text(self._file, block.lines)
            units = []
            for number, line in enumerate(block.lines, lines_read + 1):
                key = text_key(line)
                if key in seen or len(seen) < _MOST_LINES_COUNTED:
                    seen[key] += 1
                key = f"{key}#{seen[key]}" if seen[key] > 1 else key
                units.append(TextUnit(Segment(line), key, f"line {number}", "line"))
            lines_read += len(units)
            yield Window(units, block.size)

    def merge(self, results: Iterable[Sequence[TranslatedUnit]]) -> Iterator[bytes]:
        for window in results:
            yield "".join(map(self._line, window)).encode()

    def _line(self, result: TranslatedUnit) -> str:
        original, text = result.unit.source.text, result.translation.text
        return f"{original}\n{text}\n" if self._bilingual and text != original else f"{text}\n"
