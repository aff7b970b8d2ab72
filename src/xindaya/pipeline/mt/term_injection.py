"""Find where a sentence's terms belong in a translation, and write them there."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import regex

from xindaya.core.types import Constraint, Link, Segment, Span, Step, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.unmasking import dropped, likely_position
from xindaya.resources.required_terms import required_form, required_places
from xindaya.text.edits import Edit, Rewrite, blanked
from xindaya.text.joining import edits_before
from xindaya.text.words import CJK, INSIDE_WORD, LETTER

Places = dict[Constraint, Span]
# An article or a preposition is often linked to its noun.
_SMALL_WORD = regex.compile(r"\p{Cased}\p{Ll}{0,2}")
_GAP_IN_CHINESE = regex.compile(f"(?<=[{CJK}]) (?=[{CJK}])")


def own_places(sentence: Segment, free: Sequence[Constraint], output: Translation, job: Job) -> Places:
    """Where the model wrote each term's translation of its own accord, and for that term."""
    if not free:
        return {}
    text = blanked(output.text, _forced_places(sentence, free, output), "\n")
    found = {}
    for term in sorted(free, key=lambda term: -len(term.required(sentence.text))):
        linked = [link.target for link in output.links if link.source.overlaps(term.span)]
        for place in required_places(term, sentence.text, text, job.target):
            if not job.engine.info.aligns or any(map(place.overlaps, linked)):
                found[term], text = place, blanked(text, [place], "\n")
                break
    return found


def with_inflected_terms(
    sentence: Segment, free: Sequence[Constraint], found: Places, output: Translation, job: Job
) -> Segment:
    """Require each missed term in the plural if the model's own word for it is one: "three packages"."""

    def inflected(term: Constraint) -> Constraint:
        place = (
            _linked_words(term, output, list(found.values())) if term in free and term not in found else None
        )
        if not place:
            return term
        return replace(term, target=required_form(term, sentence.text, place.of(output.text), job.target))

    return replace(sentence, constraints=tuple(map(inflected, sentence.constraints)))


def written_in(
    sentence: Segment, free: Sequence[Constraint], found: Places, output: Translation, job: Job
) -> Translation:
    """A free translation with each term that was not `found` in place of the words that are linked to it."""
    places, forced = dict(found), _forced_places(sentence, free, output)
    faults = []
    for term in (term for term in free if term not in found):
        taken = [*forced, *places.values()]
        if not (place := _linked_words(term, output, taken)):
            at = likely_position(sentence.text, term.span, output, taken)
            place = Span(at, at)
            faults.append(dropped(term.required(sentence.text), term.span))
        places[term] = place
    return fitted(sentence, free, places, replace(output, warnings=(*output.warnings, *faults)), job)


def _linked_words(term: Constraint, output: Translation, taken: Sequence[Span]) -> Span | None:
    """The longest run of them, without the small words at its ends."""
    text = output.text
    linked = sorted({link.target for link in output.links if link.source.overlaps(term.span)})
    runs: list[list[Span]] = []
    for span in linked:
        if LETTER.search(span.of(text)) and not any(map(span.overlaps, taken)):
            is_next = runs and text[runs[-1][-1].end : span.start] in ("", " ", "-")
            runs.append([*runs.pop(), span] if is_next else [span])
    cores = ([span for span in run if not _SMALL_WORD.fullmatch(span.of(text))] or run for run in runs)
    spans = (Span(core[0].start, core[-1].end) for core in cores)
    return max(spans, key=lambda span: span.end - span.start, default=None)


def _forced_places(sentence: Segment, free: Collection[Constraint], output: Translation) -> set[Span]:
    forced = [one.span for one in sentence.constraints if one not in free]
    return {link.target for link in output.links if any(map(link.source.overlaps, forced))}


def fitted(
    sentence: Segment, terms: Sequence[Constraint], found: Places, output: Translation, job: Job
) -> Translation:
    """Each term as the user spells it, but for a sentence's capital, and the word before it to suit."""
    targets = {link.source: link.target for link in output.links}
    forced = {term: targets[term.span] for term in terms if term.span in targets}
    places = {term: place for term, place in forced.items() if place.of(output.text) == term.target} | found
    spellings = (_spelling(term, sentence.text, output.text, place, job) for term, place in places.items())
    rewrite = Rewrite(output.text, map(Edit, places.values(), spellings))
    exact = list(map(Link, (term.span for term in places), rewrite.replacements))
    moved = output.moved(rewrite.text, lambda span: span, rewrite.forward)
    rewrite = Rewrite(
        moved.text, () if job.options.tokenized else _joints(exact, sentence.text, moved.text, job)
    )
    moved = moved.moved(rewrite.text, lambda span: span, rewrite.forward)
    exact = [Link(source, rewrite.forward(target)) for source, target in exact]
    links = [link for link in moved.links if not any(link.target.overlaps(one.target) for one in exact)]
    steps = (Step("term", *link, link.source.of(sentence.text)) for link in exact if job.options.evidence)
    return replace(
        moved,
        links=tuple(sorted([*links, *exact], key=lambda link: link.target)),
        steps=(*moved.steps, *steps),
    )


def _spelling(term: Constraint, source: str, text: str, place: Span, job: Job) -> str:
    required, before = required_form(term, source, place.of(text), job.target), text[: place.start]
    is_first = not job.options.tokenized and not source[0].islower() and not any(map(str.isalnum, before))
    # iPhone and a term that is not translated keep their small letters.
    if is_first and required.split()[0].islower() and required != term.span.of(source):
        return required[0].upper() + required[1:]
    return required


def _joints(terms: Sequence[Link], source: str, text: str, job: Job) -> set[Edit]:
    """Spaces around each term as its script has them, and the word before it in the right form."""
    edits = set()
    for term in terms:
        for source_edge, edge in zip(term.source, term.target, strict=True):
            if INSIDE_WORD.match(text, edge) and not INSIDE_WORD.match(source, source_edge):
                edits.add(Edit(Span(edge, edge), " "))
        gaps = (_GAP_IN_CHINESE.match(text, at) for at in (max(term.target.start - 1, 0), term.target.end))
        edits.update(Edit(Span(*gap.span()), "") for gap in gaps if gap)
        before = edits_before(text, term.target.start, term.target.of(text), job.target)
        edits.update(edit for edit in before if not any(edit.span.overlaps(one.target) for one in terms))
    return edits
