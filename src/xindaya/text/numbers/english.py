"""Read English numbers that are written in words: cardinals, ordinals, fractions and months."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from xindaya.core.types import Span
from xindaya.text.numbers.number import Number, fraction, with_half

_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS_BELOW_TWENTY = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
CARDINALS = {word: value for value, word in enumerate(_BELOW_TWENTY.split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS, 2)
}
ORDINALS = {word: value for value, word in enumerate(_ORDINALS_BELOW_TWENTY.split(), 1)} | {
    f"{word[:-1]}ieth": CARDINALS[word] for word in _TENS
}
SCALE_WORDS = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "trillion": 10**12}
MONTHS = "January February March April May June July August September October November December".split()

_DENOMINATORS = ORDINALS | {"half": 2, "halve": 2, "quarter": 4, "hundredth": 100, "thousandth": 1000}
# Words that can translate a number, but need no number in their own translation.
_LOOSE_WORDS = {
    word: tuple(map(Decimal, values.split()))
    for values, words in {
        "0": "nil nought none no",
        "1": "a an once single annual annually yearly daily each per",
        "2": "both couple pair twice double doubled doubles doubling dual twin twins bilateral either "
        "neither duo binary biennial",
        "3": "thrice triple tripled triples tripling treble trebled trio trilateral tripartite",
        "4": "quadruple quadrupled quartet",
        "2 14": "fortnight",
        "12 0": "noon midday midnight",
        "12 10": "dozen",
        "10": "decade teens",
        "100": "century centenary centennial hundredth",
        "1000": "millennium thousandth",
        "0.5 30 6": "half halved halve",
        "0.25 15 3": "quarter quarterly",
    }.items()
    for word in words.split()
} | {f"{word[:-1]}ies": (Decimal(CARDINALS[word]),) for word in _TENS}
_MONTH_NUMBERS = {
    name.lower(): number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3], month[:4])
}
_STARTS = {*CARDINALS, *ORDINALS, *SCALE_WORDS, *_LOOSE_WORDS, *_MONTH_NUMBERS}

_WORD = re.compile(r"[A-Za-z]+")
_SCALE = "(?:hundred|thousand|million|billion|trillion)"
_MAGNITUDE = re.compile(
    rf"\b(?:(?:(tens|hundreds|thousands) of )?({_SCALE}|dozen)s(?: of\b)?"
    rf"|(?:several|a few|many|multi)[ -]?(hundred (?={_SCALE}))?({_SCALE}|dozen))\b",
    re.IGNORECASE,
)
_ROMAN_UNITS = ("", *"I II III IV V VI VII VIII IX".split())
_ROMAN = re.compile(r"(?<=[A-Za-z] )(?!I(?: [a-z]|['’]))(X{0,3})(I[XV]|V?I{0,3})(?<! )\b")
_MULTIPLES = re.compile(r"[ -](?:(dozen)|(decade)|(centur)(?:y|ie)|(fortnight))s?\b", re.IGNORECASE)
_AND_A_HALF = re.compile(rf"(?:[ -][a-z]+)?[ -]and[ -]a[ -]half\b(?: ({_SCALE}))?", re.IGNORECASE)
_PART_OF_A_SCALE = re.compile(rf"(?:[ -]of)?[ -]an?[ -]({_SCALE}|dozen)\b", re.IGNORECASE)
_AFTER_A_PRONOUN = re.compile(
    r"\b(?:the|these|those|you|we|us|or|in|second|first|last|past) \Z", re.IGNORECASE
)
_CLOCK_TIME = re.compile(
    r"\b(?:five|ten|twenty|twenty-five|quarter|half)(?: minutes)? (?:to|past|after) [a-z]+\b"
    r"(?! (?:[a-z]+s|people|per ?cent)\b)",
    re.IGNORECASE,
)


def english_numbers(text: str) -> Iterator[Number]:
    """Find the numbers that an English text writes in words. They may overlap."""
    words = list(_WORD.finditer(text))
    at = 0
    while at < len(words):
        word, length = words[at][0].lower(), 1
        if word in _STARTS or word.removesuffix("fold") in CARDINALS:
            number, length = _number_at(_joined_words(words, at, text), text)
            if number:
                yield _in_context(number, text)
        at += length
    yield from map(_magnitude, _MAGNITUDE.finditer(text))
    for numeral in _ROMAN.finditer(text):
        value = 10 * len(numeral[1]) + _ROMAN_UNITS.index(numeral[2])
        yield Number.in_words(Span(*numeral.span()), value, is_certain=False)


def _joined_words(words: Sequence[re.Match[str]], at: int, text: str) -> list[re.Match[str]]:
    """Return the words from `at` on that only a space or a hyphen keeps apart."""
    run = [words[at]]
    for word in words[at + 1 : at + 25]:
        if text[run[-1].end() : word.start()] not in (" ", "-", "‑", "\u00a0"):
            break
        run.append(word)
    return run


def read_cardinal(words: Sequence[str]) -> tuple[Decimal, int]:
    """Read the cardinal that some lower-case words start with. Return its value, and its count of words."""
    total = group = Decimal(0)
    length, last_scale, after_scale = 0, 10**15, True
    for index, word in enumerate(words):
        scale, value = SCALE_WORDS.get(word), CARDINALS.get(word)
        following = words[index + 1] if index + 1 < len(words) else ""
        if index == 0 and (word in ("a", "an") or word[0].isdigit()) and following in SCALE_WORDS:
            group = Decimal(word.replace(",", "") if word[0].isdigit() else 1)
        elif scale == 100 and 0 < group < 100:
            group *= 100
        elif scale and scale > 100 and (group or total) and scale != last_scale:
            # "two thousand million" multiplies all that came before, and "two million three thousand" not.
            total = (total + group) * scale if scale > last_scale else total + group * scale
            group, last_scale = Decimal(0), scale
        elif words[0][0].isdigit():
            break  # "1.7 million four years ago"
        elif value is not None and (after_scale or (_takes_units(group) and 0 < value < 10)):
            if index and following == "hundred" and group:
                break
            group += value
        elif word == "and" and index and after_scale and following in CARDINALS:
            # "between one hundred and two hundred" has two numbers.
            if any(SCALE_WORDS.get(one) == SCALE_WORDS[words[index - 1]] for one in words[index + 2 :][:2]):
                break
            continue
        else:
            break
        length, after_scale = index + 1, bool(scale)
    return total + group, length


def _takes_units(value: Decimal) -> bool:
    """Tell whether a number ends in a word such as "twenty", which a word for units may follow."""
    return value % 100 >= 20 and value % 10 == 0


def _number_at(run: Sequence[re.Match[str]], text: str) -> tuple[Number | None, int]:
    """Read the number that a run of words starts with. Also return how many words it takes."""
    words = [word[0].lower() for word in run]
    value, length = read_cardinal(words)
    following = words[length] if length < len(words) else ""

    def span(length: int) -> Span:
        return Span(run[0].start(), run[length - 1].end())

    if not length and words[0] in ("a", "an") and words[1:2] and words[1] in _DENOMINATORS:
        # "a third" may be a fraction or an ordinal.
        part = fraction(span(2), Decimal(1), Decimal(_DENOMINATORS[words[1]]), is_certain=False)
        return part.also(1, *_LOOSE_WORDS.get(words[1], (_DENOMINATORS[words[1]],))), 2
    if not length:
        return _single_word(run[0]), 1
    if _takes_units(value) and (units := ORDINALS.get(following, 10)) < 10:
        ordinal = Number.in_words(span(length + 1), value + units, kind="ordinal", is_certain=True)
        # "a thirty-second wait"
        return ordinal.also(value) if following == "second" else ordinal, length + 1
    denominator = _DENOMINATORS.get(following.removesuffix("s"), 0)
    agrees = following.endswith("s") == (value > 1)
    if value < denominator and agrees and not following.startswith(("first", "second")):
        # A year has four quarters, and a match two halves.
        is_certain = not re.match(r"quarters(?! of)", text[run[length].start() :][:12])
        part = fraction(span(length + 1), value, Decimal(denominator), is_certain=is_certain)
        return part, length + 1
    if following == "point":
        value, length = _with_decimals(value, words, length)
    if value in (18, 19, 20) and 10 <= (year := read_cardinal(words[length:]))[0] < 100:
        length += year[1]
        return Number.in_words(span(length), 100 * value + year[0], is_certain=True), length
    number = Number.in_words(span(length), value, is_certain=_is_count(value, span(length), text))
    return replace(number, scale=SCALE_WORDS.get(words[length - 1], 1)), length


def _with_decimals(whole: Decimal, words: Sequence[str], point: int) -> tuple[Decimal, int]:
    """Read on through "point five million", whose first word is `words[point]`."""
    digits = list(takewhile(lambda word: CARDINALS.get(word, 10) < 10, words[point + 1 :]))
    if not digits:
        return whole, point
    end = point + 1 + len(digits)
    scale = SCALE_WORDS.get(words[end], 1) if end < len(words) else 1
    return Decimal(f"{whole}.{''.join(str(CARDINALS[word]) for word in digits)}") * scale, end + (scale > 1)


def _single_word(found: re.Match[str]) -> Number | None:
    word, span = found[0].lower(), Span(*found.span())
    if word in ORDINALS:
        # "First" and "second" have other senses, and a capital makes a name.
        is_certain = ORDINALS[word] > 2 and found[0].islower()
        return Number.in_words(span, ORDINALS[word], kind="ordinal", is_certain=is_certain)
    if word in _MONTH_NUMBERS:
        return Number.in_words(span, _MONTH_NUMBERS[word], kind="month", is_certain=False)
    values = _LOOSE_WORDS.get(word) or (SCALE_WORDS.get(word) or CARDINALS[word.removesuffix("fold")],)
    return Number.in_words(span, *values, is_certain=False)


def _is_count(value: Decimal, span: Span, text: str) -> bool:
    """Tell whether a cardinal must be in any good translation, as "one", "you two" and "Big Ten" need not."""
    if value <= 1 and value % 1 == 0:
        return False
    if text[span.start].isupper() and re.search(r"[A-Za-z,] \Z", text[max(0, span.start - 2) : span.start]):
        return False
    if value == 2 and _AFTER_A_PRONOUN.search(text, max(0, span.start - 8), span.start):
        return False
    near = _CLOCK_TIME.finditer(text, max(0, span.start - 30), span.end + 40)
    return not any(span.overlaps(Span(*time.span())) for time in near)


def _in_context(number: Number, text: str) -> Number:
    """Take in the words after a number that change its value: "half a million", "two dozen"."""
    end, value = number.span.end, number.value
    assert value is not None
    if 0 < value < 1 and (whole := _PART_OF_A_SCALE.match(text, end)):
        scale = SCALE_WORDS.get(whole[1].lower(), 12)
        return Number.in_words(Span(number.span.start, whole.end()), value * scale, is_certain=True)
    return with_multiples(number, text)


def with_multiples(number: Number, text: str) -> Number:
    """Take in "and a half", dozens, decades and centuries after a cardinal in words or digits."""
    end, value = number.span.end, number.value
    if value is None or number.kind != "cardinal":
        return number
    if half := _AND_A_HALF.match(text, end):
        scale = SCALE_WORDS.get((half[1] or "").lower(), 1)
        total = (value + Decimal("0.5") * number.scale) * scale
        if half[0][1:4].lower() != "and":
            return number.also(total)
        joined = Number.in_words(Span(number.span.start, half.end()), total, is_certain=True)
        return with_half(joined, value, text) if scale == 1 else joined
    if multiple := _MULTIPLES.match(text, end):
        if not multiple[1]:
            return number.also(value * (10 if multiple[2] else 100 if multiple[3] else 2))
        # "A dozen" is often only "ten or so".
        dozens = number.times(12).over(end, multiple.end()).also(*([10] if value == 1 else []))
        return replace(dozens, is_certain=value > 1)
    return number


def _magnitude(found: re.Match[str]) -> Number:
    """Read a number that gives only its size, as "tens of thousands" does."""
    factor = {"ten": 10, "hun": 100, "tho": 1000}.get((found[1] or found[3] or "").lower()[:3], 1)
    value = factor * SCALE_WORDS.get((found[2] or found[4]).lower(), 10)
    return Number.in_words(Span(*found.span()), value, kind="magnitude", is_certain=value >= 100)
