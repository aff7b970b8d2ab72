"""Fine-tune a neural model, and compare it with what it was."""

import json
import math
import shutil
import time
from dataclasses import asdict, replace
from pathlib import Path

from xindaya.core.atomic import atomic_file
from xindaya.core.manifest import Manifest
from xindaya.core.settings import parse_settings
from xindaya.core.stages import run_stages
from xindaya.engines.neural.fine_tuning.auto_config import config_for_corpus, initial_config
from xindaya.engines.neural.fine_tuning.trainer import FineTuningResult, FineTuningTask, fine_tune
from xindaya.engines.neural.hyperparameters import FineTuningConfig, RunConfig
from xindaya.engines.neural.runtime import chosen_device
from xindaya.engines.neural.settings import Device, loading
from xindaya.engines.neural.training.checkpoint import explain_damage, remember_run, write_history
from xindaya.engines.neural.training.distributed.workers import Workers
from xindaya.training import data
from xindaya.training.base_model import BaseModel, open_base
from xindaya.training.checkpoint_adapters import adapter_for
from xindaya.training.fine_tuning_dataset import FineTuningDataset
from xindaya.training.interface import Inputs, Outcome
from xindaya.training.scoring import dev_translations, opened

_BEFORE_FILE = "before.json"
_MAX_SCORED = 3000
_SHARE_OF_TIME_SCORING, _SHARE_OF_TIME_SYNTHESISING = 0.04, 0.08
_WEIGHTS_WRITTEN_A_SECOND, _SECONDS_TO_DELIVER = 2e7, 2


class FineTuning:
    """The trainer that fine-tunes a base model."""

    def __init__(self, base: str, run: RunConfig, device: Device) -> None:
        parse_settings(FineTuningConfig, run.given).check_pace(run.given)
        self._base, self._run, self._device = base, run, chosen_device(device)

    def identity(self, inputs: Inputs) -> dict[str, str]:
        base = open_base(self._base, inputs)
        with loading(base.folder):
            adapter_for(base, base.folder, inputs.seed).require_tunable()
        return {"base": data.fingerprint(record.sha256 for record in base.manifest.files.values())}

    def run(self, inputs: Inputs, folder: Path, name: str) -> Outcome:
        run, workers = remember_run(self._run, folder), Workers(inputs.workers, self._device)
        return _Job(open_base(self._base, inputs), run, inputs, folder, workers).run(name)


class _Job:
    """One fine-tuning run: encode the corpus, score the base, make replay data, train, export and score."""

    def __init__(
        self, base: BaseModel, run: RunConfig, inputs: Inputs, folder: Path, workers: Workers
    ) -> None:
        self._base, self._run, self._inputs, self._folder = base, run, inputs, folder
        self._workers, self._is_on_cpu = workers, workers.device.type == "cpu"
        self._config = initial_config(run, bool(base.settings.network), workers)
        self._dataset = FineTuningDataset(base, inputs, self._config, folder)

    def run(self, name: str) -> Outcome:
        base, folder, dataset = self._base, self._folder, self._dataset
        stages = [
            ("Encoding the corpus", dataset.prepare),
            ("Scoring the base", self._score_base),
            ("Making text to replay", self._make_replay_data),
        ]
        run_stages(folder, stages)
        with explain_damage(folder):
            self._run.require_as_before(dataset.settings())
            before, seconds = json.loads((folder / _BEFORE_FILE).read_bytes())
            dev, task = dataset.dev(), self._task(seconds)
        tuned = fine_tune(self._run, folder, task, self._workers)
        model = folder / "model"
        manifest = self._write_model(tuned, model, name)
        after = self._translated(model, dev[: len(before)], tuned.deadline - _SECONDS_TO_DELIVER)
        provenance = {"steps": str(tuned.config.steps), "languages": " ".join(base.languages)}
        provenance["base"] = base.manifest.name
        provenance |= {f"base.{key}": value for key, value in base.manifest.provenance.items()}
        return Outcome(model, manifest, len(task.corpus), dev, after, provenance, before[: len(after)])

    def _task(self, seconds_to_score: float) -> FineTuningTask:
        base, dataset = self._base, self._dataset
        return FineTuningTask(
            build=dataset.adapter.student,
            forced=len(base.settings.prompt.target_tags.get(base.languages[1], ())),
            corpus=dataset.examples("corpus"),
            dev=dataset.examples("dev"),
            replay=dataset.examples("rehearsed"),
            config=self._config_for_corpus(),
            seconds_after=seconds_to_score + dataset.adapter.size() / _WEIGHTS_WRITTEN_A_SECOND,
        )

    def _config_for_corpus(self) -> FineTuningConfig:
        dataset = self._dataset
        config = replace(self._config, **dataset.settings())
        return config_for_corpus(self._run, config, dataset.examples("corpus").size, dataset.adapter.size())

    def _seconds(self, share: float) -> float:
        return share * 60 * (self._run.minutes or math.inf)

    def _translated(self, model: Path, dev: list[data.Pair], deadline: float) -> list[str]:
        return dev_translations(model, dev, self._inputs, is_on_cpu=self._is_on_cpu, deadline=deadline)

    def _score_base(self) -> None:
        began = time.monotonic()
        with explain_damage(self._folder):
            dev = self._dataset.dev()[:_MAX_SCORED]
        texts = self._translated(self._base.folder, dev, began + self._seconds(_SHARE_OF_TIME_SCORING))
        with atomic_file(self._folder / _BEFORE_FILE) as stream:
            stream.write(json.dumps([texts, time.monotonic() - began]).encode())

    def _make_replay_data(self) -> None:
        with explain_damage(self._folder):
            count = self._config_for_corpus().rehearsal_texts
        engine = opened(self._base.folder, self._inputs, is_on_cpu=self._is_on_cpu)
        self._dataset.make_replay_data(engine, count, self._seconds(_SHARE_OF_TIME_SYNTHESISING))

    def _write_model(self, tuned: FineTuningResult, model: Path, name: str) -> Manifest:
        base = self._base
        shutil.rmtree(model, ignore_errors=True)
        self._dataset.adapter.export(tuned.student, model)
        (model / "config.toml").write_bytes(tuned.config.as_toml().encode())
        write_history(tuned.history, model)
        settings = asdict(replace(base.settings, tokenized=self._inputs.tokenized))
        manifest = replace(base.manifest, name=name, settings=settings, provenance={}, files={})
        manifest.write(model)
        return manifest
