"""Glossaries that outlive the server.

Each is a file of JSON lines: a heading, which is all that a listing reads, then the terms of each dictionary.
"""

import hashlib
import json
import os
import re
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import filelock

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import base, describe
from xindaya.resources.glossary import Glossary
from xindaya.server.limits import LIMITS
from xindaya.server.replies import Refusal
from xindaya.server.term_changes import tidied

FORMAT_VERSION = 1
_ID = re.compile(r"[0-9a-f-]{36}")
_LONGEST_NAME = 1024
_MOST_DICTIONARIES = 100
_LOCK_FILE = ".lock"
_LOCK_SECONDS = 60


class Pair(NamedTuple):
    """Languages without script or region, so that a glossary for `zh` serves Traditional Chinese too."""

    source: str
    target: str

    @classmethod
    def of(cls, source: str, target: str) -> "Pair":
        return cls(base(source), base(target))


Dictionaries = dict[Pair, Mapping[str, str | None]]


@dataclass(frozen=True)
class Heading:
    id: str
    name: str
    created: str
    modified: str
    counts: Mapping[Pair, int]

    def require(self, pair: Pair, status: int = 400) -> None:
        if pair not in self.counts:
            own = ", ".join(f"{source} to {target}" for source, target in self.counts)
            raise Refusal(
                status,
                f"The glossary has no terms from {describe(pair.source)} to {describe(pair.target)}, "
                f"only from {own}.",
            )


class Stored(NamedTuple):
    """A whole glossary, as it was at one moment."""

    heading: Heading
    dictionaries: Dictionaries
    revision: str
    """A digest of its file, so it changes with every change, whichever server made that."""


class Glossaries:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.RLock()
        self._file_lock = filelock.FileLock(folder / _LOCK_FILE, timeout=_LOCK_SECONDS)
        self._compiled = lru_cache(maxsize=8)(self._compile)

    def headings(self) -> list[Heading]:
        """Oldest first. One damaged file does not hide the others."""
        found = []
        for path in self._folder.glob("*.jsonl"):
            with suppress(Refusal):
                found.append(self.heading(path.stem))
        return sorted(found, key=lambda heading: (heading.created, heading.id))

    def heading(self, id: str) -> Heading:
        with self._opened(id) as (heading, _):
            return heading

    def read(self, id: str) -> Stored:
        with self._opened(id) as (heading, file):
            dictionaries: Dictionaries = {
                pair: dict(json.loads(line)) for pair, line in zip(heading.counts, file, strict=True)
            }
            file.seek(0)
            return Stored(heading, dictionaries, _revision(file.read()))

    def terms(self, id: str, source: str, target: str) -> Glossary:
        pair = Pair.of(source, target)
        with self._opened(id) as (heading, file):
            heading.require(pair)
            status = os.fstat(file.fileno())
        return self._compiled(id, pair, (status.st_ino, status.st_mtime_ns, status.st_size))

    def create(self, name: str, dictionaries: Dictionaries) -> Heading:
        return self._write(str(uuid.uuid4()), name, _timestamp(datetime.now(UTC)), dictionaries, {}).heading

    def change(self, id: str, name: str | None, edit: Callable[[Stored], Dictionaries]) -> Stored:
        """Store what `edit` makes of a glossary. Nobody else can change it in between."""
        with self.locked():
            old = self.read(id)
            return self.replace(old, name, edit(old))

    def replace(self, old: Stored, name: str | None, dictionaries: Dictionaries) -> Stored:
        """Store a glossary's next revision. The caller has held `locked` since it read `old`."""
        heading = old.heading
        return self._write(heading.id, name or heading.name, heading.created, dictionaries, old.dictionaries)

    def delete(self, id: str) -> None:
        with self.locked():
            self._path(id).unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep out other threads, and other servers that have the same folder."""
        with self._lock:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                held = self._file_lock.acquire()
            except filelock.Timeout as error:
                raise Refusal(503, "Another server is changing the glossaries. Try again.") from error
            except OSError as error:
                raise InputError(
                    f"Cannot write in {self._folder}: {error.strerror}. Let the server write there."
                ) from error
            with held:
                yield

    def _compile(self, id: str, pair: Pair, revision: object) -> Glossary:
        return Glossary(self.read(id).dictionaries.get(pair, {}))

    def _path(self, id: str) -> Path:
        if not _ID.fullmatch(id) or not (path := self._folder / f"{id}.jsonl").is_file():
            raise Refusal(404, "Glossary not found. Check its id against the list of glossaries.")
        return path

    @contextmanager
    def _opened(self, id: str) -> Iterator[tuple[Heading, BinaryIO]]:
        try:
            with self._path(id).open("rb") as lines:
                stored = json.loads(lines.readline())
                if stored["format_version"] > FORMAT_VERSION:
                    raise Refusal(409, "The glossary was stored by a newer Xindaya. Upgrade this one.")
                counts = {Pair(one["source"], one["target"]): one["count"] for one in stored["dictionaries"]}
                texts = (stored["name"], stored["created"], *(tag for pair in counts for tag in pair))
                if not counts or not all(isinstance(text, str) for text in texts):
                    raise ValueError("its heading is not valid")
                modified = _timestamp(datetime.fromtimestamp(os.fstat(lines.fileno()).st_mtime, UTC))
                yield Heading(id, stored["name"], stored["created"], modified, counts), lines
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise Refusal(409, "The glossary's file is damaged. Delete it, and create it again.") from error

    def _write(
        self, id: str, name: str, created: str, dictionaries: Dictionaries, old: Dictionaries
    ) -> Stored:
        _check(name, dictionaries)
        cleaned = [_tidied_terms(terms, old.get(pair, {})) for pair, terms in dictionaries.items()]
        counts = dict(zip(dictionaries, map(len, cleaned), strict=True))
        listed = [{**pair._asdict(), "count": count} for pair, count in counts.items()]
        first = {"format_version": FORMAT_VERSION, "name": name, "created": created, "dictionaries": listed}
        data = "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in (first, *cleaned)).encode()
        with self.locked():
            others = [path.stat().st_size for path in self._folder.glob("*.jsonl") if path.stem != id]
            if len(others) >= LIMITS.glossaries or sum(others) + len(data) > LIMITS.stored_glossary_bytes:
                raise UsageError(
                    f"The server keeps {LIMITS.glossaries:,} glossaries, "
                    f"of {LIMITS.stored_glossary_bytes // 10**6} MB in all. Delete some."
                )
            with atomic_file(self._folder / f"{id}.jsonl") as stream:
                stream.write(data)
            return Stored(self.heading(id), dict(zip(dictionaries, cleaned, strict=True)), _revision(data))


def _tidied_terms(terms: Mapping[str, str | None], stored: Mapping[str, str | None]) -> dict[str, str | None]:
    """Tidy the entries that are new. To tidy all would take seconds for each change to a large glossary."""
    known = stored.items()
    return dict(entry if entry in known else tidied(entry) for entry in terms.items())


def _revision(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _timestamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _check(name: str, dictionaries: Dictionaries) -> None:
    if not name.strip() or len(name) > _LONGEST_NAME:
        raise UsageError(f"A glossary needs a name, of up to {_LONGEST_NAME:,} characters.")
    if not 1 <= len(dictionaries) <= _MOST_DICTIONARIES:
        raise UsageError(f"A glossary has from 1 to {_MOST_DICTIONARIES} pairs of languages.")
    if any(source == target for source, target in dictionaries):
        raise UsageError("A glossary's source and target are two different languages.")
    if sum(map(len, dictionaries.values())) > LIMITS.glossary_terms:
        raise UsageError(f"A glossary may hold {LIMITS.glossary_terms:,} terms. Split it.")
