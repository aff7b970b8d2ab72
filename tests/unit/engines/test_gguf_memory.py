"""The memory that a GGUF model needs, and the memory that a machine or container has."""

from types import SimpleNamespace

import pytest

from tests.support.tiny_gguf import write_tiny_gguf
from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf import memory
from xindaya.engines.llm.gguf.header import read_header

GB = 10**9
# The sizes of Hy-MT2-1.8B.
HY_MT = {
    "block_count": 32,
    "embedding_length": 2048,
    "attention.head_count": 16,
    "attention.head_count_kv": 4,
}


def header_with(folder, sizes):
    sizes = {"attention.key_length": None, "attention.value_length": None} | sizes
    metadata = {f"llama.{key}": value for key, value in sizes.items()}
    return read_header(write_tiny_gguf(folder / "model.gguf", "llama", metadata=metadata))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Return a function that gives a machine of 8 GB this process's control groups, and their files."""
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(total=8 * GB))
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)

    def write(own, files):
        for name, content in ({"own": own} | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n", "utf-8")

    return write


@pytest.mark.parametrize(
    ("changes", "kibibytes"),
    [
        ({}, 64),
        ({"attention.head_count_kv": None}, 256),
        ({"attention.key_length": 256, "attention.value_length": 64}, 80),
        ({"attention.head_count_kv": [0, 4] * 16}, 32),
        ({"full_attention_interval": 4}, 16),
        ({"attention.head_count": 0, "attention.head_count_kv": None}, 0),
    ],
)
def test_each_token_takes_a_key_and_a_value_in_each_attention_layer(tmp_path, changes, kibibytes):
    header = header_with(tmp_path, HY_MT | changes)
    assert memory.memory_needed(header, 1000) - memory.memory_needed(header, 0) == 1000 * kibibytes * 1024


@pytest.mark.parametrize(
    ("own", "files", "total"),
    [
        ("0::/", {"memory.max": 2 * GB}, 2 * GB),
        ("0::/", {"memory.max": "max"}, 8 * GB),
        (
            "0::/job/step",
            {"job/memory.max": 3 * GB, "job/step/memory.max": "max", "other/memory.max": 1},
            3 * GB,
        ),
        ("5:cpu:/\n4:memory:/docker/unseen", {"memory/memory.limit_in_bytes": GB}, GB),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, 8 * GB),
    ],
)
def test_a_containers_limit_counts_if_it_is_lower(machine, own, files, total):
    machine(own, files)
    assert memory.total_memory() == total


def test_a_model_is_refused_when_its_weights_and_cache_do_not_fit(machine, tmp_path):
    header = header_with(tmp_path, HY_MT)
    path = header.files[0]
    memory.require_memory(path, header, 8192)
    with pytest.raises(
        ModelError, match=r"model\.gguf is too large .* 17\.6 GB, and this machine has 8\.0 GB"
    ):
        memory.require_memory(path, header, 262144)
    machine("0::/", {"memory.max": GB // 2})
    with pytest.raises(ModelError, match=r"limited to 0\.5 GB.*raise the limit"):
        memory.require_memory(path, header, 8192)
