"""The driver: the one loop that takes text units through every stage of the pipeline.

Units arrive from a filter, a window at a time, with their inline tags as marks on plain text. `_submit` takes
a window through steps 1 to 5, and `_finish` through steps 6 to 10. They are apart only so that later windows
can be submitted while workers translate this one. docs/architecture.md traces one paragraph through them.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from xindaya.core.errors import XindayaError
from xindaya.core.progress import WeightedProgress, track
from xindaya.core.types import Link, Segment, Translation
from xindaya.core.units import TextUnit, TranslatedUnit, Window
from xindaya.pipeline.context import ContextWindow
from xindaya.pipeline.job import Job
from xindaya.pipeline.leverage import Plan, fuzzy_alternatives, leverage
from xindaya.pipeline.scheduler import MachineTranslations, Scheduler, Submission
from xindaya.pipeline.segmentation.join import join
from xindaya.pipeline.segmentation.split import split
from xindaya.pipeline.segmentation.subunits import PreparedUnit, prepare_units
from xindaya.pipeline.tags.memory_matches import project_tags_by_draft, with_stored_tags
from xindaya.pipeline.tags.projection import project_tags
from xindaya.pipeline.targets import untranslated, with_targets


class _Submitted(NamedTuple):
    """A window whose sentences are with the scheduler."""

    window: Window
    job: Job | None
    """None while no text has shown its language. Such a window has no words, and is passed through."""
    prepared: Sequence[PreparedUnit] = ()
    plans: Sequence[Plan] = ()
    submission: Submission | None = None


class Driver:
    """Translates the text units of one file, or of one call, and yields them in their order."""

    def __init__(
        self, windows: Iterable[tuple[Window, Job | None]], scheduler: Scheduler, *, is_live: bool = False
    ) -> None:
        """Take each window with the job for its language. `is_live` is as a `Filter` has it."""
        self._windows, self._scheduler, self._is_live = iter(windows), scheduler, is_live
        self._context = ContextWindow()
        self._waiting: deque[_Submitted] = deque()
        self._error: Exception | None = None
        self._progress = WeightedProgress()

    def results(self, total: int | None, unit: str) -> Iterator[list[TranslatedUnit]]:
        """Yield the translated units of each window. `total` and `unit` are for the progress bar."""
        with track("Translating", total, unit) as self._progress.advance:
            self.submit_ahead()
            while self._waiting:
                yield self._finish(self._waiting.popleft())
                self.submit_ahead()
        # It waited until now so that what came before a bad line is still written.
        if self._error:
            raise self._error

    def submit_ahead(self) -> bool:
        """Submit as many windows as keep the executor busy, and return whether the input has ended."""
        while not self._error and len(self._waiting) <= self._scheduler.executor.lookahead(self._is_live):
            try:
                if (window_and_job := next(self._windows, None)) is None:
                    return True
                self._waiting.append(self._submit(*window_and_job))
            except (XindayaError, OSError) as error:
                self._error = error
        return self._error is not None

    @property
    def windows_waiting(self) -> int:
        """How many windows are submitted and not yet finished."""
        return len(self._waiting)

    def _submit(self, window: Window, job: Job | None) -> _Submitted:
        if job is None:
            return _Submitted(window, None)
        # 1. Translate what is embedded in a unit, such as an ICU plural or the title of a link, beforehand.
        prepared = prepare_units(window.units, job, partial(self._translate_subunits, job))
        plans = [_plan(one.unit, job, self._context) for one in prepared]
        # 5. Send the sentences that the memory lacks to machine translation, which is all of mt/. That is
        #    where glossary terms are enforced, placeholders masked, and faulty translations retried.
        submission = self._request(plans, job, self._progress.part(window.size))
        return _Submitted(window, job, prepared, plans, submission)

    def _finish(self, submitted: _Submitted) -> list[TranslatedUnit]:
        window, job, prepared, plans, submission = submitted
        if job is None or submission is None:
            self._progress.advance(window.size)
            return list(map(untranslated, window.units))
        # 6. Wait for the machine translations. The scheduler saves them in the store as they arrive.
        machine = self._scheduler.collect(submission)
        results = []
        for unit, one, plan in zip(window.units, prepared, plans, strict=True):
            translation, sentences = _assemble(plan, machine, job)
            # 10. Complete what step 1 began, and give each sentence a target, with its state and origin.
            translation, sentences = one.finish(translation, sentences)
            results.append(with_targets(unit, plan, translation, sentences, job))
        return results

    def _request(self, plans: Sequence[Plan], job: Job, report: Callable[[float], object]) -> Submission:
        return self._scheduler.submit(
            [sentence for plan in plans for sentence in plan.to_translate], job, report
        )

    def _translate_subunits(self, job: Job, texts: Sequence[Segment]) -> list[Translation]:
        """Take texts that are embedded in units through steps 2 to 9, and wait for them."""
        plans = [_plan(TextUnit(text), job, ContextWindow(size=0)) for text in texts]
        machine = self._scheduler.collect(self._request(plans, job, lambda share: None))
        return [_assemble(plan, machine, job)[0] for plan in plans]


def _plan(unit: TextUnit, job: Job, context: ContextWindow) -> Plan:
    """Decide which of a unit's sentences come from the memory, and which go to the engine."""
    # 2. Find glossary terms and protected text, which become constraints, and split into sentences.
    segmentation = split(unit.source, job)
    # 3. Give each sentence the ones before it, if the engine reads context.
    segmentation = context.attach(segmentation, job)
    # 4. Look each sentence up in the translation memory: by key, then by context, then by its text alone.
    return leverage(unit, segmentation, job)


def _assemble(plan: Plan, machine: MachineTranslations, job: Job) -> tuple[Translation, Sequence[Link]]:
    """Return a unit's translation, and the span of each of its sentences on both sides."""
    # 7. Join the sentences: the memory's exact matches, and machine translations for the rest.
    parts = plan.translations(machine, job)
    joined = join(plan.segmentation, parts, job)
    # 8. Move inline tags, such as bold, to the target words that are linked to their source words. A memory
    #    match has no links, so there the tags go by way of a machine translation of the same sentence, or
    #    to where a review stored them.
    translation = project_tags(plan.segmentation.segment, joined)
    if plan.draft:
        drafts = [machine[sentence] for sentence in plan.draft.sentences]
        draft = project_tags(plan.draft.segment, join(plan.draft, drafts, job))
        translation = project_tags_by_draft(plan.segmentation, parts, translation, draft, job)
    if plan.matches and translation.marks:
        translation = with_stored_tags(
            plan.segmentation.segment, plan.pairs, translation, joined.sentences[0]
        )
    # 9. Offer the memory's fuzzy matches as alternatives. They are never used unasked.
    if fuzzy := fuzzy_alternatives(plan, parts, job):
        translation = replace(translation, alternatives=(*translation.alternatives, *fuzzy))
    return translation, joined.sentences[0]
