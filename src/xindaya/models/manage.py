"""Get, import and remove models."""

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
from xindaya.core.errors import ModelError, UsageError
from xindaya.core.languages import parse_language
from xindaya.core.progress import log
from xindaya.engines.llm.gguf.header import is_gguf
from xindaya.engines.neural.settings import Precision
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue, embedder, gguf, installing, quantisations, store
from xindaya.models.catalogue import FAST, Role
from xindaya.models.defaults import default_model, model_for_role
from xindaya.models.listing import EMBEDDER, ModelInfo, built_in_rules, installed_embedder, installed_model
from xindaya.models.names import local_model, published, role_named, stored_name, unknown_model
from xindaya.models.selection import fast_pairs

if TYPE_CHECKING:
    from xindaya.models.convert.families import Claims

_MOSES_FILE = "moses.ini"
# Raise this when folders convert differently, so that their stored conversions are made again.
_CONVERSION = 2


def get_model(
    model: str | None = None,
    *,
    name: str | None = None,
    source: str | None = None,
    target: str | None = None,
    prompt: str | None = None,
    precision: Precision = "int8",
) -> ModelInfo:
    """Install `best`, `fast`, or a model of the catalogue or of Hugging Face, unless it is installed already.

    With no model, the default for the pair is chosen. With no pair, `fast` is installed for Chinese and
    English both ways, and the one into English is returned. A new model is given its self-check.
    """
    has_options = bool(name) or prompt is not None or precision != "int8"
    source, target = (parse_language(language) if language else None for language in (source, target))
    if model is None:
        if not source or not target or has_options:
            raise UsageError(
                "Name a model, such as best or fast, or give only `source=` and `target=` to get the default "
                "for a pair."
            )
        return default_model(source, target, get_model, is_fetch_asked_for=True)
    if role := role_named(model):
        if has_options:
            raise UsageError(
                f"{model} stands for several models, so it takes no `name=`, `prompt=` or `precision=`. "
                "Name one from `xindaya models list`."
            )
        return get_role(role, source, target)[0]
    if (path := local_model(model)) and path.is_file():
        raise UsageError(f"{model} is a file on this machine. Install it with `xindaya models import`.")
    if not (found := published(model)):
        return _unpublished(model, name)
    claims = _claims(source, target, prompt, precision)
    if entry := found.entry:
        claims = replace(claims, licence=entry.licence)
        if prompt is None:
            claims = replace(claims, sources=entry.sources, targets=entry.targets)
    if found.quantisation or (entry and entry.gguf):
        gguf.refuse_conversion(model, prompt, precision)
    name = name or found.name + ("" if precision == "int8" else f"-{precision}")
    if not store.is_installed(name):
        with store.locked(name), _blaming(model):
            if not store.is_installed(name):
                installing.install_published(found, name, claims, precision)
    return installed_model(name)


def get_role(role: Role, source: str | None, target: str | None) -> list[ModelInfo]:
    """Return the models that `fast` or `best` stands for, fetched if need be. `fast` may have two."""
    pairs = fast_pairs(source, target) if role == FAST else [(source, target)]
    return [model_for_role(role, *pair, get_model) for pair in pairs]


def _unpublished(model: str, name: str | None) -> ModelInfo:
    """Return a model that is neither in the catalogue nor named by its Hugging Face id."""
    if name is None and store.is_installed(model):
        return installed_model(model)
    if name is None and model == rules.NAME:
        return built_in_rules()
    if name is None and model == EMBEDDER:
        embedder.load_embedder()
        return installed_embedder()
    raise unknown_model(model)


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
    """Install a copy of a GGUF file, a Xindaya, Transformers or CTranslate2 folder, or a moses.ini's system.

    A pretrained model is given its self-check.
    """
    claims = replace(_claims(source, target, prompt, precision), overrule_files=True)
    if file := gguf_file(Path(folder).expanduser()):
        gguf.refuse_conversion(file.name, prompt, precision)
        return _import_gguf(file, name, claims, overwrite)
    origin = Path(folder).expanduser().resolve()
    ini = moses_file(origin)
    if not origin.is_dir() and not ini:
        raise ModelError(
            f"{folder} is not a folder. Name the model's folder, a GGUF file or a {_MOSES_FILE}."
        )
    name = name or _as_name((ini.parent if ini else origin).name)
    with _reserved(name, overwrite):
        if ini:
            from xindaya.engines.statistical.moses.importing import import_moses

            languages = (parse_language(language) if language else None for language in (source, target))
            log.info("Installing %s.", name)
            with atomic_folder(store.folder_of(name)) as partial:
                import_moses(ini, partial, name, *languages)
        else:
            with _blaming(folder):
                installing.install_folder(origin, name, claims, precision, {"folder": origin.name})
    return installed_model(name)


def _import_gguf(file: Path, name: str | None, claims: "Claims", overwrite: bool) -> ModelInfo:
    """Install a GGUF file. One that the catalogue has takes its name there, so that `best` finds it."""
    header = gguf.checked_header(file)
    entry = next((one for one in catalogue.entries() if one.gguf and one.gguf.record.describes(file)), None)
    name = name or (entry.name if entry else _as_name(gguf.name_of(file)))
    with _reserved(name, overwrite):
        installing.install_gguf_copy(header, name, entry, claims.sources, claims.targets)
    return installed_model(name)


@contextmanager
def _reserved(name: str, overwrite: bool) -> Iterator[None]:
    with store.locked(name):
        if store.is_installed(name) and not overwrite:
            raise ModelError(f"A model named {name} is installed. Give another `name=`, or `overwrite=True`.")
        yield


def gguf_file(path: Path) -> Path | None:
    """Return the GGUF file that a path names, itself or as a folder that holds no other model, or None."""
    if not path.is_dir():
        return path if is_gguf(path) else None
    sizes = {file.name: file.stat().st_size for file in path.iterdir() if file.is_file()}
    if not quantisations.has_only_gguf(sizes):
        return None
    with _blaming(path):
        file = path / quantisations.choose_files(sizes)[0]
    log.info("Taking %s.", file)
    return file


def moses_file(path: Path) -> Path | None:
    """Return the Moses configuration that a path names, itself or as its folder, or None."""
    ini = path if ".ini" in path.name.lower() else path / _MOSES_FILE
    return ini if ini.is_file() else None


def converted_copy(folder: Path, source: str | None, target: str | None) -> Path:
    """Return the stored conversion of another tool's folder, which is made again if the original changes."""
    origin = folder.resolve()
    name = f"{_as_name(origin.name)}-{_digest(origin)}"
    files = filter(Path.is_file, sorted(origin.glob("*")))
    state = _digest(
        [_CONVERSION, *((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files)]
    )
    with store.locked(name):
        if not store.is_installed(name) or store.read(name).provenance.get("state") != state:
            with _blaming(folder):
                claims, provenance = (
                    _claims(source, target, None, "int8"),
                    {"folder": origin.name, "state": state},
                )
                installing.install_folder(origin, name, claims, "int8", provenance)
    return store.folder_of(name)


def remove_model(model: str) -> None:
    """Delete an installed model, and any unfinished download of it."""
    if model == EMBEDDER and not store.is_installed(model) and embedder.folder().is_dir():
        with store.locked(embedder.NAME):
            remove_folder(embedder.folder())
        return
    stored = model if store.is_installed(model) else stored_name(model)
    unfinished = [stored]
    if role := role_named(model):
        unfinished = [entry.name for entry in catalogue.entries() if entry.role == role]
    unfinished = [
        name for name in unfinished if store.is_valid_name(name) and store.downloads_of(name).is_dir()
    ]
    if not store.is_installed(stored) and not unfinished:
        installed = ", ".join(store.installed_names()) or "none"
        raise ModelError(f"No model named {model} is installed. Installed: {installed}.")
    if store.is_installed(stored):
        with store.locked(stored):
            remove_folder(store.folder_of(stored))
    for name in unfinished:
        with store.locked(name):
            shutil.rmtree(store.downloads_of(name), ignore_errors=True)


def _claims(source: str | None, target: str | None, prompt: str | None, precision: str) -> "Claims":
    from xindaya.models.convert.families import Claims

    if precision not in get_args(Precision):
        raise UsageError(f"The precision must be int8 or float32, not {precision!r}.")
    sources, targets = ([parse_language(language)] if language else [] for language in (source, target))
    return Claims(sources=sources, targets=targets, prompt=prompt)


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
