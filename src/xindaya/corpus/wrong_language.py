"""Detect a side of a pair that is plainly not in its language. Doubt keeps the pair."""

import regex

from xindaya.core.languages import base, script
from xindaya.text.detection import classifier, is_simplified_only
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import CJK, HAN, KANA, width

_SAMPLE_LENGTH = 1000
_RUN = regex.compile(rf"(?V1)[{CJK}]+|[[\p{{L}}\p{{M}}]--[{CJK}]]+")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
# The scripts of the writing systems that ISO 15924 has one code for, and Unicode has not.
_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hiragana Katakana", "Kore": "Hangul Han"}
# A tag that names no script leaves the script of these open.
_OF_SEVERAL_SCRIPTS = frozenset("az bs kk ks ku mn pa sd sr tt ug uz".split())
# The classifier cannot tell these apart in one sentence.
_KIN = [
    set(kin.split())
    for kin in ("bs hr sr", "da nb nn no", "id ms", "gl pt", "en pcm", "ar ary arz", "es ext an", "fil tl")
]

# Lengths are as `width` counts them, in Latin letters.
_SHORTEST_IN_ANOTHER_SCRIPT = 12
_SHORTEST_CLASSIFIED = 25
_FEWEST_WORDS_CLASSIFIED = 4
_SHARE_FAMILIAR, _MOST_FAMILIAR = 0.8, 200_000
_LEAD = 20.0
"""By how much, in nats, another language must be likelier."""


class LanguageCheck:
    """The language filter for one side of a corpus, which goes by script first and then by the classifier."""

    def __init__(self, language: str, *, quick: bool = False) -> None:
        """Prepare the check. A `quick` one passes a text whose words nearly all come from sound texts."""
        self._language = base(language)
        self._own_letters = None if language in _OF_SEVERAL_SCRIPTS else _letters_of(script(language))
        self._is_east_asian = script(language) in _SCRIPTS
        self._kin = next((kin for kin in _KIN if self._language in kin), {self._language})
        self._familiar = set[str]()
        self._most_familiar = _MOST_FAMILIAR * quick

    def is_wrong(self, text: str, other_side: str) -> bool:
        """Tell whether a text is in another language, leaving aside what it shares with the other side."""
        text = text[:_SAMPLE_LENGTH]
        # Nearly every text passes as it is, so the slower look at its own words comes second.
        return self._looks_wrong(text) and self._looks_wrong(_own_words(text, other_side))

    def _looks_wrong(self, text: str) -> bool:
        if self._own_letters is None:
            return self._is_outscored(text)
        own = "".join(self._own_letters.findall(text))
        if 2 * len(own) < len(text):
            letters = width("".join(_RUN.findall(text)))
            # Latin words are at home in every script, but not the other way round.
            is_latin = bool(self._own_letters.match("a"))
            if not own or (is_latin and 3 * len(own) < letters):
                return letters >= _SHORTEST_IN_ANOTHER_SCRIPT and (is_latin or _is_prose(text))
        if self._is_east_asian:
            return self._is_other_east_asian(text)
        return self._is_outscored(text)

    def _is_other_east_asian(self, text: str) -> bool:
        """Tell whether a Chinese, Japanese or Korean side is plainly in another of the three."""
        han = HAN.findall(text)
        if self._language == "ja":
            # A title may be all kanji, but not in forms that Japanese lacks.
            return not KANA.search(text) and sum(map(is_simplified_only, han)) >= max(1, len(han) / 20)
        if self._language == "ko":
            return len(han) >= 10 and not regex.search(r"\p{Hangul}", text)
        return len(_HIRAGANA.findall(text)) >= 2 and len(KANA.findall(text)) > len(han) / 5

    def _is_outscored(self, text: str) -> bool:
        """Tell whether the classifier finds another language far likelier."""
        words = text.split()
        if len(text) < _SHORTEST_CLASSIFIED or len(words) < _FEWEST_WORDS_CLASSIFIED:
            return False
        # Classifying takes longer than all the other checks together.
        if sum(map(self._familiar.__contains__, words)) >= _SHARE_FAMILIAR * len(words):
            return False
        if self._kin.isdisjoint(classifier().nb_classes) or classifier().classify(text)[0] in self._kin:
            self._familiar.update(words if len(self._familiar) < self._most_familiar else ())
            return False
        scores = dict(classifier().rank(text))
        own = max(score for code, score in scores.items() if code in self._kin)
        return bool(max(score for code, score in scores.items() if code != "zxx") - own > _LEAD)


def _own_words(text: str, other_side: str) -> str:
    """Return a text without code, addresses, and the names and terms that the other side has too."""
    other_side = other_side[: 2 * _SAMPLE_LENGTH].casefold()
    shared = set(_RUN.findall(other_side))
    runs = _RUN.findall(blanked(text, find_protected(text)))
    # No spaces set off a Chinese or Japanese term, so it may be anywhere in the other side.
    own = [run for run in runs if run.casefold() not in (other_side if HAN.search(run) else shared)]
    # Transliterated names are not shared, but have capitals. A sentence's other words tell its language.
    return " ".join(run for index, run in enumerate(own) if not index or not run.istitle())


def _is_prose(text: str) -> bool:
    """Tell whether a text is a sentence, and not just a term or two that are left in Latin letters."""
    words = _RUN.findall(text)
    return sum(word.islower() for word in words) >= 3 or not any(map(str.isascii, words))


def _letters_of(code: str | None) -> "regex.Pattern[str] | None":
    names = _SCRIPTS.get(code or "", code or "").split()
    try:
        return regex.compile("[" + "".join(rf"\p{{Script={name}}}" for name in names) + "]+")
    except regex.error:
        return None
