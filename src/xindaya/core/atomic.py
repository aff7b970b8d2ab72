"""Files and folders that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xindaya.core.errors import InputError

PARTIAL_FILES = ".xindaya-*.part"


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends well."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        # A device or a named pipe is written to, never replaced.
        with path.open("wb") as device:
            yield device
        return
    final = path.resolve()
    partial = final.with_name(PARTIAL_FILES.replace("*", secrets.token_hex(4)))
    try:
        stream = partial.open("xb")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    try:
        with stream:
            if final.exists():
                shutil.copymode(final, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Fill a hidden folder beside `path`, then swap it in. The caller keeps other writers away."""
    partial = path.with_name(f".{path.name}.part")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        remove_folder(path, replacement=partial)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def remove_folder(path: Path, *, replacement: Path | None = None) -> None:
    """Hide a folder in one step before deleting it, so that nobody finds half of it."""
    doomed = path.with_name(f".{path.name}.old")
    shutil.rmtree(doomed, ignore_errors=True)
    if path.is_symlink():
        path.unlink()
    elif path.exists():
        path.rename(doomed)
    if replacement:
        replacement.rename(path)
    if doomed.exists():
        shutil.rmtree(doomed)
