"""Check a large file against its checksum once, and again only after it has changed.

What was verified is noted in the user's cache, since the file's own folder may be read-only, and a note there
would be copied along with a damaged file.
"""

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xindaya.core.errors import UsageError
from xindaya.core.home import cache_folder
from xindaya.core.progress import track

ALWAYS_CHECKED_BYTES = 4_000_000
"""Hashing a file of this size takes a few milliseconds, so no note is kept of it."""

# A failing disk changes no date, and FAT has none that a program cannot set back.
_SECONDS_TRUSTED = 7 * 24 * 3600
_BYTES_AT_ONCE = 1 << 20
# A file system's clock moves in ticks, and a second write within one tick leaves the same dates.
_FINE_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000


class _State(NamedTuple):
    """The facts that differ between two copies of a file, and before and after a write to it."""

    device: int
    inode: int
    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, stream: BinaryIO) -> "_State":
        status = os.fstat(stream.fileno())
        return cls(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, _changed_ns(stream))

    def is_settled(self) -> bool:
        """Return whether any write from now on would show in the dates."""
        tick = _FINE_TICK_NS if self.changed_ns % 10**9 else _COARSE_TICK_NS
        return abs(time.time_ns() - self.changed_ns) > tick


def sha256_of(path: Path) -> bytes:
    """Read a file through, and return its SHA-256 digest."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def verified_checksum(path: Path) -> str | None:
    """Return the checksum that a file was found to have, if it has not changed since."""
    with suppress(OSError, ValueError, UsageError), path.open("rb") as stream:
        state = _State.of(stream)
        if state.size > ALWAYS_CHECKED_BYTES and not _is_expired(note := _note_of(path)):
            noted, _, checksum = note.read_text(encoding="utf-8").partition("\n")
            return checksum if noted == repr(state) else None
    return None


def verify(path: Path, expected: str, checksum: Callable[[Iterable[bytes]], str], start: int = 0) -> bool:
    """Read a file from `start` to its end, and return whether its checksum is the expected one."""
    with path.open("rb") as stream:
        state = _State.of(stream)
        is_worth_noting = state.size > ALWAYS_CHECKED_BYTES and state.is_settled()
        stream.seek(start)
        with track(f"Verifying {path.name}", state.size - start, "B") as advance:
            is_intact = checksum(_blocks(stream, advance)) == expected
    if state.size > ALWAYS_CHECKED_BYTES:
        # Without a cache that can be written, the file is simply verified each time.
        with suppress(OSError, UsageError):
            note = _note_of(path)
            note.unlink(missing_ok=True)
            if is_intact and is_worth_noting:
                _write_note(note, f"{state!r}\n{expected}")
    return is_intact


def _blocks(stream: BinaryIO, advance: Callable[[float], object]) -> Iterator[bytes]:
    while block := stream.read(_BYTES_AT_ONCE):
        yield block
        advance(len(block))


def _note_of(path: Path) -> Path:
    return cache_folder() / "verified" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def _is_expired(note: Path) -> bool:
    return abs(time.time() - note.stat().st_mtime) > _SECONDS_TRUSTED


def _write_note(note: Path, text: str) -> None:
    """Write one note, and delete those that have expired."""
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(text, encoding="utf-8")
    for other in filter(_is_expired, note.parent.iterdir()):
        other.unlink(missing_ok=True)


def _changed_ns(stream: BinaryIO) -> int:
    """Return the time of a file's last change, which setting its date back does not undo."""
    if sys.platform == "win32":
        # There, st_ctime is the time of creation. The change time is the fourth field of FILE_BASIC_INFO.
        import ctypes
        import msvcrt

        handle, info = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno())), (ctypes.c_int64 * 5)()
        file_basic_info, ns_from_1601_to_1970 = 0, 11_644_473_600 * 10**9
        kernel = ctypes.windll.kernel32
        if kernel.GetFileInformationByHandleEx(handle, file_basic_info, info, ctypes.sizeof(info)):
            return 100 * int(info[3]) - ns_from_1601_to_1970
    return os.fstat(stream.fileno()).st_ctime_ns
