"""A number that was found in a text, with the values that it can have."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, Self

from xindaya.core.types import Span

Kind = Literal["cardinal", "ordinal", "month", "percent", "fraction", "discount", "range", "magnitude"]

_DIVISIBLE_UNIT = re.compile(r" ?(?:(hour|minute|小[时時]|[钟鐘][头頭])|(year)|month|月)")


@dataclass(frozen=True, slots=True)
class Number:
    """A number with all the words that make up its value, such as `$1.2bn`, `百分之十五` or `20% off`."""

    span: Span
    value: Decimal | None
    """The likeliest value. A percentage is a ratio, and so is a discount: 0.2 for both `20% off` and 八折.
    A date, a time or a version has none."""
    readings: frozenset[Decimal]
    """Every value that it can stand for: `5m` is 5 metres or 5 million."""
    kind: Kind = "cardinal"
    parts: tuple[Decimal, ...] = ()
    """The numbers that it is made of: 10 and 30 in `10:30`, or 2 and 3 in `two thirds`."""
    scale: int = 1
    """The value of the scale words after its first number: 10,000 in 5万."""
    is_negative: bool = False
    is_in_words: bool = False
    is_certain: bool = True
    """Whether every good translation has it. It need not have `one`, `May` or the 十 of 十分."""
    is_lower_bound: bool = False
    """Whether it says "more than" inside itself, as 30多万 does."""
    currency: str = ""
    """The ISO 4217 code, if its span includes a currency's sign or name."""

    @classmethod
    def in_words(cls, span: Span, *values: Decimal | int, kind: Kind = "cardinal", is_certain: bool) -> Self:
        """Make a number that is written in words. The first of its values is the likeliest."""
        readings = frozenset(map(Decimal, values))
        return cls(span, Decimal(values[0]), readings, kind, is_in_words=True, is_certain=is_certain)

    def times(self, factor: Decimal | int) -> Self:
        """Multiply every value of this number."""
        value = None if self.value is None else self.value * factor
        return replace(self, value=value, readings=frozenset(one * factor for one in self.readings))

    def also(self, *values: Decimal | int) -> Self:
        """Add values that this number can also stand for."""
        return replace(self, readings=self.readings.union(map(Decimal, values)))

    def over(self, start: int, end: int) -> Self:
        """Widen this number's span to take in the text from `start` to `end`."""
        return replace(self, span=Span(min(start, self.span.start), max(end, self.span.end)))

    def as_percent(self, whole: int = 100) -> Self:
        """Read this number as so many hundredths, or so many parts of another `whole`."""
        parts = () if self.value is None else (self.value,)
        ratio = self.times(Decimal(1) / whole)
        return replace(ratio, kind="percent", parts=self.parts or parts, scale=1, is_certain=True)


def with_half(number: Number, whole: Decimal, text: str) -> Number:
    """Let "two and a half" hours be 150 minutes too, or 2 hours and 30 minutes. So with years and months."""
    if not (unit := _DIVISIBLE_UNIT.match(text, number.span.end)):
        return number
    half = Decimal(30 if unit[1] else 6 if unit[2] else 15)
    return replace(number.also((2 * whole + 1) * half), parts=(whole, half))


def fraction(span: Span, numerator: Decimal, denominator: Decimal, *, is_certain: bool = True) -> Number:
    """Make a fraction, which a translation may also give as the nearest whole percentage."""
    ratio = numerator / denominator
    rounded = Decimal(round(100 * ratio)) / 100
    number = Number.in_words(span, ratio, rounded, kind="fraction", is_certain=is_certain)
    return replace(number, parts=(numerator, denominator))
