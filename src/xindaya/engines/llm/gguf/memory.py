"""Estimate the memory that a GGUF model needs, and refuse one that the machine cannot hold."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf.header import Header

# llama.cpp caches keys and values as 16-bit floats.
_CACHE_BYTES = 2
# This is for Python, the vocabulary, llama.cpp's working buffers and any recurrent state.
_OVERHEAD = 400_000_000
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def memory_needed(header: Header, context_tokens: int) -> int:
    """Return the bytes that a model takes, with a cache for so many tokens in all its slots together."""
    return header.size + header.cached_per_token * _CACHE_BYTES * context_tokens + _OVERHEAD


def total_memory() -> int:
    """Return the bytes of memory that this process may have: the machine's, or its container's limit.

    Free memory would be the wrong measure, since it changes by the minute and the system can make room.
    """
    return min([psutil.virtual_memory().total, *_container_limits()])


def require_memory(path: Path, header: Header, context_tokens: int) -> None:
    """Refuse a model that needs more memory than this process may have."""
    needed, total = memory_needed(header, context_tokens), total_memory()
    if needed <= total:
        return
    if total in _container_limits():
        limit, remedy = "this container or job is limited to", ", or raise the limit"
    else:
        limit, remedy = "this machine has", ""
    raise ModelError(
        f"{path} is too large for the memory: it needs about {needed / 1e9:,.1f} GB, and {limit} "
        f"{total / 1e9:,.1f} GB. Choose a smaller model or quantisation{remedy}."
    )


def _container_limits() -> Iterator[int]:
    """Yield the memory limits of this process's control group and those above it. Only Linux has any."""
    with suppress(OSError, ValueError):
        for line in _OWN_CGROUPS.read_text("utf-8").splitlines():
            _, controllers, name = line.split(":", 2)
            # Version 2 names no controller.
            if controllers in ("", "memory"):
                file = "memory.limit_in_bytes" if controllers else "memory.max"
                group = PurePosixPath(name.lstrip("/"))
                for folder in (group, *group.parents):
                    # A container may not see the folder, and a group with no limit has "max".
                    with suppress(OSError, ValueError):
                        yield int((_CGROUPS / controllers / folder / file).read_text("utf-8"))
