"""`xindaya corpus`: count, clean, split and convert bilingual corpora."""

import sys
from json import dumps
from pathlib import Path
from typing import Annotated, BinaryIO

from typer import Option

import xindaya
from xindaya.cli import options
from xindaya.cli.parsing import Typer, unless_dash
from xindaya.cli.tables import print_table
from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.progress import log
from xindaya.corpus import settings

app = Typer(help="Count, clean, split and convert bilingual corpora.")

Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Its suffix picks the format: .tsv, .csv, .xlsx, .jsonl, .tmx, .xlf, .po, .txt for `a ||| b`, "
        "or none for a prefix. Default: TSV on standard output.",
    ),
]
OutputPair = Annotated[
    tuple[Path, Path] | None, Option(metavar="SOURCE TARGET", help="Two files to write, in place of -o.")
]
Format = Annotated[
    settings.Format | None,
    Option("--format", help="The format to write, whatever the output's name."),
]
JoinLines = Annotated[
    bool, Option("--join-lines", help="Write a space in place of line breaks and tabs inside a text.")
]
Size = Annotated[
    float | None, Option(metavar="N", help="Pairs, or a share such as 0.1. Default: 5%, up to 2,000 pairs.")
]


@app.command()
def stats(
    corpora: options.Corpora = None,
    pair: options.Pair = None,
    source: options.Source = None,
    target: options.Target = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Save the JSON too.")
    ] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
    encoding: options.Encoding = None,
    quiet: options.Quiet = False,
) -> None:
    """Count pairs, duplicates, words and characters."""
    from xindaya.formats.jsonl import write_jsonl
    from xindaya.formats.outputs import open_output, reserved

    files = options.corpus_of(corpora, pair)
    corpus = xindaya.read_corpus(files, source=source, target=target, encoding=encoding)
    output = unless_dash(output)
    with reserved([output], corpus.files, overwrite=overwrite):
        counts = xindaya.corpus_stats(corpus)
        if output:
            with open_output(output, overwrite=overwrite) as stream:
                write_jsonl(stream, [counts.to_dict()])
    if json:
        print(dumps(counts.to_dict()))
    else:
        _print_stats(counts)


@app.command()
def clean(
    corpora: options.Corpora = None,
    pair: options.Pair = None,
    source: options.Source = None,
    target: options.Target = None,
    output: Output = None,
    output_pair: OutputPair = None,
    overwrite: options.Overwrite = False,
    rejected: Annotated[
        Path | None, Option(metavar="FILE", help="A table of the rejected pairs, with reason, file and line.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="REASON", help=f"Do not reject for: {', '.join(settings.REASONS)}. Repeatable."),
    ] = None,
    max_ratio: Annotated[
        float, Option(metavar="X", help="How many times longer one side may be.")
    ] = settings.MAX_RATIO,
    format: Format = None,
    join_lines: JoinLines = False,
    json: options.Json = False,
    encoding: options.Encoding = None,
    quiet: options.Quiet = False,
) -> None:
    """Remove empty sides, duplicates, copies, wild length ratios and the wrong language."""
    destination = _destination(output, output_pair)
    if str(rejected) == "-":
        raise xindaya.UsageError("The rejected pairs need a file of their own. Give --rejected FILE.")
    if json and destination is sys.stdout.buffer:
        raise xindaya.UsageError("--json prints the counts, so the pairs need a file. Give -o FILE.")
    files = options.corpus_of(corpora, pair)
    corpus = xindaya.read_corpus(files, source=source, target=target, encoding=encoding)
    report = xindaya.clean_corpus(
        corpus,
        destination,
        rejected=rejected,
        keep=keep or (),
        max_ratio=max_ratio,
        format=format,
        join_lines=join_lines,
        overwrite=overwrite,
    )
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in report.rejected.items())
    summary = f"Kept {report.kept:,} of {report.pairs:,} pairs. Rejected: {reasons}."
    if destination is sys.stdout.buffer:
        log.info("%s", summary)
    else:
        print(dumps(report.to_dict()) if json else summary)


@app.command()
def split(
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="PATH", help="A folder, or a name: a.tsv gives a.train.tsv and so on."
        ),
    ],
    corpora: options.Corpora = None,
    pair: options.Pair = None,
    source: options.Source = None,
    target: options.Target = None,
    overwrite: options.Overwrite = False,
    dev: Size = None,
    test: Size = None,
    seed: options.Seed = DEFAULT_SEED,
    format: Format = None,
    join_lines: JoinLines = False,
    json: options.Json = False,
    encoding: options.Encoding = None,
    quiet: options.Quiet = False,
) -> None:
    """Split into train, dev and test, with no sentence in two of them."""
    if str(output) == "-":
        raise xindaya.UsageError("Three parts cannot share standard output. Give -o a folder.")
    files = options.corpus_of(corpora, pair)
    corpus = xindaya.read_corpus(files, source=source, target=target, encoding=encoding)
    sizes = xindaya.split_corpus(
        corpus,
        output,
        dev=dev,
        test=test,
        seed=seed,
        format=format,
        join_lines=join_lines,
        overwrite=overwrite,
    )
    counts = ", ".join(f"{part} {size:,}" for part, size in sizes.items())
    print(dumps(sizes) if json else f"Pairs: {counts}.")


@app.command()
def convert(
    corpora: options.Corpora = None,
    pair: options.Pair = None,
    source: options.Source = None,
    target: options.Target = None,
    output: Output = None,
    output_pair: OutputPair = None,
    overwrite: options.Overwrite = False,
    format: Format = None,
    join_lines: JoinLines = False,
    encoding: options.Encoding = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a corpus in another format or direction, with its text unchanged."""
    destination = _destination(output, output_pair)
    files = options.corpus_of(corpora, pair)
    corpus = xindaya.read_corpus(files, source=source, target=target, encoding=encoding)
    count = xindaya.write_corpus(
        corpus, destination, format=format, join_lines=join_lines, overwrite=overwrite
    )
    if not count:
        log.warning("The corpus has no pairs.")


def _destination(output: Path | None, pair: tuple[Path, Path] | None) -> Path | tuple[Path, Path] | BinaryIO:
    if output and pair:
        raise xindaya.UsageError("Give -o or --output-pair, not both.")
    return pair or unless_dash(output) or sys.stdout.buffer


def _print_stats(counts: "xindaya.CorpusStats") -> None:
    def column(side: "xindaya.SideStats") -> list[str]:
        totals = (f"{count:,}" for count in (side.characters, side.words, side.distinct_words))
        lengths = f"{side.mean_words:.1f}", f"{side.most_words:,}"
        return [side.language or "?", *totals, *lengths, f"{side.empty:,}"]

    print(f"Pairs: {counts.pairs:,}. Duplicates: {counts.duplicates:,}.\n")
    names = ["Language", "Characters", "Words", "Distinct words", "Mean words", "Most words", "Empty"]
    rows = zip(names, column(counts.source), column(counts.target), strict=True)
    print_table([("", "Source", "Target"), *rows])
