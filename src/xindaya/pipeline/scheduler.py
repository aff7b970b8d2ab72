"""Get machine translations for sentences: from the cache, from the store, or else from the executor."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xindaya.core.types import Segment, Translation
from xindaya.core.units import TextUnit, TranslatedUnit
from xindaya.pipeline.executors import Executor, Future, Task
from xindaya.pipeline.job import Job
from xindaya.pipeline.store import Store

MachineTranslations = Mapping[Segment, Translation]

# About 2,000 sentences of news. With their links they take some 10 MB.
_CACHED_CHARACTERS = 250_000


@dataclass(eq=False)
class _Running:
    """A task that the executor has, and then its result."""

    task: Task
    future: Future
    translations: MachineTranslations | None = None


class Submission(NamedTuple):
    """What `Scheduler.submit` returns, to give to `Scheduler.collect`."""

    sentences: dict[Segment, Translation | _Running]
    report: Callable[[float], object]


class Scheduler:
    """Sends each distinct sentence to the executor once, even if its first copy is still being translated.

    What it sends depends only on the order of the sentences, so the engine's batches are the same for any
    number of workers. It serves one call of a Translator, which may be a whole folder.
    """

    def __init__(self, executor: Executor, store: Store | None = None) -> None:
        self.executor, self._store = executor, store
        self._caches: defaultdict[str, _SentenceCache] = defaultdict(_SentenceCache)
        """One for each source language."""

    def saved_window(self, units: Sequence[TextUnit], job: Job) -> list[TranslatedUnit] | None:
        """Return the results of a window that an interrupted run finished, if it saved them."""
        return self._store.get_window(job, units) if self._store and job.engine.info.holds_gil else None

    def save_window(self, results: Sequence[TranslatedUnit], job: Job, submission: Submission) -> None:
        """Save a window that cost a fast engine some work.

        Beside any other engine, splitting and joining take no time. Its windows go through the cache again,
        which keeps its later batches, and so its output, as in a run that was never stopped.
        """
        has_cost = any(isinstance(entry, _Running) for entry in submission.sentences.values())
        if self._store and job.engine.info.holds_gil and has_cost:
            self._store.put_window(job, results)

    def submit(self, sentences: Iterable[Segment], job: Job, report: Callable[[float], object]) -> Submission:
        """Start to translate some sentences. `report` is told each share of them as it is done."""
        cache = self._caches[job.source]
        wanted = dict.fromkeys(sentences)
        new = [sentence for sentence in wanted if sentence not in cache.entries]
        found: dict[Segment, Translation | _Running] = {**self._store.get(job, new)} if self._store else {}
        if missing := [sentence for sentence in new if sentence not in found]:
            for task in self.executor.divide(Task(job, missing, report, self._store)):
                found |= dict.fromkeys(task.sentences, _Running(task, self.executor.submit(task)))
        entries = {sentence: found.get(sentence) or cache.entries[sentence] for sentence in wanted}
        cache.add(entries, job.options.n_best)
        return Submission(entries, report)

    def collect(self, submission: Submission) -> MachineTranslations:
        """Wait for the translations of a submission, and save the new ones in the store."""
        translations = {
            sentence: self._wait_for(entry)[sentence] if isinstance(entry, _Running) else entry
            for sentence, entry in submission.sentences.items()
        }
        submission.report(1)
        return translations

    def _wait_for(self, running: _Running) -> MachineTranslations:
        if running.translations is None:
            task, cache = running.task, self._caches[running.task.job.source]
            try:
                running.translations = dict(zip(task.sentences, running.future.result(), strict=True))
            except Exception:
                # The next file that has one of these sentences tries it again.
                cache.discard(task.sentences, task.job.options.n_best)
                raise
            # A cached sentence must not keep all the others of its task in memory.
            cache.entries.update(item for item in running.translations.items() if item[0] in cache.entries)
            # A fast engine that ran here has saved its batches, and its window is about to be saved.
            if self._store and not (task.store and task.job.engine.info.holds_gil):
                self._store.put(task.job, running.translations)
        return running.translations


class _SentenceCache:
    """The sentences that were most recently wanted, each with its translation or its running task."""

    def __init__(self) -> None:
        self.entries: OrderedDict[Segment, Translation | _Running] = OrderedDict()
        self._characters = 0

    def add(self, entries: Mapping[Segment, Translation | _Running], n_best: int) -> None:
        for sentence, entry in entries.items():
            if self.entries.pop(sentence, None) is None:
                self._characters += _size(sentence, n_best)
            self.entries[sentence] = entry
        while self._characters > _CACHED_CHARACTERS:
            self._characters -= _size(self.entries.popitem(last=False)[0], n_best)

    def discard(self, sentences: Iterable[Segment], n_best: int) -> None:
        self._characters -= sum(_size(one, n_best) for one in sentences if self.entries.pop(one, None))


def _size(sentence: Segment, n_best: int) -> int:
    return (len(sentence.text) + 10) * n_best
