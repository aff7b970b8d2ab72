"""Hide a paragraph's inline codes from the pipeline, and put them back around its translation.

The terms are XLIFF's. A format describes its text as a tree of strings, paired codes and standalone codes.
`TextFragment` flattens the tree into a `Segment`, with a `Mark` for each code, and builds a new tree from the
marks of the translation.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from sys import intern
from typing import Generic, NamedTuple, TypeVar

import regex

from xindaya.core.types import Constraint, Mark, Segment, Span, Translation
from xindaya.core.units import Kind
from xindaya.formats.xml import ILLEGAL_CHARACTER
from xindaya.text.edits import Edit, Rewrite, blanked
from xindaya.text.words import LETTER, WIDE_CHARACTER, trimmed

Markup = TypeVar("Markup")

MAX_DEPTH = 100
"""The deepest nesting of paired codes. A format refuses more, keeps it standalone, or splits the text."""

_LONGEST_HEADING = 40
_MAY_WRAP = regex.compile(r"[\t\r\n\f]|  ")
_WRAP = regex.compile(
    rf"(?<={WIDE_CHARACTER})([ \t]*+[\r\n][ \t\r\n]*+)(?={WIDE_CHARACTER})|[ \t\r\n\f]{{2,}}|[\t\r\n\f]"
)
_BREAK_IN_SENTENCE = regex.compile(r"(?<=[\p{L}\p{N},] ?)\n(?= ?\p{Ll}+\b(?![.@:/]\S))")


@dataclass(frozen=True, eq=False, slots=True)
class PairedCode(Generic[Markup]):
    """Markup around text, such as bold or a link. `markup` is the format's own."""

    markup: Markup
    children: Sequence[Node[Markup]]


@dataclass(frozen=True, eq=False, slots=True)
class StandaloneCode(Generic[Markup]):
    """An inline code that is carried over whole.

    With a `text`, such as code or `{1}`, it is a word of the sentence. With none, as a footnote's
    mark, it stays beside its word. A line break has the text LF, and a tab TAB.
    """

    markup: Markup
    text: str = ""
    keeps_order: bool = False
    """Whether it keeps its order among other such codes, as the start and the end of a range must."""


Node = str | PairedCode[Markup] | StandaloneCode[Markup]


class Leaf(NamedTuple, Generic[Markup]):
    """A string or a standalone code, with its span in a segment's text and the paired codes around it."""

    span: Span
    node: Node[Markup]
    styles: tuple[PairedCode[Markup], ...] = ()


@dataclass(slots=True)
class _Placed(Generic[Markup]):
    """A code with its span in a flat text."""

    node: PairedCode[Markup] | StandaloneCode[Markup]
    span: Span
    children: Sequence[_Placed[Markup]] = ()
    is_spaced: bool = False
    """Whether it has no text but a space on each side, as a picture in a sentence does."""


class TextFragment(Generic[Markup]):
    """A paragraph, a cell or a message. `place` is as a reader would look for it: `slide 3, notes`.

    With `reflow`, white space in strings counts as in HTML: a wrapped line is no line break.
    `heading` is the text of the heading that it stands under. `key`, `kind` and `note` are its TextUnit's.
    A format may then set `part`, the chapter, slide or story that scopes a key made from the text.
    """

    # A document may have millions of these, so each holds only what cannot be worked out again.
    __slots__ = "_heading _place _reflow has_words key kind nodes note part segment".split()

    def __init__(
        self,
        nodes: Iterable[Node[Markup]],
        place: str,
        *,
        reflow: bool = False,
        heading: str = "",
        key: str = "",
        kind: Kind = "paragraph",
        note: str = "",
    ) -> None:
        self.key, self.kind, self.note, self.part = key, kind, note, ""
        self.nodes = _joined(nodes)
        self._place, self._heading, self._reflow = place, heading, reflow
        flat = _Flattened(self.nodes, reflow)
        self.has_words, self.segment = flat.has_words, flat.segment

    @property
    def place(self) -> str:
        """Where a reader would look for the text, with the heading that it stands under."""
        heading = self._heading.strip()
        return f"{self._place}, under {quoted_heading(heading)}" if heading else self._place

    def translated(self, translation: Translation) -> list[Node[Markup]]:
        """Return the translation as a well-nested tree that has each code that it marks once.

        Its strings are plain text, still to be escaped. An unchanged text gives `self.nodes` itself.
        """
        if translation.text == self.segment.text:
            return self.nodes
        if len(self.nodes) == 1 and isinstance(text := self.nodes[0], str) and (words := text.strip()):
            before, _, after = text.partition(words)
            return _joined([before, ILLEGAL_CHARACTER.sub(" ", translation.text), after])
        return _Flattened(self.nodes, self._reflow).around(translation)

    def marked_codes(self) -> list[PairedCode[Markup] | StandaloneCode[Markup]]:
        """Return the code that each of the segment's marks stands for."""
        return _Flattened(self.nodes, self._reflow).codes() if self.segment.marks else []

    def leaves(self) -> list[Leaf[Markup]]:
        """Return the tree as a flat list. What stands before or after the text has an empty span there."""
        return _Flattened(self.nodes, self._reflow).leaves()


class _Flattened(Generic[Markup]):
    """A fragment's nodes as one Segment, with the span of each code in it."""

    def __init__(self, nodes: list[Node[Markup]], reflow: bool) -> None:
        self._before, inner, self._after = _without_edges(nodes)
        self._codes: list[_Placed[Markup]] = []
        pieces: list[str] = []
        self._tree, _ = self._flatten(inner, pieces, 0)
        text = "".join(pieces)
        codes = [one.span for one in self._codes if isinstance(one.node, StandaloneCode)]
        visible = blanked(text, codes, "\0")
        self.has_words = bool(LETTER.search(visible))
        if reflow and _MAY_WRAP.search(visible):
            gaps = _WRAP.finditer(visible)
            text = self._edited(text, [Edit(Span(*gap.span()), "" if gap[1] else " ") for gap in gaps])
        self.segment = self._segment(self._with_soft_breaks(text) if "\n" in text else text)

    def _edited(self, text: str, edits: Sequence[Edit]) -> str:
        rewrite = Rewrite(text, edits)
        for one in self._codes:
            one.span = rewrite.forward(one.span)
        return rewrite.text

    def _flatten(
        self, nodes: Sequence[Node[Markup]], pieces: list[str], at: int
    ) -> tuple[list[_Placed[Markup]], int]:
        siblings = []
        for node in nodes:
            if isinstance(node, str):
                pieces.append(node)
                at += len(node)
                continue
            placed = _Placed(node, Span(at, at))
            siblings.append(placed)
            self._codes.append(placed)
            if isinstance(node, PairedCode):
                placed.children, at = self._flatten(node.children, pieces, at)
            else:
                pieces.append(node.text)
                at += len(node.text)
            placed.span = Span(placed.span.start, at)
        return siblings, at

    def _with_soft_breaks(self, text: str) -> str:
        """Turn a line break in mid-sentence into a space for the engine. The break stays beside its word."""
        soft = [
            one
            for one in self._codes
            if isinstance(one.node, StandaloneCode) and one.node.text == "\n"
            if _BREAK_IN_SENTENCE.match(text, one.span.start)
        ]
        edits = [
            Edit(one.span, "" if " " in text[one.span.start - 1 : one.span.end + 1] else " ") for one in soft
        ]
        text = self._edited(text, edits)
        for one in soft:
            one.span = Span(one.span.start, one.span.start)
        return text

    def _segment(self, text: str) -> Segment:
        marks, constraints = [], []
        for index, one in enumerate(self._codes):
            if isinstance(one.node, StandaloneCode) and one.span.of(text).strip():
                one.span = trimmed(text, one.span)
                constraints.append(Constraint(one.span))
            start, end = one.span
            one.is_spaced = start == end and text[start - 1 : end + 1] == "  "
            marks.append(Mark(one.span, intern(str(index))))
        return Segment(text, tuple(constraints), tuple(marks))

    def codes(self) -> list[PairedCode[Markup] | StandaloneCode[Markup]]:
        return [one.node for one in self._codes]

    def leaves(self) -> list[Leaf[Markup]]:
        end = len(self.segment.text)
        found = [Leaf(Span(0, 0), node) for node in self._before]
        found += self._leaves(self._tree, Span(0, end), ())
        found += (Leaf(Span(end, end), node) for node in self._after)
        return [one for one in found if one.node != ""]

    def _leaves(
        self, siblings: Sequence[_Placed[Markup]], within: Span, styles: tuple[PairedCode[Markup], ...]
    ) -> Iterator[Leaf[Markup]]:
        text, at = self.segment.text, within.start
        for one in siblings:
            span = Span(max(at, one.span.start), max(at, one.span.end))
            yield Leaf(Span(at, span.start), text[at : span.start], styles)
            if isinstance(one.node, PairedCode):
                yield from self._leaves(one.children, span, (*styles, one.node))
            elif span.start < span.end and not one.node.text:
                # The spaces on its two sides have become one.
                end = Span(span.end, span.end)
                yield from (Leaf(span, " ", styles), Leaf(end, one.node, styles), Leaf(end, " ", styles))
            else:
                yield Leaf(span, one.node, styles)
            at = span.end
        yield Leaf(Span(at, within.end), text[at : within.end], styles)

    def around(self, translation: Translation) -> list[Node[Markup]]:
        """Put the codes where the translation's marks say."""
        spans = {id(self._codes[int(mark.label)]): mark.span for mark in translation.marks}
        marked = (one for one in self._codes if id(one) in spans)
        codes = [(one.node, spans[id(one)]) for one in marked if isinstance(one.node, StandaloneCode)]
        words = [_Placed(code, span) for code, span in codes if span.start < span.end]
        words.sort(key=lambda one: one.span)
        text = ILLEGAL_CHARACTER.sub(" ", translation.text)
        nodes = _rebuilt(self._tree, words, spans, text, Span(0, len(text)))
        # The codes that must keep their order go back into it, in the places that they now take.
        ordered = (code for code, _ in codes if code.keeps_order)
        nodes = map_codes(nodes, lambda code: next(ordered) if code.keeps_order else code)
        return _joined([*self._before, *nodes, *self._after])


def quoted_heading(text: str) -> str:
    """Return a heading as a place names it: on one line, cut short, and in quotation marks."""
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= _LONGEST_HEADING else f"“{text[:_LONGEST_HEADING].rstrip()}…”"


def plain_text(nodes: Iterable[Node[Markup]]) -> str:
    """Return the text that some nodes show, without their markup."""
    return "".join(node if isinstance(node, str) else _text_of(node) for node in nodes)


def _text_of(code: PairedCode[Markup] | StandaloneCode[Markup]) -> str:
    return code.text if isinstance(code, StandaloneCode) else plain_text(code.children)


def standalone_codes(nodes: Iterable[Node[Markup]]) -> Iterator[StandaloneCode[Markup]]:
    """Yield the standalone codes among some nodes, at any depth and in order."""
    for node in nodes:
        if isinstance(node, PairedCode):
            yield from standalone_codes(node.children)
        elif isinstance(node, StandaloneCode):
            yield node


def map_codes(
    nodes: Iterable[Node[Markup]], replacement: Callable[[StandaloneCode[Markup]], Node[Markup]]
) -> list[Node[Markup]]:
    """Return a copy of a tree, with what `replacement` gives for each standalone code in order."""
    return [
        PairedCode(node.markup, map_codes(node.children, replacement))
        if isinstance(node, PairedCode)
        else (node if isinstance(node, str) else replacement(node))
        for node in nodes
    ]


def is_raised_mark(text: str) -> bool:
    """Tell whether a superscript is a citation, an exponent or ®. A model takes it for part of a word."""
    return bool(text.strip()) and not LETTER.search(text)


def is_ordinal_ending(text: str) -> bool:
    """Tell whether a superscript ends an ordinal, as in 1st. What translates it is not raised."""
    return text.strip() in ("st", "nd", "rd", "th")


def _joined(nodes: Iterable[Node[Markup]]) -> list[Node[Markup]]:
    """Join neighbouring strings, and drop empty ones."""
    result: list[Node[Markup]] = []
    strings: list[str] = []
    for node in nodes:
        if isinstance(node, str):
            strings.append(node)
        else:
            result += ["".join(strings), node]
            strings = []
    # A copy of a list has no room to grow, and a fragment keeps this one.
    return [node for node in [*result, "".join(strings)] if node != ""].copy()


def _without_edges(nodes: list[Node[Markup]]) -> tuple[list[Node[Markup]], ...]:
    """Split nodes into the white space and textless codes before the text, the text, and those after it."""
    filled = [index for index, node in enumerate(nodes) if plain_text([node]).strip()]
    if not filled:
        return nodes, [], []
    before, inner, after = nodes[: filled[0]], nodes[filled[0] : filled[-1] + 1], nodes[filled[-1] + 1 :]
    if isinstance(first := inner[0], str):
        inner[0] = first.lstrip()
        before.append(first[: len(first) - len(first.lstrip())])
    if isinstance(last := inner[-1], str):
        inner[-1] = last.rstrip()
        after.insert(0, last[len(last.rstrip()) :])
    return before, inner, after


def _marked(siblings: Sequence[_Placed[Markup]], spans: dict[int, Span]) -> Iterator[_Placed[Markup]]:
    """Yield the codes that a translation has marks for. The children of any other take its place."""
    for one in siblings:
        yield from [one] if id(one) in spans else _marked(one.children, spans)


def _rebuilt(
    siblings: Sequence[_Placed[Markup]],
    words: Sequence[_Placed[Markup]],
    spans: dict[int, Span],
    text: str,
    within: Span,
) -> list[Node[Markup]]:
    """Build the tree for the part `within` of a translation.

    Paired codes and textless codes keep their parents. `words`, the standalone codes that have a text, go
    where the engine put them.
    """

    def clamped(span: Span) -> Span:
        return Span(*(min(max(at, within.start), within.end) for at in span))

    own = [
        replace(one, span=clamped(span))
        for one in _marked(siblings, spans)
        if (span := spans[id(one)]).start == span.end or isinstance(one.node, PairedCode)
    ]
    tags = sorted((one for one in own if one.span.start < one.span.end), key=lambda one: one.span)
    inside: dict[int, list[_Placed[Markup]]] = {id(one): [] for one in own}
    for word in words:
        index = bisect_right(tags, word.span.start, key=lambda tag: tag.span.start) - 1
        is_inside = index >= 0 and word.span.end <= tags[index].span.end
        (inside[id(tags[index])] if is_inside else own).append(word)
    nodes: list[Node[Markup]] = []
    at = within.start
    for one in sorted(own, key=lambda one: one.span):
        span = Span(max(at, one.span.start), max(at, one.span.end))
        nodes.append(text[at : span.start])
        if isinstance(one.node, PairedCode):
            children = _rebuilt(one.children, inside[id(one)], spans, text, span)
            nodes.append(PairedCode(one.node.markup, children))
        else:
            nodes.append(one.node)
        at = span.end
        if one.is_spaced and text[at - 1 : at] == " " != text[at : at + 1]:
            nodes.append(" ")
    return _joined([*nodes, text[at : within.end]])
