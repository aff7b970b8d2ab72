"""An engine that travels to other processes as the place of its model, and is loaded there once."""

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

_lock = Lock()


@dataclass(frozen=True)
class EngineSpec:
    """All that another process needs to load the same engine."""

    open_engine: Callable[[Path, Hardware], Engine]
    folder: Path | None
    """None for the built-in model, which each machine has wherever Xindaya is installed."""
    hardware: Hardware
    manifest: FileRecord
    stamps: tuple[tuple[str, int, int], ...]
    """Each file's name, size and date. Users edit rules, so the manifest has no hashes of those."""


class PortableEngine:
    """The engine of a model folder, which is pickled as its EngineSpec, and has the spec in its version."""

    def __init__(
        self, open_engine: Callable[[Path, Hardware], Engine], folder: Path, hardware: Hardware
    ) -> None:
        engine = open_engine(folder, hardware)
        self.translate, self.score = engine.translate, engine.score
        manifest, stamps = FileRecord.of(folder / MANIFEST_FILE), _stamps(folder)
        self.info = replace(engine.info, version=repr((manifest, stamps, hardware.device, hardware.runtime)))
        # A worker has one core, unless the user asks for more on a cluster and the engine can use them.
        threads = 1 if engine.info.holds_gil else hardware.threads or 1
        place = None if folder == BUILT_IN else folder.resolve()
        self._spec = EngineSpec(open_engine, place, replace(hardware, threads=threads), manifest, stamps)

    def is_unchanged(self) -> bool:
        """Return whether the model's files are as they were, so that a worker would load the same model."""
        return _stamps(self._spec.folder or BUILT_IN) == self._spec.stamps

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self._spec,)


def _stamps(folder: Path) -> tuple[tuple[str, int, int], ...]:
    statuses = {path.name: path.stat() for path in sorted(folder.glob("[!.]*")) if path.is_file()}
    return tuple((name, status.st_size, status.st_mtime_ns) for name, status in statuses.items())


def _arrive(spec: EngineSpec) -> Engine:
    with _lock:
        return _load(spec)


@lru_cache(maxsize=4)
def _load(spec: EngineSpec) -> Engine:
    from xindaya.compute.tasks import UnfitWorkerError

    folder = spec.folder or BUILT_IN
    manifest = folder / MANIFEST_FILE
    if not os.access(manifest, os.R_OK) or FileRecord.of(manifest) != spec.manifest:
        raise UnfitWorkerError(
            f"cannot see this model in {folder}. Put it where every machine has it at that path."
        )
    return spec.open_engine(folder, spec.hardware)
