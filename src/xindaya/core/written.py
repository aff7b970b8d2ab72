"""The record of the outputs that Xindaya has written, by which it tells them from a person's work.

It is a cache of hashes in SQLite, which serves several processes at once. If it is lost, damaged or cannot be
written, the only effect is that an existing output needs `overwrite=True`.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from xindaya.core.errors import UsageError
from xindaya.core.home import home
from xindaya.core.progress import log
from xindaya.core.verification import sha256_of

RECORD_FILE = "written-1.sqlite"
"""The name holds the version of the layout, so that releases with different layouts can share a home."""
MOST_WRITES = 200_000
"""The record holds this many of the latest writes, in about 40 MB."""
_TABLE = "CREATE TABLE IF NOT EXISTS outputs (path BLOB, sha256 BLOB, UNIQUE (path, sha256))"
_UNAVAILABLE = (sqlite3.Error, OSError, UsageError)
_Result = TypeVar("_Result")


def is_as_written(path: Path) -> bool:
    """Return whether the file holds exactly what Xindaya last wrote at this path."""

    def hashes(database: sqlite3.Connection) -> list[tuple[bytes]]:
        return database.execute("SELECT sha256 FROM outputs WHERE path = ?", [_key(path)]).fetchall()

    try:
        recorded = _transact(hashes) if (home() / RECORD_FILE).exists() else []
        return bool(recorded) and (sha256_of(path),) in recorded
    except _UNAVAILABLE:
        return False


@contextmanager
def recording(hashes: Mapping[Path, bytes]) -> Iterator[None]:
    """Record that the block puts files with these hashes at these paths.

    Until the block ends, both the old hash and the new one are on record, so a kill cannot leave an output
    that looks like a person's.
    """
    rows = [(_key(path), sha256) for path, sha256 in hashes.items()]

    def add(database: sqlite3.Connection) -> None:
        database.executemany("REPLACE INTO outputs VALUES (?, ?)", rows)
        database.execute("DELETE FROM outputs WHERE rowid <= last_insert_rowid() - ?", [MOST_WRITES])

    def forget_older(database: sqlite3.Connection) -> None:
        database.executemany("DELETE FROM outputs WHERE path = ? AND sha256 != ?", rows)

    _update(add)
    yield
    _update(forget_older)


def _update(change: Callable[[sqlite3.Connection], None]) -> None:
    try:
        home().mkdir(parents=True, exist_ok=True)
        _transact(change)
    except _UNAVAILABLE as error:
        _warn_once(str(error).rstrip("."))


@cache
def _warn_once(cause: str) -> None:
    log.warning(
        "The record of outputs cannot be kept (%s), so writing this one again will need `overwrite=True`. "
        "Set XINDAYA_HOME to a folder that you can write in.",
        cause,
    )


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Return whether an error says that the file is corrupt, or is no database at all."""
    return error.sqlite_errorname.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))


def _transact(work: Callable[[sqlite3.Connection], _Result]) -> _Result:
    """Do the work in one transaction. A damaged record is started afresh."""
    file = home() / RECORD_FILE

    def attempt() -> _Result:
        with closing(sqlite3.connect(file)) as database, database:
            # Waiting for the disk would slow a folder of small files, to protect what is safe to lose.
            database.execute("PRAGMA synchronous = OFF")
            database.execute(_TABLE)
            return work(database)

    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    with suppress(FileNotFoundError):
        file.unlink()
    return attempt()


def _key(path: Path) -> bytes:
    """Return the same bytes for every spelling of a path. A file's name need not be valid Unicode."""
    return os.fsencode(os.path.normcase(os.path.realpath(path)))
