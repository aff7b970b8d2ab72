"""Translate only the changed sentences of a message, and join them with those that it keeps."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Mark, Segment, Span, Translation
from xindaya.core.units import TextUnit, TranslatedUnit
from xindaya.project.documents.marks import part_of
from xindaya.project.hashing import text_hash
from xindaya.text.icu import find_choices
from xindaya.text.sentences import split_sentences


class RevisedMessage:
    """A message whose source has changed. `kept` has its old translations by their sentences' hashes."""

    def __init__(self, unit: TextUnit, kept: Mapping[str, str], source: str, target: str) -> None:
        self._unit, self._source, self._target = unit, source, target
        whole, self._parts = unit.source, dict[Span, Translation | None]()
        if not kept or find_choices(whole.text):
            return
        spans = split_sentences(whole.text, source, [one.span for one in whole.constraints])
        if all(any(mark.span.within(span) == mark.span for span in spans) for mark in whole.marks):
            sentences = {span: part_of(whole, span) for span in spans}
            self._parts = {
                span: _placed(one, kept.get(text_hash(one.text))) for span, one in sentences.items()
            }
        if not any(self._parts.values()):
            self._parts = {}

    @property
    def units(self) -> list[TextUnit]:
        """What the model must translate: the changed sentences, or the whole message if it keeps none."""
        changed = (span for span, part in self._parts.items() if not part)
        sentences = [replace(self._unit, source=part_of(self._unit.source, span)) for span in changed]
        return sentences if self._parts else [self._unit]

    def joined(self, results: Iterator[TranslatedUnit]) -> TranslatedUnit:
        """Take a result for each of `units`, and return that of the message."""
        if not self._parts:
            return next(results)
        source, text, marks, end = self._unit.source.text, "", list[Mark](), 0
        for span, kept in self._parts.items():
            part, gap = kept or next(results).translation, source[end : span.start]
            if text and gap in ("", " "):
                gap = "" if is_unspaced(self._target) and not text[-1].isascii() else " "
            marks += (replace(mark, span=mark.span.shifted(len(text + gap))) for mark in part.marks)
            text, end = text + gap + part.text, span.end
        return TranslatedUnit(self._unit, Translation(text, marks=tuple(marks)), (), self._source)


def _placed(sentence: Segment, text: str | None) -> Translation | None:
    """Return an old translation with its sentence's codes marked, if it shows each of them once."""
    codes = [(mark, mark.span.of(sentence.text)) for mark in sentence.marks]
    if not text or any(not code or text.count(code) != 1 for _, code in codes):
        return None
    marks = (Mark(Span(text.index(code), text.index(code) + len(code)), mark.label) for mark, code in codes)
    return Translation(text, marks=tuple(marks))
