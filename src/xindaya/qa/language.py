"""Notice a translation that is in another language than the target."""

from collections.abc import Collection, Iterable
from functools import cache

import regex

from xindaya.core.languages import base, english_name, find_code, script
from xindaya.text.detection import classifier, detect_language
from xindaya.text.words import LETTER, WORD

_EAST_ASIAN = {"zh": r"\p{Han}", "ja": r"[\p{Han}\p{Hiragana}\p{Katakana}]", "ko": r"\p{Hangul}"}
_NAME = regex.compile(r"(?<=\S )\p{Lu}\S*(?: \p{Lu}\S*)+")
_FEWEST_WORDS = 3
# The margins, in nats, by which the classifier must prefer another language to the target. A good translation
# may keep some words of its source, so that language needs the widest.
_MARGIN_OF_SUSPECT, _MARGIN_OF_ANY, _MARGIN_OF_SOURCE = 8.0, 20.0, 24.0


def other_language(text: str, source: str, target_language: str) -> str | None:
    """Return the English name of the language that `text` is plainly in, if that is not the target.

    Any language is considered. Names, and words copied from the `source` text, count for none.
    """
    target = base(target_language)
    own = _letters_of(target_language)
    words = [word for word in WORD.findall(text) if word.isalpha()]
    foreign = [word for word in words if not own.search(word)]
    added = _count_lower_case(word for word in foreign if word not in source)
    if len(foreign) == len(words):
        is_plain = max(added, _count_lower_case(WORD.findall(source))) >= _FEWEST_WORDS
        found = detect_language(text) if is_plain else None
    elif added > max(_FEWEST_WORDS, len(words) - len(foreign)):
        found = detect_language(" ".join(foreign))
    elif target in _EAST_ASIAN or _count_lower_case(words) < _FEWEST_WORDS:
        found = None
    else:
        best, margin = _likeliest(text, target)
        found = best if margin > _MARGIN_OF_ANY else None
    return english_name(base(found)) if found and base(found) != target else None


def suspected_language(text: str, suspects: Collection[str], source: str, target: str) -> str | None:
    """Return the English name of the language, among `suspects` and `source`, that `text` is plainly in.

    A multilingual model strays only into the languages that it knows, so a narrower margin is enough.
    """
    if not suspects or len(WORD.findall(text)) < _FEWEST_WORDS:
        return None
    best, margin = _likeliest(_NAME.sub(" ", text), base(target), {*suspects, base(source)})
    needed = _MARGIN_OF_SOURCE if best == base(source) else _MARGIN_OF_SUSPECT
    return english_name(best) if margin > needed else None


def _likeliest(text: str, target: str, among: Collection[str] | None = None) -> tuple[str, float]:
    """Return the likeliest language and its lead over the target, which is 0 if the target is unknown."""
    scores = {_language_of(code): score for code, score in reversed(classifier().rank(text))}
    best = max((one for one in scores if among is None or one in among), key=scores.__getitem__, default="")
    return best, scores[best] - scores[target] if best and target in scores else 0.0


@cache
def _language_of(classifier_code: str) -> str:
    return base(find_code(classifier_code) or "")


@cache
def _letters_of(language: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(_EAST_ASIAN.get(base(language)) or rf"\p{{Script={script(language)}}}")
    except regex.error:
        # Some script codes name a mixture of scripts, which is not a Unicode property.
        return LETTER


def _count_lower_case(words: Iterable[str]) -> int:
    return sum(word.isalpha() and not word[0].isupper() for word in words)
