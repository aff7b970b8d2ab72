"""Read Moses's phrase and reordering tables, in their text forms."""

import math
from array import array
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np

from xindaya.compute.arrays import Floats, Longs
from xindaya.core.errors import InputError
from xindaya.core.progress import track
from xindaya.engines.statistical.model.settings import LONGEST_PHRASE
from xindaya.engines.statistical.model.table import LONGEST_TARGET, Entries, TableBuilder, key_of, pair_keys
from xindaya.formats.plain import read_blocks

Row = TypeVar("Row")
_LOWEST_SCORE = -100.0
"""Moses's floor for a logarithm."""


class _WordNumbers(dict[str, int]):
    """A vocabulary that gives each new word the next number."""

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]

    def of(self, phrase: str) -> list[int]:
        """Return the numbers of a phrase's words."""
        return [self[word] for word in phrase.replace("\t", " ").split(" ") if word]


def _rows(path: Path, shape: str, parse: Callable[[list[str]], Row]) -> Iterator[Row]:
    number = 0
    with track(f"Reading {path.name}", None, "lines") as advance:
        for block in read_blocks(path):
            for line in block.lines:
                number += 1
                try:
                    if line.strip():
                        yield parse(line.split("|||"))
                except (ValueError, IndexError) as error:
                    raise InputError(
                        f"{path}, line {number}: this is not `{shape}`. Check the line, and num-features."
                    ) from error
            advance(len(block.lines))


def _logarithms(field: str, count: int) -> list[float]:
    values = list(map(float, field.split()))
    if len(values) != count or not 0 <= min(values) <= sum(values) < math.inf:
        raise ValueError
    return [max(math.log(value), _LOWEST_SCORE) if value else _LOWEST_SCORE for value in values]


class PhraseReader:
    """A reader of one system's tables, which numbers the words of both sides as it meets them."""

    def __init__(self, width: int) -> None:
        self.source, self.target, self.longest = _WordNumbers({"": 0}), _WordNumbers({"": 0}), 1
        self._width, self.uses = width, array("i")
        """The words of every source phrase, from which their counts are estimated."""

    def read(self, path: Path) -> tuple[Longs, Longs, Entries]:
        """Read a phrase table. Return each entry's source key, its target key, and the entries."""
        builder, target_keys, last_key = TableBuilder(self._width), array("q"), 0
        shape = f"source ||| target ||| {self._width} scores ||| links"
        for source, target, scores, links in _rows(path, shape, self._parse):
            # Moses itself tries no longer phrase.
            if 0 < len(source) <= LONGEST_PHRASE and len(target) <= LONGEST_TARGET:
                builder.add(key := key_of(source), target, links, scores)
                target_keys.append(key_of(target))
                if key != last_key:
                    last_key, self.longest = key, max(self.longest, len(source))
                    self.uses.extend(source)
        keys, entries = builder.built()
        return keys, np.frombuffer(target_keys, np.int64), entries

    def _parse(self, fields: list[str]) -> tuple[list[int], list[int], list[float], list[int]]:
        source, target = self.source.of(fields[0]), self.target.of(fields[1])
        written = fields[3].split() if len(fields) > 3 else []
        # With no links, each word is linked to the whole phrase.
        links = [0 if written else (1 << len(source)) - 1] * len(target)
        for link in written:
            i, j = map(int, link.split("-"))
            links[j] |= 1 << range(len(source))[i]
        return source, target, _logarithms(fields[2], self._width), links

    def reordering(self, path: Path, width: int, keys: Longs, target_keys: Longs | None) -> Floats:
        """Read a reordering table, and return its scores as [entry, column].

        An entry that it lacks gets zeros, as in Moses. With no target keys, the table goes by the source
        phrase alone.
        """
        sources, targets, values = array("q", [0]), array("q", [0]), array("f", [0.0] * width)
        is_by_pair = target_keys is not None

        def parse(fields: list[str]) -> tuple[int, int, list[float]]:
            # A longer phrase matches no entry, and its key would take quadratic time.
            source = key_of(self.source.of(fields[0])[: LONGEST_PHRASE + 1])
            target = key_of(self.target.of(fields[1])[: LONGEST_TARGET + 1]) if is_by_pair else 0
            return source, target, _logarithms(fields[1 + is_by_pair], width)

        shape = f"source ||| {'target ||| ' * is_by_pair}{width} scores"
        for source, target, scores in _rows(path, shape, parse):
            sources.append(source)
            targets.append(target)
            values.extend(scores)
        listed = pair_keys(np.frombuffer(sources, np.int64), np.frombuffer(targets, np.int64))
        wanted = pair_keys(keys, 0 * keys if target_keys is None else target_keys)
        order = np.argsort(listed)
        rows = order[np.minimum(listed[order].searchsorted(wanted), len(order) - 1)]
        return np.frombuffer(values, np.float32).reshape(-1, width)[np.where(listed[rows] == wanted, rows, 0)]
