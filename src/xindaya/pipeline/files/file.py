"""Translate one file: open its filter, run the driver on its units, and write the output."""

import io
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags, base, describe
from xindaya.core.progress import bars_hidden, log
from xindaya.core.types import NOWHERE, Fault
from xindaya.core.units import TranslatedUnit
from xindaya.formats import plain
from xindaya.formats.documents.filter import Filter
from xindaya.formats.documents.lines import Lines
from xindaya.formats.documents.registry import TEXT, check_output, format_to_translate, open_document
from xindaya.formats.outputs import open_output
from xindaya.pipeline.driver import Driver
from xindaya.pipeline.executors import Executor
from xindaya.pipeline.files.paths import reserved_outputs
from xindaya.pipeline.files.summary import Summary, SummaryBuilder, closest_match
from xindaya.pipeline.files.writers import json_lines, n_best_lists
from xindaya.pipeline.job import Jobs
from xindaya.pipeline.scheduler import Scheduler
from xindaya.pipeline.source_language import file_with_jobs
from xindaya.pipeline.store import store_beside


class FileSettings(NamedTuple):
    """The arguments of `Translator.translate_file` that concern the files, and not the translation."""

    format: str | None
    encoding: str | None
    json: bool
    bilingual: bool
    review: Path | None
    overwrite: bool
    tags: Tags
    """The two languages as the user spelt them, to label the outputs with."""


def translate_file(
    input: plain.File, output: plain.File, jobs: Jobs, executor: Executor, settings: FileSettings
) -> Summary:
    """Translate a file or a stream, resuming an interrupted run if its store lies beside the output."""
    if isinstance(input, io.TextIOBase) or isinstance(output, io.TextIOBase):
        raise UsageError("Give a path or a binary stream, such as sys.stdout.buffer.")
    if (status := plain.status_of(input)) and stat.S_ISDIR(status.st_mode):
        raise InputError(f"{plain.name_of(input)} is a folder. Use translate_folder.")
    format = format_to_translate(input, settings.format, settings.encoding)
    if not settings.json:
        check_output(format, output)
    with (
        reserved_outputs(input, output, settings.review, jobs.resource_files, settings.overwrite),
        store_beside(output) as store,
    ):
        files = FileTranslator(jobs, Scheduler(executor, store), settings)
        filter, driver = files.open(input, format)
        files.write(filter, driver, output)
        if format != TEXT and not (filter.size or filter.already_translated or filter.notices):
            files.warn("the file", "It has no text to translate. Words in pictures are not read.")
        return files.finish()


class FileTranslator:
    """Translates the files of one call, which share a scheduler, a summary and a review."""

    def __init__(self, jobs: Jobs, scheduler: Scheduler, settings: FileSettings) -> None:
        self.jobs, self.scheduler, self.settings = jobs, scheduler, settings
        self._lists_n_best = jobs.options.get("n_best", 1) > 1 and not settings.json
        if settings.bilingual and (settings.json or self._lists_n_best):
            raise UsageError(
                "`bilingual=True` writes a document, so it takes neither `json=True` nor `n_best=`."
            )
        self.languages = Counter[str | None]()
        """How many units were in each source language."""
        self._summary, self._review = SummaryBuilder(), None
        if settings.review:
            from xindaya.pipeline.files.review import Review

            self._review = Review(settings.review)

    def open(
        self, input: plain.File, format: str, in_folder: str = "", anchors: frozenset[str] = frozenset()
    ) -> tuple[Filter, Driver]:
        """Parse a file, and return its filter and a driver for its units, which has not started.

        `in_folder` is the file's path within its folder, and `anchors` are the places in it that other files
        of the folder link to.
        """
        filter = self._open_filter(input, format, anchors)
        windows = file_with_jobs(filter, plain.name_of(input), self.jobs)
        if in_folder:
            windows = (
                (window._replace(units=[replace(unit, file=in_folder) for unit in window.units]), job)
                for window, job in windows
            )
        return filter, Driver(windows, self.scheduler, is_live=filter.is_live)

    def _open_filter(self, input: plain.File, format: str, anchors: frozenset[str]) -> Filter:
        source, settings, name = self.jobs.source, self.settings, plain.name_of(input)
        encoding, bilingual = settings.encoding, settings.bilingual
        if format == TEXT:
            return Lines(input, encoding, source, bilingual=bilingual, refuses_structure=not settings.format)
        if self._lists_n_best:
            raise UsageError(
                "A document holds one translation of each segment. For `n_best=`, add `json=True`."
            )
        document = open_document(
            input,
            format,
            encoding,
            self.jobs.target,
            bilingual,
            source=source,
            tag=settings.tags[1],
            anchors=anchors,
        )
        if bilingual and not document.can_be_bilingual:
            log.warning("%s has no place for the originals, so it gets the translations alone.", name)
        if document.source and source and base(document.source) != base(source):
            log.warning("%s says that it is in %s. Check `source=`.", name, describe(document.source))
        return document

    def write(self, filter: Filter, driver: Driver, output: plain.File, in_folder: str = "") -> None:
        """Run a file's driver, and write the output as its results come."""
        prefix = f"{in_folder}, " if in_folder else ""
        results = self._recorded(filter, driver.results(filter.size, filter.progress_unit), prefix)
        if self.settings.json:
            pieces = json_lines(results, self.jobs.target)
        else:
            pieces = n_best_lists(results) if self._lists_n_best else filter.merge(results)
        with open_output(output, overwrite=self.settings.overwrite) as stream:
            for piece in pieces:
                with bars_hidden():
                    stream.write(piece)
                    stream.flush()
        for place, message in filter.notices:
            self.warn(prefix + place, message)
        self._summary.counts.update(files=1, already_translated=filter.already_translated)

    def warn(self, place: str, message: str) -> None:
        """Give a warning about a file, and not about a translation."""
        self._summary.warn(place, Fault("document", message, NOWHERE))

    def finish(self) -> Summary:
        """Write the review, and return the summary."""
        if self._review:
            self._review.write(self.jobs.target, self.settings.tags, self.settings.overwrite)
        return self._summary.summary()

    def _recorded(
        self, filter: Filter, results: Iterator[list[TranslatedUnit]], prefix: str
    ) -> Iterator[list[TranslatedUnit]]:
        """Pass results on, and enter each in the summary and the review."""
        shows_matches = self._review or self.settings.json or self._lists_n_best
        for window in results:
            yield window
            for result in filter.for_review(window):
                place = prefix + result.unit.place
                self.languages[result.language] += 1
                self._summary.add(place, result)
                if self._review:
                    self._review.add(place, result)
                if not shows_matches and (match := closest_match(result.translation)):
                    text = " ".join(match.past_target.split())
                    log.info("Fuzzy match, %s (%d%%): %s", place, match.percent, text)
