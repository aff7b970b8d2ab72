"""Inline markup as a flat sequence of codes, of which the well-nested pairs become `PairedCode`s."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from xindaya.formats.documents.inline import MAX_DEPTH, Node, PairedCode, StandaloneCode
from xindaya.formats.xml import Element


@dataclass(frozen=True)
class Code:
    """A tag or a placeholder. One that `opens` a name pairs with the next that `closes` it."""

    raw: str | Element
    opens: str | None = None
    closes: str | None = None
    end: Code | None = None
    """The closing code, if this is the markup of a `PairedCode`."""


Token = str | StandaloneCode[Code]


def with_codes(text: str, spans: Iterable[tuple[int, int]], *, keeps_order: bool = False) -> list[Token]:
    """Split a text into tokens, with a code that shows its own characters for each of some spans."""
    tokens: list[Token] = []
    at = 0
    for start, end in spans:
        tokens += [text[at:start], StandaloneCode(Code(text[start:end]), text[start:end], keeps_order)]
        at = end
    return [*tokens, text[at:]]


def paired(tokens: Iterable[Token]) -> list[Node[Code]]:
    """Nest tokens into a tree. A code with no partner, or whose pair crosses another, stays standalone."""
    nodes: list[Node[Code]] = []
    starts: list[tuple[int, Code]] = []
    waiting: Counter[str | None] = Counter()
    for token in tokens:
        if isinstance(token, StandaloneCode) and token.markup.closes and waiting[token.markup.closes]:
            while True:
                index, start = starts.pop()
                waiting[start.opens] -= 1
                if start.opens == token.markup.closes:
                    break
            nodes[index:] = [PairedCode(replace(start, end=token.markup), nodes[index + 1 :])]
            continue
        if isinstance(token, StandaloneCode) and token.markup.opens and len(starts) < MAX_DEPTH:
            starts.append((len(nodes), token.markup))
            waiting[token.markup.opens] += 1
        nodes.append(token)
    return nodes


def flattened(nodes: Iterable[Node[Code]]) -> Iterator[str | Code]:
    """Yield the text and the codes of a tree, in order. It is the inverse of `paired`."""
    for node in nodes:
        if isinstance(node, PairedCode):
            assert node.markup.end
            yield from (node.markup, *flattened(node.children), node.markup.end)
        else:
            yield node if isinstance(node, str) else node.markup
