"""Make a paragraph of the sentences that a person has marked up and of those that are freshly translated."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from xindaya.core.types import Span
from xindaya.formats.documents.inline import Leaf, PairedCode
from xindaya.formats.documents.merging.codes import is_silent
from xindaya.formats.documents.merging.layout import InlineCode, Nodes

Styles = tuple[PairedCode[Any], ...]
Leaves = Sequence[Leaf[Any]]


class Stretch(NamedTuple):
    """A span of a fragment."""

    leaves: Leaves
    """Those of the whole fragment."""
    span: Span
    styles: Styles = ()
    """What it needs around it to look the same in another paragraph."""

    def characters(self) -> Iterator[Leaf[Any]]:
        """Yield its codes and each of its characters. A code between two stretches goes with the first."""
        start, end = self.span
        for span, node, styles in self.leaves:
            styles = self.styles + styles
            if span.start == span.end:
                if start < span.start <= end or start == span.start == 0:
                    yield Leaf(span, node, styles)
            elif isinstance(node, str):
                for at in range(max(start, span.start), min(end, span.end)):
                    yield Leaf(Span(at, at + 1), node[at - span.start], styles)
            elif start <= span.start < end:
                yield Leaf(span, node, styles)


class Part(NamedTuple):
    """A stretch of the new paragraph, as the fresh rendering has it and as the target has it, if it does."""

    fresh: Stretch
    own: Stretch | None = None
    is_restyled: bool = False


class Splice:
    """A paragraph's parts, joined with a three-way merge of their inline codes.

    A kept sentence has the person's markup, and a new one the source's. A silent code, such as a picture or
    the anchor of a comment, belongs to the paragraph: it stays though its sentence is translated again.
    """

    def __init__(
        self,
        identify: Callable[[InlineCode], Hashable],
        kind_of: Callable[[InlineCode], str],
        counts: tuple[Counter[Hashable], Counter[Hashable], Counter[Hashable]],
    ) -> None:
        """Take how often each identity occurs in the base's paragraph, the target's and the fresh one."""
        self._identify, self._kind_of = identify, kind_of
        self._base, self._own, self._fresh = counts
        self._added, self._removed = self._fresh - self._base, self._base - self._fresh
        self._added -= self._own - self._base
        self._removed -= self._base - self._own

    def nodes(self, parts: Sequence[Part], old: Leaves) -> Nodes:
        """Return the new paragraph. `old` has the leaves of the target's paragraph that it replaces."""
        kept = [[*one.own.characters()] if one.own and not one.is_restyled else None for one in parts]
        used = {id(leaf.node) for own in kept for leaf in own or () if is_silent(leaf)}
        inside = {id(leaf.node) for leaf in old}
        spare: dict[Hashable, list[Leaf[Any]]] = defaultdict(list)
        for leaf in filter(is_silent, old):
            if id(leaf.node) not in used:
                spare[self._key(leaf)].append(leaf)
        moved_in = (leaf for own in kept for leaf in own or () if id(leaf.node) not in inside)
        self._added -= Counter(map(self._key, filter(is_silent, moved_in)))
        links = self._changed_links(old)
        pieces = [
            [*self._fresh_leaves(part, spare, links)] if own is None else own
            for part, own in zip(parts, kept, strict=True)
        ]
        left = [leaf for leaves in spare.values() for leaf in leaves if self._is_left(leaf)]
        for at, (part, own) in enumerate(zip(parts, kept, strict=True)):
            if own is not None:
                pieces[at] = self._with_source_changes(part, own)
        _put_back(left, old, parts, pieces)
        return _tree(leaf for piece in pieces for leaf in piece)

    def _key(self, leaf: Leaf[Any]) -> Hashable:
        assert not isinstance(leaf.node, str)
        return self._identify(leaf.node)

    def _is_left(self, leaf: Leaf[Any]) -> bool:
        """Tell whether a code of a sentence that has gone stays in the paragraph."""
        key = self._key(leaf)
        # A line break parts words that are no longer there.
        is_break = getattr(leaf.node, "text", "") and key in self._base
        return bool(key) and not _take(self._removed, key) and not is_break

    def _changed_links(self, old: Leaves) -> dict[Hashable, PairedCode[Any]]:
        """Map the address of a link that a person has changed, if that is their only one, to their link."""
        own = {key: one for leaf in old for one in leaf.styles if self._is_own(key := self._identify(one))}
        links = [one for one in own.values() if self._kind_of(one) == "link"]
        return dict.fromkeys(self._base - self._own, links[0]) if len(links) == 1 else {}

    def _is_own(self, key: Hashable) -> bool:
        return self._own[key] > max(self._base[key], self._fresh[key])

    def _fresh_leaves(
        self, part: Part, spare: dict[Hashable, list[Leaf[Any]]], links: dict[Hashable, PairedCode[Any]]
    ) -> Iterator[Leaf[Any]]:
        own_styles = {}
        if part.own:
            shift = part.fresh.span.start - part.own.span.start
            for leaf in part.own._replace(styles=()).characters():
                own = tuple(one for one in leaf.styles if self._is_own(self._identify(one)))
                own_styles[leaf.span.start + shift] = own
        for leaf in part.fresh.characters():
            if part.own:
                leaf = leaf._replace(styles=self._restyled(leaf.styles, own_styles.get(leaf.span.start, ())))
            elif links:
                styles = (
                    links.get(self._identify(one), one) if self._kind_of(one) == "link" else one
                    for one in leaf.styles
                )
                leaf = leaf._replace(styles=tuple(styles))
            if not is_silent(leaf) or not (key := self._key(leaf)):
                yield leaf
            elif spare[key]:
                yield leaf._replace(node=spare[key].pop(0).node)
            elif _take(self._added, key) or leaf.span.start < leaf.span.end:
                yield leaf

    def _restyled(self, fresh: Styles, own: Styles) -> Styles:
        """Return the source's styles, without those that a person removed, and with those that they added."""
        has_link = "link" in map(self._kind_of, own)
        wanted = (
            one
            for one in fresh
            if (key := self._identify(one)) in self._own or key not in self._base
            if not (has_link and self._kind_of(one) == "link") and key not in map(self._identify, own)
        )
        return (*wanted, *own)

    def _with_source_changes(self, part: Part, own: list[Leaf[Any]]) -> list[Leaf[Any]]:
        """Give a kept sentence the silent codes that the source has gained, and take those it has lost."""
        assert part.own
        own = [leaf for leaf in own if not (is_silent(leaf) and _take(self._removed, self._key(leaf)))]
        shift = part.own.span.start - part.fresh.span.start
        for leaf in filter(is_silent, part.fresh.characters()) if self._added else ():
            if _take(self._added, self._key(leaf)):
                span = leaf.span.shifted(shift)
                at = next((at for at, one in enumerate(own) if one.span.end > span.start), len(own))
                own.insert(at, Leaf(span, leaf.node))
        return own


def _take(counts: Counter[Hashable], key: Hashable) -> bool:
    if counts[key] <= 0:
        return False
    counts[key] -= 1
    return True


def _put_back(left: Leaves, old: Leaves, parts: Sequence[Part], pieces: list[list[Leaf[Any]]]) -> None:
    """Put codes of the old paragraph around the new text that has taken the place of their own.

    One that stood in the first half of what has gone comes before it, as the start of a range does.
    """
    own = {at: one.own.span for at, one in enumerate(parts) if one.own and one.own.leaves is old}
    staying, starts = {id(leaf.node) for leaf in left}, Counter[int]()
    for span, node, styles in (leaf for leaf in old if id(leaf.node) in staying):
        before = max((at for at in own if own[at].end <= span.start), default=-1)
        after = min((at for at in own if at > before and own[at].start >= span.start), default=len(parts))
        start = own[before].end if before >= 0 else 0
        end = own[after].start if after in own else old[-1].span.end
        leaf = Leaf(span, node, styles if span.start == span.end else ())
        if (before + 1 < after and 2 * span.start <= start + end) or after == 0:
            pieces[before + 1].insert(starts[before + 1], leaf)
            starts[before + 1] += 1
        else:
            pieces[after - 1].append(leaf)


def _tree(leaves: Iterable[Leaf[Any]], depth: int = 0) -> Nodes:
    nodes: Nodes = []
    for style, group in groupby(leaves, lambda leaf: leaf.styles[depth] if leaf.styles[depth:] else None):
        if style:
            nodes.append(PairedCode(style.markup, _tree(group, depth + 1)))
            continue
        for is_text, run in groupby((leaf.node for leaf in group), lambda node: isinstance(node, str)):
            items = list(run)
            nodes += ["".join(map(str, items))] if is_text else items
    return nodes
