"""Change a text, and keep track of where every span went."""

import difflib
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from xindaya.core.types import Span


class Edit(NamedTuple):
    """The replacement of one span of a text."""

    span: Span
    replacement: str


class Rewrite:
    """A text after edits that do not overlap. A span that touches an edit grows to hold all of it."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        edits = list(edits)
        self.replacements = [Span(0, 0)] * len(edits)
        """Where each edit's replacement lies in `text`, in the order that the edits were given."""
        self._before: list[Span] = []
        self._after: list[Span] = []
        self.text = original
        if not edits:
            return
        parts = []
        copied = shift = 0
        for index in sorted(range(len(edits)), key=lambda index: edits[index].span):
            span, replacement = edits[index]
            parts += [original[copied : span.start], replacement]
            copied = span.end
            self.replacements[index] = Span(span.start + shift, span.start + shift + len(replacement))
            self._before.append(span)
            self._after.append(self.replacements[index])
            shift += len(replacement) - (span.end - span.start)
        self.text = "".join([*parts, original[copied:]])

    def forward(self, span: Span) -> Span:
        """Return where a span of the original text lies in `text`."""
        return _move(span, self._before, self._after)

    def backward(self, span: Span) -> Span:
        """Return where a span of `text` lay in the original."""
        return _move(span, self._after, self._before)


def _move(span: Span, old: Sequence[Span], new: Sequence[Span]) -> Span:
    if not old:
        return span
    start, end = span
    index = bisect_right(old, start, key=lambda edit: edit.start) - 1
    if index >= 0:
        start = new[index].start if start < old[index].end else start - old[index].end + new[index].end
    index = bisect_left(old, end, key=lambda edit: edit.start) - 1
    if index >= 0:
        end = new[index].end + max(0, end - old[index].end)
    return Span(start, max(start, end))


def differences(old: str, new: str, offset: int = 0) -> Iterator[Edit]:
    """Yield the edits from `old` to `new`, character by character wherever the lengths allow."""
    if len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True), offset):
            if before != after:
                yield Edit(Span(index, index + 1), after)
        return
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for operation, start, end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            yield Edit(Span(start + offset, end + offset), new[new_start:new_end])


def composition_edits(text: str) -> list[Edit]:
    """Join letters with their combining accents, which macOS often stores apart."""
    if unicodedata.is_normalized("NFC", text):
        return []
    accented = regex.finditer(r"(?!\p{Han})\p{L}\p{M}+|[\u1100-\u11ff]+", text)
    return [Edit(Span(*match.span()), unicodedata.normalize("NFC", match[0])) for match in accented]


def gaps(spans: Iterable[Span], length: int) -> list[Span]:
    """Return what sorted spans leave uncovered of a text of `length` characters."""
    result = []
    start = 0
    for span in [*spans, Span(length, length)]:
        if start < span.start:
            result.append(Span(start, span.start))
        start = max(start, span.end)
    return result


def overlapping(spans: Sequence[Span], span: Span) -> range:
    """Return the indexes of the spans that share a character with `span`. They must be sorted and apart."""
    return range(
        bisect_right(spans, span.start, key=lambda one: one.end),
        bisect_left(spans, span.end, key=lambda one: one.start),
    )


def blanked(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """Return a text with each character of `spans` replaced by `filler`, so that every offset holds."""
    edits = [Edit(span, filler * (span.end - span.start)) for span in spans]
    return Rewrite(text, edits).text if edits else text
