"""The pretrained models that Xindaya knows by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Final, Literal

from xindaya.core.manifest import FileRecord

Role = Literal["fast", "best"]
"""A name that stands for the first of several models that suits the pair and the machine."""
FAST: Final = "fast"
BEST: Final = "best"
ROLES: tuple[Role, ...] = (BEST, FAST)


@dataclass(frozen=True, kw_only=True)
class GGUFEntry:
    """The file of a GGUF model, and what must be known of it before it is fetched."""

    file: str
    size: int
    sha256: str
    family: str
    memory_megabytes: int

    @property
    def record(self) -> FileRecord:
        """The file's pinned size and hash."""
        return FileRecord(self.size, self.sha256)


@dataclass(frozen=True, kw_only=True)
class CatalogueEntry:
    """One pretrained model of catalogue.toml."""

    name: str
    repository: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    megabytes: int
    licence: str
    revision: str | None = None
    modelscope: str | None = None
    gguf: GGUFEntry | None = None
    tested: bool = False
    by_name_only: bool = False

    @property
    def role(self) -> Role | None:
        """The name for which it is a candidate, if any."""
        return None if self.by_name_only else BEST if self.gguf else FAST


@cache
def entries() -> tuple[CatalogueEntry, ...]:
    """Return the catalogue, with the better models first."""
    text = resources.files(__package__).joinpath("catalogue.toml").read_text("utf-8")
    tables = tomllib.loads(text)["model"]
    for table in tables:
        both = table.pop("languages", "")
        table.update({side: tuple(table.get(side, both).split()) for side in ("sources", "targets")})
        if "gguf" in table:
            table["gguf"] = GGUFEntry(**table["gguf"])
    return tuple(CatalogueEntry(**table) for table in tables)


def find_entry(name_or_repository: str) -> CatalogueEntry | None:
    """Return the entry with a name or a Hugging Face id, in any case, or None."""
    wanted = name_or_repository.lower()
    return next((entry for entry in entries() if wanted in (entry.name, entry.repository.lower())), None)
