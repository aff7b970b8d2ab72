"""Explain a statistical translation: its phrases, their order and runners-up, and each feature's share."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xindaya.core.types import Step
from xindaya.explain.blocks import Block, Heading, Links, Note, Table
from xindaya.explain.cells import Cell, Quoted, bars, number
from xindaya.explain.traces import Trace
from xindaya.explain.wording import Wording

_NOTHING = "∅"
# Moses numbers its features, and the columns of those that have several: TranslationModel0[2].
_MOSES_NAME = re.compile(r"([A-Za-z]+)(\d+)(?:\[(\d+)\])?")
_MOSES_KINDS = {
    "TranslationModel": "phrase_table",
    "PhraseDictionaryMemory": "phrase_table",
    "LexicalReordering": "reordering_table",
    "Distortion": "distortion",
    "WordPenalty": "words",
    "PhrasePenalty": "phrases",
    "UnknownWordPenalty": "unknown",
    **dict.fromkeys(("LM", "KENLM", "SRILM", "IRSTLM"), "language_model"),
}


class Feature(NamedTuple):
    """One feature of the log-linear model, with its value summed over some phrases."""

    value: float
    weight: float

    @property
    def share(self) -> float:
        """The feature's contribution to the score."""
        return self.value * self.weight


def features_of(phrases: Iterable[Step]) -> dict[str, Feature]:
    """Sum each feature over some phrases. The features' shares add up to those phrases' score."""
    found: dict[str, Feature] = {}
    for step in (child for phrase in phrases for child in phrase.children):
        so_far = found[step.label].value if step.label in found else 0.0
        found[step.label] = Feature(so_far + step.scores["value"], step.scores["weight"])
    return found


def feature_name(feature: str, say: Wording) -> str:
    """Return what a reader calls a feature. A name that a user gave it in moses.ini stays."""
    kind, numbers = _kind_and_numbers(feature)
    return " ".join(filter(None, [say.get(f"name_{kind}", feature), ".".join(map(str, numbers))]))


def feature_meaning(feature: str, say: Wording) -> str:
    """Return a few words on what a feature measures, or nothing if it is not a known one."""
    return say.get(f"feature_{_kind_and_numbers(feature)[0]}")


def _kind_and_numbers(feature: str) -> tuple[str, list[int]]:
    """Return the key of a feature's wording, and the numbers that tell it from others of its kind."""
    found = _MOSES_NAME.fullmatch(feature)
    if not found or found[1] not in _MOSES_KINDS:
        return feature, []
    which, column = int(found[2]), found[3]
    return _MOSES_KINDS[found[1]], [which + 1] * bool(which) + ([int(column) + 1] if column else [])


def phrase_blocks(trace: Trace, say: Wording) -> Iterator[Block]:
    """Yield the blocks for one sentence: the order of its phrases, their scores, and the features."""
    yield Heading(say("phrases"))
    yield phrase_order(trace, say("phrases"))
    totals = bars([step.scores["total"] for step in trace.steps])
    rows: list[list[Cell]] = [
        [
            Quoted(trace.source_of(step), "source"),
            Quoted(_written(step, trace), "target"),
            total,
            say(f"kind_{step.kind}"),
            Quoted(_runners_up(step), "target"),
        ]
        for step, total in zip(trace.steps, totals, strict=True)
    ]
    rows.append([say("total"), "", trace.score, "", ""])
    yield Table(say.each("source translation score origin runners_up"), rows)
    yield Note(say("runners_up_note"))
    yield Heading(say("features"))
    yield Note(say("features_note"))
    yield from _feature_tables(trace, say)


def phrase_order(trace: Trace, title: str) -> Links:
    """Return a block that links each source phrase to its place in the translation."""
    sources = sorted({step.source for step in trace.steps})
    written = [step for step in trace.steps if trace.target_of(step)]
    links = [(sources.index(step.source), at) for at, step in enumerate(written)]
    return Links(title, [span.of(trace.text) for span in sources], list(map(trace.target_of, written)), links)


def _written(step: Step, trace: Trace) -> str:
    return trace.target_of(step) or _NOTHING


def _runners_up(step: Step) -> str:
    ranked = sorted(step.runners_up, key=lambda one: -one.scores["estimate"])
    return " · ".join(f"{one.label or _NOTHING}\xa0({number(one.scores['estimate'])})" for one in ranked)


def _feature_tables(trace: Trace, say: Wording) -> Iterator[Table]:
    features = {name: one for name, one in features_of(trace.steps).items() if one.share}
    names = sorted(features, key=lambda name: -abs(features[name].share))
    shares = bars([features[name].share for name in names])
    rows: list[list[Cell]] = [
        [feature_name(name, say), *features[name], share, feature_meaning(name, say)]
        for name, share in zip(names, shares, strict=True)
    ]
    rows.append([say("total"), "", "", trace.score, ""])
    yield Table(say.each("feature value weight share meaning"), rows)
    each = [features_of([step]) for step in trace.steps]
    rows = [
        [feature_name(name, say), *(own[name].share if name in own else 0.0 for own in each)]
        for name in names
    ]
    rows.append([say("total"), *(step.scores["total"] for step in trace.steps)])
    header = [say("feature"), *(_written(step, trace) for step in trace.steps)]
    yield Table(header, rows, folded_under=say("features_by_phrase"))
