"""English: clitics, hyphens, numbers, inflection and a or an."""

import re
from collections.abc import Iterable, Iterator, Sequence

from xindaya.core.types import Span
from xindaya.engines.rules.languages.base import Language, Number, Token, with_shared_scales
from xindaya.engines.rules.languages.english_numbers import with_number, written
from xindaya.engines.rules.lexicon import Lexicon
from xindaya.engines.rules.tags import Tags
from xindaya.text.english_words import COLUMNS, categories_of, lemmas_by_form
from xindaya.text.joining import takes_an

_WITH_UNIT = re.compile(r"([0-9][0-9.,:]*)(km|kg|cm|mm|mph|am|pm|bn|s)")
_AFTER_A_HEAD = frozenset("of for in on at to with by from and who that".split())


class English(Language):
    writes_numbers = True

    def __init__(self, code: str, tags: Tags, lexicon: Lexicon) -> None:
        super().__init__(code, tags, lexicon)
        self._columns = [
            (tags.of(f"{category}.{feature}"), category, column)
            for category, features in COLUMNS.items()
            for column, feature in enumerate(features)
        ]
        self._noun, self._verb, self._number = tags.of("n"), tags.of("v"), tags.of("num")
        self._ordinal, self._spelt, self._large = tags.of("ordinal"), tags.of("spelt"), tags.of("large")

    def tokens(self, text: str) -> Iterable[Token]:
        tokens = [part for token in super().tokens(text) for part in self._split(token)]
        joined, at = [], 0
        while at < len(tokens):
            token, at = with_number(tokens, at)
            joined.append(token)
        return with_shared_scales(joined, ("to", "or", "-", "–"))

    def _split(self, token: Token) -> Iterator[Token]:
        text, (start, end) = token.text, token.span
        if text.isalpha() or len(text) != end - start or text.lower() in self._lexicon:
            yield token
        elif unit := _WITH_UNIT.fullmatch(text):
            yield Token(unit[1], Span(start, start + len(unit[1])), Number(None))
            yield Token(unit[2], Span(start + len(unit[1]), end))
        elif "-" in text[1:-1] and any(map(self._is_word, text.lower().split("-"))):
            for part in re.finditer("[^-]+", text):
                yield Token(
                    part[0], Span(*part.span()).shifted(start), Number(None) if part[0].isdigit() else None
                )
        else:
            yield token

    def _is_word(self, part: str) -> bool:
        return len(part) > 2 and bool(
            part in self._lexicon or categories_of(part) or part in lemmas_by_form()
        )

    def analyses(self, form: str) -> Iterator[tuple[str, int]]:
        for lemma, category, feature in lemmas_by_form().get(form, ()):
            yield lemma, self._tags.of(f"{category}.{feature}")

    def inflected(self, lemma: str, tags: int) -> str | None:
        if tags & self._number and tags & (self._ordinal | self._spelt | self._large):
            return written(lemma, is_spelt=bool(tags & self._spelt), is_ordinal=bool(tags & self._ordinal))
        for needed, category, column in self._columns:
            if tags & needed == needed:
                cells = categories_of(lemma).get(category, ())
                return cells[column].partition("/")[0] if column < len(cells) else None
        return None

    def head_of(self, words: Sequence[str], tags: int) -> int:
        if tags & self._verb:
            return next((place for place, word in enumerate(words) if "v" in categories_of(word)), 0)
        ends = (place - 1 for place, word in enumerate(words) if place and word in _AFTER_A_HEAD)
        return next(ends, len(words) - 1) if tags & self._noun else 0

    def adjusted(self, words: list[str], tags: Sequence[int]) -> list[str]:
        for place, word in enumerate(words[1:]):
            if words[place] == "a" and not tags[place] & self._tags.of("kept.unknown"):
                if takes_an(word):
                    words[place] = "an"
            elif word == "." and words[place].endswith(".") and not tags[place] & self._tags.of("kept"):
                words[place] = words[place][:-1] or "."
        return words
