"""Update the targets of one language. `LanguageSync.update` takes a file through numbered steps."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from xindaya.core.errors import XindayaError
from xindaya.core.progress import log
from xindaya.core.units import TextUnit, TranslatedUnit
from xindaya.core.version import VERSION
from xindaya.project.former_pairs import FormerPair, FormerPairs
from xindaya.project.hashing import digest
from xindaya.project.lock import LockFile
from xindaya.project.matches import ProjectMatches
from xindaya.project.own_files import LOCK_FILE
from xindaya.project.reading import Contents, ProjectReader
from xindaya.project.records import Author, PastTranslation
from xindaya.project.report import ReportBuilder, SyncReport
from xindaya.project.sections import Section
from xindaya.project.settings import FilePair
from xindaya.project.store import Digests, LastRun, ProjectStore
from xindaya.project.update import Outcome, Sentence, Shown
from xindaya.project.writing import Change, ProjectWriter

if TYPE_CHECKING:
    from xindaya.project.translating import Models


class LanguageSync:
    """Updates the targets of one language. With no writer, it only counts."""

    def __init__(
        self,
        language: str,
        reader: ProjectReader,
        lock: LockFile,
        store: ProjectStore,
        writer: ProjectWriter | None,
        models: Callable[[], "Models"],
        overwrite: bool,
    ) -> None:
        self._language, self._reader, self._lock, self._store = language, reader, lock, store
        self._writer, self._models, self._overwrite = writer, models, overwrite
        self._pairs = {pair.source: pair for pair in reader.project.pairs if pair.language == language}
        self._former = FormerPairs(reader, lock, language)
        recorded = {
            source: "".join(one.lines for one in versions)
            for (own, source), versions in lock.sections.items()
            if own == language
        }
        self._matches = ProjectMatches(recorded, lock.pushed_out.get(language, ()), self._past_translations)
        self._report = ReportBuilder(language)

    def run(self) -> SyncReport:
        """Update each target. The report is complete once the writer has been flushed."""
        for pair in self._pairs.values():
            try:
                change = self.update(pair)
            except (XindayaError, OSError) as error:
                self._report.add_failure(pair.target, error)
                continue
            if change and self._writer:
                self._writer.add(change)
        for source in self._former.unclaimed():
            self._remove(self._former.named(source))
        return self._report.report

    def update(self, pair: FilePair) -> Change | None:
        """Work out one target's new contents and record, or return None if there is nothing to store."""
        # 1. If the source, the target and the record are as the last run left them, nothing is parsed.
        found = self._reader.contents(pair)
        before = self._lock.versions(pair.language, pair.source, found.target)
        last = self._store.last_run(pair.language, pair.source)
        now = self._digests(pair, found, before)
        if last and last.digests == now:
            self._report.add(last.counts, last.to_review)
            return None

        # 2. Find the target to start from: its own, a former name's, or the store's copy of a deleted one.
        target, versions, former = found.target, before, self._former_pair(pair, found, before)
        if former:
            target, versions = former.target if target is None else target, list(former.versions)
        is_missing = target is None
        if is_missing:
            target = self._deleted_target(pair, versions, last)

        # 3. Read people's edits back, compare the source with the record, and translate what is missing.
        is_stored = last is not None and last.digests.record == now.record
        is_unedited = is_stored and last is not None and last.digests.target == now.target
        versions = [] if target is None else versions
        update = self._reader.open(pair, Contents(found.source, target), versions, is_unedited=is_unedited)
        self._matches.add(former.pair.source if former else pair.source, update.past_translations())
        translate = partial(self._translate, pair) if self._writer else None
        outcome = update.run(
            self._matches, translate, overwrite=self._overwrite, afresh=is_missing and target is not None
        )
        for place, message in outcome.notices:
            self._report.add_warning("document", f"{pair.target}, {place}", message)

        # 4. Hand the target and its record to the writer, and then the sentences to the store.
        data = target if outcome.data is None else outcome.data
        data = None if data == found.target else data
        after = Section.of(pair.target, outcome.record)
        if not self._writer:
            self._report.add(outcome.counts, outcome.to_review)
            is_stale = data is not None or found.target is None or outcome.would_write
            self._report.add_written([pair.target] * is_stale + [LOCK_FILE] * ([after] != before))
            return None
        if outcome.record.settled:
            sentences = list(update.sentences_of([unit.key for unit in outcome.record.units]))
        elif is_stored:
            sentences = list(update.sentences_of(after.keys_changed_since(before[0])))
        else:
            sentences = list(update.sentences())
        done = partial(self._stored, found.source, outcome, sentences)
        return Change(
            pair,
            found.target,
            data,
            before,
            after,
            outcome.pushed_out,
            outcome.reused,
            former and former.pair,
            done,
        )

    def _stored(
        self,
        source: bytes,
        outcome: Outcome,
        sentences: Sequence[Sentence],
        change: Change,
        error: Exception | None,
    ) -> None:
        """Enter a change in the report and the store, once the writer has stored it or has failed to."""
        pair, versions = change.pair, [change.after]
        if error:
            self._report.add_failure(pair.target, error)
            return
        self._report.add(outcome.counts, outcome.to_review)
        self._report.add_written(
            [pair.target] * (change.data is not None) + [LOCK_FILE] * (versions != change.before)
        )
        target = change.found if change.data is None else change.data
        now = Contents(target if target and pair.source == pair.target else source, target)
        run = LastRun(self._digests(pair, now, versions), outcome.counts, outcome.to_review)
        self._store.save_run(pair.language, pair.source, run, target if change.after.has_human_work else None)
        self._store.save_sentences(pair.language, pair.source, sentences)

    def _deleted_target(
        self, pair: FilePair, versions: Sequence[Section], last: LastRun | None
    ) -> bytes | None:
        """Return the store's copy of a missing target that held people's work, or warn that there is none."""
        if last and last.digests.record == digest(versions):
            return self._store.last_target(pair.language, pair.source)
        if any(one.has_human_work for one in versions):
            message = (
                "It was missing, and held people's translations. To have them back, restore it from git."
            )
            self._report.add_warning("document", pair.target, message)
        return None

    def _digests(self, pair: FilePair, contents: Contents, versions: Sequence[Section]) -> Digests:
        target = digest([VERSION, self._reader.project.source, pair, contents.target])
        return Digests(digest([contents.source]), target, digest(versions))

    def _former_pair(self, pair: FilePair, found: Contents, before: Sequence[Section]) -> FormerPair | None:
        """Return the pair that this one continues, if its source was renamed or its target has a new name."""
        if not before:
            return self._former.claim(pair, lambda: self._reader.open(pair, found, ()).source_hashes())
        is_renamed = before[-1].target != pair.target and found.target is None
        return self._former.named(pair.source) if is_renamed else None

    def _translate(
        self, pair: FilePair, units: Sequence[TextUnit], shown: Shown = list
    ) -> list[TranslatedUnit]:
        if not units:
            return []
        log.info("Translating %s into %s.", pair.source, pair.language)
        results = self._models().translate(pair.language, pair.source, units)
        for result in shown(results):
            for fault in result.translation.warnings:
                self._report.add_warning(fault.kind, f"{pair.target}, {result.unit.place}", fault.message)
        return results

    def _past_translations(self, source: str) -> list[PastTranslation]:
        """Return what a source's target holds. One that cannot be read is named in its own turn."""
        try:
            if pair := self._pairs.get(source):
                found = self._reader.contents(pair)
                versions = self._lock.versions(self._language, source, found.target)
                return list(self._reader.open(pair, found, versions).past_translations())
            return self._held_by(self._former.named(source))
        except (XindayaError, OSError):
            return []

    def _held_by(self, former: FormerPair) -> list[PastTranslation]:
        if former.target is None:
            return []
        # Its source has gone, but the record says what each translation was made for.
        update = self._reader.open(former.pair, Contents(former.target, former.target), former.versions)
        return list(update.past_translations())

    def _remove(self, former: FormerPair) -> None:
        """Push out people's translations of a source that has gone. Its target is for a person to delete."""
        pair, section = former.pair, self._lock.sections[self._language, former.pair.source][-1]
        if not section.is_removed:
            self._report.add(
                {"removed": len(section.record().units) if pair.format or not pair.target else 0}, ()
            )
        if former.target is None:
            self._report.add_written([LOCK_FILE])
            if self._writer:
                self._writer.forget(self._language, pair.source)
            return
        log.warning(
            "%s has no source, since %s has gone. Delete it, if it is not needed.", pair.target, pair.source
        )
        if section.is_removed:
            return
        self._report.add_written([LOCK_FILE])
        if self._writer:
            human = [one for one in self._past_translations(pair.source) if one.author == Author.PERSON]
            after = section._replace(is_removed=True, pending=None)
            self._writer.add(
                Change(pair, former.target, None, [section], after, human, (), None, lambda *_: None)
            )
