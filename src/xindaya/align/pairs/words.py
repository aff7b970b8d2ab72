"""Split a sentence into the words that are aligned, each with a coarse word class."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import regex

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text import cedict
from xindaya.text.chinese_words import segmenter, simplified
from xindaya.text.english_words import categories_of, lemmas_by_form
from xindaya.text.words import SPACED_LETTER


class WordClass(IntEnum):
    """A part of speech, coarse enough to compare between languages."""

    PUNCTUATION = 0
    NUMBER = 1
    NAME = 2
    NOUN = 3
    VERB = 4
    MODIFIER = 5
    PRONOUN = 6
    CONJUNCTION = 7
    PREPOSITION = 8
    GENITIVE = 9
    """The words that join a noun to its attribute: of, 's and 的."""
    AUXILIARY = 10
    DETERMINER = 11
    """An English article or a Chinese measure word. In other languages, any very short word."""
    OTHER = 12


class Word(NamedTuple):
    """A word or a punctuation mark of a sentence."""

    span: Span
    text: str
    """The word in lower case, and in Simplified characters."""
    word_class: WordClass
    compound: str = ""
    """The longer Chinese word that this one was cut from."""


_TOKEN = regex.compile(
    rf"(?V1)(?<han>\p{{Han}}+)|\d+(?:[.,:]\d+)+|\p{{Katakana}}[\p{{Katakana}}ー]*|\p{{Hiragana}}+"
    rf"|{SPACED_LETTER}+(?:(?<=n)['’]t\b)?|['’](?:s|re|ve|ll|d|m)\b"
    # A hyphen or an apostrophe inside a word is no word of its own.
    rf"|(?<={SPACED_LETTER})[-'’](?={SPACED_LETTER})(*SKIP)(*FAIL)|(?<mark>[^\s\p{{C}}])\g<mark>*\p{{M}}*"
)
_LONGEST_WORD, _SHORT_WORD = 40, 3
_NUMERALS = "一二两三四五六七八九十"
_ENGLISH = {
    word: word_class
    for word_class, listed in {
        WordClass.DETERMINER: "the a an",
        WordClass.GENITIVE: "of 's",
        WordClass.CONJUNCTION: "and or but nor if because although though while when whether so yet that "
        "which unless whereas than",
        WordClass.PREPOSITION: "to in on at for with by from as into onto about over under between among "
        "through during after before since until against without within toward towards upon across "
        "up out off via",
        WordClass.AUXILIARY: "be is are was were been being am 're 'm 've 'll 'd do does did have has had "
        "having will would shall should can could may might must there",
        WordClass.PRONOUN: "i me my we us our you your he him his she her it its they them their this "
        "these those who whom whose what where how why itself themselves himself herself myself some any "
        "such each every",
        WordClass.MODIFIER: "not no also all very only",
    }.items()
    for word in listed.split()
}
_BY_CATEGORY = {
    "n": WordClass.NOUN,
    "v": WordClass.VERB,
    "adj": WordClass.MODIFIER,
    "adv": WordClass.MODIFIER,
}
# Jieba's tags, by their first two letters or else their first.
_BY_TAG = {
    tag: word_class
    for word_class, tags in {
        WordClass.NUMBER: "m",
        WordClass.NAME: "nr ns nt nz x",
        WordClass.NOUN: "n s t j",
        WordClass.VERB: "v",
        WordClass.MODIFIER: "a b d z",
        WordClass.PRONOUN: "r",
        WordClass.CONJUNCTION: "c",
        WordClass.PREPOSITION: "p f",
        WordClass.GENITIVE: "uj",
        WordClass.AUXILIARY: "u y e k",
        WordClass.DETERMINER: "q",
    }.items()
    for tag in tags.split()
} | {"vn": WordClass.OTHER}


def split_words(text: str, language: str) -> list[Word]:
    """Return the words and punctuation marks of a text, in order."""
    words: list[Word] = []
    language = base(language)
    for token in _TOKEN.finditer(text):
        start = token.start()
        if token["han"]:
            for whole, tag in segmenter().tag(simplified(token[0]), True):
                for part, word_class in _chinese_parts(whole, tag):
                    span = Span(start, start := start + len(part))
                    words.append(Word(span, part, word_class, whole if part != whole else ""))
        else:
            spelling = token[0][:_LONGEST_WORD].lower().replace("’", "'")
            words.append(Word(Span(start, token.end()), spelling, _class_of(spelling, language)))
    return words


@lru_cache(maxsize=20_000)
def _class_of(word: str, language: str) -> WordClass:
    if word[0].isdigit():
        return WordClass.NUMBER
    if not any(map(str.isalnum, word)):
        return WordClass.PUNCTUATION
    if language == "zh":
        return WordClass.NAME
    if language != "en":
        return WordClass.DETERMINER if len(word) <= _SHORT_WORD else WordClass.OTHER
    if word in _ENGLISH or word.endswith("n't"):
        return _ENGLISH.get(word, WordClass.MODIFIER)
    categories = {*categories_of(word), *(category for _, category, _ in lemmas_by_form().get(word, ()))}
    classes = {_BY_CATEGORY[category] for category in categories}
    return WordClass.NAME if not classes else classes.pop() if len(classes) == 1 else WordClass.OTHER


@lru_cache(maxsize=20_000)
def _chinese_parts(word: str, tag: str) -> tuple[tuple[str, WordClass], ...]:
    """Cut a compound into the parts that English has words for, since a tag may cover just one of them."""
    word_class = _class_of_tag(tag)
    if len(word) == 3 and tag.startswith("nr") and _is_surname(word[0]) and not _is_foreign_name(word):
        return (word[0], word_class), (word[1:], word_class)
    is_listed = word in cedict.entries()
    if len(word) < 3 or (is_listed and tag == "i"):
        return ((word, word_class),)
    # Jieba may take the end of a number into the word after it, as in 十 五辆车.
    is_counted = not is_listed and tag != "m" and word[0] in _NUMERALS and word[1] not in _NUMERALS
    for parts in [(word[0], word[1:])] if is_counted else _halves(word):
        # A listed word is cut only into words of several characters, which keep their meanings.
        if is_counted or all(part in cedict.entries() and (len(part) > 1 or not is_listed) for part in parts):
            tagged = ((part, segmenter().tag(part, False)[-1][1]) for part in parts)
            return tuple(piece for part, own in tagged for piece in _chinese_parts(part, own))
    return ((word, word_class),)


def _class_of_tag(tag: str) -> WordClass:
    return _BY_TAG.get(tag[:2], _BY_TAG.get(tag[:1], WordClass.OTHER))


def _halves(word: str) -> Iterator[tuple[str, str]]:
    """Yield the ways to cut a word in two, the most even first."""
    cuts = sorted(range(1, min(len(word), _LONGEST_WORD)), key=lambda cut: (abs(2 * cut - len(word)), -cut))
    return ((word[:cut], word[cut:]) for cut in cuts)


def _is_surname(character: str) -> bool:
    return "surname " in cedict.entries().get(character, "")


def _is_foreign_name(word: str) -> bool:
    """Tell whether CC-CEDICT lists a name without setting a surname apart, as in `[Mao2 Ze2 dong1]`."""
    return any(
        not pinyin.split()[1:2] or pinyin.split()[1].islower() for pinyin, _ in cedict.readings_of(word)
    )
