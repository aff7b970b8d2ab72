"""English word classes, lemmas and plurals, from LemmInflect's table of the SPECIALIST lexicon."""

import gzip
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from xindaya.core.disk_cache import cached_table

_CATEGORIES = {"noun": "n", "verb": "v", "adj": "adj", "adv": "adv"}
COLUMNS = {
    "n": ("plural",),
    "v": ("past", "participle", "ing", "third"),
    "adj": ("comparative", "superlative"),
    "adv": ("comparative", "superlative"),
}

_TAKES_ES = re.compile(r"(?:[sxz]|[cs]h)\Z")
_TAKES_IES = re.compile(r"[^aeiou]y\Z")
# The lexicon has no grammatical words, so these would pass for the plurals of words that it does not know.
_NO_PLURALS = frozenset("his hers its ours yours theirs this was yes thus plus perhaps https ftps".split())


def _read_paradigms() -> dict[str, dict[str, list[str]]]:
    """Return the forms of each lemma by category: a cell for each of COLUMNS, with / between spellings."""
    from importlib.metadata import distribution

    # The package itself would import NumPy and any spaCy, and its fallback models are pickles.
    path = Path(str(distribution("lemminflect").locate_file("lemminflect/resources/infl_lu.csv.gz")))
    found: dict[str, dict[str, list[str]]] = {}
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        lemma, category, *cells = line.split(",")
        if category in _CATEGORIES:
            if category == "verb" and not cells[1]:
                cells[1] = cells[0]
            found.setdefault(lemma, {})[_CATEGORIES[category]] = cells
    return found


paradigms = cached_table("lemminflect")(_read_paradigms)


def categories_of(lemma: str) -> dict[str, list[str]]:
    """Return a lemma's inflected forms by category, or nothing if the lexicon lacks it."""
    return paradigms().get(lemma, {})


@cached_table("lemminflect")
def lemmas_by_form() -> dict[str, list[tuple[str, str, str]]]:
    """Return the lemma, the category and the feature of each inflected form."""
    found: dict[str, list[tuple[str, str, str]]] = {}
    for lemma, categories in _read_paradigms().items():
        for category, cells in categories.items():
            for feature, cell in zip(COLUMNS[category], cells, strict=False):
                for form in cell.split("/"):
                    # Water is listed as a plural of itself, and put as its own past.
                    if form and form != lemma:
                        found.setdefault(form, []).append((lemma, category, feature))
    return found


def is_english_word(word: str) -> bool:
    """Tell whether a lower-case word is an English noun, verb, adjective or adverb, in any form."""
    return bool(categories_of(word)) or word in lemmas_by_form()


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
