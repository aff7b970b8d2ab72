"""Find the translation that a term requires in a translated text, in the form that its sentence needs."""

import re
from collections.abc import Iterable

from rapidfuzz.distance import Prefix

from xindaya.core.languages import base
from xindaya.core.types import Constraint, Span
from xindaya.resources.english_terms import noun_head, target_inflection
from xindaya.resources.term_search import Inflection, TermSearch, folded, tokens_of
from xindaya.text.english_words import analyses, categories_of, plural_of

# The endings of nouns and adjectives for number and case. `o>i` replaces an o with an i.
_ENDINGS = {
    "de": "e en er ern es n nen s se a>en um>en us>en e>en e>em e>er e>es er>e er>en er>em es>e es>en",
    "es": "s es z>ces ón>ones",
    "fr": "s x al>aux ail>aux",
    "it": "o>i a>e e>i io>i co>chi go>ghi ca>che ga>ghe",
    "nl": "s en n e",
    "pt": "s es m>ns l>is ão>ões",
    "ro": "i e le uri ul ului lor ele elor ii ilor urile ă>e ă>a ă>i e>i ie>ii",
    "ru": "а у ом е ы и ов ам ами ах а>ы а>и а>е а>у а>ой а>ам а>ами а>ах о>а о>у о>ом о>е "
    "я>и я>ю я>ей я>й е>я е>ю е>и е>й ь>и ь>я ь>ю ь>ей ь>ем",
}
_UMLAUTS = str.maketrans("äöü", "aou")
_SHORTEST_STEM = 3
# A count of more than one, with any measure word: 三个, 12, 这些.
_SEVERAL = re.compile(
    r"(?<![第\d])(?:[2-9]|\d\d+|[两兩二三四五六七八九十百千万萬几幾多些])+ ?[^\W\d的年月日号號点點]?\Z"
)
_NEARBY = 8


def required_places(term: Constraint, source: str, text: str, language: str) -> list[Span]:
    """Return each place where a translation has what a term of its source requires, or an inflection of it.

    A term that is not translated counts only in the form that the source has.
    """
    required = term.required(source)
    inflection = None if required == term.span.of(source) else _inflection(base(language))
    return [hit.span for hit in TermSearch([required]).find(text, language, inflection=inflection)]


def required_form(term: Constraint, source: str, written: str, language: str) -> str:
    """Return what to write for a term in place of `written`, the words that an engine chose for it.

    That is the glossary's spelling, with the ending of `written` if that is a form of the same term. In
    English it is also in the plural if `written` is some other noun in the plural, and the source counts
    several: a model's guess alone would give "marrieds".
    """
    required = term.required(source)
    if required == term.span.of(source):
        return required
    own, words = tokens_of(required), tokens_of(written)
    if required_places(term, source, written, language) == [Span(0, len(written))] and len(own) == len(words):
        return _with_tokens(required, map(_inflected_like, own, words))
    is_counted = _SEVERAL.search(source, max(0, term.span.start - _NEARBY), term.span.start)
    if base(language) == "en" and is_counted and words and _is_plural(words[noun_head(words)]):
        return english_plural(required)
    return required


def english_plural(term: str) -> str:
    """Return an English term with its head noun in the plural. A name or a plural stays as it is."""
    own = tokens_of(term)
    head = own[at := noun_head(own)]
    if head.islower() and not _is_plural(head) and (plural := plural_of(head)):
        return _with_tokens(term, [*own[:at], plural, *own[at + 1 :]])
    return term


def _inflection(language: str) -> Inflection | None:
    """Return a language's inflection. Outside English, any word of a term takes endings: adjectives agree."""
    if language == "en":
        return target_inflection()
    if language not in _ENDINGS:
        return None
    changes = [ending.rpartition(">")[::2] for ending in _ENDINGS[language].split()]

    def lemmas(word: str) -> set[str]:
        stems = {
            word.removesuffix(new) + old
            for old, new in changes
            if word.endswith(new) and len(word) - len(new) >= _SHORTEST_STEM
        }
        if language == "de":
            stems |= {stem.translate(_UMLAUTS) for stem in (word, *stems)}
        return stems - {word}

    return Inflection(lemmas)


def _inflected_like(own: str, word: str) -> str:
    """Give a word of a term the ending of its form in a text: `iPhone` and "Iphones" make "iPhones"."""
    if folded(own) == folded(word):
        return own
    shared = Prefix.similarity(own.lower(), word.lower())
    if not shared:
        return word.capitalize() if own.istitle() else word.lower()
    return own[:shared] + word[shared:].lower()


def _is_plural(word: str) -> bool:
    """Decide whether a word is a plural, and neither a name nor a singular too, as "data" is."""
    is_inflected = word[1:].islower() and not categories_of(word.lower())
    return is_inflected and any(
        feature == "plural" and categories_of(lemma) for lemma, feature in analyses(word.lower())
    )


def _with_tokens(text: str, tokens: Iterable[str]) -> str:
    """Replace each token of a text, and keep the spaces between them."""
    pieces = []
    for old, new in zip(tokens_of(text), tokens, strict=True):
        space, _, text = text.partition(old)
        pieces += [space, new]
    return "".join(pieces)
