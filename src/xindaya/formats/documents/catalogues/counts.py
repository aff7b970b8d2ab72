"""Translate a plural form with an example count in place of its placeholder, and put the placeholder back.

An engine cannot tell the form from "%d files" or "{{count}}本书", but it can from "2 files" and "1本书".
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xindaya.core.types import Translation
from xindaya.formats.documents.codes import Code, flattened
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment
from xindaya.formats.po import form_count, forms_by_count
from xindaya.text.plural_forms import example_among, find_example
from xindaya.text.syntax import COUNT

_COUNT = re.compile(COUNT)


class NumberedForm(NamedTuple):
    """One form of a Plural-Forms field."""

    is_plural: bool
    """It translates the source's plural, and not its singular."""
    example: int | None


def numbered_forms(plural_forms: str, *, are_alike: bool, one_lacks_count: bool) -> list[NumberedForm]:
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
        has_example = (needs_examples and are_alike) or (
            is_plural and (needs_examples or form == own) and total > 1
        )
        forms.append(NumberedForm(is_plural, example_among(counts) if has_example else None))
    return forms


class Example:
    """A fragment with a number for its count. `general` is the same fragment with the placeholder."""

    def __init__(
        self, general: TextFragment[Code], count: StandaloneCode[Code], number: int, target: str
    ) -> None:
        self._count, self._number, self._target = count, number, target
        self._ordered = [id(atom.markup) for atom in atoms_in(general.nodes) if atom.keeps_order]
        self.fragment = TextFragment(_replaced(general.nodes, count, str(number)), general.place)

    def items(self, translation: Translation, *, is_ordinal: bool) -> list[str | Code] | None:
        """Return the translation with the placeholder back in it. None if that has no sure place."""
        items = list(flattened(self.fragment.translated(translation)))
        text = "".join(item if isinstance(item, str) else "\0" for item in items)
        if not (span := find_example(text, self._number, self._target, is_ordinal=is_ordinal)):
            return None
        codes = (item for item in items if isinstance(item, Code))
        result = [
            *_spliced(text[: span.start], codes),
            self._count.markup,
            *_spliced(text[span.end :], codes),
        ]
        ordered = set(self._ordered)
        return result if [id(item) for item in result if id(item) in ordered] == self._ordered else None


def find_count(nodes: Iterable[Node[Code]]) -> StandaloneCode[Code] | None:
    """Find the placeholder that the count fills, if only one can be."""
    found = [atom for atom in atoms_in(nodes) if _COUNT.fullmatch(atom.text)]
    named = [atom for atom in found if "count" in atom.text.lower()]
    return (named or found)[0] if len(named or found) == 1 else None


def atoms_in(nodes: Iterable[Node[Code]]) -> Iterator[StandaloneCode[Code]]:
    for node in nodes:
        if isinstance(node, PairedCode):
            yield from atoms_in(node.children)
        elif isinstance(node, StandaloneCode):
            yield node


def _replaced(nodes: Sequence[Node[Code]], atom: StandaloneCode[Code], text: str) -> list[Node[Code]]:
    return [
        PairedCode(node.markup, _replaced(node.children, atom, text))
        if isinstance(node, PairedCode)
        else (text if node is atom else node)
        for node in nodes
    ]


def _spliced(text: str, codes: Iterator[Code]) -> Iterator[str | Code]:
    for index, piece in enumerate(text.split("\0")):
        if index:
            yield next(codes)
        if piece:
            yield piece
