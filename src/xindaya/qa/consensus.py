"""Measure how far each translation of a sentence is from the others, as minimum Bayes risk decoding does.

Systems tend to be right in the same way and wrong in different ways, so the odd one out is often the worst.
This needs no reference, and works in any language.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.qa.coverage import stem_of
from xindaya.text.words import words

FEWEST_SYSTEMS = 3
"""Two systems are equally far from each other, so neither stands out."""

_Word = tuple[str, int]
"""A stem, and which of its occurrences this is."""


class ConsensusDistance(NamedTuple):
    """One translation's distance from the other systems', and the words that make it up."""

    distance: float
    """The mean number of words to add and remove to reach another system's translation, in any order."""
    own: list[Span]
    """This translation's words that most of the others lack."""
    lacking: list[str]
    """The words that most of the others have, and this translation lacks."""


def consensus_distances(translations: Sequence[str], language: str) -> list[ConsensusDistance]:
    """Return each translation's distance from the others, as bags of stems."""
    bags = [_bag(text, base(language)) for text in translations]
    votes = Counter(word for bag in bags for word in bag)
    others, total = len(bags) - 1, votes.total()
    spellings = {
        word: bag[word].of(text) for bag, text in zip(bags, translations, strict=True) for word in bag
    }
    usual = [word for word, count in votes.items() if count > others / 2]
    return [
        ConsensusDistance(
            # Lacking a word costs one for each system that has it; having it, one for each that has not.
            (total + sum(len(bags) - 2 * votes[word] for word in bag)) / others,
            [span for word, span in bag.items() if votes[word] - 1 < others / 2],
            [spellings[word] for word in usual if word not in bag],
        )
        for bag in bags
    ]


def _bag(text: str, language: str) -> dict[_Word, Span]:
    bag, seen = {}, Counter[str]()
    for span in words(text):
        stem = stem_of(span.of(text), language)
        seen[stem] += 1
        bag[stem, seen[stem]] = span
    return bag
