"""Add links to a translation that came without them: a language model's, or a match from the memory."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from xindaya.core.types import Fault, Link, Segment, Span, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.split import constraint_spans
from xindaya.text.edits import overlapping


def lacks_links(sentence: Segment, translation: Translation, job: Job) -> bool:
    """Return whether the engine linked none of a sentence's words, or only those that it had to."""
    if not job.engine.info.aligns:
        return True
    constrained = constraint_spans(sentence)
    return all(overlapping(constrained, link.source) for link in translation.links)


def with_sure_links(source: str, translation: Translation, job: Job) -> Translation:
    """Add only the aligner's sure links, for a step that edits the text by them."""
    return _with(translation, job.aligner.align(source, translation.text).sure)


def with_links(sentence: Segment, translation: Translation, job: Job) -> Translation:
    """Add the aligner's links, and a warning for each marked span whose link is a guess.

    The links that the translation has, of its constraints and of the model's own tags, win.
    """
    found = job.aligner.align(sentence.text, translation.text)
    marked = sentence.context.marked if sentence.context else ()
    faults = guessed_markup(sentence.text, marked, [*translation.links, *found.sure])
    # A constraint has just its own link, which is how later steps know the text that must stay as it is.
    constrained = constraint_spans(sentence)
    own = {link.source for link in translation.links if overlapping(constrained, link.source)}
    linked = _with(translation, [link for link in found.links if not any(map(link.source.overlaps, own))])
    return replace(linked, warnings=(*linked.warnings, *faults)) if faults else linked


def guessed_markup(source: str, marked: Iterable[Span], sure: Sequence[Link]) -> list[Fault]:
    """Return a warning for each marked span of a source that has no sure link."""
    covered = {at for link in sure for at in range(*link.source)}
    return [guess_fault(source, span) for span in marked if covered.isdisjoint(range(*span))]


def guess_fault(source: str, span: Span) -> Fault:
    """Return the warning that the place of the tag around `span` is a guess."""
    return Fault("markup", f"The markup of {span.of(source)[:60]!r} was placed by a guess.", span)


def _with(translation: Translation, found: Sequence[Link]) -> Translation:
    """Add those of the aligner's links that touch neither side of a link from elsewhere."""
    fixed = set(translation.links).difference(found)
    free = (
        link
        for link in found
        if not any(link.source.overlaps(one.source) or link.target.overlaps(one.target) for one in fixed)
    )
    links = {*translation.links, *free}
    return replace(translation, links=tuple(sorted(links, key=lambda link: link[::-1])))
