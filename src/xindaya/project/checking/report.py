"""What a check of translations found."""

from dataclasses import asdict, dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Issue:
    """A QA issue: one thing that is wrong, or may be, in a translated file."""

    kind: str
    severity: Literal["error", "warning"]
    """An error breaks a program or a page. A warning is for a person to judge."""
    place: str
    """The file, the line or the paragraph, and the key, as people read them."""
    message: str
    file: str
    line: int | None = None
    key: str = ""
    source: str = ""
    target: str = ""
    """The translation. A plural's forms have a bar between them, as the source's have."""

    def to_dict(self) -> dict[str, Any]:
        """Return the issue as JSON data."""
        return asdict(self)


@dataclass(frozen=True)
class CheckReport:
    """The issues of some translated files, file by file."""

    issues: tuple[Issue, ...]
    files: int
    """How many translations were checked. A file of several languages counts once for each."""
    units: int
    """How many translated messages, paragraphs and lines were checked."""

    @property
    def errors(self) -> tuple[Issue, ...]:
        """The issues that break a program or a page."""
        return tuple(issue for issue in self.issues if issue.severity == "error")

    @property
    def warnings(self) -> tuple[Issue, ...]:
        """The issues that are for a person to judge."""
        return tuple(issue for issue in self.issues if issue.severity == "warning")
