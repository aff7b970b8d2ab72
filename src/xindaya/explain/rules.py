"""Explain a rule-based translation: its two trees, the senses chosen, and the rules that fired."""

from collections.abc import Iterator, Sequence

from xindaya.core.types import Step
from xindaya.explain.blocks import Block, Heading, Node, Note, Table, Tree
from xindaya.explain.cells import Cell, Quoted
from xindaya.explain.traces import Trace, walk
from xindaya.explain.wording import Wording


def rule_blocks(trace: Trace, say: Wording) -> Iterator[Block]:
    """Yield the blocks for one sentence, from the steps of its analysis, transfer and generation."""
    analysis, senses, transfer, generation = (stage.children for stage in trace.steps)
    yield Heading(say("source_tree"))
    yield Tree(say("source_tree"), "source", _nodes(analysis, trace, "source"))
    yield Heading(say("target_tree"))
    yield Note(say("target_tree_note"))
    yield Tree(say("target_tree"), "target", _nodes(transfer, trace, "target"))
    yield Heading(say("senses"))
    readings = {step.source: step.runners_up for step in walk(analysis) if step.kind == "word"}
    rows = [_sense_row(step, readings.get(step.source, ()), trace, say) for step in senses]
    yield Table(say.each("word sense passed_over other_readings origin"), rows)
    yield Heading(say("rules_fired"))
    fired: list[list[Cell]] = [
        [say(stage), step.label.split()[-1], *trace.quoted(step), _origin(step)]
        for stage, steps in (("analysis", analysis), ("generation", generation))
        for step in walk(steps)
        if step.kind in ("phrase", "rule")
    ]
    yield Table(say.each("stage rule source translation place"), fired) if fired else Note(say("no_rules"))


def _origin(step: Step) -> str:
    return next((child.label for child in step.children if child.kind == "origin"), "")


def _sense_row(step: Step, readings: Sequence[Step], trace: Trace, say: Wording) -> list[Cell]:
    origin = _origin(step)
    return [
        Quoted(trace.source_of(step), "source"),
        Quoted(step.label, "target"),
        Quoted("; ".join(other.label for other in step.runners_up), "target"),
        "; ".join(dict.fromkeys(_class_of(other) for other in readings)),
        say.get(f"origin_{origin.replace(' ', '_')}", origin),
    ]


def _class_of(word: Step) -> str:
    """Return a word's class, which is the first of the tags that end its label."""
    return word.label.rpartition(" ")[2].partition(".")[0]


def _nodes(steps: Sequence[Step], trace: Trace, side: str) -> list[Node]:
    nodes = []
    for step in steps:
        if step.kind == "word":
            text = trace.source_of(step) if side == "source" else trace.target_of(step)
            base = step.label.rpartition(" ")[0]
            if text or base:
                nodes.append(Node(text or base, _class_of(step), step.label, is_dropped=not text))
        elif step.kind == "removal":
            nodes.append(Node(trace.source_of(step), "", step.label, is_dropped=True))
        elif step.kind == "phrase" and (children := _nodes(step.children, trace, side)):
            # One word of the source that became several is labelled with its sense, and not with a rule.
            category, _, rule = step.label.partition(" ")
            is_rule = category.isupper() and rule
            nodes += [Node(category, rule, _origin(step), children)] if is_rule else children
    return nodes
