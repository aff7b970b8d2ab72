"""Map the tensors of a `pytorch_model.bin`, in either of the containers that `torch.save` writes.

Since PyTorch 1.6 it is an uncompressed zip archive, with a pickle and a record for each storage. The legacy
container is five pickles in a row, and then each storage after its length.
"""

import io
import math
import struct
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xindaya.core.errors import ModelError
from xindaya.models.convert.pickles import MoreThanWeightsError, Storage, Tensor, read_pickle

Bytes = NDArray[np.uint8]
Contents = tuple[Mapping[str, Tensor], Mapping[str, Bytes]]
"""The tensors by name, and the bytes of each storage by key."""

_LEGACY_MAGIC_NUMBER, _LEGACY_VERSION = 0x1950A86A20F9469CFC6C, 1001
# Enough for some 10,000 tensors. The largest model of any family that we convert has about 1,000.
_MAX_PICKLE_BYTES = 2 << 20
# Tied embeddings are one storage under four names. Much more would let a small file fill the memory.
_MAX_USES_OF_A_BYTE = 8


def read_tensors(path: Path) -> dict[str, NDArray[Any]]:
    """Return a file's tensors by name, as read-only views of the file. Damage raises a ValueError."""
    try:
        content = np.asarray(np.memmap(path, np.uint8, "r"))
        is_zip = bytes(content[:4]) == b"PK\x03\x04"
        tensors, storages = _read_zip(path, content) if is_zip else _read_legacy(content)
        size = sum(math.prod(one.shape) * one.storage.dtype.itemsize for one in tensors.values())
        if size > _MAX_USES_OF_A_BYTE * len(content):
            raise ValueError("its tensors are far larger than the file")
        return {name: _view(tensor, storages) for name, tensor in tensors.items()}
    except MoreThanWeightsError as error:
        raise ModelError(
            f"{path.name} holds more than weights: {error}. Nothing in it was run. "
            "Use a copy of the model whose weights are in model.safetensors."
        ) from error
    except (ValueError, struct.error, zipfile.BadZipFile, NotImplementedError) as error:
        raise ValueError(f"{path.name} is damaged: {error}") from error


def _read_zip(path: Path, content: Bytes) -> Contents:
    with zipfile.ZipFile(path) as archive:
        # All the records are in one folder, which is named after the file as it was first saved.
        records = {one.filename.partition("/")[2]: _record(one, content) for one in archive.infolist()}
    if "data.pkl" not in records:
        raise ValueError("it is a zip archive, but not one of PyTorch's")
    if bytes(records.get("byteorder", content[:0])[:3]) == b"big":
        raise ValueError("it was saved on a big-endian machine")
    storages = {name.removeprefix("data/"): one for name, one in records.items() if name.startswith("data/")}
    return _tensors(read_pickle(_pickles(records["data.pkl"]))), storages


def _record(entry: zipfile.ZipInfo, content: Bytes) -> Bytes:
    """Return the bytes of an archive's entry, which follow its local header, its name and its padding."""
    if entry.compress_type != zipfile.ZIP_STORED:
        raise ValueError("it was compressed after PyTorch saved it")
    signature, *lengths = struct.unpack("<4s22xHH", bytes(content[entry.header_offset :][:30]))
    if signature != b"PK\x03\x04":
        raise ValueError("an entry is not where its directory says")
    return content[entry.header_offset + 30 + sum(lengths) :][: entry.file_size]


def _read_legacy(content: Bytes) -> Contents:
    if content[0] != 0x80:
        raise ValueError("it is not a file of PyTorch's")
    stream = _pickles(content)
    if read_pickle(stream) != _LEGACY_MAGIC_NUMBER or read_pickle(stream) != _LEGACY_VERSION:
        raise ValueError("it is not a file of PyTorch's")
    read_pickle(stream)  # A description of the machine. Storages are little-endian on all.
    tensors, keys = _tensors(read_pickle(stream)), read_pickle(stream)
    if not isinstance(keys, list):
        raise ValueError("its list of storages is missing")
    known: dict[str, Storage] = {tensor.storage.key: tensor.storage for tensor in tensors.values()}
    storages, rest = {}, content[stream.tell() :]
    for key in keys:
        if not isinstance(key, str) or key not in known:
            raise ValueError("it lists a storage that no tensor uses")
        size = int.from_bytes(bytes(rest[:8]), "little") * known[key].dtype.itemsize
        storages[key], rest = rest[8:][:size], rest[8:][size:]
    return tensors, storages


def _pickles(content: Bytes) -> io.BytesIO:
    return io.BytesIO(content[:_MAX_PICKLE_BYTES].tobytes())


def _tensors(value: object) -> Mapping[str, Tensor]:
    if not isinstance(value, dict):
        raise MoreThanWeightsError("it is not a dictionary of tensors")
    for name, tensor in value.items():
        if not isinstance(tensor, Tensor):
            raise MoreThanWeightsError(f"its entry {name[:80]!a} is not a tensor")
    return value


def _view(tensor: Tensor, storages: Mapping[str, Bytes]) -> NDArray[Any]:
    dtype, stored = tensor.storage.dtype, storages.get(tensor.storage.key)
    if stored is None or len(stored) != tensor.storage.length * dtype.itemsize:
        raise ValueError("a storage is missing or cut short")
    strides = [stride * dtype.itemsize for stride in tensor.strides]
    return np.ndarray(tensor.shape, dtype, stored, tensor.offset * dtype.itemsize, strides)
