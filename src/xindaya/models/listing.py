"""List the installed models, those of the catalogue, and the built-in rules."""

from dataclasses import dataclass, replace
from pathlib import Path

from xindaya.core.languages import closest, parse_language
from xindaya.core.manifest import Manifest
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue, store


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """A model that is installed, in the catalogue, or both."""

    name: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    licence: str
    megabytes: int
    """The size on disk if the model is installed, and otherwise that of the download."""
    path: Path | None
    """The model's folder, or None if it is not installed."""
    tested: bool
    """Whether this project has run these weights."""
    by_name_only: bool


def list_models(*, source: str | None = None, target: str | None = None) -> list[ModelInfo]:
    """Return the installed models, the rest of the catalogue and the rules, in `load`'s order of choice."""
    ranks = {entry.name: rank for rank, entry in enumerate(catalogue.entries())}
    # A model that the user brought comes before the catalogue's: they brought it for a reason.
    models = sorted(map(_installed_info, store.installed()), key=lambda model: ranks.get(model.name, -1))
    installed = {model.name for model in models}
    models += [_catalogue_info(entry) for entry in catalogue.entries() if entry.name not in installed]
    models += [built_in_rules()] * (rules.NAME not in installed)
    if source:
        models = [model for model in models if closest(parse_language(source), model.sources)]
    if target:
        models = [model for model in models if closest(parse_language(target), model.targets)]
    return models


def built_in_rules() -> ModelInfo:
    """Describe the rules that come with Xindaya."""
    return replace(_installed_info(Manifest.read(rules.BUILT_IN)), path=rules.BUILT_IN, tested=True)


def installed_model(name: str) -> ModelInfo:
    """Describe the installed model of a name."""
    return _installed_info(store.read(name))


def _installed_info(manifest: Manifest) -> ModelInfo:
    entry = catalogue.find_entry(manifest.provenance.get("repository", ""))
    # A model with a `state` is the stored conversion of some folder.
    return ModelInfo(
        name=manifest.name,
        sources=manifest.sources,
        targets=manifest.targets,
        licence=manifest.licence,
        megabytes=round(sum(file.size for file in manifest.files.values()) / 1e6),
        path=store.folder_of(manifest.name),
        tested=bool(entry and entry.tested),
        by_name_only="-nc" in manifest.licence.lower() or "state" in manifest.provenance,
    )


def _catalogue_info(entry: catalogue.CatalogueEntry) -> ModelInfo:
    shared = ("name", "sources", "targets", "licence", "megabytes", "tested", "by_name_only")
    return ModelInfo(path=None, **{field: getattr(entry, field) for field in shared})
