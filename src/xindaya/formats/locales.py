"""Spell a language as each platform does in the names of its files and folders, and read such names."""

import re
from functools import cache, lru_cache
from typing import Literal

import langcodes

from xindaya.core.languages import base, find_code

Platform = Literal["android", "apple", "chrome", "gettext", "java", "icu", "bcp47"]
"""`icu` is a tag with underscores, as Flutter and Symfony write it. Qt spells as Java does."""

LOCALE = r"(?:b\+)?[A-Za-z]{2,3}(?:[-_+][A-Za-z0-9]{2,4}){0,2}(?:@[a-z]{2,8})?"
"""A regular expression for the shape of a language's spelling on any platform."""
# Android looks resources up by the codes that ISO 639 withdrew in 1989.
_WITHDRAWN = {"he": "iw", "id": "in", "yi": "ji"}
_SYNONYMS = {**_WITHDRAWN, "nb": "no", "fil": "tl"}
_SYNONYMS |= {old: new for new, old in _SYNONYMS.items()}
_CUSTOMARY = {"zh-Hans-CN": ("cn", "chs", "zh-CHS", "zhs"), "zh-Hant-TW": ("tw", "cht", "zh-CHT", "zht")}
_MOST_SUBTAGS = 4
_MODIFIERS = {"Latn": "latin", "Cyrl": "cyrillic"}
# Most words of three letters, such as api, app and src, are the code of some language. So are these of two.
_SELDOM_LANGUAGES = frozenset(
    "aa ab ae an av ba bi ce ch cr cu cv ee ho ia ie ii ik io kg ki kv li lu na nd ng nr nv os pi rm rn sc "
    "sh so ss st to ts tw ty ve vo wa za".split()
)
_THREE_LETTERS = frozenset("ast ceb chr ckb dsb fil fur haw hsb kab kmr lzh mai nds sat szl yue zgh".split())


def spelling(tag: str, platform: Platform) -> str:
    """Return a BCP 47 tag as a platform wants it in a name: for `zh-CN`, `zh-rCN`, `zh-Hans` or `zh_CN`."""
    language, script, region = _subtags(tag)
    if platform == "android":
        return _android(_WITHDRAWN.get(language, language), script, region)
    if language == "zh" and platform not in ("bcp47", "icu") and (platform != "java" or script):
        _, script, region = _subtags(_in_full(tag))
        if platform == "apple":
            return "zh-HK" if region in ("HK", "MO") else f"zh-{script}"
        return f"zh_{region}"
    if platform == "gettext":
        return _gettext(language, script, region)
    return tag if platform in ("apple", "bcp47") else tag.replace("-", "_")


@cache
def spellings(tag: str) -> tuple[str, ...]:
    """Return the spellings of a language on all platforms, the closest to the tag first.

    A script or a region that goes without saying may be left out or added. So `de_DE` is `de`.
    """
    full = _in_full(tag)
    language, script, region = _subtags(full)
    shapes = [_subtags(tag)[1:], ("", region), (script, ""), (script, region), ("", "")]
    found = [tag]
    for code in filter(None, (language, _SYNONYMS.get(language))):
        for shape in shapes:
            # A plain `pt` is Brazil's in some projects, and Portugal's in others.
            is_ambiguous = language == "pt" and bool(shape[1]) != bool(_subtags(tag)[2])
            if _in_full(_joined("-", language, *shape)) == full and not is_ambiguous:
                found += [_joined(separator, code, *shape) for separator in "-_"]
                found += [_android(code, *shape), _joined("+", "b", code, *shape), _gettext(code, *shape)]
    return tuple(dict.fromkeys([*found, *_CUSTOMARY.get(full, ())]))


@lru_cache(maxsize=4096)
def tag_of(name: str) -> str | None:
    """Return the BCP 47 tag that a part of a name spells, or None unless it is likely to mean a language."""
    if not re.fullmatch(LOCALE, name):
        return None
    if customary := next((full for full, names in _CUSTOMARY.items() if name.lower() in _lowered(names)), ""):
        return "zh-CN" if "Hans" in customary else "zh-TW"
    code, _, modifier = name.removeprefix("b+").partition("@")
    language, *rest = re.split("[-_+]", re.sub(r"-r(?=[A-Za-z]{2}$)", "-", code).lower())
    rest[:0] = [script for script, word in _MODIFIERS.items() if word == modifier]
    is_rare = language in _SELDOM_LANGUAGES if len(language) == 2 else language not in _THREE_LETTERS
    if is_rare or not find_code(tag := "-".join([language, *rest])):
        return None
    parsed = langcodes.get(tag, normalize=False)
    return None if parsed.extlangs or parsed.variants else langcodes.get(tag).to_tag()


def language_marks(path: str, *, anywhere: bool = False) -> list[tuple[int, int]]:
    """Return the spans of a path that spell a language, as the `zh_CN` of `po/zh_CN.po` does.

    Each ends a name or stands before a dot, unless it may be `anywhere` between two separators.
    """
    words = [word.span() for word in re.finditer("[A-Za-z0-9]+", path)]
    marks: list[tuple[int, int]] = []
    for at, (start, _) in enumerate(words):
        ends = (
            end
            for _, end in reversed(words[at : at + _MOST_SUBTAGS])
            if anywhere or path[end : end + 1] in "./"
        )
        if not marks or start >= marks[-1][1]:
            marks += [(start, end) for end in ends if tag_of(path[start:end])][:1]
    return marks


def tag_in(path: str) -> str | None:
    """Return the BCP 47 tag of the last language that a path spells, if it spells any."""
    marks = language_marks(path)
    return tag_of(path[slice(*marks[-1])]) if marks else None


def is_spelling_of(name: str, tag: str) -> bool:
    """Tell whether a part of a name is one of a language's `spellings`, in any letter case."""
    return name.lower() in _lowered(spellings(tag))


@cache
def _lowered(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name.lower() for name in names)


def _subtags(tag: str) -> tuple[str, str, str]:
    parsed = langcodes.get(tag, normalize=False)
    return base(tag), parsed.script or "", parsed.territory or ""


def _in_full(tag: str) -> str:
    """Return a tag with the script and the region that it most likely has."""
    full = langcodes.get(tag).maximize()
    return _joined("-", base(tag), full.script or "", full.territory or "")


def _joined(separator: str, *subtags: str) -> str:
    return separator.join(filter(None, subtags))


def _android(language: str, script: str, region: str) -> str:
    if script or region.isdigit():
        return _joined("+", "b", language, script, region)
    return _joined("-r", language, region)


def _gettext(language: str, script: str, region: str) -> str:
    is_unusual = script and script != _subtags(_in_full(language))[1]
    if is_unusual and script not in _MODIFIERS:
        return _joined("_", language, script, region)
    return _joined("@", _joined("_", language, region), _MODIFIERS[script] if is_unusual else "")
