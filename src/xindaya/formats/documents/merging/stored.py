"""Spell the base of a merge for the lock file, and read it back.

Each fragment has a string of its own, so that two branches that change different paragraphs merge in git:

    BLOCK,BLOCK,.../CODES/FORMAT~SOURCE

The blocks are those since the last fragment's, in reading order, and the last is the fragment's own. Each is
its depth, a full stop, the hash of its kind, and the hashes of each property's name and value. `+` stands for
the block of the fragment before. CODES has a hash for each inline code, and FORMAT one for the plain text.
SOURCE, which `merge` adds, is one hash of the same things and of the text as the source itself has them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from xindaya.formats.documents.merging.layout import Block, short_hash

_KIND, _NAME, _VALUE = 3, 2, 4
_BLOCK = re.compile(r"(\d{1,3})\.(\w{3})(\w*)(\*?)")


class FragmentBase(NamedTuple):
    """The hashes of a fragment's codes, and of the format of its plain text."""

    codes: Counter[str]
    format: str


@lru_cache(maxsize=1024)
def kind_hash(kind: str) -> str:
    """Return the hash by which a kind of block is stored."""
    return short_hash(kind, _KIND)


@lru_cache(maxsize=1024)
def name_hash(name: str) -> str:
    """Return the hash by which a property's name is stored."""
    return short_hash(name, _NAME)


def property_hashes(block: Block) -> dict[str, str]:
    """Return a block's properties as they are stored. Two whose names have one hash count as one."""
    hashes: dict[str, str] = {}
    for name, value in sorted(block.properties.items()):
        if value:
            hashes[name_hash(name)] = short_hash(hashes.get(name_hash(name), "") + value, _VALUE)
    return hashes


def spelt(root: Block, sources: Sequence[int | None], bases: Sequence[FragmentBase]) -> tuple[list[str], str]:
    """Return the string of each fragment of the source, and that of the blocks after the last.

    `sources` has the source's fragment for each of the tree's, and `bases` one item for each of the source's.
    """
    blocks, waiting, last = [""] * len(bases), [], -1
    for depth, block in _with_depths(root):
        hashes = "".join(name + value for name, value in sorted(property_hashes(block).items()))
        waiting.append(f"{depth}.{kind_hash(block.kind)}{hashes}")
        own = [index for one in block.fragments if (index := sources[one]) is not None and index > last]
        for index in own:
            blocks[index], waiting, last = f"{','.join(waiting)}*" if waiting else "+", [], index
    strings = [
        f"{own}/{''.join(sorted(base.codes.elements()))}/{base.format}".rstrip("/")
        for own, base in zip(blocks, bases, strict=True)
    ]
    return strings, ",".join(waiting)


def _with_depths(root: Block) -> Iterator[tuple[int, Block]]:
    waiting = [(0, one) for one in reversed(root.children)]
    while waiting:
        depth, block = waiting.pop()
        yield depth, block
        waiting += ((depth + 1, one) for one in reversed(block.children))


def base_tree(strings: Sequence[str], rest: str) -> Block:
    """Rebuild the tree from its strings. Its kinds and properties are hashes."""
    path = [Block("")]
    for index, string in enumerate([*strings, rest]):
        blocks = string.partition("/")[0]
        if blocks == "+":
            path[-1].fragments = [*path[-1].fragments, index]
        for depth, kind, hashes, is_own in _BLOCK.findall(blocks):
            properties = {one[:_NAME]: one[_NAME:] for one in _split(hashes, _NAME + _VALUE)}
            del path[int(depth) + 1 :]
            path[-1].children.append(block := Block(kind, properties, [index] if is_own else []))
            path.append(block)
    return path[0]


def fragment_base(string: str) -> FragmentBase:
    """Read the hashes of a fragment's own markup from its string."""
    _, codes, format, *_ = f"{string}//".split("/")
    return FragmentBase(Counter(_split(codes, _VALUE)), format)


def _split(text: str, length: int) -> list[str]:
    return [text[at : at + length] for at in range(0, len(text), length)]
