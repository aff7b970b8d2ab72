"""Give each sentence its context, for an engine that reads it.

The context is part of the sentence's Segment. So a translation is reused only where the context is the same,
and neither the order of batches nor who shares one can change it.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from xindaya.core.types import Constraint, Context, Segment, Span
from xindaya.core.units import Window
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.split import Segmentation, constraint_spans
from xindaya.resources.glossary import MAX_TERM_LENGTH
from xindaya.text.edits import blanked, gaps, overlapping
from xindaya.text.protected import find_protected
from xindaya.text.words import LETTER, trimmed

_UNITS_FOR_A_REQUEST = 8


class ContextWindow:
    """The last few source sentences of one file or one call."""

    def __init__(self, size: int = 3) -> None:
        self._before: deque[str] = deque(maxlen=size)

    def attach(self, segmentation: Segmentation, job: Job) -> Segmentation:
        """Give each sentence the ones before it, its terms, its fuzzy matches and its marked words."""
        if not job.engine.info.reads_context or job.options.raw:
            return segmentation
        marked, sentences = list(_marked_pieces(segmentation)), []
        for span, sentence in zip(segmentation.spans, segmentation.sentences, strict=True):
            context = Context(
                before=tuple(self._before),
                terms=tuple(terms_of(sentence)),
                matches=tuple(job.memory.search(sentence.text)) if job.memory else (),
                marked=_spans_within(marked, span),
            )
            sentences.append(replace(sentence, context=context))
            if LETTER.search(blanked(sentence.text, _kept(sentence))):
                self._before.append(sentence.text)
        return replace(segmentation, sentences=sentences)


def divide_window(window: Window, job: Job) -> Iterator[Window]:
    """Cut a window smaller for an engine that reads context, which would take minutes over a whole one."""
    count, step = len(window.units), _UNITS_FOR_A_REQUEST * job.engine.info.concurrency
    if not job.engine.info.reads_context or count <= step:
        yield window
        return
    for start in range(0, count, step):
        size = window.size * min(start + step, count) // count - window.size * start // count
        yield Window(window.units[start : start + step], size)


def with_context_of_whole(clauses: Segmentation) -> Segmentation:
    """Give each clause of a sentence the sentence's context, and the clauses before it."""
    if not (whole := clauses.segment.context):
        return clauses
    sentences = []
    for span, clause in zip(clauses.spans, clauses.sentences, strict=True):
        context = replace(
            whole,
            before=tuple(filter(None, [*whole.before, clauses.text[: span.start].strip()])),
            terms=tuple(
                replace(term, span=term.span.shifted(-span.start))
                for term in whole.terms
                if term.span.within(span) == term.span
            ),
            marked=_spans_within(whole.marked, span),
        )
        sentences.append(replace(clause, context=context))
    return replace(clauses, sentences=sentences)


def terms_of(sentence: Segment) -> list[Constraint]:
    """Return the constraints that are ordinary words, which a model may get right on its own."""
    return [
        one
        for one in sentence.constraints
        if one.target and len(one.target) <= MAX_TERM_LENGTH and LETTER.search(one.target)
        if not find_protected(one.span.of(sentence.text))
    ]


def _kept(sentence: Segment) -> list[Span]:
    return [one.span for one in sentence.constraints if one.target is None]


def _spans_within(spans: Sequence[Span], outer: Span) -> tuple[Span, ...]:
    return tuple(spans[index].within(outer).shifted(-outer.start) for index in overlapping(spans, outer))


def _marked_pieces(segmentation: Segmentation) -> Iterator[Span]:
    """Yield the runs of words that have the same marks, where those cover only a part of a sentence.

    Constraints are left out, since they get their links anyway.
    """
    text, sentences = segmentation.text, segmentation.spans
    marks = [trimmed(text, mark.span) for mark in segmentation.segment.marks]
    edges = {at for span in marks if span.start < span.end for at in span}
    divided = {sentences[index] for at in edges for index in overlapping(sentences, Span(at, at))}
    if not divided:
        return
    edges |= {at for span in (*sentences, *constraint_spans(segmentation.segment)) for at in span}
    unmarked, constrained = gaps(sorted(marks), len(text)), constraint_spans(segmentation.segment)
    for piece in (trimmed(text, Span(*pair)) for pair in pairwise(sorted(edges))):
        is_free = not overlapping(unmarked, piece) and not overlapping(constrained, piece)
        is_part = any(sentences[index] in divided for index in overlapping(sentences, piece))
        if is_free and is_part and LETTER.search(piece.of(text)):
            yield piece
