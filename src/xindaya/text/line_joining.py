"""Decide what stands where a wrapped line meets the next: a space, nothing, or a word without its hyphen."""

from collections.abc import Container

import regex

from xindaya.text.english_words import is_english_word
from xindaya.text.words import CJK, CJK_CHARACTER

# With (?r), `match` looks at the end of a line.
_HYPHENATED = regex.compile(r"(?r)(?P<chain>-)?(?P<stem>\p{L}++)[-‐]")
_LETTERS = regex.compile(r"\p{L}++(?P<chain>-\p{L})?")
_AFTER_A_SUSPENDED_HYPHEN = regex.compile(r"(?:and|or|und|oder) |to \S*-")
_CLOSES_UP = regex.compile(r"(?r)\S[-‐—–]|[\w:]/+|://\S*[=?&_%#]")
_PREFIXES = frozenset({"anti", "co", "ex", "multi", "non", "self", "semi"})
_ADDRESS = regex.compile(r"://|www\.|@")
_ENDS_LATIN, _STARTS_LATIN = regex.compile(r"[!-~\p{Latin}]"), regex.compile(r"[\p{Latin}\d]")
WORD_WITH_HYPHENS = regex.compile(rf"(?V1)[\p{{L}}--[{CJK}]]++(?:-\p{{L}}++)*+")


def junction(line: str, following: str, words: Container[str]) -> tuple[int, str]:
    """Return how many characters to drop from the line's end, and what to put before the following line.

    `words` are those of the whole text, in lower case. They show how its author spells a compound.
    """
    if line.endswith("\xad"):
        return 1, ""
    if (broken := _HYPHENATED.match(line)) and not _ADDRESS.search(line.rpartition(" ")[2]):
        if _AFTER_A_SUSPENDED_HYPHEN.match(following):
            return 0, " "
        return int(_is_one_word(broken, following, words)), ""
    if _CLOSES_UP.match(line):
        return 0, ""
    if is_unspaced(line + following):
        is_between_words = _ENDS_LATIN.match(line[-1]) and _STARTS_LATIN.match(following)
        is_in_a_number = line[-1] in "0123456789.," and following[0].isdigit()
        return 0, " " if is_between_words and not is_in_a_number else ""
    return 0, "" if CJK_CHARACTER.match(line[-1]) and CJK_CHARACTER.match(following) else " "


def is_unspaced(text: str) -> bool:
    """Tell whether a text is Chinese or Japanese, even with many Latin words."""
    return not text.isascii() and 5 * len(CJK_CHARACTER.findall(text)) > len(text)


def _is_one_word(broken: "regex.Match[str]", following: str, words: Container[str]) -> bool:
    """Tell `trans-lation`, which a typesetter broke, from `well-known`."""
    rest = _LETTERS.match(following)
    if not rest or CJK_CHARACTER.match(following) or following[0].isupper() != broken["stem"].isupper():
        return False
    first, second = broken["stem"].lower(), rest[0].partition("-")[0].lower()
    if f"{first}-{second}" in words:
        return False
    if first + second in words or is_english_word(first + second):
        return True
    # Typesetters leave two letters at least, and do not break a word that has a hyphen of its own.
    if broken["chain"] or rest["chain"] or min(len(first), len(second)) < 2:
        return False
    return not (_is_whole(first, words) and _is_whole(second, words))


def _is_whole(half: str, words: Container[str]) -> bool:
    return half in _PREFIXES or half in words or (len(half) > 2 and is_english_word(half))
