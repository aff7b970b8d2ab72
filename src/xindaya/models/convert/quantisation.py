"""Quantise weights to int8, with less error than CTranslate2's own rounding leaves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xindaya.models.convert.checkpoint import Array

# An x86 CPU without VNNI adds two products of an unsigned and a signed byte in 16 bits, and clips the sum.
# At the full 127 that happens often enough to change translations. 64 would rule it out, but rounds coarsely.
_LARGEST_WEIGHT = 90
# On the grid that a matrix was stored on before, each small change from fine-tuning would be rounded away.
_OTHER_LARGEST_WEIGHT = 86


def quantise(spec: Any) -> None:
    """Quantise every weight matrix of a CTranslate2 specification, in place."""
    from ctranslate2.specs.model_spec import visit_spec

    def visit(layer: Any, name: str, weight: Any) -> None:
        if name.endswith("/weight"):
            layer.weight, layer.weight_scale = quantised(weight)

    visit_spec(spec, visit)


def is_quantised(weight: NDArray[Any]) -> bool:
    """Return whether a matrix is in int8, and within the range that no CPU clips."""
    return bool(weight.dtype == np.int8 and max(weight.max(), -int(weight.min())) <= _LARGEST_WEIGHT)


def quantised(weight: Array, before: NDArray[Any] | None = None) -> tuple[NDArray[np.int8], Array]:
    """Return a matrix's int8 values, and a scale for each row.

    `before` is how the matrix was stored before fine-tuning changed it.
    """
    was_as_large = before is not None and before.dtype == np.int8 and before.max() == _LARGEST_WEIGHT
    largest = np.maximum(weight.max(axis=1), -weight.min(axis=1))
    wanted = _OTHER_LARGEST_WEIGHT if was_as_large else _LARGEST_WEIGHT
    scale = (wanted / np.maximum(largest, 1e-20)).astype(np.float32)
    scaled = weight * scale[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scale


def smoothed(gains: Array, weight: Array) -> tuple[Array, Array]:
    """Return the last norm's gains and the output layer, sharing their range. The product stays the same.

    A few of T5's gains are so large that int8 has little precision left for the other channels.
    This is SmoothQuant (Xiao et al. 2023) at strength 0.5, with the gains standing for the activations.
    """
    relative = weight / np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-12)
    ranges = np.abs(gains), np.sqrt(np.mean(np.square(relative, out=relative), axis=0))
    activation_range, weight_range = (np.maximum(side, 1e-3 * side.max()) for side in ranges)
    factors = np.sqrt(activation_range / weight_range)
    return gains / factors, weight * factors
