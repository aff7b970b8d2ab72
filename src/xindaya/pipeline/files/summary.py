"""What the translation of files did, counted and told as it goes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xindaya.core.progress import log
from xindaya.core.types import Fault, Match, Translation
from xindaya.text.sentences import split_sentences

MOST_FINDINGS = 10_000


class Finding(NamedTuple):
    """A warning, and where it is: `slide 3, notes`. In a folder, the place starts with the file."""

    place: str
    fault: Fault


@dataclass(frozen=True)
class Summary:
    """What `translate_file` or `translate_folder` did."""

    segments: int
    warnings: Mapping[str, int]
    """How many of each kind."""
    findings: tuple[Finding, ...] = field(default=(), kw_only=True)
    from_memory: int = field(default=0, kw_only=True)
    """The segments that are past translations, wholly or in part."""
    close_matches: int = field(default=0, kw_only=True)
    """The segments for which the memory has a like text."""
    already_translated: int = field(default=0, kw_only=True)
    """The entries of catalogues that kept their translations. They are not among the segments."""
    files: int = field(default=1, kw_only=True)
    copied: int = field(default=0, kw_only=True)
    failures: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """Each file of a folder that was not translated, with the reason."""
    untranslated: tuple[str, ...] = field(default=(), kw_only=True)
    """The files of a folder that were copied as they are. `copied` is their number."""
    kept: tuple[str, ...] = field(default=(), kw_only=True)
    """The files of the output folder that hold a person's work, and so were not replaced."""


def closest_match(translation: Translation) -> Match | None:
    """The best that the memory offers beside what was used."""
    offered = (match for other in translation.alternatives for match in other.matches)
    others = (match for match in offered if match not in translation.matches)
    return max(others, key=lambda match: match.percent, default=None)


class Tally:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._warnings = Counter[str]()
        self._findings: list[Finding] = []

    def add(self, place: str, text: str, translation: Translation, source: str | None) -> None:
        self.counts["segments"] += 1
        self.counts["from_memory"] += bool(translation.matches)
        self.counts["close_matches"] += closest_match(translation) is not None
        sentences = split_sentences(text, source or "en") if translation.warnings else []
        for fault in translation.warnings:
            at = bisect_right(sentences, fault.source.start, key=lambda sentence: sentence.end)
            self.warn(place, fault, sentences[min(at, len(sentences) - 1)].of(text) if sentences else "")

    def warn(self, place: str, fault: Fault, sentence: str = "") -> None:
        """Count and log a warning. The log record has the `finding` and its source `sentence`."""
        self._warnings[fault.kind] += 1
        finding = Finding(place, fault)
        if len(self._findings) < MOST_FINDINGS:
            self._findings.append(finding)
        extra = {"finding": finding, "sentence": sentence}
        log.warning("Warning, %s (%s): %s", place, fault.kind, fault.message, extra=extra)

    def summary(self) -> Summary:
        counts: dict[str, Any] = {"segments": 0, "files": 0, **self.counts}
        return Summary(warnings=dict(self._warnings), findings=tuple(self._findings), **counts)
