"""Translate one file: a document as a whole, or plain text line by line."""

import io
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags, base, describe
from xindaya.core.progress import bars_hidden, log
from xindaya.core.types import Fault, Segment, Span, Translation
from xindaya.formats import plain
from xindaya.formats.documents.base import Document
from xindaya.formats.documents.registry import (
    TEXT,
    check_output,
    format_to_translate,
    open_document,
    require_text,
)
from xindaya.formats.outputs import open_output
from xindaya.formats.results import as_json_line, as_n_best_lines
from xindaya.pipeline.files.paths import reserved_outputs
from xindaya.pipeline.files.summary import Summary, Tally, closest_match
from xindaya.pipeline.run import Begun, Block, Run, finished, in_blocks


class FileSettings(NamedTuple):
    format: str | None
    encoding: str | None
    json: bool
    bilingual: bool
    review: Path | None
    overwrite: bool
    tags: Tags


class Opened(NamedTuple):
    input: plain.File
    document: Document | None
    """None for plain text."""
    blocks: Iterator[Begun]
    """Each is begun as it is taken."""


def translate_file(run: Run, input: plain.File, output: plain.File, settings: FileSettings) -> Summary:
    if isinstance(input, io.TextIOBase) or isinstance(output, io.TextIOBase):
        raise UsageError("Give a path or a binary stream, such as sys.stdout.buffer.")
    if (status := plain.status_of(input)) and stat.S_ISDIR(status.st_mode):
        raise InputError(f"{plain.name_of(input)} is a folder. Use translate_folder.")
    format = format_to_translate(input, settings.format, settings.encoding)
    if not settings.json:
        check_output(format, output)
    work = FileWork(run, settings)
    with reserved_outputs(input, output, settings.review, run.resource_files, settings.overwrite):
        opened = work.open(input, format)
        work.write(opened, run.dispatcher.ahead(opened.blocks), output)
        document = opened.document
        if document and not (document.fragments or document.already_translated or document.notices):
            message = "It has no text to translate. Words in pictures are not read."
            work.tally.warn("the file", Fault("document", message, Span(0, 0)))
        return work.finish()


class FileWork:
    """What the files of one call share: the counts and the review."""

    def __init__(self, run: Run, settings: FileSettings) -> None:
        self._run, self._settings = run, settings
        self._lists_lines = run.options.get("n_best", 1) > 1 and not settings.json
        if settings.bilingual and (settings.json or self._lists_lines):
            raise UsageError("--bilingual writes a document, so it takes neither --json nor --n-best.")
        self.tally = Tally()
        self.sources = Counter[str | None]()
        """How many segments were in each language."""
        self._review = None
        if settings.review:
            from xindaya.pipeline.files.review import Review

            self._review = Review(settings.review)

    def open(self, input: plain.File, format: str, anchors: frozenset[str] = frozenset()) -> Opened:
        """`anchors` are the places in the file that others of its folder link to."""
        run, settings, name = self._run, self._settings, plain.name_of(input)
        if format == TEXT:
            status = plain.status_of(input)
            is_live = status is not None and not stat.S_ISREG(status.st_mode)
            return Opened(input, None, run.begin_file(name, self._lines(input), is_live=is_live))
        if self._lists_lines:
            raise UsageError("A document holds one translation of each segment. For --n-best, add --json.")
        document = open_document(
            input,
            format,
            settings.encoding,
            run.target,
            settings.bilingual,
            source=run.source,
            tag=settings.tags[1],
            anchors=anchors,
        )
        if settings.bilingual and not document.can_be_bilingual:
            log.warning("%s has no place for the originals, so it gets the translations alone.", name)
        if document.source and run.source and base(document.source) != base(run.source):
            log.warning("%s says that it is in %s. Check --from.", name, describe(document.source))
        blocks = in_blocks(fragment.segment for fragment in document.fragments)
        return Opened(input, document, run.begin_file(name, blocks, document.source))

    def _lines(self, input: plain.File) -> Iterator[Block]:
        languages = [self._run.source] if self._run.source else []
        for number, block in enumerate(
            plain.read_blocks(input, self._settings.encoding, languages=languages)
        ):
            if not number and self._settings.format is None:
                require_text(input, block.lines)
            yield Block(list(map(Segment, block.lines)), block.size)

    def write(self, opened: Opened, blocks: Iterable[Begun], output: plain.File, prefix: str = "") -> None:
        """`prefix` comes before each place."""
        if opened.document is None:
            self._write_lines(opened.input, blocks, output, prefix)
        else:
            self._write_document(opened.document, blocks, output, prefix)
        self.tally.counts["files"] += 1

    def finish(self) -> Summary:
        if self._review:
            self._review.write(self._run.target, self._settings.tags, self._settings.overwrite)
        return self.tally.summary()

    def _write_lines(
        self, input: plain.File, blocks: Iterable[Begun], output: plain.File, prefix: str
    ) -> None:
        status = plain.status_of(input)
        has_size = status and stat.S_ISREG(status.st_mode) and not plain.is_compressed(input)
        total, lines = status.st_size if status and has_size else None, 0
        with open_output(output, overwrite=self._settings.overwrite) as stream:
            for segments, translations, source in finished(blocks, total, "B"):
                with bars_hidden():
                    for segment, translation in zip(segments, translations, strict=True):
                        stream.write(f"{self._line(segment.text, translation, source, lines)}\n".encode())
                        lines += 1
                        self._note(f"{prefix}line {lines}", segment, translation, source)
                    stream.flush()

    def _line(self, text: str, translation: Translation, source: str | None, index: int) -> str:
        if self._settings.json:
            return as_json_line(translation, text, source, self._run.target)
        if self._lists_lines:
            return as_n_best_lines(translation, index)
        is_doubled = self._settings.bilingual and translation.text != text
        return f"{text}\n{translation.text}" if is_doubled else translation.text

    def _write_document(
        self, document: Document, blocks: Iterable[Begun], output: plain.File, prefix: str
    ) -> None:
        run, settings = self._run, self._settings
        fragments, source = iter(document.fragments), run.source or document.source
        results: list[Translation] = []
        with open_output(output, overwrite=settings.overwrite) as stream:
            for done in finished(blocks, len(document.fragments), "segment"):
                source = done.source
                for translation, fragment in zip(done.translations, fragments, strict=False):
                    self._note(prefix + fragment.place, fragment.segment, translation, source)
                    if settings.json:
                        line = as_json_line(
                            translation, fragment.segment.text, source, run.target, fragment.place
                        )
                        stream.write(f"{line}\n".encode())
                    results.append(
                        Translation(translation.text, marks=translation.marks, matches=translation.matches)
                    )
            if not settings.json:
                stream.write(document.write(results, source))
        for place, message in document.notices:
            self.tally.warn(prefix + place, Fault("document", message, Span(0, 0)))
        self.tally.counts["already_translated"] += document.already_translated

    def _note(self, place: str, segment: Segment, translation: Translation, source: str | None) -> None:
        self.sources[source] += 1
        self.tally.add(place, segment.text, translation, source)
        if self._review:
            self._review.add(place, segment.text, translation, source)
        elif not (self._settings.json or self._lists_lines) and (match := closest_match(translation)):
            log.info("Close match, %s (%d%%): %s", place, match.percent, " ".join(match.past_target.split()))
