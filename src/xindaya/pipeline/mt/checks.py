"""MOVED to xindaya.qa.checks."""

from collections.abc import Iterator

from xindaya.core.types import Fault, Segment, Translation
from xindaya.pipeline.job import Job
from xindaya.qa.checks import Checker
from xindaya.qa.checks import new_faults as others_than  # MOVED
from xindaya.qa.draft import Draft

__all__ = ["others_than"]


def find_faults(source: str, draft: Draft, job: Job) -> Iterator[Fault]:  # MOVED
    return Checker.for_engine(job.engine.info, job.source, job.target).draft_faults(source, draft)


def checked_again(sentence: Segment, translation: Translation, job: Job) -> Translation:  # MOVED
    return Checker.for_engine(job.engine.info, job.source, job.target).rechecked(sentence, translation)


def with_untranslated_words(sentence: Segment, translation: Translation, job: Job) -> Translation:  # MOVED
    checker = Checker.for_engine(job.engine.info, job.source, job.target)
    return checker.with_untranslated_words(sentence, translation)
