"""The report that `train` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

_SIGNIFICANT = 0.05
# The bootstrap finds no variance among a few pairs, and so calls any change significant.
_MIN_PAIRS_TO_TELL = 20


@dataclass(frozen=True, kw_only=True)
class TrainingCandidate:
    """An engine that `auto` considered."""

    engine: str
    reason: str
    """Why it was trained, or was not."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """BLEU and chrF on the dev pairs. Empty if it was not trained, or there were none."""


@dataclass(frozen=True, kw_only=True)
class TrainingReport:
    """Where a trained model is, what it learnt from, and how it scores."""

    path: Path
    engine: str
    """The engine's name, which is `base` for a fine-tuned model."""
    source: str
    target: str
    pairs: int
    """The number of pairs that the model learnt from, after cleaning."""
    dev_pairs: int
    scores: Mapping[str, float]
    """BLEU and chrF on the dev pairs. Empty if there were none."""
    base_scores: Mapping[str, float] = field(default_factory=dict)
    """The base's scores on the same pairs, for a fine-tuned model."""
    p_values: Mapping[str, float] = field(default_factory=dict)
    """The significance of each difference from the base, by the paired bootstrap."""
    candidates: tuple[TrainingCandidate, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the report as the command prints it in JSON."""
        return asdict(self) | {"path": str(self.path), "candidates": list(map(asdict, self.candidates))}

    def to_text(self) -> str:
        """Return the report as lines for a person to read."""
        if not self.scores:
            return "\n".join([*self._choice(), "No pairs could be spared for a dev score."])
        scores = f"Dev {_listed(self.scores)}, on {self.dev_pairs:,} pairs."
        return "\n".join([*self._choice(), scores, *self._change()])

    def _choice(self) -> Iterator[str]:
        rivals = sum(bool(one.scores) for one in self.candidates) > 1
        for one in self.candidates:
            scores = f" Dev {_listed(one.scores)}." if rivals and one.scores else ""
            yield f"{one.engine}: {one.reason}{scores}"
        if self.candidates:
            reason = "which has the best dev BLEU" if rivals else "the only one trained"
            yield f"Chose {self.engine}, {reason}."

    def _change(self) -> list[str]:
        if not self.base_scores:
            return []
        changes = {name: score - self.base_scores[name] for name, score in self.scores.items()}
        shown = ", ".join(f"{name} {by:+.2f} (p = {self.p_values[name]:.3f})" for name, by in changes.items())
        if changes["BLEU"] <= 0:
            verdict = "Nothing was gained: keep using the base, or give more pairs or more `minutes=`."
        elif self.dev_pairs < _MIN_PAIRS_TO_TELL:
            verdict = "No gain is shown: there are too few dev pairs to tell."
        elif self.p_values["BLEU"] >= _SIGNIFICANT:
            verdict = "No gain is shown: one so small may be chance. Give more pairs or more `minutes=`."
        else:
            verdict = "The gain is significant."
        return [f"Before fine-tuning: {_listed(self.base_scores)}. The change: {shown}.", verdict]


def _listed(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
