"""Cross-entropy with label smoothing (Szegedy et al. 2016), over the full softmax or a sampled one."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from xindaya.engines.neural.networks.base import Network

_ROUND_SIZE, _NEVER = 64, -1e4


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
