"""A language as Office wants it: with a region, and sorted into one of its three kinds of script."""

from typing import NamedTuple

import langcodes

from xindaya.core.languages import RIGHT_TO_LEFT, base, script

_COMPLEX = RIGHT_TO_LEFT | set(
    "Beng Deva Gujr Guru Khmr Knda Laoo Mlym Mymr Orya Sinh Taml Telu Thai Tibt".split()
)


class EastAsianFont(NamedTuple):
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
    tag: str
    font: EastAsianFont | None
    is_complex: bool
    is_right_to_left: bool


def locale_of(language: str, spelt: str | None = None) -> Locale:
    """`spelt` is the user's own tag for the language, which may name a region: `en-GB`."""
    letters = script(language) or ""
    region = langcodes.get(spelt or language).maximize().territory
    # Office knows zh-TW and sr-Latn-RS, but not zh-Hant-TW.
    own_script = None if base(language) == "zh" else langcodes.get(language).script
    tag = "-".join(filter(None, (base(language), own_script, region)))
    return Locale(tag, _FONTS.get(letters), letters in _COMPLEX, letters in RIGHT_TO_LEFT)
