"""The Translator: the one path from a user's text to any engine and back."""

import os
from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import Unpack

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.core.languages import parse_language, tags_as_given
from xindaya.core.pairs import complete_pair
from xindaya.core.types import Segment, Translation
from xindaya.formats import plain
from xindaya.pipeline.dispatch import Dispatcher, dispatcher_for
from xindaya.pipeline.files.file import FileSettings, translate_file
from xindaya.pipeline.files.folder import translate_folder
from xindaya.pipeline.files.summary import Summary
from xindaya.pipeline.mt.forced_decoding import score_pairs
from xindaya.pipeline.run import EngineFinder, Run, TranslateOptions, finished, in_blocks, takes_style


class Translator:
    """Translates with one engine into one language. It is safe across threads."""

    def __init__(
        self,
        engine: Engine | EngineFinder,
        source: str | None = None,
        target: str | None = None,
        *,
        cluster: str | None = None,
    ) -> None:
        self._tags = tags_as_given(source, target)
        source, target = (parse_language(language) if language else None for language in (source, target))
        if not isinstance(engine, EngineFinder):
            source, target = complete_pair(engine.info, source, target)
        assert target
        self._engine, self._source, self._target, self._cluster = engine, source, target, cluster

    @property
    def source(self) -> str | None:
        """None if it is detected from each text or file."""
        return self._source

    @property
    def target(self) -> str:
        return self._target

    @property
    def name(self) -> str | None:
        """The model's name. None if a model is chosen for each text or file."""
        return None if isinstance(self._engine, EngineFinder) else self._engine.info.name

    @property
    def takes_style(self) -> bool:
        return takes_style(self._engine)

    def translate(self, text: str | Segment, **options: Unpack[TranslateOptions]) -> Translation:
        """Translate a text of any number of sentences and lines."""
        if not isinstance(text, str | Segment):
            raise UsageError("translate takes one text. For several, use translate_many.")
        (translation,) = _translations(self._run(options), [text])
        return translation

    def translate_many(
        self, texts: Iterable[str | Segment], **options: Unpack[TranslateOptions]
    ) -> Iterator[Translation]:
        """One Translation for each text, in order. The texts are read a block at a time."""
        if isinstance(texts, str):
            raise UsageError("translate_many takes several texts. For one, use translate.")
        if self._cluster is None:
            return _translations(self._run(options), texts)
        return self._on_cluster(texts, options)

    def _on_cluster(self, texts: Iterable[str | Segment], options: TranslateOptions) -> Iterator[Translation]:
        with dispatcher_for(self._cluster) as dispatcher:
            yield from _translations(self._run(options, dispatcher), texts)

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
        work is refused, unless `overwrite` is true.
        """
        settings = FileSettings(format, encoding, json, bilingual, _path(review), overwrite, self._tags)
        with dispatcher_for(self._cluster) as dispatcher:
            return translate_file(self._run(options, dispatcher), input, output, settings)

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
        with dispatcher_for(self._cluster) as dispatcher:
            return translate_folder(self._run(options, dispatcher), Path(input), Path(output), settings)

    def score(self, text: str, translation: str, **options: Unpack[TranslateOptions]) -> Translation:
        """The model's score and links for a given translation of one sentence."""
        job = self._run(options).job([Segment(text)])
        if job is None:
            raise UsageError(
                "The language of a text with no words cannot be detected. Give the source language."
            )
        return score_pairs([(text, translation)], job)[0]

    def _run(self, options: TranslateOptions, dispatcher: Dispatcher | None = None) -> Run:
        return Run(self._engine, self._source, self._target, options, dispatcher or Dispatcher())


def _path(file: str | os.PathLike[str] | None) -> Path | None:
    return None if file is None else Path(file)


def _translations(run: Run, texts: Iterable[str | Segment]) -> Iterator[Translation]:
    total = len(texts) if isinstance(texts, Sized) else None
    results = finished(run.dispatcher.ahead(run.begin(in_blocks(texts))), total, "text")
    return (translation for result in results for translation in result.translations)
