"""What translation models share: one user message, and a reply that is only the translation."""

from abc import abstractmethod
from functools import partial

import regex

from xindaya.core.engine import Options
from xindaya.core.types import Segment, Translation
from xindaya.engines.llm.completion import Message, Prompt
from xindaya.engines.llm.families.interface import Family
from xindaya.engines.llm.prompt import PromptParts, escaped, prompt_parts, unescaped
from xindaya.engines.llm.response_parsing import answer_lines, plain_translation, repeats_pair
from xindaya.text.words import width

# A section mark in any language, such as [Source Text].
_LABEL = regex.compile(r"[【\[]\p{L}[\p{L} ]{1,40}[】\]][:：]?")
_BRACKET = regex.compile(r"[【〖\[［(（]")
# A reply that is wider than this, for its source's width, may hold a translation of the context too.
_MOST_RATIO, _SPARE_WIDTH = 2, 20


class TranslationModelFamily(Family):
    """A family of models that were trained to translate. They see no inline tags, and do not chatter."""

    def prompt(self, segment: Segment, options: Options) -> Prompt:
        return (Message("user", self._request(self._parts(segment, options), options)),)

    def read(self, content: str, segment: Segment, options: Options) -> Translation:
        if len(lines := answer_lines(content)) > 1:
            parts = self._parts(segment, options)
            asked = set(self._request(parts, options).splitlines()) - {parts.text}
            lines = [line for line in lines if line not in asked and not _is_added_label(line, segment.text)]
        text = unescaped(" ".join(lines), segment.text, self._data["section_marks"])
        return plain_translation(text, options)

    def is_echo(self, content: str, segment: Segment, options: Options) -> bool:
        lines, parts = answer_lines(content), self._parts(segment, options)
        text = " ".join(lines)
        has_background = parts.heading or parts.note or parts.before or parts.matches
        if not has_background and not parts.terms:
            return False
        # The source is one line, so a second line translates something else.
        if len(lines) > 1 or (_LABEL.match(text) and not _BRACKET.search(segment.text)):
            return True
        is_too_wide = has_background and width(text) > _MOST_RATIO * width(parts.text) + _SPARE_WIDTH
        return bool(is_too_wide) or repeats_pair(text, parts.text, parts.before)

    def _parts(self, segment: Segment, options: Options) -> PromptParts:
        return prompt_parts(segment, options, partial(escaped, section_marks=self._data["section_marks"]))

    @abstractmethod
    def _request(self, parts: PromptParts, options: Options) -> str:
        """Return the text of the user message."""


def _is_added_label(line: str, source: str) -> bool:
    return bool(_LABEL.fullmatch(line)) and not _BRACKET.search(source)
