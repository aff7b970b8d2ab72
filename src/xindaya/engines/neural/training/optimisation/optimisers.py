"""Muon (Jordan et al. 2024) for a network's matrices, and AdamW (Loshchilov and Hutter 2019) for the rest.

PyTorch's own Muon takes one matrix at a time, in bfloat16, which most CPUs only emulate.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

_BETAS, _EPSILON = (0.9, 0.98), 1e-9
_MOMENTUM = 0.95
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.7750, 2.0315), 3
# The root mean square of a typical AdamW update, so that one learning rate serves both (Liu et al. 2025).
_UPDATE_SIZE = 0.2
_NUMBERS_IN_GROUP = 300_000
_TABLES = ("embedding", "positions")


class ParameterGroup(ABC):
    """Parameters whose gradients are views of one tensor, with their moments. Threads update whole groups."""

    def __init__(self, names: Sequence[str], gradient: Tensor, views: Sequence[Tensor], moments: int) -> None:
        self.gradient, self.views = gradient, dict(zip(names, views, strict=True))
        self.moments = [torch.zeros_like(gradient) for _ in range(moments)]

    @abstractmethod
    def compute_update(self, step: int) -> None:
        """Replace the gradient with the update, which is yet to be scaled by the rate.

        The first step is 1.
        """


class Adam(ParameterGroup):
    """Parameters that Adam updates. The learner applies the decoupled weight decay."""

    def __init__(self, parameters: dict[str, Tensor]) -> None:
        tensors = list(parameters.values())
        gradient = tensors[0].new_zeros(sum(map(torch.numel, tensors)))
        views = map(Tensor.view_as, torch.split(gradient, [*map(torch.numel, tensors)]), tensors)
        super().__init__(list(parameters), gradient, list(views), moments=2)

    def compute_update(self, step: int) -> None:
        mean, square = self.moments
        mean.lerp_(self.gradient, 1 - _BETAS[0])
        square.lerp_(self.gradient.square_(), 1 - _BETAS[1])
        torch.sqrt(square, out=self.gradient).add_(_EPSILON)
        torch.div(mean, self.gradient, out=self.gradient)
        self.gradient.mul_(math.sqrt(1 - _BETAS[1] ** step) / (1 - _BETAS[0] ** step))


class Muon(ParameterGroup):
    """Matrices of one shape, [count, rows, columns], that Muon updates by their orthogonalised momentum."""

    def __init__(self, parameters: dict[str, Tensor], arithmetic: torch.dtype = torch.float32) -> None:
        self._arithmetic = arithmetic
        gradient = torch.stack([torch.zeros_like(tensor) for tensor in parameters.values()])
        super().__init__(list(parameters), gradient, gradient.unbind(), moments=1)

    def compute_update(self, step: int) -> None:
        (mean,) = self.moments
        mean.lerp_(self.gradient, 1 - _MOMENTUM)
        direction = orthogonalised(self.gradient.lerp_(mean, _MOMENTUM).to(self._arithmetic))
        torch.mul(direction, _UPDATE_SIZE * math.sqrt(max(direction.shape[1:])), out=self.gradient)


def orthogonalised(x: Tensor) -> Tensor:
    """Bring the singular values of each matrix of a stack near 1, by Newton-Schulz iteration."""
    a, b, c = _NEWTON_SCHULZ
    is_tall = x.shape[1] > x.shape[2]
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-12)
    for iteration in range(_ITERATIONS):
        gram = x.mT @ x if is_tall else x @ x.mT
        if not iteration:
            # This bounds the largest singular value more tightly, which saves an iteration.
            bound = torch.linalg.matrix_norm(gram, keepdim=True) + 1e-12
            x, gram = x / bound.sqrt(), gram / bound
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        x = x @ factor if is_tall else factor @ x
    return x


def parameter_groups(
    network: nn.Module, optimiser: str, arithmetic: torch.dtype = torch.float32
) -> list[ParameterGroup]:
    """Split a network's parameters into groups of like size, so that threads share the update evenly."""
    runs: dict[tuple[int, ...], list[dict[str, Tensor]]] = {}
    for name, parameter in network.named_parameters():
        is_matrix = optimiser == "muon" and parameter.dim() == 2 and not name.endswith(_TABLES)
        alike = runs.setdefault(tuple(parameter.shape) if is_matrix else (), [{}])
        if alike[-1] and sum(map(torch.numel, [*alike[-1].values(), parameter])) > _NUMBERS_IN_GROUP:
            alike.append({})
        alike[-1][name] = parameter.detach()
    return [Muon(run, arithmetic) if shape else Adam(run) for shape, alike in runs.items() for run in alike]
