"""Run the installs that the workbench asks for, one at a time, and keep their progress for any page."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from xindaya.core.errors import XindayaError
from xindaya.core.progress import TRACKER
from xindaya.core.threads import Stopped
from xindaya.server.replies import as_http_error
from xindaya.server.scheduling import RequestContext

Stage = Literal["queued", "starting", "downloading", "installing", "checking", "cancelling", "error"]

_SECONDS_TO_STOP = 5


class Install:
    """One model's install, or its self-check alone, with how far that has come."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._work, self._context = work, RequestContext(is_long=True)
        self.stage: Stage = "queued"
        self._done = 0.0
        self._total: float | None = None
        self._error: str | None = None
        self._cause: str | None = None

    def status(self) -> dict[str, object]:
        """Return the progress as the routes give it. `done` and `total` count bytes during the download."""
        is_stopping = self._context.cancelled.is_set() and self.stage != "error"
        return {
            "stage": "cancelling" if is_stopping else self.stage,
            "done": self._done,
            "total": self._total,
            "notice": "".join(self._context.notices[-1:]).partition("\n")[0] or None,
            "error": self._error,
            "cause": self._cause,
        }

    def cancel(self) -> None:
        """Ask the work to stop. What it has downloaded is kept."""
        self._context.cancelled.set()

    def run(self) -> bool:
        """Do the work in this thread, and return whether it left an error to show."""
        TRACKER.set(self._track)
        try:
            with self._context.stoppable():
                self._context.run(lambda _: self._work())
        except Exception as error:
            if self._context.cancelled.is_set():
                return False
            self._fail(error)
            return True
        return False

    def _fail(self, error: Exception) -> None:
        from xindaya.models.download import cause_of

        # Whoever may install can use this computer's shell too, so a command in a remedy stays.
        is_explained = isinstance(error, XindayaError | OSError)
        self._error = str(error) if is_explained else as_http_error(error, {}).detail
        self._cause = cause_of(error)

    @contextmanager
    def _track(self, task: str, total: float | None, unit: str) -> Iterator[Callable[[float], object]]:
        """Take the place of `track`. The first task in bytes is the download, and the self-check is last."""
        is_download = unit == "B" and self.stage == "starting"
        is_shown = is_download or (unit == "sentence" and self.stage != "checking")

        def advance(amount: float) -> None:
            if self._context.cancelled.is_set():
                raise Stopped
            if is_shown:
                self._done += amount
                # A wait that the last warning announced is over.
                self._context.notices.clear()

        if is_shown:
            self._done, self._total, self.stage = 0, total, "downloading" if is_download else "checking"
        yield advance
        if is_shown:
            self._done, self._total, self.stage = 0, None, "installing" if is_download else "checking"


class Installs:
    """The installs that are queued, running or failed, by the model's name. One that ends well is forgotten.

    With `is_local_only`, only a caller on this computer may ask for one.
    """

    def __init__(self, *, is_local_only: bool) -> None:
        self.is_local_only = is_local_only
        self._installs: dict[str, Install] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def statuses(self) -> dict[str, dict[str, object]]:
        """Return the progress of each install."""
        with self._lock:
            return {name: install.status() for name, install in self._installs.items()}

    def start(self, name: str, work: Callable[[], object]) -> None:
        """Queue the work for a model, unless some is queued or running already."""
        with self._lock:
            if self._forget(name, "error"):
                self._installs[name] = Install(work)
            if self._thread is None:
                # A conversion cannot be interrupted, and must not keep the process from ending.
                self._thread = threading.Thread(target=self._run_queued, name="install", daemon=True)
                self._thread.start()

    def cancel(self, name: str) -> None:
        """Stop a model's install, or forget its error."""
        with self._lock:
            if not self._forget(name, "error", "queued"):
                self._installs[name].cancel()

    def forget_error(self, name: str) -> bool:
        """Forget a model's failed install, and return whether it has no other."""
        with self._lock:
            return self._forget(name, "error")

    def close(self) -> None:
        """Stop every install, and wait a little for the running one to clean up."""
        for name in self.statuses():
            self.cancel(name)
        if thread := self._thread:
            thread.join(_SECONDS_TO_STOP)

    def _forget(self, name: str, *stages: Stage) -> bool:
        """Forget a model's install if it is at one of these stages, and return whether none is left."""
        if name in self._installs and self._installs[name].stage in stages:
            del self._installs[name]
        return name not in self._installs

    def _run_queued(self) -> None:
        while queued := self._take_queued():
            name, install = queued
            has_failed = install.run()
            with self._lock:
                if has_failed:
                    install.stage = "error"
                else:
                    del self._installs[name]

    def _take_queued(self) -> tuple[str, Install] | None:
        with self._lock:
            for name, install in self._installs.items():
                if install.stage == "queued":
                    install.stage = "starting"
                    return name, install
            self._thread = None
            return None
