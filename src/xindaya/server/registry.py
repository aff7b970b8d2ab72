"""The models that the server offers, among which a request can only pick."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

import langcodes

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.core.languages import base, closest, describe
from xindaya.core.pairs import HasLanguages, served_pair, show_pairs
from xindaya.core.types import Segment, Translation
from xindaya.models.engine_spec import PortableEngine
from xindaya.pipeline.job import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.server.batching import BatchedEngine, DynamicBatcher
from xindaya.server.scheduling import RequestContext
from xindaya.server.workers import WarmWorkers
from xindaya.text.detection import detect_source

LLM = "llm"
"""The family of the language models, on a server or in a GGUF file. Only they take a style."""
_Pair = tuple[str, str]


class ServedModel:
    """A model that the server offers. It is opened at its first use."""

    def __init__(
        self, model: HasLanguages, family: str, opener: Callable[[], Engine], processes: int = 1
    ) -> None:
        self.name, self.family = model.name, family
        self.sources, self.targets = _with_traditional(model.sources), _with_traditional(model.targets)
        is_for_one_pair = len(model.sources) == len(model.targets) == 1
        self.own_pair = (model.sources[0], model.targets[0]) if is_for_one_pair else None
        """The only pair that it has, or the one that it was fine-tuned on."""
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
        """End the model's worker processes, and let its engine go once no request is using it."""
        batcher, self._batcher = self._batcher, None
        if batcher and batcher.workers:
            batcher.workers.close()

    def _open(self) -> DynamicBatcher:
        with self._lock:
            if (batcher := self._batcher) is None:
                engine, workers = self._opener(), None
                if isinstance(engine, PortableEngine) and engine.info.holds_gil and self._processes > 1:
                    workers = WarmWorkers(self._processes, engine.is_unchanged)
                batcher = self._batcher = DynamicBatcher(engine, workers)
        return batcher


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
        if not name:
            return self
        if not (chosen := ModelRegistry(model for model in self if model.name == name)):
            names = ", ".join(model.name for model in self)
            raise UsageError(f"This server offers no model {name!r}. It has {names}.")
        return chosen

    def eligible(self) -> list[ServedModel]:
        """Return the models that may be chosen for a request that names none."""
        return self

    def taking_style(self) -> "ModelRegistry":
        """Return only the large language models, which can be told how to write."""
        if not (chosen := ModelRegistry(model for model in self.eligible() if model.family == LLM)):
            raise UsageError("Only a large language model takes a style. Leave it out, or name such a model.")
        return chosen

    def find(self, source: str, target: str) -> ServedModel | None:
        """Return the default model for a language pair, or None."""
        return next((model for model in self if _serves(model, source, target)), None)

    def defaults(self) -> dict[_Pair, ServedModel]:
        """Return the default models of Chinese and English, and of each pair that a model was made for."""
        pairs = [("zh", "en"), ("en", "zh"), *filter(None, (model.own_pair for model in self))]
        return {pair: model for pair in pairs if (model := self.find(*pair))}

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
        models = (one for one in self.eligible() if not target or closest(target, one.targets))
        return _others((one.sources for one in models), target)

    def targets(self, source: str | None = None) -> list[str]:
        """Return the languages that `source`, or any language, can be translated into."""
        models = (one for one in self.eligible() if not source or closest(source, one.sources))
        return _others((one.targets for one in models), source)

    def languages(self) -> list[str]:
        """Return every language that some model reads or writes."""
        return list(dict.fromkeys([*self.sources(), *self.targets()]))

    def refresh(self) -> None:
        """Take up any models that were installed or removed. Those that were named stay as they are."""

    def close(self) -> None:
        """End the worker processes of every model."""
        for model in self:
            model.close()

    def _shown(self) -> str:
        return "; ".join(f"{model.name} translates {show_pairs(model)}" for model in self.eligible()) + "."


def language_name(tag: str, shown_in: str = "en") -> str:
    """Return a language's name in the language `shown_in`. Plain `zh` is called Simplified Chinese."""
    return langcodes.get("zh-Hans" if tag.lower() == "zh" else tag).display_name(shown_in)


def _others(lists: Iterable[list[str]], language: str | None) -> list[str]:
    return list(dict.fromkeys(tag for tags in lists for tag in tags if base(tag) != base(language or "")))


@lru_cache(maxsize=1024)
def _serves(model: ServedModel, source: str, target: str) -> bool:
    return base(source) != base(target) and served_pair(model, source, target) is not None
