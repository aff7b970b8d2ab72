"""Join a paragraph's drafts into its translation, with a place for each of the source's inline codes."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

import regex

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Mark, Segment, Span, Translation
from xindaya.formats.documents.merging.merge import Kept, Paragraph
from xindaya.project.documents.bitext import SentencePair, breaks_in
from xindaya.project.documents.marks import Translated, named_codes, part_of, placed_marks
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.revising import Draft
from xindaya.text.words import WIDE_CHARACTER

_ENDS_WIDE = regex.compile(rf"(?r){WIDE_CHARACTER}[”’…]*")


def compose(
    index: int, drafts: Sequence[Draft], origin: int | None, source: ParsedFile, target: ParsedFile | None
) -> Paragraph:
    """Return the translation of a source's paragraph, as a merge takes it."""
    composition = _Composition(index, source, target)
    for _, run in groupby(drafts, lambda draft: id(draft.translation or draft)):
        composition.add(list(run))
    return Paragraph(Translation(composition.text, marks=composition.marks()), origin, composition.kept)


class _Composition:
    """A translation that grows from the left."""

    def __init__(self, index: int, source: ParsedFile, target: ParsedFile | None) -> None:
        self._index, self._source, self._target = index, source, target
        self._segment = source.units[index].source
        self.text = ""
        self.kept: list[Kept] = []
        self._spans: dict[str, Span] = {}
        self._gaps: dict[int, Span] = {}
        """The gap before each translated sentence, by where its source starts."""

    def add(self, run: Sequence[Draft]) -> None:
        """Add one kept draft, or all those that are parts of one translation."""
        draft, pair = run[0], run[0].pair
        whole = draft.translation
        part = (
            part_of(Segment(whole.text, (), whole.marks), Span(pair.span.start, run[-1].pair.span.end))
            if whole
            else None
        )
        if not (text := part.text if part else pair.text):
            return
        gap = self._gap_before(draft) if self.text else ""
        start = len(self.text) + len(gap)
        if self._is_own(pair):
            self._gaps[pair.sources[0].span.start] = Span(len(self.text), start)
        self.text += gap + text
        for mark in part.marks if part else self._kept_marks(draft):
            # A code around several sentences has a part in each.
            span = mark.span.shifted(start)
            if (known := self._spans.get(mark.label)) and known.start < known.end:
                span = Span(known.start, span.end) if span.start < span.end else known
            self._spans[mark.label] = span
        if pair.paragraph is not None:
            self._keep(Kept(Span(start, len(self.text)), pair.paragraph, pair.span, draft.is_restyled))

    def _is_own(self, pair: SentencePair) -> bool:
        return bool(pair.sources) and pair.sources[0].paragraph == self._index

    def _keep(self, kept: Kept) -> None:
        """Add a kept sentence. It is one with its old neighbour, so that the codes between them stay too."""
        assert self._target
        last = self.kept[-1] if self.kept else None
        if last and last.fragment == kept.fragment and not (last.is_restyled or kept.is_restyled):
            span, old_span = (
                Span(last.span.start, kept.span.end),
                Span(last.old_span.start, kept.old_span.end),
            )
            gap, old_gap = Span(last.span.end, kept.span.start), Span(last.old_span.end, kept.old_span.start)
            is_as_before = gap.of(self.text) == old_gap.of(self._target.text(kept.fragment))
            if is_as_before and old_gap.start <= old_gap.end:
                self.kept[-1] = Kept(span, kept.fragment, old_span)
                return
        self.kept.append(kept)

    def _gap_before(self, draft: Draft) -> str:
        """Return the white space before a draft: the target's, the source's breaks, or the language's."""
        pair = draft.pair
        if self._target and pair.paragraph is not None and not draft.has_new_breaks:
            before = self._target.text(pair.paragraph)[: pair.span.start]
            gap = before[len(before.rstrip()) :]
            last = self.kept[-1] if self.kept and self.kept[-1].span.end == len(self.text) else None
            is_neighbour = last and (last.fragment, last.old_span.end) == (
                pair.paragraph,
                len(before) - len(gap),
            )
            if is_neighbour or breaks_in(gap):
                return gap
        if self._is_own(pair) and pair.sources[0].breaks and (pair.paragraph is None or draft.has_new_breaks):
            before = self._segment.text[: pair.sources[0].span.start]
            return before[len(before.rstrip()) :]
        return "" if is_unspaced(self._source.request.target or "") and _ENDS_WIDE.match(self.text) else " "

    def _kept_marks(self, draft: Draft) -> list[Mark]:
        pair = draft.pair
        if not self._segment.marks or not self._is_own(pair):
            return []
        codes = (
            []
            if not self._target or pair.paragraph is None
            else named_codes(self._target, pair.paragraph, pair.span)
        )
        spans, translated = [one.span for one in pair.sources], Translated(pair.text, codes, draft.made_for)
        may_align = draft.is_restyled or not self._source.reads_codes_back
        return placed_marks(self._source, self._index, spans, translated, may_align=may_align)

    def marks(self) -> tuple[Mark, ...]:
        """Return every mark. One that no sentence has is on its line break, or else empty, between two."""
        starts, taken = sorted(self._gaps), set[int]()
        for mark in (one for one in self._segment.marks if one.label not in self._spans):
            at = bisect_right(starts, mark.span.start)
            gap = self._gaps[starts[at]] if at < len(starts) else Span(len(self.text), len(self.text))
            shown = mark.span.of(self._segment.text)
            free = next((at for at in range(*gap) if self.text[at] == shown and at not in taken), None)
            self._spans[mark.label] = Span(gap.start, gap.start) if free is None else Span(free, free + 1)
            taken.update(range(*self._spans[mark.label]))
        return tuple(Mark(self._spans[mark.label], mark.label) for mark in self._segment.marks)
