"""Which of a file's languages is the source, and which the target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import closest, describe
from xindaya.core.progress import log
from xindaya.formats.encoding import choose_encoding, guess_notice

Located = tuple[str, str, str, int]
"""Source, target, the file's name, and the line or row from 1."""


class MissingLanguageError(InputError):
    """A file is sound, but is not in the languages asked for."""


@dataclass(frozen=True)
class Request:
    """How a corpus is to be read."""

    source: str | None = None
    target: str | None = None
    encoding: str | None = None
    _said: set[str] = field(default_factory=set)

    @property
    def languages(self) -> list[str]:
        return [language for language in (self.source, self.target) if language]

    def completed(self, source: str | None, target: str | None) -> "Request":
        """With the languages that a file named, where none were asked for."""
        return replace(self, source=self.source or source, target=self.target or target)

    def encoding_of(self, head: bytes, name: str, languages: list[str], declared: str | None = None) -> str:
        """Choose the encoding of a file that begins with `head`, and tell once of a guess."""
        encoding, guessed = choose_encoding(head, name, self.encoding, declared, languages)
        if guessed:
            self.tell(guess_notice(name, encoding))
        return encoding

    def tell(self, message: str, *, warning: bool = False) -> None:
        """Once, however often the corpus is read."""
        if message not in self._said:
            self._said.add(message)
            (log.warning if warning else log.info)("%s", message)


class Reading(NamedTuple):
    """An opened file: the languages that it names, in the direction asked for, and its pairs."""

    source: str | None
    target: str | None
    pairs: Iterator[Located]


def match(languages: Sequence[str], source: str | None, target: str | None) -> tuple[str | None, str | None]:
    """What serves for each side. One language never serves for both, and goes to the side that names it."""
    if target in languages and source != target:
        return source and closest(source, [one for one in languages if one != target]), target
    first = source and closest(source, languages)
    return first, target and closest(target, [one for one in languages if one != first])


def choose(
    languages: Sequence[str], request: Request, place: str, *, usual_source: str | None = None
) -> tuple[str, str]:
    """Two of the languages. One that is not asked for must be the only one left, or the `usual_source`."""
    source, target = match(languages, request.source, request.target)
    if request.source and not source:
        raise missing(place, request.source, languages, "--from")
    if request.target and not target:
        raise missing(place, request.target, languages, "--to")

    def remaining(other: str | None, flag: str) -> str:
        choices = [language for language in languages if language != other]
        if not choices or len(languages) < 2:
            raise MissingLanguageError(
                f"{place} has only {', '.join(languages)}. A corpus needs two languages."
            )
        if len(choices) > 1:
            raise UsageError(f"{place} has {', '.join(languages)}. Choose a language with {flag}.")
        return choices[0]

    source = source or (usual_source if usual_source != target else None) or remaining(target, "--from")
    return source, target or remaining(source, "--to")


def missing(
    place: str, wanted: str, found: Sequence[str], flag: str, what: str = "text"
) -> MissingLanguageError:
    return MissingLanguageError(
        f"{place} has no {describe(wanted)} {what}, only {', '.join(found) or 'text in no named language'}. "
        f"Check {flag}."
    )


def oriented(reading: Reading, request: Request, place: str) -> Reading:
    """A bilingual file, turned round if need be. A side that it does not name may be any language."""

    def fit(source: str | None, target: str | None) -> tuple[int, int, int]:
        compared = [both for both in ((request.source, source), (request.target, target)) if all(both)]
        serves = [bool(wanted and found and closest(wanted, [found])) for wanted, found in compared]
        return all(serves), sum(serves), sum(wanted == found for wanted, found in compared)

    forward, backward = fit(reading.source, reading.target), fit(reading.target, reading.source)
    if backward[0] and backward[1] and backward > forward:
        turned = ((target, source, name, line) for source, target, name, line in reading.pairs)
        return Reading(reading.target, reading.source, turned)
    if forward[0]:
        return reading
    found = [language for language in (reading.source, reading.target) if language]
    if request.target and not match(found, request.source, request.target)[1] and reading.target:
        raise missing(place, request.target, found, "--to")
    raise missing(place, request.languages[0], found, "--from")
