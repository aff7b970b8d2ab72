"""Leverage: reuse what the translation memory has for a unit's sentences, and offer its fuzzy matches.

Of the pairs with a sentence's source, the one that fits best is reused:

1. the same key;
2. the same context;
3. any other.

A person's pair beats machine output, unless it was made for another context. Among equals the latest wins.
A sentence with no such pair goes to the engine, and its fuzzy matches are only offered.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

from xindaya.core.types import Match, Segment, Span, Translation
from xindaya.core.units import CONFIRMED, State, TextUnit
from xindaya.formats.review import MemoryPair, Metadata
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.linking import with_links
from xindaya.pipeline.reuse import as_translation, lacks_terms, reused
from xindaya.pipeline.segmentation.join import join
from xindaya.pipeline.segmentation.split import Segmentation, split
from xindaya.pipeline.tags.memory_matches import needs_draft
from xindaya.pipeline.tags.projection import project_tags
from xindaya.resources.memory import EXACT, MOST_MATCHES, Memory
from xindaya.resources.normalization import normalized
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import overlapping
from xindaya.text.words import trimmed

# A pair of a memory may hold several sentences, or a bullet and its sentence.
_LONGEST_RUN = 6


class Fit(IntEnum):
    """How well a pair with the same source fits a sentence, from best to worst."""

    SAME_ROW = 0
    """The row of a review for this very sentence: its file, key and number."""
    SAME_KEY = 1
    SAME_CONTEXT = 2
    SAME_SOURCE = 3
    """Nothing says whether the context is the same."""
    OTHER_CONTEXT = 4


class ExactMatch(NamedTuple):
    """A pair of the memory with a sentence's source, and how well it fits there."""

    pair: MemoryPair
    fit: Fit

    @property
    def rank(self) -> tuple[bool, Fit, bool]:
        """The order of preference, in which the least is the best."""
        is_human = self.pair.metadata.is_human
        return not is_human or self.fit == Fit.OTHER_CONTEXT, self.fit, not is_human


@dataclass(frozen=True, slots=True)
class Plan:
    """Which of a unit's sentences the memory translates, and which the engine."""

    segmentation: Segmentation
    """A run of sentences that the memory has as one pair is one span here."""
    matches: Mapping[Span, ExactMatch] = field(default_factory=dict)
    fuzzy: Mapping[Span, Sequence[Match]] = field(default_factory=dict)
    """What else the memory offers for each span, best first."""
    draft: Segmentation | None = None
    """All the sentences, if the engine's links are needed to place the inline tags inside a match."""

    @property
    def pairs(self) -> dict[Span, MemoryPair]:
        """The pair that is reused for each matched span."""
        return {span: match.pair for span, match in self.matches.items()}

    @property
    def to_translate(self) -> Sequence[Segment]:
        """The sentences that the engine must translate."""
        if self.draft or not self.matches:
            return (self.draft or self.segmentation).sentences
        sentences = zip(self.segmentation.spans, self.segmentation.sentences, strict=True)
        return [sentence for span, sentence in sentences if span not in self.matches]

    def translations(self, machine: Mapping[Segment, Translation], job: Job) -> list[Translation]:
        """Return a translation of each sentence: its exact match, or else the one in `machine`."""
        return [
            reused(sentence, self.matches[span].pair, job) if span in self.matches else machine[sentence]
            for span, sentence in zip(self.segmentation.spans, self.segmentation.sentences, strict=True)
        ]


def leverage(unit: TextUnit, segmentation: Segmentation, job: Job) -> Plan:
    """Look up a unit's sentences in the memory."""
    if not (memory := job.memory):
        return Plan(segmentation)
    if unit.example_of and _is_found_by_key(replace(unit.example_of, file=unit.file), job):
        # The memory has this very plural form, so nothing would be made from its example.
        return Plan(segmentation.cut_at([]))
    matches = {
        span: match
        for span, match in _exact_matches(unit, segmentation, memory)
        if not _is_outdated(match.pair, span, segmentation, job)
    }
    plan, matched = Plan(segmentation), list(matches)
    if matches:
        others = [span for span in segmentation.spans if not overlapping(matched, span)]
        plan = Plan(segmentation.cut_at(sorted([*matched, *others])), matches)
    fuzzy = {span: _offers(unit, span, matches.get(span), memory) for span in plan.segmentation.spans}
    draft = segmentation if matches and needs_draft(segmentation.segment, plan.pairs, job) else None
    return replace(plan, fuzzy=fuzzy, draft=draft)


def _is_found_by_key(unit: TextUnit, job: Job) -> bool:
    plan = leverage(unit, split(unit.source, job), job)
    fits = [match.fit for match in plan.matches.values()]
    return 0 < len(fits) == len(plan.segmentation.spans) and max(fits) <= Fit.SAME_KEY


def _best_match(unit: TextUnit, span: Span, number: int, memory: Memory) -> ExactMatch | None:
    """Choose among the pairs that have the source of a unit's `number`-th sentence."""
    pairs = memory.pairs_with_source(span.of(unit.source.text), unit.key)
    found = [ExactMatch(pair, _fit(pair.metadata, unit, number)) for pair in pairs]
    if not found:
        return None
    note = _lines(unit.note)

    def preference(one: ExactMatch) -> tuple[tuple[bool, Fit, bool], int, bool]:
        row = one.pair.metadata
        return one.rank, -len(note & _lines(row.context)), bool(unit.file and row.file not in ("", unit.file))

    best = min(found, key=preference)
    return _best_row(best, found, unit, number) if best.pair.metadata.checksum else best


def _best_row(best: ExactMatch, found: Sequence[ExactMatch], unit: TextUnit, number: int) -> ExactMatch:
    """Choose among the rows that one review has for a repeated sentence."""
    rows = [one for one in found if one.pair.metadata.memory == best.pair.metadata.memory]

    def likeness(one: ExactMatch) -> tuple[bool, bool, bool]:
        row = one.pair.metadata
        return row.file == unit.file, row.place == unit.place, row.sentence == number

    # An edit to another sentence changes a paragraph's key, but leaves it in its place.
    best = max((one for one in rows if one.rank == best.rank), key=likeness)
    # A correction also serves for the untouched rows that said the same, as in a CAT tool.
    own = best.pair.metadata
    if own.is_edited or own.state == State.NEW:
        return best
    twins = (
        pair for pair, fit in rows if pair.metadata.checksum == own.checksum and fit != Fit.OTHER_CONTEXT
    )
    return ExactMatch(next((pair for pair in twins if pair.metadata.is_edited), best.pair), best.fit)


def _fit(found: Metadata, unit: TextUnit, number: int) -> Fit:
    """Compare what a memory records of a pair with the unit at hand."""
    context, note = _lines(found.context), _lines(unit.note)
    is_same_file = found.file == unit.file or not (found.file and unit.file)
    if found.key and normalized(found.key) == normalized(unit.key) and (is_same_file or context == note):
        return Fit.SAME_ROW if (found.file, found.sentence) == (unit.file, number) else Fit.SAME_KEY
    if found.sentence:
        # A review records the whole note. And in a catalogue, each key may be a meaning of its own.
        if context != note:
            return Fit.OTHER_CONTEXT
        return Fit.SAME_CONTEXT if note else Fit.OTHER_CONTEXT if unit.kind == "message" else Fit.SAME_SOURCE
    # Other tools keep only a part of it, such as the msgctxt without the comment.
    if context and (context <= note | {unit.key} or (note and note <= context)):
        return Fit.SAME_CONTEXT
    return Fit.OTHER_CONTEXT if context and note else Fit.SAME_SOURCE


def _lines(context: str) -> set[str]:
    return set(filter(None, map(normalized, context.splitlines())))


def _exact_matches(
    unit: TextUnit, segmentation: Segmentation, memory: Memory
) -> Iterator[tuple[Span, ExactMatch]]:
    """Find the runs of sentences that the memory has. A longer run wins, unless a part of it ranks higher."""
    sentences, first, number = segmentation.whole_sentences, 0, 1
    while first < len(sentences):
        ends = range(min(first + _LONGEST_RUN, len(sentences)), first, -1)
        runs = {Span(sentences[first].start, sentences[end - 1].end): end for end in ends}
        end = first + 1
        for span, last in ({_whole(segmentation): len(sentences)} | runs if first == 0 else runs).items():
            match = _best_match(unit, span, number, memory)
            inside = enumerate(sentences[first:last], number) if match and last > first + 1 else ()
            parts = (_best_match(unit, sentence, own, memory) for own, sentence in inside)
            if match and not any(part and part.rank < match.rank for part in parts):
                yield span, match
                end = last
                break
        first, number = end, number + 1


def _is_outdated(pair: MemoryPair, span: Span, segmentation: Segmentation, job: Job) -> bool:
    """Tell whether a row must be translated again: it was emptied, or is machine output that lacks a term."""
    if pair.metadata.state == State.MACHINE:
        return lacks_terms(Segmentation.cut(segmentation.segment, [span]).sentences[0], pair.target, job)
    return pair.metadata.state == State.NEW


def _offers(unit: TextUnit, span: Span, used: ExactMatch | None, memory: Memory) -> list[Match]:
    """Return the fuzzy matches of a sentence or, beside a person's pair, their other translations of it."""
    if not used or used.pair.metadata.state not in CONFIRMED:
        # The same source in another context is not 100 percent, which a reviewer would skip.
        found = memory.search(span.of(unit.source.text))
        return [replace(match, percent=min(match.percent, EXACT - 1)) for match in found]
    # Beside a match in its own context, the other translations are those of other meanings.
    is_in_context = unit.note and used.fit <= Fit.SAME_CONTEXT
    return [] if is_in_context else memory.full_matches(span.of(unit.source.text))


def fuzzy_alternatives(plan: Plan, parts: Sequence[Translation], job: Job) -> list[Translation]:
    """Return versions of the unit's translation in which one sentence, or all, is as a fuzzy match has it."""
    memory, segmentation = job.memory, plan.segmentation
    if not memory or not segmentation.spans:
        return []
    found = [
        (match, segmentation, index)
        for index, span in enumerate(segmentation.spans)
        for match in plan.fuzzy[span]
        if in_script_of(match.past_target, job.target) != parts[index].text
    ]
    if len(segmentation.spans) > max(1, len(plan.matches)):
        whole = segmentation.cut_at([_whole(segmentation)])
        known = {match.past_target for match, _, _ in found} | {part.text for part in parts}
        matches = memory.search(whole.sentences[0].text)
        found += ((one, whole, 0) for one in matches if one.past_target not in known and one.percent < EXACT)
    best, versions = [replace(part, alternatives=()) for part in parts], []
    for match, own, index in sorted(found, key=lambda one: -one[0].percent)[:MOST_MATCHES]:
        offered = as_translation(own.sentences[index], match, job)
        if own.segment.marks and job.keeps_links:
            offered = with_links(own.sentences[index], offered, job)
        sentences = [*best[:index], offered, *best[index + 1 : len(own.spans)]]
        versions.append(project_tags(own.segment, join(own, sentences, job)))
    return versions


def _whole(segmentation: Segmentation) -> Span:
    return trimmed(segmentation.text, Span(0, len(segmentation.text)))
