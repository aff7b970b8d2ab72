"""CC-CEDICT read backwards: the Chinese words that have an English word or phrase as a sense."""

import math
import re
from collections.abc import Sequence

from xindaya.core.disk_cache import prepared_table
from xindaya.engines.rules.languages.base import Gloss
from xindaya.engines.rules.languages.from_chinese import senses
from xindaya.text import cedict
from xindaya.text.chinese_words import segmenter
from xindaya.text.english_words import categories_of, lemmas_by_form

_SHORT_SENSE = re.compile(
    r"(?:/|; )(?:\([^)/]*\) )?(?:to be |to |an? |the )?"
    r"([A-Za-z][A-Za-z'-]*(?: [A-Za-z][A-Za-z'-]*){0,2})(?=[/;,]| \()"
)
_SURNAME = re.compile(r" ([A-Z][a-z]+) \(\d{4}-")
_NO_START = frozenset(
    "a an the to of in on at by for with from as and or not no be is are it i you he she we they this "
    "that one all I can good long old young pretty other better even have do make get go come very so what "
    "years how who there his her my your out up more most some any".split()
)
_PARTICLES = frozenset("up down out off away back over".split())
_TAGGED = {"n": "nts", "v": "v", "adj": "abz", "adv": "dc", "name": "n"}
_LEAST_COMMONNESS_OF_A_PHRASE = 3.5
_MOST_CANDIDATES, _MOST_SENSES = 10, 5


@prepared_table(cedict.PACKAGE, cedict.__name__)
def _headwords() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for headword, entry in cedict.read_entries().items():
        for sense in _SHORT_SENSE.findall(entry):
            found.setdefault(sense, []).append(headword)
        if "-" in entry and (surname := _SURNAME.search(entry)):
            found.setdefault(surname[1], []).append(headword)
    return found


@prepared_table(cedict.PACKAGE, cedict.__name__)
def _phrase_starts() -> dict[str, None]:
    return dict.fromkeys({sense.partition(" ")[0] for sense in _headwords() if " " in sense} - _NO_START)


class EnglishToChinese:
    def starts_phrase(self, word: str) -> bool:
        return word in _phrase_starts()

    def glosses(self, lemma: str) -> Sequence[Gloss]:
        return self._listed(lemma) or self._derived(lemma)

    def _listed(self, lemma: str) -> Sequence[Gloss]:
        if not (headwords := _headwords().get(lemma)):
            return ()
        first, *rest = lemma.split()
        possible = categories_of(lemma.rpartition(" ")[2])
        is_compound = "n" in possible and all(map(categories_of, lemma.lower().split())) and "to" not in rest
        is_phrase = rest and (rest[-1] in _PARTICLES or (is_compound and rest[-1] not in _NO_START))
        if rest and not lemma.istitle() and (first in _NO_START or not is_phrase):
            return ()
        is_known = possible or lemma in lemmas_by_form()
        ranked: list[tuple[float, str, str]] = []
        candidates = sorted(((_commonness(word), word) for word in set(headwords)), reverse=True)
        for commonness, headword in candidates[:_MOST_CANDIDATES]:
            if rest and lemma.islower() and commonness < _LEAST_COMMONNESS_OF_A_PHRASE:
                break
            tag = segmenter().tag(headword, False)[0][1]
            usual = next((one for one, starts in _TAGGED.items() if tag[0] in starts and one in possible), "")
            if any(possible.get("adj", ())) and tag[0] not in _TAGGED["n"]:
                usual = "adj"
            for cost, tags, text in senses(headword, "name" if lemma[0].isupper() else usual, follow=False):
                category = tags.partition(".")[0]
                if text == lemma and (category in (*possible, "adj", "name") or rest or not is_known):
                    fit = 1.5 * (tag[0] in _TAGGED[category]) - 1.5 * (
                        len(headword) > 3 and lemma.islower() and not rest
                    )
                    fit += 3 * (category == "adj" and any(possible.get("adj", ())))
                    ranked.append((0.6 * cost - commonness - fit, tags, headword))
        by_category: dict[str, tuple[str, list[str]]] = {}
        for _, tags, headword in sorted(ranked):
            by_category.setdefault(tags.partition(".")[0], (tags, []))[1].append(headword)
        if rest and not (by_category.keys() & {"n", "name"} or rest[-1] in _PARTICLES):
            return ()
        return [
            Gloss(tags, list(dict.fromkeys(words))[:_MOST_SENSES]) for tags, words in by_category.values()
        ]

    def _derived(self, lemma: str) -> Sequence[Gloss]:
        """Chinese has one word for a family such as quick, quickly and quickness."""
        for ending, stem_ending, category in _DERIVATIONS if " " not in lemma else ():
            stem = lemma.removesuffix(ending) + stem_ending
            fits = lemma.endswith(ending) and lemma.islower() != (category == "name") and len(stem) > 3
            if fits and (found := self._listed(stem)):
                suffix = "者" if ending in ("er", "or") else ""
                return [Gloss(category, [sense + suffix for sense in found[0].senses])]
        return ()


_DERIVATIONS = [
    (ending, stem_ending.strip("-"), category)
    for category, pairs in {
        "adv": "ily:y ally:- ly:- ly:le",
        "n": "iness:y ness:- ment:- ation:e ation:- ion:e ion:- ity:- ity:e er:- er:e or:- or:e our:or re:er",
        "adj": "ical:y al:- al:e ic:y ic:- ive:e ive:- able:- able:e ful:- ous:- y:-",
        "v": "ise:ize",
        "name": "ian:y ian:- an:- n:- ese:- i:-",
    }.items()
    for ending, stem_ending in (pair.split(":") for pair in pairs.split())
]


def _commonness(word: str) -> float:
    """A single character is common as a part of other words, more than by itself."""
    return math.log(segmenter().suggest_freq(word) + 1) - 3.5 * (len(word) == 1)
