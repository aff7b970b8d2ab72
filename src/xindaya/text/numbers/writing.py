"""Write a number as a language usually has it: in digits, with scale words, or spelt by CLDR's rules."""

from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

import regex

from xindaya.core.languages import base
from xindaya.text.numbers.digits import DECIMAL_MARKS
from xindaya.text.numbers.english import MONTHS
from xindaya.text.numbers.number import Number
from xindaya.text.numbers.units import in_currency

# For each language, from the largest: a power of ten, its word after 1, and its word after larger numbers.
_SCALE_WORDS = {
    "en": ((12, " trillion", " trillion"), (9, " billion", " billion"), (6, " million", " million")),
    "de": ((12, " Billion", " Billionen"), (9, " Milliarde", " Milliarden"), (6, " Million", " Millionen")),
    "fr": ((9, " milliard", " milliards"), (6, " million", " millions")),
    "es": ((6, " millón", " millones"),),
    "it": ((9, " miliardo", " miliardi"), (6, " milione", " milioni")),
    "nl": ((9, " miljard", " miljard"), (6, " miljoen", " miljoen")),
    "ru": ((12, " трлн", " трлн"), (9, " млрд", " млрд"), (6, " млн", " млн")),
    "zh": ((12, "万亿", "万亿"), (8, "亿", "亿"), (4, "万", "万")),
    "ja": ((12, "兆", "兆"), (8, "億", "億"), (4, "万", "万")),
    "ko": ((12, "조", "조"), (8, "억", "억"), (4, "만", "만")),
}
_GROUP_MARKS = {
    **dict.fromkeys("de es it nl pt ro tr".split(), "."),
    **dict.fromkeys("en he th zh ja ko".split(), ","),
}
_ENGLISH_MAGNITUDES = {
    1: "dozens",
    2: "hundreds",
    **{
        power + more: f"{prefix}{word}"
        for power, word in ((3, "thousands"), (6, "millions"), (9, "billions"), (12, "trillions"))
        for more, prefix in enumerate(("", "tens of ", "hundreds of "))
    },
}
_CHINESE_MAGNITUDES = "个 十 百 千 万 十万 百万 千万 亿 十亿 百亿 千亿 万亿 十万亿 百万亿".split()
_MOST_DECIMALS = 3
_LARGEST_SPELT = {"en": 20, "zh": 99}

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine


def format_number(number: Number, source: str, language: str) -> str:
    """Write a number of `source` whole, with its sign and currency. A date or a version stays as it is."""
    language, value, own = base(language), number.value, number.span.of(source)
    is_digits = own.isascii() and own.lstrip("-").isdecimal()
    if value is None or (number.kind == "cardinal" and number.scale == 1 and is_digits):
        return own
    match number.kind:
        case "cardinal":
            text = _amount(number, value, language)
        case "percent":
            text = f"{_in_digits(100 * value, language)}%"
        case "discount":
            text = _discount(value, language)
        case "ordinal":
            text = _ordinal(int(value), language, is_spelt=number.is_in_words)
        case "fraction":
            text = _fraction(number.parts[0], number.parts[1], language)
        case "range":
            text = "–".join(with_scale(part, language) for part in number.parts)
        case "month":
            suffix = "月" if language in ("zh", "ja") else ""
            text = MONTHS[int(value) - 1] if language == "en" else f"{value}{suffix}"
        case "magnitude":
            counts_noun = bool(number.currency) or source[number.span.end :][:1].isalpha()
            text = _magnitude(value, language, counts_noun=counts_noun)
    if number.currency:
        text = in_currency(text, number.currency, language, is_one=value == 1)
    if number.is_lower_bound:
        text = {"en": f"more than {text}", "zh": f"超过{text}"}.get(language, f"> {text}")
    return f"-{text}" if number.is_negative else text


def _in_digits(value: Decimal, language: str, *, is_grouped: bool = True) -> str:
    """Write a value in digits, with the language's separators."""
    whole, _, decimals = f"{value.normalize():,f}".partition(".")
    whole = whole.replace(",", _GROUP_MARKS.get(language, "\u00a0") if is_grouped else "")
    mark = DECIMAL_MARKS.get(language, "," if _GROUP_MARKS.get(language) == "." else ".")
    return whole + mark + decimals if decimals else whole


def with_scale(value: Decimal, language: str) -> str:
    """Write a value with the language's word for its scale, where that loses no digit: 350万, 3.5 million."""
    is_myriad = language in ("zh", "ja", "ko")
    for power, singular, plural in _SCALE_WORDS.get(language, ()):
        count = value / 10**power
        if count >= 1 and count.scaleb(_MOST_DECIMALS + (power == 8)) % 1 == 0:
            is_singular = count < 2 if language == "fr" else count == 1
            word = singular if is_singular else plural
            return _in_digits(count, language, is_grouped=not is_myriad) + word
    return _in_digits(value, language, is_grouped=not is_myriad or value >= 10**4)


def ordinal_ending(value: int) -> str:
    """Return the letters that English writes after the digits of an ordinal."""
    return {1: "st", 2: "nd", 3: "rd"}.get(0 if value % 100 // 10 == 1 else value % 10, "th")


def _amount(number: Number, value: Decimal, language: str) -> str:
    is_small = value % 1 == 0 and value <= _LARGEST_SPELT.get(language, -1)
    if number.is_in_words and is_small and not number.is_negative and not number.currency:
        return "两" if language == "zh" and value == 2 else spelt(int(value), language)
    if number.scale > 1 or (number.is_in_words and value >= 10**4):
        return with_scale(value, language)
    # A year takes no separator.
    is_grouped = bool(number.parts) or (number.is_in_words and not 1000 <= value < 2100)
    return _in_digits(value, language, is_grouped=is_grouped)


def _discount(share: Decimal, language: str) -> str:
    if language == "zh" and (paid := 100 - 100 * share) % 1 == 0 and 10 <= paid < 100:
        return "".join(spelt(int(digit), "zh") for digit in str(int(paid)).rstrip("0")) + "折"
    percent = f"{_in_digits(100 * share, language)}%"
    return {"en": "{} off", "zh": "优惠{}", "de": "{} Rabatt"}.get(language, "-{}").format(percent)


def _ordinal(value: int, language: str, *, is_spelt: bool) -> str:
    if language == "zh":
        return f"第{spelt(value, 'zh') if is_spelt and value < 100 else value}"
    if language == "en":
        is_word = is_spelt and value <= 10
        return spelt(value, "en", is_ordinal=True) if is_word else f"{value}{ordinal_ending(value)}"
    return {"de": f"{value}.", "fr": f"{value}e"}.get(language, str(value))


def _fraction(numerator: Decimal, denominator: Decimal, language: str) -> str:
    above, below = int(numerator), int(denominator)
    if above == numerator and below == denominator and max(above, below) < 10**12:
        if language == "zh":
            return f"{spelt(below, 'zh')}分之{spelt(above, 'zh')}"
        if language == "en" and 0 < above < below <= 10:
            part = {2: "half", 4: "quarter"}.get(below) or spelt(below, "en", is_ordinal=True)
            return f"{spelt(above, 'en')} {part}{'s' * (above > 1)}"
    return f"{_in_digits(numerator, language)}/{_in_digits(denominator, language)}"


def _magnitude(value: Decimal, language: str, *, counts_noun: bool) -> str:
    power = value.adjusted()
    if language == "zh" and power < len(_CHINESE_MAGNITUDES):
        return f"数{_CHINESE_MAGNITUDES[power]}"
    if language == "en" and power in _ENGLISH_MAGNITUDES:
        return _ENGLISH_MAGNITUDES[power] + " of" * counts_noun
    return f"{with_scale(value, language)}+"


def can_spell(language: str) -> bool:
    """Tell whether CLDR has spelling rules for a language."""
    return _speller(language) is not None


@lru_cache(maxsize=1024)
def spelt(value: int, language: str, *, is_ordinal: bool = False) -> str:
    """Spell a whole number in words. The language must be one that `can_spell`."""
    speller = _speller(language)
    assert speller
    ruleset = "spellout-ordinal" if is_ordinal else "spellout-numbering"
    # CLDR writes the zero of 105 as that of a year.
    return speller.format_number(value, ruleset_names=[ruleset]).text.replace("〇", "零")


def has_word_for(value: int, text: str, language: str) -> bool:
    """Tell whether a text spells a number.

    The word may start a compound, as in "dreijährig", but not be part of another number, as in "dreizehn".
    """
    text = regex.sub(r"[-\u00ad]", " ", text.lower())
    spellings = _spellings(value, language)
    if not any(word in text for word in spellings):
        return False
    near = {value * 10, value * 100, value * 1000}
    if value < 100:
        near |= {number for number in range(10, 100) if value in (10, number % 10, number - number % 10)}
    longer = {word for number in near - {value} for word in _spellings(number, language)} - spellings
    for word in sorted(longer, key=len, reverse=True):
        text = text.replace(word, " ")
    return any(
        regex.search(rf"(?<![\p{{Latin}}\p{{Cyrillic}}]){regex.escape(word)}", text) for word in spellings
    )


@lru_cache(maxsize=16)
def _speller(language: str) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None


@lru_cache(maxsize=1024)
def _spellings(value: int, language: str) -> frozenset[str]:
    """Return every cardinal and ordinal form of a number."""
    speller = _speller(language)
    assert speller
    rulesets = [name for name, one in speller.rulesets.items() if "spellout" in name and not one.is_private]
    forms = speller.format_number(value, ruleset_names=rulesets).text_by_ruleset.values()
    return frozenset(form.lower().replace("-", " ") for form in forms if form)
