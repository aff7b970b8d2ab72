"""What every format of document is opened with, and what it offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from xindaya.core.types import Translation
from xindaya.formats.documents.inline import Passage
from xindaya.formats.plain import decode


@dataclass(frozen=True)
class Request:
    name: str
    """For messages."""
    data: bytes
    encoding: str | None = None
    target: str | None = None
    """None if the document is only read. A catalogue then gives the translations that it has."""
    bilingual: bool = False
    tag: str | None = None
    """The target as the user spelt it, in BCP 47: `zh-CN` where `target` is `zh`. It labels the output."""
    fragments: frozenset[str] = frozenset()
    """What follows `#` in the links that other files of its folder have to it."""

    def text(self) -> str:
        return decode(self.data, self.encoding, self.name)


class Document(ABC):
    """It is parsed as it is made, so that a fault shows before anything is translated."""

    can_be_bilingual: ClassVar[bool] = True

    def __init__(self, request: Request) -> None:
        self.request = request
        self.passages: list[Passage[Any]] = []
        """What is to be translated, in reading order."""
        self.source: str | None = None
        """The language of the passages, where the format makes a file name it."""
        self.already_translated = 0
        """How many entries of a catalogue keep the translations that they have."""
        self.notices: list[tuple[str, str]] = []
        """Warnings about the document itself, each after its place."""

    @abstractmethod
    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        """The document with one translation for each passage. It is called once.

        `source` is the language that was given or detected, and None if there was nothing to translate.
        """
