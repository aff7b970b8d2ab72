"""Turn a sentence into what an engine is shown: in its script, and with constraints behind stand-ins."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from xindaya.core.languages import base, is_unspaced, script
from xindaya.core.types import Constraint, Context, Segment, Span
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.placeholders import StandIns
from xindaya.text.chinese import in_script_of, script_edits
from xindaya.text.detection import is_plainly_japanese
from xindaya.text.edits import Edit, Rewrite, blanked, composition_edits, overlapping
from xindaya.text.protected import find_unreadable
from xindaya.text.words import CJK, LETTER, SPACED_CHARACTER, trimmed

_JOINER = regex.compile(r" *|[!-/:-@\[-`{-~]{1,2}")
# One Latin word cannot be reordered, so only a run of several is kept.
_QUOTED = {
    "Hani": regex.compile(rf"[{CJK}]+(?:[·・、，\d]+[{CJK}]+)*"),
    "Kore": regex.compile(r"\p{Hangul}+(?: \p{Hangul}+)*"),
    "Cyrl": regex.compile(r"\p{Cyrillic}+(?:[ -]\p{Cyrillic}+)*"),
    "Latn": regex.compile(
        r"(?<![\p{Latin}\d])\p{Latin}++(?:[-'’]\p{Latin}++)*+(?: \p{Latin}++(?:[-'’]\p{Latin}++)*+)+(?!\d)"
    ),
}
# Books that are set in columns may have these forms of punctuation, which no engine knows.
_HORIZONTAL = dict(
    zip("︐︑︒︓︰︔︕︖︵︶︻︼︽︾︿﹀﹁﹂﹃﹄", "，、。：：；！？（）【】《》〈〉「」『』", strict=True)
)
_VERTICAL = regex.compile(f"[{''.join(_HORIZONTAL)}]")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
# On a form, these are two answers to choose from.
_CHOICES = frozenset("是否 男女 有无 有無 对错 對錯".split())
_SPACED_OUT = regex.compile(r"(?<!\p{Han})\p{Han}(?:([ \u00a0\u2002\u2003\u3000]++)\p{Han}(?!\p{Han}))+")


class Masked:
    """One sentence as one attempt shows it to the engine.

    `numbers` are hidden as well as its constraints, and come back as the target language writes them.
    """

    def __init__(
        self, sentence: Segment, job: Job, attempt: int = 0, numbers: Sequence[Constraint] = ()
    ) -> None:
        info = job.engine.info
        self.source, self.hidden_numbers = sentence.text, [number.span for number in numbers]

        constraints = [*sentence.constraints, *numbers]
        visible = blanked(self.source, (constraint.span for constraint in constraints))
        for find in (_in_japanese, _in_target_script):
            if quoted := find(blanked(self.source, (one.span for one in constraints), "\n"), job):
                constraints += quoted
                visible = blanked(visible, (constraint.span for constraint in quoted))
        conversion = _conversion(visible, job)
        conversion += _spacing_edits(self.source, visible, job)
        # A Traditional character is unreadable only if its Simplified form is.
        converted = Rewrite(visible, conversion)
        unreadable = [] if job.options.raw else find_unreadable(converted.text, info.can_handle)
        # A stray accent takes the blank before it, which may hide a constraint.
        unreadable = [trimmed(converted.text, span) for span in unreadable]
        self.unreadable = list(dict.fromkeys(map(converted.backward, unreadable)))
        conversion = [edit for edit in conversion if not any(map(edit.span.overlaps, self.unreadable))]
        constraints = sorted([*constraints, *map(Constraint, self.unreadable)], key=lambda one: one.span)

        self.constraints = constraints if info.obeys_constraints else _merged(constraints, self.source)
        self.kept = [constraint.span for constraint in self.constraints]
        self.required = [constraint.required(self.source) for constraint in self.constraints]
        self.visible = blanked(self.source, self.kept)
        self.needs_engine = bool(LETTER.search(self.visible))

        self.stand_ins = None
        self.paddings = [("", "")] * len(self.kept)
        if self.kept and self.needs_engine and not info.obeys_constraints:
            self.stand_ins = StandIns(len(self.kept), self.visible, info.can_handle, attempt)
            self.paddings = list(map(self._padding, self.kept))
            padded = zip(self.kept, self.stand_ins.words, self.paddings, strict=True)
            conversion += (Edit(span, before + word + after) for span, word, (before, after) in padded)
        self.rewrite = Rewrite(self.source, conversion)
        shown = (Constraint(self.rewrite.forward(one.span), one.target) for one in self.constraints)
        context = sentence.context and self._shown(sentence.context)
        self.segment = Segment(self.rewrite.text, () if self.stand_ins else tuple(shown), context=context)

    def _shown(self, context: Context) -> Context:
        """A term that is forced needs no asking for."""
        forward = self.rewrite.forward
        free = (term for term in context.terms if not overlapping(self.kept, term.span))
        return replace(
            context,
            terms=tuple(replace(term, span=forward(term.span)) for term in free),
            matches=tuple(replace(match, source=forward(match.source)) for match in context.matches),
            marked=tuple(map(forward, context.marked)),
        )

    def _padding(self, span: Span) -> tuple[str, str]:
        """A stand-in that touched a word, or another stand-in, would become part of it."""
        touches_word = span.start > 0 and SPACED_CHARACTER.match(self.source, span.start - 1)
        before = touches_word or any(other.end == span.start for other in self.kept)
        return " " if before else "", " " if SPACED_CHARACTER.match(self.source, span.end) else ""


def _conversion(text: str, job: Job) -> list[Edit]:
    """Edits to the spelling that the engine knows."""
    if job.source == job.options.source and (job.options.raw or job.options.tokenized):
        return []
    turned = [Edit(Span(*mark.span()), _HORIZONTAL[mark[0]]) for mark in _VERTICAL.finditer(text)]
    return script_edits(text, job.source, job.options.source) + composition_edits(text) + turned


def _in_japanese(text: str, job: Job) -> list[Constraint]:
    """Find Japanese in a text of another language. Its kanji would be read, or respelt, as Chinese."""
    if job.options.raw or job.options.tokenized or "ja" in (base(job.source), base(job.target)):
        return []
    runs = _QUOTED["Hani"].finditer(text) if _HIRAGANA.search(text) else ()
    return [Constraint(Span(*run.span())) for run in runs if is_plainly_japanese(run[0])]


def _in_target_script(text: str, job: Job) -> list[Constraint]:
    """Find the words that are in the target's script already, which an engine could cut up or reorder."""
    if job.options.raw or job.options.tokenized or job.engine.info.reads_context:
        return []
    source, target = _family(job.source), _family(job.target)
    if source == target or target not in _QUOTED or (target == "Latn" and source != "Hani"):
        return []
    found = (Span(*run.span()) for run in _QUOTED[target].finditer(text))
    return [Constraint(span, in_script_of(span.of(text), job.target)) for span in found]


def _family(language: str) -> str | None:
    return "Hani" if script(language) in ("Hans", "Hant", "Jpan") else script(language)


def _spacing_edits(text: str, visible: str, job: Job) -> list[Edit]:
    """Join Han characters that a title or a form's label has spaced out: 目  录."""
    if job.options.raw or job.options.tokenized or not is_unspaced(job.source):
        return []
    runs = (run for run in _SPACED_OUT.finditer(visible) if run[0] == text[run.start() : run.end()])
    runs = (run for run in runs if "".join(run[0].split()) not in _CHOICES)
    return [Edit(Span(*gap), "") for run in runs for gap in run.spans(1)]


def _merged(constraints: Sequence[Constraint], text: str) -> list[Constraint]:
    """Neighbours that are both kept as they are become one: fewer stand-ins get lost."""
    merged = list(constraints[:1])
    for constraint in constraints[1:]:
        last = merged[-1]
        are_kept = last.target is None and constraint.target is None
        if are_kept and _JOINER.fullmatch(text, last.span.end, constraint.span.start):
            merged[-1] = Constraint(Span(last.span.start, constraint.span.end))
        else:
            merged.append(constraint)
    return merged
