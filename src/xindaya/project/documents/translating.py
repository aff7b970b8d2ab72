"""Send the sentences that wait for a translation through the pipeline, and no others."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from xindaya.core.types import Context, Span, Translation
from xindaya.core.units import CONFIRMED, State, Target, TextUnit, TranslatedUnit, least_trusted
from xindaya.project.documents.bitext import SentencePair
from xindaya.project.documents.marks import part_of
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.revising import Draft
from xindaya.project.records import Author
from xindaya.project.update import Translate
from xindaya.text.words import trimmed

_SENTENCES_BEFORE = 3


def translate_pending(paragraphs: list[list[Draft]], source: ParsedFile, translate: Translate | None) -> bool:
    """Replace the drafts that wait with translated ones, and return whether there were any.

    With no `translate`, they get their source's text. Neighbours go as one unit, so a paragraph that is all
    new comes out as it does in a translation of the whole file.
    """
    runs = [list(_runs(drafts)) for drafts in paragraphs]
    units = list(_units(runs, source))
    results = iter(translate(units) if translate and units else map(_as_it_is, units))
    for drafts, own in zip(paragraphs, runs, strict=True):
        drafts[:] = [one for run in own for one in (_cut(run, next(results)) if run[0].is_pending else run)]
    return bool(units)


def _runs(drafts: Sequence[Draft]) -> Iterator[list[Draft]]:
    """Group the waiting drafts that are neighbours in the source too. Any other draft is alone."""

    def run_of(numbered: tuple[int, Draft]) -> object:
        at, draft = numbered
        return draft.pair.sources[0].number - at if draft.is_pending else draft

    return ([draft for _, draft in run] for _, run in groupby(enumerate(drafts), run_of))


def _span_of(run: Sequence[Draft]) -> Span:
    return Span(run[0].pair.sources[0].span.start, run[-1].pair.sources[0].span.end)


def _units(runs: Sequence[Sequence[list[Draft]]], source: ParsedFile) -> Iterator[TextUnit]:
    """Yield a unit for each run that waits. One that follows kept text has that as its context."""
    before: deque[tuple[str, str]] = deque(maxlen=_SENTENCES_BEFORE)
    heading, follows_kept = "", False
    for unit, own in zip(source.units, runs, strict=True):
        for run in own:
            if run[0].is_pending:
                texts, translations = (tuple(pair[side] for pair in before) for side in (0, 1))
                context = Context(before=texts, translations=translations, heading=heading)
                segment = part_of(unit.source, _span_of(run))
                yield replace(unit, source=segment, preceded_by=context if follows_kept else None)
            follows_kept = not run[0].is_pending
            for pair in (draft.pair for draft in run if any(one.has_words for one in draft.pair.sources)):
                before.append((" ".join(one.text for one in pair.sources), pair.text))
        heading = unit.source.text if unit.kind == "heading" else heading


def _as_it_is(unit: TextUnit) -> TranslatedUnit:
    return TranslatedUnit(unit, Translation(unit.source.text, marks=unit.source.marks), (), None)


def _cut(run: Sequence[Draft], result: TranslatedUnit) -> Iterator[Draft]:
    """Cut a run's translation wherever both the record and the pipeline end a sentence."""
    whole, offset = result.translation, _span_of(run).start
    translation, waiting = Translation(whole.text, marks=whole.marks), deque(result.targets)
    drafts: list[Draft] = []
    targets: list[Target] = []
    start = shift = 0
    for draft in run:
        end = draft.pair.sources[0].span.end - offset
        drafts.append(draft)
        while waiting and waiting[0].source.start < end:
            targets.append(waiting.popleft())
            shift = targets[-1].target.end - targets[-1].source.end
        if draft is run[-1] or not targets or targets[-1].source.end <= end:
            # What the pipeline took for no part of a sentence was copied, and is as long on both sides.
            end = len(whole.text) if draft is run[-1] else max(start, min(end + shift, len(whole.text)))
            span = trimmed(whole.text, Span(start, end))
            pair = _pair(drafts, targets).with_text(span.of(whole.text))
            pair.span, start, drafts, targets = span, end, [], []
            yield Draft(pair, translation=translation)


def _pair(drafts: Sequence[Draft], targets: Sequence[Target]) -> SentencePair:
    """Return a pair with the state of its least trusted words, unless it needs review."""
    sources = tuple(draft.pair.sources[0] for draft in drafts)
    states = (target.state for target in targets if target.state != State.NEW)
    state = least_trusted(states)
    if state in CONFIRMED:
        return SentencePair(sources, state, Author.MEMORY)
    in_review = next((draft.pair for draft in drafts if draft.pair.state == State.NEEDS_REVIEW), None)
    if in_review:
        return SentencePair(sources, State.NEEDS_REVIEW, Author.MODEL, in_review.close_match)
    return SentencePair(sources, state, Author.MODEL)
