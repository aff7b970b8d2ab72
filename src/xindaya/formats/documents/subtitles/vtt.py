"""The filter for WebVTT subtitles."""

import html
import re
from collections.abc import Sequence

from xindaya.core.errors import InputError
from xindaya.core.languages import find_language
from xindaya.core.types import Translation
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.subtitles.blocks import BlockSubtitles

_LANGUAGE = re.compile(r"(?i)(Language: *)(\S+)")


class Vtt(BlockSubtitles):
    """The filter for a WebVTT file. Its `Language` header, if it has one, follows the target."""

    # The reading that ruby puts over a word is no part of the sentence.
    codes = re.compile(r"(<rt>[^<>\n]{0,500}</rt>|</?[A-Za-z\d][^<>\n]{0,500}>|\{\\[^{}\n]{0,500}\})")

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        header = self.lines[: self.text_end(0, len(self.lines))]
        self._named = [(at, found) for at, line in enumerate(header) if (found := _LANGUAGE.match(line))]
        self.source = find_language(self._named[0][1][2]) if self._named else None

    def check(self) -> None:
        if not next(filter(str.strip, self.lines), "").startswith("WEBVTT"):
            raise InputError(
                f"{self.request.name}, line 1: WebVTT begins with the line WEBVTT. "
                "Add it, or correct the file's suffix."
            )

    def text_end(self, start: int, limit: int) -> int:
        """Read up to an empty line. One that holds a space is text, unless only a cue's name follows it."""
        end = next((at for at in range(start, limit) if not self.lines[at]), limit)
        if end == limit < len(self.lines) and end - 2 >= start and not self.lines[end - 2].strip():
            return end - 2
        return end

    def unescaped(self, text: str) -> str:
        return html.unescape(text)

    def escaped(self, text: str) -> str:
        return html.escape(text, quote=False).replace("{\\", "｛\\")

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        for index, found in self._named:
            self.lines[index] = f"{found[1]}{self.request.tag or self.request.target}"
        return super().render(translations, source)
