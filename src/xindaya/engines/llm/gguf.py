"""Read what a GGUF model says of itself, and refuse one that llama.cpp cannot translate with.

llama.cpp ends the whole process on some faults in a file, and names no cause for the others.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf_format import MAGIC, GGUFFile, parse
from xindaya.engines.llm.gguf_support import TEXT_GENERATORS

_NAME_KEYS = ("general.name", "general.basename")
# The types of token that llama.cpp finds in a prompt before it splits the rest: unknown, control, user-defined.
_SPECIAL_TYPES = (2, 3, 4)


@dataclass(frozen=True, kw_only=True)
class Header:
    """The facts about a GGUF model that can be had without loading it."""

    architecture: str
    names: tuple[str, ...]
    """The names that the metadata gives the model. The file's own name is not among them."""
    chat_template: str | None
    context_length: int
    special_tokens: tuple[str, ...]
    """The tokens that llama.cpp would parse out of a prompt."""
    files: tuple[Path, ...]
    """The file, or all the parts of a split model. llama.cpp must be given the first."""
    size: int
    """The bytes of all the files."""
    metadata: Mapping[str, Any] = field(repr=False)


def is_gguf(path: Path) -> bool:
    """Tell whether a path is meant as a GGUF file, by its suffix or its first bytes. It need not be sound."""
    return path.suffix.lower() == ".gguf" or (path.is_file() and _first_bytes(path).startswith(MAGIC))


def read_header(path: Path) -> Header:
    """Read a model's header, or raise ModelError with the cause if it cannot be run."""
    file = _open(path)
    metadata = file.metadata
    architecture = metadata.get("general.architecture")
    if architecture not in TEXT_GENERATORS:
        raise ModelError(f"{path} has the unknown architecture {architecture!r}. Choose another model.")
    tokens = zip(
        metadata["tokenizer.ggml.tokens"], metadata.get("tokenizer.ggml.token_type", ()), strict=False
    )
    return Header(
        architecture=architecture,
        names=tuple(metadata[key] for key in _NAME_KEYS if key in metadata),
        chat_template=metadata.get("tokenizer.chat_template") or None,
        context_length=metadata[f"{architecture}.context_length"],
        special_tokens=tuple(
            text.decode(errors="replace") for text, kind in tokens if kind in _SPECIAL_TYPES
        ),
        files=(path,),
        size=file.size,
        metadata={key: value for key, value in metadata.items() if not key.startswith("tokenizer.")},
    )


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def _open(path: Path) -> GGUFFile:
    if not path.is_file() or not _first_bytes(path).startswith(MAGIC):
        raise ModelError(f"{path} is not a GGUF file. Download it again.")
    return parse(path)
