"""The cells of an explanation's tables, and how their numbers are written."""

from collections.abc import Sequence
from typing import NamedTuple


class Bar(NamedTuple):
    """A number with a bar, whose length and direction are `size`, from -1 to 1."""

    text: str
    size: float


class Quoted(NamedTuple):
    """A text in the language of one side, which is `source` or `target`."""

    text: str
    side: str


Cell = str | float | Bar | Quoted


def cell_text(cell: Cell) -> str:
    """Return the text that a cell shows."""
    if isinstance(cell, Bar | Quoted):
        return cell.text
    return cell if isinstance(cell, str) else number(cell)


def is_numeric(column: Sequence[Cell]) -> bool:
    """Return whether a column holds numbers, and so is aligned on the right."""
    return any(isinstance(cell, float | Bar) for cell in column)


def number(value: float) -> str:
    """Format a score with two decimals and a true minus sign, and never as −0.00."""
    return f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def percent(probability: float) -> str:
    """Format a probability as a percentage, with a decimal only below 10%."""
    if probability < 0.001:
        return "<0.1%"
    return f"{probability:.1%}" if probability < 0.0995 else f"{probability:.0%}"


def bars(values: Sequence[float]) -> list[Bar]:
    """Return a cell for each value, with bars on one scale."""
    most = max(map(abs, values), default=0) or 1
    return [Bar(number(value), value / most) for value in values]
