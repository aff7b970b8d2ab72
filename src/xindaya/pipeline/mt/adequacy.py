"""Keep a language model's retry from replacing a faulty translation with a fluent invention.

A retry wins by having fewer warnings, and an invention of the right length has none. So it must also share as
much with its source, by the aligner's sure links, as the candidate that it would replace.
"""

from collections.abc import Sequence

from xindaya.core.types import Segment, Translation
from xindaya.pipeline.job import Job
from xindaya.text.words import LETTER, width

_MENDED_AT_A_PRICE = ("omission", "number")
"""The faults that leave a translation worth having. With any other, the retry's own warnings decide."""
_TOLERANCE = 0.9


def adequate_candidates(sentence: Segment, candidates: Sequence[Translation], job: Job) -> list[Translation]:
    """Return the first candidate, and those of the others that are not much less adequate."""
    first, *others = candidates
    kinds = {fault.kind for fault in first.warnings}
    is_judged = job.engine.info.reads_context and job.aligner.knows_meanings
    if not (is_judged and others and kinds and kinds.issubset(_MENDED_AT_A_PRICE)):
        return list(candidates)
    least = _TOLERANCE * _linked_share(sentence.text, first.text, job)
    return [first, *(one for one in others if _linked_share(sentence.text, one.text, job) >= least)]


def _linked_share(source: str, target: str, job: Job) -> float:
    """Return the share of both texts that lies in sure links. A word that was only copied does not count."""
    links = [
        link
        for link in job.aligner.align(source, target).sure
        if LETTER.search(word := link.source.of(source)) and word != link.target.of(target)
    ]
    linked = sum(width(span.of(source)) for span in {link.source for link in links})
    linked += sum(width(span.of(target)) for span in {link.target for link in links})
    return linked / max(1, width(source) + width(target))
