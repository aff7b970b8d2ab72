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
    """One morphological analysis of a word, with its senses and where they come from."""

    lemma: str
    tags: int
    senses: tuple[Sense, ...]
    origin: str


@dataclass(slots=True, eq=False)
class Node:
    """A word of the source, or a phrase that a rule built."""

    tags: int
    span: Span
    readings: tuple[WordReading, ...] = ()
    """A word's possible readings. The first is the one that is chosen."""
    rule: Rule | None = None
    children: tuple[Node | None, ...] = ()
    """A phrase's parts: one for each element of the rule's pattern, or None for an absent one."""
    depth: int = 0
    changed_by: tuple[Rule, ...] = ()
    sense: Sense = _NO_SENSE

    @property
    def head_word(self) -> Node:
        """The word that is reached by following each phrase's head down."""
        node = self
        while node.rule:
            head = node.children[node.rule.head]
            assert head
            node = head
        return node

    def words(self) -> Iterator[Node]:
        """Yield the words under this node, in the source's order."""
        if not self.rule:
            yield self
        for child in filter(None, self.children):
            yield from child.words()


@dataclass(slots=True, eq=False)
class Word:
    """A word of the target, not yet inflected, with the spans of the source that it came from."""

    text: str
    tags: int
    sources: tuple[Span, ...]


@dataclass(slots=True, eq=False)
class Branch:
    """What a Node became in transfer. `words` are in the target's order, and `parts` in the template's."""

    node: Node
    parts: list[Branch | Word]
    words: list[Word]
    head: Word | None = None
    removed: tuple[Node, ...] = ()
    gathered: tuple[int, list[Word]] | None = None
    """A place among the parts, and the words from inside them that moved there."""
