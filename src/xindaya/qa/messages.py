"""Find what would break a program in a translated message: placeholders, tags, plural forms and syntax."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import regex

from xindaya.core.languages import script
from xindaya.core.types import NOWHERE, Fault
from xindaya.formats.documents.catalogues.message_format import has_lone_apostrophe
from xindaya.qa import placeholders, plurals
from xindaya.qa.placeholder_syntax import (
    SIGN,
    Placeholder,
    Style,
    common_families,
    find_placeholders,
    style_of,
)
from xindaya.qa.plurals import Counting, Forms
from xindaya.qa.tags import tag_faults, with_plain_codes
from xindaya.qa.wordings import Wording, flattened, form_wording, opened
from xindaya.text.icu import Choice, find_choices, with_nested

_CHOICE = regex.compile(r"(?i)\{\s*+[^\s{},]{1,100}+\s*+,\s*+(?:plural|selectordinal|select|choice)\s*+,")
_QUOTED_ARGUMENT = regex.compile(r"(?<!')'\{\d\}'(?!')")
_WITH_ITALICS = ("Latn", "Cyrl", "Grek", "Armn")
_BROKEN_ICU = "The ICU syntax is broken. Close each brace, and give each branch a name and braces."


class Checked(NamedTuple):
    """The faults of a message, with its wordings for the checks of their words."""

    faults: list[Fault]
    wordings: list[Wording]
    style: Style | None = None
    """How its placeholders are written, if it may have any."""


class _Arguments(NamedTuple):
    """What a program passes to a message, as far as its source shows."""

    style: Style
    offered: list[Placeholder]
    """The placeholders of all the source's forms and branches."""
    choosers: set[str]
    """The names of the arguments that choose among ICU's branches."""


@dataclass(frozen=True)
class MessageChecker:
    """The checks of the messages of one file."""

    source_language: str | None
    target_language: str | None
    numbering: str = ""
    """Gettext's Plural-Forms field, if the file has one."""
    families: frozenset[str] = frozenset()
    """The families of placeholders that are common in the file."""
    quoting: placeholders.Quoting = ""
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
        quoting: placeholders.Quoting = "java" if lone <= sum("''" in text for text in with_braces) else ""
        if may_quote and any(one.kind != "choice" for text in with_braces for one in find_choices(text)):
            quoting = "icu"
        return replace(self, families=common_families(texts), quoting=quoting)

    def for_targets(self, targets: Iterable[Forms]) -> "MessageChecker":
        """Return this checker with the plural categories that a file's translations seldom have."""
        return replace(self, absent=plurals.absent_categories(targets))

    @cached_property
    def _counting(self) -> Counting:
        return Counting(self.target_language, self.numbering, absent=self.absent)

    def check(
        self, source: Forms, target: Forms, syntax: str = "", needed: Collection[str] | None = None
    ) -> Checked:
        """Check a message. `syntax` is its format flag, and `needed` the forms that its file asks for."""
        countings = self._counting, Counting(self.source_language)
        is_plural = not source.keys() == target.keys() == {""}
        faults = list(plurals.entry_faults(source, target, needed, *countings)) if is_plural else []
        has_signs = any(SIGN.search(text) or "[" in text for text in (*source.values(), *target.values()))
        if has_signs:
            source, target = (
                {form: with_plain_codes(text) for form, text in one.items()} for one in (source, target)
            )
        forms = [form_wording(form, text, source, self._counting) for form, text in target.items() if text]
        if not has_signs:
            return Checked(faults, forms)
        arguments, wordings = self._arguments(source, target, syntax), list[Wording]()
        for form in forms:
            wanted, found = find_choices(form.source), find_choices(form.target)
            if _is_broken(form.source, wanted):
                continue
            if _is_broken(form.target, found):
                faults.append(Fault("syntax", _BROKEN_ICU, NOWHERE))
                continue
            faults += _unknown_choosers(found, arguments)
            faults += plurals.choice_faults(wanted, found, *countings)
            wordings += opened(form, wanted, found, self._counting)
        # A fault that several forms share is reported for the first.
        by_message = {fault.message: fault for fault in faults}
        for wording in wordings:
            where = f"In the form {wording.form}: " * bool(wording.form and wordings[1:])
            for fault in self._wording_faults(wording, arguments):
                by_message.setdefault(fault.message, replace(fault, message=where + fault.message))
        return Checked(list(by_message.values()), wordings, arguments.style)

    def _arguments(self, source: Forms, target: Forms, syntax: str) -> _Arguments:
        choices = {text: find_choices(text) for text in source.values()}
        choosers = {choice.name for own in choices.values() for choice in with_nested(own)}
        texts = [flat for text, own in choices.items() for flat in flattened(text, own)]
        texts += (f"{{{name}}}" for name in choosers)
        style = style_of("\n".join(texts), "\n".join(target.values()), syntax, self.families)
        # i18next and Rails pass the count to every plural, whether or not the source shows it.
        if "other" in source and style.families & {"mustache", "ruby"}:
            texts.append("%{count}" if "ruby" in style.families else "{{count}}")
        return _Arguments(style, [one for text in texts for one in find_placeholders(text, style)], choosers)

    def _wording_faults(self, wording: Wording, arguments: _Arguments) -> Iterator[Fault]:
        (source, target), (style, offered, choosers) = wording[:2], arguments
        wanted, found = find_placeholders(source, style), find_placeholders(target, style)
        counts = placeholders.counts_among(wanted, choosers, style) if wording.implies_count else []
        lost = placeholders.lost_placeholders(wanted, found, offered, counts)
        if faults := list(placeholders.placeholder_faults(target, found, lost, offered, style)):
            yield from faults
        elif wording.general:
            yield from self._count_faults(wording, found, arguments)
        elif not wording.form and len(wanted) != len(found) and "|" not in source + target:
            yield from placeholders.repeat_faults(wanted, found)
        if not lost and style.families & {"braces", "mustache", "ruby"}:
            quoting = self.quoting if self.quoting == "icu" or "java" in style.flags else ""
            yield from placeholders.brace_faults(source, target, wanted, found, quoting)
        has_italics = script(self.target_language or "en") in _WITH_ITALICS
        yield from tag_faults(source, target, has_italics=has_italics)

    def _count_faults(
        self, wording: Wording, found: Sequence[Placeholder], arguments: _Arguments
    ) -> Iterator[Fault]:
        """Warn if a singular that 21 takes too says "one file", as its source may."""
        general = find_placeholders(wording.general, arguments.style)
        counts = placeholders.counts_among(general, arguments.choosers, arguments.style)
        if counts and {one.argument for one in counts}.isdisjoint(one.argument for one in found):
            form = plurals.described(wording.form.split()[-1].rpartition("/")[2], self._counting)
            message = f"The form {form} does not show the count. Add {counts[0].text}."
            yield Fault("agreement", message, NOWHERE)


def _unknown_choosers(choices: Sequence[Choice], arguments: _Arguments) -> Iterator[Fault]:
    for name in sorted({one.name for one in with_nested(choices)} - {one.name for one in arguments.offered}):
        yield Fault("placeholder", f"The source has no argument {name}. Copy its name from there.", NOWHERE)


def _is_broken(text: str, choices: Sequence[Choice]) -> bool:
    """Tell whether a text has the start of an ICU choice that is not well formed."""
    return "{" in text and len(_CHOICE.findall(text)) > sum(1 for _ in with_nested(choices))
