"""The loop that training and fine-tuning share: optimiser steps, in intervals that end with a validation."""

import math
import time
from abc import ABC, abstractmethod
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from xindaya.core.atomic import PARTIAL_FILES
from xindaya.core.progress import log, track
from xindaya.core.settings import parse_settings
from xindaya.core.threads import Stopped
from xindaya.engines.neural.hyperparameters import LoopConfig, RunConfig
from xindaya.engines.neural.training import checkpoint
from xindaya.engines.neural.training.checkpoint import HistoryRow, explain_damage
from xindaya.engines.neural.training.data.batches import BatchStream, DataPosition
from xindaya.engines.neural.training.distributed.workers import Replicas, Workers
from xindaya.engines.neural.training.optimisation.learner import Learner
from xindaya.engines.neural.training.scheduler import Scheduler

Config = TypeVar("Config", bound=LoopConfig)
Replica = TypeVar("Replica", bound=Learner)
_ROWS_PER_INTERVAL = 10


class TrainingLoop(ABC, Generic[Config, Replica]):
    """A run that can be stopped and resumed, and that ends with the weights of its best validation.

    It runs on rank 0 only. A subclass supplies the hyperparameters, the learners, the batches and the
    validation, and calls `_train`.
    """

    seconds_after = 0.0
    """How much of a timed run is kept free for what follows the loop."""

    def __init__(
        self, run: RunConfig, kind: type[Config], folder: Path, workers: Workers, pairs: int
    ) -> None:
        """Resume from the checkpoint in `folder`, or else configure a new run.

        `pairs` is the size of an epoch.
        """
        self._run, self._folder, self._workers, self._pairs = run, folder, workers, pairs
        if is_resumed := (folder / checkpoint.CHECKPOINT_FILE).exists():
            with explain_damage(folder):
                state = checkpoint.read_state(folder)
        else:
            config, seconds = self._auto_configure()
            state = checkpoint.TrainingState(asdict(config), run.minutes, seconds, workers.group.world_size)
        self._state, self._began = state, run.began - state.seconds
        run.require_as_before(state.recipe)
        is_retimed = run.has_length and self._takes_new_length()
        self._config = parse_settings(kind, {**state.recipe, **run.given})
        state.recipe = asdict(self._config)
        self._deadline = self._began + 60 * (state.minutes or math.inf)
        self._scheduler = Scheduler(self._config, state, self._deadline - self.seconds_after)
        self._scheduler.rescale(workers.group.world_size)
        if is_retimed and self._scheduler.is_in_interval:
            self._scheduler.plan_interval()
        self._learners, self._stream = self._build_learners(), self._batches(self._config, state.position)
        self._validated = self._learners.own.validated_weights
        self._best = {name: tensor.detach().clone() for name, tensor in self._validated.items()}
        self._tensors = self._learners.own.state() | {f"best.{name}": one for name, one in self._best.items()}
        if is_resumed:
            with explain_damage(folder):
                checkpoint.read_tensors(folder, self._tensors)
            for leftover in folder.glob(PARTIAL_FILES):
                leftover.unlink()
        self._saved, self._losses = time.monotonic(), list[float]()

    @abstractmethod
    def _auto_configure(self) -> tuple[Config, float]:
        """Return a new run's hyperparameters, and the seconds that a step takes, or 0 with no time limit."""

    @abstractmethod
    def _max_steps(self, batch_tokens: int) -> int:
        """Return the most steps that are of any use, however many minutes there are."""

    @abstractmethod
    def _build_learners(self) -> Replicas[Replica]:
        """Build the learner in every process."""

    @abstractmethod
    def _batches(self, config: Config, start: DataPosition) -> BatchStream:
        """Return the endless stream of micro-batches, from a position."""

    @abstractmethod
    def _evaluate(self) -> tuple[float | None, float] | None:
        """Return the BLEU, if it is measured, and the loss on the dev set; or None if there is no dev set."""

    def _takes_new_length(self) -> bool:
        """Adopt the user's minutes or steps, and return whether they differ from the stored ones."""
        run, state = self._run, self._state
        steps = state.recipe["steps"]
        if (run.minutes, run.given.get("steps", steps)) == (state.minutes, steps):
            return False
        state.minutes = run.minutes
        state.recipe |= {"steps": self._max_steps(state.recipe["batch_tokens"]), "pace": ()}
        state.seconds_a_step = state.seconds_a_step or state.seconds / max(1, state.step)
        return True

    def _train(self) -> Config:
        """Train to the end, restore the best weights, and return the hyperparameters that repeat the run."""
        state, config = self._state, self._config
        self._workers.group.announce(config.batch_tokens, config.micro_batches)
        self._save()
        try:
            while not self._scheduler.is_over():
                self._run_interval()
        except Stopped:
            self._save()
            raise
        self._save()
        if self._scheduler.is_out_of_patience:
            log.info("Stopped early: nothing has improved on the dev set in %d rounds.", config.patience)
        for name, tensor in self._validated.items():
            tensor.detach().copy_(self._best[name])
        return replace(config, steps=state.step, pace=tuple(state.pace))

    def _run_interval(self) -> None:
        """Take the steps of one validation interval, and validate."""
        state, config = self._state, self._config
        if not self._scheduler.is_in_interval:
            self._scheduler.plan_interval()
        # Only rank 0 has read the checkpoint, and machines of two kinds may round differently.
        self._learners.call(Learner.broadcast_state)
        end, first, began = sum(state.pace), state.step, time.monotonic()
        title = f"Round {len(state.pace)}/{config.rounds}"
        with track(title, end - first, "step") as advance:
            while state.step < end and self._scheduler.may_step():
                if len(self._losses) > state.pace[-1] // _ROWS_PER_INTERVAL:
                    self._add_history_row()
                self._step()
                advance(1)
                if time.monotonic() - self._saved >= config.checkpoint_seconds:
                    self._save()
        if state.step > first:
            state.seconds_a_step = (time.monotonic() - began) / (state.step - first)
        self._validate()
        state.rounds_done += 1
        try:
            checkpoint.write_history(state.history, self._folder.parent)
        except PermissionError:
            # On Windows, a spreadsheet locks the file that it shows.
            log.warning(
                "The log in %s is out of date, since another program has it open.", self._folder.parent
            )
        self._report(title)

    def _step(self) -> None:
        state, step = self._state, self._state.step + 1
        batches, positions = zip(*islice(self._stream, self._config.micro_batches), strict=True)
        self._losses.append(self._learners.call(Learner.step, batches, step, self._scheduler.rate(step)))
        state.step, state.position = step, positions[-1]
        state.pairs += sum(len(batch.source) for batch in batches if not batch.is_replay)

    def _add_history_row(self) -> None:
        state = self._state
        if self._losses:
            epochs, seconds = state.pairs / self._pairs, time.monotonic() - self._began
            values = round(epochs, 3), round(seconds, 1), float(f"{self._scheduler.rate(state.step):.3g}")
            state.history.append(HistoryRow(state.step, *values, round(float(np.mean(self._losses)), 4)))
            self._losses.clear()

    def _validate(self) -> None:
        """Score the dev set, keep the weights if they are the best, and count towards early stopping."""
        state, is_best = self._state, True
        self._add_history_row()
        began = time.monotonic()
        if measured := self._evaluate():
            if not math.isfinite(measured[1]):
                raise FloatingPointError
            state.seconds_to_validate = time.monotonic() - began
            bleu, loss = measured[0] and round(measured[0], 2), round(measured[1], 4)
            earlier = [
                (row.dev_bleu or 0, -row.dev_loss) for row in state.history if row.dev_loss is not None
            ]
            is_best = all((bleu or 0, -loss) > other for other in earlier)
            gains = is_best or all(-loss > other[1] for other in earlier)
            state.rounds_without_gain = 0 if gains else state.rounds_without_gain + 1
            state.history[-1] = state.history[-1]._replace(dev_loss=loss, dev_bleu=bleu)
        if is_best:
            for name, tensor in self._validated.items():
                self._best[name].copy_(tensor.detach())

    def _report(self, title: str) -> None:
        row, left = self._state.history[-1], self._scheduler.seconds_left()
        scores = ("loss", row.dev_loss), ("BLEU", row.dev_bleu)
        dev = "".join(f", dev {name} {score:.2f}" for name, score in scores if score is not None)
        log.info(
            "%s: step %s, %.1f epochs, loss %.2f%s; %s left",
            *(title, f"{row.step:,}", row.passes, row.loss, dev, timedelta(seconds=round(left))),
        )

    def _save(self) -> None:
        self._add_history_row()
        self._state.seconds = time.monotonic() - self._began
        checkpoint.save_checkpoint(self._folder, self._state, self._tensors)
        self._saved = time.monotonic()
