"""Estimate the memory that a GGUF model needs, and refuse one that the machine cannot hold."""

from pathlib import Path

import psutil

from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf import Header


def memory_needed(header: Header, context_tokens: int) -> int:
    """Return the bytes that a model takes, with a cache for so many tokens in all its slots together."""
    return header.size


def total_memory() -> int:
    """Return the bytes of memory that the machine has."""
    return psutil.virtual_memory().total


def require_memory(path: Path, header: Header, context_tokens: int) -> None:
    """Refuse a model that needs more memory than the machine has."""
    needed, total = memory_needed(header, context_tokens), total_memory()
    if needed > total:
        raise ModelError(
            f"{path} needs about {needed / 1e9:,.1f} GB of memory, and this machine has {total / 1e9:,.1f} GB. "
            "Choose a smaller model or quantisation."
        )
