"""The interface by which a format lets two versions of a file be merged: a tree of blocks, and its writer."""

from __future__ import annotations

import string
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NoReturn, Protocol, Self

from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode

InlineCode = PairedCode[Any] | StandaloneCode[Any]
Nodes = list[Node[Any]]

CONTENT = "content"
"""The property that has what a block shows, such as a line of code or a picture, and not how it looks."""

_DIGITS = string.ascii_letters + string.digits


def short_hash(text: str, length: int = 4) -> str:
    """Return a hash of a few letters and digits. It is stored, so it must never change."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=length).digest()
    return "".join(_DIGITS[byte % len(_DIGITS)] for byte in digest)


@dataclass(eq=False)
class Block:
    """A paragraph, a line of code, a table, a row or anything else that can be added or removed as one."""

    kind: str
    """Only blocks of one kind can be versions of each other."""
    properties: Mapping[str, str] = field(default_factory=dict)
    """All that it has but its fragments' text and its children. Each is merged on its own."""
    fragments: Sequence[int] = ()
    """The indexes of its own fragments, which follow each other."""
    children: list[Any] = field(default_factory=list)
    place: str = ""
    is_known_by_text: bool = field(default=False, kw_only=True)
    """Whether it is another block if it has wholly other text, as a slide is."""

    def walk(self) -> Iterator[Self]:
        """Yield the block and all within it, in reading order."""
        waiting = [self]
        while waiting:
            yield (block := waiting.pop())
            waiting += reversed(block.children)


@dataclass(eq=False)
class MergedBlock:
    """A block of the result, with its version in the target, in the fresh rendering, or in both."""

    target: Any
    fresh: Any
    children: list[MergedBlock] = field(default_factory=list)
    changed: frozenset[str] = frozenset()
    """The properties that the source has changed, and in which the two versions differ."""
    edited: frozenset[str] = frozenset()
    """The properties that a person has changed."""
    has_other_fragments: bool = False
    """Whether the source has added a fragment to the block, or removed one."""


class Merging(Protocol):
    """What a format's writer asks of the merge."""

    @property
    def pairs(self) -> Mapping[Any, Any]:
        """The target's version of each fresh block that has one."""

    @property
    def new_fragments(self) -> Collection[int]:
        """The fresh fragments that have no version in the target."""

    def target_changes(self) -> Mapping[int, Nodes]:
        """Return the new nodes of each fragment of the target that changes."""

    def fresh_nodes(self, index: int) -> Nodes | None:
        """Return a fresh fragment with a person's markup, or None if it has no sentence of theirs."""

    def conflict(self, place: str, cause: str) -> None:
        """Raise MergeConflictError, unless the source may overwrite a person's edits."""

    def refuse(self, place: str, cause: str) -> NoReturn:
        """Raise MergeConflictError, since the merged file would be damaged."""

    def overruled(self, place: str) -> None:
        """Note that a change in the source is not made, because a person has changed the same thing."""


class Layout(ABC):
    """A parsed file as a tree. The root's children are its stories or members, in any order."""

    root: Block

    def referent(self, code: InlineCode) -> tuple[Block, str] | None:
        """Return the block that a code refers to, as a note's mark does, and which of its marks it is."""
        return None

    @abstractmethod
    def write(self, root: MergedBlock, fresh: Self, merging: Merging) -> bytes:
        """Return the merged file. This is the target, and both parses may be changed in place."""
