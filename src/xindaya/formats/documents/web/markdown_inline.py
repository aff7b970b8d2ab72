"""Markdown's inline syntax as the tokens that HTML has, so that the two can mix."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token as Parsed

from xindaya.formats.documents.web.html_tokens import Kind, Token, escape_text, template, tokenize
from xindaya.formats.documents.web.markdown_parser import link_destination, parser

Environment = dict[str, Any]
"""Where markdown-it keeps a file's reference definitions."""

_EMPHASIS = {"em": "em", "strong": "strong", "s": "del"}
_SPACE = re.compile(r"\s*")


class Literal(str):
    """Text that is still to be escaped, which only its whole paragraph can decide."""


class HardBreak(str):
    pass


class Delimiter(str):
    """One end of an emphasis. `name` is its tag in HTML."""

    name: str
    opens: bool


def delimiter(source: str, name: str, opens: bool) -> Delimiter:
    result = Delimiter(source)
    result.name, result.opens = name, opens
    return result


def inline_tokens(
    content: str, line: int, environment: Environment, *, is_lenient: bool = False
) -> Iterator[Token]:
    markdown = parser(is_lenient=is_lenient)
    return _tokens(markdown.inline.parse(content, markdown, environment, []), line)


def _tokens(parsed: Sequence[Parsed], line: int) -> Iterator[Token]:
    rest = iter(parsed)
    for one in rest:
        source = one.meta.get("source", "") + one.meta.get("attributes", "")
        if one.info == "entity":
            yield Token(Kind.TEXT, one.markup, line, one.content, Literal)
        elif one.type in ("text", "text_special", "softbreak"):
            text = "\n" if one.type == "softbreak" else one.content
            yield Token(Kind.TEXT, Literal(text), line, text, Literal)
        elif one.type == "hardbreak":
            yield Token(Kind.WORD, HardBreak("\\\n" if source else "  \n"), line, "\n")
        elif one.tag in _EMPHASIS:
            name, opens = _EMPHASIS[one.tag], one.nesting > 0
            mark = delimiter(one.markup, name, opens)
            yield Token(Kind.START if opens else Kind.END, mark, line, name=name, is_sealed=True)
        elif one.markup == "autolink":
            end = next(end for end in rest if end.type == "link_close").meta
            yield Token(Kind.WORD, end["source"] + end["attributes"], line, end["source"][1:-1])
        elif one.type in ("pair_open", "pair_close"):
            yield Token(
                Kind.START if one.nesting > 0 else Kind.END, source, line, name="mark", is_sealed=True
            )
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
