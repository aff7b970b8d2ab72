"""The base class of the subtitle filters. A sentence is translated whole, and re-segmented over its cues."""

import math
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import ClassVar

from xindaya.core.errors import InputError
from xindaya.core.types import Translation
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.codes import Code, Token, flattened, paired
from xindaya.formats.documents.inline import Node, StandaloneCode, TextFragment
from xindaya.formats.documents.subtitles.cue_sentences import (
    Cue,
    SentenceFinder,
    SentencePart,
    Turn,
    join_lines,
)
from xindaya.formats.documents.subtitles.cue_text import (
    SILENT,
    Glyph,
    Glyphs,
    glyphs_of,
    joined,
    nodes_of,
    shared_styles,
    stripped,
    text_of,
)
from xindaya.formats.documents.subtitles.resegmentation import split_in_proportion
from xindaya.formats.documents.subtitles.timestamps import TIME, TIMESTAMP, retimed, untimed
from xindaya.text.words import width

_COLUMNS = 42
_LINES = 2
_LEAST_SLACK = 0.1

_TIMING = re.compile(rf"\s*{TIME}\s*-->\s*{TIME}(?!\S)")
_MEANT_AS_TIMING = re.compile(r"\s*-?\d+:\d+[:,.]\d\S{0,20}\s*[-–—]+ ?>")
# Some players need no arrow to take a line for a timing.
_FIRST_OF_TWO_TIMES = re.compile(r"(?<=\d):(?=\d\d?:\d\d?[,.]\d+[^<>\n]{1,40}:\d\d?:\d\d?[,.]\d)")
_TAG_NAME = re.compile(r"<(/?)([A-Za-z]+)")
_BREAKS = "\t\r\n\x85\u2028\u2029"
_LINE_END = re.compile(r"(\r*\n|\r)")


class Subtitles(Document):
    """A document of timed cues. A subclass supplies its format's syntax."""

    codes: ClassVar[re.Pattern[str]]
    """A pattern whose one group is a tag, or whatever else is not shown."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        pieces = _LINE_END.split(request.text())
        self.lines, self._ends = pieces[::2], [*pieces[1::2], ""]
        self.check()
        self._cues = list(self._find_cues())
        finder = SentenceFinder({cue: self._glyph_lines(cue) for cue in self._cues})
        self._sentences: list[list[SentencePart]] = []
        for parts in finder.find():
            shares = [_without_own_styles(untimed(part.glyphs)) for part in parts]
            glyphs = join_lines(shares, finder.wide_gap)
            turn = parts[0].turn
            fragment = TextFragment(nodes_of(glyphs), turn.cue.place, kind="cue", note=turn.speaker)
            if fragment.has_words:
                self.fragments.append(fragment)
                self._sentences.append(parts)

    @abstractmethod
    def check(self) -> None:
        """Raise InputError if `lines` are not of this format."""

    @abstractmethod
    def text_end(self, start: int, limit: int) -> int:
        """Return where the text that begins at the line `start` must end. `limit` is the next timing line."""

    def unescaped(self, text: str) -> str:
        """Return the characters that a piece of a cue stands for, in a format that has escapes."""
        return text

    @abstractmethod
    def escaped(self, text: str) -> str:
        """Write characters so that no player takes them for a code."""

    def timings(self) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield the index and the match of each timing line. Raise InputError for a malformed one."""
        for index, line in enumerate(self.lines):
            if timing := _TIMING.match(line):
                yield index, timing
            elif _MEANT_AS_TIMING.match(line):
                raise InputError(
                    f"{self.request.name}, line {index + 1}: this timing is not valid. "
                    "Write it like the others, with --> between its two times."
                )

    def _find_cues(self) -> Iterator[Cue]:
        timings = [*self.timings(), (len(self.lines), None)]
        for number, ((index, timing), (limit, _)) in enumerate(pairwise(timings), 1):
            assert timing
            start, end = _seconds(timing.groups()[:4]), _seconds(timing.groups()[4:])
            label = self.lines[index - 1].strip()
            clock = f"{start // 3600:02.0f}:{start // 60 % 60:02.0f}:{start // 1 % 60:02.0f}"
            lines = range(index + 1, self.text_end(index + 1, limit))
            while lines and not self.lines[lines[-1]].strip():
                lines = lines[:-1]
            has_timestamps = any(TIMESTAMP.search(self.lines[at]) for at in lines)
            place = f"cue {label if index and label.isdigit() else number}, {clock}"
            yield Cue(place, start, end, lines, has_timestamps)

    def _glyph_lines(self, cue: Cue) -> list[Glyphs]:
        """Return the lines of a cue that are not blank, without the white space at their ends."""
        pieces = self.codes.split("\n".join(self.lines[at] for at in cue.lines))
        tokens = (_code(piece) if index % 2 else self.unescaped(piece) for index, piece in enumerate(pieces))
        runs = groupby(glyphs_of(paired(filter(None, tokens))), lambda glyph: glyph.character == "\n")
        return [line for _, run in runs if (line := stripped(list(run)))]

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        changed: set[Turn] = set()
        for fragment, parts, translation in zip(self.fragments, self._sentences, translations, strict=True):
            nodes = fragment.translated(translation)
            if (nodes is not fragment.nodes and _distribute(nodes, parts)) or self.request.bilingual:
                changed.update(part.turn for part in parts)
        written = [line + end for line, end in zip(self.lines, self._ends, strict=True)]
        for cue in self._cues:
            if changed.isdisjoint((*cue.repeated, *cue.turns)):
                continue
            first, last = cue.lines[0], cue.lines[-1]
            lines = [self.lines[at] for at in cue.lines if self.request.bilingual and self.lines[at]]
            if not lines and self.lines[first].isspace():
                # It holds the place of the upper line, before any has rolled up.
                lines.append(self.lines[first])
            text = self._ends[first - 1].join([*lines, *self._translated_lines(cue)]) + self._ends[last]
            written[first : last + 1] = [text] + [""] * (last - first)
        return self.request.encoded("".join(written))

    def _translated_lines(self, cue: Cue) -> list[str]:
        # The times within a repeated line have passed.
        lines = [untimed(line) for turn in cue.repeated for line in _wrapped(turn)]
        lines += (line for turn in cue.turns for line in _wrapped(turn))
        items = flattened(nodes_of(joined(lines, ["\n"] * len(lines))))
        text = "".join(self.escaped(item) if isinstance(item, str) else str(item.raw) for item in items)
        # Times within a cue must rise, so a second language cannot have them again.
        text = TIMESTAMP.sub("", text) if self.request.bilingual else text
        text = _FIRST_OF_TWO_TIMES.sub("：", text.replace("-->", "→"))
        return [line for line in text.split("\n") if line.strip()]


def _seconds(fields: Sequence[str | None]) -> float:
    hours, minutes, seconds, fraction = (field or "0" for field in fields)
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _code(raw: str) -> Token:
    tag = _TAG_NAME.match(raw)
    if not tag or "</" in raw[1:]:
        return StandaloneCode(Code(raw), keeps_order=True)
    name = tag[2].lower()
    return StandaloneCode(Code(raw, closes=name) if tag[1] else Code(raw, opens=name), keeps_order=True)


def _without_own_styles(glyphs: Glyphs) -> Glyphs:
    """Drop the tags around all that a cue has of a sentence, since they belong to the cue."""
    depth = len(shared_styles(glyphs))
    return [glyph._replace(styles=glyph.styles[depth:]) for glyph in glyphs]


def _distribute(nodes: Sequence[Node[Code]], parts: Sequence[SentencePart]) -> bool:
    """Share a translation among the parts of its sentence, and return False if it is empty.

    With too few words for its cues, the last word stays on screen.
    """
    glyphs = [Glyph(" ", one.styles) if one.character in _BREAKS else one for one in glyphs_of(nodes)]
    text = text_of(glyphs)
    if not text.replace(SILENT, "").strip():
        return False
    spans = split_in_proportion(text, [width(text_of(untimed(part.glyphs))) + 1 for part in parts])
    for index, part in enumerate(parts):
        start, end = spans[min(index, len(spans) - 1)]
        own = shared_styles(untimed(part.glyphs))
        share = [one for one in stripped(glyphs[start:end]) if index < len(spans) or not one.code]
        part.glyphs = retimed([glyph._replace(styles=own + glyph.styles) for glyph in share], part.glyphs)
    return True


def _wrapped(turn: Turn) -> list[Glyphs]:
    """Wrap a turn into the fewest lines that hold it, of like lengths.

    A cue gets more than two only if it had more.
    """
    body = join_lines([part.glyphs for part in turn.parts])
    if body and body[-1].character in ".,。，" and text_of(turn.tail).lstrip().startswith((".", "…")):
        body.pop()
    glyphs = [*turn.head, *body, *turn.tail]
    if turn.cue.rolls:
        return [stripped(glyphs)]
    text = text_of(glyphs)
    columns = sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in text if one != SILENT)
    count = min(math.ceil(columns / _COLUMNS), max(_LINES // len(turn.cue.turns), turn.line_count))
    slack = max(_COLUMNS * count / max(columns, 1) - 1, _LEAST_SLACK)
    return [stripped(glyphs[start:end]) for start, end in split_in_proportion(text, [1] * count, slack)]
