"""CTranslate2's Transformer in PyTorch, so that every family can be fine-tuned from its model.bin."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from xindaya.engines.neural.fine_tuning.lora import ExtendedEmbedding, LayerFactory, LoraLinear, Variables
from xindaya.engines.neural.fine_tuning.student import Student
from xindaya.engines.neural.networks.base import Hooks, attention_mask
from xindaya.engines.neural.networks.config import MAX_TOKENS, PADDING

# In the order of CTranslate2's numbers for them.
_ACTIVATIONS: list[Callable[[Tensor], Tensor]] = [
    torch.relu,
    partial(functional.gelu, approximate="tanh"),
    functional.silu,
    functional.gelu,
]
_KNOWN = re.compile(
    r"""((en|de)coder/)?(
        (layer_\d+/(self_attention|attention|ffn)/)?(
            (linear_\d|linear_0_noact|embeddings|embeddings_0|projection)/(weight|weight_scale|bias)
            | (layer_norm|layernorm_embedding)/(gamma|beta)
            | queries_scale | relative_attention_bias | relative_attention_max_distance
        )
        | position_encodings/encodings | embeddings/multiply_by_sqrt_depth | embeddings_merge
        | num_heads | pre_norm | activation | scale_embeddings | scale_outputs | start_from_zero_embedding
        | alignment_layer | alignment_heads
    )""",
    re.VERBOSE,
)
# A CPU compiles a bfloat16 product anew for each size that it meets, so sizes are kept few.
_ROUND_SIZE = 32
_SPREAD_OF_INPUTS, _SPREAD_OF_OUTPUTS = 1.0, 0.1


def unknown_parts(variables: Variables) -> list[str]:
    """Return the names of a model's variables that this network has no place for.

    A flag that is switched off does not count.
    """
    return [
        name
        for name, value in variables.items()
        if (value >= len(_ACTIVATIONS) if name.endswith("activation") else not _KNOWN.fullmatch(name))
        and (value.ndim or value)
    ]


def _setting(variables: Variables, side: str, name: str, default: float) -> Any:
    """Return a scalar of one side, which older files keep at the top level."""
    return variables.get(f"{side}/{name}", variables.get(name, np.array(default))).item()


def _flat(x: Tensor) -> Tensor:
    """Flatten [B, length, width] to a row for each token, and pad the rows to a round number."""
    return functional.pad(x.flatten(0, 1), (0, 0, 0, -x.shape[0] * x.shape[1] % _ROUND_SIZE))


class _Text(NamedTuple):
    """The hidden states of a batch, flattened by `_flat`."""

    rows: Tensor
    size: torch.Size
    """The batch's shape: [B, length]."""
    mask: Tensor
    """The additive mask for attention to these states."""

    def shaped(self, rows: Tensor) -> Tensor:
        return rows[: self.size.numel()].view(*self.size, -1)


class _Norm:
    def __init__(self, factory: LayerFactory, name: str, epsilon: float | None) -> None:
        self._gamma, self._beta = factory.optional(f"{name}/gamma"), factory.optional(f"{name}/beta")
        self._epsilon = epsilon or (1e-6 if self._beta is None else 1e-5)

    def __call__(self, x: Tensor) -> Tensor:
        if self._gamma is None:
            return x
        if self._beta is None:
            return functional.rms_norm(x, x.shape[-1:], self._gamma, self._epsilon)
        return functional.layer_norm(x, x.shape[-1:], self._gamma, self._beta, self._epsilon)


class _Attention(nn.Module):
    def __init__(self, factory: LayerFactory, name: str, side: str) -> None:
        super().__init__()
        self._heads, self._is_causal = _setting(factory.variables, side, "num_heads", 8), side == "decoder"
        parts = 2 if name.endswith("self_attention") else 3
        self.linear = nn.ModuleList(LoraLinear(factory, f"{name}/linear_{part}") for part in range(parts))
        self._scale = _setting(factory.variables, name, "queries_scale", 0) or None
        self._biases = factory.optional(f"{name}/relative_attention_bias")
        self._farthest = _setting(factory.variables, name, "relative_attention_max_distance", 0)

    def forward(self, x: Tensor, own: _Text, source: _Text) -> Tensor:
        def by_head(text: _Text, rows: Tensor, parts: int) -> tuple[Tensor, ...]:
            split = text.shaped(rows).float().view(*text.size, parts, self._heads, -1)
            return tuple(part.transpose(1, 2) for part in split.unbind(2))

        if len(self.linear) == 2:
            (queries, keys, values), mask = by_head(own, self.linear[0](x), 3), own.mask
        else:
            (queries,), mask = by_head(own, self.linear[0](x), 1), source.mask
            keys, values = by_head(source, self.linear[1](source.rows), 2)
        if self._biases is not None:
            buckets = self._buckets(own.size[1], len(self._biases)).to(x.device)
            mask = mask + self._biases[buckets].permute(2, 0, 1)
        heads = functional.scaled_dot_product_attention(queries, keys, values, mask, scale=self._scale)
        result: Tensor = self.linear[-1](_flat(heads.transpose(1, 2).flatten(2)))
        return result

    def _buckets(self, length: int, buckets: int) -> Tensor:
        """Return T5's position buckets, [length, length]: one for each near distance, wider ones beyond."""
        ahead = torch.arange(length) - torch.arange(length)[:, None]
        buckets //= 1 if self._is_causal else 2
        near, distance = buckets // 2, ahead.abs()
        far = (distance.clamp(min=near) / near).log() / math.log(self._farthest / near) * (buckets - near)
        chosen = torch.where(distance < near, distance, (near + far.long()).clamp(max=buckets - 1))
        return chosen if self._is_causal else chosen + buckets * (ahead > 0)


class _FeedForward(nn.Module):
    def __init__(self, factory: LayerFactory, name: str, side: str) -> None:
        super().__init__()
        self._activation = _ACTIVATIONS[_setting(factory.variables, side, "activation", 0)]
        self.first = LoraLinear(factory, f"{name}/linear_0")
        self.second = LoraLinear(factory, f"{name}/linear_1")
        is_gated = f"{name}/linear_0_noact/weight" in factory.variables
        self.gated = LoraLinear(factory, f"{name}/linear_0_noact") if is_gated else None

    def forward(self, x: Tensor, own: _Text, source: _Text) -> Tensor:
        hidden = self._activation(self.first(x))
        result: Tensor = self.second(hidden * self.gated(x) if self.gated else hidden)
        return result


_SUBLAYERS = {"self_attention": _Attention, "attention": _Attention, "ffn": _FeedForward}


class _Stack(nn.Module):
    """An encoder or a decoder, with whichever sublayers the stored variables have."""

    def __init__(self, factory: LayerFactory, side: str, tokens: int, epsilon: float | None) -> None:
        super().__init__()
        variables = factory.variables
        table = f"{side}/embeddings" + "_0" * (f"{side}/embeddings_0/weight" in variables)
        self.table = ExtendedEmbedding(factory, table, tokens, _SPREAD_OF_INPUTS)
        width = self.table.frozen.width
        scale = variables.get(f"{side}/scale_embeddings", variables.get(f"{table}/multiply_by_sqrt_depth"))
        is_flag = scale is None or scale.dtype == np.int8
        self._scale = (width**0.5 if scale is None or scale else 1.0) if is_flag else float(scale or 1)
        self._starts_from_zero = _setting(variables, side, "start_from_zero_embedding", False)
        self._positions = factory.optional(f"{side}/position_encodings/encodings")
        if self._positions is None and not any(name.endswith("attention_bias") for name in variables):
            angles = torch.arange(1, MAX_TOKENS + 1)[:, None] / 10000 ** torch.linspace(0, 1, width // 2)
            self._positions = torch.cat([angles.sin(), angles.cos()], 1).to(factory.device)
        self._is_pre_norm = _setting(variables, side, "pre_norm", True)
        layers = (f"{side}/layer_{index}" for index in count())
        blocks = [
            (kind, f"{layer}/{part}")
            for layer in takewhile(lambda layer: f"{layer}/ffn/linear_0/weight" in variables, layers)
            for part, kind in _SUBLAYERS.items()
            if f"{layer}/{part}/linear_0/weight" in variables
        ]
        self.blocks = nn.ModuleList(kind(factory, name, side) for kind, name in blocks)
        self._norms = [_Norm(factory, f"{name}/layer_norm", epsilon) for _, name in blocks]
        self._first_norm = _Norm(factory, f"{side}/layernorm_embedding", epsilon)
        self._last_norm = _Norm(factory, f"{side}/layer_norm", epsilon)

    def forward(self, tokens: Tensor, mask: Tensor, source: _Text | None, hooks: Hooks) -> _Text:
        x = self.table(tokens.flatten()).view(*tokens.shape, -1) * self._scale
        if self._starts_from_zero:
            x[:, 0] = 0
        if self._positions is not None:
            x = x + self._positions[: tokens.shape[1]]
        x = self._first_norm(_flat(x))
        own = _Text(x, tokens.shape, mask)
        for block, norm in zip(self.blocks, self._norms, strict=True):
            x = x + hooks.dropout(block(norm(x) if self._is_pre_norm else x, own, source))
            x = x if self._is_pre_norm else norm(x)
        return own._replace(rows=self._last_norm(x))


class LoraStudent(Student):
    """A pretrained Transformer with LoRA on every linear layer."""

    def __init__(
        self, factory: LayerFactory, tokens: tuple[int, int], start: int, epsilon: float | None
    ) -> None:
        """Take each side's extended vocabulary size in `tokens`, and the decoder's first id in `start`."""
        super().__init__()
        self._start, self._arithmetic = start, factory.arithmetic
        self.encoder = _Stack(factory, "encoder", tokens[0], epsilon)
        self.decoder = _Stack(factory, "decoder", tokens[1], epsilon)
        self.output = ExtendedEmbedding(factory, "decoder/projection", tokens[1], _SPREAD_OF_OUTPUTS)
        self._scale = _setting(factory.variables, "decoder", "scale_outputs", 1.0)
        self._bias = torch.zeros(tokens[1], device=factory.device)
        if (bias := factory.optional("decoder/projection/bias")) is not None:
            self._bias = functional.pad(bias, (0, tokens[1] - len(bias)), value=float(bias.median()))
        self.to(factory.device)

    def forward(self, source: Tensor, target: Tensor, hooks: Hooks) -> Tensor:
        encoded = self.encoder(source, attention_mask(source == PADDING)[:, None, None], None, hooks)
        encoded = encoded._replace(rows=encoded.rows.to(self._arithmetic))
        places = torch.arange(target.shape[1], device=target.device)
        read = functional.pad(target[:, :-1], (1, 0), value=self._start)
        decoded = self.decoder(read, attention_mask(places > places[:, None])[None, None], encoded, hooks)
        vectors: Tensor = decoded.shaped(decoded.rows) * self._scale
        return vectors

    def rough_logits(self, vectors: Tensor) -> Tensor:
        logits = self.output.products(_flat(vectors[None]).to(self._arithmetic))[:, : len(vectors)]
        return logits.add_(self._bias.to(logits.dtype)[:, None]) if self._bias.any() else logits

    def logits(self, vectors: Tensor, tokens: Tensor) -> Tensor:
        return functional.linear(vectors, self.output(tokens), self._bias[tokens])

    def changed_matrices(self) -> Iterator[tuple[str, Tensor]]:
        """Yield each matrix that has changed, merged, with its variable's name.

        One is in memory at a time.
        """
        adapted = (module for module in self.modules() if isinstance(module, LoraLinear))
        return ((f"{one.name}/weight", one.merged()) for one in adapted if one.up.any())

    def added_rows(self) -> dict[str, Tensor]:
        """Return the rows for the new tokens, by the name of the variable that they extend."""
        tables = self.encoder.table, self.decoder.table, self.output
        added = {f"{table.name}/weight": table.new_rows() for table in tables}
        added["decoder/projection/bias"] = self._bias[self.output.frozen.height :]
        return {name: rows for name, rows in added.items() if len(rows)}
