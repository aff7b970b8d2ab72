"""Executors: where sentences are translated. That is this process, worker processes, or a Dask cluster.

Only sentences travel. Documents, the glossary, the memory and the store stay in the calling process, so the
result is the same wherever a task runs.
"""

from __future__ import annotations

import concurrent.futures
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from xindaya.core.types import Segment, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.passages import translate_in_passages
from xindaya.pipeline.store import SavingEngine, Store
from xindaya.text.words import width

if TYPE_CHECKING:
    from xindaya.compute.cluster import ClusterRunner
    from xindaya.compute.processes import WorkerPool

WIDTH_BEFORE_WORKERS = 20_000
"""Less text is translated before a worker process could load its model."""
TASK_WIDTH = 8_000
"""About a quarter of a second of the rules: long beside a round trip, and short to wait for at the end."""


@dataclass(frozen=True)
class Task:
    """Sentences to translate by machine, in the order of their document."""

    job: Job
    sentences: Sequence[Segment]
    report: Callable[[float], object] | None = None
    """Is told each share of the sentences as it is done."""
    store: Store | None = None
    """Saves each batch as it ends, since a whole task may take minutes."""

    def run(self) -> list[Translation]:
        """Translate the sentences in this thread."""
        job = replace(self.job, engine=SavingEngine(self.job, self.store)) if self.store else self.job
        return translate_in_passages(self.sentences, job, self.report)

    def __reduce__(self) -> tuple[Any, ...]:
        return Task, (replace(self.job, glossary=None, memory=None), self.sentences)


class Future(Protocol):
    """The translations of a task, which may not be ready yet."""

    def result(self) -> list[Translation]:
        """Wait for one translation of each sentence, or raise the task's error."""


class Executor:
    """Runs tasks. This base class runs each at once, and the engine's batches then share its threads."""

    def lookahead(self, is_live: bool) -> int:
        """Return how many windows to submit beyond the one that is waited for.

        Reading ahead in a live pipe would hold back answers that its writer may be waiting for.
        """
        return 0

    def divide(self, task: Task) -> list[Task]:
        """Cut a task into the pieces that are to be submitted."""
        return [task]

    def submit(self, task: Task) -> Future:
        """Start a task."""
        translations = task.run()
        return _Future(lambda: translations)


class _Future(NamedTuple):
    wait: Callable[[], list[Translation]]

    def result(self) -> list[Translation]:
        return self.wait()


class ProcessExecutor(Executor):
    """Shares tasks between this process and others, for an engine that threads cannot speed up.

    Such an engine translates each sentence by itself, so cutting a task up changes no result. The workers
    start only once there is enough text. While the caller waits for one task, it runs those that no worker
    has taken, so it works on while they load their models, and needs none of them to finish.
    """

    def __init__(self, processes: int) -> None:
        self._processes, self._width = processes, 0
        self._pool: WorkerPool | None = None
        self._queued: deque[tuple[Task, concurrent.futures.Future[list[Translation]], list[Translation]]] = (
            deque()
        )

    def lookahead(self, is_live: bool) -> int:
        return 2 * self._processes if self._pool and not is_live else 0

    def divide(self, task: Task) -> list[Task]:
        if not task.job.engine.info.holds_gil:
            return [task]
        pieces: list[list[Segment]] = [[]]
        piece_width = 0
        for sentence in task.sentences:
            if piece_width >= TASK_WIDTH:
                pieces.append([])
                piece_width = 0
            pieces[-1].append(sentence)
            piece_width += (own := width(sentence.text))
            self._width += own
        if self._width < WIDTH_BEFORE_WORKERS:
            return [task]
        if self._pool is None:
            from xindaya.compute.processes import WorkerPool

            self._pool = WorkerPool(self._processes - 1)
        return [Task(task.job, piece) for piece in pieces]

    def submit(self, task: Task) -> Future:
        if self._pool is None or not task.job.engine.info.holds_gil:
            return super().submit(task)
        remote, local = self._pool.submit(task.run), list[Translation]()
        self._queued.append((task, remote, local))
        return _Future(partial(self._result, task, remote, local))

    def _result(
        self, task: Task, remote: concurrent.futures.Future[list[Translation]], local: list[Translation]
    ) -> list[Translation]:
        """`local` is filled if this process has run the task in place of a worker."""
        from xindaya.compute.processes import WorkerError

        while self._queued and (self._queued[0][1].done() or not remote.done()):
            other, future, translations = self._queued.popleft()
            if future.cancel():
                # A task that fails is run again, and raises, when its own turn comes.
                with suppress(Exception):
                    translations += other.run()
        if remote.cancelled() or not (self._pool and self._pool.has_answered):
            return local or task.run()
        with suppress(WorkerError):
            return remote.result()
        return task.run()

    def close(self) -> None:
        """End the worker processes, without waiting for their tasks."""
        if self._pool:
            self._pool.close()


class ClusterExecutor(Executor):
    """Runs each task on a worker of a Dask scheduler."""

    def __init__(self, runner: ClusterRunner) -> None:
        self._runner, self._submit = runner, runner.submitter(Task.run)
        self._checked: set[str] = set()

    def lookahead(self, is_live: bool) -> int:
        # Nobody types to a cluster, and a corpus that is piped to one must keep it busy.
        return self._runner.most_tasks()

    def submit(self, task: Task) -> Future:
        if task.job.source not in self._checked:
            # An engine that arrives on a worker checks that it can see its model.
            self._runner.on_each_worker(bool, task.job.engine)
            self._checked.add(task.job.source)
        return _Future(self._submit(task))


@contextmanager
def open_executor(cluster: str | None, processes: int) -> Iterator[Executor]:
    """Open the executor for one call: on the Dask scheduler at `cluster`, or else in that many processes."""
    if cluster is not None:
        from xindaya.compute.cluster import cluster_runner

        with cluster_runner(1, cluster) as runner, closing(runner.scratch):
            yield ClusterExecutor(runner)
    elif processes > 1:
        with closing(ProcessExecutor(processes)) as executor:
            yield executor
    else:
        yield Executor()
