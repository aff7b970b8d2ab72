"""Prepare the user's translation for a comparison: pair its sentences with the model's, and match endings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex

from xindaya.core.types import Span
from xindaya.explain.traces import Trace, around
from xindaya.text.diff import common_pairs
from xindaya.text.sentences import split_sentences
from xindaya.text.words import WORD, words

# Read from the end, so that a text full of stops costs no more than any other.
_ENDING = regex.compile(r"""(?r)(?P<stop>\p{Sentence_Terminal}*)(?P<closing>[\p{Pe}\p{Pf}"']*)\Z""")
_FULL_STOPS = (".", "。", "．", "।")


def pair_sentences(
    traces: Sequence[Trace], yours: str, language: str
) -> Iterator[tuple[Sequence[Trace], str]]:
    """Yield groups of the model's sentences, each with the part of `yours` that translates them.

    If both have as many sentences, they pair one to one. Otherwise both are cut where their sentences end
    nearest each other.
    """
    sentences = split_sentences(yours, language) or [Span(0, len(yours))]
    own = traces[0].translation.text
    edges = [0, *(edge for trace in traces for edge in trace.target), len(own)]
    between = [own[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if len(sentences) == len(traces):
        cuts = [(at, at) for at in range(1, len(traces))]
    else:
        ends = _places_in(yours, own, [trace.target.end for trace in traces[:-1]])
        gaps = np.abs(np.subtract.outer(ends, [span.end for span in sentences[:-1]]))
        nearest = enumerate(gaps.argmin(axis=1).tolist() if gaps.size else ())
        cuts = [(one + 1, other + 1) for one, other in nearest if gaps[:, other].argmin() == one]
    for (first, start), (last, end) in pairwise([(0, 0), *cuts, (len(traces), len(sentences))]):
        text = " ".join(around(sentences[start:end]).of(yours).split())
        yield traces[first:last], _trimmed(text, between[first], between[last]) or text


def _trimmed(text: str, before: str, after: str) -> str:
    """Strip the bullets, emoji and the like that stand between sentences, which no model is shown."""
    for piece in before.split():
        text = text.removeprefix(piece).lstrip()
    for piece in reversed(after.split()):
        text = text.removesuffix(piece).rstrip()
    return text


def _places_in(yours: str, own: str, places: Sequence[int]) -> list[float]:
    """Map offsets in the model's translation to the user's, by interpolating between shared words."""
    own_words, your_words = words(own), words(yours)
    pairs = common_pairs(*([word.lower() for word in WORD.findall(text)] for text in (own, yours)))
    shared = [(own_words[one].end, your_words[other].end) for one, other in pairs]
    known, mapped = zip((0, 0), *shared, (len(own), len(yours)), strict=True)
    return list(np.interp(places, known, mapped))


def with_ending_of(own: str, yours: str) -> str:
    """End the user's translation as the model's ends, unless it ends in a mark that says something else.

    People leave out the full stop of a sentence that they type, so a comparison must not depend on it.
    """
    mine, theirs = _ENDING.search(own), _ENDING.search(yours)
    assert mine and theirs
    is_plain = theirs["stop"] in _FULL_STOPS and mine["stop"] in ("", *_FULL_STOPS)
    if not theirs.start() or (theirs["stop"] and not is_plain):
        return yours
    if not theirs["stop"] and not mine["closing"]:
        return yours + mine["stop"]
    return yours[: theirs.start()] + mine["stop"] + theirs["closing"]
