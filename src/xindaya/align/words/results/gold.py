"""Reference links, and the alignment error rate against them (Och and Ney 2003)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.formats.plain import File, name_of, read_lines

_LINK = re.compile(r"(\d{1,9})([-?pP])(\d{1,9})")
_BETWEEN_LINKS = re.compile(r'[\s,;"]+')


class GoldPair(NamedTuple):
    """The reference links of one pair: the sure ones, and the possible ones, which include the sure."""

    sure: set[tuple[int, int]]
    possible: set[tuple[int, int]]


class Gold(NamedTuple):
    """The reference links of a corpus's first pairs, and the name of their file, for messages."""

    name: str
    pairs: list[GoldPair]


@dataclass(frozen=True, kw_only=True)
class AlignmentScore:
    """Precision, recall and alignment error rate, in percent, over a corpus's first `pairs` pairs."""

    precision: float
    recall: float
    aer: float
    pairs: int

    def to_dict(self) -> dict[str, float]:
        """Return the four figures by name."""
        return asdict(self)

    def __str__(self) -> str:
        return f"Precision {self.precision:.2f}, recall {self.recall:.2f}, AER {self.aer:.2f}"


def read_gold(file: File, encoding: str | None = None) -> Gold:
    """Read reference links, one pair to a line. A blank line is a pair with none, unless it ends the file."""
    name, pairs = name_of(file), []
    for number, line in enumerate(read_lines(file, encoding), 1):
        pair = GoldPair(set(), set())
        for item in filter(None, _BETWEEN_LINKS.split(line)):
            if not (link := _LINK.fullmatch(item)):
                raise InputError(
                    f"{name}, line {number}: {item[:40]!r} is not a link. Give each pair one line and "
                    "nothing else, with 0-1 for a sure link and 0?1 for a possible one."
                )
            for links in pair if link[2] == "-" else [pair.possible]:
                links.add((int(link[1]), int(link[3])))
        pairs.append(pair)
    while pairs and not pairs[-1].possible:
        pairs.pop()
    if not pairs:
        raise InputError(f"{name} holds no links. Give each pair one line, such as 0-0 1-2.")
    return Gold(name, pairs)


def check_fit(gold: Gold, size: int, lengths: Iterable[tuple[int, int]]) -> None:
    """Raise InputError unless the links fit a corpus of `size` pairs with these numbers of words."""
    if len(gold.pairs) > size:
        raise InputError(
            f"{gold.name} has {len(gold.pairs):,} lines, and the corpus only {size:,} pairs. "
            "Give one line for each of the corpus's first pairs."
        )
    for number, (pair, (source, target)) in enumerate(zip(gold.pairs, lengths, strict=False), 1):
        if outside := [(i, j) for i, j in pair.possible if i >= source or j >= target]:
            i, j = min(outside)
            raise InputError(
                f"{gold.name}, line {number}: the link {i}-{j} is outside a pair of {source} and {target} "
                "words. Links count from 0, source first, and the gold pairs must come first in the corpus. "
                "If they count words between spaces, give `tokenized=True`."
            )


def score(gold: Gold, links: Iterable[Sequence[tuple[int, int]]]) -> AlignmentScore:
    """Compare each pair's links with its reference links, summing the counts over all pairs."""
    found = sure = found_sure = found_possible = 0
    for pair, guesses in zip(gold.pairs, links, strict=False):
        found, sure = found + len(guesses), sure + len(pair.sure)
        found_sure += len(pair.sure.intersection(guesses))
        found_possible += len(pair.possible.intersection(guesses))
    return AlignmentScore(
        precision=100 * found_possible / max(found, 1),
        recall=100 * found_sure / max(sure, 1),
        aer=100 - 100 * (found_sure + found_possible) / max(found + sure, 1),
        pairs=len(gold.pairs),
    )
