"""Translate a plural form with an example count in place of its placeholder, and put the placeholder back.

An engine cannot tell the form from "%d files" or "{{count}}本书", but it can from "2 files" and "1本书".
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from xindaya.core.types import Translation
from xindaya.core.units import TranslatedUnit
from xindaya.formats.documents.codes import Code, flattened
from xindaya.formats.documents.inline import Node, StandaloneCode, TextFragment, map_codes, standalone_codes
from xindaya.formats.po import form_count, forms_by_count
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.plural_forms import example_among, find_example
from xindaya.text.plural_rules import COUNTS_TRIED, PluralRule
from xindaya.text.syntax import COUNT

COUNT_PLACEHOLDER = re.compile(COUNT)
_RANGES_SHOWN = 4


class NumberedForm(NamedTuple):
    """One form of a Plural-Forms field."""

    is_plural: bool
    """Whether it translates the source's plural rather than its singular."""
    example: int | None
    note: str


def numbered_forms(plural_forms: str, are_alike: bool, one_lacks_count: bool) -> list[NumberedForm]:
    """Plan each form of a Plural-Forms field from a singular and a plural, which are alike in Chinese.

    Russian's first form is for 21 too, which a singular such as "One file" does not fit.
    """
    by_count, total = forms_by_count(plural_forms), form_count(plural_forms)
    own = by_count[1]
    fits = own != by_count[5] and not (own in by_count[2:] and one_lacks_count)
    needs_examples = total > (1 if are_alike else 2)
    forms = []
    for form in range(total):
        is_plural = form != own or not fits
        counts = [count for count, taken in enumerate(by_count) if taken == form]
        is_ambiguous = is_plural and (needs_examples or form == own) and total > 1
        has_example = is_ambiguous or (needs_examples and are_alike)
        example = example_among(counts) if has_example else None
        forms.append(NumberedForm(is_plural, example, _note(form, tuple(counts))))
    return forms


def category_note(category: str, rule: PluralRule) -> str:
    """Tell a translator which counts take a CLDR category: `Plural form few, for n = 2-4, 22-24, …`."""
    counts = rule.counts(category) or [0] * (category == "zero")
    if counts or category not in rule.categories:
        return _note(category, tuple(counts))
    return f"Plural form {category}, for {'millions' if rule.forms == 2 else 'fractions'}"


@cache
def _note(form: str | int, counts: tuple[int, ...]) -> str:
    """Name a form with the ranges of its counts. A range that reaches `COUNTS_TRIED` is taken to go on."""
    firsts = [count for count in counts if count - 1 not in counts]
    lasts = [count for count in counts if count + 1 not in counts]
    ranges = [
        str(first) if first == last else f"{first} and up" if last == COUNTS_TRIED - 1 else f"{first}-{last}"
        for first, last in zip(firsts, lasts, strict=True)
    ]
    shown = ", ".join(ranges[:_RANGES_SHOWN] + ["…"] * (len(ranges) > _RANGES_SHOWN))
    return f"Plural form {form}, for n = {shown}" if shown else f"Plural form {form}"


class PluralExample:
    """A plural form with a number in place of its count: `2 files`, where `general` is `%d files`."""

    def __init__(
        self,
        general: TextFragment[Code],
        count: StandaloneCode[Code],
        number: int,
        target: str,
        is_ordinal: bool,
    ) -> None:
        self._count, self.number = count, number
        self._ordered = [id(code.markup) for code in standalone_codes(general.nodes) if code.keeps_order]
        self._find_number = partial(find_example, example=number, language=target, is_ordinal=is_ordinal)
        nodes = map_codes(general.nodes, lambda code: str(number) if code is count else code)
        self.fragment = TextFragment(nodes, general.place)

    def items(self, translation: Translation, general: Translation) -> list[str | Code] | None:
        """Return the example's translation with the placeholder back in it.

        Return None if the form's own translation, `general`, is to be used: the placeholder has no sure
        place, the example is blank, or only the form is from the memory, whose wording beats an engine's.
        """
        if not translation.text or (general.matches and not translation.matches):
            return None
        items = list(flattened(self.fragment.translated(translation)))
        text = "".join(item if isinstance(item, str) else "\0" for item in items)
        if not (span := self._find_number(text)):
            return None
        codes = (item for item in items if isinstance(item, Code))
        result = [
            *_spliced(text[: span.start], codes),
            self._count.markup,
            *_spliced(text[span.end :], codes),
        ]
        return result if [id(item) for item in result if id(item) in self._ordered] == self._ordered else None

    def as_general(self, result: TranslatedUnit, general: TranslatedUnit) -> TranslatedUnit:
        """Turn the example's result into one for the general unit, unless `items` prefers `general`."""
        segment, placeholder, text = general.unit.source, self._count.text.strip(), result.translation.text
        # A paired code around the count has its span too, and comes before it.
        *_, count = (mark for mark in segment.marks if mark.span.of(segment.text) == placeholder)
        source = Rewrite(segment.text, [Edit(count.span, str(self.number))])
        # The digits of another placeholder, as in `%2$s`, are not the example.
        for code in (one.span.of(source.text) for one in self.fragment.segment.constraints):
            text = text.replace(code, "\0" * len(code))
        if not (self.items(result.translation, general.translation) and (found := self._find_number(text))):
            return general
        target = Rewrite(result.translation.text, [Edit(found, placeholder)])
        moved = result.translation.moved(target.text, source.backward, target.forward)
        spans = [mark.span for mark in moved.marks]
        spans.insert(segment.marks.index(count), target.replacements[0])
        marks = tuple(replace(mark, span=span) for mark, span in zip(segment.marks, spans, strict=True))
        targets = tuple(
            replace(one, source=source.backward(one.source), target=span, text=span.of(target.text))
            for one, span in ((one, target.forward(one.target)) for one in result.targets)
        )
        return general._replace(translation=replace(moved, marks=marks), targets=targets)


def find_count(nodes: Iterable[Node[Code]]) -> StandaloneCode[Code] | None:
    """Find the placeholder that the count fills, if only one can be."""
    found = [code for code in standalone_codes(nodes) if COUNT_PLACEHOLDER.fullmatch(code.text)]
    named = [code for code in found if "count" in code.text.lower()]
    return (named or found)[0] if len(named or found) == 1 else None


def _spliced(text: str, codes: Iterator[Code]) -> Iterator[str | Code]:
    """Yield a text in pieces, with the next of `codes` in place of each NUL."""
    for index, piece in enumerate(text.split("\0")):
        if index:
            yield next(codes)
        if piece:
            yield piece
