"""Tell which of a source's numbers a translation has lost, and which it has in a foreign form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from xindaya.core.languages import base
from xindaya.text.edits import Edit
from xindaya.text.numbers.digits import DECIMAL_MARKS, LANGUAGES_WITH_SCALES, SCALES
from xindaya.text.numbers.finding import LANGUAGES_WITH_WORDS, find_numbers
from xindaya.text.numbers.number import Number
from xindaya.text.numbers.units import are_same_measure, currencies_differ
from xindaya.text.numbers.writing import can_spell, format_number, has_word_for, spelt

_CLOCK = re.compile(
    r"\d ?[ap]\.?m\b|\d ?(?:h|Uhr|heures?)\b|\d[:h]\d\d"
    r"|[下晚][午上] ?\d|[\d一二两三四五六七八九十] ?[点點时時]|o['’]clock",
    re.IGNORECASE,
)
_DECADE = re.compile(r"\d0(?:['’]?s|er| ?年代)|ties\b|années \d|十年代")
_PRICE_CUT = re.compile(
    r"折|[优優]惠|[减減降省]|便宜|\b(?:off|discount|less|cheaper|sav|reduc|cut|mark(?:ed )?down)",
    re.IGNORECASE,
)
_SMALL_CHANGE = re.compile(r"\b(?:jiao|mao|fen|cents?)\b|[角毛]")
_SHARE_PAID = re.compile(r" of\b|的?(?:价|價)")
_FOREIGN_SCALES = {
    "zh": re.compile(r"\d ?(?:[A-Za-z]|[百十][万萬亿億]|十)|(?:\d\d|\.\d+) ?[百千](?![万萬亿億])|^[$£€]"),
    "en": re.compile(r"\d[ -](?:hundred|thousand)\b|[万萬亿億千百]"),
}
_LONGEST_SPELT = 10**12


def lost_numbers(source: str, target: str, source_language: str, target_language: str) -> list[Number]:
    """Return the source's numbers whose values the target has in no form."""
    return _Comparison(source, target, source_language, target_language).lost()


def replaced_ones(source: str, target: str, source_language: str, target_language: str) -> list[Number]:
    """Return the source's "one" or 一 if the target lacks it, and has a count that the source lacks.

    A translation may leave these words out, so `lost_numbers` does not ask for them.
    """
    numbers = find_numbers(source, source_language)
    ones = [one for one in numbers if one.span.of(source).lower() in ("one", "一")]
    if len(ones) != 1 or any(number.value == 1 for number in find_numbers(target, target_language)):
        return []
    added = lost_numbers(target, source, target_language, source_language)
    return ones if any(number.kind == "cardinal" for number in added) else []


def localization_edits(source: str, target: str, source_language: str, target_language: str) -> list[Edit]:
    """Rewrite each number that has the right value in a form that the target language does not use.

    Examples are 350百万, `$1.2bn` in Chinese, and `1,500` in German, where it would be one and a half.
    """
    if not re.search(r"[\d%]", target) or base(source_language) == base(target_language):
        return []
    return list(_Comparison(source, target, source_language, target_language).edits())


class _Comparison:
    """The numbers of a source, each paired with the number of a target that has its value, if one does."""

    def __init__(self, source: str, target: str, source_language: str, target_language: str) -> None:
        self._source, self._target = source, target
        self._languages = base(source_language), base(target_language)
        self._reads_words = self._languages[1] in LANGUAGES_WITH_WORDS
        self._numbers = numbers = find_numbers(source, source_language)
        self._wanted = [number for number in numbers if number.is_certain]
        self._found = find_numbers(target, target_language, is_source=False) if self._wanted else ()
        self._pairs, self._unmatched = list[tuple[Number, Number]](), list[Number]()
        self._unclaimed = list(self._found)
        if not self._wanted:
            return
        # Numbers in digits choose first, since they are the likeliest to be copied.
        for number in sorted(numbers, key=lambda one: (not one.is_certain, one.is_in_words)):
            if match := self._unclaimed_with_value(number):
                self._unclaimed.remove(match)
                self._pairs.append((number, match))
            elif number.is_certain:
                self._unmatched.append(number)

    def _unclaimed_with_value(self, number: Number) -> Number | None:
        """Return the most similar number with this value: 7月 takes "July", and leaves the 7 for the day."""
        others = []
        for other in self._unclaimed:
            if self._has_value(number, other):
                if (other.kind, other.is_in_words) == (number.kind, number.is_in_words):
                    return other
                others.append(other)
        return min(others, key=lambda other: other.kind != number.kind, default=None)

    def lost(self) -> list[Number]:
        lost = (number for number in self._unmatched if not self._is_said_otherwise(number))
        return sorted(lost, key=lambda number: number.span)

    def edits(self) -> Iterator[Edit]:
        for wanted, found in self._pairs:
            is_same = wanted.kind == found.kind and wanted.readings & found.readings
            if is_same and self._is_foreign(wanted, found):
                own = replace(found, value=wanted.value)
                yield Edit(found.span, format_number(own, self._target, self._languages[1]))

    def _is_foreign(self, wanted: Number, found: Number) -> bool:
        text, (source, target) = found.span.of(self._target), self._languages
        if found.kind == "ordinal":
            return target == "zh" and text[-1] in "tdh"
        if found.is_in_words or found.kind != "cardinal":
            return found.is_in_words and text.endswith("%")
        if min(wanted.scale, found.scale) > 1:
            return target in _FOREIGN_SCALES and bool(_FOREIGN_SCALES[target].search(text))
        swaps_marks = {DECIMAL_MARKS.get(source), DECIMAL_MARKS.get(target)} == {".", ","}
        is_copied = text == wanted.span.of(self._source) and not found.currency
        thousands = rf"[1-9]\d{{0,2}}[{DECIMAL_MARKS.get(target)}]\d{{3}}"
        return swaps_marks and is_copied and bool(re.fullmatch(thousands, text))

    def _has_value(self, number: Number, other: Number) -> bool:
        texts = self._source, self._target
        if number.is_negative != other.is_negative or currencies_differ(number, other, texts):
            return False
        if (is_same := are_same_measure(number, other, texts)) is not None:
            return is_same
        if number.value is None and number.parts and number.parts == other.parts:
            return True
        if "magnitude" in (number.kind, other.kind):
            return _has_size(number, other)
        if other.kind == "month" and (name := other.span.of(self._target)).isalpha() and name.isascii():
            return number.kind == "month" and number.value == other.value
        if number.kind == "discount" and self._reads_words:
            return self._is_same_discount(number, other)
        if number.kind == "range":
            return number.readings <= other.readings
        if other.kind == "discount" and other.is_in_words:
            return number.kind == "percent" and bool(number.readings & {*other.readings, *other.parts})
        if number.readings & other.readings:
            return True
        # A word for "per cent" or for a scale that is not known here may stand beside the digits.
        if number.kind in ("percent", "discount") and other.kind == "cardinal":
            return not self._reads_words and bool(number.times(100).readings & other.readings)
        if number.kind == "cardinal" and other.kind == "percent":
            is_read = self._languages[0] in LANGUAGES_WITH_WORDS
            return not is_read and bool(number.readings.intersection(other.parts))
        if not LANGUAGES_WITH_SCALES.issuperset(self._languages) and 1 in (number.scale, other.scale):
            return bool(number.times(other.scale).readings & other.times(number.scale).readings)
        return False

    def _is_same_discount(self, number: Number, other: Number) -> bool:
        """Compare a discount: 八折 is "20% off" or "80% of the price", but not "80% off" or "20%"."""
        if other.kind == "discount":
            return number.value == other.value
        if number.parts[0] in other.readings and _SHARE_PAID.match(self._target, other.span.end):
            return True
        is_cut = _PRICE_CUT.search(self._target) or other.span.of(self._target) in ("half", "半", "对折")
        return number.value in other.readings and bool(is_cut)

    def _is_said_otherwise(self, number: Number) -> bool:
        """Tell whether the target says an unpaired number in some other way."""
        if self._has_parts(number) or self._is_in_date(number):
            return True
        is_unreadable = number.is_in_words and not self._reads_words
        if is_unreadable and number.span.of(self._source).lower() in self._target.lower():
            return True  # It was copied, which is another fault.
        # Where another number has taken its place, it has not been spelt out, or said once for twice.
        if any(other.is_certain and not other.is_in_words for other in self._unclaimed):
            return False
        if any(self._has_value(number, other) for other in self._found):
            return not any(other.is_certain for other in self._unclaimed)
        return not self._reads_words and self._may_be_spelt(number)

    def _has_parts(self, number: Number) -> bool:
        """Tell whether the target has the parts of a time, a date or a version: 10:30 is 10 h 30."""
        if number.is_negative or number.scale > 1 or number.kind in ("percent", "discount", "magnitude"):
            return False
        is_spelt_amount = number.currency and number.kind == "cardinal" and number.is_in_words
        if is_spelt_amount and not _SMALL_CHANGE.search(self._target):
            return False
        if number.kind == "fraction" and any(other.kind == "fraction" for other in self._unclaimed):
            return False
        wanted = number.parts or (number.value or Decimal(0),)
        found = [part for other in self._found if not other.is_negative for part in _parts_of(other)]
        values = set(found).union(*(other.readings for other in self._found))
        if len(wanted) <= 2 and wanted[0] <= 24 and _CLOCK.search(f"{self._source} {self._target}"):
            minutes = {part for part in wanted[1:] if part}
            is_half = minutes == {30} and re.search("[点點]半", self._target)
            is_hour = any(hour <= 24 and hour % 12 == wanted[0] % 12 for hour in found)
            if is_hour and (is_half or minutes <= values):
                return True
        if len(wanted) == 1:
            compounds = (other for other in self._found if other.value is None or other.is_in_words)
            return any(wanted[0] in other.parts for other in compounds if other.kind != "percent")
        # Where the decimal mark is a point, 1,2 may be a list.
        has_point = DECIMAL_MARKS.get(self._languages[0]) == "."
        is_list = has_point and re.fullmatch(r"\d+,\d\d?", number.span.of(self._source))
        if number.value is not None and not number.is_in_words and not is_list:
            return False
        if len(wanted) > 2 or number.is_in_words or wanted[1] != int(wanted[1]):
            # "Half an hour" has the readings 1 and 30, but is not 一个半小时.
            return set(wanted) <= (set(found) if number.is_in_words and number.kind == "cardinal" else values)
        return (wanted[0], wanted[1]) in pairwise(found)

    def _is_in_date(self, number: Number) -> bool:
        after = self._source[number.span.end :][:4].lstrip()
        if number.kind == "month" or after.startswith(("月", "월")):
            # Only English names of months are known.
            return not self._reads_words or (number.kind != "month" and self._has_month(number))
        if number.value is None:
            return False
        if self._is_same_century(number.value, after):
            return True
        # 20世纪90年代 is the 1990s.
        is_decade = after.startswith(("年代", "s", "'s", "’s")) and number.value % 10 == 0
        if (is_decade or after.startswith(("世纪", "世紀", "cent"))) and _DECADE.search(self._target):
            decades = {other.value % 100 for other in self._found if other.value is not None}
            return not is_decade or not self._reads_words or number.value % 100 in decades
        # The 05 of 2024/05/03 may be May, and the 19 of 2018-19 may be 2019.
        before = self._source[: number.span.start][-5:]
        if re.search(r"\d[-/–]$", before) or re.match(r"[-/]\d", after):
            years = (other.value for other in self._found if other.value in range(1000, 2100))
            return self._has_month(number) or any(year and year % 100 == number.value for year in years)
        return False

    def _is_same_century(self, value: Decimal, after: str) -> bool:
        """Tell whether the target names a century in the other way: the 1800s are the 19th."""
        others = {other.value for other in self._found}
        if after.startswith("s") and value % 100 == 0:
            return value / 100 + 1 in others and "世纪" in self._target
        return after.startswith(("世纪", "世紀", "cent")) and 100 * (value - 1) in others

    def _has_month(self, number: Number) -> bool:
        return any(other.kind == "month" and other.value == number.value for other in self._found)

    def _may_be_spelt(self, number: Number) -> bool:
        """Look for a number among the words of a language whose numbers are read only in digits."""
        language = self._languages[1]
        if number.is_negative:
            return False
        if number.is_in_words and (number.kind not in ("cardinal", "percent") or not can_spell(language)):
            return True
        readings = number.times(100).readings if number.kind in ("percent", "discount") else number.readings
        whole = [int(value) for value in readings if value < _LONGEST_SPELT and value % 1 == 0]
        if not can_spell(language):
            # Most languages write small numbers as words, and these words are unknown.
            return any(value <= 12 for value in whole)
        if any(has_word_for(value, self._target, language) for value in whole):
            return True
        if not number.is_in_words:
            return False
        # CLDR's rules do not spell "beide" or "eine halbe Million", so only another number shows a change.
        words = set(re.findall(r"[\w-]+", self._target.lower()))
        if max(whole, default=0) < 1000:
            own = {value for one in self._numbers for value in one.readings}
            return not any(spelt(value, language) in words for value in range(2, 101) if value not in own)
        return any(SCALES[word] / 10 <= max(whole) < 2 * SCALES[word] for word in words & SCALES.keys())


def _has_size(number: Number, other: Number) -> bool:
    """Tell whether two numbers agree where one gives only its size: "millions" is 数百万, or 上百万."""
    if number.kind == other.kind:
        return bool(number.readings & other.readings)
    size, exact = (number, other) if number.kind == "magnitude" else (other, number)
    return exact.is_in_words and exact.value in size.readings


def _parts_of(number: Number) -> Sequence[Decimal]:
    """Return what a number can be in a time or a date. 41.30 may be 41 and 30, or seconds with hundredths."""
    if number.kind in ("percent", "discount"):
        return ()
    return number.parts or ([] if number.value is None else [number.value])
