"""The alignment of one sentence pair."""

from typing import NamedTuple

from xindaya.core.types import Link, Span


class PairAlignment(NamedTuple):
    """The links of a sentence pair, in the order of the target, and how far they can be trusted."""

    links: tuple[Link, ...]
    sure: tuple[Link, ...]
    """Those of the links that can be relied on. The others are the best guess for a source word."""
    translated: tuple[tuple[Span, float], ...]
    """Each content word of the source, in order, with the probability that the target translates it."""
