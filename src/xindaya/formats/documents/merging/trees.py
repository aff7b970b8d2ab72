"""Make the changes that a source has had since the base to the tree of its target."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from xindaya.formats.documents.merging.layout import CONTENT, Block, MergedBlock
from xindaya.formats.documents.merging.matching import Matching, parents_in
from xindaya.formats.documents.merging.stored import name_hash
from xindaya.text.sequences import common_items, longest_rising


class Fragments(NamedTuple):
    """What becomes of the fragments of the two sides."""

    removed: Collection[int]
    """The target's that are left with no text."""
    new: Collection[int]
    """The fresh ones whose text has no place in the target."""
    adopted: Mapping[int, int]
    """The target's fragment for each fresh one that is new, but that a person had already added."""


class TreeMerge:
    """The merged tree, with the blocks in which the changes of the two sides meet."""

    def __init__(self, base: Block, target: Matching, fresh: Matching, fragments: Fragments) -> None:
        self._target, self._fresh, self._fragments = target, fresh, fragments
        target_root, fresh_root = target.of_base[base], fresh.of_base[base]
        self.pairs = {new: target.of_base[old] for old, new in fresh.of_base.items() if old in target.of_base}
        """The target's version of each fresh block."""
        self._pair_additions(target_root, fresh_root)
        self._partners = {own: new for new, own in self.pairs.items()}
        self._moved = self._moves(base, fresh_root)
        self.removed_edits: list[Block] = []
        """The target's blocks that a person has edited or added to, and that the source has removed."""
        self.removed_changes: list[Block] = []
        """The fresh blocks that the source has changed, and that a person has removed."""
        self._seen: set[Block] = set()
        self.root = self._merged(target_root, fresh_root)

    def _pair_additions(self, target: Block, fresh: Block) -> None:
        """Pair the blocks that both sides have added."""
        owners = {index: block for block in target.walk() for index in block.fragments}
        target_parents, fresh_parents, taken = parents_in(target), parents_in(fresh), set(self.pairs.values())
        for new in fresh.walk():
            own = owners.get(self._fragments.adopted.get(new.fragments[0], -1)) if new.fragments else None
            while own and own.kind == new.kind and new not in self.pairs and own not in taken:
                self.pairs[new] = own
                taken.add(own)
                new, own = fresh_parents[new], target_parents[own]
        for new in fresh.walk():
            if own := self.pairs.get(new):
                news = [one for one in new.children if one not in self._fresh.bases and one not in self.pairs]
                owns = [one for one in own.children if one not in self._target.bases and one not in taken]
                if news and owns:
                    self._pair_equals(news, owns, new, own)

    def _pair_equals(self, news: list[Block], owns: list[Block], new: Block, own: Block) -> None:
        after: dict[Block, Block | None] = {}
        for parent, side in ((new, self._fresh), (own, self._target)):
            last = None
            for one in parent.children:
                after[one], last = last, side.bases.get(one, last)

        def key(block: Block) -> object:
            inside = [(one.kind, one.properties.get(CONTENT)) for one in block.walk()]
            return block if any(one.fragments for one in block.walk()) else (after[block], *inside)

        for a, b in common_items([*map(key, news)], [*map(key, owns)]):
            self.pairs.update(zip(news[a].walk(), owns[b].walk(), strict=True))

    def _moves(self, base: Block, fresh: Block) -> set[Block]:
        """Return the fresh blocks that the source has put elsewhere."""
        places = {one: (block, at) for block in base.walk() for at, one in enumerate(block.children)}
        moved = set()
        for parent in fresh.walk():
            known = [(one, *places[old]) for one in parent.children if (old := self._fresh.bases.get(one))]
            staying = [(one, at) for one, holder, at in known if holder is self._fresh.bases.get(parent)]
            steady = {staying[index][0] for index, _ in longest_rising(enumerate(at for _, at in staying))}
            moved |= {one for one, *_ in known if one not in steady}
        return moved

    def _merged(self, own: Block | None, new: Block | None) -> MergedBlock:
        merged = MergedBlock(own, new)
        if own and new:
            self._compare(merged)
        added = self._added(own, new) if new else {}
        for one in [*(own.children if own else ()), None]:
            merged.children += (self._merged(self.pairs.get(each), each) for each in added.get(one, ()))
            if one and self._stays(one):
                merged.children.append(self._merged(one, self._partners.get(one)))
        return merged

    def _compare(self, merged: MergedBlock) -> None:
        own, new = self._target.hashes[merged.target], self._fresh.hashes[merged.fresh]
        base = old.properties if (old := self._fresh.bases.get(merged.fresh)) else new
        names = {name: name_hash(name) for name in (*merged.target.properties, *merged.fresh.properties)}
        differing = {name: key for name, key in names.items() if own.get(key) != new.get(key)}
        merged.changed = frozenset(name for name, key in differing.items() if new.get(key) != base.get(key))
        merged.edited = frozenset(name for name, key in differing.items() if own.get(key) != base.get(key))
        merged.has_other_fragments = any(one in self._fragments.new for one in merged.fresh.fragments) or any(
            one in self._fragments.removed for one in merged.target.fragments
        )

    def _stays(self, own: Block) -> bool:
        """Tell whether one of the target's blocks keeps its place."""
        new, is_known = self._partners.get(own), own in self._target.bases
        if new:
            is_emptied = own.fragments and not own.children and self._is_emptied(own)
            return new not in self._moved and not (is_emptied and not self._is_needed(new))
        if own.fragments or not is_known:
            # It may be a person's own, or hold what is left of a paragraph that they joined to another.
            return not self._is_emptied(own)
        self.removed_edits += filter(self._is_edited, own.walk())
        return False

    def _is_emptied(self, own: Block) -> bool:
        indexes = [index for one in own.walk() for index in one.fragments]
        return bool(indexes) and all(index in self._fragments.removed for index in indexes)

    def _is_needed(self, new: Block) -> bool:
        return any(index in self._fragments.new for one in new.walk() for index in one.fragments)

    def _is_edited(self, own: Block) -> bool:
        if own.fragments or own in self._partners:
            return False
        return own not in self._target.bases or _has_other_content(own, self._target)

    def _added(self, own: Block | None, new: Block) -> dict[Block | None, list[Block]]:
        """Map the target's children, or None for the end, to the fresh blocks that go before each.

        A block goes after what a person added there, since a note belongs to the paragraph before it.
        """
        children = own.children if own else []
        following: dict[Block | None, Block | None] = {}
        next_known = None
        for one in reversed(children):
            following[one] = next_known
            next_known = one if one in self._target.bases or one in self._partners else next_known
        added: dict[Block | None, list[Block]] = defaultdict(list)
        for one in new.children:
            partner, old = self.pairs.get(one), self._fresh.bases.get(one)
            if partner and one not in self._moved:
                next_known = following.get(partner, next_known)
            elif partner or self._is_needed(one) or self._is_wanted(one, is_in_new=own is None):
                # Moves on both sides can put each of two blocks within the other.
                added[next_known] += [one] * (one not in self._seen)
                self._seen.add(one)
            elif old and not one.fragments and _has_other_content(one, self._fresh):
                self.removed_changes.append(one)
        return added

    def _is_wanted(self, new: Block, *, is_in_new: bool) -> bool:
        """Tell whether a fresh block with no new text is added. It is not if a person has removed it."""
        if new.fragments and not new.children:
            return False
        return new not in self._fresh.bases or (is_in_new and self.pairs.keys().isdisjoint(new.walk()))


def _has_other_content(block: Block, side: Matching) -> bool:
    key = name_hash(CONTENT)
    return side.hashes[block].get(key) != side.bases[block].properties.get(key)
