"""Update a catalogue: compare its entries by key, translate those that are missing, and splice them in.

The target is edited in place, so its order, its comments and any entries of its own stay.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from xindaya.core.errors import InputError
from xindaya.core.languages import find_language
from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry, Forms
from xindaya.project.catalogues.read_back import read_back
from xindaya.project.catalogues.sentences import paired_forms, translations_by_sentence
from xindaya.project.catalogues.source import NO_TEXT, SourceCatalogue, target_hash
from xindaya.project.catalogues.translating import translate_entries
from xindaya.project.hashing import as_words, word_hashes
from xindaya.project.records import Author, FileRecord, PastTranslation, UnitRecord
from xindaya.project.update import Files, Matches, Outcome, ReviewItem, Sentence, Translate, Update

_LEAST_ALIKE = 0.5
"""A new message with this share of a removed one's words is that message, changed. Most have few words."""
_MOST_COMPARISONS = 10_000_000
_MISSING = Entry({})


class CatalogueUpdate(Update):
    """The update of a file whose messages have keys. Its unit is the entry, with all of its plural forms."""

    def __init__(self, files: Files, records: Sequence[FileRecord], source: SourceCatalogue) -> None:
        super().__init__(files, records)
        self._source, self._target = source, _read_target(files, source)
        self._entries: Mapping[str, Entry] = self._target.entries if self._target else {}
        hashes = {key: target_hash(entry) for key, entry in self._entries.items()}
        self._recorded = [unit for record in records for unit in record.units]
        self._units = read_back(source, self._entries, hashes, self._recorded)
        """The record of each translation in `_entries`. `run` brings both up to date."""
        self._changes: dict[str, Entry | None] = {}

    def source_hashes(self) -> set[str]:
        return set(self._source.hashes.values())

    def past_translations(self) -> Iterator[PastTranslation]:
        return (self._past(unit) for unit in self._units.values() if unit.target != NO_TEXT)

    def sentences(self) -> Iterator[Sentence]:
        for key, source in self._source.hashes.items():
            if (unit := self._units.get(key)) and unit.source == source and unit.target != NO_TEXT:
                for original, text in paired_forms(self._source.original(key), self._entries[key].texts):
                    yield Sentence(key, original, text, unit.state, unit.author)

    def run(
        self, matches: Matches, translate: Translate | None, *, overwrite: bool = False, afresh: bool = False
    ) -> Outcome:
        sources, outcome = self._source.hashes, Outcome(FileRecord(()))
        locked = self._locked()

        # 1. Keep each translation whose source is unchanged. The others leave their keys.
        leaving = {
            key: unit
            for key, unit in self._units.items()
            if (unit.source != sources.get(key) or (afresh and not unit.is_human)) and key not in locked
        }
        for key in leaving:
            del self._units[key]
        self._changes = {key: None for key in leaving if key not in sources}
        wanted = [key for key in sources if key not in self._units and key not in locked]

        # 2. A source that has moved to another key takes its translation along.
        self._move(wanted, leaving, afresh)
        wanted = [key for key in wanted if key not in self._units]
        outcome.counts["kept"] = len(sources) - len(wanted)

        # 3. Where both sides have changed, the person's edit wins, though it may be of the old source.
        for key in self._edited_since_last_run([key for key in wanted if key in leaving], leaving):
            target = leaving.pop(key).target
            self._set(key, self._entries[key], State.NEEDS_REVIEW, Author.PERSON, target)
            outcome.counts["changed"] += 1
        wanted = [key for key in wanted if key not in self._units]

        # 4. The rest is new or changed. If the project has no translation of it, the model makes one.
        replaced = self._replaced(wanted, leaving)
        outcome.counts.update("changed" if key in replaced else "new" for key in wanted)
        outcome.counts["removed"] = len(leaving) - len(replaced)
        outcome.pushed_out = [self._past(unit) for unit in leaving.values() if unit.is_human]
        reused = self._reuse(wanted, matches, afresh)
        outcome.reused = list(reused.values())
        draft = self._translate([key for key in wanted if key not in reused], replaced, translate, outcome)

        # 5. What takes the place of a person's translation needs review, unless it is theirs from before.
        for key, old in replaced.items():
            is_back = key in reused and (reused[key].key, reused[key].file) == (key, self.files.source.name)
            if (old.is_human or old.state == State.NEEDS_REVIEW) and not is_back:
                offered = old.source if old.is_human else old.close_match
                self._units[key] = self._units[key]._replace(state=State.NEEDS_REVIEW, close_match=offered)

        # 6. Write the changes, and record each translation as it reads back.
        outcome.would_write = bool(self._changes)
        if translate:
            outcome.data = self._write(draft)
        self._units = {key: self._finished(self._units[key]) for key in sorted(self._units)}
        outcome.record = FileRecord(list(self._units.values()))
        outcome.to_review = list(self._to_review(outcome.pushed_out, matches))
        return outcome

    def _locked(self) -> set[str]:
        """Return the keys that stay as they are. A bilingual file keeps even those that its source locks."""
        source = self._source.file
        return {
            key
            for key, entry in self._entries.items()
            if entry.is_locked or (source.is_bilingual and source.entries.get(key, _MISSING).is_locked)
        }

    def _past(self, unit: UnitRecord) -> PastTranslation:
        entry = self._entries.get(unit.key, _MISSING)
        is_plain = entry.xml is None and len(entry.texts) == 1 and SINGLE in entry.texts
        markup = None if is_plain else {"format": self.files.format, "xml": entry.xml}
        author = Author.PERSON if unit.is_human else unit.author
        return PastTranslation(
            unit.source, unit.words, self.files.source.name, unit.key, unit.state, author, entry.texts, markup
        )

    def _set(self, key: str, entry: Entry, state: State, author: Author, target: str = "") -> None:
        self._units[key] = self._source.record(key, self._source.original(key), target, state, author)
        self._changes[key] = entry

    def _move(self, wanted: Sequence[str], leaving: dict[str, UnitRecord], afresh: bool) -> None:
        """Give wanted keys the leaving translations of their sources. Repeats are paired in their order."""
        waiting = defaultdict(list)
        for key in reversed(list(filter(leaving.__contains__, self._entries)) if leaving else []):
            if leaving[key].is_human or not afresh:
                waiting[leaving[key].source].append(key)
        for key in wanted:
            if old_keys := waiting.get(self._source.hashes[key]):
                old = leaving.pop(old_keys.pop())
                self._units[key], self._changes[key] = old._replace(key=key), self._entries[old.key]

    def _edited_since_last_run(self, keys: Sequence[str], leaving: Mapping[str, UnitRecord]) -> list[str]:
        last = {(unit.key, unit.target) for unit in self._recorded} if keys else set()
        known = {key for key, _ in last}
        return [key for key in keys if key in known and (key, leaving[key].target) not in last]

    def _replaced(self, wanted: Sequence[str], leaving: Mapping[str, UnitRecord]) -> dict[str, UnitRecord]:
        """Return the leaving translation that each changed entry had.

        That is the one under its key, or else a removed one with like words: a PO entry's key is its source.
        """
        replaced = {key: leaving[key] for key in wanted if key in leaving}
        new = [key for key in wanted if key not in replaced]
        removed = {
            key: as_words(_words(source) if (source := self._entries[key].source) else unit.words)
            for key, unit in leaving.items()
            if key not in replaced
        }
        removed = {key: words for key, words in removed.items() if words}
        found = []
        for key in new[: _MOST_COMPARISONS // len(removed)] if removed else ():
            words, scorer = as_words(_words(self._source.original(key))), Levenshtein.normalized_similarity
            if best := extractOne(words, removed, scorer=scorer, score_cutoff=_LEAST_ALIKE):
                found.append((-best[1], key, best[2]))
        for _, key, old_key in sorted(found):
            if removed.pop(old_key, None):
                replaced[key] = leaving[old_key]
        return replaced

    def _reuse(self, wanted: Sequence[str], matches: Matches, afresh: bool) -> dict[str, PastTranslation]:
        """Take people's translations from anywhere, and the model's for an entry from another file."""
        reused, name = {}, self.files.source.name
        for key in wanted:
            found = [
                past
                for past in matches.exact(self._source.hashes[key])
                if past.author == Author.PERSON or (past.file != name and not afresh)
                if self._can_hold(key, past)
            ]
            if found:
                reused[key] = past = min(
                    found, key=lambda one: (one.author != Author.PERSON, one.key != key, one.file != name)
                )
                self._set(key, Entry(past.texts, xml=(past.markup or {}).get("xml")), past.state, past.author)
        return reused

    def _can_hold(self, key: str, past: PastTranslation) -> bool:
        """Tell whether a translation fits an entry. Plural forms and markup are each format's own."""
        if past.markup is None:
            return self._source.file.entries[key].xml is None or past.file == self.files.source.name
        return isinstance(past.markup, dict) and past.markup.get("format") == self.files.format

    def _translate(
        self,
        keys: Sequence[str],
        replaced: Mapping[str, UnitRecord],
        translate: Translate | None,
        outcome: Outcome,
    ) -> Entries | None:
        """Have the model translate some entries. Return the filter's file, if that is to be the target."""
        if not translate:
            for key in keys:
                self._set(key, Entry({}), State.MACHINE, Author.MODEL)
            return None
        if self._target and not keys:
            return None
        language = self.files.source.target or ""
        kept = {
            key: translations_by_sentence(old, self._entries[old.key].texts, language)
            for key in keys
            if (old := replaced.get(key)) and old.details
        }
        done = translate_entries(self.files, self._source, keys, kept, translate, is_whole=not self._target)
        outcome.notices += done.notices
        for key in keys:
            state = done.states.get(key, State.NEW)
            author = Author.MEMORY if state in CONFIRMED else Author.MODEL
            self._set(key, done.file.entries.get(key) or Entry({}), state, author)
        return None if self._target else done.file

    def _write(self, draft: Entries | None) -> bytes | None:
        """Return the target with the changes in it, after checking that no other entry has changed."""
        base = self._target or draft
        assert base
        changes = {
            key: entry and entry._replace(state=self._units[key].state)
            for key, entry in self._changes.items()
        }
        if self._source.file.is_bilingual:
            # A bilingual file has every unit, even one that is not to be translated.
            entries = self._source.file.entries.items()
            changes |= {key: one for key, one in entries if one.is_locked and key not in base.entries}
        changes = {key: entry for key, entry in changes.items() if not self._has_already(base, key, entry)}
        data, written = base.request.data, base
        if changes:
            data = base.updated(self._source.file, changes)
            written = self._source.read_translation(self.files, data)
        for key, entry in base.entries.items() if changes else ():
            if key not in changes and entry.texts != written.entries.get(key, _MISSING).texts:
                raise InputError(f"{base.request.name}, {base.place(key)}: an update would disturb {key}.")
        self._entries = written.entries
        for key in self._changes.keys() & self._units.keys():
            self._units[key] = self._units[key]._replace(target=target_hash(self._entries.get(key, _MISSING)))
        self._target = written
        return None if self.files.target and data == self.files.target.data else data

    def _has_already(self, file: Entries, key: str, entry: Entry | None) -> bool:
        """Tell whether a file has an entry as it is to be set, or lacks one that has nothing to set."""
        if not (held := file.entries.get(key)):
            return not entry or not (entry.texts or entry.source)
        return bool(
            entry
            and (held.texts, held.xml) == (entry.texts, entry.xml)
            and (held.state is None or (held.state in CONFIRMED) == (entry.state in CONFIRMED))
            and held.source in (None, self._source.original(key))
        )

    def _finished(self, unit: UnitRecord) -> UnitRecord:
        if unit.close_match and unit.state != State.NEEDS_REVIEW:
            unit = unit._replace(close_match="")
        if unit.words or not unit.is_human or unit.key not in self._source.hashes:
            return unit
        return unit._replace(words=_words(self._source.original(unit.key)))

    def _to_review(self, pushed_out: Sequence[PastTranslation], matches: Matches) -> Iterator[ReviewItem]:
        offers = {past.source: past for past in pushed_out}
        for key, unit in self._units.items():
            if unit.state == State.NEEDS_REVIEW and key in self._source.hashes:
                offer = offers.get(unit.close_match) or matches.pushed_out(unit.close_match)
                yield ReviewItem(
                    (self.files.target or self.files.source).name,
                    self._target.place(key) if self._target and key in self._target.entries else "",
                    key,
                    " | ".join(self._source.original(key).values()),
                    " | ".join(self._entries.get(key, _MISSING).texts.values()) if unit.target else "",
                    offer.text if offer and unit.close_match else None,
                )


def _read_target(files: Files, source: SourceCatalogue) -> Entries | None:
    if source.file.is_multilingual and (not files.target or files.target.data == files.source.data):
        return source.file
    if files.target and files.target.data.strip():
        return source.read_translation(files, files.target.data)
    # A translator's XLIFF may come with some of its targets.
    is_begun = source.file.is_bilingual and find_language(source.file.language or "") == files.source.target
    return source.read_translation(files, files.source.data) if is_begun else None


def _words(original: Forms) -> str:
    return word_hashes(" ".join(original.values()))
