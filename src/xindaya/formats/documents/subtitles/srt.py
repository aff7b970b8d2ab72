"""The filter for SubRip subtitles."""

import re

from xindaya.core.errors import InputError
from xindaya.formats.documents.subtitles.blocks import BlockSubtitles

_CODE = r"</?[A-Za-z][^<>\n]{0,500}>|\{(?:\\|[A-Za-z]:)[^{}\n]{0,500}\}"
# SubRip has no escapes, so a sign that would begin a code is written in full width.
_SIGN = re.compile(r"<(?=/?[A-Za-z]|/?\Z)|\{(?=\\|[A-Za-z]:)")


class Srt(BlockSubtitles):
    """The filter for an SRT file."""

    codes = re.compile(f"({_CODE})")

    def check(self) -> None:
        if not any(self.timings()) and any(map(str.strip, self.lines)):
            raise InputError(
                f"{self.request.name} has no timing such as 00:00:01,000 --> 00:00:02,000, so it is not SRT. "
                "Correct the file's suffix."
            )

    def text_end(self, start: int, limit: int) -> int:
        """Read up to the next cue's number, since some files have blank lines in a cue, or none after it."""
        if start < limit < len(self.lines) and self.lines[limit - 1].strip("\ufeff \t").isdigit():
            return limit - 1
        return limit

    def escaped(self, text: str) -> str:
        return _SIGN.sub(lambda sign: "＜" if sign[0] == "<" else "｛", text)
