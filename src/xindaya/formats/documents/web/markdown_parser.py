"""Parse Markdown with markdown-it, and turn its inline syntax into HTML's tokens, so that the two can mix.

The parser is taught the common extensions whose text must not be translated, and to keep each token's source.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any, Self

import regex
from markdown_it import MarkdownIt, helpers, rules_inline
from markdown_it.common.utils import normalizeReference, unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token as Parsed

from xindaya.formats.documents.inline import MAX_DEPTH
from xindaya.formats.documents.web import jsx
from xindaya.formats.documents.web import markdown_extensions as extensions
from xindaya.formats.documents.web.html_tokens import CODE_BLOCK, Kind, Token, escape_text, template, tokenize
from xindaya.text.syntax import TEMPLATE, TEX
from xindaya.text.words import WIDE_CHARACTER

ATTRIBUTES = r"\{:?[ ]?(?:#\w|\.[A-Za-z_]|[a-z][\w-]*=|data-)[^{}\n]*\}|\{:[^{}\n]+\}"
_ATTRIBUTES = re.compile(ATTRIBUTES)
_KEPT = re.compile(
    # Where Markdown is read before TeX, authors double the backslash.
    rf"(?P<math>\\?(?:{TEX}))"
    rf"|(?P<word>{CODE_BLOCK}|\$(?![\s{{])(?:[^$`\\\n]|\\.){{1,500}}(?<![\s\\])\$(?![A-Za-z0-9])"
    # An emoji's name, MkDocs's keys, MyST's role.
    rf"|(?<![A-Za-z0-9:]):[a-z][a-z0-9_+-]{{0,60}}:(?![A-Za-z0-9])(?:{ATTRIBUTES})?"
    r"|(?<![A-Za-z0-9+])\+\+[\w-]+(?:\+[\w-]+)*\+\+|\{[a-z][\w:-]*\}`[^`\n]+`)"
    rf"|(?P<silent>{extensions.FOOTNOTE}(?!\()|{ATTRIBUTES}|\{{/\*[^{{}}]*\*/\}})|(?P<template>{TEMPLATE})",
    re.DOTALL,
)
_PAIR = regex.compile(
    r"(?<![A-Za-z0-9=^])(?P<mark>==|\^\^)(?P<text>[^\s=^][^=^`]{0,500}(?<!\s))(?P=mark)"
    r"|\{(?P<mark>\+\+|--|==)(?P<text>[^{}]{1,500}?)(?P=mark)\}"
    rf"|\[(?P<text>[^\[\]]{{1,500}})\](?:{ATTRIBUTES})"
    rf"|(?!{CODE_BLOCK})\{{\{{[<%] ?(?P<name>[\w-]++)[^{{}}]{{0,500}}\}}\}}"
    r"(?P<text>[^{}]{1,500})\{\{[<%] ?/ ?(?P=name) ?[>%]\}\}"
)
_REFERENCE = re.compile(r"(?<![A-Za-z0-9_\]])\[[^\[\]^][^\[\]]*\]\[([A-Za-z][ -Z^-~]{1,200})\]")
_BEFORE_FOOTNOTE = re.compile(r"\[[^\[\]]+\](?=\[\^)")
_TAG = r"\{\{(?:(?!\{\{).){0,500}?\}\}|\{%(?:(?!\{%).){0,500}?%\}"
_TARGET_WITH_TAGS = re.compile(rf"[^\s()<{{]{{0,500}}(?:{_TAG})(?>{_TAG}|\([^\s()]*\)|[^\s()]){{0,500}}")
_STARS_BESIDE_WIDE = regex.compile(rf"(?<={WIDE_CHARACTER})\*\*[^\s*]|(?<=\S)\*\*{WIDE_CHARACTER}")

_InlineRule = Callable[[StateInline, bool], bool]
Environment = dict[str, Any]
"""The dictionary in which markdown-it keeps a file's reference definitions."""

_EMPHASIS = {"em": "em", "strong": "strong", "s": "del"}
_SPACE = re.compile(r"\s*")


@cache
def parser(*, is_lenient: bool = False, is_mdx: bool = False) -> MarkdownIt:
    """Return the shared parser, whose `parse` gives only blocks.

    An inline token that is not text has its `source` in `meta`. A lenient parser reads what an author meant,
    and the other tells what every renderer will show.
    """
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 1})
    markdown.enable(["table", "strikethrough"]).disable(["inline", "text_join"])
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    for rule, ended in [
        (extensions.kept_lines, interrupts),
        (extensions.container, interrupts),
        (extensions.grid_table, []),
        (extensions.simple_table, []),
        (extensions.directive, interrupts),
        (extensions.tag_around_markdown, interrupts),
        (extensions.definition, ["paragraph"]),
        (extensions.barred_lines, []),
    ]:
        markdown.block.ruler.before("fence", rule.__name__, rule, {"alt": ended})
    markdown.block.ruler.at("html_block", extensions.html_block, {"alt": interrupts[:3]})
    markdown.helpers = SimpleNamespace(**{**vars(helpers), "parseLinkDestination": link_destination})  # type: ignore[assignment]
    # Nothing is rendered here, so a link to `javascript:` or `file:` is a link like any other.
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    markdown.inline.ruler.before("newline", "pair", _pair)
    markdown.inline.ruler.before("newline", "kept", _kept)
    for name, inline_rule in [
        ("backticks", rules_inline.backtick),
        ("escape", rules_inline.escape),
        ("link", _link),
        ("image", rules_inline.image),
        ("autolink", rules_inline.autolink),
    ]:
        markdown.inline.ruler.at(name, _recording(inline_rule))
    if is_mdx:
        _teach_mdx(markdown, interrupts)
    if is_lenient:
        markdown.inline.ruler.at("emphasis", _emphasis_without_spaces)
    # The first parse compiles the rules, which two threads must not do at once.
    markdown.inline.parse("*a*", markdown, {}, markdown.parse("a\n> b"))
    return markdown


def _teach_mdx(markdown: MarkdownIt, interrupts: list[str]) -> None:
    """Put JSX in the place of HTML, and take away indented code, and the syntax of Pandoc that needs it."""
    markdown.disable(
        "code html_block html_inline tag_around_markdown grid_table simple_table definition".split()
    )
    markdown.block.ruler.before("table", "esm", jsx.esm)
    markdown.block.ruler.before("table", "jsx", jsx.flow, {"alt": interrupts})
    markdown.block.ruler.at("list", jsx.list_block, {"alt": interrupts[:3]})
    markdown.block.ruler.at("paragraph", jsx.paragraph)
    markdown.inline.ruler.before("pair", "jsx", jsx.inline)


def _recording(rule: _InlineRule) -> _InlineRule:
    """Wrap an inline rule so that it keeps the source, and any attributes, of the token that it makes."""

    def recording(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count:
            token = state.tokens[-1]
            if token.type in ("link_close", "image", "code_inline"):
                # Attributes count only where they touch their element.
                attributes = _ATTRIBUTES.match(state.src, state.pos, state.posMax)
                token.meta["attributes"] = attributes[0] if attributes else ""
            token.meta["source"] = state.src[start : state.pos]
            if token.type in ("link_close", "image") and token.markup != "autolink":
                end = state.md.helpers.parseLinkLabel(state, start + (token.type == "image"))
                token.meta["tail"] = state.src[end : state.pos]
            state.pos += len(token.meta.get("attributes", ""))
        return True

    return recording


def _emphasis_without_spaces(state: StateInline, silent: bool) -> bool:
    """Read `**注意：**不要` as bold, although CommonMark wants a space after that colon's stars."""
    start = state.pos
    if not rules_inline.emphasis.tokenize(state, silent):
        return False
    if _STARS_BESIDE_WIDE.match(state.src, start):
        for delimiter in state.delimiters[-2:]:
            delimiter.open = delimiter.close = True
    return True


def _kept(state: StateInline, silent: bool) -> bool:
    if not (match := _KEPT.match(state.src, state.pos, state.posMax)):
        return False
    if match["math"] and not extensions.is_math(match[0]):
        return False
    if not silent:
        state.push(str(match.lastgroup), "", 0).meta["source"] = match[0]
    state.pos = match.end()
    return True


def _pair(state: StateInline, silent: bool) -> bool:
    """Read text between marks that only some renderers know, such as `==this==`."""
    if not (match := _PAIR.match(state.src, state.pos, state.posMax)):
        return False
    if match[0][0] == "[" and normalizeReference(match["text"]) in state.env.get("references", ()):
        return False
    if not silent:
        start, end, saved = match.start("text"), match.end("text"), state.posMax
        state.push("pair_open", "span", 1).meta["source"] = state.src[state.pos : start]
        state.pos, state.posMax = start, end
        state.md.inline.tokenize(state)
        state.push("pair_close", "span", -1).meta["source"] = state.src[end : match.end()]
        state.posMax = saved
    state.pos = match.end()
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """Read a link, also one whose label is defined in a file that the site's generator includes."""
    if rules_inline.link(state, silent):
        return True
    saved = state.env, state.posMax
    if match := _BEFORE_FOOTNOTE.match(state.src, state.pos, state.posMax):
        # markdown-it would take the footnote's mark for the link's label.
        state.posMax = match.end()
    elif match := _REFERENCE.match(state.src, state.pos, state.posMax):
        state.env = {"references": {normalizeReference(match[1]): {"href": "", "title": ""}}}
    is_link = bool(match) and rules_inline.link(state, silent)
    state.env, state.posMax = saved
    return is_link


def link_destination(text: str, start: int, end: int) -> Any:
    """Read a link's target as markdown-it does, but with the spaces and brackets of template tags in it."""
    if not (match := _TARGET_WITH_TAGS.match(text, start, end)):
        return helpers.parseLinkDestination(text, start, end)
    return SimpleNamespace(ok=True, pos=match.end(), str=match[0])


class Literal(str):
    """Text that is still to be escaped, which only its whole paragraph can decide."""


class HardBreak(str):
    """The source of a hard line break, which is not valid everywhere in a paragraph."""


class Delimiter(str):
    """One end of an emphasis. `name` is its tag in HTML."""

    name: str
    opens: bool

    def __new__(cls, source: str, name: str, opens: bool) -> Self:
        result = super().__new__(cls, source)
        result.name, result.opens = name, opens
        return result


def inline_tokens(text: str, line: int, environment: Environment, is_lenient: bool = True) -> Iterator[Token]:
    """Yield the HTML tokens for the inline content of a block that starts at a line."""
    markdown = parser(is_lenient=is_lenient, is_mdx=jsx.MDX in environment)
    return _tokens(markdown.inline.parse(text, markdown, environment, []), line)


def _tokens(parsed: Sequence[Parsed], line: int) -> Iterator[Token]:
    rest = iter(parsed)
    for one in rest:
        source = one.meta.get("source", "") + one.meta.get("attributes", "")
        edge = Kind.START if one.nesting > 0 else Kind.END
        if one.info == "entity":
            yield Token(Kind.TEXT, one.markup, line, one.content, Literal)
        elif one.type in ("text", "text_special", "softbreak"):
            text = "\n" if one.type == "softbreak" else one.content
            yield Token(Kind.TEXT, Literal(text), line, text, Literal)
        elif one.type == "hardbreak":
            yield Token(Kind.WORD, HardBreak("\\\n" if source else "  \n"), line, "\n")
        elif one.tag in _EMPHASIS:
            mark = Delimiter(one.markup, _EMPHASIS[one.tag], edge is Kind.START)
            yield Token(edge, mark, line, name=mark.name, is_sealed=True)
        elif one.markup == "autolink":
            end = next(end for end in rest if end.type == "link_close").meta
            yield Token(Kind.WORD, end["source"] + end["attributes"], line, end["source"][1:-1])
        elif one.type in ("pair_open", "pair_close"):
            yield Token(edge, source, line, name="mark", is_sealed=True)
        elif one.type == "link_open":
            yield Token(Kind.START, "[", line, name="a", is_sealed=True)
        elif one.type == "link_close":
            yield _link_end(one, line)
        elif one.type == "image":
            yield Token(Kind.START, "![", line, name="img", is_sealed=True)
            yield from _tokens(one.children or [], line)
            yield _link_end(one, line)
        elif one.type == "html_inline":
            yield next(tokenize(one.content, line))
        elif one.type == "jsx":
            yield replace(one.meta["token"], line=line, escape=Literal)
        elif one.type == "template":
            yield template(source, line)
        elif one.type == "silent":
            yield Token(Kind.SILENT, source, line)
        else:
            yield Token(Kind.WORD, source, line, one.content.strip() or source)
        line += one.type in ("softbreak", "hardbreak")


def _link_end(link: Parsed, line: int) -> Token:
    source, tail = link.meta["source"], link.meta["tail"]
    if tail in ("]", "][]"):
        # Its text was its label, and is about to change.
        tail = f"][{source[source.index('[') + 1 : -len(tail)]}]"
    pieces = _around_title(tail, line) if tail.startswith("](") else []
    if attributes := link.meta["attributes"]:
        pieces += [Token(Kind.BOUNDARY, attributes, line)] * bool(pieces)
    return Token(Kind.END, tail + attributes, line, is_sealed=True, pieces=pieces)


def _around_title(tail: str, line: int) -> list[Token]:
    def after_space(at: int) -> int:
        return next(_SPACE.finditer(tail, at)).end()

    target = link_destination(tail, after_space(2), len(tail))
    start, end = after_space(target.pos) + 1, len(tail[:-1].rstrip()) - 1
    if not target.ok or start >= end:
        return []
    special = re.compile(f"[\\\\{tail[start - 1]}{tail[end]}]")

    def escape(text: str) -> str:
        return special.sub(r"\\\g<0>", escape_text(text))

    return [
        Token(Kind.BOUNDARY, tail[:start], line),
        Token(Kind.TEXT, tail[start:end], line, unescapeAll(tail[start:end]), escape),
        Token(Kind.BOUNDARY, tail[end:], line),
    ]
