"""Update a catalogue: compare its entries by key, translate those that are missing, and splice them in.

The target is edited in place, so its order, its comments and any entries of its own stay.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.catalogues.entries import SETTING, SINGLE, Entry, Forms
from xindaya.project.catalogues.changed_keys import pair_by_words
from xindaya.project.catalogues.read_back import read_back
from xindaya.project.catalogues.sentences import paired_forms, translations_by_sentence
from xindaya.project.catalogues.source import NO_TEXT, SourceCatalogue, target_hash
from xindaya.project.catalogues.target import read_target, with_changes
from xindaya.project.hashing import word_hashes
from xindaya.project.records import Author, FileRecord, PastTranslation, UnitRecord
from xindaya.project.update import Files, Matches, Outcome, ReviewItem, Sentence, Translate, Update

_MISSING = Entry({})


class CatalogueUpdate(Update):
    """The update of a file whose messages have keys. Its unit is the entry, with all of its plural forms."""

    def __init__(self, files: Files, records: Sequence[FileRecord], source: SourceCatalogue) -> None:
        super().__init__(files, records)
        self._source, self._target = source, read_target(files, source)
        self._recorded = [unit for record in records for unit in record.units]
        self._old_entries: Mapping[str, Entry] = self._target.entries if self._target else {}
        self._settled = records[0].settled if records else {}
        self._old_units = read_back(
            source, self._old_entries, self._recorded, set(self._settled), files.source.target or ""
        )
        self._entries: Mapping[str, Entry] = self._old_entries
        self._units = dict(self._old_units)
        """The target's entries and their records, which `run` brings up to date."""
        self._changes: dict[str, Entry | None] = {}
        self._changes_fit = True
        """Whether every changed entry comes from the filter, and has the plural forms that the target has."""

    def source_hashes(self) -> set[str]:
        return set(self._source.hashes.values())

    def past_translations(self) -> Iterable[PastTranslation]:
        files, units, settled = self.files, self._old_units, self._settled
        return (
            _as_past(files, unit, entry)
            for key, entry in self._old_entries.items()
            if (unit := units.get(key) or settled.get(key))
            and unit.target != NO_TEXT
            and entry.syntax != SETTING
        )

    def sentences(self) -> Iterator[Sentence]:
        return self.sentences_of(self._source.hashes)

    def sentences_of(self, keys: Collection[str]) -> Iterator[Sentence]:
        originals, sources = self._source.file.entries, self._source.hashes
        for key in keys:
            if (unit := self._units.get(key)) and unit.source == sources.get(key) and unit.target != NO_TEXT:
                for original, text in paired_forms(originals[key].original, self._entries[key].texts):
                    yield Sentence(key, original, text, unit.state, unit.author)

    def run(
        self, matches: Matches, translate: Translate | None, *, overwrite: bool = False, afresh: bool = False
    ) -> Outcome:
        sources, outcome = self._source.hashes, Outcome(FileRecord(()))

        # 1. Keep each translation whose source is unchanged. The others leave their keys.
        leaving = {
            key: self._units.pop(key)
            for key, unit in self._old_units.items()
            if (unit.source != sources.get(key) or (afresh and not unit.is_human))
            and not self._is_locked(key)
        }
        self._changes = {key: None for key in leaving if key not in sources} | self._confirmed_drafts()
        done = {*self._units, *self._settled}
        wanted = [key for key in sources if key not in done and not self._is_locked(key)]

        # 2. A source that has moved to another key takes its translation along.
        wanted = self._move(wanted, leaving, afresh)
        outcome.counts["kept"] = len(sources) - len(wanted)

        # 3. Where both sides have changed, the person's edit wins, though it may be of the old source.
        edited = self._edited_since_last_run([key for key in wanted if key in leaving], leaving)
        for key in edited:
            self._set(key, self._old_entries[key], State.NEEDS_REVIEW, Author.PERSON)
            outcome.counts["changed"] += 1
            del leaving[key]
        wanted = [key for key in wanted if key not in self._units]

        # 4. The rest is new or changed. If the project has no translation of it, the model makes one.
        replaced = self._replaced(wanted, leaving)
        outcome.counts.update("changed" if key in replaced else "new" for key in wanted)
        continued = {unit.key for unit in replaced.values()}
        outcome.counts["removed"] = len(leaving.keys() - continued) + self._count_deleted_from_both()
        outcome.pushed_out = [
            _as_past(self.files, self._old_units[key], self._old_entries[key])
            for key in sorted({*leaving, *continued, *edited})
            if self._old_units[key].is_human
        ]
        reused = self._reuse(wanted, matches, afresh)
        outcome.reused = list(reused.values())
        outcome.notices = self._translate([key for key in wanted if key not in reused], replaced, translate)

        # 5. What takes the place of a person's translation needs review, unless it is theirs from before.
        for key, old in replaced.items():
            is_back = key in reused and (reused[key].key, reused[key].file) == (key, self.files.source.name)
            if (old.is_human or old.state == State.NEEDS_REVIEW) and not is_back:
                offered = old.source if old.is_human else old.close_match
                self._units[key] = self._units[key]._replace(state=State.NEEDS_REVIEW, close_match=offered)

        # 6. Write the changes, and record each translation as it will be read back.
        outcome.would_write, outcome.data = bool(self._changes), self._write(is_dry_run=not translate)
        outcome.record = FileRecord(
            [self._finished(self._units[key]) for key in sorted(self._units)], settled=self._settled
        )
        outcome.to_review = list(self._to_review(outcome.pushed_out, matches))
        return outcome

    def _is_locked(self, key: str) -> bool:
        """Tell whether an entry stays as it is. A bilingual file keeps even those that its source locks."""
        if not (entry := self._old_entries.get(key)):
            return False
        return entry.is_locked or (self._source.file.is_bilingual and key in self._source.locked)

    def _confirmed_drafts(self) -> dict[str, Entry | None]:
        """Return the entries that a person has confirmed, and that the file still marks as drafts."""
        return {
            key: entry
            for key, unit in self._units.items()
            if unit.state in CONFIRMED and (entry := self._old_entries[key]).state not in (None, *CONFIRMED)
            if not entry.is_locked
        }

    def _count_deleted_from_both(self) -> int:
        gone = {unit.key: unit.source for unit in self._recorded if unit.key not in self._old_entries}
        sources = set(self._source.hashes.values()) if gone else set()
        return sum(
            key not in self._source.file.entries and source not in sources for key, source in gone.items()
        )

    def _set(self, key: str, entry: Entry, state: State, author: Author) -> None:
        self._units[key] = self._source.record(key, self._source.original(key), "", state, author)
        self._changes[key] = entry

    def _move(self, wanted: Sequence[str], leaving: dict[str, UnitRecord], afresh: bool) -> list[str]:
        """Give wanted keys the leaving translations of their sources, and return the keys that get none."""
        # Repeats of one source are paired in their order.
        waiting = defaultdict(list)
        for key in reversed([key for key in self._old_entries if key in leaving] if leaving else []):
            if leaving[key].is_human or not afresh:
                waiting[leaving[key].source].append(key)
        for key in wanted:
            if old_keys := waiting.get(self._source.hashes[key]):
                old = leaving.pop(old_keys.pop())
                self._units[key], self._changes[key] = old._replace(key=key), self._old_entries[old.key]
        return [key for key in wanted if key not in self._units]

    def _edited_since_last_run(self, keys: Sequence[str], leaving: Mapping[str, UnitRecord]) -> list[str]:
        last = {(unit.key, unit.target) for unit in self._recorded} if keys else set()
        known = {key for key, _ in last}
        return [key for key in keys if key in known and (key, leaving[key].target) not in last]

    def _replaced(self, wanted: Sequence[str], leaving: Mapping[str, UnitRecord]) -> dict[str, UnitRecord]:
        """Return the leaving translation that each changed entry had.

        That is the one under its key, or else a removed one with like words: a PO entry's key is its source.
        """
        replaced = {key: leaving[key] for key in wanted if key in leaving}
        if len(replaced) == len(wanted):
            return replaced
        # Xcode keeps such an entry, and marks it as stale.
        stale = self._source.locked if self._source.file.is_multilingual else ()
        leaving = {
            **leaving,
            **{key: self._old_units[key] for key in sorted(stale) if key in self._old_units},
        }
        removed = {
            key: _words(source) if (source := self._old_entries[key].source) else unit.words
            for key, unit in leaving.items()
            if key not in replaced
        }
        new = {key: _words(self._source.original(key)) for key in wanted if removed and key not in replaced}
        return replaced | {key: leaving[old] for key, old in pair_by_words(new, removed).items()}

    def _reuse(self, wanted: Sequence[str], matches: Matches, afresh: bool) -> dict[str, PastTranslation]:
        """Take people's translations from anywhere, and the model's from another file."""
        reused, name = {}, self.files.source.name
        for key in wanted:
            is_prose = self._source.is_prose(key)
            found = [
                past
                for past in matches.exact(self._source.hashes[key])
                if past.author == Author.PERSON or (past.file != name and not afresh)
                if (is_prose or (past.file, past.key) == (name, key)) and self._can_hold(key, past)
            ]
            if found:
                past = min(
                    found, key=lambda one: (one.author != Author.PERSON, one.key != key, one.file != name)
                )
                self._set(key, Entry(past.texts, xml=(past.markup or {}).get("xml")), past.state, past.author)
                reused[key], self._changes_fit = past, False
        return reused

    def _can_hold(self, key: str, past: PastTranslation) -> bool:
        """Tell whether a translation fits an entry. Plural forms and markup are each format's own."""
        if past.markup is None:
            return self._source.file.entries[key].xml is None or past.file == self.files.source.name
        return isinstance(past.markup, dict) and past.markup.get("format") == self.files.format

    def _translate(
        self, keys: Sequence[str], replaced: Mapping[str, UnitRecord], translate: Translate | None
    ) -> list[tuple[str, str]]:
        """Have the model translate some entries, and return the filter's notices."""
        if not translate or (self._target and not keys):
            for key in keys:
                self._set(key, _MISSING, State.MACHINE, Author.MODEL)
            return []
        # A run that only reads edits back needs neither the filters nor the pipeline.
        from xindaya.project.catalogues.translating import translate_entries

        kept = {
            key: translations_by_sentence(
                old, self._old_entries[old.key].texts, self.files.source.target or ""
            )
            for key in keys
            if (old := replaced.get(key)) and old.details
        }
        done = translate_entries(self.files, self._source, keys, kept, translate, is_whole=not self._target)
        self._target = self._target or done.file
        for key in keys:
            entry, state = done.file.entries.get(key, _MISSING), done.states.get(key, State.NEW)
            self._set(key, entry, state, Author.MEMORY if state in CONFIRMED else Author.MODEL)
            self._changes_fit &= SINGLE in entry.texts or done.file.numbering == self._target.numbering
        return done.notices

    def _write(self, *, is_dry_run: bool) -> bytes | None:
        """Return the target with the changes in it, or None if it stays as it is."""
        changes = {
            key: entry and entry._replace(state=self._units[key].state)
            for key, entry in self._changes.items()
        }
        data, self._entries = None, {**self._old_entries, **{key: one for key, one in changes.items() if one}}
        if self._target and not is_dry_run:
            data, self._entries = with_changes(
                self.files, self._source, self._target, changes, fit=self._changes_fit
            )
        for key in changes.keys() & self._units.keys():
            self._units[key] = self._units[key]._replace(target=target_hash(self._entries.get(key, _MISSING)))
        return None if self.files.target and data == self.files.target.data else data

    def _finished(self, unit: UnitRecord) -> UnitRecord:
        """Give a person's translation its word hashes, and drop an offer that is settled."""
        if unit.close_match and unit.state != State.NEEDS_REVIEW:
            unit = unit._replace(close_match="")
        if unit.words or not unit.is_human or unit.key not in self._source.hashes:
            return unit
        return unit._replace(words=_words(self._source.original(unit.key)))

    def _to_review(self, pushed_out: Sequence[PastTranslation], matches: Matches) -> Iterator[ReviewItem]:
        offers, name = (
            {past.source: past for past in pushed_out},
            (self.files.target or self.files.source).name,
        )
        for key in sorted(key for key, unit in self._units.items() if unit.state == State.NEEDS_REVIEW):
            if key in self._source.hashes:
                offered, texts = self._units[key].close_match, self._entries.get(key, _MISSING).texts
                offer = offers.get(offered) or matches.pushed_out(offered) if offered else None
                source, target = (" | ".join(one.values()) for one in (self._source.original(key), texts))
                yield ReviewItem(name, f"key {key}", key, source, target, offer.text if offer else None)


def _as_past(files: Files, unit: UnitRecord, entry: Entry) -> PastTranslation:
    is_plain = entry.xml is None and len(entry.texts) == 1 and SINGLE in entry.texts
    markup = None if is_plain else {"format": files.format, "xml": entry.xml}
    author = Author.PERSON if unit.is_human else unit.author
    return PastTranslation(
        unit.source, unit.words, files.source.name, unit.key, unit.state, author, entry.texts, markup
    )


def _words(original: Forms) -> str:
    return word_hashes(" ".join(original.values()))
