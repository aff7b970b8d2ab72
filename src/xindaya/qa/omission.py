"""Find the part of a source that its translation leaves out, by their lengths and their links."""

from collections.abc import Sequence

from xindaya.align.pairs.aligner import PairAligner
from xindaya.core.types import Link, Span
from xindaya.text.words import width, words

_SHORTEST_CLAUSE = 24
_FULL_RATIO = 0.85
"""A translation of this share of its expected width, or more, is taken to have lost nothing."""
_UNLIKELY, _LEAST_EVIDENCE = 0.4, 1.0
"""A word is evidence of an omission by as much as its probability of being translated is below the first."""


def text_width(text: str) -> int:
    """Return a text's width, with each run of blanks counted as one."""
    return width(" ".join(text.split()))


def find_omission(
    source: str, target: str, ratio: float, links: Sequence[Link], aligner: PairAligner | None
) -> Span | None:
    """Return the source span that seems lost. `ratio` is the translation's width over that expected.

    With no links, a translation that is short enough to be suspect is aligned.
    """
    if ratio >= _FULL_RATIO:
        return None
    if ratio == 0:
        return Span(0, len(source))
    total, gap = text_width(source), Span(0, 0)
    if links:
        gap = _widest_unlinked(source, links)
    elif aligner and aligner.knows_meanings and total > _SHORTEST_CLAUSE:
        gap = _least_translated(aligner.align(source, target).translated)
    missing = text_width(gap.of(source))
    # Links are noisy and lengths vary, so both must point to an omission.
    if missing >= max(_SHORTEST_CLAUSE, 0.2 * total) and ratio < 1 - 0.5 * missing / total:
        return gap
    # The length ratio of a short sentence varies more.
    is_too_short = ratio < 0.65 - 5 / max(total, 1)
    return Span(0, len(source)) if is_too_short else None


def _widest_unlinked(source: str, links: Sequence[Link]) -> Span:
    """Return the widest run of source words that have no link."""
    covered = {at for link in links for at in range(*link.source)}
    widest, start = Span(0, 0), None
    for word in words(source):
        start = None if not covered.isdisjoint(range(*word)) else word.start if start is None else start
        if start is not None and word.end - start > widest.end - widest.start:
            widest = Span(start, word.end)
    return widest


def _least_translated(translated: Sequence[tuple[Span, float]]) -> Span:
    """Return the run of words that is least likely to be translated, if it is beyond chance (Kadane).

    The aligner finds a counterpart for some words of a lost clause by chance, so those must not end the run.
    """
    best, most = Span(0, 0), _LEAST_EVIDENCE
    start, total = 0, 0.0
    for word, probability in translated:
        if total <= 0:
            start, total = word.start, 0.0
        total += _UNLIKELY - probability
        if total > most:
            best, most = Span(start, word.end), total
    return best
