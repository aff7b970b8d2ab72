"""Write arrays in the safetensors layout, which holds no code, and map them back into memory."""

import json
import math
import mmap
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from xindaya.core.atomic import atomic_file
from xindaya.core.verification import verified_checksum, verify

_TYPES = {"U8": "|u1", "I16": "<i2", "I32": "<i4", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8"}
_NAMES = {code: name for name, code in _TYPES.items()}
_METADATA, _CHECKSUM = "__metadata__", "crc32"
_SIZE_BYTES = 8
Arrays = Mapping[str, NDArray[Any]]


def write_arrays(stream: IO[bytes], arrays: Arrays, metadata: Mapping[str, str] | None = None) -> None:
    """Write named arrays and their metadata to a stream, with a checksum.

    The safetensors library's own writer would copy every array, and it orders the metadata at random.
    """
    header: dict[str, Any] = {_METADATA: dict(metadata or {})}
    # With the widest items first, each array is aligned.
    names, end = sorted(arrays, key=lambda name: -arrays[name].itemsize), 0
    for name in names:
        array = arrays[name]
        offsets = [end, end := end + array.nbytes]
        header[name] = {"dtype": _NAMES[array.dtype.str], "shape": array.shape, "data_offsets": offsets}
    data = [np.ascontiguousarray(arrays[name]).reshape(-1).view(np.uint8).data for name in names]
    header[_METADATA][_CHECKSUM] = _checksum(header, data)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % _SIZE_BYTES)
    stream.write(len(text).to_bytes(_SIZE_BYTES, "little") + text)
    stream.writelines(data)


def _checksum(header: Mapping[str, Any], data: Iterable[bytes | memoryview]) -> str:
    checksum = zlib.crc32(json.dumps(header).encode())
    for part in data:
        checksum = zlib.crc32(part, checksum)
    return f"{checksum:08x}"


def save_arrays(path: Path, arrays: Arrays, metadata: Mapping[str, str] | None = None) -> None:
    """Write named arrays and their metadata to a file, atomically."""
    with atomic_file(path) as stream:
        write_arrays(stream, arrays, metadata)


def read_metadata(path: Path) -> dict[str, str]:
    """Return a file's metadata without reading its arrays, and so without verifying it."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return _parse_header(data)[2]


def _parse_header(data: mmap.mmap) -> tuple[int, dict[str, Any], dict[str, str]]:
    """Return where the arrays start, the header, and a copy of its metadata."""
    start = _SIZE_BYTES + int.from_bytes(data[:_SIZE_BYTES], "little")
    if start > len(data):
        raise ValueError("it was cut short")
    try:
        header = dict(json.loads(data[_SIZE_BYTES:start]))
        return start, header, dict(header.get(_METADATA, {}))
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError("its header was changed") from error


def is_arrays(head: bytes) -> bool:
    """Return whether a file that starts with these bytes is in the safetensors layout."""
    return head[_SIZE_BYTES - 1 : _SIZE_BYTES + 1] == b"\0{"


def packed(words: Sequence[str]) -> NDArray[np.uint8]:
    """Encode words, which may hold no line break, as one array of bytes. `Mapped.words` decodes it."""
    return np.frombuffer("\n".join(words).encode(errors="surrogatepass"), np.uint8)


class Mapped:
    """A file of arrays that is mapped into memory, so that only the pages in use are read.

    Any fault in the file's structure raises ValueError, and so does a changed value if the file has a
    checksum. Unless it is `checked`, a large file is read through only at its first use and after it has
    changed. A checksum does not show that the values make sense, so callers check the offsets that they
    follow.
    """

    def __init__(self, path: Path, *, checked: bool = False) -> None:
        with path.open("rb") as stream:
            # Compiled code takes read-only arrays for another type. Nothing writes to these.
            self._bytes = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
        self._start, self._header, self.metadata = _parse_header(self._bytes)
        expected = self.metadata.pop(_CHECKSUM, None)
        if expected and (checked or not verified_checksum(path)):
            checksum = partial(_checksum, self._header | {_METADATA: self.metadata})
            if not verify(path, expected, checksum, self._start):
                raise ValueError("it was cut short or changed")

    def array(self, name: str, dimensions: int, *types: type) -> NDArray[Any]:
        """Return an array without copying it. It must have so many dimensions, and one of the given types."""
        try:
            entry = self._header[name]
            dtype, shape = np.dtype(_TYPES[entry["dtype"]]), entry["shape"]
            start, end = entry["data_offsets"]
            if self._start + end > len(self._bytes):
                raise ValueError("it was cut short")
            fits = start >= 0 and end - start == math.prod(shape) * dtype.itemsize
            if fits and dtype in types and len(shape) == dimensions:
                array = np.frombuffer(self._bytes, dtype, math.prod(shape), self._start + start)
                if array.flags.aligned:
                    return array.reshape(shape)
        except (KeyError, TypeError, OverflowError):
            pass
        raise ValueError(f"its array {name!r} is missing, or has the wrong type or shape")

    def words(self, name: str) -> list[str]:
        """Return the words that `packed` encoded."""
        return self.array(name, 1, np.uint8).tobytes().decode(errors="surrogatepass").split("\n")
