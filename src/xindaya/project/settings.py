"""Read a project's `xindaya.toml`, and list the files that it names."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import parse_language, same_language, tag_as_given
from xindaya.formats.locales import is_spelling_of, tag_of
from xindaya.formats.plain import parted_at_cr, read_lines
from xindaya.project.files.groups import TOP_LEVEL_KEYS, Group, by_target
from xindaya.project.files.listing import Listed, Listing
from xindaya.project.files.settings_file import Table
from xindaya.project.files.tree import PathError, Tree, joined, relative_path
from xindaya.project.lock import LockFile
from xindaya.project.own_files import LOCK_FILE, SETTINGS_FILE, STORE_FOLDER

_ADVICE = {
    "endpoint": "A project cannot say where text is sent. Give `endpoint=` to each run.",
    **dict.fromkeys(["exclude", "format", "lang"], "Move it under the [[files]] that it is for."),
}
_MAKE_ONE = "Make one with: xindaya init FILES --from LANGUAGE --to LANGUAGE"
_MODEL_FILES = ("xindaya.json", "config.json", "model.bin")


class FilePair(NamedTuple):
    """A source and its target in one language. The paths are within the project, with forward slashes."""

    source: str
    target: str
    """It is the source itself for a file that holds every language."""
    language: str
    """The target language, as `targets` spells it."""
    format: str | None
    """It is None for a file that is only copied, such as a picture among the pages."""
    tag: str = ""
    """The language in BCP 47 as the target's path spells it. A label inside the file must say the same."""


@dataclass(frozen=True)
class Project:
    """A folder with a `xindaya.toml`. Its paths have been checked, and none leads out of the folder."""

    folder: Path
    source: str
    targets: tuple[str, ...]
    models: Mapping[str, str]
    """The model of each target that has one, as `load` takes it from any current folder."""
    glossaries: tuple[Path, ...]
    memories: tuple[Path, ...]
    pairs: tuple[FilePair, ...]
    """They are sorted by source, and then as `targets` is."""


def enclosing_project(path: Path) -> Path | None:
    """Return the nearest folder at or above a resolved path that has a `xindaya.toml`, if any does."""
    return next((folder for folder in (path, *path.parents) if (folder / SETTINGS_FILE).is_file()), None)


def find_project(start: str | os.PathLike[str] = ".") -> Path:
    """Return the folder of the project that a folder is in, or raise InputError."""
    path = Path(start).resolve()
    if not path.exists():
        raise InputError(f"There is no folder {os.fspath(start)}. Check the name.")
    if not (folder := enclosing_project(path)):
        raise InputError(f"There is no {SETTINGS_FILE} in {path}, or in a folder above it. {_MAKE_ONE}")
    return folder


def load_project(folder: Path) -> Project:
    """Read the project of a folder, and raise InputError for any fault of its settings or its files."""
    tree, file = Tree(folder), folder / SETTINGS_FILE
    if not file.is_file():
        raise InputError(f"There is no {SETTINGS_FILE} in {tree.root}. {_MAKE_ONE}")
    _check_own_files(tree)
    return project_of(tree, list(parted_at_cr(read_lines(file))))


def project_of(tree: Tree, settings: list[str]) -> Project:
    """Return the project that some lines of settings make of a folder."""
    table = Table.parse(SETTINGS_FILE, settings)
    table.check_keys(TOP_LEVEL_KEYS, _ADVICE)
    # A key that stands below [[files]] is said to be misplaced before it is said to be missing.
    for one in table.tables("files"):
        Group.check_keys(one)
    source, targets = _languages(table)
    models = _models(table, tree.root, targets)
    glossaries, memories = (dict(_resources(table, tree, key)) for key in ("glossaries", "memories"))
    own = [SETTINGS_FILE, LOCK_FILE, *(path for paths in (glossaries | memories).values() for path in paths)]
    groups = [Group(one, tree, source, targets) for one in table.tables("files")]
    listed = Listing(tree, groups, source, targets, own).pairs(
        recorded=cache(partial(_recorded_sources, tree))
    )
    listed.sort(key=lambda one: (one.source, targets.index(one.language)))
    pairs = tuple(FilePair(one.source, one.target, one.language, one.format, _tag(one)) for one in listed)
    return Project(tree.root, source, targets, models, tuple(glossaries), tuple(memories), pairs)


def chosen_targets(project: Project, targets: Iterable[str] | None) -> list[str]:
    """Return the project's targets that were asked for, in any spelling. None stands for all."""
    chosen = set()
    for target in [targets] if isinstance(targets, str) else targets or project.targets:
        if not (own := same_language(target, project.targets)):
            raise UsageError(
                f"{target} is not among the project's targets: {', '.join(project.targets)}. "
                f"Add it to them in {SETTINGS_FILE}."
            )
        chosen.add(own)
    return [target for target in project.targets if target in chosen]


def _check_own_files(tree: Tree) -> None:
    """Refuse a link in the place of a file that a run writes. It could lead to any file of the user's."""
    try:
        tree.real(SETTINGS_FILE)
        for path in (
            LOCK_FILE,
            STORE_FOLDER,
            *(joined(STORE_FOLDER, one) for one in tree.entries(STORE_FOLDER)),
        ):
            if (tree.root / path).is_symlink():
                raise PathError(
                    f"{path} is a link, and a run would write wherever it leads. Remove the link."
                )
    except PathError as error:
        raise InputError(f"In {tree.root}, {error}") from error


def _recorded_sources(tree: Tree) -> set[str] | None:
    """Return the sources that the lock file names, or None if the project has never run."""
    if not tree.is_file(LOCK_FILE):
        return None
    return {source for _, source in LockFile(tree.root / LOCK_FILE).sections}


def _languages(table: Table) -> tuple[str, tuple[str, ...]]:
    source, targets = table.text("source", '"en"'), table.texts("targets", '["zh-CN", "de"]')
    if not targets:
        raise table.error("targets", 'name the languages to translate into, as in: targets = ["zh-CN", "de"]')
    with table.blaming("source", source):
        own = parse_language(source)
    seen: dict[str, str] = {}
    for target in targets:
        with table.blaming("targets", target):
            tag = tag_as_given(target)
        if same := "the source" if parse_language(target) == own else seen.get(tag):
            message = f"{target} is the same language as {same}. Remove it from targets."
            raise table.error("targets", message, target)
        seen[tag] = target
    return source, tuple(targets)


def _models(table: Table, folder: Path, targets: tuple[str, ...]) -> dict[str, str]:
    if isinstance(table.values.get("model", {}), dict):
        names = by_target(table, "model", '{ zh-CN = "rules", de = "fast" }', targets)
    else:
        names = dict.fromkeys(targets, table.text("model", '"fast"'))
    for name in names.values():
        # Windows would sign in to the host of a network path, merely to see whether it exists.
        if not name.strip() or not name.isprintable() or name.replace("\\", "/").startswith("//"):
            raise table.error("model", f"model {name!r} is not a model's name, or a local path.", name)
    return {language: _located(name, folder) for language, name in names.items()}


def _located(model: str, folder: Path) -> str:
    """Return a model's whole path, or else its name. It need not exist until it is used."""
    path = folder / os.path.expanduser(model.replace("\\", "/"))  # noqa: PTH111
    is_path = model.startswith((".", "~")) or (model.lower().endswith(".gguf") and ":" not in model)
    is_model = any(os.path.exists(path / name) for name in _MODEL_FILES)  # noqa: PTH110
    return os.path.normpath(path) if is_path or is_model else model


def _resources(table: Table, tree: Tree, key: str) -> Iterator[tuple[Path, list[str]]]:
    """Yield each glossary or memory with its files. A memory may be a folder, or the prefix of two files."""
    for written in table.texts(key, '["terms.csv"]' if key == "glossaries" else '["past.tmx"]'):
        with table.blaming(key, written):
            path = relative_path(written)
            folder, _, name = path.rpartition("/")
            if tree.is_file(path):
                files = [path]
            elif tree.is_folder(path):
                files = [joined(one, name) for one in tree.folders(path) for name in tree.entries(one)]
            else:
                files = [joined(folder, one) for one in tree.entries(folder) if one.startswith(f"{name}.")]
            if not files and not tree.is_folder(path):
                near = difflib.get_close_matches(name, tree.entries(folder), 1)
                remedy = f"Did you mean {joined(folder, near[0])!r}?" if near else "Correct it, or remove it."
                raise PathError(f"there is no such file. {remedy}")
            for file in files:
                tree.real(file)
        yield tree.root / path, files


def _tag(pair: Listed) -> str:
    own = tag_as_given(pair.language)
    return (tag_of(pair.spelling) if is_spelling_of(pair.spelling, own) else None) or own
