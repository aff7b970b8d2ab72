"""Write a user's outputs: checked before the work, whole or not at all, and never over a person's work.

A file is replaced unasked only if it is empty, or is as Xindaya last wrote it. That is checked before the
work and again just before the rename. If a person has changed the file in between, theirs stays, and the
result is saved beside it.
"""

import os
import stat
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import chain, count
from pathlib import Path
from typing import IO, NamedTuple

from xindaya.core import atomic, written
from xindaya.core.errors import InputError, UsageError
from xindaya.core.verification import sha256_of
from xindaya.formats.plain import File, is_compressed, name_of, status_of

_LITTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})


class ChangedError(InputError):
    """The error for an output that changed during the work, so that the result went under another name."""


class _Reservation(NamedTuple):
    places: frozenset[Path]
    changes: list[str]


_RESERVATION: ContextVar[_Reservation | None] = ContextVar("reservation", default=None)


def check_outputs(outputs: Iterable[File | None], inputs: Iterable[File] = (), *, overwrite: bool) -> None:
    """Refuse outputs that are inputs too, that cannot be written, or that hold a person's work."""
    files = [file for file in outputs if file is not None]
    check_apart(files, inputs)
    for path in _paths(files):
        if not _is_reserved(path):
            _check_writable(path)
            if not overwrite and not is_replaceable(path):
                raise InputError(
                    f"{path} exists, and holds something that Xindaya did not write there. "
                    "Choose another name, or give `overwrite=True` to replace it."
                )


@contextmanager
def reserved(
    outputs: Iterable[File | None],
    inputs: Iterable[File] = (),
    *,
    overwrite: bool,
    folder: Path | None = None,
) -> Iterator[None]:
    """Check the outputs now, for a block that will work for long before it writes them.

    Within the block they are not refused again, since that would throw the work away. One that changes is
    saved beside its place, and the error waits for the block's end, so that the others are still written.
    `folder` is an output folder that the caller has checked.
    """
    files = [file for file in outputs if file is not None]
    check_outputs(files, inputs, overwrite=overwrite)
    outer = _RESERVATION.get() or _Reservation(frozenset(), [])
    places = outer.places.union(map(_place, _paths([*files, folder] if folder else files)))
    is_outermost = _RESERVATION.get() is None
    token = _RESERVATION.set(_Reservation(places, outer.changes))
    try:
        yield
    finally:
        _RESERVATION.reset(token)
    if is_outermost and outer.changes:
        raise ChangedError(" ".join(outer.changes))


def check_apart(outputs: Sequence[File], inputs: Iterable[File]) -> None:
    """Refuse an output that is an input too, even with `overwrite`, and a file named for two outputs.

    An input may hold more than is written back: rejected pairs, notes, other languages.
    """
    read = identities(inputs) if outputs else set()
    for output in outputs:
        if identities([output]) & read:
            raise InputError(f"{name_of(output)} is the input too, and would be lost. Write to another file.")
    for place, times in Counter(map(_place, _paths(outputs))).items():
        if times > 1:
            raise UsageError(f"{place} is named for two outputs. Give each its own file.")


def identities(files: Iterable[File]) -> set[tuple[int, int]]:
    """Return the device and inode of each regular file, which are the same under all its names."""
    statuses = filter(None, map(status_of, files))
    return {(status.st_dev, status.st_ino) for status in statuses if stat.S_ISREG(status.st_mode)}


def is_replaceable(path: Path) -> bool:
    """Return whether writing to the path would lose nothing of a person's."""
    if (status := status_of(path)) is None:
        return True
    return stat.S_ISREG(status.st_mode) and (not status.st_size or written.is_as_written(path))


def is_stream(path: Path) -> bool:
    """Return whether the path is a device or a pipe, which is written to and never replaced."""
    # These lead to a regular file when the shell has redirected them to one.
    if path.as_posix() in ("/dev/stdout", "/dev/stderr") or path.parent.as_posix() == "/dev/fd":
        return True
    status = status_of(path)
    return status is not None and not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode)


class Outputs(ExitStack):
    """A group of files that appear when it closes, and only if all of them are whole."""

    def __init__(self, *, overwrite: bool) -> None:
        super().__init__()
        self._overwrite = overwrite
        self._partials: dict[Path, Path] = {}
        # The stack closes the streams, then delivers the files, and last removes any that are left.
        self._removals = self.enter_context(ExitStack())
        self.push(self._deliver)

    def open(self, file: File, *, compress: bool = True) -> IO[bytes]:
        """Return a stream for the file, which with `compress` is compressed if its name says so."""
        if not isinstance(file, str | os.PathLike):
            return file
        path = Path(file)
        check_outputs([path], overwrite=self._overwrite)
        stream: IO[bytes]
        if is_stream(path):
            stream = self.enter_context(path.open("ab"))
        else:
            partial = self._partials[path] = self._removals.enter_context(atomic.partial_name(path))
            stream = self.enter_context(atomic.open_partial(partial, path))
        if not (compress and is_compressed(path)):
            return stream
        from xopen import xopen

        return self.enter_context(xopen(stream, "wb", threads=0, format=path.suffix.lower()[1:]))

    def _deliver(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is not None or not self._partials:
            return
        paths, partials = list(self._partials), list(self._partials.values())
        for partial, path in zip(partials, paths, strict=True):
            atomic.require_partial(partial, path)
        hashes = list(map(sha256_of, partials))
        # Hashing may take seconds, so this check comes after it.
        changed = [path for path in paths if not self._overwrite and not is_replaceable(path)]
        # The two sides of a corpus are of no use apart, so all go aside if one must.
        places = _free_names(paths) if changed else paths
        with written.recording(dict(zip(places, hashes, strict=True))):
            for partial, place in zip(partials, places, strict=True):
                atomic.rename(partial, _place(place))
        if changed:
            _report_change(changed[0], places)


@contextmanager
def open_output(file: File, *, overwrite: bool) -> Iterator[IO[bytes]]:
    """Open one output, as `Outputs` does."""
    with Outputs(overwrite=overwrite) as outputs:
        yield outputs.open(file)


def check_output_folder(folder: Path, what: str, own: Collection[str], *, overwrite: bool) -> None:
    """Refuse a folder for `what`, such as "an aligner", unless it is new or empty.

    With `overwrite`, it may hold the files that are named in `own`. It is replaced whole, so one that holds
    anything else is always refused.
    """
    place = _place(folder)
    check_folder_writable(place.parent, folder)
    if not place.exists():
        return
    if not place.is_dir():
        raise InputError(f"{folder} exists, and holds something other than {what}. Name a new folder.")
    held = [path for path in place.iterdir() if path.name not in _LITTER]
    if others := sorted(path.name for path in held if path.name not in own or not path.is_file()):
        raise InputError(
            f"{folder} exists, and holds something other than {what}: {others[0]}, which even "
            "`overwrite=True` does not replace. Name a new folder."
        )
    if place == Path.cwd():
        raise InputError("The current folder cannot be replaced. Name a new folder inside it.")
    if held and not overwrite:
        raise InputError(f"{folder} holds {what} already. Give `overwrite=True`, or name a new folder.")


@contextmanager
def open_output_folder(folder: Path, what: str, own: Collection[str], *, overwrite: bool) -> Iterator[Path]:
    """Give a hidden folder to fill, which then takes the place of one that `check_output_folder` passes."""
    if not _is_reserved(folder):
        check_output_folder(folder, what, own, overwrite=overwrite)
    with atomic.partial_folder(_place(folder)) as partial:
        yield partial
        try:
            check_output_folder(folder, what, own, overwrite=overwrite)
            place = folder
        except InputError:
            (place,) = _free_names([folder])
        atomic.remove_folder(_place(place), replacement=partial)
    if place != folder:
        _report_change(folder, [place])


def check_folder_writable(folder: Path, output: Path) -> None:
    """Refuse `output` unless files can be made in `folder`, or in the nearest folder above it that exists."""
    place = _place(folder)
    try:
        # Permissions tell nothing of read-only disks or network shares, so it is tried.
        tempfile.TemporaryFile(dir=next(filter(status_of, [place, *place.parents]), place)).close()
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}. Choose another place.") from error


def _paths(files: Iterable[File]) -> list[Path]:
    """Return those of the files that are to be replaced, and so are neither streams nor devices."""
    paths = (Path(file) for file in files if isinstance(file, str | os.PathLike))
    return [path for path in paths if not is_stream(path)]


def _place(path: Path) -> Path:
    """Follow links, so that they stay links. Unlike `Path.resolve`, this does not raise on a loop of them."""
    return Path(os.path.realpath(path))


def _is_reserved(path: Path) -> bool:
    reservation = _RESERVATION.get()
    return reservation is not None and _place(path) in reservation.places


def _check_writable(path: Path) -> None:
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise InputError(f"Cannot write {path}: it is a folder. Name a file to write.")
    except FileNotFoundError:
        if not _place(path).parent.is_dir():
            raise InputError(f"Cannot write {path}. Name a file, in a folder that exists.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    check_folder_writable(_place(path).parent, path)


def with_infix(path: Path, infix: str) -> Path:
    """Return a path with a word before the suffixes that tell its format: `a.dev.tsv.gz` for `a.tsv.gz`."""
    suffixes = "".join(path.suffixes[-2 if is_compressed(path) else -1 :])
    return path.with_name(f"{path.name.removesuffix(suffixes)}.{infix}{suffixes}")


def _free_names(paths: Sequence[Path]) -> list[Path]:
    """Return names that keep the formats: `a.new.tsv.gz` for `a.tsv.gz`, or if that is taken, `a.new2...`."""
    marks = chain(["new"], (f"new{number}" for number in count(2)))
    choices = ([with_infix(path, mark) for path in paths] for mark in marks)
    return next(names for names in choices if not any(map(os.path.lexists, names)))


def _report_change(path: Path, places: Sequence[Path]) -> None:
    message = (
        f"{path} changed during the work, so it stays as it is, and the result is in "
        f"{' and '.join(map(str, places))}. Merge them, or give `overwrite=True` next time."
    )
    if (reservation := _RESERVATION.get()) is None or not _is_reserved(path):
        raise ChangedError(message)
    reservation.changes.append(message)
