"""Update a file that is only copied, such as a picture. One that a person has replaced stays."""

from collections.abc import Iterator

from xindaya.core.units import State
from xindaya.project.hashing import file_hash
from xindaya.project.records import Author, FileRecord, PastTranslation, UnitRecord
from xindaya.project.update import Matches, Outcome, ReviewItem, Sentence, Translate, Update

_KEY = "file"


class CopyUpdate(Update):
    """The update of a file that no format reads. It has one unit, the whole file, which is never counted."""

    def source_hashes(self) -> set[str]:
        return {file_hash(self.files.source.data)}

    def past_translations(self) -> Iterator[PastTranslation]:
        return iter(())

    def sentences(self) -> Iterator[Sentence]:
        return iter(())

    def run(
        self, matches: Matches, translate: Translate | None, *, overwrite: bool = False, afresh: bool = False
    ) -> Outcome:
        original, copy = self.files.source, self.files.target
        source, target = file_hash(original.data), file_hash(copy.data if copy else None)
        last = next((unit for record in self.records for unit in record.units if unit.target == target), None)
        if not copy or target == source or (last and not last.is_human):
            unit = UnitRecord(_KEY, State.NEW, Author.MODEL, source, source)
            return Outcome(FileRecord([unit]), original.data if target != source else None)
        state = State.TRANSLATED
        if last:
            state = last.state if last.source == source else State.NEEDS_REVIEW
        item = ReviewItem(copy.name, "the file", _KEY, original.name, copy.name)
        record = FileRecord([UnitRecord(_KEY, state, Author.PERSON, source, target)])
        return Outcome(record, to_review=[item] if state == State.NEEDS_REVIEW else [])
