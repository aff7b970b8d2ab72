"""Read what a GGUF model says of itself, and refuse one that is incomplete or cannot generate text."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, TypeVar

from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf.parsing import MAGIC, GGUFFile, Strings, Tensor, damaged, parse
from xindaya.engines.llm.gguf.supported import EMBEDDING_MODEL, OTHER_ARCHITECTURES, TEXT_GENERATORS

Value = TypeVar("Value")

_NAME_KEYS = ("name", "basename", "base_model.0.name", "source.huggingface.repository")
_OTHER_TYPES = {"adapter": "a LoRA adapter", "imatrix": "an importance matrix (imatrix)"}
_PART_NAME = re.compile(r"(.+)-(\d{5})-of-(\d{5})\.gguf")
_NORMAL, _UNKNOWN, _CONTROL, _USER_DEFINED = 1, 2, 3, 4
# These two limits are llama.cpp's.
_MAX_LAYERS = 512
_MAX_SIZE = 2**31 - 1


@dataclass(frozen=True, kw_only=True)
class Header:
    """The facts about a GGUF model that can be had without loading it."""

    architecture: str
    names: tuple[str, ...]
    """The names that the metadata gives the model and its base model. The file's own is not among them."""
    chat_template: str | None
    context_length: int
    special_tokens: tuple[str, ...] = field(repr=False)
    """The tokens that llama.cpp would parse out of a prompt, and that the model takes for markup."""
    cached_per_token: int
    """How many numbers the attention layers keep for each token of context: the keys and values."""
    tensors: Mapping[Path, Mapping[str, Tensor]] = field(repr=False)
    """The tensors in each file."""
    size: int
    """The bytes of all the files."""
    digest: str
    """A hash of the files' headers, which does not cover the weights."""

    @property
    def files(self) -> tuple[Path, ...]:
        """The file, or all the parts of a split model. llama.cpp must be given the first."""
        return tuple(self.tensors)


def is_gguf(path: Path) -> bool:
    """Tell whether a path is meant as a GGUF file, by its suffix or its first bytes. It need not be sound."""
    if path.suffix.lower() == ".gguf":
        return True
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(MAGIC)) == MAGIC
    return False


def read_header(path: Path) -> Header:
    """Read a model's header, or raise ModelError with the cause. Any part of a split model stands for all."""
    parts = _parts(parse(path))
    first = parts[0]
    architecture = _architecture(first)
    if not any(part.tensors for part in parts):
        _refuse_kind(first, "a header or vocabulary without weights")
    template = _value(first, "tokenizer.chat_template", str, "")
    names = (_value(first, f"general.{key}", str, "") for key in _NAME_KEYS)
    return Header(
        architecture=architecture,
        names=tuple(filter(None, names)),
        chat_template=template if template.strip() else None,
        context_length=_size(first, f"{architecture}.context_length", _MAX_SIZE),
        special_tokens=_special_tokens(first, template),
        cached_per_token=_cached_per_token(first, architecture),
        tensors={part.path: part.tensors for part in parts},
        size=sum(part.size for part in parts),
        digest=hashlib.sha256("".join(part.digest for part in parts).encode()).hexdigest(),
    )


def _parts(given: GGUFFile) -> list[GGUFFile]:
    """Return all the parts of a model, in order. llama.cpp finds them by their names, and so does this."""
    count = _value(given, "split.count", int, 1)
    if count <= 1:
        return [given]
    name = _PART_NAME.fullmatch(given.path.name)
    if not name or int(name[3]) != count or not 1 <= int(name[2]) <= count:
        raise ModelError(
            f"{given.path} is one of a model's {count} parts, and has been renamed. "
            f"Keep them in one folder, with their own names, such as NAME-00001-of-{count:05}.gguf."
        )
    parts = []
    for index in range(count):
        path = given.path.with_name(f"{name[1]}-{index + 1:05}-of-{count:05}.gguf")
        if not path.exists():
            raise ModelError(
                f"{given.path} is one of a model's {count} parts, and {path.name} is missing. "
                "Download them all into one folder."
            )
        parts.append(given if path == given.path else parse(path))
    is_in_order = [part.metadata.get("split.no") for part in parts] == list(range(count))
    tensor_count = len({tensor for part in parts for tensor in part.tensors})
    if not is_in_order or tensor_count != parts[0].metadata.get("split.tensors.count"):
        raise ModelError(f"The {count} parts of {given.path} do not belong together. Download them again.")
    return parts


def _architecture(file: GGUFFile) -> str:
    """Return the name of the architecture, if llama.cpp can generate text with it."""
    name = _value(file, "general.architecture", str, "")
    if kind := _OTHER_TYPES.get(_value(file, "general.type", str, "")) or OTHER_ARCHITECTURES.get(name):
        _refuse_kind(file, kind)
    if not name:
        _refuse_kind(file, "a GGUF file that names no architecture")
    if name not in TEXT_GENERATORS:
        raise ModelError(
            f"{file.path} has the unknown architecture {name[:40]!r}, which this llama.cpp cannot run. "
            "Choose another model, or upgrade Xindaya if the model is new."
        )
    # Qwen3-Embedding, for one, has a text generator's architecture.
    is_pooled = _value(file, f"{name}.pooling_type", int, 0) > 0
    if is_pooled or not _value(file, f"{name}.attention.causal", bool, True):
        _refuse_kind(file, EMBEDDING_MODEL)
    return name


def _refuse_kind(file: GGUFFile, kind: str) -> NoReturn:
    raise ModelError(
        f"{file.path} is {kind}, which Xindaya cannot translate with. "
        "Choose the main GGUF file of a chat or translation model."
    )


def _special_tokens(file: GGUFFile, template: str) -> tuple[str, ...]:
    tokens = _value(file, "tokenizer.ggml.tokens", Strings, Strings())
    if not tokens:
        raise damaged(file.path, "it has no vocabulary")
    kinds = _value(file, "tokenizer.ggml.token_type", tuple, ())[: len(tokens)]
    marked = [(tokens[index], kind) for index, kind in enumerate(kinds) if kind != _NORMAL]
    # Most user-defined tokens are plain text, such as Gemma's line breaks and HTML tags.
    markup = set(re.findall(r"<[^<>\s]+>|\[[^\[\]\s]+\]", template))
    return tuple(
        token
        for token, kind in marked
        if token and (kind in (_UNKNOWN, _CONTROL) or (kind == _USER_DEFINED and token in markup))
    )


def _cached_per_token(file: GGUFFile, architecture: str) -> int:
    layers = _size(file, f"{architecture}.block_count", _MAX_LAYERS)

    def each_layer(key: str, default: list[int]) -> list[int]:
        """Read a size that is either one number or one for each layer."""
        value = file.metadata.get(f"{architecture}.{key}", tuple(default))
        sizes = list(value) if isinstance(value, tuple) else [value] * layers
        if len(sizes) < layers or not all(isinstance(size, int) and size >= 0 for size in sizes):
            raise damaged(file.path, f"{architecture}.{key} is not a size for each layer")
        return sizes[:layers]

    heads = each_layer("attention.head_count", [0] * layers)
    width = _size(file, f"{architecture}.embedding_length", _MAX_SIZE)
    usual_length = [width // count if count else 0 for count in heads]
    keys = each_layer("attention.key_length", usual_length)
    values = each_layer("attention.value_length", usual_length)
    # Most of Gemma 4's layers have a sliding window, and smaller heads than the rest.
    keys = each_layer("attention.key_length_swa", keys)
    values = each_layer("attention.value_length_swa", values)
    kv_heads = each_layer("attention.head_count_kv", heads)
    # In Qwen3.5 only every fourth layer has attention. The others' state does not grow with the context.
    interval = max(_value(file, f"{architecture}.full_attention_interval", int, 1), 1)
    sizes = [count * (key + value) for count, key, value in zip(kv_heads, keys, values, strict=True)]
    return sum(sizes[interval - 1 :: interval])


def _size(file: GGUFFile, key: str, most: int) -> int:
    size = _value(file, key, int, 0)
    if not 1 <= size <= most:
        raise damaged(file.path, f"{key} is {size if key in file.metadata else 'missing'}")
    return size


def _value(file: GGUFFile, key: str, kind: type[Value], default: Value) -> Value:
    value = file.metadata.get(key, default)
    if not isinstance(value, kind):
        raise damaged(file.path, f"{key} has the wrong type")
    return value
