"""A statistical translation: its phrases and their order, each feature's share, and the runners-up."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xindaya.core.types import Step
from xindaya.explain.blocks import Block, Cell, Heading, Links, Note, Quoted, Table, amounts, number
from xindaya.explain.features import feature_meaning, feature_name
from xindaya.explain.parts import Part
from xindaya.explain.wording import Wording

_NOTHING = "∅"


class Feature(NamedTuple):
    value: float
    weight: float

    @property
    def share(self) -> float:
        return self.value * self.weight


def features_of(phrases: Iterable[Step]) -> dict[str, Feature]:
    """Their shares add up to the phrases' score."""
    found: dict[str, Feature] = {}
    for step in (child for phrase in phrases for child in phrase.children):
        so_far = found[step.label].value if step.label in found else 0.0
        found[step.label] = Feature(so_far + step.scores["value"], step.scores["weight"])
    return found


def phrase_blocks(part: Part, say: Wording) -> Iterator[Block]:
    yield Heading(say("phrases"))
    yield phrase_order(part, say("phrases"))
    totals = amounts([step.scores["total"] for step in part.steps])
    rows: list[list[Cell]] = [
        [
            Quoted(part.source_of(step), "source"),
            Quoted(_written(step, part), "target"),
            total,
            say(f"kind_{step.kind}"),
            Quoted(_runners_up(step), "target"),
        ]
        for step, total in zip(part.steps, totals, strict=True)
    ]
    yield Table(
        say.each("source translation score origin runners_up"),
        [*rows, [say("total"), "", part.score, "", ""]],
    )
    yield Note(say("runners_up_note"))
    yield Heading(say("features"))
    yield Note(say("features_note"))
    yield from _feature_tables(part, say)


def phrase_order(part: Part, title: str) -> Links:
    sources = sorted({step.source for step in part.steps})
    written = [step for step in part.steps if part.target_of(step)]
    return Links(
        title,
        [span.of(part.text) for span in sources],
        [part.target_of(step) for step in written],
        [(sources.index(step.source), at) for at, step in enumerate(written)],
    )


def _written(step: Step, part: Part) -> str:
    return part.target_of(step) or _NOTHING


def _runners_up(step: Step) -> str:
    ranked = sorted(step.runners_up, key=lambda one: -one.scores["estimate"])
    return " · ".join(f"{one.label or _NOTHING}\xa0({number(one.scores['estimate'])})" for one in ranked)


def _feature_tables(part: Part, say: Wording) -> Iterator[Table]:
    features = {name: one for name, one in features_of(part.steps).items() if one.share}
    names = sorted(features, key=lambda name: -abs(features[name].share))
    shares = amounts([features[name].share for name in names])
    rows: list[list[Cell]] = [
        [feature_name(name, say), *features[name], share, feature_meaning(name, say)]
        for name, share in zip(names, shares, strict=True)
    ]
    yield Table(
        say.each("feature value weight share meaning"), [*rows, [say("total"), "", "", part.score, ""]]
    )
    each = [features_of([step]) for step in part.steps]
    rows = [
        [feature_name(name, say), *(own[name].share if name in own else 0.0 for own in each)]
        for name in names
    ]
    rows.append([say("total"), *(step.scores["total"] for step in part.steps)])
    header = [say("feature"), *(_written(step, part) for step in part.steps)]
    yield Table(header, rows, folded_under=say("features_by_phrase"))
