"""Choose a device for CTranslate2 or PyTorch, and explain either runtime's failures."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xindaya.core.errors import ModelError
from xindaya.core.progress import log
from xindaya.engines.neural.settings import Device, Hardware, Precision

if TYPE_CHECKING:
    import torch


def open_runtime(folder: Path, precision: Precision, hardware: Hardware) -> Any:
    """Return a `ctranslate2.Translator` on the GPU if one is allowed and works, and else on the CPU."""
    import ctranslate2

    if hardware.device != "cpu":
        try:
            if ctranslate2.get_cuda_device_count() > 0:
                runtime = ctranslate2.Translator(str(folder), device="cuda", compute_type=precision)
                # CUDA's libraries are looked for at the first matrix product, not when the model loads.
                runtime.translate_batch([["a"]], beam_size=1, max_decoding_length=1)
                return runtime
            if hardware.device == "cuda":
                raise RuntimeError("no CUDA device was found")
        except (RuntimeError, ValueError) as error:
            _give_up_gpu(hardware.device, error)
    # Whole batches side by side cost less than several threads inside one, and give the same bytes.
    return ctranslate2.Translator(
        str(folder), device="cpu", compute_type=precision, inter_threads=hardware.workers, intra_threads=1
    )


def _give_up_gpu(device: Device, cause: object) -> None:
    """Report that the GPU cannot be used: as an error if the user asked for it, and else as a warning."""
    if device == "cuda":
        raise ModelError(f'The GPU cannot be used: {_gist(cause)}. Try `device="cpu"`.')
    log.warning("The GPU cannot be used (%s), so the CPU is.", _gist(cause))


@contextmanager
def running(name: str) -> Iterator[None]:
    """Turn a runtime's failure in the block, which is mostly for lack of memory, into one ModelError."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        advice = 'Try a smaller `beam=`, or `device="cpu"`.'
        raise ModelError(f"{name} failed: {_gist(error)}. {advice}") from error


def _gist(cause: object) -> str:
    """Return an error's first sentence. PyTorch follows it with advice for programmers."""
    return str(cause).partition("\n")[0].partition(". ")[0]


def release_freed_memory() -> None:
    """Return freed heap to the system. A search leaves holes in glibc's, which pile up over a long file."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)


def chosen_device(device: Device) -> "torch.device":
    """Return the PyTorch device to use: the GPU if one is allowed and works, and else the CPU."""
    import torch

    if device != "cpu" and torch.cuda.is_available():
        try:
            # A GPU that is full, or too old for this PyTorch, is found all the same.
            return torch.ones(1, device="cuda").device
        except RuntimeError as error:
            _give_up_gpu(device, error)
    elif device == "cuda":
        _give_up_gpu(device, "PyTorch finds no CUDA device")
    return torch.device("cpu")
