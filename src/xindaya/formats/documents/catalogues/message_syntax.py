"""What a program's string holds besides words: placeholders, literal tags, and signs that mean something."""

from collections.abc import Iterator
from functools import cache

import regex

from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import Atom
from xindaya.text.protected import PRINTF_CONVERSION, TAG, pattern_for

BOUNDARY = "\t"
"""The text of a code that no sentence runs across."""

_BRANCH = r"=?\w{1,20}\s*\{"


def _braced(depth: int) -> str:
    inner = rf"|\{{{_braced(depth - 1)}\}}" if depth else ""
    return rf"(?:[^{{}}]{{1,500}}+{inner}){{0,60}}+"


ICU = regex.compile(rf"(\{{\s*\w{{1,60}},\s*(?:plural|select|selectordinal),{_braced(4)}\}})")
ICU_START = regex.compile(
    rf"\{{\s*\w{{1,60}},\s*(?:plural|select|selectordinal),\s*(?:offset:\s?\d+\s+)?{_BRANCH}"
)

_ARGUMENT = r"(?:\d{1,2}\$|\([\w.-]{1,60}\)|<(?!PRI)\w{1,60}>)"
_SIZE = r"(?:\d{1,3}|\*(?:\d\$)?)?(?:\.(?:\d{1,3}|\*(?:\d\$)?)?)?"
_CONVERSION = rf"[-+ #0',]{{0,5}}{_SIZE}(?:<PRI\w{{1,20}}>|(?:hh?|ll?|[Ljzt])?[A-Za-z@])"
_PRINTF = f"%{_ARGUMENT}?{_CONVERSION}"
# Unless a string is known to be formatted, "50% sure" and "5%ige" are prose.
_AFTER_NO_NUMBER = r"(?<!(?<!%)\d)"
_LIKELY = rf"{_AFTER_NO_NUMBER}(?!%[-+#0',]{{0,5}} ){_PRINTF}"
_NAMED = r"%[A-Za-z_]\w{2,60}%"
_PERCENT = rf"{_NAMED}|%%|{_LIKELY}|{_AFTER_NO_NUMBER}%L?\d{{1,2}}"
_SURELY_PRINTF = regex.compile(rf"{_NAMED}(*SKIP)(*FAIL)|%%|{_LIKELY}(?<={PRINTF_CONVERSION})")
_UNNUMBERED = regex.compile(rf"%%(*SKIP)(*FAIL)|%{_CONVERSION}|\{{(?:[:!][^{{}}]*)?\}}")
NUMBERABLE = regex.compile(rf"(?!.*\*)%{_CONVERSION}(?<!m)")
"""A placeholder that can take a number. %m takes no argument, and %*d two."""

_LIVE = regex.compile(rf"[{{}}|]|<(?! )|&(?=#?\w{{1,10}};)|\$(?=[A-Za-z_(])|@(?=[.:]\w)|(?={_PERCENT})%")
_BLOCK = regex.compile(r"(?i)blockquote|d[dlt]|div|h[1-6r]|li|[ou]l|p|t(?:able|body|head|[dhr])")
_KINDS = {
    "line": r"(?:(?<! ) ++)?(?:\r?\n|<[bB][rR] ?/?>(?:</br>)?) *",
    "tab": r"\t",
    "silent": r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0b-\x1f\ufffe\uffff]|<!--[^<>]{0,500}-->"
    # Symfony and Laravel may put a range before each plural form: {0}, ]1,Inf[ or [2,*].
    r"|(?:^(?=[^|]*\|)|(?<=\| ?))(?:\{\d[\d,]{0,20}\}|[\[\]][-\w*]{1,9}, ?[-+\w*]{1,9}[\[\]])",
    "code": r"<(?:code|kbd|samp)>[^<>\n]{1,200}</(?:code|kbd|samp)>",
    "tag": r"<(?P<slash>/?)(?P<name>[A-Za-z0-9][\w:.-]{0,60}+)(?:\s[^<>=]{0,60}=[^<>]{0,2000})?\s?/?>",
    "word": pattern_for("url", "email", "template", "braces", "entity")
    # i18next's and vue-i18n's references to other messages; Chrome's and the shell's variables.
    + r"|\$t\((?:[^()\n]|\([^()\n]{0,200}\)){1,300}\)|@(?:\.[a-z]{1,20})?:\w(?:[\w.-]{0,100}\w)?"
    r"|\$[\w@]{1,60}\$|\$[A-Za-z_]\w{0,60}|\$\(\w{1,60}\)",
}
_WITH_SIGN = {"%": f"{_PRINTF}|%", "$": r"\$\d?", "'": "'"}
_IN_ICU = regex.compile(f"{TAG.pattern}|{_PERCENT}")
_BREAKS = regex.compile(r"[\t\r\n]+")
_TO_FULL_WIDTH = 0xFEE0


@cache
def _tokens(doubled: str, split_icu: bool) -> "regex.Pattern[str]":
    branches = rf"(?P<branch>{ICU_START.pattern}|\}}\s*{_BRANCH}|\}}\s*\}})|(?P<word>#)"
    kinds = [branches if split_icu else f"{ICU.pattern}(*SKIP)(*FAIL)"]
    kinds += (f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items())
    if doubled:
        kinds += [f"(?P<double>{regex.escape(doubled * 2)})", f"(?P<word>{_WITH_SIGN[doubled]})"]
    return regex.compile("|".join([*kinds, f"(?P<word>{_PERCENT}|{_LIVE.pattern})"]))


def is_printf(text: str) -> bool:
    """Whether a string that its file says nothing of has placeholders, and every other % doubled."""
    rest, count = _SURELY_PRINTF.subn("", text)
    return count > text.count("%%") and "%" not in rest


def is_unnumbered(text: str) -> bool:
    """Whether it holds a placeholder that takes whichever argument is next."""
    return bool(_UNNUMBERED.search(text))


def literal_tokens(text: str, doubled: str, split_icu: bool) -> Iterator[Token]:
    """The strings hold nothing that `as_text` would disarm. ICU messages stay whole, unless `split_icu`."""
    at = 0
    for match in _tokens(doubled, split_icu).finditer(text):
        yield text[at : match.start()]
        yield doubled if match.lastgroup == "double" else _atom(match)
        at = match.end()
    yield text[at:]


def _atom(match: "regex.Match[str]") -> Atom[Code]:
    raw, kind, name = match[0], match.lastgroup or "", match["name"]
    if kind != "tag":
        shown = {"line": "\n", "branch": BOUNDARY, "silent": "", "code": TAG.sub("", raw)}
        return Atom(Code(raw), shown.get(kind, raw), kind == "branch" or is_unnumbered(raw))
    if _BLOCK.fullmatch(name):
        return Atom(Code(raw), BOUNDARY, keeps_order=True)
    if raw.endswith("/>"):
        return Atom(Code(raw), f"<{name}/>", is_unnumbered(raw))
    code = Code(raw, closes=name.lower()) if match["slash"] else Code(raw, opens=name.lower())
    return Atom(code, f"<{match['slash']}{name}>", keeps_order=True)


def as_text(text: str, doubled: str) -> str:
    """What an engine wrote, with each sign that a program would act on doubled, or else in full width."""

    text = _LIVE.sub(lambda sign: sign[0] if sign[0] == doubled else _disarmed(sign[0]), text)
    return _BREAKS.sub(" ", text).replace(doubled, doubled * 2)


def as_icu(text: str, source: str) -> str:
    """With no tag or placeholder that the source lacks. The pipeline has seen to the braces."""
    own = set(_IN_ICU.findall(source))
    return _IN_ICU.sub(lambda code: code[0] if code[0] in own else _disarmed(code[0]), text)


def _disarmed(code: str) -> str:
    return chr(ord(code[0]) + _TO_FULL_WIDTH) + code[1:]
