"""The part that both neural engines share: from text to subwords, and from hypotheses to Translations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from xindaya.core.engine import EngineInfo, Options
from xindaya.core.errors import InputError
from xindaya.core.evidence import FULL, with_sentence_step
from xindaya.core.manifest import Manifest
from xindaya.core.types import AttentionMap, Fault, Link, Segment, Span, Step, Translation
from xindaya.engines.neural.annotation import ANNOTATIONS_FILE
from xindaya.engines.neural.links import attention_links
from xindaya.engines.neural.settings import Settings, SourceMarks
from xindaya.engines.neural.tokenizer import ModelTokenizer
from xindaya.text.subwords import Pieces
from xindaya.text.words import punctuation_set_apart

_CONTROL_TOKEN = regex.compile(r"</?s>|<(?:pad|blank|mask|extra_id_\d+|unused_\d+|2\w+)>|madeupword\d+")
# Hypotheses searched at once. On a CPU, more take more memory and are no faster.
ROWS = {"cpu": 64, "cuda": 1024}
RUNNERS_UP = 4
_BATCH_LENGTH = {"cpu": 1800, "cuda": 30_000}


class Source(NamedTuple):
    """A source sentence as the network reads it."""

    pieces: Pieces
    tokens: list[str]
    """The pieces with the prompt around them."""
    first_piece: int


class Hypothesis(NamedTuple):
    """One output of a search or of forced decoding, as subwords."""

    tokens: list[str]
    """The output after any language tag, with the end token unless it was cut off."""
    score: float
    attention: Sequence[Sequence[float]] | NDArray[np.float32]
    """The attention that gives links: [steps, source tokens], from the step that wrote the first token."""
    log_probabilities: Sequence[float] = ()
    """One for each token. This field and those below are filled only for evidence."""
    runners_up: Sequence[Sequence[tuple[str, float]]] = ()
    maps: tuple[AttentionMap, ...] = ()


class SubwordEngine(ABC):
    """The base of the neural engines. A runtime supplies only search and forced decoding."""

    _end, _unknown = "</s>", "<unk>"
    _marks = SourceMarks()

    def __init__(
        self, folder: Path, manifest: Manifest, settings: Settings, device: str, workers: int
    ) -> None:
        self._settings = settings
        self._tokenizer = ModelTokenizer(folder, settings, ANNOTATIONS_FILE in manifest.files)
        self._tags = {tag for tags in settings.prompt.target_tags.values() for tag in tags}
        self.info = EngineInfo(
            name=manifest.name,
            sources=manifest.sources,
            targets=manifest.targets,
            # Even a text of one token a character then fits the model's positions.
            max_length=min(500, settings.max_tokens - 12),
            batch_length=_BATCH_LENGTH[device],
            concurrency=workers,
            can_handle=self._tokenizer.can_handle,
        )

    @abstractmethod
    def _search(self, sources: Sequence[Source], beam: int, options: Options) -> list[list[Hypothesis]]:
        """Return each source's n-best list, best first."""

    @abstractmethod
    def _force(
        self, sources: Sequence[Source], outputs: Sequence[list[str]], options: Options
    ) -> list[Hypothesis]:
        """Force-decode the given outputs, which lack the end token, to get their scores and attention."""

    def _add_full_evidence(self, source: Source, hypothesis: Hypothesis, options: Options) -> Hypothesis:
        """Add the evidence that costs too much to gather for anything but an explanation."""
        return hypothesis

    def translate(self, segments: Sequence[Segment], options: Options) -> list[Translation]:
        if not segments:
            return []
        sources = [self._encode(segment.text, options) for segment in segments]
        results = self._search(sources, max(options.beam or self._settings.beam, options.n_best), options)
        translations = []
        for source, hypotheses in zip(sources, results, strict=True):
            best, *others = (self._decode(source, hypothesis, options) for hypothesis in hypotheses)
            translations.append(replace(best, alternatives=tuple(others)))
        return translations

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> list[Translation]:
        if not segments:
            return []
        sources = [self._encode(segment.text, options) for segment in segments]
        outputs = [self._tokenizer.target.encode(target) for target in targets]
        longest = max(
            *(len(source.tokens) for source in sources),
            *(len(self._target_tag(options) + output.tokens) for output in outputs),
        )
        if longest >= self._settings.max_tokens:
            raise InputError(
                f"A text of {longest} tokens is too long for {self.info.name}, which takes fewer than "
                f"{self._settings.max_tokens}. Score it sentence by sentence."
            )
        forced = self._force(sources, [output.tokens for output in outputs], options)
        return [self._translation(*parts, options) for parts in zip(sources, outputs, forced, strict=True)]

    def _encode(self, text: str, options: Options) -> Source:
        pieces = self._tokenizer.source_pieces(text)
        before, after = self._settings.prompt.around(options.source, options.target, self._marks)
        return Source(pieces, before + pieces.tokens + after, len(before))

    def _target_tag(self, options: Options) -> list[str]:
        return list(self._settings.prompt.target_tags.get(options.target, ()))

    def _length_limit(self, source: Source) -> int:
        return min(3 * len(source.pieces.tokens) + 16, self._settings.max_tokens - 1)

    def _decode(self, source: Source, hypothesis: Hypothesis, options: Options) -> Translation:
        """Turn a hypothesis into text, with a warning for what went wrong in the search."""
        if options.evidence == FULL:
            hypothesis = self._add_full_evidence(source, hypothesis, options)
        tokens, faults, whole = list(hypothesis.tokens), [], Span(0, len(source.pieces.text))
        if tokens[-1:] == [self._end]:
            tokens.pop()
        else:
            faults.append(Fault("length", "The translation ran on, and was cut off.", whole))
        if self._unknown in tokens:
            faults.append(Fault("unknown", "The model could not write a character of this.", whole))
        if len(source.tokens) > self._settings.max_tokens:
            faults.append(Fault("omission", "The end of this sentence is past the model's limit.", whole))
        special = {self._unknown, *self._tags}
        silent = {token for token in tokens if token in special or _CONTROL_TOKEN.fullmatch(token)}
        output = self._tokenizer.target.decode(tokens, silent)
        if options.tokenized and not options.raw and not self._settings.tokenized:
            spaced = punctuation_set_apart(output.text)
            output = Pieces(spaced.text, tokens, [spaced.forward(span) for span in output.spans])
        return replace(self._translation(source, output, hypothesis, options), warnings=tuple(faults))

    def _translation(
        self, source: Source, output: Pieces, hypothesis: Hypothesis, options: Options
    ) -> Translation:
        links: tuple[Link, ...] = ()
        maps = hypothesis.maps
        if len(hypothesis.attention) and output.tokens:
            rows = self._linking_rows(hypothesis, output)
            attention = rows[:, source.first_piece :][:, : len(source.pieces.tokens)]
            # The model never saw what lies past its limit.
            attention = np.pad(attention, [(0, 0), (0, len(source.pieces.tokens) - attention.shape[1])])
            links = attention_links(attention, source.pieces, output, tokenized=options.tokenized)
            if options.evidence and not maps:
                label = f"cross-attention, decoder layer {self._settings.link_layer + 1}"
                maps = (attention_map(label, output.tokens, source.pieces.tokens, attention),)
        if not options.evidence:
            return Translation(output.text, score=hypothesis.score, links=links)
        tokens = _token_steps(output, hypothesis, links)
        result = Translation(output.text, score=hypothesis.score, links=links, steps=tokens, attention=maps)
        if options.evidence == FULL:
            return self._with_full_steps(result, source, output, hypothesis)
        return result

    def _with_full_steps(
        self, result: Translation, source: Source, output: Pieces, hypothesis: Hypothesis
    ) -> Translation:
        """Add steps for the input tokens and the end token, and put the map that gave the links first."""
        read, nowhere = source.tokens[: self._settings.max_tokens], Span(0, 0)
        spans = chain([nowhere] * source.first_piece, source.pieces.spans, repeat(nowhere))
        inputs = tuple(Step("input", span, nowhere, token) for token, span in zip(read, spans, strict=False))
        steps = [
            step if self._can_write(step.label) else replace(step, kind="unreachable")
            for step in result.steps
        ]
        if hypothesis.tokens[-1:] == [self._end]:
            end = Span(len(output.text), len(output.text))
            steps.append(replace(_token_step(self._end, nowhere, end, hypothesis, len(steps)), kind="end"))
        maps = hypothesis.maps
        if len(hypothesis.attention) and output.tokens:
            weights = self._linking_rows(hypothesis, output)[:, : len(read)]
            maps = (attention_map("links", output.tokens, read[: weights.shape[1]], weights), *maps)
        result = replace(result, steps=tuple(steps), attention=maps)
        return with_sentence_step(result, source.pieces.text, "neural", inputs)

    def _can_write(self, token: str) -> bool:
        return token in self._tokenizer.writable

    def _linking_rows(self, hypothesis: Hypothesis, output: Pieces) -> NDArray[np.float32]:
        """Return the attention row to read for each output token: [output tokens, source tokens]."""
        steps = np.asarray(hypothesis.attention, dtype=np.float32)
        return steps[np.minimum(np.arange(len(output.tokens)) + self._settings.link_delay, len(steps) - 1)]


def attention_map(
    label: str, rows: Sequence[str], columns: Sequence[str], weights: NDArray[np.float32]
) -> AttentionMap:
    """Return a labelled AttentionMap of `weights`, which is [rows, columns]."""
    return AttentionMap(label, tuple(rows), tuple(columns), tuple(map(tuple, weights.tolist())))


def _token_steps(output: Pieces, hypothesis: Hypothesis, links: Sequence[Link]) -> tuple[Step, ...]:
    steps = []
    for index, (token, span) in enumerate(zip(output.tokens, output.spans, strict=True)):
        origin = next((link.source for link in links if link.target.overlaps(span)), Span(0, 0))
        steps.append(_token_step(token, origin, span, hypothesis, index))
    return tuple(steps)


def _token_step(token: str, source: Span, target: Span, hypothesis: Hypothesis, index: int) -> Step:
    others = tuple(
        Step("token", source, target, other, {"log_probability": score})
        for other, score in (hypothesis.runners_up[index] if hypothesis.runners_up else ())
    )
    scores = {"log_probability": hypothesis.log_probabilities[index]}
    return Step("token", source, target, token, scores, others)
