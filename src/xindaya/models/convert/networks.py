"""Lay each family's weights out as CTranslate2's Transformer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from xindaya.core.errors import ModelError
from xindaya.engines.neural.settings import Precision
from xindaya.models.convert import checkpoint
from xindaya.models.convert.checkpoint import Array, Weights, read_json
from xindaya.models.convert.quantisation import quantise, smoothed

Config = Mapping[str, Any]
Arrays = Mapping[str, Array]
Spec = Any

_ACTIVATIONS = {
    "relu": "RELU",
    "gelu": "GELU",
    "gelu_new": "GELUTanh",
    "gelu_pytorch_tanh": "GELUTanh",
    "silu": "SWISH",
    "swish": "SWISH",
}


def require_supported(config: Config) -> None:
    """Raise a ModelError unless a Transformers configuration is of a family that can be converted."""
    if config.get("model_type") not in _BUILDERS:
        raise ModelError(
            f"Its config.json gives the model type {config.get('model_type')!r}. Choose a Marian (OPUS-MT), "
            "M2M100, NLLB, T5, mT5 or UMT5 model, or a CTranslate2 folder."
        )


def convert_network(folder: Path, output: Path, precision: Precision) -> None:
    """Write `model.bin`, its configuration and its vocabularies."""
    config = read_json(folder / "config.json")
    require_supported(config)
    spec = _BUILDERS[config["model_type"]](folder, config, Weights(folder))
    if precision == "int8" and config["model_type"].endswith("t5"):
        norm, projection = spec.decoder.layer_norm, spec.decoder.projection
        norm.gamma, projection.weight = smoothed(norm.gamma, projection.weight)
    save_spec(spec, output, precision)


def convert_bert(folder: Path, output: Path, precision: Precision) -> None:
    """Write a BERT encoder (Devlin et al. 2019), which is given ids and so needs no real vocabulary."""
    from ctranslate2 import specs

    config, weights = read_json(folder / "config.json"), Weights(folder)
    stack = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation[_ACTIVATIONS[config["hidden_act"]]],
        layernorm_embedding=True,
    )
    stack.scale_embeddings = False
    stack.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # A single sentence has the first token type throughout.
    first_type = weights["embeddings.token_type_embeddings.weight"][0]
    stack.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + first_type
    set_norm(stack.layernorm_embedding, weights, "embeddings.LayerNorm")
    for index, layer in enumerate(stack.layer):
        block = f"encoder.layer.{index}"
        parts = ("self.query", "self.key", "self.value", "output.dense")
        set_attention(layer.self_attention, weights, *(f"{block}.attention.{part}" for part in parts))
        set_norm(layer.self_attention.layer_norm, weights, f"{block}.attention.output.LayerNorm")
        set_linear(layer.ffn.linear_0, weights, f"{block}.intermediate.dense")
        set_linear(layer.ffn.linear_1, weights, f"{block}.output.dense")
        set_norm(layer.ffn.layer_norm, weights, f"{block}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(stack)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary(list(map(str, range(config["vocab_size"]))))
    save_spec(spec, output, precision)


def save_spec(spec: Spec, output: Path, precision: Precision) -> None:
    """Quantise a CTranslate2 specification if need be, check it, and write it into `output`."""
    if precision == "int8":
        quantise(spec)
    spec.validate()
    spec.optimize()
    spec.save(str(output))


def new_spec(layers: tuple[int, int], heads: int, activation: str, **layout: int) -> Spec:
    """Return an empty CTranslate2 Transformer with so many encoder and decoder layers."""
    from ctranslate2 import specs

    if activation not in _ACTIVATIONS:
        raise ValueError(f"the activation {activation!r} is not supported")
    chosen = specs.Activation[_ACTIVATIONS[activation]]
    return specs.TransformerSpec.from_config(layers, heads, activation=chosen, **layout)


def _set_embeddings(spec: Spec, weights: Weights, source: list[str], target: list[str]) -> None:
    """Fill in the embeddings, the output layer and the vocabularies. Rows past the last token are dropped."""
    shared = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight")
    decoder = weights.first("decoder.embed_tokens.weight", *shared)
    if source is not target:
        decoder = weights.first("decoder.embed_tokens.weight", "lm_head.weight")
    spec.encoder.embeddings[0].weight = weights.first("encoder.embed_tokens.weight", *shared)[: len(source)]
    spec.decoder.embeddings.weight = decoder[: len(target)]
    projection = weights.first("lm_head.weight", "decoder.embed_tokens.weight", *shared)
    spec.decoder.projection.weight = projection[: len(target)]
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)


def set_linear(linear: Spec, weights: Arrays, *names: str) -> None:
    """Fill in a linear layer. Several names are projections that CTranslate2 computes in one product."""
    matrices = [weights[f"{name}.weight"] for name in names]
    # A single matrix stays a view of its file.
    linear.weight = matrices[0] if len(matrices) == 1 else np.concatenate(matrices)
    if f"{names[0]}.bias" in weights:
        linear.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def set_norm(norm: Spec, weights: Arrays, name: str) -> None:
    """Fill in a layer norm, or an RMS norm, which has no bias."""
    norm.gamma = weights[f"{name}.weight"]
    if hasattr(norm, "beta"):
        norm.beta = weights[f"{name}.bias"]


def attentions(layer: Spec, own: str, cross: str) -> list[tuple[str, Spec]]:
    """Return a layer's self-attention, and a decoder layer's cross-attention, each after its given name."""
    return [(own, layer.self_attention)] + ([(cross, layer.attention)] if hasattr(layer, "attention") else [])


def set_attention(attention: Spec, weights: Arrays, query: str, key: str, value: str, output: str) -> None:
    """Fill in an attention module.

    CTranslate2 fuses keys and values, and in self-attention the queries too.
    """
    is_self_attention = len(attention.linear) == 2
    groups = [(query, key, value), (output,)] if is_self_attention else [(query,), (key, value), (output,)]
    for linear, names in zip(attention.linear, groups, strict=True):
        set_linear(linear, weights, *names)


def _t5(folder: Path, config: Config, weights: Weights) -> Spec:
    """Lay out T5 (Raffel et al. 2020), mT5 or UMT5."""
    kind = config["model_type"]
    feed_forward = config.get("feed_forward_proj", "relu" if kind == "t5" else "gated-gelu")
    spec = new_spec(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        "gelu_new" if feed_forward == "gated-gelu" else feed_forward.removeprefix("gated-"),
        ffn_glu=feed_forward.startswith("gated-"),
        relative_attention_bias=True,
        rms_norm=True,
    )
    tokens = checkpoint.t5_tokens(folder, config["vocab_size"])
    _set_embeddings(spec, weights, tokens, tokens)
    spec.config.bos_token = tokens[config.get("pad_token_id", 0)]
    spec.config.eos_token = tokens[config.get("eos_token_id", 1)]
    # MADLAD starts from a token that is not the pad token.
    spec.config.decoder_start_token = tokens[config.get("decoder_start_token_id") or 0]
    spec.config.layer_norm_epsilon = config.get("layer_norm_epsilon", 1e-6)
    # Only the first T5 scales its outputs. Transformers 5 saves every model as tied, and the truth beside it.
    if kind != "mt5" and config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    for side in ("encoder", "decoder"):
        _set_t5_stack(getattr(spec, side), weights, side, config)
    return spec


def _set_t5_stack(stack: Spec, weights: Weights, side: str, config: Config) -> None:
    stack.scale_embeddings = False
    set_norm(stack.layer_norm, weights, f"{side}.final_layer_norm")
    for index, layer in enumerate(stack.layer):
        block = f"{side}.block.{index}.layer"
        named = attentions(layer, "SelfAttention", "EncDecAttention")
        for position, (name, attention) in enumerate(named):
            set_attention(attention, weights, *(f"{block}.{position}.{name}.{part}" for part in "qkvo"))
            set_norm(attention.layer_norm, weights, f"{block}.{position}.layer_norm")
            attention.queries_scale = 1.0
        # Only UMT5 has a position bias in each layer; the others share the first layer's.
        bias = "0.SelfAttention.relative_attention_bias.weight"
        own = layer.self_attention
        own.relative_attention_bias = weights.first(f"{block}.{bias}", f"{side}.block.0.layer.{bias}")
        own.relative_attention_max_distance = np.int32(config.get("relative_attention_max_distance", 128))
        dense = f"{block}.{len(named)}.DenseReluDense"
        set_norm(layer.ffn.layer_norm, weights, f"{block}.{len(named)}.layer_norm")
        set_linear(layer.ffn.linear_1, weights, f"{dense}.wo")
        if hasattr(layer.ffn, "linear_0_noact"):
            set_linear(layer.ffn.linear_0, weights, f"{dense}.wi_0")
            set_linear(layer.ffn.linear_0_noact, weights, f"{dense}.wi_1")
        else:
            set_linear(layer.ffn.linear_0, weights, f"{dense}.wi")


def _marian(folder: Path, config: Config, weights: Weights) -> Spec:
    source, target = checkpoint.marian_tokens(folder)
    # Marian starts its decoder from zeros. Transformers imitates that with an added last token,
    # which must never be written.
    for tokens in (source, target):
        if tokens[-1] == "<pad>":
            tokens.pop()
    positions = _sinusoids(np.arange(config["max_position_embeddings"]), config["d_model"], spread=0)
    spec = _vaswani(config, weights, positions, pre_norm=False)
    _set_embeddings(spec, weights, source, target)
    spec.decoder.start_from_zero_embedding = True
    if "final_logits_bias" in weights and weights["final_logits_bias"].any():
        spec.decoder.projection.bias = weights["final_logits_bias"].reshape(-1)[: len(target)]
    return spec


def _m2m100(folder: Path, config: Config, weights: Weights) -> Spec:
    """Lay out M2M100 (Fan et al. 2021) or NLLB."""
    # fairseq counts positions from after the pad token's id.
    positions = _sinusoids(np.arange(config["max_position_embeddings"]) + 2, config["d_model"], spread=1)
    spec = _vaswani({"scale_embedding": True, **config}, weights, positions, pre_norm=True)
    tokens = checkpoint.m2m100_tokens(folder, config["vocab_size"])
    _set_embeddings(spec, weights, tokens, tokens)
    return spec


def _vaswani(config: Config, weights: Weights, positions: Array, *, pre_norm: bool) -> Spec:
    """Lay out the Transformer of Vaswani et al. (2017), from the names that Marian and M2M100 share."""
    spec = new_spec(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        config["activation_function"],
        pre_norm=pre_norm,
    )
    spec.config.decoder_start_token = "</s>"
    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.scale_embeddings = config["d_model"] ** 0.5 if config.get("scale_embedding") else 1.0
        stack.position_encodings.encodings = positions
        if pre_norm:
            set_norm(stack.layer_norm, weights, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            block = f"{side}.layers.{index}"
            for name, attention in attentions(layer, "self_attn", "encoder_attn"):
                parts = (f"{block}.{name}.{part}_proj" for part in ("q", "k", "v", "out"))
                set_attention(attention, weights, *parts)
                set_norm(attention.layer_norm, weights, f"{block}.{name}_layer_norm")
            set_linear(layer.ffn.linear_0, weights, f"{block}.fc1")
            set_linear(layer.ffn.linear_1, weights, f"{block}.fc2")
            set_norm(layer.ffn.layer_norm, weights, f"{block}.final_layer_norm")
    return spec


def _sinusoids(positions: Any, width: int, *, spread: int) -> Array:
    """Return position encodings, sines and then cosines.

    With `spread` 1, as in fairseq, the slowest frequency is exactly 1/10000.
    """
    half = width // 2
    angles = positions[:, None] / 10000 ** (np.arange(half) / (half - spread))
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)


_BUILDERS = {"marian": _marian, "m2m_100": _m2m100, "t5": _t5, "mt5": _t5, "umt5": _t5}
