"""Find the placeholders of a message, each with the argument that it takes and that argument's type.

The same characters mean different things to different programs: `%1s` is one placeholder of printf, and in Qt
it is `%1` and a letter. So a source decides, with its file, the `Style` in which its translation is read.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from xindaya.core.types import Span
from xindaya.formats.documents.catalogues.message_syntax import is_printf
from xindaya.text import syntax
from xindaya.text.protected import compiled, pattern_for


class _Family(NamedTuple):
    """The placeholders of one kind of program."""

    sure: str
    """The pattern that shows a text to have them."""
    known: str = ""
    """The wider pattern for a text that is known to have them."""
    is_weak: bool = False
    """Whether prose can look like them, so that they count only in a file where they are common."""


_NOT_MEDIAWIKI = r"(?![A-Za-z]{1,20}:[^{}]{0,200}\|)"
"""MediaWiki's `{{PLURAL:$1|a|b}}` holds text, and is the translator's to add."""
_BRACES = (
    r"\{"
    + _NOT_MEDIAWIKI
    + r"\s*+(?:[$-]?\w[\w.\[\]-]{0,80}+)?\s*+(?:[:!,](?:[^{}\n]|\{\w{0,60}\}){0,200}+)?\}"
)
_FAMILIES = {
    "element": _Family(r'<(?:x|ph|[be]x|[se]c|[be]pt|it) id="[^"]*"/>'),
    "reference": _Family(pattern_for("message_call", "message_link")),
    "statement": _Family(r"\{%(?=[\s-])[^{}\n]{1,200}?%\}|<%[=\s-][^\n]{0,200}?%>"),
    "mustache": _Family(r"\{\{" + _NOT_MEDIAWIKI + r"(?:\{[^{}\n]{1,200}\}|[^{}\n]{1,200})\}\}"),
    "ruby": _Family(r"%\{[^{}\n]{1,80}\}|%<\w{1,60}>[\d.]{0,5}[a-z]"),
    "dollar_braces": _Family(rf"\${_BRACES}", is_weak=True),
    "braces": _Family(_BRACES),
    "percent_name": _Family(
        rf"(?<!\d)(?!%[sd]_|%[0-9A-F]{{2}}%)(?:{syntax.PERCENT_NAME})", syntax.PERCENT_NAME
    ),
    "percent_word": _Family(
        rf"{syntax.PERCENT_WORD}|%[A-Z][A-Z_]{{3,40}}", r"%[A-Za-z_]{2,41}", is_weak=True
    ),
    # An address has escapes such as %2F, and prose has "%-encoding".
    "printf": _Family(
        rf"%%(*SKIP)(*FAIL)|(?!%L?n\b|%-[a-z]{{3}}|%[0-9A-F]{{2}}(?<=[/?=]\S{{0,300}})|%\d\d?+(?![$.]|[sdfiuxl]))"
        rf"{syntax.LIKELY_PRINTF}"
    ),
    "numbered": _Family(
        r"(?<!(?<!%)\d)(?<![/?=]\S{0,300}(?=%\w\w))%L?(?:\d(?![\d$])|n\b)", r"%L?(?:\d\d?+|n)"
    ),
    "dollar_name": _Family(r"\$[A-Za-z_@]\w{0,60}\$|\$\(\w{1,60}\)"),
    "dollar_number": _Family(pattern_for("numbered"), r"\$\d", is_weak=True),
    "variable": _Family(r"(?<![A-Z])\$[A-Za-z_][A-Za-z0-9_]{0,60}", is_weak=True),
    "colon_name": _Family(pattern_for("colon_name"), r":[A-Za-z_][A-Za-z0-9_]{0,60}", is_weak=True),
    "marked_name": _Family(rf"{pattern_for('marked_name')}|\[\[\w{{1,60}}\]\]", is_weak=True),
}
_ANYWHERE = frozenset({"element", "mustache", "braces", "printf"})
"""The families that are an error to add even to a source that has none."""
_DECLARED = {
    flag: frozenset(families.split())
    for flags, families in {
        "c objc python java-printf javascript php perl awk lua tcl go gcc-internal d": "printf",
        "ruby": "ruby printf",
        "ruby-i18n": "ruby",
        "go-template": "mustache",
        "python-brace csharp java perl-brace rust c++": "braces",
        "qt qt-plural kde kde-kuit": "numbered",
        "sh": "dollar_braces variable",
    }.items()
    for flag in flags.split()
}
_DOUBLES_BRACES = frozenset({"python-brace", "csharp", "rust", "c++"})
_LEAST_SHARE = 0.25
SIGN = regex.compile(r"[%{}$<@]|:[A-Za-z]|__|\[\[|\*\|")
"""A quick test: a text with no match has no placeholder and no tag."""

_STRFTIME = regex.compile(
    r"(?<!%)%[-_0^:]?[EO]?(?:[AbBCDHIjklMNPRTUVWyYzZaFGh](?![A-Za-z])|[de][-/.]%-?m|m[-/.]%-?[de])"
)
_NO_DATE_FIELD = r"%(?:\d{1,2}\$|\(\w{1,60}\))?[s@]|%(?:\d{1,2}\$|\(\w{1,60}\))[\d.]{0,5}[dif]"
_PRINTF_PARTS = regex.compile(
    r"%(?:(?P<number>\d+)\$|\[(?P<number>\d+)\]|\((?P<name>[^()]+)\)|<(?!PRI)(?P<name>\w+)>)?"
    r"(?P<flags>[-+ #0',I]*)(?:[\d.]|\*(?P<star>\d\$|))*+(?P<length>hh?|ll?|[Ljztq])?(?P<conversion>.+)"
)
_CONVERSIONS = {letter: kind for kind in ("diouxX", "feEgGaAF", "sr") for letter in kind}
_BRACE_PARTS = regex.compile(
    r"\{\s*(?P<name>[^\s:!,{}]*)\s*(?:,\s*(?P<type>[^\s,:{}\d-]+)|(?P<spec>[:!].*)\})?"
)
_MUSTACHE_NAME = regex.compile(r"""^[-&]|[,|:].*|"[^"]*"|'[^']*'|\s""")


class Style(NamedTuple):
    """How the placeholders of one message are written."""

    families: frozenset[str]
    """The families that its source has, or that its file declares for it."""
    flags: frozenset[str] = frozenset()
    """What its file declares, by gettext's names without `-format`: `c`, `python-brace`."""
    is_formatted: bool = False
    """Whether it goes through printf, so that each percent sign must begin a placeholder or be doubled."""
    is_date: bool = False
    """Whether it is a pattern of strftime, whose fields are the translator's to choose."""
    others: frozenset[str] = _ANYWHERE
    """The families to look for in its translation besides, where they can only have been added."""


class Placeholder(NamedTuple):
    """One placeholder of a text."""

    span: Span
    text: str
    family: str
    """`stray` is a sign that begins no placeholder, and that the program will not accept."""
    name: str
    """The argument's name, or its number. One with neither has the number of its turn."""
    type: str = ""
    is_unnumbered: bool = False

    @property
    def argument(self) -> tuple[str, str]:
        """What is the same in all the placeholders that take one argument."""
        return self.family, self.name


def common_families(sources: Iterable[str]) -> frozenset[str]:
    """Return the families of placeholders that a good share of a file's messages have."""
    counts = Counter(family for text in sources if SIGN.search(text) for family in _families_of(text))
    most = max(counts.values(), default=0)
    return frozenset(family for family, count in counts.items() if count >= _LEAST_SHARE * most)


@lru_cache(maxsize=1 << 15)
def _families_of(text: str, among: frozenset[str] = frozenset(_FAMILIES)) -> frozenset[str]:
    return frozenset(
        found.lastgroup or "" for found in _pattern(Style(frozenset(), others=among)).finditer(text)
    )


def style_of(source: str, target: str, declared: str, common: frozenset[str]) -> Style:
    """Work out a message's style from its texts, its format flag and its file's `common_families`."""
    flags = frozenset({declared.removesuffix("-format")} & _DECLARED.keys())
    among = {name for name, family in _FAMILIES.items() if name in common or not family.is_weak}
    # Babel flags a date's pattern as python-format.
    is_date = bool("%" in source and flags <= {"python"} and _is_date(source, target))
    families = frozenset().union(*map(_DECLARED.__getitem__, flags))
    if flags:
        # The flag settles what % and $ mean, but a second formatter may fill in braces.
        among &= {"element", "reference", "statement", "mustache", "braces", "ruby"}
        among -= {"mustache", "ruby"} if flags & _DOUBLES_BRACES else set()
    elif "numbered" in common and "printf" not in common and not regex.search(r"%(?:\d\$)?[sd]", source):
        among -= {"printf"}  # Here %1s is %1 and a plural's ending.
    if "c" in flags or ("{ " in source and (flags or "braces" not in common)):
        among -= {"braces"}  # "Usage: %s {script}", and "an extra { or }"
    families |= _families_of(source, frozenset(among))
    is_formatted = "printf" in families and not is_date and (bool(flags) or is_printf(source))
    others = (_ANYWHERE | common) & among
    if "printf" in families:
        others -= {"percent_name", "percent_word", "numbered"}
    if "braces" in families:
        # Turkish writes {0}% as %{0}.
        others -= {"ruby", "dollar_braces"}
    return Style(families, flags, is_formatted, is_date, frozenset(others))


def _is_date(source: str, target: str) -> bool:
    is_bare = regex.fullmatch(r"(?:%[cdemprxX]|\P{L})+", source)
    return bool(_STRFTIME.search(source) or (is_bare and len(_STRFTIME.findall(target)) > 1))


@cache
def _pattern(style: Style) -> "regex.Pattern[str]":
    """Compile one pattern with a group for each family. Where two match at one place, the first wins."""
    patterns = {"escape": r"\{\{|\}\}"} if style.flags & _DOUBLES_BRACES else {}
    for name, family in _FAMILIES.items():
        if name in style.families | style.others:
            patterns[name] = family.known if family.known and name in style.families else family.sure
    if style.is_date:
        patterns["printf"] = _NO_DATE_FIELD
    elif style.is_formatted:
        patterns["printf"] = (
            rf"%%(*SKIP)(*FAIL)|%(?:\d{{1,2}}\$)?(?:I[\d.]{{0,5}}l{{0,2}}[diuf]|q[diu])|{syntax.PRINTF}"
        )
        patterns["stray"] = "%"
    return regex.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items()))


def find_placeholders(text: str, style: Style) -> list[Placeholder]:
    """Return a text's placeholders in order. A printf width of `*` takes an argument, so it is one too."""
    found: list[Placeholder] = []
    turns = Counter[str]()
    for match in _pattern(style).finditer(text):
        family = match.lastgroup or ""
        for name, type in _arguments(family, match[0], style.flags):
            # printf counts from 1, and braces from 0.
            turn = turns[family] + (family == "printf")
            turns[family] += name is None
            own = str(turn) if name is None else name
            found.append(Placeholder(Span(*match.span()), match[0], family, own, type, name is None))
    return found


@lru_cache(maxsize=1 << 12)
def _arguments(family: str, text: str, flags: frozenset[str]) -> tuple[tuple[str | None, str], ...]:
    """Return the name and the type of each argument that a placeholder takes."""
    match family:
        case "printf":
            return tuple(_printf_arguments(text, flags))
        case "braces" | "dollar_braces" if "sh" not in flags:
            parts = _BRACE_PARTS.search(text)
            assert parts
            letter = (parts["spec"] or "")[-1:] if "python-brace" in flags else ""
            type = parts["type"] or (_CONVERSIONS.get(letter, "") if letter not in "sr" else "")
            return ((parts["name"] or None, type),)
        case "mustache":
            return ((_MUSTACHE_NAME.sub("", text.strip("{} ")), ""),)
        case "statement":
            return (("".join(text.split()), ""),)
        case "numbered":
            return ((text.lstrip("%L"), ""),)
        case "colon_name" | "dollar_name":
            # Laravel's :Name capitalises its value, and Chrome ignores the case.
            return ((text.lower(), ""),)
    return ((text.strip("${}") if "sh" in flags else text, ""),)


def _printf_arguments(text: str, flags: frozenset[str]) -> Iterator[tuple[str | None, str]]:
    parts = _PRINTF_PARTS.fullmatch(text)
    assert parts
    conversion, length = parts["conversion"], parts["length"] or ""
    # C's %m is the last error's message, and Java's %n a line break.
    if conversion in ("m", "n") and text == f"%{conversion}":
        return
    for star in parts.captures("star"):
        yield star[:-1] or None, _CONVERSIONS["d"]
    kind = _CONVERSIONS.get(conversion, conversion)
    if length == "t" and kind != _CONVERSIONS["d"]:
        kind = ""  # Java's %tY and %tB are fields of one date.
    elif kind == _CONVERSIONS["f"] and length == "l":
        length = ""
    elif "objc" in flags and length in ("ll", "q", "z"):
        length = "l"  # These are all 64 bits wide on Apple's systems.
    # A space is a flag too, but one that a translator adds is a slip: "100% sure" has "% s".
    yield parts["number"] or parts["name"], " " * (" " in parts["flags"]) + length + kind


def is_surely_placeholder(text: str, found: Placeholder, style: Style) -> bool:
    """Tell whether what was found in a translation could not be prose, as `%-os` and Turkish `%5` can."""
    if found.family == "printf":
        return style.is_formatted or bool(
            compiled(rf"(?:{_NO_DATE_FIELD}|%l*d)(?!\p{{Latin}})").match(text, found.span.start)
        )
    return bool(compiled(_FAMILIES[found.family].sure).match(text, found.span.start))
