"""What a model folder stores for the CTranslate2 engine, and what the machine decides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from xindaya.core.errors import UsageError
from xindaya.core.threads import check_threads, core_count

KIND = "ctranslate2"
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["int8", "float32"]
_MOST_DEFAULT_THREADS = 8


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """How a family is told the languages. Each table is keyed by language, and may be empty."""

    source_tags: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Tokens that name the source language, before the text."""
    source_tag_last: bool = False
    """NLLB's legacy order: the source tag follows the end token."""
    target_requests: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Tokens that ask for the target language, between the source tag and the text."""
    target_tags: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Tokens that the output is forced to start with."""

    def around(self, source: str, target: str, end: Sequence[str]) -> tuple[list[str], list[str]]:
        """The tokens before and after the text."""
        tag, request = self.source_tags.get(source, ()), self.target_requests.get(target, ())
        if self.source_tag_last:
            return [*request], [*end, *tag]
        return [*tag, *request], [*end]


@dataclass(frozen=True, kw_only=True)
class Settings:
    family: str
    precision: Precision
    source_subwords: str
    target_subwords: str
    prompt: Prompt
    max_tokens: int = 512
    beam: int = 4
    link_layer: int = -1
    """The decoder layer whose attention `model.bin` is set to return."""
    link_delay: int = 1
    """1 reads a token's attention at the step after the one that writes it, when it is the input."""


@dataclass(frozen=True, kw_only=True)
class Hardware:
    device: Device = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.device not in get_args(Device):
            raise UsageError(f"The device must be auto, cpu or cuda, not {self.device!r}.")
        check_threads(self.threads)

    @property
    def workers(self) -> int:
        # Each worker holds a batch in memory, so a large machine is not filled unasked.
        return self.threads or min(core_count(), _MOST_DEFAULT_THREADS)
