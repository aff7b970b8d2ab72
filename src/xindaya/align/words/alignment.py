"""One pair's links, and the lines in which they are written."""

from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any

from xindaya.core.types import Span


@dataclass(frozen=True, kw_only=True)
class Alignment:
    source: str
    target: str
    source_spans: tuple[Span, ...]
    """Where each word stands in `source`."""
    target_spans: tuple[Span, ...]
    links: tuple[tuple[int, int], ...]
    """A source word and a target word, each counted from 0."""
    log_probability: float | None = None
    """Of these links, if they are for one direction."""

    @property
    def source_words(self) -> list[str]:
        return [span.of(self.source) for span in self.source_spans]

    @property
    def target_words(self) -> list[str]:
        return [span.of(self.target) for span in self.target_spans]

    @property
    def word_pairs(self) -> list[tuple[str, str]]:
        source, target = self.source_words, self.target_words
        return [(source[i], target[j]) for i, j in self.links]

    def __str__(self) -> str:
        return " ".join(f"{i}-{j}" for i, j in self.links)

    def to_dict(self) -> dict[str, Any]:
        names = ("source", "target", "source_words", "target_words", "source_spans", "target_spans", "links")
        return {name: getattr(self, name) for name in (*names, "log_probability")}


def words_line(alignment: Alignment) -> str:
    return "\t".join(f"{source} → {target}" for source, target in alignment.word_pairs)


def giza_lines(alignment: Alignment, number: int, is_forward: bool) -> str:
    """GIZA++'s A3: the generated side, then the given side with the positions that each word generates."""
    given, generated = alignment.source_words, alignment.target_words
    origins = {j: i for i, j in alignment.links}
    if not is_forward:
        given, generated, origins = generated, given, dict(alignment.links)
    children = [""] * (len(given) + 1)
    for position in range(len(generated)):
        children[origins.get(position, -1) + 1] += f"{position + 1} "
    # A long pair's probability is too small for a float.
    score = alignment.log_probability
    probability = 0 if score is None else Decimal(score).exp(Context(prec=6))
    return (
        f"# Sentence pair ({number}) source length {len(given)} target length {len(generated)} "
        f"alignment score : {probability:g}\n{' '.join(generated)}\n"
    ) + " ".join(f"{word} ({{ {places}}})" for word, places in zip(["NULL", *given], children, strict=True))
