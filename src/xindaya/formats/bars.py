"""`source ||| target`, a pair on each line, as fast_align reads it."""

import re

from xindaya.formats.plain import UnwritableError, check_line

BARS = "|||"
_SEPARATOR = re.compile(r"(?:^|[ \t])\|\|\|(?:[ \t]|$)")


def split_bars(line: str) -> list[str]:
    """The fields of a line. Bars inside a word are text, where other bars stand alone."""
    if line.count(BARS) == 1 and len(fields := line.split(" ||| ")) == 2:
        return fields
    if len(fields := _SEPARATOR.split(line)) > 1:
        return fields
    # fast_align also takes a tab for the separator.
    return line.split(BARS if BARS in line else "\t")


def join_bars(source: str, target: str) -> str:
    if _SEPARATOR.search(source) or _SEPARATOR.search(target):
        raise UnwritableError(f"{BARS} as a word")
    return check_line(f"{source} {BARS} {target}")
