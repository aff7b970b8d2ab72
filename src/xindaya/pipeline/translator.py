"""The Translator: the one path from a user's text to any engine and back."""

import os
from collections.abc import Iterable, Iterator, Sized
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Unpack

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.core.languages import parse_language, tags_as_given
from xindaya.core.pairs import complete_pair
from xindaya.core.threads import check_threads
from xindaya.core.types import Segment, Translation
from xindaya.core.units import TextUnit, in_windows
from xindaya.formats import plain
from xindaya.pipeline.driver import Driver
from xindaya.pipeline.executors import Executor, open_executor
from xindaya.pipeline.files.file import FileSettings, translate_file
from xindaya.pipeline.files.folder import translate_folder
from xindaya.pipeline.files.summary import Summary
from xindaya.pipeline.job import EngineFinder, Jobs, TranslateOptions, takes_style
from xindaya.pipeline.mt.forced_decoding import score_pairs
from xindaya.pipeline.scheduler import Scheduler
from xindaya.pipeline.source_language import detect, with_jobs


class Translator:
    """Translates with one engine into one language. It is safe across threads."""

    def __init__(
        self,
        engine: Engine | EngineFinder,
        source: str | None = None,
        target: str | None = None,
        *,
        cluster: str | None = None,
        processes: int = 1,
    ) -> None:
        """Take an engine and its languages. `cluster` and `processes` are as `load` has them."""
        check_threads(processes)
        self._tags = tags_as_given(source, target)
        source, target = (parse_language(language) if language else None for language in (source, target))
        if not isinstance(engine, EngineFinder):
            source, target = complete_pair(engine.info, source, target)
        assert target
        self._engine, self._source, self._target = engine, source, target
        self._cluster, self._processes = cluster, processes

    @property
    def source(self) -> str | None:
        """The source language, or None if it is detected from each text or file."""
        return self._source

    @property
    def target(self) -> str:
        """The target language."""
        return self._target

    @property
    def name(self) -> str | None:
        """The model's name, or None if a model is chosen for each text or file."""
        return None if isinstance(self._engine, EngineFinder) else self._engine.info.name

    @property
    def takes_style(self) -> bool:
        """Whether the model can be told in words how to write."""
        return takes_style(self._engine)

    def translate(self, text: str | Segment, **options: Unpack[TranslateOptions]) -> Translation:
        """Translate a text of any number of sentences and lines."""
        if not isinstance(text, str | Segment):
            raise UsageError("translate takes one text. For several, use translate_many.")
        (translation,) = _translations([text], self._jobs(options), nullcontext(Executor()))
        return translation

    def translate_many(
        self, texts: Iterable[str | Segment], **options: Unpack[TranslateOptions]
    ) -> Iterator[Translation]:
        """Yield a Translation for each text, in order. The texts are read about 64K characters at a time."""
        if isinstance(texts, str):
            raise UsageError("translate_many takes several texts. For one, use translate.")
        return _translations(texts, self._jobs(options), open_executor(self._cluster, self._processes))

    def translate_file(
        self,
        input: plain.File,
        output: plain.File,
        *,
        format: str | None = None,
        encoding: str | None = None,
        json: bool = False,
        bilingual: bool = False,
        review: str | os.PathLike[str] | None = None,
        overwrite: bool = False,
        **options: Unpack[TranslateOptions],
    ) -> Summary:
        """Translate a document, or plain text line by line. Each of the two is a path or a binary stream.

        The input's suffix tells its format, unless `format` does. An output or a review that holds a person's
        work is refused, unless `overwrite` is true. If the call is interrupted, the same call resumes it.
        """
        settings = FileSettings(format, encoding, json, bilingual, _path(review), overwrite, self._tags)
        with open_executor(self._cluster, self._processes) as executor:
            return translate_file(input, output, self._jobs(options, keeps_links=json), executor, settings)

    def translate_folder(
        self,
        input: str | os.PathLike[str],
        output: str | os.PathLike[str],
        *,
        encoding: str | None = None,
        bilingual: bool = False,
        review: str | os.PathLike[str] | None = None,
        overwrite: bool = False,
        **options: Unpack[TranslateOptions],
    ) -> Summary:
        """Translate every document at any depth, and copy the other files. One that fails stops no other.

        A file in `output` that holds a person's work is kept, unless `overwrite` is true.
        """
        settings = FileSettings(None, encoding, False, bilingual, _path(review), overwrite, self._tags)
        with open_executor(self._cluster, self._processes) as executor:
            return translate_folder(
                Path(input), Path(output), self._jobs(options, keeps_links=False), executor, settings
            )

    def score(self, text: str, translation: str, **options: Unpack[TranslateOptions]) -> Translation:
        """Return the model's score and links for a given translation of one sentence."""
        jobs = self._jobs(options)
        if not (source := jobs.source or detect([Segment(text).text], jobs)):
            raise UsageError(
                "The language of a text with no words cannot be detected. Give the source language."
            )
        return score_pairs([(text, translation)], jobs[source])[0]

    def _jobs(self, options: TranslateOptions, *, keeps_links: bool = True) -> Jobs:
        return Jobs(self._engine, self._source, self._target, options, keeps_links=keeps_links)


def _path(file: str | os.PathLike[str] | None) -> Path | None:
    return None if file is None else Path(file)


def _translations(
    texts: Iterable[str | Segment], jobs: Jobs, opening: AbstractContextManager[Executor]
) -> Iterator[Translation]:
    units = (TextUnit(text if isinstance(text, Segment) else Segment(text)) for text in texts)
    with opening as executor:
        driver = Driver(with_jobs(in_windows(units), jobs), Scheduler(executor))
        for window in driver.results(len(texts) if isinstance(texts, Sized) else None, "text"):
            yield from (result.translation for result in window)
