"""A translation memory, which finds the exact and the fuzzy matches of a text."""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz.distance import Levenshtein

from xindaya.core.types import Match, Span
from xindaya.core.units import CONFIRMED
from xindaya.formats.review import MemoryPair
from xindaya.resources.normalization import normalized, words_of

if TYPE_CHECKING:
    from xindaya.resources.memory_index import MemoryIndex

EXACT = 100
LEAST_PERCENT = 60
MOST_MATCHES = 3
# Only a memory full of near duplicates has more candidates than this that could beat the best so far.
_MOST_COMPARED = 500
# A source that a memory has this often, as "Yes" in the review of a table, will be looked up as often.
_FEWEST_CACHED = 10


class _Repeats(NamedTuple):
    """The pairs that share a source, the latest first, sorted so that no look-up has to go through all."""

    by_key: dict[str, list[MemoryPair]]
    distinct: list[MemoryPair]
    """The latest of each set of pairs that differ only in where they stood."""


class Memory:
    """A translation memory, which is safe to share among threads."""

    def __init__(self, pairs: "Iterable[tuple[str, str]] | MemoryIndex") -> None:
        # The index imports NumPy, which the rules otherwise start without.
        from xindaya.resources.memory_index import MemoryIndex, build_index

        if not isinstance(pairs, MemoryIndex):
            pairs = build_index((source, target, None) for source, target in pairs)
        self._index = pairs
        self._repeats: dict[str, _Repeats] = {}

    def __len__(self) -> int:
        return len(self._index.lengths)

    def digest(self) -> str:
        """Return a hash that changes with any pair, its metadata or its order."""
        digest = sha256(self._index.secret)
        digest.update(self._index.text_starts.data)
        digest.update(self._index.texts.data)
        return digest.hexdigest()

    def exact(self, text: str) -> Match | None:
        """Return the latest translation of the same text, and a person's if there is one.

        Text that nobody has confirmed, such as an untouched row of a review, is never 100 percent.
        """
        pairs = (pair for pair in self.pairs_with_source(text) if pair.target)
        if not (best := max(pairs, key=lambda pair: pair.metadata.is_human, default=None)):
            return None
        percent = EXACT if best.metadata.state in CONFIRMED else EXACT - 1
        return Match(percent, Span(0, len(text)), best.source, best.target)

    def pairs_with_source(self, text: str, key: str = "") -> list[MemoryPair]:
        """Return the pairs with the same source, the latest first.

        Where there are many, it returns those of the unit `key`, and then one of each other kind.
        """
        source = normalized(text)
        if not (repeats := self._repeats.get(source)):
            pairs = list(self._index.with_source(source))
            if len(pairs) < _FEWEST_CACHED:
                return pairs
            repeats = self._repeats[source] = _sort_repeats(pairs)
        return [*repeats.by_key.get(normalized(key), ()), *repeats.distinct]

    def full_matches(self, text: str) -> list[Match]:
        """Return the latest three different translations that a person gave the same text."""
        found: dict[str, Match] = {}
        for source, target, metadata in self.pairs_with_source(text):
            if metadata.state in CONFIRMED:
                found.setdefault(target, Match(EXACT, Span(0, len(text)), source, target))
            if len(found) == MOST_MATCHES:
                break
        return list(found.values())

    def search(self, text: str) -> list[Match]:
        """Return up to three matches of at least 60 percent, with different translations, best first.

        The percentage is the share of the longer text's words that need no edit. Each Han character is a
        word. Only what a person wrote or confirmed is offered.
        """
        words, wanted, best = words_of(text), normalized(text), self.full_matches(text)
        candidates = self._index.sharing(words, LEAST_PERCENT) if words else ()
        for number, bound in islice(candidates, _MOST_COMPARED):
            if len(best) == MOST_MATCHES and min(bound, EXACT - 1) <= best[-1].percent:
                break
            source, target, _ = self._index.pair(number)
            past = words_of(source)
            longer = max(len(words), len(past))
            percent = 100 * (longer - Levenshtein.distance(words, past)) // longer
            if percent >= LEAST_PERCENT and normalized(source) != wanted:
                best.append(Match(min(percent, EXACT - 1), Span(0, len(text)), source, target))
                distinct: dict[str, Match] = {}
                for match in sorted(best, key=lambda match: -match.percent):
                    distinct.setdefault(match.past_target, match)
                best = list(distinct.values())[:MOST_MATCHES]
        return best


def _sort_repeats(pairs: list[MemoryPair]) -> _Repeats:
    by_key: dict[str, list[MemoryPair]] = defaultdict(list)
    distinct: dict[object, MemoryPair] = {}
    for pair in pairs:
        if pair.metadata.key:
            by_key[normalized(pair.metadata.key)].append(pair)
        distinct.setdefault((pair.target, pair.metadata._replace(key="", file="", place="")), pair)
    return _Repeats(by_key, list(distinct.values()))
