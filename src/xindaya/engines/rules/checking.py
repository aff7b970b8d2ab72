"""Find the rules that conflict, that can never fire, or whose examples fail."""

from collections.abc import Iterator
from pathlib import Path

from xindaya.core.types import Constraint, Segment
from xindaya.engines.rules.language_pair import LanguagePair
from xindaya.engines.rules.notation.files import Line, pairs_in
from xindaya.engines.rules.notation.grammar import Example, Pass, Rule
from xindaya.engines.rules.notation.tags import TagSet, Test
from xindaya.engines.rules.stages.matching import Variant, variants_of
from xindaya.engines.rules.stages.trees import Node
from xindaya.text.protected import find_protected

_NO_EXAMPLE = "has no example. Add a line `e.g. source = target`."


def problems_in(folder: Path) -> Iterator[str]:
    """Yield a message, with its file and line, for each fault in a folder's rules."""
    pairs = [LanguagePair(folder, source, target) for source, target in pairs_in(folder)]
    for line, tags in _idle_lines(pairs):
        yield f"{line.place}: No grammar declares {tags}, so the line does nothing. Check its spelling."
    for pair in pairs:
        given = _tags_ever_given(pair)
        for one in pair.grammar.passes:
            hidden = dict(_hidden_rules(one))
            for rule in one.rules:
                found = hidden.get(rule) or _impossibility(rule, pair.grammar.tags, given)
                if found or not rule.examples:
                    yield f"{rule.line.place}: {rule.name} {found or _NO_EXAMPLE}"
                for example in () if found else rule.examples:
                    if failure := _failure(pair, rule, example):
                        yield f"{example.line.place}: {failure}"


def _idle_lines(pairs: list[LanguagePair]) -> Iterator[tuple[Line, str]]:
    """Yield the lines of forms and classes that every pair with their language skips, with their tags."""
    by_language: dict[str, list[dict[Line, str]]] = {}
    for morphology in (one for pair in pairs for one in pair.morphologies):
        by_language.setdefault(morphology.language, []).append(morphology.passed_over)
    for first, *others in by_language.values():
        yield from ((line, tags) for line, tags in first.items() if all(line in other for other in others))


def _hidden_rules(rule_pass: Pass) -> Iterator[tuple[Rule, str]]:
    """Yield each rule whose every match an earlier rule of the pass takes, with a message."""
    variants = list(variants_of(rule_pass))
    for rule in rule_pass.rules:
        own = [variant for variant in variants if variant.rule is rule]
        # After a rule that only changes a phrase, the later rules are still tried.
        earlier = [one for one in variants[: own[0].priority] if one.rule.templates or not rule.templates]
        winners = [next((other for other in earlier if _covers(other, variant)), None) for variant in own]
        if winners[0] and all(winners):
            rival = winners[0].rule
            if _covers(own[0], winners[0]):
                yield rule, f"conflicts with {rival.name}, which has the same pattern and wins. Remove one."
            else:
                yield rule, f"can never fire: {rival.name} matches all that it does. Put it before that rule."


def _covers(wide: Variant, narrow: Variant) -> bool:
    """Return whether `wide` matches wherever `narrow` does."""
    before = zip(reversed(wide.rule.before), reversed(narrow.rule.before), strict=False)
    return (
        len(wide.tests) <= len(narrow.tests)
        and len(wide.rule.before) <= len(narrow.rule.before)
        and all(_includes(*tests) for tests in (*before, *zip(wide.tests, narrow.tests, strict=False)))
    )


def _includes(wide: Test, narrow: Test) -> bool:
    return all(any(map(condition.implies, wide)) for condition in narrow)


def _tags_ever_given(pair: LanguagePair) -> int:
    given = pair.grammar.tags.built_in | pair.morphologies[0].given | pair.morphologies[1].given
    for word in pair.lexicon:
        for entry in pair.lexicon.entries(word):
            given |= entry.tags
    for rule in (rule for one in pair.grammar.passes for rule in one.rules):
        given |= rule.result.present
        for item in (item for template in rule.templates for item in template.items):
            given |= item.change.present
    return given


def _impossibility(rule: Rule, tags: TagSet, given: int) -> str | None:
    """Return why a rule's pattern can match nothing, or None if it can."""
    categories = tags.role("categories")
    never = (categories | tags.role("features")) & ~given
    required = [test for index, test in enumerate(rule.pattern) if index not in rule.optional]
    for test in (*rule.before, *required, *rule.after):
        if all(present & never for present, _ in test):
            return f"can never fire: no word or rule gives {tags.names(test[0].present & never)[0]}."
        if all(present & absent or (present & categories).bit_count() > 1 for present, absent in test):
            return f"can never fire: nothing can be {'.'.join(tags.names(test[0].present))} as it asks."
    return None


def _failure(pair: LanguagePair, rule: Rule, example: Example) -> str | None:
    """Return how a rule fails its example, or None if it passes."""
    analysis = pair.analyse(Segment(example.source, tuple(map(Constraint, find_protected(example.source)))))
    output = pair.write(analysis)
    fired = {firing.rule for firing in output.firings}.union(*map(_rules_in, analysis.pieces))
    if rule not in fired:
        return f"{rule.name} does not fire on its example, which gives {output.text!r}."
    if output.text != example.target:
        return f"The example of {rule.name} gives {output.text!r}, not {example.target!r}."
    return None


def _rules_in(node: Node) -> Iterator[Rule]:
    yield from node.changed_by
    if node.rule:
        yield node.rule
    for child in filter(None, node.children):
        yield from _rules_in(child)
