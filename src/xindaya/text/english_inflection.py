"""From an inflected English word to its lemmas, and from a noun to its plural."""

import re
from collections.abc import Iterator
from functools import lru_cache

from xindaya.text.english_words import categories_of, lemmas_by_form

_TAKES_ES = re.compile(r"(?:[sxz]|[cs]h)\Z")
_TAKES_IES = re.compile(r"[^aeiou]y\Z")
# The lexicon has no grammatical words, so these would pass for the plurals of words that it does not know.
_NO_PLURALS = frozenset("his hers its ours yours theirs this was yes thus plus perhaps https ftps".split())


@lru_cache(maxsize=50_000)
def analyses(word: str) -> tuple[tuple[str, str], ...]:
    """Return each lemma of which a lower-case word is a form, with the form's name, such as `plural`."""
    if word == "people":
        return (("person", "plural"),)
    if listed := lemmas_by_form().get(word):
        return tuple((lemma, feature) for lemma, _, feature in listed)
    if not word.endswith("s") or word in _NO_PLURALS or categories_of(word):
        return ()
    return tuple((lemma, "plural") for lemma in regular_singulars(word))


def regular_singulars(word: str) -> Iterator[str]:
    """Yield the words whose regular plural would be spelt like this one."""
    for stem in (word[:-1], word[:-2], f"{word[:-3]}y"):
        if len(stem) > 1 and word in (_regular_plural(stem), f"{stem}s") and not word.endswith("ss"):
            yield stem


def plural_of(noun: str) -> str | None:
    """Return the plural of a lower-case noun, or None if it may be uncountable or is no singular noun."""
    categories = categories_of(noun)
    if "n" in categories:
        plurals = categories["n"][0].split("/")
        return None if noun in plurals else plurals[0] or None
    return None if categories or analyses(noun) or not noun.isalpha() else _regular_plural(noun)


def _regular_plural(noun: str) -> str:
    if _TAKES_IES.search(noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if _TAKES_ES.search(noun) else f"{noun}s"
