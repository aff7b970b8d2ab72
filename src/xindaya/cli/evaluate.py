"""`xindaya evaluate`: score models or finished translations, and print the tables."""

from json import dumps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import xindaya
from xindaya.cli import options
from xindaya.cli.tables import print_table
from xindaya.core.engine import DEFAULT_SEED
from xindaya.engines.llm.remote.names import check_endpoint


def evaluate(
    corpus: options.Corpus = None,
    pair: options.Pair = None,
    source: options.Source = None,
    target: options.Target = None,
    model: options.Models = None,
    endpoint: options.Endpoint = None,
    style: options.Style = None,
    hyp: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Finished translations. Repeatable.")
    ] = None,
    ref: Annotated[
        list[Path] | None, Option(metavar="FILE", help="References for --hyp. Repeatable.")
    ] = None,
    originals: Annotated[
        Path | None,
        Option("--src", metavar="FILE", help="What --hyp translates, for the report's checks."),
    ] = None,
    page: Annotated[
        Path | None,
        Option(
            "--report", metavar="FILE.html", help="Also write a page with checks, examples and a blind vote."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    glossary: options.Glossaries = None,
    memory: options.Memories = None,
    beam: options.Beam = None,
    json: options.Json = False,
    tokenized: options.Tokenized = False,
    raw: options.Raw = False,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    runtime: options.Runtime = "auto",
    threads: options.Threads = None,
    seed: options.Seed = DEFAULT_SEED,
    quiet: options.Quiet = False,
) -> None:
    """Score models or finished translations with BLEU, chrF and TER.

    Each system after the first is tested against the first by the paired bootstrap. To choose a model for
    your own texts, compare them: -m fast -m best.
    """
    from xindaya.models.loading import check_style

    test_set, runs = corpus or pair, model or memory
    if [bool(corpus), bool(pair), bool(hyp or ref or originals)].count(True) != 1 or (runs and not test_set):
        raise xindaya.UsageError("Give CORPUS or --pair with --model, or else --hyp with --ref.")
    if glossary and not test_set and not page:
        raise xindaya.UsageError(
            "With --hyp, a glossary is only checked on the page. Add --report FILE.html."
        )
    check_endpoint(model or (), endpoint)
    check_style(model or ([None] if test_set else []), style)
    shared: dict[str, Any] = {
        "source": source,
        "glossary": glossary,
        "report": page,
        "overwrite": overwrite,
        "encoding": encoding,
        "tokenized": tokenized,
        "seed": seed,
    }
    if test_set:
        hardware: dict[str, Any] = {"device": device, "runtime": runtime, "threads": threads}
        decoding: dict[str, Any] = {"style": style, "memory": memory, "beam": beam, "raw": raw}
        report = xindaya.evaluate(
            test_set, model or (), target=target, endpoint=endpoint, **hardware, **decoding, **shared
        )
    elif target is None:
        raise xindaya.UsageError("Give the language of the translations with --to: it picks the tokeniser.")
    else:
        report = xindaya.evaluate_files(hyp or (), ref or (), target=target, originals=originals, **shared)
    if json:
        print(dumps(report.to_dict(), ensure_ascii=False))
    else:
        _print_report(report)


def _print_report(report: "xindaya.EvaluationReport") -> None:
    first = report.systems[0]
    rows = [[one.name, *map(_score, one.scores.values()), _warnings(one)] for one in report.systems]
    print_table([["System", *first.scores, "Warnings"], *rows])
    print(f"\nSentences: {report.sentences:,}. ± is half the 95% interval. For TER, lower is better.")
    if len(report.systems) > 1:
        print(f"p is the paired bootstrap against {first.name}; * marks p < 0.05.")
    print(f"\nBy {report.lengths_of} length")
    rows = [["Words", "Sentences", "System", *first.scores]]
    for bands in zip(*(system.by_length for system in report.systems), strict=True):
        for system, band in zip(report.systems, bands, strict=True):
            scores = (f"{score:.2f}" for score in band.scores.values())
            rows.append([band.label, str(band.sentences), system.name, *scores])
    print_table(rows)
    print("\nSignatures")
    print_table([[name, score.signature] for name, score in first.scores.items()])


def _score(score: "xindaya.Score") -> str:
    text = f"{score.value:.2f} ± {(score.interval[1] - score.interval[0]) / 2:.2f}"
    return text if score.p_value is None else f"{text} (p={score.p_value:.3f}{'*' * (score.p_value < 0.05)})"


def _warnings(system: "xindaya.SystemReport") -> str:
    if system.warnings is None:
        return "-"
    return ", ".join(f"{count} {kind}" for kind, count in sorted(system.warnings.items())) or "0"
