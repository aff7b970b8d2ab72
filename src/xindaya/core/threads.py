"""How many threads to use."""

import os

from xindaya.core.errors import UsageError


def check_threads(threads: int | None) -> None:
    if threads is not None and not 1 <= threads <= 1024:
        raise UsageError(f"The number of threads must be from 1 to 1024, not {threads}.")


def core_count() -> int:
    """The cores that this process may use."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1
