"""A project's store, `.xindaya/project.sqlite`: every translation that its sentences have had.

It stays out of git, so no update may depend on it. It also saves work: a file that has not changed since
the last run is not parsed again.
"""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, check_version
from xindaya.core.progress import log
from xindaya.project.own_files import STORE_FOLDER
from xindaya.project.update import Change, ReviewItem, Sentence

FORMAT_VERSION = 1
STORE_FILE = "project.sqlite"

_TABLES = f"""
BEGIN;
CREATE TABLE sentences (
    language TEXT, file TEXT, key TEXT, source TEXT, target TEXT, state TEXT, author TEXT, seen INTEGER
);
CREATE INDEX sentences_by_key ON sentences (language, file, key);
CREATE TABLE files (
    language TEXT, file TEXT, source TEXT, target TEXT, record TEXT, report TEXT, copy BLOB,
    PRIMARY KEY (language, file)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_ADD_SENTENCE = """
INSERT INTO sentences SELECT * FROM (SELECT ? AS l, ? AS f, ? AS k, ? AS s, ? AS t, ? AS st, ? AS a, ?)
WHERE NOT EXISTS (
    SELECT 1 FROM sentences
    WHERE (language, file, key, source, target, state, author) = (l, f, k, s, t, st, a)
)
"""


class Digests(NamedTuple):
    """Hashes of all that an update reads. While they stay the same, there is nothing to do."""

    source: str
    target: str
    """It also covers the pair's settings, and Xindaya's version."""
    record: str


class LastRun(NamedTuple):
    """How the last run left a source in one language. The history has all of that record's sentences."""

    digests: Digests
    counts: Counter[Change]
    to_review: list[ReviewItem]


class ProjectStore:
    """An open store. What is saved becomes permanent at `commit`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def last_run(self, language: str, file: str) -> LastRun | None:
        """Return how the last run left a source's target, if there was one."""
        query = "SELECT source, target, record, report FROM files WHERE language = ? AND file = ?"
        if not (row := self._database.execute(query, (language, _storable(file))).fetchone()):
            return None
        kept, items = json.loads(row[3])
        return LastRun(Digests(*row[:3]), Counter({"kept": kept}), [ReviewItem(*item) for item in items])

    def last_target(self, language: str, file: str) -> bytes | None:
        """Return a source's target as the last run left it, if it held a person's work."""
        query = "SELECT copy FROM files WHERE language = ? AND file = ?"
        row = self._database.execute(query, (language, _storable(file))).fetchone()
        return bytes(row[0]) if row and row[0] else None

    def save_run(self, language: str, file: str, run: LastRun, target: bytes | None) -> None:
        """Save how a run has left a source's target. All of its units count as kept by the next."""
        report = json.dumps([run.counts.total() - run.counts["removed"], run.to_review])
        row = (language, _storable(file), *run.digests, report, target)
        self._database.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def save_sentences(self, language: str, file: str, sentences: Iterable[Sentence]) -> None:
        """Add to the history each translation and state that it lacks."""
        now, name = int(time.time()), _storable(file)
        rows = (
            (
                language,
                name,
                _storable(key),
                _storable(source),
                _storable(target),
                str(state),
                str(author),
                now,
            )
            for key, source, target, state, author in sentences
        )
        self._database.executemany(_ADD_SENTENCE, rows)

    def commit(self) -> None:
        """Make permanent what was saved."""
        self._database.commit()


@contextmanager
def open_store(folder: Path, *, is_read_only: bool = False) -> Iterator[ProjectStore]:
    """Open the store of a project's folder, and make it if there is none. A read-only one is never made."""
    path, shown = folder / STORE_FOLDER / STORE_FILE, f"{STORE_FOLDER}/{STORE_FILE}"
    if is_read_only:
        address = f"{path.absolute().as_uri()}?mode=ro&immutable=1" if path.is_file() else ":memory:"
    else:
        address = path.absolute().as_uri()
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            # Someone else's project may come with a store, whose views and triggers must call nothing.
            database.execute("PRAGMA trusted_schema = OFF")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            check_version(shown, version, FORMAT_VERSION, InputError)
            if not version:
                database.executescript(_TABLES)
            yield ProjectStore(database)
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{shown} cannot be used ({error}). If it is damaged, delete it: only the history is lost."
        ) from error


@contextmanager
def exclusive_run(folder: Path) -> Iterator[None]:
    """Make the store's folder, and keep every other run out of the project until the block ends."""
    import filelock

    own = folder / STORE_FOLDER
    own.mkdir(exist_ok=True)
    if not (own / ".gitignore").exists():
        (own / ".gitignore").write_bytes(b"*\n")
    lock = filelock.FileLock(own / "run.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        log.warning("Another run has locked this project. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _storable(text: str) -> str:
    """Escape half of a surrogate pair, which JSON and file names may hold, and SQLite would refuse."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
