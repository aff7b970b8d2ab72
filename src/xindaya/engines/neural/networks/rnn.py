"""The recurrent encoder-decoder: Cho et al. (2014), with the attention of Bahdanau et al. (2015)."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from xindaya.engines.neural.networks import base
from xindaya.engines.neural.networks.base import AttentionSite, DecoderState, Hooks, Network
from xindaya.engines.neural.networks.config import PADDING, RnnConfig


class Recurrence(nn.Module):
    """One LSTM or GRU layer: h_t = RNN(h_t-1, x_t)."""

    def __init__(self, config: RnnConfig, inputs: int, hidden: int) -> None:
        super().__init__()
        self.cell = (nn.LSTM if config.cell == "lstm" else nn.GRU)(inputs, hidden, batch_first=True)

    def forward(self, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return the outputs, [B, length, hidden], and the last state.

        A state is [B, parts, hidden]: h, and for an LSTM its cell too.
        """
        parts = None if state is None else state.transpose(0, 1).contiguous()
        if isinstance(self.cell, nn.GRU):
            outputs, parts = self.cell(x, parts)
        else:
            outputs, both = self.cell(x, None if parts is None else (parts[:1], parts[1:]))
            parts = torch.cat(both)
        return outputs, parts.transpose(0, 1)


class EncoderLayer(nn.Module):
    """A recurrent layer over the source, in one direction or both."""

    def __init__(self, config: RnnConfig, inputs: int) -> None:
        super().__init__()
        hidden = config.hidden // 2 if config.bidirectional else config.hidden
        self.forwards = Recurrence(config, inputs, hidden)
        self.backwards = Recurrence(config, inputs, hidden) if config.bidirectional else None

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Return the state at each token, [B, S, hidden], and the last one, [B, hidden]."""
        sentences = torch.arange(len(x), device=x.device)
        states = self.forwards(x)[0]
        last = states[sentences, lengths - 1]
        if self.backwards is None:
            return states, last
        # Each sentence is reversed in its place, so that its padding is still read after it.
        mirror = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)).remainder(x.shape[1])
        order = (mirror + x.shape[1] * sentences[:, None]).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view(values.shape)

        reverse_states = reverse(self.backwards(reverse(x))[0])
        return torch.cat([states, reverse_states], -1), torch.cat([last, reverse_states[:, 0]], -1)


class Attention(nn.Module):
    """Attention weights α_ij = softmax_j(score(s, h_j)), by any of the scores of Luong et al. (2015)."""

    def __init__(self, config: RnnConfig) -> None:
        super().__init__()
        self.kind, hidden = config.attention, config.hidden
        self.key = nn.Identity() if self.kind == "dot" else nn.Linear(hidden, hidden, bias=False)
        if self.kind == "additive":
            self.query = nn.Linear(hidden, hidden)
            self.v = nn.Parameter(torch.randn(hidden) / math.sqrt(hidden))

    def forward(self, states: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """Return the weights, [B, T, S].

        `keys`, [B, S, hidden], is `key(h)`, which is the same at every step.
        """
        if self.kind == "additive":  # v^T tanh(W_s s + W_h h_j)
            scores = (self.query(states)[:, :, None] + keys[:, None]).tanh() @ self.v
        else:  # s^T h_j, or s^T W h_j
            scores = base.matmul32(states, keys.mT)
        weights: Tensor = (scores + mask).softmax(-1)
        return weights


class RnnNetwork(Network):
    """The recurrent encoder-decoder.

    With no attention, the context at every step is the encoder's last state.
    """

    def __init__(self, tokens: int, writable: int, config: RnnConfig) -> None:
        super().__init__(tokens, writable, config.width)
        width, hidden = config.width, config.hidden
        self.state_parts = 2 if config.cell == "lstm" else 1
        self.encoder = nn.ModuleList(
            EncoderLayer(config, hidden if layer else width) for layer in range(config.encoder_layers)
        )
        self.attention = None if config.attention == "none" else Attention(config)
        inputs = [width, *[2 * hidden] * (config.decoder_layers - 1)]
        self.decoder = nn.ModuleList(
            Recurrence(config, size, hidden) for size in (inputs if len(inputs) > 1 else [width + hidden])
        )
        self.output, self.output_norm = nn.Linear(2 * hidden, width), nn.LayerNorm(width)

    def start(self, source: Tensor, hooks: Hooks) -> DecoderState:
        x, lengths = hooks.dropout(self.embed(source)), (source != PADDING).sum(1)
        for index, layer in enumerate(self.encoder):
            states, last = layer(x, lengths)
            x = x + hooks.dropout(states) if index else hooks.dropout(states)
        memory = [last[:, None]]
        if self.attention:
            memory = [x, self.attention.key(x), base.attention_mask(source == PADDING)[:, None]]
        # s_0 = h_n
        return DecoderState(memory, [last[:, None].expand(-1, self.state_parts, -1)] * len(self.decoder))

    def advance(self, tokens: Tensor, state: DecoderState, hooks: Hooks) -> tuple[Tensor, DecoderState]:
        decode = self._token_by_token if len(self.decoder) == 1 else self._layer_by_layer
        states, contexts, past = decode(hooks.dropout(self.embed(tokens)), state, hooks)
        vectors = self.output_norm(self.output(torch.cat([states, contexts], -1)))
        return vectors, DecoderState(state.memory, past, state.position + tokens.shape[1])

    def _token_by_token(
        self, x: Tensor, state: DecoderState, hooks: Hooks
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Run a decoder of one layer: s_i = RNN(s_i-1, [t_i-1, c_i]), where s_i-1 chooses c_i."""
        (hidden,), states, contexts, weights = state.past, [], [], []
        for token in torch.split(x, 1, 1):
            context, weight = self._context(hidden[:, :1], state.memory)
            output, hidden = self.decoder[0](torch.cat([token, context], -1), hidden)
            states.append(output)
            contexts.append(context)
            weights += weight
        if weights:
            hooks.record(AttentionSite("cross", 0), torch.cat(weights, 1)[:, None])
        return hooks.dropout(torch.cat(states, 1)), torch.cat(contexts, 1), [hidden]

    def _layer_by_layer(
        self, x: Tensor, state: DecoderState, hooks: Hooks
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Run a deeper decoder, whose lowest layer chooses c_i for the others to read (Wu et al. 2016).

        No layer then waits for its own attention, so each takes a whole sentence in one call.
        """
        lowest, *others = self.decoder
        x, hidden = lowest(x, state.past[0])
        contexts, weights = self._context(x, state.memory)
        if weights:
            hooks.record(AttentionSite("cross", 0), weights[0][:, None])
        x, past = hooks.dropout(x), [hidden]
        for layer, hidden in zip(others, state.past[1:], strict=True):
            states, hidden = layer(torch.cat([x, contexts], -1), hidden)
            x = x + hooks.dropout(states)
            past.append(hidden)
        return x, contexts, past

    def _context(self, queries: Tensor, memory: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """Return the contexts c_i = Σ_j α_ij h_j, [B, T, hidden], and the weights if there is attention."""
        if self.attention is None:
            return memory[0].expand_as(queries), []
        states, keys, mask = memory
        weights = self.attention(queries, keys, mask)
        return base.matmul32(weights, states).to(states.dtype), [weights]
