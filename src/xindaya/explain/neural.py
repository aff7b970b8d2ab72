"""Explain a neural translation: each word's probability and alternatives, and the attention."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from xindaya.core.types import AttentionMap, Step
from xindaya.explain.blocks import Attention, Block, Heading, Note, Probabilities, Table
from xindaya.explain.cells import Bar, Cell, Quoted, percent
from xindaya.explain.tokens import WORD_START, Word, axis_labels, words_read, words_written
from xindaya.explain.traces import Trace
from xindaya.explain.wording import Wording

_MAP = re.compile(r"(cross|self)-attention, (encoder|decoder) layer (\d+)(?:, head (\d+))?")
_PLACEHOLDER = re.compile(r"X[0-9]")
_LEAST_LIKELY_SHOWN = 0.001
_Axis = dict[int, str]
"""The label of each row or column, by the index of its first token."""


def neural_blocks(trace: Trace, say: Wording, *, with_heads: bool) -> Iterator[Block]:
    """Yield the blocks for one sentence. Without `with_heads`, a layer shows only its heads' mean."""
    read, written = words_read(trace), words_written(trace)
    yield Heading(say("probabilities"))
    yield from probability_blocks(trace, say)
    yield Note(say("probabilities_note"))
    prompt = [word.steps[0] for word in takewhile(lambda word: not word.text, read)]
    if spelling := Word("", trace.source, prompt).spelling:
        yield Note(say("prompt", prompt=spelling))
    for word in read:
        if word.placeholder:
            yield Note(say("placeholder", text=word.text, placeholder=word.placeholder))
    if hints := [f"[{word.text}] {word.spelling}" for word in read if word.is_hinted]:
        yield Note(say("hints", hints="; ".join(hints)))
    if trace.maps:
        yield Heading(say("attention"))
        yield Note(say("attention_note"))
        yield from _attention(trace.maps, axis_labels(read), axis_labels(written), say, with_heads)


def probability_blocks(trace: Trace, say: Wording) -> Iterator[Block]:
    """Yield the translation shaded by probability, and a table of its words with their alternatives."""
    written = words_written(trace)
    yield word_probabilities(trace, written)
    rows = [_row(word, say) for word in written if word.text or word.is_end]
    yield Table(say.each("word probability alternatives"), rows)


def word_probabilities(trace: Trace, words: Sequence[Word]) -> Probabilities:
    """Return the translation as a block in which each word carries its probability."""
    pieces: list[tuple[str, float | None]] = []
    end = trace.target.start
    for word in words:
        if word.text:
            pieces += [(trace.translation.text[end : word.span.start], None), (word.text, word.probability)]
            end = word.span.end
    return Probabilities([*pieces, (trace.translation.text[end : trace.target.end], None)])


def display_name(word: Word, say: Wording) -> str:
    """Return a word's text, or what to call it if it has none."""
    return word.text or (say("end") if word.is_end else word.spelling)


def _row(word: Word, say: Wording) -> list[Cell]:
    bar = Bar(percent(word.probability), word.probability)
    return [Quoted(display_name(word, say), "target"), bar, Quoted(_alternatives(word, say), "target")]


def _alternatives(word: Word, say: Wording) -> str:
    """List the runners-up at a word's least certain token, with probabilities from the word's start."""
    if word.placeholder:
        return say("held")
    at = min(range(len(word.steps)), key=lambda at: word.steps[at].scores["log_probability"])
    before = Word("", word.span, word.steps[:at])

    def spelt(other: Step) -> str:
        if _PLACEHOLDER.fullmatch(other.label):
            return say("a_placeholder")
        # A language model's end token has no text, and a base model ends with a line break.
        special = dict.fromkeys(["</s>", "", "\n", "\n\n"], f" {say('end')}") | {
            "<unk>": say("unknown_token")
        }
        token = special.get(other.label, other.label.replace(WORD_START, " "))
        return (before.spelling + token).strip() or say("another_word")

    # Several tokens may read alike, as those that end a reply do.
    found: defaultdict[str, float] = defaultdict(float)
    for other in word.steps[at].runners_up:
        found[spelt(other)] += math.exp(before.log_probability + other.scores["log_probability"])
    shown = (f"{text}\xa0{percent(value)}" for text, value in found.items() if value >= _LEAST_LIKELY_SHOWN)
    return " · ".join(shown)


def _attention(
    maps: Sequence[AttentionMap], read: _Axis, written: _Axis, say: Wording, with_heads: bool
) -> Iterator[Block]:
    # A decoder's column is named for the token that it read, which is the one written a step before.
    earlier = {0: "<s>"} | {at + 1: label for at, label in written.items()}
    axes = {"cross": (written, read), "encoder": (read, read), "decoder": (written, earlier)}
    kinds: dict[str, dict[str, list[NDArray[np.float32]]]] = {kind: {} for kind in axes}
    for one in maps:
        if place := _MAP.fullmatch(one.label):
            kind = "cross" if place[1] == "cross" else place[2]
            kinds[kind].setdefault(place[3], []).append(_merged(one, *axes[kind]))
        else:
            weights = _merged(one, written, read)
            yield Attention(say("attention"), *_labels(weights, written, read), [("", [("", weights)])])
    for kind, layers in kinds.items():
        if named := [(say("layer", n=n), _heads(heads, say, with_heads)) for n, heads in layers.items()]:
            rows, columns = _labels(next(iter(layers.values()))[0], *axes[kind])
            yield Attention(say(f"attention_{kind}"), rows, columns, named, is_folded=True)
    if not with_heads and any(kinds.values()):
        yield Note(say("too_many_heads"))


def _merged(one: AttentionMap, rows: _Axis, columns: _Axis) -> NDArray[np.float32]:
    """Merge the tokens that share a label, by the sum of their columns and the mean of their rows."""
    starts = [at for at in rows if at < len(one.rows)]
    weights = np.add.reduceat(np.array(one.weights), [at for at in columns if at < len(one.columns)], axis=1)
    means = np.add.reduceat(weights, starts) / np.diff([*starts, len(weights)])[:, None]
    return np.asarray(means, np.float32)


def _labels(weights: NDArray[np.float32], rows: _Axis, columns: _Axis) -> tuple[list[str], list[str]]:
    return list(rows.values())[: weights.shape[0]], list(columns.values())[: weights.shape[1]]


def _heads(
    heads: Sequence[NDArray[np.float32]], say: Wording, with_heads: bool
) -> list[tuple[str, NDArray[np.float32]]]:
    if len(heads) == 1:
        return [("", heads[0])]
    each = [(say("head", n=n), weights) for n, weights in enumerate(heads, 1)]
    return [(say("mean"), np.mean(heads, axis=0)), *(each if with_heads else ())]
