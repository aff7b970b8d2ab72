"""Why not this? The model's score for the user's translation beside that for its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from xindaya.core.engine import STAND_IN
from xindaya.core.types import Link, Span
from xindaya.explain.full_stops import with_stop_of
from xindaya.explain.parts import Part, around, parts_of, walk
from xindaya.explain.tokens import words_read
from xindaya.pipeline.run import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.text.edits import Edit, Rewrite, blanked
from xindaya.text.words import SPACED_CHARACTER

_TIE, _NOTICEABLE = 0.001, 0.01


class Comparison(NamedTuple):
    source: str
    own: str
    yours: str
    verdict: str
    """same, memory, copied, required, unscored, unreachable, behind, level or ahead."""
    missing: Sequence[str] = ()
    """The terms and protected items that are not in `yours`."""
    scored: tuple[Part, Part] | None = None
    """The model's, and the user's."""
    remarks: Sequence[str] = ()
    """The wording's keys for notes on how the two were compared."""


def compared(
    parts: Sequence[Part], yours: str, translator: Translator, options: TranslateOptions
) -> Comparison:
    first = parts[0]
    spans = Link(around(part.source for part in parts), around(part.target for part in parts))
    source, own = spans.source.of(first.text), spans.target.of(first.translation.text)
    typed, yours = yours, with_stop_of(own, yours)
    result = Comparison(source, own, yours, "same", remarks=["stop_matched"] * (yours != typed))
    if own.split() == yours.split():
        return result
    if all(part.family == "memory" for part in parts):
        return result._replace(verdict="memory")
    if first.family == "other" and own.split() == source.split():
        return result._replace(verdict="copied")
    terms = [step.target for step in first.translation.steps if step.kind == "term"]
    forced = {link for part in parts for link in _forced(part)}
    # Scoring knows of no constraints, so these are hidden. Only a network cannot be trusted to copy.
    is_neural = any(part.family == "neural" for part in parts)
    held = sorted(
        link
        for link in forced
        if is_neural or link.source.of(first.text) != link.target.of(first.translation.text)
    )
    required = {span for span in terms if span.overlaps(spans.target)} | {link.target for link in forced}
    places = _places({span: span.of(first.translation.text) for span in required}, yours)
    if missing := [span.of(first.translation.text) for span in sorted(required - places.keys())]:
        return result._replace(verdict="required", missing=missing)
    if any(part.family == "llm" for part in parts):
        return result._replace(verdict="unscored")

    def scored(text: str, hidden: Sequence[Span]) -> Part:
        shown = _hiding(source, [link.source.shifted(-spans.source.start) for link in held])
        target = _hiding(text, hidden)
        found = translator.score(shown.text, target.text, **options)
        return parts_of(source, found.moved(text, shown.backward, target.backward))[0]

    # The pipeline may have edited what a model wrote, so both are scored as they stand. But a decoder that is
    # forced can miss a path that it found freely.
    if first.family == "statistical" and len(parts) == 1 and not (terms or held):
        mine = first
    else:
        mine = scored(own, [link.target.shifted(-spans.target.start) for link in held])
    theirs = scored(yours, [places[link.target] for link in held])
    if mine.family == "rules":
        mine, theirs = _without_misreadings(mine, theirs)
    verdict = _verdict(mine, theirs)
    is_rescored = abs(mine.score - sum(part.score for part in parts)) > _NOTICEABLE
    if is_rescored and verdict != "unreachable" and mine.family != "rules":
        result = result._replace(remarks=[*result.remarks, "rescored"])
    return result._replace(verdict=verdict, scored=(mine, theirs))


def _forced(part: Part) -> list[Link]:
    """What the engine was not free to translate."""
    if part.family == "neural":
        spans = [word.span for word in words_read(part) if word.stand_in]
        # A term that the model left out was written in afterwards.
        spans += [
            term.source
            for term in part.translation.steps
            if term.kind == "term"
            and term.source.overlaps(part.source)
            and not any(step.kind == "token" and step.target.overlaps(term.target) for step in part.steps)
        ]
    else:
        spans = [
            step.source
            for step in walk(part.steps)
            if (step.label if step.kind == "origin" else step.kind) == "constraint"
        ]
    targets = {link.source: link.target for link in part.translation.links}
    return [Link(one, targets[one]) for one in targets if any(one.within(span) == one for span in spans)]


def _without_misreadings(own: Part, yours: Part) -> tuple[Part, Part]:
    """Rules may parse a sentence otherwise when they score it. A word that then costs their own translation
    something says nothing of the user's."""
    misread = {step.source for step in own.steps if step.scores["total"]}

    def cleared(part: Part) -> Part:
        steps = [step for step in part.steps if step.source not in misread]
        return replace(part, steps=steps, score=sum((step.scores["total"] for step in steps), 0.0))

    return cleared(own), cleared(yours)


def _places(required: dict[Span, str], text: str) -> dict[Span, Span]:
    """Where the user has each item, in any letter case."""
    places = {}
    for span, item in sorted(required.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        if match := regex.search(regex.escape(item), text, regex.IGNORECASE):
            places[span] = Span(*match.span())
            text = blanked(text, [places[span]], "\0")
    return places


def _hiding(text: str, spans: Sequence[Span]) -> Rewrite:
    def space(at: int) -> str:
        return " " * bool(at >= 0 and SPACED_CHARACTER.match(text, at))

    return Rewrite(
        text,
        (
            Edit(span, space(span.start - 1) + STAND_IN.format(number) + space(span.end))
            for number, span in enumerate(spans, 1)
        ),
    )


def _verdict(own: Part, yours: Part) -> str:
    if any(step.kind == "unreachable" for step in yours.steps):
        return "unreachable"
    if abs(own.score - yours.score) < _TIE:
        return "level"
    return "behind" if yours.score < own.score else "ahead"
