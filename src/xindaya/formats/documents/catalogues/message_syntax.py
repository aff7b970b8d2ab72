"""Split a message into text and inline codes, and escape an engine's output so that it stays text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import regex

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, plain_text
from xindaya.text import syntax
from xindaya.text.edits import Rewrite, gaps
from xindaya.text.icu import find_choices, placeholders_of, syntax_of, with_nested
from xindaya.text.plural_forms import branch_edits, choice_forms
from xindaya.text.protected import TAG, pattern_for, scan
from xindaya.text.syntax import KINDS, Level
from xindaya.text.words import LETTER

BOUNDARY = "\t"
"""The text of a code that no sentence runs across."""
BAR = Code("|")
NUMBERABLE = regex.compile(rf"%{syntax.PLURAL_VARIABLE}|(?!.*\*)%{syntax.PRINTF_FORMAT}(?<!m)")
"""A placeholder that can take a number. %m takes no argument, and %*d two."""

_SURELY_PRINTF = regex.compile(
    rf"%%|(?:{pattern_for('percent_name', 'percent_word')}|%[A-Z]{{4}})(*SKIP)(*FAIL)"
    rf"|{syntax.LIKELY_PRINTF}(?<={syntax.PRINTF_CONVERSION})"
)
_UNNUMBERED = regex.compile(syntax.UNNUMBERED)
_RANGE = regex.compile(syntax.PLURAL_RANGE)
_DOUBLED_APOSTROPHE = regex.compile(r"\p{L}''\p{L}")
# The signs that a program would act on, and not print.
_ACTIVE_SIGN = regex.compile(
    rf"[{{}}|]|<(?! )|&(?=#?\w{{1,10}};)|\$(?=[A-Za-z_(])|@(?=[.:][\w(])|(?={syntax.PERCENT})%"
)
_BLOCK = regex.compile(
    r"(?i)article|aside|blockquote|caption|d[dlt]|details|div|fig(?:ure|caption)|footer|form|h[1-6r]|header|li"
    r"|main|nav|[ou]l|option|p|pre|script|section|style|summary|t(?:able|body|foot|head|[dhr])"
)
_KEPT_BLOCK = regex.compile(rf"<(?:{_BLOCK.pattern})[\s>]", regex.IGNORECASE)
_LAYOUT = {
    "line": r"(?:(?<! ) ++)?(?:\r?\n|<[bB][rR] ?/?>(?:</br>)?) *",
    "tab": r"\t",
    "silent": r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0b-\x1f\ufffe\uffff]",
}
_WITH_SIGN = {"%": f"{syntax.PRINTF}|%", "$": r"\$\d?", "'": "'"}
# These are codes even with no active sign. Any other kind is left to the pipeline, where it can be in a term.
_ALWAYS_CODES = frozenset({"url", "email", "link", "rst_title", "rst_role", "colon_name", "shortcode", "tex"})
# How far these reach depends on whether the string is formatted, so `_sign_pattern` finds them.
_NEVER_CODES = frozenset({"printf", "percent_argument", "numbered", "old_quote"})
_QUOTED_PLACEHOLDER = regex.compile(rf"`{syntax.PRINTF}`")
_IN_ICU = regex.compile(f"{TAG.pattern}|{syntax.PERCENT}")
# XML has no NUL, so this can stand for an element.
_ELEMENT = regex.compile(r"\x00(\d+)\x00")
_LANG = regex.compile(r"""\s(?:xml:)?lang=["']?([A-Za-z]{2,3})\b""")
_USUAL_SOURCES = ("en", "zh")
"""The languages that an element is not taken to quote, in a catalogue that does not name its own."""
_BREAKS = regex.compile(r"[\t\r\n]+")
_LONGEST_SHOWN = 200
_TO_FULL_WIDTH = 0xFEE0


@cache
def _sign_pattern(doubled: str) -> "regex.Pattern[str]":
    kinds = [f"(?P<{kind}>{pattern})" for kind, pattern in _LAYOUT.items()]
    if doubled:
        kinds += [f"(?P<double>{regex.escape(doubled * 2)})", f"(?P<word>{_WITH_SIGN[doubled]})"]
    return regex.compile("|".join([*kinds, f"(?P<word>{syntax.PERCENT}|{_ACTIVE_SIGN.pattern})"]))


def is_printf(text: str) -> bool:
    """Tell whether a string with no format flag has printf placeholders, and every other % doubled."""
    rest, count = _SURELY_PRINTF.subn("", text)
    return count > text.count("%%") and "%" not in rest


def likely_doubled(text: str) -> str:
    """Return the sign that a string escapes by doubling it, as `%%`, or "" if it shows none."""
    if "%" in text and is_printf(text):
        return "%"
    return "'" if _DOUBLED_APOSTROPHE.search(text) and "'" not in text.replace("''", "") else ""


def is_unnumbered(text: str) -> bool:
    """Tell whether a text holds a placeholder that takes whichever argument is next."""
    return bool(_UNNUMBERED.search(text))


def with_literal_codes(tokens: Iterable[Token], doubled: str) -> Iterator[Token]:
    """Split each string into text and codes. An ICU choice stays in the text, for the pipeline to open."""
    for token in tokens:
        yield from _split(token, doubled) if isinstance(token, str) else [token]


def opened_choices(tokens: Sequence[Token], source: str | None, target: str | None) -> list[Token] | None:
    """Open an ICU message that has XML elements in its branches, as Angular's and Android's do.

    The pipeline cannot copy an element into a new branch, so the message gets the target's branches here, and
    its syntax becomes codes. Return None if no element is inside a choice.
    """
    if all(isinstance(token, str) for token in tokens):
        return None
    text = "".join(
        token.replace("\0", "\ufffd") if isinstance(token, str) else f"\0{index}\0"
        for index, token in enumerate(tokens)
    )
    choices = find_choices(text)
    if not any("\0" in choice.span.of(text) for choice in choices):
        return None
    if target:
        plans = {one.span: dict.fromkeys(choice_forms(one, source, target)) for one in with_nested(choices)}
        text = Rewrite(text, branch_edits(text, choices, plans)).text
        choices = find_choices(text)

    def restored(span: Span, *, is_code: bool = False, is_syntax: bool = False) -> Iterator[Token]:
        for index, piece in enumerate(_ELEMENT.split(span.of(text))):
            if index % 2:
                yield tokens[int(piece)]
            elif piece and is_code:
                yield StandaloneCode(Code(piece), BOUNDARY if is_syntax else piece, is_syntax)
            elif piece:
                yield piece

    structure = set(syntax_of(choices))
    result: list[Token] = []
    at = 0
    for span in sorted([*structure, *placeholders_of(choices)]):
        result += restored(Span(at, span.start))
        result += restored(span, is_code=True, is_syntax=span in structure)
        at = span.end
    return [*result, *restored(Span(at, len(text)))]


def _split(text: str, doubled: str) -> Iterator[Token]:
    choices = {choice.span for choice in find_choices(text)}
    free = gaps(sorted(choices), len(text)) if "|" in text else []
    ranges = [Span(*found.span()) for gap in free for found in _RANGE.finditer(text, *gap)]
    at = 0
    for span in sorted([*choices, *ranges]):
        yield from _tokens_in(text, Span(at, span.start), doubled)
        yield span.of(text) if span in choices else StandaloneCode(Code(span.of(text)))
        at = span.end
    yield from _tokens_in(text, Span(at, len(text)), doubled)


def _tokens_in(text: str, span: Span, doubled: str) -> Iterator[Token]:
    at = span.start
    for kind, match in scan(text, Level.MESSAGE, span):
        if _is_code(kind, match[0], doubled):
            yield from _signs(text, Span(at, match.start()), doubled)
            yield from _codes(kind, match, doubled)
            at = match.end()
    yield from _signs(text, Span(at, span.end), doubled)


def _is_code(kind: str, raw: str, doubled: str) -> bool:
    if kind in ("percent_name", "percent_word", "environment") and "#@" not in raw:
        # In a formatted string these are a placeholder and a word, as in "%dfiles" and "%Y_%m".
        return doubled != "%" and (len(raw) > 4 or kind == "percent_name")
    if kind in _NEVER_CODES or _QUOTED_PLACEHOLDER.fullmatch(raw) or raw.lower().strip("</ >") == "br":
        return False
    return kind in _ALWAYS_CODES or KINDS[kind].level is Level.MESSAGE or bool(_ACTIVE_SIGN.search(raw))


def _signs(text: str, span: Span, doubled: str) -> Iterator[Token]:
    """Yield line breaks, printf's placeholders and stray active signs, with the words between them."""
    at = span.start
    for match in _sign_pattern(doubled).finditer(text, *span):
        yield text[at : match.start()]
        shown = {"line": "\n", "silent": ""}.get(match.lastgroup or "", match[0])
        yield doubled if match.lastgroup == "double" else _code(match[0], shown)
        at = match.end()
    yield text[at : span.end]


def _codes(kind: str, match: "regex.Match[str]", doubled: str) -> Iterator[Token]:
    raw, text = match[0], match.string
    if "text" in match.re.groupindex:
        inner = Span(*match.span("text"))
        start, end = text[match.start() : inner.start], text[inner.end : match.end()]
        yield StandaloneCode(Code(start, opens=f" {kind}"), start, keeps_order=True)
        yield from _tokens_in(text, inner, doubled)
        yield StandaloneCode(Code(end, closes=f" {kind}"), end, keeps_order=True)
    elif kind == "any_tag":
        yield _tag(raw, match["name"], f"<{match['slash']}{match['name']}", ">")
    elif kind == "shortcode":
        yield _tag(raw, f"[{match['name']}", f"[{match['slash'] or ''}{match['name']}", "]")
    elif kind == "kept_element" and _KEPT_BLOCK.match(raw):
        yield StandaloneCode(Code(raw), BOUNDARY, keeps_order=True)
    elif kind == "kept_element":
        yield _code(raw, " ".join(TAG.sub("", raw).split())[:_LONGEST_SHOWN] or "<code/>")
    else:
        yield _code(raw, "" if kind in ("comment", "colour_code") else raw)


def _code(raw: str, shown: str) -> StandaloneCode[Code]:
    return StandaloneCode(Code(raw), shown, is_unnumbered(raw))


def _tag(raw: str, name: str, start: str, end: str) -> StandaloneCode[Code]:
    """Make the code of an HTML tag or a shortcode. `start` and `end` show it without its attributes."""
    if _BLOCK.fullmatch(name):
        return StandaloneCode(Code(raw), BOUNDARY, keeps_order=True)
    if raw.endswith(f"/{end}"):
        return _code(raw, f"{start}/{end}")
    code = Code(raw, closes=name.lower()) if raw[1] == "/" else Code(raw, opens=name.lower())
    return StandaloneCode(code, start + end, keeps_order=True)


def with_quotations_kept(nodes: list[Node[Code]], language: str | None, doubled: str) -> list[Node[Code]]:
    """Keep each element whose `lang` sets it off from the words around it, which are in `language`."""
    if not any(isinstance(node, str) and LETTER.search(node) for node in nodes):
        return nodes
    own = [base(language)] if language else _USUAL_SOURCES
    return [_kept_if_foreign(node, own, doubled) if isinstance(node, PairedCode) else node for node in nodes]


def _kept_if_foreign(tag: PairedCode[Code], own: Sequence[str], doubled: str) -> Node[Code]:
    language = _LANG.search(str(tag.markup.raw))
    if not language or language[1].lower() in own or not all(isinstance(one, str) for one in tag.children):
        return tag
    assert tag.markup.end
    text = plain_text(tag.children)
    raw = f"{tag.markup.raw}{text.replace(doubled, doubled * 2)}{tag.markup.end.raw}"
    return StandaloneCode(Code(raw), text)


def is_delimiter(name: str | None) -> bool:
    """Tell whether a pair of codes is of a light markup, as `**`, which must touch the words inside."""
    return bool(name and name.startswith(" "))


def as_text(text: str, doubled: str) -> str:
    """Escape what an engine wrote. A sign that a program would act on is doubled, or in full width."""
    text = _ACTIVE_SIGN.sub(lambda sign: sign[0] if sign[0] == doubled else _in_full_width(sign[0]), text)
    return _BREAKS.sub(" ", text).replace(doubled, doubled * 2)


def as_icu(text: str, source: str) -> str:
    """Escape each tag or placeholder that the source lacks. The pipeline has seen to the braces."""
    own = set(_IN_ICU.findall(source))
    return _IN_ICU.sub(lambda code: code[0] if code[0] in own else _in_full_width(code[0]), text)


def _in_full_width(code: str) -> str:
    return chr(ord(code[0]) + _TO_FULL_WIDTH) + code[1:]
