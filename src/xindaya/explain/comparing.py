"""Answer "why not this?": have the model score the user's translation beside its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from xindaya.core.engine import PLACEHOLDER
from xindaya.core.types import Link, Span
from xindaya.explain.pairing import with_ending_of
from xindaya.explain.tokens import words_read
from xindaya.explain.traces import Trace, around, traces_of, walk
from xindaya.pipeline.job import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.text.edits import Edit, Rewrite, blanked
from xindaya.text.words import SPACED_CHARACTER

_TIE, _NOTICEABLE = 0.001, 0.01


class Comparison(NamedTuple):
    """The outcome of comparing the user's translation of some sentences with the model's own."""

    source: str
    own: str
    yours: str
    verdict: str
    """One of same, memory, copied, required, unscored, unreachable, behind, level and ahead."""
    missing: Sequence[str] = ()
    """The terms and protected items that are not in `yours`."""
    scored: tuple[Trace, Trace] | None = None
    """The model's translation and the user's, as the model scored them."""
    remarks: Sequence[str] = ()
    """The wording's keys for notes on how the two were compared."""


def compare_translations(
    traces: Sequence[Trace], yours: str, translator: Translator, options: TranslateOptions
) -> Comparison:
    """Compare the user's translation of some sentences with the model's, scoring both if that can tell."""
    first = traces[0]
    spans = Link(around(trace.source for trace in traces), around(trace.target for trace in traces))
    source, own = first.source_of(spans), first.target_of(spans)
    typed, yours = yours, with_ending_of(own, yours)
    result = Comparison(source, own, yours, "same", remarks=["stop_matched"] * (yours != typed))
    if own.split() == yours.split():
        return result
    if all(trace.family == "memory" for trace in traces):
        return result._replace(verdict="memory")
    if first.family == "other" and own.split() == source.split():
        return result._replace(verdict="copied")
    terms = [step.target for step in first.translation.steps if step.kind == "term"]
    forced = {link for trace in traces for link in _forced(trace)}
    # Scoring takes no constraints, so they are masked. Any engine but a network can copy an unchanged one.
    is_neural = any(trace.family == "neural" for trace in traces)
    held = sorted(link for link in forced if is_neural or first.source_of(link) != first.target_of(link))
    required = {span for span in terms if span.overlaps(spans.target)} | {link.target for link in forced}
    places = _places({span: span.of(first.translation.text) for span in required}, yours)
    if missing := [span.of(first.translation.text) for span in sorted(required - places.keys())]:
        return result._replace(verdict="required", missing=missing)
    if any(trace.family == "llm" for trace in traces):
        return result._replace(verdict="unscored")

    def scored(text: str, hidden: Sequence[Span]) -> Trace:
        shown = _masked(source, [link.source.shifted(-spans.source.start) for link in held])
        target = _masked(text, hidden)
        found = translator.score(shown.text, target.text, **options)
        return traces_of(source, found.moved(text, shown.backward, target.backward))[0]

    # The pipeline may have edited what a model wrote, so both are scored as they stand. But a decoder that is
    # forced can miss a path that it found freely.
    if first.family == "statistical" and len(traces) == 1 and not (terms or held):
        mine = first
    else:
        mine = scored(own, [link.target.shifted(-spans.target.start) for link in held])
    theirs = scored(yours, [places[link.target] for link in held])
    if mine.family == "rules":
        mine, theirs = _without_misreadings(mine, theirs)
    verdict = _verdict(mine, theirs)
    is_rescored = abs(mine.score - sum(trace.score for trace in traces)) > _NOTICEABLE
    if is_rescored and verdict != "unreachable" and mine.family != "rules":
        result = result._replace(remarks=[*result.remarks, "rescored"])
    return result._replace(verdict=verdict, scored=(mine, theirs))


def _forced(trace: Trace) -> list[Link]:
    """Return the links of the constraints, which the engine was not free to translate."""
    if trace.family == "neural":
        spans = [word.span for word in words_read(trace) if word.placeholder]
        # A term that the model left out was written in afterwards.
        spans += [
            term.source
            for term in trace.translation.steps
            if term.kind == "term"
            and term.source.overlaps(trace.source)
            and not any(step.kind == "token" and step.target.overlaps(term.target) for step in trace.steps)
        ]
    else:
        spans = [
            step.source
            for step in walk(trace.steps)
            if (step.label if step.kind == "origin" else step.kind) == "constraint"
        ]
    targets = {link.source: link.target for link in trace.translation.links}
    return [Link(one, targets[one]) for one in targets if any(one.within(span) == one for span in spans)]


def _without_misreadings(own: Trace, yours: Trace) -> tuple[Trace, Trace]:
    """Leave out of both scores each word that costs the rules' own translation something.

    Rules may parse a sentence differently when they score it, and such a word then says nothing about the
    user's translation.
    """
    misread = {step.source for step in own.steps if step.scores["total"]}

    def cleared(trace: Trace) -> Trace:
        steps = [step for step in trace.steps if step.source not in misread]
        return replace(trace, steps=steps, score=sum((step.scores["total"] for step in steps), 0.0))

    return cleared(own), cleared(yours)


def _places(required: dict[Span, str], text: str) -> dict[Span, Span]:
    """Find where the user's text has each required item, in any letter case."""
    places = {}
    for span, item in sorted(required.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        if match := regex.search(regex.escape(item), text, regex.IGNORECASE):
            places[span] = Span(*match.span())
            text = blanked(text, [places[span]], "\0")
    return places


def _masked(text: str, spans: Sequence[Span]) -> Rewrite:
    """Replace each span with a numbered placeholder, set off from any word that it would touch."""

    def space(at: int) -> str:
        return " " * bool(at >= 0 and SPACED_CHARACTER.match(text, at))

    tokens = (
        space(start - 1) + PLACEHOLDER.format(n) + space(end) for n, (start, end) in enumerate(spans, 1)
    )
    return Rewrite(text, map(Edit, spans, tokens))


def _verdict(own: Trace, yours: Trace) -> str:
    if any(step.kind == "unreachable" for step in yours.steps):
        return "unreachable"
    if abs(own.score - yours.score) < _TIE:
        return "level"
    return "behind" if yours.score < own.score else "ahead"
