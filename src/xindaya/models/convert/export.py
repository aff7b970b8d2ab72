"""Write what training made as a CTranslate2 model: a Transformer of our own, or a fine-tuned base."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from xindaya.engines.neural.networks.config import TransformerConfig
from xindaya.engines.neural.settings import Precision, Settings
from xindaya.models.convert import networks
from xindaya.models.convert.binary import ModelBinary
from xindaya.models.convert.checkpoint import Array
from xindaya.models.convert.networks import Arrays, new_spec, save_spec, set_attention, set_linear, set_norm
from xindaya.models.convert.quantisation import quantised


def export_transformer(
    weights: Arrays, tokens: Sequence[str], readable: list[str], settings: Settings, output: Path
) -> None:
    """Write `model.bin`, its configuration and its vocabularies. `tokens` names the embedding's rows."""
    config = settings.network_config
    assert isinstance(config, TransformerConfig)
    layers = config.encoder_layers, config.decoder_layers
    links: dict[str, Any] = {"alignment_layer": settings.link_layer, "alignment_heads": 0}
    spec = new_spec(layers, config.heads, "relu", pre_norm=config.norm == "pre", **links)
    spec.config.decoder_start_token = "</s>"
    rows, writable = {token: row for row, token in enumerate(tokens)}, len(weights["output_bias"])
    spec.register_source_vocabulary(readable)
    spec.register_target_vocabulary(list(tokens[:writable]))
    spec.encoder.embeddings[0].weight = weights["embedding"][[rows[token] for token in readable]]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["embedding"][:writable]
    spec.decoder.projection.bias = weights["output_bias"]
    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights["positions"]
        if config.norm == "pre":
            set_norm(stack.layer_norm, weights, f"{side}_norm")
        for index, layer in enumerate(stack.layer):
            block = f"{side}.{index}"
            for name, attention in networks.attentions(layer, "own", "cross"):
                parts = (f"{block}.{name}.{part}" for part in ("query", "key", "value", "output"))
                set_attention(attention, weights, *parts)
                set_norm(attention.layer_norm, weights, f"{block}.{name}_norm")
            set_norm(layer.ffn.layer_norm, weights, f"{block}.feed_forward_norm")
            set_linear(layer.ffn.linear_0, weights, f"{block}.feed_forward.first")
            set_linear(layer.ffn.linear_1, weights, f"{block}.feed_forward.second")
    save_spec(spec, output, settings.precision)


def export_tuned(
    base: Path, changed: Iterable[tuple[str, Array]], added: Arrays, precision: Precision, output: Path
) -> None:
    """Write the base's `model.bin` into `output`, with the `changed` matrices and the `added` rows."""
    binary = ModelBinary(base / "model.bin")
    variables = binary.variables()
    for name, matrix in changed:
        variables.pop(f"{name}_scale", None)
        if precision == "int8":
            variables[name], variables[f"{name}_scale"] = quantised(matrix, variables[name])
        else:
            variables[name] = matrix
    for name, rows in added.items():
        old, scale = variables.get(name), variables.get(f"{name}_scale")
        if old is None:
            continue
        if old.dtype == np.int8 and scale is not None:
            for key, new in zip((name, f"{name}_scale"), quantised(rows), strict=True):
                variables[key] = np.concatenate([variables[key], new])
        else:
            variables.pop(f"{name}_scale", None)
            variables[name] = np.concatenate([old.astype(np.float32) / (1 if scale is None else scale), rows])
    binary.write_like(output / "model.bin", variables)
