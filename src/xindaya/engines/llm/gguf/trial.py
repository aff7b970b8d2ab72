"""Try a GGUF model in a child process, before llama.cpp is given it in this one.

llama.cpp ends its process on many faults that a header does not show, and they differ between architectures.
It does so too on a processor that lacks an instruction. A model that passes is not tried again.
"""

import hashlib
import math
import os
import platform
import re
import signal
import struct
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import NamedTuple

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.home import cache_folder
from xindaya.core.threads import STOP, Stopped
from xindaya.engines.llm.gguf.header import Header
from xindaya.engines.llm.gguf.llama_cpp import Json, LlamaCpp, PromptTooLong
from xindaya.engines.llm.gguf.parsing import damaged

_TRIAL_TOKENS = 256
_POLL_SECONDS = 0.1
_SAMPLE_BYTES = 4096
# The second is Windows's STATUS_ILLEGAL_INSTRUCTION.
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)
_SIGKILL = -9
_LAYER_NORMS = ("attn_norm.weight", "ffn_norm.weight", "output_norm.weight")
# An error in llama.cpp's log, or a failed assertion, without its time, function or place in the source.
_LOGGED_CAUSE = re.compile(
    r"^(?:[\d.]+ E (?:srv +)?(?:\w+: +)*(?:error loading [\w ]+: )*|.*\.(?:c|cpp|cu|m):\d+: )(\S.*)",
    re.MULTILINE,
)


class _Outcome(NamedTuple):
    status: int
    log: str


def try_model(header: Header, device: str) -> None:
    """Raise ModelError, with the cause, unless llama.cpp can load the model and generate with it."""
    _check_path(header.files[0])
    _check_weights(header)
    record = cache_folder() / "gguf-trials" / _key(header, device)
    with suppress(OSError):
        if record.exists():
            return
    outcome = _run_child(header, device)
    if outcome.status:
        raise ModelError(_explain(header, device, outcome))
    with suppress(OSError):
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()


def _check_path(path: Path) -> None:
    """Refuse a path that xllamacpp cannot take, such as one that a ZIP archive gave a name in GBK."""
    try:
        str(path.absolute()).encode()
    except UnicodeEncodeError as error:
        raise ModelError(
            f"{path} cannot be opened by llama.cpp, since its path is not UTF-8. Rename or move it."
        ) from error


def _check_weights(header: Header) -> None:
    """Refuse a model with holes or NaNs in its weights, which llama.cpp would make nonsense with.

    A download manager fills a file with zeros at the start. The layers' norms are small, never all zero, and
    spread through the file, so they show this without the gigabytes being read.
    """
    for path, tensors in header.tensors.items():
        with path.open("rb") as file:
            for name, tensor in tensors.items():
                if not name.endswith(_LAYER_NORMS) or tensor.type != "F32":
                    continue
                file.seek(tensor.offset)
                data = file.read(min(tensor.size, _SAMPLE_BYTES))
                weights = struct.unpack_from(f"<{len(data) // 4}f", data)
                if not any(weights):
                    raise damaged(path, "it has zeros in place of weights, as an unfinished download does")
                if not math.isfinite(sum(weights)):
                    raise damaged(path, "some of its weights are not numbers")


def _key(header: Header, device: str) -> str:
    """Return a name for all that a trial depends on. A home folder may be shared between machines."""
    library = find_spec("xllamacpp")
    installed = library and library.origin and Path(library.origin).stat().st_mtime_ns
    return hashlib.sha256(repr((header.digest, device, installed, platform.node())).encode()).hexdigest()


def _run_child(header: Header, device: str) -> _Outcome:
    request = "messages" if header.chat_template else "prompt"
    command = [sys.executable, "-P", "-m", __name__, str(header.files[0].absolute()), device, request]
    stop = STOP.get() or Event()
    # The folder takes whatever a crash leaves behind, such as a core dump.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        import_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        environment = os.environ | {"PYTHONPATH": import_path, "TMPDIR": folder, "GGML_NO_BACKTRACE": "1"}
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder, env=environment
        ) as child:
            try:
                while child.returncode is None:
                    if stop.is_set():
                        raise Stopped
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_POLL_SECONDS)
            finally:
                child.kill()
                child.wait()
        log.seek(0)
        return _Outcome(child.returncode, log.read().decode(errors="replace"))


def _explain(header: Header, device: str, outcome: _Outcome) -> str:
    """Return the message for a trial that failed."""
    path = header.files[0]
    if outcome.status in _ILLEGAL_INSTRUCTION:
        return (
            f"{path} cannot run here: this processor lacks instructions that xllamacpp was built for, "
            "such as AVX2. Use the model `fast`, or build xllamacpp on this machine, as its README describes."
        )
    if outcome.status == _SIGKILL:
        return (
            f"{path} could not be loaded: the system stopped it, most likely for lack of memory. "
            "Close other programs, or choose a smaller model."
        )
    if missing := re.search(r"^(?:Import|ModuleNotFound)Error: (.*)", outcome.log, re.MULTILINE):
        return (
            f"{path} cannot run, since xllamacpp does not start ({_shortened(missing[1])}). "
            "Install xllamacpp again, in a build that suits this machine."
        )
    logged = _LOGGED_CAUSE.search(outcome.log)
    raised = re.findall(r"^[\w.]*Error: (.*)", outcome.log, re.MULTILINE)
    cause = _shortened(logged[1] if logged else raised[-1] if raised else "it crashes")
    if device != "cpu" and not _run_child(header, "cpu").status:
        return f'llama.cpp cannot run {path} on the GPU ({cause}). Pass `device="cpu"`.'
    what = "the chat template of " if "chat template" in outcome.log else ""
    return (
        f"llama.cpp cannot run {what}{path} ({cause}). The file is damaged, wrongly converted or too new. "
        "Download it again, or choose another file."
    )


def _shortened(cause: str) -> str:
    """Make a line of the log safe to print, since it may quote the file."""
    return "".join(filter(str.isprintable, " ".join(cause.split())))[:200].rstrip(".: ")


def _load_and_generate(path: str, device: str, request: str) -> None:
    """Load a model and have it write a few tokens. This is all that the child process does."""
    text = "你好 Hello"
    prompt = [{"role": "user", "content": text}] if request == "messages" else text
    tokens: list[Json] = []

    def receive(choice: Json) -> bool:
        tokens.extend((choice["logprobs"] or {}).get("content", ()))
        return False

    # The parent meets these two faults itself, and they are not the file's.
    with suppress(UsageError, PromptTooLong):
        model = LlamaCpp(Path(path), _TRIAL_TOKENS, 1, device, log_errors=True)
        settings = {"max_tokens": 2, "temperature": 0, "n_probs": 1}
        model.generate("", [model.as_read({request: prompt})], settings, receive)
    # JSON has null in place of NaN.
    if any(token["logprob"] is None for token in tokens):
        raise ModelError("its weights give NaN in place of probabilities")


if __name__ == "__main__":
    _load_and_generate(*sys.argv[1:])
