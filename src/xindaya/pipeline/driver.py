"""The driver: the one loop that takes text units through every stage of the pipeline.

A filter has already made each paragraph a unit of plain text, in which an inline tag, such as bold, is only a
span (a `Mark`). The units arrive in windows of about 64K characters. `Driver.results` is the loop: `_submit`
takes a window through steps 1 to 5, and `_finish` through steps 6 to 10. The two are apart so that later
windows can be submitted while workers translate this one.

docs/architecture.md traces one paragraph through the same steps.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from xindaya.core.errors import XindayaError
from xindaya.core.progress import WeightedProgress, track
from xindaya.core.types import Segment, Translation
from xindaya.core.units import TextUnit, TranslatedUnit, Window
from xindaya.pipeline.context import ContextWindow
from xindaya.pipeline.job import Job
from xindaya.pipeline.leverage import Plan, fuzzy_alternatives, leverage
from xindaya.pipeline.scheduler import MachineTranslations, Scheduler, Submission
from xindaya.pipeline.segmentation.join import Joined, join
from xindaya.pipeline.segmentation.split import split
from xindaya.pipeline.segmentation.subunits import PreparedUnit, prepare_units
from xindaya.pipeline.tags.memory_matches import (
    project_tags_by_draft,
    with_links_of_matches,
    with_stored_tags,
)
from xindaya.pipeline.tags.projection import project_tags
from xindaya.pipeline.targets import untranslated, with_targets


class _Submitted(NamedTuple):
    """A window whose sentences are with the scheduler."""

    window: Window
    job: Job
    prepared: Sequence[PreparedUnit]
    plans: Sequence[Plan]
    submission: Submission


class _Ready(NamedTuple):
    """A window that needs no work: it has no words, or an interrupted run has finished it."""

    window: Window
    results: list[TranslatedUnit]


class Driver:
    """Translates the text units of one file, or of one call, and yields them in their order."""

    def __init__(
        self, windows: Iterable[tuple[Window, Job | None]], scheduler: Scheduler, *, is_live: bool = False
    ) -> None:
        """Take each window with its job, or with None if it has no words. `is_live` is true of a pipe."""
        self._windows, self._scheduler, self._is_live = iter(windows), scheduler, is_live
        self._context = ContextWindow()
        self._waiting: deque[_Submitted | _Ready] = deque()
        self._error: Exception | None = None
        self._progress = WeightedProgress()

    def results(self, total: int | None, unit: str) -> Iterator[list[TranslatedUnit]]:
        """Yield the translated units of each window. `total` and `unit` are for the progress bar."""
        with track("Translating", total, unit) as self._progress.advance:
            self.submit_ahead()
            while self._waiting:
                yield self._finish(self._waiting.popleft())
                self.submit_ahead()
        # The error has waited until now, so that what came before a bad line is still written.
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

    def _submit(self, window: Window, job: Job | None, *, are_subunits: bool = False) -> _Submitted | _Ready:
        if job is None:
            return _Ready(window, list(map(untranslated, window.units)))
        if saved := self._scheduler.saved_window(window.units, job):
            return _Ready(window, saved)

        # 1. Translate the sub-units, such as an ICU plural inside a sentence. Most units have none.
        translate = None if are_subunits else partial(self._translate_subunits, job)
        prepared = prepare_units(window.units, job, translate)
        context = ContextWindow(size=0) if are_subunits else self._context

        plans = []
        for unit in (one.unit for one in prepared):
            # 2. Find the glossary's terms and the protected text, which become constraints on the
            #    translation, and split the unit into sentences.
            segmentation = split(unit.source, job)
            # 3. Give each sentence its heading, its note and the ones before it, if the engine reads context.
            segmentation = context.attach(segmentation, unit, job)
            # 4. Look each sentence up in the translation memory. An exact match will be used as it is.
            plans.append(leverage(unit, segmentation, job))

        # 5. Send the other sentences, and any drafts for step 8, to machine translation (mt/translate.py).
        #    That calls the engine, enforces the glossary's terms, checks the results and retries bad ones.
        sentences = [sentence for plan in plans for sentence in plan.to_translate]
        submission = self._scheduler.submit(sentences, job, self._progress.part(window.size))
        return _Submitted(window, job, prepared, plans, submission)

    def _finish(self, submitted: _Submitted | _Ready) -> list[TranslatedUnit]:
        if isinstance(submitted, _Ready):
            self._progress.advance(submitted.window.size)
            return submitted.results
        window, job, prepared, plans, submission = submitted

        # 6. Wait for the machine translations. The scheduler saves them in the store, for a run that resumes.
        machine = self._scheduler.collect(submission)

        results = []
        for unit, one, plan in zip(window.units, prepared, plans, strict=True):
            # 7. Take each exact match, checked (reuse.py), or else the machine translation, and join them.
            parts = plan.translations(machine, job)
            self._context.remember(plan.segmentation.sentences, parts)
            joined = join(plan.segmentation, parts, job)
            # 8. Move each inline tag, such as bold, to the target words that its source words are linked to.
            #    A match has no links, and is aligned first.
            if plan.matches:
                joined = with_links_of_matches(plan.segmentation.segment, plan.pairs, joined, job)
            translation = project_tags(plan.segmentation.segment, joined)
            if plan.matches:
                translation = _with_tags_in_matches(plan, parts, joined, translation, machine, job)
            # 9. Offer the memory's fuzzy matches as alternatives. They are never used unasked.
            if fuzzy := fuzzy_alternatives(plan, parts, job):
                translation = replace(translation, alternatives=(*translation.alternatives, *fuzzy))
            # 10. Add the plural branches from step 1, and give each sentence a Target: its state and origin.
            translation, sentence_spans = one.finish(translation, joined.sentence_spans)
            results.append(with_targets(unit, plan, translation, sentence_spans, job))
        self._scheduler.save_window(results, job, submission)
        return results

    def _translate_subunits(self, job: Job, texts: Sequence[Segment]) -> list[Translation]:
        """Take the texts that step 1 found through the other steps, and wait for them."""
        window = Window(list(map(TextUnit, texts)), size=0)
        return [one.translation for one in self._finish(self._submit(window, job, are_subunits=True))]


def _with_tags_in_matches(
    plan: Plan,
    parts: Sequence[Translation],
    joined: Joined,
    translation: Translation,
    machine: MachineTranslations,
    job: Job,
) -> Translation:
    """Move the tags that lie inside memory matches, where something knows better than the aligner.

    Such a tag goes where a review stored it, or else by way of any draft: a machine translation of the same
    sentences, which step 5 made only for its links.
    """
    if plan.draft:
        drafts = [machine[sentence] for sentence in plan.draft.sentences]
        draft = project_tags(plan.draft.segment, join(plan.draft, drafts, job))
        translation = project_tags_by_draft(plan.segmentation, parts, translation, draft, job)
    if not translation.marks:
        return translation
    return with_stored_tags(plan.segmentation.segment, plan.pairs, translation, joined.sentence_spans)
