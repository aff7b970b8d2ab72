"""A user's glossary, which finds its terms in a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from xindaya.core.errors import UsageError
from xindaya.core.languages import base
from xindaya.core.types import Constraint, Span
from xindaya.resources.english_terms import source_inflection
from xindaya.resources.term_search import TermSearch

MAX_TERM_LENGTH = 500


class Glossary(Mapping[str, str | None]):
    """A mapping from each term to its translation, or to None if it is not to be translated."""

    def __init__(self, terms: Mapping[str, str | None] | Iterable[tuple[str, str | None]] = ()) -> None:
        self._terms: dict[str, str | None] = {}
        for term, translation in dict(terms).items():
            if not isinstance(term, str) or not isinstance(translation, str | None):
                raise UsageError(f"A term and its translation are strings, not {term!r} and {translation!r}.")
            term, translation = " ".join(term.split()), " ".join((translation or "").split())
            if not term or max(len(term), len(translation)) > MAX_TERM_LENGTH:
                raise UsageError(f"A term has 1 to {MAX_TERM_LENGTH} characters, and {term[:40]!r} does not.")
            self._terms[term] = translation if translation and translation != term else None
        self._search = TermSearch(self._terms)

    def __getitem__(self, term: str) -> str | None:
        return self._terms[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def find(self, text: str, language: str, whole: Sequence[Span] = ()) -> list[Constraint]:
        """Return the terms of a text in order, and in English their inflected forms too.

        Of two that overlap, the longer wins. None divides a span in `whole`.
        """
        inflection = source_inflection(self._terms) if base(language) == "en" and self._terms else None
        return [
            Constraint(hit.span, self._terms[hit.term] or hit.span.of(text))
            for hit in self._search.find(text, language, whole, inflection)
        ]
