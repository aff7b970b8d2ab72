"""Place a source's inline codes on a translation that was not made for them: one that is kept or reused."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from xindaya.align.pairs.aligner import PairAligner
from xindaya.core.types import Mark, Segment, Span, Translation
from xindaya.pipeline.tags.projection import with_projected_tags
from xindaya.project.documents.parsed import ParsedFile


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


def placed_marks(
    source: ParsedFile, paragraph: int, span: Span, text: str, codes: Sequence[NamedCode], *, may_align: bool
) -> list[Mark]:
    """Return the marks of some source sentences on their translation `text`, which has `codes`.

    A mark goes where the code of its name is or, as with a link to a new address, one of its kind. Any other
    is placed by aligning the words, or is left out without `may_align`. No model is asked.
    """
    segment = part_of(source.units[paragraph].source, span)
    if not segment.marks:
        return []
    names = source.code_names(paragraph)
    found = dict(_by_name({mark.label: names[int(mark.label)] for mark in segment.marks}, codes))
    missing = [mark for mark in segment.marks if mark.label not in found]
    if missing and may_align:
        own = {names[int(mark.label)] for mark in segment.marks}
        kinds = {mark.label: names[int(mark.label)].partition(" ")[0] for mark in missing}
        others = (one._replace(name=one.name.partition(" ")[0]) for one in codes if one.name not in own)
        found |= _by_name(kinds, others)
    if may_align and len(found) < len(segment.marks):
        aligner = PairAligner(source.language, source.request.target or source.language)
        linked = Translation(text, links=aligner.align(segment.text, text).links)
        found = {mark.label: mark.span for mark in with_projected_tags(segment, linked).marks} | found
    return [Mark(span, label) for label, span in found.items()]


def _by_name(names: dict[str, str], codes: Iterable[NamedCode]) -> Iterator[tuple[str, Span]]:
    """Pair labels with the codes of their names, in order."""
    spans: dict[str, deque[Span]] = defaultdict(deque)
    for name, start, end in codes:
        spans[name].append(Span(start, end))
    return ((label, spans[name].popleft()) for label, name in names.items() if spans[name])
