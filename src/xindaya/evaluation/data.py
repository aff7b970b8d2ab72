"""The data of an evaluation: each system's scores, and the texts behind them that the page quotes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from xindaya.core.types import Fault
from xindaya.resources.glossary import Glossary


@dataclass(frozen=True, kw_only=True)
class Score:
    """One system's result by one metric, with sacreBLEU's signature of the metric's settings."""

    value: float
    interval: tuple[float, float]
    """The 95% bootstrap interval."""
    p_value: float | None
    """The p-value of the difference from the first system, which itself has None."""
    signature: str


@dataclass(frozen=True, kw_only=True)
class LengthBand:
    """One system's scores on the sentences whose length in words lies in a range."""

    shortest: int
    longest: int | None
    """None in the last band. A Chinese or Japanese character counts as one word."""
    sentences: int
    scores: Mapping[str, float]

    @property
    def label(self) -> str:
        """The range as text, such as `10-19` or `60+`."""
        return f"{self.shortest}+" if self.longest is None else f"{self.shortest}-{self.longest}"


@dataclass(frozen=True, kw_only=True)
class SystemReport:
    """One system's translations of the test set, and their scores."""

    name: str
    scores: Mapping[str, Score]
    """The keys are `BLEU`, `chrF` and `TER`."""
    by_length: Sequence[LengthBand]
    warnings: Mapping[str, int] | None
    """The number of warnings of each kind, or None for translations that were made elsewhere."""
    translations: Sequence[str]


class Row(NamedTuple):
    """One sentence of the test set. The last three fields have an item for each system."""

    line: int
    source: str | None
    reference: str
    translations: Sequence[str]
    chrf: Sequence[float]
    faults: Sequence[Sequence[Fault]]


@dataclass(frozen=True, kw_only=True)
class EvaluationData:
    """Everything that the report's page is made from. Nested sequences go by system, then by sentence."""

    source_language: str | None
    target_language: str
    sources: Sequence[str] | None
    references: Sequence[Sequence[str]]
    systems: Sequence[SystemReport]
    chrf: Sequence[Sequence[float]]
    faults: Sequence[Sequence[Sequence[Fault]]] | None = None
    """The warnings that each model gave as it ran."""
    glossary: Glossary | None
    seed: int
    files: Sequence[Path] = ()
    """The inputs, which the page may not replace."""

    def rows(self) -> Iterator[Row]:
        """Yield each sentence with its first reference and every system's translation."""
        for index, reference in enumerate(self.references[0]):
            yield Row(
                index + 1,
                self.sources[index] if self.sources else None,
                reference,
                [system.translations[index] for system in self.systems],
                [scores[index] for scores in self.chrf],
                [faults[index] for faults in self.faults] if self.faults else [()] * len(self.systems),
            )
