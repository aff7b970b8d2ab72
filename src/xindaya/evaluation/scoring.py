"""Score finished translations."""

import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import is_unspaced, parse_language
from xindaya.core.progress import log, track
from xindaya.corpus.parallel import FilePath, read_side_by_side
from xindaya.evaluation.data import EvaluationData, LengthBand, Score, SystemReport
from xindaya.evaluation.report import EvaluationReport, reserved_page
from xindaya.metrics import bootstrap
from xindaya.metrics.scores import Metric, Statistics, check_shape, metrics_for
from xindaya.resources.opening import Terms, open_glossary, paths_in
from xindaya.text.detection import detect_language
from xindaya.text.words import CJK_CHARACTER, words

MAX_WORDS = 2000
_BAND_STARTS = (0, 10, 20, 30, 40, 60)
_SENTENCES_AT_ONCE = _LINES_SAMPLED = 50


def evaluate_files(
    hypotheses: Sequence[FilePath],
    references: Sequence[FilePath],
    *,
    target: str,
    originals: FilePath | None = None,
    source: str | None = None,
    glossary: Terms | None = None,
    report: FilePath | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    tokenized: bool = False,
    seed: int = DEFAULT_SEED,
) -> EvaluationReport:
    """Score files of translations, one for each system, against one or more files of references.

    `report` names a page to write. Its checks need the file of `originals`, whose language is `source`.
    """
    target = parse_language(target)
    if not hypotheses or not references or isinstance(hypotheses, str) or isinstance(references, str):
        raise UsageError(
            "Give at least one file for `hypotheses=` and for `references=` (in Python, as lists)."
        )
    files = [*hypotheses, *references, *([] if originals is None else [originals])]
    inputs = paths_in(files, glossary)
    with reserved_page(report, inputs, overwrite):
        columns = list(zip(*read_side_by_side(files, encoding), strict=True))
        if not columns:
            raise InputError(f"{os.fspath(hypotheses[0])} is empty, so there is nothing to score.")
        if originals is not None:
            check_lengths(os.fspath(originals), columns[-1])
        systems = dict(zip(distinct_names([os.fspath(file) for file in hypotheses]), columns, strict=False))
        result = evaluate_texts(
            systems,
            columns[len(hypotheses) : len(hypotheses) + len(references)],
            target=target,
            originals=None if originals is None else columns[-1],
            source=source,
            glossary=glossary,
            tokenized=tokenized,
            seed=seed,
        )
        return finish_report(result, report, overwrite, files=inputs)


def finish_report(
    report: EvaluationReport, path: FilePath | None, overwrite: bool, **data: Any
) -> EvaluationReport:
    """Add the fields of `EvaluationData` that only the caller knows, and save the page if asked to."""
    assert report._data
    report = replace(report, _data=replace(report._data, **data))
    if path is not None:
        report.save(path, overwrite=overwrite)
    return report


def evaluate_texts(
    systems: Mapping[str, Sequence[str]],
    references: Sequence[Sequence[str]],
    *,
    target: str,
    originals: Sequence[str] | None = None,
    source: str | None = None,
    glossary: Terms | None = None,
    tokenized: bool = False,
    seed: int = DEFAULT_SEED,
) -> EvaluationReport:
    """Score each system's translations. `references[k][i]` is the k-th reference of sentence i.

    Each system after the first is tested against the first. `source` is the language of `originals`, and is
    detected if left out. It and `glossary` serve the checks on the report's page.
    """
    target = parse_language(target)
    if not isinstance(systems, Mapping) or not systems:
        raise UsageError("Give the systems as a table from a name to its translations.")
    if seed < 0:
        raise UsageError(f"The seed must not be negative, as {seed} is.")
    parallel = [*references, originals] if references and originals is not None else references
    for name, translations in systems.items():
        check_shape(translations, parallel)
        check_lengths(name, translations)
    for reference in references:
        check_lengths("The reference", reference)
    if glossary is not None and not originals:
        raise UsageError("A glossary's terms are looked for in the source. Give it with `originals=`.")
    source = (parse_language(source) if source else language_of(originals)) if originals else None
    terms = open_glossary(glossary, source, target)
    _warn_of_wrong_language("".join(references[0][:_LINES_SAMPLED]), target)
    _warn_of_mixed_accents([*systems.values(), *references])
    statistics = _statistics(metrics_for(target, tokenized=tokenized), systems, references)
    lengths = np.array([len(words(line)) for line in originals or references[0]])
    scores = {metric.name: _scores(metric, rows, seed) for metric, rows in statistics.items()}
    reports = [
        SystemReport(
            name=name,
            scores={metric: by_system[index] for metric, by_system in scores.items()},
            by_length=list(_bands(lengths, {metric: rows[index] for metric, rows in statistics.items()})),
            warnings=None,
            translations=tuple(translations),
        )
        for index, (name, translations) in enumerate(systems.items())
    ]
    (chrf,) = (metric for metric in statistics if metric.name == "chrF")
    data = EvaluationData(
        source_language=source,
        target_language=target,
        sources=tuple(originals) if originals else None,
        references=[tuple(reference) for reference in references],
        systems=reports,
        chrf=[list(map(chrf.score, rows)) for rows in statistics[chrf]],
        glossary=terms,
        seed=seed,
        files=paths_in(glossary),
    )
    side = "source" if originals else "reference"
    return EvaluationReport(
        target=target, sentences=len(lengths), lengths_of=side, systems=reports, _data=data
    )


def language_of(sources: Sequence[str]) -> str | None:
    """Detect the language of a test set's source from its first lines."""
    return detect_language("\n".join(sources[:_LINES_SAMPLED]))


def check_lengths(name: str, lines: Sequence[str]) -> None:
    """Refuse a line of too many words, since TER's time grows faster than the square of its length."""
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_WORDS and len(words(line)) > MAX_WORDS:
            raise InputError(
                f"{name}, line {number}: more than {MAX_WORDS:,} words. Give a sentence on each line."
            )


def _warn_of_wrong_language(sample: str, target: str) -> None:
    if not is_unspaced(target) and len(CJK_CHARACTER.findall(sample)) > len(sample) / 2:
        log.warning(
            "The references look like Chinese or Japanese, but are scored as %s. Check `target=`.", target
        )


def _warn_of_mixed_accents(texts: Sequence[Sequence[str]]) -> None:
    """Warn if only some texts are in NFC. Normalising would make the scores differ from sacreBLEU's."""
    shares = [np.mean([unicodedata.is_normalized("NFC", line) for line in lines]) for lines in texts]
    if max(shares) - min(shares) > 0.05:
        log.warning(
            "Only some of the texts are in Unicode NFC. An accent that is stored apart counts as an error."
        )


def distinct_names(names: Sequence[str]) -> list[str]:
    """Return the names with each repeat numbered: `a`, `a (2)`."""
    return [
        f"{name} ({names[:at].count(name) + 1})" if name in names[:at] else name
        for at, name in enumerate(names)
    ]


def _statistics(
    metrics: Sequence[Metric], systems: Mapping[str, Sequence[str]], references: Sequence[Sequence[str]]
) -> dict[Metric, list[Statistics]]:
    """Return each system's statistics for each metric."""
    size = len(references[0])
    chunks: dict[Metric, list[Statistics]] = {metric: [] for metric in metrics}
    with track("Scoring", size * len(systems), "sentence") as advance:
        for translations, start in product(systems.values(), range(0, size, _SENTENCES_AT_ONCE)):
            some = slice(start, start + _SENTENCES_AT_ONCE)
            for metric, rows in chunks.items():
                rows.append(metric.statistics(translations[some], [one[some] for one in references]))
            advance(len(translations[some]))
    return {metric: np.split(np.concatenate(rows), len(systems)) for metric, rows in chunks.items()}


def _scores(metric: Metric, systems: Sequence[Statistics], seed: int) -> list[Score]:
    """Return each system's score, with its interval and its p-value against the first system."""
    values = [metric.score(statistics.sum(axis=0)) for statistics in systems]
    samples = [bootstrap.resampled_scores(metric, statistics, seed) for statistics in systems]
    return [
        Score(
            value=value,
            interval=bootstrap.interval(sample),
            p_value=bootstrap.p_value(sample, samples[0], value - values[0]) if index else None,
            signature=metric.signature,
        )
        for index, (value, sample) in enumerate(zip(values, samples, strict=True))
    ]


def _bands(lengths: NDArray[np.int64], statistics: Mapping[Metric, Statistics]) -> Iterator[LengthBand]:
    """Score one system on each band of lengths that has a sentence."""
    for start, stop in zip_longest(_BAND_STARTS, _BAND_STARTS[1:]):
        inside = (lengths >= start) & (lengths < (stop or np.inf))
        if count := int(inside.sum()):
            scores = {one.name: one.score(rows[inside].sum(axis=0)) for one, rows in statistics.items()}
            yield LengthBand(shortest=start, longest=stop and stop - 1, sentences=count, scores=scores)
