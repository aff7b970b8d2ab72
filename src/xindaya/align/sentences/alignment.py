"""The result of sentence alignment: beads with their texts, which can be written as a corpus or scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from xindaya.align.sentences.documents import SplitText
from xindaya.align.sentences.gold import BeadScore, read_beads, score
from xindaya.align.sentences.lattice import BeadPath
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags
from xindaya.corpus.writing import CorpusWriter, plan_output
from xindaya.formats.outputs import Outputs, check_apart
from xindaya.formats.plain import File, name_of


@dataclass(frozen=True, slots=True)
class Bead:
    """A group of source and target sentences that translate each other. In an omission, one side has none."""

    source_indices: tuple[int, ...]
    target_indices: tuple[int, ...]
    source: str
    target: str
    confidence: float
    """The posterior probability that exactly these sentences belong together."""

    def __str__(self) -> str:
        return f"{list(self.source_indices)}:{list(self.target_indices)}"


@dataclass(frozen=True)
class SentenceAlignment:
    """The beads of a document and its translation, and the languages of the two."""

    beads: Sequence[Bead]
    """The beads in reading order. Each sentence is in exactly one."""
    source: str | None
    target: str | None
    _tags: Tags = field(default=(None, None), repr=False, compare=False)
    _files: Sequence[File] = field(default=(), repr=False, compare=False)
    """The two documents, which no output may replace."""

    def __str__(self) -> str:
        pairs = [bead for bead in self.beads if bead.source and bead.target]
        doubtful = sum(bead.confidence < 0.5 for bead in pairs)
        sources = sum(bool(bead.source) for bead in self.beads) - len(pairs)
        targets = sum(bool(bead.target) for bead in self.beads) - len(pairs)
        return (
            f"Pairs: {len(pairs):,}, including {doubtful:,} with a confidence under 0.5. "
            f"Sentences with no counterpart: {sources:,} in the source and {targets:,} in the target."
        )

    def write(
        self, output: File, *, min_confidence: float = 0, omissions: bool = False, overwrite: bool = False
    ) -> int:
        """Write the pairs as a corpus, and return how many were written.

        The file's name chooses the format. A binary stream gets TSV.
        """
        if not 0 <= min_confidence <= 1:
            raise UsageError(f"The least confidence must be from 0 to 1, not {min_confidence}.")
        has_text = any if omissions else all
        kept = {
            number: bead
            for number, bead in enumerate(self.beads, 1)
            if has_text((bead.source, bead.target)) and bead.confidence >= min_confidence
        }
        with Outputs(overwrite=overwrite) as files:
            plan = plan_output(output, None, self.source, self.target)
            check_apart(plan.files, self._files)
            writer = CorpusWriter(plan, files, self._tags, join_lines=False)
            pairs = ((bead.source, bead.target, "the alignment", number) for number, bead in kept.items())
            return writer.write(pairs, (bead.confidence for bead in kept.values()))

    def score(self, gold: File, *, encoding: str | None = None) -> BeadScore:
        """Compare the beads with a file of reference beads, such as `[0, 1]:[0]`."""
        reference = read_beads(gold, encoding)
        found = {(bead.source_indices, bead.target_indices) for bead in self.beads}
        for side, name in enumerate(("source", "target")):
            size = sum(len(bead[side]) for bead in found)
            if (last := max((index for bead in reference for index in bead[side]), default=-1)) >= size:
                raise InputError(
                    f"{name_of(gold)} names {name} sentence {last}, but there are only {size:,}. "
                    "Beads count from 0, source first. If they count lines, give `presplit=True`."
                )
        return score([(reference, found)])


def beads_of(source: SplitText, target: SplitText, path: BeadPath | None) -> list[Bead]:
    """Turn a path into beads, with an omission for each sentence that it leaves out.

    The path numbers only the sentences that are not blank. It is None if one side has no such sentence.
    """
    sides = (
        _Cursor(source, path and path.source_omitted.tolist()),
        _Cursor(target, path and path.target_omitted.tolist()),
    )
    beads: list[Bead] = []

    def omit(source_end: int, target_end: int) -> None:
        beads.extend(Bead((at,), (), text, "", chance) for at, text, chance in sides[0].skipped(source_end))
        beads.extend(Bead((), (at,), "", text, chance) for at, text, chance in sides[1].skipped(target_end))

    for (i, below, j, beyond), chance in zip(path.spans.tolist(), path.paired, strict=True) if path else ():
        one, other = sides[0].take(i, below), sides[1].take(j, beyond)
        omit(one[0], other[0])
        beads.append(Bead(one, other, source.joined(one), target.joined(other), _rounded(chance)))
    omit(len(source.sentences), len(target.sentences))
    return beads


class _Cursor:
    """A position in one text, which knows the sentences that beads have taken so far."""

    def __init__(self, text: SplitText, omitted: list[float] | None) -> None:
        self._text, self._filled = text, text.filled()
        self._omitted = dict(zip(self._filled, omitted or (), strict=False))
        self._taken: set[int] = set()
        self._next = 0

    def take(self, first: int, end: int) -> tuple[int, ...]:
        self._taken.update(indices := tuple(self._filled[first:end]))
        return indices

    def skipped(self, end: int) -> Iterator[tuple[int, str, float]]:
        """Yield the index, text and confidence of each sentence before `end` that is in no bead yet."""
        for index in range(self._next, end):
            if index not in self._taken:
                yield index, self._text.sentences[index], _rounded(self._omitted.get(index, 1))
        self._next = end


def _rounded(probability: float) -> float:
    return round(float(probability), 3)
