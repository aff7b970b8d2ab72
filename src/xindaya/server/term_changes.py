"""Change single terms of a stored glossary, without undoing what anyone else has changed meanwhile."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from xindaya.resources.glossary import Glossary
from xindaya.resources.glossary_entries import Entry

Term = tuple[str, str | None]
"""A term and its translation, or None if it is kept as it is."""


class Change(NamedTuple):
    old: Term | None
    """The entry as its editor last saw it, or None to add one."""
    new: Term | None
    """None to delete it."""


def tidied(entry: Term) -> Term:
    """Check an entry, and spell it as it is stored."""
    return next(iter(Glossary([entry]).items()))


class ConflictError(Exception):
    """Some terms are not stored as the changes to them assume."""

    def __init__(self, terms: list[str]) -> None:
        super().__init__(
            f"{terms[0]!r} is not stored as this change assumes, so nothing was changed. "
            "Look at its present entry, and send the change again."
        )
        self.terms = terms


def apply_changes(stored: Mapping[str, str | None], changes: Iterable[Change]) -> dict[str, str | None]:
    """Return the terms with all the changes made, in order, or raise ConflictError."""
    terms, conflicts = dict(stored), []
    for old, new in changes:
        removed = old[0] if old and (not new or new[0] != old[0]) else None
        has_new = not new or new in terms.items()
        if has_new and removed not in terms:
            # It was made already, perhaps by this same request, whose reply was lost.
            continue
        if old and old not in terms.items():
            conflicts.append(old[0])
        elif new and not has_new and new[0] in terms and (not old or new[0] != old[0]):
            conflicts.append(new[0])
        else:
            if removed is not None:
                del terms[removed]
            terms.update([new] if new else [])
    if conflicts:
        raise ConflictError(conflicts)
    return terms


class Merge(NamedTuple):
    terms: dict[str, str | None]
    added: int
    differing: list[Entry]
    """The file's entries for terms that are stored otherwise. The stored ones stay."""


def merge_file(stored: Mapping[str, str | None], entries: Iterable[Entry]) -> Merge:
    """Add the terms of a file that the glossary lacks, and list those on which the two disagree."""
    terms = dict(stored)
    differing = [one for one in entries if terms.setdefault(one.term, one.translation) != one.translation]
    return Merge(terms, len(terms) - len(stored), differing)
