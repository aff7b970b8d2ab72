"""Detect or check the language of the input, and so give each window of text units its job."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from xindaya.core.errors import InputError, ModelError
from xindaya.core.languages import base, describe, script
from xindaya.core.progress import log
from xindaya.core.units import Window
from xindaya.formats.documents.filter import Filter
from xindaya.pipeline.job import Job, Jobs
from xindaya.pipeline.passages import divide_window
from xindaya.text.detection import detect_source, find_mismatch, sample_of

_WINDOWS_SAMPLED = 16
_FEWEST_LIVE_LINES = 10
"""Fewer lines of a pipe may be only a foreign title, with the rest still to come."""
_TEXT = "The text"


class SameLanguageError(ModelError):
    """The text is in the target language already."""


def with_jobs(
    windows: Iterable[Window], jobs: Jobs, source: str | None = None, name: str = _TEXT
) -> Iterator[tuple[Window, Job | None]]:
    """Pair each window with the job for its language.

    If no language is given, the first window that has words decides, and those before it get no job.
    """
    source = jobs.source or source
    for window in windows:
        if source := source or detect(_texts([window]), jobs, name):
            yield from ((part, jobs[source]) for part in divide_window(window, jobs[source]))
        else:
            yield window, None


def file_with_jobs(filter: Filter, name: str, jobs: Jobs) -> Iterator[tuple[Window, Job | None]]:
    """Pair each window of a file with its job, after reading ahead to detect or check the file's language."""
    windows = filter.extract()
    sample = list(islice(windows, 1 if filter.is_live else _WINDOWS_SAMPLED))
    source = jobs.source or filter.source
    if not source:
        source = detect(_texts(sample), jobs, name)
    elif not jobs.options.get("raw"):
        is_enough = not filter.is_live or len(_texts(sample)) >= _FEWEST_LIVE_LINES
        check_language(_texts(sample), name, source, jobs.target, may_refuse=is_enough and bool(jobs.source))
    windows = chain(iter(sample), windows)
    del sample
    yield from with_jobs(windows, jobs, source, name)


def detect(texts: Sequence[str], jobs: Jobs, name: str = _TEXT) -> str | None:
    """Return the language of some texts, or None if they have no words. The target language is refused."""
    likely = [tag for tag in jobs.likely_sources if base(tag) != base(jobs.target)]
    source = detect_source(texts, likely, [jobs.target])
    if source and _is_same(source, jobs.target):
        raise SameLanguageError(
            f"{name} looks like {describe(source)} already. If it is not, name its language."
        )
    if source is not None and source not in jobs:
        log.info("The text looks like %s. If it is not, give `source=`.", describe(source))
    return source


def check_language(texts: Sequence[str], name: str, source: str, target: str, *, may_refuse: bool) -> None:
    """Warn if some texts are not in the source language, or refuse them if that is certain."""
    if not (mismatch := find_mismatch(sample_of(texts), source)):
        return
    found, given = describe(mismatch.language), describe(source)
    if not (mismatch.is_certain and may_refuse):
        log.warning("%s looks more like %s than %s. Check the source language.", name, found, given)
    elif _is_same(mismatch.language, target):
        raise SameLanguageError(
            f"{name} is in {found} already, not {given}. To translate it, swap the two languages."
        )
    else:
        raise InputError(f"{name} is in {found}, not {given}. Correct the source language.")


def _is_same(one: str, other: str) -> bool:
    return (base(one), script(one)) == (base(other), script(other))


def _texts(windows: Iterable[Window]) -> list[str]:
    return [unit.source.text for window in windows for unit in window.units]
