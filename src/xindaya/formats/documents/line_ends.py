"""The line ends of a file that is held as one text, and the line on which each character stands."""

import re
from bisect import bisect_right

LINE_END = re.compile(r"\r\n?|\n")


def line_end(text: str) -> str:
    """Return the line end that a text uses, as its first shows."""
    return found[0] if (found := LINE_END.search(text)) else "\n"


class LineNumbers:
    """The lines of a text, for looking up many positions."""

    def __init__(self, text: str) -> None:
        self._starts = [found.end() for found in LINE_END.finditer(text)]

    def place(self, position: int) -> str:
        """Return where a character is, as `line 12`."""
        return f"line {bisect_right(self._starts, position) + 1}"
