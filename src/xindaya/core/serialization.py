"""Store translations and translated units as JSON lists. Unlike a pickle, reading them runs no code."""

import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from xindaya.core import types
from xindaya.core.types import AttentionMap, Fault, Mark, Match, Span, Step, Translation
from xindaya.core.units import Origin, State, Target, TextUnit, TranslatedUnit


def _plain(value: Any) -> object:
    if is_dataclass(value):
        return [getattr(value, name) for name in value.__dataclass_fields__]
    # What is left is a number of NumPy's, or some other kind of mapping.
    return dict(value) if isinstance(value, Mapping) else value.item()


ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_plain)
"""Encodes the lists that this module returns, with each dataclass in them as a list of its fields."""


def translation_as_list(one: Translation) -> list[Any]:
    """Return a translation's fields, for `ENCODER`."""
    links, others = types.links_as_offsets(one.links), list(map(translation_as_list, one.alternatives))
    return [
        one.text,
        one.score,
        links,
        others,
        one.warnings,
        one.steps,
        one.attention,
        one.marks,
        one.matches,
    ]


def translation_from(fields: list[Any]) -> Translation:
    """Return the translation whose list was encoded, given the decoded JSON."""
    text, score, links, alternatives, warnings, steps, attention, marks, matches = fields
    return Translation(
        text,
        score=score,
        links=types.links_from_offsets(links),
        marks=tuple(Mark(*mark) for mark in marks),
        alternatives=tuple(map(translation_from, alternatives)),
        warnings=tuple(Fault(kind, message, Span(*source)) for kind, message, source in warnings),
        steps=tuple(map(_step, steps)),
        attention=tuple(
            AttentionMap(label, tuple(rows), tuple(columns), tuple(map(tuple, weights)))
            for label, rows, columns, weights in attention
        ),
        matches=tuple(map(_match, matches)),
    )


def result_as_list(result: TranslatedUnit) -> list[Any]:
    """Return all of a translated unit but the unit itself, for `ENCODER`."""
    targets = [
        (*one.source, *one.target, one.text, one.state, *one.origin, one.fuzzy_match)
        for one in result.targets
    ]
    return [translation_as_list(result.translation), targets, result.language]


def result_from(fields: list[Any], unit: TextUnit) -> TranslatedUnit:
    """Return the translated unit whose list was encoded, given the decoded JSON."""
    translation, targets, language = fields
    return TranslatedUnit(unit, translation_from(translation), tuple(map(_target, targets)), language)


def _target(fields: list[Any]) -> Target:
    *offsets, text, state, kind, name, fuzzy = fields
    source, target = Span(*offsets[:2]), Span(*offsets[2:])
    return Target(source, target, text, State(state), Origin(kind, name), fuzzy and _match(fuzzy))


def _match(fields: list[Any]) -> Match:
    percent, source, past_source, past_target = fields
    return Match(percent, Span(*source), past_source, past_target)


def _step(fields: list[Any]) -> Step:
    kind, source, target, label, scores, runners_up, children = fields
    others = tuple(map(_step, runners_up)), tuple(map(_step, children))
    return Step(kind, Span(*source), Span(*target), label, scores, *others)
