"""Scratch storage, to which a job spills its data so that no process has to hold it all.

Only the job that wrote a value ever reads it, and the storage goes when the job does.
"""

from __future__ import annotations

import mmap
import os
import pickle
import secrets
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from xindaya.core.errors import InputError

Value = TypeVar("Value")
Handle = Callable[[], Value]
"""A function that loads a stored value. Its arrays may be mapped, so reading a part costs only that part."""

MOST_BYTES_IN_MEMORY = 64_000_000
_ALIGNMENT = 64


def in_memory(value: Value) -> Handle[Value]:
    """Return a picklable handle to a value that stays in memory."""
    return partial(_itself, value)


def _itself(value: Value) -> Value:
    return value


class Scratch:
    """Scratch storage for one process: memory at first, and then a nameless temporary file."""

    def __init__(self) -> None:
        self._room, self._lock = MOST_BYTES_IN_MEMORY, threading.Lock()
        self._file: IO[bytes] | None = None

    def keep(self, value: Value) -> Handle[Value]:
        """Store a value, and return the handle that loads it."""
        pieces = _pieces_of(value)
        with self._lock:
            self._room -= sum(map(len, pieces))
            if self._room >= 0:
                return in_memory(value)
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile()  # noqa: SIM115
                    weakref.finalize(self, _close, self._file)
                self._file.seek(0, os.SEEK_END)
                start = _pad(self._file, mmap.ALLOCATIONGRANULARITY)
                return partial(self._read, start, _write(self._file, pieces))
            except OSError as error:
                raise InputError(
                    f"A corpus this large is kept on disk, and {tempfile.gettempdir()} is full ({error}). "
                    "Set TMPDIR to a folder with more room."
                ) from error

    def _read(self, start: int, spans: list[tuple[int, int]]) -> Any:
        assert self._file
        # On Windows, mapping a file moves its position.
        with self._lock:
            return _read(self._file, start, spans)

    def clear(self) -> None:
        """Declare that nothing stored so far is needed again, so that its space may be freed."""


class ScratchFolder(Scratch):
    """Scratch storage in a hidden folder, which other machines may share.

    A copy of this object that is sent to a worker does not own the folder, and never removes it.
    """

    def __init__(self, parent: Path) -> None:
        self.folder = parent.resolve() / f".xindaya-{secrets.token_hex(4)}.shards"
        try:
            self.folder.mkdir()
        except OSError as error:
            message = f"Cannot write in {parent}: {error.strerror}. Work in another folder."
            raise InputError(message) from error
        self._remove = weakref.finalize(self, _remove, self.folder)

    def close(self) -> None:
        """Remove the folder and all that is in it."""
        self._remove()

    def __getstate__(self) -> dict[str, Path]:
        return {"folder": self.folder}

    def keep(self, value: Value) -> ScratchFile[Value]:
        """Store a value in a new file. Nobody learns its name until it is whole, so a task may run twice."""
        path = self.folder / secrets.token_hex(8)
        try:
            with path.open("xb") as stream:
                return ScratchFile(path, _write(stream, _pieces_of(value)))
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.folder)) from error

    def clear(self) -> None:
        for path in self.folder.iterdir():
            discard(path)

    @staticmethod
    def remove_leftovers(parent: Path) -> None:
        """Remove the folders of jobs that were killed. The caller must keep other jobs out of `parent`."""
        for folder in parent.glob(".xindaya-*.shards"):
            _remove(folder)


@dataclass(frozen=True)
class ScratchFile(Generic[Value]):
    """A handle to a value in a scratch folder: its file, and the byte range of each piece of its pickle."""

    path: Path
    spans: list[tuple[int, int]]

    def __call__(self) -> Value:
        with self.path.open("rb") as stream:
            return _read(stream, 0, self.spans)  # type: ignore[no-any-return]


def discard(path: Path) -> None:
    """Delete a scratch file if the system allows it."""
    # Windows keeps a file that is still mapped. It goes with its folder.
    with suppress(OSError):
        path.unlink()


def _remove(folder: Path) -> None:
    # A task that is still running may add a file during the first try.
    for _ in range(2):
        shutil.rmtree(folder, ignore_errors=True)


def _close(file: IO[bytes]) -> None:
    # On a full disk, closing tries the last write again.
    with suppress(OSError):
        file.close()


def _pieces_of(value: object) -> list[memoryview]:
    """Pickle a value. Return the pickle, and then its arrays as buffers, which are not copied."""
    arrays: list[pickle.PickleBuffer] = []
    head = pickle.dumps(value, 5, buffer_callback=arrays.append)
    return [memoryview(head), *(array.raw() for array in arrays)]


def _pad(stream: IO[bytes], multiple: int) -> int:
    stream.write(bytes(-stream.tell() % multiple))
    return stream.tell()


def _write(stream: IO[bytes], pieces: list[memoryview]) -> list[tuple[int, int]]:
    origin, spans = stream.tell(), []
    for piece in pieces:
        start = _pad(stream, _ALIGNMENT) - origin
        spans.append((start, start + stream.write(piece)))
    stream.flush()
    return spans


def _read(stream: IO[bytes], origin: int, spans: list[tuple[int, int]]) -> Any:
    # Compiled code takes read-only arrays for another type.
    view = memoryview(mmap.mmap(stream.fileno(), spans[-1][1], access=mmap.ACCESS_COPY, offset=origin))
    head, *arrays = (view[start:end] for start, end in spans)
    return pickle.loads(head, buffers=arrays)
