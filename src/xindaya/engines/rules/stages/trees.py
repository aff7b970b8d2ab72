"""The trees of a sentence: in the source language, and after transfer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.engines.rules.notation.grammar import Rule
from xindaya.engines.rules.notation.lexicon import Sense

_NO_SENSE = Sense("")


class WordReading(NamedTuple):
    """One way to take a word."""

    lemma: str
    tags: int
    senses: tuple[Sense, ...]
    origin: str


@dataclass(slots=True, eq=False)
class Node:
    """A word of the source, or a phrase."""

    tags: int
    span: Span
    readings: tuple[WordReading, ...] = ()
    """Of a word. The first is the one that is chosen."""
    rule: Rule | None = None
    children: tuple[Node | None, ...] = ()
    """One for each element of the rule's pattern."""
    depth: int = 0
    changed_by: tuple[Rule, ...] = ()
    sense: Sense = _NO_SENSE

    @property
    def head_word(self) -> Node:
        node = self
        while node.rule:
            head = node.children[node.rule.head]
            assert head
            node = head
        return node

    def words(self) -> Iterator[Node]:
        if not self.rule:
            yield self
        for child in filter(None, self.children):
            yield from child.words()


@dataclass(slots=True, eq=False)
class Word:
    """A word of the target."""

    text: str
    tags: int
    sources: tuple[Span, ...]


@dataclass(slots=True, eq=False)
class Branch:
    """What a Node became. `words` are in the target's order, and `parts` in the template's."""

    node: Node
    parts: list[Branch | Word]
    words: list[Word]
    head: Word | None = None
    removed: tuple[Node, ...] = ()
    gathered: tuple[int, list[Word]] | None = None
    """A place among the parts, and the words from inside them that moved there."""
