"""Run models over a test set, and score them."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Unpack

from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import parse_language
from xindaya.corpus.corpus import Corpus, CorpusSource, read_corpus
from xindaya.corpus.direction import MissingLanguageError
from xindaya.corpus.folders import corpus_files
from xindaya.corpus.parallel import FilePath
from xindaya.engines.llm.names import check_endpoint, is_llm
from xindaya.engines.neural.settings import Device, Runtime
from xindaya.evaluation import scoring
from xindaya.evaluation.report import EvaluationReport, reserved_page
from xindaya.formats.outputs import check_apart, is_stream
from xindaya.models.loading import load
from xindaya.pipeline.job import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.resources.opening import open_glossary, paths_in

Model = str | os.PathLike[str] | Translator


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
    """
    inputs = paths_in(corpus, options.get("glossary"), options.get("memory"))
    source, target = (parse_language(language) if language else None for language in (source, target))
    chosen: list[Model | None] = [models] if isinstance(models, str | os.PathLike | Translator) else [*models]
    check_endpoint(chosen, endpoint)

    def opened(model: Model | None) -> Translator:
        if isinstance(model, Translator):
            return model
        own = endpoint if is_llm(model) else None
        return load(
            model, source=source, target=target, device=device, threads=threads, runtime=runtime, endpoint=own
        )

    with reserved_page(report, corpus_files(inputs), overwrite):
        translators: list[Translator] = []
        if not isinstance(corpus, Corpus):
            # The corpus is read before a model is fetched, unless the model may be what gives the direction.
            given, read = (source, target), partial(read_corpus, corpus, encoding=encoding)
            if chosen and not (source and target):
                # A model of several pairs asks for a language, which the corpus may name.
                with suppress(UsageError):
                    translators = list(map(opened, chosen))
                    source, target = source or translators[0].source, target or translators[0].target
            try:
                corpus = read(source=source, target=target)
            except MissingLanguageError:
                has_pipe = any(str(path) == "-" or is_stream(path) for path in inputs)
                if has_pipe or (source, target) == given:
                    raise
                # A fine-tuned model defaults to its own pair, but may have the corpus's too.
                (source, target), translators = given, []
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

        translators = translators or list(map(opened, chosen or [None]))
        source = source or translators[0].source or scoring.language_of(originals)
        target = target or translators[0].target
        glossary = options["glossary"] = open_glossary(options.get("glossary"), source, target)
        outputs, faults = [], []
        styled = [translator for translator in translators if translator.takes_style] or translators
        for translator in translators:
            own: TranslateOptions = options if translator in styled else {**options, "style": None}
            done = [(one.text, one.warnings) for one in translator.translate_many(originals, **own)]
            outputs.append([text for text, _ in done])
            faults.append([warnings for _, warnings in done])
        names = scoring.distinct_names([translator.name or "default" for translator in translators])
        result = scoring.evaluate_texts(
            dict(zip(names, outputs, strict=True)),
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
