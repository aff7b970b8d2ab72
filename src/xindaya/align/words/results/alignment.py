"""The word links of one sentence pair, and the formats in which they are written and drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any

from xindaya.core.types import Span
from xindaya.formats.figures import Figure, inline_svg, label, linked_words, stacked, svg_file, text_width
from xindaya.formats.markup import element, page


@dataclass(frozen=True, kw_only=True)
class Alignment:
    """One sentence pair, with its words and the links between them."""

    source: str
    target: str
    source_spans: tuple[Span, ...]
    """Where each word stands in `source`."""
    target_spans: tuple[Span, ...]
    links: tuple[tuple[int, int], ...]
    """Pairs of a source word and a target word, each counted from 0."""
    log_probability: float | None = None
    """The log probability of these links, or None if they are not for a single direction."""

    @property
    def source_words(self) -> list[str]:
        return [span.of(self.source) for span in self.source_spans]

    @property
    def target_words(self) -> list[str]:
        return [span.of(self.target) for span in self.target_spans]

    @property
    def word_pairs(self) -> list[tuple[str, str]]:
        """The source word and the target word of each link."""
        source, target = self.source_words, self.target_words
        return [(source[i], target[j]) for i, j in self.links]

    def __str__(self) -> str:
        return " ".join(f"{i}-{j}" for i, j in self.links)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that the JSON format has."""
        names = ("source", "target", "source_words", "target_words", "source_spans", "target_spans", "links")
        return {name: getattr(self, name) for name in (*names, "log_probability")}


def words_line(alignment: Alignment, separator: str = "\t") -> str:
    """Format the links as `source → target`, with a separator between them."""
    return separator.join(f"{source} → {target}" for source, target in alignment.word_pairs)


def giza_lines(alignment: Alignment, number: int, is_forward: bool) -> str:
    """Format a pair as GIZA++'s A3: the generated side, then each given word with what it generates."""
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


_TITLE = "Word links"
_STYLE = """
main { margin: 0 auto; max-width: 80rem; padding: 1rem; }
h1 { font-size: 1.35rem; margin: 0; }
p, h2 { margin: 0 0 0.4rem; color: var(--muted); font-size: 0.85rem; font-weight: 400; }
section { margin: 0.8rem 0; padding: 0.8rem 1rem; overflow-x: auto; background: var(--card);
  border: 1px solid var(--line); border-radius: var(--radius); }
"""


def as_svg(pairs: Sequence[Alignment], total: int) -> str:
    """Draw the pairs one under another in one SVG file. `total` is the size of their corpus."""
    figures = [_caption(_summary(pairs, total))]
    for number, pair in enumerate(pairs, 1):
        figures.append(stacked([_caption(f"Pair {number}"), _drawn(pair)], 2))
    return svg_file(stacked(figures, 18), _TITLE)


def as_html(pairs: Sequence[Alignment], total: int) -> str:
    """Draw each pair in its own section of an HTML page. `total` is the size of their corpus."""
    sections = []
    for number, pair in enumerate(pairs, 1):
        drawing = inline_svg(_drawn(pair), words_line(pair, "; ") or "No links")
        sections.append(element("section", element("h2", f"Pair {number}"), drawing))
    body = element("main", element("h1", _TITLE), element("p", _summary(pairs, total)), sections)
    return page(_TITLE, body, style=_STYLE)


def _summary(pairs: Sequence[Alignment], total: int) -> str:
    return f"Pairs drawn: {len(pairs):,} of {total:,}. A word in a dashed box has no link."


def _caption(text: str) -> Figure:
    return Figure(text_width(text), 20, label(0, 14, text, opacity=0.72))


def _drawn(pair: Alignment) -> Figure:
    return linked_words(pair.source_words, pair.target_words, pair.links)
