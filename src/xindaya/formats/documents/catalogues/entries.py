"""Read and change the entries of a catalogue by key, which is how projects and checks see one.

A filter turns a whole file into another language. `Entries` is the lighter view that gettext's `msgmerge`
has: it looks inside no message, so it reads 20,000 of them in a fraction of a second, and it edits a file
that people also edit. To bring a translation up to date:

    missing = [key for key in source.entries if key not in target.entries]
    translated = open_entries(... the filter's translation of source.extracted(missing) ...)
    data = target.updated(source, {key: translated.entries[key] for key in missing})
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, NamedTuple

from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput

Forms = Mapping[str, str]
"""A message's text for each plural form: by CLDR category, or by index where the format numbers them.

A message with no plural has the one form `SINGLE`. A bilingual format's plural source has `one` and `other`.
"""
SINGLE = ""
SETTING = "setting"
"""The `syntax` of an entry that each language sets, but that is no message, such as a date format."""


def general_form(texts: Forms) -> str:
    """Return the text for a place that holds only one: a plural's `other`, or else the last form."""
    return texts.get(SINGLE) or texts.get("other") or ["", *texts.values()][-1]


class Entry(NamedTuple):
    """One message of a catalogue, with all of its plural forms."""

    texts: Forms
    """The strings that a program gets, with the format's escapes resolved and inline elements as tags.

    In a bilingual format they are the translation, and there are none, or only empty ones, until it is made.
    """
    position: int = 0
    """Where it stands in its file, in whatever measure that file's `place` takes."""
    source: Forms | None = None
    """The original, in a format that holds both languages."""
    state: State | None = None
    """The state that the file gives it, such as `NEEDS_REVIEW` for gettext's `fuzzy`, if it gives one."""
    xml: Forms | None = None
    """The forms as XML, where `texts` would not tell an inline element from text that looks like one."""
    is_locked: bool = False
    """Whether the file forbids translating it, or changing its translation."""
    syntax: str = ""
    """The kind of its placeholders by gettext's name, such as `c-format`, where the file or format says."""
    max_length: int | None = None
    """The most characters that the file allows its translation."""

    @property
    def original(self) -> Forms:
        """The text to translate, if this is an entry of a source file."""
        return self.texts if self.source is None else self.source

    @property
    def is_empty(self) -> bool:
        """Whether no form has any text."""
        return not any(self.texts.values())


class Entries(ABC):
    """The entries of one catalogue file. Making it raises InputError if the file's syntax is broken."""

    is_bilingual: ClassVar[bool] = False
    """Whether each entry holds its source beside its translation."""
    is_multilingual: ClassVar[bool] = False
    """Whether one file holds every language. It is then read as the bilingual file of `request.target`."""
    has_fallback: ClassVar[bool] = False
    """Whether a program takes from the source what a translation lacks, so a new one needs only texts."""

    def __init__(self, request: DocumentInput) -> None:
        self.request = request
        self.entries: dict[str, Entry] = {}
        """Every entry in the file's order, by a key that is readable, and the same in every language."""
        self.source_language: str | None = None
        """The language of the entries' `source`, if the file names it."""
        self.language: str | None = None
        """The language of the entries' `texts`, if the file names it."""
        self.languages: Sequence[str] = ()
        """Every target language of a multilingual file, as it spells them."""
        self.numbering = ""
        """Which count takes each numbered plural form, as gettext's Plural-Forms field."""

    @abstractmethod
    def place(self, key: str) -> str:
        """Return where a person would look for an entry, such as `line 12`."""

    def align_with(self, source: "Entries") -> None:  # noqa: B027
        """Read this translation as its source is read, where a file alone cannot tell what its keys are.

        A Chinese `files_other` may be a plural or not, and a file with few entries may look like Chrome's.
        """

    def note(self, key: str) -> str:
        """Return what the file tells a translator about an entry."""
        return ""

    def plural_forms(self, key: str) -> Collection[str] | None:
        """Return the forms that the file says a plural entry needs, or None if only its language does."""
        return None

    @abstractmethod
    def extracted(self, keys: Collection[str]) -> bytes:
        """Return a valid file that has only these entries, with their notes and with no translation.

        The format's filter translates it, and the result has the same keys.
        """

    @abstractmethod
    def updated(self, source: "Entries", changes: Mapping[str, Entry | None]) -> bytes:
        """Return this translation's file with some entries set, and those that map to None removed.

        An entry is set from its `texts` or `xml`, and its `state`. It may have come from another key or
        file. One that this file lacks goes after the nearest entry before it in `source`, with the notes
        that it has there. A bilingual entry takes its original from `source`. Every other byte stays.
        """
