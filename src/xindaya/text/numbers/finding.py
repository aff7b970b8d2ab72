"""Find the numbers of a text, each whole: with its signs, its scale and what it shares with a neighbour."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

import regex

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.numbers.chinese import chinese_numbers
from xindaya.text.numbers.digits import DECIMAL_MARKS, numbers_in_digits
from xindaya.text.numbers.english import CARDINALS, english_numbers, with_multiples
from xindaya.text.numbers.number import Number, fraction
from xindaya.text.numbers.units import sign_before, with_currency

LANGUAGES_WITH_WORDS = frozenset(["en", "zh"])
"""The languages whose numbers are read in words too."""

_LARGEST = 10**24
"""The limit above which a number is kept as it is written, since decimal arithmetic would soon fail."""

_MINUS = regex.compile(
    r"""(?r)(?<![^\s(\[=:：（，「“"\p{Han}])(?<![\d一二两三四五六七八九十] ?[%°\p{Han}]? ?)[-−–－]\p{Sc}?"""
    r"|(?i:\b(?:minus|negative|moins|menos|meno|минус)|零下|(?<![胜勝平\d] ?)[负負]|マイナス) ?"
)
_BELOW_ZERO = re.compile(r"(?: ?°[CF]?| degrees?(?: Celsius| Fahrenheit)?)? below (?:zero|freezing)")
_PERCENT = re.compile(
    r"[ \u00a0\u202f-]?(?:[%％]|(‰)|(?:per[ -]?cent|pct|prozent|pour ?cent|por ciento|per cento)\b)", re.I
)
_POINTS = re.compile(r"[ -]percentage[ -]point")
_OFF = re.compile(
    r" (?:off\b(?! (?:of|from|its|their|his|her|(?:the )?(?:\S+ )?(?:high|peak|record|target|pace|low|mark)))"
    r"|discount\b)",
    re.IGNORECASE,
)
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th)(?![A-Za-z])")
_RANGE = re.compile(r" ?(?:[-–—~～]|to|or|and|bis|à|et|und|[至到或、]) ?", re.IGNORECASE)
_WORD_BUT_NO_NUMERAL = re.compile(rf"(?!(?:{'|'.join(CARDINALS)})\Z)[a-z]+", re.IGNORECASE)
_OUT_OF = re.compile(r"/|[ -](?:in|out of)(?: every)?[ -]")


# A sentence is compared with each of its candidates, and more than once.
@lru_cache(maxsize=16)
def find_numbers(text: str, language: str, *, is_source: bool = True) -> tuple[Number, ...]:
    """Find the numbers of a text, in order and apart.

    A translation is read more loosely than a source: a model may keep the source's separators, so they are
    read both ways, and so is a scale that a range may share.
    """
    language = base(language)
    mark = DECIMAL_MARKS.get(language) if is_source else None
    found = list(numbers_in_digits(text, language, mark))
    if language == "zh":
        # Chinese may hold an English amount, such as $5m, but its own scales are read by its own rules.
        found = [one for one in found if not re.match(r"[\d一-鿿]", one.span.of(text)[-1])]
        found += chinese_numbers(text, mark, is_source=is_source)
    elif language == "en":
        found = [*(with_multiples(one, text) for one in found), *english_numbers(text)]
    priced = (with_currency(one, text) for one in _joined(_apart(found), text, language))
    numbers = _apart(_with_signs(one, text, language) for one in priced)
    for index in reversed(range(len(numbers) - 1)):
        numbers[index] = _in_range(numbers[index], numbers[index + 1], text, is_source=is_source)
        numbers[index + 1] = _after_percentage(numbers[index], numbers[index + 1], text)
    return tuple(one if (one.value or 0) < _LARGEST else replace(one, value=None) for one in numbers)


def _apart(numbers: Iterable[Number]) -> list[Number]:
    """Drop overlapping numbers, keeping the one that starts first, or else the longer."""
    kept: list[Number] = []
    for number in sorted(numbers, key=lambda one: (one.span.start, -one.span.end)):
        if not kept or kept[-1].span.end <= number.span.start:
            kept.append(number)
    return kept


def _joined(numbers: list[Number], text: str, language: str) -> list[Number]:
    """Join the pieces of 1万5千 in Japanese and Korean, and let 1/3 and "one in three" be a fraction too."""
    joined = numbers[:1]
    for number in numbers[1:]:
        last = joined[-1]
        between = text[last.span.end : number.span.start]
        if not last.value or not number.value or number.kind != last.kind:
            joined.append(number)
        elif language in ("ja", "ko") and between in ("", " ") and number.value < last.scale:
            total = last.value + number.value
            joined[-1] = replace(last.over(*number.span), value=total, readings=frozenset([total]))
        elif _OUT_OF.fullmatch(between) and last.value < number.value:
            ratios = fraction(last.span, last.value, number.value).readings
            joined[-1:] = last.also(*ratios), number.also(*ratios)
        else:
            joined.append(number)
    return joined


def _with_signs(number: Number, text: str, language: str) -> Number:
    """Take in a minus sign, a per cent sign, an ordinal's ending and the "off" of a discount."""
    start, end = number.span
    is_numeral = not number.is_in_words or number.is_certain or number.span.of(text).lower() in ("one", "一")
    may_be_ordinal = language in LANGUAGES_WITH_WORDS and not number.is_in_words
    if may_be_ordinal and (nth := _ORDINAL_ENDING.match(text, end)):
        return replace(number.over(start, nth.end()), kind="ordinal") if number.value else number
    if not is_numeral or number.kind not in ("cardinal", "percent"):
        return number
    if (minus := _MINUS.match(text, 0, start)) and not (number.is_in_words and minus[0] in "-–"):
        number = replace(number.over(minus.start(), end), is_negative=True)
    elif _BELOW_ZERO.match(text, end):
        number = replace(number, is_negative=True)
    if percent := _PERCENT.match(text, end):
        number = number.as_percent(1000 if percent[1] else 100).over(start, percent.end())
        if language == "en" and number.value and (off := _OFF.match(text, percent.end())):
            return replace(number.over(start, off.end()), kind="discount", parts=(1 - number.value,))
    elif _POINTS.match(text, end):
        return number.also(*number.as_percent().readings)
    return number


def _after_percentage(first: Number, second: Number, text: str) -> Number:
    """Let the 百分之 of 百分之二十到三十 hold for both numbers."""
    is_range = _RANGE.fullmatch(text, first.span.end, second.span.start)
    is_plain = second.kind == "cardinal" and second.scale == 1 and not second.currency and second.value
    if is_range and is_plain and text.startswith("百分之", first.span.start):
        return second.as_percent().also(*second.readings)
    return second


def _in_range(first: Number, second: Number, text: str, *, is_source: bool) -> Number:
    """Give the first number of a range the scale of the second: "3 to 5 million", 3至6月, "10-20%"."""
    gap = Span(first.span.end, second.span.start)
    link = _RANGE.fullmatch(text, gap.start, gap.end - len(sign_before(text, gap.end)))
    if not link or first.kind != "cardinal" or not first.value or not second.value or first.scale > 1:
        return first
    if not first.is_certain and _WORD_BUT_NO_NUMERAL.fullmatch(first.span.of(text)):
        return first  # "doubled to 5 million"
    is_list = link[0].strip().lower() in ("and", "et", "und", "、")
    is_list = is_list and "between" not in text[max(0, first.span.start - 12) : first.span.start].lower()
    if second.kind == "month" and first.value <= 12 and not second.span.of(text).isascii():
        return replace(first, kind="month")
    if second.kind in ("percent", "discount"):
        shared = first.as_percent(100 if "成" not in second.span.of(text) else 10)
        return first.also(*shared.readings)
    # A range may fall, as in "8 to 5 million", but "500 to 1 million" starts at five hundred.
    falls_far = first.value * second.scale > 3 * second.value
    if second.scale == 1 or falls_far or first.value == second.value / second.scale:
        return first
    shared = replace(first.times(second.scale), scale=second.scale, is_certain=True)
    # "from 3 to 500 million" may well start at three.
    if is_source and not is_list and second.value <= Decimal(20) * first.value * second.scale:
        return shared
    return first.also(*shared.readings)
