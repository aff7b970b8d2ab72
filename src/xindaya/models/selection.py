"""Find what `fast`, `best` and no name at all stand for on this machine. Nothing is fetched or logged."""

from collections.abc import Iterable

from xindaya.core.languages import base, closest
from xindaya.core.pairs import served_pair
from xindaya.engines.llm.gguf import memory
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue
from xindaya.models.catalogue import Role
from xindaya.models.listing import ModelInfo, list_models


def default_among(models: Iterable[ModelInfo], source: str, target: str) -> ModelInfo | None:
    """Return the model for a pair where none is named, among installed ones in `list_models`'s order."""

    def is_last_resort(model: ModelInfo) -> tuple[bool, bool]:
        is_tuned_on_another = model.tuned_pair not in (None, served_pair(model, source, target))
        return model.path == rules.BUILT_IN, is_tuned_on_another

    usable = (model for model in models if model.path and is_eligible(model))
    return min((one for one in usable if serves(one, source, target)), key=is_last_resort, default=None)


def candidates(role: Role, source: str | None = None, target: str | None = None) -> list[ModelInfo]:
    """Return the models that `fast` or `best` may stand for: the installed ones, then the better first."""
    return [model for model in list_models() if model.role == role and serves(model, source, target)]


def preferred(role: Role, source: str | None = None, target: str | None = None) -> ModelInfo | None:
    """Return the model that `fast` or `best` stands for, or would fetch, or None if no candidate suits."""
    return next(filter(is_eligible, candidates(role, source, target)), None)


def fast_pairs(source: str | None, target: str | None) -> list[tuple[str, str]]:
    """Return the pairs that `fast` is for. A missing language is English, or beside English, Chinese."""

    def partner(language: str) -> str:
        return "zh" if base(language) == "en" else "en"

    if source:
        return [(source, target or partner(source))]
    return [(partner(target), target)] if target else [("zh", "en"), ("en", "zh")]


def is_eligible(model: ModelInfo) -> bool:
    """Return whether a model may be chosen for the user."""
    return not model.by_name_only and fits_memory(model.name)


def memory_needed(name: str) -> int | None:
    """Return the bytes of memory that a GGUF model of the catalogue is thought to need. Others have None."""
    entry = catalogue.find_entry(name)
    return entry.gguf.memory_megabytes * 10**6 if entry and entry.gguf else None


def fits_memory(name: str) -> bool:
    """Return whether the machine has the memory for a model, as far as the catalogue tells."""
    needed = memory_needed(name)
    return needed is None or needed <= memory.total_memory()


def serves(model: ModelInfo, source: str | None, target: str | None) -> bool:
    """Return whether a model translates a pair, of which either language may be unknown."""
    if source and target:
        return served_pair(model, source, target) is not None
    sides = ((source, model.sources), (target, model.targets))
    return all(closest(language, offered) for language, offered in sides if language)
