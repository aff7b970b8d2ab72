"""Chinese numbers, read and written."""

import re
from decimal import Decimal

from xindaya.engines.rules.languages.base import ARABIC, Number
from xindaya.text.numbers.chinese import DIGIT_VALUES, value_of
from xindaya.text.numbers.spelling import spelt
from xindaya.text.numbers.writing import with_scale

_DIGIT = f"[{''.join(DIGIT_VALUES)}]"
_SPELT = f"(?:{_DIGIT}|十)(?:{_DIGIT}|[十百万亿]|千(?![克米瓦卡])|[多余](?=[万亿])){{0,24}}"
NUMBER = re.compile(
    rf"(?:{ARABIC} ?[多余]?[百千万亿]{{1,3}}){{1,3}}(?:[0-9]{{1,4}}(?![0-9.,]))?(?![克米瓦卡帕])"
    r"|[0-9]+(?:[-/][0-9]+){2,}|[0-9]+(?:[.,:][0-9]+)*"
    # 八点零五分 is a time of day.
    rf"|{_SPELT}点{_DIGIT}{{1,6}}(?!{_DIGIT}|[十分刻点])[万亿]{{0,2}}|{_SPELT}"
)
_SCALED = re.compile(rf"(?:{ARABIC} ?|{_DIGIT})([十百千万亿]+)")


def read_number(text: str) -> Number | None:
    """None for what is no one number, such as 三四, "three or four"."""
    if text.isascii():
        return Number(None)
    if all(map(DIGIT_VALUES.__contains__, text)) and len(text) > 1:
        digits = "".join(str(DIGIT_VALUES[character]) for character in text)
        if digits[0] == "0":
            return Number(Decimal(digits), "spelt") if len(text) == 2 else None
        return Number(Decimal(digits), "year") if len(text) > 2 else None
    value = value_of(text)
    features = ("large" if text[0].isascii() or "点" in text else "spelt") + ".over" * (
        "多" in text or "余" in text
    )
    scale = int(value_of(f"1{scaled[1]}") or 1) if (scaled := _SCALED.fullmatch(text)) else 1
    return None if value is None else Number(value, features, scale)


def written(digits: str, *, is_spelt: bool) -> str:
    if not re.fullmatch(ARABIC, digits):
        return digits
    value = Decimal(digits.replace(",", ""))
    if is_spelt and value % 1 == 0:
        return spelt(int(value), "zh")
    return with_scale(value, "zh") if value >= 10**4 else digits
