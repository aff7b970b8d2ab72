"""Write a project's targets and its lock file, so that a kill at any moment loses nothing.

A target and its record cannot be replaced in one step. With the target ahead, the model's text would pass for
a person's; with the record ahead, the old text would. So the lock file first gets the new record beside the
old one, with all that is about to be pushed out. Then the targets are replaced, and then the old record goes.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError
from xindaya.project.hashing import file_hash
from xindaya.project.lock import LockFile
from xindaya.project.reading import ProjectReader
from xindaya.project.records import Author, PastTranslation
from xindaya.project.sections import Section
from xindaya.project.settings import FilePair

# The lock file is written twice for each batch, so a batch for each file would take quadratic time.
_BATCH_SECONDS, _BATCH_BYTES = 20, 100_000_000


class Change(NamedTuple):
    """All that is to be stored for one source in one language."""

    pair: FilePair
    found: bytes | None
    """What the target held when it was read."""
    data: bytes | None
    """What it is to hold, or None if it stays as it is."""
    before: Sequence[Section]
    after: Section
    pushed_out: Sequence[PastTranslation]
    reused: Sequence[PastTranslation]
    former: FilePair | None
    """The pair whose target this one takes over, after a source was renamed or a pattern changed."""
    done: Callable[["Change", Exception | None], None]
    """It is called once the change is stored, or with the reason why it cannot be."""


class ProjectWriter:
    """Stores changes in batches."""

    def __init__(self, reader: ProjectReader, lock: LockFile) -> None:
        self._reader, self._lock = reader, lock
        self._waiting: list[Change] = []
        self._forgotten: list[tuple[str, str]] = []
        self._since, self._size = time.monotonic(), 0

    def add(self, change: Change) -> None:
        """Store a change now or soon."""
        self._waiting.append(change)
        self._size += len(change.found or b"") + len(change.data or b"")
        is_read_again = change.pair.source == change.pair.target and change.data is not None
        if is_read_again or self._size > _BATCH_BYTES or time.monotonic() - self._since > _BATCH_SECONDS:
            self.flush()

    def forget(self, language: str, source: str) -> None:
        """Drop the record of a source that has gone with its target."""
        self._forgotten.append((language, source))

    def flush(self) -> None:
        """Store the changes that wait."""
        changes, self._waiting, self._size = self._waiting, [], 0
        if not changes and not self._forgotten:
            return
        if self._lock.has_changed_on_disk():
            raise InputError(f"{self._lock.path.name} was changed during the run. Run the command again.")
        for change in changes:
            self._announce(change)
        if any(change.data is not None for change in changes):
            self._lock.write()
        errors = [self._replace_target(change) for change in changes]
        for change, error in zip(changes, errors, strict=True):
            self._conclude(change, is_written=not error)
        written = [change for change, error in zip(changes, errors, strict=True) if not error]
        for language in {change.pair.language for change in changes}:
            own = (change for change in written if change.pair.language == language)
            self._lock.take_back(language, [one for change in own for one in change.reused])
        while self._forgotten:
            del self._lock.sections[self._forgotten.pop()]
        self._lock.write()
        for change, error in zip(changes, errors, strict=True):
            change.done(change, error)
        self._since = time.monotonic()

    def _announce(self, change: Change) -> None:
        pair, after = change.pair, change.after
        # What moves between two files is in neither, if the kill comes after the first.
        moving = [one for one in change.reused if one.author != Author.PERSON]
        people = [one._replace(author=Author.PERSON) for one in change.pushed_out]
        if people or moving:
            self._lock.push_out(pair.language, [*people, *moving])
        if change.data is not None:
            pending = after._replace(pending=(file_hash(change.found), file_hash(change.data)))
            self._lock.sections[pair.language, pair.source] = [*change.before, pending]

    def _replace_target(self, change: Change) -> InputError | OSError | None:
        pair, folder = change.pair, self._reader.project.folder
        if change.data is None:
            return None
        try:
            if self._reader.read(pair.target, pair.format) != change.found:
                return InputError("It was edited during the run. Run the command again.")
            (folder / pair.target).parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(folder / pair.target) as stream:
                stream.write(change.data)
        except (InputError, OSError) as error:
            return error
        if change.former and change.former.target != pair.target and change.found is None:
            with suppress(OSError):
                (folder / change.former.target).unlink()
        return None

    def _conclude(self, change: Change, *, is_written: bool) -> None:
        language, sections = change.pair.language, self._lock.sections
        if is_written and change.former:
            sections.pop((language, change.former.source), None)
        sections[language, change.pair.source] = [change.after] if is_written else [*change.before]
