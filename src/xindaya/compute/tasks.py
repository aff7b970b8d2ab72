"""The functions that a cluster's worker runs.

Dask sees only bytes and `pickle.loads`. So the scheduler needs no Xindaya, and a worker with none, or with
another version, fails with an error of its own before it reads anything that it might misread.
"""

import os
import pickle
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from xindaya.compute.scratch import ScratchFile, ScratchFolder
from xindaya.core.version import VERSION

_MOST_JOBS = 4
_functions: dict[Path, tuple[Path, Callable[[Any], Any]]] = {}
"""For each job's folder, its latest function with that function's file."""
_lock = threading.Lock()


class UnfitWorkerError(Exception):
    """A worker has the wrong version or cannot see a file. The client puts its name before the message."""


def packed(function: Callable[..., object], *arguments: object) -> bytes:
    """Return bytes that make a call when they are unpickled, and so give its result as a pickle."""
    return pickle.dumps(_Call(pickle.dumps(partial(function, *arguments), 5)), 5)


class _Call:
    def __init__(self, call: bytes) -> None:
        self._call = call

    def __reduce__(self) -> tuple[Any, ...]:
        return perform, (VERSION, self._call)


def perform(version: str, call: bytes) -> bytes:
    """Make a pickled call, if this worker has the client's version, and return its result as a pickle.

    Every version must keep this function's name and parameters, and UnfitWorkerError.
    """
    if version != VERSION:
        raise UnfitWorkerError(
            f"has Xindaya {VERSION}, and this machine has {version}. Install the same version on all of them."
        )
    return pickle.dumps(pickle.loads(call)(), 5)


def apply(stored: ScratchFile[Callable[[Any], Any]], chunk: object) -> Any:
    """Call a job's function on a chunk. The function is read from scratch storage once for each worker."""
    job = stored.path.parent
    with _lock:
        if job not in _functions or _functions[job][0] != stored.path:
            _functions.pop(job, None)
            _require(job)
            _functions[job] = stored.path, stored()
            # A client that was killed never says that its job is over.
            if len(_functions) > _MOST_JOBS:
                del _functions[next(iter(_functions))]
        function = _functions[job][1]
    return function(chunk)


def forget(job: Path) -> None:
    """Free the function of a job that has ended."""
    _functions.pop(job, None)


def check_scratch(scratch: ScratchFolder) -> None:
    """Check that this worker can read and write a job's scratch folder."""
    _require(scratch.folder)
    try:
        scratch.keep(None)
    except OSError as error:
        raise UnfitWorkerError(
            f"cannot write in {scratch.folder.parent}: {error.strerror}. Run it as the same user."
        ) from error


def _require(job: Path) -> None:
    if not os.access(job, os.R_OK):
        raise UnfitWorkerError(
            f"cannot see {job.parent}. Work in a folder that every machine has at the same path."
        )
