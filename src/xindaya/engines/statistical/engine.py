"""The Engine for word-based, phrase-based and imported Moses models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xindaya.core.engine import EngineInfo, Options
from xindaya.core.errors import InputError, ModelError
from xindaya.core.evidence import FULL
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.core.settings import parse_settings
from xindaya.core.types import Fault, Segment, Span, Translation
from xindaya.engines.statistical.candidates import Candidates
from xindaya.engines.statistical.decoder import Decoder
from xindaya.engines.statistical.evidence import Evidence, in_full
from xindaya.engines.statistical.glossing import Offer
from xindaya.engines.statistical.reading import Reader, Sentence
from xindaya.engines.statistical.search.paths import Paths
from xindaya.engines.statistical.settings import Settings
from xindaya.engines.statistical.system import System, blaming
from xindaya.engines.statistical.writing import Writer, drafts, links_of
from xindaya.text.words import spaced

_LONGEST_SENTENCE, _BATCH_LENGTH = 1500, 12_000
_MOST_WORDS_SCORED = 200
_SPARE_PATHS = 2
"""Different words can be written alike, so a list starts a little longer."""


class StatisticalEngine:
    def __init__(self, folder: Path, manifest: Manifest, workers: int) -> None:
        try:
            settings = parse_settings(Settings, manifest.settings)
        except ValueError as error:
            raise ModelError(f"{folder / MANIFEST_FILE}: {error}. Correct it, or upgrade Xindaya.") from error
        self._system = System.open(folder, settings)
        self._reader = Reader(self._system, manifest.sources[0], manifest.targets[0])
        self._decoder = Decoder(self._system, settings.weights)
        self._writer = Writer(settings, manifest.sources[0], manifest.targets[0])
        self.info = EngineInfo(
            name=manifest.name,
            sources=manifest.sources,
            targets=manifest.targets,
            max_length=_LONGEST_SENTENCE,
            batch_length=_BATCH_LENGTH,
            concurrency=workers,
            obeys_constraints=True,
            holds_gil=True,
        )

    def translate(self, segments: Sequence[Segment], options: Options) -> list[Translation]:
        sentences = [self._reader.read(segment, options) for segment in segments]
        if not any(sentence.words for sentence in sentences):
            return [Translation("") for _ in sentences]
        with blaming(self._system.folder):
            candidates, decoder = Candidates(self._system, sentences, self._reader.last_resort), self._decoder
        count = options.n_best + _SPARE_PATHS * (options.n_best > 1)
        ranking = decoder.rank(candidates)
        paths = decoder.search(candidates, ranking, decoder.rules(options.beam), count)
        evidence = Evidence(decoder, candidates, ranking, paths) if options.evidence else None
        found, results = drafts(sentences, candidates, paths), []
        for number, sentence in enumerate(sentences):
            distinct: dict[str, Translation] = {}
            for path in range(*paths.sentence_starts[number : number + 2]):
                draft = next(found)
                text, spans = (
                    spaced(draft.words) if options.tokenized else self._writer.write(sentence, draft)
                )
                if text not in distinct and len(distinct) < options.n_best:
                    distinct[text] = Translation(
                        text,
                        score=float(paths.scores[path]),
                        links=links_of(sentence, draft, spans),
                        steps=tuple(evidence.steps(number, sentence, path, draft, spans)) if evidence else (),
                    )
            best, *others = (
                self._as_asked(one, sentence.text, options) for one in distinct.values() or [Translation("")]
            )
            results.append(replace(best, alternatives=tuple(others)) if others else best)
        return results

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> list[Translation]:
        return [
            self._score(segment, target, options) for segment, target in zip(segments, targets, strict=True)
        ]

    def _score(self, segment: Segment, target: str, options: Options) -> Translation:
        sentence, words, spans = self._reader.read_pair(segment, target, options)
        if not sentence.words or max(len(sentence.words), len(words)) > _MOST_WORDS_SCORED:
            raise InputError(f"This model scores one sentence at a time, of 1 to {_MOST_WORDS_SCORED} words.")
        sentence.walls, sentence.zones = [], []
        # Any word can become any few of the target's, at a price, so that there is always a path.
        most = max(-(-len(words) // len(sentence.words)) + 1, 3)
        pieces = {
            tuple(words[start : start + size]) for start in range(len(words)) for size in range(most + 1)
        }
        anything = tuple(Offer("unreachable", piece) for piece in sorted(pieces | {()}))
        with blaming(self._system.folder):
            candidates = Candidates(self._system, [sentence], self._reader.last_resort, anything)
        paths = self._decoder.force(candidates, candidates.numbered(words), most)
        forced = self._forced(sentence, target, spans, candidates, paths, options)
        return self._as_asked(forced, segment.text, options)

    def _as_asked(self, translation: Translation, source: str, options: Options) -> Translation:
        return in_full(translation, source, self._decoder) if options.evidence == FULL else translation

    def _forced(
        self,
        sentence: Sentence,
        target: str,
        spans: list[Span],
        candidates: Candidates,
        paths: Paths,
        options: Options,
    ) -> Translation:
        (draft,) = drafts([sentence], candidates, paths)
        evidence = Evidence(self._decoder, candidates, self._decoder.rank(candidates), paths)
        steps = tuple(evidence.steps(0, sentence, 0, draft, spans))
        faults = (
            Fault(
                "unreachable",
                f"No phrase turns {step.source.of(sentence.text)!r} into {step.target.of(target)!r}.",
                step.source,
            )
            for step in steps
            if step.kind == "unreachable"
        )
        return Translation(
            target,
            score=float(paths.scores[0]),
            links=links_of(sentence, draft, spans),
            warnings=tuple(faults),
            steps=steps if options.evidence else (),
        )
