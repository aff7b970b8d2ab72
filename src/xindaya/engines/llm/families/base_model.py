"""Ask a base model, which follows no instructions, by giving it a list of translations to continue."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from xindaya.core.engine import Options
from xindaya.core.languages import closest, english_name
from xindaya.core.types import Segment, Translation
from xindaya.engines.llm.completion import Prompt
from xindaya.engines.llm.families.interface import Family
from xindaya.engines.llm.prompt import Pair, one_line, prompt_parts
from xindaya.engines.llm.response_parsing import answer_lines, plain_translation, repeats_pair
from xindaya.text.words import WORD

_LEAST_SIMILARITY = 0.3


class BaseModelFamily(Family):
    """A few-shot prompt. Earlier sentences, fuzzy matches and terms are further examples in it."""

    name = "base"

    def prompt(self, segment: Segment, options: Options) -> Prompt:
        say: dict[str, str] = self._data["prompts"]
        # The prompt's structure is only its lines, and each part is on one line, so nothing is escaped.
        parts, languages = prompt_parts(segment, options, escape=str), (options.source, options.target)
        prompt = self._prefix(options)
        prompt += say["heading"].format(parts.heading) if parts.heading else ""
        prompt += self._examples(parts.before, languages)
        if parts.placeholders:
            shown = self._example_languages(options)
            own, other = (
                self._data["placeholder_example"][tag].format(parts.placeholders[0]) for tag in shown
            )
            prompt += self._examples([(own, other)], shown)
        prompt += self._examples([*parts.matches, *parts.terms], languages)
        prompt += say["note"].format(parts.note) if parts.note else ""
        return prompt + self._question(parts.text, languages)

    def _prefix(self, options: Options) -> str:
        shown, style = self._example_languages(options), one_line(options.style or "")
        opening: str = self._data["prompts"]["style"].format(style) if style else ""
        return opening + self._examples(self._built_in(shown), shown)

    def _built_in(self, languages: Pair) -> Iterable[Pair]:
        return zip(self._data["examples"][languages[0]], self._data["examples"][languages[1]], strict=True)

    def _examples(self, pairs: Iterable[Pair], languages: Pair) -> str:
        """Return a question and its answer for each pair. One with no translation would teach a blank."""
        answer: str = self._data["prompts"]["answer"]
        return "".join(self._question(own, languages) + answer.format(other) for own, other in pairs if other)

    def _question(self, text: str, languages: Pair) -> str:
        source, target = map(english_name, languages)
        return str(self._data["prompts"]["question"].format(source=source, target=target, text=text))

    def _example_languages(self, options: Options) -> Pair:
        """Return the languages of the built-in examples. One that has none gives way to one that has."""
        known = list(self._data["examples"])
        source, target = closest(options.source, known), closest(options.target, known)
        source = source or next(tag for tag in known if tag != target)
        return source, target or next(tag for tag in known if tag != source)

    def read(self, content: str, segment: Segment, options: Options) -> Translation:
        return plain_translation("".join(answer_lines(content)[:1]), options)

    def is_echo(self, content: str, segment: Segment, options: Options) -> bool:
        parts, text = prompt_parts(segment, options, escape=str), content.strip()
        built_in = self._built_in(self._example_languages(options))
        # A built-in example cannot be left out, so its translation passes for a sentence that is like it.
        unlike = [
            pair for pair in built_in if text in pair and _similarity(pair[0], parts.text) < _LEAST_SIMILARITY
        ]
        return repeats_pair(text, parts.text, [*unlike, *parts.before, *parts.matches])


def _similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, WORD.findall(one.casefold()), WORD.findall(other.casefold())).ratio()
