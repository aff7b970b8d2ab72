"""Place a source's inline codes on a translation that was not made for them: one that is kept or reused."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from xindaya.align.pairs.aligner import PairAligner
from xindaya.core.types import Mark, Segment, Span, Translation
from xindaya.core.units import text_key
from xindaya.pipeline.tags.projection import with_projected_tags
from xindaya.project.documents.parsed import ParsedFile

_NAME, _PLACE = 4, 2


class NamedCode(NamedTuple):
    """An inline code of a translation, by the name that it shares with its source's."""

    name: str
    start: int
    end: int


def part_of(segment: Segment, span: Span) -> Segment:
    """Return some sentences of a paragraph, with their constraints and their parts of its marks."""
    if span == (0, len(segment.text)):
        return segment
    constraints = (one for one in segment.constraints if one.span.within(span) == one.span)
    return Segment(
        span.of(segment.text),
        tuple(replace(one, span=one.span.shifted(-span.start)) for one in constraints),
        tuple(
            Mark(mark.span.within(span).shifted(-span.start), mark.label)
            for mark in segment.marks
            if mark.span.overlaps(span) or _is_at_edge(mark.span, span, segment.text)
        ),
    )


def _is_at_edge(mark: Span, span: Span, text: str) -> bool:
    """Tell whether a code with no text is at a sentence's edge. Between two that touch, it is the first's."""
    is_first = span.start == 0 or text[span.start - 1].isspace()
    return mark.start == mark.end and (mark.start == span.end or (mark.start == span.start and is_first))


def named_codes(file: ParsedFile, paragraph: int, span: Span) -> list[NamedCode]:
    """Return the codes in some sentences of a file, with their places in those."""
    marks = part_of(file.units[paragraph].source, span).marks
    names = file.code_names(paragraph) if marks else []
    return [NamedCode(names[int(mark.label)], *mark.span) for mark in marks]


def code_hashes(source: ParsedFile, paragraph: int, span: Span) -> dict[str, str]:
    """Return, by label, a hash of each code on a sentence's words, with a part for its name and its place."""
    segment = source.units[paragraph].source
    marks = [mark for mark in segment.marks if mark.span.start < mark.span.end and mark.span.overlaps(span)]
    names = source.code_names(paragraph) if marks else []
    places = (mark.span.within(span).shifted(-span.start) for mark in marks)
    return {
        mark.label: _name_hash(names[int(mark.label)]) + text_key(f"{start} {end}")[:_PLACE]
        for mark, (start, end) in zip(marks, places, strict=True)
    }


def _name_hash(name: str) -> str:
    return text_key(name)[:_NAME]


class Translated(NamedTuple):
    """A translation with its codes, and the `code_hashes` of the source that it was made for, end to end."""

    text: str
    codes: Sequence[NamedCode]
    source_codes: str


def placed_marks(
    source: ParsedFile, paragraph: int, sentences: Sequence[Span], translated: Translated, *, may_align: bool
) -> list[Mark]:
    """Return the marks of some source sentences on their translation. No model is asked.

    A mark goes where its code is, even if that has changed, as a link with a new address has. One that is
    new, or is on other words, is placed by aligning the words. Without `may_align` it is left out.
    """
    whole = Span(min(span.start for span in sentences), max(span.end for span in sentences))
    segment = part_of(source.units[paragraph].source, whole)
    if not segment.marks:
        return []

    @cache
    def aligned() -> dict[str, Span]:
        aligner = PairAligner(source.language, source.request.target or source.language)
        linked = Translation(translated.text, links=aligner.align(segment.text, translated.text).links)
        return {mark.label: mark.span for mark in with_projected_tags(segment, linked).marks}

    hashes = [item for span in sentences for item in code_hashes(source, paragraph, span).items()]
    names = source.code_names(paragraph)
    labels, known = _labels_by_old_name(hashes, translated.source_codes)
    for mark in (one for one in segment.marks if one.span.start == one.span.end):
        labels[_name_hash(names[int(mark.label)])].append(mark.label)
    found: dict[str, Span] = {}
    for name, own in labels.items():
        spans = [Span(start, end) for other, start, end in translated.codes if _name_hash(other) == name]
        if len(own) == len(spans) or not may_align:
            found |= {label: span for label, span in zip(own, spans, strict=False) if label}
            continue
        # A person has added or removed such a code, so their order does not tell which is which.
        for _, label, span in sorted(
            (_distance(aligned()[one], span), one, span) for one in own if one for span in spans
        ):
            if label not in found and span not in found.values():
                found[label] = span
    is_new = [
        mark.label
        for mark in segment.marks
        if mark.label not in found and not (source.reads_codes_back and mark.label in known)
    ]
    found |= {label: aligned()[label] for label in is_new if may_align}
    return [Mark(span, label) for label, span in found.items()]


def _labels_by_old_name(
    hashes: Sequence[tuple[str, str]], before: str
) -> tuple[dict[str, list[str]], set[str]]:
    """Group the codes that a source had by name, each as the label that it has now, or "" if it has gone.

    Return also the labels of those that have not changed.
    """
    old = [before[at : at + _NAME + _PLACE] for at in range(0, len(before), _NAME + _PLACE)]
    free, now = list(hashes), [""] * len(old)
    same: set[str] = set()
    for start in (0, _NAME):
        for at in (at for at in range(len(old)) if not now[at]):
            if item := next((one for one in free if one[1][start:] == old[at][start:]), None):
                now[at] = item[0]
                free.remove(item)
        same = same if start else set(now)
    labels: dict[str, list[str]] = defaultdict(list)
    for hash, label in zip(old, now, strict=True):
        # A code around several sentences has a part in each.
        if not label or label not in labels[hash[:_NAME]]:
            labels[hash[:_NAME]].append(label)
    return labels, same


def _distance(one: Span, other: Span) -> int:
    return abs(one.start - other.start) + abs(one.end - other.end)
