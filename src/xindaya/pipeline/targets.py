"""Cut a unit's translation into targets: one for each sentence, with its state and origin."""

from collections.abc import Sequence

from xindaya.core.types import Link, Match, Span, Translation
from xindaya.core.units import Origin, State, Target, TextUnit, TranslatedUnit
from xindaya.pipeline.job import Job
from xindaya.pipeline.leverage import Plan
from xindaya.text.edits import blanked
from xindaya.text.words import LETTER


def cut_into_targets(
    unit: TextUnit, plan: Plan, translation: Translation, sentences: Sequence[Link], job: Job
) -> tuple[Target, ...]:
    """Return the targets of a unit. `sentences` has the span of each of the plan's on both sides."""
    targets = []
    for indexes in _groups(plan):
        source, target = sentences[indexes[0]]
        if plan.segmentation.has_branches:
            source, target = Span(0, len(unit.source.text)), Span(0, len(translation.text))
        elif len(indexes) > 1:
            last = sentences[indexes[-1]]
            source, target = Span(source.start, last.source.end), Span(target.start, last.target.end)
        state, origin = _provenance(plan, indexes, job)
        fuzzy = _best_fuzzy_match(translation, source)
        targets.append(Target(source, target, target.of(translation.text), state, origin, fuzzy))
    return tuple(targets)


def untranslated(unit: TextUnit) -> TranslatedUnit:
    """Return a unit as its own translation, with no targets. It has no words, and so no language."""
    return TranslatedUnit(unit, Translation(unit.source.text, marks=unit.source.marks), (), None)


def _groups(plan: Plan) -> list[list[int]]:
    """Group the spans that make one target: the pieces of a long sentence, or all of an ICU message."""
    segmentation, groups = plan.segmentation, list[list[int]]()
    for index, span in enumerate(segmentation.spans):
        if groups and (segmentation.has_branches or span.start in segmentation.continuations):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _provenance(plan: Plan, indexes: Sequence[int], job: Job) -> tuple[State, Origin]:
    """Return a target's state and origin. It is the machine's if any of its words are."""
    spans, sentences = plan.segmentation.spans, plan.segmentation.sentences
    unmatched = [sentences[index] for index in indexes if spans[index] not in plan.matches]
    for one in unmatched:
        if LETTER.search(blanked(one.text, [kept.span for kept in one.constraints if kept.target is None])):
            return State.MACHINE, Origin("engine", job.engine.info.name)
    return (
        (State.TRANSLATED, Origin("memory"))
        if len(unmatched) < len(indexes)
        else (State.NEW, Origin("source"))
    )


def _best_fuzzy_match(translation: Translation, source: Span) -> Match | None:
    offered = (match for other in translation.alternatives for match in other.matches)
    others = (
        match for match in offered if match not in translation.matches and match.source.overlaps(source)
    )
    return max(others, key=lambda match: match.percent, default=None)
