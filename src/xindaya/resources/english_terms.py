"""Decide which inflected English words count as a glossary's term."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.resources.term_search import Inflection, folded, tokens_of
from xindaya.text.english_words import analyses, categories_of, regular_singulars

_PARTICLES = frozenset("in on up out off down back over away through by".split())
_PREPOSITIONS = _PARTICLES | frozenset("of for at to with from per under".split())
_AFTER_A_HEAD = _PREPOSITIONS | frozenset("general martial public".split())
_DETERMINERS = frozenset(
    "the these those my your his her its our their all "
    "some any many few several both no other such two three".split()
)
_SUBJECTS = frozenset("he she it who".split())
# These plurals nearly always mean something other than their singulars.
_OTHER_MEANING = frozenset(
    "goods arms customs glasses means manners premises savings earnings proceedings remains works odds "
    "thanks clothes shorts species physics mechanics optics politics economics media opera stamina "
    "cola dive dice".split()
)
# These are as often forms of the verbs live and leave as the plurals of life and leaf.
_ALSO_VERBS = frozenset("lives leaves".split())
_NAMES = frozenset("Windows Teams Rails Jobs Gates Times".split())
# The lexicon has no noun for many short words that are nouns too, such as log.
_SHORTEST_PLAIN_VERB = 6
_LONGEST_ACRONYM = 4
_NEARBY = 80
_WORD_BEFORE = re.compile(r"(\w+) +\Z")
_WORD_AFTER = re.compile(r" +(\w+)")
_SMALL_CONTENT_WORD = re.compile(r"\b(?!(?:with|from|into|your)\b)[a-z]{4}")


class _Change(NamedTuple):
    """The one word in which a piece of text differs from a term."""

    lemma: str
    """The word as the term spells it."""
    form: str
    """The word as the text spells it."""
    features: frozenset[str]
    is_whole_term: bool
    is_noun_head: bool
    is_phrasal_verb: bool

    @property
    def ends_in_s(self) -> bool:
        """Whether the form is a plural or a third person, which the lexicon does not always tell apart."""
        return not self.features.isdisjoint(("plural", "third"))


def target_inflection() -> Inflection:
    """Return a translation's inflection. Any form of a term's head counts: the source fixed the sense."""
    return Inflection(_lemmas, lambda term, text, span: _change(term, span.of(text)) is not None)


def source_inflection(translations: Mapping[str, str | None]) -> Inflection:
    """Return a source's inflection. A form must keep the sense: `book` is in "books", not in "booked"."""

    def accepts(term: str, text: str, span: Span) -> bool:
        if (change := _change(term, span.of(text))) is None:
            return False
        if translations[term] is None:
            # A term that is kept is mostly a name, and Apple is not in "apples".
            keeps_case = change.lemma.islower() or change.form.startswith(change.lemma[:-1])
            return keeps_case and change.ends_in_s and change.is_noun_head and change.form not in _NAMES
        if change.is_whole_term and _is_name(change, text, span):
            return False
        before = _word_before(text, span).lower()
        return _is_plural(change, before) or _is_verb(change, before)

    return Inflection(_lemmas, accepts)


def noun_head(words: Sequence[str]) -> int:
    """Return the place of the token that takes a noun phrase's plural: `bill` in "bill of lading"."""
    places = [at for at, word in enumerate(words) if word != "-"] or [0]
    for at, following in pairwise(places[:-1]):
        if words[following].lower() in _PREPOSITIONS:
            return at
    return places[-1]


@lru_cache(maxsize=50_000)
def _lemmas(word: str) -> frozenset[str]:
    # An acronym's plural may spell a word that is no plural, as NEWs does.
    return frozenset([*(lemma for lemma, _ in analyses(word)), *regular_singulars(word)]) - {word}


def _change(term: str, written: str) -> _Change | None:
    """Return the inflected word, if there is just one and it is the term's head as a noun or as a verb."""
    own, words = tokens_of(term), tokens_of(written)
    changed = [at for at, pair in enumerate(zip(own, words, strict=False)) if len(set(map(folded, pair))) > 1]
    if len(changed) != 1:
        return None
    at = changed[0]
    lemma, form = own[at], words[at]
    following = [word.lower() for word in own[at + 1 :] if word != "-"]
    features = _features(lemma, form)
    if not features or (len(own) == 1 and folded(form) in _OTHER_MEANING):
        return None
    is_noun_head = not following or following[0] in _AFTER_A_HEAD
    if not is_noun_head and (at > 0 or "plural" in features):
        return None
    is_phrasal_verb = at == 0 and len(own) == 2 and own[1].lower() in _PARTICLES
    return _Change(lemma, form, features, len(own) == 1, is_noun_head, is_phrasal_verb)


def _features(lemma: str, form: str) -> frozenset[str]:
    """Return the names of the forms that one word is of another. Case tells acronyms from other words."""
    key, word = folded(lemma), folded(form)
    features = frozenset(feature for one, feature in analyses(word) if one == key)
    is_acronym = lemma.isupper() and (len(lemma) <= _LONGEST_ACRONYM or not categories_of(key))
    if is_acronym and form in (f"{lemma}s", f"{lemma}es"):
        return frozenset(["plural"] if len(lemma) > 1 else [])
    if is_acronym:
        # URL is in "urls", but RAM is not in "rams", nor HTTP in "HTTPS".
        return features if len(key) > 2 and not categories_of(key) and form[-1].islower() else frozenset()
    if form[-1].isupper() and not (form.isupper() and len(form) > _LONGEST_ACRONYM and categories_of(key)):
        return frozenset()
    return features


def _is_plural(change: _Change, before: str) -> bool:
    if not (change.ends_in_s and change.is_noun_head) or change.is_phrasal_verb or before in _SUBJECTS:
        return False
    if change.is_whole_term and change.form.lower() in _ALSO_VERBS:
        is_modified = not before or before in _DETERMINERS | _PREPOSITIONS or "adj" in categories_of(before)
        return is_modified == (change.lemma.lower() in ("life", "leaf"))
    return True


def _is_verb(change: _Change, before: str) -> bool:
    """Decide whether a form can only be that of the term as a verb: "deployed", but not "building"."""
    lemma = change.lemma.lower()
    if change.is_phrasal_verb:
        return before not in _DETERMINERS or not change.ends_in_s
    is_plain_verb = len(lemma) >= _SHORTEST_PLAIN_VERB and categories_of(lemma).keys() == {"v"}
    return (
        change.is_whole_term and is_plain_verb and not categories_of(change.form.lower()).keys() & {"n", "v"}
    )


def _is_name(change: _Change, text: str, span: Span) -> bool:
    """Decide whether a capitalised plural is a name or a part of one, as in "the United States"."""
    if not change.form.istitle():
        return False
    before, after = _word_before(text, span), _WORD_AFTER.match(text, span.end, span.end + _NEARBY)
    if change.form in _NAMES:
        return bool(before) or not after or after[1] not in ("are", "were", "have")
    nearby = text[max(0, span.start - _NEARBY) : span.end + _NEARBY]
    if not before.istitle() or not _SMALL_CONTENT_WORD.search(nearby):
        return False
    # The first word of a sentence has its capital for another reason.
    return bool(_word_before(text, Span(text.rindex(before, 0, span.start), span.start)))


def _word_before(text: str, span: Span) -> str:
    found = _WORD_BEFORE.search(text, max(0, span.start - _NEARBY), span.start)
    return found[1] if found else ""
