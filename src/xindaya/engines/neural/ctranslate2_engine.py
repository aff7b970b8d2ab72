"""The engine that runs a Transformer on CTranslate2."""

import importlib.util
import json
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xindaya.core.engine import Options
from xindaya.core.manifest import Manifest
from xindaya.engines.neural.capitals import MissingCapitals
from xindaya.engines.neural.runtime import open_runtime, release_freed_memory, running
from xindaya.engines.neural.settings import WEIGHTS_FILE, Hardware, Settings, SourceMarks, loading
from xindaya.engines.neural.subword_engine import ROWS, RUNNERS_UP, Hypothesis, Source, SubwordEngine
from xindaya.engines.neural.tokenizer import read_vocabulary

if TYPE_CHECKING:
    from xindaya.engines.neural.pytorch_engine import PyTorchEngine


class CTranslate2Engine(SubwordEngine):
    """The engine for a pretrained Transformer, or for one of our own that was exported."""

    def __init__(self, folder: Path, manifest: Manifest, hardware: Hardware) -> None:
        with loading(folder):
            settings = Settings.of(manifest)
            config = json.loads((folder / "config.json").read_bytes())
            self._runtime = open_runtime(folder, settings.precision, hardware)
            super().__init__(folder, manifest, settings, self._runtime.device, self._runtime.num_translators)
        self._end, self._unknown = config.get("eos_token", self._end), config.get("unk_token", self._unknown)
        self._marks = SourceMarks.of(config)
        self._folder, self._manifest = folder, manifest

    def _search(self, sources: Sequence[Source], beam: int, options: Options) -> list[list[Hypothesis]]:
        """Search, and put back the capitals that a pretrained model writes as its unknown token."""
        if options.raw or self._settings.network:
            return self._beam_search(sources, beam, options, allows_unknown=options.raw)
        results = self._beam_search(sources, beam, options, allows_unknown=True)
        results = [[self._with_capitals(one) for one in found] for found in results]
        # Where an unknown token is left, it stands for some other character: search again without it.
        again = [at for at, found in enumerate(results) if any(self._unknown in one.tokens for one in found)]
        if again:
            found = self._beam_search([sources[at] for at in again], beam, options, allows_unknown=False)
            for at, hypotheses in zip(again, found, strict=True):
                best, others = results[at][0], hypotheses[: options.n_best - 1]
                results[at] = hypotheses if self._unknown in best.tokens else [best, *others]
        return results

    def _with_capitals(self, hypothesis: Hypothesis) -> Hypothesis:
        if self._unknown not in hypothesis.tokens:
            return hypothesis
        return hypothesis._replace(tokens=self._capitals.restored(hypothesis.tokens, self._unknown))

    @cached_property
    def _capitals(self) -> MissingCapitals:
        return MissingCapitals(self._vocabulary, self._tokenizer.target.can_handle)

    def _can_write(self, token: str) -> bool:
        return super()._can_write(token) or (not self._settings.network and token in self._capitals.letters)

    def _beam_search(
        self, sources: Sequence[Source], beam: int, options: Options, *, allows_unknown: bool
    ) -> list[list[Hypothesis]]:
        tag, limit = self._target_tag(options), max(map(self._length_limit, sources))
        results = self._run(
            sources,
            [tag] * len(sources),
            beam_size=beam,
            num_hypotheses=options.n_best,
            length_penalty=self._settings.length_penalty,
            max_decoding_length=limit,
            disable_unk=not allows_unknown,
            no_repeat_ngram_size=3 if "loop" in options.avoid else 0,
            # The search ends once `beam * patience` hypotheses have, even if a better one is still growing.
            patience=max(self._settings.patience, 3 if "omission" in options.avoid else 1),
        )

        def hypothesis(source: Source, written: list[str], score: float, attention: Any) -> Hypothesis:
            tokens = written[len(tag) :]
            spoken = tokens[:-1] if tokens[-1:] == [self._end] else tokens
            each = self._log_probabilities(source, spoken, tag) if options.evidence else []
            return Hypothesis(tokens, score, attention[len(tag) :], each)

        def n_best(source: Source, found: Any) -> list[Hypothesis]:
            # The batch shares its longest limit. A sentence that ran past its own is searched again alone.
            if self._length_limit(source) < min(limit, max(map(len, found.hypotheses))):
                return self._beam_search([source], beam, options, allows_unknown=allows_unknown)[0]
            return [*map(partial(hypothesis, source), found.hypotheses, found.scores, found.attention)]

        return list(map(n_best, sources, results))

    def _force(
        self, sources: Sequence[Source], outputs: Sequence[list[str]], options: Options
    ) -> list[Hypothesis]:
        tag = self._target_tag(options)
        forced = [tag + output for output in outputs]
        # Scoring returns no attention, so a search that is forced through the same tokens supplies it.
        results = self._run(sources, forced, beam_size=1, max_decoding_length=max(map(len, forced)) + 1)
        hypotheses = []
        for source, output, result in zip(sources, outputs, results, strict=True):
            each = self._log_probabilities(source, output, tag)
            score = sum(each) / (len(tag) + len(each)) ** self._settings.length_penalty
            attention = result.attention[0][len(tag) :] if result.attention else []
            hypotheses.append(Hypothesis([*output, self._end], score, attention, each))
        return hypotheses

    def _add_full_evidence(self, source: Source, hypothesis: Hypothesis, options: Options) -> Hypothesis:
        maps = self._on_pytorch.maps_of(source, hypothesis.tokens, options) if self._on_pytorch else ()
        return hypothesis._replace(runners_up=list(self._runners_up(source, hypothesis, options)), maps=maps)

    @cached_property
    def _on_pytorch(self) -> "PyTorchEngine | None":
        """Open the same network on PyTorch, if it is our own, since only there can every head be read.

        That engine only scores this one's output, so an explanation is of the same translation.
        """
        if WEIGHTS_FILE not in self._manifest.files or not importlib.util.find_spec("torch"):
            return None
        from xindaya.engines.neural.pytorch_engine import PyTorchEngine

        return PyTorchEngine(self._folder, self._manifest, Hardware(device="cpu"))

    @cached_property
    def _vocabulary(self) -> list[str]:
        return read_vocabulary(self._folder, "target")

    def _runners_up(
        self, source: Source, hypothesis: Hypothesis, options: Options
    ) -> Iterator[list[tuple[str, float]]]:
        """Yield each step's likeliest other tokens, from a greedy search forced through the hypothesis."""
        from ctranslate2 import DataType, Device

        tag, tokens = self._target_tag(options), hypothesis.tokens
        (result,) = self._run(
            [source],
            [tag + tokens[:-1]],
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=len(tag + tokens),
            return_logits_vocab=True,
        )
        for token, step in zip(tokens, result.logits[0][len(tag) :], strict=True):
            logits = np.array(step.to(DataType.float32).to_device(Device.cpu))[: len(self._vocabulary)]
            scores = logits - logits.max() - np.log(np.exp(logits - logits.max()).sum())
            best = ((self._vocabulary[at], float(scores[at])) for at in np.argsort(-scores)[: RUNNERS_UP + 1])
            yield [other for other in best if other[0] != token][:RUNNERS_UP]

    def _run(self, sources: Sequence[Source], prefixes: list[list[str]], **search: Any) -> list[Any]:
        with running(self.info.name):
            results: list[Any] = self._runtime.translate_batch(
                [source.tokens for source in sources],
                target_prefix=prefixes if any(prefixes) else None,
                max_batch_size=max(1, ROWS[self._runtime.device] // search["beam_size"]),
                max_input_length=self._settings.max_tokens,
                return_scores=True,
                return_attention=True,
                return_end_token=True,
                **search,
            )
        release_freed_memory()
        return results

    def _log_probabilities(self, source: Source, output: list[str], tag: list[str]) -> list[float]:
        """Return the log-probability of each token of the output, and of the end token."""
        (result,) = self._runtime.score_batch(
            [source.tokens], [tag + output], max_input_length=self._settings.max_tokens + 1
        )
        return list(result.log_probs[len(tag) :])
