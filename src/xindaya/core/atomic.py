"""Write files and folders atomically, so that they appear whole or not at all."""

import gc
import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from xindaya.core.errors import InputError

PARTIAL_FILES = ".xindaya-*.part"
_SECONDS_BETWEEN_TRIES = (0, 0.1, 0.2, 0.4, 0.8)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends well.

    This is for Xindaya's own files. One that a user names is written by `formats.outputs`.
    """
    with partial_name(path) as partial:
        with open_partial(partial, path) as stream:
            yield stream
        require_partial(partial, path)
        rename(partial, path.resolve())


@contextmanager
def partial_name(path: Path) -> Iterator[Path]:
    """Give a hidden name beside `path`, and at the end remove any file that still has it."""
    final = path.resolve()
    prefix, suffix = PARTIAL_FILES.replace("*", f"{zlib.crc32(os.fsencode(final.name)):08x}-*").split("*")
    for leftover in _leftovers(final.parent):
        if leftover.name.startswith(prefix):
            _discard(leftover)
    partial = final.with_name(prefix + secrets.token_hex(4) + suffix)
    try:
        yield partial
    finally:
        _discard(partial)


@contextmanager
def open_partial(partial: Path, path: Path) -> Iterator[BinaryIO]:
    """Create the file that is to replace `path`, with its permissions, and sync it at the end."""
    try:
        stream = partial.open("xb")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    with stream:
        if path.exists():
            shutil.copymode(path, partial)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def require_partial(partial: Path, path: Path) -> None:
    """Raise if a later process has taken the partial file for a leftover, and removed it."""
    if not partial.exists():
        raise InputError(f"Another process has begun to write {path}. Give each its own file.")


@lru_cache(maxsize=1000)
def _leftovers(folder: Path) -> list[Path]:
    """List the partial files of killed processes. A folder is listed once, however much is written in it."""
    return list(folder.glob(PARTIAL_FILES))


def _discard(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Fill a hidden folder beside `path`, then swap it in. The caller keeps other writers away."""
    with partial_folder(path) as partial:
        yield partial
        remove_folder(path, replacement=partial)


@contextmanager
def partial_folder(path: Path) -> Iterator[Path]:
    """Make a hidden folder beside `path`, and at the end remove it if it is still there."""
    partial = _hidden(path, "part")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def remove_folder(path: Path, *, replacement: Path | None = None) -> None:
    """Hide a folder in one step before deleting it, so that nobody finds half of it."""
    old = _hidden(path, "old")
    if replacement:
        _sync(replacement)
    if path.is_symlink():
        path.unlink()
    if is_moved := path.exists():
        shutil.rmtree(old, ignore_errors=True)
    try:
        if is_moved:
            rename(path, old)
        if replacement:
            rename(replacement, path)
    finally:
        # Not every system can swap two folders, so Ctrl-C or a refusal may come between the renames.
        if replacement and is_moved and old.exists() and not path.exists():
            old.rename(path)
    shutil.rmtree(old, ignore_errors=True)


def _hidden(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")


def _sync(folder: Path) -> None:
    """Flush a folder's files to disk, or a power cut could leave empty ones where the old ones were."""
    for file in filter(Path.is_file, folder.iterdir()):
        with suppress(PermissionError), file.open("r+b") as stream:
            os.fsync(stream.fileno())


def rename(origin: Path, destination: Path) -> None:
    """Rename a file or a folder, and try again for a while if that is refused.

    Windows refuses while a file is open or mapped: by a virus scanner, or by our uncollected garbage.
    """
    for seconds in _SECONDS_BETWEEN_TRIES:
        time.sleep(seconds)
        with suppress(PermissionError):
            origin.replace(destination)
            return
        gc.collect()
    shown = origin if destination.name.endswith(".old") else destination
    raise InputError(f"{shown} is in use or protected. Close the program that has it open, and try again.")
