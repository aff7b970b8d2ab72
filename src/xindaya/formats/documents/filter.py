"""The interface between a file format and the pipeline, which localisation tools call a filter."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from xindaya.core.units import TranslatedUnit, Window


class Filter(ABC):
    """Extracts the text units of one file, and merges their translations back into its format.

    The filter owns all that is not text: the pipeline never sees markup, and a filter never sees an engine.

        windows = with_jobs(filter.extract(), jobs)
        results = Driver(windows, scheduler).results(filter.size, filter.progress_unit)
        stream.writelines(filter.merge(results))

    All three steps are lazy, so a filter that needs no look-ahead streams in bounded memory. `Document` is
    the base of the filters that read their file whole.
    """

    can_be_bilingual: ClassVar[bool] = True
    progress_unit: ClassVar[str] = "segment"

    def __init__(self) -> None:
        self.source: str | None = None
        """The language of the units, where the format makes a file name it."""
        self.is_live = False
        """Whether it reads a pipe, whose writer may wait for each answer before it sends more."""
        self.already_translated = 0
        """How many entries of a catalogue keep the translations that they have."""
        self.notices: list[tuple[str, str]] = []
        """Warnings about the file itself, each after its place. `merge` may add some."""

    @property
    @abstractmethod
    def size(self) -> int | None:
        """The sum of the windows' sizes, if it is known before they are read."""

    @abstractmethod
    def extract(self) -> Iterator[Window]:
        """Yield the units to translate, in reading order."""

    @abstractmethod
    def merge(self, results: Iterable[Sequence[TranslatedUnit]]) -> Iterator[bytes]:
        """Yield the translated file in pieces, given a result for each unit, in order and in any groups."""

    def for_review(self, results: Iterable[TranslatedUnit]) -> Iterable[TranslatedUnit]:
        """Return the results of a window as a person is to see them, in the review and in the summary."""
        return results
