"""Read a project's `xindaya.toml`, and list the files that it names."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SETTINGS_FILE, LOCK_FILE, STORE_FOLDER = "xindaya.toml", "xindaya.lock", ".xindaya"


class FilePair(NamedTuple):
    """A source and its target in one language. The paths are within the project, with forward slashes."""

    source: str
    target: str
    """It is the source itself for a file that holds every language."""
    language: str
    """The target language, as `targets` spells it."""
    format: str | None
    """It is None for a file that is only copied, such as a picture among the pages."""


@dataclass(frozen=True)
class Project:
    """A folder with a `xindaya.toml`. Its paths have been checked, and none leads out of the folder."""

    folder: Path
    source: str
    targets: tuple[str, ...]
    models: Mapping[str, str]
    """The model of each target that has one, as `load` takes it from any current folder."""
    glossaries: tuple[Path, ...]
    memories: tuple[Path, ...]
    pairs: tuple[FilePair, ...]
    """They are sorted by source, and then as `targets` is."""
