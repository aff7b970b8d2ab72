"""Read and write a CTranslate2 `model.bin`, or point it at another attention layer in place.

CTranslate2 reads that choice from two scalars in the file, and offers no setting for it.
"""

import os
import re
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

_OLDEST_VERSION = 4  # The first with a type id and a byte count for each variable.
_LAYER, _HEADS = "alignment_layer", "alignment_heads"
_TYPES = list(map(np.dtype, ("<f4", "i1", "<i2", "<i4", "<f2", ml_dtypes.bfloat16)))


class _Variable(NamedTuple):
    shape: list[int]
    type_id: int
    offset: int
    size: int


class ModelBinary:
    """The index of a `model.bin`: where each of its variables lies."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._variables: dict[str, _Variable] = {}
        self._aliases: dict[str, str] = {}
        try:
            with path.open("rb") as stream:
                self._index(stream)
        except (struct.error, UnicodeDecodeError) as error:
            raise ValueError("model.bin is cut short or damaged") from error

    def _index(self, stream: BinaryIO) -> None:
        def number(layout: str) -> int:
            return int(struct.unpack(layout, stream.read(struct.calcsize(layout)))[0])

        def name() -> str:
            return stream.read(number("<H"))[:-1].decode()

        if number("<I") < _OLDEST_VERSION or not re.match("Transformer(?!Decoder|Encoder)", name()):
            raise ValueError("model.bin is not a CTranslate2 translation model")
        number("<I")  # The revision of the layout.
        self._head_size = stream.tell()
        for _ in range(number("<I")):
            variable, shape = name(), [number("<I") for _ in range(number("<B"))]
            type_id, size = number("<B"), number("<I")
            self._variables[variable] = _Variable(shape, type_id, stream.tell(), size)
            stream.seek(size, os.SEEK_CUR)
        for _ in range(number("<I")):
            alias, original = name(), name()
            self._aliases[alias] = original

    @property
    def decoder_layers(self) -> int:
        """The number of layers in the decoder."""
        return len({name.split("/")[1] for name in self._variables if re.match(r"decoder/layer_\d+/", name)})

    @property
    def positions(self) -> list[int]:
        """The number of positions that each stack has encodings for, where those are stored."""
        return [one.shape[0] for name, one in self._variables.items() if name.endswith("/encodings")]

    def read_attention_from(self, layer: int, heads: int) -> None:
        """Set, in place, the layer whose attention is returned, and how many heads are averaged; 0 is all."""
        with self._path.open("r+b") as stream:
            for variable, value in ((_LAYER, layer), (_HEADS, heads)):
                # Older files keep the two at the top level, and the oldest have neither.
                if found := self._variables.get(f"decoder/{variable}") or self._variables.get(variable):
                    stream.seek(found.offset)
                    stream.write(value.to_bytes(found.size, "little", signed=True))

    def variables(self, *, aligned: bool = True) -> dict[str, NDArray[Any]]:
        """Return the arrays by name, mapped. With `aligned`, one that lies at an odd place is copied.

        An alias is the same object as its original.
        """
        content, arrays = np.asarray(np.memmap(self._path, np.uint8, "c")), {}
        for name, (shape, type_id, offset, size) in self._variables.items():
            if type_id >= len(_TYPES):
                raise ValueError(f"{name} in model.bin has an unknown type")
            array = content[offset : offset + size].view(_TYPES[type_id]).reshape(shape)
            arrays[name] = np.require(array, requirements="A") if aligned else array
        for alias, original in self._aliases.items():
            arrays[alias] = arrays[original]
            if f"{original}_scale" in arrays:
                arrays[f"{alias}_scale"] = arrays[f"{original}_scale"]
        return arrays

    def write_like(self, path: Path, variables: Mapping[str, NDArray[Any]]) -> None:
        """Write other variables with this file's header. An array that has two names is stored once."""

        def text(name: str) -> bytes:
            return struct.pack("<H", len(name.encode()) + 1) + name.encode() + b"\0"

        originals = {id(variables[name]): name for name in sorted(variables, reverse=True)}
        with self._path.open("rb") as old, path.open("wb") as stream:
            stream.write(old.read(self._head_size) + struct.pack("<I", len(originals)))
            for name in sorted(originals.values()):
                array = variables[name]
                facts = array.ndim, *array.shape, _TYPES.index(array.dtype), array.nbytes
                stream.write(text(name) + struct.pack(f"<B{array.ndim}IBI", *facts))
                stream.write(array.reshape(-1).view(np.uint8).data)
            stream.write(struct.pack("<I", len(variables) - len(originals)))
            for name in sorted(variables.keys() - originals.values()):
                stream.write(text(name) + text(originals[id(variables[name])]))
