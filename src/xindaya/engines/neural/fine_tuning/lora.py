"""A pretrained model's matrices, which stay as they are stored, and the few weights that learn."""

import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from xindaya.engines.neural.fine_tuning.student import rows_like

Variables = Mapping[str, NDArray[Any]]
"""Those of a CTranslate2 model, by name."""
_ROWS_AT_ONCE, _ROWS_SAMPLED = 2048, 4096
# A new token starts from nothing, so it must move much faster than what is only being adjusted.
_PACE_OF_NEW_ROWS = 30


class LayerFactory(NamedTuple):
    """All that the parts of one network are made from."""

    variables: Variables
    rank: int
    arithmetic: torch.dtype
    device: torch.device
    seed: int

    def random(self, name: str) -> torch.Generator:
        """Each part has its own, so that it starts alike whatever else is made."""
        return torch.Generator().manual_seed(zlib.crc32(f"{self.seed} {name}".encode()))

    def tensor(self, name: str) -> Tensor:
        array = self.variables[name]
        is_ready = array.dtype in (np.int8, np.float32)
        return torch.from_numpy(array if is_ready else array.astype(np.float32)).to(self.device)

    def optional(self, name: str) -> Tensor | None:
        return self.tensor(name) if name in self.variables else None


class FrozenMatrix:
    """In int8 it takes a quarter of the memory, so it is unpacked only for the moment of each product."""

    def __init__(self, factory: LayerFactory, name: str) -> None:
        self._values, scale = factory.tensor(f"{name}/weight"), factory.optional(f"{name}/weight_scale")
        self.height, self.width = self._values.shape
        self._factors = None if scale is None else (1 / scale).view(-1, 1).expand(self.height, 1)

    def __deepcopy__(self, memo: object) -> "FrozenMatrix":
        return self

    def rows(self, which: Tensor | slice = slice(None), dtype: torch.dtype = torch.float32) -> Tensor:
        values = self._values[which]
        if self._factors is None:
            return values.to(dtype)
        return values.to(dtype, copy=True).mul_(self._factors[which].to(dtype))


class _FrozenProduct(torch.autograd.Function):
    """PyTorch's own would keep the unpacked matrix for the way back."""

    @staticmethod
    def forward(context: Any, x: Tensor, matrix: FrozenMatrix) -> Tensor:
        context.matrix = matrix
        return x @ matrix.rows(dtype=x.dtype).T

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient @ context.matrix.rows(dtype=gradient.dtype), None


class LoraLinear(nn.Module):
    """x (W + B A)^T, where only B and A, of low rank, learn: the method known as LoRA.

    Families differ a hundredfold in the size of their weights. Each row of B is therefore counted in units
    of that row of W, so that one learning rate serves all.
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
        """[N, width] to [N, height]."""
        x = x.to(self._arithmetic)
        y: Tensor = _FrozenProduct.apply(x, self.frozen)  # type: ignore[no-untyped-call]
        y.addmm_(x @ self.down.to(x.dtype).T, (self.up * self._units).to(x.dtype).T)
        return y if self._bias is None else y.add_(self._bias.to(y.dtype))

    def merged(self) -> Tensor:
        return torch.addmm(self.frozen.rows(), self.up * self._units, self.down)


class ExtendedEmbedding(nn.Module):
    """A row for each token. Only those of new tokens learn."""

    def __init__(self, factory: LayerFactory, name: str, tokens: int, spread: float) -> None:
        super().__init__()
        self.name, self.frozen = name, FrozenMatrix(factory, name)
        sample = self.frozen.rows(slice(None, None, self.frozen.height // _ROWS_SAMPLED + 1)).cpu()
        start = rows_like(sample, tokens - self.frozen.height, spread, factory.random(name))
        self._start = start.to(factory.device)
        self._unit = _PACE_OF_NEW_ROWS * float(sample.std(0).mean())
        self.embedding = nn.Parameter(torch.zeros(self._start.shape)) if len(self._start) else None

    def new_rows(self) -> Tensor:
        return self._start if self.embedding is None else self._start + self._unit * self.embedding

    def forward(self, tokens: Tensor) -> Tensor:
        old = self.frozen.height
        rows = self.frozen.rows(tokens.clamp(0, old - 1))
        if self.embedding is not None:
            new = self.new_rows().index_select(0, (tokens - old).clamp(min=0))
            return torch.where((tokens >= old)[:, None], new, rows)
        return rows

    def products(self, vectors: Tensor) -> Tensor:
        """Of every row with each vector: [tokens, N]."""
        old = self.frozen.height
        products = vectors.new_empty(old + len(self._start), len(vectors))
        for start in range(0, old, _ROWS_AT_ONCE):
            part = slice(start, min(start + _ROWS_AT_ONCE, old))
            torch.mm(self.frozen.rows(part, vectors.dtype), vectors.T, out=products[part])
        products[old:] = self.new_rows() @ vectors.float().T
        return products
