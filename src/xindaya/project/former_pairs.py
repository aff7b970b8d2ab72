"""Find the earlier target of a file that was renamed, and the targets whose sources have gone."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from xindaya.project.lock import LockFile
from xindaya.project.reading import ProjectReader
from xindaya.project.sections import Section
from xindaya.project.settings import FilePair

_LEAST_SHARED = 0.5
"""A new source is an old one renamed if it has more than this share of the old one's units."""


class FormerPair(NamedTuple):
    """A source and a target that the lock file names, and the settings do not."""

    pair: FilePair
    versions: Sequence[Section]
    target: bytes | None


class FormerPairs:
    """The lock file's sections in one language whose sources do not exist.

    A source that is only left out of the settings is not among them: its target and its record stay.
    """

    def __init__(self, reader: ProjectReader, lock: LockFile, language: str) -> None:
        self._reader, self._lock, self._language = reader, lock, language
        listed, folder = {pair.source for pair in reader.project.pairs}, reader.project.folder
        self._unclaimed = [
            source
            for (own, source), versions in sorted(lock.sections.items())
            if own == language and source not in listed and versions and not os.path.lexists(folder / source)
        ]
        self._units: dict[str, set[str]] = {}

    def named(self, source: str) -> FormerPair:
        """Return what the lock file has for a source, with its target if that is still there."""
        name = self._lock.sections[self._language, source][-1].target
        pair = self._reader.former_pair(source, name, self._language)
        target = self._reader.read(pair.target, pair.format) if pair else None
        versions = self._lock.versions(self._language, source, target)
        return FormerPair(pair or FilePair(source, "", self._language, None), versions, target)

    def claim(self, pair: FilePair, hashes: Callable[[], set[str]]) -> FormerPair | None:
        """Return the former pair that a new one continues. `hashes` gives those of the new source's units."""
        suffix = PurePosixPath(pair.source).suffix
        candidates = [source for source in self._unclaimed if PurePosixPath(source).suffix == suffix]
        if not candidates:
            return None
        new = hashes()
        shares = {
            source: len(new & self._hashes(source)) / len(self._hashes(source) or [0])
            for source in candidates
        }
        best = max(candidates, key=shares.__getitem__)
        if shares[best] <= _LEAST_SHARED:
            return None
        self._unclaimed.remove(best)
        return self.named(best)

    def _hashes(self, source: str) -> set[str]:
        if source not in self._units:
            units = self._lock.sections[self._language, source][-1].record().units
            self._units[source] = {unit.source for unit in units if unit.source}
        return self._units[source]

    def unclaimed(self) -> Iterator[str]:
        """Yield the sources that no new pair has continued."""
        return iter(self._unclaimed)
