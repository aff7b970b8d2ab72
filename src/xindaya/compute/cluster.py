"""Run chunks on the workers of a Dask scheduler, which places them, and runs again those that are lost."""

from __future__ import annotations

import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

from xindaya.compute import tasks
from xindaya.compute.chunks import Chunk, Result, Runner
from xindaya.compute.scratch import ScratchFile, ScratchFolder, discard
from xindaya.core.errors import UnreachableError
from xindaya.core.progress import log
from xindaya.core.threads import check_threads
from xindaya.core.version import VERSION

FIRST_WORKER_SECONDS, NO_WORKER_SECONDS = 10.0, 60.0
_POLL_SECONDS, _ANSWER_SECONDS = 0.5, 120.0
_TASKS_FOR_EACH_THREAD = 3


def runner_for(
    threads: int | None, cluster: str | None, scratch: ScratchFolder | None = None
) -> AbstractContextManager[Runner]:
    """Open a runner on a cluster, or on this machine's threads if `cluster` is None."""
    check_threads(threads)
    return (
        nullcontext(Runner(threads, scratch))
        if cluster is None
        else cluster_runner(threads, cluster, scratch)
    )


@contextmanager
def cluster_runner(
    threads: int | None, address: str, scratch: ScratchFolder | None = None
) -> Iterator[ClusterRunner]:
    """Connect to a scheduler, and check its workers. By default the scratch folder is in the current one."""
    from xindaya.compute.connection import connected

    with connected(address) as client:
        runner = ClusterRunner(client, address, threads, scratch or ScratchFolder(Path.cwd()))
        try:
            yield runner
        finally:
            # It only frees the workers' memory, so its failure is not the job's.
            with suppress(UnreachableError):
                runner.on_each_worker(tasks.forget, runner.scratch.folder)


def check_cluster(address: str, folder: Path) -> None:
    """Raise unless a cluster has workers of this version that can write where `folder` is or will be."""
    nearest = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.is_dir())
    with closing(ScratchFolder(nearest)) as scratch, cluster_runner(1, address, scratch):
        pass


class ClusterRunner(Runner):
    """A runner whose `spread` uses the workers of a Dask scheduler."""

    scratch: ScratchFolder

    def __init__(self, client: Any, address: str, threads: int | None, scratch: ScratchFolder) -> None:
        super().__init__(threads, scratch)
        self._client, self._address = client, address
        self._worker_threads, self._counted = 0, float("-inf")
        self._last_seen = time.monotonic()
        while not self._count_threads():
            if time.monotonic() - self._last_seen > FIRST_WORKER_SECONDS:
                raise UnreachableError(
                    f"The cluster at {address} has no workers. Start some with `dask worker {address}`."
                )
            time.sleep(_POLL_SECONDS)
        self.on_each_worker(tasks.check_scratch, scratch)

    def on_each_worker(self, function: Callable[..., object], *arguments: object) -> None:
        """Call a function on every worker, and raise the first error."""
        task = tasks.packed(function, *arguments)
        with self._talking():
            answers = self._client.run(
                pickle.loads, task, on_error="return", callback_timeout=_ANSWER_SECONDS
            )
        for worker, answer in sorted(answers.items()):
            # One that has just died cannot answer, and will be given no work.
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise _explained(answer, f"The worker {worker}")

    def spread(
        self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk], *, holds_gil: bool = False
    ) -> Iterator[Result]:
        stored, running = self.scratch.keep(function), deque[Any]()
        try:
            for chunk in chunks:
                running.append(self._submit(stored, chunk))
                while len(running) > self.most_tasks():
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        finally:
            # Dask cancels a task that nobody wants.
            for future in running:
                future.release()
            discard(stored.path)

    def submitter(self, function: Callable[[Chunk], Result]) -> Callable[[Chunk], Callable[[], Result]]:
        """Return a function that starts a task on a chunk, and returns one that waits for its result."""
        stored = self.scratch.keep(function)
        return lambda chunk: partial(self._result, self._submit(stored, chunk))

    def most_tasks(self) -> int:
        """Return how many tasks may be under way, so that workers stay busy and results do not pile up."""
        return _TASKS_FOR_EACH_THREAD * max(self._count_threads(), 1)

    def _submit(self, function: ScratchFile[Any], chunk: object) -> Any:
        task = tasks.packed(tasks.apply, function, chunk)
        with self._talking():
            return self._client.submit(pickle.loads, task, pure=False)

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        while True:
            # A result can be lost with its worker between being done and being fetched.
            with self._talking(), suppress(TimeoutError, KilledWorker):
                error = future.exception(_POLL_SECONDS)
                if error is None:
                    answer = future.result(_ANSWER_SECONDS)
                break
            if not self._count_threads() and time.monotonic() - self._last_seen > NO_WORKER_SECONDS:
                raise UnreachableError(
                    f"The cluster at {self._address} has had no workers for {NO_WORKER_SECONDS:.0f} seconds. "
                    "They have ended, or are out of memory: see their logs, and start them again."
                )
        if error is None:
            return pickle.loads(answer)
        if isinstance(error, KilledWorker):
            raise UnreachableError(
                "A task has ended several workers in turn, most likely for want of memory. "
                "See their logs, and give each more."
            )
        if isinstance(error, ImportError | tasks.UnfitWorkerError):
            self.on_each_worker(tasks.check_scratch, self.scratch)
        raise _explained(error, "A worker")

    def _count_threads(self) -> int:
        if time.monotonic() - self._counted >= _POLL_SECONDS:
            before = self._worker_threads
            with self._talking():
                # `nthreads` would count the workers that Dask has paused for want of memory.
                running = self._client.sync(
                    self._client.scheduler.ncores_running, callback_timeout=_ANSWER_SECONDS
                )
            self._worker_threads = sum(running.values())
            self._counted = time.monotonic()
            if before or self._worker_threads:
                self._last_seen = self._counted
            if before and not self._worker_threads:
                log.warning("The cluster has lost all its workers. Waiting for one to join.")
        return self._worker_threads

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except (OSError, CancelledError) as error:
            raise UnreachableError(
                f"The cluster at {self._address} no longer answers. Start it again, and run this again."
            ) from error


def _explained(error: Exception, worker: str) -> Exception:
    if isinstance(error, tasks.UnfitWorkerError):
        return UnreachableError(f"{worker} {error}")
    if isinstance(error, ImportError):
        return UnreachableError(
            f"{worker} lacks Xindaya {VERSION} or a part of it ({error}). Install it as it is here."
        )
    return error
