"""A translation together with the places of its constraints, which checks and edits must leave alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from xindaya.core.types import Link, Segment, Span, Translation
from xindaya.text.edits import Edit, Rewrite, blanked


@dataclass(frozen=True)
class Draft:
    """A translation with the span of each constraint in the source and, at the same index, in the target."""

    translation: Translation
    in_source: Sequence[Span]
    in_target: Sequence[Span]

    @property
    def visible(self) -> str:
        """The translation's text, with its constraints blank."""
        return blanked(self.translation.text, self.in_target)

    def edited(self, edits: Sequence[Edit]) -> "Draft":
        """Return this draft after edits to the translation's text, with its spans moved to match."""
        if not edits:
            return self
        rewrite = Rewrite(self.translation.text, edits)
        moved = self.translation.moved(rewrite.text, lambda span: span, rewrite.forward)
        return Draft(moved, self.in_source, list(map(rewrite.forward, self.in_target)))


def locate_constraints(sentence: Segment, translation: Translation) -> Draft:
    """Find a sentence's constraints in a finished translation, by their text. Missing ones are left out."""
    required = {one.span: one.required(sentence.text) for one in sentence.constraints}
    found = find_required(required, translation.text, translation.links)
    return Draft(translation, sorted(found), [found[span] for span in sorted(found)])


def find_required(required: dict[Span, str], text: str, links: Sequence[Link] = ()) -> dict[Span, Span]:
    """Map each source span to an occurrence of its required string in `text`, if there is a free one.

    Longer strings choose first, as a short one may be part of them. A linked occurrence beats the first.
    """
    found = {}
    for source, item in sorted(required.items(), key=lambda pair: -len(pair[1])):
        linked = (link.target for link in links if link.source == source)
        start = next((span.start for span in linked if span.of(text) == item), text.find(item))
        if start >= 0:
            found[source] = Span(start, start + len(item))
            text = blanked(text, [found[source]], "\0")
    return found
