"""Turn one string of a catalogue into fragments, and their translations into such a string again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from xindaya.core.languages import base
from xindaya.core.types import Constraint, Segment, Span, Translation
from xindaya.formats.documents.catalogues.message_syntax import (
    BAR,
    NUMBERABLE,
    as_icu,
    as_text,
    is_delimiter,
    is_unnumbered,
    likely_doubled,
    opened_choices,
    with_literal_codes,
    with_quotations_kept,
)
from xindaya.formats.documents.catalogues.plurals import PluralExample, find_count, numbered_forms
from xindaya.formats.documents.codes import Code, Token, flattened, paired
from xindaya.formats.documents.inline import Node, StandaloneCode, TextFragment, plain_text, standalone_codes
from xindaya.text.edits import Rewrite
from xindaya.text.icu import find_choices
from xindaya.text.plural_rules import plural_rule
from xindaya.text.protected import is_code, space_edits
from xindaya.text.syntax import Level

Translations = Mapping[TextFragment[Code], Translation]

# Laravel and Symfony choose between the forms of `a|b` by the language. vue-i18n, with its {count}, does not.
_CHOSEN_BY_LANGUAGE = re.compile(r":count\b|%count%", re.ASCII)
# Where Laravel's forms are not CLDR's.
_LARAVEL_FORMS = {
    **dict.fromkeys(["az", "ka", "kn", "tr", "vi"], "nplurals=1; plural=0;"),
    "he": "nplurals=2; plural=n!=1;",
    "ga": "nplurals=3; plural=n==1 ? 0 : n==2 ? 1 : 2;",
    "cy": "nplurals=4; plural=n==1 ? 0 : n==2 ? 1 : n==8 || n==11 ? 2 : 3;",
    "mt": "nplurals=4; plural=n==1 ? 0 : n==0 || (n%100>1 && n%100<11) ? 1 : n%100>10 && n%100<20 ? 2 : 3;",
}


class Alternative(NamedTuple):
    """One side of a message's `|`, or the bar itself. Most messages have a single alternative."""

    general: TextFragment[Code]
    example: PluralExample | None = None


class Message:
    """A string of a catalogue. Each side of a `|` is a fragment, since plural forms are written so.

    `doubled` is the sign that the string escapes by doubling it. If it is None, it is guessed from the text.
    `can_number` lets printf's arguments change places, and then numbers them. The plural forms within the
    string become the `target`'s. `language` is the string's own, if that is known. `is_rigid` makes paired
    codes keep their order too.
    """

    def __init__(
        self,
        tokens: Iterable[Token],
        place: str,
        target: str | None,
        doubled: str | None = None,
        *,
        can_number: bool = False,
        language: str | None = None,
        is_rigid: bool = False,
    ) -> None:
        tokens = list(tokens)
        self.place, self.source, self._target = place, plain_text(tokens), target
        self._language, self._is_rigid = language, is_rigid
        self.key: tuple[str, ...] = ()
        """The message's name, which is the same in the catalogue of every language."""
        self.form: str | None = None
        """The plural category, where the format has a message for each."""
        self.is_changed = self.is_broken = self._has_new_forms = False
        self.content: list[str | Code] = []
        """The translation, once `apply` has run: text with its literal codes, and the codes that are XML."""
        self._doubled = likely_doubled(self.source) if doubled is None else doubled
        self._numbers: dict[int, int] = {}
        """The position of each printf argument that may move, by the identity of its code."""
        self._choice_count = 0
        is_plain = all(isinstance(token, str) for token in tokens)
        self._is_code = is_plain and is_code(self.source, Level.MESSAGE)
        if self._is_code:
            self.alternatives = [Alternative(_kept_fragment(self.source, place))]
        elif is_plain and target and (found := self._forms_by_language()):
            self.alternatives = self._target_forms(found, target)
        else:
            nodes = self._nodes(tokens, can_number)
            forms = groupby(nodes, lambda node: isinstance(node, StandaloneCode) and node.markup == BAR)
            self.alternatives = [Alternative(TextFragment(form, place)) for _, form in forms]

    def _nodes(self, tokens: list[Token], can_number: bool) -> list[Node[Code]]:
        """Split tokens into text and codes, and nest the paired codes unless their order must be kept."""
        if opened := opened_choices(tokens, self._language, self._target):
            self._has_new_forms = plain_text(opened) != plain_text(opened_choices(tokens, None, None) or [])
        tokens = list(filter(None, with_literal_codes(opened or tokens, self._doubled)))
        self._choice_count = _count_choices(tokens)
        codes = (token for token in tokens if isinstance(token, StandaloneCode))
        unnumbered = [code for code in codes if is_unnumbered(str(code.markup.raw))]
        if can_number and all(NUMBERABLE.fullmatch(str(code.markup.raw)) for code in unnumbered):
            self._numbers = {id(code.markup): number for number, code in enumerate(unnumbered, 1)}
            freed: dict[Token, Token] = {code: replace(code, keeps_order=False) for code in unnumbered}
            tokens = [freed.get(token, token) for token in tokens]
        # A paired code could land across an ICU branch, or reorder the arguments in its own attributes.
        has_arguments = any(code.markup.opens or code.markup.closes for code in unnumbered)
        is_rigid = self._is_rigid or opened or self._choice_count or has_arguments
        return (
            list(tokens) if is_rigid else with_quotations_kept(paired(tokens), self._language, self._doubled)
        )

    def _forms_by_language(self) -> tuple[str, str, str] | None:
        """Split `one apple | :count apples` at its bar, unless ranges or the framework fix the forms."""
        singular, _, plural = self.source.partition("|")
        if "|" in plural or not _CHOSEN_BY_LANGUAGE.search(plural):
            return None
        singular, plural = singular.rstrip(" "), plural.lstrip(" ")
        if any(side.startswith(("{", "[", "]")) for side in (singular, plural)) or find_choices(self.source):
            return None
        return singular, self.source[len(singular) : -len(plural)], plural

    def _target_forms(self, texts: tuple[str, str, str], target: str) -> list[Alternative]:
        """Make the sides of `a|b` for the target, from the singular, the bar and the plural."""
        singular, plural = (TextFragment(self._nodes([text], False), self.place) for text in texts[::2])
        bar = Alternative(TextFragment([StandaloneCode(Code(texts[1]), "|")], self.place))
        field = _LARAVEL_FORMS.get(base(target)) or plural_rule(target).field
        forms = numbered_forms(field, texts[0] == texts[2], not find_count(singular.nodes))
        self._has_new_forms = [form.is_plural for form in forms] != [False, True]
        sides = [self._form(plural if one.is_plural else singular, one.example, one.note) for one in forms]
        return [one for side in sides for one in (bar, side)][1:]

    def _form(
        self, general: TextFragment[Code], number: int | None, note: str, is_ordinal: bool = False
    ) -> Alternative:
        """Make a plural form. It gets a fragment of its own, so that it can be corrected apart."""
        general = copy(general)
        general.note = note
        count = find_count(general.nodes) if general.has_words and not self._choice_count else None
        if not (count and self._target) or number is None or str(number) in general.segment.text.split():
            return Alternative(general)
        return Alternative(general, PluralExample(general, count, number, self._target, is_ordinal))

    def for_count(self, number: int | None, note: str = "", *, is_ordinal: bool = False) -> Message:
        """Return this message as one plural form. `number` is its example count, if it needs one."""
        form = copy(self)
        form.alternatives = [
            self._form(general, example.number if example else number, note, is_ordinal)
            for general, example in self.alternatives
        ]
        return form

    @property
    def fragments(self) -> list[TextFragment[Code]]:
        """The fragments to translate: one for each alternative that has words, and then the examples."""
        general = [one.general for one in self.alternatives if one.general.has_words]
        return [*general, *(one.example.fragment for one in self.alternatives if one.example)]

    @property
    def codes(self) -> set[str]:
        """The text of each placeholder."""
        return {code.text for one in self.alternatives for code in standalone_codes(one.general.nodes)}

    @property
    def text(self) -> str:
        """The translation of a string with no XML in it, once `apply` has run."""
        return "".join(map(str, self.content))

    def apply(self, translations: Translations) -> None:
        """Make `content` from the translations of its fragments."""
        originals = [item for one in self.alternatives for item in flattened(one.general.nodes)]
        source = "".join(item if isinstance(item, str) else str(item.raw) for item in originals)
        items = [item for one in self.alternatives for item in self._items(one, translations)]
        self.is_changed = items != originals or self._has_new_forms
        self.is_broken = _count_choices(items) < self._choice_count
        if self._is_code and not self.is_changed:
            self.content = items
            return
        self.content, written = [], self._written(originals if self.is_broken else items)
        for is_text, run in groupby(written, lambda item: isinstance(item, str)):
            alike = list(run)
            self.content += [self._spaced("".join(map(str, alike)), source)] if is_text else alike

    def _items(self, alternative: Alternative, translations: Translations) -> list[str | Code]:
        general, example = alternative
        if not general.has_words:
            return list(flattened(general.nodes))
        items = example and example.items(translations[example.fragment], translations[general])
        return items or list(flattened(general.translated(translations[general])))

    def _written(self, items: Sequence[str | Code]) -> Iterator[str | Code]:
        """Yield the items for the file: text escaped, and arguments numbered if they changed places."""
        numbers = [self._numbers[id(item)] for item in items if id(item) in self._numbers]
        is_reordered = numbers != sorted(numbers)
        codes = [Code(""), *(item if isinstance(item, Code) else Code("") for item in items), Code("")]
        for item, before, after in zip(items, codes, codes[2:], strict=False):
            if isinstance(item, str):
                yield self._escaped(item, before, after)
            elif is_reordered and id(item) in self._numbers:
                yield f"%{self._numbers[id(item)]}${str(item.raw)[1:]}"
            else:
                yield item.raw if isinstance(item.raw, str) else item

    def _escaped(self, text: str, before: Code, after: Code) -> str:
        """Escape a translation's text. `before` and `after` are the codes beside it."""
        if str(before.raw).rstrip(" ").endswith("\n") or is_delimiter(before.opens):
            text = text.lstrip(" ")
        if str(after.raw).lstrip(" \r").startswith("\n") or is_delimiter(after.closes):
            text = text.rstrip(" ")
        # In ICU, the apostrophe of l'{name} would make plain text of the placeholder.
        is_quoting = str(after.raw).startswith("{") and text.endswith("'") and "'{" not in self.source
        text = f"{text[:-1]}’" if is_quoting else text
        pieces, at = [], 0
        for choice in find_choices(text) if self._choice_count else ():
            before_choice = as_text(text[at : choice.span.start], self._doubled)
            pieces += [re.sub(r"(?<=\w)'\Z", "’", before_choice), as_icu(choice.span.of(text), self.source)]
            at = choice.span.end
        return "".join([*pieces, as_text(text[at:], self._doubled)])

    def _spaced(self, text: str, source: str) -> str:
        return Rewrite(text, space_edits(source, text, Level.MESSAGE)).text if self.is_changed else text


def _kept_fragment(text: str, place: str) -> TextFragment[Code]:
    """Make a fragment that no engine sees, but that a memory or a reviewer can still translate."""
    fragment: TextFragment[Code] = TextFragment([text], place)
    shown = fragment.segment.text
    fragment.segment = Segment(shown, (Constraint(Span(0, len(shown))),))
    return fragment


def _count_choices(items: Iterable[object]) -> int:
    return sum(len(find_choices(item)) for item in items if isinstance(item, str))
