"""Sort a translation's evidence into a trace for each sentence that the engine was given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from xindaya.core.types import AttentionMap, Link, Span, Step, Translation
from xindaya.explain.cells import Quoted


@dataclass
class Trace:
    """The evidence for one sentence. Every span in it counts from the start of the whole texts."""

    family: str
    """One of rules, statistical, neural, llm and memory, or other if the engine gives no full evidence."""
    text: str
    translation: Translation
    source: Span
    target: Span
    score: float
    read: tuple[Step, ...] = ()
    """A network's input tokens."""
    maps: tuple[AttentionMap, ...] = ()
    steps: list[Step] = field(default_factory=list)

    def source_of(self, step: "Step | Link | Trace") -> str:
        """Return the source text that a step, a link or a sentence covers."""
        return step.source.of(self.text)

    def target_of(self, step: "Step | Link | Trace") -> str:
        """Return the target text that a step, a link or a sentence covers."""
        return step.target.of(self.translation.text)

    def quoted(self, step: Step) -> tuple[Quoted, Quoted]:
        """Return a step's source text and target text, as cells of a table."""
        return Quoted(self.source_of(step), "source"), Quoted(self.target_of(step), "target")


def traces_of(text: str, translation: Translation) -> list[Trace]:
    """Divide a translation's steps and attention maps among its sentences. There is at least one trace."""
    traces: list[Trace] = []
    maps = iter(translation.attention)
    for step in translation.steps:
        if step.kind == "sentence":
            # A protected item that the model dropped may have been put back just outside what it wrote.
            linked = (link.target for link in translation.links if link.source.overlaps(step.source))
            spans = step.source, around([step.target, *linked])
            score, own = step.scores["score"], tuple(islice(maps, int(step.scores["maps"])))
            traces.append(Trace(step.label, text, translation, *spans, score, step.children, own))
        elif step.kind == "memory":
            traces.append(Trace("memory", text, translation, step.source, step.target, 0.0, steps=[step]))
        elif step.kind != "term" and traces and traces[-1].family != "memory":
            traces[-1].steps.append(step)
    whole = Span(0, len(text)), Span(0, len(translation.text))
    return traces or [Trace("other", text, translation, *whole, translation.score)]


def around(spans: Iterable[Span]) -> Span:
    """Return the shortest span that holds all the given ones."""
    starts, ends = zip(*spans, strict=True)
    return Span(min(starts), max(ends))


def walk(steps: Iterable[Step]) -> Iterator[Step]:
    """Yield each step after its children, which is the order in which rules fire."""
    for step in steps:
        yield from walk(step.children)
        yield step
