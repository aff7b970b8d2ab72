"""Ask Tencent's Hy-MT models."""

from xindaya.core.engine import Options
from xindaya.core.languages import base, chinese_name, english_name
from xindaya.engines.llm.families.translation_model import TranslationModelFamily
from xindaya.engines.llm.prompt import Pair, PromptParts


class HyMTFamily(TranslationModelFamily):
    """The prompts of Hy-MT. Each kind of help alone gives the maker's prompt for it.

    Together they come as background, references, one instruction with the others' rules, and the text.
    """

    name = "hy-mt"

    def _request(self, parts: PromptParts, options: Options) -> str:
        is_chinese = any(base(tag) in self._data["chinese_for"] for tag in (options.source, options.target))
        say: dict[str, str] = self._data["chinese" if is_chinese else "english"]

        def pair_line(pair: Pair) -> str:
            return say["pair"].format(*pair) if pair[1] else pair[0]

        background = [say["heading"].format(parts.heading)] if parts.heading else []
        background += map(pair_line, parts.before)
        background += [say["note"].format(parts.note)] if parts.note else []
        references = list(map(pair_line, [*parts.matches, *parts.terms]))

        if background:
            instruction = say["with_background"]
        elif parts.placeholders:
            instruction = say["with_delimiters"]
        elif parts.style:
            instruction = say["with_style"]
        else:
            instruction = say["with_references" if references else "plain"]

        request = say["background"].format("\n".join(background)) if background else ""
        request += say["references"].format("\n".join(references)) if references else ""
        request += instruction.format(target=self._language_name(options.target, is_chinese=is_chinese))
        request += say["delimiters"] if parts.placeholders else ""
        request += say["style"].format(parts.style) if parts.style else ""
        return request + say["text_after_background" if background else "text"].format(parts.text)

    def _language_name(self, tag: str, *, is_chinese: bool) -> str:
        for listed, english, chinese in self._data["languages"]:
            if listed == tag:
                return str(chinese if is_chinese else english)
        return chinese_name(tag) if is_chinese else english_name(tag)
