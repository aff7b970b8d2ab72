"""Words, their case and their lengths, comparable between spaced scripts and Chinese or Japanese."""

from collections.abc import Sequence

import regex

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite

# For use inside a character class.
CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
WIDE_PUNCTUATION = "，。、；：？！（）《》〈〉【】「」『』"

WIDE_CHARACTER = f"[{CJK}{WIDE_PUNCTUATION}]"
CJK_CHARACTER = regex.compile(f"[{CJK}]")
SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{CJK}]]"
SPACED_CHARACTER = regex.compile(f"(?V1){SPACED_LETTER}")
WORD = regex.compile(rf"(?V1)[{CJK}]|{SPACED_LETTER}+")
INSIDE_WORD = regex.compile(rf"(?V1)(?<={SPACED_LETTER}){SPACED_LETTER}")
LETTER = regex.compile(r"\p{L}")
HAN, HAN_RUN = regex.compile(r"\p{Han}"), regex.compile(r"\p{Han}+")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_SYLLABLE = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]")
_EDGE_MARK = r"""[,;:!?()\[\]"“”„«»]|\.+(?![\w.])"""
_BESIDE_EDGE_MARK = regex.compile(
    rf"(?<=\S)(?!(?<=\.)\.)(?={_EDGE_MARK})(?!(?<=\d)[,:]\d)|(?<=[(\[\"“„«])(?=\w)"
)

DOTTED_I = frozenset(["tr", "az"])
"""The languages in which the lower case of I is ı, and the upper case of i is İ."""


def words(text: str) -> list[Span]:
    """Return the span of each run of letters and digits, and of each Chinese or Japanese character."""
    return [Span(*match.span()) for match in WORD.finditer(text)]


def width(text: str) -> int:
    """Return a text's length in Latin letters, roughly: a Han character is three, a syllable two."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * len(HAN.findall(text)) + len(_SYLLABLE.findall(text))


def trimmed(text: str, span: Span) -> Span:
    """Return a span without the white space at its ends."""
    piece = span.of(text)
    start = span.end - len(piece.lstrip())
    return Span(start, start + len(piece.strip()))


def punctuation_set_apart(text: str) -> Rewrite:
    """Put a space between each word and the marks at its edges, as tokenised text has."""
    return Rewrite(text, (Edit(Span(*gap.span()), " ") for gap in _BESIDE_EDGE_MARK.finditer(text)))


def join_tokens(words: Sequence[str]) -> tuple[str, list[Span]]:
    """Join tokens with spaces, and return the text with each token's span in it."""
    spans, start = [], 0
    for word in words:
        spans.append(Span(start, start + len(word)) if word else Span(*[max(start - 1, 0)] * 2))
        start += len(word) + bool(word)
    return " ".join(filter(None, words)), spans


def lower(text: str, language: str | None) -> str:
    """Put a text in lower case, by the rules of its language."""
    if "I" in text and base(language or "") in DOTTED_I:
        text = text.replace("I", "ı")
    # Python would leave the dot of İ as a mark of its own.
    return text.replace("İ", "i").lower()


def upper(text: str, language: str | None) -> str:
    """Put a text in upper case, by the rules of its language."""
    return (text.replace("i", "İ") if base(language or "") in DOTTED_I else text).upper()
