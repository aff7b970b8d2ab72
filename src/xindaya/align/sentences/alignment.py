"""The result of sentence alignment: beads with their texts, which can be written as a corpus or scored."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from xindaya.align.sentences.documents import SplitText
from xindaya.align.sentences.gold import BeadScore, read_beads, score
from xindaya.align.sentences.lattice import BeadPath
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags
from xindaya.corpus.writing import CorpusWriter, plan_output
from xindaya.formats.outputs import Outputs, check_apart
from xindaya.formats.plain import File, name_of
from xindaya.formats.rows import Cell


@dataclass(frozen=True, slots=True)
class Bead:
    """A group of source and target sentences that translate each other. In an omission, one side has none."""

    source_indices: tuple[int, ...]
    target_indices: tuple[int, ...]
    source: str
    target: str
    confidence: float
    """The posterior probability that exactly these sentences belong together."""
    file: str = field(default="", kw_only=True)
    """In two folders, the original's path within its own. The indices then count within that file."""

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
    """The documents, which no output may replace."""
    unpaired: tuple[str, ...] = field(default=(), kw_only=True)
    """The files of two folders that have no counterpart, or only a copy."""
    failures: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """Each original of two folders that could not be aligned, with the reason."""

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
            pairs = (
                (bead.source, bead.target, bead.file or "the alignment", number)
                for number, bead in kept.items()
            )
            columns: dict[str, Iterator[Cell]] = {"confidence": (bead.confidence for bead in kept.values())}
            if any(bead.file for bead in self.beads):
                columns["file"] = (bead.file for bead in kept.values())
            return writer.write(pairs, columns)

    def score(self, gold: File, *, encoding: str | None = None) -> BeadScore:
        """Compare the beads with a file of reference beads, such as `[0, 1]:[0]`."""
        if any(bead.file for bead in self.beads):
            raise UsageError(
                "Reference beads are those of one document. Align two files, and not two folders."
            )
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
    rows, columns = source.filled(), target.filled()
    pairs = []
    for (i, i_end, j, j_end), chance in zip(path.spans.tolist(), path.paired, strict=True) if path else ():
        one, other = tuple(rows[i:i_end]), tuple(columns[j:j_end])
        pairs.append(Bead(one, other, source.joined(one), target.joined(other), _rounded(chance)))
    sources = _omitted(source, [pair.source_indices for pair in pairs], path.source_omitted if path else ())
    targets = _omitted(target, [pair.target_indices for pair in pairs], path.target_omitted if path else ())
    # The sort is stable, so each pair follows the omissions before it, of which the source's come first.
    placed = [(place, Bead((at,), (), source.sentences[at], "", chance)) for place, at, chance in sources]
    placed += [(place, Bead((), (at,), "", target.sentences[at], chance)) for place, at, chance in targets]
    placed += enumerate(pairs)
    return [bead for _, bead in sorted(placed, key=lambda one: one[0])]


def _omitted(
    text: SplitText, paired: Sequence[tuple[int, ...]], posteriors: Iterable[float]
) -> Iterator[tuple[int, int, float]]:
    """Yield for each sentence in no pair: how many pairs start before it, its index, and its confidence."""
    chances = dict(zip(text.filled(), posteriors, strict=False))
    for at in sorted(set(range(len(text.sentences))).difference(*paired)):
        yield bisect(paired, (at,)), at, _rounded(chances.get(at, 1))


def _rounded(probability: float) -> float:
    return round(float(probability), 3)
