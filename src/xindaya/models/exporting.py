"""Export a model as a folder of the user's own, and check the rules that were edited there."""

import os
from pathlib import Path

from xindaya.core.errors import InputError, ModelError, UsageError
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.engines.rules import folders as rules
from xindaya.formats.outputs import open_output_folder
from xindaya.models import store
from xindaya.models.names import stored_name


def export_model(model: str, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Copy the built-in rules or an installed model into a folder, which must be new or empty.

    With `overwrite`, it may hold an earlier copy, but no file that a person has added.
    """
    from xindaya.models.convert.folder import copy_own_folder

    origin, output = _stored(model), Path(folder).expanduser().resolve()
    if output == origin.resolve():
        raise InputError(f"{folder} is where {model} is stored. Name a new folder.")
    own = {MANIFEST_FILE, *(path.name for path in origin.iterdir())}
    try:
        with open_output_folder(Path(folder).expanduser(), "a model", own, overwrite=overwrite) as partial:
            copy_own_folder(origin, partial, output.name if origin == rules.BUILT_IN else origin.name)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Choose another place.") from error
    return output


def check_rules(model: str | os.PathLike[str] = rules.NAME) -> list[str]:
    """Return the file, line and fault of each rule that conflicts, can never fire or fails its example."""
    from xindaya.engines.rules.checking import problems_in

    path = Path(model).expanduser()
    folder = path if store.is_model_folder(path) else _stored(os.fspath(model))
    manifest = Manifest.read(folder)
    if manifest.kind != rules.KIND:
        raise UsageError(f"{model} is no rule-based model. Name a folder from `xindaya models export rules`.")
    rules.with_languages(manifest, folder)
    return list(problems_in(folder))


def _stored(model: str) -> Path:
    for name in (model, stored_name(model)):
        if store.is_installed(name):
            return store.folder_of(name)
    if model == rules.NAME:
        return rules.BUILT_IN
    names = ", ".join([*store.installed_names(), rules.NAME])
    raise ModelError(f"{model} is neither an installed model nor a model's folder. Installed: {names}.")
