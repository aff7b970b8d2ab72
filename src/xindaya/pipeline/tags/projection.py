"""Project inline tags (the `Mark`s of a segment) from a source onto its translation, by word alignment.

Tags that were nested stay nested, and tags that were apart stay apart. A tag around text that is kept
unchanged is pinned: it comes back around just that text, wherever it went. Any other tag takes the run of
target words that best translates its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from xindaya.core.types import Fault, Link, Mark, Segment, Span, Translation
from xindaya.pipeline.segmentation.join import Joined
from xindaya.pipeline.segmentation.messages import find_syntax
from xindaya.pipeline.tags.alignment import TargetAlignment, TargetWord, split_links
from xindaya.text.edits import blanked, overlapping
from xindaya.text.words import LETTER, trimmed

# What a target word adds to the score of a tag that covers it: if it translates the tag's text, other text,
# or nothing known. A guessed alignment counts for less.
_BELONGS, _IS_FOREIGN, _IS_UNKNOWN, _IS_GUESSED = 1.0, -0.6, -0.01, 0.3
_TOP = -1
"""The parent of the tags that are inside no other."""


def project_tags(segment: Segment, joined: Joined) -> Translation:
    """Project a text's tags onto its translation, and onto each of the alternatives."""
    if not segment.marks:
        return joined.translation
    ranked = replace(joined.translation, alternatives=()), *joined.translation.alternatives
    best, *others = (
        with_projected_tags(segment, *pair) for pair in zip(ranked, joined.sentences, strict=True)
    )
    return replace(best, alternatives=tuple(others))


def with_projected_tags(
    segment: Segment, translation: Translation, sentences: Sequence[Link] = ()
) -> Translation:
    """Return a translation with the segment's tags projected onto it, and a warning for each left empty.

    `sentences` links each part of the source to its translation. What lies between them was copied.
    """
    if not segment.marks:
        return translation
    whole = Link(Span(0, len(segment.text)), Span(0, len(translation.text)))
    spans = _Projection(segment, translation, sentences or [whole]).targets
    marks = tuple(Mark(spans[index], mark.label) for index, mark in enumerate(segment.marks))
    emptied = dict.fromkeys(
        Fault("markup", f"The markup of {words[:60]!r} found no words to go around.", old.span)
        for old, new in zip(segment.marks, marks, strict=True)
        if new.span.start == new.span.end and LETTER.search(words := old.span.of(segment.text))
    )
    return replace(translation, marks=marks, warnings=(*translation.warnings, *emptied))


def pinned_tags(segment: Segment) -> list[int]:
    """Return the indexes of the tags that cover just a protected item, a line break or a tab."""
    kept = {constraint.span for constraint in segment.constraints if constraint.target is None}
    return [
        index
        for index, mark in enumerate(segment.marks)
        if mark.span in kept or mark.span.of(segment.text) in ("\n", "\t")
    ]


class _Projection:
    """The projection of one segment's tags. `targets` has each tag's span in the translation, by index."""

    def __init__(self, segment: Segment, translation: Translation, sentences: Sequence[Link]) -> None:
        self._source, self._target = segment.text, translation.text
        edges = sorted({at for mark in segment.marks for at in mark.span})
        links = [*translation.links, *_between(sentences, len(self._source), len(self._target))]
        links = list(split_links(links, edges, self._source, self._target))
        pins = self._find_pins({segment.marks[index].span for index in pinned_tags(segment)}, links)
        found = {source: target for source, target in pins.items() if target}
        placed = sorted(found.values())
        items, syntax = find_syntax(blanked(self._target, placed, "\n"))
        protected = [span for span in (*items, *syntax) if not overlapping(placed, span)]
        links = [link for link in links if link.source not in pins]
        links += map(Link._make, found.items())
        self._alignment = TargetAlignment(self._source, self._target, links, sentences, placed + protected)
        self._words, self._spans = self._alignment.words, self._alignment.spans
        self._pinned = {target: source for source, target in found.items()}
        self._marks: dict[int, Span] = {}
        """The source span of each tag that goes around words. The others are placed at once."""
        self.targets: dict[int, Span] = {}
        for index, mark in enumerate(segment.marks):
            span = mark.span if mark.span in pins else trimmed(self._source, mark.span)
            if span in pins or span.start == span.end:
                self.targets[index] = found.get(span) or Span(*[self._alignment.point(mark.span.start)] * 2)
            else:
                self._marks[index] = span
        self._place_all()

    def _find_pins(self, spans: set[Span], links: Sequence[Link]) -> dict[Span, Span | None]:
        """Find each pinned span's copy by its link. With none, as in a TM match, take the first free copy."""
        copies = {
            link.source: link.target
            for link in links
            if link.source in spans and link.source.of(self._source) == link.target.of(self._target)
        }
        pins: dict[Span, Span | None] = {}
        taken = bytearray(len(self._target))
        searched: dict[str, int] = defaultdict(int)
        for span in sorted(spans, key=lambda span: (span not in copies, span.start - span.end, span)):
            text, copy = span.of(self._source), copies.get(span)
            while copy is None or any(taken[copy.start : copy.end]):
                start = self._target.find(text, searched[text])
                if start < 0:
                    searched[text], copy = len(self._target), None
                    break
                searched[text], copy = start + 1, Span(start, start + len(text))
            if copy:
                taken[copy.start : copy.end] = b"\1" * len(text)
            pins[span] = copy
        return pins

    def _place_all(self) -> None:
        """Arrange the tags in a tree, and place each set of siblings after their parent."""
        children: dict[int, list[int]] = defaultdict(list)
        families = [(children[_TOP], _TOP)]
        stack: list[int] = []
        for index, span in sorted(self._marks.items(), key=lambda item: (item[1].start, -item[1].end)):
            while stack and self._marks[stack[-1]].end <= span.start:
                stack.pop()
            if stack and self._marks[stack[-1]].end < span.end:
                # This tag crosses another, so it has no parent or siblings to respect.
                families.append(([index], _TOP))
                continue
            children[stack[-1] if stack else _TOP].append(index)
            families.append((children[index], index))
            stack.append(index)
        for siblings, parent in families:
            self._place(siblings, parent)

    def _place(self, siblings: Sequence[int], parent: int) -> None:
        """Give each sibling its own run of the words that their parent covers."""
        outer = self._marks.get(parent, trimmed(self._source, Span(0, len(self._source))))
        within = self.targets.get(parent, trimmed(self._target, Span(0, len(self._target))))
        room = overlapping(self._spans, within)
        runs: dict[int, range] = {}
        owners: dict[int, int] = {}
        # Place short tags first: a long tag that loses a word still covers text, but a short one would not.
        ordered = sorted(siblings, key=lambda index: self._marks[index].end - self._marks[index].start)
        for index in ordered:
            span = self._marks[index]
            runs[index] = room if span == outer else self._best_run(span, room, owners)
            owners.update(dict.fromkeys(runs[index], index))
        for index in ordered:
            if not runs[index] and (spare := self._spare_word(index, room, owners, runs)) is not None:
                if (owner := owners.get(spare)) is not None:
                    runs[owner] = runs[owner][1:] if spare == runs[owner].start else runs[owner][:-1]
                runs[index], owners[spare] = range(spare, spare + 1), index
        for index, run in runs.items():
            if run:
                self.targets[index] = Span(self._spans[run[0]].start, self._spans[run[-1]].end)
            else:
                at = min(max(self._alignment.point(self._marks[index].start), within.start), within.end)
                self.targets[index] = Span(at, at)

    def _best_run(self, span: Span, room: range, owners: dict[int, int]) -> range:
        """Return the run of free words whose votes have the highest sum (Kadane's algorithm)."""
        best, most = range(0), 0.0
        start, total = 0, 0.0
        for index, is_covered in self._alignment.near(span, room):
            if total <= 0:
                start, total = index, 0.0
            if index in owners or self._is_foreign_pin(index, span):
                total = 0.0
                continue
            total += _BELONGS if is_covered else _vote(self._words[index], span)
            if total > most:
                best, most = range(start, index + 1), total
        return best

    def _is_foreign_pin(self, word: int, span: Span) -> bool:
        source = self._pinned.get(self._spans[word])
        return source is not None and not source.overlaps(span)

    def _spare_word(
        self, mark: int, room: range, owners: dict[int, int], runs: dict[int, range]
    ) -> int | None:
        """Find the nearest word that is free, or that a sibling can spare, for a tag with no run."""
        span = self._marks[mark]
        at = self._alignment.point(span.start, is_after_word=True)

        def is_spare(index: int) -> bool:
            run = runs[owners[index]] if index in owners else None
            is_free = run is None or (len(run) > 1 and index in (run[0], run[-1]))
            return is_free and self._spans[index] not in self._pinned

        def distance(index: int) -> tuple[bool, bool, int]:
            word = self._spans[index]
            is_alike = word.of(self._target)[0].isalnum() == any(map(str.isalnum, span.of(self._source)))
            return _vote(self._words[index], span) <= 0, not is_alike, abs(word.start - at)

        spare = (index for index, _ in self._alignment.near(span, room) if is_spare(index))
        return min(spare, key=distance, default=None)


def _between(sentences: Sequence[Link], source_length: int, target_length: int) -> Iterator[Link]:
    """Link the gaps before, between and after the sentences, which were copied."""
    edges = [Link(Span(0, 0), Span(0, 0)), *sentences, Link(Span(source_length, 0), Span(target_length, 0))]
    for before, after in pairwise(edges):
        yield Link(Span(before.source.end, after.source.start), Span(before.target.end, after.target.start))


def _vote(word: TargetWord, span: Span) -> float:
    if not word.sources:
        return _IS_UNKNOWN
    inside = sum(source.overlaps(span) for source in word.sources) / len(word.sources)
    return (inside * _BELONGS if inside else _IS_FOREIGN) * (_IS_GUESSED if word.is_guess else 1)
