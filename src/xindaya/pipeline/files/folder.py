"""Translate a folder into another of the same shape."""

import filecmp
import io
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from xindaya.core.errors import InputError, UnreachableError, XindayaError
from xindaya.core.progress import log
from xindaya.corpus.folders import corpus_files, visible_files
from xindaya.formats.documents.filter import Filter
from xindaya.formats.documents.registry import ONLY_WHEN_NAMED, format_in_folder
from xindaya.formats.documents.structured import FileKind
from xindaya.formats.outputs import ChangedError, Outputs, check_apart, identities, is_replaceable
from xindaya.pipeline.driver import Driver
from xindaya.pipeline.executors import Executor
from xindaya.pipeline.files.file import FileSettings, FileTranslator
from xindaya.pipeline.files.paths import check_folders, reserved_outputs
from xindaya.pipeline.files.summary import Summary
from xindaya.pipeline.job import Jobs
from xindaya.pipeline.scheduler import Scheduler
from xindaya.pipeline.source_language import SameLanguageError
from xindaya.pipeline.store import store_beside


def translate_folder(
    input: Path, output: Path, jobs: Jobs, executor: Executor, settings: FileSettings
) -> Summary:
    """Translate the documents of a folder, and copy its other files. One that fails stops no other."""
    check_folders(input, output)
    aside = [path.resolve() for path in (output, settings.review, *jobs.resource_files) if path]
    paths = (path for path in visible_files(input) if not any(map(path.resolve().is_relative_to, aside)))
    # Style sheets come last, since they depend on the language that the pages turn out to be in.
    names = sorted(
        (path.relative_to(input) for path in paths), key=lambda name: (_is_style_sheet(name), name)
    )
    if not names:
        raise InputError(f"{input} holds no files. Check the name.")
    outputs = [*(output / name for name in names), *filter(None, [settings.review])]
    check_apart(outputs, corpus_files(jobs.resource_files))
    output.mkdir(parents=True, exist_ok=True)
    with (
        reserved_outputs(input, None, settings.review, jobs.resource_files, settings.overwrite),
        store_beside(output) as store,
    ):
        files = FileTranslator(jobs, Scheduler(executor, store), settings)
        summary = _FolderTranslator(files, input, output, names).translate()
        if store and summary.failures:
            store.is_still_needed = True
        return summary


class _FolderTranslator:
    def __init__(self, files: FileTranslator, input: Path, output: Path, names: list[Path]) -> None:
        # Only a folder needs its patterns, which would otherwise be compiled at every start.
        from xindaya.formats.documents.web.links import FolderLinks

        self._files, self._settings = files, files.settings
        self._input, self._output, self._names = input, output, names
        self._links = FolderLinks(input, names, files.settings.encoding)
        self._originals = identities(input / name for name in names)
        self._failures: dict[str, str] = {}
        self._copied: list[str] = []
        self._kept: list[str] = []
        self._unasked: list[Path] = []
        """The copied files that a format would read, if the user asked."""

    def translate(self) -> Summary:
        """Write the files in order. Workers start on the next ones meanwhile, so that none stands idle."""
        started: deque[tuple[Path, Callable[[], None], int]] = deque()
        for name in self._names:
            has_room, lookahead = True, self._files.scheduler.executor.lookahead(is_live=False)
            with self._failing_alone(name):
                write, driver = self._start(name)
                # A file is submitted whole before the next, so the order never depends on the workers.
                has_room = lookahead > 0 and (driver is None or driver.submit_ahead())
                started.append((name, write, max(1, driver.windows_waiting) if driver else 1))
            while started and (not has_room or sum(windows for _, _, windows in started) > lookahead):
                self._finish(*started.popleft()[:2])
        for name, write, _ in started:
            self._finish(name, write)
        if self._unasked:
            more = f" and {len(self._unasked) - 1:,} more" if self._unasked[1:] else ""
            log.warning(
                "Not translated: %s%s. In a folder, YAML, properties and tables are mostly settings or "
                "data. To translate one, give it by itself, or list it in a project (xindaya init).",
                self._unasked[0].as_posix(),
                more,
            )
        return replace(
            self._files.finish(),
            failures=dict(sorted(self._failures.items(), key=lambda failure: Path(failure[0]))),
            copied=len(self._copied),
            untranslated=tuple(self._copied),
            kept=tuple(sorted(self._kept, key=Path)),
        )

    def _start(self, name: Path) -> tuple[Callable[[], None], Driver | None]:
        """Open a file, and return the function that writes its output, and its driver unless it is copied."""
        format = format_in_folder(self._input / name, self._settings.encoding)
        if not isinstance(format, str):
            return partial(self._copy_untranslated, name, format), None
        self._require_free(name)
        log.info("Translating %s.", name.as_posix())
        filter, driver = self._files.open(
            self._input / name, format, name.as_posix(), self._links.anchors(name)
        )
        return partial(self._write, name, filter, driver), driver

    def _finish(self, name: Path, write: Callable[[], None]) -> None:
        with self._failing_alone(name):
            (self._output / name).parent.mkdir(parents=True, exist_ok=True)
            write()

    @contextmanager
    def _failing_alone(self, name: Path) -> Iterator[None]:
        try:
            yield
        except UnreachableError:
            raise
        except (_Kept, ChangedError) as error:
            self._kept.append(name.as_posix())
            log.warning("Kept, %s: %s", name.as_posix(), error)
        except (XindayaError, OSError) as error:
            self._failures[name.as_posix()] = str(error)
            log.error("Not translated, %s: %s", name.as_posix(), error)

    def _write(self, name: Path, filter: Filter, driver: Driver) -> None:
        # The file may have been started long before its turn.
        self._require_free(name)
        try:
            self._files.write(filter, driver, self._output / name, name.as_posix())
        except SameLanguageError as error:
            self._files.warn(name.as_posix(), f"It was copied. {error}")
            self._copy_untranslated(name, None)

    def _copy_untranslated(self, name: Path, kind: FileKind | None) -> None:
        self._copy(name)
        self._copied.append(name.as_posix())
        if kind and kind.format in ONLY_WHEN_NAMED:
            self._unasked.append(name)
        if kind and kind.has_prose and kind.format not in ONLY_WHEN_NAMED:
            log.warning("Copied untranslated, %s: no format reads %s.", name.as_posix(), kind.name)
        else:
            log.info("Copied untranslated, %s.", name.as_posix())

    def _copy(self, name: Path) -> None:
        original, copy = self._input / name, self._output / name
        styles = self._styles(original) if _is_style_sheet(name) else None
        if styles is None and copy.is_file() and _have_same_bytes(original, copy):
            return
        self._require_free(name)
        with original.open("rb") as stream, Outputs(overwrite=self._settings.overwrite) as outputs:
            shutil.copyfileobj(io.BytesIO(styles) if styles else stream, outputs.open(copy, compress=False))

    def _styles(self, original: Path) -> bytes | None:
        """Return a style sheet as the translated pages need it, or None if they need no change."""
        from xindaya.formats.documents.web.vertical import style_sheet

        data, sources = original.read_bytes(), self._files.languages
        source = max(filter(None, sources), key=sources.__getitem__, default=None)
        return changed if (changed := style_sheet(data, source, self._files.jobs.target)) != data else None

    def _require_free(self, name: Path) -> None:
        path = self._output / name
        if identities([path]) & self._originals:
            raise _Kept("it is a link to an original. Remove the link to have it written.")
        if not self._settings.overwrite and path.is_file() and not is_replaceable(path):
            raise _Kept("it holds something that Xindaya did not write there. `overwrite=True` replaces it.")


class _Kept(InputError):
    """A file of the output folder holds a person's work, and must stay as it is."""


def _is_style_sheet(name: Path) -> bool:
    return name.suffix.lower() == ".css"


def _have_same_bytes(one: Path, other: Path) -> bool:
    # It remembers its verdicts by size and date, which an edit need not change.
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)
