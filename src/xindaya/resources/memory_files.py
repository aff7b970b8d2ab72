"""Load a translation memory from any corpus, and cache the index of a large one until its files change.

A cached index is encrypted with a hash of those files' contents, so it cannot be read without them.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import parse_language
from xindaya.core.progress import log
from xindaya.corpus.corpus import Corpus, CorpusSource
from xindaya.corpus.direction import Annotated, ReadOptions
from xindaya.corpus.writing import tracked
from xindaya.formats.csv import without_formula_guard
from xindaya.formats.documents.catalogues.plain_pairs import without_markup
from xindaya.formats.mapped import Mapped, read_metadata, save_arrays
from xindaya.formats.review import Metadata
from xindaya.resources.memory import Memory
from xindaya.resources.memory_cache import indexes_folder, remove_index, remove_plain_indexes
from xindaya.resources.memory_index import MemoryIndex, build_index

# The version is part of a cached index's name, so one of another version is simply made again.
_INDEX_VERSION = 4
_FEWEST_KEPT = 2000
_ARRAYS = MemoryIndex._fields[1:]
# A review in TSV has guarded cells, also once it is saved as a workbook. The reader of CSV removes its own.
_TABLE = re.compile(r"(?i)\.(?:tsv|xlsx)\b")
_DOUBLED_APOSTROPHE = re.compile(r"(?<=[^\W\d_])''(?=[^\W\d_])")


def load_memory(
    corpus: CorpusSource, *, source: str | None = None, target: str | None = None, encoding: str | None = None
) -> Memory:
    """Load a memory from anything that `read_corpus` opens, in the direction from `source` to `target`."""
    source, target = (parse_language(language) if language else None for language in (source, target))

    def opened() -> Corpus:
        return Corpus(corpus, ReadOptions(source, target, encoding, is_memory=True))

    def indexed(secret: bytes) -> MemoryIndex:
        index = build_index(_pairs(tracked((found or opened()).annotated(), "Indexing the memory")), secret)
        if not len(index.lengths):
            log.warning("The memory holds no translated pairs.")
        return index

    _remove_orphans()
    # Merely opening a large workbook takes seconds.
    names = corpus if isinstance(corpus, list) else [corpus]
    found = None if (files := _regular(names)) else opened()
    files = _regular(found.files) if found else files
    if not files:
        return Memory(indexed(b""))
    path, secret = _path_and_secret(files, (source, target, encoding))
    if not (index := _kept_index(path, secret)):
        index = indexed(secret)
        _replace_index(index, path, files)
    return Memory(index)


def _pairs(annotated: Iterable[Annotated]) -> Iterator[tuple[str, str, Metadata | None]]:
    """Yield each pair as it is, and also as a catalogue shows it to the pipeline, if that differs."""
    name, is_table = None, False
    for source, target, own_name, _, metadata in annotated:
        if own_name != name:
            name, is_table = own_name, bool(_TABLE.search(own_name))
        if is_table:
            source, target = without_formula_guard(source), without_formula_guard(target)
        if metadata and metadata.checksum:
            metadata = metadata._replace(memory=name)
            # Beside an ICU message, the pipeline reads `It''s` as `It's`.
            if (plain := _DOUBLED_APOSTROPHE.sub("'", source)) != source:
                yield plain, target, metadata
        elif shown := without_markup(source, target):
            yield *shown, metadata
        yield source, target, metadata


def _regular(files: Sequence[object]) -> list[Path]:
    """Return the paths of all the files, or none if one is a pipe, a folder or a prefix."""
    paths = [Path(file) for file in files if isinstance(file, str | os.PathLike) and Path(file).is_file()]
    return paths if len(paths) == len(files) else []


def _path_and_secret(files: Sequence[Path], options: object) -> tuple[Path, bytes]:
    """Name an index by the paths of its files, and then by what they hold."""
    identity = ascii(([str(file.resolve()) for file in files], options)).encode()
    secret = hashlib.sha256(identity)
    for file in files:
        # With the identity before it, this is not the file's plain hash, which may be recorded elsewhere.
        with file.open("rb") as stream:
            secret.update(hashlib.file_digest(stream, lambda: hashlib.sha256(identity)).digest())
    name, contents = (hashlib.sha256(data).hexdigest()[:16] for data in (identity, secret.digest()))
    return indexes_folder() / f"{name}-{_INDEX_VERSION}-{contents}.index", secret.digest()


def _kept_index(path: Path, secret: bytes) -> MemoryIndex | None:
    with suppress(OSError, ValueError):
        mapped = Mapped(path)
        return MemoryIndex(secret, *(mapped.array(name, 1, np.uint8, np.int32, np.int64) for name in _ARRAYS))
    return None


def _replace_index(index: MemoryIndex, path: Path, files: Sequence[Path]) -> None:
    """Delete the indexes of what the same files held before, and save the new one if it is large."""
    with suppress(OSError):
        for outdated in path.parent.glob(f"{path.name.partition('-')[0]}-*"):
            remove_index(outdated)
    if len(index.lengths) < _FEWEST_KEPT:
        return
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        sources = json.dumps([str(file.resolve()) for file in files])
        save_arrays(path, {name: getattr(index, name) for name in _ARRAYS}, {"sources": sources})
    except (OSError, InputError) as error:
        log.warning("The memory's index cannot be kept, so it will be made again next time: %s", error)


def _remove_orphans() -> None:
    """Delete every index, of any version, that has lost one of its files."""
    remove_plain_indexes()
    with suppress(OSError, UsageError):
        for path in indexes_folder().glob("*.index"):
            try:
                is_orphan = not all(map(os.path.exists, json.loads(read_metadata(path)["sources"])))
            except (ValueError, KeyError, TypeError):
                is_orphan = True
            if is_orphan:
                remove_index(path)
