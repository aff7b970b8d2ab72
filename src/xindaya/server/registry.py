"""The model registry. Its models are fixed as the server starts, and a request can only pick among them."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path

import langcodes

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.core.languages import base, closest, describe
from xindaya.core.manifest import Manifest
from xindaya.core.pairs import HasLanguages, served_pair, show_pairs
from xindaya.core.types import Segment, Translation
from xindaya.engines.llm.names import check_endpoint, is_llm
from xindaya.engines.neural.settings import Hardware
from xindaya.engines.rules import folders as rules
from xindaya.engines.statistical.model import settings as statistical
from xindaya.models.engine_spec import PortableEngine
from xindaya.models.listing import list_models
from xindaya.models.loading import locate, open_engine, open_llm
from xindaya.pipeline.job import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.server.batching import BatchedEngine, DynamicBatcher
from xindaya.server.scheduling import RequestContext
from xindaya.server.workers import WarmWorkers
from xindaya.text.detection import detect_source

_LLM = "llm"
_Pair = tuple[str, str]


class ServedModel:
    """A model that the server offers. It is opened at its first use."""

    def __init__(
        self, model: HasLanguages, family: str, opener: Callable[[], Engine], processes: int = 1
    ) -> None:
        self.name, self.family = model.name, family
        self.sources, self.targets = _with_traditional(model.sources), _with_traditional(model.targets)
        self._opener, self._processes, self._lock = opener, processes, threading.Lock()
        self._batcher: DynamicBatcher | None = None

    def engine(self, context: RequestContext) -> Engine:
        """Return the engine for one request, which shares batches with those of the others."""
        return BatchedEngine(self._open(), context)

    def translate(
        self, texts: Sequence[Segment], pair: _Pair, options: TranslateOptions, context: RequestContext
    ) -> Sequence[Translation]:
        """Translate a request's segments.

        Around an engine that holds the GIL, the pipeline is a third of the work, so short requests are
        batched whole, and go whole to a worker. Glossaries and memories stay in this process, so a request
        that has one sends only its calls to the engine.
        """
        batcher = self._open()
        has_resources = options.get("glossary") is not None or options.get("memory") is not None
        if context.is_long or has_resources or not batcher.info.holds_gil:
            return _translate(self.engine(context), pair, options, texts)
        work = partial(_translate, batcher.engine, pair, options)
        return batcher.run(work, texts, (pair, options), context)

    def close(self) -> None:
        """End the model's worker processes."""
        if self._batcher and self._batcher.workers:
            self._batcher.workers.close()

    def _open(self) -> DynamicBatcher:
        with self._lock:
            if self._batcher is None:
                engine, workers = self._opener(), None
                if isinstance(engine, PortableEngine) and engine.info.holds_gil and self._processes > 1:
                    workers = WarmWorkers(self._processes, engine.is_unchanged)
                self._batcher = DynamicBatcher(engine, workers)
        return self._batcher


def _translate(
    engine: Engine, pair: _Pair, options: TranslateOptions, texts: Sequence[Segment]
) -> list[Translation]:
    return list(Translator(engine, *pair).translate_many(texts, **options))


def _with_traditional(tags: Sequence[str]) -> list[str]:
    """Add both scripts of Chinese if either is there, since the pipeline converts between them."""
    return list(dict.fromkeys([*tags, *(["zh", "zh-Hant"] if closest("zh", tags) else [])]))


class ModelRegistry(list[ServedModel]):
    """The served models, in order of preference: the first that has a language pair is its default."""

    def named(self, name: str | None) -> "ModelRegistry":
        """Return only the model of that name, or all of them if no name is given."""
        chosen = ModelRegistry(model for model in self if not name or model.name == name)
        if not chosen:
            names = ", ".join(model.name for model in self)
            raise UsageError(f"This server offers no model {name!r}. It has {names}.")
        return chosen

    def taking_style(self) -> "ModelRegistry":
        """Return only the large language models, which can be told how to write."""
        if not (chosen := ModelRegistry(model for model in self if model.family == _LLM)):
            raise UsageError("Only a large language model takes a style. Leave it out, or name such a model.")
        return chosen

    def find(self, source: str, target: str) -> ServedModel | None:
        """Return the default model for a language pair, or None."""
        return next((model for model in self if _serves(model, source, target)), None)

    def detect(self, text: str, target: str | None = None) -> str | None:
        """Return the language of a text. Doubt favours those that can be translated, and then the target."""
        return detect_source([text], self.sources(target), [target] if target else self.targets())

    def for_pair(self, source: str, target: str) -> ServedModel:
        """Return the default model for a language pair, or raise an error that lists the pairs."""
        if found := self.find(source, target):
            return found
        raise UsageError(f"{describe(source)} to {describe(target)} is not supported. {self._shown()}")

    def check_target(self, target: str) -> None:
        """Refuse a target language that no model writes."""
        if not closest(target, self.targets()):
            raise UsageError(f"{describe(target)} is not supported as a target. {self._shown()}")

    def sources(self, target: str | None = None) -> list[str]:
        """Return the languages that can be translated into `target`, or into any language."""
        return _others((one.sources for one in self if not target or closest(target, one.targets)), target)

    def targets(self, source: str | None = None) -> list[str]:
        """Return the languages that `source`, or any language, can be translated into."""
        return _others((one.targets for one in self if not source or closest(source, one.sources)), source)

    def languages(self) -> list[str]:
        """Return every language that some model reads or writes."""
        return list(dict.fromkeys([*self.sources(), *self.targets()]))

    def close(self) -> None:
        """End the worker processes of every model."""
        for model in self:
            model.close()

    def _shown(self) -> str:
        return "; ".join(f"{model.name} translates {show_pairs(model)}" for model in self) + "."


def language_name(tag: str, shown_in: str = "en") -> str:
    """Return a language's name in the language `shown_in`. Plain `zh` is called Simplified Chinese."""
    return langcodes.get("zh-Hans" if tag.lower() == "zh" else tag).display_name(shown_in)


def _others(lists: Iterable[list[str]], language: str | None) -> list[str]:
    return list(dict.fromkeys(tag for tags in lists for tag in tags if base(tag) != base(language or "")))


@lru_cache(maxsize=1024)
def _serves(model: ServedModel, source: str, target: str) -> bool:
    return base(source) != base(target) and served_pair(model, source, target) is not None


def open_registry(
    models: Sequence[str | os.PathLike[str]], hardware: Hardware, endpoint: str | None = None
) -> ModelRegistry:
    """Return the named models, opened at once so that a fault shows, or else all that are installed."""
    check_endpoint(models, endpoint)
    registry = ModelRegistry()
    for model in dict.fromkeys(one if is_llm(one) else locate(os.fspath(one), None, None) for one in models):
        served = _llm(model, endpoint or "", hardware) if isinstance(model, str) else _local(model, hardware)
        if any(other.name == served.name for other in registry):
            served.name += f"-{len(registry) + 1}"
        registry.append(served)
    return registry or ModelRegistry(
        _local(one.path, hardware, one) for one in list_models() if one.path and not one.by_name_only
    )


def _llm(name: str, endpoint: str, hardware: Hardware) -> ServedModel:
    engine = open_llm(name, endpoint, hardware)
    return ServedModel(engine.info, _LLM, lambda: engine)


def _local(folder: Path, hardware: Hardware, listed: HasLanguages | None = None) -> ServedModel:
    """Serve a model folder. It is opened at once, unless a listing gives its name and its languages."""
    opener = cache(partial(PortableEngine, open_engine, folder, hardware))
    model, kind = listed or opener().info, Manifest.read(folder).kind
    family = kind if kind in (rules.KIND, statistical.KIND) else "neural"
    return ServedModel(model, family, opener, hardware.workers)
