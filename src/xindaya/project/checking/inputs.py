"""Work out which translations the paths that were given to `check` stand for."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import base, closest, describe, find_language, parse_language
from xindaya.corpus.formats import FORMATS_BY_SUFFIX as CORPUS_FORMATS
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.registry import TEXT, format_of, parse_entries, read_document
from xindaya.formats.plain import suffix_of
from xindaya.project.checking.files import CORPUS, TABLES, Translated
from xindaya.project.checking.folders import (
    BILINGUAL,
    beside_its_source,
    files_in,
    has_languages,
    translations_in,
)
from xindaya.project.checking.languages import language_in
from xindaya.project.own_files import SETTINGS_FILE
from xindaya.project.settings import FilePair, Project, enclosing_project, load_project


class Inputs(NamedTuple):
    """The translations to check, and the glossaries of their project."""

    translations: Sequence[Translated]
    glossaries: Sequence[Path] = ()


def find_translations(paths: Sequence[Path], source: str | None, target: str | None) -> Inputs:
    """List the translations that some paths stand for, or raise an error that says what to give."""
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist. Check the name.")
    paths = paths or [Path()]
    if found := _in_project(paths, source, target):
        return found
    if len(paths) == 2 and (pairs := _pairs(*paths)):
        return Inputs([one._replace(source_language=source, target_language=target) for one in pairs])
    own = [one._replace(source_language=source) for path in paths for one in _named_by(path, source, target)]
    if not own:
        raise _one_language(paths[0])
    return Inputs(list(dict.fromkeys(own)))


def _named_by(path: Path, source: str | None, target: str | None) -> Iterator[Translated]:
    """Yield the translations of a folder, or the one that a file is."""
    if path.is_dir():
        if not (found := list(translations_in(path, source))):
            raise InputError(
                f"{path if path != Path() else 'This folder'} has no {SETTINGS_FILE}, no bilingual "
                "file such as PO, and no catalogue beside its source. Give a source and then its "
                "translation, or make a project with `xindaya init`."
            )
        yield from (one._replace(only=target) for one in found)
    elif format := _bilingual_format(path):
        yield Translated(path, path, format, target_language=target)
    elif pair := beside_its_source(path, format_of(path), source):
        yield pair._replace(target_language=target or pair.target_language)
    # A hook that is given every changed file may be given the source among them.
    elif base(language_in(path) or "") != base(source or "en"):
        raise _one_language(path)


def _one_language(path: Path) -> UsageError:
    return UsageError(f"{path} holds one language. Give a source, and then its translation.")


def _bilingual_format(path: Path) -> str | None:
    """Return the format of a file that can hold translations beside their sources."""
    if (format := format_of(path)) in (*BILINGUAL, *TABLES):
        return format
    return CORPUS if suffix_of(path) in CORPUS_FORMATS and format != "json" else None


def _in_project(paths: Sequence[Path], source: str | None, target: str | None) -> Inputs | None:
    """Return the pairs of a project that the paths are or hold, or None if they are not all a project's."""
    places = [path.resolve() for path in paths]
    folder = enclosing_project(places[0])
    if not folder or not all(place.is_relative_to(folder) for place in places):
        return None
    project = load_project(folder)
    pairs = [pair for pair in project.pairs if pair.format]
    by_source, by_target = (
        [{pair for pair in pairs if (folder / getattr(pair, side)).is_relative_to(place)} for place in places]
        for side in ("source", "target")
    )
    chosen = set[FilePair]().union(*by_source, *by_target)
    is_each_listed = all(one or other for one, other in zip(by_source, by_target, strict=True))
    # From a folder of the project that has no text, the command means the whole, as `sync` does.
    if places == [folder] or (paths == [Path()] and not chosen):
        chosen = set(pairs)
    elif not is_each_listed:
        return None
    elif len(places) == 2:
        chosen = (by_source[0] & by_target[1]) or chosen
    if source and not closest(source, [parse_language(project.source)]):
        raise UsageError(f"The project's source is {project.source}. Leave out `source=`.")
    only = target and closest(target, map(parse_language, project.targets))
    if target and not only:
        raise UsageError(
            f"The project has no {describe(target)}. Its targets are {', '.join(project.targets)}."
        )
    pairs = [pair for pair in pairs if pair in chosen and only in (None, parse_language(pair.language))]
    return Inputs([_translated(project, pair) for pair in pairs], project.glossaries)


def _translated(project: Project, pair: FilePair) -> Translated:
    """Name a project's files by their paths from the current folder, which an editor or a CI log can open."""
    here, paths = Path.cwd().resolve(), (project.folder / pair.source, project.folder / pair.target)
    source, target = (path.relative_to(here) if path.is_relative_to(here) else path for path in paths)
    languages = parse_language(project.source), parse_language(pair.language)
    return Translated(source, target, pair.format or TEXT, *languages, pair.tag or pair.language)


def _pairs(source: Path, target: Path) -> list[Translated]:
    """Pair two paths as a source and its translation, unless each holds translations of its own."""
    if source.samefile(target):
        raise UsageError(f"{source} is given twice. Give a source, and then its translation.")
    if source.is_dir() and target.is_dir():
        return _paired_by_name(source, target)
    if source.is_dir() or target.is_dir() or not _is_source(source, target):
        return []
    if (format := format_of(source)) != format_of(target):
        raise UsageError(
            f"{source} is {format} and {target} is {format_of(target)}. Give two files of one format."
        )
    return [Translated(source, target, format)]


def _paired_by_name(source: Path, target: Path) -> list[Translated]:
    pairs = []
    for path, format in files_in(source):
        # The translations may be in a folder of the source's, as docs/zh is in docs.
        if not path.resolve().is_relative_to(target.resolve()) or source.resolve().is_relative_to(
            target.resolve()
        ):
            other = target / path.relative_to(source)
            other = other.with_suffix(".po") if other.suffix == ".pot" and not other.exists() else other
            pairs.append(Translated(path, other, format))
    found = [(one.source, one.target) for one in pairs if one.target.exists()]
    if not found and not any(translations_in(source, None)):
        raise InputError(
            f"No file of {source} has a translation of the same name in {target}. Check the names."
        )
    return pairs if found and all(_is_source(*one) for one in found) else []


def _is_source(source: Path, target: Path) -> bool:
    """Tell whether a file is the source of another, and not just a second file that holds translations.

    A template is, and so is a file in the language of its own sources, such as `messages.en.xlf`.
    """
    if not (format := _bilingual_format(source)):
        return True
    if format in (CORPUS, *TABLES):
        return format_of(source) in ("xlsx", *TABLES) and not has_languages(source)
    try:
        one, other = (
            parse_entries(DocumentInput(os.fspath(path), read_document(path, format)), format)
            for path in (source, target)
        )
    except InputError:
        return False  # Each is then read alone, and the fault is reported as an issue.
    if not one or not other or one.is_multilingual:
        return False
    language, own = (
        base(find_language(tag or "") or "") for tag in (one.language, one.source_language or "en")
    )
    is_original = (language or language_in(source, target)) == own or all(
        entry.is_empty for entry in one.entries.values()
    )
    return is_original and 2 * len(one.entries.keys() & other.entries.keys()) > len(other.entries)
