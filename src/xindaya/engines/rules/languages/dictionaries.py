"""CC-CEDICT as the rules' dictionary, both ways, with its notes and cross-references turned into senses."""

import math
import re
from collections.abc import Iterator, Sequence

from xindaya.core.disk_cache import cached_table
from xindaya.engines.rules.languages.base import Dictionary, Gloss
from xindaya.engines.rules.languages.chinese_names import is_foreign_name, is_surname, romanised, surname_of
from xindaya.text import cedict
from xindaya.text.cedict import POINTER, heads_of, readings_of
from xindaya.text.chinese_words import segmenter
from xindaya.text.english_words import categories_of, lemmas_by_form
from xindaya.text.words import HAN_RUN

_FILLER = re.compile(
    r"^(?:fig\.|lit\.|esp\.|also) |\b(?:sb|sth)(?:'s)?(?: or (?:sb|sth))?(?!\w)|\betc\b\.?|[!?\"]|\.\.\."
)
_PLAIN = re.compile(r"[A-Za-z0-9À-ɏ][A-Za-z0-9À-ɏ'.& -]*")
_NOTE = re.compile(
    r"classifier|abbr|(?:\w+ )*(?:particle|suffix|prefix|radical)\b|same as|also (?:written|called)|Kangxi"
)
_UNUSUAL = re.compile(
    r"\((?:old|archaic|literary|dialect|classical|slang|Tw|Cantonese|Internet slang|Buddhism)|^lit\."
)
_A_LIFE = re.compile(r"\((?:c\. )?\d{3,4}(?: BC)?-|\(name\)|\(surname\)")
_A_PLACE = re.compile(
    r"\b(?:[Cc]ity|[Cc]ounty|[Pp]rovince|capital|[Dd]istrict|state|town|country|[Ii]slands?)\b"
)
_ARTICLE = re.compile(r"^(?:an?|[Tt]he) ")
_WHERE_OR_WHOSE = re.compile(r" (?:in|by) .*")
_OR = re.compile(r" or \w+")
_PREPOSITIONS = frozenset("in at on by with without from for as under after before".split())
_MAX_EN_SENSES = 6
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
_POS_TAGS = {"n": "nts", "v": "v", "adj": "abz", "adv": "dc", "name": "n"}
"""The first letters of the segmenter's part-of-speech tags, for each category."""
_CATEGORIES = {start: one for one, starts in _POS_TAGS.items() if one != "name" for start in starts}
_MIN_COMMONNESS_OF_A_PHRASE = 3.5
_MAX_CANDIDATES, _MAX_ZH_SENSES = 10, 5


class ChineseToEnglish(Dictionary):
    """CC-CEDICT's senses of a word, by category. A word that it lacks is taken for a name, in pinyin."""

    def glosses(self, lemma: str) -> Sequence[Gloss]:
        if not HAN_RUN.fullmatch(lemma):
            return ()
        tag = segmenter().tag(lemma, False)[0][1]
        is_name = tag[:2] in ("nr", "ns", "nt")
        usual = "n" if tag == "vn" else "name" if is_name else _CATEGORIES.get(tag[0], "")
        by_category: dict[str, list[str]] = {}
        features = ""
        for _, category, text in sorted(senses(lemma, usual)):
            category, dot, rest = category.partition(".")
            features = features or dot + rest
            by_category.setdefault(category, []).append(text)
        spelt = []
        if (is_surname(lemma) and "name" not in by_category) or not by_category:
            is_person = is_surname(lemma) or surname_of(lemma) or is_foreign_name(lemma)
            spelt = [Gloss("name.person" if is_person else "name", [romanised(lemma)], "pinyin")]
        if len(lemma) == 1 and usual == "name":
            usual = "n"
        features = features or ".place" * (tag == "ns")
        return [
            Gloss(category + features * (category == "name"), list(dict.fromkeys(texts))[:_MAX_EN_SENSES])
            for category, texts in sorted(by_category.items(), key=lambda item: item[0] != usual)
        ] + spelt


def senses(word: str, usual: str = "", *, follow: bool = True) -> Iterator[tuple[float, str, str]]:
    """Yield the cost, the tags and the text of each English sense of a Chinese word. A low cost is likely.

    `usual` settles a category that the English leaves open, and `follow` takes in cross-references.
    """
    rank = 0.0
    for pinyin, written in readings_of(word):
        is_name = pinyin[:1].isupper()
        for sense in written:
            if follow and (pointer := POINTER.search(sense)):
                for cost, category, text in senses(pointer[1], usual, follow=False):
                    yield rank + cost + 3, category, text
            for head in heads_of(sense):
                text = " ".join(_FILLER.sub("", head).split())
                text = HAN_RUN.split(_WHERE_OR_WHOSE.sub("", text) if is_name else text)[0].strip()
                if not _PLAIN.fullmatch(text) or _NOTE.match(text):
                    continue
                is_verb = text.startswith("to ")
                category, text = _categorised(word, _OR.sub("", text), is_verb, is_name, sense, usual)
                words = text.split()
                is_rare = not is_name and not all(
                    categories_of(one) or one in lemmas_by_form() or len(one) < 4 for one in words
                )
                cost = rank + 1.2 * (len(words) - 1) * (not is_name)
                cost = cost + 4 * bool(_UNUSUAL.search(sense)) + 2 * is_rare
                yield cost + 3 * (is_name and usual != "name"), category, text
                rank += 1


def _categorised(
    word: str, text: str, is_verb: bool, is_name: bool, sense: str, usual: str
) -> tuple[str, str]:
    """Return the tags of an English sense, and its text without any "to" or article."""
    if is_verb:
        rest = text.removeprefix("to be ")
        if rest != text and " " not in rest and ("adj" in categories_of(rest) or rest.endswith("ed")):
            return "adj", rest
        return "v", text.removeprefix("to ")
    text = _ARTICLE.sub("", text)
    words = text.split()
    if text[0].isupper() and is_name and words[-1][0].isupper():
        if _A_LIFE.search(sense):
            # 奥巴马 is Obama, though its entry says Barack Obama.
            return "name.person", words[-1] if is_foreign_name(word) else text
        return "name.place" if _A_PLACE.search(sense) else "name", text
    if len(words) > 1 and words[0] in _PREPOSITIONS:
        return "adv", text
    possible = categories_of(words[-1]).keys() - {"v"}
    if "of" in words or (len(words) > 1 and "n" in possible and usual != "adj"):
        return "n", text
    if usual in possible:
        return usual, text
    if words[-1].endswith("ed") and "n" not in possible:
        return "adj", text
    likeliest = ("adj", "n", "adv") if any(categories_of(words[-1]).get("adj", ())) else ("n", "adj", "adv")
    return next((category for category in likeliest if category in possible), "n"), text


@cached_table(cedict.PACKAGE, cedict.__name__)
def _headwords() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for headword, entry in cedict.read_entries().items():
        for sense in _SHORT_SENSE.findall(entry):
            found.setdefault(sense, []).append(headword)
        if "-" in entry and (surname := _SURNAME.search(entry)):
            found.setdefault(surname[1], []).append(headword)
    return found


@cached_table(cedict.PACKAGE, cedict.__name__)
def _phrase_starts() -> dict[str, None]:
    return dict.fromkeys({sense.partition(" ")[0] for sense in _headwords() if " " in sense} - _NO_START)


class EnglishToChinese(Dictionary):
    """CC-CEDICT read backwards: the Chinese words that have an English word or phrase as a sense."""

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
        for commonness, headword in candidates[:_MAX_CANDIDATES]:
            if rest and lemma.islower() and commonness < _MIN_COMMONNESS_OF_A_PHRASE:
                break
            tag = segmenter().tag(headword, False)[0][1]
            usual = next(
                (one for one, starts in _POS_TAGS.items() if tag[0] in starts and one in possible), ""
            )
            if any(possible.get("adj", ())) and tag[0] not in _POS_TAGS["n"]:
                usual = "adj"
            for cost, tags, text in senses(headword, "name" if lemma[0].isupper() else usual, follow=False):
                category = tags.partition(".")[0]
                if text == lemma and (category in (*possible, "adj", "name") or rest or not is_known):
                    is_long = len(headword) > 3 and lemma.islower() and not rest
                    fit = 1.5 * (tag[0] in _POS_TAGS[category]) - 1.5 * is_long
                    fit += 3 * (category == "adj" and any(possible.get("adj", ())))
                    ranked.append((0.6 * cost - commonness - fit, tags, headword))
        by_category: dict[str, tuple[str, list[str]]] = {}
        for _, tags, headword in sorted(ranked):
            by_category.setdefault(tags.partition(".")[0], (tags, []))[1].append(headword)
        if rest and not (by_category.keys() & {"n", "name"} or rest[-1] in _PARTICLES):
            return ()
        return [
            Gloss(tags, list(dict.fromkeys(words))[:_MAX_ZH_SENSES]) for tags, words in by_category.values()
        ]

    def _derived(self, lemma: str) -> Sequence[Gloss]:
        """Look up a derived word by its stem. Chinese has one word for quick, quickly and quickness."""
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
    """Return a word's log frequency, less for one character, which is counted inside other words too."""
    return math.log(segmenter().suggest_freq(word) + 1) - 3.5 * (len(word) == 1)
