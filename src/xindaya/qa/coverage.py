"""Find which words of a source have a counterpart in its translation, by CC-CEDICT or by a glossary."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from anyascii import anyascii

from xindaya.align.sentences.seeds import gloss_words
from xindaya.align.sentences.stems import stem
from xindaya.core.languages import base
from xindaya.core.types import Constraint, Link, Span
from xindaya.resources.required_terms import required_places
from xindaya.text.chinese_words import segmenter, simplified
from xindaya.text.words import SPACED_LETTER, words

_RUN = regex.compile(rf"(?V1)(\p{{Han}}+)|{SPACED_LETTER}+")
# The first letters of jieba's tags for particles, prepositions, conjunctions, interjections, words of place
# and measure words, which often have no word of their own in English.
_GRAMMATICAL_TAGS = "upcyefq"
_GRAMMATICAL_ENGLISH = frozenset(
    """a an the to be is are was were been being am of s t d ll re ve m or and in on at for with up as by
    it its that there do does did have has had will would from which who than about into out""".split()
)


class Coverage(NamedTuple):
    """The links that the dictionary finds between a source and its translation, and what is left over."""

    links: list[Link]
    missed: list[Span]
    """The source's words that have no link, apart from grammatical ones."""


def has_dictionary(source_language: str, target_language: str) -> bool:
    """Return whether `coverage` can serve a language pair: Chinese and English, in either direction."""
    return {base(source_language), base(target_language)} == {"zh", "en"}


def coverage(source: str, target: str, source_language: str) -> Coverage:
    """Link the words of a Chinese and an English text by their dictionary senses.

    An English word is linked once at most, so what is said twice must be translated twice.
    """
    from_chinese = base(source_language) == "zh"
    chinese, english = (source, target) if from_chinese else (target, source)
    free: dict[str, deque[Span]] = defaultdict(deque)
    for span in words(english):
        free[stem_of(span.of(english), "en")].append(span)
    links, missed = list[Link](), []
    for span, meanings in _chinese_words(chinese):
        offered = sorted(free[meaning] for meaning in meanings if free.get(meaning))
        # 黑洞 needs only one counterpart, but accounts for both `black` and `hole`.
        links += (Link(span, places.popleft()) for places in (offered[:1] if from_chinese else offered))
        if not offered:
            missed.append(span)
    if from_chinese:
        return Coverage(links, missed)
    left = sorted(span for spans in free.values() for span in spans)
    return Coverage(
        [Link(link.target, link.source) for link in links],
        [span for span in left if span.of(english).lower() not in _GRAMMATICAL_ENGLISH],
    )


def lost_terms(terms: Sequence[Constraint], source: str, target: str, language: str) -> list[Constraint]:
    """Return the terms whose translations the target lacks. A term that occurs twice is needed twice."""
    left = {one.required(source): iter(required_places(one, source, target, language)) for one in terms}
    return [term for term in terms if not next(left[term.required(source)], None)]


@lru_cache(maxsize=100_000)
def stem_of(word: str, language: str) -> str:
    """Return a word's stem, from a cache: a test set repeats most of its words."""
    return stem(word, language)


@lru_cache(maxsize=1)
def _chinese_words(text: str) -> list[tuple[Span, frozenset[str]]]:
    """Return each content word's span and English stems. The systems share a source, hence the cache."""
    found = []
    for run in _RUN.finditer(simplified(text)):
        start = run.start()
        for word, tag in segmenter().tag(run[0], False) if run[1] else [(run[0], "n")]:
            if tag[0] not in _GRAMMATICAL_TAGS:
                found.append((Span(start, start + len(word)), _meanings(word)))
            start += len(word)
    return found


@lru_cache(maxsize=100_000)
def _meanings(word: str) -> frozenset[str]:
    """Return the English stems of a word's senses, or else of its parts', and its pinyin, for names."""
    glosses = [*gloss_words(word)] or [gloss for part in _parts(word) for gloss in gloss_words(part)]
    return frozenset(stem_of(one, "en") for one in (anyascii(word), *(gloss for gloss, _ in glosses)))


def _parts(word: str) -> Iterator[str]:
    for size in () if word.isascii() else (1, 2):
        yield from (word[start : start + size] for start in range(len(word) - size + 1))
