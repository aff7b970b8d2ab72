"""Find the sources that are translated in more than one way."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import regex

from xindaya.core.types import NOWHERE, Fault
from xindaya.text.words import LETTER

Place = TypeVar("Place")

# Access keys, case, spaces and the marks at the end make no other translation.
_INCIDENTAL = regex.compile(r"[(（][_&~]\w[)）]|[_&~\s]|[.:：。…!！]++\s*+\Z")


class Variants(Generic[Place]):
    """The translations that each source has in one language, with the places of each."""

    def __init__(self) -> None:
        self._by_source: dict[tuple[str, str], dict[str, tuple[str, list[Place]]]] = {}

    def add(self, source: str, target: str, place: Place, context: str = "") -> None:
        """Record a translation. Sources with different contexts are meant to differ."""
        if source != target and LETTER.search(source):
            variants = self._by_source.setdefault((source, context), {})
            variants.setdefault(_INCIDENTAL.sub("", target).casefold(), (target, []))[1].append(place)

    def faults(self, described: Callable[[Place], str]) -> Iterator[tuple[Place, Fault]]:
        """Yield a warning at the first place of each translation but the commonest."""
        for (source, _), variants in self._by_source.items():
            (usual, at), *others = sorted(variants.values(), key=lambda variant: -len(variant[1]))
            for target, places in others:
                message = (
                    f"{source[:60]!r} is {target[:60]!r} here, and {usual[:60]!r} in {described(at[0])}."
                )
                yield (
                    places[0],
                    Fault("inconsistent", f"{message} Use one, if they mean the same.", NOWHERE),
                )
