"""The base class of the subtitle filters. A sentence is translated whole, and re-segmented over its cues."""

import math
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from xindaya.core.types import Translation
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.codes import Code, Token, flattened, paired
from xindaya.formats.documents.inline import Node, TextFragment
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
from xindaya.formats.documents.subtitles.timestamps import retimed, untimed
from xindaya.text.words import width

_COLUMNS = 42
_LINES = 2
_LEAST_SLACK = 0.1

_BREAKS = "\t\r\n\x85\u2028\u2029"
_LINE_END = re.compile(r"(\r*\n|\r)")


class Subtitles(Document):
    """A document of timed cues. A subclass supplies its format's syntax."""

    can_roll: ClassVar[bool] = True
    """Whether a cue may repeat the lines of the one before, as rolling captions do."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        pieces = _LINE_END.split(request.text())
        self.lines, self.ends = pieces[::2], [*pieces[1::2], ""]
        self.cues = list(self.find_cues())
        """The cues whose text is read by the sentence, in the order that sentences run."""
        finder = SentenceFinder({cue: self._glyph_lines(cue) for cue in self.cues}, self.can_roll)
        self.sentences: list[list[SentencePart]] = []
        """The parts of each fragment. A subclass may add fragments of its own after these."""
        for parts in finder.find():
            shares = [_without_own_styles(untimed(part.glyphs)) for part in parts]
            glyphs = join_lines(shares, finder.wide_gap)
            turn = parts[0].turn
            fragment = TextFragment(nodes_of(glyphs), turn.cue.place, kind="cue", note=turn.speaker)
            if fragment.has_words:
                self.fragments.append(fragment)
                self.sentences.append(parts)

    @abstractmethod
    def find_cues(self) -> Iterator[Cue]:
        """Yield the cues of `lines` in the order that sentences run, or raise InputError."""

    @abstractmethod
    def tokens(self, cue: Cue) -> Iterable[Token]:
        """Return the text and the codes of a cue, with LF between its lines."""

    @abstractmethod
    def escaped(self, text: str) -> str:
        """Write characters so that no player takes them for a code."""

    @abstractmethod
    def written_cue(self, cue: Cue, text: str) -> str:
        """Return what replaces a cue's lines, given its escaped translation with LF between the lines."""

    def written_nodes(self, nodes: Iterable[Node[Code]]) -> str:
        """Return text and codes in the format's syntax."""
        items = flattened(nodes)
        return "".join(self.escaped(item) if isinstance(item, str) else str(item.raw) for item in items)

    def _glyph_lines(self, cue: Cue) -> list[Glyphs]:
        """Return the lines of a cue that are not blank, without the white space at their ends."""
        runs = groupby(glyphs_of(paired(self.tokens(cue))), lambda glyph: glyph.character == "\n")
        return [line for _, run in runs if (line := stripped(list(run)))]

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        changed: set[Turn] = set()
        for parts, fragment, translation in zip(self.sentences, self.fragments, translations, strict=False):
            nodes = fragment.translated(translation)
            if (nodes is not fragment.nodes and _distribute(nodes, parts)) or self.request.bilingual:
                changed.update(part.turn for part in parts)
        written = [line + end for line, end in zip(self.lines, self.ends, strict=True)]
        for cue in self.cues:
            if not changed.isdisjoint((*cue.repeated, *cue.turns)):
                first, last = cue.lines[0], cue.lines[-1]
                text = self.written_cue(cue, self._translated_text(cue)) + self.ends[last]
                written[first : last + 1] = [text] + [""] * (last - first)
        return self.request.encoded("".join(written))

    def _translated_text(self, cue: Cue) -> str:
        # The times within a repeated line have passed.
        lines = [untimed(line) for turn in cue.repeated for line in _wrapped(turn)]
        lines += (line for turn in cue.turns for line in _wrapped(turn))
        return self.written_nodes(nodes_of(joined(lines, ["\n"] * len(lines))))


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
