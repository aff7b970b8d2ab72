"""Worker processes, which run pickled calls for work that holds the GIL.

`multiprocessing` is not used. Its spawned workers import the caller's main script again, print tracebacks on
Ctrl-C, and outlive a parent that is killed. These read calls from a pipe, and end when it closes.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")

_MOST_DEATHS = 3
"""For each worker. Beyond that the cause will not pass, so no more are started."""
# The worker takes the parent's import path, and -P keeps the current folder off it until then.
_START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from xindaya.compute.processes import serve; serve()"
)
# A terminal sends Ctrl-C to its whole process group, and it is the parent's to handle.
_OWN_GROUP: dict[str, Any] = {"process_group": 0}
if sys.platform == "win32":
    _OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


class WorkerError(Exception):
    """A worker could not start, or ended before it answered. The call can be made again elsewhere."""


class Worker:
    """One worker process. It serves one thread at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **_OWN_GROUP,
        )
        self._send(sys.path)

    def call(self, function: Callable[[], Result]) -> Result:
        """Call a function in the worker, and return its result or raise its error. All must be picklable."""
        assert self._process.stdout
        try:
            self._send(function)
            # The reply is read as bytes, in one piece, so that the worker never waits for it to be unpickled.
            error, result = pickle.loads(pickle.load(self._process.stdout))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as lost:
            raise WorkerError from lost
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def _send(self, value: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(pickle.dumps(value, 5))
        self._process.stdin.flush()

    def close(self) -> None:
        """End the process at once. A thread that is waiting for it gets a WorkerError."""
        self._process.kill()
        with suppress(OSError), self._process:
            pass


class WorkerPool:
    """A queue of calls for some workers, each started by its first call. It is safe across threads."""

    def __init__(self, size: int) -> None:
        self.has_answered = False
        """Whether any worker has got through its start, and finished a call."""
        self._threads, self._own = ThreadPoolExecutor(size), threading.local()
        self._workers: list[Worker] = []
        self._starts_left, self._lock = size * _MOST_DEATHS, threading.Lock()

    def submit(self, function: Callable[[], Result]) -> Future[Result]:
        """Queue a call. If its worker dies, the future has a WorkerError, and another worker is started."""
        return self._threads.submit(self._call, function)

    def _call(self, function: Callable[[], Result]) -> Result:
        worker: Worker = vars(self._own).get("worker") or self._start()
        try:
            result = worker.call(function)
        except WorkerError:
            del self._own.worker
            worker.close()
            raise
        self.has_answered = True
        return result

    def _start(self) -> Worker:
        with self._lock, suppress(OSError):
            if self._starts_left > 0:
                self._starts_left -= 1
                self._own.worker = worker = Worker()
                self._workers.append(worker)
                return worker
        raise WorkerError

    def close(self) -> None:
        """End the workers, and drop the calls that are queued or running."""
        with self._lock:
            self._starts_left = 0
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()


def serve() -> None:
    """Answer calls from standard input until it closes. This is all that a worker process does."""
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must not get among the replies.
    os.dup2(2, 1)
    # At the usual 700, collections take a fifth of the time, and find nothing.
    gc.set_threshold(50_000)
    while True:
        function = pickle.load(sys.stdin.buffer)
        try:
            reply: tuple[Exception | None, object] = None, function()
        except Exception as error:
            reply = error, None
        pickle.dump(pickle.dumps(reply, 5), replies, 5)
        replies.flush()
