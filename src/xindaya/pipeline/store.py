"""The store, which keeps finished machine translations so that an interrupted run can resume.

A resumed run is the same run again, in which the store has the answers. A translation is kept under a hash of
its sentence, with constraints and context, and of the job's signature, so nothing stale can be found.

Work is saved at three sizes: each batch of the engine, so that little is lost; each checked sentence; and for
a fast engine each window of units, which would take a good part of the run to split and join again.
"""

import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Protocol

from xindaya.core.engine import Options
from xindaya.core.progress import log
from xindaya.core.serialization import (
    ENCODER,
    result_as_list,
    result_from,
    translation_as_list,
    translation_from,
)
from xindaya.core.types import Segment, Translation
from xindaya.core.units import TextUnit, TranslatedUnit
from xindaya.core.written import is_damage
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

    def get_window(self, job: Job, units: Sequence[TextUnit]) -> list[TranslatedUnit] | None:
        """Return the results that an earlier run saved for just these units, with the same resources."""

    def put_window(self, job: Job, results: Sequence[TranslatedUnit]) -> None:
        """Save the results of a window."""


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
        self.has_saved = False
        self.is_still_needed = False
        """Set to keep the file although the run has ended, as when some files of a folder failed."""

    def get(self, job: Job, sentences: Sequence[Segment], stage: str = "") -> Mapping[Segment, Translation]:
        values = self._read(_keys(job, stage, map(_content, sentences)))
        return {one: translation_from(value) for one, value in zip(sentences, values, strict=False) if value}

    def put(self, job: Job, translations: Mapping[Segment, Translation], stage: str = "") -> None:
        self._write(
            _keys(job, stage, map(_content, translations)), map(translation_as_list, translations.values())
        )

    def get_window(self, job: Job, units: Sequence[TextUnit]) -> list[TranslatedUnit] | None:
        for value in filter(None, self._read(_window_keys(job, units))):
            return [result_from(fields, unit) for fields, unit in zip(value, units, strict=True)]
        return None

    def put_window(self, job: Job, results: Sequence[TranslatedUnit]) -> None:
        self._write(_window_keys(job, [one.unit for one in results]), [list(map(result_as_list, results))])

    def _read(self, keys: Iterable[bytes]) -> list[Any]:
        """Return the value of each key, or None. If the file is new or fails, the list ends early."""
        values = []
        with self._lock, self._surviving():
            if self._is_from_earlier and (database := self._open()):
                for key in keys:
                    query = "SELECT checksum, json FROM translations WHERE key = ?"
                    checksum, data = database.execute(query, [_row_of(key)]).fetchone() or (None, b"")
                    is_intact = isinstance(data, bytes) and checksum == zlib.crc32(key + data)
                    values.append(json.loads(data) if is_intact else None)
            if any(values) and not self._has_resumed:
                self._has_resumed = True
                log.info("Resuming, with the translations that were saved in %s.", self._path)
        return values

    def _write(self, keys: Iterable[bytes], values: Iterable[object]) -> None:
        pairs = zip(keys, (ENCODER.encode(value).encode() for value in values), strict=True)
        rows = [(_row_of(key), zlib.crc32(key + data), data) for key, data in pairs]
        with self._lock, self._surviving():
            if database := self._open():
                with database:
                    database.executemany("REPLACE INTO translations VALUES (?, ?, ?)", rows)
                self.has_saved = True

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
                if not is_damage(error):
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
    except BaseException as error:
        store.close(remove=False)
        if isinstance(error, KeyboardInterrupt) and store.has_saved:
            log.info("Stopped. What was finished is saved, and the same command resumes from there.")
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
    except BaseException:
        database.close()
        raise
    return database


def _keys(job: Job, stage: str, contents: Iterable[object]) -> Iterator[bytes]:
    salt = blake2b(f"{FORMAT_VERSION} {stage} {job.signature}".encode(), digest_size=16).digest()
    for content in contents:
        yield blake2b(repr(content).encode(), digest_size=16, salt=salt).digest()


def _content(sentence: Segment) -> object:
    return sentence.text, sentence.constraints, sentence.context


def _unit_content(unit: TextUnit) -> object:
    # A dataclass's own repr takes several times as long.
    source = unit.source.text, unit.source.constraints, unit.source.marks
    return source, unit.key, unit.place, unit.kind, unit.note, unit.file, unit.example_of, unit.preceded_by


def _window_keys(job: Job, units: Sequence[TextUnit]) -> Iterator[bytes]:
    """Yield the one key of a window. Its results depend on the whole glossary and memory too."""
    yield from _keys(job, f"window {job.resources_digest}", [list(map(_unit_content, units))])


def _row_of(key: bytes) -> int:
    """Return the first half of a key as a row's number. The checksum covers the whole key."""
    return int.from_bytes(key[:8], signed=True)
