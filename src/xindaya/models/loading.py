"""Load a Translator, given a model's name or only a language pair."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from xindaya.core.engine import Engine
from xindaya.core.errors import ModelError, UsageError
from xindaya.core.languages import parse_language
from xindaya.core.manifest import Manifest
from xindaya.core.pairs import require_pair, with_defaults
from xindaya.engines.llm.gguf import is_gguf
from xindaya.engines.llm.names import check_endpoint, is_llm
from xindaya.engines.neural.settings import Device, Hardware, Runtime
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue, manage, store
from xindaya.models.engine_spec import PortableEngine
from xindaya.models.listing import list_models
from xindaya.models.opening import open_engine
from xindaya.models.selection import choose_model
from xindaya.pipeline.translator import Translator
from xindaya.resources.memory_cache import remove_plain_indexes


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    device: Device = "auto",
    threads: int | None = None,
    runtime: Runtime = "auto",
    endpoint: str | None = None,
    cluster: str | None = None,
    processes: int = 1,
) -> Translator:
    """Open a model, and return a Translator that uses it.

    The model is a folder, an installed model, a catalogue name, a Hugging Face id, `rules`, or `llm:NAME` on
    the server at `endpoint`.

    With no model, an installed one that has the pair is used, or else the best that can be fetched,
    or else the rules.
    With no source, it is detected from each text or file. With no target, a fine-tuned model takes the pair
    that it was tuned on.
    With `cluster`, a Dask scheduler, its workers translate files, folders and many texts.
    With `processes`, the rules and statistical models share long work among that many, this one included.
    """
    hardware = Hardware(device=device, threads=threads, runtime=runtime)
    # The Translator labels its outputs with the caller's own spelling, such as zh-CN.
    spelt = source, target
    source, target = (parse_language(language) if language else None for language in spelt)
    # Here too, for the sake of a user who never opens a memory again.
    remove_plain_indexes()
    check_endpoint([model], endpoint)
    if endpoint and is_llm(model):
        if cluster is not None:
            raise UsageError(f"{model} runs on its own server. Leave out `cluster=`.")
        return Translator(open_llm(model, endpoint, hardware, filter(None, (source, target))), *spelt)
    if model is None and target is None:
        raise UsageError("Say which language to translate into with `target=`, or give `model=`.")
    if cluster is not None:
        from xindaya.compute.cluster import check_cluster

        # The cluster is checked before a model is loaded, or even fetched.
        check_cluster(cluster, Path.cwd())
    opened = partial(PortableEngine, open_engine, hardware=hardware)
    engine: Engine | _AnyModel
    if model is not None:
        path = locate(os.fspath(model), source, target)
        if path.is_dir():
            spelt = with_defaults(Manifest.read(path).tuned_pair, *spelt)
        engine = opened(path)
    else:
        assert target
        engine = opened(_default_folder(source, target)) if source else _AnyModel(target, opened)
    return Translator(engine, *spelt, cluster=cluster, processes=processes)


def open_llm(model: str, endpoint: str, hardware: Hardware, languages: Iterable[str] = ()) -> Engine:
    """Return the engine for `llm:NAME` on a server. It offers `languages` besides the usual ones."""
    from xindaya.engines.llm.chat import open_server

    return open_server(model, endpoint, list(languages), hardware.threads)


def locate(model: str, source: str | None, target: str | None) -> Path:
    """Return the folder of a named model, which is first fetched or converted if it must be."""
    if is_llm(model):
        raise UsageError(f"{model} runs on its own server, and has no files here. Name another model.")
    path = Path(model).expanduser()
    if store.is_model_folder(path):
        return path
    if is_gguf(path) and not path.is_dir() and (path.exists() or not store.is_installed(model)):
        return path
    if model == rules.NAME and not store.is_installed(model):
        return rules.BUILT_IN
    if not store.is_installed(model) and manage.moses_file(path):
        raise ModelError(f"{model} is a Moses system. Import it first: xindaya models import {model}")
    name = model if store.is_installed(model) else manage.stored_name(model)
    entry = catalogue.find_entry(model)
    # A folder of anything else, such as outputs, may well be named after the model that made them.
    is_foreign_model = (path / "config.json").exists() or (path / "model.bin").exists()
    if model and path.is_dir() and (is_foreign_model or not (entry or store.is_installed(name))):
        return manage.converted_copy(path, source, target)
    if not store.is_installed(name):
        if entry and entry.sources and source and target:
            require_pair(entry, source, target)
        manage.get_model(model, source=source, target=target)
    return store.folder_of(name)


def _default_folder(source: str, target: str) -> Path:
    model = choose_model(source, target, manage.get_model, or_rules=True)
    assert model.path
    return model.path


class _AnyModel:
    """Finds an engine for each source language that turns up."""

    def __init__(self, target: str, opened: Callable[[Path], Engine]) -> None:
        self._target, self._opened = target, opened
        self._engines: dict[str, Engine] = {}
        self._lock = threading.Lock()

    def likely_sources(self) -> Sequence[str]:
        models = list_models(target=self._target)
        return [model.sources[0] for model in models if len(model.sources) == 1]

    def engine_for(self, source: str) -> Engine:
        with self._lock:
            if source not in self._engines:
                self._engines[source] = self._opened(_default_folder(source, self._target))
            return self._engines[source]
