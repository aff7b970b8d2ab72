"""Bring a document's translation up to date. `DocumentUpdate.run` has the steps."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NoReturn

from xindaya.core.types import Span
from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.merging.merge import MergeConflictError, Merged, Recorded
from xindaya.formats.documents.registry import TEXT
from xindaya.project.documents.additions import prefer_additions, prefer_updates
from xindaya.project.documents.adopting import adopt
from xindaya.project.documents.bitext import Bitext, SentencePair, SourceParagraph, source_paragraphs
from xindaya.project.documents.composing import compose
from xindaya.project.documents.edits import read_edits, unexplained_edits
from xindaya.project.documents.parsed import ParsedDocument, ParsedFile
from xindaya.project.documents.plain_text import ParsedLines
from xindaya.project.documents.recording import as_record, from_record
from xindaya.project.documents.reusing import past_translation, reuse
from xindaya.project.documents.revising import Revised
from xindaya.project.documents.subtitles import ParsedSubtitles
from xindaya.project.documents.translating import translate_pending
from xindaya.project.documents.verifying import read_back
from xindaya.project.records import Author, FileRecord, PastTranslation
from xindaya.project.update import (
    Files,
    Matches,
    Outcome,
    ReviewItem,
    Sentence,
    Translate,
    UnreadableEditError,
    Update,
)

_SUBTITLES = ("srt", "vtt", "ass")
_UNDO = "Undo that edit, or copy the new source's version there, and make it again after the next run."
_OR_OVERWRITE = "Or give `overwrite=True`: the lock file then keeps your sentences, but not code or layout."


def parse_source(files: Files) -> ParsedFile:
    """Parse a source of any format but a catalogue's. Its `parse_target` reads the translation."""
    if files.format == TEXT:
        return ParsedLines(files.source)
    return (ParsedSubtitles if files.format in _SUBTITLES else ParsedDocument)(files.source, files.format)


class DocumentUpdate(Update):
    """Updates a document sentence by sentence, and keeps people's edits with their markup and layout."""

    def __init__(self, files: Files, records: Sequence[FileRecord]) -> None:
        super().__init__(files, records)
        self._source = parse_source(files)
        self._target, self._recorded = self._read_target()
        self._updated: Bitext | None = None

    def _read_target(self) -> tuple[ParsedFile | None, Bitext | None]:
        """Parse the target, and read its edits back if it has a record. An empty one counts as missing."""
        request = self.files.target
        if not request or not request.data.strip():
            return None, Bitext()
        versions, readings = list(map(from_record, self.records)), []
        for recorded in versions:
            target = self._source.parse_target(request, [one.layout for one in recorded.paragraphs])
            if not target.units and any(pair.paragraph is not None for pair in recorded.pairs):
                return None, Bitext()
            if edited := read_edits(recorded, target):
                readings.append((unexplained_edits(edited, recorded, versions), target, edited))
        if readings:
            # After a kill there may be two records. The true one leaves fewer edits unexplained.
            return min(readings, key=lambda reading: reading[0])[1:]
        target = self._source.parse_target(request, ())
        return (target, None) if target.units else (None, Bitext())

    @cached_property
    def _paragraphs(self) -> list[SourceParagraph]:
        return source_paragraphs(self._source)

    @cached_property
    def _bitext(self) -> Bitext | None:
        """The target as it is, with the source that it was made for. None if the two cannot be paired."""
        if self._recorded or not self._target:
            return self._recorded
        return adopt(source_paragraphs(self._source), self._source, self._target)

    def source_hashes(self) -> set[str]:
        return {sentence.hash for paragraph in self._paragraphs for sentence in paragraph.sentences}

    def past_translations(self) -> list[PastTranslation]:
        pairs = self._bitext.pairs if self._bitext else ()
        return [self._past(pair) for pair in pairs if pair.text and pair.state != State.NEW]

    def _past(self, pair: SentencePair) -> PastTranslation:
        return past_translation(pair, self.files.source.name, self._target)

    def run(
        self, matches: Matches, translate: Translate | None, *, overwrite: bool = False, afresh: bool = False
    ) -> Outcome:
        # 1. People's edits have been read back. A target that could not be paired can only be replaced.
        old, target = (self._bitext, self._target) if self._bitext else (Bitext(), None)
        if not self._bitext and not overwrite:
            self._refuse(
                "", "it cannot be paired with its source", "Give both the same paragraphs, or delete it."
            )

        # 2. Compare the source with the record. Pairs whose sources are the same stay, wherever those moved.
        revised = Revised(old, self._paragraphs, afresh=afresh)

        # 3. Other sentences take a translation that the project has or had. Only the rest go to the model.
        reused = reuse(revised, self._source, matches, afresh=afresh)
        is_stale = translate_pending(revised.paragraphs, self._source, translate)
        if target and translate:
            prefer_updates(revised)
            prefer_additions(revised, old.pairs, target)

        # 4. Merge the translations, and the source's changes of markup and layout, into the person's file.
        merged = self._merge(old, revised, target, overwrite)
        is_written = not target or merged.data != target.request.data

        # 5. Read the result back: the record must have it as it reads, and no text of a person's may be lost.
        if not target or is_written or merged.layouts != [one.layout for one in old.paragraphs]:
            target = self._source.parse_target(self._written(merged.data), merged.layouts)
        pairs, lost, altered = read_back(revised.paragraphs, revised.notes, target)
        if not overwrite:
            self._require_edits(lost)
        sentences = (paragraph.sentences for paragraph in self._paragraphs)
        new = Bitext(list(map(SourceParagraph, sentences, merged.layouts)), pairs, merged.layout)

        # 6. Hand on what people wrote and the new target lacks, and list what needs review.
        dropped = revised.dropped if self._bitext else self._unpaired()
        gone = [self._past(pair) for pair in (*dropped, *lost, *altered) if pair.is_human]
        if translate:
            self._updated = new
        return Outcome(
            as_record(new),
            merged.data if translate and is_written else None,
            revised.counts,
            list(self._to_review(new, target, {one.source: one for one in gone}, matches)),
            _not_reused(gone, reused),
            reused,
            merged.notices if translate and is_written else [],
            would_write=is_written or (is_stale and not translate),
        )

    def _written(self, data: bytes) -> DocumentInput:
        return DocumentInput(self._target_name, data, source=self.files.source.target)

    def _require_edits(self, lost: Sequence[SentencePair]) -> None:
        for pair in lost:
            if self._target and pair.paragraph is not None:
                place = self._target.units[pair.paragraph].place
                self._refuse(place, "the new version has no place for this edit", _UNDO)

    @property
    def _target_name(self) -> str:
        return self.files.target.name if self.files.target else self.files.source.name

    def _refuse(self, place: str, cause: str, remedy: str) -> NoReturn:
        where = ", ".join(filter(None, (self._target_name, place)))
        raise UnreadableEditError(
            f"{where}: {cause.rstrip('.')}, so the file is left alone. {remedy} {_OR_OVERWRITE}"
        )

    def _unpaired(self) -> list[SentencePair]:
        """Return each paragraph of the target as a person's own."""
        assert self._target
        own, target = SentencePair((), State.TRANSLATED, Author.PERSON), self._target
        return [own.found_at(target, at, Span(0, len(target.text(at)))) for at in range(len(target.units))]

    def _merge(self, old: Bitext, revised: Revised, target: ParsedFile | None, overwrite: bool) -> Merged:
        paragraphs = [
            compose(at, drafts, revised.origins.get(at), self._source, target)
            for at, drafts in enumerate(revised.paragraphs)
        ]
        targets = [list(dict.fromkeys(pair.paragraph or 0 for pair in pairs)) for pairs in revised.held]
        # A paragraph that a person joined to another takes only its own words with it when it is removed.
        surviving = set(revised.origins.values())
        needed = {index for at in surviving for index in targets[at]}
        recorded = [
            Recorded(one.layout, [index for index in targets[at] if at in surviving or index not in needed])
            for at, one in enumerate(old.paragraphs)
        ]
        try:
            merged = self._source.merge(target, paragraphs, recorded, old.layout, overwrite=overwrite)
        except MergeConflictError as conflict:
            self._refuse(conflict.place, conflict.cause, _UNDO)
        layouts = [one.layout for one in old.paragraphs], old.layout
        is_same = revised.is_same and (not self._recorded or layouts == (merged.layouts, merged.layout))
        return merged._replace(data=target.request.data) if target and is_same else merged

    def _to_review(
        self, new: Bitext, target: ParsedFile, gone: dict[str, PastTranslation], matches: Matches
    ) -> Iterator[ReviewItem]:
        for pair in (one for one in new.pairs if one.state == State.NEEDS_REVIEW and one.sources):
            past = (
                gone.get(pair.close_match) or matches.pushed_out(pair.close_match)
                if pair.close_match
                else None
            )
            file, at = (
                (self._source, pair.sources[0].paragraph)
                if pair.paragraph is None
                else (target, pair.paragraph)
            )
            texts = self._source_text(pair), pair.text, past.text if past else None
            yield ReviewItem(self._target_name, file.units[at].place, pair.key, *texts)

    def _source_text(self, pair: SentencePair) -> str:
        first, last = pair.sources[0], pair.sources[-1]
        if last.number - first.number >= len(pair.sources):
            return " ".join(one.text for one in pair.sources)
        return self._source.text(first.paragraph)[first.span.start : last.span.end]

    def sentences(self) -> Iterator[Sentence]:
        pairs = self._updated.pairs if self._updated else []
        if not self._updated and self._bitext:
            revised = Revised(self._bitext, self._paragraphs)
            pairs = [draft.pair for drafts in revised.paragraphs for draft in drafts]
        for pair in (one for one in pairs if one.sources and one.text and one.state != State.NEW):
            yield Sentence(pair.key, self._source_text(pair), pair.text, pair.state, pair.author)


def _not_reused(gone: Sequence[PastTranslation], reused: Sequence[PastTranslation]) -> list[PastTranslation]:
    back = {(one.source, one.text) for one in reused}
    return [one for one in gone if (one.source, one.text) not in back]
