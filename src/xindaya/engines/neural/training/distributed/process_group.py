"""The interface of a process group, and the group of one process. Nothing heavy is imported."""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from xindaya.core.errors import InputError
from xindaya.core.progress import log

if TYPE_CHECKING:
    from torch import Tensor, nn

Item = TypeVar("Item")
Result = TypeVar("Result")


class LaunchEnv(NamedTuple):
    """The rank of this process and the world size, overall and on its own machine."""

    rank: int = 0
    world_size: int = 1
    local_rank: int = 0
    local_world_size: int = 1

    @classmethod
    def read(cls) -> "LaunchEnv":
        """Read torchrun's environment variables, or return the values of a single process."""
        # Other launchers set RANK too, for programs that are not meant to work together.
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            return cls()
        return cls(*(int(os.environ[name.upper()]) for name in cls._fields))


class Relayed(Exception):
    """The `__cause__` of an error that other processes raise too, so that it is printed only once."""


class ProcessGroup:
    """The single-process case of distributed training. `TorchrunGroup` is the case of several."""

    rank, world_size = 0, 1

    def execute(self, command: Callable[[Any], Result], state: object = None) -> list[Result]:
        """Run a command in every process, and return each one's result, or raise the error of any.

        Only rank 0 calls this, and its command gets `state`. Each other rank passes a state of its own.
        """
        return [command(state)]

    def broadcast(self, tensors: "Iterable[Tensor]") -> None:
        """Overwrite the tensors with those of rank 0. Every process calls this, within a command."""

    def gradient_reducer(self, parameters: "Iterable[nn.Parameter]") -> Callable[[float], float]:
        """Return a function that sums the parameters' `grad`s, in place, and a loss over all processes.

        Every process makes one, and calls it, within the same commands.
        """
        return lambda loss: loss

    def own_share(self, items: Sequence[Item]) -> Sequence[Item]:
        """Return the items that this process is to work on."""
        return items[self.rank :: self.world_size]

    def require_shared(self, folder: Path) -> None:
        """Raise an InputError unless every process sees the place of `folder`, an absolute path."""
        if self.world_size > 1:
            place = next(path for path in folder.parents if path.is_dir())
            with tempfile.TemporaryDirectory(prefix=".xindaya-", dir=place) as marker:
                self.execute(partial(_require_seen, Path(marker)))

    def announce(self, tokens: int, batches: int) -> None:
        """Log how a step is shared among the processes, and warn if some will be idle."""
        if self.world_size > 1:
            sizes = self.world_size, f"{tokens:,}", batches
            log.info("%d processes share each step's %s tokens, in %d micro-batches.", *sizes)
        if batches < self.world_size:
            log.warning(
                "There are more processes than micro-batches, so some are idle. Set a lower shard_tokens, or "
                "a higher batch_tokens, in a `config=` file."
            )


def _require_seen(marker: Path, _: object) -> None:
    if not marker.exists():
        raise InputError(
            f"It does not see the same {marker.parent} as rank 0. Give `output=` a folder on storage that "
            "all the machines share, at the same path."
        )


_ALONE = ProcessGroup()
CURRENT_GROUP = ContextVar("process_group", default=_ALONE)
