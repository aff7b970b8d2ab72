"""Errors that a user can act on. Each message gives the cause and the remedy."""

from collections.abc import Iterator


class XindayaError(Exception):
    """The base of every error that Xindaya raises on purpose."""


class UsageError(XindayaError, ValueError):
    """An argument is missing, out of range or not understood."""


class InputError(XindayaError):
    """A text or a file cannot be read or written as asked."""


class ModelError(XindayaError):
    """A model cannot be found, fetched, converted or run for this language pair."""


class UnreachableError(ModelError):
    """A server cannot be reached. The network is at fault, so another model would fare no better."""


def chain_of(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error, and then each one that it was raised from or while handling."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def check_version(stored: object, found: int, known: int, error: type[XindayaError] = ModelError) -> None:
    """Refuse a stored file whose format version is newer than the one that this release knows."""
    if found > known:
        raise error(
            f"{stored} has format version {found}, and this Xindaya reads up to {known}. Upgrade Xindaya."
        )
