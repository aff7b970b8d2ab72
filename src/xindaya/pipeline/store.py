"""The store, which keeps finished machine translations so that an interrupted run can resume.

A resumed run is the same run again, in which the store has the answers. A translation is kept under a hash of
its sentence, with constraints and context, and of the job's signature, so nothing stale can be found.
"""

import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Protocol

from xindaya.core.engine import Options
from xindaya.core.progress import log
from xindaya.core.types import (
    AttentionMap,
    Fault,
    Segment,
    Span,
    Step,
    Translation,
    links_as_offsets,
    links_from_offsets,
)
from xindaya.formats.outputs import is_stream
from xindaya.formats.plain import File
from xindaya.pipeline.job import Job

FORMAT_VERSION = 1
"""It is a part of each key. The store is a cache, so rows of another version are simply not found."""
_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;  -- Keeps a second run out, and lets WAL work on a network share.
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;  -- A kill loses nothing. What a power cut damages fails its checksum.
    CREATE TABLE IF NOT EXISTS translations (key INTEGER PRIMARY KEY, checksum INTEGER, json BLOB);
"""


class Store(Protocol):
    """Keeps machine translations from one run for the next. It is safe across threads."""

    def get(self, job: Job, sentences: Sequence[Segment], stage: str = "") -> Mapping[Segment, Translation]:
        """Return what an earlier run saved for any of these sentences, under the same signature and stage."""

    def put(self, job: Job, translations: Mapping[Segment, Translation], stage: str = "") -> None:
        """Save translations, so that they outlast a kill of this process."""


class SavingEngine:
    """A job's engine, which saves each batch in a store, and does not translate what is saved there."""

    def __init__(self, job: Job, store: Store) -> None:
        self._job, self._store = job, store
        self.info, self.score = job.engine.info, job.engine.score

    def translate(self, segments: Sequence[Segment], options: Options) -> Sequence[Translation]:
        """Translate one batch. Its output is unchecked, so it is saved apart from finished sentences."""
        job = replace(self._job, options=options)
        known = {**self._store.get(job, segments, "engine")}
        if missing := [segment for segment in segments if segment not in known]:
            outputs = job.engine.translate(missing, options)
            if len(outputs) != len(missing):
                return outputs
            self._store.put(job, new := dict(zip(missing, outputs, strict=True)), "engine")
            known |= new
        return [known[segment] for segment in segments]


class FileStore:
    """A store in an SQLite file, which only its owner can read. If it fails, the run goes on unsaved."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._has_failed = self._has_resumed = False
        self._is_from_earlier = os.path.lexists(path)
        self.is_still_needed = False
        """Set to keep the file although the run has ended, as when some files of a folder failed."""

    def get(self, job: Job, sentences: Sequence[Segment], stage: str = "") -> Mapping[Segment, Translation]:
        found = {}
        with self._lock, self._surviving():
            if self._is_from_earlier and (database := self._open()):
                for sentence, key in zip(sentences, _keys(job, sentences, stage), strict=True):
                    query = "SELECT checksum, json FROM translations WHERE key = ?"
                    row = database.execute(query, [_row_of(key)]).fetchone()
                    if row and isinstance(row[1], bytes) and row[0] == zlib.crc32(key + row[1]):
                        found[sentence] = _translation(json.loads(row[1]))
            if found and not self._has_resumed:
                self._has_resumed = True
                log.info("Resuming, with the translations that were saved in %s.", self._path)
        return found

    def put(self, job: Job, translations: Mapping[Segment, Translation], stage: str = "") -> None:
        values = (_ENCODER.encode(_fields(one)).encode() for one in translations.values())
        keys = _keys(job, list(translations), stage)
        rows = [
            (_row_of(key), zlib.crc32(key + value), value) for key, value in zip(keys, values, strict=True)
        ]
        with self._lock, self._surviving():
            if database := self._open():
                with database:
                    database.executemany("REPLACE INTO translations VALUES (?, ?, ?)", rows)

    def close(self, *, remove: bool) -> None:
        """Close the file. It is removed only on request, and never while another run has it."""
        with self._lock, self._surviving():
            if remove and self._is_from_earlier:
                self._open()
            self._has_failed = True
            if self._database:
                self._database.close()
                if remove:
                    self._path.unlink(missing_ok=True)

    def _open(self) -> sqlite3.Connection | None:
        if self._database is None and not self._has_failed:
            try:
                self._database = _connect(self._path)
            except sqlite3.DatabaseError as error:
                if not error.sqlite_errorname.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                    raise
                self._path.unlink()
                self._database = _connect(self._path)
        return None if self._has_failed else self._database

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            if not self._has_failed:
                log.warning("%s cannot be used (%s), so this run could not be resumed.", self._path, error)
            self._has_failed = True


@contextmanager
def store_beside(output: File) -> Iterator[FileStore | None]:
    """Open the store for an output file or folder, and remove it if the block ends well.

    Output to a stream has no place beside it, and gets None.
    """
    if not isinstance(output, str | os.PathLike) or is_stream(Path(output)):
        yield None
        return
    output = Path(os.path.realpath(output))
    folder = output if output.is_dir() and not os.access(output.parent, os.W_OK) else output.parent
    # A name that is cut may be shared with another output's, which does no harm.
    store = FileStore(folder / f".{output.name[:56]}.resume")
    try:
        yield store
    except BaseException:
        store.close(remove=False)
        raise
    store.close(remove=not store.is_still_needed)


def _connect(path: Path) -> sqlite3.Connection:
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    # In a shared folder, someone else's file or link could take the user's text, or give false translations.
    if path.is_symlink() or (hasattr(os, "geteuid") and os.geteuid() not in (0, path.stat().st_uid)):
        raise PermissionError("it is not your own file")
    database = sqlite3.connect(path, timeout=0, check_same_thread=False)
    try:
        database.executescript(_SETUP)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _keys(job: Job, sentences: Sequence[Segment], stage: str) -> Iterator[bytes]:
    salt = blake2b(f"{FORMAT_VERSION} {stage} {job.signature}".encode(), digest_size=16).digest()
    for one in sentences:
        text = repr((one.text, one.constraints, one.context))
        yield blake2b(text.encode(), digest_size=16, salt=salt).digest()


def _row_of(key: bytes) -> int:
    """Return the first half of a key as a row's number. The checksum covers the whole key."""
    return int.from_bytes(key[:8], signed=True)


def _fields(one: Translation) -> list[Any]:
    """Return what an engine's translation holds, as a list. Marks and matches are added after this stage."""
    links, others = links_as_offsets(one.links), list(map(_fields, one.alternatives))
    return [one.text, one.score, links, others, one.warnings, one.steps, one.attention]


def _plain(value: Any) -> object:
    if is_dataclass(value):
        return [getattr(value, name) for name in value.__dataclass_fields__]
    # What is left is a number of NumPy's, or some other kind of mapping.
    return dict(value) if isinstance(value, Mapping) else value.item()


# JSON, and not a pickle, since opening a saved run must never run code.
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_plain)


def _translation(fields: list[Any]) -> Translation:
    text, score, links, alternatives, warnings, steps, attention = fields
    return Translation(
        text,
        score=score,
        links=links_from_offsets(links),
        alternatives=tuple(map(_translation, alternatives)),
        warnings=tuple(Fault(kind, message, Span(*source)) for kind, message, source in warnings),
        steps=tuple(map(_step, steps)),
        attention=tuple(
            AttentionMap(label, tuple(rows), tuple(columns), tuple(map(tuple, weights)))
            for label, rows, columns, weights in attention
        ),
    )


def _step(fields: list[Any]) -> Step:
    kind, source, target, label, scores, runners_up, children = fields
    others = tuple(map(_step, runners_up)), tuple(map(_step, children))
    return Step(kind, Span(*source), Span(*target), label, scores, *others)
