"""Get, import and remove models."""

import difflib
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from xindaya.core.atomic import atomic_folder, remove_folder
from xindaya.core.errors import ModelError, UnreachableError, UsageError
from xindaya.core.home import home
from xindaya.core.languages import parse_language
from xindaya.core.progress import log
from xindaya.engines.neural.settings import Precision
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue, store
from xindaya.models.listing import ModelInfo, built_in_rules, installed_model
from xindaya.models.selection import choose_model

if TYPE_CHECKING:
    from xindaya.models.convert.families import Claims

_MOSES_FILE = "moses.ini"
_REPOSITORY = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


def get_model(
    model: str | None = None,
    *,
    name: str | None = None,
    source: str | None = None,
    target: str | None = None,
    prompt: str | None = None,
    precision: Precision = "int8",
) -> ModelInfo:
    """Install a model of the catalogue or of Hugging Face, unless it is installed already.

    With no model, the default for the pair is chosen.
    """
    if model is None:
        if not source or not target or name or prompt is not None or precision != "int8":
            raise UsageError(
                "Name a model, or give only `source=` and `target=` to get the default for a pair."
            )
        return choose_model(parse_language(source), parse_language(target), get_model)
    claims = _claims(source, target, prompt, precision)
    if model == rules.NAME and name is None:
        return built_in_rules()
    entry = catalogue.find_entry(model)
    if entry is None and not _REPOSITORY.fullmatch(model):
        if name is None and store.is_installed(model):
            return installed_model(model)
        raise unknown_model(model)
    if entry is not None:
        claims = replace(claims, licence=entry.licence)
        if prompt is None:
            claims = replace(claims, sources=entry.sources, targets=entry.targets)
    name = name or stored_name(model) + ("" if precision == "int8" else f"-{precision}")
    with store.locked(name):
        if not store.is_installed(name):
            with _blaming(model):
                repository, revision = (entry.repository, entry.revision) if entry else (model, None)
                _fetch(repository, revision, name, claims, precision)
    return installed_model(name)


def _fetch(repository: str, revision: str | None, name: str, claims: "Claims", precision: Precision) -> None:
    from xindaya.models.download import download

    originals = home() / "downloads" / name / repository.replace("/", "--")
    is_worth_resuming = False
    try:
        commit = download(repository, revision, originals)
        _install(originals, name, claims, precision, {"repository": repository, "revision": commit})
    except (UnreachableError, UsageError, KeyboardInterrupt):
        is_worth_resuming = True
        raise
    finally:
        if not is_worth_resuming:
            shutil.rmtree(originals.parent, ignore_errors=True)


def import_model(
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
    source: str | None = None,
    target: str | None = None,
    prompt: str | None = None,
    precision: Precision = "int8",
    overwrite: bool = False,
) -> ModelInfo:
    """Install a copy of a Xindaya, Transformers or CTranslate2 folder, or the system of a moses.ini."""
    origin = Path(folder).resolve()
    ini = moses_file(origin)
    if not origin.is_dir() and not ini:
        raise ModelError(f"{folder} is not a folder. Name the model's folder, or a {_MOSES_FILE}.")
    claims = replace(_claims(source, target, prompt, precision), overrule_files=True)
    name = name or _as_name((ini.parent if ini else origin).name)
    with store.locked(name):
        if store.is_installed(name) and not overwrite:
            raise ModelError(f"A model named {name} is installed. Give another `name=`, or `overwrite=True`.")
        if ini:
            from xindaya.engines.statistical.moses.importing import import_moses

            languages = (parse_language(language) if language else None for language in (source, target))
            log.info("Installing %s.", name)
            with atomic_folder(store.folder_of(name)) as partial:
                import_moses(ini, partial, name, *languages)
        else:
            with _blaming(folder):
                _install(origin, name, claims, precision, {"folder": origin.name})
    return installed_model(name)


def moses_file(path: Path) -> Path | None:
    """Return the Moses configuration that a path names, itself or as its folder, or None."""
    ini = path if ".ini" in path.name.lower() else path / _MOSES_FILE
    return ini if ini.is_file() else None


def converted_copy(folder: Path, source: str | None, target: str | None) -> Path:
    """Return the stored conversion of another tool's folder, which is made again if the original changes."""
    origin = folder.resolve()
    name = f"{_as_name(origin.name)}-{_digest(origin)}"
    files = filter(Path.is_file, sorted(origin.glob("*")))
    state = _digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    with store.locked(name):
        if not store.is_installed(name) or store.read(name).provenance.get("state") != state:
            with _blaming(folder):
                provenance = {"folder": origin.name, "state": state}
                _install(origin, name, _claims(source, target, None, "int8"), "int8", provenance)
    return store.folder_of(name)


def remove_model(model: str) -> None:
    """Delete an installed model, and any unfinished download of it."""
    stored = model if store.is_installed(model) else stored_name(model)
    leftovers = home() / "downloads" / stored
    if not store.is_installed(stored) and not (store.is_valid_name(stored) and leftovers.is_dir()):
        installed = ", ".join(store.installed_names()) or "none"
        raise ModelError(f"No model named {model} is installed. Installed: {installed}.")
    with store.locked(stored):
        remove_folder(store.folder_of(stored))
        shutil.rmtree(leftovers, ignore_errors=True)


def stored_name(model: str) -> str:
    """Return the name under which a catalogue name or a Hugging Face id is installed."""
    entry = catalogue.find_entry(model)
    return entry.name if entry else model.replace("/", "--")


def unknown_model(model: str) -> ModelError:
    """Return the error for a name that is no model, with the nearest names that are."""
    names = {rules.NAME, *store.installed_names(), *(entry.name for entry in catalogue.entries())}
    nearest = " or ".join(difflib.get_close_matches(model[:200], sorted(names), n=2))
    return ModelError(
        f"{model} is not a folder, an installed model, a catalogue name or a Hugging Face id (owner/name). "
        + (f"Did you mean {nearest}?" if nearest else "`xindaya models list` shows the names.")
    )


def _claims(source: str | None, target: str | None, prompt: str | None, precision: str) -> "Claims":
    from xindaya.models.convert.families import Claims

    if precision not in get_args(Precision):
        raise UsageError(f"The precision must be int8 or float32, not {precision!r}.")
    sources, targets = ([parse_language(language)] if language else [] for language in (source, target))
    return Claims(sources=sources, targets=targets, prompt=prompt)


def _install(
    origin: Path, name: str, claims: "Claims", precision: Precision, provenance: dict[str, str]
) -> None:
    from xindaya.models.convert.folder import build_folder

    log.info("Installing %s.", name)
    with atomic_folder(store.folder_of(name)) as partial:
        build_folder(origin, partial, name, claims, precision, provenance)


@contextmanager
def _blaming(model: object) -> Iterator[None]:
    """Put the model's name before the message of any ModelError in the block."""
    try:
        yield
    except ModelError as error:
        raise type(error)(f"{model}: {error}") from error


def _as_name(text: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", text).lstrip(".+-")[:60].rstrip(".") or "model"


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:8]
