"""Translate the texts of a request, each from its own language, whatever the protocol."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xindaya.core.errors import UsageError
from xindaya.core.languages import base, describe, find_language
from xindaya.core.types import Fault, Segment, Span, Translation
from xindaya.pipeline.run import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.resources.memory import Memory
from xindaya.server.glossaries import Pair
from xindaya.server.limits import LIMITS
from xindaya.server.offers import Offers
from xindaya.server.work import Ticket
from xindaya.text.chinese import script_edits
from xindaya.text.edits import Rewrite
from xindaya.text.wrapping import unwrap

Terms = Callable[[str, str], Mapping[str, str | None] | None]
"""Gives the glossary for a source and a target."""


class Item(NamedTuple):
    """A text as the segments to translate, and how to put them together again."""

    segments: list[Segment]
    write: Callable[[Sequence[Translation], str | None], Translation]


def plain_item(text: str) -> Item:
    return Item([Segment(text)], lambda translations, source: translations[0])


def wrapped_item(text: str) -> Item:
    """Join a text's hard-wrapped paragraphs. The spans of its translation refer to the text as it came."""
    joined = unwrap(text)

    def moved(translation: Translation) -> Translation:
        alternatives = tuple(map(moved, translation.alternatives))
        return replace(
            translation.moved(translation.text, joined.backward, lambda span: span), alternatives=alternatives
        )

    return Item([Segment(joined.text)], lambda translations, source: moved(translations[0]))


class Outcome(NamedTuple):
    translation: Translation
    source: str | None
    """None for a text with no words."""
    model: str | None
    """None if it was not translated."""

    def problem(self) -> dict[str, str]:
        """Return the field to add to a reply for a text whose language no model reads, or else nothing."""
        faults = self.translation.warnings
        return {"warning": faults[0].message} if faults and not self.model else {}


@dataclass(frozen=True)
class Order:
    offers: Offers
    source: str | None
    target: str
    terms: Terms = lambda source, target: None
    n_best: int = 1
    evidence: bool = False
    memories: Mapping[Pair, Memory] = field(default_factory=dict)
    style: str | None = None

    def __post_init__(self) -> None:
        if self.source and base(self.source) != base(self.target):
            self.offers.for_pair(self.source, self.target)
        else:
            self.offers.check_target(self.target)

    def source_for(self, text: str) -> str | None:
        return self.source or self.offers.detect(text, self.target)

    def translator(self, source: str, ticket: Ticket) -> Translator:
        return Translator(self.offers.for_pair(source, self.target).engine(ticket), source, self.target)

    def options(self, source: str | None) -> TranslateOptions:
        """A document whose language is yet to be detected gets the first memory into its target."""
        pairs = [Pair.of(source, self.target)] if source else self.memories
        memories = (self.memories.get(pair) for pair in pairs if pair.target == base(self.target))
        return {
            "glossary": self.terms(source, self.target) if source else None,
            "memory": next(memories, None),
            "style": self.style,
        }

    def translate(self, items: Sequence[Item], ticket: Ticket) -> list[Outcome]:
        """A text that no model reads comes back with a warning, unless there is no other text to answer."""
        places: dict[str | None, list[int]] = {}
        for index, item in enumerate(items):
            places.setdefault(self.source_for("\n".join(one.text for one in item.segments)), []).append(index)
        outcomes: dict[int, Outcome] = {}
        languages = [source for source in places if source]
        unread = [source for source in languages if not self._can_answer(source)]
        for foreign in unread if unread != languages else ():
            outcomes |= {index: self._passed_over(items[index], foreign) for index in places.pop(foreign)}
        for source, indices in places.items():
            segments = [segment for index in indices for segment in items[index].segments]
            if source is None or base(source) == base(self.target):
                model, translations = None, iter([self._untranslated(one, source) for one in segments])
            else:
                offer = self.offers.for_pair(source, self.target)
                options = self.options(source) | {"n_best": self.n_best, "evidence": self.evidence}
                model = offer.name
                translations = iter(offer.translate(segments, source, self.target, options, ticket))
            for index in indices:
                own = [next(translations) for _ in items[index].segments]
                outcomes[index] = Outcome(items[index].write(own, source), source, model)
        return [outcomes[index] for index in range(len(items))]

    def _can_answer(self, source: str) -> bool:
        return base(source) == base(self.target) or self.offers.find(source, self.target) is not None

    def _passed_over(self, item: Item, source: str) -> Outcome:
        same = item.write([self._untranslated(segment, None) for segment in item.segments], None)
        message = f"{describe(source)} to {describe(self.target)} is not supported, so the text is unchanged."
        fault = Fault("untranslated", message, Span(0, len(same.text)))
        return Outcome(replace(same, warnings=(fault,)), source, None)

    def _untranslated(self, segment: Segment, source: str | None) -> Translation:
        """At most its script changes."""
        kept = [constraint.span for constraint in segment.constraints]
        edits = (
            script_edits(segment.text, source, self.target, kept) if source and source != self.target else []
        )
        rewrite = Rewrite(segment.text, edits)
        return Translation(segment.text, marks=segment.marks).moved(
            rewrite.text, lambda span: span, rewrite.forward
        )


def language_of(spelling: str) -> str:
    """`parse_language` would hold up every other request while it looked for a like name."""
    if not (tag := find_language(spelling[:100])):
        raise UsageError(
            f"{spelling[:40] or 'An empty language'} is not supported. Give a code such as zh or en."
        )
    return tag


def source_of(spelling: str | None) -> str | None:
    """None if it is to be detected."""
    return None if not spelling or spelling.lower() == "auto" else language_of(spelling)


def count_characters(texts: Sequence[str], limit: int = LIMITS.characters) -> int:
    if len(texts) > LIMITS.texts:
        raise UsageError(f"A request may hold {LIMITS.texts:,} texts, not {len(texts):,}. Send several.")
    if (characters := sum(map(len, texts))) > limit:
        raise UsageError(
            f"Invalid request: request ({characters}) exceeds text limit ({limit}). Send fewer characters."
        )
    return characters
