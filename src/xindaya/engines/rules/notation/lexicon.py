"""The bilingual lexicon, from the files of words: `word category.feature = sense; sense (words near it)`."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from xindaya.engines.rules.notation.files import Line, lines_of
from xindaya.engines.rules.notation.tags import TagSet

_ENTRY = re.compile(r"(.+?)\s+([A-Za-z][\w.-]*)\s*[=＝]\s*(.+)")
_SENSE = re.compile(r"([^\[\]()（）]+?)\s*(?:\[([^\[\]]+)\])?\s*(?:[(（]([^()（）]+)[)）])?")
_PARTS = "parts"
LONGEST_PHRASE = 6


class Sense(NamedTuple):
    """One translation of a word."""

    text: str
    governed: str = ""
    """Words that follow only where a rule says that the sense governs something: wait [for]."""
    near: frozenset[str] = frozenset()
    """If there are any, the sense is chosen only near one of these words."""


class LexiconEntry(NamedTuple):
    """A word's tags and senses in one category, with the file that gives them."""

    tags: int
    senses: tuple[Sense, ...]
    origin: str
    rank: int
    """The place of its file in the order of files. An earlier one is trusted more."""


class BilingualLexicon(dict[str, list[LexiconEntry]]):
    """The entries of one direction, by word. A word in an earlier file hides that word in the later ones."""

    def __init__(self, paths: Sequence[Path], tags: TagSet, headword: Callable[[str], str]) -> None:
        self._headword = headword
        self.parts: dict[str, list[str]] = {}
        """Words that are to be read as several."""
        self._tags, self._known_tags = tags, dict[str, int]()
        for rank, path in enumerate(paths):
            for line in lines_of(path):
                self._add(line, rank)
        phrases = (word for word in self if " " in word)
        self.phrase_starts = {re.split(mark, phrase)[0] for phrase in phrases for mark in (" ", "[-' ]")}

    def entries(self, word: str) -> Sequence[LexiconEntry]:
        """Return a word's entries, one for each category, with the likeliest first."""
        return self.get(word, ())

    def _add(self, line: Line, rank: int) -> None:
        if not (match := _ENTRY.fullmatch(line.text)):
            raise line.error("Write a word, its category, = and its senses, as in `猫 n = cat; kitty`.")
        word, names, written = self._headword(" ".join(match[1].split())), match[2], match[3]
        if word.count(" ") >= LONGEST_PHRASE:
            raise line.error(f"A phrase may have {LONGEST_PHRASE} words. For more, write a rule.")
        if names == _PARTS:
            written = self._headword(written)
            if "".join(written.split()) != word:
                raise line.error(f"The parts must spell {word}, with spaces between them.")
            if word not in self:
                self.parts[word] = written.split()
            return
        entry = LexiconEntry(self._tags_of(names, line), _senses(written, line), line.path.name, rank)
        if word in self.parts:
            return
        entries = self.setdefault(word, [])
        if not entries or entries[0].rank == rank:
            # What is added at the end of a file is meant to overrule what it says already.
            category = entry.tags & self._tags.role("categories")
            same = next((index for index, other in enumerate(entries) if other.tags & category), len(entries))
            entries[same : same + 1] = [entry]

    def _tags_of(self, names: str, line: Line) -> int:
        if names not in self._known_tags:
            spelt = (name if self._tags.of(name) else name.lower() for name in names.split("."))
            tags = sum({self._tags.declared(name, line) for name in spelt})
            if (tags & self._tags.role("categories")).bit_count() != 1:
                raise line.error(f"{names} must have one category, such as n, v, adj, adv or name.")
            self._known_tags[names] = tags
        return self._known_tags[names]


def _senses(written: str, line: Line) -> tuple[Sense, ...]:
    if len(written) == 1 or written.isalnum():
        return (Sense(written),)
    senses = []
    for text in filter(None, map(str.strip, re.split("[;；]", written))):
        if not (match := _SENSE.fullmatch(text)):
            raise line.error(f"{text!r} is no sense. Write `wait`, `wait [for]` or `play (ball game)`.")
        senses.append(Sense(match[1], match[2] or "", frozenset(re.findall(r"[^\s,，、]+", match[3] or ""))))
    if all(sense.near for sense in senses):
        raise line.error("One sense must have no words in round brackets, to serve when none is near.")
    return tuple(senses)
