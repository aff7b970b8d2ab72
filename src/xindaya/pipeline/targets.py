"""Cut a unit's translation into targets: one for each sentence, with its state and origin."""

from collections.abc import Sequence
from dataclasses import replace

from xindaya.core.types import Link, Match, Span, Translation
from xindaya.core.units import UNCONFIRMED, Origin, State, Target, TextUnit, TranslatedUnit, least_trusted
from xindaya.pipeline.job import Job
from xindaya.pipeline.leverage import Fit, Plan
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import blanked
from xindaya.text.words import LETTER


def with_targets(
    unit: TextUnit, plan: Plan, translation: Translation, sentences: Sequence[Link], job: Job
) -> TranslatedUnit:
    """Return a unit's result. `sentences` has the span of each of the plan's on both sides."""
    translation, targets = _without_unconfirmed(translation) if plan.matches else translation, []
    for indexes in plan.segmentation.groups:
        source, target = sentences[indexes[0]]
        if plan.segmentation.has_branches:
            source, target = Span(0, len(unit.source.text)), Span(0, len(translation.text))
        elif len(indexes) > 1:
            last = sentences[indexes[-1]]
            source, target = Span(source.start, last.source.end), Span(target.start, last.target.end)
        text = target.of(translation.text)
        fuzzy = _best_fuzzy_match(plan, indexes, translation, source, text, job) if plan.fuzzy else None
        targets.append(Target(source, target, text, *_provenance(plan, indexes, job), fuzzy))
    return TranslatedUnit(unit, translation, tuple(targets), job.source)


def untranslated(unit: TextUnit) -> TranslatedUnit:
    """Return a unit as its own translation, with no targets. It has no words, and so no language."""
    return TranslatedUnit(unit, Translation(unit.source.text, marks=unit.source.marks), (), None)


def offered_matches(translation: Translation) -> list[Match]:
    """Return the matches that a translation's alternatives offer, beside those that it uses."""
    offered = (match for other in translation.alternatives for match in other.matches)
    return [match for match in offered if match not in translation.matches]


def _without_unconfirmed(translation: Translation) -> Translation:
    matches = tuple(match for match in translation.matches if match.percent != UNCONFIRMED)
    alternatives = tuple(map(_without_unconfirmed, translation.alternatives))
    return replace(translation, matches=matches, alternatives=alternatives)


def _provenance(plan: Plan, indexes: Sequence[int], job: Job) -> tuple[State, Origin]:
    """Return a target's state and origin, which are those of its least trusted words."""
    spans, sentences = plan.segmentation.spans, plan.segmentation.sentences
    for one in (sentences[index] for index in indexes if spans[index] not in plan.matches):
        if LETTER.search(blanked(one.text, [kept.span for kept in one.constraints if kept.target is None])):
            return State.MACHINE, Origin("engine", job.engine.info.name)
    if not (matches := [plan.matches[spans[index]] for index in indexes if spans[index] in plan.matches]):
        return State.NEW, Origin("source")
    state = least_trusted(match.pair.metadata.state for match in matches)
    return state, Origin("memory", "key" if all(match.fit <= Fit.SAME_KEY for match in matches) else "")


def _best_fuzzy_match(
    plan: Plan, indexes: Sequence[int], translation: Translation, source: Span, text: str, job: Job
) -> Match | None:
    """Return the best match that differs from a target's text: its own, or one of its whole paragraph."""
    own = (match for index in indexes for match in plan.fuzzy[plan.segmentation.spans[index]])
    offers = [
        replace(one, source=source) for one in own if in_script_of(one.past_target, job.target) not in text
    ]
    offers += (one for one in offered_matches(translation) if one.source.overlaps(source))
    return max(offers, key=lambda match: match.percent, default=None)
