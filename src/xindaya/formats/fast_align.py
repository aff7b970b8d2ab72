"""The corpus format that fast_align reads: `source ||| target`, a pair on each line."""

import re

from xindaya.formats.plain import UnwritableError, check_line

BARS = "|||"
_SEPARATOR = re.compile(r"(?:^|[ \t])\|\|\|(?:[ \t]|$)")


def split_bars(line: str) -> list[str]:
    """Split a line into its fields. Where some bars stand alone, those inside a word are text."""
    if line.count(BARS) == 1 and len(fields := line.split(" ||| ")) == 2:
        return fields
    if len(fields := _SEPARATOR.split(line)) > 1:
        return fields
    # fast_align also takes a tab for the separator.
    return line.split(BARS if BARS in line else "\t")


def join_bars(source: str, target: str) -> str:
    """Return the line for a pair, or raise `UnwritableError` if a side holds the separator."""
    if _SEPARATOR.search(source) or _SEPARATOR.search(target):
        raise UnwritableError(f"{BARS} as a word")
    return check_line(f"{source} {BARS} {target}")
