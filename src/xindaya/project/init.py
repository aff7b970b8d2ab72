"""Start a project: write a `xindaya.toml` for the files that a user names."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import base, describe, parse_language, tag_as_given
from xindaya.core.progress import log
from xindaya.formats.outputs import check_outputs, open_output
from xindaya.project.files.patterns import Glob
from xindaya.project.files.tree import PathError, Tree
from xindaya.project.layouts.grouping import Files, Grouping
from xindaya.project.layouts.sources import Sources
from xindaya.project.own_files import SETTINGS_FILE
from xindaya.project.settings import Project, project_of

FilePath = str | os.PathLike[str]

_HEAD = "# Xindaya's settings for this folder. `xindaya sync` brings the targets up to date."
_NO_MODEL = (
    '# model = "fast"    # Left out, it is chosen for each language. Or { zh-CN = "rules", de = "fast" }.'
)
_LONGEST_LIST = 80
_FILES = (
    "# In a source, * is any part of a name and ** any folders. In a target, they repeat what they matched,",
    "# {lang} is the language as its platform spells it, and {path} is all that the pattern matched.",
)


def init_project(
    files: FilePath | Sequence[FilePath],
    *,
    source: str,
    targets: str | Sequence[str],
    model: str | None = None,
    glossaries: FilePath | Sequence[FilePath] = (),
    memories: FilePath | Sequence[FilePath] = (),
    folder: FilePath = ".",
    overwrite: bool = False,
) -> Project:
    """Write the `xindaya.toml` of a folder, and return its project. Nothing is translated.

    `files` are files and folders within it. Their targets follow the translations that exist, or else the
    custom of their platform.
    """
    tree, languages = (
        Tree(Path(folder)),
        _languages(source, [targets] if isinstance(targets, str) else targets),
    )
    source = tag_as_given(source)
    check_outputs([output := Path(folder) / SETTINGS_FILE], overwrite=overwrite)
    if output.is_symlink():
        raise InputError(f"{output} is a link, and writing it would change another file. Remove the link.")
    if model:
        _check_model(model, tree.root)
    try:
        resources = {"glossaries": _within(tree, glossaries), "memories": _within(tree, memories)}
        own = [path for paths in resources.values() for path in paths]
        tables = _tables(tree, _within(tree, files), source, languages, own)
    except PathError as error:
        raise InputError(f"In {tree.root}, {error}") from error
    text = "".join(f"{line}\n" for line in _lines(source, languages, model, resources, tables))
    try:
        project = project_of(tree, text.split("\n"))
    except InputError as error:
        # The message's line is in a file that nobody has seen.
        cause = re.sub(rf"^{SETTINGS_FILE}, line \d+: |,? \(?(?:on )?line \d+\)?", "", str(error))
        raise InputError(
            f"{SETTINGS_FILE} was not written, since it would have this fault: {cause}"
        ) from error
    with open_output(output, overwrite=overwrite) as stream:
        stream.write(text.encode())
    _warn_of_flutters_fallback(project)
    return project


def _warn_of_flutters_fallback(project: Project) -> None:
    """Warn of an ARB file for a region whose language has none, since `flutter gen-l10n` refuses that."""
    targets = {pair.target for pair in project.pairs}
    for pair in project.pairs:
        fallback = pair.target.removesuffix(f"{pair.tag.replace('-', '_')}.arb") + f"{base(pair.tag)}.arb"
        if (
            pair.target.endswith(".arb")
            and fallback not in targets
            and not (project.folder / fallback).exists()
        ):
            log.warning(
                "Flutter builds %s only beside %s. To write that one instead, add to its [[files]]: "
                'lang = { %s = "%s" }',
                pair.target,
                fallback,
                pair.language,
                base(pair.tag),
            )


def _languages(source: str, targets: Sequence[str]) -> list[str]:
    languages = {tag_as_given(target): parse_language(target) for target in targets}
    if not languages:
        raise UsageError("Name at least one language to translate into.")
    if parse_language(source) in languages.values():
        raise UsageError(f"{describe(parse_language(source))} is the source, so it cannot be a target too.")
    return list(languages)


def _check_model(model: str, folder: Path) -> None:
    """Refuse a name that is no model's. Nothing is fetched or loaded."""
    from xindaya.engines.llm.remote.names import is_llm
    from xindaya.engines.rules.folders import NAME
    from xindaya.models import names, store

    is_known = model == NAME or is_llm(model) or names.role_named(model) or names.published(model)
    if not (is_known or store.is_installed(model) or (folder / Path(model).expanduser()).exists()):
        raise names.unknown_model(model)


def _within(tree: Tree, given: FilePath | Sequence[FilePath]) -> list[str]:
    """Return some files and folders as paths within the project. A pattern stands for what it matches."""
    paths = []
    for one in [given] if isinstance(given, str | os.PathLike) else given:
        # The name itself is kept, since it may be a link.
        whole = Path(os.path.normpath(tree.root / one))
        whole = whole if whole.is_relative_to(tree.root) else whole.resolve()
        if not whole.is_relative_to(tree.root):
            raise InputError(
                f"{os.fspath(one)} is outside {tree.root}, and a project reads only its own folder. "
                "Copy it in, or start the project in a folder that holds it."
            )
        path = "/".join(whole.relative_to(tree.root).parts)
        tree.real(path)
        found = [path] if whole.exists() else Glob(path).files(tree)
        if not found:
            near = next((glob for glob in Glob(path).near_misses(tree) if glob.files(tree)), None)
            remedy = f"Did you mean {near.text}?" if near else "Check the name."
            raise InputError(f"There is no file or folder {os.fspath(one)}. {remedy}")
        paths += found
    return list(dict.fromkeys(paths))


def _tables(tree: Tree, paths: list[str], source: str, targets: list[str], own: list[str]) -> list[Files]:
    if not paths:
        raise UsageError("Name the files or the folders to translate, such as . for this one.")
    finder, folders = Sources(tree, source, targets, own), list(filter(tree.is_folder, paths))
    sources = finder.among([path for path in paths if path not in folders], folders)
    if finder.unread:
        more = f" and {len(finder.unread) - 1:,} more" if finder.unread[1:] else ""
        log.warning("Left out, since no format reads them: %s%s.", finder.unread[0], more)
    if not sources:
        raise InputError(
            f"Nothing in {', '.join(path or '.' for path in paths)} looks like text in {describe(source)}. "
            "Check `source=`, or name the files themselves. Gettext's catalogues need their .pot file, "
            "which Django's makemessages can be told to keep. Qt's need a .ts file in the source language, "
            "which lupdate makes."
        )
    return list(Grouping(tree, source, targets, own, sources).tables())


def _lines(
    source: str, targets: list[str], model: str | None, resources: dict[str, list[str]], tables: list[Files]
) -> Iterator[str]:
    yield from (_HEAD, f"source = {_toml(source)}", f"targets = {_toml(targets)}")
    yield f"model = {_toml(model)}" if model else _NO_MODEL
    for (key, paths), example in zip(resources.items(), ["terms.csv", "past.tmx"], strict=True):
        yield f"{key} = {_toml(paths)}" if paths else f"# {key} = {_toml([example])}"
    for number, table in enumerate(tables):
        yield from ("", *(() if number else _FILES), "[[files]]")
        yield from (f"{key} = {_toml(value)}" for key, value in table.items())


def _toml(value: str | list[str] | dict[str, str]) -> str:
    """Write a value as TOML, whose strings and lists are JSON's."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(one)}" for key, one in value.items()) + " }"
    is_long = isinstance(value, list) and len("".join(value)) > _LONGEST_LIST
    return json.dumps(value, ensure_ascii=False, indent=4 if is_long else None)
