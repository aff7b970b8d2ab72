"""The base class of every format that is parsed whole, and the input that it is opened with.

A format parses its file in `__init__`, lists a `TextFragment` for each piece of text, and implements
`render`. This one translates the values of `name=value` lines:

    class Pairs(Document):
        def __init__(self, request: DocumentInput) -> None:
            super().__init__(request)
            for number, line in enumerate(request.text().splitlines(), 1):
                name, _, value = line.partition("=")
                self.fragments.append(TextFragment([value], f"line {number}", key=name))

        def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
            pairs = zip(self.fragments, translations, strict=True)
            lines = (f"{one.key}={plain_text(one.translated(new))}\\n" for one, new in pairs)
            return self.request.encoded("".join(lines))

Who owns what:

- The format owns the syntax: it parses, escapes what an engine wrote, and keeps all other bytes. It reads
  nothing but its `DocumentInput`, and writes no file.
- `TextFragment` owns inline markup: it hides the codes from the pipeline, and puts them back.
- `Document` owns the keys, which it makes unique, and gives each `render` a parse that nothing has changed.
- The pipeline owns sentences, the glossary, the memory and the engine, and sees only `TextUnit`s.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from xindaya.core.progress import log
from xindaya.core.types import Mark, Span, Translation
from xindaya.core.units import TextUnit, TranslatedUnit, Window, in_windows, text_key
from xindaya.formats.documents.filter import Filter
from xindaya.formats.documents.inline import PairedCode, StandaloneCode, TextFragment
from xindaya.formats.documents.merging.layout import InlineCode, Layout
from xindaya.formats.encoding import BOM, choose_encoding, guess_notice, has_bom, undecodable


@dataclass(frozen=True)
class DocumentInput:
    """The bytes of a document, with all the options that decide how it is read and written."""

    name: str
    """What error messages call the file."""
    data: bytes
    encoding: str | None = None
    target: str | None = None
    """The target language. With None the document is only read, and a catalogue yields its translations."""
    bilingual: bool = False
    tag: str | None = None
    """The target as the user spelt it, in BCP 47: `zh-CN` where `target` is `zh`. It labels the output."""
    anchors: frozenset[str] = frozenset()
    """The fragment identifiers (after `#`) by which other files of its folder link into the document."""
    source: str | None = None
    """The source language, if the user gave one. It narrows the guess at a legacy encoding."""
    ignored_tags: frozenset[str] = frozenset()
    """The names of HTML elements, in lower case, that count as `translate="no"`."""
    is_translated: bool = False
    """Whether the file is a translation from `source` into `target`, opened to be brought up to date."""

    @property
    def languages(self) -> tuple[str | None, str | None]:
        """The language that the file is in, and the other one of the pair."""
        return (self.target, self.source) if self.is_translated else (self.source, self.target)

    def text(self, declared: str | None = None) -> str:
        """Decode the file. `declared` is the encoding that it names itself, where its format lets it."""
        languages = [language] if (language := self.languages[0]) else []
        encoding, guessed = choose_encoding(self.data, self.name, self.encoding, declared, languages)
        try:
            text = self.data.decode(encoding)
        except UnicodeError as error:
            raise undecodable(error, encoding, self.name) from error
        if guessed:
            log.info("%s", guess_notice(self.name, encoding))
        return text.removeprefix(BOM)

    def encoded(self, text: str) -> bytes:
        """Encode the output as UTF-8, with a byte order mark if the file had one."""
        return (BOM * has_bom(self.data) + text).encode()


class Document(Filter):
    """A filter that parses its whole file as it is made, so that a fault shows before any translation."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__()
        self.request = request
        self.fragments: list[TextFragment[Any]] = []
        """The text to translate, in reading order."""
        self._is_rendered = False

    @property
    def size(self) -> int:
        return len(self.fragments)

    def extract(self) -> Iterator[Window]:
        return in_windows(self.units())

    def units(self) -> Iterator[TextUnit]:
        """Yield a unit for each fragment. One with no key gets a hash of its text. Repeats are numbered."""
        seen = Counter[str]()
        for one in self.fragments:
            numbered = key = one.key or f"{one.part}/" * bool(one.part) + text_key(one.segment.text)
            # The file may itself have a key that ends in such a number.
            while seen[numbered]:
                seen[key] += 1
                numbered = f"{key}#{seen[key]}"
            seen[numbered] = 1
            yield TextUnit(one.segment, numbered, one.place, one.kind, one.note)

    def merge(self, results: Iterable[Sequence[TranslatedUnit]]) -> Iterator[bytes]:
        # Links and evidence would take many times the memory of the text.
        translations, source = [], self.request.source or self.source
        for result in chain.from_iterable(results):
            whole, source = result.translation, result.language
            translations.append(Translation(whole.text, marks=whole.marks, matches=whole.matches))
        yield self.write(translations, source)

    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        """Return the translated file, given one translation for each fragment.

        Every call gives what a fresh parse would, and leaves in `notices` those of the file and of this call.
        `source` is the language that was given or detected, and None if there was nothing to translate.
        """
        # Parsing again costs a single export nothing, where a copy of the tree would double its memory.
        document = type(self)(self.request) if self._is_rendered else self
        self._is_rendered = True
        data = document.render(translations, source)
        self.notices = document.notices
        return data

    def code_name(self, code: InlineCode) -> str:
        """Return a name that a code shares with its translation's, such as `link https://example.com`.

        Its first word is the code's kind. It is empty for a code that means nothing to a reader.
        """
        return f"code {code.text}" if isinstance(code, StandaloneCode) else "format"

    def plain_format(self, index: int) -> tuple[str, PairedCode[Any] | None]:
        """Return the name of the format that all of a fragment has, and a code for that of its plain text.

        Only a format whose plain text has properties of its own, as a run in Word has, has either.
        """
        return "", None

    def layout(self) -> Layout | None:
        """Return the file as a tree of blocks, if its format can merge two versions block by block."""
        return None

    def skeleton(self) -> str:
        """Return all that the file has but its text. A format with no `layout` is merged by this."""
        # No code is dropped, so each is written beside a fixed text.
        fixed = [
            Translation("…", marks=tuple(Mark(Span(0, 0), mark.label) for mark in one.segment.marks))
            for one in self.fragments
        ]
        # Git and editors change line ends and byte order marks.
        lines = self.write(fixed, self.request.source).removeprefix(BOM.encode()).strip().splitlines()
        return b"\n".join(lines).decode("latin-1")

    @abstractmethod
    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        """Put the translations into the parsed file, and return its bytes.

        Only `write` calls it, and at most once for each instance, so it may change the parse in place.
        """
