"""The model store: the folder of installed models, and the locks that guard it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.home import home
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.core.progress import log
from xindaya.core.threads import STOP, Stopped

# Windows drops a final dot, and keeps these names for devices.
_NAME = re.compile(r"(?i)(?!(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?:\.|\Z))\w[\w.+-]{0,199}(?<!\.)")
_SECONDS_BETWEEN_CHECKS = 0.2


def is_valid_name(name: str) -> bool:
    """Return whether a name can be a model's folder on every system."""
    return bool(_NAME.fullmatch(name))


def folder_of(name: str) -> Path:
    """Return where the model of a name is, or would be, installed."""
    if not is_valid_name(name):
        raise UsageError(
            f"{name!r} cannot name a model. Use letters, digits and . _ + - only, "
            "in a `name=` that Windows allows too."
        )
    return home() / "models" / name


def downloads_of(name: str) -> Path:
    """Return where a model's files are while they are fetched."""
    return home() / "downloads" / folder_of(name).name


def downloaded_bytes(name: str) -> int:
    """Return how much of an unfinished download is here. Its files may be moved while they are counted."""
    total = 0
    for folder, _, files in os.walk(downloads_of(name)):
        for file in files:
            with suppress(OSError):
                total += Path(folder, file).stat().st_size
    return total


def holds(folder: Path) -> bool:
    """Return whether a folder is one of the store's."""
    return folder.parent == home() / "models"


def is_installed(name: str) -> bool:
    """Return whether the store has a model of this name."""
    return is_valid_name(name) and folder_of(name).is_dir()


def installed_names() -> list[str]:
    """Return the names of the installed models, sorted."""
    return sorted(path.name for path in home().glob("models/*") if is_installed(path.name))


def read(name: str) -> Manifest:
    """Return an installed model's manifest, named after its folder, which may have been copied in by hand."""
    return replace(Manifest.read(folder_of(name)), name=name)


def installed() -> Iterator[Manifest]:
    """Yield each installed model's manifest. A damaged one is skipped with a warning."""
    for name in installed_names():
        try:
            yield read(name)
        except ModelError as error:
            log.warning("%s", error)


def is_model_folder(path: Path) -> bool:
    """Return whether a folder has a Xindaya manifest."""
    return (path / MANIFEST_FILE).is_file()


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep other processes from changing this model. The lock dies with its process."""
    import filelock

    path = home() / "locks" / f"{folder_of(name).name}.lock"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(path)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            log.info("Waiting for another process that is installing %s.", name)
            while not lock.is_locked:
                if (stop := STOP.get()) and stop.is_set():
                    raise Stopped from None
                with suppress(filelock.Timeout):
                    lock.acquire(timeout=_SECONDS_BETWEEN_CHECKS)
    except OSError as error:
        raise ModelError(
            f"The model store {home()} cannot be written: {error.strerror}. Move it with XINDAYA_HOME."
        ) from error
    try:
        yield
    finally:
        lock.release()
