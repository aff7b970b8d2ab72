"""Score finished translations."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import is_unspaced, parse_language
from xindaya.core.progress import log, track
from xindaya.corpus.parallel import FilePath, read_side_by_side
from xindaya.evaluation.material import Material, language_of, reserved_page
from xindaya.evaluation.report import EvaluationReport, LengthBand, Score, SystemReport
from xindaya.metrics import bootstrap
from xindaya.metrics.scores import Metric, Statistics, check_shape, metrics_for
from xindaya.resources.opening import Terms, open_glossary, paths_in
from xindaya.text.words import CJK_CHARACTER, words

MAX_WORDS = 2000
_BAND_STARTS = (0, 10, 20, 30, 40, 60)
_SENTENCES_AT_ONCE = 50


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
        raise UsageError("Give at least one --hyp and one --ref (from Python, a list of each).")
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
        return finished(result, report, overwrite, files=inputs)


def finished(
    report: EvaluationReport, path: FilePath | None, overwrite: bool, **material: Any
) -> EvaluationReport:
    """With what only the caller knows of its material, and saved if a page was asked for."""
    assert report._material
    report = replace(report, _material=replace(report._material, **material))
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
    for name, translations in systems.items():
        check_shape(
            translations, [*references, *([] if originals is None else [originals])] if references else []
        )
        check_lengths(name, translations)
    for reference in references:
        check_lengths("The reference", reference)
    if glossary is not None and not originals:
        raise UsageError("A glossary's terms are looked for in the source. Give it with --src FILE.")
    source = (parse_language(source) if source else language_of(originals)) if originals else None
    terms = open_glossary(glossary, source, target)
    _warn_of_wrong_language("".join(references[0][:50]), target)
    _warn_of_mixed_accents([*systems.values(), *references])
    metrics = metrics_for(target, tokenized=tokenized)
    statistics = _statistics(metrics, systems, references)
    lengths = np.array([len(words(line)) for line in originals or references[0]])
    scores = {metric.name: _scores(metric, statistics[metric.name], seed) for metric in metrics}
    reports = [
        SystemReport(
            name=name,
            scores={metric.name: scores[metric.name][index] for metric in metrics},
            by_length=_bands(lengths, {metric: statistics[metric.name][index] for metric in metrics}),
            warnings=None,
            translations=tuple(translations),
        )
        for index, (name, translations) in enumerate(systems.items())
    ]
    (chrf,) = (metric for metric in metrics if metric.name == "chrF")
    material = Material(
        sources=tuple(originals) if originals else None,
        source_language=source,
        references=[tuple(reference) for reference in references],
        translations=[system.translations for system in reports],
        chrf=[list(map(chrf.score, rows)) for rows in statistics["chrF"]],
        glossary=terms,
        seed=seed,
        files=paths_in(glossary),
    )
    return EvaluationReport(
        target=target,
        sentences=len(lengths),
        lengths_of="source" if originals else "reference",
        systems=reports,
        _material=material,
    )


def check_lengths(name: str, lines: Sequence[str]) -> None:
    """TER's time grows faster than the square of a line's length."""
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_WORDS and len(words(line)) > MAX_WORDS:
            raise InputError(
                f"{name}, line {number}: more than {MAX_WORDS:,} words. Give a sentence on each line."
            )


def _warn_of_wrong_language(sample: str, target: str) -> None:
    if not is_unspaced(target) and len(CJK_CHARACTER.findall(sample)) > len(sample) / 2:
        log.warning("The references look like Chinese or Japanese, but are scored as %s. Check --to.", target)


def _warn_of_mixed_accents(texts: Sequence[Sequence[str]]) -> None:
    """The texts are not normalised, since the scores would then differ from sacreBLEU's."""
    shares = [np.mean([unicodedata.is_normalized("NFC", line) for line in lines]) for lines in texts]
    if max(shares) - min(shares) > 0.05:
        log.warning(
            "Only some of the texts are in Unicode NFC. An accent that is stored apart counts as an error."
        )


def distinct_names(names: Sequence[str]) -> list[str]:
    return [
        f"{name} ({names[:at].count(name) + 1})" if name in names[:at] else name
        for at, name in enumerate(names)
    ]


def _statistics(
    metrics: Sequence[Metric], systems: Mapping[str, Sequence[str]], references: Sequence[Sequence[str]]
) -> dict[str, list[Statistics]]:
    """For each metric, each system's statistics."""
    size = len(references[0])
    result: dict[str, list[Statistics]] = {metric.name: [] for metric in metrics}
    with track("Scoring", size * len(systems), "sentence") as advance:
        for translations in systems.values():
            parts: dict[str, list[Statistics]] = {metric.name: [] for metric in metrics}
            for start in range(0, size, _SENTENCES_AT_ONCE):
                some = slice(start, start + _SENTENCES_AT_ONCE)
                for metric in metrics:
                    parts[metric.name].append(
                        metric.statistics(translations[some], [one[some] for one in references])
                    )
                advance(len(translations[some]))
            for name, rows in parts.items():
                result[name].append(np.concatenate(rows))
    return result


def _scores(metric: Metric, systems: Sequence[Statistics], seed: int) -> list[Score]:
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


def _bands(
    lengths: "np.typing.NDArray[np.int64]", statistics: Mapping[Metric, Statistics]
) -> list[LengthBand]:
    bands = []
    for start, stop in pairwise((*_BAND_STARTS, None)):
        assert start is not None
        inside = (lengths >= start) & (lengths < (stop or np.inf))
        if inside.any():
            scores = {
                metric.name: metric.score(rows[inside].sum(axis=0)) for metric, rows in statistics.items()
            }
            bands.append(
                LengthBand(
                    shortest=start, longest=stop and stop - 1, sentences=int(inside.sum()), scores=scores
                )
            )
    return bands
