"""Find what would break a program in a translated message: its placeholders, tags, plural forms and syntax.

A message may have plural forms, each form ICU choices, and each of those the sides of an `a|b`. So it is
first opened into `Wording`s, the flat texts that a program can show, and each is compared with its source.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import regex

from xindaya.core.languages import script
from xindaya.core.types import Fault, Span
from xindaya.formats.documents.catalogues.message_format import has_lone_apostrophe
from xindaya.qa.placeholder_syntax import (
    SIGN,
    Placeholder,
    Style,
    common_families,
    find_placeholders,
    style_of,
)
from xindaya.qa.placeholders import (
    Quoting,
    has_stray_brace,
    is_count,
    lost_placeholders,
    placeholder_faults,
    quoted_placeholders,
    repeat_faults,
)
from xindaya.qa.plurals import (
    Counting,
    absent_categories,
    category_faults,
    choice_faults,
    described,
    lacking_fault,
    selected,
    selections,
)
from xindaya.qa.tags import tag_faults, with_plain_codes
from xindaya.text.icu import Choice, find_choices, with_nested
from xindaya.text.plural_rules import CATEGORIES
from xindaya.text.syntax import COUNT, PLURAL_RANGE

Forms = Mapping[str, str]

_NOWHERE = Span(0, 0)
_CHOICE = regex.compile(r"(?i)\{\s*+[^\s{},]{1,100}+\s*+,\s*+(?:plural|selectordinal|select|choice)\s*+,")
_COUNT, _RANGE = regex.compile(COUNT), regex.compile(PLURAL_RANGE)
_BARS = regex.compile(r"\|++(?![^{}]{0,200}\}\})")
_NAMED = regex.compile(r"%?\{\{? ?[^\W\d]\w{0,60} ?\}?\}|%\w{1,60}%|:count\b")
_QUOTED_ARGUMENT = regex.compile(r"(?<!')'\{\d\}'(?!')")
_WITH_ITALICS = ("Latn", "Cyrl", "Grek", "Armn", None)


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


class Checked(NamedTuple):
    """The faults of a message, and its wordings with their placeholders blank, for the checks of prose."""

    faults: list[Fault]
    wordings: list[Wording]
    style: Style | None = None
    """How its placeholders are written, if it may have any."""


@dataclass(frozen=True)
class MessageChecker:
    """The checks of the messages of one file."""

    source_language: str | None
    target_language: str | None
    families: frozenset[str] = frozenset()
    """The families of placeholders that are common in the file."""
    quoting: Quoting = ""
    numbering: str = ""
    """Gettext's Plural-Forms field, if the file has one."""
    absent: frozenset[str] = frozenset()
    """The plural categories that the file seldom has."""

    def for_sources(self, sources: Iterable[str], *, may_quote: bool = False) -> "MessageChecker":
        """Return this checker with the conventions that a file's sources show.

        `may_quote` says that ICU's apostrophes quote in its format, which in Flutter and Angular they do not.
        """
        texts = [text for text in sources if SIGN.search(text)]
        with_braces = [text for text in texts if "{" in text]
        # A program whose own sources have lone apostrophes must be doubling them itself.
        lone = sum(bool(has_lone_apostrophe(text) or _QUOTED_ARGUMENT.search(text)) for text in with_braces)
        quoting: Quoting = "java" if lone <= sum("''" in text for text in with_braces) else ""
        if may_quote and any(one.kind != "choice" for text in with_braces for one in find_choices(text)):
            quoting = "icu"
        return replace(self, families=common_families(texts), quoting=quoting)

    def for_targets(self, targets: Iterable[Forms]) -> "MessageChecker":
        """Return this checker with the plural categories that a file's translations seldom have."""
        plurals: list[Collection[str]] = []
        for forms in targets:
            plurals += _plurals(forms).values()
            choices = (
                one for text in forms.values() if "{" in text for one in with_nested(find_choices(text))
            )
            plurals += (
                [branch.selector for branch in one.branches] for one in choices if one.kind == "plural"
            )
        return replace(self, absent=absent_categories(plurals))

    @cached_property
    def _countings(self) -> tuple[Counting, Counting]:
        return Counting(self.target_language, self.numbering, absent=self.absent), Counting(
            self.source_language
        )

    def check(
        self, source: Forms, target: Forms, syntax: str = "", needed: Collection[str] | None = None
    ) -> Checked:
        """Check a message. `syntax` has its format flags, and `needed` the forms that its file asks for."""
        faults = (
            [] if source.keys() == target.keys() == {""} else list(self._form_faults(source, target, needed))
        )
        wordings = [self._wording(form, text, source) for form, text in target.items() if text]
        if not any(SIGN.search(text) or "[" in text for text in (*source.values(), *target.values())):
            return Checked(faults, wordings)
        wordings = [
            one._replace(source=with_plain_codes(one.source), target=with_plain_codes(one.target))
            for one in wordings
        ]
        originals = [(text, find_choices(text)) for text in map(with_plain_codes, source.values())]
        opened: list[Wording] = []
        arguments = {choice.name for _, choices in originals for choice in with_nested(choices)}
        chosen = set[str]()
        for wording in wordings:
            wanted, found = find_choices(wording.source), find_choices(wording.target)
            if _is_broken(wording.target, found) and not _is_broken(wording.source, wanted):
                message = (
                    "The ICU syntax is broken. Close each brace, and give each branch a name and braces."
                )
                faults.append(Fault("syntax", message, _NOWHERE))
            elif not _is_broken(wording.source, wanted):
                faults += choice_faults(wanted, found, *self._countings)
                chosen.update(choice.name for choice in with_nested(found))
                opened += (side for one in self._branches(wording, wanted, found) for side in _sides(one))
        flat = [selected(text, choices, one) for text, choices in originals for one in selections(choices)]
        flat += (f"{{{name}}}" for name in arguments)
        style = style_of("\n".join(flat), "\n".join(target.values()), syntax, self.families)
        offered = [one for text in flat for one in find_placeholders(_RANGE.sub("", text), style)]
        # i18next and Rails pass the count to every plural, whether or not the source shows it.
        if "other" in source and style.families & {"mustache", "ruby"}:
            offered += find_placeholders("%{count}" if "ruby" in style.families else "{{count}}", style)
        for name in sorted(chosen - {one.name for one in offered}):
            faults.append(
                Fault(
                    "placeholder", f"The source has no argument {name}. Copy its name from there.", _NOWHERE
                )
            )
        by_message: dict[str, Fault] = {}
        for wording in opened:
            for fault in self._wording_faults(wording, offered, style, arguments, len(opened) == 1):
                where = f"In the form {wording.form}: " * bool(wording.form and len(opened) > 1)
                by_message.setdefault(fault.message, replace(fault, message=where + fault.message))
        return Checked([*dict.fromkeys(faults), *by_message.values()], opened, style)

    def _form_faults(self, source: Forms, target: Forms, needed: Collection[str] | None) -> Iterator[Fault]:
        """Report the plural forms that an entry lacks, has too many of, or leaves empty."""
        counting, of_source = self._countings
        filled = [form for form, text in target.items() if text]
        if needed is not None and all(map(str.isdecimal, needed)):
            if len(target) > len(needed):
                message = f"The plural has {len(target)} forms, and the file's rule {len(needed)}."
                yield Fault("plural", f"{message} Take out the rest, or correct the rule.", _NOWHERE)
            elif lacking := [
                one for one in needed if one not in filled and (one not in target or counting.counts(one))
            ]:
                yield lacking_fault([described(form, counting) for form in lacking])
        elif needed is not None:
            if lacking := [form for form in needed if form not in filled]:
                yield lacking_fault(lacking)
        elif any(map(str.isdecimal, target)):
            if lacking := [form for form in target if form not in filled and counting.counts(form)]:
                yield lacking_fault([described(form, counting) for form in lacking])
        elif plurals := _plurals(target):
            own = _plurals(source)
            for path, forms in plurals.items():
                in_source = own.get(path, {})
                present = [form for form, text in forms.items() if text or in_source.get(form) == ""]
                yield from category_faults(present, in_source, counting, of_source)
        elif len(set(source.values())) > 1 and "" in _plurals(source) and counting.rule.forms > 1:
            message = "The source has plural forms, and the translation one wording. Check that it fits all."
            yield Fault("agreement", message, _NOWHERE)

    def _wording(self, form: str, text: str, source: Forms) -> Wording:
        """Pair one form of a translation with the source's form for the same counts."""
        if form == "" and "" in source:
            return Wording(source[""], text)
        counting = self._countings[0]
        path, slash, category = form.rpartition("/")
        names = (f"{path}{slash}other", "other", path, "", next(reversed(list(source))))
        general = next(source[name] for name in names if name in source)
        counts, implies_count = counting.counts(category), counting.implies_count(category)
        is_singular = category == "one" or (category.isdecimal() and 1 in counts and 5 not in counts)
        original = source.get(form) or (is_singular and source.get("one")) or general
        return Wording(
            original, text, form, implies_count, general if is_singular and not implies_count else ""
        )

    def _branches(
        self, wording: Wording, wanted: Sequence[Choice], found: Sequence[Choice]
    ) -> Iterator[Wording]:
        """Open a text into a wording for each branch of its ICU choices."""
        if not wanted and not found:
            yield wording
            return
        kinds = {choice.name: choice.kind for choice in with_nested(found)}
        for selection in selections(found):
            source, general = (selected(wording.source, wanted, one) for one in (selection, {}))
            implies_count = any(
                kinds[name] == "choice"
                or self._countings[0]
                ._replace(is_ordinal=kinds[name] == "selectordinal")
                .implies_count(selector)
                for name, selector in selection.items()
                if kinds[name] != "select"
            )
            is_singular = "one" in selection.values() and not implies_count
            form = " ".join([wording.form, *selection.values()]).strip() or "other"
            target = selected(wording.target, found, selection)
            yield Wording(
                source, target, form, implies_count or wording.implies_count, general if is_singular else ""
            )

    def _wording_faults(
        self,
        wording: Wording,
        offered: Sequence[Placeholder],
        style: Style,
        counts: Collection[str],
        is_alone: bool,
    ) -> Iterator[Fault]:
        source, target = wording.source, wording.target
        wanted, found = find_placeholders(source, style), find_placeholders(target, style)
        optional = _counts_among(wanted, counts, style) if wording.implies_count else []
        lost = lost_placeholders(wanted, found, optional)
        # Chinese may word every count as the source does one, with {singular} in place of {plural}.
        if (
            lost
            and len(lost_placeholders(found, wanted)) >= len(lost)
            and not lost_placeholders(found, offered)
        ):
            lost = [one for one in lost if one.family == "printf"]
        faults = list(placeholder_faults(target, found, lost, offered, style))
        yield from faults
        if not faults and is_alone and len(wanted) != len(found) and "|" not in source + target:
            yield from repeat_faults(wanted, found)
        if not faults and wording.general:
            shown = _counts_among(find_placeholders(wording.general, style), counts, style)
            if shown and len(lost_placeholders(shown, found)) == len(shown):
                form = described(wording.form.split()[-1].rpartition("/")[2], self._countings[0])
                yield Fault(
                    "agreement", f"The form {form} does not show the count. Add {shown[0].text}.", _NOWHERE
                )
        has_braces = style.families & {"braces", "mustache", "ruby"}
        if has_braces and not lost and has_stray_brace(target, found) and not has_stray_brace(source, wanted):
            yield Fault("syntax", "A brace is no part of a placeholder. Close it, or take it out.", _NOWHERE)
        quoting = self.quoting if self.quoting == "icu" or "java" in style.flags else ""
        if (quoted := quoted_placeholders(target, found, quoting)) and not quoted_placeholders(
            source, wanted, quoting
        ):
            message = f"An apostrophe turns {quoted[0].text} into plain text. Double it, or write ’."
            yield Fault("syntax", message, _NOWHERE)
        elif quoting == "java" and has_lone_apostrophe(target) and not has_lone_apostrophe(source):
            yield Fault(
                "markup", "Java will not print a lone apostrophe here. Double it, or write ’.", _NOWHERE
            )
        has_italics = (self.target_language and script(self.target_language)) in _WITH_ITALICS
        yield from tag_faults(source, target, has_italics=has_italics)


def _counts_among(
    placeholders: Sequence[Placeholder], names: Collection[str], style: Style
) -> list[Placeholder]:
    """Return the placeholders that may be the count, and that a program lets a translation leave out."""
    if "python" in style.flags and any(one.is_unnumbered for one in placeholders):
        return []
    counts = [one for one in placeholders if one.name in names] or [
        one for one in placeholders if is_count(one)
    ]
    return counts or (list(placeholders) if len({one.argument for one in placeholders}) == 1 else [])


def _plurals(forms: Forms) -> dict[str, dict[str, str]]:
    """Group an entry's plural forms by their path. Apple's may hold several plurals, as `files/one`."""
    groups: dict[str, dict[str, str]] = {}
    for form, text in forms.items():
        path, _, category = form.rpartition("/")
        if category and ":" not in category:
            groups.setdefault(path, {})[category] = text
    return {path: group for path, group in groups.items() if not group.keys().isdisjoint(CATEGORIES)}


def _is_broken(text: str, choices: Sequence[Choice]) -> bool:
    """Tell whether a text has the start of an ICU choice that is not well formed."""
    return "{" in text and len(_CHOICE.findall(text)) > sum(1 for _ in with_nested(choices))


def _sides(wording: Wording) -> Iterator[Wording]:
    """Open the `one|many` of Laravel, Symfony and vue-i18n. Which count takes which side is theirs to say."""
    sources, targets = (_BARS.split(_RANGE.sub("", text)) if "|" in text else [text] for text in wording[:2])
    first, last = (set(_NAMED.findall(sources[index])) if sources[1:] else set() for index in (0, -1))
    # "{name} | {count} files" is a title, and no plural.
    if not (first <= last and (first or any(map(_COUNT.fullmatch, last)))):
        yield wording._replace(source="|".join(sources), target="|".join(targets))
        return
    for number, target in enumerate(targets[:-1], 1):
        yield Wording(sources[number - 1 if len(sources) == len(targets) else 0], target, str(number), True)
    yield Wording(sources[-1], targets[-1], str(len(targets)))
