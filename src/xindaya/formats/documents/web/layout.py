"""Cut the outline of a page into blocks for merging: HTML by its elements, and Markdown by its lines."""

import re
from collections.abc import Iterable, Iterator

from xindaya.formats.documents.codes import Code, paired
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode
from xindaya.formats.documents.merging.layout import CONTENT
from xindaya.formats.documents.merging.outline import NUMBER, Outline, SourceBlock
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize

CHARSET = '<meta charset="UTF-8"/>'
"""A page gains this when its text needs it, so it is no change of the source's."""

_PIECE = re.compile(r"\ud800\d+\ud801|\s+|[^\s\ud800](?:[^\r\n\ud800]*[^\s\ud800])?")
_FENCE = re.compile(r"[ \t>]*+(?:[-+*] +|\d+[.)] +)?(`{3,}+(?![^`]*`)|~{3,})")
_LIST_NUMBER = re.compile(r"\A([ \t>]*+)(\d+)(?=[.)]\s)")
_PADDING = re.compile(r"(?<=\S)[ \t]+|(?<=--)-+")


def markdown_blocks(outline: Outline, text: str) -> SourceBlock:
    """Return the lines of Markdown. Those of a fenced block of code are the children of its first."""
    page = parent = outline.lines(text, lambda line: _PADDING.sub("", _LIST_NUMBER.sub(r"\1", line)), " \t>")
    lines, page.children, fence = page.children, [], ""
    for block in lines:
        parent.children.append(block)
        line = block.start
        if fence and fence in line and not line.strip(" \t>").strip(fence[0]):
            fence, parent, block.kind = "", page, "end of code"
        elif fence and not block.fragments:
            block.properties = {**block.properties, CONTENT: line.rstrip()}
        elif opening := _FENCE.match(line):
            fence, parent, block.kind = opening[1], block, "code"
        elif numbered := _LIST_NUMBER.match(line):
            block.properties = {**block.properties, NUMBER: numbered[2]}
    return page


def html_blocks(outline: Outline, text: str, name: str = "") -> SourceBlock:
    """Return the elements of HTML or XML. `name` is the file's within a book."""
    sources: dict[int, tuple[str, Token, str]] = {}
    codes, before, number = [], "", 1
    for token in _split(tokenize(text, is_xml=bool(name))):
        if token.source.isspace() or token.source == CHARSET:
            before += token.source
        else:
            opens = token.name if token.kind is Kind.START and not token.is_empty else None
            code = Code(str(len(sources)), opens, token.name if token.kind is Kind.END else None)
            sources[len(sources)] = before, token, f"{name}, " * bool(name) + f"line {number}"
            codes.append(StandaloneCode(code))
            before = ""
        number += outline.lines_in(token.source)

    def block(node: Node[Code]) -> SourceBlock:
        assert not isinstance(node, str)
        space, token, place = sources[int(str(node.markup.raw))]
        made = outline.block(token.name or "text", space, token.source, _plain_markup(token), place)
        if isinstance(node, PairedCode) and node.markup.end:
            space, token, _ = sources[int(str(node.markup.end.raw))]
            made.children, made.end = [*map(block, node.children)], space + token.source
        return made

    return SourceBlock(f"page {name}", children=[*map(block, paired(codes))], place=name, end=before)


def _plain_markup(token: Token) -> str:
    """Return a tag or a text in one spelling, whatever an editor has done to its quotes and spaces."""
    if token.kind is not Kind.START:
        return " ".join(token.source.split())
    attributes = sorted(f" {one.name}={' '.join(one.value.split())}" for one in token.attributes)
    # A template's tag among the attributes is none of them.
    return token.source if "{" in token.source else f"<{token.name}{''.join(attributes)}>"


def _split(tokens: Iterable[Token]) -> Iterator[Token]:
    """Split what is no tag into gaps, lines and the white space between them."""
    for token in tokens:
        if token.name:
            yield token
        else:
            yield from (Token(Kind.TEXT, piece, 0) for piece in _PIECE.findall(token.source))
