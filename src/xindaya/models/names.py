"""Read what a user calls a model: a role, a catalogue name, or a Hugging Face id with a quantisation."""

import difflib
import re
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import ModelError
from xindaya.core.manifest import Manifest
from xindaya.engines.llm.gguf.header import is_gguf
from xindaya.engines.rules import folders as rules
from xindaya.models import catalogue, gguf, store
from xindaya.models.catalogue import BEST, FAST, ROLES, CatalogueEntry, Role
from xindaya.models.quantisations import quantisation_of
from xindaya.models.selection import candidates, is_eligible

_REPOSITORY = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_AFTER_COLON = re.compile(r"\w[\w.+-]{0,95}(?<!\.)", re.ASCII)


class Published(NamedTuple):
    """A model on a hub."""

    repository: str
    quantisation: str | None
    """What follows a colon, as for llama.cpp: a quantisation or a file's name."""
    entry: CatalogueEntry | None

    @property
    def name(self) -> str:
        """The name under which it is installed."""
        name = self.entry.name if self.entry else self.repository.replace("/", "--")
        return f"{name}-{self.quantisation.upper().removesuffix('.GGUF')}" if self.quantisation else name


def published(model: str) -> Published | None:
    """Return the model that a catalogue name or a Hugging Face id stands for, or None if it is neither."""
    name, colon, quantisation = model.partition(":")
    entry = catalogue.find_entry(name)
    if not (entry or _REPOSITORY.fullmatch(name)) or (colon and not _AFTER_COLON.fullmatch(quantisation)):
        return None
    own = (quantisation_of(entry.gguf.file), entry.gguf.file.upper()) if entry and entry.gguf else ()
    is_default = quantisation.upper() in ("", "LATEST", *own)
    return Published(entry.repository if entry else name, None if is_default else quantisation, entry)


def role_named(model: str) -> Role | None:
    """Return `fast` or `best` if that is the name, unless the user has installed a model of their own so."""
    role = next((role for role in ROLES if role == model.lower()), None)
    return None if role and store.is_installed(model) else role


def installed_as(role: Role) -> list[str]:
    """Return the names of the installed candidates for `fast` or `best`, the usable ones first."""
    models = sorted(candidates(role), key=is_eligible, reverse=True)
    return [model.name for model in models if model.path]


def stored_name(model: str) -> str:
    """Return the name under which a model is, or would be, installed. `fast` has none if it is several."""
    if role := role_named(model):
        names = installed_as(role)
        return names[0] if names and (role == BEST or len(names) == 1) else model
    found = published(model)
    return found.name if found else model


def local_model(model: str) -> Path | None:
    """Return the folder or the GGUF file that a name stands for, or None if it stands for a stored model."""
    path = Path(model).expanduser()
    if store.is_model_folder(path):
        return path
    if not (model and path.exists()):
        is_hubs_file = ":" in model and published(model)
        return path if is_gguf(path) and not (store.is_installed(model) or is_hubs_file) else None
    if is_gguf(path) or (path / "config.json").exists() or (path / "model.bin").exists():
        return path
    # Anything else, such as a folder of outputs, may well be named after the model that made it.
    is_known = model == rules.NAME or role_named(model) or catalogue.find_entry(model)
    return None if is_known or store.is_installed(model) or store.is_installed(stored_name(model)) else path


def names_gguf(model: str) -> bool:
    """Return whether a name is known to stand for a GGUF model, without fetching or loading anything."""
    if path := local_model(model):
        if store.is_model_folder(path):
            return Manifest.read(path).kind == gguf.KIND
        return is_gguf(path)
    if store.is_installed(name := model if store.is_installed(model) else stored_name(model)):
        return store.read(name).kind == gguf.KIND
    if found := published(model):
        return bool(found.quantisation) or "gguf" in found.repository.lower()
    return role_named(model) == BEST


def unknown_model(model: str) -> ModelError:
    """Return the error for a name that is no model, with the nearest names that are."""
    names = {FAST, BEST, rules.NAME, *store.installed_names(), *(entry.name for entry in catalogue.entries())}
    nearest = " or ".join(difflib.get_close_matches(model[:200].lower(), sorted(names), n=2))
    return ModelError(
        f"{model} is not a folder, a GGUF file, an installed model, a catalogue name or a Hugging Face id "
        "(owner/name). "
        + (f"Did you mean {nearest}?" if nearest else "`xindaya models list` shows the names.")
    )
