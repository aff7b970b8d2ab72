"""The ConvS2S network of Gehring et al. (2017), "Convolutional Sequence to Sequence Learning"."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from xindaya.engines.neural.networks import base
from xindaya.engines.neural.networks.base import AttentionSite, DecoderState, Hooks, Network
from xindaya.engines.neural.networks.config import MAX_TOKENS, PADDING, ConvConfig

_HALF_VARIANCE = math.sqrt(0.5)


class GatedConvolution(nn.Module):
    """A convolution with a gated linear unit (3.2): a window gives [A B], and the output is A ⊗ σ(B)."""

    def __init__(self, config: ConvConfig) -> None:
        super().__init__()
        self.kernel = config.kernel
        self.filters = nn.Linear(config.kernel * config.width, 2 * config.width)

    def forward(self, x: Tensor) -> Tensor:
        """Map [B, length + kernel - 1, width] to [B, length, width]."""
        length = x.shape[1] - self.kernel + 1
        windows = torch.cat([x[:, offset : offset + length] for offset in range(self.kernel)], -1)
        return functional.glu(self.filters(windows))


class Residual(nn.Module):
    """A residual connection, x + Sublayer(x).

    The paper keeps the sum's variance by scaling it (section 3.4). Pre-norm does so by a layer norm.
    """

    def __init__(self, config: ConvConfig) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(config.width) if config.norm == "pre" else None

    def before(self, x: Tensor) -> Tensor:
        """Return the sublayer's input."""
        return self.norm.forward(x) if self.norm else x

    def after(self, x: Tensor, sublayer: Tensor, hooks: Hooks) -> Tensor:
        """Add the sublayer's output to `x`, with dropout."""
        x = x + hooks.dropout(sublayer)
        return x if self.norm else x * _HALF_VARIANCE


class EncoderLayer(nn.Module):
    """A gated convolution over the source, with a residual connection."""

    def __init__(self, config: ConvConfig) -> None:
        super().__init__()
        self.convolution, self.residual = GatedConvolution(config), Residual(config)

    def forward(self, x: Tensor, is_token: Tensor, hooks: Hooks) -> Tensor:
        """Map [B, S, width] to the same shape. `is_token`, [B, S, 1], is 0 at padding."""
        margin = self.convolution.kernel // 2
        # Padding is zeros, as is all that lies past the end of the longest sentence.
        y = functional.pad(self.residual.before(x) * is_token, (0, 0, margin, margin))
        return self.residual.after(x, self.convolution(y), hooks)


class DecoderLayer(nn.Module):
    """A causal gated convolution, followed by attention to the source."""

    def __init__(self, config: ConvConfig, layer: int) -> None:
        super().__init__()
        self.site = AttentionSite("cross", layer)
        self.convolution, self.residual = GatedConvolution(config), Residual(config)
        self.query, self.output = nn.Linear(config.width, config.width), nn.Linear(config.width, config.width)
        self.attention_residual = Residual(config)

    def forward(
        self, x: Tensor, earlier: Tensor, embedded: Tensor, memory: list[Tensor], hooks: Hooks
    ) -> tuple[Tensor, Tensor]:
        """Return the output for `x`, [B, T, width], and the `earlier` of the next call.

        `earlier`, [B, kernel - 1, width], is the layer's input at the tokens before these. No window looks
        ahead.
        """
        inputs = torch.cat([earlier, self.residual.before(x)], 1)
        x = self.residual.after(x, self.convolution(inputs), hooks)
        # Equations 1 and 2: d_i = W h_i + b + g_i; a_ij = softmax_j(d_i · z_j); c_i = Σ_j a_ij (z_j + e_j).
        keys, values, mask = memory
        queries = (self.query(self.attention_residual.before(x)) + embedded) * _HALF_VARIANCE
        weights = (base.matmul32(queries, keys.mT) / math.sqrt(keys.shape[-1]) + mask).softmax(-1)
        hooks.record(self.site, weights[:, None])
        contexts = base.matmul32(weights, values).to(x.dtype)
        return self.attention_residual.after(x, self.output(contexts), hooks), inputs[:, x.shape[1] :]


class ConvS2S(Network):
    """The convolutional encoder-decoder, with attention in every decoder layer."""

    def __init__(self, tokens: int, writable: int, config: ConvConfig) -> None:
        super().__init__(tokens, writable, config.width)
        self.kernel = config.kernel
        self.positions = (
            nn.Parameter(0.1 * torch.randn(MAX_TOKENS, config.width))
            if config.positions == "learned"
            else nn.Buffer(base.sinusoids(config.width))
        )
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(config, layer) for layer in range(config.decoder_layers))
        self.encoder_norm, self.decoder_norm = (
            nn.LayerNorm(config.width) if config.norm == "pre" else nn.Identity() for _ in range(2)
        )

    def start(self, source: Tensor, hooks: Hooks) -> DecoderState:
        x = embedded = hooks.dropout(self.embed(source) + self.positions[: source.shape[1]])
        is_token = (source != PADDING)[..., None].to(x.dtype)
        for layer in self.encoder:
            x = layer(x, is_token, hooks)
        keys = self.encoder_norm(x)
        memory = [keys, (keys + embedded) * _HALF_VARIANCE, base.attention_mask(source == PADDING)[:, None]]
        return DecoderState(memory, [x.new_zeros(len(x), self.kernel - 1, self.width)] * len(self.decoder))

    def advance(self, tokens: Tensor, state: DecoderState, hooks: Hooks) -> tuple[Tensor, DecoderState]:
        end = state.position + tokens.shape[1]
        x = embedded = hooks.dropout(self.embed(tokens) + self.positions[state.position : end])
        past = []
        for layer, earlier in zip(self.decoder, state.past, strict=True):
            x, latest = layer(x, earlier, embedded, state.memory, hooks)
            past.append(latest)
        return self.decoder_norm(x), DecoderState(state.memory, past, end)
