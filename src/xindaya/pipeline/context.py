"""Give each sentence its context, for an engine that reads it.

The context is part of the sentence's Segment. So a translation is reused only where the context is the same,
and neither the order of batches nor who shares one can change it.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from xindaya.core.types import Constraint, Context, Segment, Span, Translation
from xindaya.core.units import TextUnit
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.split import Segmentation, constraint_spans
from xindaya.qa.registry import check_for
from xindaya.resources.glossary import MAX_TERM_LENGTH
from xindaya.resources.memory import EXACT
from xindaya.text.edits import blanked, gaps, overlapping
from xindaya.text.protected import find_protected
from xindaya.text.words import LETTER, trimmed, width

# A model reads its context again for every sentence, so each character of it costs time.
_SENTENCES_BEFORE, _WIDTH_BEFORE = 3, 600
_LONGEST_HEADING, _LONGEST_NOTE = 200, 400


class ContextWindow:
    """The heading and the last few sentences of one file or one call, with any known translations."""

    def __init__(self, size: int = _SENTENCES_BEFORE) -> None:
        self._before: deque[tuple[str, str]] = deque(maxlen=size)
        self._heading = ""

    def attach(self, segmentation: Segmentation, unit: TextUnit, job: Job) -> Segmentation:
        """Give each sentence of a unit its context. Step 5 adds the translations that are still to come."""
        if not job.engine.info.reads_context or job.options.raw:
            return segmentation
        if unit.preceded_by:
            self._resume(unit.preceded_by)
        if not job.engine.info.lines_are_context and (unit.kind == "line" or not unit.key):
            self._before.clear()
        is_heading = unit.kind == "heading"
        marked, sentences = list(_marked_pieces(segmentation)), []
        for span, sentence in zip(segmentation.spans, segmentation.sentences, strict=True):
            matches = tuple(job.memory.search(sentence.text)) if job.memory else ()
            context = Context(
                heading="" if is_heading else self._heading,
                note=_one_line(unit.note, _LONGEST_NOTE),
                terms=tuple(terms_of(sentence)),
                matches=matches,
                marked=_spans_within(marked, span),
            )
            if unit.note:
                # The note may be there to tell two meanings apart, and a model would copy the other's words.
                self._forget(sentence.text)
            sentences.append(replace(sentence, context=_with_before(context, self._before)))
            if LETTER.search(blanked(sentence.text, _kept(sentence))):
                exact = (match.past_target for match in matches if match.percent == EXACT)
                self._add(sentence.text, next(exact, ""))
        if is_heading:
            self._heading = _one_line(segmentation.text, _LONGEST_HEADING)
        return replace(segmentation, sentences=sentences)

    def remember(self, sentences: Sequence[Segment], translations: Sequence[Translation]) -> None:
        """Take note of finished translations, for the first sentences of the next window."""
        if self._before:
            known = {sentence.text: one for sentence, one in zip(sentences, translations, strict=True)}
            self._before = deque(_updated(self._before, known), self._before.maxlen)

    def _resume(self, preceding: Context) -> None:
        self._heading = _one_line(preceding.heading, _LONGEST_HEADING)
        self._before.clear()
        for text, translation in zip_longest(preceding.before, preceding.translations, fillvalue=""):
            self._add(text, translation)

    def _add(self, text: str, translation: str) -> None:
        self._forget(text)
        self._before.append((text, translation))
        while len(self._before) > 1 and sum(width(text) for text, _ in self._before) > _WIDTH_BEFORE:
            self._before.popleft()

    def _forget(self, text: str) -> None:
        self._before = deque((pair for pair in self._before if pair[0] != text), self._before.maxlen)


def with_translations(sentence: Segment, known: Mapping[str, Translation]) -> Segment:
    """Add to a sentence's context the translations that are known by now, by their source text."""
    if not (context := sentence.context):
        return sentence
    pairs = _updated(zip_longest(context.before, context.translations, fillvalue=""), known)
    return replace(sentence, context=_with_before(context, list(pairs)))


def _with_before(context: Context, pairs: Sequence[tuple[str, str]]) -> Context:
    translations = tuple(translation for _, translation in pairs)
    before = tuple(text for text, _ in pairs)
    return replace(context, before=before, translations=translations if any(translations) else ())


def _updated(pairs: Iterable[tuple[str, str]], known: Mapping[str, Translation]) -> Iterator[tuple[str, str]]:
    """Yield each earlier sentence with its translation, unless a model might imitate a fault in that."""
    for text, translation in pairs:
        if not (found := known.get(text)):
            yield text, translation
        elif not any(check_for(one.kind).avoid or one.kind == "language" for one in found.warnings):
            yield text, found.text
        # A sentence that came back unchanged may be one that a service filters, and would cost the next too.
        elif found.text != text:
            yield text, translation


def _one_line(text: str, longest: int) -> str:
    return " ".join(text.split())[:longest]


def with_context_of_whole(clauses: Segmentation) -> Segmentation:
    """Give each clause of a sentence the sentence's context, and the clauses before it."""
    if not (whole := clauses.segment.context):
        return clauses
    sentences = []
    for span, clause in zip(clauses.spans, clauses.sentences, strict=True):
        before = tuple(filter(None, [*whole.before, clauses.text[: span.start].strip()]))
        context = replace(
            whole,
            before=before,
            translations=whole.translations and (*whole.translations, "")[: len(before)],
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
