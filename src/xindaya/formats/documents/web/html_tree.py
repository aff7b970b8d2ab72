"""Nest HTML tokens into a tree that drops and adds none, and knows which text is to be translated."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from html import unescape

from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.inline import MAX_DEPTH
from xindaya.formats.documents.web.html_languages import LangLabel, LangLabels
from xindaya.formats.documents.web.html_tokens import Kind, Token


def names(listing: str) -> frozenset[str]:
    """Return the words of a listing as a set."""
    return frozenset(listing.split())


_CLOSE_A_PARAGRAPH = names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p pre search section "
    "summary table ul xmp"
)
HEADINGS = names("h1 h2 h3 h4 h5 h6")
_BLOCKS = _CLOSE_A_PARAGRAPH | names(
    "base body caption col colgroup frame frameset head html legend link meta noframes optgroup option "
    "tbody td tfoot th thead title tr"
)
_EMBEDDED = names(
    "audio canvas datalist embed iframe img input meter noembed noscript object picture progress rp rt "
    "script select style svg template textarea video"
)
_VOID = names("area base br col embed frame hr img input link meta param source track wbr")
_CODE = names("code kbd listing math metadata pre rp rt samp script style textarea tt var xmp")
_INLINE_IN_SVG = names("a tspan textpath")
_CELLS = "td th caption colgroup"
_SECTIONS = f"{_CELLS} tr tbody thead tfoot"
# A start tag closes the outermost open element of the first set, looking no further than the second.
_IMPLIED_ENDS = {
    name: (names(closed), names(limits))
    for starts, closed, limits in [
        (" ".join(_CLOSE_A_PARAGRAPH), "p", "button td th object template svg"),
        ("li", "li p", "ul ol menu td th"),
        ("dd dt", "dd dt p", "dl td th"),
        ("td th", _CELLS, "table"),
        ("tr", f"{_CELLS} tr", "table"),
        ("tbody thead tfoot", _SECTIONS, "table"),
        ("option", "option", "select"),
        ("optgroup", "option optgroup", "select"),
        ("rt rp rb", "rt rp rb", "ruby"),
        ("body", "head", "html"),
    ]
    for name in starts.split()
}
_KEEPS_LINES = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.IGNORECASE)
# An icon font draws a picture for a word.
_ICON = re.compile(r"\bmaterial-(?:icons|symbols)")
# Scripts in the page draw formulas and diagrams from the text of these.
_DRAWN = names("arithmatex katex katex-display mermaid plantuml graphviz")
_SAMPLE_LENGTH = 200
_MAX_INLINE_HEIGHT = MAX_DEPTH // 2
_NO_TAG = Token(Kind.BOUNDARY, "", 1)
_SEALED = "*"
"""The name that stands for each pair of Markdown's own marks."""


@dataclass(frozen=True, slots=True)
class Context:
    """The settings that an element hands down to all that it holds."""

    label: LangLabel
    is_excluded: bool = False
    """Whether `translate="no"` applies, which covers attributes too."""
    is_code: bool = False
    is_preformatted: bool = False
    is_plain: bool = False
    """Whether only text may stand here, as in an attribute or a title."""
    note: str = ""
    """The author's note to translators, from the `its-loc-note` attribute of ITS 2.0."""

    @property
    def is_kept(self) -> bool:
        """Tell whether the text stays untranslated."""
        return self.is_excluded or self.is_code or self.label.is_foreign


@dataclass(eq=False, slots=True)
class Element:
    """An element of the tree. Its `end` is None if the source never closes it."""

    start: Token
    context: Context
    is_embedded: bool = False
    """Whether it may stand in a sentence while its text is no part of that, as an image may."""
    is_block: bool = False
    """Whether it is a block, or holds one."""
    children: list[Element | Token] = field(default_factory=list)
    end: Token | None = None
    text: str = ""
    """The start of what it adds to a sentence."""
    is_mark: bool = False
    """Whether it is the number of a note or of a verse, and no word of its sentence."""
    height: int = 0
    """How many elements that are not blocks lie within each other in it, with itself."""


Item = Element | Token


def is_boundary(item: Item) -> bool:
    """Tell whether an element or a token ends any sentence before it, as a block does."""
    if isinstance(item, Element):
        return item.is_block and not item.is_embedded
    return item.kind is Kind.BOUNDARY or (item.kind is Kind.END and item.name in _BLOCKS)


class Tree:
    """A builder of a tree of any depth, which implies end tags as browsers do. `labels` gets each `lang`."""

    def __init__(self, request: DocumentInput, labels: LangLabels, context: Context | None = None) -> None:
        self._request, self._labels = request, labels
        self._open = [Element(_NO_TAG, context or Context(labels.unlabelled()))]
        # The indexes in `_open` for each name, so that no search walks through all that is open.
        self._depths: defaultdict[str, list[int]] = defaultdict(list)

    @property
    def context(self) -> Context:
        """The context of the innermost open element."""
        return self._open[-1].context

    def add(self, tokens: Iterable[Token]) -> Tree:
        """Add tokens after those so far, and return the tree."""
        for token in tokens:
            if token.kind is Kind.START:
                self._start(token)
            elif token.kind is Kind.END and (depth := self._depth_ended_by(token)):
                self._open[depth].end = token
                self._close(depth)
            else:
                self._open[-1].children.append(token)
                if token.kind is Kind.TEXT and not self.context.is_kept:
                    self.context.label.cover(token.text)
        return self

    def root(self) -> Element:
        """Close all open elements, and return the nameless one that holds the rest."""
        self._close(1)
        return self._open[0]

    def _innermost(self, name: str) -> int:
        depths = self._depths.get(name)
        return depths[-1] if depths else 0

    def _start(self, token: Token) -> None:
        if token.name in _IMPLIED_ENDS:
            closed, limits = _IMPLIED_ENDS[token.name]
            for depths in filter(None, map(self._depths.get, closed)):
                limit = max(map(self._innermost, (*limits, _SEALED)))
                if depths[-1] > limit:
                    self._close(depths[bisect_right(depths, limit)])
        if token.is_sealed and len(self._depths[_SEALED]) >= MAX_DEPTH:
            raise too_deep(self._request.name, token.line)
        element = _element(token, self._labelled(token), bool(self._innermost("svg")))
        if token.name in self._request.ignored_tags:
            element.context = replace(element.context, is_excluded=True)
        self._open[-1].children.append(element)
        self._depths[_key(token)].append(len(self._open))
        self._open.append(element)
        if token.is_empty or (token.name in _VOID and not token.is_sealed):
            element.end = _NO_TAG
            self._close(len(self._open) - 1)

    def _labelled(self, start: Token) -> Context:
        tag = start.attributes and (start.get("xml:lang") or start.get("lang"))
        if not tag or not (label := self._labels.add(tag, is_root=start.name in ("html", "body"))):
            return self.context
        label.cover(start.get("alt") or start.get("placeholder") or "")
        return replace(self.context, label=label)

    def _depth_ended_by(self, token: Token) -> int:
        sealed = self._innermost(_SEALED)
        if token.is_sealed:
            return sealed
        return depth if (depth := self._innermost(token.name)) > sealed else 0

    def _close(self, depth: int) -> None:
        while len(self._open) > depth:
            element = self._open.pop()
            self._depths[_key(element.start)].pop()
            element.is_block = element.is_block or any(map(is_boundary, element.children))
            heights = (one.height for one in element.children if isinstance(one, Element))
            element.height = max(heights, default=0) + (not is_boundary(element))
            # Old pages leave hundreds of tags open. The outer ones become blocks, which take no recursion.
            if element.height > _MAX_INLINE_HEIGHT and not element.start.is_sealed:
                element.is_block, element.is_embedded = True, False
            if not element.is_block and not element.is_embedded:
                text = "".join(child.text for child in element.children)
                element.text = (text.lstrip() or text)[:_SAMPLE_LENGTH]


def _key(start: Token) -> str:
    return _SEALED if start.is_sealed else start.name


def too_deep(name: str, line: int) -> InputError:
    """Return the error for markup that is nested deeper than `MAX_DEPTH`."""
    return InputError(f"{name}, line {line}: markup is nested over {MAX_DEPTH} deep. Close some of it.")


def _is_drawn(start: Token, classes: str) -> bool:
    own = set(classes.split())
    # Pandoc and Sphinx write these. On a div, `math` alone may as well be a lesson's subject.
    is_formula = "math" in own and (start.name == "span" or "display" in own)
    return is_formula or not _DRAWN.isdisjoint(own)


def _element(start: Token, context: Context, is_in_svg: bool) -> Element:
    name, classes = start.name, start.get("class") or ""
    is_icon = bool(classes and _ICON.search(classes))
    if name in _CODE or is_icon or (classes and _is_drawn(start, classes)):
        context = replace(context, is_code=True)
    if name == "pre" or _KEEPS_LINES.search(start.get("style") or ""):
        context = replace(context, is_preformatted=True)
    if name in ("title", "option", "svg", "img"):
        context = replace(context, is_plain=True)
    if note := start.get("its-loc-note"):
        context = replace(context, note=unescape(note))
    translate = start.get("translate")
    if (translate or "").lower() == "no" or "notranslate" in classes.split():
        context = replace(context, is_excluded=True)
    elif translate is not None and translate.lower() in ("", "yes"):
        context = replace(context, is_excluded=False, is_code=False)
    # In a drawing, a piece of text with a position of its own is a label or a line of its own.
    is_label = is_in_svg and (name not in _INLINE_IN_SVG or bool(start.get("x") or start.get("y")))
    return Element(start, context, name in _EMBEDDED or is_icon, name in _BLOCKS or is_label)
