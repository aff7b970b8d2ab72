"""The interface between `sync` and the two kinds of file that it updates: catalogues and documents.

An update is a three-way merge. The lock file's record is the base, and the source and the target are the two
sides that may have changed. It is a pure function of those, of the past translations and of the model: it
reads and writes no file, and does not use the store. That is why a fresh clone behaves as its original does.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from xindaya.core.errors import InputError
from xindaya.core.units import State, TextUnit, TranslatedUnit
from xindaya.formats.documents.base import DocumentInput
from xindaya.project.records import Author, FileRecord, PastTranslation

Change = Literal["new", "changed", "kept", "removed"]
Shown = Callable[[list[TranslatedUnit]], Iterable[TranslatedUnit]]


class Translate(Protocol):
    """The pipeline, for one file and language. The first unit that it is given loads the model."""

    def __call__(self, units: Sequence[TextUnit], shown: Shown = list, /) -> list[TranslatedUnit]:
        """Translate some units, and report the warnings of the results that `shown` makes of them."""


class Files(NamedTuple):
    """A source and its target in one language. Each is named by its path within the project."""

    format: str
    source: DocumentInput
    """It is ready to be translated: its `source`, `target` and `tag` are set."""
    target: DocumentInput | None
    """It is ready to be read, with the target language as its `source`. None if there is no such file."""


class Matches(Protocol):
    """The translations that the project has or had in one language, in any file."""

    def exact(self, source: str) -> Sequence[PastTranslation]:
        """Return the translations of the source with this hash. People's come first."""

    def pushed_out(self, source: str) -> PastTranslation | None:
        """Return the person's translation that the lock file keeps for the source with this hash."""


class Sentence(NamedTuple):
    """A sentence, or a catalogue's message, with its translation. A plural's forms are one for each."""

    key: str
    source: str
    target: str
    state: State
    author: Author


class ReviewItem(NamedTuple):
    """A sentence or a message that needs review."""

    file: str
    """The target, as a path within the project."""
    place: str
    key: str
    source: str
    target: str
    close_match: str | None = None
    """A person's translation of the source as it was before it changed."""


@dataclass
class Outcome:
    """What an update did, or in a dry run would do."""

    record: FileRecord
    data: bytes | None = None
    """The new target, or None if it stays as it is."""
    counts: Counter[Change] = field(default_factory=Counter)
    """Its sentences or messages. Those that were moved or renamed are kept."""
    to_review: list[ReviewItem] = field(default_factory=list)
    pushed_out: list[PastTranslation] = field(default_factory=list)
    """Every text of a person's that the old target has and the new one lacks."""
    reused: list[PastTranslation] = field(default_factory=list)
    """What was taken from `Matches`."""
    notices: list[tuple[str, str]] = field(default_factory=list)
    """Warnings about the file itself, each after its place."""
    would_write: bool = False
    """Whether the target is out of date. A dry run, which has no `data`, says it so."""


class UnreadableEditError(InputError):
    """A target has an edit that a new version would lose, so it must be left alone."""


class Update(ABC):
    """Brings one target up to date with its source. Making it reads both, and reads people's edits back.

    `records` has the lock file's versions of the target's record, the earliest first: a kill or a merge may
    leave several. With none, whatever the target holds is people's work.
    """

    def __init__(self, files: Files, records: Sequence[FileRecord]) -> None:
        self.files, self.records = files, records

    @abstractmethod
    def source_hashes(self) -> set[str]:
        """Return the hash of each unit of the source, by which a file that was renamed is recognised."""

    @abstractmethod
    def past_translations(self) -> Iterable[PastTranslation]:
        """Return all that the target held before `run`, each under the source that it was made for."""

    @abstractmethod
    def run(
        self, matches: Matches, translate: Translate | None, *, overwrite: bool = False, afresh: bool = False
    ) -> Outcome:
        """Return the new target and its record. With no `translate`, only count what would be done.

        It raises UnreadableEditError, unless `overwrite` lets it drop such edits and push out their text.
        With `afresh`, only people's translations are kept, and the model's are made again.
        """

    @abstractmethod
    def sentences(self) -> Iterator[Sentence]:
        """Yield the source's units that have a translation: as `run` left them, or before it as read back."""

    def sentences_of(self, keys: Collection[str]) -> Iterator[Sentence]:
        """Yield those of `sentences` that have one of these keys."""
        return (sentence for sentence in self.sentences() if sentence.key in keys)
