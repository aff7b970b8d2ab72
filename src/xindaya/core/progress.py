"""Notices and progress, on standard error. Both show when the `xindaya` logger is at INFO."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

log = logging.getLogger("xindaya")

Tracker = Callable[[str, float | None, str], AbstractContextManager[Callable[[float], object]]]
"""A function that is used as `track` is."""
TRACKER: ContextVar[Tracker | None] = ContextVar("tracker", default=None)
"""What takes the place of `track` in this thread, for a front end that shows progress in its own way."""

_SECONDS_BETWEEN_LOG_LINES = 15


@contextmanager
def track(task: str, total: float | None, unit: str) -> Iterator[Callable[[float], object]]:
    """Show the progress of a task, and give the function to call with each amount of work done.

    A terminal gets a bar, and a log file an occasional line. Quick work shows nothing.
    """
    if tracker := TRACKER.get():
        with tracker(task, total, unit) as advance:
            yield advance
    elif not log.isEnabledFor(logging.INFO):
        yield lambda amount: None
    elif sys.stderr.isatty():
        from tqdm import tqdm

        scaled = unit == "B"
        with tqdm(
            desc=task, total=total, unit=unit, unit_scale=scaled, delay=1, leave=False, smoothing=0
        ) as bar:
            yield bar.update
    else:
        yield _LogLines(task, total, unit).advance


@contextmanager
def bars_hidden() -> Iterator[None]:
    """Clear any bar while something else writes to the terminal."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm.external_write_mode(file=sys.stderr):
            yield
    else:
        yield


class WeightedProgress:
    """Progress over parts that each have a weight, and each report how much of them is done."""

    def __init__(self) -> None:
        self.advance: Callable[[float], object] = lambda amount: None
        """What `track` gives. Until that is set here, nothing is shown."""

    def part(self, weight: int) -> Callable[[float], None]:
        """Return the function that a part calls with each share of its work, as a fraction of 1."""
        done, reported = 0.0, 0

        def report(share: float) -> None:
            nonlocal done, reported
            done = min(1.0, done + share)
            self.advance(int(done * weight) - reported)
            reported = int(done * weight)

        return report


class _LogLines:
    def __init__(self, task: str, total: float | None, unit: str) -> None:
        self._task, self._total, self._unit = task, total, unit
        self._done = 0.0
        self._last_line = time.monotonic()

    def advance(self, amount: float) -> None:
        self._done += amount
        if time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LOG_LINES:
            self._last_line = time.monotonic()
            done = f"{self._done / self._total:.0%}" if self._total else f"{self._done:,.0f} {self._unit}"
            log.info("%s: %s", self._task, done)
