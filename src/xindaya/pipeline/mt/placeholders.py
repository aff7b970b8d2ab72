"""Mask a sentence's constraints with placeholders, and put them back into the engine's output.

A placeholder is a short word, such as X1, that a model can be trusted to copy. An engine that obeys
constraints is given those instead. Either way, unmasking leaves each constraint in the output exactly once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from operator import attrgetter
from typing import NamedTuple

import regex

from xindaya.core.engine import PLACEHOLDER
from xindaya.core.languages import base, is_unspaced, script
from xindaya.core.types import Constraint, Context, Fault, Link, Segment, Span, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.linking import with_sure_links
from xindaya.pipeline.mt.normalization import source_edits
from xindaya.qa.checks import number_fault
from xindaya.qa.draft import Draft, find_required
from xindaya.text.chinese import in_script_of
from xindaya.text.detection import is_plainly_japanese
from xindaya.text.edits import Edit, Rewrite, blanked, overlapping
from xindaya.text.protected import find_unreadable
from xindaya.text.words import CJK, LETTER, SPACED_CHARACTER, WORD, trimmed, words

_BY_TARGET = attrgetter("target")
# What may stand between two constraints that are masked as one.
_JOINER = regex.compile(r" *|[!-/:-@\[-`{-~]{1,2}")
# A run of words in each script. One Latin word cannot be reordered, so only a run of several counts.
_RUNS = {
    "Hani": regex.compile(rf"[{CJK}]+(?:[·・、，\d]+[{CJK}]+)*"),
    "Kore": regex.compile(r"\p{Hangul}+(?: \p{Hangul}+)*"),
    "Cyrl": regex.compile(r"\p{Cyrillic}+(?:[ -]\p{Cyrillic}+)*"),
    "Latn": regex.compile(
        r"(?<![\p{Latin}\d])\p{Latin}++(?:[-'’]\p{Latin}++)*+(?: \p{Latin}++(?:[-'’]\p{Latin}++)*+)+(?!\d)"
    ),
}
_HIRAGANA = regex.compile(r"\p{Hiragana}")


class _Style(NamedTuple):
    """One way to spell numbered placeholders."""

    template: str
    first: int
    step: int
    pattern: "regex.Pattern[str]"
    """Finds placeholders as a model may write them, with the number as its group."""


# Models copy what looks like a product's name, a number or a citation. Each retry takes the next style.
_STYLES = (
    _Style(PLACEHOLDER, 1, 1, regex.compile(r"(?:X|(?<![A-Za-z])[xХ]) ?([0-9]+)")),
    _Style("{}", 731, 13, regex.compile(r"([0-9]{3,})")),
    _Style("[{}]", 1, 1, regex.compile(r"[\[【] ?([0-9]+) ?[\]】]")),
)


class Placeholders:
    """The placeholders of one attempt at one sentence. None of them looks like anything in its text."""

    def __init__(self, wanted: int, text: str, can_handle: Callable[[str], bool], attempt: int) -> None:
        styles = [style for style in _STYLES if all(map(can_handle, style.template.format("0123456789")))]
        self._style = (styles or _STYLES)[attempt % len(styles or _STYLES)]
        self._taken = set(self._style.pattern.findall(text))
        numbers = map(str, count(self._style.first, self._style.step))
        self._numbers = list(islice((number for number in numbers if number not in self._taken), wanted))
        self.words = [self._style.template.format(number) for number in self._numbers]

    def locate(self, text: str) -> tuple[dict[int, Span], list[Span]]:
        """Return the span of each placeholder in an output, by its index, and the spans of spare copies."""
        found: dict[int, Span] = {}
        spare, garbled = [], []
        matches = [match for match in self._style.pattern.finditer(text) if match[1] not in self._taken]
        # "x 1" may be part of "10 x 1", so it counts only where the exact "X1" is missing.
        for match in sorted(matches, key=lambda match: match[0] not in self.words):
            index = self._numbers.index(match[1]) if match[1] in self._numbers else None
            if index is not None and index not in found:
                found[index] = Span(*match.span())
            elif match[0] in self.words:
                spare.append(Span(*match.span()))
            elif regex.fullmatch(r"X\d+", match[0]):
                garbled.append(Span(*match.span()))
        return found, spare + garbled[: max(0, len(self.words) - len(found) - len(spare))]


class MaskedSentence:
    """A sentence as one attempt shows it to the engine, in `segment`, with what is needed to unmask it.

    `numbers` are masked as well as its constraints, and come back as the target language writes them.
    """

    def __init__(
        self, sentence: Segment, job: Job, attempt: int = 0, numbers: Sequence[Constraint] = ()
    ) -> None:
        info = job.engine.info
        self.source, self.masked_numbers = sentence.text, [number.span for number in numbers]

        constraints = [*sentence.constraints, *numbers]
        visible = blanked(self.source, (constraint.span for constraint in constraints))
        for find in (_japanese_runs, _target_script_runs):
            if quoted := find(blanked(self.source, (one.span for one in constraints), "\n"), job):
                constraints += quoted
                visible = blanked(visible, (constraint.span for constraint in quoted))
        edits = source_edits(self.source, visible, job)
        # A Traditional character is unreadable only if its Simplified form is.
        converted = Rewrite(visible, edits)
        unreadable = [] if job.options.raw else find_unreadable(converted.text, info.can_handle)
        # A stray accent's span includes the blank before it, which may be part of a constraint.
        unreadable = [trimmed(converted.text, span) for span in unreadable]
        self.unreadable = list(dict.fromkeys(map(converted.backward, unreadable)))
        edits = [edit for edit in edits if not any(map(edit.span.overlaps, self.unreadable))]
        constraints = sorted([*constraints, *map(Constraint, self.unreadable)], key=lambda one: one.span)

        self.constraints = constraints if info.obeys_constraints else _merged(constraints, self.source)
        """The sentence's own, the numbers, and the runs that the engine cannot read or must not change."""
        self.spans = [constraint.span for constraint in self.constraints]
        self.required = [constraint.required(self.source) for constraint in self.constraints]
        self.visible = blanked(self.source, self.spans)
        """The source with those constraints blank."""
        self.needs_engine = bool(LETTER.search(self.visible))

        self.placeholders = None
        self.paddings = [("", "")] * len(self.spans)
        if self.spans and self.needs_engine and not info.obeys_constraints:
            self.placeholders = Placeholders(len(self.spans), self.visible, info.can_handle, attempt)
            self.paddings = list(map(self._padding, self.spans))
            padded = zip(self.spans, self.placeholders.words, self.paddings, strict=True)
            edits += (Edit(span, before + word + after) for span, word, (before, after) in padded)
        self.rewrite = Rewrite(self.source, edits)
        """Leads from the source to the text that the engine sees."""
        shown = (Constraint(self.rewrite.forward(one.span), one.target) for one in self.constraints)
        context = sentence.context and self._masked_context(sentence.context)
        self.segment = Segment(self.rewrite.text, () if self.placeholders else tuple(shown), context=context)

    def _masked_context(self, context: Context) -> Context:
        """Move a context's spans to the masked text, and leave out the terms that are forced anyway."""
        forward = self.rewrite.forward
        free = (term for term in context.terms if not overlapping(self.spans, term.span))
        return replace(
            context,
            terms=tuple(replace(term, span=forward(term.span)) for term in free),
            matches=tuple(replace(match, source=forward(match.source)) for match in context.matches),
            marked=tuple(map(forward, context.marked)),
        )

    def _padding(self, span: Span) -> tuple[str, str]:
        """Return the spaces before and after a placeholder that keep it from joining a word or another."""
        touches_word = span.start > 0 and SPACED_CHARACTER.match(self.source, span.start - 1)
        before = touches_word or any(other.end == span.start for other in self.spans)
        return " " if before else "", " " if SPACED_CHARACTER.match(self.source, span.end) else ""


def _japanese_runs(text: str, job: Job) -> list[Constraint]:
    """Find Japanese in a text of another language. Its kanji would be read, or respelt, as Chinese."""
    if job.options.is_verbatim or "ja" in (base(job.source), base(job.target)):
        return []
    runs = _RUNS["Hani"].finditer(text) if _HIRAGANA.search(text) else ()
    return [Constraint(Span(*run.span())) for run in runs if is_plainly_japanese(run[0])]


def _target_script_runs(text: str, job: Job) -> list[Constraint]:
    """Find the words that are in the target's script already, which an engine could cut up or reorder."""
    if job.options.is_verbatim or job.engine.info.reads_context:
        return []
    source, target = _family(job.source), _family(job.target)
    if source == target or target not in _RUNS or (target == "Latn" and source != "Hani"):
        return []
    found = (Span(*run.span()) for run in _RUNS[target].finditer(text))
    return [Constraint(span, in_script_of(span.of(text), job.target)) for span in found]


def _family(language: str) -> str | None:
    return "Hani" if script(language) in ("Hans", "Hant", "Jpan") else script(language)


def _merged(constraints: Sequence[Constraint], text: str) -> list[Constraint]:
    """Merge neighbouring constraints that are kept unchanged, so there are fewer placeholders to lose."""
    merged = list(constraints[:1])
    for constraint in constraints[1:]:
        last = merged[-1]
        are_kept = last.target is None and constraint.target is None
        if are_kept and _JOINER.fullmatch(text, last.span.end, constraint.span.start):
            merged[-1] = Constraint(Span(last.span.start, constraint.span.end))
        else:
            merged.append(constraint)
    return merged


def without_engine(masked: MaskedSentence) -> Translation:
    """Return the translation of a sentence that has no words outside its constraints."""
    source = masked.source
    result = Rewrite(source, map(Edit, masked.spans, masked.required))
    links = (Link(span, result.forward(span)) for span in sorted([*masked.spans, *words(masked.visible)]))
    unread = sum(len(LETTER.findall(span.of(source))) for span in masked.unreadable)
    # A name is carried over quietly, but a sentence in another script gets a warning.
    is_name = unread < 4 or (source.istitle() and len(source.split()) <= 4)
    message = "The model cannot read this script, so the text is unchanged. Check the source language."
    return Translation(
        result.text,
        links=tuple(link for link in links if link.target.start < link.target.end),
        warnings=() if is_name else (Fault("untranslated", message, Span(0, len(source))),),
    )


def unmask(masked: MaskedSentence, output: Translation, job: Job) -> Draft:
    """Put each constraint into an engine's output exactly once, with a warning if it was lost or doubled.

    The result is on one line, and its spans point into the real source.
    """
    text = output.text.replace("\n", " ").replace("\r", " ")
    output = output if text == output.text else replace(output, text=text)
    if not masked.spans and masked.rewrite.text == masked.source:
        # Most sentences: nothing was masked or normalised, so no span moves.
        linked = (link for link in dict.fromkeys(output.links) if link.target.start < link.target.end)
        return Draft(replace(output, links=tuple(sorted(linked, key=_BY_TARGET)), alternatives=()), [], [])
    found, spare = masked.placeholders.locate(text) if masked.placeholders else _locate_required(masked, text)
    lost = [index for index in range(len(masked.spans)) if index not in found]
    faults = tuple(_unmasking_faults(masked, lost, doubled=bool(spare)))
    # An item that is doubled or garbled often stands where a lost one should.
    found.update(zip(lost, spare, strict=False))
    occupied, spare = [*found.values(), *spare], spare[len(lost) :]
    space = "" if is_unspaced(job.target) else " "
    edits = []
    for index, (span, required) in enumerate(zip(masked.spans, masked.required, strict=True)):
        if index in found:
            edits.append(Edit(found[index], required))
        else:
            shown = masked.rewrite.text
            aligned = output if job.engine.info.aligns else with_sure_links(shown, output, job)
            at = likely_position(shown, masked.rewrite.forward(span), aligned, occupied)
            edits.append(_insertion(required, at, text, space))
    edits = _unpadded(edits, masked.paddings, text)
    result = Rewrite(text, [*edits, *(_removal(span, edits, text) for span in spare)])
    placed = [
        Span(0, len(required)).shifted(span.start + edit.replacement.find(required))
        for span, edit, required in zip(result.replacements, edits, masked.required, strict=False)
    ]
    moved = output.moved(result.text, masked.rewrite.backward, result.forward)
    links = [
        link
        for link in moved.links
        if not any(map(link.source.overlaps, masked.spans)) and not any(map(link.target.overlaps, placed))
    ]
    links += (link for link in map(Link, masked.spans, placed) if link.target.start < link.target.end)
    links.sort(key=_BY_TARGET)
    # A masked number is left out of the draft's constraints, so that the checks still see it.
    items = [index for index, span in enumerate(masked.spans) if span not in masked.masked_numbers]
    unmasked = replace(moved, links=tuple(links), warnings=moved.warnings + faults)
    return Draft(unmasked, [masked.spans[index] for index in items], [placed[index] for index in items])


def _locate_required(masked: MaskedSentence, text: str) -> tuple[dict[int, Span], list[Span]]:
    """Do as `Placeholders.locate` does, for an engine that was given the constraints themselves."""
    places = find_required(dict(zip(masked.spans, masked.required, strict=True)), text)
    spare: list[Span] = []
    for constraint, required in zip(masked.constraints, masked.required, strict=True):
        # A term's translation may well be an ordinary word of the sentence too. A protected item is not.
        if constraint.target is None and required not in masked.visible and text.count(required) > 1:
            rest = blanked(text, [*places.values(), *spare], "\0")
            spare += (Span(*copy.span()) for copy in regex.finditer(regex.escape(required), rest))
    return {index: places[span] for index, span in enumerate(masked.spans) if span in places}, spare


def dropped_fault(required: str, source: Span) -> Fault:
    """Return the warning that the model left out a constraint, which was then inserted."""
    message = f"The model dropped {required[:60]!r}. It was put back; check its place."
    return Fault("constraint", message, source)


def _unmasking_faults(masked: MaskedSentence, lost: Sequence[int], *, doubled: bool) -> Iterator[Fault]:
    for index in lost:
        yield dropped_fault(masked.required[index], masked.spans[index])
        # Whatever the model wrote in place of a masked number is still there, so nothing was gained.
        if masked.spans[index] in masked.masked_numbers:
            yield number_fault(masked.source, masked.spans[index])
    if doubled and not lost:
        message = "The model repeated a protected item. The repeat was removed."
        yield Fault("constraint", message, Span(0, len(masked.source)))


def likely_position(shown: str, span: Span, output: Translation, occupied: Sequence[Span]) -> int:
    """Guess where a lost item belongs in an output: after the translation of the word before it.

    With no links, the guess is at the same share of the text. It is never inside an `occupied` span.
    """
    if not shown[: span.start].strip():
        return 0
    if not shown[span.end :].strip():
        return len(output.text)
    linked = (link for link in output.links if WORD.search(link.target.of(output.text)))
    if earlier := [link for link in linked if link.source.end <= span.start]:
        at = max(earlier, key=lambda link: (link.source.end, link.target.end)).target.end
    else:
        share = span.start / (len(shown) - (span.end - span.start)) * len(output.text)
        at = min((word.end for word in words(output.text)), key=lambda end: abs(end - share), default=0)
    return next((item.end for item in occupied if item.start < at < item.end), at)


def _insertion(required: str, at: int, text: str, space: str) -> Edit:
    if at == 0 or text[at - 1] == " ":
        return Edit(Span(at, at), required + (space if at < len(text) else ""))
    return Edit(Span(at, at), space + required)


def _removal(span: Span, edits: Sequence[Edit], text: str) -> Edit:
    """Remove a spare copy, with the space before it that would be doubled, unless another edit has that."""
    wider = Span(span.start - 1, span.end)
    is_free = text[wider.start : span.start] == " " and not any(edit.span.end == span.start for edit in edits)
    return Edit(wider if is_free and not text[span.end : span.end + 1].isalnum() else span, "")


def _unpadded(edits: Sequence[Edit], paddings: Sequence[tuple[str, str]], text: str) -> list[Edit]:
    """Take back the spaces that were added around placeholders."""
    insertions = {edit.span.start for edit in edits if edit.span.start == edit.span.end}
    spaces = {at for at, one in enumerate(text) if one == " "} if any(map(any, paddings)) else set()
    result = []
    for ((start, end), replacement), (before, after) in zip(edits, paddings, strict=True):
        if before and start - 1 in spaces and start not in insertions:
            start -= 1
        if after and end in spaces and end not in insertions:
            end += 1
        spaces -= {start, end - 1}
        result.append(Edit(Span(start, end), replacement))
    return result
