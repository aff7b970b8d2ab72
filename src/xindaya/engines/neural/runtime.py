"""Choose a device for CTranslate2 or PyTorch, and explain either runtime's failures."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xindaya.core.errors import ModelError
from xindaya.core.progress import log
from xindaya.engines.neural.settings import Device, Hardware, Precision

if TYPE_CHECKING:
    import torch

_CUBLAS_PACKAGE = "nvidia-cublas-cu12"
# On each system the second library needs the first.
_CUBLAS_FILES = ("libcublasLt.so.12", "libcublas.so.12", "cublasLt64_12.dll", "cublas64_12.dll")
_GPU_REMEDY = "Install Xindaya with the gpu extra: pip install '.[gpu]' in its folder."


def open_runtime(folder: Path, precision: Precision, hardware: Hardware) -> Any:
    """Return a `ctranslate2.Translator` on the GPU if one is allowed and works, and else on the CPU."""
    import ctranslate2

    if hardware.device != "cpu":
        try:
            if ctranslate2.get_cuda_device_count() > 0:
                _load_cublas()
                runtime = ctranslate2.Translator(str(folder), device="cuda", compute_type=precision)
                # CUDA's libraries are looked for at the first matrix product, not when the model loads.
                runtime.translate_batch([["a"]], beam_size=1, max_decoding_length=1)
                return runtime
            if hardware.device == "cuda":
                raise RuntimeError("no NVIDIA GPU with a driver for CUDA 12 was found")
        except (OSError, RuntimeError, ValueError) as error:
            lacks_cublas = any(name in str(error) for name in _CUBLAS_FILES)
            _give_up_gpu(hardware.device, error, _GPU_REMEDY if lacks_cublas else "")
    # Whole batches side by side cost less than several threads inside one, and give the same bytes.
    return ctranslate2.Translator(
        str(folder), device="cpu", compute_type=precision, inter_threads=hardware.workers, intra_threads=1
    )


def _load_cublas() -> None:
    """Load the cuBLAS that the gpu extra installs, if it is there.

    CTranslate2 asks the system for it by its bare name, and no system looks in site-packages. But Linux and
    Windows both answer with a library of that name that is loaded already.
    """
    try:
        files = {file.name: file for file in metadata.files(_CUBLAS_PACKAGE) or ()}
    except metadata.PackageNotFoundError:
        return  # A CUDA toolkit may have it.
    for name in _CUBLAS_FILES:
        if name in files:
            ctypes.CDLL(str(files[name].locate()))


def _give_up_gpu(device: Device, cause: object, remedy: str = "") -> None:
    """Report that the GPU cannot be used: as an error if the user asked for it, and else as a warning."""
    if device == "cuda":
        advice = f'{remedy} Or try `device="cpu"`.' if remedy else 'Try `device="cpu"`.'
        raise ModelError(f"The GPU cannot be used: {_gist(cause)}. {advice}")
    log.warning("%s", f"The GPU cannot be used ({_gist(cause)}), so the CPU is. {remedy}".rstrip())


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
