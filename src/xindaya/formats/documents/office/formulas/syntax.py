"""Parse a formula as a file stores it: in English, in A1 style, with commas between arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from xindaya.formats.documents.office.formulas.areas import LAST_COLUMN, column_number

COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
ARITHMETIC, ARRAY, INTERSECTION, UNKNOWN = "+", "{}", " ", "?"
"""The names of Calls that are not spelt as a function or as their own operator."""

_DEEPEST = 70
"""Excel nests functions 64 deep."""

_STRING, _QUOTED = r'"(?:[^"]|"")*+"', r"'(?:[^']|'')*+'"
_IN_BRACKETS = r"(?:'.|[^\[\]'])*+"
_BRACKETS = rf"\[(?:'.|[^\[\]']|\[{_IN_BRACKETS}\])*+\]"
_WORD = r"""[^\s'"!(),;:+\-*/^&=<>{}%\[\]#@]++"""
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?[0-9]{1,7}", r"\$?[A-Z]{1,3}", r"\$?[0-9]{1,7}"
_ADDRESS = rf"(?:{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?!{_WORD}|[(\[!])"
_TOKEN = re.compile(
    rf"""(?isx) \s*+ (?:
        (?P<string>{_STRING})
        | (?P<function>{_WORD})\(
        | (?:(?P<sheet>{_QUOTED}|(?:\[[0-9]+\])?(?:{_WORD}(?::{_WORD})?)?)!)?
          (?:
            (?P<address>{_ADDRESS})
            | (?P<number>(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:E[+-]?[0-9]++)?)
            | (?P<error>\#N/A|\#REF!(?:{_ADDRESS})?|\#[A-Z0-9/_]++[!?]?)
            | (?P<name>{_WORD})(?P<columns>{_BRACKETS})?
            | (?P<own_columns>{_BRACKETS})
          )
        | (?P<operator><>|<=|>=|\S)
    )"""
)
_RELATIVE_ROW = re.compile(
    rf"(?is){_STRING}|{_QUOTED}|{_BRACKETS}|(?<![\w.$])(\$?[A-Z]{{1,3}})([0-9]{{1,7}})(?![\w.(!\[])"
)
_SPECIFIER = re.compile(rf"(?s){_STRING}|{_QUOTED}|\[(?P<this_row>@?)(?P<column>{_IN_BRACKETS})\]?")
_NEEDS_BRACKETS = re.compile(r"""[\t\n\r,:.\[\]#'"{}$^&*+=\-></@\\!()%?`;~]""")
_PREFIX_OF_NEW_FUNCTION = re.compile(r"^(?:_XLFN\.)?(?:_XLWS\.)?")


class Reference(NamedTuple):
    """A reference: an address such as `$A1:B2`, a defined name, or a table with any `columns` in brackets."""

    sheet: str | None = None
    address: str | None = None
    name: str | None = None
    columns: str | None = None


class Call(NamedTuple):
    """A call of a function, whose name is in capitals, or of an operator."""

    name: str
    arguments: tuple[Expression, ...]


Expression = str | float | Reference | Call | None
"""TRUE and FALSE are 1 and 0. None is an error value, or an argument that was left out."""


class _NotUnderstoodError(Exception):
    pass


def parse(formula: str) -> Expression:
    """Parse a formula. One that is not understood is an unknown function of all that it names."""
    tokens = list(_TOKEN.finditer(formula.rstrip().removeprefix("=")))
    try:
        return _Parser(tokens).whole()
    except _NotUnderstoodError:
        calls = [Call(_function_name(one), ()) for one in tokens if one["function"]]
        values = [_value(one) for one in tokens if not (one["function"] or one["operator"])]
        return Call(UNKNOWN, (*calls, *values))


def relative_form(formula: str, row: int) -> str:
    """Return a text that is the same for all the cells that a formula was filled down to."""
    return _RELATIVE_ROW.sub(lambda one: f"{one[1]}\0{int(one[2]) - row}" if one[1] else one[0], formula)


def _function_name(token: re.Match[str]) -> str:
    return _PREFIX_OF_NEW_FUNCTION.sub("", token["function"].upper())


def _value(token: re.Match[str]) -> Expression:
    if token["string"]:
        return token["string"][1:-1].replace('""', '"')
    if token["number"]:
        return float(token["number"])
    if token["error"]:
        return None
    sheet, address, name = token.group("sheet", "address", "name")
    if sheet and sheet.startswith("'"):
        sheet = sheet[1:-1].replace("''", "'")
    if name and name.upper() in ("TRUE", "FALSE"):
        return float(name.upper() == "TRUE")
    if address and address.isalnum() and column_number(address.rstrip("0123456789")) > LAST_COLUMN:
        address, name = None, address
    return Reference(sheet, address, name, token["columns"] or token["own_columns"])


class _Parser:
    """A recursive-descent parser. All arithmetic is one level, since only its operands matter here."""

    def __init__(self, tokens: list[re.Match[str]]) -> None:
        self._waiting, self._depth = tokens[::-1], 0

    def whole(self) -> Expression:
        expression = self._union()
        if self._waiting:
            raise _NotUnderstoodError
        return expression

    def _is_next(self, *operators: str | None) -> bool:
        return bool(self._waiting) and self._waiting[-1]["operator"] in operators

    def _take(self, *operators: str) -> str | None:
        return self._waiting.pop()["operator"] if self._is_next(*operators) else None

    def _union(self) -> Expression:
        return self._series(ARRAY, ",", self._comparison)

    def _series(self, name: str, operators: str, operand: Callable[[], Expression]) -> Expression:
        """Parse operands with any of the one-character `operators` between them, as one Call."""
        operands = [operand()]
        while self._take(*operators):
            operands.append(operand())
        return _joined(name, operands)

    def _comparison(self) -> Expression:
        left = self._concatenation()
        operator = self._take(*COMPARISONS)
        return Call(operator, (left, self._concatenation())) if operator else left

    def _concatenation(self) -> Expression:
        return self._series("&", "&", self._arithmetic)

    def _arithmetic(self) -> Expression:
        return self._series(ARITHMETIC, "+-*/^", self._signed)

    def _signed(self) -> Expression:
        signs = ""
        while sign := self._take(*"+-@"):
            signs += sign
        operand = self._intersection()
        while sign := self._take("%"):
            signs += sign
        if signs == "-" and isinstance(operand, float):
            return -operand
        # A plus sign passes text on, as in =+A1.
        return Call(ARITHMETIC, (operand,)) if signs.strip("+@") else operand

    def _intersection(self) -> Expression:
        ranges = [self._range()]
        while self._is_next(None) and self._waiting[-1][0][0].isspace():
            ranges.append(self._range())
        return _joined(INTERSECTION, ranges)

    def _range(self) -> Expression:
        return self._series(":", ":", self._operand)

    def _operand(self) -> Expression:
        if not self._is_next(None, "(", "{") or self._depth > _DEEPEST:
            raise _NotUnderstoodError
        token = self._waiting.pop()
        if not (token["function"] or token["operator"]):
            return _value(token)
        self._depth += 1
        if token["function"]:
            inner: Expression = Call(_function_name(token), self._list())
        else:
            inner = self._union() if token["operator"] == "(" else Call(ARRAY, self._list())
        self._depth -= 1
        if not self._take(")", "}"):
            raise _NotUnderstoodError
        # LibreOffice writes the truth values as functions.
        return 1.0 if inner == Call("TRUE", ()) else 0.0 if inner == Call("FALSE", ()) else inner

    def _list(self) -> tuple[Expression, ...]:
        items: list[Expression] = []
        while self._take(",", ";") if items else not self._is_next(")"):
            items.append(None if self._is_next(",", ")") else self._comparison())
        return tuple(items)


def _joined(operator: str, operands: list[Expression]) -> Expression:
    return operands[0] if len(operands) == 1 else Call(operator, tuple(operands))


def specifiers(columns: str) -> list[str]:
    """List what a structured reference has in brackets: names of columns, `#Headers`, `@` and the like.

    The names are still escaped, so that they can be told from the rest.
    """
    found = (part for one in _SPECIFIER.finditer(columns) for part in one.group("this_row", "column"))
    return [part for part in found if part and part.strip()]


def unescaped(column: str) -> str:
    """Return a column's name without the apostrophes that escape its special characters."""
    return re.sub(r"(?s)'(.)", r"\1", column)


def with_columns_renamed(formula: str, names: Mapping[str, str]) -> str:
    """Rename the columns of tables in a formula. `names` is keyed by the old names, case-folded."""

    def renamed(token: re.Match[str]) -> str:
        column = token["column"]
        if not column or column.startswith("#") or (name := names.get(unescaped(column).casefold())) is None:
            return token[0]
        specifier = "[" + re.sub(r"[\[\]#'@]", r"'\g<0>", name) + "]"
        follows_table = re.match(r"\w", formula[token.start() - 1 : token.start()])
        if token["this_row"] or (follows_table and _NEEDS_BRACKETS.search(name)):
            return f"[{token['this_row']}{specifier}]"
        return specifier

    return _SPECIFIER.sub(renamed, formula)


def joined_pieces(expression: Expression) -> list[Expression]:
    """List what `&` or CONCATENATE joins. Any other expression is its own only piece."""
    if isinstance(expression, Call) and expression.name in ("&", "CONCATENATE", "CONCAT"):
        return [piece for argument in expression.arguments for piece in joined_pieces(argument)]
    return [expression]
