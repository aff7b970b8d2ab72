"""What the lock file records: the units of each target, and the translations that have left one."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from xindaya.core.units import CONFIRMED, State


class Author(StrEnum):
    """Who wrote a translation."""

    PERSON = "person"
    MEMORY = "memory"
    """It came from one of the project's memory files, which still has it."""
    MODEL = "model"


class UnitRecord(NamedTuple):
    """One line of the lock file: a catalogue's entry, or a document's sentence."""

    key: str
    state: State
    author: Author
    source: str
    """The hash of the source that it translates."""
    target: str
    """The hash of the translation, as it was last written or read."""
    words: str = ""
    """The source's `word_hashes`. Only a person's translation has them."""
    close_match: str = ""
    """While it needs review, the source hash of the person's translation that it took the place of."""
    details: str = ""
    """What else its kind of file needs, on one line and without tabs."""

    @property
    def is_human(self) -> bool:
        """Whether a person wrote it, or has confirmed what a model wrote."""
        return self.author == Author.PERSON or (self.author == Author.MODEL and self.state in CONFIRMED)


class FileRecord(NamedTuple):
    """The lock file's section for one source in one language."""

    units: Sequence[UnitRecord]
    """A catalogue's are sorted by key, and a document's are in reading order. A merge may repeat a key."""
    details: str = ""
    """What its kind of file needs to know of the whole, on one line and without tabs."""
    settled: Mapping[str, UnitRecord] = MappingProxyType({})
    """A catalogue's other units, by key, if some are known to need nothing. An update passes them on."""


class PastTranslation(NamedTuple):
    """A translation with its text, which a target has or had. Its source is known only by hashes."""

    source: str
    words: str
    file: str
    """The source file, as a path within the project."""
    key: str
    state: State
    author: Author
    texts: Mapping[str, str]
    """The text of each plural form. A sentence has only the form `SINGLE`."""
    markup: Any = None
    """Its inline markup as plain JSON, in the terms of its kind of file, if it has any."""

    @property
    def text(self) -> str:
        """The translation as one string, for people to read."""
        return " | ".join(self.texts.values())
