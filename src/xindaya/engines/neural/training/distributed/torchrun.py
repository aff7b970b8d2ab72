"""The process group under torchrun, which carries commands, results, errors and Ctrl-C between the ranks."""

import _thread
import atexit
import pickle
import signal
import socket
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple, NoReturn, cast

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from xindaya.core.errors import ModelError, UsageError, XindayaError
from xindaya.core.version import VERSION
from xindaya.engines.neural.runtime import chosen_device
from xindaya.engines.neural.settings import Device, Hardware
from xindaya.engines.neural.training.distributed.process_group import LaunchEnv, ProcessGroup, Relayed, Result
from xindaya.engines.neural.training.distributed.workers import RankState, Workers

# Rank 0 may work alone for hours. It sends heartbeats meanwhile, so a long silence means a fault.
_HEARTBEAT_SECONDS, _TIMEOUT_SECONDS = 1.0, 1800.0


class _Failure(NamedTuple):
    """An exception on its way to the other processes."""

    error: BaseException
    trace: str

    @classmethod
    def of(cls, error: BaseException) -> "_Failure":
        trace = "".join(traceback.format_exception(error))
        try:
            return cls(pickle.loads(pickle.dumps(error)), trace)
        except (pickle.PickleError, AttributeError, TypeError):
            return cls(RuntimeError(repr(error)), trace)

    def throw(self) -> NoReturn:
        raise self.error from Relayed(self.trace)


def _heartbeat(_: object) -> None:
    """Do nothing: that every process replies is all that is wanted."""


class TorchrunGroup(ProcessGroup):
    """The processes that torchrun started. Messages go through Gloo, and on GPUs tensors go through NCCL."""

    def __init__(self, launch: LaunchEnv) -> None:
        self.rank, self.world_size, self._launch = launch.rank, launch.world_size, launch
        self._name = f"{self.rank} (on {socket.gethostname()})"
        self._lock, self._is_over = threading.Lock(), threading.Event()
        self._is_stopping = self._is_abandoned = False
        self._breakdown: str | None = None
        self._timeout = timedelta(seconds=_TIMEOUT_SECONDS)
        with self._collective():
            if not distributed.is_initialized():
                # The default group stays for any later training: a new one would find its stale addresses.
                distributed.init_process_group("gloo")
                atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())
            self._messages = distributed.new_group(backend="gloo", timeout=self._timeout)
        self._tensors = self._messages  # The group for gradients and weights. On GPUs, it becomes NCCL's.

    def participate(self, work: Callable[[], Result], hardware: Hardware, facts: Mapping[str, str]) -> Result:
        """Check that the processes agree, and then do `work` on rank 0, or run its commands on any other."""
        with ExitStack() as stack:
            stack.callback(self._leave)
            self._compare({"version of Xindaya": VERSION})
            self._compare({"version of PyTorch": torch.__version__.partition("+")[0], **facts})
            device = self._run_and_gather(partial(self._device, hardware.device))[self.rank]
            self._compare({"kind of device": device.type})
            if device.type == "cuda":
                with self._collective():
                    self._tensors = distributed.new_group(backend="nccl", timeout=self._timeout)
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, self._stop))
            if not self.rank:
                return self._lead(work)
            workers = Workers(hardware.workers, device)
            ending = workers.run(partial(self._follow, RankState(workers)))
            if isinstance(ending, _Failure):
                ending.throw()
            return cast(Result, ending[0])

    def _compare(self, facts: Mapping[str, str]) -> None:
        (_, first), *others = self._gather((self._name, dict(facts)))
        for name, other in others:
            if key := next((key for key in first if other.get(key) != first[key]), None):
                raise UsageError(
                    f"The processes differ in their {key}: rank 0 has {first[key]}, and process {name} "
                    f"has {other.get(key)}. Install the same on every machine, and give the same command."
                ) from Relayed()

    def _device(self, wanted: Device) -> torch.device:
        if wanted != "cpu" and torch.cuda.is_available():
            if (gpus := torch.cuda.device_count()) <= self._launch.local_rank:
                raise UsageError(
                    f"It has no GPU of its own. Use `torchrun --nproc-per-node {gpus}`, or give "
                    '`device="cpu"`.'
                )
            torch.cuda.set_device(self._launch.local_rank)
        return chosen_device(wanted)

    def _lead(self, work: Callable[[], Result]) -> Result:
        """Do the work, with heartbeats, and broadcast how it ended."""
        heartbeats = threading.Thread(target=self._send_heartbeats, daemon=True)
        heartbeats.start()
        try:
            result = work()
            ending: object = (result,)
        except BaseException as error:
            ending = _Failure.of(error)
            raise
        finally:
            self._is_stopping = True
            self._is_over.set()
            heartbeats.join()
            # A finished model is no worse for the loss of a process.
            with self._lock, suppress(ModelError):
                self._broadcast_message(ending)
        return result

    def _send_heartbeats(self) -> None:
        with suppress(ModelError):
            while not self._is_over.wait(_HEARTBEAT_SECONDS):
                self.execute(_heartbeat)

    def _follow(self, state: RankState) -> Any:
        """Run rank 0's commands, and return its last message, which says how the work ended."""
        while isinstance(message := self._broadcast_message(None), bytes):
            # Rank 0 has heard of any error, and decides what follows from it.
            with suppress(Exception):
                self._run_and_gather(lambda: pickle.loads(message)(state))
        return message

    def _stop(self, *_: object) -> None:
        """Handle SIGINT or SIGTERM.

        Only rank 0 acts on it, and only once, however many ranks get the signal.
        """
        was_stopping, self._is_stopping = self._is_stopping, True
        if not self.rank and not was_stopping:
            raise KeyboardInterrupt

    def _leave(self) -> None:
        for group in dict.fromkeys([self._tensors, self._messages]):
            distributed.destroy_process_group(group)

    def execute(self, command: Callable[[Any], Result], state: object = None) -> list[Result]:
        message = pickle.dumps(command)
        with self._lock:
            try:
                self._broadcast_message(message)
                return self._run_and_gather(partial(command, state))
            except KeyboardInterrupt:
                self._breakdown = "Ctrl-C came in the middle of a command."
                raise

    def broadcast(self, tensors: Iterable[Tensor]) -> None:
        self._gather(None)
        with self._collective():
            for tensor in tensors:
                distributed.broadcast(tensor, 0, self._tensors)

    def gradient_reducer(self, parameters: Iterable[nn.Parameter]) -> Callable[[float], float]:
        self._gather(None)
        with self._collective():
            parallel = DistributedDataParallel(_Weights(parameters), process_group=self._tensors)
        return partial(self._all_reduce, parallel)

    def _all_reduce(self, parallel: DistributedDataParallel, loss: float) -> float:
        losses = self._gather(loss)
        with self._collective():
            parallel().backward()
        for parameter in parallel.parameters():
            assert parameter.grad is not None
            # DistributedDataParallel leaves the mean.
            parameter.grad.mul_(self.world_size)
        return sum(losses)

    def _run_and_gather(self, work: Callable[[], Result]) -> list[Result]:
        self._is_abandoned = False
        try:
            result = work()
        except Exception as error:
            if self._breakdown:
                raise
            # The others are waiting in some `_gather`, or soon will be, and get this in place of a value.
            if not self._is_abandoned:
                self._exchange(_Failure.of(self._with_rank(error)))
            raise
        return self._gather(result)

    def _with_rank(self, error: Exception) -> Exception:
        if isinstance(error, XindayaError | OSError):
            kind = type(error) if isinstance(error, XindayaError) else ModelError
            return kind(f"Process {self._name}: {error}")
        return error

    def _gather(self, value: Result) -> list[Result]:
        """Return every process's value, or raise the error that any sent in place of one.

        Within a command, this must come before any other collective, so that a process that has failed is not
        waited for.
        """
        values = self._exchange(value)
        for one in values:
            if isinstance(one, _Failure):
                self._is_abandoned = True
                one.throw()
        return values

    def _exchange(self, value: object) -> list[Any]:
        replies: list[Any] = [None] * self.world_size
        with self._collective():
            distributed.all_gather_object(replies, (value, self._is_stopping), self._messages)
        if not self.rank and not self._is_stopping and any(is_stopping for _, is_stopping in replies):
            _thread.interrupt_main()
        return [value for value, _ in replies]

    def _broadcast_message(self, message: object) -> Any:
        box = [message]
        with self._collective():
            distributed.broadcast_object_list(box, 0, self._messages)
        return box[0]

    @contextmanager
    def _collective(self) -> Iterator[None]:
        """Turn a collective's failure into a ModelError.

        After one, the processes are out of step for good.
        """
        if not self._breakdown:
            try:
                yield
                return
            except (MemoryError, torch.OutOfMemoryError) as error:
                self._breakdown = repr(error)
                raise
            except RuntimeError as error:
                self._breakdown = str(error)
        raise ModelError(
            "Contact with another process was lost: it was killed, or its machine or the network failed. "
            "Any checkpoint is kept. Start the processes again, with `resume=True`."
        ) from Relayed(self._breakdown)


class _Weights(nn.Module):
    """A module whose backward pass adds nothing, and only makes DistributedDataParallel reduce the gradients.

    DistributedDataParallel expects one backward pass at a time, and as many in every process. But
    micro-batches run side by side, and a process may have none. So they accumulate their gradients outside
    it, as under `no_sync`.
    """

    def __init__(self, parameters: Iterable[nn.Parameter]) -> None:
        super().__init__()
        self.weights = nn.ParameterList(parameters)

    def forward(self) -> Tensor:
        return 0 * torch.stack([tensor.sum() for tensor in self.weights]).sum()
