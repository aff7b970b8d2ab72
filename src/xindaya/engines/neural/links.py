"""Word alignment links from the attention between subwords."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xindaya.core.types import Link, Span
from xindaya.text.subwords import Pieces
from xindaya.text.words import INSIDE_WORD


def attention_links(
    attention: NDArray[np.float32], source: Pieces, target: Pieces, *, tokenized: bool = False
) -> tuple[Link, ...]:
    """Link each target word to one source word. `attention` is [target tokens, source tokens]."""
    source_words, source_starts = _words(source, tokenized)
    target_words, target_starts = _words(target, tokenized)
    if not source_words or not target_words:
        return ()
    # A token that is only a space attends to nothing in particular.
    weights = attention * _is_visible(target.spans)[:, None] * _is_visible(source.spans)
    weights = np.add.reduceat(np.add.reduceat(weights, target_starts, axis=0), source_starts, axis=1) + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    # Some words, such as the full stop, draw attention from everywhere. Discount them by their total.
    weights /= np.sqrt(weights.sum(axis=0, keepdims=True))
    return tuple(map(Link, (source_words[best] for best in weights.argmax(axis=1)), target_words))


def _is_visible(spans: Sequence[Span]) -> NDArray[np.float32]:
    return np.array([span.start < span.end for span in spans], dtype=np.float32)


def _words(pieces: Pieces, tokenized: bool) -> tuple[list[Span], list[int]]:
    """Return each word's span, and the index of its first token.

    In Chinese and Japanese, a word is a subword.
    """
    words: list[Span] = []
    starts: list[int] = []
    for index, span in enumerate(pieces.spans):
        if span.start == span.end:
            continue
        is_adjacent = words and words[-1].end >= span.start
        if is_adjacent and (tokenized or INSIDE_WORD.match(pieces.text, span.start)):
            words[-1] = Span(words[-1].start, span.end)
        else:
            words.append(span)
            starts.append(index)
    return words, starts
