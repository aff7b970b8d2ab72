"""Find the rules of a pass that match at a place, with an automaton that is built as it is needed."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from xindaya.engines.rules.notation.grammar import Pass, Rule
from xindaya.engines.rules.notation.tags import Test, passes
from xindaya.engines.rules.stages.trees import Node, Word


class Variant(NamedTuple):
    """A rule with each optional element either present or absent."""

    priority: int
    rule: Rule
    elements: tuple[int, ...]
    tests: tuple[Test, ...]
    """The tests of those elements, followed by the tests of the context after them."""


def variants_of(one: Pass) -> Iterator[Variant]:
    """Yield a pass's variants in the order in which they win: earlier rules, then fuller variants."""
    priority = 0
    for rule in one.rules:
        for left_out in product(*((-1, index) for index in rule.optional)):
            elements = tuple(index for index in range(len(rule.pattern)) if index not in left_out)
            yield Variant(priority, rule, elements, (*map(rule.pattern.__getitem__, elements), *rule.after))
            priority += 1


class MatchState(dict[int, "MatchState | None"]):
    """A state of the automaton, which holds the variants that match the nodes so far.

    As a dict, it maps the next node's tags, under `mask`, to the next state, which is made at its first use.
    """

    __slots__ = ("_depth", "_known", "_waiting", "mask", "matched")

    def __init__(
        self, alive: Sequence[Variant], depth: int, known: dict[tuple[int, ...], "MatchState"]
    ) -> None:
        self._depth, self._known = depth, known
        self.matched = [variant for variant in alive if len(variant.tests) == depth]
        self._waiting = [variant for variant in alive if len(variant.tests) > depth]
        self.mask = 0
        for variant in self._waiting:
            for present, absent in variant.tests[depth]:
                self.mask |= present | absent

    def __missing__(self, tags: int) -> "MatchState | None":
        alive = [variant for variant in self._waiting if passes(variant.tests[self._depth], tags)]
        key = (self._depth, *(variant.priority for variant in alive))
        if alive and key not in self._known:
            self._known[key] = MatchState(alive, self._depth + 1, self._known)
        self[tags] = self._known.get(key)
        return self[tags]


class Matcher:
    """The automaton of one pass."""

    def __init__(self, one: Pass) -> None:
        self.from_right = one.from_right
        self.start = MatchState(list(variants_of(one)), 0, {})

    def matches(self, nodes: Sequence[Node | Word], at: int) -> list[Variant]:
        """Return the variants that match at a place, best first. `nodes` has START and END around it."""
        found: list[Variant] = []
        state: MatchState | None = self.start
        place = at
        while state is not None:
            if state.matched:
                found += state.matched
            if place == len(nodes):
                break
            state = state[nodes[place].tags & state.mask]
            place += 1
        if found:
            found = [one for one in found if not one.rule.before or _follows(one.rule.before, nodes, at)]
            found.sort()
        return found


def _follows(context: Sequence[Test], nodes: Sequence[Node | Word], at: int) -> bool:
    at -= len(context)
    if at < 0:
        return False
    for test in context:
        if not passes(test, nodes[at].tags):
            return False
        at += 1
    return True
