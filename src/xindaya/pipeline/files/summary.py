"""Count what the translation of files did, and log each warning as it comes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import regex

from xindaya.core.progress import log
from xindaya.core.types import Fault, Match, Translation
from xindaya.core.units import CONFIRMED, State, Target, TranslatedUnit
from xindaya.pipeline.targets import offered_matches
from xindaya.text.excerpts import excerpt
from xindaya.text.sentences import split_sentences
from xindaya.text.words import WORD

MOST_FINDINGS = 10_000
_LONGEST_QUOTED = 300
_INNER_STOP = regex.compile(r"\p{Sentence_Terminal}.|\n")
_ORIGINS = ("memory", "reused", "fuzzy", "new")
_ASCII_SEPARATORS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))


class Finding(NamedTuple):
    """A warning, and where it is: `slide 3, notes`. In a folder, the place starts with the file."""

    place: str
    fault: Fault


@dataclass(frozen=True)
class Summary:
    """The counts and the warnings of one call to `translate_file` or `translate_folder`."""

    segments: int
    warnings: Mapping[str, int]
    """The number of warnings of each kind."""
    findings: tuple[Finding, ...] = field(default=(), kw_only=True)
    finding_sentences: tuple[str, ...] = field(default=(), kw_only=True)
    """The source sentence of each finding, cut to 300 characters."""
    sentences: Mapping[str, int] = field(default_factory=dict, kw_only=True)
    """The translated sentences, by origin: `memory`, `reused` (machine output), `fuzzy` and `new`."""
    words: Mapping[str, int] = field(default_factory=dict, kw_only=True)
    """The source words of those sentences, by origin. Each Han character is a word."""
    from_memory: int = field(default=0, kw_only=True)
    """The segments that are past translations, wholly or in part."""
    close_matches: int = field(default=0, kw_only=True)
    """The segments for which the memory has a fuzzy match."""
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
    """Return the best match that the memory offers for a unit beside what was used."""
    return max(offered_matches(translation), key=lambda match: match.percent, default=None)


class SummaryBuilder:
    """Counts the units of one call, and logs their warnings, as they finish."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._warnings = Counter[str]()
        self._findings: list[Finding] = []
        self._finding_sentences: list[str] = []
        self._sentences, self._words = dict.fromkeys(_ORIGINS, 0), dict.fromkeys(_ORIGINS, 0)

    def add(self, place: str, result: TranslatedUnit) -> None:
        """Count a unit and its sentences, and give its warnings."""
        unit, translation, targets, language = result
        self.counts["segments"] += 1
        if translation.matches or translation.alternatives:
            self.counts["from_memory"] += bool(translation.matches)
            self.counts["close_matches"] += closest_match(translation) is not None
        for target in targets:
            if target.state != State.NEW:
                origin, text = _origin_of(target), target.source.of(unit.source.text)
                self._sentences[origin] += _count_sentences(target, text, language or "")
                self._words[origin] += _count_words(text)
        for fault in translation.warnings:
            self.warn(
                place, fault, targets[result.target_at(fault)].source.of(unit.source.text) if targets else ""
            )

    def warn(self, place: str, fault: Fault, sentence: str = "") -> None:
        """Count and log a warning. The log record has it as `finding`."""
        self._warnings[fault.kind] += 1
        finding = Finding(place, fault)
        if len(self._findings) < MOST_FINDINGS:
            self._findings.append(finding)
            self._finding_sentences.append(excerpt(sentence, _LONGEST_QUOTED))
        log.warning("Warning, %s (%s): %s", place, fault.kind, fault.message, extra={"finding": finding})

    def summary(self) -> Summary:
        """Return the counts so far."""
        counts: dict[str, Any] = {"segments": 0, "files": 0, **self.counts}
        return Summary(
            warnings=dict(self._warnings),
            findings=tuple(self._findings),
            finding_sentences=tuple(self._finding_sentences),
            sentences=dict(self._sentences),
            words=dict(self._words),
            **counts,
        )


def _origin_of(target: Target) -> str:
    if target.origin.kind == "memory":
        return "memory" if target.state in CONFIRMED else "reused"
    return "fuzzy" if target.fuzzy_match else "new"


def _count_sentences(target: Target, text: str, language: str) -> int:
    """Count the sentences of a target: one, unless it is a pair of the memory that holds a paragraph."""
    is_pair = target.origin.kind == "memory" and target.state != State.MACHINE
    return len(split_sentences(text, language)) if is_pair and _INNER_STOP.search(text) else 1


def _count_words(text: str) -> int:
    """Count runs of letters and digits, and each Han character. ASCII takes a path many times as fast."""
    return len(text.encode().translate(_ASCII_SEPARATORS).split() if text.isascii() else WORD.findall(text))
