"""English for the rules: clitics, hyphens, numbers, inflection, and a or an."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from xindaya.core.types import Span
from xindaya.engines.rules.languages.base import ARABIC, Language, Number, Token, with_shared_scales
from xindaya.engines.rules.notation.lexicon import BilingualLexicon
from xindaya.engines.rules.notation.tags import TagSet
from xindaya.text.english_words import COLUMNS, categories_of, lemmas_by_form
from xindaya.text.numbers.english import CARDINALS, ORDINALS, SCALE_WORDS, read_cardinal
from xindaya.text.numbers.writing import ordinal_ending, spelt, with_scale
from xindaya.text.sandhi import takes_an

_WITH_UNIT = re.compile(r"([0-9][0-9.,:]*)(km|kg|cm|mm|mph|am|pm|bn|s)")
_AFTER_A_HEAD = frozenset("of for in on at to with by from and who that".split())
_DIGITS = re.compile(ARABIC)
_NTH = re.compile(r"([0-9]{1,9})(?:st|nd|rd|th)")
_MAX_WORDS = 20
_LARGEST_SPELT, _LARGEST_SPELT_ORDINAL = 99, 10


class English(Language):
    """English, with its inflections from LemmInflect's tables."""

    writes_numbers = True

    def __init__(self, code: str, tags: TagSet, lexicon: BilingualLexicon) -> None:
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
            token, at = _read_number(tokens, at)
            joined.append(token)
        return with_shared_scales(joined, ("to", "or", "-", "–"))

    def _split(self, token: Token) -> Iterator[Token]:
        text, (start, end) = token.text, token.span
        if text.isalpha() or len(text) != end - start or text.lower() in self.lexicon:
            yield token
        elif unit := _WITH_UNIT.fullmatch(text):
            yield Token(unit[1], Span(start, start + len(unit[1])), Number(None))
            yield Token(unit[2], Span(start + len(unit[1]), end))
        elif "-" in text[1:-1] and any(map(self._is_word, text.lower().split("-"))):
            for part in re.finditer("[^-]+", text):
                number = Number(None) if part[0].isdigit() else None
                yield Token(part[0], Span(*part.span()).shifted(start), number)
        else:
            yield token

    def _is_word(self, part: str) -> bool:
        return len(part) > 2 and bool(part in self.lexicon or categories_of(part) or part in lemmas_by_form())

    def analyses(self, form: str) -> Iterator[tuple[str, int]]:
        for lemma, category, feature in lemmas_by_form().get(form, ()):
            yield lemma, self.tags.of(f"{category}.{feature}")

    def inflected(self, lemma: str, tags: int) -> str | None:
        if tags & self._number and tags & (self._ordinal | self._spelt | self._large):
            is_spelt, is_ordinal = bool(tags & self._spelt), bool(tags & self._ordinal)
            return _write_number(lemma, is_spelt=is_spelt, is_ordinal=is_ordinal)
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
            if words[place] == "a" and not tags[place] & self.tags.of("kept.unknown"):
                if takes_an(word):
                    words[place] = "an"
            elif word == "." and words[place].endswith(".") and not tags[place] & self.tags.of("kept"):
                words[place] = words[place][:-1] or "."
        return words


def _read_number(tokens: Sequence[Token], at: int) -> tuple[Token, int]:
    """Return the token at a place, or the whole number that starts there; and the place after it."""
    first, word = tokens[at], tokens[at].text.lower()
    if word in ORDINALS:
        return first._replace(number=Number(Decimal(ORDINALS[word]), "ordinal.spelt")), at + 1
    if word[0].isdigit() and (nth := _NTH.fullmatch(word)):
        return first._replace(number=Number(Decimal(nth[1]), "ordinal")), at + 1
    if word not in CARDINALS and word != "a" and not _DIGITS.fullmatch(word):
        return first, at + 1
    words = [token.text.lower() for token in tokens[at : at + _MAX_WORDS]]
    value, length = read_cardinal(words)
    if not length:
        return first, at + 1
    features = "large" if word[0].isdigit() else "spelt"
    ordinal = ORDINALS.get(words[length], 10) if length < len(words) and word.isalpha() else 10
    if value % 100 >= 20 and value % 10 == 0 and ordinal < 10:
        value, length, features = value + ordinal, length + 1, "ordinal.spelt"
    own = tokens[at : at + length]
    number = Number(value, features, SCALE_WORDS.get(words[1], 1) if length == 2 else 1)
    text = " ".join(token.text for token in own)
    return Token(text, Span(first.span.start, own[-1].span.end), number), at + length


def _write_number(digits: str, *, is_spelt: bool, is_ordinal: bool) -> str:
    if not _DIGITS.fullmatch(digits):
        return digits
    value = Decimal(digits.replace(",", ""))
    if value % 1 == 0 and is_spelt and value <= (_LARGEST_SPELT_ORDINAL if is_ordinal else _LARGEST_SPELT):
        return spelt(int(value), "en", is_ordinal=is_ordinal)
    return digits + ordinal_ending(int(value)) if is_ordinal else with_scale(value, "en")
