"""One string of a program as fragments, and its translation as such a string again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from xindaya.core.languages import base
from xindaya.core.types import Constraint, Segment, Span, Translation
from xindaya.formats.documents.catalogues.counts import Example, atoms_in, find_count, numbered_forms
from xindaya.formats.documents.catalogues.icu_elements import opened_choices
from xindaya.formats.documents.catalogues.message_syntax import (
    BAR,
    NUMBERABLE,
    as_icu,
    as_text,
    is_delimiter,
    is_unnumbered,
    likely_doubled,
    literal_tokens,
)
from xindaya.formats.documents.codes import Code, Token, flattened, paired
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment, plain_text
from xindaya.text.delimiters import space_edits
from xindaya.text.edits import Rewrite
from xindaya.text.icu import find_choices
from xindaya.text.plural_rules import plural_rule
from xindaya.text.protected import is_code
from xindaya.text.syntax import Level
from xindaya.text.words import LETTER

Translations = Mapping[TextFragment[Code], Translation]

_LANG = re.compile(r"""\s(?:xml:)?lang=["']?([A-Za-z]{2,3})\b""")
_USUAL_SOURCES = ("en", "zh")
"""Where a catalogue does not name its language, an element in one of these may be in its own."""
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


class _Part(NamedTuple):
    """One side of a `|`, or the bar itself."""

    general: TextFragment[Code]
    example: Example | None = None


class Message:
    """A string of a catalogue. Each side of a `|` is a fragment, since plural forms are written so.

    `doubled` is the sign that the string writes twice to mean itself; with None, its text shows which it is.
    With `can_number`, printf's arguments may change places, and are then numbered. The plural forms
    within the string become the `target`'s. `language` is its own, if that is known. With
    `is_rigid`, paired codes keep their order too.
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
        """What names it in the catalogue of every language."""
        self.form: str | None = None
        """Its plural category, where the format has a message for each."""
        self.is_changed = self.is_broken = False
        self.content: list[str | Code] = []
        """After `take`, the translation: text with its literal codes, and the codes that are XML."""
        self._doubled = likely_doubled(self.source) if doubled is None else doubled
        self._numbers: dict[int, int] = {}
        self._choice_count = 0
        self._is_ordinal = self._has_new_forms = False
        is_plain = all(isinstance(token, str) for token in tokens)
        self._is_code = is_plain and is_code(self.source, Level.MESSAGE)
        if self._is_code:
            self._parts = [_Part(_kept_fragment(self.source, place))]
        elif is_plain and target and (found := self._forms_by_language()):
            self._parts = self._target_parts(found, target)
        else:
            forms = groupby(self._nodes(tokens, can_number), _is_bar)
            self._parts = [_Part(TextFragment(form, place)) for _, form in forms]

    def _nodes(self, tokens: list[Token], can_number: bool) -> list[Node[Code]]:
        if opened := opened_choices(tokens, self._language, self._target):
            self._has_new_forms = plain_text(opened) != plain_text(opened_choices(tokens, None, None) or [])
        tokens = list(self._with_literals(opened or tokens))
        self._choice_count = _count_choices(tokens)
        atoms = (token for token in tokens if isinstance(token, StandaloneCode))
        unnumbered = [atom for atom in atoms if is_unnumbered(str(atom.markup.raw))]
        if can_number and all(NUMBERABLE.fullmatch(str(atom.markup.raw)) for atom in unnumbered):
            self._numbers = {id(atom.markup): number for number, atom in enumerate(unnumbered, 1)}
            tokens = [self._freed(token) for token in tokens]
        # A Tag could land across an ICU branch, or reorder the arguments in its own attributes.
        has_arguments = any(atom.markup.opens or atom.markup.closes for atom in unnumbered)
        is_rigid = self._is_rigid or opened or self._choice_count or has_arguments
        return list(tokens) if is_rigid else self._with_quotations_kept(paired(tokens))

    def _with_quotations_kept(self, nodes: list[Node[Code]]) -> list[Node[Code]]:
        """Keep each element whose `lang` sets it off from the words around it."""
        if not any(isinstance(node, str) and LETTER.search(node) for node in nodes):
            return nodes
        own = [base(self._language)] if self._language else _USUAL_SOURCES
        return [
            _kept(node, self._doubled) if isinstance(node, PairedCode) and _is_foreign(node, own) else node
            for node in nodes
        ]

    def _with_literals(self, tokens: Iterable[Token]) -> Iterator[Token]:
        for token in tokens:
            if isinstance(token, str):
                yield from filter(None, literal_tokens(token, self._doubled))
            else:
                yield token

    def _freed(self, token: Token) -> Token:
        if isinstance(token, StandaloneCode) and id(token.markup) in self._numbers:
            return replace(token, keeps_order=False)
        return token

    def _forms_by_language(self) -> tuple[str, str, str] | None:
        """Split `one apple | :count apples` at its bar. None if ranges or the framework fix the forms."""
        if self.source.count("|") != 1 or not _CHOSEN_BY_LANGUAGE.search(self.source.partition("|")[2]):
            return None
        singular, _, plural = self.source.partition("|")
        singular, plural = singular.rstrip(" "), plural.lstrip(" ")
        if (
            singular.startswith(("{", "[", "]"))
            or plural.startswith(("{", "[", "]"))
            or find_choices(self.source)
        ):
            return None
        return singular, self.source[len(singular) : -len(plural)], plural

    def _target_parts(self, texts: tuple[str, str, str], target: str) -> list[_Part]:
        singular, plural = (TextFragment(self._nodes([text], False), self.place) for text in texts[::2])
        bar = _Part(TextFragment([StandaloneCode(Code(texts[1]), "|")], self.place))
        forms = numbered_forms(
            _LARAVEL_FORMS.get(base(target)) or plural_rule(target).field,
            are_alike=texts[0] == texts[2],
            one_lacks_count=not find_count(singular.nodes),
        )
        self._has_new_forms = [form.is_plural for form in forms] != [False, True]
        parts = [self._part(plural if form.is_plural else singular, form.example) for form in forms]
        return [one for part in parts for one in (bar, part)][1:]

    def _part(self, general: TextFragment[Code], number: int | None) -> _Part:
        count = find_count(general.nodes) if general.has_words and not self._choice_count else None
        if count is None or number is None or not self._target or str(number) in general.segment.text.split():
            return _Part(general)
        return _Part(general, Example(general, count, number, self._target))

    def for_count(self, number: int | None, *, is_ordinal: bool = False) -> Message:
        """Return this message as the plural form that `number` takes, or as it is with None."""
        form = copy(self)
        form._parts = [part if part.example else self._part(part.general, number) for part in self._parts]
        form._is_ordinal = is_ordinal
        return form

    @property
    def fragments(self) -> list[TextFragment[Code]]:
        """What is to be translated for it. The forms of one message share some."""
        general = [part.general for part in self._parts if part.general.has_words]
        return [*general, *(part.example.fragment for part in self._parts if part.example)]

    @property
    def codes(self) -> set[str]:
        """The text of each placeholder."""
        return {atom.text for part in self._parts for atom in atoms_in(part.general.nodes)}

    @property
    def text(self) -> str:
        """After `take`, the translation of a string with no XML in it."""
        return "".join(map(str, self.content))

    def take(self, translations: Translations) -> None:
        """Make `content` from the translations of its fragments."""
        originals = [item for part in self._parts for item in flattened(part.general.nodes)]
        items = [item for part in self._parts for item in self._items(part, translations)]
        self.is_changed = items != originals or self._has_new_forms
        self.is_broken = _count_choices(items) < self._choice_count
        self.content = []
        if self._is_code and not self.is_changed:
            self.content = items
            return
        for is_text, run in groupby(self._written(originals if self.is_broken else items), _is_text):
            alike = list(run)
            self.content += [self._spaced("".join(map(str, alike)))] if is_text else alike

    def _items(self, part: _Part, translations: Translations) -> list[str | Code]:
        if not part.general.has_words:
            return list(flattened(part.general.nodes))
        general = translations[part.general]
        # The memory's wording wins over the engine's.
        if part.example and ((example := translations[part.example.fragment]).matches or not general.matches):
            items = part.example.items(example, is_ordinal=self._is_ordinal)
            return items or list(flattened(part.general.translated(general)))
        return list(flattened(part.general.translated(general)))

    def _written(self, items: Sequence[str | Code]) -> Iterator[str | Code]:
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

    def _spaced(self, text: str) -> str:
        if not self.is_changed:
            return text
        raws = (item for part in self._parts for item in flattened(part.general.nodes))
        source = "".join(item if isinstance(item, str) else str(item.raw) for item in raws)
        return Rewrite(text, space_edits(source, text, Level.MESSAGE)).text


def _kept_fragment(text: str, place: str) -> TextFragment[Code]:
    """Make a fragment that no engine sees, but that a memory or a reviewer can still translate."""
    fragment: TextFragment[Code] = TextFragment([text], place)
    shown = fragment.segment.text
    fragment.segment = Segment(shown, (Constraint(Span(0, len(shown))),))
    return fragment


def _is_foreign(tag: PairedCode[Code], own: Sequence[str]) -> bool:
    language = _LANG.search(str(tag.markup.raw))
    is_plain = all(isinstance(child, str) for child in tag.children)
    return bool(language and is_plain and language[1].lower() not in own)


def _kept(tag: PairedCode[Code], doubled: str) -> StandaloneCode[Code]:
    assert tag.markup.end
    text = plain_text(tag.children)
    return StandaloneCode(
        Code(f"{tag.markup.raw}{text.replace(doubled, doubled * 2)}{tag.markup.end.raw}"), text
    )


def _count_choices(items: Iterable[object]) -> int:
    return sum(len(find_choices(item)) for item in items if isinstance(item, str))


def _is_bar(node: Node[Code]) -> bool:
    return isinstance(node, StandaloneCode) and node.markup == BAR


def _is_text(item: str | Code) -> bool:
    return isinstance(item, str)
