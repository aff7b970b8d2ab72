"""Forced decoding: have the engine score and align translations that the caller gives."""

from collections.abc import Sequence

from xindaya.core.types import Segment, Translation
from xindaya.pipeline.job import Job
from xindaya.text.chinese import script_edits
from xindaya.text.edits import Rewrite


def score_pairs(pairs: Sequence[tuple[str, str]], job: Job) -> list[Translation]:
    """Score each (source, target) pair. The engine sees its own Chinese script, and spans are mapped back."""
    sources = [Rewrite(text, script_edits(text, job.source, job.options.source)) for text, _ in pairs]
    targets = [Rewrite(text, script_edits(text, job.target, job.options.target)) for _, text in pairs]
    segments = [Segment(one.text) for one in sources]
    scored = job.engine.score(segments, [one.text for one in targets], job.options)
    return [
        result.moved(text, source.backward, target.backward)
        for result, (_, text), source, target in zip(scored, pairs, sources, targets, strict=True)
    ]
