"""Read the currency or the metric unit of a number, which is part of its value.

5万元 is not $50,000, 5 mm is not 5厘米, and 5 km is 5000米.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from xindaya.text.numbers.number import Number

# For each quantity, by their power of ten: the spellings of its units.
_SPELLINGS = {
    "length": {
        -3: "mm millimetre millimeter 毫米",
        -2: "cm centimetre centimeter 厘米 釐米 公分",
        0: "m metre meter 米 公尺",
        3: "km kilometre kilometer 公里 千米",
    },
    "mass": {
        -6: "mcg µg μg microgram 微克",
        -3: "mg milligram 毫克",
        0: "g gram 克",
        3: "kg kilogram 公斤 千克",
    },
    "volume": {-3: "ml mL millilitre milliliter 毫升", 0: "L litre liter 升 公升"},
}
_UNITS = {
    word: (quantity, power)
    for quantity, powers in _SPELLINGS.items()
    for power, words in powers.items()
    for word in words.split()
}
# 克拉 is a carat.
_UNIT = re.compile(rf"[ \u00a0个-]?({'|'.join(_UNITS)})(?:(?<=[a-zL])s?(?![A-Za-z])|(?<![a-zL])(?!拉))")


class _Currency(NamedTuple):
    """How a currency is written. The first of each list is the one that Xindaya writes."""

    signs: str
    english: str
    """The English names, in the singular, between commas."""
    chinese: str


_CURRENCIES = {
    "USD": _Currency("$ US$ USD", "dollar,US dollar,U.S. dollar", "美元 美金 美圆 美圓"),
    "CNY": _Currency(
        "CN¥ RMB CNY", "yuan,Chinese yuan,renminbi,RMB", "元 圆 圓 元人民币 元人民幣 人民币 人民幣"
    ),
    "EUR": _Currency("€ EUR", "euro", "欧元 歐元"),
    "GBP": _Currency("£ GBP", "pound,pounds sterling,British pound", "英镑 英鎊"),
    "JPY": _Currency("JP¥ JPY", "yen,Japanese yen", "日元 日圆 日圓"),
    "KRW": _Currency("₩ KRW", "Korean won", "韩元 韓元"),
    "HKD": _Currency("HK$ HKD", "Hong Kong dollar", "港元 港币 港幣"),
    "AUD": _Currency("A$ AU$ AUD", "Australian dollar", "澳元"),
    "CAD": _Currency("C$ CA$ CAD", "Canadian dollar", "加元"),
    "TWD": _Currency("NT$ TWD", "New Taiwan dollar,Taiwan dollar", "新台币 新臺幣 元新台币 元新臺幣 台币"),
}
_BY_SIGN = {sign: code for code, one in _CURRENCIES.items() for sign in one.signs.split()}
_BY_WORD = {
    word.lower(): code
    for code, one in _CURRENCIES.items()
    for word in (*one.english.split(","), *one.chinese.split(), *one.signs.split())
}
_DOLLARS = frozenset(["USD", "HKD", "AUD", "CAD", "TWD"])
_HAS_DOLLARS = re.compile("加拿大|美[国國]|澳[洲大]|[新纽紐]西[兰蘭]|新加坡|香港|[台臺][湾灣北]")
_SIGN_BEFORE = re.compile(r"(?:(?<![A-Za-z])[A-Z]{1,3})?[$£€¥￥₹₩] ?\Z|\b(?:USD|EUR|GBP|RMB|CNY|JPY|HKD) ?\Z")
_WORDS = "|".join(map(re.escape, sorted(_BY_WORD, key=len, reverse=True)))
# 元素 is an element, and 二元论 dualism.
_WORD_AFTER = re.compile(
    rf"[ -]?([多余餘])?({_WORDS})s?(?![a-z\d素组組论論件旦老首气氣形圈柱])", re.IGNORECASE
)


def sign_before(text: str, at: int) -> str:
    """Return the sign or code of a currency that ends at a place, with any space after it."""
    found = _SIGN_BEFORE.search(text, max(0, at - 5), at)
    return found[0] if found else ""


def with_currency(number: Number, text: str) -> Number:
    """Take in the sign before a number, or the name of a currency after it. An unknown sign is left out."""
    if number.kind not in ("cardinal", "range", "magnitude") or number.value is None or number.currency:
        return number
    start, end = number.span
    sign, word = sign_before(text, start), _WORD_AFTER.match(text, end)
    if sign.strip() in _BY_SIGN:
        number = replace(number.over(start - len(sign), end), currency=_BY_SIGN[sign.strip()])
    # Pounds are a weight too, and 一元 and 多元 are parts of other words.
    if word and word[2].lower() != "pound" and (number.is_certain or word[2] not in "元圆圓"):
        is_lower_bound = number.is_lower_bound or bool(word[1])
        code = _BY_WORD[word[2].lower()]
        return replace(number.over(start, word.end()), currency=code, is_lower_bound=is_lower_bound)
    return number


def currencies_differ(source: Number, target: Number, texts: tuple[str, str]) -> bool:
    """Tell whether two amounts are in different currencies. A bare `$` or "dollars" may be any dollar."""
    if not source.currency or not target.currency or source.currency == target.currency:
        return False
    codes = {source.currency, target.currency}
    if "USD" in codes and codes <= _DOLLARS:
        named = source.span.of(texts[0]) if source.currency == "USD" else target.span.of(texts[1])
        return bool(re.search(r"美|U\.?S", named))
    if "CNY" in codes and codes - _DOLLARS == {"CNY"}:
        # 元 is also the dollar of a place that has one.
        return "USD" in codes and not any(map(_HAS_DOLLARS.search, texts))
    return True


def in_currency(amount: str, code: str, language: str, *, is_one: bool) -> str:
    """Write an amount with its currency: by name in Chinese and English, and elsewhere by its sign."""
    currency = _CURRENCIES[code]
    if language == "zh":
        return amount + currency.chinese.split()[0]
    if language == "en":
        name = currency.english.split(",")[0]
        return f"{amount} {name}{'' if is_one or name.endswith(('yuan', 'yen', 'won')) else 's'}"
    return f"{amount} {currency.signs.split()[0]}"


def are_same_measure(source: Number, target: Number, texts: tuple[str, str]) -> bool | None:
    """Tell whether two measures are equal. Return None if their units are the same, or not comparable."""
    first, second = _UNIT.match(texts[0], source.span.end), _UNIT.match(texts[1], target.span.end)
    if not (first and second and source.value and target.value and source.kind == target.kind == "cardinal"):
        return None
    if _UNITS[first[1]][0] != _UNITS[second[1]][0]:
        return None
    # The readings of 5千米 include 5,000, so they say nothing here.
    if _UNITS[first[1]] == _UNITS[second[1]] and "千" not in first[1] + second[1]:
        return None
    return source.value.scaleb(_UNITS[first[1]][1]) == target.value.scaleb(_UNITS[second[1]][1])
