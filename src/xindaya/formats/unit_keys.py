"""The keys of a catalogue's units, which are the same whether a file is translated or given as a memory."""

import re
from bisect import bisect_left
from collections.abc import Container
from functools import lru_cache

from xindaya.core.units import text_key

_LONGEST_NAME = 60
# Anything else could be confused with the key's own signs, or be changed by a spreadsheet.
_PLAIN = re.compile(r"(?![=+@'-])[^ |]+(?: [^ |]+)*(?<!\])")


@lru_cache(maxsize=1 << 16)
# A project reads the same keys again in each language.
@lru_cache(maxsize=100_000)
def po_key(context: str | None, msgid: str, form: int | None = None) -> str:
    """Return the key of a PO translation, such as `verb|Open`, or `%d file[2]` for its `msgstr[2]`."""
    name = f"{readable(context)}|{readable(msgid)}" if context else readable(msgid)
    return name if form is None else f"{name}[{form}]"


# A project reads the same names in the file of each language.
@lru_cache(maxsize=1 << 16)
def readable(name: str) -> str:
    """Return a name as part of a key. A long or unusual one is cut short, and a hash keeps it distinct."""
    if len(name) <= _LONGEST_NAME and _PLAIN.fullmatch(name) and name.isprintable():
        return name
    start = "".join(filter(str.isprintable, " ".join(name[:_LONGEST_NAME].split())))
    return start.lstrip(" =+@'-") + f"~{text_key(name)}"


def unused_key(key: str, taken: Container[str]) -> str:
    """Return a key, or if a file repeats it, the key with a number after it, such as `#2`."""
    if key not in taken:
        return key
    # The numbers in use are 2 to some n, so a search by halves finds the next.
    limit = 2
    while f"{key}#{limit}" in taken:
        limit *= 2
    return f"{key}#{bisect_left(range(limit), True, 2, key=lambda number: f'{key}#{number}' not in taken)}"
