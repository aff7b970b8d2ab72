"""Jobs: the engine, languages, options, glossary and memory that every stage of a translation reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Literal, Protocol, TypedDict, runtime_checkable

from xindaya.align.pairs.aligner import PairAligner
from xindaya.core.engine import NO_STYLE, Engine, Options
from xindaya.core.errors import UsageError
from xindaya.core.pairs import require_pair
from xindaya.core.version import VERSION
from xindaya.qa.checks import Checker
from xindaya.resources.glossary import Glossary
from xindaya.resources.memory import Memory
from xindaya.resources.opening import PastTranslations, Terms, open_glossary, open_memory, paths_in


class TranslateOptions(TypedDict, total=False):
    """The keyword arguments of the Translator's methods."""

    beam: int | None
    n_best: int
    tokenized: bool
    raw: bool
    evidence: bool | Literal["full"]
    seed: int
    style: str | None
    glossary: Terms | None
    memory: PastTranslations | None


@runtime_checkable
class EngineFinder(Protocol):
    """Takes the place of an engine that cannot be chosen until the text shows its language."""

    def likely_sources(self) -> Sequence[str]:
        """Return the languages that detection should favour, since there is an engine for them."""

    def engine_for(self, source: str) -> Engine:
        """Return the engine that translates from a language."""


def takes_style(engine: Engine | EngineFinder) -> bool:
    """Return whether the engine can be told in words how to write."""
    return not isinstance(engine, EngineFinder) and engine.info.reads_context


@dataclass(frozen=True)
class Job:
    """All that is needed to translate from one language into another."""

    engine: Engine
    source: str
    """The language as the user has it. `options` has the engine's, which may be the other Chinese script."""
    target: str
    options: Options
    glossary: Glossary | None = None
    memory: Memory | None = None
    keeps_links: bool = True
    """Whether the caller can read the links. If not, a memory match is aligned only for its inline tags."""

    @cached_property
    def aligner(self) -> PairAligner:
        """The aligner for the translations that come without links."""
        return PairAligner(self.source, self.target, self.engine.info.token_vectors)

    @cached_property
    def checker(self) -> Checker:
        """The QA checks for this language pair and engine."""
        return Checker.for_engine(self.engine.info, self.aligner)

    @cached_property
    def resources_digest(self) -> str:
        """A hash of all that the glossary and the memory hold, and of whether matches get links."""
        digest = blake2b(repr(list((self.glossary or {}).items())).encode(), digest_size=16)
        return digest.hexdigest() + (f"{self.memory.digest()} {self.keeps_links}" if self.memory else "")

    @property
    def signature(self) -> str:
        """Every setting that a sentence's machine translation depends on, as one string.

        The glossary and the memory are not among them. They reach the engine only as a sentence's constraints
        and context, so a change to one term leaves the translations of all other sentences valid.
        """
        info, options = self.engine.info, vars(self.options) | {"avoid": sorted(self.options.avoid)}
        if not self.options.first_rank:
            # Only a retry has one, and the stores of earlier runs do not name it.
            del options["first_rank"]
        return repr((VERSION, info.name, info.version, self.source, self.target, options))


class Jobs(dict[str, Job]):
    """The jobs of one call to a Translator, by source language. Each is made when it is first needed."""

    def __init__(
        self,
        engine: Engine | EngineFinder,
        source: str | None,
        target: str,
        options: TranslateOptions,
        *,
        keeps_links: bool = True,
    ) -> None:
        if unknown := options.keys() - TranslateOptions.__annotations__.keys():
            known = ", ".join(TranslateOptions.__annotations__)
            raise UsageError(f"Unknown option {min(unknown)!r}. The options are {known}.")
        self._engine, self.source, self.target, self.options = engine, source, target, options
        self._keeps_links = keeps_links
        if self._engine_options("", "").style and not (
            isinstance(engine, EngineFinder) or takes_style(engine)
        ):
            raise UsageError(NO_STYLE)
        if source:
            # A fault in a glossary or a memory then shows before any file is read.
            self.__missing__(source)

    def __missing__(self, source: str) -> Job:
        engine = self._engine.engine_for(source) if isinstance(self._engine, EngineFinder) else self._engine
        options = self._engine_options(*require_pair(engine.info, source, self.target))
        if options.style and not takes_style(engine):
            raise UsageError(NO_STYLE)
        glossary = open_glossary(self.options.get("glossary"), source, self.target)
        memory = open_memory(self.options.get("memory"), source, self.target)
        return self.setdefault(
            source, Job(engine, source, self.target, options, glossary, memory, self._keeps_links)
        )

    @property
    def likely_sources(self) -> Sequence[str]:
        """The languages that there is an engine for."""
        engine = self._engine
        return engine.likely_sources() if isinstance(engine, EngineFinder) else engine.info.sources

    @property
    def resource_files(self) -> list[Path]:
        """The glossaries and memories that were named, which no output may replace."""
        return paths_in(self.options.get("glossary"), self.options.get("memory"))

    def _engine_options(self, source: str, target: str) -> Options:
        own = {name: value for name, value in self.options.items() if name not in ("glossary", "memory")}
        return Options(source=source, target=target, **own)  # type: ignore[arg-type]
