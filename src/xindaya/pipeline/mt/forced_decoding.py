"""What a model makes of given translations."""

from collections.abc import Sequence

from xindaya.core.types import Segment, Translation
from xindaya.pipeline.job import Job
from xindaya.text.chinese import script_edits
from xindaya.text.edits import Rewrite


def score_pairs(pairs: Sequence[tuple[str, str]], job: Job) -> list[Translation]:
    """Each sentence with its translation, shown to the engine in its own scripts."""
    sources = [Rewrite(text, script_edits(text, job.source, job.options.source)) for text, _ in pairs]
    targets = [Rewrite(text, script_edits(text, job.target, job.options.target)) for _, text in pairs]
    scored = job.engine.score(
        [Segment(one.text) for one in sources], [one.text for one in targets], job.options
    )
    return [
        result.moved(text, source.backward, target.backward)
        for result, (_, text), source, target in zip(scored, pairs, sources, targets, strict=True)
    ]
