"""Check that a message has the plural forms that its language needs."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from xindaya.core.languages import english_name
from xindaya.core.types import NOWHERE, Fault
from xindaya.formats.po import forms_by_count
from xindaya.text.icu import Choice, find_choices, with_nested
from xindaya.text.plural_rules import CATEGORIES, PluralRule, ordinal_rule, plural_rule

Forms = Mapping[str, str]
"""A message's text for each plural form, as in a catalogue's `Entry`."""

_EXACT = {"=0": "zero", "=1": "one", "=2": "two"}
EQUIVALENT = _EXACT | {category: exact for exact, category in _EXACT.items()}
"""The selector that stands in for another, as `=1` does for `one`."""
_EXACT_SELECTOR = regex.compile(r"=-?\d+(?:\.\d+)?")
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


def absent_categories(messages: Iterable[Forms]) -> frozenset[str]:
    """Return the categories that most plurals of a file lack, if it has so many that this is no slip."""
    plurals: list[Collection[str]] = []
    for forms in messages:
        plurals += _by_path(forms).values() if "" not in forms or len(forms) > 1 else ()
        choices = with_nested(one for text in forms.values() if "{" in text for one in find_choices(text))
        plurals += ([branch.selector for branch in one.branches] for one in choices if one.kind == "plural")
    counts = Counter(form for forms in plurals for form in forms)
    rare = (form for form in CATEGORIES[:-1] if counts[form] < len(plurals) / 4)
    return frozenset(rare if len(plurals) >= _MANY_PLURALS else ())


def _by_path(forms: Forms) -> dict[str, dict[str, str]]:
    """Group an entry's plural forms by their path. Apple's may hold several plurals, as `files/one`."""
    groups: dict[str, dict[str, str]] = {}
    for form, text in forms.items():
        path, _, category = form.rpartition("/")
        if category and ":" not in category:
            groups.setdefault(path, {})[category] = text
    return {path: group for path, group in groups.items() if not group.keys().isdisjoint(CATEGORIES)}


def entry_faults(
    source: Forms, target: Forms, needed: Collection[str] | None, counting: Counting, of_source: Counting
) -> Iterator[Fault]:
    """Report the forms that an entry lacks, has too many of or leaves empty. `needed` is its file's."""
    if needed and "0" in needed and not any(map(str.isdecimal, target)):
        # Version 3 of i18next numbers its keys, and falls back on the bare one.
        message = f"This language's forms need keys that end in _0 to _{len(needed) - 1}. Rename these."
        yield from [Fault("agreement", message, NOWHERE)] if len(needed) > 1 else []
    elif any(map(str.isdecimal, needed or target)):
        yield from _numbered_faults(target, needed or target, counting)
    elif needed:
        if lacking := [form for form in needed if not target.get(form)]:
            yield _lacking_fault(lacking)
    elif plurals := _by_path(target):
        own = _by_path(source)
        for path, forms in plurals.items():
            in_source = own.get(path, {})
            present = [form for form, text in forms.items() if text or in_source.get(form) == ""]
            yield from _category_faults(present, in_source, counting, of_source)
    elif len(set(source.values())) > 1 and "" in _by_path(source) and counting.rule.forms > 1:
        message = "The source has plural forms, and the translation one wording. Check that it fits all."
        yield Fault("agreement", message, NOWHERE)


def _numbered_faults(target: Forms, needed: Collection[str], counting: Counting) -> Iterator[Fault]:
    # A form that no whole number takes may be empty.
    lacking = [form for form in needed if form not in target or (not target[form] and counting.counts(form))]
    if sum(map(str.isdecimal, target)) > len(needed):
        message = f"The plural has {len(target)} forms, and the file's rule {len(needed)}."
        yield Fault("plural", f"{message} Take out the rest, or correct the rule.", NOWHERE)
    elif lacking:
        yield _lacking_fault([described(form, counting) for form in lacking])


def _category_faults(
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
            NOWHERE,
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
        yield Fault("agreement", message, NOWHERE)
    elif lacking:
        yield _lacking_fault([described(form, counting) for form in lacking])
    elif unused and counting.language:
        name = english_name(counting.language)
        yield Fault("agreement", f"{name} never uses the form {unused[0]!r}. Take it out.", NOWHERE)


def _needed(counting: Counting) -> list[str]:
    return [form for form in CATEGORIES if form == "other" or counting.counts(form)]


def _lacking(present: Collection[str], needed: Sequence[str], counting: Counting) -> list[str]:
    return [
        form
        for form in needed
        if form not in present and EQUIVALENT.get(form) not in present
        if form == "other" or not all(f"={count}" in present for count in counting.counts(form))
    ]


def _lacking_fault(forms: Sequence[str]) -> Fault:
    """Return the error that a plural lacks some forms, or has left them empty."""
    listed = " and ".join(forms)
    return Fault(
        "plural",
        f"The plural lacks the form{'s' * (len(forms) > 1)} {listed}. Add {'them' if forms[1:] else 'it'}.",
        NOWHERE,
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
    selectors: dict[tuple[str, str], list[set[str]]] = {}
    for choice in with_nested(wanted):
        selectors.setdefault((choice.name, choice.kind), []).append({one.selector for one in choice.branches})
    for choice in with_nested(found):
        present = [one.selector for one in choice.branches]
        # A source may choose by one argument several times, with other branches each time.
        own = min(selectors.get((choice.name, choice.kind), [set()]), key=lambda one: len(one ^ {*present}))
        if len(set(present)) < len(present):
            yield Fault(
                "syntax", f"The {choice.kind} of {choice.name} has a branch twice. Take one out.", NOWHERE
            )
        elif choice.kind in ("plural", "selectordinal"):
            is_ordinal = choice.kind == "selectordinal"
            sides = (one._replace(is_ordinal=is_ordinal) for one in (counting, source))
            yield from _category_faults(present, own, *sides)
        elif choice.kind == "select" and own:
            yield from _select_faults(choice, present, own)
    names = {choice.name for choice in with_nested(found)}
    for name, kind in selectors:
        if name not in names and (kind == "select" or (kind == "plural" and len(_needed(counting)) > 1)):
            message = (
                f"The source has a {kind} of {name}, and the translation one wording. Check that it fits all."
            )
            yield Fault("agreement", message, NOWHERE)


def _select_faults(choice: Choice, present: Sequence[str], own: Collection[str]) -> Iterator[Fault]:
    added, lost = [one for one in present if one not in own], sorted(set(own) - set(present))
    if "other" in lost or (added and lost):
        what = f"has {added[0][:40]!r} in place of" if added else "lacks"
        wanted = "other" if "other" in lost else lost[0]
        message = f"The select of {choice.name} {what} the branch {wanted!r}. Copy its name from the source."
        yield Fault("syntax", message, NOWHERE)
    elif lost:
        message = f"The select of {choice.name} lacks the branch {lost[0]!r}. Check that 'other' fits it."
        yield Fault("agreement", message, NOWHERE)
