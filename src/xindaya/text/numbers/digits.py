"""Read numbers that are written in digits, in any language, with their separators and scale words."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from math import prod

from xindaya.core.types import Span
from xindaya.text.numbers.number import Number
from xindaya.text.numbers.units import sign_before

DECIMAL_MARKS = {
    **dict.fromkeys("en he hi ja ko th zh".split(), "."),
    **dict.fromkeys("cs de fr it nl pl pt ro ru sv tr uk".split(), ","),
}
LANGUAGES_WITH_SCALES = frozenset("de en es fr it ja ko nl pt ro ru zh".split())
"""The languages whose words for thousands and millions are known here."""

_POWERS_OF_TEN = {
    2: "百 hundred hundert",
    3: "千 천 k thousand tausend mille mila mil mii duizend тыс тысяча тысяч тысячи",
    4: "万 萬 만",
    5: "lakh lakhs",
    6: "m mn mln mio mill million millions millionen millón millones milione milioni "
    "milhão milhões milion milioane miljoen млн миллион миллиона миллионов",
    7: "crore crores",
    8: "亿 億 억",
    9: "b bn bln mrd md billion billions milliard milliards milliarde milliarden miliardo miliardi "
    "bilhão bilhões miliard miliarde miljard млрд миллиард миллиарда миллиардов",
    12: "兆 조 tn trn trillion trillions billionen billón billones biljoen trilhão trilhões trilioane трлн",
}
SCALES = {word: 10**power for power, words in _POWERS_OF_TEN.items() for word in words.split()}
_LONG_SCALE = {"billion": 10**12, "billions": 10**12}
"""The long scale of German and French, in which a billion is a million million."""
# Metres, kilobytes, 千克, miles: after a number, these need not multiply it.
_ALSO_UNITS = frozenset("m k b md mil mille mill 千 百 兆 조".split())
_COUNTED = re.compile(
    r" (?:people|men|women|children|staff|dollars|pounds|euros|yuan"
    r"|(?!(?:[a-z]{1,3}|[a-z]+[siu])s\b)[a-z]+s)\b"
)
# Most things can be so many metres long, so "m" is a million only before what is often counted in millions.
_COUNTED_IN_MILLIONS = re.compile(
    r" (?:people|men|women|children|staff|yuan|(?:[a-z]{2,}(?:[ae]nt|ist|ian|ee|[eo]r)"
    r"|dollar|pound|euro|job|home|household|familie|unit|copie|view|download|visit|vote|fan|share|car"
    r"|vehicle|tonne|ton|barrel|acre|hectare|adult|citizen|case|death|dose|account|ticket|year|time)s)\b"
)

_MOST_CHARACTERS = 60
_LETTER = "A-Za-zÀ-ÿЀ-ӿ"
DIGITS = (
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d)){1,8}(?:[.,]\d+)?|\d+(?:[.,:．]\d+){0,8}"
    r"|(?<![^\s(=$£€-])\.\d+"
)
_DIGITS = re.compile(DIGITS)
_VULGAR_FRACTION = re.compile(r"(?:(?<!\d)(\d{1,9}) ?)?([¼½¾⅛⅜⅝⅞])")
_SCALE = re.compile(rf"[ \u00a0-]?(?:de )?([{_LETTER}]+|[百千万萬亿億兆천만억조])")


def numbers_in_digits(text: str, language: str, decimal_mark: str | None) -> Iterator[Number]:
    """Find each number in digits. With no `decimal_mark`, 1.500 is read both as 1.5 and as 1,500."""
    for match in _DIGITS.finditer(text):
        yield _scaled(read_digits(match[0], Span(*match.span()), decimal_mark), text, language)
    for match in _VULGAR_FRACTION.finditer(text):
        value = int(match[1] or 0) + Decimal(str(unicodedata.numeric(match[2])))
        parts = _parts(f"{match[1] or ''} {unicodedata.normalize('NFKC', match[2])}")
        yield Number(Span(*match.span()), value, frozenset([value]), parts=parts, is_certain=False)


def read_digits(written: str, span: Span, decimal_mark: str | None) -> Number:
    """Read digits and their separators, with no scale word."""
    digits = unicodedata.normalize("NFKC", written)[:_MOST_CHARACTERS]
    readings = []
    if re.fullmatch(r"\d+|(?!0)\d{1,3}(?:(?:,\d\d)*[., '’]\d{3})+", digits):
        readings.append(Decimal(re.sub(r"\D", "", digits)))
    if halves := re.fullmatch(r"(\d+(?:[., '’]\d{3})*|)([.,])(\d+)", digits):
        decimal = Decimal(re.sub(r"\D", "", halves[1]) + "." + halves[3])
        if halves[2] in halves[1] and readings:
            pass  # In 1,000,000 no comma can be a decimal mark.
        elif not readings or not decimal_mark:
            readings.append(decimal)
        elif halves[2] == decimal_mark:
            readings = [decimal]
    parts = () if digits.isdecimal() else _parts(digits)
    if not readings and (duration := re.fullmatch(r"(\d+):(\d\d\.\d+)", digits)):
        parts = (Decimal(duration[1]), Decimal(duration[2]))
    return Number(span, readings[0] if readings else None, frozenset(readings), parts=parts)


def _parts(digits: str) -> tuple[Decimal, ...]:
    return tuple(map(Decimal, re.findall(r"\d+", digits)))


def _scaled(number: Number, text: str, language: str) -> Number:
    """Take in the scale words after the digits, of which there may be several: `5 mil millones`."""
    words: list[str] = []
    end = number.span.end
    while (found := _SCALE.match(text, end)) and found[1].lower() in SCALES and len(words) < 3:
        if words and found[1].isascii() and len(found[1]) == 1:
            break
        words.append(found[1])
        end = found.end()
    if not words or number.value is None:
        return number
    scales = SCALES | _LONG_SCALE if language in ("de", "fr") else SCALES
    scale = prod(scales[word.lower()] for word in words)
    scaled = number.times(scale)
    if len(words) == 1 and words[0].lower() in _ALSO_UNITS and not sign_before(text, number.span.start):
        # 3M is also a company.
        is_doubtful = words[0] == "m" or (words[0] == "M" and number.value == 3)
        counted = _COUNTED_IN_MILLIONS if is_doubtful else _COUNTED
        is_count = language == "en" and words[0] in ("k", "m", "M") and counted.match(text, end)
        # "100m sprints" and "4K screens" are no counts, though "20k users" and "2.5m viewers" are.
        if not is_count or (words[0] == "m" and number.value >= 50):
            return number.also(*scaled.readings)
        scaled = scaled.also(*number.readings) if words[0] == "m" else scaled
    return Number(Span(number.span.start, end), scaled.value, scaled.readings, scale=scale)
