"""One call of a Translator: its options, and an engine, a glossary and a memory for each language met."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypedDict, runtime_checkable

from xindaya.core.engine import NO_STYLE, Engine, EngineInfo, Options
from xindaya.core.errors import InputError, ModelError, UsageError
from xindaya.core.languages import base, describe, script
from xindaya.core.pairs import require_pair
from xindaya.core.progress import log, track
from xindaya.core.types import Segment, Translation
from xindaya.pipeline.context import Reading
from xindaya.pipeline.dispatch import Dispatcher, Pending
from xindaya.pipeline.job import Job
from xindaya.pipeline.stream import Stream
from xindaya.resources.opening import PastTranslations, Terms, open_glossary, open_memory, paths_in
from xindaya.text.detection import detect_source, sample_of
from xindaya.text.mismatch import find_mismatch

_BLOCK_CHARACTERS = 1 << 16
_TEXTS_FOR_A_WORKER = 8
_BLOCKS_SAMPLED = 16
_FEWEST_LIVE_LINES = 10
"""Fewer may be only a foreign title, with the rest still to come."""
_TEXT = "The text"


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
    """Stands in for an engine that cannot be chosen until the text shows its language."""

    def likely_sources(self) -> Sequence[str]: ...
    def engine_for(self, source: str) -> Engine: ...


def takes_style(engine: Engine | EngineFinder) -> bool:
    return not isinstance(engine, EngineFinder) and engine.info.reads_context


class SameLanguageError(ModelError):
    """The text is in the target language already."""


class Block(NamedTuple):
    segments: list[Segment]
    size: int
    """Its share of the work, for the progress bar."""


class Begun(NamedTuple):
    block: Block
    pending: Pending | None
    """None while no text has shown which language it is in."""
    source: str | None


class Translated(NamedTuple):
    segments: list[Segment]
    translations: list[Translation]
    source: str | None


class Run:
    def __init__(
        self,
        engine: Engine | EngineFinder,
        source: str | None,
        target: str,
        options: TranslateOptions,
        dispatcher: Dispatcher,
    ) -> None:
        if unknown := options.keys() - TranslateOptions.__annotations__.keys():
            known = ", ".join(TranslateOptions.__annotations__)
            raise UsageError(f"Unknown option {min(unknown)!r}. The options are {known}.")
        self._engine, self.source, self.target, self.options = engine, source, target, options
        self.dispatcher = dispatcher
        self._streams: dict[str, Stream] = {}
        if self._engine_options("", "").style and not takes_style(engine):
            raise UsageError(NO_STYLE)
        if source:
            # A fault in a glossary or a memory then shows before any file is read.
            self._stream(source)

    @property
    def resource_files(self) -> list[Path]:
        """The glossaries and memories that were named, which no output may replace."""
        return paths_in(self.options.get("glossary"), self.options.get("memory"))

    def begin(self, blocks: Iterable[Block], source: str | None = None, name: str = _TEXT) -> Iterator[Begun]:
        """Start on each block as it is taken. With no language, the first block that has words decides."""
        source, reading = self.source or source, Reading()
        for block in blocks:
            source = source or self._detect(_texts([block]), name)
            stream = self._stream(source) if source else None
            for part in _portions(block, stream.job.engine.info) if stream else [block]:
                yield Begun(part, stream.begin(part.segments, reading) if stream else None, source)

    def begin_file(
        self, name: str, blocks: Iterable[Block], named: str | None = None, *, is_live: bool = False
    ) -> Iterator[Begun]:
        """Read ahead in a file to detect or check its language, and then begin it.

        `named` is the language that the file says it is in. A live pipe may wait for its first answer.
        """
        blocks = iter(blocks)
        ahead = list(islice(blocks, 1 if is_live else _BLOCKS_SAMPLED))
        source = self.source or named
        if not source:
            source = self._detect(_texts(ahead), name)
        elif not self.options.get("raw"):
            is_whole = not is_live or len(_texts(ahead)) >= _FEWEST_LIVE_LINES
            self._check_source(_texts(ahead), name, source, may_refuse=is_whole and bool(self.source))
        blocks = chain(iter(ahead), blocks)
        del ahead
        yield from self.begin(blocks, source, name)

    def job(self, segments: Sequence[Segment]) -> Job | None:
        """None while no text has shown which language it is in."""
        source = self.source or self._detect([segment.text for segment in segments], _TEXT)
        return self._stream(source).job if source else None

    def _stream(self, source: str) -> Stream:
        if source not in self._streams:
            engine = (
                self._engine.engine_for(source) if isinstance(self._engine, EngineFinder) else self._engine
            )
            options = self._engine_options(*require_pair(engine.info, source, self.target))
            glossary = open_glossary(self.options.get("glossary"), source, self.target)
            memory = open_memory(self.options.get("memory"), source, self.target)
            job = Job(engine, source, self.target, options, glossary, memory)
            self._streams[source] = Stream(job, self.dispatcher.starter(job))
        return self._streams[source]

    def _engine_options(self, source: str, target: str) -> Options:
        own = self.options.copy()
        own.pop("glossary", None)
        own.pop("memory", None)
        return Options(source=source, target=target, **own)  # type: ignore[misc]

    def _detect(self, texts: Sequence[str], name: str) -> str | None:
        likely = (
            self._engine.likely_sources()
            if isinstance(self._engine, EngineFinder)
            else self._engine.info.sources
        )
        sources = [tag for tag in likely if base(tag) != base(self.target)]
        source = detect_source(texts, sources, [self.target])
        if source and self._is_target(source):
            raise SameLanguageError(
                f"{name} looks like {describe(source)} already. If it is not, name its language."
            )
        if source is not None and source not in self._streams:
            log.info("The text looks like %s. If it is not, give --from.", describe(source))
        return source

    def _check_source(self, texts: Sequence[str], name: str, source: str, *, may_refuse: bool) -> None:
        if not (mismatch := find_mismatch(sample_of(texts), source)):
            return
        found, given = describe(mismatch.language), describe(source)
        if not (mismatch.is_certain and may_refuse):
            log.warning("%s looks more like %s than %s. Check the source language.", name, found, given)
        elif self._is_target(mismatch.language):
            raise SameLanguageError(
                f"{name} is in {found} already, not {given}. To translate it, swap the two languages."
            )
        else:
            raise InputError(f"{name} is in {found}, not {given}. Correct the source language.")

    def _is_target(self, language: str) -> bool:
        return (base(language), script(language)) == (base(self.target), script(self.target))


def _texts(blocks: Iterable[Block]) -> list[str]:
    return [segment.text for block in blocks for segment in block.segments]


def finished(blocks: Iterable[Begun], total: int | None, unit: str) -> Iterator[Translated]:
    with track("Translating", total, unit) as advance:
        for (segments, size), pending, source in blocks:
            progress = _BlockProgress(advance, size)
            if pending:
                translations = pending(progress.report)
            else:
                translations = [Translation(segment.text, marks=segment.marks) for segment in segments]
            yield Translated(segments, translations, source)
            progress.report(1)


def in_blocks(texts: Iterable[str | Segment]) -> Iterator[Block]:
    """Each counts as many as it has texts."""
    block: list[Segment] = []
    characters = 0
    for text in texts:
        block.append(text if isinstance(text, Segment) else Segment(text))
        characters += len(block[-1].text) + 1
        if characters >= _BLOCK_CHARACTERS:
            yield Block(block, len(block))
            block, characters = [], 0
    if block:
        yield Block(block, len(block))


def _portions(block: Block, info: EngineInfo) -> Iterator[Block]:
    """An engine that reads context may need minutes for a block, so its results are given out sooner."""
    count, step = len(block.segments), _TEXTS_FOR_A_WORKER * info.concurrency
    if not info.reads_context or count <= step:
        yield block
        return
    for start in range(0, count, step):
        size = block.size * min(start + step, count) // count - block.size * start // count
        yield Block(block.segments[start : start + step], size)


class _BlockProgress:
    """Turns shares of a block into whole units, which add up to its size."""

    def __init__(self, advance: Callable[[float], object], size: int) -> None:
        self._advance, self._size = advance, size
        self._share, self._reported = 0.0, 0

    def report(self, share: float) -> None:
        self._share = min(1.0, self._share + share)
        done = int(self._share * self._size)
        self._advance(done - self._reported)
        self._reported = done
