"""What fine-tuning sees of a network, whoever trained it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from xindaya.engines.neural.networks.base import Hooks
from xindaya.engines.neural.networks.building import build_network, read_weights
from xindaya.engines.neural.networks.config import NetworkConfig
from xindaya.formats.mapped import Mapped

_SPREAD_OF_NEW_ROWS = 0.5


class Student(nn.Module, ABC):
    """Its parameters are what is tuned. It keeps no state, so threads can share it."""

    @abstractmethod
    def forward(self, source: Tensor, target: Tensor, hooks: Hooks) -> Tensor:
        """The vector, [B, T, width], that predicts each token of `target` from those before it."""

    @abstractmethod
    def rough_logits(self, vectors: Tensor) -> Tensor:
        """[tokens, N], for every token that it can write. They need no gradient."""

    @abstractmethod
    def logits(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        """[N, len(tokens)], in float32."""


def rows_like(table: Tensor, count: int, spread: float, rng: torch.Generator) -> Tensor:
    """For new tokens: the mean row, and a share of the rows' own variation."""
    return table.mean(0) + spread * table.std(0) * torch.randn(count, table.shape[1], generator=rng)


def own_tokens(stored: Mapped, readable: Sequence[str], writable: Sequence[str]) -> list[str]:
    """The embedding's rows, in which those that may be written come first."""
    return list(dict.fromkeys([*writable, *stored.words("tokens"), *readable]))


class FullStudent(Student):
    def __init__(
        self, stored: Mapped, config: NetworkConfig, tokens: Sequence[str], writable: int, seed: int
    ) -> None:
        super().__init__()
        self.network = build_network(config, len(tokens), writable)
        weights = read_weights(self.network, stored)
        old, biases = weights["embedding"], weights["output_bias"]
        new = rows_like(old, len(tokens) - len(old), _SPREAD_OF_NEW_ROWS, torch.Generator().manual_seed(seed))
        rows = {token: row for row, token in enumerate(dict.fromkeys([*stored.words("tokens"), *tokens]))}
        weights["embedding"] = torch.cat([old, new])[[rows[token] for token in tokens]]
        added = writable - len(biases)
        weights["output_bias"] = functional.pad(biases, (0, added), value=float(biases.median()))
        self.network.load_state_dict(weights)

    def forward(self, source: Tensor, target: Tensor, hooks: Hooks) -> Tensor:
        return self.network.forward(source, target, hooks)

    def rough_logits(self, vectors: Tensor) -> Tensor:
        network = self.network
        return torch.addmm(network.output_bias[:, None], network.embedding[: network.writable], vectors.T)

    def logits(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        return functional.linear(vectors, self.network.rows(tokens), self.network.output_bias[tokens])
