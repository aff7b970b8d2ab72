"""Train an RNN, ConvS2S or Transformer model."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from xindaya.core.atomic import atomic_file
from xindaya.core.manifest import Manifest
from xindaya.core.progress import log
from xindaya.core.stages import run_stages
from xindaya.engines.neural import annotation, hyperparameters
from xindaya.engines.neural.annotation import ANNOTATIONS_FILE
from xindaya.engines.neural.hyperparameters import RunConfig, TrainingConfig, UserSettings
from xindaya.engines.neural.runtime import chosen_device
from xindaya.engines.neural.settings import KIND, PYTORCH_KIND, WEIGHTS_FILE, Device, Prompt, Settings
from xindaya.engines.neural.training.checkpoint import explain_damage, remember_run, write_history
from xindaya.engines.neural.training.data.corpus import SUBWORDS_FILE, EncodedCorpus, encode_corpus
from xindaya.engines.neural.training.data.subwords import learn_subwords, preprocess_pairs
from xindaya.engines.neural.training.distributed.workers import Workers
from xindaya.engines.neural.training.trainer import TrainingResult, train_network
from xindaya.formats.mapped import packed, save_arrays
from xindaya.metrics.scores import metrics_for
from xindaya.models.convert.export import export_transformer
from xindaya.training import data
from xindaya.training.interface import Inputs, Outcome, announce, write_manifest
from xindaya.training.scoring import dev_translations, shuffled

_MAX_HELD_OUT, _SHARE_HELD_OUT = 1000, 0.05
_PREPARED_FILE = "prepared.json"
_MIN_USEFUL_STEPS = 100
# CTranslate2 ends its search after a number of hypotheses, and the short ones end first.
_PATIENCE = 2.0


class NeuralTraining:
    """The trainer of a network from scratch."""

    def __init__(self, run: RunConfig, device: Device) -> None:
        self._run = replace(run, given=hyperparameters.check_settings(run.engine, run.given))
        self._device = chosen_device(device)

    def identity(self, inputs: Inputs) -> dict[str, str]:
        return {}

    def run(self, inputs: Inputs, folder: Path, name: str) -> Outcome:
        run = remember_run(self._run, folder)
        prepare = partial(self._prepare, run.given, inputs, folder)
        run_stages(folder, [("Learning subwords, and encoding the corpus", prepare)])
        with explain_damage(folder):
            prepared = json.loads((folder / _PREPARED_FILE).read_bytes())
            dev = inputs.dev or [(source, target) for source, target in prepared["held_out"]]
            run.require_as_before(prepared["settings"])
            run = replace(run, given={**run.given, **prepared["settings"]})
            shown: Iterable[data.Pair] = preprocess_pairs(dev, inputs.source, inputs.target, inputs.tokenized)
            if is_annotated := (folder / ANNOTATIONS_FILE).exists():
                can_read = EncodedCorpus(folder).subwords[0].can_handle
                shown = annotation.DictionaryAnnotator(folder, can_read).annotate_pairs(shown)
        bleu = metrics_for(inputs.target, tokenized=inputs.tokenized)[0]
        trained = train_network(run, folder, list(shown), bleu, Workers(inputs.workers, self._device))
        if run.minutes and trained.config.steps < _MIN_USEFUL_STEPS and "steps" not in run.given:
            log.warning("There was time for only %d steps. Give more `minutes=`.", trained.config.steps)
        model = folder / "model"
        shutil.rmtree(model, ignore_errors=True)
        model.mkdir()
        for file in (SUBWORDS_FILE, *[ANNOTATIONS_FILE] * is_annotated):
            shutil.copyfile(folder / file, model / file)
        manifest = self._write_model(trained, inputs, model, name)
        dev, is_on_cpu = shuffled(dev, inputs.seed), self._device.type == "cpu"
        translations = dev_translations(model, dev, inputs, is_on_cpu=is_on_cpu, deadline=trained.deadline)
        provenance = {"steps": str(trained.config.steps)}
        return Outcome(model, manifest, trained.corpus.pairs, dev, translations, provenance)

    def _prepare(self, given: UserSettings, inputs: Inputs, folder: Path) -> None:
        """Clean the corpus, hold out a dev set, learn subwords and annotations, and encode the rest."""
        settings = {key: given.get(key, getattr(TrainingConfig, key)) for key in hyperparameters.TEXT_KEYS}
        pairs = inputs.pairs
        if settings["clean"]:
            pairs = data.cleaned(pairs, inputs.source, inputs.target, folder / "kept", forgets=True)
        held = {} if inputs.dev else data.held_out(pairs, _SHARE_HELD_OUT, _MAX_HELD_OUT, inputs.seed)
        learnt = data.Without(pairs, held)
        announce(f"Training the {self._run.engine} engine", inputs, len(learnt), len(inputs.dev or held))
        if not inputs.dev and not held:
            log.warning("There are too few pairs to spare any as a dev set. A useful model needs thousands.")

        shown = partial(preprocess_pairs, learnt, inputs.source, inputs.target, inputs.tokenized)
        bpe, settings["merges"] = learn_subwords(shown(), given.get("merges"), inputs.tokenized, inputs.seed)
        prepared = json.dumps({"settings": settings, "held_out": list(held.values())}).encode()
        for name, content in ((SUBWORDS_FILE, bpe), (_PREPARED_FILE, prepared)):
            with atomic_file(folder / name) as stream:
                stream.write(content)
        annotated = shown()
        (folder / ANNOTATIONS_FILE).unlink(missing_ok=True)
        if settings["dictionary"] and annotation.has_dictionary(inputs.source, inputs.target):
            annotation.learn_annotations(shown, folder)
            annotated = annotation.DictionaryAnnotator(folder).annotate_pairs(annotated)
        encode_corpus(annotated, len(learnt), folder, settings["longest_sentence"])

    def _write_model(self, trained: TrainingResult, inputs: Inputs, model: Path, name: str) -> Manifest:
        engine, config, corpus = self._run.engine, trained.config, trained.corpus
        settings = Settings(
            family=engine,
            precision=getattr(config, "precision", "float32"),
            source_subwords=SUBWORDS_FILE,
            target_subwords=SUBWORDS_FILE,
            prompt=Prompt(),
            beam=config.beam,
            link_layer=trained.link_layer,
            link_delay=trained.link_delay,
            length_penalty=config.length_penalty,
            patience=_PATIENCE,
            tokenized=inputs.tokenized,
            network={key: getattr(config, key) for key in hyperparameters.network_keys(engine)},
        )
        save_arrays(model / WEIGHTS_FILE, {**trained.weights, "tokens": packed(corpus.tokens)})
        (model / "config.toml").write_text(config.as_toml(), encoding="utf-8")
        write_history(trained.history, model)
        if engine == "transformer":
            export_transformer(trained.weights, corpus.tokens, corpus.readable, settings, model)
        else:
            for side, tokens in (("source", corpus.readable), ("target", corpus.writable)):
                (model / f"{side}_vocabulary.json").write_text(json.dumps(tokens), encoding="utf-8")
        kind = KIND if engine == "transformer" else PYTORCH_KIND
        return write_manifest(model, name, kind, inputs, settings)
