"""Bring every target of a project up to date, and keep every correction."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Literal

from xindaya.project.language_sync import LanguageSync
from xindaya.project.lock import LockFile
from xindaya.project.own_files import LOCK_FILE
from xindaya.project.reading import ProjectReader
from xindaya.project.report import SyncReport
from xindaya.project.settings import chosen_targets, find_project, load_project
from xindaya.project.store import exclusive_run, open_store
from xindaya.project.writing import ProjectWriter

if TYPE_CHECKING:
    from xindaya.project.translating import Models


def sync_project(
    folder: str | os.PathLike[str] = ".",
    *,
    targets: Iterable[str] | None = None,
    dry_run: bool = False,
    overwrite: bool = False,
    endpoint: str | None = None,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    threads: int | None = None,
) -> list[SyncReport]:
    """Translate what is new or changed in the project that a folder is in, and report on each language.

    People's edits of the targets stay. A target that cannot be updated stops no other: it is left as it is,
    and listed in `failures`. With `overwrite`, a document loses the edits that cannot be read back, and the
    lock file keeps their text. `endpoint` is the server of a project whose model is `llm:NAME`.
    A dry run writes nothing and loads no model.
    """
    project = load_project(find_project(folder))
    languages = chosen_targets(project, targets)
    lock = LockFile(project.folder / LOCK_FILE, project.targets)
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(exclusive_run(project.folder))
            lock = LockFile(lock.path, project.targets) if lock.has_changed_on_disk() else lock
        store = stack.enter_context(open_store(project.folder, is_read_only=dry_run))

        @cache
        def models() -> "Models":
            from xindaya.engines.neural.settings import Hardware
            from xindaya.project.translating import Models

            return stack.enter_context(Models(project, Hardware(device=device, threads=threads), endpoint))

        reader = ProjectReader(project)
        writer = None if dry_run else ProjectWriter(reader, lock)
        try:
            return [
                LanguageSync(one, reader, lock, store, writer, models, overwrite).run() for one in languages
            ]
        finally:
            # What was finished before Ctrl-C is kept too.
            if writer:
                writer.flush()
                store.commit()
