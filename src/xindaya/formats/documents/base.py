"""What every format of document is opened with, and what it offers."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from xindaya.core.types import Translation
from xindaya.core.units import TextUnit, TranslatedUnit, Window, in_windows, text_key
from xindaya.formats.documents.filter import Filter
from xindaya.formats.documents.inline import TextFragment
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
    anchors: frozenset[str] = frozenset()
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


class Document(Filter):
    """A filter that parses its whole file as it is made, so that a fault shows before any translation."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request
        self.fragments: list[TextFragment[Any]] = []
        """What is to be translated, in reading order."""

    @property
    def size(self) -> int:
        return len(self.fragments)

    def extract(self) -> Iterator[Window]:
        return in_windows(self.units())

    def units(self) -> Iterator[TextUnit]:
        """Yield a unit for each fragment. One with no key gets a hash of its text. Repeats are numbered."""
        seen = Counter[str]()
        for one in self.fragments:
            key = one.key or text_key(one.segment.text)
            seen[key] += 1
            numbered = key if seen[key] == 1 else f"{key}#{seen[key]}"
            yield TextUnit(one.segment, numbered, one.place, one.kind, one.note)

    def merge(self, results: Iterable[Sequence[TranslatedUnit]]) -> Iterator[bytes]:
        # Links and evidence would take many times the memory of the text.
        translations, source = [], self.request.source or self.source
        for result in chain.from_iterable(results):
            whole, source = result.translation, result.language
            translations.append(Translation(whole.text, marks=whole.marks, matches=whole.matches))
        yield self.write(translations, source)

    @abstractmethod
    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        """The document with one translation for each fragment. It is called once.

        `source` is the language that was given or detected, and None if there was nothing to translate.
        """
