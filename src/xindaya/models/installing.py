"""Put a model in the store, from a hub, a folder or a GGUF file. The caller holds the model's lock.

Each is checked before it appears there, so an install that is stopped leaves no unchecked default.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from xindaya.core.atomic import atomic_folder, partial_folder, remove_folder
from xindaya.core.errors import ModelError, UnreachableError, UsageError
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.core.progress import log
from xindaya.engines.llm.gguf.header import Header
from xindaya.engines.neural.settings import Precision
from xindaya.models import gguf, quantisations, selection, store
from xindaya.models.catalogue import CatalogueEntry
from xindaya.models.names import Published
from xindaya.models.self_check import is_pretrained, judged_on_install

if TYPE_CHECKING:
    from xindaya.models.convert.families import Claims
    from xindaya.models.download import Listing

_CARD = "README.md"


class _CannotRunError(ModelError):
    """A GGUF file is whole, but llama.cpp cannot run it here. The download is kept for another try."""


def install_published(model: Published, name: str, claims: "Claims", precision: Precision) -> None:
    """Download a model and install it."""
    from xindaya.models.download import download, list_files

    entry, repository = model.entry, model.repository
    revision = entry.revision if entry else None
    with _download_folder(name, repository) as folder:
        if entry and entry.gguf and not model.quantisation:
            _install_pinned(entry, folder, name)
            return
        if model.quantisation or not entry:
            listing = list_files(repository, revision)
            revision = listing.commit or revision
            if model.quantisation or quantisations.has_only_gguf(listing.files):
                gguf.refuse_conversion(name, claims.prompt, precision)
                _install_listed(model, listing, folder, name, [*claims.sources, *claims.targets])
                return
        provenance = {"repository": repository, "revision": download(repository, revision, folder)}
        install_folder(folder, name, claims, precision, provenance)


def install_folder(
    origin: Path, name: str, claims: "Claims", precision: Precision, provenance: Mapping[str, str]
) -> None:
    """Install a copy of a folder, converted if need be."""
    from xindaya.models.convert.folder import build_folder
    from xindaya.models.convert.source_tokens import settle_source_tokens

    log.info("Installing %s.", name)
    with atomic_folder(store.folder_of(name)) as partial:
        build_folder(origin, partial, name, claims, precision, provenance)
        # One with a `state` is converted for a user who has named the folder, and is never the default.
        if is_pretrained(manifest := Manifest.read(partial)) and "state" not in provenance:
            if store.is_model_folder(origin):
                manifest = settle_source_tokens(partial, manifest)
            (partial / MANIFEST_FILE).write_bytes(judged_on_install(partial, manifest).to_bytes())


def install_gguf_copy(
    header: Header, name: str, entry: CatalogueEntry | None, sources: Sequence[str], targets: Sequence[str]
) -> None:
    """Install a copy of a GGUF model, for the languages given or else for all of its own."""
    from xindaya.models.download import require_space

    require_space(store.folder_of(name), header.size)
    log.info("Installing %s.", name)
    with atomic_folder(store.folder_of(name)) as partial:
        manifest = gguf.manifest_for(header, name, gguf.records_of(header.files, copy_into=partial), entry)
        manifest = replace(
            manifest, sources=tuple(sources) or manifest.sources, targets=tuple(targets) or manifest.targets
        )
        # The original is run, so that any message names the user's own file.
        manifest = judged_on_install(header.files[0].parent, manifest)
        (partial / MANIFEST_FILE).write_bytes(manifest.to_bytes())


@contextmanager
def _download_folder(name: str, repository: str) -> Iterator[Path]:
    """Give the folder for a download, and delete it afterwards unless another try could use it."""
    from xindaya.models.download import cause_of

    folder = store.downloads_of(name) / repository.replace("/", "--")
    try:
        yield folder
    except (UnreachableError, _CannotRunError):
        raise
    except ModelError as error:
        # A hub that refuses what it has begun to send may be only a filter of this network.
        if not (cause_of(error) and any(folder.rglob("*.part"))):
            shutil.rmtree(folder.parent, ignore_errors=True)
        raise
    shutil.rmtree(folder.parent, ignore_errors=True)


def _install_pinned(entry: CatalogueEntry, folder: Path, name: str) -> None:
    from xindaya.models.download import download

    assert entry.gguf
    if not selection.fits_memory(entry.name):
        needed = entry.gguf.memory_megabytes * 10**6
        raise ModelError(f"{gguf.too_large('It', needed)} Choose a smaller model.")
    pinned = {entry.gguf.file: entry.gguf.record}
    download(entry.repository, entry.revision, folder, pinned=pinned, modelscope=entry.modelscope)
    header = gguf.checked_header(folder / entry.gguf.file)
    _move_in(header, gguf.manifest_for(header, name, pinned, entry))


def _install_listed(
    model: Published, listing: "Listing", folder: Path, name: str, languages: Sequence[str]
) -> None:
    """Install one quantisation of a repository. It is offered for `languages` besides its family's."""
    from xindaya.models.convert.families import card_values
    from xindaya.models.download import download

    sizes = {file: remote.size or 0 for file, remote in listing.files.items()}
    files = quantisations.choose_files(sizes, model.quantisation)
    log.info("Taking %s (%d MB).", files[0], round(sum(sizes[file] for file in files) / 1e6))
    commit = download(model.repository, listing.commit or None, folder, [*files, _CARD])
    header = gguf.checked_header(folder / files[0])
    manifest = gguf.manifest_for(header, name, gguf.records_of(header.files), model.entry, model.repository)
    offered = gguf.with_languages(manifest.sources, languages)
    licence = ", ".join(card_values(folder, "license")) or manifest.licence
    provenance = {"repository": model.repository, "revision": commit}
    _move_in(
        header, replace(manifest, sources=offered, targets=offered, licence=licence, provenance=provenance)
    )


def _move_in(header: Header, manifest: Manifest) -> None:
    """Check a downloaded GGUF model where it lies, and then move it, so that it is never held twice."""
    origin, final = header.files[0].parent, store.folder_of(manifest.name)
    log.info("Installing %s.", manifest.name)
    try:
        manifest = judged_on_install(origin, manifest)
    except UsageError:
        raise
    except ModelError as error:
        kept = f"The download is kept; `xindaya models remove {manifest.name}` deletes it."
        raise _CannotRunError(f"{error} {kept}") from error
    with partial_folder(final) as partial:
        try:
            (partial / MANIFEST_FILE).write_bytes(manifest.to_bytes())
            for file in manifest.files:
                shutil.move(origin / file, partial / file)
            remove_folder(final, replacement=partial)
        finally:
            # If that was stopped, the download goes back, for the next try.
            for file in manifest.files:
                if (partial / file).exists() and not (origin / file).exists():
                    shutil.move(partial / file, origin / file)
