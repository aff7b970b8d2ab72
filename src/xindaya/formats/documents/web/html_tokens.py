"""Split HTML into tokens that join to its source again, however sloppy it is."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from html.entities import html5
from sys import intern

from xindaya.text.syntax import TEMPLATE, TEX

Escape = Callable[[str], str]


class Kind(Enum):
    """The role that a token plays in the text around it."""

    TEXT = auto()
    START = auto()
    END = auto()
    WORD = auto()
    """Markup that stands for a word, as a template's variable does."""
    SILENT = auto()
    """Markup that shows nothing, such as a comment."""
    BOUNDARY = auto()
    """Markup that no sentence may cross."""


def escape_text(text: str) -> str:
    """Escape `&`, `<` and `>`, for text outside attributes."""
    return html.escape(text, quote=False)


@dataclass(slots=True)
class Attribute:
    """An attribute of a tag. Its value is still escaped, and its offsets count from the start of the tag."""

    name: str
    value: str
    quote: str
    start: int
    end: int


@dataclass(slots=True)
class Token:
    """A tag, a text or another piece of markup, with its exact source."""

    kind: Kind
    source: str
    line: int
    text: str = ""
    """The text that a reader sees."""
    escape: Escape = escape_text
    """The function that escapes a translation that takes the token's place."""
    name: str = ""
    attributes: Sequence[Attribute] = ()
    is_empty: bool = False
    is_sealed: bool = False
    """Whether it is one end of a Markdown pair, which no HTML tag can close."""
    pieces: Sequence["Token"] = ()
    """The tokens inside one that holds text, as the end of a Markdown link holds the title."""

    def get(self, name: str) -> str | None:
        """Return the value of a tag's attribute, or None if it has none of that name."""
        for attribute in self.attributes:
            if attribute.name == name:
                return attribute.value
        return None


_CODE_NAMES = (
    "code codeblock highlight prism terminal console kbd comment javascript schema style stylesheet "
    "mermaid plantuml graphviz goat kroki chart chartjs echarts katex latex math mathjax tex"
)
_CODE_NAME = rf"(?:[a-z]{{1,20}}[-_])?(?:code[-_][a-z]{{1,20}}|{_CODE_NAMES.replace(' ', '|')})"
# These hold other blocks, with prose between them.
_NO_GROUP = r"(?![\w-]{0,40}(?:tab|group))"
CODE_BLOCK = (
    # Jekyll, Hexo and Eleventy end it with {% endNAME %}, and Zola with {% end %}.
    rf"\{{%-?\s*{_NO_GROUP}(?P<liquid>{_CODE_NAME})(?![\w-])"
    r"(?:(?!\{%-?\s*(?P=liquid)\b).)*?\{%-?\s*end(?P=liquid)?\s*-?%\}"
    # Hugo's {{< NAME />}} has no end. In Docsy and Istio, a tab or a text that names a language is code.
    rf"|\{{\{{[<%]\s*(?P<hugo>{_NO_GROUP}{_CODE_NAME}"
    r"|tab(?=[^{}]{0,200}\b(?:code)?lang=)|text(?= [a-z]))(?![\w-])"
    r"[^{}]{0,1000}?(?<![/\s])\s*+[>%]\}\}"
    r"(?:(?!\{\{[<%]\s*(?P=hugo)\b).)*?\{\{[<%]\s*/\s*(?P=hugo)\s*[>%]\}\}"
)
"""A pattern for a site generator's block of code, a formula or a diagram, which is not translated.

Compile it with DOTALL. It gives up at the next block of its name, so that unclosed ones take linear time.
"""
_VALUE = re.compile(
    r"\{\{(?![~-]?\s*(?:[<%]\s*/|[#/^!>]|(?:if|else|end|range|with|define|block)\b))|\$|<[%?]=|<\?php\s+echo\b"
)
_INSTRUCTION = re.compile(r"<\?(?!php\b)[A-Za-z]")
_ENTITY = r"&[A-Za-z][\w.-]*+;|&#\d{10,}+;?"
_ATTRIBUTE = re.compile(
    rf"""[\s/]*+(?:{TEMPLATE}|(?P<name>[^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:
        (?P<quote>["'])(?P<quoted>(?>{TEMPLATE}|[^"'{{<$]+|(?!(?P=quote)).)*+)(?P=quote)
        |(?P<bare>(?>{TEMPLATE}|[^\s>])*+)))?)""".replace("\n        ", ""),
    re.DOTALL,
)
_IN_TEXT = re.compile(rf"(?=[{{$<&])(?:(?P<template>{TEMPLATE})|(?P<entity>{_ENTITY}))", re.DOTALL)
_MARKUP = re.compile(
    rf"(?=[{{$<\\])(?:(?P<code>{CODE_BLOCK})|(?P<tex>{TEX})|{TEMPLATE}|<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>{{<]*+)"
    r"|<!\[CDATA\[(?P<cdata>(?:(?!<!\[CDATA\[).)*?)\]\]>"
    r"|(?P<doctype><!(?i:doctype)[^>\[]*+(?:\[.*?(?:\]\s*>|\Z)|>?))"
    r"|(?P<comment><!--(?:-?>|.*?(?:--!?>|\Z))|<[!?/][^>]*+>?))",
    re.DOTALL,
)
# MathJax reads a formula across line breaks, but across no other tag.
_TAG_IN_TEX = re.compile(r"<(?!br\b)/?[A-Za-z][^<>]*>")
_NEVER_TEXT = frozenset(["class", "style", "lang", "xml:lang", "dir", "align", "role"])
_MOST_SHARED = 10_000
_TAG_END = re.compile(r"[\s/]*+>?")
# What ends each element in which a "<" starts no tag.
_RAW_ENDS = {
    name: re.compile(rf"</{name}[\s/>]|\Z", re.IGNORECASE)
    for name in "script style textarea title xmp iframe noembed".split()
}


def tokenize(source: str, line: int = 1, *, is_xml: bool = False) -> Iterator[Token]:
    """Split HTML into tokens. Those that hold no text are shared, so their `line` is their first use's."""
    shared: dict[str, Token] = {}
    for token in _tokens(source, line, is_xml):
        if token.kind is Kind.TEXT:
            can_share = token.source.isspace()
        else:
            can_share = bool(token.name) and all(one.name in _NEVER_TEXT for one in token.attributes)
        yield shared.setdefault(token.source, token) if can_share else token
        if len(shared) > _MOST_SHARED:
            shared.clear()


def _tokens(source: str, line: int, is_xml: bool) -> Iterator[Token]:
    at = 0
    while match := _next_markup(source, at):
        yield from text_tokens(source[at : match.start()], line)
        line += source.count("\n", at, match.start())
        token = _token(match, line, is_xml)
        yield token
        line += token.source.count("\n")
        at = match.start() + len(token.source)
        if token.kind is Kind.START and token.name in _RAW_ENDS and not token.is_empty:
            raw = source[at : next(_RAW_ENDS[token.name].finditer(source, at)).start()]
            if token.name != "title":
                yield Token(Kind.SILENT, raw, line)
            else:
                yield from tokenize(raw, line, is_xml=True) if is_xml else text_tokens(raw, line)
            line, at = line + raw.count("\n"), at + len(raw)
    yield from text_tokens(source[at:], line)


def _next_markup(source: str, at: int) -> re.Match[str] | None:
    while (match := _MARKUP.search(source, at)) and match["tex"] and _TAG_IN_TEX.search(match[0]):
        at = match.start() + 2
    return match


def text_tokens(source: str, line: int, escape: Escape = escape_text) -> Iterator[Token]:
    """Split a text that has no tags around its template tags and unknown entities.

    An entity that only the document's own DTD knows is a word.
    """
    at = 0
    for match in _IN_TEXT.finditer(source):
        if match["entity"] and match[0][1:] in html5:
            continue
        if before := source[at : match.start()]:
            yield Token(Kind.TEXT, before, line, html.unescape(before), escape)
        line += before.count("\n")
        yield Token(Kind.WORD, match[0], line, match[0]) if match["entity"] else template(match[0], line)
        line, at = line + match[0].count("\n"), match.end()
    if rest := source[at:]:
        yield Token(Kind.TEXT, rest, line, html.unescape(rest), escape)


def template(source: str, line: int) -> Token:
    """Return the token for a template's tag.

    A value is a word of its sentence. Words must keep their side of a statement, such as `{% else %}`.
    """
    if _VALUE.match(source):
        return Token(Kind.WORD, source, line, source)
    return Token(Kind.SILENT if _INSTRUCTION.match(source) else Kind.BOUNDARY, source, line)


def _token(match: re.Match[str], line: int, is_xml: bool) -> Token:
    if match["name"]:
        return _tag(match, line)
    if match["code"] or match["tex"]:
        is_word = match["tex"] or "\n" not in match[0]
        return Token(Kind.WORD, match[0], line, match[0]) if is_word else Token(Kind.BOUNDARY, match[0], line)
    if match["cdata"] is not None and is_xml:
        return Token(Kind.TEXT, match[0], line, match["cdata"])
    if match["doctype"]:
        return Token(Kind.BOUNDARY, match[0], line, name="!doctype")
    return Token(Kind.SILENT, match[0], line) if match.lastgroup else template(match[0], line)


def _tag(opening: re.Match[str], line: int) -> Token:
    source, start, at = opening.string, opening.start(), opening.end()
    attributes = []
    while match := _ATTRIBUTE.match(source, at):
        if match["name"]:
            name, value = intern(match["name"].lower()), match["quoted"] or match["bare"] or ""
            attributes.append(Attribute(name, value, match["quote"] or "", at - start, match.end() - start))
        at = match.end()
    end = next(_TAG_END.finditer(source, at))
    kind, name = Kind.END if opening["slash"] else Kind.START, intern(opening["name"].lower())
    is_empty, tag = end[0].endswith("/>"), source[start : end.end()]
    return Token(kind, tag, line, name=name, attributes=tuple(attributes), is_empty=is_empty)
