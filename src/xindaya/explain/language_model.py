"""Explain a language model's translation: the prompt, the raw reply, and each word's probability."""

from collections.abc import Iterator
from dataclasses import replace

from xindaya.explain.blocks import Block, Heading, Note, Table
from xindaya.explain.cells import Cell
from xindaya.explain.neural import probability_blocks
from xindaya.explain.traces import Trace
from xindaya.explain.wording import Wording


def language_model_blocks(trace: Trace, say: Wording) -> Iterator[Block]:
    """Yield what a language model was asked and what it replied, and any probabilities that it gave."""
    tokens = [step for step in trace.steps if step.kind == "token"]
    yield Note(say("llm_note" if tokens else "llm_note_without_probabilities"))
    rows: list[list[Cell]] = [
        ["" if place else say(f"llm_{step.kind}"), line]
        for step in trace.steps
        if step.kind != "token"
        for place, line in enumerate(list(filter(str.strip, step.label.splitlines())) or [""])
    ]
    yield Table(say.each("llm_message llm_text"), rows)
    if tokens:
        yield Heading(say("probabilities"))
        yield from probability_blocks(replace(trace, steps=tokens), say)
        yield Note(say("llm_probabilities_note"))
