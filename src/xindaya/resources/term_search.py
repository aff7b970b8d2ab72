"""Find many terms in a text at once, as whole words and in their inflected forms."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.cedict import readings_of
from xindaya.text.chinese_words import chinese_words, simplified
from xindaya.text.edits import overlapping
from xindaya.text.words import CJK, CJK_CHARACTER, HAN_RUN, SPACED_LETTER

# These scripts put no space between a term and its neighbours. A run of katakana is one word.
_UNSPACED = rf"{CJK}\p{{Hangul}}\p{{Line_Break=Complex_Context}}"
_TOKEN = regex.compile(
    rf"(?V1)(\p{{Zs}}*+)([\p{{Katakana}}ー]+|[{SPACED_LETTER}--[{_UNSPACED}]]+|[^\p{{Zs}}]\p{{M}}*)"
)
# A Korean word may go on after a term, with its particle, but not before it. Nor is .NET in ASP.NET.
_INSIDE_WORD = regex.compile(r"(?<=\p{Hangul})\p{Hangul}|(?<=\p{Latin})[^\w\s]")
# As terms, IT, US and WHO are not these words.
_EVERYDAY = frozenset(
    "a all am an and are as at be by can do go he i if in is it "
    "its me my no not of on one or so to up us we who".split()
)
# The segmenter takes 本书 in 三本书, and 一封信, for one word, but a noun begins after its measure word.
_AFTER_MEASURE_WORD = regex.compile(
    r"(?<=[\d一二两兩三四五六七八九十几幾这這那每][个個本封张張辆輛杯瓶棵朵])"
)
_PLAIN_MARKS = str.maketrans("’‘“”‐ı", "''\"\"-i", "\u0307")


class Hit(NamedTuple):
    """An occurrence of a term in a text."""

    span: Span
    term: str
    is_inflected: bool


class Inflection(NamedTuple):
    """The forms that a language's terms may take."""

    lemmas: Callable[[str], Iterable[str]]
    """A function that returns every other word of which a case-folded word might be a form."""
    accepts: Callable[[str, str, Span], bool] = lambda term, text, span: True
    """A test of whether a span of a text, whose words have a term's words as their lemmas, is that term."""


class TermSearch:
    """A matcher of many terms. Inflections are undone in the text, so they cost a large list nothing."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._spellings: dict[str, list[str]] = {}
        self._beginnings: set[str] = set()
        for term in terms:
            *beginnings, whole = accumulate(key for _, key in _tokens(term))
            self._beginnings.update(beginnings)
            self._spellings.setdefault(whole, []).append(term)

    def find(
        self, text: str, language: str, whole: Sequence[Span] = (), inflection: Inflection | None = None
    ) -> list[Hit]:
        """Return the terms in order. Of two that overlap, the longer wins. None divides a span in `whole`."""
        boundaries = _ChineseWords(text) if base(language) != "ja" else None
        found, taken = [], bytearray(len(text))
        for hit in sorted(self._hits(text, inflection), key=lambda hit: _rank(hit, text)):
            span = hit.span
            inside = [whole[index] for index in overlapping(whole, span)]
            if any(taken[span.start : span.end]) or any(one.within(span) != one for one in inside):
                continue
            if _INSIDE_WORD.match(text, span.start) or (boundaries and boundaries.are_cut_by(span)):
                continue
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            found.append(hit)
        return sorted(found)

    def _hits(self, text: str, inflection: Inflection | None) -> Iterator[Hit]:
        for span, key, is_inflected in self._occurrences(text, inflection):
            written, terms = span.of(text), self._spellings[key]
            if inflection and is_inflected:
                terms = [term for term in terms if inflection.accepts(term, text, span)]
            if terms:
                term = _nearest(written, terms)
                if not (term.isupper() and term.lower() in _EVERYDAY and not written.startswith(term)):
                    yield Hit(span, term, is_inflected)

    def _occurrences(self, text: str, inflection: Inflection | None) -> Iterator[tuple[Span, str, bool]]:
        """Yield each run of tokens that spells a term's key, and whether a lemma stands in for a token."""
        tokens = list(_tokens(text))
        for first, (start, _) in enumerate(tokens):
            begun = [("", False)]
            for last in range(first, len(tokens)):
                end, key = tokens[last]
                word = key.lstrip(" ")
                gap = key.removesuffix(word) if last > first else ""
                readings = (word, *inflection.lemmas(word)) if inflection else (word,)
                longer = [
                    (beginning + gap + reading, is_inflected or reading != word)
                    for beginning, is_inflected in begun
                    for reading in readings
                ]
                for spelt, is_inflected in longer:
                    if spelt in self._spellings:
                        yield Span(start.start, end.end), spelt, is_inflected
                if not (begun := [one for one in longer if one[0] in self._beginnings]):
                    break


def tokens_of(text: str) -> list[str]:
    """Split a text into the words and marks that are compared with a term's."""
    return [token[2] for token in _TOKEN.finditer(text)]


def _tokens(text: str) -> Iterator[tuple[Span, str]]:
    """Yield each token with its key. A space beside Chinese is a matter of taste, so the key omits it."""
    for token in _TOKEN.finditer(text):
        is_spaced = token[1] and not (
            CJK_CHARACTER.match(token[2]) or CJK_CHARACTER.match(text, max(token.start() - 1, 0))
        )
        yield Span(*token.span(2)), " " * bool(is_spaced) + folded(token[2])


@lru_cache(maxsize=50_000)
def folded(token: str) -> str:
    """Remove the differences of case, width and Chinese script from a token."""
    plain = unicodedata.normalize("NFKC", token).casefold().translate(_PLAIN_MARKS)
    return simplified(plain) if HAN_RUN.match(plain) else plain


def _rank(hit: Hit, text: str) -> tuple[int, int, bool, bool]:
    """Order hits by length, then by place. An exact entry beats an inflected one, unless its case is wrong.

    With the terms `Windows` and `window`, "windows" is the plural of the second.
    """
    lacks_capital = hit.term[0].isupper() and text[hit.span.start].islower()
    return hit.span.start - hit.span.end, hit.span.start, lacks_capital, hit.is_inflected


def _nearest(written: str, spellings: Sequence[str]) -> str:
    """Choose among terms that differ only in case, such as `US` and `us`, by the letters that agree."""
    return max(spellings, key=lambda term: sum(map(str.__eq__, term, written)))


class _ChineseWords:
    """The word boundaries of a Chinese text, which a term must not cut.

    和服 is not in 产品和服务, nor 云 in 云南. But 机器 is in 机器翻译, which is two words in one.
    """

    def __init__(self, text: str) -> None:
        self._text = text

    def are_cut_by(self, span: Span) -> bool:
        term = span.of(self._text)
        if not HAN_RUN.search(term):
            return False
        # The segmenter does not know this term, so it cannot tell where it ends.
        if len(term) > 2 and len(chinese_words(term)) > 1:
            return False
        starts_noun = _AFTER_MEASURE_WORD.match(self._text, span.start)
        is_cut = span.end in self._inside or (span.start in self._inside and not starts_noun)
        return is_cut and not self._is_unknown_word(span)

    def _is_unknown_word(self, span: Span) -> bool:
        """Tell whether the segmenter went wrong for want of this term, as with 茶漏 in 请用茶/漏.

        No dictionary has the term or the words that it cuts, and it leaves no stray character of those.
        """
        start, end = span
        while start in self._inside:
            start -= 1
        while end in self._inside:
            end += 1
        words = chinese_words(self._text[start:end])
        cut = [
            word for word, is_cut in ((words[0], start < span.start), (words[-1], end > span.end)) if is_cut
        ]
        if len(words) < 2 or 1 in (span.start - start, end - span.end):
            return False
        return not any(readings_of(simplified(word)) for word in (span.of(self._text), *cut))

    @cached_property
    def _inside(self) -> set[int]:
        """The offsets that fall inside a word, other than between the parts of a compound."""
        inside: set[int] = set()
        for run in HAN_RUN.finditer(self._text):
            start = run.start()
            for word in chinese_words(run[0]):
                inside.update(start + cut for cut in range(1, len(word)) if not _is_compound(word, cut))
                start += len(word)
        return inside


def _is_compound(word: str, cut: int) -> bool:
    return len(word) > 3 and all(
        len(one) > 1 for part in (word[:cut], word[cut:]) for one in chinese_words(part)
    )
