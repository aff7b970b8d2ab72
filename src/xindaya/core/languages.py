"""Turn language codes and names, in any usual spelling, into BCP 47 tags.

`zh` is Simplified Chinese. `zh-Hant` is Traditional, and `zh-TW` and `zh-HK` add a region's usage.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import langcodes

from xindaya.core.errors import UsageError

# Spellings in wide use that are in no standard: other tools' codes, country codes and everyday names.
_CUSTOMARY = {
    "zh": "cn chs zh-chs zhs 汉语 漢語 华语 普通话 简体 简中 简体字 简体汉语 putonghua",
    "zh-Hant": "zt cht zh-cht zht 繁体 繁體 繁中 繁体字 繁體字 正體中文",
    "ja": "jp",
    "pt-BR": "pb",
}
_ALIASES = {alias: tag for tag, aliases in _CUSTOMARY.items() for alias in aliases.split()}
_QUALIFIERS = {
    "simplified": "Hans",
    "简体": "Hans",
    "簡體": "Hans",
    "traditional": "Hant",
    "繁体": "Hant",
    "繁體": "Hant",
}
# The members that NLLB lists for a macrolanguage, where CLDR takes another for it, or none. Central Kurdish
# and South Azerbaijani serve only for the Arabic script.
_MACROLANGUAGES = {"azb": "az", "ckb": "ku", "fuv": "ff", "nb": "no", "pbt": "ps", "quy": "qu", "taq": "tmh"}
_IN_ARABIC_SCRIPT = frozenset({"acm", "acq", "ajp", "azb", "pbt"})
_UNSPACED = frozenset({"zh", "yue", "lzh", "wuu", "ja"})
RIGHT_TO_LEFT = frozenset({"Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"})
"""The scripts that are written from right to left."""
_LONGEST_SPELLING = 80

Tags = tuple[str | None, str | None]
"""The source and the target as `tag_as_given` spells them. Each is None if the user did not give it."""


def parse_language(spelling: str) -> str:
    """Return the tag for a code or a name, such as `zh_CN`, `zho` or `英语`, or raise a UsageError."""
    tag = find_language(spelling)
    if tag is None:
        nearest = ", ".join(describe(tag) for tag in _nearest(spelling[:_LONGEST_SPELLING]))
        remedy = f"Did you mean {nearest}?" if nearest else "Give a code such as zh or en, or a name."
        raise UsageError(f"Unknown language {spelling[:_LONGEST_SPELLING]!r}. {remedy}")
    return tag


def tag_as_given(spelling: str) -> str:
    """Return the tag that labels a new file: a code as the user gave it, and for a name, its usual tag.

    `zh_cn` gives `zh-CN`, where `parse_language` gives `zh`. Other programs match on the whole tag.
    """
    parsed, code = parse_language(spelling), _code_in(_folded(spelling))
    if code in _ALIASES or not find_code(code):
        return parsed
    # BCP 47 has no three-letter code for a language that has one of two.
    if len(base(code)) == 2:
        return langcodes.get(code, normalize=False).to_tag()
    return langcodes.standardize_tag(code, macro=True)


def same_language(spelling: str, among: Sequence[str]) -> str | None:
    """Return the one of some spellings that has the same tag, or else the first of the same language.

    `zh_sg` finds `zh-SG` if that is there, and otherwise `zh-CN`, since the two are translated alike.
    """
    if not (language := find_language(spelling)):
        return None
    alike = [one for one in among if find_language(one) == language]
    return min(alike, key=lambda one: tag_as_given(one) != tag_as_given(spelling), default=None)


def tags_as_given(source: str | None, target: str | None) -> Tags:
    """Return `tag_as_given` of each language of a pair that was given."""
    return tag_as_given(source) if source else None, tag_as_given(target) if target else None


def _folded(spelling: str) -> str:
    return unicodedata.normalize("NFKC", spelling).strip().lower()


def _code_in(spelling: str) -> str:
    """Drop the encoding or the modifier that a POSIX locale carries: en_US.UTF-8, de_DE@euro."""
    return re.split(r"[.@]", spelling)[0].replace("_", "-")


@lru_cache(maxsize=2048)
def find_language(spelling: str) -> str | None:
    """Return the tag for a code or a name, or None if the spelling is unknown."""
    spelling = _folded(spelling)
    if not spelling or len(spelling) > _LONGEST_SPELLING:
        return None
    code = _code_in(spelling)
    return _ALIASES.get(code) or find_code(code) or _find_name(spelling)


@lru_cache(maxsize=2048)
def find_code(code: str) -> str | None:
    """Return the tag for a standard code, or None. Names are not tried."""
    try:
        language = langcodes.get(langcodes.standardize_tag(code, macro=True))
    except ValueError:
        return None
    if not language.language or not language.is_valid():
        return None
    full = language.maximize()
    if language.language == "zh":
        if full.script != "Hant":
            return "zh" if full.script == "Hans" else f"zh-{full.script}"
        return {"TW": "zh-TW", "HK": "zh-HK", "MO": "zh-HK"}.get(language.territory or "", "zh-Hant")
    # A script is named only where it is not the usual one. Korean's usual one is Hangul with Han.
    is_usual = language.script == script(language.language) or language.script == "Hang"
    return "-".join(
        filter(None, (language.language, None if is_usual else language.script, language.territory))
    )


def _find_name(name: str) -> str | None:
    # "Chinese (Simplified)", "English (US)" and "Portuguese, Brazil" are a name and a qualifier.
    name, qualifier = _split_qualifier(name)
    code = _code_for_name("language", name)
    if code and qualifier:
        subtag = (
            _QUALIFIERS.get(qualifier)
            or _code_for_name("territory", qualifier)
            or _code_for_name("script", qualifier)
        )
        code = f"{code}-{subtag or qualifier}"
    return find_code(code) if code else None


def _split_qualifier(name: str) -> tuple[str, str]:
    for qualifier in _QUALIFIERS:
        if qualifier in name:
            return name.replace(qualifier, "").strip(" ()-_,"), qualifier
    name, _, qualifier = name.replace(",", "(").partition("(")
    return name.strip(), qualifier.strip(" )")


def _code_for_name(kind: str, name: str) -> str | None:
    try:
        return str(langcodes.Language.find_name(kind, name)).removeprefix("und-")
    except LookupError:
        return None


def _nearest(spelling: str) -> list[str]:
    from language_data.population_data import LANGUAGE_SPEAKING_POPULATION as SPEAKERS

    known = {}
    for tag in (tag for tag, speakers in SPEAKERS.items() if "-" not in tag and speakers > 300_000):
        language = langcodes.get(tag)
        for name in (language.display_name("zh"), language.autonym(), language.display_name(), tag):
            known[name.lower()] = tag
    names = difflib.get_close_matches(spelling.lower(), known, n=5, cutoff=0.6)
    return list(dict.fromkeys(known[name] for name in names))[:3]


def english_name(tag: str) -> str:
    """Return a language's name in English."""
    return langcodes.get(tag).display_name()


def chinese_name(tag: str) -> str:
    """Return a language's name in Chinese."""
    return langcodes.get(tag).display_name("zh")


def describe(tag: str) -> str:
    """Return a language as messages show it: `German (de)`."""
    return f"{english_name(tag)} ({tag})"


def base(tag: str) -> str:
    """Return the language subtag, without the script and the region."""
    return tag.partition("-")[0]


def is_unspaced(tag: str) -> bool:
    """Return whether the language's sentences follow each other with no space."""
    return base(tag) in _UNSPACED


@cache
def script(tag: str) -> str | None:
    """Return the ISO 15924 code of the script that a language is most likely written in."""
    return langcodes.get(tag).maximize().script


def closest(wanted: str, offered: Iterable[str]) -> str | None:
    """Return the offered tag that can serve for `wanted`, if any.

    Regions may differ, and a macrolanguage goes with the member that models list for it. Scripts may not
    differ, except between the two of Chinese, which the pipeline converts.
    """

    def serves(tag: str) -> bool:
        scripts = {_written_in(tag), _written_in(wanted)}
        return _family(tag) == _family(wanted) and (len(scripts) == 1 or scripts == {"Hans", "Hant"})

    def distance(tag: str) -> tuple[bool, bool, bool, int]:
        return tag != wanted, base(tag) != base(wanted), script(tag) != script(wanted), len(tag)

    return min(filter(serves, offered), key=distance, default=None)


def _family(tag: str) -> str:
    return _MACROLANGUAGES.get(base(tag), base(tag))


@cache
def _written_in(tag: str) -> str | None:
    """Return the tag's script. langcodes says Latin for a language of which it knows none."""
    return langcodes.get(tag).script or ("Arab" if base(tag) in _IN_ARABIC_SCRIPT else script(tag))
