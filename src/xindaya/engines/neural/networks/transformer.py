"""The Transformer of Vaswani et al. (2017), "Attention Is All You Need"."""

import math

import torch
from torch import Tensor, nn

from xindaya.engines.neural.networks import base
from xindaya.engines.neural.networks.base import AttentionSite, DecoderState, Hooks, Network
from xindaya.engines.neural.networks.config import PADDING, TransformerConfig


class MultiHeadAttention(nn.Module):
    """Multi-head scaled dot-product attention (section 3.2).

    Each matrix holds the projections of all heads.
    """

    def __init__(self, config: TransformerConfig, site: AttentionSite) -> None:
        super().__init__()
        self.heads, self.site = config.heads, site
        self.query, self.key, self.value, self.output = (
            nn.Linear(config.width, config.width, bias=False) for _ in range(4)
        )

    def _by_head(self, x: Tensor) -> Tensor:
        """Reshape [B, length, width] to [B, heads, length, d_k]."""
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2).contiguous()

    def keys_and_values(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Project `x`, [B, length, width], to keys and to values, each [B, heads, length, d_k]."""
        return self._by_head(self.key(x)), self._by_head(self.value(x))

    def forward(self, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor, hooks: Hooks) -> Tensor:
        """Return Concat(head_1, ..., head_h) W^O, where a head is softmax(Q K^T / sqrt(d_k)) V."""
        # The scores are transposed, since a CPU's softmax is quicker down short columns than along rows.
        scores = base.matmul32(keys, self._by_head(self.query(x)).mT)
        weights = mask.mT.add(scores, alpha=1 / math.sqrt(keys.shape[-1])).softmax(-2).mT
        hooks.record(self.site, weights)
        result: Tensor = self.output(base.matmul32(weights, values).to(x.dtype).transpose(1, 2).flatten(2))
        return result


class FeedForward(nn.Module):
    """The position-wise feed-forward network (equation 2)."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.first = nn.Linear(config.width, config.feed_forward)
        self.second = nn.Linear(config.feed_forward, config.width)

    def forward(self, x: Tensor) -> Tensor:
        """Return max(0, x W_1 + b_1) W_2 + b_2."""
        result: Tensor = self.second(self.first(x).relu())
        return result


class AddAndNorm(nn.LayerNorm):
    """A residual connection with layer normalisation.

    Post-norm is the paper's LayerNorm(x + Sublayer(x)). Pre-norm is x + Sublayer(LayerNorm(x)), which bears a
    higher learning rate (Xiong et al. 2020).
    """

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config.width)
        self.is_pre = config.norm == "pre"

    def before(self, x: Tensor) -> Tensor:
        """Return the sublayer's input."""
        return self.forward(x) if self.is_pre else x

    def after(self, x: Tensor, sublayer: Tensor, hooks: Hooks) -> Tensor:
        """Add the sublayer's output to `x`, with dropout."""
        x = x + hooks.dropout(sublayer)
        return x if self.is_pre else self.forward(x)


class EncoderLayer(nn.Module):
    """Self-attention, followed by the feed-forward network."""

    def __init__(self, config: TransformerConfig, layer: int) -> None:
        super().__init__()
        self.own = MultiHeadAttention(config, AttentionSite("encoder", layer))
        self.own_norm = AddAndNorm(config)
        self.feed_forward, self.feed_forward_norm = FeedForward(config), AddAndNorm(config)

    def forward(self, x: Tensor, mask: Tensor, hooks: Hooks) -> Tensor:
        """Map [B, S, width] to the same shape. `mask`, [B, 1, 1, S], hides the padding."""
        y = self.own_norm.before(x)
        x = self.own_norm.after(x, self.own(y, *self.own.keys_and_values(y), mask, hooks), hooks)
        return self.feed_forward_norm.after(x, self.feed_forward(self.feed_forward_norm.before(x)), hooks)


class DecoderLayer(nn.Module):
    """Masked self-attention, cross-attention and the feed-forward network."""

    def __init__(self, config: TransformerConfig, layer: int) -> None:
        super().__init__()
        self.own = MultiHeadAttention(config, AttentionSite("decoder", layer))
        self.own_norm = AddAndNorm(config)
        self.cross = MultiHeadAttention(config, AttentionSite("cross", layer))
        self.cross_norm = AddAndNorm(config)
        self.feed_forward, self.feed_forward_norm = FeedForward(config), AddAndNorm(config)

    def forward(
        self, x: Tensor, past: list[Tensor], causal: Tensor, source: list[Tensor], hooks: Hooks
    ) -> tuple[Tensor, list[Tensor]]:
        """Return the output for `x`, [B, T, width], and the keys and values of all the tokens so far.

        `past` has the keys and values of the earlier tokens, and `source` the encoder's, with their mask.
        """
        y = self.own_norm.before(x)
        seen = list(self.own.keys_and_values(y))
        if past:
            seen = [torch.cat(both, 2) for both in zip(past, seen, strict=True)]
        x = self.own_norm.after(x, self.own(y, *seen, causal, hooks), hooks)
        x = self.cross_norm.after(x, self.cross(self.cross_norm.before(x), *source, hooks), hooks)
        x = self.feed_forward_norm.after(x, self.feed_forward(self.feed_forward_norm.before(x)), hooks)
        return x, seen


class Transformer(Network):
    """The Transformer encoder-decoder, which caches keys and values between steps of a search."""

    def __init__(self, tokens: int, writable: int, config: TransformerConfig) -> None:
        super().__init__(tokens, writable, config.width)
        self.positions = nn.Buffer(base.sinusoids(config.width))
        self.encoder = nn.ModuleList(EncoderLayer(config, layer) for layer in range(config.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(config, layer) for layer in range(config.decoder_layers))
        self.encoder_norm, self.decoder_norm = (
            nn.LayerNorm(config.width) if config.norm == "pre" else nn.Identity() for _ in range(2)
        )

    def start(self, source: Tensor, hooks: Hooks) -> DecoderState:
        mask = base.attention_mask(source == PADDING)[:, None, None]
        x = hooks.dropout(self.embed(source) + self.positions[: source.shape[1]])
        for layer in self.encoder:
            x = layer(x, mask, hooks)
        x = self.encoder_norm(x)
        memory: list[Tensor] = []
        for layer in self.decoder:
            assert isinstance(layer, DecoderLayer)
            memory += layer.cross.keys_and_values(x)
        return DecoderState([*memory, mask], [])

    def advance(self, tokens: Tensor, state: DecoderState, hooks: Hooks) -> tuple[Tensor, DecoderState]:
        end = state.position + tokens.shape[1]
        places = torch.arange(end, device=tokens.device)
        causal = base.attention_mask(places > places[state.position :, None])  # No token sees a later one.
        x = hooks.dropout(self.embed(tokens) + self.positions[state.position : end])
        past = []
        for index, layer in enumerate(self.decoder):
            own = slice(2 * index, 2 * index + 2)
            x, seen = layer(x, state.past[own], causal, [*state.memory[own], state.memory[-1]], hooks)
            past += seen
        return self.decoder_norm(x), DecoderState(state.memory, past, end)
