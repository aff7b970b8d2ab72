"""Reference beads, and the strict scores against them that Vecalign reports."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from xindaya.core.errors import InputError
from xindaya.formats.plain import File, name_of, parted_at_cr, read_lines

BeadIndices = tuple[tuple[int, ...], tuple[int, ...]]
"""A bead as the indices of its source sentences and of its target sentences."""

_SIDE = r"\[((?:\d{1,9}(?:,\d{1,9})*+)?)\]"
# Vecalign adds a cost.
_BEAD = re.compile(rf"{_SIDE}:{_SIDE}(?::[-+.\deE]+)?")
_REMEDY = "Give one on each line, such as [0, 1]:[0]."


@dataclass(frozen=True, kw_only=True)
class BeadScore:
    """Precision, recall and F1, from 0 to 1. Only an exact bead counts, and recall leaves omissions out."""

    precision: float
    recall: float
    f1: float

    def __str__(self) -> str:
        return f"Precision {self.precision:.3f}, recall {self.recall:.3f}, F1 {self.f1:.3f}"


def read_beads(file: File, encoding: str | None = None) -> set[BeadIndices]:
    """Read a file with one bead on each line, such as `[0, 1]:[0]`."""
    beads = set()
    for number, line in enumerate(parted_at_cr(read_lines(file, encoding)), 1):
        if bead := _BEAD.fullmatch("".join(line.split())):
            one, other = (tuple(map(int, filter(None, side.split(",")))) for side in bead.groups())
            beads.add((one, other))
        elif line.strip():
            raise InputError(f"{name_of(file)}, line {number}: {line[:40]!r} is not a bead. {_REMEDY}")
    if not (beads := beads - {((), ())}):
        raise InputError(f"{name_of(file)} holds no beads. {_REMEDY}")
    return beads


def score(documents: Iterable[tuple[set[BeadIndices], set[BeadIndices]]]) -> BeadScore:
    """Score the (gold, found) beads of some documents, with the counts of all of them added."""
    found = right = pairs = right_pairs = 0
    for gold, beads in documents:
        found, right = found + len(beads), right + len(beads & gold)
        pairs, right_pairs = pairs + sum(map(all, gold)), right_pairs + sum(map(all, beads & gold))
    precision, recall = right / max(found, 1), right_pairs / max(pairs, 1)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return BeadScore(precision=precision, recall=recall, f1=f1)
