"""Short words that an engine can be trusted to copy, in place of what it must not change."""

from collections.abc import Callable
from itertools import count, islice
from typing import NamedTuple

import regex

from xindaya.core.engine import STAND_IN
from xindaya.core.types import Span


class _Style(NamedTuple):
    template: str
    first: int
    step: int
    pattern: "regex.Pattern[str]"
    """Finds stand-ins as a model may write them, with the number as its group."""


# Models copy what looks like a product's name, a number or a citation. Each retry takes the next style.
_STYLES = (
    _Style(STAND_IN, 1, 1, regex.compile(r"(?:X|(?<![A-Za-z])[xХ]) ?([0-9]+)")),
    _Style("{}", 731, 13, regex.compile(r"([0-9]{3,})")),
    _Style("[{}]", 1, 1, regex.compile(r"[\[【] ?([0-9]+) ?[\]】]")),
)


class Located(NamedTuple):
    found: dict[int, Span]
    """Where each item is, by its index."""
    spare: list[Span]
    """Copies that are too many."""


class StandIns:
    def __init__(self, wanted: int, text: str, can_handle: Callable[[str], bool], attempt: int) -> None:
        """None of them looks like anything in `text`."""
        styles = [style for style in _STYLES if all(map(can_handle, style.template.format("0123456789")))]
        self._style = (styles or _STYLES)[attempt % len(styles or _STYLES)]
        self._taken = set(self._style.pattern.findall(text))
        numbers = map(str, count(self._style.first, self._style.step))
        self._numbers = list(islice((number for number in numbers if number not in self._taken), wanted))
        self.words = [self._style.template.format(number) for number in self._numbers]

    def locate(self, text: str) -> Located:
        found: dict[int, Span] = {}
        spare, garbled = [], []
        matches = [match for match in self._style.pattern.finditer(text) if match[1] not in self._taken]
        # "x 1" may be part of "10 x 1", so it counts only where the exact "X1" is missing.
        for match in sorted(matches, key=lambda match: match[0] not in self.words):
            index = self._numbers.index(match[1]) if match[1] in self._numbers else None
            if index is not None and index not in found:
                found[index] = Span(*match.span())
            elif match[0] in self.words:
                spare.append(Span(*match.span()))
            elif regex.fullmatch(r"X\d+", match[0]):
                garbled.append(Span(*match.span()))
        return Located(found, spare + garbled[: max(0, len(self.words) - len(found) - len(spare))])
