"""Build the regular expression that finds the tokens of a chunk: normalised text between two spaces.

A repeat is bounded, or else what it reads becomes the token, so the search takes linear time.
A chunk that ends in a stop is followed by a space and one more character, unless it ends the text.
"""

from collections.abc import Iterable
from functools import cache

import regex

from xindaya.core.languages import base
from xindaya.text.conventions import Conventions, conventions
from xindaya.text.protected import pattern_for
from xindaya.text.sentences import DOTTED_ORDINALS
from xindaya.text.words import CJK

# For use inside a character class: scripts that have no spaces between words, besides Chinese and Japanese.
SYLLABIC = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"

_LETTER = rf"[\p{{L}}--[{CJK}{SYLLABIC}]]"
_WORD_START = rf"[{_LETTER}\p{{Nd}}_]"
_WORD_PART = rf"[{_WORD_START}\p{{M}}\u200c\u200d]"
_WORD_END = rf"(?!{_WORD_PART})"

# Most tokens are these, and need none of the slower rules.
_PLAIN = r"""[A-Za-z0-9À-ÖØ-öø-ÿ]++(?=[ ;?!)"]|,\D|\Z)|[,;:?!()"、。，]|\.\Z"""
# Hiragana are endings and particles, and を is never anything but a particle. Katakana spell loanwords.
_KANA = r"を|[\p{Hiragana}--を][[\p{Hiragana}ー]--を]*+|[\p{Katakana}ー]++"
_HAN_CHARACTER = r"\p{Han}々?"
_HAN_RUN = r"\p{Han}++"

# Each is the longest piece that the spelling alone shows to lie within one word.
_THAI = r"[เ-ไ]?[ก-ฮ](?:[ัื][่-๋]?(?![เ-ไ])[ก-ฮ](?![ะ-ู็-๋])|[ะ-ฺๅ็-๎]|[ก-ฮ][ิุ]?์)*+"
_LAO = r"[ເ-ໄ]?[ກ-ຮໜ-ໟ](?:[ັົ][່-໋]?[ກ-ຮ](?![ະ-ຽ່-ໍ])|[ະ-ຽ່-ໍ])*+"
_KHMER = r"[\u1780-\u17b3](?:\u17d2[\u1780-\u17b3]|[\u1780-\u17a2][\u17cb\u17cd]|\p{M})*+"
_BURMESE = r"[\p{Myanmar}&&\p{L}](?:\u1039\p{Myanmar}|[\u1000-\u1021](?=\u1037?[\u1039\u103a])|\p{M})*+"
_TIBETAN = r"[\p{Tibetan}&&[\p{L}\p{M}]]++[\u0f0b\u0f0c]?"

# Neither may end between two letters, which might have been one ligature in the original.
_ADDRESS = rf"(?:{pattern_for('url', 'email')})(?!\p{{Latin}})"
_PLACEHOLDER = (
    rf"(?:{pattern_for('environment', 'variable', 'printf', 'entity', 'handle')})(?!\p{{Latin}})"
    r"|\$?\{[A-Za-z0-9_]{0,60}\}"
)
_INITIALS = r"(?:[\p{Lu}\p{Ll}]\.){2,8}+(?![\p{Lu}\p{Ll}])|(?!I\.)\p{Lu}\.(?= +\S)"
_DOTTED_ORDINAL = r"\d{1,2}\.(?= +\p{L})"
# A sign, a decimal point, the dashes of an option, or a hashtag's mark.
_PREFIX = r"(?<![^\s(\[])(?:[-+−.](?=\d)|--?(?=[A-Za-z])|[.#](?=[A-Za-z]))"
_JOINER = (
    rf"-(?={_WORD_START})|(?<=\d)[.,:/'](?=\d)|\.(?={_WORD_START})"
    rf"|(?<!\d)['·](?={_LETTER})|(?<=\p{{Lu}})&(?=\p{{Lu}})"
)
# The hyphen of "pre- and post-war", and the signs of C++ and C#.
_SUFFIX = r"(?<=\p{L})-(?=,?\Z)|(?<=\b[A-Z])(?:\+\+|#)"
_MARK_RUN = r"\.{2,}|-{2,}|—+|…+"


@cache
def token_pattern(language: str | None, *, han_runs: bool) -> regex.Pattern[str]:
    """Return the pattern whose matches are a language's tokens.

    Han characters come one by one, or with `han_runs` in runs that are still to be cut into words.
    """
    rules = conventions(language)
    has_ordinals = language is not None and base(language) in DOTTED_ORDINALS
    han = _HAN_RUN if han_runs else _HAN_CHARACTER
    abbreviation = rf"{_with_capitals(rules.abbreviations)}\.(?!\.|{_LETTER})"
    before_number = rf"{_with_capitals(rules.before_numbers)}\.(?= *\d)"
    kinds = [
        han,
        _PLAIN,
        _KANA,
        rf"(?=[{SYLLABIC}])(?:{_THAI}|{_LAO}|{_KHMER}|{_BURMESE}|{_TIBETAN})",
        rf"(?=[A-Za-z0-9_.+-]{{1,100}}+[:@]|www\.){_ADDRESS}",
        rf"(?=[%$&@{{])(?:{_PLACEHOLDER})",
        rf"(?=\p{{L}}{{1,7}}+\.)(?:{abbreviation}|{before_number})",
        _INITIALS,
        *([_DOTTED_ORDINAL] if has_ordinals else []),
        *_words(rules),
        _MARK_RUN,
        r"\S",
    ]
    return regex.compile("(?V1)" + "|".join(kinds))


def _any_of(words: Iterable[str]) -> str:
    longest_first = sorted(set(words), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(regex.escape, longest_first)) or '(?!)'})"


def _with_capitals(words: str) -> str:
    return _any_of(form for word in words.split() for form in (word, word[0].upper() + word[1:]))


def _in_any_case(words: str) -> str:
    return f"(?i-f:{_any_of(words.split())})"


def _words(rules: Conventions) -> list[str]:
    enclitic = rf"(?<={_WORD_PART}|\p{{L}}\.){_in_any_case(rules.enclitics)}{_WORD_END}(?!-\p{{L}})"
    # The one common noun that ends like a question.
    enclitic += "(?<![Rr]endez-vous)"
    proclitic = rf"(?!\p{{L}}{enclitic}){_in_any_case(rules.proclitics)}(?={_WORD_START}|[\"«])"
    # Only n't begins with a letter, so only an n needs a closer look.
    letters = rf"[{_WORD_PART}--[nN]]++|(?!{enclitic})[nN]"
    joiner = rf"(?=[-.,:/'·&])(?!{enclitic})(?:{_JOINER})"
    word = rf"(?:{_PREFIX})?{_WORD_START}(?:{letters}|{joiner})*+(?:{_SUFFIX})?"
    # Engines blank out a term or a placeholder, which leaves its possessive with no word before it.
    possessive = [rf"(?<!\S)'s(?!{_WORD_PART}|')"] if "'s" in rules.enclitics.split() else []
    return [enclitic, *possessive, proclitic, word]
