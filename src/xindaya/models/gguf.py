"""GGUF models: one that is used where it lies, and one that a model folder holds under its own name."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.core.languages import closest
from xindaya.core.manifest import FileRecord, Manifest
from xindaya.core.progress import track
from xindaya.engines.llm.gguf import memory
from xindaya.engines.llm.gguf.header import Header, read_header
from xindaya.engines.llm.gguf.parsing import parse
from xindaya.engines.neural.settings import Hardware, loading
from xindaya.models.catalogue import CatalogueEntry

KIND = "gguf"
GENERAL_FAMILIES = ("chat", "base")
"""The families of models that were not made for translation."""
_SUFFIX = re.compile(r"(?<=.)(?:-\d{5}-of-\d{5})?\.gguf\Z", re.IGNORECASE)
_BYTES_AT_ONCE = 1 << 20


def name_of(file: Path) -> str:
    """Return the name of the model in a file, which is the file's own without its suffix or part number."""
    return _SUFFIX.sub("", file.name)


def open_file(file: Path, hardware: Hardware) -> Engine:
    """Return the engine for a file that has no manifest. Its header tells its family and languages."""
    from xindaya.engines.llm.gguf.backend import open_gguf

    refuse_runtime(file.name, hardware)
    return open_gguf(file, name=name_of(file), threads=hardware.threads, device=hardware.device)


def open_stored(folder: Path, manifest: Manifest, hardware: Hardware) -> Engine:
    """Return the engine for a model folder of this kind."""
    from xindaya.engines.llm.gguf.backend import open_gguf

    refuse_runtime(manifest.name, hardware)
    with loading(folder):
        file, family = manifest.settings["file"], str(manifest.settings["family"])
        if file not in manifest.files:
            raise ValueError(f"{file!r} is not among its files")
    return open_gguf(
        folder / file,
        name=manifest.name,
        family=family,
        sources=manifest.sources,
        targets=manifest.targets,
        threads=hardware.threads,
        device=hardware.device,
    )


def checked_header(file: Path) -> Header:
    """Return a file's header, or raise a ModelError if the file is bad or too large for the memory."""
    from xindaya.engines.llm.gguf.backend import CONTEXT_TOKENS

    header = read_header(file)
    memory.require_memory(file, header, CONTEXT_TOKENS)
    return header


def manifest_for(
    header: Header,
    name: str,
    files: Mapping[str, FileRecord],
    entry: CatalogueEntry | None = None,
    repository: str = "",
) -> Manifest:
    """Describe a model by its entry in the catalogue, or else by its header and its names."""
    from xindaya.engines.llm.families import detect_family

    first = header.files[0]
    if entry and entry.gguf:
        family, languages, licence = entry.gguf.family, entry.sources, entry.licence
        provenance = {"repository": entry.repository, "revision": entry.revision or ""}
    else:
        found = detect_family((first.name, *header.names, repository), header.chat_template is not None)
        stated = parse(first).metadata.get("general.license")
        family, languages = found.name, tuple(found.languages)
        licence = stated if isinstance(stated, str) and stated.isprintable() and stated else "unknown"
        provenance = {"file": first.name}
    return Manifest(
        name=name,
        kind=KIND,
        sources=languages,
        targets=languages,
        licence=licence,
        settings={"file": first.name, "family": family},
        provenance=provenance,
        files=files,
    )


def with_languages(known: Sequence[str], named: Iterable[str]) -> tuple[str, ...]:
    """Return a family's languages, with those that the user has named and it lacks."""
    return tuple(dict.fromkeys([*known, *(tag for tag in named if not closest(tag, known))]))


def records_of(files: Sequence[Path], copy_into: Path | None = None) -> dict[str, FileRecord]:
    """Return the record of each file, by name, and copy it in the same pass if a folder is given."""
    records = {}
    task = f"{'Copying' if copy_into else 'Reading'} {files[0].name}"
    with track(task, sum(file.stat().st_size for file in files), "B") as advance:
        for file in files:
            digest = hashlib.sha256()
            with (
                file.open("rb") as stream,
                (copy_into / file.name).open("wb") if copy_into else nullcontext() as copy,
            ):
                while block := stream.read(_BYTES_AT_ONCE):
                    digest.update(block)
                    if copy:
                        copy.write(block)
                    advance(len(block))
                records[file.name] = FileRecord(stream.tell(), digest.hexdigest())
    return records


def too_large(name: str, needed: int) -> str:
    """Return the sentence that says that a model needs more bytes of memory than there are."""
    return (
        f"{name} is too large for the memory: it needs about {needed / 1e9:,.1f} GB, and there are "
        f"{memory.total_memory() / 1e9:,.1f} GB."
    )


def refuse_runtime(name: str, hardware: Hardware) -> None:
    """Raise a UsageError if a runtime was chosen for a GGUF model."""
    if hardware.runtime != "auto":
        raise UsageError(f"{name} is a GGUF model, which only llama.cpp runs. Leave out `runtime=`.")


def refuse_conversion(name: str, prompt: str | None, precision: str) -> None:
    """Raise a UsageError if an option of conversion was given for a GGUF model, which is used as it is."""
    if precision != "int8":
        raise UsageError(
            f"{name} is a GGUF model, whose file fixes its precision. Leave out `precision=`, and choose a "
            "file, or a quantisation after the id, as in owner/name:Q8_0."
        )
    if prompt is not None:
        raise UsageError(f"{name} is a GGUF model, which has its family's prompts. Leave out `prompt=`.")
