"""The models that the server offers. They are fixed as it starts, and a request can only pick among them."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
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
from xindaya.engines.statistical import settings as statistical
from xindaya.models.listing import list_models
from xindaya.models.loading import locate, open_engine, open_llm
from xindaya.pipeline.run import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.server.merging import MergedEngine, Merger
from xindaya.server.work import Ticket
from xindaya.text.detection import detect_source

_LLM = "llm"
_MOSTLY_PYTHON = (rules.KIND, statistical.KIND)
"""Threads would only take turns at these, so whole requests are merged. They read no neighbouring text."""


class Offer:
    def __init__(self, model: HasLanguages, family: str, opener: Callable[[], Engine]) -> None:
        self.name, self.family = model.name, family
        self.sources, self.targets = _with_traditional(model.sources), _with_traditional(model.targets)
        self._opener, self._lock = opener, threading.Lock()
        self._merger: Merger | None = None

    def engine(self, ticket: Ticket) -> Engine:
        return MergedEngine(self._open(), ticket)

    def translate(
        self, segments: Sequence[Segment], source: str, target: str, options: TranslateOptions, ticket: Ticket
    ) -> Sequence[Translation]:
        if ticket.is_long or self.family not in _MOSTLY_PYTHON:
            return list(Translator(self.engine(ticket), source, target).translate_many(segments, **options))
        merger = self._open()

        def work(merged: Sequence[Segment]) -> list[Translation]:
            return list(Translator(merger.engine, source, target).translate_many(merged, **options))

        # Comparing two large glossaries by their terms would hold up every request.
        resources = {name: id(options.get(name)) for name in ("glossary", "memory")}
        return merger.run(work, segments, (source, target, {**options, **resources}), ticket)

    def _open(self) -> Merger:
        with self._lock:
            self._merger = self._merger or Merger(self._opener())
        return self._merger


def _with_traditional(tags: Sequence[str]) -> list[str]:
    """The pipeline converts between the two scripts of Chinese."""
    return list(dict.fromkeys([*tags, *(["zh", "zh-Hant"] if closest("zh", tags) else [])]))


class Offers(list[Offer]):
    """The first that has a pair is its default."""

    def named(self, name: str | None) -> "Offers":
        """All of them for no name."""
        chosen = Offers(offer for offer in self if name in (None, offer.name))
        if not chosen:
            names = ", ".join(offer.name for offer in self)
            raise UsageError(f"This server offers no model {name!r}. It has {names}.")
        return chosen

    def taking_style(self) -> "Offers":
        if not (chosen := Offers(offer for offer in self if offer.family == _LLM)):
            raise UsageError("Only a large language model takes a style. Leave it out, or name such a model.")
        return chosen

    def find(self, source: str, target: str) -> Offer | None:
        return next((offer for offer in self if _serves(offer, source, target)), None)

    def detect(self, text: str, target: str | None = None) -> str | None:
        """Return the language of a text. Doubt favours those that can be translated, and then the target."""
        return detect_source([text], self.sources(target), [target] if target else self.targets())

    def for_pair(self, source: str, target: str) -> Offer:
        if found := self.find(source, target):
            return found
        raise UsageError(f"{describe(source)} to {describe(target)} is not supported. {self._shown()}")

    def check_target(self, target: str) -> None:
        if not closest(target, self.targets()):
            raise UsageError(f"{describe(target)} is not supported as a target. {self._shown()}")

    def sources(self, target: str | None = None) -> list[str]:
        return _others((one.sources for one in self if not target or closest(target, one.targets)), target)

    def targets(self, source: str | None = None) -> list[str]:
        return _others((one.targets for one in self if not source or closest(source, one.sources)), source)

    def languages(self) -> list[str]:
        return list(dict.fromkeys([*self.sources(), *self.targets()]))

    def _shown(self) -> str:
        return "; ".join(f"{offer.name} translates {show_pairs(offer)}" for offer in self) + "."


def language_name(tag: str, shown_in: str = "en") -> str:
    return langcodes.get("zh-Hans" if tag.lower() == "zh" else tag).display_name(shown_in)


def _others(lists: Iterable[list[str]], language: str | None) -> list[str]:
    return list(dict.fromkeys(tag for tags in lists for tag in tags if base(tag) != base(language or "")))


@lru_cache(maxsize=1024)
def _serves(offer: Offer, source: str, target: str) -> bool:
    return base(source) != base(target) and served_pair(offer, source, target) is not None


def open_offers(
    models: Sequence[str | os.PathLike[str]], hardware: Hardware, endpoint: str | None = None
) -> Offers:
    """Models that are named are opened now, so that a fault shows at once. Others open at their first use."""
    check_endpoint(models, endpoint)
    offers = Offers()
    for model in dict.fromkeys(one if is_llm(one) else locate(os.fspath(one), None, None) for one in models):
        offers.append(_opened(model, hardware, endpoint or ""))
        if any(offer.name == offers[-1].name for offer in offers[:-1]):
            offers[-1].name += f"-{len(offers)}"
    return offers or Offers(
        Offer(model, _family(model.path), partial(open_engine, model.path, hardware))
        for model in list_models()
        if model.path and not model.by_name_only
    )


def _opened(model: Path | str, hardware: Hardware, endpoint: str) -> Offer:
    if isinstance(model, Path):
        engine, family = open_engine(model, hardware), _family(model)
    else:
        engine, family = open_llm(model, endpoint, hardware), _LLM
    return Offer(engine.info, family, lambda: engine)


def _family(folder: Path) -> str:
    kind = Manifest.read(folder).kind
    return kind if kind in (rules.KIND, statistical.KIND) else "neural"
