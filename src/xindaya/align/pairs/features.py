"""The evidence that two words translate each other, as a matrix for each feature."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cdist

from xindaya.align.pairs import dictionary
from xindaya.align.pairs.words import Word, WordClass
from xindaya.compute.arrays import Doubles, Floats
from xindaya.core.types import Span
from xindaya.text.edits import overlapping
from xindaya.text.numbers.finding import find_numbers
from xindaya.text.words import HAN

Features = dict[str, Doubles]
"""A matrix of [first side's words, second side's words] for each feature's name."""
DISTANCE = "distance"
"""The one feature of position: how far apart two words are, as shares of their sentences."""

_LIKE_MARKS = {"、": ",", "。": ".", "’": '"', "‘": '"', "'": '"'} | dict.fromkeys(
    "《》〈〉「」『』«»„`", '"'
)
_FEWEST_LETTERS = 3
# Chinese spells a foreign name by its sounds, and merges these.
_SOUNDS = str.maketrans("pvdgcqrzjxm", "bftkkslsssn", "aeiouyhw'")
_DOUBLED = re.compile(r"(.)\1+")


class Side(NamedTuple):
    """A text, or a part of it, with its words."""

    text: str
    language: str
    words: Sequence[Word]
    vectors: Floats | None = None
    """A vector for each word, of length 1."""


def features_of(first: Side, second: Side, *, use_dictionary: bool) -> Features:
    """Compute every feature. With `use_dictionary`, the first side is Chinese and the second English."""
    found = _spelling_features(first.words, second.words, has_cognates=not use_dictionary)
    found["same number"] = _same_numbers(first, second)
    places = [(np.arange(len(side.words)) + 0.5) / len(side.words) for side in (first, second)]
    found[DISTANCE] = np.abs(places[0][:, None] - places[1])
    if use_dictionary:
        found |= _dictionary_features(first.words, second.words) | _name_features(first.words, second.words)
    if first.vectors is not None and second.vectors is not None:
        found |= _vector_features(first.vectors, second.vectors)
    return found


def _matches(rows: Sequence[Mapping[str, float]], columns: Sequence[Iterable[str]]) -> Doubles:
    """Return the greatest strength that each row gives to any of each column's keys."""
    by_key = defaultdict(list)
    for column, keys in enumerate(columns):
        for key in keys:
            by_key[key].append(column)
    found = np.zeros((len(rows), len(columns)))
    for row, strengths in enumerate(rows):
        for key in strengths.keys() & by_key.keys():
            for column in by_key[key]:
                found[row, column] = max(found[row, column], strengths[key])
    return found


def _are(words: Sequence[Word], *classes: WordClass) -> Doubles:
    return np.array([word.word_class in classes for word in words], float)


@lru_cache(maxsize=20_000)
def _plain(word: str) -> str:
    """Return a word in ASCII, so that it matches across alphabets and accents. Han characters stay."""
    if HAN.match(word):
        return word
    return _LIKE_MARKS.get(word[0]) or anyascii(word).lower() or word


def _spelling_features(first: Sequence[Word], second: Sequence[Word], *, has_cognates: bool) -> Features:
    rows, columns = ([_plain(word.text) for word in side] for side in (first, second))
    same, is_mark = (
        _matches([{one: 1} for one in rows], [[one] for one in columns]),
        _are(first, WordClass.PUNCTUATION),
    )
    found = {"same word": same * (1 - is_mark[:, None]), "same mark": same * is_mark[:, None]}
    if has_cognates:
        shorter = np.minimum.outer(list(map(len, rows)), list(map(len, columns)))
        likeness = cdist(rows, columns, scorer=Indel.normalized_similarity) * (shorter >= _FEWEST_LETTERS)
        found["like spelling"] = np.maximum(likeness - 0.4, 0) * np.minimum(shorter, 6) / 6
        found["like start"] = np.clip(cdist(rows, columns, scorer=Prefix.similarity), 1, 5) / 4 - 0.25
        lengths = [np.log([len(one) + 1 for one in side]) for side in (rows, columns)]
        found["unlike length"] = np.abs(lengths[0][:, None] - lengths[1])
    return found


def _same_numbers(first: Side, second: Side) -> Doubles:
    """Mark the words of the numbers that have one value, such as 3.5亿 and 350 million."""

    def values(side: Side) -> list[dict[str, float]]:
        spans, found = [word.span for word in side.words], [dict[str, float]() for _ in side.words]
        start = spans[0].start
        for number in find_numbers(side.text[start : spans[-1].end], side.language):
            for index in overlapping(spans, number.span.shifted(start)):
                found[index] |= {str(value.normalize()): 1 for value in number.readings}
        return found

    return _matches(values(first), values(second))


def _dictionary_features(chinese: Sequence[Word], english: Sequence[Word]) -> Features:
    lemmas = [dictionary.lemmas_of(word.text) for word in english]
    stems = [[dictionary.stem_of(word.text)] for word in english]
    senses, listed = [dictionary.senses_of(word.text) for word in chinese], dictionary.function_words()
    found = {
        "sense": _matches([one.words for one in senses], lemmas),
        "stem of a sense": _matches([one.stems for one in senses], stems),
        "sense of a part": _matches([dictionary.senses_of_parts(word.text) for word in chinese], stems),
        "sense of the compound": _matches(
            [dictionary.senses_of(word.compound).stems for word in chinese], stems
        ),
        "function word": _matches([dict.fromkeys(listed.get(word.text, ()), 1) for word in chinese], lemmas),
    }
    found["any sense"] = np.sign(found["sense"] + found["stem of a sense"] + found["function word"])
    # The glosses of English function words are mostly chance.
    is_content = 1 - _are(english, *_GRAMMATICAL)
    shares = _character_shares(chinese, [stem for (stem,) in stems]) * is_content
    found["shared characters"] = np.sqrt(shares)
    found["any shared character"] = np.minimum(shares * 50, 1)
    found["shared characters alone"] = np.sqrt(shares) * (1 - found["any sense"])
    found["sense of a function word"] = found["stem of a sense"] * (1 - is_content)
    return found


_GRAMMATICAL = (
    WordClass.CONJUNCTION,
    WordClass.PREPOSITION,
    WordClass.GENITIVE,
    WordClass.AUXILIARY,
    WordClass.DETERMINER,
)


def _character_shares(chinese: Sequence[Word], stems: Sequence[str]) -> Doubles:
    """Return how much of the Chinese for each English stem is written with each word's characters."""
    holders = defaultdict(list)
    for row, word in enumerate(chinese):
        for character in set(word.text):
            holders[character].append(row)
    found = np.zeros((len(chinese), len(stems)))
    for column, shares in enumerate(map(dictionary.characters_of, stems)):
        for character in sorted(holders.keys() & shares.keys()):
            for row in holders[character]:
                found[row, column] += shares[character]
    return found


def _name_features(chinese: Sequence[Word], english: Sequence[Word]) -> Features:
    """Compare pinyin with English: exactly for Chinese names, and by its consonants for foreign ones."""
    readings = [dictionary.pinyin_of(word.text) if HAN.match(word.text) else ("",) for word in chinese]
    spellings = [dict.fromkeys(one, 1.0) for one in readings]
    for at in range(len(chinese) - 1):
        # A given name is one word in English, and may be two in the cut Chinese.
        if readings[at][0] and readings[at + 1][0]:
            joined = readings[at][0] + readings[at + 1][0]
            spellings[at][joined] = spellings[at + 1][joined] = 1
    for own, word in zip(spellings, chinese, strict=True):
        own |= {part: 0.7 for part in _syllable_runs(word.text) if part not in own}
    plain = [_plain(word.text) for word in english]
    is_name = _are(english, WordClass.NAME)
    pinyin = _matches(spellings, [[one] for one in plain])
    sounds = [[_consonants(one) for one in side] for side in ((one[0] for one in readings), plain)]
    likeness = cdist(*sounds, scorer=Indel.normalized_similarity)
    shorter = np.minimum.outer(*([len(one) for one in side] for side in sounds))
    return {
        "pinyin": pinyin * (1 - _are(english, *_GRAMMATICAL, WordClass.PRONOUN)),
        "pinyin of a name": pinyin * is_name,
        "like sound": np.maximum(likeness - 0.4, 0) * np.minimum(shorter, 4) / 4 * is_name,
    }


@lru_cache(maxsize=20_000)
def _syllable_runs(word: str) -> tuple[str, ...]:
    """Return the pinyin of the first and the last one or two characters of a Chinese word."""
    parts = (word[:1], word[:2], word[-2:], word[-1:]) if HAN.match(word) else ()
    return tuple(anyascii(part).lower() for part in parts)


@lru_cache(maxsize=20_000)
def _consonants(spelling: str) -> str:
    return _DOUBLED.sub(r"\1", spelling.replace("ng", "n").replace("ph", "f").translate(_SOUNDS))


def _vector_features(first: Floats, second: Floats) -> Features:
    """Compare the words' vectors, and each cosine with its rivals' (Dou and Neubig 2021)."""
    cosines = (first @ second.T).astype(float)
    sharpened = np.exp(12 * cosines)
    shares = sharpened / np.sqrt(sharpened.sum(0) * sharpened.sum(1)[:, None])
    return {"cosine": cosines, "share of the cosines": np.sqrt(shares)}


def word_vectors(words: Sequence[Word], tokens: Sequence[Span], vectors: Floats) -> Floats:
    """Return the mean vector of the tokens in each word, less the sentence's mean, at length 1."""
    # A sentence encoder gives each token much of the whole sentence's meaning.
    centred = vectors - vectors.sum(0) / max(len(vectors), 1)
    found = np.zeros((len(words), vectors.shape[1]), np.float32)
    for row, word in enumerate(words):
        inside = overlapping(tokens, word.span)
        found[row] = centred[inside.start : inside.stop].sum(0)
    found /= np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-6)
    return found
