"""Decide which of a file's languages is the source, and which the target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import closest, describe
from xindaya.core.progress import log
from xindaya.core.units import State
from xindaya.formats.encoding import choose_encoding, guess_notice
from xindaya.formats.review import Metadata

Located = tuple[str, str, str, int]
"""A pair with its place: the source, the target, the file's name, and the line or row from 1."""
Annotated = tuple[str, str, str, int, Metadata | None]
"""A located pair, and any metadata that its file has for it."""


class MissingLanguageError(InputError):
    """The error for a file that is sound, but is not in the languages asked for."""


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading a corpus, with the notices that have been logged for it."""

    source: str | None = None
    target: str | None = None
    encoding: str | None = None
    is_memory: bool = False
    """A memory wants each pair's key and context, every plural form, and machine output too."""
    _said: set[str] = field(default_factory=set)

    @property
    def languages(self) -> list[str]:
        """The languages that were asked for, the source first."""
        return [language for language in (self.source, self.target) if language]

    def completed(self, source: str | None, target: str | None) -> "ReadOptions":
        """Return these options with the languages that a file named, where none were asked for."""
        return replace(self, source=self.source or source, target=self.target or target)

    def encoding_of(self, head: bytes, name: str, languages: list[str], declared: str | None = None) -> str:
        """Choose the encoding of a file that begins with `head`, and tell once of a guess."""
        encoding, guessed = choose_encoding(head, name, self.encoding, declared, languages)
        if guessed:
            self.tell(guess_notice(name, encoding))
        return encoding

    def tell(self, message: str, *, warning: bool = False) -> None:
        """Log a message once, however often the corpus is read."""
        if message not in self._said:
            self._said.add(message)
            (log.warning if warning else log.info)("%s", message)

    def tell_skipped(self, count: int, what: str, name: str) -> None:
        """Log how many pairs of some kind were left out of a file, if any were."""
        if count:
            self.tell(f"{name}: left out {what}: {count:,}.")

    def wanted(self, pairs: Iterator[Annotated], name: str) -> Iterator[Annotated]:
        """Yield the pairs of what may be a review. Only a memory gets the rows that nobody touched.

        A corpus has no place for their state, and a model would learn its own mistakes from them.
        """
        skipped = 0
        for pair in pairs:
            if self.is_memory or not pair[4] or pair[4].state != State.MACHINE:
                yield pair
            else:
                skipped += 1
        if skipped:
            remedy = "Set the state of those that are right to translated."
            self.tell(f"{name}: left out rows that nobody corrected: {skipped:,}. {remedy}", warning=True)


class PairStream(NamedTuple):
    """An opened file: the languages that it names, in the direction asked for, and its pairs."""

    source: str | None
    target: str | None
    pairs: Iterator[Annotated]


def match(languages: Sequence[str], source: str | None, target: str | None) -> tuple[str | None, str | None]:
    """Return the file's language that serves for each side, or None where none does.

    One language never serves for both, and goes to the side that names it exactly.
    """
    if target in languages and source != target:
        return source and closest(source, [one for one in languages if one != target]), target
    first = source and closest(source, languages)
    return first, target and closest(target, [one for one in languages if one != first])


def choose(
    found: list[str], options: ReadOptions, place: str, usual_source: str | None = None, what: str = "text"
) -> tuple[str, str]:
    """Choose the source and the target among the languages `found` in a file.

    A side that was not asked for must be the only language left, or the `usual_source`. An error says `what`
    is missing in a language.
    """
    source, target = match(found, options.source, options.target)
    if options.source and not source:
        raise _missing(place, options.source, found, "source", what)
    if options.target and not target:
        raise _missing(place, options.target, found, "target", what)

    def remaining(other: str | None, option: str) -> str:
        choices = [language for language in found if language != other]
        if not choices or len(found) < 2:
            raise MissingLanguageError(f"{place} has only {', '.join(found)}. A corpus needs two languages.")
        if len(choices) > 1:
            raise UsageError(f"{place} has {', '.join(found)}. Choose a language with `{option}=`.")
        return choices[0]

    source = source or (usual_source if usual_source != target else None) or remaining(target, "source")
    return source, target or remaining(source, "target")


def _missing(place: str, wanted: str, found: list[str], option: str, what: str) -> MissingLanguageError:
    """Make the error for a file that lacks the language which `option` asked for."""
    return MissingLanguageError(
        f"{place} has no {describe(wanted)} {what}, only {', '.join(found) or 'text in no named language'}. "
        f"Check `{option}=`."
    )


def is_reversed(first: str | None, second: str | None, options: ReadOptions, place: str) -> bool:
    """Tell whether a bilingual file's languages are those asked for, but in the other order.

    A side that it does not name fits any. Raise MissingLanguageError if neither order fits.
    """

    def fit(source: str | None, target: str | None) -> tuple[int, int, int]:
        """Return whether all the named sides serve, how many do, and how many match exactly."""
        compared = [both for both in ((options.source, source), (options.target, target)) if all(both)]
        serves = [bool(wanted and found and closest(wanted, [found])) for wanted, found in compared]
        return all(serves), sum(serves), sum(wanted == found for wanted, found in compared)

    forward, backward = fit(first, second), fit(second, first)
    if backward[0] and backward[1] and backward > forward:
        return True
    if forward[0]:
        return False
    found = [language for language in (first, second) if language]
    if options.target and not match(found, options.source, options.target)[1] and second:
        raise _missing(place, options.target, found, "target", "text")
    raise _missing(place, options.languages[0], found, "source", "text")


def oriented(stream: PairStream, options: ReadOptions, place: str) -> PairStream:
    """Return a bilingual file's pairs in the direction asked for."""
    if not is_reversed(stream.source, stream.target, options, place):
        return stream
    return PairStream(stream.target, stream.source, ((pair[1], pair[0], *pair[2:]) for pair in stream.pairs))
