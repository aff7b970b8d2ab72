"""Turn an HTML tree into a skeleton: its source in parts, with a slot for each fragment."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from xindaya.core import units
from xindaya.core.languages import find_code
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment, is_ordinal_ending
from xindaya.formats.documents.web.html_runs import is_raised, is_sentence, is_silent, shown_text, with_gaps
from xindaya.formats.documents.web.html_tokens import Attribute, Escape, Kind, Token, escape_text, text_tokens
from xindaya.formats.documents.web.html_tree import HEADINGS, Context, Element, Item, is_boundary, names

_TEXT_ATTRIBUTES = names(
    "alt title placeholder aria-label aria-description aria-placeholder aria-roledescription aria-valuetext"
)
_OWN_TEXT_ATTRIBUTES = {"th": "abbr", "table": "summary"}
_OWN_TEXT_ATTRIBUTES |= dict.fromkeys(["option", "optgroup", "track", "tabitem"], "label")
_COMPONENT_ATTRIBUTES = names("label description caption summary text heading subtitle tagline tooltip")
_TEXT_METADATA = names(
    "description keywords og:title og:description og:image:alt twitter:title twitter:description "
    "twitter:image:alt"
)
_KINDS: dict[str, units.Kind] = {"title": "heading", "td": "cell", "th": "cell"}
_LONGEST_WORD = 60
_DOUBLE = '"'
_QUOTED: dict[str, Escape] = {
    '"': lambda text: escape_text(text).replace('"', "&quot;"),
    "'": lambda text: escape_text(text).replace("'", "&#39;"),
}


@dataclass(frozen=True, slots=True)
class Markup:
    """The source of an inline code: its start tag and its end tag, or all of it if it stands alone."""

    start: Sequence[SkeletonPart]
    end: Sequence[SkeletonPart] = ()


@dataclass(frozen=True, slots=True)
class Slot:
    """The place of a fragment in the skeleton, with the original that stays there if nothing changes."""

    fragment: TextFragment[Markup]
    original: Sequence[SkeletonPart]
    escape: Escape
    is_plain: bool
    """Whether only text may stand here, as in an attribute or a title."""


@dataclass(frozen=True, slots=True)
class Once:
    """Parts that a bilingual page must not double, such as an id, an image or a control."""

    parts: Sequence[SkeletonPart]


@dataclass(frozen=True, slots=True)
class Guarded:
    """Parts that need something around them only if they change."""

    before: str
    parts: Sequence[SkeletonPart]
    after: str = ""


@dataclass(frozen=True, slots=True)
class Language:
    """The value of a `lang`, which changes if it names the source language."""

    tag: str
    is_outdated: bool
    """Whether the text under it is translated, so that it changes whatever it names."""


SkeletonPart = str | Slot | Once | Guarded | Language
Nodes = list[Node[Markup]]


class SkeletonBuilder:
    """A builder of skeletons, which gathers the `fragments` of every tree that it reads.

    `member` is the file's name within a book, which starts each place and each key.
    """

    def __init__(self, member: str = "") -> None:
        self._member = member
        # Many fragments may share a line, and then share its name.
        self._place = lru_cache(maxsize=1)(lambda line: f"{member}, " * bool(member) + f"line {line}")
        self.fragments: list[TextFragment[Markup]] = []
        self.heading = ""
        """The text of the last heading."""
        self.kind: units.Kind = "paragraph"
        """The kind of the block that is being read."""

    def parts(self, element: Element) -> list[SkeletonPart]:
        """Return an element's skeleton. Its blocks are emptied on the way, which frees their memory."""
        return self._gathered(self._steps(element))

    def _gathered(self, steps: Iterator[SkeletonPart | Element]) -> list[SkeletonPart]:
        """Follow each element among the steps, with no recursion, as blocks have no limit of depth."""
        parts: list[SkeletonPart] = []
        stack = [steps]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
            elif not isinstance(step, Element):
                parts.append(step)
            else:
                stack.append(self._steps(step))
        return parts

    def _steps(self, element: Element) -> Iterator[SkeletonPart | Element]:
        name = element.start.name
        if element.is_embedded or not (element.is_block or element.text or name in ("", "br")):
            yield Once(self._gathered(self._whole(element)))
        elif name in HEADINGS:
            outer, heading = self.kind, shown_text(element.children)
            self.kind, self.heading = "heading", ""
            yield from self._whole(element)
            self.kind, self.heading = outer, heading
        elif name in _KINDS:
            outer, self.kind = self.kind, _KINDS[name]
            yield from self._whole(element)
            self.kind = outer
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

    def _whole(self, element: Element) -> Iterator[SkeletonPart | Element]:
        yield from self._tag(element.start, element)
        is_done_with = element.is_block or not element.start.name
        yield from self._content(_drained(element.children) if is_done_with else element.children, element)
        yield from self._tag(element.end, element)

    def _content(self, items: Iterable[Item], parent: Element) -> Iterator[SkeletonPart | Element]:
        for are_boundaries, group in groupby(items, is_boundary):
            if are_boundaries or parent.context.is_kept:
                yield from map(_step, group)
            elif is_sentence(run := with_gaps(list(group)), parent):
                yield from self._run(run, parent.context)
            else:
                yield from map(_step, run)

    def _plain(self, tokens: Iterable[Token], owner: Element) -> list[SkeletonPart]:
        """Read the text within a tag, such as the value of an attribute."""
        context = Context(owner.context.label, owner.context.is_excluded, is_plain=True)
        return self._gathered(self._content(tokens, Element(owner.start, context)))

    def _run(self, run: Sequence[Item], context: Context) -> list[SkeletonPart]:
        index = len(self.fragments)
        original: list[SkeletonPart] = []
        nodes = self._nodes(run, original)
        if not (first := _first_text(run)):
            return original
        line = first.line + first.text[: -len(first.text.lstrip())].count("\n")
        place, reflow = self._place(line), not context.is_preformatted
        fragment = TextFragment(nodes, place, reflow=reflow, heading=self.heading, kind=self.kind)
        if not fragment.has_words:
            return original
        fragment.part, fragment.note = self._member, context.note
        # The fragment comes before those in its attributes.
        self.fragments.insert(index, fragment)
        return [Slot(fragment, tuple(original), first.escape, context.is_plain)]

    def _nodes(self, items: Iterable[Item], original: list[SkeletonPart]) -> Nodes:
        nodes: Nodes = []
        for item in items:
            if isinstance(item, Token):
                original.append(item.source)
                nodes.append(item.text if item.kind is Kind.TEXT else _standalone([item.source], item))
            elif item.start.name == "br":
                original += (parts := self.parts(item))
                nodes.append(StandaloneCode(Markup(parts), "\n"))
            elif is_silent(item) or item.context.is_kept:
                if item.is_mark and len(item.text.strip("[()]")) == 1:
                    # The letter that names a note is no word.
                    item.context = replace(item.context, is_code=True)
                original += (parts := self.parts(item))
                nodes.append(_standalone(parts, item))
            else:
                original += (start := self._tag(item.start, item))
                children = self._nodes(with_gaps(item.children), original)
                original += (end := self._tag(item.end, item))
                nodes += _around(children, item, start, end)
        return nodes

    def _tag(self, token: Token | None, element: Element) -> list[SkeletonPart]:
        if token is None:
            return []
        if token.pieces:
            return self._plain(token.pieces, element)
        if token.is_sealed:
            return [token.source]
        parts: list[SkeletonPart] = []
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

    def _value(self, attribute: Attribute, element: Element) -> list[SkeletonPart]:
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


def _is_text(attribute: Attribute, tag: Token) -> bool:
    if (tag.name, attribute.name) == ("input", "value"):
        return (tag.get("type") or "").lower() in ("button", "submit", "reset")
    if (tag.name, attribute.name) == ("meta", "content"):
        return (tag.get("property") or tag.get("name") or "").lower() in _TEXT_METADATA
    # A style sheet's title is the name of its set.
    if tag.name == "style" or (tag.name == "link" and "stylesheet" in (tag.get("rel") or "").lower()):
        return False
    # Only JSX's components keep the capitals in their names.
    if tag.name[:1].isupper() and attribute.name in _COMPONENT_ATTRIBUTES:
        return True
    return attribute.name in _TEXT_ATTRIBUTES or attribute.name == _OWN_TEXT_ATTRIBUTES.get(tag.name)


def _step(item: Item) -> SkeletonPart | Element:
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


def _standalone(parts: Sequence[SkeletonPart], item: Item) -> StandaloneCode[Markup]:
    text = "" if isinstance(item, Element) and is_silent(item) else item.text
    if text == "\n":
        return StandaloneCode(Markup(parts), text)
    if word := " ".join(text.split())[:_LONGEST_WORD].rstrip():
        return StandaloneCode(Markup(parts), word)
    if isinstance(item, Element) and is_raised(item) and all(isinstance(one, Token) for one in item.children):
        # With no link in it, it may be an exponent, which a bilingual page needs twice.
        return StandaloneCode(Markup(parts))
    is_end_tag = isinstance(item, Token) and item.kind is Kind.END
    return StandaloneCode(Markup([Once(parts)]), keeps_order=is_end_tag)


def _around(
    children: Nodes, element: Element, start: Sequence[SkeletonPart], end: Sequence[SkeletonPart]
) -> Nodes:
    """Put an inline element's codes around its children.

    Tags that the author did not nest keep their order, or a style could run on to the end of the page.
    """
    is_misnested = any(isinstance(one, StandaloneCode) and one.keeps_order for one in children)
    if element.end is None or (is_misnested and not element.start.is_sealed):
        first, last = (StandaloneCode(Markup([Once(tag)]), keeps_order=True) for tag in (start, end))
        return [first, *children, last] if end else [first, *children]
    if element.start.name == "sup" and is_ordinal_ending(element.text):
        return [*children, StandaloneCode(Markup([Once([*start, *end])]))]
    if element.start.name in ("button", "label"):
        start, end = [Once(start)], [Once(end)]
    return [PairedCode(Markup(start, end), children)]
