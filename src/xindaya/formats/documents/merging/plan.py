"""Work out which fragments of a target change, and what each is made of."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from xindaya.core.types import Span
from xindaya.formats.documents.base import Document
from xindaya.formats.documents.inline import Leaf, PairedCode, StandaloneCode
from xindaya.formats.documents.merging.codes import is_silent
from xindaya.formats.documents.merging.layout import Block, InlineCode, Layout, Nodes, short_hash
from xindaya.formats.documents.merging.paragraphs import Kept, Paragraph, Recorded
from xindaya.formats.documents.merging.splicing import Part, Splice, Stretch
from xindaya.formats.documents.merging.stored import FragmentBase, fragment_base
from xindaya.formats.documents.merging.trees import Fragments
from xindaya.text.edits import Rewrite, differences
from xindaya.text.words import CJK_CHARACTER


class Side:
    """The target or the fresh rendering, with the codes of its fragments."""

    def __init__(self, document: Document, layout: Layout) -> None:
        self.document, self.layout = document, layout
        self.leaves = cache(lambda index: document.fragments[index].leaves())
        self.name = cache(document.code_name)
        self.in_blocks = {index for block in layout.root.walk() for index in block.fragments}
        """The fragments that are a block's own. The others are within an inline code, or outside the tree."""

    def text(self, index: int) -> str:
        """Return the text of a fragment."""
        return self.document.fragments[index].segment.text

    def codes(self, index: int) -> list[InlineCode]:
        """Return a fragment's paired and silent codes. The others are words of its text."""
        nodes = self.document.fragments[index].nodes
        if len(nodes) == 1 and isinstance(nodes[0], str):
            return []
        leaves = self.leaves(index)
        styles = dict.fromkeys(one for leaf in leaves for one in leaf.styles)
        return [one for one in (*styles, *_silent(leaves)) if self.name(one)]

    def base(self, index: int) -> FragmentBase:
        """Return the hashes that record a fragment's markup."""
        format = self.document.plain_format(index)[0]
        codes = Counter(short_hash(self.name(code)) for code in self.codes(index))
        return FragmentBase(codes, format and short_hash(format))


def _silent(leaves: Iterable[Leaf[Any]]) -> Iterator[InlineCode]:
    return (leaf.node for leaf in leaves if is_silent(leaf) and not isinstance(leaf.node, str))


class _Piece(NamedTuple):
    """A stretch of the translation of one of the source's fragments."""

    paragraph: int
    span: Span
    kept: Kept | None


def _fresh_pieces(paragraph: int, text: str, span: Span) -> Iterator[_Piece]:
    """Yield a span that is not kept, with the spaces at its start apart."""
    middle = span.end - len(span.of(text).lstrip(" "))
    spans = Span(span.start, middle), Span(middle, span.end)
    return (_Piece(paragraph, one, None) for one in spans if one.start < one.end)


class Plan:
    """The pieces of the new translation, shared among the target's fragments.

    `located` has the fresh fragment for each of the source's.
    """

    def __init__(
        self,
        target: Side,
        fresh: Side,
        located: Sequence[int | None],
        paragraphs: Sequence[Paragraph],
        recorded: Sequence[Recorded],
    ) -> None:
        self._target, self._fresh, self._located, self._paragraphs = target, fresh, located, paragraphs
        self._recorded = recorded
        self._sources = {new: index for index, new in enumerate(located) if new is not None}
        self._rows: dict[int, list[int]] = defaultdict(list)
        """The recorded fragments that each of the target's translates."""
        for row, one in enumerate(recorded):
            for index in one.targets:
                self._rows[index].append(row)
        self._pieces: dict[int, list[_Piece]] = defaultdict(list)
        self._homes: list[Sequence[int]] = []
        staying = {one.recorded for one in paragraphs}
        self._spare = {
            index for index, rows in self._rows.items() if staying.isdisjoint(rows)
        } - target.in_blocks
        """The target's labels, such as the descriptions of pictures, whose source has gone."""
        for index in range(len(paragraphs)):
            self._homes.append(self._share(index))
        self._fresh_markup: set[int] = set()
        self._referents: Mapping[Block, Block] = {}
        self._known: set[Block] = set()
        self._fresh_stories = set(fresh.layout.root.children)
        versions = zip(located, paragraphs, self._homes, strict=True)
        placed = [(new, homes) for new, one, homes in versions if new is not None and one.translation.text]
        self.fragments = Fragments(
            {index for index in self._rows if index not in self._pieces},
            {new for new, homes in placed if not homes},
            {new: homes[0] for new, homes in placed if homes and homes[0] not in self._rows},
        )

    def _share(self, index: int) -> Sequence[int]:
        """Give the pieces of a paragraph to the target's fragments that hold it, and return those."""
        translation, row, kept = self._paragraphs[index]
        homes = list(self._recorded[row].targets) if row is not None else []
        if not homes:
            added = (one.fragment for one in kept if one.fragment not in self._rows)
            homes = [one for one in dict.fromkeys(added) if one not in self._pieces]
        if not homes and self._located[index] not in self._fresh.in_blocks:
            # A label that is wholly new takes the place of the one that stood there.
            following = max(self._homes[-1], default=-1) + 1 if self._homes else 0
            homes = [following] if following in self._spare and following not in self._pieces else []
        if not homes or not translation.text:
            return ()
        home = homes[0]
        for piece in self._cut(index):
            home = piece.kept.fragment if piece.kept and piece.kept.fragment in homes else home
            self._pieces[home].append(piece)
        return homes

    def _cut(self, index: int) -> Iterator[_Piece]:
        at, text = 0, self._paragraphs[index].translation.text
        for kept in self._paragraphs[index].kept:
            yield from _fresh_pieces(index, text, Span(at, kept.span.start))
            if kept.span.start < kept.span.end:
                yield _Piece(index, kept.span, kept)
            at = kept.span.end
        yield from _fresh_pieces(index, text, Span(at, len(text)))

    def target_links(self) -> dict[int, list[int]]:
        """Return the target's fragments for each recorded one, the one that best stands for it first.

        If a person has split or joined paragraphs, that is one that still has some of its text.
        """
        staying = {one.recorded for one in self._paragraphs if one.translation.text}
        links = {}
        for row, (_, targets) in enumerate(self._recorded):
            filled = [one for one in targets if one in self._pieces]
            links[row] = filled if row in staying else [one for one in targets if one not in self._pieces]
        return links

    def follow(self, pairs: Mapping[Block, Block], known: Iterable[Block]) -> None:
        """Take the target's version of each fresh block, and the blocks of either side that the base has."""
        self._referents, self._known = pairs, set(known)

    def texts(self) -> Iterator[tuple[str, str, bool]]:
        """Yield each text that the result must have, with its place and whether it is a person's addition."""
        for index, fragment in enumerate(self._target.document.fragments):
            if index in self._pieces:
                yield "".join(map(self._text, self._pieces[index])), fragment.place, False
            elif index not in self._rows:
                yield fragment.segment.text, fragment.place, True
        for index in sorted(self.fragments.new):
            yield self._fresh.text(index), self._fresh.document.fragments[index].place, False

    def lost_pictures(self) -> Iterator[str]:
        """Yield the place of each paragraph that is removed, and to which a person has added a picture."""
        for index in sorted(self.fragments.removed):
            base, codes = self._base(self._rows[index]), self._target.codes(index)
            own = [one for one in codes if short_hash(self._target.name(one)) not in base]
            if len(codes) > base.total() and "picture" in map(self._kind, own):
                yield self._target.document.fragments[index].place

    def _text(self, piece: _Piece) -> str:
        return piece.span.of(self._paragraphs[piece.paragraph].translation.text)

    def _base(self, rows: Iterable[int]) -> Counter[str]:
        return sum((fragment_base(self._recorded[row].layout).codes for row in rows), Counter[str]())

    def target_changes(self) -> dict[int, Nodes]:
        """Return the new nodes of each fragment of the target that changes."""
        changes: dict[int, Nodes] = {index: [] for index in self.fragments.removed}
        for index, pieces in self._pieces.items():
            if not self._is_unchanged(index, joined := self._joined(pieces)):
                changes[index] = self._spliced(joined, self._target, index, index)
        return changes

    def fresh_nodes(self, index: int) -> Nodes | None:
        """Return a fresh fragment with a person's markup, or None if it has no sentence of theirs."""
        source = self._sources.get(index)
        if source is None or not (self._paragraphs[source].kept or self._homes[source]):
            return None
        old = next(iter(self._homes[source]), None)
        return self._spliced(self._joined([*self._cut(source)]), self._fresh, index, old)

    def _joined(self, pieces: Sequence[_Piece]) -> list[list[_Piece]]:
        """Group the pieces that follow each other in the target, so that what lies between them stays."""
        groups: list[list[_Piece]] = []
        for piece in pieces:
            is_gap = len(groups) > 1 and self._is_blank(groups[-1])
            if groups and self._follows(piece, groups[-1 - is_gap][-1]):
                del groups[len(groups) - is_gap :]
                groups[-1].append(piece)
            else:
                groups.append([piece])
        filled = [at for at, group in enumerate(groups) if not self._is_blank(group)] or [0]
        return groups[filled[0] : filled[-1] + 1]

    def _is_blank(self, group: Sequence[_Piece]) -> bool:
        return not group[0].kept and self._text(group[0]).isspace()

    def _follows(self, piece: _Piece, last: _Piece) -> bool:
        if not piece.kept or not last.kept or self._is_restyled(piece) or self._is_restyled(last):
            return False
        gap = Span(last.kept.old_span.end, piece.kept.old_span.start)
        is_later = piece.kept.fragment == last.kept.fragment and gap.start <= gap.end
        return is_later and not gap.of(self._target.text(piece.kept.fragment)).strip()

    def _is_restyled(self, piece: _Piece) -> bool:
        is_located = self._located[piece.paragraph] is not None
        return bool(is_located and piece.kept and (piece.kept.is_restyled or self._is_reformatted(piece)))

    def _is_reformatted(self, piece: _Piece) -> bool:
        """Tell whether the source has changed the format of the whole paragraph."""
        row, new = self._paragraphs[piece.paragraph].recorded, self._located[piece.paragraph]
        if row is None or new is None:
            return False
        format = self._fresh.document.plain_format(new)[0]
        return (format and short_hash(format)) != fragment_base(self._recorded[row].layout).format

    def _is_unchanged(self, index: int, groups: Sequence[Sequence[_Piece]]) -> bool:
        first, last = groups[0][0], groups[0][-1]
        if len(groups) > 1 or not first.kept or not last.kept or self._is_restyled(first):
            return False
        text = self._target.text(index)
        rest = text[: first.kept.old_span.start] + text[last.kept.old_span.end :]
        if first.kept.fragment != index or rest.strip():
            return False
        sources = {piece.paragraph for piece in groups[0]}
        return not any(self._has_other_silent_codes(source, index) for source in sources)

    def _has_other_silent_codes(self, source: int, index: int) -> bool:
        row, new = self._paragraphs[source].recorded, self._located[source]
        if (
            row is None
            or new is None
            or (base := self._base([row])) == (fresh := self._fresh.base(new).codes)
        ):
            return False
        silent = (
            (self._fresh, new, fresh - base),
            (self._target, index, base - fresh),
        )
        return any(
            short_hash(side.name(code)) in changed
            for side, fragment, changed in silent
            for code in _silent(side.leaves(fragment))
        )

    def _spliced(self, groups: Sequence[Sequence[_Piece]], host: Side, index: int, old: int | None) -> Nodes:
        """Join pieces for the fragment `index` of `host`. They replace the target's fragment `old`."""
        sources = dict.fromkeys(piece.paragraph for group in groups for piece in group)
        news = [new for source in sources if (new := self._located[source]) is not None]
        rows = self._rows.get(old, []) if old is not None else []
        olds = {one for row in rows for one in self._recorded[row].targets} | ({old} - {None})
        for new in news:
            codes = (one for leaf in self._fresh.leaves(new) for one in (*leaf.styles, leaf.node))
            self._fresh_markup.update(id(one.markup) for one in codes if not isinstance(one, str))
        own = [code for one in olds if one is not None for code in self._target.codes(one)]
        fresh = [code for new in news for code in self._fresh.codes(new)]
        counts = Counter(map(self._identity, own)), Counter(map(self._identity, fresh))
        base = Counter[Hashable](self._base(rows)) if rows or old is None else counts[1].copy()
        # A note is told from the others by its own text, wherever the base had its mark.
        for key in (*counts[0], *counts[1]):
            if isinstance(key, tuple) and key[0] in self._known:
                base[key] = int(key in counts[0] or key[0] in self._fresh_stories)
        parts = [*self._parts(groups, host, index)]
        splice = Splice(self._identity, self._kind, (base, *counts))
        return splice.nodes(parts, () if old is None else self._target.leaves(old))

    def _side_of(self, code: InlineCode) -> Side:
        return self._fresh if id(code.markup) in self._fresh_markup else self._target

    def _identity(self, code: InlineCode) -> Hashable:
        side = self._side_of(code)
        if isinstance(code, StandaloneCode) and (referent := side.layout.referent(code)):
            return self._referents.get(referent[0], referent[0]), referent[1]
        return (name := side.name(code)) and short_hash(name)

    def _kind(self, code: InlineCode) -> str:
        return self._side_of(code).name(code).partition(" ")[0]

    def _parts(self, groups: Sequence[Sequence[_Piece]], host: Side, index: int) -> Iterator[Part]:
        last = None
        for group in groups:
            first, own = group[0], None
            if last and last.paragraph != first.paragraph and not CJK_CHARACTER.match(self._text(first)):
                yield Part(Stretch([Leaf(Span(0, 1), " ")], Span(0, 1)))
            if last and last.kept and self._text(first).strip(" ") == "" and not first.kept:
                own = self._spaces_after(last.kept)
            last = group[-1]
            if first.kept and last.kept:
                span = Span(first.kept.old_span.start, last.kept.old_span.end)
                styles = self._styles(self._target, first.kept.fragment, host, index)
                own = Stretch(self._target.leaves(first.kept.fragment), span, styles)
            end = max(one.span.end for one in group if one.paragraph == first.paragraph)
            yield Part(self._fresh_stretch(first, end, host, index), own, self._is_restyled(first))

    def _spaces_after(self, kept: Kept) -> Stretch | None:
        """Return the spaces after a kept sentence, with any picture that stands among them."""
        rest = self._target.text(kept.fragment)[kept.old_span.end :]
        span = Span(0, len(rest) - len(rest.lstrip(" "))).shifted(kept.old_span.end)
        return Stretch(self._target.leaves(kept.fragment), span) if span.start < span.end else None

    def _fresh_stretch(self, piece: _Piece, end: int, host: Side, index: int) -> Stretch:
        text, span = self._paragraphs[piece.paragraph].translation.text, Span(piece.span.start, end)
        if (new := self._located[piece.paragraph]) is None:
            return Stretch([Leaf(Span(0, len(text)), text)], span)
        if text != (written := self._fresh.text(new)):
            # A format may add a space beside its markup. Each goes with the stretch after it.
            rewrite = Rewrite(text, differences(text, written))
            start, end = (at and rewrite.forward(Span(0, at)).end for at in span)
            span = Span(start, len(written) if span.end == len(text) else end)
        styles = self._styles(self._fresh, new, host, index, is_forced=self._is_reformatted(piece))
        return Stretch(self._fresh.leaves(new), span, styles)

    def _styles(
        self, side: Side, fragment: int, host: Side, index: int, *, is_forced: bool = False
    ) -> tuple[PairedCode[Any], ...]:
        """Return the code that keeps a guest's plain text as it was, unless it should look like its host."""
        name, code = side.document.plain_format(fragment)
        if code is None or (side is host and fragment == index):
            return ()
        if side is self._fresh:
            self._fresh_markup.add(id(code.markup))
        return (code,) if is_forced or name == host.document.plain_format(index)[0] else ()
