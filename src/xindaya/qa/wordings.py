"""Open a message into the flat texts that a program can show, each with its source's text for the same case.

A message may have plural forms, each form ICU choices, and each branch of those the sides of an `a|b`.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from xindaya.core.types import Span
from xindaya.qa.plurals import EQUIVALENT, Counting, Forms
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.icu import Branch, Choice, with_nested
from xindaya.text.syntax import COUNT, PLURAL_RANGE

_Selection = Mapping[str, str]
"""The branch that is taken for each argument of an ICU message. Any other argument takes `other`."""

_MOST_SELECTIONS = 200
_COUNT, _RANGE = regex.compile(COUNT), regex.compile(PLURAL_RANGE)
_BARS = regex.compile(r"\|++(?![^{}]{0,200}\}\})")
_NAMED = regex.compile(r"%?\{\{? ?\w{1,60} ?\}?\}|%\w{1,60}%|:count\b")


class Wording(NamedTuple):
    """One text that a message can show, with the source's text for the same case."""

    source: str
    target: str
    form: str = ""
    """The plural form or the ICU branches that lead to it, as people read them."""
    implies_count: bool = False
    """Whether so few counts take it that it need not show the count."""
    general: str = ""
    """The source's text for most counts, if this is a singular that 21 takes too."""


def form_wording(form: str, text: str, source: Forms, counting: Counting) -> Wording:
    """Pair one form of a translation with the source's form for the same counts."""
    if form == "" and "" in source:
        return Wording(source[""], text)
    path, slash, category = form.rpartition("/")
    names = (f"{path}{slash}other", "other", path, "", [*source][-1])
    general = next(source[name] for name in names if name in source)
    counts, implies_count = counting.counts(category), counting.implies_count(category)
    is_singular = category == "one" or (category.isdecimal() and 1 in counts and 5 not in counts)
    original = source.get(form) or (is_singular and source.get("one")) or general
    return Wording(original, text, form, implies_count, general * (is_singular and not implies_count))


def opened(
    wording: Wording, wanted: Sequence[Choice], found: Sequence[Choice], counting: Counting
) -> Iterator[Wording]:
    """Open one form further. `wanted` and `found` are the ICU choices of its source and its translation."""
    for branch in _branches(wording, wanted, found, counting) if wanted or found else [wording]:
        yield from _sides(branch) if "|" in branch.source else [branch]


def flattened(text: str, choices: Sequence[Choice]) -> list[str]:
    """Return enough of the texts that an ICU message can show that each branch is in one."""
    return [_selected(text, choices, selection) for selection in _selections(choices)]


def _branches(
    wording: Wording, wanted: Sequence[Choice], found: Sequence[Choice], counting: Counting
) -> Iterator[Wording]:
    kinds = {choice.name: choice.kind for choice in with_nested(found)}
    general = _selected(wording.source, wanted, {})

    def implies_count(kind: str, selector: str) -> bool:
        own = counting._replace(is_ordinal=kind == "selectordinal")
        return kind == "choice" or (kind != "select" and own.implies_count(selector))

    for selection in _selections(found):
        is_implied = any(implies_count(kinds[name], selector) for name, selector in selection.items())
        yield Wording(
            _selected(wording.source, wanted, selection),
            _selected(wording.target, found, selection),
            " ".join([wording.form, *selection.values()]).strip() or "other",
            is_implied or wording.implies_count,
            general * ("one" in selection.values() and not is_implied),
        )


def _sides(wording: Wording) -> Iterator[Wording]:
    """Open the `one|many` of Laravel, Symfony and vue-i18n. Which count takes which side is theirs to say."""
    # A range such as {0} looks like a placeholder, so only one in square brackets shows that there are any.
    has_ranges = any(found[0] != "{" for found in _RANGE.findall(wording.source))
    sources, targets = (_BARS.split(_RANGE.sub("", text) if has_ranges else text) for text in wording[:2])
    first, last = (set(_NAMED.findall(side)) for side in ("".join(sources[:-1]), sources[-1]))
    # "{name} | {count} files" is a title, and no plural.
    is_plural = has_ranges or (first <= last and (first or any(map(_COUNT.fullmatch, last))))
    if not is_plural or len(sources) == 1:
        yield wording
        return
    for number, target in enumerate(targets[:-1], 1):
        yield Wording(sources[number - 1 if len(sources) == len(targets) else 0], target, str(number), True)
    yield Wording(sources[-1], targets[-1], str(len(targets)))


def _selections(choices: Sequence[Choice]) -> list[_Selection]:
    """List enough selections that each branch is taken by one. The first takes `other` throughout."""

    def below(choices: Sequence[Choice], taken: _Selection) -> Iterator[_Selection]:
        for choice in choices:
            for branch in choice.branches:
                selection = {**taken, choice.name: branch.selector}
                if branch is not _taken(choice, {}):
                    yield selection
                yield from below(branch.choices, selection)

    return [{}, *islice(below(choices, {}), _MOST_SELECTIONS)]


def _selected(text: str, choices: Sequence[Choice], selection: _Selection) -> str:
    """Return a message with one branch in place of each choice, and `{name}` in place of each `#`."""

    def edits(choices: Sequence[Choice], count: str) -> Iterator[Edit]:
        for choice in choices:
            branch = _taken(choice, selection)
            name = choice.name if choice.kind in ("plural", "selectordinal") else count
            yield Edit(Span(choice.span.start, branch.body.start), "")
            yield from (Edit(span, f"{{{name}}}") for span in branch.counts if name)
            yield from edits(branch.choices, name)
            yield Edit(Span(branch.body.end, choice.span.end), "")

    return Rewrite(text, sorted(edits(choices, ""))).text if choices else text


def _taken(choice: Choice, selection: _Selection) -> Branch:
    """Return the selected branch, or else the one that a program would fall back on."""
    branches, selector = {one.selector: one for one in choice.branches}, selection.get(choice.name, "other")
    names = (selector, EQUIVALENT.get(selector), "other")
    return next((branches[name] for name in names if name in branches), choice.branches[-1])
