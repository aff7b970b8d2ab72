"""Place inline tags in a translation that came from the memory, which stores neither tags nor links.

The engine translates the same sentences, as a draft. The tags follow its links into the draft, and then move
to the words that the draft shares with the memory's text. Where that fails, a neural model aligns the match.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import LCSseq

from xindaya.core.errors import InputError
from xindaya.core.types import Constraint, Fault, Link, Match, Segment, Span, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.forced_decoding import score_pairs
from xindaya.pipeline.segmentation.join import join
from xindaya.pipeline.segmentation.split import Segmentation
from xindaya.pipeline.tags.alignment import unit_spans
from xindaya.pipeline.tags.projection import pinned, project_tags, with_marks
from xindaya.text.edits import overlapping
from xindaya.text.words import LETTER, trimmed


def has_tags_in_matches(segment: Segment, matches: Mapping[Span, Match]) -> bool:
    """Return whether some tag lies inside a matched span, where only a draft can place it."""
    pins, spans = set(pinned(segment)), list(matches)

    def is_inside(index: int, span: Span) -> bool:
        if index not in pins:
            return any(overlapping(spans, Span(at, at)) for at in trimmed(segment.text, span))
        # Code is found by its text, unless that stands there twice.
        around = (matches[spans[at]] for at in overlapping(spans, span))
        return any(match.past_target.count(span.of(segment.text)) > 1 for match in around)

    return any(is_inside(index, mark.span) for index, mark in enumerate(segment.marks))


def project_tags_by_draft(
    segmentation: Segmentation,
    parts: Sequence[Translation],
    result: Translation,
    draft: Translation,
    job: Job,
) -> Translation:
    """Give `result`, which is `parts` joined, the tags of a machine translation of the same text."""
    result = _with_marks_of(draft, segmentation.segment, result)
    if draft.text != result.text and any(fault.kind == "markup" for fault in result.warnings):
        return _by_forced_decoding(segmentation, parts, job) or result
    return result


def _by_forced_decoding(
    segmentation: Segmentation, parts: Sequence[Translation], job: Job
) -> Translation | None:
    """Align the matches by forced decoding, to place their tags. Return None if the engine cannot."""
    if not job.engine.info.aligns:
        return None
    matched = [index for index, part in enumerate(parts) if part.matches]
    try:
        scored = score_pairs([(segmentation.sentences[at].text, parts[at].text) for at in matched], job)
    except InputError:
        return None
    if not all(one.links and not one.warnings for one in scored):
        return None
    links = {at: one.links for at, one in zip(matched, scored, strict=True)}
    linked = [replace(part, links=links.get(at, part.links)) for at, part in enumerate(parts)]
    return project_tags(segmentation.segment, join(segmentation, linked, job))


def _with_marks_of(draft: Translation, segment: Segment, result: Translation) -> Translation:
    """Move the marks on from the draft to the final text, by the words that the two share."""
    if draft.text == result.text:
        return replace(result, marks=draft.marks)
    pins = {draft.marks[index].span for index in pinned(segment)}
    kept = tuple(Constraint(span) for span in pins if span.start < span.end)
    links = tuple(_shared_words(draft.text, result.text))
    moved = with_marks(Segment(draft.text, kept, draft.marks), Translation(result.text, links=links))
    shared = sorted({link.source for link in links if LETTER.search(link.source.of(draft.text))})
    guessed = dict.fromkeys(
        Fault("markup", f"The markup of {own.span.of(segment.text)[:60]!r} was placed by a guess.", own.span)
        for own, mark in zip(segment.marks, draft.marks, strict=True)
        if LETTER.search(mark.span.of(draft.text)) and not overlapping(shared, mark.span)
        if mark.span not in pins and mark.span != (0, len(draft.text))
    )
    others = (fault for fault in result.warnings if fault.kind != "markup")
    return replace(result, marks=moved.marks, warnings=(*others, *guessed))


def _shared_words(old: str, new: str) -> Iterator[Link]:
    """Link the words that kept their order, and those that moved but stand only once in each text."""
    old_spans, new_spans = unit_spans(old), unit_spans(new)
    old_words, new_words = (
        [one.of(old).lower() for one in old_spans],
        [one.of(new).lower() for one in new_spans],
    )
    pairs = {
        (block.a + step, block.b + step)
        for block in LCSseq.opcodes(old_words, new_words).as_matching_blocks()
        for step in range(block.size)
    }
    old_counts, new_counts = Counter(old_words), Counter(new_words)
    places = {word: index for index, word in enumerate(new_words)}
    pairs |= {
        (index, places[word])
        for index, word in enumerate(old_words)
        if old_counts[word] == new_counts[word] == 1
    }
    return (Link(old_spans[first], new_spans[second]) for first, second in sorted(pairs))
