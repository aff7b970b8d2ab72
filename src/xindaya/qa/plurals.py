"""Check that a message has the plural forms that its language needs, and find the source of each form."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import regex

from xindaya.core.languages import english_name
from xindaya.core.types import Fault, Span
from xindaya.formats.po import forms_by_count
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.icu import Branch, Choice, with_nested
from xindaya.text.plural_rules import CATEGORIES, PluralRule, ordinal_rule, plural_rule

Selection = Mapping[str, str]
"""The branch that is taken for each argument of an ICU message. Any other argument takes `other`."""

_NOWHERE = Span(0, 0)
_EXACT = {"=0": "zero", "=1": "one", "=2": "two"}
_EQUIVALENT = _EXACT | {category: exact for exact, category in _EXACT.items()}
_EXACT_SELECTOR = regex.compile(r"=-?\d+(?:\.\d+)?")
_MOST_SELECTIONS = 200
_MANY_PLURALS = 8


class Counting(NamedTuple):
    """The counts that take each plural form, in one file."""

    language: str | None
    numbering: str = ""
    """Gettext's Plural-Forms field, if the file has one for its numbered forms."""
    is_ordinal: bool = False
    absent: frozenset[str] = frozenset()
    """The categories that few of the file's many plurals have. Its program may have a rule of its own."""

    @property
    def rule(self) -> PluralRule:
        """The language's rule. An unknown language counts as English does."""
        return (ordinal_rule if self.is_ordinal else plural_rule)(self.language or "en")

    def counts(self, form: str) -> Sequence[int]:
        """List the counts below 200 that take a form, which is an index or a category."""
        return _counts(self.rule, self.numbering, form)

    def implies_count(self, form: str) -> bool:
        """Tell whether so few counts take a form that its words can say which, as "One file" does."""
        if form == "other" or not (form.isdecimal() or form in CATEGORIES):
            return form.startswith("=")
        counts = self.counts(form)
        # Programs use `zero` for 0 in any language, and `many` for French millions.
        return len(counts) <= 3 and (bool(counts) or form not in ("few", "many"))


@lru_cache(maxsize=1024)
def _counts(rule: PluralRule, numbering: str, form: str) -> Sequence[int]:
    if not form.isdecimal():
        return rule.counts(form)
    forms = forms_by_count(numbering) or forms_by_count(rule.field)
    return [count for count, taken in enumerate(forms) if str(taken) == form]


def absent_categories(plurals: Sequence[Collection[str]]) -> frozenset[str]:
    """Return the categories that most plurals of a file lack, if it has so many that this is no slip."""
    counts = Counter(form for forms in plurals for form in forms)
    rare = (form for form in CATEGORIES[:-1] if counts[form] < len(plurals) / 4)
    return frozenset(rare if len(plurals) >= _MANY_PLURALS else ())


def category_faults(
    present: Collection[str], in_source: Collection[str], counting: Counting, source: Counting
) -> Iterator[Fault]:
    """Report the CLDR categories that a plural lacks, has no use for, or misspells."""
    if unknown := [
        form for form in present if form not in CATEGORIES and not _EXACT_SELECTOR.fullmatch(form)
    ]:
        names = ", ".join(counting.rule.categories)
        yield Fault(
            "plural",
            f"{unknown[0][:40]!r} is no plural form. Leave their names in English: {names}.",
            _NOWHERE,
        )
        return
    needed = _needed(counting) if counting.language else ["other"]
    # A source that leaves out a form of its own language words all counts alike.
    if in_source and source.language and _lacking(in_source, _needed(source), source):
        needed = ["other"]
    used = {*counting.rule.categories, *in_source, *(_EXACT.get(form) for form in in_source)}
    unused = [form for form in present if form in CATEGORIES[1:] and form not in used]
    lacking = _lacking(present, needed, counting)
    if lacking and counting.absent.issuperset(lacking):
        forms = " or ".join(described(form, counting) for form in lacking)
        message = f"Most plurals here lack the form {forms}. Add it, unless the program has another rule."
        yield Fault("agreement", message, _NOWHERE)
    elif lacking:
        yield lacking_fault([described(form, counting) for form in lacking])
    elif unused and counting.language:
        name = english_name(counting.language)
        yield Fault("agreement", f"{name} never uses the form {unused[0]!r}. Take it out.", _NOWHERE)


def _needed(counting: Counting) -> list[str]:
    return [form for form in CATEGORIES if form == "other" or counting.counts(form)]


def _lacking(present: Collection[str], needed: Sequence[str], counting: Counting) -> list[str]:
    return [
        form
        for form in needed
        if form not in present and _EQUIVALENT.get(form) not in present
        if form == "other" or not all(f"={count}" in present for count in counting.counts(form))
    ]


def lacking_fault(forms: Sequence[str]) -> Fault:
    """Return the error that a plural lacks some forms, or has left them empty."""
    listed = " and ".join(forms)
    return Fault(
        "plural",
        f"The plural lacks the form{'s' * (len(forms) > 1)} {listed}. Add {'them' if forms[1:] else 'it'}.",
        _NOWHERE,
    )


def described(form: str, counting: Counting) -> str:
    """Name a form with its first counts: `few (for 2, 3, 4, …)`."""
    counts = counting.counts(form)
    shown = ", ".join([*map(str, counts[:3]), *["…"] * (len(counts) > 3)])
    return f"{form} (for {shown})" if counts else form


def choice_faults(
    wanted: Sequence[Choice], found: Sequence[Choice], counting: Counting, source: Counting
) -> Iterator[Fault]:
    """Report the faults of the selectors of a translation's ICU choices, given those of its source."""
    selectors: dict[tuple[str, str], set[str]] = {}
    for choice in with_nested(wanted):
        selectors.setdefault((choice.name, choice.kind), set()).update(
            one.selector for one in choice.branches
        )
    for choice in with_nested(found):
        present, own = (
            [one.selector for one in choice.branches],
            selectors.get((choice.name, choice.kind), set()),
        )
        if len(set(present)) < len(present):
            yield Fault(
                "syntax", f"The {choice.kind} of {choice.name} has a branch twice. Take one out.", _NOWHERE
            )
        elif choice.kind in ("plural", "selectordinal"):
            is_ordinal = choice.kind == "selectordinal"
            sides = (one._replace(is_ordinal=is_ordinal) for one in (counting, source))
            yield from category_faults(present, own, *sides)
        elif choice.kind == "select" and own:
            yield from _select_faults(choice, present, own)
    names = {choice.name for choice in with_nested(found)}
    for name, kind in selectors:
        if name not in names and (kind == "select" or (kind == "plural" and len(_needed(counting)) > 1)):
            message = (
                f"The source has a {kind} of {name}, and the translation one wording. Check that it fits all."
            )
            yield Fault("agreement", message, _NOWHERE)


def _select_faults(choice: Choice, present: Sequence[str], own: Collection[str]) -> Iterator[Fault]:
    added, lost = [one for one in present if one not in own], sorted(set(own) - set(present))
    if "other" in lost or (added and lost):
        what = f"has {added[0][:40]!r} in place of" if added else "lacks"
        wanted = "other" if "other" in lost else lost[0]
        message = f"The select of {choice.name} {what} the branch {wanted!r}. Copy its name from the source."
        yield Fault("syntax", message, _NOWHERE)
    elif lost:
        message = f"The select of {choice.name} lacks the branch {lost[0]!r}. Check that 'other' fits it."
        yield Fault("agreement", message, _NOWHERE)


def selections(choices: Sequence[Choice]) -> list[Selection]:
    """List enough selections that each branch is taken by one. The first takes `other` throughout."""

    def below(choices: Sequence[Choice], taken: Selection) -> Iterator[Selection]:
        for choice in choices:
            for branch in choice.branches:
                selection = {**taken, choice.name: branch.selector}
                if branch is not _taken(choice, {}):
                    yield selection
                yield from below(branch.choices, selection)

    return [{}, *islice(below(choices, {}), _MOST_SELECTIONS)]


def selected(text: str, choices: Sequence[Choice], selection: Selection) -> str:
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


def _taken(choice: Choice, selection: Selection) -> Branch:
    """Return the selected branch, or else the one that a program would fall back on."""
    branches, selector = {one.selector: one for one in choice.branches}, selection.get(choice.name, "other")
    names = (selector, _EQUIVALENT.get(selector), "other")
    return next((branches[name] for name in names if name in branches), choice.branches[-1])
