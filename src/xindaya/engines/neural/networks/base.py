"""What training and search see of a network, and the parts that all three share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from xindaya.engines.neural.networks.config import END, MAX_TOKENS, PADDING


class DecoderState(NamedTuple):
    """All that a decoder carries from step to step. Each tensor has a row for each hypothesis."""

    memory: Sequence[Tensor]
    """What the encoder made, which never changes."""
    past: Sequence[Tensor]
    position: int = 0

    def reordered(self, rows: Tensor, *, same_sources: bool = False) -> DecoderState:
        memory = self.memory if same_sources else [tensor[rows] for tensor in self.memory]
        return DecoderState(memory, [tensor.index_select(0, rows) for tensor in self.past], self.position)


class AttentionSite(NamedTuple):
    """Where in a network some attention is."""

    kind: str
    """`cross`, `encoder` or `decoder`."""
    layer: int


@dataclass(frozen=True)
class Hooks:
    """What differs between passes. A network keeps nothing itself, so threads can share it."""

    dropout: Callable[[Tensor], Tensor] = lambda values: values
    attention: dict[AttentionSite, Tensor] | None = None
    """If given, it is filled with weights of the shape [B, heads, queries, keys]."""

    def record(self, site: AttentionSite, weights: Tensor) -> None:
        if self.attention is not None:
            self.attention[site] = weights


class Network(nn.Module, ABC):
    """P(t_i | t_<i, S). One matrix embeds both languages and scores the output (Press and Wolf 2017).

    Only the first `writable` tokens occur in the target language, so only they are scored.
    """

    def __init__(self, tokens: int, writable: int, width: int) -> None:
        super().__init__()
        self.writable, self.width = writable, width
        self.embedding = nn.Parameter(torch.randn(tokens, width) * width**-0.5)
        self.output_bias = nn.Parameter(torch.zeros(writable))

    @abstractmethod
    def start(self, source: Tensor, hooks: Hooks) -> DecoderState:
        """Encode `source`, [B, S], which is padded at its end."""

    @abstractmethod
    def advance(self, tokens: Tensor, state: DecoderState, hooks: Hooks) -> tuple[Tensor, DecoderState]:
        """Read the next target tokens, [B, T], and give the vectors, [B, T, width], that predict those after.

        Training reads a whole sentence at once, and search one token at a time.
        """

    def forward(self, source: Tensor, target: Tensor, hooks: Hooks) -> Tensor:
        """The vector that predicts each token of `target` from those before it."""
        shifted = functional.pad(target[:, :-1], (1, 0), value=END)
        return self.advance(shifted, self.start(source, hooks), hooks)[0]

    def rows(self, tokens: Tensor) -> Tensor:
        # A batch holds few of the tokens. On a CPU, a gradient for all of them costs more than a layer.
        return functional.embedding(tokens.clamp(min=0), self.embedding, sparse=self.embedding.is_cpu)

    def embed(self, tokens: Tensor) -> Tensor:
        scale: float = self.width**0.5
        return self.rows(tokens) * scale

    def log_probabilities(self, vectors: Tensor) -> Tensor:
        logits = functional.linear(vectors, self.embedding[: self.writable], self.output_bias)
        return logits.float().log_softmax(-1)


def sinusoids(width: int) -> Tensor:
    """PE(pos, 2i) = sin(pos / 10000^(2i / width)), and PE(pos, 2i + 1) is the cosine."""
    angles = torch.arange(MAX_TOKENS)[:, None] / 10000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


def attention_mask(is_hidden: Tensor) -> Tensor:
    """Added to attention scores, it gives the hidden keys a weight of 0."""
    return torch.where(is_hidden, -torch.inf, 0.0)


def matmul32(left: Tensor, right: Tensor) -> Tensor:
    """Attention's products, which are small and of ever new sizes, are quicker in float32 than in less."""
    return left.float() @ right.float()


def pad_batch(sentences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    longest = max(map(len, sentences))
    return torch.tensor([[*ids, *[PADDING] * (longest - len(ids))] for ids in sentences], device=device)
