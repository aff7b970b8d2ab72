"""The metric unit after a number, which is part of its value: 5 mm is not 5厘米, and 5 km is 5000米."""

import re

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


def are_same_measure(source: Number, target: Number, texts: tuple[str, str]) -> bool | None:
    """Tell whether two measures are equal. None if their units are the same, or cannot be compared."""
    first, second = _UNIT.match(texts[0], source.span.end), _UNIT.match(texts[1], target.span.end)
    if not (first and second and source.value and target.value and source.kind == target.kind == "cardinal"):
        return None
    if _UNITS[first[1]][0] != _UNITS[second[1]][0]:
        return None
    # The readings of 5千米 include 5,000, so they say nothing here.
    if _UNITS[first[1]] == _UNITS[second[1]] and "千" not in first[1] + second[1]:
        return None
    return source.value.scaleb(_UNITS[first[1]][1]) == target.value.scaleb(_UNITS[second[1]][1])
