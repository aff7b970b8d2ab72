"""Numbers written as words, from CLDR's spelling rules."""

from functools import lru_cache
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine


def can_spell(language: str) -> bool:
    return _speller(language) is not None


@lru_cache(maxsize=1024)
def spelt(value: int, language: str, *, is_ordinal: bool = False) -> str:
    speller = _speller(language)
    assert speller
    ruleset = "spellout-ordinal" if is_ordinal else "spellout-numbering"
    # CLDR writes the zero of 105 as that of a year.
    return speller.format_number(value, ruleset_names=[ruleset]).text.replace("〇", "零")


def has_word_for(value: int, text: str, language: str) -> bool:
    """The word may start a compound, as in "dreijährig", but not be part of another number: "dreizehn"."""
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
    """Every cardinal and ordinal form."""
    speller = _speller(language)
    assert speller
    rulesets = [
        name for name, rules in speller.rulesets.items() if "spellout" in name and not rules.is_private
    ]
    forms = speller.format_number(value, ruleset_names=rulesets).text_by_ruleset.values()
    return frozenset(form.lower().replace("-", " ") for form in forms if form)
