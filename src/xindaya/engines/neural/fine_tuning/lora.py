"""Low-rank adaptation (LoRA): layers with frozen pretrained matrices, and a few weights that learn."""

import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from xindaya.engines.neural.fine_tuning.student import rows_like

Variables = Mapping[str, NDArray[Any]]
"""The arrays of a CTranslate2 model, by name."""
_ROWS_AT_ONCE, _ROWS_SAMPLED = 2048, 4096
# A new token starts from nothing, so it must move much faster than what is only being adjusted.
_RATE_OF_NEW_ROWS = 30


class LayerFactory(NamedTuple):
    """The stored arrays and the options from which every layer of one network is made."""

    variables: Variables
    rank: int
    arithmetic: torch.dtype
    device: torch.device
    seed: int

    def random(self, name: str) -> torch.Generator:
        """Return a generator for one layer, so that it starts alike whatever other layers are made."""
        return torch.Generator().manual_seed(zlib.crc32(f"{self.seed} {name}".encode()))

    def tensor(self, name: str) -> Tensor:
        """Return a stored array on the device, in int8 or float32."""
        array = self.variables[name]
        is_ready = array.dtype in (np.int8, np.float32)
        return torch.from_numpy(array if is_ready else array.astype(np.float32)).to(self.device)

    def optional(self, name: str) -> Tensor | None:
        """Return a stored array as `tensor` does, or None if the model lacks it."""
        return self.tensor(name) if name in self.variables else None


class FrozenMatrix:
    """A pretrained matrix, dequantised only for each product, as int8 takes a quarter of the memory."""

    def __init__(self, factory: LayerFactory, name: str) -> None:
        self._values, scale = factory.tensor(f"{name}/weight"), factory.optional(f"{name}/weight_scale")
        self.height, self.width = self._values.shape
        self._factors = None if scale is None else (1 / scale).view(-1, 1).expand(self.height, 1)

    def __deepcopy__(self, memo: object) -> "FrozenMatrix":
        """Return the matrix itself, so that the teacher and the student share its memory."""
        return self

    def rows(self, which: Tensor | slice = slice(None), dtype: torch.dtype = torch.float32) -> Tensor:
        """Return some rows, or all of them, dequantised."""
        values = self._values[which]
        if self._factors is None:
            return values.to(dtype)
        return values.to(dtype, copy=True).mul_(self._factors[which].to(dtype))


class _FrozenProduct(torch.autograd.Function):
    """The product x W^T, for which PyTorch's own would keep the dequantised W until the backward pass."""

    @staticmethod
    def forward(context: Any, x: Tensor, matrix: FrozenMatrix) -> Tensor:
        context.matrix = matrix
        return x @ matrix.rows(dtype=x.dtype).T

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient @ context.matrix.rows(dtype=gradient.dtype), None


class LoraLinear(nn.Module):
    """A linear layer x (W + B A)^T, where only B and A, of low rank, learn.

    Families differ a hundredfold in the size of their weights. Each row of B is therefore counted in units of
    that row of W, so that one learning rate serves all.
    """

    def __init__(self, factory: LayerFactory, name: str) -> None:
        super().__init__()
        self.name, self.frozen, self._arithmetic = name, FrozenMatrix(factory, name), factory.arithmetic
        self._bias = factory.optional(f"{name}/bias")
        height, width = self.frozen.height, self.frozen.width
        down = torch.randn(factory.rank, width, generator=factory.random(name)) * width**-0.5
        self.down, self.up = nn.Parameter(down), nn.Parameter(torch.zeros(height, factory.rank))
        self._units = self.frozen.rows().norm(dim=1, keepdim=True)

    def forward(self, x: Tensor) -> Tensor:
        """Map [N, width] to [N, height]."""
        x = x.to(self._arithmetic)
        y: Tensor = _FrozenProduct.apply(x, self.frozen)  # type: ignore[no-untyped-call]
        y.addmm_(x @ self.down.to(x.dtype).T, (self.up * self._units).to(x.dtype).T)
        return y if self._bias is None else y.add_(self._bias.to(y.dtype))

    def merged(self) -> Tensor:
        """Return W + B A, [height, width], for export."""
        return torch.addmm(self.frozen.rows(), self.up * self._units, self.down)


class ExtendedEmbedding(nn.Module):
    """A frozen embedding table, with trainable rows for the tokens that were added to the vocabulary."""

    def __init__(self, factory: LayerFactory, name: str, tokens: int, spread: float) -> None:
        super().__init__()
        self.name, self.frozen = name, FrozenMatrix(factory, name)
        sample = self.frozen.rows(slice(None, None, self.frozen.height // _ROWS_SAMPLED + 1)).cpu()
        start = rows_like(sample, tokens - self.frozen.height, spread, factory.random(name))
        self._start = start.to(factory.device)
        self._unit = _RATE_OF_NEW_ROWS * float(sample.std(0).mean())
        self.embedding = nn.Parameter(torch.zeros(self._start.shape)) if len(self._start) else None

    def new_rows(self) -> Tensor:
        """Return the embeddings of the new tokens: [new tokens, width]."""
        return self._start if self.embedding is None else self._start + self._unit * self.embedding

    def forward(self, tokens: Tensor) -> Tensor:
        """Look up `tokens`, [N], and return [N, width]."""
        old = self.frozen.height
        rows = self.frozen.rows(tokens.clamp(0, old - 1))
        if self.embedding is not None:
            new = self.new_rows().index_select(0, (tokens - old).clamp(min=0))
            return torch.where((tokens >= old)[:, None], new, rows)
        return rows

    def products(self, vectors: Tensor) -> Tensor:
        """Return the dot product of every row with each of `vectors`, [N, width], as [tokens, N]."""
        old = self.frozen.height
        products = vectors.new_empty(old + len(self._start), len(vectors))
        for start in range(0, old, _ROWS_AT_ONCE):
            part = slice(start, min(start + _ROWS_AT_ONCE, old))
            torch.mm(self.frozen.rows(part, vectors.dtype), vectors.T, out=products[part])
        products[old:] = self.new_rows() @ vectors.float().T
        return products
