"""Find the words of a source that were left as they are in a translation into another script."""

from collections.abc import Iterator

import regex

from xindaya.core.languages import base, script
from xindaya.core.types import Fault, Span
from xindaya.text.edits import blanked
from xindaya.text.english_words import categories_of, lemmas_by_form
from xindaya.text.words import HAN_RUN

_LATIN_WORD = regex.compile(r"(?<![\p{Latin}\d])\p{Latin}{2,}(?:['’]\p{Ll}+)?(?![\p{Latin}\d])")
# Brackets give a term's original beside its translation.
_ORIGINAL = regex.compile(r"(?<=[^\p{Latin}\s] ?)[(（][^()（）]{1,100}[)）]")
_AFTER_A_NUMBER = regex.compile(r"(?r)\d ?(?:\p{Latin}{1,4}/)?")
# Units that any language writes in Latin letters, and particles that belong to the name beside them.
_NOT_TRANSLATED = frozenset(
    "al bin cm da de del der di du el et etc kg km la le mg ml mm ms pt px van von vs".split()
)
_ENGLISH_ENDING = regex.compile(
    r"\p{Ll}{4}(?:ing|ed|ly|[st]ions?|ments?|ness|it(?:y|ies)|able|ators?|izes?)$"
)
_LONGEST_UNIT = 4
_HAN_SCRIPTS = ("Hans", "Hant", "Jpan", "Kore")


def untranslated_words(
    source: str, target: str, source_language: str, target_language: str
) -> Iterator[Fault]:
    """Yield a warning for each ordinary word that the target has in the source's script.

    Names, units and originals in brackets may stay so. Protected text is blank in both texts.
    """
    scripts = script(source_language), script(target_language)
    if scripts[0] == "Latn" != scripts[1]:
        spans = _latin_words(source, target, is_english=base(source_language) == "en")
    elif scripts[0] in _HAN_SCRIPTS and scripts[1] not in _HAN_SCRIPTS:
        spans = _han_words(source, target)
    else:
        return
    for span in spans:
        yield Fault("untranslated", f"{span.of(source)[:60]!r} was left untranslated.", span)


def copied_words(source: str, target: str, source_language: str) -> list[Span]:
    """Return the ordinary words of a source that a translation has too, whatever its own script."""
    if script(source_language) in _HAN_SCRIPTS:
        return list(_han_words(source, target))
    return list(_latin_words(source, target, is_english=base(source_language) == "en"))


def _without_originals(target: str) -> str:
    return blanked(target, (Span(*found.span()) for found in _ORIGINAL.finditer(target)))


def _latin_words(source: str, target: str, *, is_english: bool) -> Iterator[Span]:
    left = [word.lower() for word in _LATIN_WORD.findall(target)]
    if not left:
        return
    if "(" not in source and ("(" in target or "（" in target):
        left = [word.lower() for word in _LATIN_WORD.findall(_without_originals(target))]
    words = list(_LATIN_WORD.finditer(source))
    is_title = all(word[0][0].isupper() or len(word[0]) <= 3 for word in words)
    for index, found in enumerate(words):
        word = found[0]
        stem = word.lower().removesuffix("'s").removesuffix("’s")
        if not (written := next((one for one in (word.lower(), stem) if one in left), None)):
            continue
        left.remove(written)
        if word.islower():
            is_unit = len(word) <= _LONGEST_UNIT and _AFTER_A_NUMBER.match(source, 0, found.start())
            is_ordinary = word not in _NOT_TRANSLATED and not is_unit
        else:
            # A capital shows a name, except where every word would have one.
            is_first = index == 0 and not (words[1:] and words[1][0][0].isupper())
            is_ordinary = is_english and word.istitle() and (is_first or is_title) and _is_english(stem)
        if is_ordinary:
            yield Span(*found.span())


def _is_english(word: str) -> bool:
    return bool(categories_of(word) or word in lemmas_by_form() or _ENGLISH_ENDING.search(word))


def _han_words(source: str, target: str) -> Iterator[Span]:
    if target.isascii():
        return
    at = 0
    for run in HAN_RUN.findall(regex.sub(r"[(（][^()（）]{1,100}[)）]", " ", target)):
        start = source.find(run, at) if run in source[at:] else source.find(run)
        if start >= 0:
            at = start + len(run)
            yield Span(start, at)
