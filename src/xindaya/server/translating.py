"""A translation request of any protocol, whose texts are each routed to a model by their language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Unpack

from xindaya.core.errors import UsageError
from xindaya.core.languages import base, describe, find_language
from xindaya.core.types import Segment, Translation
from xindaya.core.units import TranslatedUnit
from xindaya.formats.documents.filter import Filter
from xindaya.pipeline.job import TranslateOptions
from xindaya.resources.memory import Memory
from xindaya.server.glossaries import LanguagePair, Terms
from xindaya.server.limits import LIMITS
from xindaya.server.registry import ModelRegistry
from xindaya.server.scheduling import RequestContext
from xindaya.text.chinese import script_edits
from xindaya.text.edits import Rewrite


class TranslatedText(NamedTuple):
    """The answer for one text of a request."""

    text: str
    """What its filter merged, with any markup."""
    units: list[TranslatedUnit]
    source: str | None
    """None for a text with no words."""
    model: str | None
    """None if no model was needed, or none reads its language."""
    warning: dict[str, str]
    """The field to add to the reply if no model reads its language, and else empty."""


@dataclass(frozen=True)
class TranslationRequest:
    """The languages, models and resources that a caller chose. An unsupported pair is refused at once."""

    models: ModelRegistry
    source: str | None
    """None if it is detected from each text."""
    target: str
    glossary_for: Callable[[str, str], Terms | None] = lambda source, target: None
    memories: Mapping[LanguagePair, Memory] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.source and base(self.source) != base(self.target):
            self.models.for_pair(self.source, self.target)
        else:
            self.models.check_target(self.target)

    def source_for(self, text: str) -> str | None:
        """Return the language that the caller gave, or else the one that the text seems to be in."""
        return self.source or self.models.detect(text, self.target)

    def resources(self, source: str | None) -> TranslateOptions:
        """Return the glossary and the memory for a source language, as options of a Translator.

        A document whose language is yet to be detected gets the first memory into its target.
        """
        pairs = [LanguagePair.of(source, self.target)] if source else self.memories
        memories = (self.memories.get(pair) for pair in pairs if pair.target == base(self.target))
        glossary = self.glossary_for(source, self.target) if source else None
        return {"glossary": glossary, "memory": next(memories, None)}

    def translate(
        self, filters: Sequence[Filter], context: RequestContext, **options: Unpack[TranslateOptions]
    ) -> list[TranslatedText]:
        """Translate the text of each filter. The texts that share a language go to its model together.

        Unlike a file, a text that is in the target language already is no error, and comes back as it is. So
        does one that no model reads, with a warning, unless the request has no other text to answer.
        """
        units = [[unit for window in one.extract() for unit in window.units] for one in filters]
        sources = [self.source_for("\n".join(unit.source.text for unit in own)) for own in units]
        segments: dict[str | None, list[Segment]] = {}
        for source, own in zip(sources, units, strict=True):
            segments.setdefault(source, []).extend(unit.source for unit in own)
        models = {source: self.models.find(source, self.target) for source in segments if source}
        unread = [source for source in models if not models[source] and base(source) != base(self.target)]
        if unread and len(unread) == len(models):
            # This raises the error that lists the pairs that there are.
            self.models.for_pair(unread[0], self.target)

        translations, names = {}, dict[str | None, str]()
        for source, batch in segments.items():
            if source and (model := models[source]):
                done = model.translate(
                    batch, (source, self.target), options | self.resources(source), context
                )
                names[source] = model.name
            else:
                done = [self._carried_over(one, None if source in unread else source) for one in batch]
            translations[source] = iter(done)

        answers = []
        for filter, own, source in zip(filters, units, sources, strict=True):
            language, warning = source, {}
            if source and source in unread:
                pair = f"{describe(source)} to {describe(self.target)}"
                language, warning = None, {"warning": f"{pair} is not supported, so the text is unchanged."}
            results = [TranslatedUnit(unit, next(translations[source]), (), language) for unit in own]
            text = b"".join(filter.merge([results])).decode()
            answers.append(TranslatedText(text, results, source, names.get(source), warning))
        return answers

    def _carried_over(self, segment: Segment, source: str | None) -> Translation:
        """Return a segment as its own translation. Chinese is converted to the target's script."""
        kept = [constraint.span for constraint in segment.constraints]
        edits = (
            script_edits(segment.text, source, self.target, kept) if source and source != self.target else []
        )
        rewrite = Rewrite(segment.text, edits)
        same = Translation(segment.text, marks=segment.marks)
        return same.moved(rewrite.text, lambda span: span, rewrite.forward)


def language_of(spelling: str) -> str:
    """Return the tag of a language as a caller spelt it, or refuse it.

    `parse_language` would hold up every other request while it looked for a similar name to suggest.
    """
    if tag := find_language(spelling[:100]):
        return tag
    raise UsageError(
        f"{spelling[:40] or 'An empty language'} is not supported. Give a code such as zh or en."
    )


def source_of(spelling: str | None) -> str | None:
    """Return the tag of a source language, or None if the caller wants it detected."""
    return None if not spelling or spelling.lower() == "auto" else language_of(spelling)


def count_characters(texts: Sequence[str], limit: int = LIMITS.characters) -> int:
    """Return the length of a request's texts, and refuse too many or too long ones."""
    if len(texts) > LIMITS.texts:
        raise UsageError(f"A request may hold {LIMITS.texts:,} texts, not {len(texts):,}. Send several.")
    if (characters := sum(map(len, texts))) > limit:
        raise UsageError(
            f"Invalid request: request ({characters}) exceeds text limit ({limit}). Send fewer characters."
        )
    return characters
