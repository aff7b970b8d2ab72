"""Categories, features and words, each as one bit of an integer, so that a test is a few instructions."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple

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
        return not (other.present & ~self.present or other.absent & ~self.absent)


Test = tuple[Condition, ...]
"""One of them must hold."""


def passes(test: Test, tags: int) -> bool:
    for present, absent in test:  # noqa: SIM110  (a generator takes three times as long)
        if tags & present == present and not tags & absent:
            return True
    return False


class TagSet:
    """It grows only while a grammar is read."""

    def __init__(self) -> None:
        self._bits: dict[str, int] = {}
        self._roles = dict.fromkeys(ROLES, 0)
        self._words: dict[str, int] = {}
        self._possible: dict[int, int] = {}
        self._count = 0
        self.declare("categories", _CATEGORIES.split())
        self.declare("features", _FEATURES.split())
        self.built_in = (1 << self._count) - 1

    def _new_bit(self) -> int:
        self._count += 1
        return 1 << self._count - 1

    def declare(self, role: str, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._bits:
                self._bits[name] = self._new_bit()
            self._roles[role] |= self._bits[name]
            if role != "categories":
                self._roles["features"] |= self._bits[name]

    def role(self, role: str) -> int:
        return self._roles[role]

    def declared(self, name: str, line: Line) -> int:
        if name not in self._bits:
            nearest = difflib.get_close_matches(name, self._bits, n=1)
            raise line.error(
                f"{name!r} is no category or feature. "
                + (f"Did you mean {nearest[0]}? If not, declare" if nearest else "Declare")
                + " it in the grammar, or put it in quotes if it is a word of a pattern."
            )
        return self._bits[name]

    def mention_word(self, lemma: str) -> int:
        if lemma not in self._words:
            self._words[lemma] = self._new_bit()
        return self._words[lemma]

    def mention_possible(self, tags: int) -> int:
        """The bit of a word that has a reading with all these tags."""
        if tags not in self._possible:
            self._possible[tags] = self._new_bit()
        return self._possible[tags]

    def of(self, names: str) -> int:
        """Of names between dots. One that the grammar lacks cannot matter to it."""
        return sum({self._bits.get(name, 0) for name in names.split(".")})

    def of_word(self, lemma: str) -> int:
        return self._words.get(lemma, 0)

    def possible(self, readings: Iterable[int]) -> int:
        wanted = self._possible.items()
        return sum({bit for tags in readings for needed, bit in wanted if tags & needed == needed})

    def names(self, tags: int) -> list[str]:
        """The category first."""
        found = [name for name, bit in self._bits.items() if tags & bit and name != "word"]
        return sorted(found, key=lambda name: not self._bits[name] & self._roles["categories"])
