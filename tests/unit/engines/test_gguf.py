"""The reader of GGUF headers, against the `gguf` package and the installed llama.cpp, and its refusals."""

import ctypes
import gzip
import struct
import sys
import tracemalloc
from contextlib import suppress
from pathlib import Path

import gguf
import numpy as np
import pytest
import xllamacpp
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tiny_gguf import ARCHITECTURES, QWEN_TEMPLATE, write_gguf, write_tiny_gguf
from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf.header import is_gguf, read_header
from xindaya.engines.llm.gguf.parsing import Strings, parse
from xindaya.engines.llm.gguf.supported import OTHER_ARCHITECTURES, TENSOR_TYPES, TEXT_GENERATORS

Type = gguf.GGUFValueType


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return write_tiny_gguf(tmp_path_factory.mktemp("gguf") / "sound.gguf", "qwen35")


@pytest.fixture(scope="module")
def peer(sound):
    return gguf.GGUFReader(sound)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "模型 1.gguf"


def refusal(path):
    """Return the message for a file, which must be one line that names it."""
    with pytest.raises(ModelError) as caught:
        read_header(path)
    message = str(caught.value)
    assert str(path) in message
    assert message.isprintable()
    return message


def patched(source, path, position, code, value):
    data = bytearray(source.read_bytes())
    struct.pack_into(f"<{code}", data, position, value)
    path.write_bytes(data)
    return path


def position_of(field, part):
    """Return where in the file the peer found a part of a key or of a tensor's description."""
    return field.offset + sum(each.nbytes for each in field.parts[:part])


def assert_agrees_with_peer(path):
    ours, theirs = parse(path), gguf.GGUFReader(path)
    assert {
        key: list(value) if isinstance(value, tuple | Strings) else value
        for key, value in ours.metadata.items()
    } == {key: field.contents() for key, field in theirs.fields.items() if not key.startswith("GGUF.")}
    assert ours.tensors == {
        tensor.name: (tuple(tensor.shape), tensor.tensor_type.name, tensor.data_offset, tensor.n_bytes)
        for tensor in theirs.tensors
    }


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_model_is_read_as_the_peer_reads_it(path, architecture):
    assert_agrees_with_peer(write_tiny_gguf(path, architecture))
    assert read_header(path).architecture == architecture


def test_every_type_of_value_and_of_tensor_is_read_as_the_peer_reads_it(path):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_custom_alignment(64)
    for kind in set(Type) - {Type.ARRAY}:
        value = "茶" if kind == Type.STRING else -100 if kind.name.startswith("INT") else 200
        writer.add_key_value(kind.name, value, kind)
        writer.add_key_value(f"{kind.name}s", [value] * 3, Type.ARRAY, kind)
    # The peer's size for Q8_1, which no file stores, is out of date.
    for kind in set(gguf.GGMLQuantizationType) - {gguf.GGMLQuantizationType.Q8_1}:
        writer.add_tensor(kind.name, np.zeros((3, gguf.GGML_QUANT_SIZES[kind][1]), np.uint8), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    assert_agrees_with_peer(path)


@pytest.mark.skipif(sys.platform != "linux", reason="it calls functions that only the Linux wheel exports")
def test_the_architectures_and_tensor_types_are_those_of_the_installed_llama_cpp():
    library = ctypes.CDLL(xllamacpp.xllamacpp.__file__)
    architecture_name = library._Z13llm_arch_name8llm_arch
    architecture_name.restype = library.ggml_type_name.restype = ctypes.c_char_p
    names = {architecture_name(number).decode() for number in range(1000)} - {"unknown", "(unknown)"}
    assert names == TEXT_GENERATORS ^ OTHER_ARCHITECTURES.keys()
    types = {
        number: (library.ggml_type_name(number).decode().upper(), block, library.ggml_type_size(number))
        for number in range(xllamacpp.ggml_type.GGML_TYPE_COUNT)
        if (block := library.ggml_blck_size(number))
    }
    assert types == TENSOR_TYPES


def test_the_header_has_what_choosing_a_prompt_needs(path):
    metadata = {"general.base_model.0.name": "Qwen3.5 2B"}
    header = read_header(write_tiny_gguf(path, "qwen35", name="茶", context_length=777, metadata=metadata))
    assert header.names == ("茶", "Qwen3.5 2B")
    assert (header.context_length, header.chat_template) == (777, QWEN_TEMPLATE)
    assert header.special_tokens == ("<|endoftext|>", "<|im_end|>", "<|im_start|>", "<think>", "</think>")
    assert (header.files, header.size) == ((path,), path.stat().st_size)


@pytest.mark.parametrize("template", [None, "", "\n"])
def test_without_a_template_user_defined_tokens_are_plain_text(path, template):
    header = read_header(write_tiny_gguf(path, "qwen35", name=None, template=template))
    assert (header.names, header.chat_template) == ((), None)
    assert "<think>" not in header.special_tokens


def test_a_file_is_taken_for_gguf_by_its_suffix_or_its_first_bytes(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"GG")
    assert is_gguf(write_tiny_gguf(tmp_path / "sha256-1f3a"))
    assert is_gguf(tmp_path / "missing.GGUF")
    assert not any(map(is_gguf, [tmp_path, tmp_path / "notes.txt", tmp_path / "best", Path("x" * 5000)]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n<!DOCTYPE html><title>403</title>", "a web page"),
        (b'{"error": "Entry not found"}', "error message"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "`git lfs pull`"),
        (b"tjgg\3\0\0\0", "older GGML format"),
        (struct.pack("<Q", ord("<")) + b'{"__metadata__":{}}', "safetensors"),
        (gzip.compress(b"GGUF", mtime=0), "an archive"),
        (bytes(1000), "unfinished download"),
        ("你好".encode(), "is not a GGUF file."),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_gguf_is_called_what_it_is(path, content, cause):
    path.write_bytes(content)
    assert cause in refusal(path)


def test_a_path_that_is_no_file_or_cannot_be_read_is_refused(path, sound, monkeypatch):
    assert "There is no file" in refusal(path)
    path.mkdir()
    assert "is a folder" in refusal(path)

    def deny(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", deny)
    assert "cannot be read: Permission denied" in refusal(sound)


@given(st.data())
def test_a_file_is_cut_short_exactly_when_the_peer_places_something_past_its_end(sound, peer, data):
    whole, end = sound.read_bytes(), max(tensor.data_offset + tensor.n_bytes for tensor in peer.tensors)
    size = data.draw(st.integers(1, peer.data_offset) | st.integers(1, end) | st.integers(end - 3, end + 3))
    path = sound.with_name("cut.gguf")
    path.write_bytes((whole + bytes(3))[:size])
    if size >= end:
        assert read_header(path).size == size
    else:
        assert "is cut short" in refusal(path)


@given(st.data())
def test_damage_anywhere_in_a_header_gives_a_header_or_a_message(sound, peer, data):
    fields = [*peer.fields.values(), *(tensor.field for tensor in peer.tensors)]
    field = data.draw(st.sampled_from(fields))
    position = position_of(field, data.draw(st.integers(0, 6)))
    value = data.draw(st.integers(0, 13) | st.integers(0, 2**32 - 1))
    with suppress(ModelError):
        header = read_header(patched(sound, sound.with_name("damaged.gguf"), position, "I", value))
        assert header.context_length > 0
        assert header.architecture == "qwen35"


@pytest.mark.parametrize("count", [3_000_000, 2**32, 2**63, 2**64 - 1])
def test_a_false_count_takes_no_memory(sound, peer, path, count):
    tokens, kinds = peer.fields["tokenizer.ggml.tokens"], peer.fields["tokenizer.ggml.token_type"]
    for position in (
        8,
        16,
        tokens.offset,
        position_of(tokens, 4),
        position_of(tokens, 5),
        position_of(kinds, 4),
    ):
        patched(sound, path, position, "Q", count)
        tracemalloc.start()
        try:
            assert "Download it again." in refusal(path)
            assert tracemalloc.get_traced_memory()[1] < 1e6
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("version", [0, 1, 4])
def test_another_version_is_named(sound, path, version):
    assert f"has GGUF version {version}," in refusal(patched(sound, path, 4, "I", version))


def test_version_2_is_read(sound, path):
    assert read_header(patched(sound, path, 4, "I", 2)).architecture == "qwen35"


def test_the_other_byte_order_is_named(path):
    assert "big-endian" in refusal(write_tiny_gguf(path, endianess=gguf.GGUFEndian.BIG))


@pytest.mark.parametrize(
    ("number", "cause"),
    [(43, "tensor type 43"), (31, "tensor type 31"), (42, "maker's own build"), (12, "whole blocks of Q4_K")],
)
def test_a_quantisation_of_another_llama_cpp_is_refused(sound, peer, path, number, cause):
    assert cause in refusal(patched(sound, path, position_of(peer.tensors[0].field, 4), "I", number))


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"general.architecture": "hy_v9"}, "unknown architecture 'hy_v9'"),
        ({"general.architecture": "\x1b[2J\n" * 999}, "unknown architecture"),
        ({"general.architecture": None}, "names no architecture"),
        ({"general.architecture": "clip", "general.type": "mmproj"}, "(mmproj)"),
        ({"general.architecture": "bert"}, "an embedding"),
        ({"general.architecture": "t5"}, "an encoder-decoder"),
        ({"general.architecture": None, "general.type": "imatrix"}, "(imatrix)"),
        ({"general.type": "adapter"}, "a LoRA adapter"),
        ({"llama.pooling_type": 3}, "an embedding"),
        ({"llama.attention.causal": False}, "an embedding"),
        ({"general.name": 3}, "general.name has the wrong type"),
        ({"general.alignment": 48}, "power of two"),
        ({"general.tags": [["nested"]]}, "unknown type 9"),
        ({"llama.context_length": 0}, "llama.context_length is 0"),
        ({"llama.block_count": 2**31}, "llama.block_count is 2147483648"),
        ({"llama.embedding_length": None}, "llama.embedding_length is missing"),
        ({"llama.attention.head_count": [2]}, "not a size for each layer"),
        ({"llama.attention.head_count": ["a", "b"]}, "not a size for each layer"),
        ({"tokenizer.ggml.tokens": None}, "no vocabulary"),
        ({"tokenizer.ggml.tokens": [1, 2]}, "wrong type"),
    ],
)
def test_metadata_that_rules_a_model_out_is_named(path, metadata, cause):
    assert cause in refusal(write_tiny_gguf(path, "llama", metadata=metadata))


def test_a_vocabulary_alone_is_refused(path):
    write_gguf(path, {"general.architecture": "llama", "tokenizer.ggml.tokens": ["a"]}, {})
    assert "without weights" in refusal(path)


@pytest.fixture
def parts(tmp_path):
    """Three parts, of which the first has only the metadata."""
    write_tiny_gguf(tmp_path / "split.gguf", split_max_tensors=13, small_first_shard=True)
    return sorted(tmp_path.glob("*.gguf"))


def test_any_part_of_a_split_model_stands_for_the_whole(parts):
    assert len(parts) == 3
    for part in parts:
        header = read_header(part)
        assert (header.files, header.size) == (tuple(parts), sum(each.stat().st_size for each in parts))


def test_a_part_that_is_cut_short_missing_or_renamed_is_named(parts):
    first, second, third = parts
    third.write_bytes(third.read_bytes()[:-100])
    with pytest.raises(ModelError, match=r"00003-of-00003\.gguf is cut short"):
        read_header(first)
    second.unlink()
    assert f"{second.name} is missing" in refusal(first)
    assert "has been renamed" in refusal(first.rename(first.with_name("model.gguf")))


def test_parts_that_do_not_belong_together_are_refused(parts):
    parts[2].write_bytes(parts[1].read_bytes())
    assert "do not belong together" in refusal(parts[0])
