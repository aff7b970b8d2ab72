"""Write tiny GGUF models with seeded random weights, which llama.cpp loads and generates nonsense with.

Each has its real counterpart's architecture and special tokens, and a chat template that renders the same
frame. The vocabulary has a token for each byte, so a prompt has about as many tokens as it has bytes.
"""

from pathlib import Path
from typing import NamedTuple

import gguf
import numpy as np

WIDTH, HEADS, KV_HEADS, HEAD_SIZE, FEED_FORWARD, LAYERS = 64, 2, 1, 32, 64, 2
STATE_SIZE, STATE_HEADS, KERNEL = 32, 2, 4

HUNYUAN_TEMPLATE = """\
<｜hy_begin▁of▁sentence｜>
{%- for turn in messages -%}
  {%- if turn.role == 'system' -%}{{ turn.content }}<｜hy_place▁holder▁no▁3｜>
  {%- elif turn.role == 'user' -%}<｜hy_User｜>{{ turn.content }}
  {%- else -%}<｜hy_Assistant｜>{{ turn.content }}<｜hy_place▁holder▁no▁2｜>
  {%- endif -%}
{%- endfor -%}
{{ '<｜hy_Assistant｜>' if add_generation_prompt else '<｜hy_place▁holder▁no▁8｜>' }}"""

# It thinks unless it is told not to, so a caller that forgets to tell it is found out.
QWEN_TEMPLATE = r"""
{%- for turn in messages -%}
  {{ '<|im_start|>' ~ turn.role ~ '\n' ~ turn.content | trim ~ '<|im_end|>\n' }}
{%- endfor -%}
{%- if add_generation_prompt -%}
  {{ '<|im_start|>assistant\n<think>\n' }}
  {%- if enable_thinking is defined and not enable_thinking -%}{{ '\n</think>\n\n' }}{%- endif -%}
{%- endif -%}"""


class Recipe(NamedTuple):
    """What a real model of an architecture has, apart from its weights."""

    name: str
    pre_tokenizer: str
    template: str | None
    control: list[str]
    """The start token comes first, and then the end token."""
    user_defined: list[str]


RECIPES = {
    "hunyuan-dense": Recipe(
        "Hy-MT3-Tiny",
        "hunyuan-dense",
        HUNYUAN_TEMPLATE,
        [
            "<｜hy_begin▁of▁sentence｜>",
            "<｜hy_place▁holder▁no▁2｜>",
            "<｜hy_place▁holder▁no▁3｜>",
            "<｜hy_place▁holder▁no▁8｜>",
            "<｜hy_User｜>",
            "<｜hy_Assistant｜>",
        ],
        ["<think>", "</think>"],
    ),
    "qwen35": Recipe(
        "Index-Translate-Tiny",
        "qwen35",
        QWEN_TEMPLATE,
        ["<|endoftext|>", "<|im_end|>", "<|im_start|>"],
        ["<think>", "</think>"],
    ),
    "llama": Recipe("Tiny Base", "llama-bpe", None, ["<|begin_of_text|>", "<|end_of_text|>"], []),
}
ARCHITECTURES = tuple(RECIPES)


def write_tiny_gguf(
    path, architecture="hunyuan-dense", *, context_length=8192, seed=0, metadata=None, tensors=None, **options
):
    """Write a model of one of `ARCHITECTURES`, and return its path.

    The options `name=` and `template=` replace the architecture's own, and None leaves one out. `metadata`
    and `tensors` do so for any key or tensor. Other options, such as `split_max_tensors=`, go to the writer.
    """
    own = {field: options.pop(field) for field in ("name", "template") if field in options}
    recipe = RECIPES[architecture]._replace(**own)
    values = _vocabulary(recipe) | {"general.name": recipe.name, "tokenizer.chat_template": recipe.template}
    values |= {f"{architecture}.{key}": value for key, value in _sizes(architecture, context_length).items()}
    weights = _weights(architecture, len(values["tokenizer.ggml.tokens"]), np.random.default_rng(seed))
    return write_gguf(
        path,
        {"general.architecture": architecture} | values | (metadata or {}),
        weights | (tensors or {}),
        **options,
    )


def write_gguf(path, metadata, tensors, **options):
    """Write any keys and tensors with the `gguf` package, and return the path of the first file."""
    writer = gguf.GGUFWriter(path, "", **options)
    writer.kv_data[0].clear()
    for key, value in metadata.items():
        if isinstance(value, gguf.GGUFValue):
            writer.add_key_value(key, value.value, value.type, value.sub_type)
        elif type(value) is int:
            writer.add_uint32(key, value)
        elif value is not None:
            writer.add_key_value(key, value, gguf.GGUFValueType.get_type(value))
    for name, weights in tensors.items():
        if weights is not None:
            writer.add_tensor(name, weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return writer.format_shard_names(Path(path))[0]


def _vocabulary(recipe):
    # A byte-level vocabulary spells the bytes that cannot be printed as the characters from U+0100 on.
    unprintable = [byte for byte in range(256) if byte == 32 or not chr(byte).isprintable()]
    normal = [chr(256 + unprintable.index(byte) if byte in unprintable else byte) for byte in range(256)]
    # llama.cpp wants at least one merge.
    normal.append("ĠĠ")
    kinds = [1] * len(normal) + [3] * len(recipe.control) + [4] * len(recipe.user_defined)
    return {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": recipe.pre_tokenizer,
        "tokenizer.ggml.tokens": normal + recipe.control + recipe.user_defined,
        "tokenizer.ggml.token_type": kinds,
        "tokenizer.ggml.merges": ["Ġ Ġ"],
        "tokenizer.ggml.bos_token_id": len(normal),
        "tokenizer.ggml.eos_token_id": len(normal) + 1,
    }


def _sizes(architecture, context_length):
    sizes = {
        "context_length": context_length,
        "block_count": LAYERS,
        "embedding_length": WIDTH,
        "feed_forward_length": FEED_FORWARD,
        "attention.head_count": HEADS,
        "attention.head_count_kv": KV_HEADS,
        "attention.key_length": HEAD_SIZE,
        "attention.value_length": HEAD_SIZE,
        "attention.layer_norm_rms_epsilon": 1e-5,
        "rope.freq_base": 1e4,
    }
    if architecture != "qwen35":
        return sizes
    return sizes | {
        "full_attention_interval": 2,
        "rope.dimension_count": 8,
        "rope.dimension_sections": [2, 1, 1, 0],
        "ssm.conv_kernel": KERNEL,
        "ssm.state_size": STATE_SIZE,
        "ssm.group_count": STATE_HEADS,
        "ssm.time_step_rank": STATE_HEADS,
        "ssm.inner_size": STATE_HEADS * STATE_SIZE,
    }


def _layer_shapes(architecture, layer):
    is_hybrid = architecture == "qwen35"
    shapes = {
        "attn_norm.weight": (WIDTH,),
        "post_attention_norm.weight" if is_hybrid else "ffn_norm.weight": (WIDTH,),
        "ffn_gate.weight": (FEED_FORWARD, WIDTH),
        "ffn_up.weight": (FEED_FORWARD, WIDTH),
        "ffn_down.weight": (WIDTH, FEED_FORWARD),
    }
    if is_hybrid and layer % 2 == 0:
        inner = STATE_HEADS * STATE_SIZE
        return shapes | {
            "attn_qkv.weight": (3 * inner, WIDTH),
            "attn_gate.weight": (inner, WIDTH),
            "ssm_conv1d.weight": (3 * inner, KERNEL),
            "ssm_dt.bias": (STATE_HEADS,),
            "ssm_a": (STATE_HEADS,),
            "ssm_alpha.weight": (STATE_HEADS, WIDTH),
            "ssm_beta.weight": (STATE_HEADS, WIDTH),
            "ssm_norm.weight": (STATE_SIZE,),
            "ssm_out.weight": (WIDTH, inner),
        }
    if architecture != "llama":
        shapes |= {"attn_q_norm.weight": (HEAD_SIZE,), "attn_k_norm.weight": (HEAD_SIZE,)}
    return shapes | {
        # Qwen3.5 stores a gate beside each query.
        "attn_q.weight": (HEADS * HEAD_SIZE * (2 if is_hybrid else 1), WIDTH),
        "attn_k.weight": (KV_HEADS * HEAD_SIZE, WIDTH),
        "attn_v.weight": (KV_HEADS * HEAD_SIZE, WIDTH),
        "attn_output.weight": (WIDTH, HEADS * HEAD_SIZE),
    }


def _weights(architecture, vocabulary_size, random):
    shapes = {"token_embd.weight": (vocabulary_size, WIDTH)}
    for layer in range(LAYERS):
        shapes |= {f"blk.{layer}.{name}": shape for name, shape in _layer_shapes(architecture, layer).items()}
    shapes |= {"output_norm.weight": (WIDTH,), "output.weight": (vocabulary_size, WIDTH)}
    weights = {
        # A recurrent state fades only if `ssm_a` is negative.
        name: random.normal(0, 0.2, shape)
        if len(shape) == 2
        else np.full(shape, -1 if "ssm_a" in name else 1)
        for name, shape in shapes.items()
    }
    # Random bytes are seldom UTF-8, so only printable ASCII and the end token get a say in the output.
    end = 256 + 2  # After the bytes, the one merge and the start token.
    weights["output.weight"] *= 5
    weights["output.weight"][[n for n in range(vocabulary_size) if not 32 <= n < 127 and n != end]] = 0
    return {name: array.astype(np.float32) for name, array in weights.items()}
