"""Find the corpora in a folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from xindaya.corpus.direction import ReadOptions
from xindaya.corpus.formats import FORMATS_BY_SUFFIX
from xindaya.corpus.labels import languages_of_suffix, read_label
from xindaya.corpus.parallel import files_of_prefix, language_of_file, sides_of_prefix
from xindaya.formats.plain import is_compressed, suffix_of

_MAY_HOLD_A_CORPUS = ("", ".txt", ".xml")


class Member(NamedTuple):
    """One corpus of a folder: a file, or a prefix that two or more files share."""

    path: Path
    sides: dict[str, Path]
    """The files of a prefix, by language or side. A single file has none."""

    def files(self, options: ReadOptions) -> tuple[Path] | tuple[Path, Path]:
        """Return the one file, or the source file and the target file."""
        return files_of_prefix(self.path, self.sides, options) if self.sides else (self.path,)


def visible_files(folder: Path) -> Iterator[Path]:
    """Yield a folder's files at any depth, without hidden files and Office's lock files."""
    for path in folder.rglob("*"):
        is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        if not is_hidden and path.is_file():
            yield path


def corpus_files(corpora: Iterable[Path]) -> Iterator[Path]:
    """Yield the files that files, folders and prefixes name, without opening them.

    In a folder, those that only their content could show to be corpora are left out.
    """
    for corpus in corpora:
        if not corpus.is_dir():
            yield from [corpus] if corpus.exists() else sides_of_prefix(corpus, ReadOptions()).values()
            continue
        for member in members(corpus, ReadOptions()):
            yield from member.sides.values()
            if suffix_of(member.path) in FORMATS_BY_SUFFIX:
                yield member.path


def members(folder: Path, options: ReadOptions) -> list[Member]:
    """List a folder's files and prefixes that may be corpora, at any depth, in the order of their names."""
    found: list[Member] = []
    prefixes: dict[Path, list[Path]] = {}
    for path in visible_files(folder):
        suffix = suffix_of(path)
        if suffix in FORMATS_BY_SUFFIX or suffix in _MAY_HOLD_A_CORPUS or languages_of_suffix(suffix):
            found.append(Member(path, {}))
        elif language_of_file(path, options) or read_label(suffix).side:
            prefix = (path.with_suffix("") if is_compressed(path) else path).with_suffix("")
            prefixes.setdefault(prefix, []).append(path)
    for prefix, paths in prefixes.items():
        if sides := sides_of_prefix(prefix, options, paths):
            found.append(Member(prefix, sides))
    return sorted(found, key=lambda member: member.path)
