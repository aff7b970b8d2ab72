"""Where sentences are translated: in this process, or on a cluster's workers.

Only the sentences go. Documents, the glossary, the memory and the sentences just seen stay here, so an
engine gets the very same batches either way.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from xindaya.core.errors import InputError
from xindaya.core.types import Segment, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.terminology import translate_with_terms

if TYPE_CHECKING:
    from xindaya.compute.cluster import ClusterRunner

Item = TypeVar("Item")
Report = Callable[[float], object]
"""Is told each share of the work as it is done."""
Pending = Callable[[Report], list[Translation]]
"""Gives the translations, waiting if it must."""
Start = Callable[[list[Segment]], Pending]


class Dispatcher:
    """Translates here, when the result is asked for."""

    def starter(self, job: Job) -> Start:
        return lambda sentences: partial(translate_with_terms, sentences, job)

    def ahead(self, steps: Iterable[Item], to_a_task: int = 1) -> Iterator[Item]:
        """Steps that start tasks, taken early enough to keep the workers busy."""
        return iter(steps)


class _ClusterDispatcher(Dispatcher):
    def __init__(self, runner: ClusterRunner) -> None:
        self._runner = runner

    def starter(self, job: Job) -> Start:
        # To arrive at all, an engine has to find its model.
        self._runner.on_each_worker(bool, job.engine)
        submit = self._runner.submitter(partial(_translate, replace(job, glossary=None, memory=None)))

        def start(sentences: list[Segment]) -> Pending:
            result = submit(sentences)
            return lambda report: result()

        return start

    def ahead(self, steps: Iterable[Item], to_a_task: int = 1) -> Iterator[Item]:
        taken = deque[Item]()
        try:
            for step in steps:
                taken.append(step)
                while len(taken) > to_a_task * self._runner.most_tasks():
                    yield taken.popleft()
        except InputError:
            # What came before a bad line is still written.
            yield from taken
            raise
        yield from taken


def _translate(job: Job, sentences: list[Segment]) -> list[Translation]:
    return translate_with_terms(sentences, job, lambda share: None)


@contextmanager
def dispatcher_for(cluster: str | None) -> Iterator[Dispatcher]:
    if cluster is None:
        yield Dispatcher()
        return
    from xindaya.compute.cluster import cluster_runner

    with cluster_runner(1, cluster) as runner, closing(runner.shelf):
        yield _ClusterDispatcher(runner)
