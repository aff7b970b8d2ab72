"""English numbers, read and written."""

import re
from collections.abc import Sequence
from decimal import Decimal

from xindaya.core.types import Span
from xindaya.engines.rules.languages.base import ARABIC, Number, Token
from xindaya.text.numbers.english import CARDINALS, ORDINALS, SCALE_WORDS, read_cardinal
from xindaya.text.numbers.spelling import spelt
from xindaya.text.numbers.writing import ordinal_ending, with_scale

_DIGITS = re.compile(ARABIC)
_NTH = re.compile(r"([0-9]{1,9})(?:st|nd|rd|th)")
_MOST_WORDS = 20
_LARGEST_SPELT, _LARGEST_SPELT_ORDINAL = 99, 10


def with_number(tokens: Sequence[Token], at: int) -> tuple[Token, int]:
    """The token at a place, or the whole number that starts there; and the place after it."""
    first, word = tokens[at], tokens[at].text.lower()
    if word in ORDINALS:
        return first._replace(number=Number(Decimal(ORDINALS[word]), "ordinal.spelt")), at + 1
    if word[0].isdigit() and (nth := _NTH.fullmatch(word)):
        return first._replace(number=Number(Decimal(nth[1]), "ordinal")), at + 1
    if word not in CARDINALS and word != "a" and not _DIGITS.fullmatch(word):
        return first, at + 1
    words = [token.text.lower() for token in tokens[at : at + _MOST_WORDS]]
    value, length = read_cardinal(words)
    if not length:
        return first, at + 1
    features = "large" if word[0].isdigit() else "spelt"
    ordinal = ORDINALS.get(words[length], 10) if length < len(words) and word.isalpha() else 10
    if value % 100 >= 20 and value % 10 == 0 and ordinal < 10:
        value, length, features = value + ordinal, length + 1, "ordinal.spelt"
    own = tokens[at : at + length]
    number = Number(value, features, SCALE_WORDS.get(words[1], 1) if length == 2 else 1)
    return Token(
        " ".join(token.text for token in own), Span(first.span.start, own[-1].span.end), number
    ), at + length


def written(digits: str, *, is_spelt: bool, is_ordinal: bool) -> str:
    if not _DIGITS.fullmatch(digits):
        return digits
    value = Decimal(digits.replace(",", ""))
    if value % 1 == 0 and is_spelt and value <= (_LARGEST_SPELT_ORDINAL if is_ordinal else _LARGEST_SPELT):
        return spelt(int(value), "en", is_ordinal=is_ordinal)
    return digits + ordinal_ending(int(value)) if is_ordinal else with_scale(value, "en")
