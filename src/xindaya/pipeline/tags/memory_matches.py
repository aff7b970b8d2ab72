"""Link the translations that came from the memory, and place the inline tags in them.

A review stores where each tag went. Any other pair, and a row that was edited in a table, is aligned. Where
the aligner has only spelling to go by, an engine with links does better: it translates the same sentences as
a draft, and the tags follow its links into the draft, and then move to the words that the draft shares with
the memory's text. Where that fails, a neural model aligns the match.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from xindaya.core.errors import InputError
from xindaya.core.types import Constraint, Fault, Link, Segment, Span, Translation
from xindaya.formats.review import MemoryPair, parse_warnings
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.forced_decoding import score_pairs
from xindaya.pipeline.mt.linking import guess_fault, guessed_markup
from xindaya.pipeline.segmentation.join import Joined, join
from xindaya.pipeline.segmentation.split import Segmentation
from xindaya.pipeline.tags.alignment import word_spans
from xindaya.pipeline.tags.projection import pinned_tags, project_tags, with_projected_tags
from xindaya.text.diff import common_pairs
from xindaya.text.edits import overlapping
from xindaya.text.words import LETTER, trimmed


def needs_draft(segment: Segment, pairs: Mapping[Span, MemoryPair], job: Job) -> bool:
    """Tell whether a machine translation of a text would help to place the tags inside its matches."""
    return job.engine.info.aligns and not job.aligner.knows_meanings and bool(_tags_inside(segment, pairs))


def _tags_inside(segment: Segment, pairs: Mapping[Span, MemoryPair]) -> list[tuple[Span, Span]]:
    """Return each tag that lies inside a matched span, with that span, unless the pair stores its place."""
    if not segment.marks:
        return []
    pins, spans, stored = set(pinned_tags(segment)), list(pairs), _stored_tags(segment, pairs)
    return [
        (mark.span, span)
        for index, mark in enumerate(segment.marks)
        for span in (spans[at] for at in overlapping(spans, mark.span))
        if mark.span.within(span) not in stored
        if _is_inside(mark.span, span, segment.text, pairs[span].target, is_pinned=index in pins)
    ]


def with_links_of_matches(
    segment: Segment, pairs: Mapping[Span, MemoryPair], joined: Joined, job: Job
) -> Joined:
    """Align the matched sentences of a joined text, and warn of each tag in them whose link is a guess.

    If the caller cannot read the links, only the sentences with a tag inside are aligned.
    """
    tags = _tags_inside(segment, pairs)
    wanted = set(pairs) if job.keeps_links else {sentence for _, sentence in tags}
    if not wanted:
        return joined
    pins = {segment.marks[index].span for index in pinned_tags(segment)}
    marked = dict.fromkeys(tag for tag, _ in tags if tag not in pins and LETTER.search(tag.of(segment.text)))

    def linked(translation: Translation, sentences: Sequence[Link]) -> Translation:
        links, sure = list(translation.links), list(translation.links)
        for sentence in (one for one in sentences if one.source in wanted):
            found = job.aligner.align(sentence.source.of(segment.text), sentence.target.of(translation.text))
            links += _shifted(found.links, sentence)
            sure += _shifted(found.sure, sentence)
        warnings = (*translation.warnings, *guessed_markup(segment.text, marked, sure))
        return replace(
            translation, links=tuple(sorted(links, key=lambda link: link.target)), warnings=warnings
        )

    ranked = joined.translation, *joined.translation.alternatives
    best, *others = map(linked, ranked, joined.sentences)
    return Joined(replace(best, alternatives=tuple(others)), joined.sentences)


def _shifted(links: Sequence[Link], sentence: Link) -> Iterator[Link]:
    return (
        Link(source.shifted(sentence.source.start), target.shifted(sentence.target.start))
        for source, target in links
    )


def _is_inside(mark: Span, sentence: Span, source: str, target: str, *, is_pinned: bool) -> bool:
    """Tell whether a mark's place in a sentence's translation depends on links."""
    if is_pinned:
        # Code is found by its text, unless that stands there twice.
        return target.count(mark.of(source)) > 1
    return any(sentence.start < edge < sentence.end for edge in trimmed(source, mark))


def tags_to_store(
    segment: Segment, translation: Translation, sentences: Sequence[Link]
) -> list[tuple[Link, ...]]:
    """Return the tags that a review must store for each sentence, counted from its start on both sides.

    A tag is known by its span in the source. Those that share one are stored together, in their order.
    """
    tags: list[list[Link]] = [[] for _ in sentences]
    pins, sources, needed = set(pinned_tags(segment)), [sentence.source for sentence in sentences], set()
    for index, (mark, moved) in enumerate(zip(segment.marks, translation.marks, strict=True)):
        for at in overlapping(sources, mark.span):
            source, target = sentences[at]
            own = _clipped(moved.span, target)
            tags[at].append(Link(mark.span.within(source).shifted(-source.start), own.shifted(-target.start)))
            is_inside = _is_inside(mark.span, source, segment.text, translation.text, is_pinned=index in pins)
            if is_inside or (index not in pins and own != target):
                needed.add((at, tags[at][-1].source))
    return [tuple(tag for tag in own if (at, tag.source) in needed) for at, own in enumerate(tags)]


def with_stored_tags(
    segment: Segment, pairs: Mapping[Span, MemoryPair], result: Translation, sentences: Sequence[Link]
) -> Translation:
    """Move the tags of `result` to where a review stored them, and bring back its warnings about them."""
    stored, sources = _stored_tags(segment, pairs), [sentence.source for sentence in sentences]
    marks, settled = list(result.marks), set()
    for index, mark in enumerate(segment.marks if stored else ()):
        # A tag around several sentences has a piece in each.
        pieces = []
        for source, target in (sentences[at] for at in overlapping(sources, mark.span)):
            piece = marks[index].span
            if found := stored.get(mark.span.within(source)):
                piece = found.pop(0).shifted(target.start)
                settled.add(mark.span)
            pieces.append(_clipped(piece, target))
        if mark.span in settled:
            pieces = [piece for piece in pieces if piece.start < piece.end] or pieces[:1]
            marks[index] = replace(mark, span=Span(pieces[0].start, pieces[-1].end))
    kept = [one for one in result.warnings if one.kind != "markup" or one.source not in settled]
    told = {one.message for one in kept}
    kept += (
        Fault(kind, message, span)
        for span, pair in pairs.items()
        for kind, message in parse_warnings(pair.metadata.warnings or "")
        if kind == "markup" and message not in told
    )
    return replace(result, marks=tuple(marks), warnings=tuple(kept))


def _stored_tags(segment: Segment, pairs: Mapping[Span, MemoryPair]) -> dict[Span, list[Span]]:
    """Return the spans of stored tags in their sentences' translations, by their spans in the unit's text."""
    pins, stored = {segment.marks[index].span for index in pinned_tags(segment)}, dict[Span, list[Span]]()
    for span, pair in pairs.items():
        # A source that differs in white space has other offsets.
        for source, target in pair.metadata.tags if len(pair.source) == span.end - span.start else ():
            # The tag of a code replaces the text that it covers, so it must still lie on that code.
            own = source.shifted(span.start)
            if own not in pins or own.of(segment.text) == target.of(pair.target):
                stored.setdefault(own, []).append(target)
    return stored


def _clipped(span: Span, bounds: Span) -> Span:
    return Span(*(min(max(edge, bounds.start), bounds.end) for edge in span))


def project_tags_by_draft(
    segmentation: Segmentation,
    parts: Sequence[Translation],
    result: Translation,
    draft: Translation,
    job: Job,
) -> Translation:
    """Give `result`, which is `parts` joined, the tags of a machine translation, unless more are guessed."""
    drafted = _with_marks_of(draft, segmentation.segment, result)
    if not _count_guesses(drafted):
        return drafted
    return _by_forced_decoding(segmentation, parts, job) or min(result, drafted, key=_count_guesses)


def _count_guesses(translation: Translation) -> int:
    return sum(fault.kind == "markup" for fault in translation.warnings)


def _by_forced_decoding(
    segmentation: Segmentation, parts: Sequence[Translation], job: Job
) -> Translation | None:
    """Align the matches by forced decoding, to place their tags. Return None if the engine cannot."""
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
    others = tuple(fault for fault in result.warnings if fault.kind != "markup")
    if draft.text == result.text:
        return replace(result, marks=draft.marks, warnings=others)
    pins = {draft.marks[index].span for index in pinned_tags(segment)}
    kept = tuple(Constraint(span) for span in pins if span.start < span.end)
    links = tuple(_shared_words(draft.text, result.text))
    moved = with_projected_tags(Segment(draft.text, kept, draft.marks), Translation(result.text, links=links))
    shared = sorted({link.source for link in links if LETTER.search(link.source.of(draft.text))})
    guessed = dict.fromkeys(
        guess_fault(segment.text, own.span)
        for own, mark in zip(segment.marks, draft.marks, strict=True)
        if LETTER.search(mark.span.of(draft.text)) and not overlapping(shared, mark.span)
        if mark.span not in pins and mark.span != (0, len(draft.text))
    )
    return replace(result, marks=moved.marks, warnings=(*others, *guessed))


def _shared_words(old: str, new: str) -> Iterator[Link]:
    """Link the words that kept their order, and those that moved but stand only once in each text."""
    old_spans, new_spans = word_spans(old), word_spans(new)
    old_words, new_words = (
        [one.of(old).lower() for one in old_spans],
        [one.of(new).lower() for one in new_spans],
    )
    pairs = set(common_pairs(old_words, new_words))
    old_counts, new_counts = Counter(old_words), Counter(new_words)
    places = {word: index for index, word in enumerate(new_words)}
    pairs |= {
        (index, places[word])
        for index, word in enumerate(old_words)
        if old_counts[word] == new_counts[word] == 1
    }
    return (Link(old_spans[first], new_spans[second]) for first, second in sorted(pairs))
