"""Pair the blocks of the base with those of one side of a merge."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence

from xindaya.formats.documents.merging.layout import Block
from xindaya.formats.documents.merging.stored import kind_hash, property_hashes
from xindaya.text.sequences import common_items, gaps_between, longest_rising

_CELLS = ("tc", "td", "th")


def parents_in(root: Block) -> dict[Block, Block]:
    """Map each block of a tree to the one that holds it."""
    return {child: block for block in root.walk() for child in block.children}


class Matching:
    """The pairs of the base's blocks and one side's.

    Blocks with text pair through their fragments, and those around them follow. Each of the rest pairs with
    an equal sibling between the same neighbours, or else with one of its kind.
    """

    def __init__(
        self, base: Block, side: Block, links: Mapping[int, Sequence[int]], *, is_target: bool
    ) -> None:
        """Pair two trees. `links` has the side's fragments for each of the base's."""
        self._is_target = is_target
        self.of_base: dict[Block, Block] = {base: side}
        self.bases: dict[Block, Block] = {side: base}
        self.hashes = {block: property_hashes(block) for block in side.walk()}
        """The properties of the side's blocks, as the base has them."""
        owners = {index: block for block in self.hashes for index in block.fragments}
        for old in base.walk():
            versions = (owners.get(one) for index in old.fragments for one in links.get(index, ()))
            if new := next((one for one in versions if one and one not in self.bases), None):
                self._pair(old, new)
        self._pair_parents(parents_in(base), parents_in(side))
        self._pair_by_kind(base, side)
        for old in base.walk():
            if old.children and old in self.of_base:
                for key in (self._whole, self._own, self._kind):
                    self._pair_children(old, self.of_base[old], key)

    def _pair(self, old: Block, new: Block) -> None:
        self.of_base[old], self.bases[new] = new, old

    def _is_free(self, block: Block) -> bool:
        return block not in self.of_base and block not in self.bases

    def _may_pair(self, block: Block) -> bool:
        """Tell whether a block that no fragment has paired may pair by its kind and its place.

        Text of a person's own is no version of what they deleted there, though it may fill the same cell.
        """
        is_own = self._is_target and block in self.hashes and block.kind not in _CELLS
        needs_no_text = is_own or block.is_known_by_text
        return self._is_free(block) and not any(
            one.fragments for one in (block.walk() if needs_no_text else [block])
        )

    def _pair_parents(self, old_parents: Mapping[Block, Block], new_parents: Mapping[Block, Block]) -> None:
        """Pair the blocks that have the most paired children in common, from the leaves up."""
        pairs = [(old, new) for old, new in self.of_base.items() if old in old_parents]
        while pairs:
            votes = Counter((old_parents[old], new_parents[new]) for old, new in pairs)
            pairs = []
            for (old, new), _ in votes.most_common():
                if self._is_free(old) and self._is_free(new) and old.kind == kind_hash(new.kind):
                    self._pair(old, new)
                    pairs.append((old, new))

    def _pair_by_kind(self, base: Block, side: Block) -> None:
        """Pair the root's children that are alone of their kind, since their order means nothing."""
        counts = Counter(map(self._kind, [*base.children, *side.children]))
        new = {self._kind(one): one for one in side.children if self._is_free(one)}
        for old in filter(self._is_free, base.children):
            if counts[old.kind] == 2 and old.kind in new:
                self._pair(old, new[old.kind])

    def _kind(self, block: Block) -> Hashable:
        return kind_hash(block.kind) if block in self.hashes else block.kind

    def _own(self, block: Block) -> Hashable:
        return self._kind(block), frozenset(self.hashes.get(block, block.properties).items())

    def _whole(self, block: Block) -> Hashable:
        return self._own(block), tuple(map(self._own, block.children))

    def _pair_children(self, old: Block, new: Block, key: Callable[[Block], Hashable]) -> None:
        places = {one: at for at, one in enumerate(new.children)}
        paired = [
            (at, places[other])
            for at, one in enumerate(old.children)
            if (other := self.of_base.get(one)) in places
        ]
        for stretches in gaps_between(longest_rising(paired), (len(old.children), len(new.children))):
            olds, news = (
                [one for at in stretch if self._may_pair(one := parent.children[at])]
                for parent, stretch in zip((old, new), stretches, strict=True)
            )
            for a, b in common_items([*map(key, olds)], [*map(key, news)]):
                self._pair(olds[a], news[b])
