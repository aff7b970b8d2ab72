"""Categories, features and words, each as one bit of an integer, so that a test is a few instructions."""

import difflib
from collections.abc import Iterable
from typing import Any, NamedTuple

from xindaya.engines.rules.notation.files import Line

# What the engine and the languages give to words, so no grammar has to declare them.
_CATEGORIES = "START END n v adj adv name num measure punct"
_FEATURES = (
    "word unknown kept capital governing plural third past participle ing comparative superlative "
    "spelt ordinal one year large over echo person place"
)
ROLES = ("categories", "features", "rising", "spreading", "agreeing")


class Condition(NamedTuple):
    """Tags that must be there, and tags that must not. As a change: those to add, and those to remove."""

    present: int = 0
    absent: int = 0

    def implies(self, other: "Condition") -> bool:
        """Return whether everything that meets this condition meets the other."""
        return not (other.present & ~self.present or other.absent & ~self.absent)


Test = tuple[Condition, ...]
"""Alternative conditions, of which one must hold."""


def passes(test: Test, tags: int) -> bool:
    """Return whether a word's or a phrase's tags meet any condition of a test."""
    for present, absent in test:  # noqa: SIM110  (a generator takes three times as long)
        if tags & present == present and not tags & absent:
            return True
    return False


class TagSet:
    """The bit of each category, feature and word that a grammar names. It grows only while that is parsed."""

    def __init__(self) -> None:
        self._bits: dict[str, int] = {}
        self._roles = dict.fromkeys(ROLES, 0)
        self._words: dict[str, int] = {}
        self._possible: dict[int, int] = {}
        self._count = 0
        self.declare("categories", _CATEGORIES.split())
        self.declare("features", _FEATURES.split())
        self.built_in = (1 << self._count) - 1

    def _bit(self, bits: dict[Any, int], key: str | int) -> int:
        """Return a key's bit in one of the tables, giving it the next free bit if it has none."""
        if key not in bits:
            bits[key] = 1 << self._count
            self._count += 1
        return bits[key]

    def declare(self, role: str, names: Iterable[str]) -> None:
        """Give tags a role, such as `categories` or `agreeing`, and a bit if they have none."""
        for name in names:
            self._roles[role] |= self._bit(self._bits, name)
            if role != "categories":
                self._roles["features"] |= self._bits[name]

    def role(self, role: str) -> int:
        """Return the bits of all the tags that have a role."""
        return self._roles[role]

    def declared(self, name: str, line: Line) -> int:
        """Return a tag's bit, or raise an error for the line if the tag is not declared."""
        if name not in self._bits:
            nearest = difflib.get_close_matches(name, self._bits, n=1)
            raise line.error(
                f"{name!r} is no category or feature. "
                + (f"Did you mean {nearest[0]}? If not, declare" if nearest else "Declare")
                + " it in the grammar, or put it in quotes if it is a word of a pattern."
            )
        return self._bits[name]

    def mention_word(self, lemma: str) -> int:
        """Return the bit of a word that a pattern names, giving it one if it has none."""
        return self._bit(self._words, lemma)

    def mention_possible(self, tags: int) -> int:
        """Return the bit that means "has a reading with all these tags", making one if there is none."""
        return self._bit(self._possible, tags)

    def of(self, names: str) -> int:
        """Return the bits of names joined by dots.

        A name that the grammar lacks has none, as it cannot matter.
        """
        return sum({self._bits.get(name, 0) for name in names.split(".")})

    def of_word(self, lemma: str) -> int:
        """Return a word's bit, or 0 if no pattern names it."""
        return self._words.get(lemma, 0)

    def possible(self, readings: Iterable[int]) -> int:
        """Return the bits of `mention_possible` that a word with these readings has."""
        wanted = self._possible.items()
        return sum({bit for tags in readings for needed, bit in wanted if tags & needed == needed})

    def names(self, tags: int) -> list[str]:
        """Return the names of some tags, with the category first."""
        found = [name for name, bit in self._bits.items() if tags & bit and name != "word"]
        return sorted(found, key=lambda name: not self._bits[name] & self._roles["categories"])
