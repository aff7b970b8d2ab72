"""Run llama.cpp in this process, so that the same batch of prompts always gets the same replies.

llama.cpp's arithmetic depends on which tokens it computes together, and a last digit can change a word. So
neither timing nor history may decide what shares a step:

- A batch is one request with many prompts. Its slots take them in order, by continuous batching.
- Batches run one at a time.
- Before each, the slots' caches are cut back to the prompts' common prefix, which is always computed alone.
"""

import os
import secrets
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

import psutil

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.progress import log
from xindaya.core.threads import STOP, Stopped, core_count

SLOTS = 4
"""How many replies are written at once."""

Json = dict[str, Any]
T = TypeVar("T")

# Ctrl-C waits for the step that is running, and on a CPU a larger one is no faster.
_CPU_BATCH_TOKENS = 128
_GLANCE = 0.1
_LONGEST_SOCKET_FOLDER = 70
# llama.cpp always computes a prompt's last token again. This one follows a prefix, to spare the prefix's own.
_SPARE_TOKEN = 0


class PromptTooLong(Exception):
    """A prompt of the batch does not fit a slot. llama.cpp does not say which."""


class LlamaCpp:
    """One loaded model. It is safe across threads, and callers are served in the order of their arrival."""

    def __init__(
        self, path: Path, slot_tokens: int, threads: int | None, device: str, *, log_errors: bool = False
    ) -> None:
        """Load a model. It is freed with the last reference to this object."""
        self._path, self._queue = path, ThreadPoolExecutor(1, "llama.cpp")
        self._prefixes: list[str | None] = [None] * SLOTS
        self._can_rewind = True
        parameters = _parameters(path, slot_tokens, threads, device)
        parameters.verbosity = 1 if log_errors else -1
        self._server = self._in_turn(lambda _: _start(path, parameters))

    def as_read(self, request: Json) -> str:
        """Return a `prompt` or chat `messages` as the model reads them, with its special tokens spelt out."""
        request = request | {"max_tokens": 0, "verbose": True, "cache_prompt": False, "id_slot": 0}

        def read(_: Event) -> str:
            self._prefixes[0] = None
            is_chat = "messages" in request
            handle = self._server.handle_chat_completions if is_chat else self._server.handle_completions
            return str(self._checked(handle(request))["__verbose"]["prompt"])

        return self._in_turn(read)

    def generate(
        self, prefix: str, prompts: Sequence[str], settings: Json, receive: Callable[[Json], bool]
    ) -> None:
        """Continue prompts that all start with `prefix`, and give each streamed choice to `receive`.

        That returns True when it wants no more.
        """

        def run(abandoned: Event) -> None:
            failures: list[Json] = []

            def on_chunk(chunk: Json) -> bool:
                if "error" in chunk:
                    failures.append(chunk)
                    return True
                return abandoned.is_set() or any(map(receive, chunk.get("choices", ())))

            # A lone sentence does not pay for the prefix in the slots that it leaves idle.
            slots = 1 if len(prompts) == 1 else SLOTS
            self._rewind(prefix, slots, abandoned)
            request = settings | _addressed(prompts, slots) | {"stream": True, "return_progress": True}
            self._server.handle_completions(request, on_chunk)
            for failure in failures:
                self._checked(failure)

        self._in_turn(run)

    def _rewind(self, prefix: str, slots: int, abandoned: Event) -> None:
        """Leave the prefix, and nothing that a prompt can reuse after it, in the first slots' caches."""
        prefix = prefix if self._can_rewind else ""
        prompt = [prefix, _SPARE_TOKEN]
        if self._prefixes[:slots] == [prefix] * slots:
            usages = [reply["usage"] for reply in self._prefill(_addressed([prompt] * slots, slots))]
            kept = {usage["prompt_tokens_details"]["cached_tokens"] for usage in usages}
            if kept == {usages[0]["prompt_tokens"] - 1} or not self._can_rewind:
                return
            # A recurrent layer cannot forget its last tokens, so such a model reads each prompt whole.
            self._can_rewind = kept != {0}
        for slot in range(slots):
            if abandoned.is_set():
                raise Stopped
            self._prefill({"prompt": prompt, "id_slot": slot, "cache_prompt": False})
            self._prefixes[slot] = prefix

    def _prefill(self, request: Json) -> list[Json]:
        answer = self._server.handle_completions(request | {"max_tokens": 0, "temperature": 0})
        return [self._checked(reply) for reply in (answer if isinstance(answer, list) else [answer])]

    def _checked(self, reply: Json) -> Json:
        match reply.get("error"):
            case None:
                return reply
            case {"type": "exceed_context_size_error"}:
                raise PromptTooLong
            case error:
                cause = " ".join(str(error.get("message", error)).split())[:200].rstrip(".")
                raise ModelError(f"llama.cpp failed on {self._path} ({cause}). Try another model.")

    def _in_turn(self, work: Callable[[Event], T]) -> T:
        """Run some work on llama.cpp's own thread, so that the caller's stays free to notice Ctrl-C."""
        stop, abandoned = STOP.get() or Event(), Event()
        future = self._queue.submit(work, abandoned)
        try:
            while not wait([future], _GLANCE).done:
                if stop.is_set():
                    raise Stopped
            return future.result()
        finally:
            abandoned.set()
            future.cancel()
            # Its exception refers to this frame, and that cycle would keep the model in memory.
            del future


def _addressed(prompts: Sequence[object], slots: int) -> Json:
    return {"prompt": prompts[0], "id_slot": 0} if slots == 1 else {"prompt": list(prompts)}


def _start(path: Path, parameters: Any) -> Any:
    import xllamacpp

    try:
        with _unreachable(parameters):
            server = xllamacpp.Server(parameters)
    except RuntimeError as error:
        raise ModelError(
            f"llama.cpp cannot load {path}. It may be damaged, or too large for the memory that is free. "
            "Close other programs, or download it again."
        ) from error
    # A server that is freed before its loop has begun waits for ever. An answer shows that it has begun.
    server.handle_completions({"prompt": [_SPARE_TOKEN], "max_tokens": 0})
    return server


def _parameters(path: Path, slot_tokens: int, threads: int | None, device: str) -> Any:
    # It is imported only after `try_model`, which explains a build that does not suit the machine.
    import xllamacpp

    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(path)
    parameters.n_parallel, parameters.n_ctx = SLOTS, SLOTS * slot_tokens
    # A core's second hardware thread only slows llama.cpp down.
    cores = threads or min(core_count(), psutil.cpu_count(logical=False) or core_count())
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = cores
    # Sliding-window layers keep all their tokens, so that a cache can be cut back to the prefix.
    parameters.swa_full = True
    # These would bring back earlier prompts, and take gigabytes to do it.
    parameters.cache_ram_mib = parameters.n_ctx_checkpoints = 0
    parameters.cache_idle_slots = False
    parameters.warmup = parameters.ui = parameters.endpoint_slots = False
    parameters.n_threads_http = 1

    cpu = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_CPU
    accelerator = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_ACCEL
    gpus = [one for one in xllamacpp.get_device_info() if one["type"] not in (cpu, accelerator)]
    if device == "cuda" and not gpus:
        raise UsageError(
            "This build of xllamacpp finds no GPU. Install its build for CUDA, as docs/gguf.md says, "
            "or leave out `device=`."
        )
    if gpus and device != "cpu":
        # By default llama.cpp gives the GPU as many layers as fit there.
        log.info("Using the GPU %s.", gpus[0]["description"])
    else:
        parameters.n_gpu_layers, parameters.fit_params, parameters.no_op_offload = 0, False, True
        parameters.n_batch = parameters.n_ubatch = _CPU_BATCH_TOKENS
    return parameters


@contextmanager
def _unreachable(parameters: Any) -> Iterator[None]:
    """Keep everyone out of the HTTP server that xllamacpp always starts, and that nothing here uses.

    It listens on a socket in a private folder, which is deleted once it has started. On Windows it has a
    loopback port instead, behind a key that nobody is told.
    """
    parameters.api_keys = [secrets.token_hex(32)]
    if os.name == "nt":
        yield
        return
    # A socket's whole path may have only about 100 bytes.
    parent = tempfile.gettempdir()
    with tempfile.TemporaryDirectory(
        dir=parent if len(os.fsencode(parent)) <= _LONGEST_SOCKET_FOLDER else "/tmp"
    ) as folder:
        parameters.hostnames = [str(Path(folder, "llama.sock"))]
        yield
