"""Run the self-check of a model that is on this machine, and store its verdict."""

import os
from pathlib import Path

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import ModelError, UsageError
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.engines.llm.remote.names import is_llm
from xindaya.engines.neural.settings import Device, Hardware
from xindaya.engines.rules import folders as rules
from xindaya.models import gguf, names, store
from xindaya.models.listing import list_models
from xindaya.models.loading import locate
from xindaya.models.opening import kind_of
from xindaya.models.self_check import ModelCheck, is_pretrained, run_self_check
from xindaya.models.verdicts import with_verdict


def check_model(
    model: str | os.PathLike[str], *, device: Device = "auto", threads: int | None = None
) -> ModelCheck:
    """Have an installed model, a folder or a GGUF file translate the built-in sentences, and score them.

    An installed model keeps the verdict, and is not the default while it has failed. Nothing is fetched, and
    nothing outside the store is changed.
    """
    hardware, path = Hardware(device=device, threads=threads), _place(os.fspath(model))
    if not path.is_dir():
        header = gguf.checked_header(path)
        manifest = gguf.manifest_for(header, gguf.name_of(path), gguf.records_of(header.files))
        return run_self_check(path.parent, manifest, hardware)
    if not store.holds(path):
        manifest = Manifest.read(path)
        manifest.check(path)
        return run_self_check(path, manifest, hardware)
    with store.locked(path.name):
        return _check_installed(path, hardware)


def models_to_check(model: str | None) -> list[tuple[str, bool]]:
    """Return each model that a name stands for, and whether it is a rule set, which has a check of its own.

    No name stands for the installed models that are pretrained or rules, and the built-in rules.
    """
    if model is None:
        listed = (one for one in list_models() if one.path)
        return [
            (one.name, one.kind == rules.KIND)
            for one in listed
            if one.kind == rules.KIND or _is_judged(store.read(one.name))
        ]
    role = None if names.local_model(model) else names.role_named(model)
    return [
        (name, kind_of(_place(name)) == rules.KIND) for name in (role and names.installed_as(role)) or [model]
    ]


def _is_judged(manifest: Manifest) -> bool:
    # One with a `state` is only the stored conversion of a folder, which is never the default.
    return is_pretrained(manifest) and "state" not in manifest.provenance


def _place(model: str) -> Path:
    if is_llm(model):
        raise UsageError(f"{model} runs on its own server. To score it, use `xindaya evaluate`.")
    if names.local_model(model) or model == rules.NAME or store.is_installed(model):
        return locate(model, None, None)
    if store.is_installed(name := names.stored_name(model)):
        return store.folder_of(name)
    if (role := names.role_named(model)) and (several := names.installed_as(role)):
        raise UsageError(f"{model} stands for {' and '.join(several)}. Name one.")
    if role or names.published(model):
        raise ModelError(f"{model} is not installed. `xindaya models get {model}` installs and checks it.")
    raise names.unknown_model(model)


def _check_installed(folder: Path, hardware: Hardware) -> ModelCheck:
    stored = manifest = store.read(folder.name)
    manifest.check(folder)
    if manifest.kind != gguf.KIND and is_pretrained(manifest):
        from xindaya.models.convert.source_tokens import settle_source_tokens

        manifest = settle_source_tokens(folder, manifest)
    check = run_self_check(folder, manifest, hardware)
    manifest = with_verdict(manifest, check.passed, check.report)
    # A changed manifest is another model to a run that would resume, so it is written only if it must be.
    if manifest.to_bytes() != stored.to_bytes():
        with atomic_file(folder / MANIFEST_FILE) as stream:
            stream.write(manifest.to_bytes())
    return check
