"""Back-off for out-of-vocabulary (OOV) words: their senses in CC-CEDICT, or else their pinyin."""

import re
from typing import Literal, NamedTuple

from anyascii import anyascii

from xindaya.core.languages import base, script
from xindaya.text.cedict import chinese_for, english_for
from xindaya.text.chinese import converter
from xindaya.text.chinese_words import name_parts
from xindaya.text.tokens import Tokenizer
from xindaya.text.words import HAN_RUN

_MOST_SENSES = 8
_ENDINGS = {"ies": "y", "ied": "y", "s": "", "es": "", "d": "", "ed": "", "ing": "", "ly": ""}
_LOWER_CASE = re.compile("[a-z][a-z-]{2,}")
_WIDE_MARKS = dict(
    zip("，。、；：？！（）【】《》〈〉「」『』“”‘’～", ",.,;:?!()[]" + '"' * 10 + "''~", strict=True)
)


class ExtraOption(NamedTuple):
    """A translation option that is not in the phrase table. `rank` orders a dictionary's senses."""

    kind: Literal["constraint", "dictionary", "unknown", "unreachable"]
    words: tuple[str, ...]
    rank: int = 0


class OovBackoff:
    """A source of translations for words that the phrase table lacks, in one pair of languages."""

    def __init__(self, source: str, target: str) -> None:
        self._pair = base(source), base(target)
        self._tokenizer = Tokenizer(target)
        self._is_traditional = script(source) == "Hant" or script(target) == "Hant"
        self.romanizes = base(source) == "zh" and base(target) not in ("zh", "yue", "lzh", "wuu", "ja", "ko")
        """Whether Chinese characters would be out of place in the target."""

    def senses(self, word: str) -> tuple[ExtraOption, ...]:
        """Return a word's first senses in CC-CEDICT, if the pair is Chinese and English."""
        glosses = []
        if self._pair == ("zh", "en") and HAN_RUN.search(word):
            glosses = english_for(converter("t2s")(word) if self._is_traditional else word)
        elif self._pair == ("en", "zh") and _LOWER_CASE.fullmatch(word.lower()):
            glosses = next(filter(None, map(chinese_for, _stems(word.lower()))), [])
            glosses = list(map(converter("s2tw"), glosses)) if self._is_traditional else glosses
        return tuple(
            ExtraOption("dictionary", tuple(self._tokenizer.words(gloss)), rank)
            for rank, gloss in enumerate(glosses[:_MOST_SENSES])
        )

    def name(self, word: str) -> tuple[ExtraOption, ...]:
        """Return a Chinese name in pinyin, since what its characters mean is beside the point."""
        parts = name_parts(word) if self.romanizes and HAN_RUN.fullmatch(word) else []
        return (ExtraOption("unknown", tuple(map(self.written, parts))),) if parts else ()

    def written(self, word: str) -> str:
        """Return the word itself, transliterated if its script is out of place in the target."""
        if not self.romanizes or word.isascii():
            return word
        return _WIDE_MARKS.get(word) or HAN_RUN.sub(lambda run: anyascii(run[0]).capitalize() or "?", word)


def _stems(word: str) -> list[str]:
    """Return an English word and the forms that it may be inflected from."""
    stems = [
        word[: -len(ending)] + restored for ending, restored in _ENDINGS.items() if word.endswith(ending)
    ]
    # making, running, stopped
    return [word, *stems, *(stem + "e" for stem in stems), *(s[:-1] for s in stems if s[-1:] == s[-2:-1])]
