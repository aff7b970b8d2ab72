"""Read a new target back, to record it as it reads, and to see that it has all that people wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from xindaya.core.units import State
from xindaya.project.documents.bitext import SentencePair
from xindaya.project.documents.edits import joined_sources, locate
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.revising import Draft
from xindaya.project.records import Author
from xindaya.text.words import LETTER


class ReadBack(NamedTuple):
    """The pairs of a new target, and what it lacks of people's text."""

    pairs: list[SentencePair]
    lost: list[SentencePair]
    altered: list[SentencePair]
    """Those that the filter wrote in other characters, as LaTeX's does quotation marks."""


def read_back(
    paragraphs: Sequence[Sequence[Draft]], notes: Sequence[SentencePair], target: ParsedFile
) -> ReadBack:
    """Find the drafts in the target that was made of them. `notes` are the paragraphs of people's own."""
    originals = dict(_expected(paragraphs, notes))
    located, _ = locate(list(originals), target)
    result = ReadBack([], [], [])
    for paragraph, span, expected in located:
        olds = [originals.pop(one) for one in expected]
        # What nobody asked for is the source's, such as a quotation in the target language.
        first = max(olds, key=lambda one: one.is_human, default=SentencePair((), State.NEW, Author.MODEL))
        result.pairs.append(replace(first, sources=joined_sources(olds)).found_at(target, paragraph, span))
        found = _without_spaces(result.pairs[-1].text)
        result.altered.extend(one for one in olds if one.is_human and _without_spaces(one.text) not in found)
    result.lost.extend(pair for pair in originals.values() if pair.is_human and LETTER.search(pair.text))
    translated = {source for pair in result.pairs for source in pair.sources}
    for pair in (draft.pair for drafts in paragraphs for draft in drafts):
        if sources := tuple(source for source in pair.sources if source not in translated):
            result.pairs.append(
                replace(pair, sources=sources).with_text("" if LETTER.search(pair.text) else pair.text)
            )
    return result


def _expected(
    paragraphs: Sequence[Sequence[Draft]], notes: Sequence[SentencePair]
) -> Iterator[tuple[SentencePair, SentencePair]]:
    """Yield each pair that has a text, after a copy with the number of the paragraph that it should be in."""
    following: dict[int, list[SentencePair]] = {}
    for note in notes:
        following.setdefault(note.paragraph or 0, []).append(note)
    for index, drafts in enumerate([(), *paragraphs]):
        olds = [draft.pair.paragraph for draft in drafts if draft.pair.paragraph is not None]
        number = olds[0] if olds else -1 - index
        for pair in (draft.pair for draft in drafts if draft.pair.text):
            number = number if pair.paragraph is None else pair.paragraph
            yield replace(pair, paragraph=number), pair
        while (olds or not index) and (number := max(number, -1) + 1) in following:
            yield from ((note, note) for note in following.pop(number))
    yield from ((note, note) for own in following.values() for note in own)


def _without_spaces(text: str) -> str:
    return "".join(text.split())
