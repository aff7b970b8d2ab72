"""The base class of SRT and WebVTT, in which a cue is a block of lines under its timing."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import ClassVar

from xindaya.core.errors import InputError
from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.formats.documents.subtitles.cue_sentences import Cue, clock
from xindaya.formats.documents.subtitles.cues import Subtitles
from xindaya.formats.documents.subtitles.timestamps import TIME, TIMESTAMP, seconds

_TIMING = re.compile(rf"\s*{TIME}\s*-->\s*{TIME}(?!\S)")
_MEANT_AS_TIMING = re.compile(r"\s*-?\d+:\d+[:,.]\d\S{0,20}\s*[-–—]+ ?>")
# Some players need no arrow to take a line for a timing.
_FIRST_OF_TWO_TIMES = re.compile(r"(?<=\d):(?=\d\d?:\d\d?[,.]\d+[^<>\n]{1,40}:\d\d?:\d\d?[,.]\d)")
_TAG_NAME = re.compile(r"<(/?)([A-Za-z]+)")


class BlockSubtitles(Subtitles):
    """Subtitles whose cues each start with a line such as `00:00:01,000 --> 00:00:02,000`."""

    codes: ClassVar[re.Pattern[str]]
    """A pattern whose one group is a tag, or whatever else is not shown."""

    @abstractmethod
    def check(self) -> None:
        """Raise InputError if `lines` are not of this format."""

    @abstractmethod
    def text_end(self, start: int, limit: int) -> int:
        """Return where the text that begins at the line `start` must end. `limit` is the next timing line."""

    def unescaped(self, text: str) -> str:
        """Return the characters that a piece of a cue stands for, in a format that has escapes."""
        return text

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

    def find_cues(self) -> Iterator[Cue]:
        self.check()
        timings = [*self.timings(), (len(self.lines), None)]
        for number, ((index, timing), (limit, _)) in enumerate(pairwise(timings), 1):
            assert timing
            start, end = seconds(timing.groups()[:4]), seconds(timing.groups()[4:])
            label = self.lines[index - 1].strip()
            lines = range(index + 1, self.text_end(index + 1, limit))
            while lines and not self.lines[lines[-1]].strip():
                lines = lines[:-1]
            has_timestamps = any(TIMESTAMP.search(self.lines[at]) for at in lines)
            place = f"cue {label if index and label.isdigit() else number}, {clock(start)}"
            yield Cue(place, start, end, lines, has_timestamps)

    def tokens(self, cue: Cue) -> Iterable[Token]:
        pieces = self.codes.split("\n".join(self.lines[at] for at in cue.lines))
        return filter(None, (_code(one) if at % 2 else self.unescaped(one) for at, one in enumerate(pieces)))

    def written_cue(self, cue: Cue, text: str) -> str:
        first = cue.lines[0]
        lines = [self.lines[at] for at in cue.lines if self.request.bilingual and self.lines[at]]
        if not lines and self.lines[first].isspace():
            # It holds the place of the upper line, before any has rolled up.
            lines.append(self.lines[first])
        # Times within a cue must rise, so a second language cannot have them again.
        text = TIMESTAMP.sub("", text) if self.request.bilingual else text
        text = _FIRST_OF_TWO_TIMES.sub("：", text.replace("-->", "→"))
        return self.ends[first - 1].join([*lines, *filter(str.strip, text.split("\n"))])


def _code(raw: str) -> Token:
    tag = _TAG_NAME.match(raw)
    if not tag or "</" in raw[1:]:
        return StandaloneCode(Code(raw), keeps_order=True)
    name = tag[2].lower()
    return StandaloneCode(Code(raw, closes=name) if tag[1] else Code(raw, opens=name), keeps_order=True)
