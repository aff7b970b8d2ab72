"""A rule-based model's folder: a manifest beside text files that its user edits."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

from xindaya.core.errors import ModelError
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.engines.rules.notation.files import pairs_in

KIND = NAME = "rules"
BUILT_IN = Path(__file__).with_name("data")
_NOTATION = 1


def with_languages(manifest: Manifest, folder: Path) -> Manifest:
    """Check a folder's notation, and return its manifest with the languages of its present grammars."""
    if manifest.settings.get("notation") != _NOTATION:
        raise ModelError(f"{folder} is in a notation that this Xindaya cannot read. Upgrade Xindaya.")
    if not (pairs := pairs_in(folder)):
        raise ModelError(f"{folder} has no grammar, such as zh-en.grammar.txt. Add one, or export it again.")
    sources, targets = (tuple(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    return replace(manifest, sources=sources, targets=targets)


def copy_rules(origin: Path, output: Path, name: str) -> None:
    """Copy a folder of rules.

    The manifest records no sizes or hashes, since the files are there to be edited.
    """
    manifest = replace(with_languages(Manifest.read(origin), origin), name=name, files={})
    for path in origin.iterdir():
        if path.suffix.lower() == ".txt":
            shutil.copyfile(path, output / path.name)
    text = json.dumps(asdict(manifest), ensure_ascii=False, indent=1)
    (output / MANIFEST_FILE).write_bytes(f"{text}\n".encode())
