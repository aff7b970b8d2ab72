"""The learner for training from scratch: dropout, mixed precision, weight decay and weight averaging.

Its loss is cross-entropy with label smoothing (Szegedy et al. 2016), over the full softmax or a sampled one.
"""

import copy
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from xindaya.engines.neural.hyperparameters import TrainingConfig
from xindaya.engines.neural.networks.base import Hooks, Network
from xindaya.engines.neural.networks.building import build_network
from xindaya.engines.neural.networks.config import END, PADDING, UNKNOWN
from xindaya.engines.neural.training.data.batches import MicroBatch
from xindaya.engines.neural.training.data.corpus import EncodedCorpus, Ids
from xindaya.engines.neural.training.distributed.workers import Workers
from xindaya.engines.neural.training.optimisation.embedding_sharing import EmbeddingSharing
from xindaya.engines.neural.training.optimisation.learner import Gradients, Learner
from xindaya.engines.neural.training.optimisation.optimisers import ParameterGroup

_MASK_NUMBERS = 1 << 19
_ROUND_SIZE, _NEVER = 64, -1e4


class TrainingLearner(Learner):
    """A new network, and the running average of its weights, which is what validation scores."""

    def __init__(self, config: TrainingConfig, corpus: EncodedCorpus, workers: Workers, seed: int) -> None:
        self._config, self._seed = config, seed % 2**63
        network = build_network(config, len(corpus.tokens), len(corpus.writable), seed)
        frequencies = (corpus.target_counts + 1) / (corpus.target_counts + 1).sum()
        network.output_bias.data = torch.from_numpy(np.log(frequencies * len(frequencies))).float()
        self._sharing = EmbeddingSharing(corpus, workers.device) if config.kinship else None
        if self._sharing:
            self._sharing.mix(network.to(workers.device).embedding.data)
        self.average = copy.deepcopy(network).to(workers.device).requires_grad_(False).eval()
        self.network = network.to(workers.device)
        # Mixed precision (Micikevicius et al. 2018): a bfloat16 copy computes, and the float32 one learns.
        self._working = network if config.arithmetic == "float32" else copy.deepcopy(network).bfloat16()
        self._working_parameters = dict(self._working.named_parameters())
        super().__init__(network, config, workers, self._working.embedding.dtype)
        self.validated_weights = dict(self.average.named_parameters())
        self._probabilities = sampling_probabilities(corpus.target_counts, config.output_sample)
        is_kept = np.random.default_rng(self._seed).random(2 * _MASK_NUMBERS) >= config.dropout
        self._masks = torch.from_numpy(is_kept / (1 - config.dropout)).to(self._working.embedding)

    def state(self) -> dict[str, Tensor]:
        return super().state() | {f"average.{name}": one for name, one in self.validated_weights.items()}

    def compute_gradients(self, batches: Sequence[MicroBatch], step: int) -> float:
        if self._working is not self.network:
            for name, rounded in self._working_parameters.items():
                rounded.detach().copy_(self._parameters[name].detach())
        return super().compute_gradients(batches, step)

    def _forward_backward(self, step: int, tokens: int, index: int, batch: MicroBatch) -> Gradients:
        self.workers.check()
        config, device = self._config, self.workers.device
        rng = np.random.default_rng([self._seed, step, index])
        dropped = MicroBatch(self._token_dropout(batch.source, rng), self._token_dropout(batch.target, rng))
        places = np.flatnonzero(batch.target != PADDING)
        hooks = Hooks(dropout=partial(self._dropout, rng)) if config.dropout else Hooks()
        vectors = self._working(*dropped.tensors(device), hooks).flatten(0, 1)  # [B * T, width]
        vectors = vectors.index_select(0, torch.from_numpy(places).to(device))  # [N, width], without padding
        targets, smoothing = batch.target.ravel()[places], config.label_smoothing
        loss, likelihood = smoothed_loss(self._working, vectors, targets, smoothing, self._probabilities, rng)
        parameters = list(self._working_parameters.values())
        gradients = torch.autograd.grad(loss / tokens, parameters, allow_unused=True)
        return float(likelihood), gradients

    def _token_dropout(self, ids: Ids, rng: np.random.Generator) -> Ids:
        """Replace some input tokens with the unknown token, so that sentences cannot be learnt by heart."""
        return np.where((ids > END) & (rng.random(ids.shape) < self._config.token_dropout), UNKNOWN, ids)

    def _dropout(self, rng: np.random.Generator, values: Tensor) -> Tensor:
        """Apply dropout with a random slice of one long mask.

        Drawing a new mask each time is slow, and PyTorch's own generator is shared between threads.
        """
        if values.numel() <= _MASK_NUMBERS:
            return values * self._masks[rng.integers(_MASK_NUMBERS) :][: values.numel()].view(values.shape)
        starts = rng.integers(_MASK_NUMBERS, size=values.numel() // _MASK_NUMBERS + 1)
        mask = torch.cat([self._masks[start : start + _MASK_NUMBERS] for start in starts])
        return values * mask[: values.numel()].view(values.shape)

    def _update(self, group: ParameterGroup, step: int, rate: float) -> None:
        sharing = self._sharing if "embedding" in group.views else None
        if sharing:
            sharing.backpropagate(group.views["embedding"])
        group.compute_update(step)
        if sharing:
            sharing.mix(group.views["embedding"])
        for name, direction in group.views.items():
            weights = self._parameters[name]
            if weights.dim() > 1:
                weights.mul_(1 - rate * self._config.weight_decay)
            weights.sub_(direction, alpha=rate)
            # The average spans the latest share of the steps, however many there have been.
            self.validated_weights[name].lerp_(weights, 1 / (1 + self._config.averaging * (step - 1)))


def sampling_probabilities(counts: NDArray[np.int64], size: int) -> NDArray[np.float64]:
    """Return each token's probability of being in a sample of at most about `size`.

    Common tokens are likelier, since they matter more to the softmax's sum.
    """
    weights, is_sampled = np.sqrt(counts + 1.0), 0 < 2 * size < len(counts)
    return np.minimum(1, size * weights / weights.sum()) if is_sampled else np.ones(len(counts))


def smoothed_loss(
    network: Network,
    vectors: Tensor,
    targets: NDArray[np.int32],
    smoothing: float,
    probabilities: NDArray[np.float64],
    rng: np.random.Generator,
) -> tuple[Tensor, Tensor]:
    """Return the smoothed loss and the negative log-likelihood, each summed over the N `targets`.

    `vectors` is [N, width]. The output layer would be a third of the work, so only the targets and a sample
    of other tokens are scored. Each of those stands for 1 / probability tokens in the softmax's sum (Bengio
    and Senécal 2008).
    """
    probabilities = probabilities.copy()
    probabilities[targets] = 1
    is_scored = rng.random(len(probabilities)) < probabilities
    scored = torch.from_numpy(np.flatnonzero(is_scored)).to(vectors.device)
    wanted = torch.from_numpy(is_scored.cumsum()[targets] - 1).to(vectors.device)
    stands_for = torch.from_numpy(1 / probabilities[is_scored]).float().to(vectors.device)
    rows, biases = network.rows(scored), network.output_bias.index_select(0, scored)
    logits = functional.linear(
        _rounded_up(vectors), _rounded_up(rows), _rounded_up(biases + stands_for.log(), _NEVER).to(rows.dtype)
    )
    likelihood = -logits.log_softmax(-1).gather(1, wanted[:, None]).float().sum()
    # (1 - ε) (log Z - logit) + ε (log Z - mean logit) is the likelihood plus ε (logit - mean logit),
    # and that needs no second pass over the logits.
    shares = stands_for / stands_for.sum()
    mean_row, mean_bias = (shares[:, None] * rows).sum(0), (shares * biases).sum()
    margin = (vectors * (rows.index_select(0, wanted) - mean_row)).sum()
    margin = margin + (biases.index_select(0, wanted) - mean_bias).sum()
    return likelihood + smoothing * margin, likelihood.detach()


def _rounded_up(values: Tensor, filler: float = 0) -> Tensor:
    """Pad the first dimension to a round size, since a CPU compiles a bfloat16 product anew for each size."""
    return functional.pad(values, (0, 0) * (values.dim() - 1) + (0, -len(values) % _ROUND_SIZE), value=filler)
