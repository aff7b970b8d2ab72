"""Find the end of TeX's own commands, such as `\\def` and `\\vskip 2em`, whose operands have no braces."""

import re
from typing import NamedTuple

from xindaya.formats.documents.latex.source import Source

_TOKEN = r"\s*+(?:\\[A-Za-z@]++|\\?.)"
_NUMBER = r"[-+]?(?:\d++[.,]?\d*+|[.,]\d++)"
_UNIT = r"(?:true)?(?:pt|em|ex|cm|mm|in|bp|pc|sp|mu|fil{1,3})(?![A-Za-z])"
_REGISTER = r"-?\\[A-Za-z@]++"
_SIZE = rf"(?:{_NUMBER} ?(?:{_UNIT}|{_REGISTER})|{_NUMBER}|{_REGISTER})"
_GLUE = rf"{_SIZE}(?:\s++(?:plus|minus)\s*+{_SIZE}){{0,2}}(?:\s*+\\relax\b)?"
_LENGTHS = "vskip|parindent|parskip|baselineskip|tabcolsep|itemsep|leftskip|rightskip|looseness|tolerance"

# The names, whether they stand within a sentence, and their operands.
_OPERANDS = [
    (re.compile(names), is_inline, re.compile(operands))
    for names, is_inline, operands in [
        ("[gex]?def", False, rf"{_TOKEN}[^{{}}]{{0,200}}+(?=\{{)"),
        ("let", False, rf"{_TOKEN}\s*+=?{_TOKEN}"),
        ("input|include", False, r"\s*+(?:(?=\{)|[^\s{}\\%]++)"),
        ("font", False, rf"{_TOKEN}\s*+=?\s*+\S++(?: (?:at|scaled) ?{_SIZE})?"),
        ("catcode", False, rf"\s*+(?:`{_TOKEN}|\d++)\s*+=?\s*+(?:\d++|\\active)"),
        ("ifx", False, _TOKEN * 2),
        ("ifdefined", False, _TOKEN),
        ("ifnum|ifdim", False, rf"[^<=>\r\n]{{1,80}}+[<=>]\s*+{_SIZE}"),
        ("if[a-zA-Z]*", False, r"(?!\s*+\{)"),
        ("[hv]rule", False, rf"(?:\s*+(?:width|height|depth)\s*+{_SIZE})++"),
        ("[hv]box|vtop", False, rf"\s*+(?:to|spread)\s*+{_SIZE}"),
        (_LENGTHS, False, rf"\s*+=?\s*+{_GLUE}"),
        ("hskip|kern|raise|lower|penalty", True, rf"\s*+{_GLUE}"),
        ("char", True, rf"\s*+(?:`{_TOKEN}|\"[0-9A-F]++|'?\d++)"),
    ]
]
_ASSIGNMENT = re.compile(rf"=\s*+{_GLUE}| ?(?:= ?)?(?={_NUMBER}{_UNIT}){_GLUE}")
_TAKES_A_GROUP = re.compile("[gex]?def|input|include")


class Primitive(NamedTuple):
    """Where one of TeX's own commands ends, and whether a sentence goes on past it."""

    end: int
    is_inline: bool


def primitive(source: Source, name: str, at: int, limit: int, *, is_known: bool) -> Primitive | None:
    """Return the extent of the command whose name ends at `at`, if it is a primitive or an assignment."""
    for names, is_inline, operands in _OPERANDS:
        if names.fullmatch(name) and (found := operands.match(source.text, at, limit)):
            end = source.ends.get(found.end(), found.end()) if _TAKES_A_GROUP.fullmatch(name) else found.end()
            return Primitive(min(end, limit), is_inline)
    found = None if is_known or not name.isalpha() else _ASSIGNMENT.match(source.text, at, limit)
    return Primitive(found.end(), is_inline=False) if found else None
