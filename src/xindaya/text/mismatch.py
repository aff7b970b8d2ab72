"""Tell whether a whole text is plainly not in the language that was given for it. Doubt trusts the user."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from xindaya.core.languages import base, script
from xindaya.text.detection import COMMON, classifier, count_languages
from xindaya.text.own_words import COMMON_ENGLISH, EAST_ASIAN, OwnWords
from xindaya.text.words import WORD

_EAST_ASIAN_SCRIPTS = ("Hans", "Hant", "Jpan", "Kore")
_RECOGNISED = COMMON | {"zh", "ja", "ko"}
"""Lists of names and codes pass for rarer languages, so only these may contradict the user."""
# The classifier confuses these, or a user may choose one's model for another on purpose.
_CLOSE = [
    set(family.split())
    for family in (
        "zh yue lzh wuu nan hak",
        "es pt gl ca an ast ext oc",
        "it ca co la lij lmo nap sc scn vec",
        "fr gcf gcr ht oc wa",
        "de gsw lb nds",
        "nl af fy li",
        "id ms ace jv su",
        "ru uk be bg mk sr",
        "pl cs sk szl",
        "tr az crh tk",
        "ar ary arz",
        "hi mr ne sa",
        "en pcm sco",
    )
]
# A script shows in a few words, where a language takes a paragraph.
_FEWEST_WORDS, _FEWEST_IN_ONE_SCRIPT = 3, 40
# A line of Latin letters may be a product's name in any language.
_CERTAIN_FROM, _CERTAIN_OF_EAST_ASIAN_FROM = 15, 8
_FEWEST_DISTINCT = 8
"""A column that says "No" a thousand times is no more evidence than one "No"."""
_LEAST_OTHER_SHARE, _MOST_OWN_SHARE = 0.6, 0.1
_SHARE_OF_COMMON_ENGLISH = 0.12


class Mismatch(NamedTuple):
    language: str
    """What most of the text is in."""
    is_certain: bool
    """The text is long enough to tell by, and next to none of it is in the given language."""


def find_mismatch(sample: Sequence[OwnWords], given: str) -> Mismatch | None:
    """Return the language that most of a sample is in, if it cannot be the given one."""
    counts = _count(sample, given)
    close = {base(given)}.union(*(family for family in _CLOSE if base(given) in family))
    for found, words in counts.most_common(1):
        if base(found) in close or base(found) not in _RECOGNISED:
            return None
        differs_in_script = _is_east_asian(found) != _is_east_asian(given)
        is_varied = _count_distinct_words(sample) >= _FEWEST_DISTINCT
        fewest = _FEWEST_WORDS if differs_in_script else _FEWEST_IN_ONE_SCRIPT
        if not (differs_in_script or is_varied):
            return None
        if words < max(fewest, _LEAST_OTHER_SHARE * counts.total()):
            return None
        if not (differs_in_script or _is_east_asian(given) or base(given) in classifier().nb_classes):
            return None
        own = sum(count for language, count in counts.items() if base(language) in close)
        certain_from = _CERTAIN_OF_EAST_ASIAN_FROM if _is_east_asian(found) else _CERTAIN_FROM
        is_certain = is_varied and words >= certain_from and own < _MOST_OWN_SHARE * counts.total()
        return Mismatch(found, is_certain)
    return None


def _count(sample: Sequence[OwnWords], given: str) -> Counter[str]:
    """Count the languages, but load the classifier only for a text that looks wrong without it."""
    size = sum(one.size for one in sample)
    east_asian = [one for one in sample if one.script == EAST_ASIAN]
    is_mostly_east_asian = 2 * sum(one.size for one in east_asian) >= size
    if _is_east_asian(given):
        return count_languages(east_asian if is_mostly_east_asian else sample, [given])
    english = sum(word.lower() in COMMON_ENGLISH for one in sample for word in one.plain)
    is_plain_english = base(given) == "en" and english >= _SHARE_OF_COMMON_ENGLISH * size
    if not is_mostly_east_asian and (size < _FEWEST_IN_ONE_SCRIPT or is_plain_english):
        return Counter()
    return count_languages(sample, [given])


def _count_distinct_words(sample: Sequence[OwnWords]) -> int:
    return len({word for one in sample for word in WORD.findall(one.text.lower())})


def _is_east_asian(language: str) -> bool:
    return script(language) in _EAST_ASIAN_SCRIPTS
