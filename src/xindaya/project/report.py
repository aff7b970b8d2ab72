"""What a run of `sync` did, for each language."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from xindaya.core.progress import log
from xindaya.project.own_files import LOCK_FILE
from xindaya.project.update import Change, ReviewItem


@dataclass
class SyncReport:
    """The counts and findings of one language. A unit is a catalogue's entry, or a document's sentence."""

    language: str
    new: int = 0
    changed: int = 0
    """The units whose source has changed."""
    kept: int = 0
    """The units that have the translation that they had, even if they were moved or renamed."""
    removed: int = 0
    review: list[ReviewItem] = field(default_factory=list)
    """All that needs review, from this run or an earlier one."""
    written: list[str] = field(default_factory=list)
    """The files that were written, or that a dry run would write."""
    warnings: list[Mapping[str, str]] = field(default_factory=list)
    """The `kind`, `place` and `message` of each warning about a new translation."""
    failures: dict[str, str] = field(default_factory=dict)
    """Each target that was left as it was, with the reason."""

    @property
    def to_review(self) -> int:
        """How many units need review."""
        return len(self.review)


class ReportBuilder:
    """Fills a language's report, and logs its warnings as they come."""

    def __init__(self, language: str) -> None:
        self.report = SyncReport(language)

    def add(self, counts: Mapping[Change, int], review: Iterable[ReviewItem]) -> None:
        """Count a file's units."""
        for name, count in counts.items():
            setattr(self.report, name, getattr(self.report, name) + count)
        if items := list(review):
            # A file that had nothing to do is counted sooner than one that waits to be written.
            at = bisect_right(self.report.review, items[0].file, key=lambda item: item.file)
            self.report.review[at:at] = items

    def add_written(self, paths: Iterable[str]) -> None:
        """List files that were written."""
        self.report.written += [
            path for path in paths if path != LOCK_FILE or path not in self.report.written
        ]

    def add_warning(self, kind: str, place: str, message: str) -> None:
        """List and log a warning."""
        self.report.warnings.append({"kind": kind, "place": place, "message": message})
        log.warning("Warning, %s (%s): %s", place, kind, message)

    def add_failure(self, target: str, error: Exception) -> None:
        """List and log a target that is left as it is. A reason that several share is logged once."""
        reason = f"{error.strerror}. Check the permissions." if isinstance(error, OSError) else str(error)
        if reason == next(reversed(self.report.failures.values()), None):
            log.error("Left as it is, %s: for the same reason.", target)
        else:
            log.error("Left as it is, %s", reason if reason.startswith(target) else f"{target}: {reason}")
        self.report.failures[target] = reason
