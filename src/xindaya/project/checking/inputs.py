"""Work out which translations the paths that were given to `check` stand for."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import closest, describe, parse_language
from xindaya.corpus.formats import FORMATS_BY_SUFFIX as CORPUS_FORMATS
from xindaya.corpus.parallel import FilePath
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.registry import TEXT, format_of, parse_entries, read_document
from xindaya.formats.plain import peek, suffix_of
from xindaya.project.checking.files import CORPUS, Named, Translated
from xindaya.project.settings import SETTINGS_FILE, FilePair, Project, load_project

_BILINGUAL = ("po", "xliff", "qt", "xcstrings")
_TABLES = ("csv", "tsv")
_NOT_OURS = frozenset({"node_modules", "site-packages", "__pycache__"})


class Inputs(NamedTuple):
    """The translations to check, and the glossaries of their project."""

    translations: list[Translated]
    glossaries: list[FilePath] = []


def find_translations(paths: Sequence[Path], source: str | None, target: str | None) -> Inputs:
    """List the translations that some paths stand for, or raise an error that says what to give."""
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist. Check the name.")
    paths = paths or [Path()]
    if found := _in_project(paths, source, target):
        return found
    if len(paths) == 2 and (pairs := _pairs(*paths)):
        return Inputs([one._replace(source_language=source, target_language=target) for one in pairs])
    translations = []
    for path in paths:
        if path.is_dir():
            translations += (one._replace(source_language=source, only=target) for one in _in_folder(path))
        elif format := _bilingual_format(path):
            translations.append(Translated(_named(path), _named(path), format, source, target))
        else:
            raise UsageError(
                f"{path} holds one language. Give its source before it: xindaya check SOURCE TARGET"
            )
    return Inputs(translations)


def _named(path: Path) -> Named:
    return Named(path, os.fspath(path))


def _in_project(paths: Sequence[Path], source: str | None, target: str | None) -> Inputs | None:
    """Return the pairs of a project that the paths are or hold, or None if they are not all a project's."""
    places = [path.resolve() for path in paths]
    folder = next((one for one in (places[0], *places[0].parents) if (one / SETTINGS_FILE).is_file()), None)
    if not folder or not all(place.is_relative_to(folder) for place in places):
        return None
    project = load_project(folder)

    def holds(place: Path, file: str) -> bool:
        return (folder / file).is_relative_to(place)

    pairs = [pair for pair in project.pairs if pair.format]
    named = [
        [pair for pair in pairs if holds(place, pair.source) or holds(place, pair.target)] for place in places
    ]
    if not all(named) and places != [folder]:
        return None
    both = [
        pair
        for pair in named[0]
        if len(places) == 2 and holds(places[0], pair.source) and holds(places[1], pair.target)
    ]
    chosen = set(both or (pair for own in named for pair in own))
    if source and not closest(source, [parse_language(project.source)]):
        raise UsageError(f"The project's source is {project.source}. Leave out `source=`.")
    languages = [parse_language(one) for one in project.targets]
    if target and not (only := closest(target, languages)):
        raise UsageError(
            f"The project has no {describe(target)}. Its targets are {', '.join(project.targets)}."
        )
    pairs = [
        pair for pair in pairs if pair in chosen and (not target or parse_language(pair.language) == only)
    ]
    return Inputs([_translated(project, pair) for pair in pairs], list(project.glossaries))


def _translated(project: Project, pair: FilePair) -> Translated:
    """Name a project's files by their paths from the current folder, which an editor or a CI log can open."""
    here = Path.cwd().resolve()
    paths = [project.folder / name for name in pair[:2]]
    files = [
        Named(path, os.fspath(path.relative_to(here) if path.is_relative_to(here) else path))
        for path in paths
    ]
    languages = parse_language(project.source), parse_language(pair.language)
    return Translated(files[0], files[1], pair.format or TEXT, *languages, pair.tag or pair.language)


def _pairs(source: Path, target: Path) -> list[Translated]:
    """Pair two paths as a source and its translation, unless each holds translations of its own."""
    if source.is_dir() != target.is_dir():
        return []
    if not source.is_dir():
        if source.samefile(target):
            raise UsageError(f"{source} is given twice. Give a source, and then its translation.")
        return (
            [Translated(_named(source), _named(target), _common_format(source, target))]
            if _is_source(source, target)
            else []
        )
    pairs = []
    for path in _files_in(source, without=target):
        if (format := _format_to_pair(path)) and not path.is_relative_to(target):
            other = target / path.relative_to(source)
            other = other.with_suffix(".po") if other.suffix == ".pot" and not other.exists() else other
            pairs.append((path, other, format))
    if not any(other.exists() for _, other, _ in pairs):
        if _bilingual_files(source) or _bilingual_files(target):
            return []
        raise InputError(
            f"No file of {source} has a translation of the same name in {target}. Check the names."
        )
    if any(other.exists() and not _is_source(path, other) for path, other, _ in pairs):
        return []
    return [Translated(_named(path), _named(other), format) for path, other, format in pairs]


def _common_format(source: Path, target: Path) -> str:
    formats = format_of(source), format_of(target)
    if formats[0] != formats[1]:
        raise UsageError(
            f"{source} is {formats[0]} and {target} is {formats[1]}. Give two files of one format."
        )
    return formats[0]


def _format_to_pair(path: Path) -> str | None:
    try:
        format = format_of(path)
    except InputError:
        return None
    signs = {"qt": b"<TS", "android": b"<resources"}
    is_other = format in signs and signs[format] not in peek(path)[0].replace(b"\0", b"")
    return None if is_other or (format == TEXT and suffix_of(path) != ".txt") else format


def _is_source(source: Path, target: Path) -> bool:
    """Tell whether a file is the source of another, and not just a second file that holds translations.

    A template is, and so is a file that spells out keys in its own language, as `messages.en.xlf` does.
    """
    if not (format := _bilingual_format(source)):
        return True
    if format == CORPUS or format != format_of(target):
        return suffix_of(source) == ".xlsx" == suffix_of(target) and not _has_languages(source)
    try:
        one, other = (
            parse_entries(DocumentInput(os.fspath(path), read_document(path, format)), format)
            for path in (source, target)
        )
    except InputError:
        return False
    if not one or not other or one.is_multilingual:
        return not one and not _has_languages(source)
    own = (one.language or "")[:2].lower()
    is_original = (
        all(entry.is_empty for entry in one.entries.values()) or own == (one.source_language or "en")[:2]
    )
    return is_original and 2 * len(one.entries.keys() & other.entries.keys()) > len(other.entries)


def _has_languages(table: Path) -> bool:
    """Tell whether a table's headings name two languages, as those of a review do."""
    from xindaya.corpus.corpus import read_corpus

    try:
        corpus = read_corpus(table)
    except (InputError, UsageError):
        return False
    return bool(corpus.source and corpus.target)


def _bilingual_format(path: Path) -> str | None:
    """Return the format of a file that can hold translations beside their sources."""
    if (format := format_of(path)) in (*_BILINGUAL, *_TABLES):
        return format
    return CORPUS if suffix_of(path) in CORPUS_FORMATS and format != "json" else None


def _files_in(folder: Path, without: Path | None = None) -> Iterator[Path]:
    """Yield a folder's files in order, but not hidden ones, nor those of installed packages."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(one for one in folders if not one.startswith(".") and one not in _NOT_OURS)
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith((".", "~$")))


def _bilingual_files(folder: Path) -> list[Translated]:
    """List a folder's catalogues and memories. A table counts only if its headings name languages."""
    found = []
    for path in _files_in(folder):
        format = CORPUS if suffix_of(path) == ".tmx" else _format_to_pair(path)
        is_table = format in _TABLES and _has_languages(path)
        if format and (format in (*_BILINGUAL, CORPUS) or is_table) and suffix_of(path) != ".pot":
            found.append(Translated(_named(path), _named(path), format))
    return found


def _in_folder(folder: Path) -> list[Translated]:
    if found := _bilingual_files(folder):
        return found
    name = os.fspath(folder) if folder != Path() else "The current folder"
    raise InputError(
        f"{name} has no {SETTINGS_FILE}, and no bilingual file such as PO, XLIFF or TMX. Give a source and its "
        "translation, as in `xindaya check en.json de.json`, or make a project with `xindaya init`."
    )
