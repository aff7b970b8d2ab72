"""Choose how many threads to use, and tell them when their caller has stopped waiting."""

import os
from contextvars import ContextVar
from threading import Event

from xindaya.core.errors import UsageError

STOP: ContextVar[Event | None] = ContextVar("stop", default=None)
"""In a worker thread, the event that its caller sets on Ctrl-C or failure. Long waits should watch it."""


class Stopped(Exception):
    """Raised in a worker thread to end work whose result nobody will read."""


def check_threads(threads: int | None) -> None:
    """Refuse a number of threads or processes that is out of range. None leaves it to the machine."""
    if threads is not None and not 1 <= threads <= 1024:
        raise UsageError(f"`threads=` must be from 1 to 1024, not {threads}.")


def core_count() -> int:
    """Return the number of cores that this process may use."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1
