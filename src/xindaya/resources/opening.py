"""Turn what a caller gives as `glossary` or `memory` into the object itself."""

import os
from collections.abc import Mapping
from pathlib import Path

from xindaya.corpus.parallel import FilePath
from xindaya.resources.glossary import Glossary
from xindaya.resources.memory import Memory

Terms = Mapping[str, str | None] | FilePath | list[FilePath]
PastTranslations = Memory | FilePath | tuple[FilePath, FilePath] | list[FilePath | tuple[FilePath, FilePath]]


def open_glossary(given: Terms | None, source: str | None, target: str) -> Glossary | None:
    """Return the glossary of a mapping or of some files. The reader is imported only for files."""
    if given is None or isinstance(given, Glossary):
        return given
    if isinstance(given, Mapping):
        return Glossary(given)
    from xindaya.resources.glossary_files import load_glossary

    return load_glossary(given, source=source, target=target)


def open_memory(given: PastTranslations | None, source: str | None, target: str) -> Memory | None:
    """Return a memory that is loaded already, or load one from its files."""
    if given is None or isinstance(given, Memory):
        return given
    from xindaya.resources.memory_files import load_memory

    return load_memory(given, source=source, target=target)


def paths_in(*given: object) -> list[Path]:
    """Collect the paths among some options and files, in lists at any depth. A stream has none."""
    paths = []
    for one in given:
        if isinstance(one, list | tuple):
            paths += paths_in(*one)
        elif isinstance(one, str | os.PathLike):
            paths.append(Path(one))
    return paths
