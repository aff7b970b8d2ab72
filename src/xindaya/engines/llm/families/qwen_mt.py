"""Ask Alibaba's hosted Qwen-MT models."""

from typing import Any

from xindaya.core.engine import Options
from xindaya.core.languages import base, english_name
from xindaya.core.types import Segment, Translation
from xindaya.engines.llm.completion import Message, Prompt
from xindaya.engines.llm.families.interface import Family
from xindaya.engines.llm.prompt import Pair, escaped, prompt_parts, unescaped
from xindaya.engines.llm.response_parsing import answer_lines, plain_translation


class QwenMTFamily(Family):
    """The request of a model that translates its whole message, and takes all else as fields."""

    name = "qwen-mt"

    def prompt(self, segment: Segment, options: Options) -> Prompt:
        return (Message("user", prompt_parts(segment, options, escaped).text),)

    def _fields(self, segment: Segment, options: Options) -> dict[str, Any]:
        parts = prompt_parts(segment, options, escaped)
        given = {
            "source_lang": english_name(base(options.source)),
            "target_lang": english_name(base(options.target)),
            "terms": _objects(parts.terms),
            "tm_list": _objects([*parts.before, *parts.matches]),
            "domains": parts.style,
        }
        return {"translation_options": {name: value for name, value in given.items() if value}}

    def read(self, content: str, segment: Segment, options: Options) -> Translation:
        return plain_translation(unescaped(" ".join(answer_lines(content)), segment.text), options)


def _objects(pairs: list[Pair]) -> list[dict[str, str]]:
    return [{"source": source, "target": target} for source, target in pairs if target]
