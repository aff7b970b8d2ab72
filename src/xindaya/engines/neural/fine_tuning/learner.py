"""The learner for fine-tuning, and its loss: likelihood on the corpus, and distillation on replay data."""

import copy
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from xindaya.engines.neural.fine_tuning.student import Student
from xindaya.engines.neural.hyperparameters import FineTuningConfig
from xindaya.engines.neural.networks.base import Hooks
from xindaya.engines.neural.networks.config import PADDING
from xindaya.engines.neural.training.data.batches import MicroBatch
from xindaya.engines.neural.training.distributed.workers import Workers
from xindaya.engines.neural.training.optimisation.learner import Gradients, Learner
from xindaya.engines.neural.training.optimisation.optimisers import ParameterGroup

Builder = Callable[[FineTuningConfig, torch.device], Student]
_MIN_CANDIDATES = 1024


class FineTuningLearner(Learner):
    """A student, and a frozen copy of how it began, which is the teacher for replay."""

    def __init__(
        self, config: FineTuningConfig, build: Builder, forced: int, seed: int, workers: Workers
    ) -> None:
        self._config, self.forced, self._seed = config, forced, seed % 2**63
        self.student = build(config, workers.device)
        self._teacher = copy.deepcopy(self.student).requires_grad_(False)
        super().__init__(self.student, config, workers)

    def _forward_backward(self, step: int, tokens: int, index: int, batch: MicroBatch) -> Gradients:
        hooks = Hooks()
        if self._config.dropout and not batch.is_replay:
            seed = int(np.random.default_rng([self._seed, step, index]).integers(2**63))
            hooks = Hooks(partial(self._dropout, torch.Generator(self.workers.device).manual_seed(seed)))
        loss = self._loss(batch, hooks)
        weight = self._config.rehearsal_weight if batch.is_replay else 1
        gradients = torch.autograd.grad(loss * weight / tokens, list(self._parameters.values()))
        return 0 if batch.is_replay else loss.item(), gradients

    def _dropout(self, rng: torch.Generator, values: Tensor) -> Tensor:
        is_kept = torch.rand(values.shape, generator=rng, device=values.device) >= self._config.dropout
        return values * is_kept / (1 - self._config.dropout)

    @torch.no_grad()
    def dev_loss(self, batch: MicroBatch) -> float:
        """Return a micro-batch's loss, summed over its tokens."""
        return self._loss(batch, Hooks()).item()

    def _loss(self, batch: MicroBatch, hooks: Hooks) -> Tensor:
        self.workers.check()
        source, target = batch.tensors(self.workers.device)
        teacher = self._teacher if batch.is_replay else None
        return summed_loss(self.student, source, target, self.forced, hooks, teacher)

    def _update(self, group: ParameterGroup, step: int, rate: float) -> None:
        group.compute_update(step)
        for name, direction in group.views.items():
            self._parameters[name].sub_(direction, alpha=rate)


def summed_loss(
    student: Student,
    source: Tensor,
    target: Tensor,
    forced: int,
    hooks: Hooks,
    teacher: Student | None = None,
) -> Tensor:
    """Return the negative log-likelihood of `target`, or the KL divergence from a teacher's predictions.

    The first `forced` tokens of each target are given, and so are not learnt.
    """
    is_learnt = target != PADDING
    is_learnt[:, :forced] = False
    vectors, wanted = student(source, target, hooks)[is_learnt], target[is_learnt]
    tokens = _candidate_tokens(student, vectors, wanted)
    predicted = student.logits(vectors, tokens).log_softmax(-1)
    if teacher is None:
        return functional.nll_loss(predicted, torch.searchsorted(tokens, wanted), reduction="sum")
    with torch.no_grad():
        taught = teacher.logits(teacher(source, target, Hooks())[is_learnt], tokens).log_softmax(-1)
    return functional.kl_div(predicted, taught, reduction="sum", log_target=True)


@torch.no_grad()
def _candidate_tokens(student: Student, vectors: Tensor, wanted: Tensor) -> Tensor:
    """Return the sorted ids that the softmax covers: the wanted tokens, and those near the best anywhere.

    A trained network gives the others next to no probability, and a vocabulary may have 250,000.
    """
    logits = student.rough_logits(vectors)  # [vocabulary, N]
    nearness = logits.sub_(logits.amax(0)).amax(1)
    count = min(len(nearness), max(_MIN_CANDIDATES, 2 * len(wanted)))
    tokens: Tensor = torch.unique(torch.cat([wanted, nearness.topk(count).indices]))
    return tokens
