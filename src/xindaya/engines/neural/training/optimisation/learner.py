"""One optimiser step: accumulate micro-batches' gradients over threads and processes, clip, and update."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from xindaya.engines.neural.hyperparameters import LoopConfig
from xindaya.engines.neural.networks.config import PADDING
from xindaya.engines.neural.training.data.batches import MicroBatch
from xindaya.engines.neural.training.distributed.workers import Workers
from xindaya.engines.neural.training.optimisation.optimisers import ParameterGroup, parameter_groups

Gradients = tuple[float, Sequence[Tensor | None]]
"""A micro-batch's loss, and its gradient for each parameter."""


class Learner(ABC):
    """A network with its optimiser. Every process has a replica, and all make the same updates."""

    forced = 0
    """How many of each target's first tokens are given, such as a language tag, and so are not learnt."""

    def __init__(
        self, network: nn.Module, config: LoopConfig, workers: Workers, dtype: torch.dtype = torch.float32
    ) -> None:
        self.workers, self._clip_norm = workers, config.clip_norm
        self._parameters = dict(network.named_parameters())
        self.validated_weights: dict[str, Tensor] = dict(self._parameters)
        """The weights that validation scores, and that become the model."""
        self._groups = parameter_groups(network, config.optimiser, dtype)
        views = {name: view for group in self._groups for name, view in group.views.items()}
        for name, parameter in self._parameters.items():
            parameter.grad = views[name]
        self._gradients = [views[name] for name in self._parameters]
        self._all_reduce = workers.group.gradient_reducer(self._parameters.values())

    def state(self) -> dict[str, Tensor]:
        """Return the tensors of a checkpoint by name.

        They are not copies, so a checkpoint can be read into them.
        """
        state = {f"weights.{name}": tensor.detach() for name, tensor in self._parameters.items()}
        for group in self._groups:
            for index, moment in enumerate(group.moments, 1):
                parts = torch.split(moment.view(-1), [view.numel() for view in group.views.values()])
                state |= {f"moment{index}.{name}": one for name, one in zip(group.views, parts, strict=True)}
        return state

    def broadcast_state(self) -> None:
        """Replace this replica's weights and moments with those of rank 0."""
        self.workers.group.broadcast(self.state().values())

    def step(self, batches: Sequence[MicroBatch], step: int, rate: float) -> float:
        """Take an optimiser step at the learning rate `rate`, and return the loss of a token.

        Nothing has changed if this raises Stopped, or a FloatingPointError.
        """
        loss = self.compute_gradients(batches, step)
        norm = math.sqrt(sum(group.gradient.view(-1) @ group.gradient.view(-1) for group in self._groups))
        if not math.isfinite(loss + norm):
            raise FloatingPointError

        @torch.no_grad()
        def clip_and_update(group: ParameterGroup) -> None:
            if (factor := self._clip_norm / (norm + 1e-12)) < 1:
                group.gradient.mul_(factor)
            self._update(group, step, rate)

        list(self.workers.map(clip_and_update, self._groups, len(batches)))
        return loss

    def compute_gradients(self, batches: Sequence[MicroBatch], step: int) -> float:
        """Leave the whole batch's gradient in the `grad`s of every process, and return the loss of a token.

        Replayed micro-batches count in the gradient, but not in the loss.
        """
        for group in self._groups:
            group.gradient.zero_()
        work = partial(self._forward_backward, step, sum(map(self.tokens_in, batches)))
        losses, own = 0.0, self.workers.group.own_share(list(enumerate(batches)))
        # The sum is in order, whichever thread ends first, so the same seed gives the same weights.
        for loss, gradients in self.workers.map(lambda numbered: work(*numbered), own, max(1, len(own))):
            losses += loss
            for total, gradient in zip(self._gradients, gradients, strict=True):
                if gradient is not None:
                    total.add_(gradient.float())
        corpus_tokens = sum(self.tokens_in(batch) for batch in batches if not batch.is_replay)
        return self._all_reduce(losses) / max(1, corpus_tokens)

    def tokens_in(self, batch: MicroBatch) -> int:
        """Return the number of target tokens that the loss covers."""
        return int((batch.target[:, self.forced :] != PADDING).sum())

    @abstractmethod
    def _forward_backward(self, step: int, tokens: int, index: int, batch: MicroBatch) -> Gradients:
        """Return the summed loss of a step's micro-batch `index`, and its gradient divided by `tokens`.

        Several threads call this at once.
        """

    @abstractmethod
    def _update(self, group: ParameterGroup, step: int, rate: float) -> None:
        """Update a group's weights from its clipped gradient."""
