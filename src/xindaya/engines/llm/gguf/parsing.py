"""Parse the metadata and the list of tensors at the start of one GGUF file, without reading its weights.

The format is described in `docs/gguf.md` of github.com/ggml-org/ggml. Time and memory are bounded, whatever
the counts in a damaged file claim.
"""

import hashlib
import mmap
import re
import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf.supported import TENSOR_TYPES

MAGIC = b"GGUF"
DOWNLOAD_AGAIN = "Download it again."
ANOTHER_QUANTISATION = "Download the model's Q4_K_M or Q8_0 file instead."

# The `struct` code of each type of value, by its number in the file. "s" is a string.
_VALUE_TYPES = dict(zip((*range(9), 10, 11, 12), "BbHhIif?sQqd", strict=True))
_ARRAY = 9
_LENGTH_BYTES = 8
_DEFAULT_ALIGNMENT = 32
# Real headers reach about 20 MB, a million values and a few thousand tensors.
_MAX_HEADER_BYTES = 128 << 20
_MAX_VALUES = 4_000_000
_MAX_ENTRIES = 65_535
# These two limits are ggml's.
_MAX_DIMENSIONS = 4
_MAX_NAME_BYTES = 63

# What people get in place of a model, by its first bytes.
_OTHER_FILES = (
    (rb"version https://git-lfs", "a Git LFS pointer to one", "Run `git lfs pull` in its folder."),
    (rb"lmgg|fmgg|tjgg|algg", "one in the older GGML format", "Download a GGUF conversion of the model."),
    (rb'.{4}\0{4}\{"', "a safetensors file", "Download a GGUF conversion of the model."),
    (
        rb"PK\x03\x04|\x1f\x8b|7z\xbc\xaf|Rar!",
        "an archive or a PyTorch checkpoint",
        "Unpack it, or download a GGUF conversion of the model.",
    ),
    (
        rb'(\xef\xbb\xbf)?\s*(<|\{\s*")',
        "a web page or a server's error message",
        "Download it again, from the file's own download link.",
    ),
    (rb"\0+\Z", "zeros, as an unfinished download leaves", DOWNLOAD_AGAIN),
)


class Tensor(NamedTuple):
    """The description of one array of weights."""

    shape: tuple[int, ...]
    """The length of a row comes first."""
    type: str
    offset: int
    """The position of its first byte in the file."""
    size: int


class Strings:
    """An array of strings, each decoded when it is asked for, since few of a vocabulary's ever are."""

    def __init__(self, data: bytes = b"", bounds: Sequence[int] = (0,)) -> None:
        self._data = data
        self._bounds = bounds

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, index: int) -> str:
        start, end = (self._bounds[at] - self._bounds[0] for at in (index, index + 1))
        return self._data[start + _LENGTH_BYTES : end].decode(errors="replace")


@dataclass(frozen=True)
class GGUFFile:
    """The header of one file, which holds a model or a part of a split one."""

    path: Path
    size: int
    metadata: dict[str, Any]
    """An array is a tuple of numbers, or Strings."""
    tensors: dict[str, Tensor]
    digest: str
    """The SHA-256 of the header's bytes."""


def damaged(path: Path, cause: str) -> ModelError:
    """Return the error for a file whose contents contradict themselves."""
    return ModelError(f"{path} is damaged: {cause}. {DOWNLOAD_AGAIN}")


def parse(path: Path) -> GGUFFile:
    """Read a file's header, and check that the file is long enough for all its tensors."""
    try:
        if path.is_dir():
            raise ModelError(f"{path} is a folder, not a GGUF file. Name the .gguf file itself.")
        # A pipe would block, and llama.cpp could not map it.
        if not path.is_file():
            raise ModelError(f"There is no file {path}. Check the path.")
        with path.open("rb") as file:
            if not (start := file.read(256)).startswith(MAGIC):
                raise ModelError(f"{path} {_not_gguf(start)}")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _Parser(path, data).parse()
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}. Check the file and its disk.") from error


def _not_gguf(start: bytes) -> str:
    """Say what a file with these first bytes is, and what to do about it."""
    if not start:
        return f"is empty. {DOWNLOAD_AGAIN}"
    if MAGIC.startswith(start):
        return f"is cut short. {DOWNLOAD_AGAIN}"
    for pattern, kind, remedy in _OTHER_FILES:
        if re.match(pattern, start, re.DOTALL):
            return f"is not a GGUF file but {kind}. {remedy}"
    return "is not a GGUF file. Download the model's .gguf file."


class _Parser:
    def __init__(self, path: Path, data: mmap.mmap) -> None:
        self.path = path
        self.data = data
        self.position = len(MAGIC)
        self.values_left = _MAX_VALUES

    def parse(self) -> GGUFFile:
        self.check_version(self.number("I"))
        tensor_count, key_count = self.number("Q"), self.number("Q")
        if max(tensor_count, key_count) > _MAX_ENTRIES:
            raise damaged(self.path, f"its header claims {max(tensor_count, key_count):,} entries")
        metadata: dict[str, Any] = {}
        for _ in range(key_count):
            key = self.string()
            if not key or key in metadata:
                raise damaged(self.path, "a key in its header is empty or repeated")
            metadata[key] = self.value()
        alignment = metadata.get("general.alignment", _DEFAULT_ALIGNMENT)
        if not isinstance(alignment, int) or alignment < 0 or alignment.bit_count() != 1:
            raise damaged(self.path, "its alignment is not a power of two")
        tensors = self.tensors(tensor_count, alignment)
        digest = hashlib.sha256(self.data[: self.position]).hexdigest()
        return GGUFFile(self.path, len(self.data), metadata, tensors, digest)

    def check_version(self, version: int) -> None:
        if version in (2, 3):
            return
        if version in (1 << 24, 2 << 24, 3 << 24):
            raise ModelError(
                f"{self.path} is a big-endian GGUF file, made for IBM mainframes. "
                "Download the model's usual file instead."
            )
        remedy = (
            "Download a recent conversion of the model."
            if version < 2
            else "Download it again, or upgrade Xindaya."
        )
        raise ModelError(f"{self.path} has GGUF version {version}, and Xindaya reads 2 and 3. {remedy}")

    def tensors(self, count: int, alignment: int) -> dict[str, Tensor]:
        """Read the list of tensors. llama.cpp wants them stored in its order, with only padding between."""
        tensors: dict[str, Tensor] = {}
        end = 0
        for _ in range(count):
            name, tensor = self.tensor()
            if name in tensors:
                raise damaged(self.path, f"it lists the tensor {name!r} twice")
            if tensor.offset != _padded(end, alignment):
                # Forks of llama.cpp give their own types numbers that llama.cpp has since used for others.
                raise ModelError(
                    f"{self.path} has tensors whose sizes do not fit their types, so it is damaged or needs "
                    f"its maker's own build of llama.cpp. {ANOTHER_QUANTISATION}"
                )
            tensors[name] = tensor
            end = tensor.offset + tensor.size
        start = _padded(self.position, alignment)
        if tensors and start + end > len(self.data):
            raise ModelError(
                f"{self.path} is cut short: it has {len(self.data):,} of its {start + end:,} bytes. "
                + DOWNLOAD_AGAIN
            )
        return {name: tensor._replace(offset=start + tensor.offset) for name, tensor in tensors.items()}

    def tensor(self) -> tuple[str, Tensor]:
        name, dimensions = self.string(), self.number("I")
        if len(name.encode()) > _MAX_NAME_BYTES or dimensions > _MAX_DIMENSIONS:
            raise damaged(self.path, "its list of tensors cannot be read")
        shape = self.numbers("Q", dimensions) or (1,)
        number, offset = self.number("I"), self.number("Q")
        if number not in TENSOR_TYPES:
            raise ModelError(
                f"{self.path} uses a quantisation that this llama.cpp does not know (tensor type {number}). "
                + ANOTHER_QUANTISATION
            )
        kind = TENSOR_TYPES[number]
        if shape[0] % kind.block_weights:
            raise damaged(self.path, f"the rows of {name!r} are not whole blocks of {kind.name}")
        return name, Tensor(shape, kind.name, offset, prod(shape) // kind.block_weights * kind.block_bytes)

    def value(self) -> Any:
        number = self.number("I")
        if number != _ARRAY:
            code = self.code(number)
            return self.string() if code == "s" else self.number(code)
        code, count = self.code(self.number("I")), self.number("Q")
        self.values_left -= count
        if self.values_left < 0:
            raise damaged(self.path, f"its header claims an array of {count:,} values")
        return self.strings(count) if code == "s" else self.numbers(code, count)

    def code(self, number: int) -> str:
        if number not in _VALUE_TYPES:
            raise damaged(self.path, f"its header has a value of the unknown type {number}")
        return _VALUE_TYPES[number]

    def number(self, code: str) -> Any:
        return self.numbers(code, 1)[0]

    def numbers(self, code: str, count: int) -> tuple[Any, ...]:
        layout = f"<{count}{code}"
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def string(self) -> str:
        return self.take(self.number("Q")).decode(errors="replace")

    def strings(self, count: int) -> Strings:
        """Find where each of some strings ends. Nearly all the time goes here, so the loop is bare."""
        data, first = self.data, self.position
        length_at = struct.Struct("<Q").unpack_from
        end, bounds = first, array("I", [first])
        try:
            for _ in range(count):
                end += _LENGTH_BYTES + length_at(data, end)[0]
                bounds.append(end)
        except (struct.error, OverflowError):
            # That is past the end of the file, or of any header, and `take` will say which.
            end += _LENGTH_BYTES
        return Strings(self.take(end - first), bounds)

    def take(self, count: int) -> bytes:
        start, end = self.position, self.position + count
        if end > _MAX_HEADER_BYTES:
            raise damaged(self.path, f"its header claims to be over {_MAX_HEADER_BYTES >> 20} MB long")
        if end > len(self.data):
            raise ModelError(
                f"{self.path} is cut short: it ends inside its header, after {len(self.data):,} bytes. "
                + DOWNLOAD_AGAIN
            )
        self.position = end
        return self.data[start:end]


def _padded(position: int, alignment: int) -> int:
    return position + -position % alignment
