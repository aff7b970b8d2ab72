"""Ask bilibili's Index-Translate models."""

from collections.abc import Iterator

from xindaya.core.engine import Options
from xindaya.core.languages import chinese_name
from xindaya.engines.llm.families.translation_model import TranslationModelFamily
from xindaya.engines.llm.prompt import Pair, PromptParts


class IndexTranslateFamily(TranslationModelFamily):
    """The prompts of Index-Translate: a plain one, and one with a numbered list of constraints."""

    name = "index-translate"

    def _request(self, parts: PromptParts, options: Options) -> str:
        say: dict[str, str] = self._data["prompts"]
        names = dict(self._data["languages"])
        source, target = (names.get(tag) or chinese_name(tag) for tag in (options.source, options.target))
        constraints = "\n".join(f"{n}. {line}" for n, line in enumerate(self._constraints(parts), 1))
        template = say["with_constraints" if constraints else "plain"]
        return template.format(source=source, target=target, text=parts.text, constraints=constraints)

    def _constraints(self, parts: PromptParts) -> Iterator[str]:
        """Yield the hard constraints and then the soft ones, as the maker's client orders them."""
        say: dict[str, str] = self._data["prompts"]

        def listed(pairs: list[Pair], separator: str) -> str:
            return say[separator].join(say["pair"].format(*pair) if pair[1] else pair[0] for pair in pairs)

        given = {
            "placeholders": say["between_terms"].join(parts.placeholders),
            "terms": listed(parts.terms, "between_terms"),
            "style": parts.style,
            "heading": parts.heading,
            "note": parts.note,
            "before": listed(parts.before, "between_sentences"),
            "matches": listed(parts.matches, "between_sentences"),
        }
        return (say[kind].format(text) for kind, text in given.items() if text)
