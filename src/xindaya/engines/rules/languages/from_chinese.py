"""CC-CEDICT's notes and cross-references, turned into English senses by category."""

import re
from collections.abc import Iterator, Sequence

from xindaya.engines.rules.languages.base import Gloss
from xindaya.engines.rules.languages.chinese_names import is_foreign_name, is_surname, romanised, surname_of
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
_TAGGED = {"v": "v", "a": "adj", "b": "adj", "z": "adj", "d": "adv", "c": "adv", "n": "n", "t": "n", "s": "n"}
_MOST_SENSES = 6


class ChineseToEnglish:
    def starts_phrase(self, word: str) -> bool:
        return False

    def glosses(self, lemma: str) -> Sequence[Gloss]:
        if not HAN_RUN.fullmatch(lemma):
            return ()
        tag = segmenter().tag(lemma, False)[0][1]
        usual = "n" if tag == "vn" else "name" if tag[:2] in ("nr", "ns", "nt") else _TAGGED.get(tag[0], "")
        by_category: dict[str, list[str]] = {}
        features = ""
        for _, category, text in sorted(senses(lemma, usual)):
            category, dot, rest = category.partition(".")
            features = features or dot + rest
            by_category.setdefault(category, []).append(text)
        if (is_surname(lemma) and "name" not in by_category) or not by_category:
            is_person = is_surname(lemma) or surname_of(lemma) or is_foreign_name(lemma)
            spelt = [Gloss("name.person" if is_person else "name", [romanised(lemma)], "pinyin")]
        else:
            spelt = []
        if len(lemma) == 1 and usual == "name":
            usual = "n"
        features = features or ".place" * (tag == "ns")
        return [
            Gloss(category + features * (category == "name"), list(dict.fromkeys(texts))[:_MOST_SENSES])
            for category, texts in sorted(by_category.items(), key=lambda item: item[0] != usual)
        ] + spelt


def senses(word: str, usual: str = "", *, follow: bool = True) -> Iterator[tuple[float, str, str]]:
    """Each with how unlikely it is, and its tags. `usual` settles a category that English leaves open."""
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
                cost = (
                    rank
                    + 1.2 * (len(words) - 1) * (not is_name)
                    + 4 * bool(_UNUSUAL.search(sense))
                    + 2 * is_rare
                )
                yield cost + 3 * (is_name and usual != "name"), category, text
                rank += 1


def _categorised(
    word: str, text: str, is_verb: bool, is_name: bool, sense: str, usual: str
) -> tuple[str, str]:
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
