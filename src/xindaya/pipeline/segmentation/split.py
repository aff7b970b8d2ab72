"""Split a text into the sentences that an engine is given, with their terms and protected text found."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from xindaya.core.types import Constraint, Segment, Span
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.messages import find_syntax
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import blanked, overlapping
from xindaya.text.labels import find_labels
from xindaya.text.protected import is_code, without_escapes
from xindaya.text.sentences import split_lines, split_sentences, split_to_fit
from xindaya.text.syntax import BULLET, EMOJI, ESCAPED_SPACE, TAG_NAME
from xindaya.text.words import trimmed

# What stands at the edge of a sentence and is no part of it stays where it is, unseen by the engine.
_LEADING = regex.compile(rf"(?:{EMOJI}|{ESCAPED_SPACE}|{BULLET}|\s)++")
_TRAILING = regex.compile(rf"(?r)(?:{EMOJI}|{ESCAPED_SPACE}|::|\s)+")
# A written-out \n ends a sentence, unless it only wraps one.
_ESCAPED_BREAK = regex.compile(r"\\t|(?:\\[nrt])++(?! ?\p{Ll})|(?<=[.!?:] ?)\\[nr]")
_WRAPPED = regex.compile(rf"(?:<(?!\d)(?>{TAG_NAME})[^<>]*>)++([^<>]+)(?:</[^<>]+>)+")


@dataclass(frozen=True)
class Segmentation:
    """A text cut into sentences. Bullets, list labels and the pieces of a long sentence count as such."""

    segment: Segment
    """The whole text, with its terms and protected text as constraints."""
    spans: Sequence[Span]
    sentences: Sequence[Segment]
    """The text of each span, with its own constraints and without marks."""
    has_branches: bool = False
    """Whether it holds an ICU message, whose syntax lies between its sentences."""
    continuations: frozenset[int] = frozenset()
    """Where a sentence that was too long for the engine goes on in another piece."""

    @classmethod
    def cut(cls, segment: Segment, spans: Sequence[Span]) -> "Segmentation":
        """Cut a text at the given spans, none of which may divide a constraint."""
        starts = [constraint.span.start for constraint in segment.constraints]
        sentences = []
        for span in spans:
            inside = segment.constraints[bisect_left(starts, span.start) : bisect_left(starts, span.end)]
            moved = tuple(Constraint(c.span.shifted(-span.start), c.target) for c in inside)
            sentences.append(Segment(span.of(segment.text), moved))
        return cls(segment, spans, sentences)

    def cut_at(self, spans: Sequence[Span]) -> "Segmentation":
        """Cut the same text at other spans. A sentence that stays whole keeps its context."""
        known, new = dict(zip(self.spans, self.sentences, strict=True)), Segmentation.cut(self.segment, spans)
        return replace(self, spans=spans, sentences=list(map(known.get, spans, new.sentences)))

    @property
    def text(self) -> str:
        return self.segment.text

    @property
    def groups(self) -> list[list[int]]:
        """The indexes of the spans that make each target: a sentence's pieces, or all of an ICU message."""
        groups: list[list[int]] = []
        for index, span in enumerate(self.spans):
            if groups and (self.has_branches or span.start in self.continuations):
                groups[-1].append(index)
            else:
                groups.append([index])
        return groups

    @property
    def whole_sentences(self) -> list[Span]:
        """The spans, with the pieces of each long sentence as one."""
        groups = replace(self, has_branches=False).groups if self.continuations else None
        return (
            [Span(self.spans[one[0]].start, self.spans[one[-1]].end) for one in groups]
            if groups
            else [*self.spans]
        )


def split(segment: Segment, job: Job) -> Segmentation:
    """Find the glossary's terms and the protected text, and cut the text into sentences around them."""
    text = segment.text
    # Cuts are made at white space, so a constraint must not end in any.
    given = [_without_edge_space(constraint, text) for constraint in segment.constraints]
    given = [constraint for constraint in given if constraint.span.start < constraint.span.end]
    if job.options.raw:
        segment = replace(segment, constraints=_with_terms(text, given, [], job))
        return Segmentation.cut(segment, split_lines(text, constraint_spans(segment)))
    taken = [constraint.span for constraint in given]
    found, syntax = find_syntax(blanked(text, taken, "\n"))
    found = [span for span in found if not overlapping(taken, span)]
    labels = []
    if job.options.tokenized:
        found = without_escapes(found, text)
    else:
        labels = _labels(text, sorted([*taken, *syntax]), found, job.target)
    label_spans = [label.span for label in labels]
    found = [span for span in found if not overlapping(label_spans, span)]
    given += labels
    if (constraints := _with_terms(blanked(text, syntax, "\n"), given, found, job)) != segment.constraints:
        segment = replace(segment, constraints=constraints)
    if job.options.tokenized:
        spans = split_lines(blanked(text, syntax, "\n"), constraint_spans(segment))
    else:
        breaks = {span for span in found if _ESCAPED_BREAK.match(text, span.start)}
        breaks.update(label_spans)
        unbroken = [span for span in constraint_spans(segment) if span not in breaks]
        spans = split_sentences(blanked(text, [*breaks, *syntax], "\n"), job.source, unbroken)
        spans = sorted([*spans, *label_spans])
    whole = Segmentation.cut(segment, spans)
    parts = [
        [piece.shifted(span.start) for piece in part]
        for span, sentence in zip(whole.spans, whole.sentences, strict=True)
        for part in _parts(sentence, job)
    ]
    pieces = [piece for part in parts for piece in part]
    continuations = frozenset(piece.start for part in parts for piece in part[1:])
    segment = _with_codes(segment, pieces, set(map(Constraint, found)))
    if pieces != spans or segment is not whole.segment:
        whole = Segmentation.cut(segment, pieces)
    return Segmentation(segment, pieces, whole.sentences, bool(syntax), continuations)


def _labels(text: str, taken: Sequence[Span], found: Sequence[Span], target: str) -> list[Constraint]:
    """Find the labels of list items, but for those in a constraint or in a longer protected item."""
    return [
        label
        for label in find_labels(text, target)
        if not overlapping(taken, label.span)
        and all(found[at].within(label.span) == found[at] for at in overlapping(found, label.span))
    ]


def _with_codes(segment: Segment, pieces: Sequence[Span], protected: set[Constraint]) -> Segment:
    """Protect each piece that is a code as a whole, unless a term or the caller has a say in it."""
    codes = [piece for piece in pieces if is_code(piece.of(segment.text))]
    if not codes:
        return segment
    others = [one.span for one in segment.constraints if one not in protected]
    codes = [code for code in codes if not overlapping(others, code)]
    outside = (one for one in segment.constraints if not overlapping(codes, one.span))
    return replace(segment, constraints=(*outside, *map(Constraint, codes)))


def _with_terms(
    text: str, given: Sequence[Constraint], protected: Sequence[Span], job: Job
) -> tuple[Constraint, ...]:
    """Return the given constraints, with those for glossary terms and for protected text.

    A term may hold something protected, as `Node.js` does, but is never a part of it.
    """
    if job.glossary is None:
        return (*given, *map(Constraint, protected))
    terms = job.glossary.find(blanked(text, (one.span for one in given), "\n"), job.source, protected)
    terms = [
        term
        if term.target == term.span.of(text)
        else replace(term, target=in_script_of(term.required(text), job.target))
        for term in terms
    ]
    spans = [term.span for term in terms]
    return (*given, *terms, *(Constraint(span) for span in protected if not overlapping(spans, span)))


def constraint_spans(segment: Segment) -> list[Span]:
    """Return the spans of a segment's constraints, in order."""
    return [constraint.span for constraint in segment.constraints]


def _without_edge_space(constraint: Constraint, text: str) -> Constraint:
    return replace(constraint, span=trimmed(text, constraint.span))


def _parts(sentence: Segment, job: Job) -> Iterator[list[Span]]:
    """Part a sentence from the bullets, emoji and tags at its edges, and cut each part to fit the engine."""
    text, whole = sentence.text, constraint_spans(sentence)
    # In an ICU branch, `#` is the count and no heading's mark.
    counts = [span for span in whole if span.of(text) == "#"]
    leading, trailing = _LEADING.match(blanked(text, counts, "X")), _TRAILING.match(text)
    start = leading.end() if leading else 0
    end = max(start, trailing.start() if trailing else len(text))
    if wrapped := _WRAPPED.fullmatch(text, start, end):
        start, end = wrapped.span(1)
    if job.options.tokenized or any(span.start < cut < span.end for span in whole for cut in (start, end)):
        start, end = 0, len(text)
    for edge, next_edge in pairwise((0, start, end, len(text))):
        part = trimmed(text, Span(edge, next_edge))
        if part.start < part.end:
            inside = [span.shifted(-part.start) for span in whole if span.overlaps(part)]
            pieces = split_to_fit(part.of(text), job.engine.info.max_length, inside)
            yield [piece.shifted(part.start) for piece in pieces]
