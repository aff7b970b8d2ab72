"""Load a Translator, given a model's name or only a language pair."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from xindaya.core.engine import NO_STYLE, Engine
from xindaya.core.errors import ModelError, UsageError
from xindaya.core.languages import parse_language
from xindaya.core.manifest import Manifest
from xindaya.core.pairs import complete_pair, require_pair, with_defaults
from xindaya.engines.llm.gguf.header import is_gguf, read_header
from xindaya.engines.llm.remote.names import check_endpoint, is_llm
from xindaya.engines.neural.settings import Device, Hardware, Runtime
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue, gguf, manage, names, store
from xindaya.models.catalogue import FAST, Role
from xindaya.models.defaults import default_model, model_for_role
from xindaya.models.embedder import installed_token_vectors
from xindaya.models.engine_spec import PortableEngine
from xindaya.models.listing import ModelInfo, list_models
from xindaya.models.opening import open_engine
from xindaya.pipeline.job import EngineFinder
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

    The model is `best`, `fast`, a folder, a GGUF file, an installed model, a catalogue name, a Hugging Face
    id, `rules`, or `llm:NAME` on the server at `endpoint`.

    With no model, an installed one that has the pair is used, or else `fast` is fetched, or else the rules.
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
    if model is not None and target is None and _role(os.fspath(model)):
        raise UsageError(f"Say which language {model} is to translate into, with `target=`.")
    if cluster is not None:
        from xindaya.compute.cluster import check_cluster

        # The cluster is checked before a model is loaded, or even fetched.
        check_cluster(cluster, Path.cwd())
    name = None if model is None else os.fspath(model)
    engine, path = find_engine(name, source, target, hardware, engine_opener(hardware))
    if path and path.is_dir():
        spelt = with_defaults(Manifest.read(path).tuned_pair, *spelt)
    return Translator(engine, *spelt, cluster=cluster, processes=processes)


def engine_opener(hardware: Hardware) -> Callable[[Path], Engine]:
    """Return the function that opens a model's folder or file on this hardware."""
    return partial(PortableEngine, open_engine, hardware=hardware)


def find_engine(
    name: str | None,
    source: str | None,
    target: str | None,
    hardware: Hardware,
    opened: Callable[[Path], Engine],
) -> tuple[Engine | EngineFinder, Path | None]:
    """Return the engine of a model on this computer, and its path unless the languages chose it."""
    if name is None or _role(name) == FAST:
        assert target
        finder = _AnyModel(target, opened, is_fast=name is not None)
        return finder.engine_for(source) if source else finder, None
    if hardware.runtime != "auto" and names.names_gguf(name):
        gguf.refuse_runtime(name, hardware)
    _require_languages(name, source, target)
    path = locate(name, source, target)
    return opened(path), path


def open_llm(model: str, endpoint: str, hardware: Hardware, languages: Iterable[str] = ()) -> Engine:
    """Return the engine for `llm:NAME` on a server. It offers `languages` besides the usual ones."""
    from xindaya.engines.llm.remote.chat import open_server

    engine = open_server(model, endpoint, list(languages), hardware.threads)
    engine.info = replace(engine.info, token_vectors=installed_token_vectors())  # type: ignore[misc]
    return engine


def check_style(models: Iterable[str | os.PathLike[str] | None], style: str | None) -> None:
    """Raise a UsageError for a style that none of the models can take. Nothing is fetched or loaded."""

    def may_take_style(model: str | None) -> bool:
        if model is None:
            return any(one.path and one.kind == gguf.KIND for one in list_models())
        found = names.published(model)
        is_unknown = found and not found.entry and not store.is_installed(found.name)
        return is_llm(model) or bool(is_unknown) or names.names_gguf(model)

    if style and not any(may_take_style(None if one is None else os.fspath(one)) for one in models):
        raise UsageError(NO_STYLE)


def locate(model: str, source: str | None, target: str | None) -> Path:
    """Return the folder or the GGUF file of a named model, which is first fetched or converted if need be."""
    if is_llm(model):
        raise UsageError(f"{model} runs on its own server, and has no files here. Name another model.")
    path = names.local_model(model)
    if path and store.is_model_folder(path):
        return path
    if not store.is_installed(model) and manage.moses_file(Path(model).expanduser()):
        raise ModelError(f"{model} is a Moses system. Import it first: xindaya models import {model}")
    if path and path.is_file():
        # This says what else the file is, such as a web page that was saved in a model's place.
        return path if is_gguf(path) else read_header(path).files[0]
    if path:
        return manage.gguf_file(path) or manage.converted_copy(path, source, target)
    if store.is_installed(model):
        return store.folder_of(model)
    if model == rules.NAME:
        return rules.BUILT_IN
    role = names.role_named(model)
    if role == FAST and not (source and target):
        raise UsageError("fast is a different model for each pair. Give `source=` and `target=`.")
    if not role and store.is_installed(name := names.stored_name(model)):
        return store.folder_of(name)
    if not role and not names.published(model):
        raise names.unknown_model(model)
    if (entry := catalogue.find_entry(model)) and entry.sources and source and target:
        require_pair(entry, source, target)
    return _folder(manage.get_model(model, source=source, target=target))


def locate_all(model: str) -> list[Path]:
    """Return what `locate` does where no pair is known. `fast` is then Chinese and English, both ways."""
    if _role(model) == FAST:
        return [_folder(one) for one in manage.get_role(FAST, None, None)]
    return [locate(model, None, None)]


def _role(model: str) -> Role | None:
    return None if names.local_model(model) else names.role_named(model)


def _require_languages(model: str, source: str | None, target: str | None) -> None:
    """Refuse a missing or unknown target before a model of the catalogue is downloaded."""
    entry = catalogue.find_entry(model)
    if entry and entry.sources and not names.local_model(model) and not store.is_installed(entry.name):
        complete_pair(entry, source, target)


def _folder(model: ModelInfo) -> Path:
    assert model.path
    return model.path


class _AnyModel:
    """Finds the default engine, or the one that `fast` stands for, for each source language that turns up."""

    def __init__(self, target: str, opened: Callable[[Path], Engine], *, is_fast: bool) -> None:
        self._target, self._is_fast = target, is_fast
        # Several sources may share one large model.
        self._opened = cache(opened)
        self._engines: dict[str, Engine] = {}
        self._lock = threading.Lock()

    def likely_sources(self) -> Sequence[str]:
        models = list_models(target=self._target)
        return [model.sources[0] for model in models if len(model.sources) == 1]

    def engine_for(self, source: str) -> Engine:
        with self._lock:
            if source not in self._engines:
                if self._is_fast:
                    model = model_for_role(FAST, source, self._target, manage.get_model)
                else:
                    model = default_model(source, self._target, manage.get_model)
                self._engines[source] = self._opened(_folder(model))
            return self._engines[source]
