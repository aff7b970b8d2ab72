"""The threads of one process, and an object of which every process has a replica."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar, TypeVarTuple

import torch

from xindaya.core.threads import Stopped
from xindaya.engines.neural.training.distributed.process_group import CURRENT_GROUP, Item, Result

Arguments = TypeVarTuple("Arguments")
Replica = TypeVar("Replica")


class Workers:
    """The device, the process group and the thread pools of one process.

    A small network's matrix products are too small to share, so each thread takes whole micro-batches.
    """

    def __init__(self, threads: int, device: torch.device) -> None:
        self.device, self.group, self._threads = device, CURRENT_GROUP.get(), threads
        self._stop = threading.Event()
        self._pools: dict[int, ThreadPoolExecutor] = {}

    def run(self, work: Callable[[], Result]) -> Result:
        """Run `work` off the main thread, which alone gets Ctrl-C, so that it stops only at a `check`."""
        callers_threads = torch.get_num_threads()
        try:
            with ThreadPoolExecutor(1, initializer=_prepare, initargs=(1, self.device)) as leader:
                outcome = leader.submit(work)
                try:
                    # On Windows, only a wait with a time limit can be interrupted.
                    while not outcome.done():
                        wait([outcome], timeout=0.5)
                except KeyboardInterrupt:
                    self._stop.set()
                    raise
                return outcome.result()
        finally:
            while self._pools:
                self._pools.popitem()[1].shutdown(cancel_futures=True)
            torch.set_num_threads(callers_threads)

    def check(self) -> None:
        """Raise Stopped if Ctrl-C has come."""
        if self._stop.is_set():
            raise Stopped

    def map(self, work: Callable[[Item], Result], items: Iterable[Item], at_once: int) -> Iterator[Result]:
        """Yield the results in order, working on up to `at_once` items.

        Spare threads help inside each product.
        """
        count = min(at_once, self._threads) if self.device.type == "cpu" else 1
        if count not in self._pools:
            self._pools[count] = ThreadPoolExecutor(
                count, initializer=_prepare, initargs=(self._threads // count, self.device)
            )
        return self._pools[count].map(work, items)


def _prepare(threads: int, device: torch.device) -> None:
    if device.type == "cuda" and device.index:
        # Each thread begins on the first GPU, which is another process's.
        torch.cuda.set_device(device)
    # A thread takes the process's count at its first call, which would undo its own.
    torch.get_num_threads()
    torch.set_num_threads(threads)
    # Softmax and momentum make tiny numbers, on which a CPU is a hundred times slower.
    torch.set_flush_denormal(True)


@dataclass
class RankState:
    """What a process keeps from one command to the next."""

    workers: Workers
    replica: Any = None


class Replicas(Generic[Replica]):
    """Rank 0's handle on an object of which every process has a copy.

    Use it within `Workers.run`, and use only the latest one that was made. With several processes, functions
    and their arguments are pickled.
    """

    def __init__(self, build: Callable[..., Replica], workers: Workers) -> None:
        """Have each process call `build(workers=...)` with its own workers."""
        self._group, self._state = workers.group, RankState(workers)
        self._group.execute(partial(_build, build), self._state)
        self.own: Replica = self._state.replica

    def call(self, method: Callable[[Replica, *Arguments], Result], *args: *Arguments) -> Result:
        """Call a method of every replica, and return rank 0's result, or raise the error of any."""
        results: list[Result] = self._group.execute(partial(_call, method, args), self._state)
        return results[0]

    def map(
        self, work: Callable[[Replica, Item], Result], items: Sequence[Item], at_once: int
    ) -> list[Result]:
        """Return `work(replica, item)` for each item, sharing them among the processes and threads."""
        parts = self._group.execute(partial(_map, work, items, at_once), self._state)
        return [parts[index % len(parts)][index // len(parts)] for index in range(len(items))]


def _build(build: Callable[..., object], state: RankState) -> None:
    # Free the last replica first: its memory is needed for the next.
    state.replica = None
    state.replica = build(workers=state.workers)


def _call(method: Callable[..., Any], args: Sequence[Any], state: RankState) -> Any:
    return method(state.replica, *args)


def _map(work: Callable[[Any, Any], Any], items: Sequence[Any], at_once: int, state: RankState) -> list[Any]:
    workers = state.workers
    return list(workers.map(partial(work, state.replica), workers.group.own_share(items), at_once))
