"""Plan the plural forms that a translation needs, from those that its source has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.icu import Branch, Choice, with_nested
from xindaya.text.plural_rules import CATEGORIES, PluralRule, ordinal_rule, plural_rule

# Each level of nesting can multiply a message's length by six.
_MAX_NESTED_PLURALS = 3
# In a catalogue, NUL stands for a tag.
_ENGLISH_ONE = regex.compile(r"(?i)(?<![\w'’-])(?:one|an?)(?=\0* \0*\p{L})")


class Form(NamedTuple):
    """One plural form of the target."""

    category: str
    source: str
    """The category of the source's form that it translates."""
    example: int | None = None
    """A count to show the engine in place of the placeholder, as the source's words do not tell the form."""


def target_forms(
    present: Collection[str], target: str, *, is_ordinal: bool = False, one_lacks_count: bool = False
) -> list[Form]:
    """List the target's forms, in CLDR's order. `present` has the source's categories, `other` among them.

    `one_lacks_count` says that the singular is like "One file", which does not fit Russian's form for 21.
    """
    if is_ordinal:
        return _ordinal_forms(present, ordinal_rule(target))
    rule = plural_rule(target)
    is_finer = rule.forms > len(set(present) - {"zero"}) and not set(rule.categories) <= set(present)
    forms = []
    for category in CATEGORIES:
        counts = rule.counts(category)
        if category not in rule.categories:
            # i18next, Rails and Flutter use `zero` in every language, for wording such as "No files".
            if category == "zero" and category in present and "two" not in present:
                forms.append(Form(category, category))
            continue
        if category == "one":
            fits = not (one_lacks_count and max(counts) > 1)
        else:
            fits = not (is_finer and category == "other")
        is_own = fits and category in present
        forms.append(Form(category, category) if is_own else Form(category, "other", example_among(counts)))
    return forms


def _ordinal_forms(present: Collection[str], rule: PluralRule) -> list[Form]:
    """Plan with examples throughout, since a suffix such as "th" means nothing without its number."""
    is_english = set(present) == set(ordinal_rule("en").categories)
    forms = []
    for category in (one for one in CATEGORIES if one in rule.categories):
        counts = rule.counts(category)
        # Engines write small ordinals as words.
        example = next((count for count in counts if count > 23), counts[-1])
        source = ordinal_rule("en").category(example) if is_english else category
        forms.append(Form(category, source if source in present else "other", example))
    return forms


def example_among(counts: Sequence[int]) -> int | None:
    """Choose a typical count, or None for a form that only fractions or millions take."""
    return next((count for count in (5, *filter(None, counts), 0) if count in counts), None)


def find_example(text: str, example: int, language: str, *, is_ordinal: bool = False) -> Span | None:
    """Find where a translation has the example count, or return None unless there is exactly one place."""
    if is_ordinal:
        # An English suffix in another language was left untranslated.
        ending = "" if base(language) == "en" else r"|(?:st|nd|rd|th)(?!\p{Latin})"
    else:
        ending = r"|\p{Latin}"
    found = list(regex.finditer(rf"(?<!\d[.,:]?){example}(?![.,:]?\d{ending})", text))
    if not found and example == 1 and base(language) == "en" and not is_ordinal:
        found = list(_ENGLISH_ONE.finditer(text))
    return Span(*found[0].span()) if len(found) == 1 else None


def choice_forms(choice: Choice, source: str | None, target: str) -> list[Form]:
    """List the target's forms for an ICU choice, or none if it is to keep its branches."""
    branches = {branch.selector: branch for branch in choice.branches}
    if choice.kind not in ("plural", "selectordinal") or "other" not in branches:
        return []
    if _plural_depth(choice) > _MAX_NESTED_PLURALS:
        return []
    is_ordinal = choice.kind == "selectordinal"
    # Where both languages count alike, a message that leaves a form out does so on purpose.
    if source and not is_ordinal and plural_rule(source) == plural_rule(target):
        return []
    one, other = branches.get("one", branches["other"]), branches["other"]
    lacks_count = _placeholder_count(one) < _placeholder_count(other)
    present = branches.keys() & set(CATEGORIES)
    rule = ordinal_rule(target) if is_ordinal else plural_rule(target)

    def is_covered(category: str) -> bool:
        """Tell whether branches such as `=1` take every count of a category."""
        counts = rule.counts(category)
        return bool(counts) and all(f"={count + choice.offset}" in branches for count in counts)

    forms = target_forms(present, target, is_ordinal=is_ordinal, one_lacks_count=lacks_count)
    return [form for form in forms if form.category in present or not is_covered(form.category)]


def _placeholder_count(branch: Branch) -> int:
    nested = (one for choice in with_nested(branch.choices) for one in choice.branches)
    return sum(len(one.counts) + len(one.arguments) for one in (branch, *nested))


def _plural_depth(choice: Choice) -> int:
    inner = (_plural_depth(one) for branch in choice.branches for one in branch.choices)
    return (choice.kind != "select") + max(inner, default=0)


Plans = Mapping[Span, Mapping[Form, str | None]]
"""The forms of each choice, by its span. A form has its text, or None to copy that of its source."""


def branch_edits(text: str, choices: Sequence[Choice], plans: Plans) -> Iterator[Edit]:
    """Yield the edits that give ICU choices their planned branches. Those such as `=0` always stay."""
    for choice in choices:
        plan = plans.get(choice.span, {})
        branches = {branch.selector: branch for branch in choice.branches}
        forms = {form.category: form for form in plan}
        for branch in choice.branches:
            form = forms.get(branch.selector)
            if plan and not form and branch.selector in CATEGORIES:
                rest = text[branch.span.end : choice.span.end]
                yield Edit(Span(branch.span.start, choice.span.end - len(rest.lstrip())), "")
            elif form and (form.source != form.category or plan[form] is not None):
                yield Edit(branch.body, plan[form] or _planned_body(text, branches[form.source], plans))
            else:
                yield from branch_edits(text, branch.choices, plans)
        for form in (form for form in plan if form.category not in branches):
            later = CATEGORIES[CATEGORIES.index(form.category) :]
            following = next(branches[name] for name in later if name in branches and name in forms)
            before = text[choice.span.start : following.span.start]
            opening = text[following.span.start + len(following.selector) : following.body.start]
            body = plan[form] or _planned_body(text, branches[form.source], plans)
            added = f"{form.category}{opening}{body}}}{before[len(before.rstrip()) :]}"
            yield Edit(Span(following.span.start, following.span.start), added)


def _planned_body(text: str, branch: Branch, plans: Plans) -> str:
    edits = branch_edits(text, branch.choices, plans)
    start = branch.body.start
    return Rewrite(branch.body.of(text), (Edit(span.shifted(-start), new) for span, new in edits)).text
