"""The choices that word alignment offers. Nothing heavy is imported, so that `--help` can list them."""

import os
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from xindaya.core.errors import UsageError

Method = Literal["ibm1", "ibm2", "diagonal", "hmm", "ibm3", "ibm4", "ibm5", "best"]
Direction = Literal["both", "forward", "reverse"]
Symmetrization = Literal[
    "intersection", "intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and", "posterior"
]
Format = Literal["pharaoh", "giza", "words", "json", "svg", "html"]
_FORMATS: dict[str, Format] = {".json": "json", ".jsonl": "json", ".svg": "svg", ".html": "html"}

SCHEDULES: dict[str, dict[str, int]] = {
    "ibm1": {"ibm1": 5},
    "ibm2": {"ibm1": 5, "ibm2": 5},
    "diagonal": {"ibm1": 2, "diagonal": 4},
    "hmm": {"ibm1": 5, "hmm": 5},
    "ibm3": {"ibm1": 5, "hmm": 5, "ibm3": 3},
    "ibm4": {"ibm1": 5, "hmm": 5, "ibm3": 3, "ibm4": 3},
    "ibm5": {"ibm1": 5, "hmm": 5, "ibm3": 3, "ibm4": 3, "ibm5": 3},
    "best": {"ibm1": 4, "hmm": 3},
}
"""The stages of each method, and the iterations of each stage."""
MOST_ITERATIONS = 1000
DRAWN_PAIRS, MOST_DRAWN_PAIRS = 50, 1000
MOST_WORDS = 1024
MOST_WORDS_WITH_FERTILITY = 256
"""The limit for Models 3 to 5, whose hill climbing takes time in the cube of the length."""


class LinkRequest(NamedTuple):
    """The links that a caller wants: their direction, and how two directions are joined."""

    direction: str
    symmetrization: str


def request_of(method: str, direction: str, symmetrization: str | None) -> LinkRequest:
    """Check a direction and a symmetrisation against each other and the method, and fill in the default."""
    check_choice("direction", direction, Direction)
    if symmetrization is None:
        return LinkRequest(direction, "posterior" if method == "best" else "grow-diag-final-and")
    check_choice("symmetrisation", symmetrization, Symmetrization)
    if direction != "both":
        raise UsageError(
            f"Symmetrising needs both directions, and this is {direction}. Leave out `symmetrize=`."
        )
    if symmetrization == "posterior" and method != "best":
        raise UsageError("Only the method best links by posterior. Choose another `symmetrize=`.")
    return LinkRequest(direction, symmetrization)


def directions_of(direction: str) -> list[str]:
    """Expand "both" into the two single directions."""
    return ["forward", "reverse"] if direction == "both" else [direction]


def check_first(first: int | None, format: str) -> None:
    """Raise UsageError unless `first` is None, or a number of pairs that this format can draw."""
    if first is not None and format not in ("svg", "html"):
        raise UsageError("Only a drawing is of the first pairs. Ask for svg or html, or leave out `first=`.")
    if first is not None and first not in range(1, MOST_DRAWN_PAIRS + 1):
        raise UsageError(f"From 1 to {MOST_DRAWN_PAIRS:,} pairs can be drawn, not {first!r}.")


def check_format(format: str, direction: str) -> None:
    """Raise UsageError unless the format exists and can hold links of this direction."""
    check_choice("format", format, Format)
    if format == "giza" and direction == "both":
        raise UsageError("GIZA's A3 holds one direction. Ask for forward or for reverse.")


def most_words(method: str) -> int:
    """Return the length of the longest sentence that a method aligns."""
    return MOST_WORDS_WITH_FERTILITY if "ibm3" in SCHEDULES[method] else MOST_WORDS


def check_choice(what: str, value: object, choices: object) -> None:
    """Raise UsageError unless a value is one of those in a `Literal` type."""
    if value not in get_args(choices):
        raise UsageError(f"Unknown {what} {value!r}. Choose among {', '.join(get_args(choices))}.")


def schedule_of(method: str, iterations: int | Mapping[str, int] | None) -> dict[str, int]:
    """Return the iterations of each stage. A number sets every stage, and a mapping those it names."""
    check_choice("method", method, Method)
    usual = SCHEDULES[method]
    if iterations is None:
        return usual
    given = dict(iterations) if isinstance(iterations, Mapping) else dict.fromkeys(usual, iterations)
    for stage, count in given.items():
        if stage not in usual:
            raise UsageError(
                f"The method {method} has no stage {stage!r}. Its stages are {', '.join(usual)}."
            )
        if not isinstance(count, Integral) or not 0 <= count <= MOST_ITERATIONS:
            raise UsageError(f"A stage takes from 0 to {MOST_ITERATIONS} iterations, not {count!r}.")
    return usual | given


def format_of(output: object) -> Format:
    """Return the format that an output's suffix names, or else Pharaoh's."""
    suffix = Path(output).suffix.lower() if isinstance(output, str | os.PathLike) else ""
    return _FORMATS.get(suffix, "pharaoh")
