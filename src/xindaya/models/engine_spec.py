"""An engine that travels to a cluster's workers as the place of its model, and is loaded there once."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from xindaya.compute.tasks import UnfitWorkerError
from xindaya.core.engine import Engine, EngineInfo, Options
from xindaya.core.manifest import MANIFEST_FILE, FileRecord
from xindaya.core.types import Segment, Translation
from xindaya.engines.neural.settings import Hardware
from xindaya.engines.rules.folders import BUILT_IN

Opener = Callable[[Path, Hardware], Engine]
_lock = threading.Lock()


class PortableEngine:
    def __init__(self, open_engine: Opener, folder: Path, hardware: Hardware) -> None:
        self._engine: Engine | None = open_engine(folder, hardware)
        self._open, self._manifest = open_engine, FileRecord.of(folder / MANIFEST_FILE)
        self._token = secrets.token_hex(8)
        # Each machine has its own built-in model, wherever it is installed.
        self._folder = None if folder == BUILT_IN else folder.resolve()
        # Dask gives each core a task of its own.
        self._hardware = replace(hardware, threads=hardware.threads or 1)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_engine": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        manifest = (self._folder or BUILT_IN) / MANIFEST_FILE
        if not os.access(manifest, os.R_OK) or FileRecord.of(manifest) != self._manifest:
            raise UnfitWorkerError(
                f"cannot see this model in {manifest.parent}. Put it where every machine has it at that path."
            )

    def _loaded(self) -> Engine:
        with _lock:
            return self._engine or _opened(self._open, self._folder or BUILT_IN, self._hardware, self._token)

    @property
    def info(self) -> EngineInfo:
        return self._loaded().info

    def translate(self, segments: Sequence[Segment], options: Options) -> Sequence[Translation]:
        return self._loaded().translate(segments, options)

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> Sequence[Translation]:
        return self._loaded().score(segments, targets, options)


@lru_cache(maxsize=2)
def _opened(open_engine: Opener, folder: Path, hardware: Hardware, token: str) -> Engine:
    """Once for each `load`, since rules may have been edited, or the model replaced, since the last."""
    return open_engine(folder, hardware)
