"""Explain a derivation: each phrase of a translation, with its features and the candidates that it beat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from xindaya.core.evidence import with_sentence_step
from xindaya.core.types import Span, Step, Translation
from xindaya.engines.statistical.decoding.decoder import Decoder
from xindaya.engines.statistical.decoding.postprocessing import Draft
from xindaya.engines.statistical.decoding.translation_options import TranslationOptions
from xindaya.engines.statistical.search.lattice import Ranking
from xindaya.engines.statistical.search.paths import Paths
from xindaya.engines.statistical.text.preprocessing import SourceSentence
from xindaya.engines.statistical.text.tokens import MARKER

_RUNNERS_UP = 5


def in_full(translation: Translation, source: str, weights: Mapping[str, float]) -> Translation:
    """Give each phrase's step a child for each feature, which shows the feature's weight too."""

    def features(step: Step) -> Iterator[Step]:
        for name, value in step.scores.items():
            if name != "total":
                scores = {"value": value, "weight": float(weights.get(name, 0))}
                yield Step("feature", step.source, step.target, name, scores)

    steps = tuple(replace(step, children=tuple(features(step))) for step in translation.steps)
    return with_sentence_step(replace(translation, steps=steps), source, "statistical")


class Derivations:
    """A describer of the paths that one search found, as the steps that a caller sees."""

    def __init__(
        self, decoder: Decoder, candidates: TranslationOptions, ranking: Ranking, paths: Paths
    ) -> None:
        self._decoder, self._candidates, self._paths = decoder, candidates, paths
        self._values, self._ranking = decoder.step_values(candidates, paths), ranking

    def steps(
        self, number: int, sentence: SourceSentence, path: int, draft: Draft, spans: Sequence[Span]
    ) -> Iterator[Step]:
        """Yield a step for each phrase on one path of the batch's sentence `number`."""
        for index, row in enumerate(range(self._paths.starts[path], self._paths.starts[path + 1])):
            candidate, start, end = self._paths.steps[row].tolist()[:3]
            first, last = draft.step_starts[index : index + 2]
            source = Span(sentence.spans[start].start, sentence.spans[end - 1].end)
            written = [span for span in spans[first:last] if span.start < span.end]
            before = spans[first - 1].end if first else 0
            target = Span(written[0].start, written[-1].end) if written else Span(before, before)
            copies = [sentence.copies[place] for place in range(start, end) if place in sentence.copies]
            runners_up = tuple(
                self._step(other, source, target, self._label(other, copies), None)
                for other in self._runners_up(number, start, end, candidate)
            )
            label = " ".join(filter(None, draft.words[first:last]))
            yield replace(self._step(candidate, source, target, label, row), runners_up=runners_up)

    def _step(self, candidate: int, source: Span, target: Span, label: str, row: int | None) -> Step:
        """Describe a candidate: in context if it is a `row` of the paths' steps, or else by itself."""
        extra = self._candidates.extra_of(candidate)
        values = self._candidates.values[candidate] if row is None else self._values[row]
        scores = self._decoder.described(values, in_context=row is not None)
        return Step(extra.kind if extra else "phrase", source, target, label, scores)

    def _runners_up(self, number: int, start: int, end: int, chosen: int) -> list[int]:
        lattice, ranking = self._candidates.lattice, self._ranking
        span = (lattice.sentence_starts[number] + start) * lattice.longest + end - start - 1
        found = [
            candidate
            for own in lattice.lists[lattice.span_starts[span] : lattice.span_starts[span + 1]]
            for candidate in ranking.candidates[ranking.starts[own] : ranking.starts[own + 1]].tolist()
            if candidate != chosen
            and not ((extra := self._candidates.extra_of(candidate)) and extra.kind == "unreachable")
        ]
        return sorted(found, key=lambda candidate: -ranking.estimates[candidate])[:_RUNNERS_UP]

    def _label(self, candidate: int, copies: list[str]) -> str:
        lattice, copied = self._candidates.lattice, iter(copies)
        words = self._candidates.spelt(lattice.words[slice(*lattice.word_starts[candidate : candidate + 2])])
        return " ".join(next(copied, "") if word.startswith(MARKER) else word for word in words)
