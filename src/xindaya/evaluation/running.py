"""Run models over a test set, and score them."""

import gc
import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Unpack

from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import parse_language
from xindaya.core.progress import log
from xindaya.core.types import Fault
from xindaya.corpus.corpus import Corpus, CorpusSource, read_corpus
from xindaya.corpus.direction import MissingLanguageError
from xindaya.corpus.folders import corpus_files
from xindaya.corpus.parallel import FilePath
from xindaya.engines.llm.remote.names import check_endpoint, is_llm
from xindaya.engines.neural.settings import Device, Runtime
from xindaya.evaluation import scoring
from xindaya.evaluation.report import EvaluationReport, reserved_page
from xindaya.formats.outputs import check_apart, is_stream
from xindaya.models.loading import load
from xindaya.pipeline.job import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.resources.opening import open_glossary, paths_in

Model = str | os.PathLike[str] | Translator
_Lines = list[tuple[str, tuple[Fault, ...]]]


def evaluate(
    corpus: CorpusSource | Corpus,
    models: Model | Sequence[Model] = (),
    *,
    source: str | None = None,
    target: str | None = None,
    report: FilePath | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    device: Device = "auto",
    threads: int | None = None,
    runtime: Runtime = "auto",
    endpoint: str | None = None,
    **options: Unpack[TranslateOptions],
) -> EvaluationReport:
    """Translate a test set with each model, and compare them. With no model, the pair's default is used.

    `report` names a page to write. `endpoint` and `style` are for those of the models that take them.
    Of the models that are given by name, only one is in memory at a time.
    """
    inputs = paths_in(corpus, options.get("glossary"), options.get("memory"))
    source, target = (parse_language(language) if language else None for language in (source, target))
    chosen: list[Model | None] = [models] if isinstance(models, str | os.PathLike | Translator) else [*models]
    check_endpoint(chosen, endpoint)

    def opened(source: str | None, target: str | None, model: Model | None) -> Translator:
        if isinstance(model, Translator):
            return model
        own = endpoint if is_llm(model) else None
        return load(
            model, source=source, target=target, device=device, threads=threads, runtime=runtime, endpoint=own
        )

    with reserved_page(report, corpus_files(inputs), overwrite):
        loaded: _Models | None = None
        if not isinstance(corpus, Corpus):
            # The corpus is read before a model is fetched, unless the model may be what gives the direction.
            given, read = (source, target), partial(read_corpus, corpus, encoding=encoding)
            if chosen and not (source and target):
                # A model of several pairs asks for a language, which the corpus may name.
                with suppress(UsageError):
                    loaded = _Models(chosen, partial(opened, source, target))
                    source, target = source or loaded.first.source, target or loaded.first.target
            try:
                corpus = read(source=source, target=target)
            except MissingLanguageError:
                has_pipe = any(str(path) == "-" or is_stream(path) for path in inputs)
                if has_pipe or (source, target) == given:
                    raise
                # A fine-tuned model defaults to its own pair, but may have the corpus's too.
                (source, target), loaded = given, None
                corpus = read(source=source, target=target)
        source, target = source or corpus.source, target or corpus.target
        inputs += paths_in(corpus.files)
        if report is not None:
            # A folder's files are known only once it has been read.
            check_apart([report], inputs)
        pairs = list(corpus)
        if not pairs:
            raise InputError("The test set is empty, so there is nothing to score.")
        originals, references = zip(*pairs, strict=True)
        scoring.check_lengths("The reference", references)
        if report is not None:
            scoring.check_lengths("The source", originals)

        loaded = loaded or _Models(chosen or [None], partial(opened, source, target))
        source = source or loaded.first.source or scoring.language_of(originals)
        target = target or loaded.first.target
        loaded.choose(partial(opened, source, target))
        glossary = options["glossary"] = open_glossary(options.get("glossary"), source, target)
        outputs = loaded.translate(originals, options)
        faults = [[warnings for _, warnings in lines] for lines in outputs.values()]
        result = scoring.evaluate_texts(
            {name: [text for text, _ in lines] for name, lines in outputs.items()},
            [references],
            target=target,
            originals=originals,
            source=source,
            glossary=glossary,
            tokenized=options.get("tokenized", False),
            seed=options.get("seed", DEFAULT_SEED),
        )
        systems = [
            replace(system, warnings=dict(Counter(fault.kind for line in lines for fault in line)))
            for system, lines in zip(result.systems, faults, strict=True)
        ]
        result = replace(result, systems=systems)
        return scoring.finish_report(result, report, overwrite, faults=faults, files=inputs)


class _Facts(NamedTuple):
    name: str | None
    source: str | None
    target: str
    takes_style: bool


class _Models:
    """The models of one evaluation, of which only one is loaded at a time, since each may fill the memory.

    Each is loaded once at the start too, so that a fault in the last is not found hours later.
    """

    def __init__(
        self, models: Sequence[Model | None], open_model: Callable[[Model | None], Translator]
    ) -> None:
        self._models, self._open = models, open_model
        self._loaded: dict[int, Translator] = {}
        self._facts = [self._describe(index) for index in range(len(models))]
        self.first = self._facts[0]

    def choose(self, open_model: Callable[[Model | None], Translator]) -> None:
        """Take a way to open models that knows the languages, which settle what `fast` or no name means."""
        self._open = open_model
        for index, facts in enumerate(self._facts):
            if facts.name is None:
                self._loaded.pop(index, None)
                self._facts[index] = self._describe(index)

    def translate(self, texts: Sequence[str], options: TranslateOptions) -> dict[str, _Lines]:
        """Return each model's translations and their warnings, under its name."""
        outputs = {}
        is_style_taken = any(facts.takes_style for facts in self._facts)
        for index, (name, facts) in enumerate(zip(self._names(), self._facts, strict=True)):
            if len(self._models) > 1:
                log.info("Translating with %s.", name)
            # A style that no model takes is refused by the first.
            gets_style = facts.takes_style or not is_style_taken
            own: TranslateOptions = options if gets_style else {**options, "style": None}
            outputs[name] = [
                (one.text, one.warnings) for one in self._load(index).translate_many(texts, **own)
            ]
        self._loaded.clear()
        return outputs

    def _names(self) -> list[str]:
        """Return each model's own name, or its path where two files share a name."""
        names = [facts.name or "default" for facts in self._facts]
        given = [os.fspath(one) if isinstance(one, str | os.PathLike) else None for one in self._models]
        spellings = Counter(name for name, _ in set(zip(names, given, strict=True)))
        return scoring.distinct_names(
            [path if path and spellings[name] > 1 else name for name, path in zip(names, given, strict=True)]
        )

    def _describe(self, index: int) -> _Facts:
        one = self._load(index)
        return _Facts(one.name, one.source, one.target, one.takes_style)

    def _load(self, index: int) -> Translator:
        if index not in self._loaded:
            if self._loaded:
                self._loaded.clear()
                # A finished run leaves reference cycles, which would keep its model.
                gc.collect()
            self._loaded[index] = self._open(self._models[index])
        return self._loaded[index]
