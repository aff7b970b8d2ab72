"""MOVED to xindaya.qa.checks."""

from xindaya.core.types import Segment, Translation
from xindaya.pipeline.job import Job
from xindaya.qa.checks import Checker
from xindaya.qa.checks import new_faults as others_than  # MOVED

__all__ = ["others_than"]


def checked_again(sentence: Segment, translation: Translation, job: Job) -> Translation:  # MOVED
    return Checker.for_engine(job.engine.info, job.source, job.target).rechecked(sentence, translation)


def with_untranslated_words(sentence: Segment, translation: Translation, job: Job) -> Translation:  # MOVED
    checker = Checker.for_engine(job.engine.info, job.source, job.target)
    return checker.with_untranslated_words(sentence, translation)
