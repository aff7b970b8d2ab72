"""`xindaya align sentences`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import xindaya
from xindaya.align.sentences.options import Method
from xindaya.cli import options
from xindaya.core.progress import log

if TYPE_CHECKING:
    from xindaya.formats.plain import File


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
    from xindaya.formats.outputs import check_outputs, reserved

    output = None if str(output) == "-" else output
    if beads and (output or min_confidence):
        raise xindaya.UsageError("--beads prints every bead, so it takes no -o or --min-confidence.")
    inputs = [original, translation, *filter(None, [gold])]
    # Where it is a prefix, it is not itself written, but must still name a place and no input.
    check_outputs([output], inputs, overwrite=True)
    with reserved(_files(output, source, target) if output else [], inputs, overwrite=overwrite):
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


def _files(output: Path, source: str | None, target: str | None) -> Sequence["File"]:
    """Return the files that -o names. Until its languages are detected, a prefix may name any side."""
    from xindaya.corpus.folders import corpus_files
    from xindaya.corpus.outputs import format_of, plan_output

    if format_of(output) != "prefix":
        return [output]
    if source and target:
        return plan_output(output, None, xindaya.parse_language(source), xindaya.parse_language(target)).files
    return list(corpus_files([output]))
