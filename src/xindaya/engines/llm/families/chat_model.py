"""Ask a general chat model. Only the style is put among its instructions: the rest is data, between tags."""

from collections.abc import Iterator

from xindaya.core.engine import Options
from xindaya.core.languages import english_name
from xindaya.core.types import Segment, Span, Translation
from xindaya.engines.llm.completion import Message, Prompt, Reply
from xindaya.engines.llm.families.interface import Family
from xindaya.engines.llm.prompt import Pair, PromptParts, escaped, prompt_parts, tagged, untagged
from xindaya.engines.llm.response_parsing import extract_translation, is_closed, is_refusal

_TOKENS_FOR_A_PAIR_OF_TAGS = 10


class ChatModelFamily(Family):
    """The prompt of a model that follows instructions. It is the only one that shows inline tags."""

    name = "chat"

    def prompt(self, segment: Segment, options: Options) -> Prompt:
        say: dict[str, str] = self._data["prompts"]
        source, target = map(_language_name, (options.source, options.target))
        parts, marked = prompt_parts(segment, options, escaped), _marked(segment)
        rules = [say["task"].format(source=source, target=target)]
        rules += [say["tokenized"]] if options.tokenized else []
        rules += [say["style"].format(options.style)] if options.style else []
        request = [say["request"].format(target=target)]
        request += [say["placeholders"].format(parts.placeholders[0])] if parts.placeholders else []
        request += [say["marks"]] if marked else []
        reminders = self._data["reminders"].items()
        request += (text.format(target=target) for kind, text in reminders if kind in options.avoid)
        text = f"{' '.join(request)}\n<source>{tagged(segment.text, marked)}</source>"
        return (
            Message("system", "\n".join(rules)),
            Message("user", "\n\n".join([*self._blocks(parts, source, target), text])),
        )

    def _blocks(self, parts: PromptParts, source: str, target: str) -> Iterator[str]:
        """Yield a block for each part of the context that the sentence has."""

        def pair_lines(pair: Pair) -> str:
            return f"{source}: {pair[0]}\n{target}: {pair[1]}" if pair[1] else pair[0]

        blocks = {
            "heading": parts.heading,
            "context": "\n".join(map(pair_lines, parts.before)),
            "note": parts.note,
            "memory": "\n".join(map(pair_lines, parts.matches)),
            "glossary": "\n".join(map(" = ".join, parts.terms)),
        }
        for tag, text in blocks.items():
            if text:
                yield f"{self._data['blocks'][tag]}\n<{tag}>\n{text}\n</{tag}>"

    def _max_tokens(self, segment: Segment, options: Options) -> int:
        return super()._max_tokens(segment, options) + _TOKENS_FOR_A_PAIR_OF_TAGS * len(_marked(segment))

    def read(self, content: str, segment: Segment, options: Options) -> Translation:
        found = extract_translation(content, segment.text, options.target)
        return untagged(found, segment.text, _marked(segment))

    def is_cut_off(self, reply: Reply) -> bool:
        return reply.is_cut_off and not is_closed(reply.content)

    def is_refusal(self, reply: Reply, text: str, source: str) -> bool:
        return reply.is_refusal or (not is_closed(reply.content) and is_refusal(text, source))


def _marked(segment: Segment) -> tuple[Span, ...]:
    return segment.context.marked if segment.context else ()


def _language_name(tag: str) -> str:
    return "Simplified Chinese" if tag == "zh" else english_name(tag)
