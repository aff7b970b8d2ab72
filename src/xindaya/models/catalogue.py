"""The pretrained models that Xindaya knows by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources

from xindaya.core.pairs import served_pair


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
    tested: bool = False
    by_name_only: bool = False


@cache
def entries() -> tuple[CatalogueEntry, ...]:
    """Return the catalogue, with the better models first."""
    text = resources.files(__package__).joinpath("catalogue.toml").read_text("utf-8")
    tables = tomllib.loads(text)["model"]
    for table in tables:
        both = table.pop("languages", "")
        table.update({side: tuple(table.get(side, both).split()) for side in ("sources", "targets")})
    return tuple(CatalogueEntry(**table) for table in tables)


def find_entry(name_or_repository: str) -> CatalogueEntry | None:
    """Return the entry with a name or a Hugging Face id, in any case, or None."""
    wanted = name_or_repository.lower()
    return next((entry for entry in entries() if wanted in (entry.name, entry.repository.lower())), None)


def candidates(source: str, target: str) -> list[CatalogueEntry]:
    """Return the entries that may be chosen for a language pair, best first."""
    return [entry for entry in entries() if not entry.by_name_only and served_pair(entry, source, target)]
