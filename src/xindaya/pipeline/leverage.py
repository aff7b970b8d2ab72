"""Reuse past translations where a memory has the same text, and offer those of like texts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import LCSseq

from xindaya.core.errors import InputError
from xindaya.core.types import Constraint, Fault, Link, Match, Segment, Span, Step, Translation
from xindaya.pipeline.context import terms_of
from xindaya.pipeline.job import Job
from xindaya.pipeline.layout import Layout, put_together
from xindaya.pipeline.mt.checks import checked_again, others_than, with_untranslated_words
from xindaya.pipeline.mt.forced_decoding import score_pairs
from xindaya.pipeline.mt.unmasking import changed_number
from xindaya.pipeline.tags.alignment import unit_spans
from xindaya.pipeline.tags.projection import pinned, with_marks
from xindaya.resources.memory import EXACT, MOST_MATCHES, Memory
from xindaya.resources.required_terms import required_places
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import overlapping
from xindaya.text.numbers.comparing import replaced_ones
from xindaya.text.words import LETTER, trimmed

# A pair of a memory may hold several sentences, or a bullet and its sentence.
_LONGEST_RUN = 6


class Recall:
    """One text, with what the memory knows of it."""

    def __init__(self, layout: Layout, job: Job) -> None:
        self._original = self._layout = layout
        self._job = job
        self._hits = dict(_exact_matches(layout, job.memory)) if job.memory else {}
        if self._hits:
            hits = list(self._hits)
            others = [span for span in layout.spans if not overlapping(hits, span)]
            self._layout = layout.cut_at(sorted([*hits, *others]))
        self._needs_draft = bool(self._hits) and self._has_marks_in_hits()

    @property
    def wanted(self) -> list[Segment]:
        """The sentences that the engine must translate."""
        if self._needs_draft:
            return list(self._original.sentences)
        sentences = zip(self._layout.spans, self._layout.sentences, strict=True)
        return [sentence for span, sentence in sentences if span not in self._hits]

    def finish(self, translated: Mapping[Segment, Translation]) -> Translation:
        layout, job = self._layout, self._job
        parts = [
            _reused(sentence, self._hits[span], job) if span in self._hits else translated[sentence]
            for span, sentence in zip(layout.spans, layout.sentences, strict=True)
        ]
        result = put_together(layout, parts, job)
        if self._needs_draft:
            draft = put_together(self._original, [translated[one] for one in self._original.sentences], job)
            result = _with_marks_of(draft, layout.segment, result)
            if draft.text != result.text and any(fault.kind == "markup" for fault in result.warnings):
                result = self._by_forced_links(parts) or result
        if close := tuple(self._close_matches(parts)):
            return replace(result, alternatives=result.alternatives + close)
        return result

    def _by_forced_links(self, parts: Sequence[Translation]) -> Translation | None:
        """A neural model can link any translation. The others say that they cannot produce it."""
        if not self._job.engine.info.aligns:
            return None
        hits = [index for index, span in enumerate(self._layout.spans) if span in self._hits]
        try:
            scored = score_pairs(
                [(self._layout.sentences[at].text, parts[at].text) for at in hits], self._job
            )
        except InputError:
            return None
        if not all(one.links and not one.warnings for one in scored):
            return None
        links = {at: one.links for at, one in zip(hits, scored, strict=True)}
        linked = [replace(part, links=links.get(at, part.links)) for at, part in enumerate(parts)]
        return put_together(self._layout, linked, self._job)

    def _has_marks_in_hits(self) -> bool:
        """A past translation has no links, so the engine's own shows which words the markup belongs to."""
        segment, hits = self._layout.segment, list(self._hits)
        pins = set(pinned(segment))

        def is_open(index: int, span: Span) -> bool:
            if index not in pins:
                return any(overlapping(hits, Span(at, at)) for at in trimmed(segment.text, span))
            # Code is found by its text, unless that stands there twice.
            matches = (self._hits[hits[at]] for at in overlapping(hits, span))
            return any(match.past_target.count(span.of(segment.text)) > 1 for match in matches)

        return any(is_open(index, mark.span) for index, mark in enumerate(segment.marks))

    def _close_matches(self, parts: Sequence[Translation]) -> Iterator[Translation]:
        """The whole text, with one sentence or all of it as the memory has it."""
        memory, layout = self._job.memory, self._layout
        if not memory or not layout.spans:
            return
        found = [
            (match, layout, index)
            for index, sentence in enumerate(layout.sentences)
            for match in memory.search(sentence.text)
            if in_script_of(match.past_target, self._job.target) != parts[index].text
            and (match.percent == EXACT or not parts[index].matches)
        ]
        if len(layout.spans) > max(1, len(self._hits)):
            whole = layout.cut_at([_whole(layout)])
            known = {match.past_target for match, _, _ in found} | {part.text for part in parts}
            matches = memory.search(whole.sentences[0].text)
            found += ((match, whole, 0) for match in matches if match.past_target not in known)
        best = [replace(part, alternatives=()) for part in parts]
        for match, own, index in sorted(found, key=lambda one: -one[0].percent)[:MOST_MATCHES]:
            reused = _reused(own.sentences[index], match, self._job)
            yield put_together(own, [*best[:index], reused, *best[index + 1 : len(own.spans)]], self._job)


def _whole(layout: Layout) -> Span:
    return trimmed(layout.text, Span(0, len(layout.text)))


def _exact_matches(layout: Layout, memory: Memory) -> Iterator[tuple[Span, Match]]:
    """The longest runs of sentences first."""
    spans, first = layout.spans, 0
    if spans and (match := memory.exact(layout.text)):
        yield _whole(layout), match
        return
    while first < len(spans):
        for end in range(min(first + _LONGEST_RUN, len(spans)), first, -1):
            span = Span(spans[first].start, spans[end - 1].end)
            if match := memory.exact(span.of(layout.text)):
                yield span, match
                break
        first = end


def _reused(sentence: Segment, match: Match, job: Job) -> Translation:
    text = in_script_of(match.past_target, job.target)
    if "\n" not in sentence.text:
        text = " ".join(filter(None, text.replace("\r", "\n").split("\n")))
    source = Span(0, len(sentence.text))
    step = Step("memory", source, Span(0, len(text)), match.past_source, {"percent": match.percent})
    reused = Translation(
        text,
        warnings=tuple(_lacking(sentence, text, job)),
        steps=(step,) if job.options.evidence else (),
        matches=(replace(match, source=source),),
    )
    # A close match is offered as the translation of another sentence, so its differences are no faults.
    return _checked(sentence, reused, job) if match.percent == EXACT else reused


def _lacking(sentence: Segment, text: str, job: Job) -> Iterator[Fault]:
    """Find the placeholders and the terms of a sentence that a past translation does not have."""
    terms = terms_of(sentence)
    for constraint in sentence.constraints:
        required = constraint.required(sentence.text)
        if constraint in terms:
            if not required_places(constraint, sentence.text, text, job.target):
                yield Fault(
                    "constraint", f"The past translation lacks the term {required[:60]!r}.", constraint.span
                )
        elif constraint.target is None and required not in text:
            yield Fault("constraint", f"The past translation lacks {required[:60]!r}.", constraint.span)


def _checked(sentence: Segment, reused: Translation, job: Job) -> Translation:
    """Check a past translation as a model's is checked. It is a person's work, so it is not changed."""
    checked = with_untranslated_words(sentence, checked_again(sentence, reused, job), job)
    faults = (
        replace(fault, message=fault.message.replace("The model", "The past translation"))
        for fault in checked.warnings
    )
    ones = replaced_ones(sentence.text, reused.text, job.source, job.target)
    changed = others_than((changed_number(sentence.text, one.span) for one in ones), checked.warnings)
    return replace(checked, warnings=(*faults, *changed))


def _with_marks_of(draft: Translation, segment: Segment, result: Translation) -> Translation:
    """The marks move on from the draft to the final text, by the words that the two share."""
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
    """Those that kept their order, and those that moved but stand only once in each text."""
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
