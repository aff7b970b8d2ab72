"""Update plain text, in which each line that is not blank is a paragraph, as it is to `translate`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from xindaya.core.types import Segment, Span
from xindaya.core.units import TextUnit, text_key
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.merging.merge import Merged, Paragraph, Recorded
from xindaya.formats.unit_keys import unused_key
from xindaya.project.documents.parsed import ParsedFile
from xindaya.text.sequences import longest_rising

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_LINE_END = re.compile(r"\r*\n|\r")


class _Line(NamedTuple):
    """A line of the new target, after the blank lines and the indent that lead up to it."""

    space: str
    text: str


class ParsedLines(ParsedFile):
    """A file of plain text. Its layout is the white space before each line, and at the end."""

    def __init__(self, request: DocumentInput) -> None:
        text = request.text()
        self._line_end = found[0] if (found := _LINE_END.search(text)) else "\n"
        # With a line end before the first line too, any line can take its space with it to any place.
        text = "\n" + _LINE_END.sub("\n", text)
        self._spaces: list[str] = []
        units, seen, end, number = [], set[str](), 0, 0
        for line in _LINE.finditer(text):
            self._spaces.append(text[end : line.start()])
            end, number, key = line.end(), number + self._spaces[-1].count("\n"), text_key(line[0])
            seen.add(key := unused_key(key, seen))
            units.append(TextUnit(Segment(line[0]), key, f"line {number}", "line"))
        self._end = text[end:]
        super().__init__(request, units)

    def shapes(self) -> list[str]:
        return [
            "paragraph" if not at or space.count("\n") > 1 else "line"
            for at, space in enumerate(self._spaces)
        ]

    def parse_target(self, request: DocumentInput, layouts: Sequence[str]) -> Self:
        return type(self)(request)

    def merge(
        self,
        target: Self | None,
        paragraphs: Sequence[Paragraph],
        recorded: Sequence[Recorded],
        layout: str,
        *,
        overwrite: bool,
    ) -> Merged:
        layouts, new_layout = [_hash(space) for space in self._spaces], _hash(self._end)
        if not target:
            lines = [
                _Line(space, one.translation.text)
                for space, one in zip(self._spaces, paragraphs, strict=True)
            ]
            return Merged(self._encoded(lines, self._end.removesuffix("\n") + "\n"), layouts, new_layout, [])
        lines = list(self._patched(target, paragraphs, recorded))
        if lines and target.units and lines[0].space.count("\n") > target._spaces[0].count("\n"):
            # The blank lines that parted it from a line that has gone must not open the file.
            lines[0] = lines[0]._replace(space="\n" + lines[0].space.rpartition("\n")[2])
        end = target._end if layout in ("", new_layout) else self._end
        is_same = end == target._end and lines == [
            *map(_Line, target._spaces, map(target.text, target._indexes))
        ]
        return Merged(
            target.request.data if is_same else target._encoded(lines, end), layouts, new_layout, []
        )

    @property
    def _indexes(self) -> range:
        return range(len(self.units))

    def _encoded(self, lines: Sequence[_Line], end: str) -> bytes:
        text = "".join(space + line for space, line in lines if line) + end
        return self.request.encoded(text.partition("\n")[2].replace("\n", self._line_end))

    def _patched(
        self, target: Self, paragraphs: Sequence[Paragraph], recorded: Sequence[Recorded]
    ) -> Iterator[_Line]:
        """Yield the target's lines in its own order. One that is new or has moved follows its neighbour."""
        olds = ((at, one.recorded) for at, one in enumerate(paragraphs) if one.recorded is not None)
        in_order = {at for at, _ in longest_rising(olds)}
        within: dict[int, list[tuple[int, str]]] = defaultdict(list)
        after: dict[int, list[_Line]] = defaultdict(list)
        spaces, last = dict(enumerate(target._spaces)), -1
        translated = {index for one in recorded for index in one.targets}
        for at, paragraph in enumerate(paragraphs):
            old = Recorded("", ()) if paragraph.recorded is None else recorded[paragraph.recorded]
            parts = list(_parts(paragraph, old.targets))
            # The source's first line has no blank one before it, but may follow a person's note.
            if old.targets and (at or not old.targets[0]) and old.layout not in ("", _hash(self._spaces[at])):
                spaces[old.targets[0]] = self._spaces[at]
            for line, offset, text in parts:
                if line is not None and at in in_order:
                    within[line].append((offset, text))
                    last = line
                    continue
                # A person's note stays with the line that it follows.
                while last >= 0 and last + 1 < len(target.units) and last + 1 not in translated:
                    last += 1
                after[last].append(_Line(self._spaces[at] if line is None else spaces[line], text))
        yield from after[-1]
        if after[-1] and 0 not in translated and len(spaces) > 1:
            spaces[0] = spaces[1]
        for line in target._indexes:
            text = _joined(target.text(line), within[line]) if line in translated else target.text(line)
            yield from [_Line(spaces[line], text)] * bool(text)
            yield from after[line]


def _parts(paragraph: Paragraph, lines: Sequence[int]) -> Iterator[tuple[int | None, int, str]]:
    """Cut a translation into the lines that a person had it on, and give each part's line and offset."""
    text, start, offset = paragraph.translation.text, 0, 0
    own = [kept for kept in paragraph.kept if kept.fragment in lines]
    line = own[0].fragment if own else next(iter(lines), None)
    for kept in own:
        if kept.fragment != line:
            yield line, offset, Span(start, kept.span.start).of(text).strip()
            line, start = kept.fragment, kept.span.start
        offset = kept.old_span.start
    if text:
        yield line, offset if own else -1, text[start:]


def _joined(old: str, parts: Sequence[tuple[int, str]]) -> str:
    """Join the translations of several lines, which a person has made one."""
    if len(parts) > 1 and "".join(old.split()) == "".join("".join(text for _, text in parts).split()):
        return old
    if all(offset >= 0 for offset, _ in parts):
        parts = sorted(parts)
    texts = [text for _, text in parts]
    return "".join(text + " " * text[-1:].isascii() for text in texts).rstrip()


def _hash(space: str) -> str:
    return text_key(space)[:4]
