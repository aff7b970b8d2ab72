"""List the installed models, those of the catalogue, and the built-in rules."""

from dataclasses import dataclass, replace
from pathlib import Path

from xindaya.core.languages import closest, parse_language
from xindaya.core.manifest import Manifest
from xindaya.engines.neural import settings as neural
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue, embedder, gguf, store
from xindaya.models.catalogue import Role
from xindaya.models.verdicts import FAILED, Verdict, verdict_of

EMBEDDER = "embedder"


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
    kind: str = neural.KIND
    role: Role | None = None
    """The name, `fast` or `best`, for which the model is a candidate."""
    self_check: Verdict | None = None
    """None if the model is not installed, or was not judged."""
    tuned_pair: tuple[str, str] | None = None


def list_models(*, source: str | None = None, target: str | None = None) -> list[ModelInfo]:
    """Return the installed models in `load`'s order, then the rest of the catalogue and the rules."""
    models = [_installed_info(manifest) for manifest in sorted(store.installed(), key=_rank)]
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


def installed_embedder() -> ModelInfo:
    """Describe the embedder, which must be installed. It translates nothing, so it is in no list."""
    folder = embedder.folder()
    return ModelInfo(
        name=EMBEDDER,
        sources=(),
        targets=(),
        licence="Apache-2.0",
        megabytes=round(sum(file.stat().st_size for file in folder.iterdir()) / 1e6),
        path=folder,
        tested=True,
        by_name_only=True,
        kind=EMBEDDER,
    )


def _rank(manifest: Manifest) -> tuple[int, ...]:
    """Put what the user brought before the catalogue's models: they brought it for a reason.

    A GGUF model claims dozens of pairs, so it follows the imports that were made for a few. A general one
    that was fetched by its id may only have been tried, so it follows the catalogue's too.
    """
    names = [entry.name for entry in catalogue.entries()]
    if manifest.name in names:
        return 1, names.index(manifest.name)
    if manifest.kind != gguf.KIND or len(manifest.sources) == len(manifest.targets) == 1:
        return 0, 0
    if manifest.settings.get("family") not in gguf.GENERAL_FAMILIES:
        return 0, 1
    return (2, 0) if "repository" in manifest.provenance else (0, 2)


def _installed_info(manifest: Manifest) -> ModelInfo:
    origin = catalogue.find_entry(manifest.provenance.get("repository", ""))
    namesake = next((entry for entry in catalogue.entries() if entry.name == manifest.name), None)
    verdict = verdict_of(manifest)
    by_name_only = (
        "-nc" in manifest.licence.lower()
        # A model with a `state` is the stored conversion of some folder.
        or "state" in manifest.provenance
        or verdict == FAILED
        or bool(namesake and namesake.gguf and namesake.by_name_only)
    )
    return ModelInfo(
        name=manifest.name,
        sources=manifest.sources,
        targets=manifest.targets,
        licence=manifest.licence,
        megabytes=round(sum(file.size for file in manifest.files.values()) / 1e6),
        path=store.folder_of(manifest.name),
        tested=bool(origin and origin.tested),
        by_name_only=by_name_only,
        kind=manifest.kind,
        role=namesake.role if namesake else None,
        self_check=verdict,
        tuned_pair=manifest.tuned_pair,
    )


def _catalogue_info(entry: catalogue.CatalogueEntry) -> ModelInfo:
    shared = ("name", "sources", "targets", "licence", "megabytes", "tested", "by_name_only", "role")
    kind = gguf.KIND if entry.gguf else neural.KIND
    return ModelInfo(path=None, kind=kind, **{field: getattr(entry, field) for field in shared})
