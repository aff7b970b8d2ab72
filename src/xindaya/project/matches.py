"""Find what a project already has for a source: in any of its targets, or pushed out of one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from xindaya.project.records import Author, PastTranslation

_HASH = re.compile(r"[0-9a-f]{12}")
_SEARCHES_BEFORE_INDEXING = 30
_BySource = dict[str, list[PastTranslation]]


class ProjectMatches:
    """The past translations of one language, as they were when the run began.

    The lock file tells which targets have a source, so only those are read. What is found does not depend on
    which of them the run happened to read before, or a clone would find something else.
    """

    def __init__(
        self,
        recorded: Mapping[str, str],
        pushed_out: Iterable[PastTranslation],
        read: Callable[[str], Iterable[PastTranslation]],
    ) -> None:
        """Take the lock file's lines for each source file, and the function that reads one's target."""
        self._recorded, self._read = dict(sorted(recorded.items())), read
        self._pushed_out = _by_source(pushed_out)
        self._added: dict[str, Iterable[PastTranslation]] = {}
        """What `add` was given, and no search has needed yet."""
        self._held: dict[str, _BySource] = {}
        self._unrecorded: _BySource = defaultdict(list)
        self._unrecorded_files: list[str] = []
        self._searches = 0

    def add(self, file: str, translations: Iterable[PastTranslation]) -> None:
        """Take what a source file's target holds, before it is replaced."""
        self._added[file] = translations
        if file not in self._recorded:
            self._unrecorded_files.append(file)

    def exact(self, source: str) -> Sequence[PastTranslation]:
        """Return the translations of the source with this hash. People's come first."""
        while self._unrecorded_files:
            for one in self._added.pop(self._unrecorded_files.pop(0)):
                self._unrecorded[one.source].append(one)
        found = [*self._unrecorded.get(source, ())]
        for file in self._files_with(source):
            if file not in self._held:
                self._held[file] = _by_source(
                    self._added.pop(file) if file in self._added else self._read(file)
                )
            found += self._held[file].get(source, ())
        # What a target has may have been corrected since a copy of it was pushed out.
        found += reversed(self._pushed_out.get(source, ()))
        return sorted(found, key=lambda one: list(Author).index(one.author))

    def pushed_out(self, source: str) -> PastTranslation | None:
        """Return the person's translation that the lock file keeps for the source with this hash."""
        return found[-1] if (found := self._pushed_out.get(source)) else None

    def _files_with(self, source: str) -> Iterable[str]:
        self._searches += 1
        if self._searches <= _SEARCHES_BEFORE_INDEXING:
            return [file for file, lines in self._recorded.items() if source in lines]
        return self._files_by_hash.get(source, ())

    @cached_property
    def _files_by_hash(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file, lines in self._recorded.items():
            for found in set(_HASH.findall(lines)):
                files[found].append(file)
        return files


def _by_source(translations: Iterable[PastTranslation]) -> _BySource:
    found = defaultdict(list)
    for one in translations:
        found[one.source].append(one)
    return found
