"""A tree as parts: its source, with a slot for each fragment."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from xindaya.core.languages import find_code
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment
from xindaya.formats.documents.superscripts import is_ordinal_ending
from xindaya.formats.documents.web.html_runs import is_raised, is_sentence, is_silent, shown_text, with_gaps
from xindaya.formats.documents.web.html_tokens import Attribute, Escape, Kind, Token, escape_text, text_tokens
from xindaya.formats.documents.web.html_tree import HEADINGS, Context, Element, Item, is_boundary, names

_TEXT_ATTRIBUTES = names(
    "alt title placeholder aria-label aria-description aria-placeholder aria-roledescription aria-valuetext"
)
_OWN_TEXT_ATTRIBUTES = {
    "option": "label",
    "optgroup": "label",
    "track": "label",
    "tabitem": "label",
    "th": "abbr",
    "table": "summary",
}
_TEXT_METADATA = names(
    "description keywords og:title og:description og:image:alt twitter:title twitter:description "
    "twitter:image:alt"
)
_LONGEST_WORD = 60


@dataclass(frozen=True, slots=True)
class Markup:
    start: Sequence[Part]
    end: Sequence[Part] = ()


@dataclass(frozen=True, slots=True)
class Slot:
    fragment: TextFragment[Markup]
    original: Sequence[Part]
    escape: Escape
    is_plain: bool
    """HTML's own tags cannot be added here."""


@dataclass(frozen=True, slots=True)
class Once:
    """What a bilingual page must not double: an id, an image, a control."""

    parts: Sequence[Part]


@dataclass(frozen=True, slots=True)
class Guarded:
    """Parts that need something around them only if they change."""

    before: str
    parts: Sequence[Part]
    after: str = ""


@dataclass(frozen=True, slots=True)
class Language:
    """The value of a `lang`, which changes if it names the source language."""

    tag: str
    is_outdated: bool
    """Its text is translated, so it changes whatever it names."""


Part = str | Slot | Once | Guarded | Language


class Reader:
    """`place` names a line. `fragments` gathers those of every tree that it has read."""

    def __init__(self, place: Callable[[int], str]) -> None:
        # Many fragments may share a line, and then share its name.
        self._place = lru_cache(maxsize=1)(place)
        self.fragments: list[TextFragment[Markup]] = []
        self.heading = ""
        """The text of the last heading."""

    def parts(self, element: Element) -> list[Part]:
        """Read an element. Its blocks are emptied on the way, which frees their memory for the parts."""
        return self._gathered(self._steps(element))

    def _gathered(self, steps: Iterator[Part | Element]) -> list[Part]:
        """Follow each element among the steps, with no recursion, as blocks have no limit of depth."""
        parts: list[Part] = []
        stack = [steps]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
            elif not isinstance(step, Element):
                parts.append(step)
            else:
                stack.append(self._steps(step))
        return parts

    def _steps(self, element: Element) -> Iterator[Part | Element]:
        name = element.start.name
        if element.is_embedded or not (element.is_block or element.text or name in ("", "br")):
            yield Once(self._gathered(self._whole(element)))
        elif name in HEADINGS:
            self.heading, heading = "", shown_text(element.children)
            yield from self._whole(element)
            self.heading = heading
        elif name == "option" and element.start.get("value") is None and _is_label(element.children):
            # A form sends the label of an option that has no value.
            label = " ".join("".join(child.text for child in element.children).split())
            *start, last = self._tag(element.start, element)
            assert isinstance(last, str)
            yield from (*start, last[:-1])
            content = self._gathered(self._content(element.children, element))
            yield Guarded(f' value="{_QUOTED[_DOUBLE](label)}"', [last[-1:], *content])
            yield from self._tag(element.end, element)
        else:
            yield from self._whole(element)

    def _whole(self, element: Element) -> Iterator[Part | Element]:
        yield from self._tag(element.start, element)
        children = (
            _drained(element.children) if element.is_block or not element.start.name else element.children
        )
        yield from self._content(children, element)
        yield from self._tag(element.end, element)

    def _content(self, items: Iterable[Item], parent: Element) -> Iterator[Part | Element]:
        for are_boundaries, group in groupby(items, is_boundary):
            if are_boundaries or parent.context.is_kept:
                yield from map(_step, group)
                continue
            run = with_gaps(list(group))
            if is_sentence(run, parent):
                yield from self._run(run, parent.context)
            else:
                yield from map(_step, run)

    def _plain(self, tokens: Iterable[Token], owner: Element) -> list[Part]:
        """Read the text within a tag, such as the value of an attribute."""
        context = Context(owner.context.label, owner.context.is_excluded, is_plain=True)
        return self._gathered(self._content(tokens, Element(owner.start, context)))

    def _run(self, run: Sequence[Item], context: Context) -> list[Part]:
        index = len(self.fragments)
        original: list[Part] = []
        nodes = self._nodes(run, original)
        if not (first := _first_text(run)):
            return original
        line = first.line + first.text[: -len(first.text.lstrip())].count("\n")
        fragment = TextFragment(
            nodes, self._place(line), reflow=not context.is_preformatted, heading=self.heading
        )
        if not fragment.has_words:
            return original
        # It comes before the fragments in its attributes.
        self.fragments.insert(index, fragment)
        return [Slot(fragment, tuple(original), first.escape, context.is_plain)]

    def _nodes(self, items: Iterable[Item], original: list[Part]) -> list[Node[Markup]]:
        nodes: list[Node[Markup]] = []
        for item in items:
            if isinstance(item, Token):
                original.append(item.source)
                nodes.append(item.text if item.kind is Kind.TEXT else _atom([item.source], item))
            elif item.start.name == "br":
                original += (parts := self.parts(item))
                nodes.append(StandaloneCode(Markup(parts), "\n"))
            elif is_silent(item) or item.context.is_kept:
                if item.is_mark and len(item.text.strip("[()]")) == 1:
                    # The letter that names a note is no word.
                    item.context = replace(item.context, is_code=True)
                original += (parts := self.parts(item))
                nodes.append(_atom(parts, item))
            else:
                original += (start := self._tag(item.start, item))
                children = self._nodes(with_gaps(item.children), original)
                original += (end := self._tag(item.end, item))
                nodes += _around(children, item, start, end)
        return nodes

    def _tag(self, token: Token | None, element: Element) -> list[Part]:
        if token is None:
            return []
        if token.pieces:
            return self._plain(token.pieces, element)
        if token.is_sealed:
            return [token.source]
        parts: list[Part] = []
        at = 0
        for one in token.attributes:
            end = one.end - len(one.quote)
            if one.name == "id" or (one.name == "name" and token.name == "a"):
                parts += [token.source[at : one.start], Once([token.source[one.start : one.end]])]
                at = one.end
            elif one.value and not element.context.is_excluded and (value := self._value(one, element)):
                parts += [token.source[at : end - len(one.value)], *value]
                at = end
        return [*parts, token.source[at:]]

    def _value(self, attribute: Attribute, element: Element) -> list[Part]:
        tag = element.start
        if attribute.name in ("lang", "xml:lang") and not element.context.is_code:
            label = element.context.label
            is_own = label.language is not None and label.language == find_code(attribute.value)
            is_translated = not label.is_foreign and (label.is_root or label.length > 0)
            return [Language(attribute.value, is_own and is_translated)]
        if not _is_text(attribute, tag):
            return []
        line = tag.line + tag.source.count("\n", 0, attribute.end - len(attribute.value))
        tokens = text_tokens(attribute.value, line, _QUOTED[attribute.quote or _DOUBLE])
        parts = self._plain(tokens, element)
        return parts if attribute.quote else [Guarded(_DOUBLE, parts, _DOUBLE)]


_DOUBLE = '"'
_QUOTED: dict[str, Escape] = {
    '"': lambda text: escape_text(text).replace('"', "&quot;"),
    "'": lambda text: escape_text(text).replace("'", "&#39;"),
}


def _is_text(attribute: Attribute, tag: Token) -> bool:
    if (tag.name, attribute.name) == ("input", "value"):
        return (tag.get("type") or "").lower() in ("button", "submit", "reset")
    if (tag.name, attribute.name) == ("meta", "content"):
        return (tag.get("property") or tag.get("name") or "").lower() in _TEXT_METADATA
    # A style sheet's title is the name of its set.
    if tag.name == "style" or (tag.name == "link" and "stylesheet" in (tag.get("rel") or "").lower()):
        return False
    return attribute.name in _TEXT_ATTRIBUTES or attribute.name == _OWN_TEXT_ATTRIBUTES.get(tag.name)


def _step(item: Item) -> Part | Element:
    return item if isinstance(item, Element) else item.source


def _drained(items: list[Item]) -> Iterator[Item]:
    items.reverse()
    while items:
        yield items.pop()


def _is_label(children: Sequence[Item]) -> bool:
    """Tell whether an option holds only text, with no block and no further list of options."""
    return bool(children) and not any(isinstance(one, Element) and one.is_block for one in children)


def _first_text(items: Iterable[Item]) -> Token | None:
    for item in items:
        found = _first_text(item.children) if isinstance(item, Element) and item.text else item
        if isinstance(found, Token) and found.kind is Kind.TEXT and found.text.strip():
            return found
    return None


def _atom(parts: Sequence[Part], item: Item) -> StandaloneCode[Markup]:
    text = "" if isinstance(item, Element) and is_silent(item) else item.text
    if text == "\n":
        return StandaloneCode(Markup(parts), text)
    if word := " ".join(text.split())[:_LONGEST_WORD].rstrip():
        return StandaloneCode(Markup(parts), word)
    if isinstance(item, Element) and is_raised(item) and all(isinstance(one, Token) for one in item.children):
        # With no link in it, it may be an exponent, which a bilingual page needs twice.
        return StandaloneCode(Markup(parts))
    return StandaloneCode(
        Markup([Once(parts)]), keeps_order=isinstance(item, Token) and item.kind is Kind.END
    )


def _around(
    children: list[Node[Markup]], element: Element, start: Sequence[Part], end: Sequence[Part]
) -> list[Node[Markup]]:
    """Tags that the author did not nest keep their order, or a style could run on to the end of the page."""
    is_misnested = any(isinstance(one, StandaloneCode) and one.keeps_order for one in children)
    if element.end is None or (is_misnested and not element.start.is_sealed):
        first, last = (StandaloneCode(Markup([Once(tag)]), keeps_order=True) for tag in (start, end))
        return [first, *children, last] if end else [first, *children]
    if element.start.name == "sup" and is_ordinal_ending(element.text):
        return [*children, StandaloneCode(Markup([Once([*start, *end])]))]
    if element.start.name in ("button", "label"):
        start, end = [Once(start)], [Once(end)]
    return [PairedCode(Markup(start, end), children)]
