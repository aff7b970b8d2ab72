"""Chinese for the rules: word segmentation, numbers, names and measure words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any

import regex

from xindaya.core.types import Span
from xindaya.engines.rules.languages.base import ARABIC, Language, Number, Token, with_shared_scales
from xindaya.engines.rules.languages.chinese_names import is_foreign_name, is_surname, surname_of
from xindaya.engines.rules.notation.lexicon import BilingualLexicon
from xindaya.engines.rules.notation.tags import TagSet
from xindaya.text import cedict
from xindaya.text.chinese import converter
from xindaya.text.chinese_words import segmenter
from xindaya.text.edits import blanked
from xindaya.text.numbers.chinese import DIGIT_VALUES, plain_numerals, value_of
from xindaya.text.numbers.writing import spelt, with_scale

_PIECE = regex.compile(
    r"(?V1)(\p{Han}+)|(?:[[\p{L}\p{M}]--\p{Han}][[\p{L}\p{M}\p{N}_]--\p{Han}]*+(?:[-.'&](?=[A-Za-z0-9]))?)+[+#]*"
    r"|[0-9]+(?:[.,:][0-9]+)*|\.{2,}|…+|—+|(?!\s)\X"
)
_NARROW = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("！"), ord("～") + 1)} | {
    ord(wide): narrow for wide, narrow in zip("。“”「」『』‘’【】•・", '.""""""\'\'[]··', strict=True)
}
# A full-width comma or colon never lies inside a number.
_NARROW_IN_WORDS = {code: narrow for code, narrow in _NARROW.items() if narrow.isalnum() or code == ord("．")}
_MEASURE_WORD = re.compile(r"CL:(?:[^|\[,]+\|)?([^\[,]+)")
_BEFORE_A_NUMBER = re.compile("(?:第|百分之|分之|几|半)(?=[一二两三四五六七八九十百千万]|小时)")
_AFTER_A_NUMBER = re.compile("|月份?|[日号点几多]|点钟|分之.*|个.+")
_TWO_SCRIPTS = regex.compile(r"\p{Han}[A-Za-z0-9]|[A-Za-z0-9]\p{Han}")
_COUNTS = re.compile("[一两二三四五六七八九十百千几多这那哪每本上下有]$")
_LONGEST_WORD, _LONGEST_NAME, _WORDS_REMEMBERED = 8, 8, 100_000
_DIGIT = f"[{''.join(DIGIT_VALUES)}]"
_SPELT = f"(?:{_DIGIT}|十)(?:{_DIGIT}|[十百万亿]|千(?![克米瓦卡])|[多余](?=[万亿])){{0,24}}"
NUMBER = re.compile(
    rf"(?:{ARABIC} ?[多余]?[百千万亿]{{1,3}}){{1,3}}(?:[0-9]{{1,4}}(?![0-9.,]))?(?![克米瓦卡帕])"
    r"|[0-9]+(?:[-/][0-9]+){2,}|[0-9]+(?:[.,:][0-9]+)*"
    # 八点零五分 is a time of day.
    rf"|{_SPELT}点{_DIGIT}{{1,6}}(?!{_DIGIT}|[十分刻点])[万亿]{{0,2}}|{_SPELT}"
)
_SCALED = re.compile(rf"(?:{ARABIC} ?|{_DIGIT})([十百千万亿]+)")


class Chinese(Language):
    """Chinese, cut by the segmenter and corrected by the lexicon and by patterns of names and numbers."""

    writes_numbers = True

    def __init__(self, code: str, tags: TagSet, lexicon: BilingualLexicon) -> None:
        super().__init__(code, tags, lexicon)
        self._known_parts = lru_cache(_WORDS_REMEMBERED)(self._find_known_parts)
        self._number, self._spelt, self._large = tags.of("num"), tags.of("spelt"), tags.of("large")
        self._measure, self._open = tags.of("measure"), tags.of("n.adj.name")

    @staticmethod
    def headword(word: str) -> str:
        return converter("t2s")(word)

    def tokens(self, text: str) -> Iterable[Token]:
        text = plain_numerals(text.translate(_NARROW_IN_WORDS))
        mixed = [Token(found[0], Span(*found.span())) for found in self._mixed_words.finditer(text)]
        tokens = [*mixed, *self._plain_tokens(blanked(text, [token.span for token in mixed]))]
        tokens.sort(key=lambda token: token.span)
        return with_shared_scales(tokens, ("到", "至", "或", "-", "~", "—"))

    @cached_property
    def _mixed_words(self) -> re.Pattern[str]:
        """The lexicon's words in two scripts, such as T恤."""
        words = sorted(filter(_TWO_SCRIPTS.search, self.lexicon), key=len, reverse=True)
        return re.compile(f"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, words)) or '(?!)'})")

    def _plain_tokens(self, text: str) -> Iterator[Token]:
        done = 0
        for piece in _PIECE.finditer(text):
            end = piece.start()
            for word in self._words(piece[0]) if piece[1] else [piece[0]]:
                start, end = end, end + len(word)
                # A number may run over several of the segmenter's words, and end inside one.
                while (start := max(start, done)) < end:
                    part = self._known_parts(text[start:end])[0] if piece[1] else text[start:end]
                    token = self._number_at(text, start, part)
                    token = token or Token(part.translate(_NARROW), Span(start, start + len(part)))
                    done = token.span.end
                    yield token

    def _number_at(self, text: str, start: int, word: str) -> Token | None:
        """Return the number that starts here, unless it is only the start of a word such as 一起 or 十分."""
        if not (match := NUMBER.match(text, start)):
            return None
        is_minutes = word.endswith("分") and text[start - 1 : start] == "点"
        if len(word) > 1 and not word.isascii() and not is_minutes and "点" not in match[0][: len(word)]:
            rest = word[len(match[0]) :]
            is_counted = any(entry.tags & self._measure for entry in self.lexicon.entries(rest))
            is_free = is_counted or word in self.lexicon.parts or _AFTER_A_NUMBER.fullmatch(rest)
            if word in self.lexicon or not is_free:
                return None
        if number := read_number(match[0]):
            return Token(match[0], Span(start, match.end()), number)
        return Token(text[start], Span(start, start + 1), read_number(text[start]))

    def _words(self, run: str) -> list[str]:
        words = self._with_own_words(segmenter().cut(run, False))
        return list(self._with_names(words)) if len(words) > 1 else words

    @cached_property
    def _own_starts(self) -> set[str]:
        return {word[:length] for word in self.lexicon for length in range(2, len(word))}

    def _with_own_words(self, words: list[str]) -> list[str]:
        """Join neighbours that are one word of the lexicon."""
        joined, at = [], 0
        while at < len(words):
            text, end = words[at], at + 1
            for last in range(at + 1, min(len(words), at + _LONGEST_WORD)):
                text += words[last]
                if text in self.lexicon and text not in self.lexicon.parts:
                    end = last + 1
                if text not in self._own_starts:
                    break
            joined.append("".join(words[at:end]))
            at = end
        return joined

    def _with_names(self, words: Sequence[str]) -> Iterator[str]:
        """Join the characters of each name, which the segmenter leaves apart if it does not know the name."""
        at = 0
        while at < len(words):
            end = at
            while end < len(words) and end - at < _LONGEST_NAME and self._spells_foreign_name(words[end]):
                end += 1
            name = "".join(words[at:end])
            if end - at < 2 or (len(name) < 3 and all(map(self.lexicon.__contains__, name))):
                end = at + 1
                if is_surname(words[at]) and self._may_be_in_name(words[at]):
                    end += self._given_name(words[end : end + 2])
                elif self._is_surname_and_measure(words[at]) and not (at and _COUNTS.search(words[at - 1])):
                    given = words[end : end + self._given_name(words[end : end + 2])]
                    end += len(given) * (len("".join(given)) == 2 or not at or words[at - 1] in "和跟与是叫")
            yield "".join(words[at:end])
            at = end

    def _is_surname_and_measure(self, word: str) -> bool:
        return is_surname(word) and any(entry.tags & self._measure for entry in self.lexicon.entries(word))

    def _spells_foreign_name(self, word: str) -> bool:
        if len(word) == 1:
            return is_foreign_name(word * 2)
        return is_foreign_name(word) and all(pinyin[:1].isupper() for pinyin, _ in cedict.readings_of(word))

    def _may_be_in_name(self, character: str) -> bool:
        return all(entry.tags & self._open for entry in self.lexicon.entries(character)[:1])

    def _given_name(self, words: Sequence[str]) -> int:
        """Return how many of the words after a surname are the given name."""
        if words and len(words[0]) == 2:
            is_unlisted = words[0] not in cedict.entries()
            return int(is_unlisted and segmenter().tag(words[0], False)[0][1].startswith("nr"))
        return len(list(takewhile(lambda word: len(word) == 1 and self._may_be_in_name(word), words)))

    def _find_known_parts(self, word: str) -> list[str]:
        """Split a word into the fewest words of the dictionaries, unless it is a name."""
        if word not in self.lexicon and (prefix := _BEFORE_A_NUMBER.match(word)):
            return [prefix[0], word[prefix.end() :]]
        if self._is_known(word) or len(word) == 1 or self._is_name(word):
            return [word]
        best: list[tuple[float, list[str]]] = [(0, [])]

        def extended(start: int, part: str) -> tuple[float, list[str]]:
            cost, parts = best[start]
            return cost + 1 - 0.1 * (part in self.lexicon) + 0.2 * (len(part) == 1), [*parts, part]

        for end in range(1, len(word) + 1):
            parts = ((start, word[start:end]) for start in range(max(0, end - _LONGEST_WORD), end))
            best.append(min(extended(*one) for one in parts if len(one[1]) == 1 or self._is_known(one[1])))
        return best[-1][1]

    def _is_known(self, word: str) -> bool:
        return word in self.lexicon or word in self.lexicon.parts or word in cedict.entries()

    def _is_name(self, word: str) -> bool:
        if is_foreign_name(word):
            return True
        tagged: list[Any] = segmenter().tag(word, False)
        is_guessed = len(tagged) > 1
        if surname_of(word):
            if is_guessed or not tagged[0][1].startswith("nr"):
                return is_guessed
            # The segmenter takes many a phrase for a name, if its first character can be a surname.
            is_sure = len(word) == 3 and segmenter().tag(word[0], False)[0][1] == "nr"
            is_free = self._may_be_in_name(word[0]) or self._is_surname_and_measure(word[0])
            return is_sure or (is_free and self._may_be_in_name(word[1]))
        return tagged[0][1] == "ns" and len(word) == 2 and all(map(self._may_be_in_name, word))

    def inflected(self, lemma: str, tags: int) -> str | None:
        if tags & self._number and tags & (self._spelt | self._large):
            return write_number(lemma, is_spelt=bool(tags & self._spelt))
        if tags & self._measure and (found := _MEASURE_WORD.search(cedict.entries().get(lemma, ""))):
            return found[1]
        return None


def read_number(text: str) -> Number | None:
    """Return a numeral's value, or None for what is no one number, such as 三四, "three or four"."""
    if text.isascii():
        return Number(None)
    if all(map(DIGIT_VALUES.__contains__, text)) and len(text) > 1:
        digits = "".join(str(DIGIT_VALUES[character]) for character in text)
        if digits[0] == "0":
            return Number(Decimal(digits), "spelt") if len(text) == 2 else None
        return Number(Decimal(digits), "year") if len(text) > 2 else None
    value = value_of(text)
    features = "large" if text[0].isascii() or "点" in text else "spelt"
    features += ".over" * ("多" in text or "余" in text)
    scale = int(value_of(f"1{scaled[1]}") or 1) if (scaled := _SCALED.fullmatch(text)) else 1
    return None if value is None else Number(value, features, scale)


def write_number(digits: str, *, is_spelt: bool) -> str:
    """Write digits in Chinese: spelt out, or with 万 or 亿 if the number is large."""
    if not re.fullmatch(ARABIC, digits):
        return digits
    value = Decimal(digits.replace(",", ""))
    if is_spelt and value % 1 == 0:
        return spelt(int(value), "zh")
    return with_scale(value, "zh") if value >= 10**4 else digits
