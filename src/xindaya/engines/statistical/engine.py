"""The Engine for word-based, phrase-based and imported Moses models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xindaya.core.engine import EngineInfo, Options
from xindaya.core.errors import InputError, ModelError
from xindaya.core.evidence import FULL
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.core.settings import parse_settings
from xindaya.core.types import Fault, Segment, Translation
from xindaya.engines.statistical.decoding.decoder import Decoder
from xindaya.engines.statistical.decoding.derivations import Derivations, in_full
from xindaya.engines.statistical.decoding.postprocessing import Postprocessor, drafts, links_of
from xindaya.engines.statistical.decoding.translation_options import TranslationOptions
from xindaya.engines.statistical.model.settings import Settings
from xindaya.engines.statistical.model.system import System, reporting_damage
from xindaya.engines.statistical.text.oov import ExtraOption
from xindaya.engines.statistical.text.preprocessing import Preprocessor

_LONGEST_SENTENCE, _BATCH_LENGTH = 1500, 12_000
_MOST_WORDS_SCORED = 200
_SPARE_PATHS = 2
"""Different paths can give the same text, so an n-best list starts a little longer."""


class StatisticalEngine:
    """An engine that translates with a statistical model's folder, and scores given translations."""

    def __init__(self, folder: Path, manifest: Manifest, workers: int) -> None:
        try:
            settings = parse_settings(Settings, manifest.settings)
        except ValueError as error:
            raise ModelError(f"{folder / MANIFEST_FILE}: {error}. Correct it, or upgrade Xindaya.") from error
        self._system = System.open(folder, settings)
        self._preprocessor = Preprocessor(self._system, manifest.sources[0], manifest.targets[0])
        self._decoder = Decoder(self._system, settings.weights)
        self._postprocessor = Postprocessor(settings, manifest.sources[0], manifest.targets[0])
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
        """Collect the batch's translation options, search, and write each n-best list."""
        sentences = [self._preprocessor.read(segment, options) for segment in segments]
        if not any(sentence.words for sentence in sentences):
            return [Translation("") for _ in sentences]
        decoder = self._decoder
        with reporting_damage(self._system.folder):
            candidates = TranslationOptions(self._system, sentences, self._preprocessor.fallback)
        count = options.n_best + _SPARE_PATHS * (options.n_best > 1)
        ranking = decoder.rank(candidates)
        paths = decoder.search(candidates, ranking, decoder.config(options.beam), count)
        evidence = Derivations(decoder, candidates, ranking, paths) if options.evidence else None
        found, results = drafts(sentences, candidates, paths), []
        for number, sentence in enumerate(sentences):
            distinct: dict[str, Translation] = {}
            for path in range(*paths.sentence_starts[number : number + 2]):
                draft = next(found)
                text, spans = self._postprocessor.write(sentence, draft, options.tokenized)
                if text not in distinct and len(distinct) < options.n_best:
                    distinct[text] = Translation(
                        text,
                        score=float(paths.scores[path]),
                        links=links_of(sentence, draft, spans),
                        steps=tuple(evidence.steps(number, sentence, path, draft, spans)) if evidence else (),
                    )
            n_best = distinct.values() or [Translation("")]
            best, *others = (self._as_asked(one, sentence.text, options) for one in n_best)
            results.append(replace(best, alternatives=tuple(others)) if others else best)
        return results

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> list[Translation]:
        """Score given translations by forced decoding."""
        return [self._score(*pair, options) for pair in zip(segments, targets, strict=True)]

    def _score(self, segment: Segment, target: str, options: Options) -> Translation:
        sentence, words, spans = self._preprocessor.read_pair(segment, target, options)
        if not sentence.words or max(len(sentence.words), len(words)) > _MOST_WORDS_SCORED:
            raise InputError(f"This model scores one sentence at a time, of 1 to {_MOST_WORDS_SCORED} words.")
        sentence.walls, sentence.zones = [], []
        # Any word can become any few of the target's, at a price, so that there is always a path.
        most = max(-(-len(words) // len(sentence.words)) + 1, 3)
        pieces = {tuple(words[at : at + size]) for at in range(len(words)) for size in range(most + 1)}
        anything = tuple(ExtraOption("unreachable", piece) for piece in sorted(pieces | {()}))
        with reporting_damage(self._system.folder):
            candidates = TranslationOptions(self._system, [sentence], self._preprocessor.fallback, anything)
        paths = self._decoder.force(candidates, candidates.numbered(words), most)
        (draft,) = drafts([sentence], candidates, paths)
        evidence = Derivations(self._decoder, candidates, self._decoder.rank(candidates), paths)
        steps = tuple(evidence.steps(0, sentence, 0, draft, spans))
        faults = []
        for step in steps:
            if step.kind == "unreachable":
                phrases = step.source.of(sentence.text), step.target.of(target)
                message = "No phrase turns {!r} into {!r}.".format(*phrases)
                faults.append(Fault("unreachable", message, step.source))
        forced = Translation(
            target,
            score=float(paths.scores[0]),
            links=links_of(sentence, draft, spans),
            warnings=tuple(faults),
            steps=steps if options.evidence else (),
        )
        return self._as_asked(forced, segment.text, options)

    def _as_asked(self, translation: Translation, source: str, options: Options) -> Translation:
        weights = self._system.settings.weights
        return in_full(translation, source, weights) if options.evidence == FULL else translation
