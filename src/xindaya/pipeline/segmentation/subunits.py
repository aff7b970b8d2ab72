"""Sub-units: the texts inside a unit that are translated by themselves, before the unit is.

An ICU message or a titled link inside a sentence is one. The sentence then has its translation as one word,
like a term. So is each example from which a plural form of the target language is made.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import regex

from xindaya.core.types import Constraint, Link, Segment, Span, Translation
from xindaya.core.units import UNCONFIRMED, TextUnit
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.messages import find_messages
from xindaya.pipeline.segmentation.plural_branches import PluralBranches
from xindaya.pipeline.segmentation.split import constraint_spans
from xindaya.text.edits import Edit, Rewrite, blanked, overlapping
from xindaya.text.icu import find_choices
from xindaya.text.protected import space_edits
from xindaya.text.syntax import Level
from xindaya.text.words import LETTER

Translate = Callable[[Sequence[Segment]], Sequence[Translation]]
_DOUBLED_APOSTROPHE = regex.compile(r"(?<=\p{L})''(?=\p{L})")


@dataclass(slots=True)
class PreparedUnit:
    """A unit that is ready to be split, with the translations of its sub-units."""

    unit: TextUnit
    is_verbatim: bool
    apostrophes: Rewrite | None = None
    """The edit that made `unit` from the caller's text, if there was one."""
    messages: Mapping[Span, Translation] = field(default_factory=dict)
    plurals: PluralBranches | None = None
    examples: Sequence[Translation] = ()

    def finish(
        self, translation: Translation, sentences: Sequence[Link]
    ) -> tuple[Translation, Sequence[Link]]:
        """Add the plural branches and the sub-units' warnings, and point spans at the caller's text."""
        if self.plurals:
            translation = self.plurals.applied(translation, self.examples)
        if self.messages:
            translation = _with_warnings_of(self.messages, translation)
        return self._with_spaces(translation, sentences)

    def _with_spaces(
        self, result: Translation, sentences: Sequence[Link]
    ) -> tuple[Translation, Sequence[Link]]:
        """Put back the spaces that inline syntax needs around it."""
        is_verbatim = self.is_verbatim or any(match.percent != UNCONFIRMED for match in result.matches)
        edits = [] if is_verbatim else space_edits(self.unit.source.text, result.text, Level.PROSE)
        if not edits and not self.apostrophes:
            return result, sentences
        spaced = Rewrite(result.text, edits)
        backward = self.apostrophes.backward if self.apostrophes else lambda span: span
        others = tuple(self._with_spaces(one, ())[0] for one in result.alternatives)
        moved = replace(result.moved(spaced.text, backward, spaced.forward), alternatives=others)
        return moved, [Link(backward(source), spaced.forward(target)) for source, target in sentences]


def prepare_units(units: Sequence[TextUnit], job: Job, translate: Translate | None) -> list[PreparedUnit]:
    """Translate the sub-units of some units, with as few calls of `translate` as their order allows.

    With no `translate`, the units are sub-units themselves, and are left as they are.
    """
    prepared = [PreparedUnit(unit, job.options.is_verbatim or not translate) for unit in units]
    if job.options.raw or not translate:
        return prepared
    for one in prepared:
        segment, one.apostrophes = _with_plain_apostrophes(one.unit.source, job)
        if one.apostrophes:
            one.unit = replace(one.unit, source=segment)
    unreviewed = [one for one in prepared if not _is_reviewed(one.unit.source.text, job)]
    _translate_messages(unreviewed, job, translate)
    _translate_examples(unreviewed, job, translate)
    return prepared


def _is_reviewed(text: str, job: Job) -> bool:
    """Tell whether the row of a review is sure to translate a whole message, sub-units and all."""
    if not job.memory or not find_messages(text) or (job.glossary and job.glossary.find(text, job.source)):
        return False
    pairs = job.memory.pairs_with_source(text)
    return any(pair.metadata.checksum for pair in pairs) and all(pair.target for pair in pairs)


def _translate_messages(prepared: Sequence[PreparedUnit], job: Job, translate: Translate) -> None:
    found = [(one, spans) for one in prepared if (spans := _inner_messages(one.unit.source))]
    messages = [
        PreparedUnit(TextUnit(Segment(span.of(one.unit.source.text))), is_verbatim=True)
        for one, spans in found
        for span in spans
    ]
    translations = translate([message.unit.source for message in messages]) if messages else []
    _translate_examples(messages, job, translate)
    finished = (message.finish(one, ())[0] for message, one in zip(messages, translations, strict=True))
    for one, spans in found:
        one.messages, source = {span: next(finished) for span in spans}, one.unit.source
        added = (Constraint(span, message.text) for span, message in one.messages.items())
        one.unit = replace(one.unit, source=replace(source, constraints=(*source.constraints, *added)))


def _translate_examples(prepared: Sequence[PreparedUnit], job: Job, translate: Translate) -> None:
    found = [
        (one, PluralBranches(one.unit.source, job.source, job.target))
        for one in prepared
        if "{" in one.unit.source.text
    ]
    examples = [example for _, plurals in found for example in plurals.examples]
    translations = iter(translate(examples) if examples else ())
    for one, plurals in found:
        one.plurals, one.examples = plurals, list(islice(translations, len(plurals.examples)))


def _inner_messages(segment: Segment) -> list[Span]:
    """Find the messages that are part of a sentence, and hold none of the caller's markup."""
    spans = find_messages(segment.text)
    if not spans or not LETTER.search(blanked(segment.text, spans)):
        return []
    marked = [*constraint_spans(segment), *(Span(at, at) for mark in segment.marks for at in mark.span)]
    return [span for span in spans if not any(map(span.overlaps, marked))]


def _with_plain_apostrophes(segment: Segment, job: Job) -> tuple[Segment, Rewrite | None]:
    """Write ICU's `It''s` as `It's`, which means the same there, and is what an engine knows."""
    text = segment.text
    if "''" not in text or not find_choices(text) or (job.memory and job.memory.exact(text)):
        return segment, None
    taken = [one.span for one in segment.constraints]
    doubled = (Span(*found.span()) for found in _DOUBLED_APOSTROPHE.finditer(text))
    rewrite = Rewrite(text, (Edit(span, "'") for span in doubled if not overlapping(taken, span)))
    constraints = tuple(replace(one, span=rewrite.forward(one.span)) for one in segment.constraints)
    marks = tuple(replace(one, span=rewrite.forward(one.span)) for one in segment.marks)
    return replace(segment, text=rewrite.text, constraints=constraints, marks=marks), rewrite


def _with_warnings_of(messages: Mapping[Span, Translation], result: Translation) -> Translation:
    added = (
        replace(fault, source=fault.source.shifted(span.start))
        for span, message in messages.items()
        if not any(match.source.overlaps(span) for match in result.matches)
        for fault in message.warnings
    )
    return replace(result, warnings=(*result.warnings, *added))
