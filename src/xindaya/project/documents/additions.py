"""Recognise what a person wrote for a new or changed sentence, before the run that would translate it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from xindaya.core.types import Span
from xindaya.core.units import State
from xindaya.project.documents.bitext import SentencePair
from xindaya.project.documents.comparing import Comparison, Fingerprint
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.revising import Draft, Revised
from xindaya.project.documents.sketches import similarity, union

_LEAST_SIMILARITY = 0.3
"""Two translations of one text are more alike than this, and a note and a translation seldom are."""
_LEAST_NEW_WORDS = 1 / 3


def prefer_updates(revised: Revised) -> None:
    """Put back each correction that was made for the changed source, as the model's new version shows."""
    translations = {
        source: draft.pair
        for drafts in revised.paragraphs
        for draft in drafts
        if draft.translation
        for source in draft.pair.sources
    }
    replacements: dict[SentencePair, Draft | None] = {}
    kept = set()
    for old, new in revised.in_doubt.items():
        drafted = list(dict.fromkeys(translations[one] for one in new.sources if one in translations))
        is_whole = tuple(source for pair in drafted for source in pair.sources) == new.sources
        if is_whole and replacements.keys().isdisjoint(drafted) and _is_update(old, drafted):
            replacements |= dict.fromkeys(drafted)
            replacements[drafted[0]] = Draft(new, made_for=old.source_codes)
            kept.add(old)
    for drafts in revised.paragraphs:
        drafts[:] = filter(None, (replacements.get(draft.pair, draft) for draft in drafts))
    revised.dropped = [pair for pair in revised.dropped if pair not in kept]


def _is_update(edit: SentencePair, drafted: Sequence[SentencePair]) -> bool:
    """Tell whether an edit brought in some of the words that the model's new version does."""
    new, old = (union(one.sketch for one in side) for side in (drafted, edit.replaced))
    if similarity(edit.sketch, new) < max(_LEAST_SIMILARITY, similarity(edit.sketch, old)):
        return False
    by_person, by_model = edit.sketch & ~old, new & ~old
    least = max(1, _LEAST_NEW_WORDS * min(by_person.bit_count(), by_model.bit_count()))
    return (by_person & by_model).bit_count() >= least


def prefer_additions(revised: Revised, old: Sequence[SentencePair], target: ParsedFile) -> None:
    """Put a person's fresh additions in place of the new translations that stand there and resemble them.

    Only the model's version tells such a sentence from a note, so it needs review.
    """
    added = _additions(revised, old)
    if not added:
        return
    replacements: dict[SentencePair, SentencePair | None] = {}
    for place, drafted in _new_pairs(revised).items():
        theirs = added.get(place, [])
        comparison = Comparison(
            [Fingerprint(one.hash, one.sketch, one.sources[0].paragraph) for one in drafted],
            [Fingerprint(one.hash, one.sketch, one.paragraph or 0) for one in theirs],
        )
        for ones, others in comparison.revisions:
            new, own = [drafted[at] for at in ones], [theirs[at] for at in others]
            if similarity(*(union(one.sketch for one in side) for side in (new, own))) >= _LEAST_SIMILARITY:
                sources = tuple(source for pair in new for source in pair.sources)
                pair = replace(own[0], sources=sources, state=State.NEEDS_REVIEW)
                span = Span(own[0].span.start, own[-1].span.end)
                replacements |= dict.fromkeys([*new, *own])
                replacements[own[0]] = pair.found_at(target, pair.paragraph or 0, span)
    for drafts in revised.paragraphs:
        drafts[:] = [one for draft in drafts for one in _replaced(draft, replacements)]
    revised.notes = [new_note for note in revised.notes if (new_note := replacements.get(note, note))]


def _replaced(draft: Draft, replacements: dict[SentencePair, SentencePair | None]) -> list[Draft]:
    if draft.pair not in replacements:
        return [draft]
    pair = replacements[draft.pair]
    return [Draft(pair, made_for=pair.source_codes)] if pair else []


def _additions(revised: Revised, old: Sequence[SentencePair]) -> dict[int | None, list[SentencePair]]:
    """Group a person's fresh additions by the old source paragraph that they are in, or follow."""
    found, place, dropped = defaultdict(list), None, set(revised.dropped)
    owners = {pair: number for number, pairs in enumerate(revised.held) for pair in pairs}
    surviving = set(revised.origins.values())
    for pair in old:
        place = owners[pair] if owners.get(pair) in surviving else place
        if pair.is_edited and not pair.sources and pair not in dropped:
            found[place].append(pair)
    return found


def _new_pairs(revised: Revised) -> dict[int | None, list[SentencePair]]:
    """Group the translations of new sentences in the same way."""
    found, place = defaultdict(list), None
    for number, drafts in enumerate(revised.paragraphs):
        place = revised.origins.get(number, place)
        for draft in drafts:
            if draft.translation and revised.changes[draft.pair.sources[0]] != "changed":
                found[place].append(draft.pair)
    return found
