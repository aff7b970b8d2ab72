"""The manifest, `xindaya.json`, which says what a model folder holds and where it came from."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from xindaya.core.errors import ModelError, check_version
from xindaya.core.languages import find_code
from xindaya.core.verification import sha256_of, verified_checksum, verify

MANIFEST_FILE = "xindaya.json"
FORMAT_VERSION = 1
REINSTALL_HINT = "Copy or train it again; or remove it with `xindaya models remove`, then get or import it."


@dataclass(frozen=True)
class FileRecord:
    """The size and SHA-256 hash of a file."""

    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> FileRecord:
        """Read a file through, and return its record."""
        return cls(path.stat().st_size, sha256_of(path).hex())

    def describes(self, path: Path, *, afresh: bool = False) -> bool:
        """Return whether a file has this size and hash. A verified one is read again only if `afresh`."""
        if path.stat().st_size != self.size:
            return False
        return (not afresh and verified_checksum(path) == self.sha256) or verify(path, self.sha256, _sha256)


def _sha256(blocks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """The description of a model: its kind of engine, languages, licence, settings and files."""

    format_version: int = FORMAT_VERSION
    name: str
    kind: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    licence: str
    settings: Mapping[str, Any]
    """The engine's own settings, which it checks itself."""
    provenance: Mapping[str, str]
    files: Mapping[str, FileRecord] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        """Read and check the manifest of a folder. A missing or damaged one raises a ModelError."""
        path = folder / MANIFEST_FILE
        try:
            stored = json.loads(path.read_bytes())
            check_version(path, stored["format_version"], FORMAT_VERSION)
            files = {name: FileRecord(**record) for name, record in stored["files"].items()}
            typed = {key: tuple(map(str, stored[key])) for key in ("sources", "targets")}
            tables = {key: dict(stored[key]) for key in ("settings", "provenance")}
            manifest = cls(**{**stored, **typed, **tables, "files": files})
            texts = (manifest.name, manifest.kind, manifest.licence, *manifest.provenance.values())
            if not all(isinstance(text, str) for text in texts):
                raise ValueError("a name is not text")
            if not all(tags and all(map(find_code, tags)) for tags in typed.values()):
                raise ValueError("its languages are not valid")
            if not all(type(record.size) is int and 0 <= record.size < 2**63 for record in files.values()):
                raise ValueError("a file's size is not valid")
            for name in files:
                if Path(name).name != name:
                    raise ValueError(f"{name!r} is outside the folder")
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ModelError(f"{path} is missing or damaged ({error}). {REINSTALL_HINT}") from error
        return manifest

    @property
    def tuned_pair(self) -> tuple[str, str] | None:
        """The source and target that the model was fine-tuned on, if it was."""
        source, _, target = self.provenance.get("languages", "").partition(" ")
        return (source, target) if source in self.sources and target in self.targets else None

    def write(self, folder: Path) -> None:
        """Write the manifest into a folder, with a record of each file that is there now."""
        paths = sorted(path for path in folder.iterdir() if path.name != MANIFEST_FILE)
        complete = replace(self, files={path.name: FileRecord.of(path) for path in paths})
        (folder / MANIFEST_FILE).write_bytes(complete.to_bytes())

    def to_bytes(self) -> bytes:
        """Return the content of the manifest's file."""
        return f"{json.dumps(asdict(self), ensure_ascii=False, indent=1)}\n".encode()

    def check(self, folder: Path, *, hashes: bool = False) -> None:
        """Refuse a folder whose files are not those recorded.

        Without `hashes`, a large file is read through only at its first use and after it has changed.
        """
        for name, record in self.files.items():
            path = folder / name
            if not path.is_file():
                raise ModelError(f"{path} is missing. {REINSTALL_HINT}")
            if not record.describes(path, afresh=hashes):
                raise ModelError(f"{path} was cut short or changed after it was made. {REINSTALL_HINT}")
