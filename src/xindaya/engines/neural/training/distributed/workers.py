"""The threads that training runs on."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import torch

from xindaya.core.stopping import Stopped
from xindaya.engines.neural.training.distributed.process_group import CURRENT_GROUP

Item = TypeVar("Item")
Result = TypeVar("Result")
P = ParamSpec("P")
Replica = TypeVar("Replica")


class Workers:
    """A small network's products are too small to share, so each thread takes whole shards instead."""

    def __init__(self, threads: int, device: torch.device) -> None:
        self.device, self.group, self._threads = device, CURRENT_GROUP.get(), threads
        self._stop = threading.Event()
        self._pools: dict[int, ThreadPoolExecutor] = {}

    def run(self, work: Callable[[], Result]) -> Result:
        """Ctrl-C reaches only the main thread. Off it, `work` can stop where its state is whole."""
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
        if self._stop.is_set():
            raise Stopped

    def map(self, work: Callable[[Item], Result], items: Iterable[Item], at_once: int) -> Iterator[Result]:
        """In order. Threads beyond `at_once` help inside each product."""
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
    workers: Workers
    replica: Any = None


class Replicas(Generic[Replica]):
    """For the first process, within `Workers.run`. Only the latest may be used.

    With several processes, functions and their arguments are pickled.
    """

    def __init__(self, build: Callable[..., Replica], workers: Workers) -> None:
        """Each process calls `build(workers=...)` with its own."""
        self._group, self._state = workers.group, RankState(workers)
        self._group.execute(partial(_build, build), self._state)
        self.own: Replica = self._state.replica

    def call(
        self, method: Callable[Concatenate[Replica, P], Result], *args: P.args, **kw: P.kwargs
    ) -> Result:
        results: list[Result] = self._group.execute(partial(_call, method, args, kw), self._state)
        return results[0]

    def map(
        self, work: Callable[[Replica, Item], Result], items: Sequence[Item], at_once: int
    ) -> list[Result]:
        """As `Workers.map`, with the items shared among the processes."""
        parts = self._group.execute(partial(_map, work, items, at_once), self._state)
        return [parts[index % len(parts)][index // len(parts)] for index in range(len(items))]


def _build(build: Callable[..., object], state: RankState) -> None:
    # The last one's memory is needed for the next.
    state.replica = None
    state.replica = build(workers=state.workers)


def _call(
    method: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any], state: RankState
) -> Any:
    return method(state.replica, *arguments, **options)


def _map(work: Callable[[Any, Any], Any], items: Sequence[Any], at_once: int, state: RankState) -> list[Any]:
    workers = state.workers
    return list(workers.map(partial(work, state.replica), workers.group.own_share(items), at_once))
