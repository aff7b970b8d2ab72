"""Syntactic analysis: a cascade of passes that choose readings and build phrases (Abney 1996)."""

from xindaya.core.types import Span
from xindaya.engines.rules.notation.grammar import Grammar, Rule
from xindaya.engines.rules.stages.matching import Matcher, Variant
from xindaya.engines.rules.stages.trees import Node

_DEEPEST_TREE = 120


class Chunker:
    """A partial parser that runs a grammar's passes of analysis."""

    def __init__(self, grammar: Grammar) -> None:
        matchers = {one: Matcher(one) for one in set(grammar.analysis)}
        self._passes = [matchers[one] for one in grammar.analysis]
        tags = grammar.tags
        self._categories, self._rising = tags.role("categories"), tags.role("rising")
        self._of_words = tags.of("word.echo") | tags.possible([-1])
        self._start, self._end = (Node(tags.of(edge), Span(0, 0)) for edge in ("START", "END"))

    def parse(self, words: list[Node]) -> list[Node]:
        """Return the largest phrases that can be built from the words, in order."""
        nodes = [self._start, *words, self._end]
        for matcher in self._passes:
            start, mask = matcher.start, matcher.start.mask
            step = -1 if matcher.from_right else 1
            at = len(nodes) - 2 if matcher.from_right else 1
            while 0 < at < len(nodes) - 1:
                # Nothing starts at most places, and this finds that out without a call.
                state = start[nodes[at].tags & mask]
                if state is not None and (
                    state.matched or state[nodes[at + 1].tags & state.mask] is not None
                ):
                    self._reduce(matcher, nodes, at)
                at += step
        return nodes[1:-1]

    def _reduce(self, matcher: Matcher, nodes: list[Node], at: int) -> None:
        """Apply rules at one place until none matches. Each step shortens the sentence or uses up a rule."""
        spent: list[Rule] = []
        while True:
            for variant in matcher.matches(nodes, at):
                if len(variant.elements) > 1 or variant.rule not in spent:
                    break
            else:
                return
            rule, end = variant.rule, at + len(variant.elements)
            if end == at + 1:
                spent.append(rule)
            if not rule.templates:
                self._change(nodes[at], rule)
                # A word is judged once in a pass, or a later rule would undo an earlier one.
                if not nodes[at].rule:
                    return
            elif (phrase := self._phrase(variant, nodes[at:end])).depth <= _DEEPEST_TREE:
                nodes[at:end] = [phrase]
            else:
                return

    def _change(self, node: Node, rule: Rule) -> None:
        present, absent = rule.result
        if (category := present & self._categories) and node.readings:
            fitting = [one for one in node.readings if one.tags & present == present]
            fitting = fitting or [one for one in node.readings if one.tags & category]
            if fitting and fitting[0] is not node.readings[0]:
                node.tags = node.tags & self._of_words | fitting[0].tags
                node.readings = (fitting[0], *(one for one in node.readings if one is not fitting[0]))
        node.tags = (node.tags & ~self._categories if category else node.tags) & ~absent | present
        node.changed_by += (rule,)

    def _phrase(self, variant: Variant, parts: list[Node]) -> Node:
        rule = variant.rule
        children: list[Node | None] = [None] * len(rule.pattern)
        tags = depth = 0
        for element, part in zip(variant.elements, parts, strict=True):
            children[element] = part
            tags |= part.tags & (~self._of_words if element == rule.head else self._rising)
            depth = max(depth, part.depth)
        present, absent = rule.result
        if present & self._categories:
            tags &= ~self._categories
        span = Span(parts[0].span.start, parts[-1].span.end)
        return Node(tags & ~absent | present, span, (), rule, tuple(children), depth + 1)
