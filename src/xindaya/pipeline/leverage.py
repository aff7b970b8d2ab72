"""Leverage: reuse a translation memory's exact matches, and offer its fuzzy matches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from xindaya.core.types import Fault, Match, Segment, Span, Step, Translation
from xindaya.core.units import TextUnit
from xindaya.pipeline.context import terms_of
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.checks import checked_again, others_than, with_untranslated_words
from xindaya.pipeline.mt.unmasking import changed_number
from xindaya.pipeline.segmentation.join import join
from xindaya.pipeline.segmentation.split import Segmentation
from xindaya.pipeline.tags.memory_matches import has_tags_in_matches
from xindaya.pipeline.tags.projection import project_tags
from xindaya.resources.memory import EXACT, MOST_MATCHES, Memory
from xindaya.resources.required_terms import required_places
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import overlapping
from xindaya.text.numbers.comparing import replaced_ones
from xindaya.text.words import trimmed

# A pair of a memory may hold several sentences, or a bullet and its sentence.
_LONGEST_RUN = 6


@dataclass(frozen=True, slots=True)
class Plan:
    """Which of a unit's sentences the memory translates, and which the engine."""

    segmentation: Segmentation
    """A run of sentences that the memory has as one pair is one span here."""
    matches: Mapping[Span, Match] = field(default_factory=dict)
    draft: Segmentation | None = None
    """All the sentences, if inline tags lie inside a match. The engine's links then show where they go."""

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
            _reused(sentence, self.matches[span], job) if span in self.matches else machine[sentence]
            for span, sentence in zip(self.segmentation.spans, self.segmentation.sentences, strict=True)
        ]


def leverage(unit: TextUnit, segmentation: Segmentation, job: Job) -> Plan:
    """Look up a unit's sentences in the memory."""
    matches = dict(_exact_matches(segmentation, job.memory)) if job.memory else {}
    if not matches:
        return Plan(segmentation)
    matched = list(matches)
    others = [span for span in segmentation.spans if not overlapping(matched, span)]
    draft = segmentation if has_tags_in_matches(segmentation.segment, matches) else None
    return Plan(segmentation.cut_at(sorted([*matched, *others])), matches, draft)


def fuzzy_matches(plan: Plan, parts: Sequence[Translation], job: Job) -> list[Translation]:
    """Return versions of the unit's translation in which one sentence, or all, is as a fuzzy match has it."""
    memory, segmentation = job.memory, plan.segmentation
    if not memory or not segmentation.spans:
        return []
    found = [
        (match, segmentation, index)
        for index, sentence in enumerate(segmentation.sentences)
        for match in memory.search(sentence.text)
        if in_script_of(match.past_target, job.target) != parts[index].text
        and (match.percent == EXACT or not parts[index].matches)
    ]
    if len(segmentation.spans) > max(1, len(plan.matches)):
        whole = segmentation.cut_at([_whole(segmentation)])
        known = {match.past_target for match, _, _ in found} | {part.text for part in parts}
        matches = memory.search(whole.sentences[0].text)
        found += ((match, whole, 0) for match in matches if match.past_target not in known)
    best, versions = [replace(part, alternatives=()) for part in parts], []
    for match, own, index in sorted(found, key=lambda one: -one[0].percent)[:MOST_MATCHES]:
        sentences = [
            *best[:index],
            _reused(own.sentences[index], match, job),
            *best[index + 1 : len(own.spans)],
        ]
        versions.append(project_tags(own.segment, join(own, sentences, job)))
    return versions


def _whole(segmentation: Segmentation) -> Span:
    return trimmed(segmentation.text, Span(0, len(segmentation.text)))


def _exact_matches(segmentation: Segmentation, memory: Memory) -> Iterator[tuple[Span, Match]]:
    """Find the runs of sentences that the memory has, the longest first."""
    spans, first = segmentation.spans, 0
    if spans and (match := memory.exact(segmentation.text)):
        yield _whole(segmentation), match
        return
    while first < len(spans):
        for end in range(min(first + _LONGEST_RUN, len(spans)), first, -1):
            span = Span(spans[first].start, spans[end - 1].end)
            if match := memory.exact(span.of(segmentation.text)):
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
