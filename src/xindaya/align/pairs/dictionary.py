"""What CC-CEDICT tells of a Chinese and an English word: senses, shared characters and pinyin."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from anyascii import anyascii

from xindaya.core.disk_cache import cached_table
from xindaya.text import cedict
from xindaya.text.english_words import analyses

_WORD = re.compile(r"[a-z]+|\d+")
_FILLERS = frozenset("a an the to be of sb sth one s etc or and in on at for with up as by lit fig".split())
_ENDING = re.compile(r"(?<=...)(?:i[zs]ation|ation|ment|ness|ical|ally|ity|ion|ive|ing|ly|al|er|ic|e|y|s)$")
_STEM_LETTERS = 6
_LONGEST_PART = 4
# A long gloss describes a word, and does not translate it.
_LONGEST_GLOSS = 5
_NO_TONE = str.maketrans("", "", "12345: ")


class Senses(NamedTuple):
    """The English words that may translate a Chinese word, each with a strength up to 1."""

    words: dict[str, float]
    stems: dict[str, float]


@lru_cache(maxsize=20_000)
def lemmas_of(english: str) -> tuple[str, ...]:
    """Return a lower-case English word, and then each lemma that it may be a form of."""
    return tuple(dict.fromkeys([english, *(lemma for lemma, _ in analyses(english))]))


@lru_cache(maxsize=100_000)
def stem_of(english: str) -> str:
    """Return the letters that an English word shares with its derivatives: `govern` for `governments`."""
    return _ENDING.sub("", lemmas_of(english)[-1])[:_STEM_LETTERS]


def _glosses(senses: list[str]) -> Iterator[list[str]]:
    """Yield the content words of each gloss."""
    for sense in senses:
        for gloss in (
            () if cedict.NO_SENSE.match(sense) else cedict.ASIDE.sub("", sense).replace(";", ",").split(",")
        ):
            words = _WORD.findall(gloss.lower())
            yield [word for word in words if word not in _FILLERS] or words[-1:]


@lru_cache(maxsize=20_000)
def senses_of(chinese: str, *, follow: bool = True) -> Senses:
    """Return the words of a Simplified word's glosses. With `follow`, add those of entries it refers to."""
    senses = [sense for _, listed in cedict.readings_of(chinese) for sense in listed]
    found = [(word, len(gloss) ** -0.5) for gloss in _glosses(senses) for word in gloss]
    for pointer in filter(None, map(cedict.POINTER.search, senses if follow else ())):
        found += senses_of(pointer[1], follow=False).words.items()
    found.sort(key=lambda pair: pair[1])
    return Senses(dict(found), {stem_of(word): strength for word, strength in found})


@lru_cache(maxsize=20_000)
def senses_of_parts(chinese: str) -> dict[str, float]:
    """Return the English stems of the shorter words and the characters inside a word."""
    found: dict[str, float] = {}
    for size in range(1, min(len(chinese), _LONGEST_PART + 1)):
        for start in range(len(chinese) - size + 1):
            for stem, strength in senses_of(chinese[start : start + size]).stems.items():
                found[stem] = max(found.get(stem, 0), strength * (size / len(chinese)) ** 0.5)
    return found


@cached_table(cedict.PACKAGE, "lemminflect")
def _headwords_by_stem() -> dict[str, str]:
    """Return the headwords whose short glosses have each English stem, end to end."""
    found: dict[str, list[str]] = defaultdict(list)
    for headword, entry in cedict.read_entries().items():
        if len(headword) <= _LONGEST_PART:
            glosses = _glosses([sense for line in entry.splitlines() for sense in line.split("/")[1:-1]])
            for gloss in (gloss for gloss in glosses if len(gloss) <= _LONGEST_GLOSS):
                for word in gloss:
                    # A gloss of one word is the best evidence, so it counts twice.
                    found[stem_of(word)] += [headword] * (1 + (len(gloss) == 1))
    return {stem: "".join(headwords) for stem, headwords in found.items()}


@lru_cache(maxsize=5_000)
def characters_of(stem: str) -> dict[str, float]:
    """Return each character's share of the Chinese words that translate an English stem.

    Synonyms share characters, so this finds translations that the dictionary lacks (Ker and Chang 1997).
    """
    characters = _headwords_by_stem().get(stem, "")
    return {character: count / (len(characters) + 4) for character, count in Counter(characters).items()}


@lru_cache(maxsize=20_000)
def pinyin_of(chinese: str) -> tuple[str, ...]:
    """Return the toneless spellings of a word: its usual one first, and then its other readings."""
    listed = (pinyin.translate(_NO_TONE).lower() for pinyin, _ in cedict.readings_of(chinese))
    return tuple(dict.fromkeys([anyascii(chinese).lower(), *listed]))


@cache
def function_words() -> dict[str, frozenset[str]]:
    """Return the usual English words for each Chinese grammatical word, which CC-CEDICT only describes."""
    lines = files(__package__).joinpath("function_words.txt").read_text("utf-8").splitlines()
    found: dict[str, frozenset[str]] = defaultdict(frozenset)
    for chinese, english in (line.split(" = ") for line in lines if line and not line.startswith("#")):
        for word in chinese.split():
            found[word] |= set(english.split())
    return dict(found)
