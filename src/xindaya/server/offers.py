"""Make the server's registry: of the models that were named, or of those that are installed."""

import os
import threading
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from xindaya.core.languages import base
from xindaya.core.manifest import MANIFEST_FILE, FileRecord
from xindaya.engines.llm.remote.names import check_endpoint, is_llm
from xindaya.engines.neural.settings import Hardware
from xindaya.engines.rules import folders as rules
from xindaya.engines.statistical.model import settings as statistical
from xindaya.models import catalogue, gguf
from xindaya.models.engine_spec import PortableEngine
from xindaya.models.listing import ModelInfo, list_models
from xindaya.models.loading import locate_all, open_llm
from xindaya.models.opening import kind_of, open_engine
from xindaya.models.selection import default_among, is_eligible
from xindaya.server.registry import LLM, ModelRegistry, ServedModel
from xindaya.server.scheduling import RequestContext


def open_registry(
    models: Sequence[str | os.PathLike[str]],
    hardware: Hardware,
    endpoint: str | None = None,
    is_managed: bool = False,
) -> ModelRegistry:
    """Return the named models, opened at once so that a fault shows, or else all that are installed."""
    check_endpoint(models, endpoint)
    if not models:
        return InstalledModels(hardware, is_managed)
    # Two names may stand for one model, such as `best` and its own.
    places = [place for one in models for place in ([one] if is_llm(one) else locate_all(os.fspath(one)))]
    registry = ModelRegistry()
    for place in dict.fromkeys(places):
        served = _local(place, hardware) if isinstance(place, Path) else _llm(place, endpoint or "", hardware)
        if any(other.name == served.name for other in registry):
            served.name += f"-{len(registry) + 1}"
        registry.append(served)
    return registry


def family_of(kind: str) -> str:
    """Return the family that the routes give for a kind of model."""
    return LLM if kind == gguf.KIND else kind if kind in (rules.KIND, statistical.KIND) else "neural"


def _llm(name: str, endpoint: str, hardware: Hardware) -> ServedModel:
    engine = open_llm(name, endpoint, hardware)
    return ServedModel(engine.info, LLM, lambda: engine)


def _local(path: Path, hardware: Hardware) -> ServedModel:
    engine = PortableEngine(open_engine, path, hardware)
    return ServedModel(engine.info, family_of(kind_of(path)), lambda: engine, hardware.workers)


class _InstalledModel(ServedModel):
    """A model of the store, which takes no memory until its first use."""

    def __init__(self, listed: ModelInfo, folder: Path, hardware: Hardware) -> None:
        opener = partial(PortableEngine, open_engine, folder, hardware)
        super().__init__(listed, family_of(listed.kind), opener, hardware.workers)
        self.listed, self.is_eligible = listed, is_eligible(listed)
        self.own_pair = listed.tuned_pair or self.own_pair


class InstalledModels(ModelRegistry):
    """The installed models and the rules, of which a pair's default is the one that `load` would choose.

    Where callers can install models, the catalogue's that are used only by name are offered too, by name.
    """

    def __init__(self, hardware: Hardware, is_managed: bool) -> None:
        super().__init__()
        self._hardware, self._is_managed, self._lock = hardware, is_managed, threading.Lock()
        self._models: dict[tuple[Path, FileRecord], _InstalledModel] = {}
        self._read_store()

    def eligible(self) -> list[ServedModel]:
        return [model for model in self if isinstance(model, _InstalledModel) and model.is_eligible]

    def find(self, source: str, target: str) -> ServedModel | None:
        return self._default(source, target)

    def refresh(self) -> None:
        """Read the store again. A model that is unchanged stays loaded."""
        with self._lock:
            # A damaged model was reported at the start, and its warning is not logged again and again.
            RequestContext(is_long=False).run(lambda _: self._read_store())

    def _read_store(self) -> None:
        models = {}
        for listed in list_models():
            is_offered = is_eligible(listed) or (self._is_managed and catalogue.find_entry(listed.name))
            if listed.path and is_offered:
                key = listed.path, FileRecord.of(listed.path / MANIFEST_FILE)
                models[key] = self._models.get(key) or _InstalledModel(listed, listed.path, self._hardware)
        if models == self._models:
            return
        for key in self._models.keys() - models.keys():
            self._models[key].close()
        self._models, in_order = models, list(models.values())
        self._default = lru_cache(maxsize=1024)(partial(_default_among, in_order))
        # In this order, the first model that has a pair is its default, unless `defaults` has the pair.
        self[:] = sorted(in_order, key=_last_resorts_last)


def _default_among(models: list[_InstalledModel], source: str, target: str) -> ServedModel | None:
    chosen = default_among((model.listed for model in models), source, target)
    # A model with both scripts of Chinese is not used to convert between them.
    if chosen is None or base(source) == base(target):
        return None
    return next(model for model in models if model.listed is chosen)


def _last_resorts_last(model: _InstalledModel) -> tuple[bool, ...]:
    return not model.is_eligible, model.listed.path == rules.BUILT_IN, model.listed.tuned_pair is not None
