"""Fine-tune a base. The base itself is validated first, so a worse model never replaces it."""

import time
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from xindaya.core.progress import log
from xindaya.core.settings import parse_settings
from xindaya.engines.neural.fine_tuning.auto_config import max_steps, settings_for_length
from xindaya.engines.neural.fine_tuning.batches import StoredExamples, fine_tuning_batches
from xindaya.engines.neural.fine_tuning.learner import Builder, FineTuningLearner
from xindaya.engines.neural.fine_tuning.student import Student
from xindaya.engines.neural.hyperparameters import FineTuningConfig, RunConfig
from xindaya.engines.neural.runtime import release_freed_memory
from xindaya.engines.neural.training.checkpoint import HistoryRow, explain_failures
from xindaya.engines.neural.training.data.batches import BatchStream, DataPosition, bucketed
from xindaya.engines.neural.training.distributed.workers import Replicas, Workers
from xindaya.engines.neural.training.loop import TrainingLoop


class FineTuningTask(NamedTuple):
    """The network, the data and the hyperparameters of one fine-tuning run."""

    build: Builder
    forced: int
    """The number of tokens that each target is made to start with."""
    corpus: StoredExamples
    dev: StoredExamples
    replay: StoredExamples
    config: FineTuningConfig
    """The hyperparameters of a new run, with the most steps that it may take."""
    seconds_after: float
    """The time that exporting and scoring the result will take."""


class FineTuningResult(NamedTuple):
    """The fine-tuned network, with the record of its run."""

    config: FineTuningConfig
    """The hyperparameters that repeat the run."""
    student: Student
    history: list[HistoryRow]
    deadline: float


def fine_tune(run: RunConfig, folder: Path, task: FineTuningTask, workers: Workers) -> FineTuningResult:
    """Run a fine-tuning task, resuming from any checkpoint in `folder`."""
    with explain_failures(workers.device):
        tuned = workers.run(lambda: _FineTuner(run, folder, task, workers).fine_tune())
    release_freed_memory()
    return tuned


class _FineTuner(TrainingLoop[FineTuningConfig, FineTuningLearner]):
    def __init__(self, run: RunConfig, folder: Path, task: FineTuningTask, workers: Workers) -> None:
        self._task, self.seconds_after = task, task.seconds_after
        self._timed: Replicas[FineTuningLearner] | None = None
        super().__init__(run, FineTuningConfig, folder, workers, len(task.corpus))

    def _auto_configure(self) -> tuple[FineTuningConfig, float]:
        run, task, config = self._run, self._task, self._task.config
        steps, seconds = config.steps, 0.0
        if run.minutes:
            self._timed = self._replicas(config)
            batches = [one for one, _ in islice(self._batches(config, DataPosition()), config.micro_batches)]
            began = time.monotonic()
            self._timed.call(FineTuningLearner.compute_gradients, batches, 0)
            seconds = max(time.monotonic() - began, 1e-3)
            steps = min(steps, int((run.began + 60 * run.minutes - began) / seconds))
        tokens_in_pair = task.corpus.size / len(task.corpus)
        chosen = settings_for_length(config, max(1, steps), tokens_in_pair, bool(seconds))
        return parse_settings(FineTuningConfig, {**asdict(config), **chosen, **run.given}), seconds

    def _replicas(self, config: FineTuningConfig) -> Replicas[FineTuningLearner]:
        task, seed = self._task, self._run.seed
        return Replicas(partial(FineTuningLearner, config, task.build, task.forced, seed), self._workers)

    def _build_learners(self) -> Replicas[FineTuningLearner]:
        return self._timed or self._replicas(self._config)

    def _batches(self, config: FineTuningConfig, start: DataPosition) -> BatchStream:
        return fine_tuning_batches(self._task.corpus, self._task.replay, config, self._run.seed, start)

    def _max_steps(self, batch_tokens: int) -> int:
        return max_steps(self._task.corpus.size, batch_tokens)

    def _evaluate(self) -> tuple[None, float] | None:
        config, dev = self._config, self._task.dev
        if not dev:
            return None
        examples = dev.read(range(min(len(dev), config.validation_pairs)))
        batches = bucketed(examples, config.micro_batch_tokens)
        losses = self._learners.map(FineTuningLearner.dev_loss, batches, config.micro_batches)
        return None, sum(losses) / sum(map(self._learners.own.tokens_in, batches))

    def fine_tune(self) -> FineTuningResult:
        state, history = self._state, self._state.history
        log.info(
            "%s %s weights, on the %s.",
            f"Going on from step {state.step:,} with" if state.step else "Tuning",
            f"{sum(map(Tensor.numel, self._best.values())):,}",
            "CPU" if self._workers.device.type == "cpu" else "GPU",
        )
        began = time.monotonic()
        if not history and (measured := self._evaluate()):
            state.seconds_to_validate, loss = time.monotonic() - began, round(measured[1], 4)
            history.append(HistoryRow(0, 0, round(time.monotonic() - self._began, 1), 0, loss, dev_loss=loss))
            log.info("The base: dev loss %.2f", loss)
        config = self._train()
        losses = [row.dev_loss for row in history if row.dev_loss is not None]
        if losses and losses[0] == min(losses):
            log.warning("No round did better than the base on the dev set, so its weights are kept.")
        return FineTuningResult(config, self._learners.own.student, history, self._deadline)
