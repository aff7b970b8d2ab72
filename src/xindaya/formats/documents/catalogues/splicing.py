"""What formats share to edit a file in place: where new entries go, its lines and its escapes."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Mapping

_LINE_END = re.compile(r"\r\n?|\n")


def insertions(
    own: Container[str], source: Iterable[str], changes: Mapping[str, object | None]
) -> dict[str | None, list[str]]:
    """Group the keys that `changes` adds to a file under the key that they are to follow.

    That is the nearest key before them in `source` that the file has and keeps, or None if there is none.
    """
    added: dict[str | None, list[str]] = {}
    new = {key: None for key, entry in changes.items() if entry is not None and key not in own}
    anchor = None
    for key in source if new else ():
        if key in new:
            added.setdefault(anchor, []).append(key)
            del new[key]
        elif key in own and changes.get(key, key) is not None:
            anchor = key
    if new:
        added.setdefault(anchor, []).extend(new)
    return added


def line_end(text: str) -> str:
    """Return the line end that a text uses, as its first shows."""
    return found[0] if (found := _LINE_END.search(text)) else "\n"


class LineNumbers:
    """The lines of a text, for looking up many positions."""

    def __init__(self, text: str) -> None:
        self._starts = [found.end() for found in _LINE_END.finditer(text)]

    def place(self, position: int) -> str:
        """Return where a character is, as `line 12`."""
        return f"line {bisect_right(self._starts, position) + 1}"


def whole_characters(text: str) -> str:
    """Join the surrogate pairs that two escapes make of an emoji. Half of a pair becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
