"""Worker processes for a served model whose engine holds the GIL, so that its callers can use every core."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from xindaya.compute.processes import Worker, WorkerError

Result = TypeVar("Result")

_READY_WORKERS = 2
"""So many start before they are needed. Each takes the model's memory again, so the rest wait for a crowd."""


class WarmWorkers:
    """Up to `count` worker processes, none of which is given work before it has loaded the model.

    Unlike a `WorkerPool`, this has no queue, since the batcher has one. No request waits for a worker to
    start, or depends on one: where none is idle, the work runs in this process.
    """

    def __init__(self, count: int, is_model_unchanged: Callable[[], bool]) -> None:
        self.count, self._is_model_unchanged = count, is_model_unchanged
        self._lock, self._warming = threading.Lock(), threading.Thread()
        self._started: list[Worker] = []
        self._idle: deque[Worker] = deque()

    def run(self, work: Callable[[], Result], is_alone: bool = False) -> Result:
        """Call `work` in a worker, or here if it `is_alone`, which saves the round trip. It must pickle."""
        with self._lock:
            worker = self._idle.pop() if self._idle and not is_alone else None
        if worker:
            try:
                return worker.call(work)
            except WorkerError:
                self._started.remove(worker)
                worker.close()
            except Exception:
                # It is raised again below, where a bug has its traceback.
                pass
            finally:
                if worker in self._started:
                    self._idle.append(worker)
        result = work()
        # Only now, so that the worker finds the kernels that this process has just compiled.
        self._add_worker(work, _READY_WORKERS if is_alone else self.count)
        return result

    def _add_worker(self, work: Callable[[], object], wanted: int) -> None:
        """Start a worker if there are too few. One starts at a time, so that callers keep the other cores."""
        with self._lock, suppress(OSError):
            if len(self._started) < min(wanted, self.count) and not self._warming.is_alive():
                self._started.append(worker := Worker())
                self._warming = threading.Thread(target=self._warm, args=(worker, work), daemon=True)
                self._warming.start()

    def _warm(self, worker: Worker, work: Callable[[], object]) -> None:
        """Have a new worker repeat some work, which loads the model and its dictionaries.

        One that fails stays among the started, so that a worker which cannot start is not started for ever.
        """
        with suppress(Exception):
            worker.call(work)
            # A user may have edited the rules since this process read them.
            if self._is_model_unchanged():
                self._idle.append(worker)
                return
        worker.close()

    def close(self) -> None:
        """End the workers, and start no more."""
        with self._lock:
            self.count = 0
            for worker in self._started.copy():
                worker.close()
