"""`xindaya align`: sentence alignment and word alignment."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import xindaya
from xindaya.align.sentences.options import Method as SentenceMethod
from xindaya.align.words.shared.options import (
    DRAWN_PAIRS,
    Direction,
    Format,
    Method,
    Symmetrization,
    check_first,
    check_format,
    format_of,
)
from xindaya.cli import options
from xindaya.cli.parsing import Typer, unless_dash
from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.progress import log

if TYPE_CHECKING:
    from xindaya.formats.plain import File

app = Typer(help="Pair the sentences of a translation, or link their words.")


@app.command()
def sentences(
    original: Annotated[
        Path, Argument(metavar="SOURCE", help="Plain text, any document that translate reads, or a folder.")
    ],
    translation: Annotated[
        Path, Argument(metavar="TARGET", help="Its translation, or a folder of translations.")
    ],
    source: options.Source = None,
    target: options.Target = None,
    presplit: Annotated[bool, Option("--presplit", help="Each line is one sentence.")] = False,
    method: Annotated[
        SentenceMethod, Option(help="embeddings downloads a model of 480 MB, once.")
    ] = "lexical",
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
    """Pair the sentences of a document and its translation, for train and --memory.

    The files of two folders are paired by name, and catalogues by key.
    """
    from xindaya.align.sentences.gold import read_beads
    from xindaya.formats.outputs import check_outputs, reserved

    output = unless_dash(output)
    if beads and (output or min_confidence):
        raise xindaya.UsageError("--beads prints every bead, so it takes no -o or --min-confidence.")
    if (beads or gold) and original.is_dir():
        raise xindaya.UsageError("--beads and --gold number the sentences of one document. Give two files.")
    inputs = [original, translation, *filter(None, [gold])]
    # An output that is a prefix is not itself written, but its folder must exist, and it must be no input.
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
    if alignment.failures:
        first = next(iter(alignment.failures))
        raise xindaya.InputError(f"Files not aligned: {len(alignment.failures)}. The first is {first}.")


def _files(output: Path, source: str | None, target: str | None) -> Sequence["File"]:
    """Return the files that -o names. Until its languages are detected, a prefix may name any side."""
    from xindaya.corpus.folders import corpus_files
    from xindaya.corpus.writing import format_of, plan_output

    if format_of(output) != "prefix":
        return [output]
    if source and target:
        return plan_output(output, None, xindaya.parse_language(source), xindaya.parse_language(target)).files
    return list(corpus_files([output]))


@app.command()
def words(
    corpora: options.Corpora = None,
    pair: options.Pair = None,
    source: options.Source = None,
    target: options.Target = None,
    tokenized: Annotated[
        bool | None,
        Option(
            "--tokenized/--no-tokenized",
            help="Words are already separated by spaces. Default: no, or as saved.",
        ),
    ] = None,
    lowercase: Annotated[
        bool | None, Option("--lowercase/--keep-case", help="Default: lower case, unless --tokenized.")
    ] = None,
    method: Annotated[Method | None, Option(help="Default: best.")] = None,
    iterations: Annotated[
        str | None,
        Option(metavar="N", help="For every stage, or for some: ibm1=5,hmm=3. Default: the method's."),
    ] = None,
    dictionary: Annotated[
        bool | None,
        Option("--dictionary/--no-dictionary", help="Whether best uses CC-CEDICT. Default: it does."),
    ] = None,
    direction: Annotated[
        Direction | None,
        Option(help="Forward links each target word once at most, reverse each source word. Default: both."),
    ] = None,
    symmetrize: Annotated[
        Symmetrization | None,
        Option(help="How to join the directions. Default: posterior for best, else grow-diag-final-and."),
    ] = None,
    format: Annotated[
        Format | None,
        Option("--format", help="0-0 1-2 (the default); GIZA++'s A3; word pairs; JSON Lines; or a drawing."),
    ] = None,
    first: Annotated[
        int | None, Option(metavar="N", help=f"How many pairs svg and html draw. Default: {DRAWN_PAIRS}.")
    ] = None,
    json: Annotated[bool, Option("--json", help="The same as --format json.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="For the links. Default: standard output.")
    ] = None,
    gold: Annotated[
        Path | None,
        Option(metavar="FILE", help="Reference links for the first pairs: report precision, recall and AER."),
    ] = None,
    lexicon: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a table of linked words: .tsv, .csv, .xlsx or .jsonl."),
    ] = None,
    min_links: Annotated[
        int, Option(metavar="N", min=1, help="The fewest links for an entry of the lexicon.")
    ] = 1,
    save: Annotated[Path | None, Option(metavar="DIR", help="Keep the aligner in a new folder.")] = None,
    overwrite: options.Overwrite = False,
    load: Annotated[Path | None, Option(metavar="DIR", help="Use a saved aligner, and do not train.")] = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    seed: Annotated[
        int, Option(metavar="N", min=0, help="No method is random, so any seed gives the same links.")
    ] = DEFAULT_SEED,
    quiet: options.Quiet = False,
) -> None:
    """Learn which words translate which, and print one line of links for each pair."""
    from xindaya.align.words.aligner import score_against
    from xindaya.align.words.results.gold import read_gold
    from xindaya.align.words.results.lexicon import check_table_name
    from xindaya.align.words.storage import check_free
    from xindaya.formats.outputs import reserved

    files, format = options.corpus_of(corpora, pair), _format(format, json, output)
    check_first(first, format)
    output = unless_dash(output)
    given = {"iterations": _iterations(iterations), "lowercase": lowercase, "dictionary": dictionary}
    training = {name: value for name, value in given.items() if value is not None}
    if load and (save or training):
        raise xindaya.UsageError(f"--load does not train, so it takes no --{next(iter(training), 'save')}.")
    aligner = xindaya.load_aligner(load) if load else None
    if aligner and method not in (None, aligner.method):
        raise xindaya.UsageError(
            f"{load} holds the method {aligner.method}, not {method}. Leave out --method."
        )
    if aligner and not (source or target):
        source, target = aligner.source, aligner.target
    if format == "giza" and (not aligner or aligner.direction == "both"):
        check_format(format, direction := direction or "forward")
    if lexicon:
        check_table_name(lexicon)
    if save:
        check_free(save, overwrite)
    corpus = xindaya.read_corpus(files, source=source, target=target, encoding=encoding)
    outputs = [path for path in (output, lexicon) if path]
    _check_names(outputs, save or load)
    with reserved(outputs, [*corpus.files, *filter(None, [gold])], overwrite=overwrite, folder=save):
        reference = read_gold(gold, encoding) if gold else None

        settings: dict[str, Any] = {"symmetrize": symmetrize, "threads": threads, "cluster": cluster}
        if aligner:
            alignments = aligner.align(corpus, direction=direction, tokenized=tokenized, **settings)
        else:
            settings |= training | {"method": method or "best", "direction": direction or "both"}
            alignments = xindaya.align_words(corpus, tokenized=bool(tokenized), **settings)
        # These are written before the links, which a reader such as `head` may cut off.
        if save:
            alignments.aligner.save(save, overwrite=overwrite)
        if lexicon:
            alignments.write_lexicon(lexicon, min_links=min_links, overwrite=overwrite)
        alignments.write(output or sys.stdout.buffer, format=format, first=first, overwrite=overwrite)
    if save:
        log.info("Saved the aligner. Use it with --load %s.", save)
    sys.stdout.flush()
    if format == "pharaoh" and not (aligner.tokenized if aligner and tokenized is None else tokenized):
        log.info(
            "The links count Xindaya's tokens. See them with --format words or --json, or give --tokenized."
        )
    if reference:
        print(score_against(alignments, reference), file=sys.stdout if output else sys.stderr)


def _format(format: Format | None, json: bool, output: Path | None) -> Format:
    if json and format not in (None, "json"):
        raise xindaya.UsageError(f"--json and --format {format} ask for different things. Give one.")
    return format or ("json" if json else format_of(output))


def _iterations(text: str | None) -> int | dict[str, int] | None:
    if text is None:
        return None
    if re.fullmatch(r"\d{1,9}", text):
        return int(text)
    stages = [re.fullmatch(r"\s*(\w+)\s*=\s*(\d{1,9})\s*", part) for part in text.lower().split(",")]
    if not all(stages):
        raise xindaya.UsageError(
            f"--iterations takes a number, or stages such as ibm1=5,hmm=3, not {text!r}."
        )
    return {stage[1]: int(stage[2]) for stage in stages if stage}


def _check_names(outputs: list[Path], aligner: Path | None) -> None:
    for path in outputs:
        if str(path) == "-":
            raise xindaya.UsageError("The lexicon needs a file of its own. Give --lexicon FILE.")
        if aligner and path.resolve().is_relative_to(aligner.resolve()):
            raise xindaya.UsageError(f"{aligner} is for the aligner alone. Write {path.name} somewhere else.")
