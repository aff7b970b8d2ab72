"""Translate a folder into another of the same shape."""

import filecmp
import io
import shutil
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from xindaya.core.errors import InputError, UnreachableError, XindayaError
from xindaya.core.progress import log
from xindaya.core.types import Fault, Span
from xindaya.corpus.folders import corpus_files, visible_files
from xindaya.formats.documents.registry import format_in_folder
from xindaya.formats.documents.structured import Kind
from xindaya.formats.outputs import ChangedError, Outputs, check_apart, identities, is_replaceable
from xindaya.pipeline.files.file import FileSettings, FileWork, Opened
from xindaya.pipeline.files.paths import check_folders, reserved_outputs
from xindaya.pipeline.files.summary import Summary
from xindaya.pipeline.run import Begun, Run, SameLanguageError

_STEPS_OF_A_SMALL_FILE = 3


def translate_folder(run: Run, input: Path, output: Path, settings: FileSettings) -> Summary:
    check_folders(input, output)
    aside = [path.resolve() for path in (output, settings.review, *run.resource_files) if path]
    paths = (path for path in visible_files(input) if not any(map(path.resolve().is_relative_to, aside)))
    # Style sheets come last, since they depend on the language that the pages turn out to be in.
    names = sorted(
        (path.relative_to(input) for path in paths), key=lambda name: (_is_style_sheet(name), name)
    )
    if not names:
        raise InputError(f"{input} holds no files. Check the name.")
    outputs = [*(output / name for name in names), *filter(None, [settings.review])]
    check_apart(outputs, corpus_files(run.resource_files))
    output.mkdir(parents=True, exist_ok=True)
    with reserved_outputs(input, None, settings.review, run.resource_files, settings.overwrite):
        return _FolderWork(run, input, output, names, settings).translate()


class _FolderWork:
    def __init__(
        self, run: Run, input: Path, output: Path, names: list[Path], settings: FileSettings
    ) -> None:
        self._run, self._input, self._output, self._names, self._settings = (
            run,
            input,
            output,
            names,
            settings,
        )
        self._work = FileWork(run, settings)
        self._originals = identities(input / name for name in names)
        self._failures: dict[str, str] = {}
        self._copied: list[str] = []
        self._kept: list[str] = []

    def translate(self) -> Summary:
        steps = self._run.dispatcher.ahead(self._steps(), _STEPS_OF_A_SMALL_FILE)
        for name in self._names:
            own = iter(partial(next, steps), None)
            try:
                self._write(name, map(_raised, own))
            except UnreachableError:
                raise
            except (_Kept, ChangedError) as error:
                self._kept.append(name.as_posix())
                log.warning("Kept, %s: %s", name.as_posix(), error)
            except (XindayaError, OSError) as error:
                self._failures[name.as_posix()] = str(error)
                log.error("Not translated, %s: %s", name.as_posix(), error)
            deque(own, maxlen=0)
        return replace(
            self._work.finish(),
            failures=self._failures,
            copied=len(self._copied),
            untranslated=tuple(self._copied),
            kept=tuple(self._kept),
        )

    def _steps(self) -> Iterator[Opened | Begun | Kind | Exception | None]:
        """Yield each file and its blocks, or the Kind of one that is only copied, or an error.

        None ends each file. As one stream, they let a cluster start on the next files while one is written.
        """
        # Only a folder needs its patterns, which would otherwise be compiled at every start.
        from xindaya.formats.documents.web.links import FolderLinks

        links = FolderLinks(self._input, self._names, self._settings.encoding)
        for name in self._names:
            try:
                format = format_in_folder(self._input / name, self._settings.encoding)
                if isinstance(format, Kind):
                    yield format
                elif format:
                    self._require_free(name)
                    log.info("Translating %s.", name.as_posix())
                    yield (opened := self._work.open(self._input / name, format, links.anchors(name)))
                    while name.as_posix() not in self._failures and (block := next(opened.blocks, None)):
                        yield block
            except UnreachableError:
                raise
            except (XindayaError, OSError) as error:
                yield error
            yield None

    def _write(self, name: Path, steps: Iterator[Any]) -> None:
        (self._output / name).parent.mkdir(parents=True, exist_ok=True)
        first = next(steps, None)
        if isinstance(first, Opened):
            # A cluster may have begun the file long before its turn.
            self._require_free(name)
            try:
                self._work.write(first, steps, self._output / name, f"{name.as_posix()}, ")
                return
            except SameLanguageError as error:
                self._work.tally.warn(
                    name.as_posix(), Fault("document", f"It was copied. {error}", Span(0, 0))
                )
        self._copy(name)
        self._copied.append(name.as_posix())
        if isinstance(first, Kind) and first.has_prose:
            log.warning("Copied untranslated, %s: no format reads %s.", name.as_posix(), first.name)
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

        data, sources = original.read_bytes(), self._work.sources
        source = max(filter(None, sources), key=sources.__getitem__, default=None)
        return changed if (changed := style_sheet(data, source, self._run.target)) != data else None

    def _require_free(self, name: Path) -> None:
        path = self._output / name
        if identities([path]) & self._originals:
            raise _Kept("it is a link to an original. Remove the link to have it written.")
        if not self._settings.overwrite and path.is_file() and not is_replaceable(path):
            raise _Kept("it holds something that Xindaya did not write there. --overwrite replaces it.")


class _Kept(InputError):
    """A file of the output folder must stay as it is."""


def _is_style_sheet(name: Path) -> bool:
    return name.suffix.lower() == ".css"


def _have_same_bytes(one: Path, other: Path) -> bool:
    # It remembers its verdicts by size and date, which an edit need not change.
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)


def _raised(step: Opened | Begun | Kind | Exception) -> Any:
    if isinstance(step, Exception):
        raise step
    return step
