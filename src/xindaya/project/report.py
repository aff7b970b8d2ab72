"""What a run of `sync` did, for each language."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xindaya.project.update import ReviewItem


@dataclass
class SyncReport:
    """The counts and the findings of one language. A unit is a catalogue's entry, or a document's sentence."""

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
