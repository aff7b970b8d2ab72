"""What an engine must not change in LaTeX, ASS and tables, as parsers other than the filters' see it."""

import csv
import io
import re
from collections import Counter

ASS_START = "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
ASS_EVENT = "Dialogue: 0,0:0{0}:00.00,0:0{0}:02.00,Default,,0,0,0,,{1}\n"
# These spell characters, or keep a command apart from the text after it.
_SPELLINGS = r"\\(?:text(?:backslash|ascii\w+?|less|greater|bar)|ldots)\{\}|\\relax|\\[%&$#_{},]|\\'e|\{\]?\}"


def latex_syntax(data):
    """The commands, braces, signs and blank lines of the body."""
    body = re.sub(_SPELLINGS, " ", data.decode().split("\\begin{document}")[-1])
    return Counter(re.findall(r"\\[A-Za-z]+|\\.|[{}$&#^_%]|\n[ \t]*\n", body))


def ass_syntax(data):
    """Each line as far as its text, and the override blocks."""
    text = data.decode()
    return [line.split(",", 9)[:9] for line in text.splitlines()], sorted(re.findall(r"\{[^}]*\}?", text))


def table_shape(delimiter):
    """A function that gives a table's header, and each row's first cell, width and formulas."""

    def shape(data):
        rows = list(csv.reader(io.StringIO(data.decode(), newline=""), delimiter=delimiter))
        return rows[0], [(row[0], len(row), [cell for cell in row if cell[:1] in "=@"]) for row in rows]

    return shape


def _listing(template, before):
    return lambda texts: (before + "".join(template.format(*one) for one in texts.items())).encode()


CONTRACT_ROWS = {
    "latex": (latex_syntax, _listing("{1}\n\n", ""), "cell heading paragraph"),
    "ass": (ass_syntax, _listing(ASS_EVENT, ASS_START), "cue"),
    "csv": (table_shape(","), _listing("{0},{1}\n", "id,text\n"), "cell heading"),
    "tsv": (table_shape("\t"), _listing("{0}\t{1}\n", "id\ttext\n"), "cell heading"),
}
"""The fields of each format's `Contract`."""
