"""Train a word-based or phrase-based model."""

import json
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from xindaya.compute.cluster import runner_for
from xindaya.compute.scratch import ScratchFolder
from xindaya.core.progress import log
from xindaya.core.settings import parse_settings
from xindaya.core.version import VERSION
from xindaya.corpus.deduplication import deduplication_key
from xindaya.engines.statistical.model.settings import KIND, Settings
from xindaya.engines.statistical.training.builder import Builder, TrainingData
from xindaya.engines.statistical.training.phrase_builder import PhraseBuilder
from xindaya.engines.statistical.training.recipes import PhraseRecipe, WordRecipe
from xindaya.engines.statistical.training.word_builder import WordBuilder
from xindaya.training import data
from xindaya.training.interface import Inputs, Outcome, announce, write_manifest
from xindaya.training.scoring import dev_translations

_RECIPES: dict[str, type[WordRecipe | PhraseRecipe]] = {"word": WordRecipe, "phrase": PhraseRecipe}
_BUILDERS: dict[str, type[Builder[Any]]] = {"word": WordBuilder, "phrase": PhraseBuilder}
_MAX_HELD_OUT, _SHARE_HELD_OUT = 1500, 0.15
_SHARE_WORTH_RETRAINING = 0.02


class StatisticalTraining:
    """The trainer of the `word` and `phrase` engines."""

    def __init__(self, engine: str, given: Mapping[str, Any]) -> None:
        self._engine, self._recipe = engine, parse_settings(_RECIPES[engine], given)

    def identity(self, inputs: Inputs) -> dict[str, str]:
        return {
            "version of Xindaya": VERSION,
            "configuration": repr(self._recipe),
            "monolingual text": inputs.monolingual_fingerprint(),
        }

    def run(self, inputs: Inputs, folder: Path, name: str) -> Outcome:
        pairs = inputs.pairs
        if self._recipe.clean:
            pairs = data.cleaned(pairs, inputs.source, inputs.target, folder / "kept")
        held = {} if inputs.dev else data.held_out(pairs, _SHARE_HELD_OUT, _MAX_HELD_OUT, inputs.seed)
        dev = inputs.dev or list(held.values())
        material = TrainingData(
            pairs=data.Without(pairs, held),
            size=len(pairs) - len(held),
            dev=data.for_tuning(dev),
            withheld=frozenset(deduplication_key(pair[1]) for pair in dev),
            monolingual=inputs.monolingual,
            encoding=inputs.encoding,
            source=inputs.source,
            target=inputs.target,
            tokenized=inputs.tokenized,
        )
        announce(f"Training the {self._engine} engine", inputs, material.size, len(dev))
        if self._recipe.tuning_rounds and not material.dev:
            needed = f"Tuning needs {data.MIN_TUNING_PAIRS} dev pairs, so the weights are the usual ones"
            log.warning("%s. A useful model needs thousands of pairs.", needed)
        model, settings = self._build(material, folder / "first", inputs)
        manifest = write_manifest(model, name, KIND, inputs, settings)
        translations = dev_translations(model, dev, inputs)
        if len(held) >= _SHARE_WORTH_RETRAINING * len(pairs):
            log.info("Training again with the held-out pairs put back.")
            material = replace(material, pairs=pairs, size=len(pairs), dev=[], withheld=frozenset())
            model, final = self._build(material, folder / "final", inputs)
            manifest = replace(manifest, settings=asdict(replace(final, weights=settings.weights)))
        provenance = {"config": json.dumps(asdict(self._recipe))}
        return Outcome(model, manifest, material.size, dev, translations, provenance)

    def _build(self, material: TrainingData, folder: Path, inputs: Inputs) -> tuple[Path, Settings]:
        """Build a model that lacks only its manifest, and return its folder and its settings."""
        ScratchFolder.remove_leftovers(folder.parent)
        with (
            closing(ScratchFolder(folder.parent)) as scratch,
            runner_for(inputs.threads, inputs.cluster, scratch) as runner,
        ):
            builder = _BUILDERS[self._engine](material, self._recipe, folder, runner)
            return builder.model_folder, builder.build()
