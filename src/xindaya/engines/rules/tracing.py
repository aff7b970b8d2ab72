"""The links of a rule-based translation, and the trace of its four stages as Steps."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from xindaya.core.types import NOWHERE, Link, Span, Step
from xindaya.engines.rules.language_pair import Analysis, Output
from xindaya.engines.rules.notation.grammar import Rule
from xindaya.engines.rules.notation.tags import TagSet
from xindaya.engines.rules.stages.generation import Firing
from xindaya.engines.rules.stages.trees import Branch, Node, Word


def links_of(output: Output) -> tuple[Link, ...]:
    """Return a link from each written word to the source words that it came from."""
    linked = zip(output.words, output.spans, strict=True)
    return tuple(dict.fromkeys(Link(source, span) for word, span in linked for source in word.sources))


def _around(spans: Iterable[Span]) -> Span:
    """Return the smallest span that holds all the given ones."""
    spans = [span for span in spans if span != NOWHERE]
    return Span(min(span.start for span in spans), max(span.end for span in spans)) if spans else NOWHERE


def _in_order(part: Branch | Word) -> Branch | Word:
    """Return the tree with the words that each rule gathered moved to where they are written."""
    if isinstance(part, Word):
        return part
    parts = list(map(_in_order, part.parts))
    if part.gathered:
        (place, words), moved = part.gathered, list[Branch | Word]()
        before, after = (list(_without(some, set(words), moved)) for some in (parts[:place], parts[place:]))
        parts = before + moved + after
    return replace(part, parts=parts)


def _without(
    parts: list[Branch | Word], words: set[Word], moved: list[Branch | Word]
) -> Iterator[Branch | Word]:
    for part in parts:
        own = [part] if isinstance(part, Word) else part.words
        if own and words.issuperset(own):
            moved.append(part)
        elif isinstance(part, Word) or words.isdisjoint(own):
            yield part
        else:
            left = [word for word in own if word not in words]
            yield replace(part, parts=list(_without(part.parts, words, moved)), words=left)


class Tracer:
    """A builder of the evidence for one translation, from its analysis and its output."""

    def __init__(
        self, tags: TagSet, analysis: Analysis, output: Output, *, cites_rules: bool = False
    ) -> None:
        self._tags, self._analysis, self._output, self._cites_rules = tags, analysis, output, cites_rules
        self._places = dict(zip(output.words, output.spans, strict=True))
        # A word that a rule replaced is where its replacement is.
        for _, before, after in reversed(output.firings):
            for word in before:
                heirs = [heir for heir in after if word.sources[0] in heir.sources]
                self._places[word] = _around(map(self._places.__getitem__, heirs))
        self._targets: dict[Node, Span] = {}

    def steps(self) -> tuple[Step, ...]:
        """Return a Step for each of the four stages, with what happened in it as its children."""
        whole = Span(0, len(self._analysis.text)), Span(0, len(self._output.text))
        transferred = tuple(self._transferred(_in_order(branch)) for branch in self._output.branches)
        stages = {
            "analysis": tuple(map(self._analysed, self._analysis.pieces)),
            "lexical transfer": tuple(map(self._sense, self._analysis.words)),
            "structural transfer": transferred,
            "generation": tuple(map(self._generated, self._output.firings)),
        }
        return tuple(Step("stage", *whole, name, children=steps) for name, steps in stages.items())

    def _named(self, tags: int) -> str:
        return ".".join(self._tags.names(tags))

    def _cited(self, rule: Rule, source: Span, target: Span) -> tuple[Step, ...]:
        place = f"{rule.line.path.name}:{rule.line.number}"
        return (Step("origin", source, target, place),) if self._cites_rules else ()

    def _analysed(self, node: Node) -> Step:
        spans = node.span, self._targets.get(node, NOWHERE)
        changes = tuple(
            Step("rule", *spans, rule.name, children=self._cited(rule, *spans)) for rule in node.changed_by
        )
        if node.rule:
            parts = tuple(map(self._analysed, filter(None, node.children)))
            label = f"{self._tags.names(node.tags)[0]} {node.rule.name}"
            return Step("phrase", *spans, label, children=parts + self._cited(node.rule, *spans) + changes)
        others = (Step("word", *spans, f"{one.lemma} {self._named(one.tags)}") for one in node.readings[1:])
        label = f"{node.readings[0].lemma} {self._named(node.tags)}"
        return Step("word", *spans, label, runners_up=tuple(others), children=changes)

    def _sense(self, node: Node) -> Step:
        spans, reading = (node.span, self._targets.get(node, NOWHERE)), node.readings[0]
        others = (Step("sense", *spans, one.text) for one in reading.senses if one.text != node.sense.text)
        origin = reading.origin if node.sense in reading.senses else "a rule"
        children = (Step("origin", *spans, origin),)
        return Step("sense", *spans, node.sense.text, runners_up=tuple(others), children=children)

    def _transferred(self, part: Branch | Word) -> Step:
        if isinstance(part, Word):
            label = f"{part.text} {self._named(part.tags)}".strip()
            return Step("word", part.sources[0], self._places[part], label)
        node, parts = part.node, tuple(map(self._transferred, part.parts))
        self._targets[node] = _around(map(self._places.__getitem__, part.words))
        if not node.rule:
            whole = Step("phrase", node.span, self._targets[node], node.sense.text, children=parts)
            return parts[0] if len(parts) == 1 else whole
        lost = (word for child in part.removed for word in child.words())
        removals = tuple(Step("removal", word.span, NOWHERE, node.rule.name) for word in lost)
        label = f"{self._tags.names(node.tags)[0]} {node.rule.name}"
        return Step("phrase", node.span, self._targets[node], label, children=parts + removals)

    def _generated(self, firing: Firing) -> Step:
        rule, before, after = firing
        source = _around(word.sources[0] for word in before)
        kept = {span for word in after for span in word.sources}
        lost = [span for word in before for span in word.sources if span not in kept]
        removals = tuple(Step("removal", span, NOWHERE, rule.name) for span in lost)
        target = _around(map(self._places.__getitem__, after))
        return Step("rule", source, target, rule.name, children=removals + self._cited(rule, source, target))
