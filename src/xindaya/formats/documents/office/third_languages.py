"""Tell whether a run is in a third language, which is neither the source nor the target.

Office tags runs by the keyboard that was active, or by the template, so a tag counts only if the text agrees.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

import regex

from xindaya.core.languages import base, find_code
from xindaya.formats.documents.base import Request
from xindaya.text.detection import detect_language
from xindaya.text.words import HAN, LETTER

_LATIN_WORD = regex.compile(r"\p{Latin}+")
_FEWEST_LATIN_WORDS = 3
"""Fewer do not show their language."""


class ThirdLanguages:
    def __init__(self, request: Request, texts: Callable[[], Iterable[str]]) -> None:
        """`texts` gives the document's paragraphs, which show the source if the user named none."""
        self._request, self._texts = request, texts

    @cached_property
    def _source(self) -> str | None:
        source = self._request.source or detect_language("\n".join(self._texts()))
        return source and base(source)

    def is_third(self, text: str, tags: Sequence[str]) -> bool:
        target = self._request.target and base(self._request.target)
        named = {_language(tag) for tag in tags} - {None, target}
        if not target or not named or not (letters := LETTER.findall(text)):
            return False
        if self._source in (None, target) or not (named := named - {self._source}):
            return False
        if len(HAN.findall(text)) == len(letters) and "ja" in named:
            return self._source != "zh" or not all(map(_is_chinese, letters))
        words = _LATIN_WORD.findall(text)
        if len(words) < _FEWEST_LATIN_WORDS and 2 * sum(map(len, words)) > len(letters):
            return False
        found = detect_language(text, [self._source or ""])
        return found is not None and base(found) in named


@lru_cache(maxsize=256)
def _language(tag: str) -> str | None:
    code = find_code(tag)
    return code and base(code)


def _is_chinese(character: str) -> bool:
    """Whether a character is in common use in China or Taiwan, as Japan's 駅 is not."""
    return any(character.encode(encoding, "ignore") for encoding in ("gb2312", "big5"))
