"""GGUF models: one that is used where it lies, and one that a model folder holds."""

from pathlib import Path

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.core.manifest import Manifest
from xindaya.engines.neural.settings import Hardware, loading

KIND = "gguf"


def name_of(file: Path) -> str:
    """Return the name of the model in a file, which is the file's own without the suffix."""
    return file.stem if file.suffix.lower() == ".gguf" else file.name


def open_file(file: Path, hardware: Hardware) -> Engine:
    """Return the engine for a file that has no manifest. Its header tells its family and languages."""
    from xindaya.engines.llm.local import open_gguf

    refuse_runtime(file.name, hardware)
    return open_gguf(file, name=name_of(file), threads=hardware.threads, device=hardware.device)


def open_stored(folder: Path, manifest: Manifest, hardware: Hardware) -> Engine:
    """Return the engine for a model folder of this kind."""
    from xindaya.engines.llm.local import open_gguf

    refuse_runtime(manifest.name, hardware)
    with loading(folder):
        file, family = manifest.settings["file"], manifest.settings["family"]
        if file not in manifest.files:
            raise ValueError(f"{file!r} is not among its files")
    return open_gguf(
        folder / file,
        name=manifest.name,
        family=family,
        sources=manifest.sources,
        targets=manifest.targets,
        threads=hardware.threads,
        device=hardware.device,
    )


def refuse_runtime(name: str, hardware: Hardware) -> None:
    """Raise a UsageError if a runtime was chosen for a GGUF model."""
    if hardware.runtime != "auto":
        raise UsageError(f"{name} is a GGUF model, which only llama.cpp runs. Leave out `runtime=`.")
