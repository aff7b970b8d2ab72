"""The interface that training and search see of a network, and the parts that all three networks share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from xindaya.engines.neural.networks.config import END, MAX_TOKENS, PADDING


class DecoderState(NamedTuple):
    """Everything that a decoder carries from step to step. Each tensor has a row for each hypothesis."""

    memory: Sequence[Tensor]
    """What the decoder needs of the encoder's output. It never changes."""
    past: Sequence[Tensor]
    """What it needs of the tokens so far: recurrent states, the latest inputs, or keys and values."""
    position: int = 0

    def reordered(self, rows: Tensor, *, same_sources: bool = False) -> "DecoderState":
        """Return the state of the given rows.

        With `same_sources`, each row still has the source that it had.
        """
        memory = self.memory if same_sources else [tensor[rows] for tensor in self.memory]
        return DecoderState(memory, [tensor.index_select(0, rows) for tensor in self.past], self.position)


class AttentionSite(NamedTuple):
    """The kind and the layer of one attention module."""

    kind: str
    """`cross`, or `encoder` or `decoder` for self-attention."""
    layer: int


@dataclass(frozen=True)
class Hooks:
    """The dropout function and the attention recorder of one forward pass.

    They are passed in, and not kept in the network, so that threads can share one network.
    """

    dropout: Callable[[Tensor], Tensor] = lambda values: values
    attention: dict[AttentionSite, Tensor] | None = None
    """If given, it is filled with each module's weights: [B, heads, queries, keys]."""

    def record(self, site: AttentionSite, weights: Tensor) -> None:
        """Keep a module's attention weights, if they are wanted."""
        if self.attention is not None:
            self.attention[site] = weights


class Network(nn.Module, ABC):
    """An encoder-decoder model of P(t_i | t_<i, S).

    One matrix embeds both languages and scores the output (Press and Wolf 2017). Only the first `writable`
    tokens occur in the target language, so only they are scored.
    """

    def __init__(self, tokens: int, writable: int, width: int) -> None:
        super().__init__()
        self.writable, self.width = writable, width
        self.embedding = nn.Parameter(torch.randn(tokens, width) * width**-0.5)
        self.output_bias = nn.Parameter(torch.zeros(writable))

    @abstractmethod
    def start(self, source: Tensor, hooks: Hooks) -> DecoderState:
        """Encode `source`, [B, S] with padding at the end, and return the decoder's first state."""

    @abstractmethod
    def advance(self, tokens: Tensor, state: DecoderState, hooks: Hooks) -> tuple[Tensor, DecoderState]:
        """Read the next target tokens, [B, T], and return output vectors, [B, T, width], and a new state.

        Each vector predicts the token after its own. Training reads a whole sentence at once, and search one
        token at a time.
        """

    def forward(self, source: Tensor, target: Tensor, hooks: Hooks) -> Tensor:
        """Return the vectors, [B, T, width], that predict each token of `target` from those before it."""
        shifted = functional.pad(target[:, :-1], (1, 0), value=END)
        return self.advance(shifted, self.start(source, hooks), hooks)[0]

    def rows(self, tokens: Tensor) -> Tensor:
        """Look up the embeddings of `tokens`, unscaled: [..., width]."""
        # A batch holds few of the tokens. On a CPU, a gradient for all of them costs more than a layer.
        return functional.embedding(tokens.clamp(min=0), self.embedding, sparse=self.embedding.is_cpu)

    def embed(self, tokens: Tensor) -> Tensor:
        """Return the input embeddings of `tokens`, scaled by the root of the width: [..., width]."""
        scale: float = self.width**0.5
        return self.rows(tokens) * scale

    def log_probabilities(self, vectors: Tensor) -> Tensor:
        """Turn output vectors, [..., width], into the next token's log-probabilities, [..., writable]."""
        logits = functional.linear(vectors, self.embedding[: self.writable], self.output_bias)
        return logits.float().log_softmax(-1)


def sinusoids(width: int) -> Tensor:
    """Return the sinusoidal position encodings: [MAX_TOKENS, width].

    PE(pos, 2i) = sin(pos / 10000^(2i / width)), and PE(pos, 2i + 1) is the cosine.
    """
    angles = torch.arange(MAX_TOKENS)[:, None] / 10000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


def attention_mask(is_hidden: Tensor) -> Tensor:
    """Return an additive mask for attention scores, which gives the hidden keys a weight of 0."""
    return torch.where(is_hidden, -torch.inf, 0.0)


def matmul32(left: Tensor, right: Tensor) -> Tensor:
    """Multiply matrices in float32, which beats bfloat16 for attention's small and ever new sizes."""
    return left.float() @ right.float()


def pad_batch(sentences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Return sentences of token ids as one tensor, [B, longest], with padding at the end."""
    longest = max(map(len, sentences))
    return torch.tensor([[*ids, *[PADDING] * (longest - len(ids))] for ids in sentences], device=device)
