"""Translate a stream of texts block by block, in bounded memory."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from xindaya.core.types import Constraint, Segment, Span, Translation
from xindaya.pipeline.context import Reading
from xindaya.pipeline.dispatch import Pending, Report, Start
from xindaya.pipeline.job import Job
from xindaya.pipeline.layout import constraint_spans, take_apart
from xindaya.pipeline.leverage import Recall
from xindaya.pipeline.plural_branches import PluralBranches
from xindaya.pipeline.plurals import find_messages, with_plain_apostrophes
from xindaya.text.delimiters import space_edits
from xindaya.text.edits import Rewrite, blanked
from xindaya.text.syntax import Level
from xindaya.text.words import LETTER

# About 2,000 sentences of news. With their links they take some 10 MB.
_REMEMBERED_CHARACTERS = 250_000


class _Slot:
    """A sentence's translation, or the way to get it."""

    translation: Translation
    fill: Callable[[Report], None] | None = None
    has_failed = False


class Stream:
    """Remembers recent sentences, so that one that is repeated is translated once."""

    def __init__(self, job: Job, start: Start) -> None:
        self.job, self._start = job, start
        self._recent: OrderedDict[Segment, _Slot] = OrderedDict()
        self._characters = 0

    def begin(self, segments: Sequence[Segment], reading: Reading) -> Pending:
        """Later blocks may begin before this one's translations are asked for."""
        if self.job.options.raw:
            return self._begin(segments, reading)
        plain = [with_plain_apostrophes(segment, self.job) for segment in segments]
        pending = self._begin_messages([segment for segment, _ in plain], reading)
        return lambda report: [
            self._finished(result, segment, rewrite)
            for result, (segment, rewrite) in zip(pending(report), plain, strict=True)
        ]

    def _finished(self, result: Translation, segment: Segment, rewrite: Rewrite | None) -> Translation:
        """Put back the spaces that inline syntax needs, and make spans point at the caller's text."""
        is_verbatim = self.job.options.tokenized or result.matches
        edits = [] if is_verbatim else space_edits(segment.text, result.text, Level.PROSE)
        if not edits and not rewrite:
            return result
        spaced = Rewrite(result.text, edits)
        moved = result.moved(spaced.text, rewrite.backward if rewrite else lambda span: span, spaced.forward)
        others = (self._finished(one, segment, rewrite) for one in result.alternatives)
        return replace(moved, alternatives=tuple(others))

    def _begin_messages(self, segments: Sequence[Segment], reading: Reading) -> Pending:
        inner = [self._inner_messages(segment) for segment in segments]
        if not any(inner):
            return self._begin_plurals(segments, reading)
        # Their branches go first. The sentence around each then has it as one word, like a term.
        messages = [
            Segment(span.of(segment.text))
            for segment, spans in zip(segments, inner, strict=True)
            for span in spans
        ]
        done = iter(self._begin_plurals(messages, Reading(sentences_before=0))(lambda share: None))
        parts = [{span: next(done) for span in spans} for spans in inner]
        pending = self._begin_plurals(list(map(_with_messages, segments, parts)), reading)
        return lambda report: list(map(_with_their_warnings, pending(report), parts))

    def _inner_messages(self, segment: Segment) -> list[Span]:
        """The ICU messages that are part of a sentence, and hold none of the caller's markup."""
        spans = find_messages(segment.text)
        if not spans or not LETTER.search(blanked(segment.text, spans)):
            return []
        marked = [*constraint_spans(segment), *(Span(at, at) for mark in segment.marks for at in mark.span)]
        return [span for span in spans if not any(map(span.overlaps, marked))]

    def _begin_plurals(self, segments: Sequence[Segment], reading: Reading) -> Pending:
        """Begin texts together with the examples that the target's plural forms are made from."""
        plans = [PluralBranches(segment, self.job.source, self.job.target) for segment in segments]
        pending = self._begin(segments, reading)
        examples = [example for plan in plans for example in plan.examples]
        pending_examples = self._begin(examples, Reading(sentences_before=0))

        def finish(report: Report) -> list[Translation]:
            results, done = pending(report), iter(pending_examples(lambda share: None))
            return [
                plan.applied(result, [next(done) for _ in plan.examples])
                for plan, result in zip(plans, results, strict=True)
            ]

        return finish

    def _begin(self, segments: Sequence[Segment], reading: Reading) -> Pending:
        texts = [
            Recall(reading.with_context(take_apart(one, self.job), self.job), self.job) for one in segments
        ]
        slots = self._slots(dict.fromkeys(sentence for text in texts for sentence in text.wanted))

        def finish(report: Report) -> list[Translation]:
            for slot in slots.values():
                if slot.fill:
                    slot.fill(report)
            done = {sentence: slot.translation for sentence, slot in slots.items()}
            return [text.finish(done) for text in texts]

        return finish

    def _slots(self, sentences: Collection[Segment]) -> dict[Segment, _Slot]:
        recent = self._recent
        new = {one: _Slot() for one in sentences if one not in recent or recent[one].has_failed}
        if new:
            fill = partial(_fill, list(new.values()), self._start(list(new)))
            for slot in new.values():
                slot.fill = fill
        self._characters += sum(self._cost(sentence) for sentence in new if sentence not in recent)
        recent.update(new)
        slots = {sentence: recent[sentence] for sentence in sentences}
        for sentence in sentences:
            recent.move_to_end(sentence)
        while self._characters > _REMEMBERED_CHARACTERS:
            self._characters -= self._cost(recent.popitem(last=False)[0])
        return slots

    def _cost(self, sentence: Segment) -> int:
        return (len(sentence.text) + 10) * self.job.options.n_best


def _fill(slots: list[_Slot], pending: Pending, report: Report) -> None:
    try:
        translations = pending(report)
    except Exception:
        # The next file that has one of these sentences starts afresh.
        for slot in slots:
            slot.has_failed = True
        raise
    for slot, translation in zip(slots, translations, strict=True):
        slot.translation, slot.fill = translation, None


def _with_messages(segment: Segment, messages: dict[Span, Translation]) -> Segment:
    added = (Constraint(span, message.text) for span, message in messages.items())
    return replace(segment, constraints=(*segment.constraints, *added))


def _with_their_warnings(result: Translation, messages: dict[Span, Translation]) -> Translation:
    added = (
        replace(fault, source=fault.source.shifted(span.start))
        for span, message in messages.items()
        if not any(match.source.overlaps(span) for match in result.matches)
        for fault in message.warnings
    )
    return replace(result, warnings=(*result.warnings, *added))
