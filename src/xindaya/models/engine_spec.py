"""An engine that travels to other processes as the place of its model, and is loaded there once."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from xindaya.core.engine import Engine
from xindaya.core.manifest import MANIFEST_FILE, FileRecord
from xindaya.engines.neural.settings import Hardware
from xindaya.engines.rules.folders import BUILT_IN
from xindaya.models.embedder import installed_token_vectors

_lock = Lock()
_SAMPLES, _SAMPLE_BYTES = 64, 4096


@dataclass(frozen=True)
class EngineSpec:
    """All that another process needs to load the same engine."""

    open_engine: Callable[[Path, Hardware], Engine]
    path: Path | None
    """A model folder or a GGUF file. None for the built-in model, which each machine has in its own place."""
    hardware: Hardware
    fingerprint: FileRecord
    stamps: tuple[tuple[str, int, int], ...]
    """Each file's name, size and date. Users edit rules, so the manifest has no hashes of those."""


class PortableEngine:
    """A model's engine, which is pickled as its EngineSpec, and has the spec in its version."""

    def __init__(
        self, open_engine: Callable[[Path, Hardware], Engine], path: Path, hardware: Hardware
    ) -> None:
        engine = open_engine(path, hardware)
        self.translate, self.score = engine.translate, engine.score
        fingerprint, stamps = _fingerprint(path), _stamps(path)
        version = repr((fingerprint, stamps, hardware.device, hardware.runtime)) + engine.info.version
        self.info = replace(engine.info, version=version, token_vectors=installed_token_vectors())
        # A worker has one core, unless the user asks for more on a cluster and the engine can use them.
        threads = 1 if engine.info.holds_gil else hardware.threads or 1
        place = None if path == BUILT_IN else path.absolute() if path.is_file() else path.resolve()
        self._spec = EngineSpec(open_engine, place, replace(hardware, threads=threads), fingerprint, stamps)

    def is_unchanged(self) -> bool:
        """Return whether the model's files are as they were, so that a worker would load the same model."""
        return _stamps(self._spec.path or BUILT_IN) == self._spec.stamps

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self._spec,)


def _fingerprint(path: Path) -> FileRecord:
    """Return the record of a folder's manifest, or of samples of a file, since it takes long to read."""
    if path.is_dir():
        return FileRecord.of(path / MANIFEST_FILE)
    size, digest = path.stat().st_size, hashlib.sha256()
    with path.open("rb") as stream:
        for offset in range(0, size, size // _SAMPLES + 1):
            stream.seek(offset)
            digest.update(stream.read(_SAMPLE_BYTES))
    return FileRecord(size, digest.hexdigest())


def _stamps(path: Path) -> tuple[tuple[str, int, int], ...]:
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    statuses = {file.name: file.stat() for file in files if file.is_file()}
    return tuple((name, status.st_size, status.st_mtime_ns) for name, status in statuses.items())


def _arrive(spec: EngineSpec) -> Engine:
    with _lock:
        return _load(spec)


@lru_cache(maxsize=4)
def _load(spec: EngineSpec) -> Engine:
    from xindaya.compute.tasks import UnfitWorkerError

    path = spec.path or BUILT_IN
    is_readable = os.access(path / MANIFEST_FILE if path.is_dir() else path, os.R_OK)
    if not is_readable or _fingerprint(path) != spec.fingerprint:
        raise UnfitWorkerError(
            f"cannot see this model in {path}. Put it where every machine has it at that path."
        )
    return PortableEngine(spec.open_engine, path, spec.hardware)
