"""`xindaya align sentences`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import xindaya
from xindaya.align.sentences.options import Method
from xindaya.cli import options
from xindaya.core.progress import log


def sentences(
    original: Annotated[
        Path, Argument(metavar="SOURCE", help="Plain text, or any document that translate reads.")
    ],
    translation: Annotated[
        Path, Argument(metavar="TARGET", help="Its translation, in any of those formats.")
    ],
    source: options.Source = None,
    target: options.Target = None,
    presplit: Annotated[bool, Option("--presplit", help="Each line is one sentence.")] = False,
    method: Annotated[Method, Option(help="embeddings downloads a model of 480 MB, once.")] = "lexical",
    beads: Annotated[
        bool, Option("--beads", help="Print the numbers of the sentences, from 0: [0, 1]:[0].")
    ] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help=".tmx, .tsv, .csv, .xlsx or .jsonl. Default: print TSV."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    min_confidence: Annotated[
        float, Option(metavar="P", min=0, max=1, help="Leave out pairs that are less likely to be right.")
    ] = 0,
    omissions: Annotated[
        bool, Option("--omissions", help="Also write the sentences that have no counterpart.")
    ] = False,
    gold: Annotated[
        Path | None, Option(metavar="FILE", help="Reference beads: report precision, recall and F1.")
    ] = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Pair the sentences of a document and its translation, for train and --memory."""
    from xindaya.align.sentences.gold import read_beads
    from xindaya.corpus.outputs import format_of, plan_output
    from xindaya.formats.outputs import reserved
    from xindaya.formats.plain import File

    output = None if str(output) == "-" else output
    if beads and (output or min_confidence):
        raise xindaya.UsageError("--beads prints every bead, so it takes no -o or --min-confidence.")
    files: list[File] = [output] if output else []
    if output and format_of(output) == "prefix":
        # Its two files are named after the languages, so they are known only if those are given.
        languages = [xindaya.parse_language(language) for language in (source, target) if language]
        files = [*plan_output(output, None, *languages).files] if len(languages) == 2 else []
    with reserved(files, [original, translation, *filter(None, [gold])], overwrite=overwrite):
        if gold:
            read_beads(gold, encoding)
        alignment = xindaya.align_sentences(
            original,
            translation,
            source=source,
            target=target,
            presplit=presplit,
            method=method,
            encoding=encoding,
            threads=threads,
        )
        score = alignment.score(gold, encoding=encoding) if gold else None
        log.info("%s", alignment)
        if beads:
            sys.stdout.writelines(f"{bead}\n" for bead in alignment.beads)
        else:
            alignment.write(
                output or sys.stdout.buffer,
                min_confidence=min_confidence,
                omissions=omissions,
                overwrite=overwrite,
            )
    sys.stdout.flush()
    if score:
        print(score, file=sys.stdout if output else sys.stderr)
