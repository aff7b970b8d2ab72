"""Languages in Office files: the target's locale and font, and runs that are in a third language."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import langcodes
import regex

from xindaya.core.languages import RIGHT_TO_LEFT, base, find_code, script
from xindaya.formats.documents.base import DocumentInput
from xindaya.text.detection import detect_language
from xindaya.text.words import HAN, LETTER

_COMPLEX = RIGHT_TO_LEFT | set(
    "Beng Deva Gujr Guru Khmr Knda Laoo Mlym Mymr Orya Sinh Taml Telu Thai Tibt".split()
)
_LATIN_WORD = regex.compile(r"\p{Latin}+")
_FEWEST_LATIN_WORDS = 3
"""Fewer words than this do not show their language."""


class EastAsianFont(NamedTuple):
    """A font that every Office has for an East Asian script."""

    name: str
    charset: str
    """Windows's number for the character set, in hexadecimal as in Word's table of fonts."""


_FONTS = {
    "Hans": EastAsianFont("SimSun", "86"),
    "Hant": EastAsianFont("PMingLiU", "88"),
    "Jpan": EastAsianFont("MS Mincho", "80"),
    "Kore": EastAsianFont("Malgun Gothic", "81"),
}


class Locale(NamedTuple):
    """A language as Office wants it: with a region, and classed as Latin, East Asian or complex script."""

    tag: str
    font: EastAsianFont | None
    """The default font, which only an East Asian language has."""
    is_complex: bool
    is_right_to_left: bool


def locale_of(language: str, spelt: str | None = None) -> Locale:
    """Return the locale of a language. `spelt` is the user's own tag, which may name a region: `en-GB`."""
    letters = script(language) or ""
    region = langcodes.get(spelt or language).maximize().territory
    # Office knows zh-TW and sr-Latn-RS, but not zh-Hant-TW.
    own_script = None if base(language) == "zh" else langcodes.get(language).script
    tag = "-".join(filter(None, (base(language), own_script, region)))
    return Locale(tag, _FONTS.get(letters), letters in _COMPLEX, letters in RIGHT_TO_LEFT)


class ThirdLanguages:
    """A detector of runs that are in neither the source nor the target language, and so stay as they are.

    Office tags runs by the keyboard that was active, or by the template, so a tag counts only if the text
    agrees. `texts` gives the document's paragraphs, which show the source if the user named none.
    """

    def __init__(self, request: DocumentInput, texts: Callable[[], Iterable[str]]) -> None:
        self._request, self._texts = request, texts

    @cached_property
    def _source(self) -> str | None:
        source = self._request.source or detect_language("\n".join(self._texts()))
        return source and base(source)

    def is_third(self, text: str, tags: Sequence[str]) -> bool:
        """Tell whether one of a run's language tags names a third language, and its text agrees."""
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
    """Tell whether a character is in common use in China or Taiwan, as Japan's 駅 is not."""
    return any(character.encode(encoding, "ignore") for encoding in ("gb2312", "big5"))
