"""Put the blocks of a whole explanation in order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from xindaya.core.types import Translation
from xindaya.explain.blocks import Block, Heading, Links, Note, Table, Texts
from xindaya.explain.cells import Cell, Quoted, number
from xindaya.explain.comparing import Comparison
from xindaya.explain.language_model import language_model_blocks
from xindaya.explain.neural import neural_blocks
from xindaya.explain.phrases import phrase_blocks
from xindaya.explain.rules import rule_blocks
from xindaya.explain.traces import Trace
from xindaya.explain.verdicts import comparison_blocks
from xindaya.explain.wording import Wording

_MOST_WEIGHTS = 4_000_000
"""The most attention weights in a page. Past it, each layer has only the mean of its heads."""


def outline(
    traces: Sequence[Trace], others: Sequence[Translation], comparisons: Sequence[Comparison], say: Wording
) -> Iterator[Block]:
    """Yield the texts, warnings, comparisons and terms, each sentence's evidence, and the alternatives."""
    text, translation = traces[0].text, traces[0].translation
    yield _texts(text, translation.text, say)
    for fault in translation.warnings:
        yield Note(say("warning", message=fault.message), "warning")
    if comparisons:
        yield Heading(say("why_not"), 2)
    for comparison in comparisons:
        yield from comparison_blocks(comparison, say)
    if terms := [step for step in translation.steps if step.kind == "term"]:
        yield Heading(say("terms"), 2)
        yield Table(say.each("source translation"), list(dict.fromkeys(map(traces[0].quoted, terms))))
    weights = sum(len(one.rows) * len(one.columns) for one in translation.attention)
    for place, trace in enumerate(traces, 1):
        if len(traces) == 1:
            yield Heading(say(f"family_{trace.family}"), 2)
        else:
            yield Heading(say("sentence", n=place, family=say(f"family_{trace.family}")), 2)
            yield _texts(trace.source_of(trace), trace.target_of(trace), say)
        yield from _trace_blocks(trace, say, with_heads=weights <= _MOST_WEIGHTS)
    yield from _other_translations(translation, others, say)


def _texts(source: str, target: str, say: Wording) -> Texts:
    return Texts([(say("source"), Quoted(source, "source")), (say("translation"), Quoted(target, "target"))])


def _trace_blocks(trace: Trace, say: Wording, *, with_heads: bool) -> Iterator[Block]:
    match trace.family:
        case "rules":
            yield from rule_blocks(trace, say)
        case "statistical":
            yield from phrase_blocks(trace, say)
        case "neural":
            yield from neural_blocks(trace, say, with_heads=with_heads)
        case "llm":
            yield from language_model_blocks(trace, say)
            yield from _link_blocks(trace, say)
        case "memory":
            yield Note(say("from_memory", source=trace.steps[0].label))
            yield from _link_blocks(trace, say)
        case _:
            yield Note(say("no_evidence"))
            yield from _link_blocks(trace, say)


def _link_blocks(trace: Trace, say: Wording) -> Iterator[Block]:
    """Yield a sentence's links, if it has any: as a drawing, and as a table that a terminal can show too."""
    links = sorted(link for link in trace.translation.links if link.source.overlaps(trace.source))
    if not links:
        return
    sources, targets = (sorted(set(side)) for side in zip(*links, strict=True))
    yield Heading(say("links"))
    yield Links(
        say("links"),
        [span.of(trace.text) for span in sources],
        [span.of(trace.translation.text) for span in targets],
        [(sources.index(source), targets.index(target)) for source, target in links],
    )
    rows: list[list[Cell]] = [
        [Quoted(span.of(trace.text), "source"), Quoted(" ".join(map(trace.target_of, own)), "target")]
        for span, own in groupby(links, key=lambda link: link.source)
    ]
    yield Table(say.each("source translation"), rows)


def _other_translations(best: Translation, others: Sequence[Translation], say: Wording) -> Iterator[Block]:
    fuzzy = dict.fromkeys(match for one in best.alternatives for match in one.matches if match.percent < 100)
    rows: list[list[Cell]] = [
        [f"{one.percent}%", Quoted(one.past_source, "source"), Quoted(one.past_target, "target")]
        for one in fuzzy
    ]
    if rows:
        yield Heading(say("fuzzy_matches"), 2)
        yield Table(say.each("match source translation"), rows)
    if others:
        rows = [[Quoted(one.text, "target"), one.score] for one in others]
        yield Heading(say("other_translations"), 2)
        yield Note(say("other_translations_note", score=number(best.score)))
        yield Table(say.each("translation score"), rows)
