"""Full evidence, which an explanation asks of an engine beyond the steps that `evidence=True` gives."""

from dataclasses import replace
from typing import Final

from xindaya.core.types import Span, Step, Translation

FULL: Final = "full"
"""A value for the option `evidence`. It may be slow, and like `True` it never changes a translation."""


def with_sentence_step(
    translation: Translation, source: str, family: str, read: tuple[Step, ...] = ()
) -> Translation:
    """Put a step for the whole sentence before a translation's steps, as full evidence has it.

    An explanation of a longer text finds each sentence's steps and attention maps by that step.
    """
    spans = Span(0, len(source)), Span(0, len(translation.text))
    scores = {"score": translation.score, "maps": len(translation.attention)}
    head = Step("sentence", *spans, family, scores, children=read)
    return replace(translation, steps=(head, *translation.steps))
