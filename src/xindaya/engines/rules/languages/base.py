"""The interfaces of a language and a dictionary, whose defaults serve any language."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.engines.rules.notation.lexicon import BilingualLexicon
from xindaya.engines.rules.notation.tags import TagSet
from xindaya.text.tokens import Tokenizer

ARABIC = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]{1,6})?"


class Number(NamedTuple):
    """The value and features of a number that was read."""

    value: Decimal | None
    """The value, or None if the digits are to be copied as they are."""
    features: str = ""
    scale: int = 1
    """The value of the scale words that end it, if only digits precede them: 10,000 in 5万."""


class Token(NamedTuple):
    """A word of the source as it was cut, with its value if it is a number."""

    text: str
    span: Span
    number: Number | None = None


class Gloss(NamedTuple):
    """A dictionary's senses for a word in one category."""

    tags: str
    senses: Sequence[str]
    origin: str = "CC-CEDICT"


class Dictionary:
    """A source of the words that a pair's own files lack. This base class has none."""

    def glosses(self, lemma: str) -> Sequence[Gloss]:
        """Return what the dictionary says of a lemma, with the likeliest category first."""
        return ()

    def starts_phrase(self, word: str) -> bool:
        """Return whether any of the dictionary's phrases starts with this word."""
        return False


def with_shared_scales(tokens: list[Token], links: Container[str]) -> list[Token]:
    """Give the scale of a range to its first number too, as in "3 to 5 million" and 两三万."""
    for at, token in enumerate(tokens):
        if not token.number or token.number.scale == 1:
            continue
        is_linked = at > 0 and tokens[at - 1].text in links
        if at <= is_linked or not (first := tokens[at - 1 - is_linked]).number or first.number.scale > 1:
            continue
        value, features, scale = token.number
        least = Decimal(first.text) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", first.text) else first.number.value
        # 一到三十 is from 1 to 30, though 五六十 is 50 or 60.
        fits = scale > 10 if is_linked else first.span.end == token.span.start
        if fits and least and value and least * scale < value:
            tokens[at - 1 - is_linked] = first._replace(number=Number(least * scale, features))
    return tokens


class Language:
    """The code that tokenizes and inflects a language. This base class cuts at spaces and punctuation."""

    writes_numbers = False
    """Whether it can write a number in words, or with a scale."""

    def __init__(self, code: str, tags: TagSet, lexicon: BilingualLexicon) -> None:
        self._tokenizer, self.tags, self.lexicon = Tokenizer(code), tags, lexicon

    @staticmethod
    def headword(word: str) -> str:
        """Return an entry's word as it will be met in a text."""
        return word

    def tokens(self, text: str) -> Iterable[Token]:
        """Cut a text into words, and read its numbers."""
        for word, span in zip(*self._tokenizer.words_with_spans(text), strict=True):
            yield Token(word, span, Number(None) if word[0].isdigit() and word[-1].isdigit() else None)

    def analyses(self, form: str) -> Iterator[tuple[str, int]]:
        """Yield each lemma of which this is an inflected form, with the form's tags."""
        return iter(())

    def inflected(self, lemma: str, tags: int) -> str | None:
        """Return a lemma's form, or None to leave it to the endings in the language's file of forms."""
        return None

    def head_of(self, words: Sequence[str], tags: int) -> int:
        """Return the index of the word of a sense that is inflected."""
        return 0

    def adjusted(self, words: list[str], tags: Sequence[int]) -> list[str]:
        """Return the words with the changes that depend on the sound or the spelling of the next word."""
        return words
