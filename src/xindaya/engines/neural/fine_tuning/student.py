"""The interface that fine-tuning sees of a network, and full fine-tuning of a network of our own."""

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
    """The network that is fine-tuned. Its parameters are what learns, and threads can share it."""

    @abstractmethod
    def forward(self, source: Tensor, target: Tensor, hooks: Hooks) -> Tensor:
        """Return the vectors, [B, T, width], that predict each token of `target` from those before it."""

    @abstractmethod
    def rough_logits(self, vectors: Tensor) -> Tensor:
        """Return every token's logits for `vectors`, [N, width], as [vocabulary, N].

        They need no gradient.
        """

    @abstractmethod
    def logits(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        """Return the logits of some tokens, in float32: [N, len(tokens)]."""


def rows_like(table: Tensor, count: int, spread: float, rng: torch.Generator) -> Tensor:
    """Return first embeddings for new tokens: the table's mean row, plus `spread` of its rows' variation."""
    return table.mean(0) + spread * table.std(0) * torch.randn(count, table.shape[1], generator=rng)


class FullStudent(Student):
    """A network of our own, with rows for any new tokens. It is small, so all its weights learn."""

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
