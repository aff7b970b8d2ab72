"""What serves any language. Chinese and English improve on it."""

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
    value: Decimal | None
    """None if its digits are to be copied as they are."""
    features: str = ""
    scale: int = 1
    """Of the words that end it, if only digits precede them: 10,000 in 5万."""


class Token(NamedTuple):
    text: str
    span: Span
    number: Number | None = None


class Gloss(NamedTuple):
    """What a dictionary says of a word in one category."""

    tags: str
    senses: Sequence[str]
    origin: str = "CC-CEDICT"


class Dictionary:
    def glosses(self, lemma: str) -> Sequence[Gloss]:
        return ()

    def starts_phrase(self, word: str) -> bool:
        return False


def with_shared_scales(tokens: list[Token], links: Container[str]) -> list[Token]:
    """In "3 to 5 million" and 两三万, the scale belongs to both numbers."""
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
    writes_numbers = False

    def __init__(self, code: str, tags: TagSet, lexicon: BilingualLexicon) -> None:
        self._tokenizer, self.tags, self.lexicon = Tokenizer(code), tags, lexicon

    @staticmethod
    def headword(word: str) -> str:
        """An entry's word, as it will be met in a text."""
        return word

    def tokens(self, text: str) -> Iterable[Token]:
        for word, span in zip(*self._tokenizer.words_with_spans(text), strict=True):
            yield Token(word, span, Number(None) if word[0].isdigit() and word[-1].isdigit() else None)

    def analyses(self, form: str) -> Iterator[tuple[str, int]]:
        """The lemmas of which this is an inflected form, with their tags."""
        return iter(())

    def inflected(self, lemma: str, tags: int) -> str | None:
        """None leaves it to the endings in the language's file of forms."""
        return None

    def head_of(self, words: Sequence[str], tags: int) -> int:
        """Which word of a sense is inflected."""
        return 0

    def adjusted(self, words: list[str], tags: Sequence[int]) -> list[str]:
        """Changes that depend on the sound or the spelling of the next word."""
        return words
