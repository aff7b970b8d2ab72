"""Translate a document in passages, so that a model both reads its own earlier sentences and gets batches.

A sentence must wait for the translation of the one before it. So the sentences are cut into passages, and
each round translates the next sentence of every passage:

    passage 1:  a1 a2 a3 ...        round 1: a1 b1 c1
    passage 2:  b1 b2 b3 ...        round 2: a2 b2 c2, which read the translations of round 1
    passage 3:  c1 c2 c3 ...

The first sentence of a passage reads the sentences before it without their translations.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from xindaya.core.types import Segment, Translation
from xindaya.core.units import Window
from xindaya.pipeline.context import with_translations
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.batching import Progress
from xindaya.pipeline.mt.translate import translate_sentences

_SHORTEST_PASSAGE = 8
# Several for each of a model's slots, so that those stay busy although sentences differ in length.
_PASSAGES_AT_ONCE = 16


def divide_window(window: Window, job: Job) -> Iterator[Window]:
    """Cut a window smaller for an engine that reads context, which would take an hour over a whole one."""
    count, step = len(window.units), _SHORTEST_PASSAGE * _passages_at_once(job)
    if not job.engine.info.reads_context or count <= step:
        yield window
        return
    # The parts are equal, since a short last one would have too few passages to fill a batch.
    parts = -(-count // step)
    for start, end in pairwise(count * part // parts for part in range(parts + 1)):
        yield Window(window.units[start:end], window.size * end // count - window.size * start // count)


def translate_in_passages(sentences: Sequence[Segment], job: Job, report: Progress) -> list[Translation]:
    """Translate sentences that are in their document's order, giving each the translations before it."""
    if not job.engine.info.reads_context:
        return translate_sentences(sentences, job, report)
    passages = list(_passages(sentences, _passages_at_once(job)))
    # Each passage has its own, since the same text may mean something else in another.
    known: list[dict[str, Translation]] = [{} for _ in passages]
    results: dict[int, Translation] = {}
    for column in zip_longest(*passages):
        due = [(index, own) for index, own in zip(column, known, strict=True) if index is not None]
        batch = [with_translations(sentences[index], own) for index, own in due]
        translations = translate_sentences(batch, job, _part_of(report, len(batch) / len(sentences)))
        for (index, own), translation in zip(due, translations, strict=True):
            results[index] = own[sentences[index].text] = translation
    return [results[index] for index in range(len(sentences))]


def _passages(sentences: Sequence[Segment], at_once: int) -> Iterator[range]:
    """Yield each passage's indexes. A run of sentences that depend on each other is cut into equal parts."""
    length = max(_SHORTEST_PASSAGE, len(sentences) // at_once)
    starts = [at for at in range(len(sentences)) if not at or not _reads(sentences[at], sentences[at - 1])]
    for start, end in pairwise([*starts, len(sentences)]):
        parts = max(1, (end - start) // length)
        edges = (start + (end - start) * part // parts for part in range(parts + 1))
        yield from (range(*pair) for pair in pairwise(edges))


def _reads(sentence: Segment, earlier: Segment) -> bool:
    """Return whether a sentence has an earlier one in its context, or may have those that this one has."""
    before = sentence.context.before if sentence.context else ()
    # A sentence with no words is in nobody's context, and must not end a passage.
    return earlier.text in before or bool(before and earlier.context and earlier.context.before == before)


def _passages_at_once(job: Job) -> int:
    return max(_PASSAGES_AT_ONCE, job.engine.info.concurrency)


def _part_of(report: Progress, weight: float) -> Progress:
    return (lambda share: report(weight * share)) if report else None
