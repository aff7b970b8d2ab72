"""The processes that train one model: one alone, or those that torchrun began. Nothing heavy is imported.

The first does the whole job as if it were alone, and the others only carry out its orders. So the clock,
Ctrl-C and the disk each count in one place, and the processes cannot come to differ over them.
"""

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
    """This process's place among all of them, and among those of its machine."""

    rank: int = 0
    world_size: int = 1
    local_rank: int = 0
    local_world_size: int = 1

    @classmethod
    def read(cls) -> "LaunchEnv":
        # Other launchers set RANK too, for programs that are not meant to work together.
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            return cls()
        return cls(*(int(os.environ[name.upper()]) for name in cls._fields))


class Relayed(Exception):
    """The cause of an error that other processes raise too."""


class ProcessGroup:
    """Of one process. `TorchrunGroup` is that of several."""

    rank, world_size = 0, 1

    def execute(self, command: Callable[[Any], Result], state: object = None) -> list[Result]:
        return [command(state)]

    def broadcast(self, tensors: "Iterable[Tensor]") -> None:
        pass

    def gradient_reducer(self, parameters: "Iterable[nn.Parameter]") -> Callable[[float], float]:
        return lambda loss: loss

    def own_share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This process's part."""
        return items[self.rank :: self.world_size]

    def require_shared(self, folder: Path) -> None:
        """Every process must see the place where `folder`, an absolute path, is or will be."""
        if self.world_size > 1:
            place = next(path for path in folder.parents if path.is_dir())
            with tempfile.TemporaryDirectory(prefix=".xindaya-", dir=place) as marker:
                self.execute(partial(_require_seen, Path(marker)))

    def announce(self, tokens: int, batches: int) -> None:
        """Say how a step is shared."""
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
