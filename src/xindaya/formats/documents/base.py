"""What every format of document is opened with, and what it offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from xindaya.core.types import Translation
from xindaya.formats.documents.inline import Passage
from xindaya.formats.encoding import BOM, decode, has_bom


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
    source: str | None = None
    """The language that the user gave for it. It narrows the guess at a legacy encoding."""

    def text(self, declared: str | None = None) -> str:
        """Decode the file. `declared` is the encoding that it names itself, where its format lets it."""
        languages = [self.source] if self.source else []
        return decode(self.data, self.name, self.encoding, declared, languages).text

    def encoded(self, text: str) -> bytes:
        """Encode the output as UTF-8, with a byte order mark if the file had one."""
        return (BOM * has_bom(self.data) + text).encode()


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
