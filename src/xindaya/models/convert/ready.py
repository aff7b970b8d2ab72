"""Store the weights of a ready CTranslate2 folder as we store those of a checkpoint.

Left as they are, CTranslate2 would quantise them at every load, to a range that some CPUs clip.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xindaya.core.progress import log
from xindaya.engines.neural.settings import Precision
from xindaya.models.convert.binary import ModelBinary
from xindaya.models.convert.checkpoint import Array
from xindaya.models.convert.quantisation import is_quantised, quantised, smoothed

Variables = Mapping[str, NDArray[Any]]
_GAINS, _OUTPUT_LAYER = "decoder/layer_norm/gamma", "decoder/projection/weight"


def convert_ready(folder: Path, output: Path, precision: Precision) -> None:
    """Write a folder's `model.bin` into `output`, in this precision whatever it had."""
    binary = ModelBinary(folder / "model.bin")
    stored = binary.variables(aligned=False)
    if precision == "float32" and any(stored[name].dtype.kind == "i" for name in stored if _is_matrix(name)):
        log.warning("Its weights are quantised already, so float32 takes more room and restores nothing.")
    is_t5 = any(name.endswith("/relative_attention_bias") for name in stored) and _GAINS in stored
    if precision == "int8" and is_t5 and not is_quantised(stored[_OUTPUT_LAYER]):
        stored[_GAINS], stored[_OUTPUT_LAYER] = smoothed(_real(stored, _GAINS), _real(stored, _OUTPUT_LAYER))
    variables: dict[str, NDArray[Any]] = {}
    # Tied weights are one array under several names, and stay so.
    converted: dict[int, dict[str, NDArray[Any]]] = {}
    for name, array in stored.items():
        if not name.endswith("/weight_scale"):
            if id(array) not in converted:
                converted[id(array)] = _converted(stored, name, precision)
            variables |= {name + suffix: part for suffix, part in converted[id(array)].items()}
    binary.write_like(output / "model.bin", variables)


def _is_matrix(name: str) -> bool:
    return name.endswith("/weight")


def _converted(stored: Variables, name: str, precision: Precision) -> dict[str, NDArray[Any]]:
    """Return what is written for a variable, by the suffix of its name: its values, and any scale."""
    array = stored[name]
    if not _is_matrix(name):
        return {"": array if array.dtype.kind == "i" else array.astype(np.float32, copy=False)}
    if precision == "float32":
        return {"": _real(stored, name)}
    values, scale = (
        (array, stored[f"{name}_scale"]) if is_quantised(array) else quantised(_real(stored, name))
    )
    return {"": values, "_scale": scale}


def _real(stored: Variables, name: str) -> Array:
    """Return the numbers that a variable stands for. Int8 has a scale for each row, and int16 only one."""
    array = stored[name].astype(np.float32, copy=False)
    if stored[name].dtype.kind != "i":
        return array
    return array / stored[f"{name}_scale"].astype(np.float32).reshape(-1, 1)
