"""Glossaries that outlive the server.

Each is a file of JSON lines: a header, which is all that a listing reads, then the terms of each pair.
"""

import hashlib
import json
import os
import re
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from xindaya.server.replies import HTTPError

FORMAT_VERSION = 1
_ID = re.compile(r"[0-9a-f-]{36}")
_LONGEST_NAME = 1024
_MOST_DICTIONARIES = 100
_LOCK_FILE = ".lock"
_LOCK_SECONDS = 60


class LanguagePair(NamedTuple):
    """Two languages without script or region, so that a glossary for `zh` serves Traditional Chinese too."""

    source: str
    target: str

    @classmethod
    def of(cls, source: str, target: str) -> "LanguagePair":
        """Return the pair for two full language tags."""
        return cls(base(source), base(target))


Terms = Mapping[str, str | None]
"""Each term with its translation, or with None if it is kept as it is."""
Dictionaries = dict[LanguagePair, Terms]


@dataclass(frozen=True)
class GlossaryHeader:
    """The first line of a glossary's file: its name, its dates and its number of terms for each pair."""

    id: str
    name: str
    created: str
    modified: str
    counts: Mapping[LanguagePair, int]

    @property
    def first_pair(self) -> LanguagePair:
        return next(iter(self.counts))

    def require(self, pair: LanguagePair, status: int = 400) -> None:
        """Raise an HTTP error with `status` unless the glossary has this pair."""
        if pair not in self.counts:
            own = ", ".join(f"{source} to {target}" for source, target in self.counts)
            wanted = f"{describe(pair.source)} to {describe(pair.target)}"
            raise HTTPError(status, f"The glossary has no terms from {wanted}, only from {own}.")


class StoredGlossary(NamedTuple):
    """A whole glossary, as it was at one moment."""

    header: GlossaryHeader
    dictionaries: Dictionaries
    revision: str
    """A digest of the file, so every change gives a new one, whichever server made it."""


class GlossaryStore:
    """A folder of glossaries, which several threads and several servers may share."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.RLock()
        self._file_lock = filelock.FileLock(folder / _LOCK_FILE, timeout=_LOCK_SECONDS)
        self._compiled = lru_cache(maxsize=8)(self._compile)

    def headers(self) -> list[GlossaryHeader]:
        """Return the header of each glossary, oldest first. One damaged file does not hide the others."""
        found = []
        for path in self._folder.glob("*.jsonl"):
            with suppress(HTTPError):
                found.append(self.header(path.stem))
        return sorted(found, key=lambda header: (header.created, header.id))

    def header(self, id: str) -> GlossaryHeader:
        """Read a glossary's header, without its terms."""
        with self._opened(id) as (header, _):
            return header

    def read(self, id: str) -> StoredGlossary:
        """Read a whole glossary."""
        with self._opened(id) as (header, file):
            dictionaries: Dictionaries = {
                pair: dict(json.loads(line)) for pair, line in zip(header.counts, file, strict=True)
            }
            file.seek(0)
            return StoredGlossary(header, dictionaries, _revision(file.read()))

    def terms(self, id: str, source: str, target: str) -> Glossary:
        """Return a glossary's terms for a pair, compiled for matching and cached until the file changes."""
        pair = LanguagePair.of(source, target)
        with self._opened(id) as (header, file):
            header.require(pair)
            status = os.fstat(file.fileno())
        return self._compiled(id, pair, (status.st_ino, status.st_mtime_ns, status.st_size))

    def merged_terms(self, ids: Sequence[str | None], source: str, target: str) -> Terms | None:
        """Return the terms of several glossaries as one. Of two that have a term, the first wins."""
        each = [self.terms(id, source, target) for id in ids if id]
        if len(each) > 1:
            return {term: new for one in reversed(each) for term, new in one.items()}
        return each[0] if each else None

    def create(self, name: str, dictionaries: Dictionaries) -> StoredGlossary:
        """Store a new glossary under a random id."""
        return self._write(str(uuid.uuid4()), name, _timestamp(datetime.now(UTC)), dictionaries, {})

    def change(
        self, id: str, name: str | None, edit: Callable[[StoredGlossary], Dictionaries]
    ) -> StoredGlossary:
        """Store what `edit` makes of a glossary. Nobody else can change it in between."""
        with self.locked():
            old = self.read(id)
            return self.replace(old, name, edit(old))

    def replace(self, old: StoredGlossary, name: str | None, dictionaries: Dictionaries) -> StoredGlossary:
        """Store a glossary's next revision. The caller has held `locked` since it read `old`."""
        header = old.header
        return self._write(header.id, name or header.name, header.created, dictionaries, old.dictionaries)

    def delete(self, id: str) -> None:
        """Delete a glossary's file, even a damaged one."""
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
                raise HTTPError(503, "Another server is changing the glossaries. Try again.") from error
            except OSError as error:
                raise InputError(
                    f"Cannot write in {self._folder}: {error.strerror}. Let the server write there."
                ) from error
            with held:
                yield

    def _compile(self, id: str, pair: LanguagePair, revision: object) -> Glossary:
        return Glossary(self.read(id).dictionaries.get(pair, {}))

    def _path(self, id: str) -> Path:
        if not _ID.fullmatch(id) or not (path := self._folder / f"{id}.jsonl").is_file():
            raise HTTPError(404, "Glossary not found. Check its id against the list of glossaries.")
        return path

    @contextmanager
    def _opened(self, id: str) -> Iterator[tuple[GlossaryHeader, BinaryIO]]:
        try:
            with self._path(id).open("rb") as lines:
                stored = json.loads(lines.readline())
                if stored["format_version"] > FORMAT_VERSION:
                    raise HTTPError(409, "The glossary was stored by a newer Xindaya. Upgrade this one.")
                counts = {
                    LanguagePair(one["source"], one["target"]): one["count"] for one in stored["dictionaries"]
                }
                texts = (stored["name"], stored["created"], *(tag for pair in counts for tag in pair))
                if not counts or not all(isinstance(text, str) for text in texts):
                    raise ValueError("its header is not valid")
                modified = _timestamp(datetime.fromtimestamp(os.fstat(lines.fileno()).st_mtime, UTC))
                yield GlossaryHeader(id, stored["name"], stored["created"], modified, counts), lines
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise HTTPError(409, "The glossary's file is damaged. Delete it, and create it again.") from error

    def _write(
        self, id: str, name: str, created: str, dictionaries: Dictionaries, old: Dictionaries
    ) -> StoredGlossary:
        _check(name, dictionaries)
        new: Dictionaries = {
            pair: _normalized_terms(one, old.get(pair, {})) for pair, one in dictionaries.items()
        }
        listed = [{**pair._asdict(), "count": len(terms)} for pair, terms in new.items()]
        first = {"format_version": FORMAT_VERSION, "name": name, "created": created, "dictionaries": listed}
        data = "".join(
            f"{json.dumps(line, ensure_ascii=False)}\n" for line in (first, *new.values())
        ).encode()
        with self.locked():
            others = [path.stat().st_size for path in self._folder.glob("*.jsonl") if path.stem != id]
            if len(others) >= LIMITS.glossaries or sum(others) + len(data) > LIMITS.stored_glossary_bytes:
                raise UsageError(
                    f"The server keeps {LIMITS.glossaries:,} glossaries, "
                    f"of {LIMITS.stored_glossary_bytes // 10**6} MB in all. Delete some."
                )
            with atomic_file(self._folder / f"{id}.jsonl") as stream:
                stream.write(data)
            return StoredGlossary(self.header(id), new, _revision(data))


Term = tuple[str, str | None]
"""A term and its translation, or None if it is kept as it is."""


class Change(NamedTuple):
    """An entry to add, edit or delete, with the entry that its editor expects to be stored."""

    old: Term | None
    """The entry as its editor last saw it, or None to add one."""
    new: Term | None
    """The entry to store, or None to delete the old one."""


def normalized(entry: Term) -> Term:
    """Check an entry, and return it as it is stored."""
    return next(iter(Glossary([entry]).items()))


class ConflictError(Exception):
    """Some terms are not stored as the changes to them assume."""

    def __init__(self, terms: list[str]) -> None:
        super().__init__(
            f"{terms[0]!r} is not stored as this change assumes, so nothing was changed. "
            "Look at its present entry, and send the change again."
        )
        self.terms = terms


def apply_changes(stored: Terms, changes: Iterable[Change]) -> dict[str, str | None]:
    """Return the terms with all the changes made in order, or raise ConflictError.

    Each change says which entry it expects, so that it cannot undo what someone else has changed meanwhile.
    """
    terms, conflicts = dict(stored), []
    for old, new in changes:
        removed = old[0] if old and (not new or new[0] != old[0]) else None
        has_new = not new or new in terms.items()
        if has_new and removed not in terms:
            # It was made already, perhaps by this same request, whose reply was lost.
            continue
        if old and old not in terms.items():
            conflicts.append(old[0])
        elif new and not has_new and new[0] in terms and (not old or new[0] != old[0]):
            conflicts.append(new[0])
        else:
            if removed is not None:
                del terms[removed]
            terms.update([new] if new else [])
    if conflicts:
        raise ConflictError(conflicts)
    return terms


def _normalized_terms(terms: Terms, stored: Terms) -> dict[str, str | None]:
    """Normalise only the new entries: all of a large glossary would take seconds for each change."""
    known = stored.items()
    return dict(entry if entry in known else normalized(entry) for entry in terms.items())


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
