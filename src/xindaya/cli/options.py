"""The options that mean the same in every command."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from xindaya.core.errors import InputError, UsageError

if TYPE_CHECKING:
    from xindaya.corpus.corpus import CorpusSource

_CORPUS_HELP = (
    "A TMX, XLIFF, PO, TSV, CSV, XLSX, JSON Lines or `a ||| b` file, a folder of them, - for standard input, "
    "or a prefix: data/test is data/test.zh with data/test.en."
)
_MODEL_HELP = "best, fast, rules, a name, a Hugging Face id, a .gguf file, a folder or llm:NAME."


def _set_quiet(quiet: bool) -> None:
    logging.getLogger("xindaya").setLevel(logging.WARNING if quiet else logging.INFO)


Corpus = Annotated[Path | None, Argument(metavar="[CORPUS]", help=_CORPUS_HELP)]
Corpora = Annotated[list[Path] | None, Argument(metavar="CORPUS", help=_CORPUS_HELP)]
Pair = Annotated[
    tuple[Path, Path] | None,
    Option("--pair", metavar="SOURCE TARGET", help="Two files of any name, line for line, as the corpus."),
]
Source = Annotated[str | None, Option("--from", metavar="LANG", help="Source language: a code or a name.")]
Target = Annotated[str | None, Option("--to", metavar="LANG", help="Target language: a code or a name.")]
Model = Annotated[str | None, Option("--model", "-m", metavar="MODEL", help=_MODEL_HELP)]
Models = Annotated[
    list[str] | None, Option("--model", "-m", metavar="MODEL", help=f"{_MODEL_HELP} Repeatable.")
]
Beam = Annotated[
    int | None, Option(metavar="N", help="Width of the search; 1 is greedy. Default: the model's.")
]
Tokenized = Annotated[
    bool, Option("--tokenized", help="Each line is one sentence, with its words separated by spaces.")
]
Raw = Annotated[
    bool, Option("--raw", help="Give each line to the model as it is: no splitting, protection or retries.")
]
Glossaries = Annotated[
    list[Path] | None,
    Option("--glossary", metavar="FILE", help="Terms to use: CSV, TSV, XLSX, TBX or PO. Repeatable."),
]
Memories = Annotated[
    list[Path] | None,
    Option("--memory", metavar="CORPUS", help="Past translations to reuse, such as a TMX file. Repeatable."),
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an output even if it is not as Xindaya last wrote it.")
]
Strict = Annotated[bool, Option("--strict", help="Exit with 1 if there is a warning, too.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Encoding of the input. Default: detected.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where the model runs.")]
Runtime = Annotated[
    Literal["auto", "pytorch"],
    Option(help="pytorch runs a Transformer that you trained without CTranslate2, and shows every head."),
]
Threads = Annotated[
    int | None,
    Option(metavar="N", help="Threads or processes. Default: one for each core; up to 8 for a model."),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers share the work.")
]
Endpoint = Annotated[
    str | None,
    Option(metavar="URL", help="The server of an llm:NAME model, such as http://127.0.0.1:8080/v1."),
]
Style = Annotated[
    str | None,
    Option(metavar="TEXT", help="How to write, such as literary. For best, a GGUF model or llm:NAME."),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="Seed for anything random.")]
Quiet = Annotated[
    bool, Option("--quiet", "-q", callback=_set_quiet, help="No progress or notices; only warnings.")
]


def fail_if_strict(strict: bool, warnings: int) -> None:
    """Fail a run that gave warnings, if --strict was given. Call it last, when all has been written."""
    if strict and warnings:
        raise InputError(f"--strict allows no warnings, and this run gave {warnings:,}. Its output is whole.")


def corpus_of(corpus: Path | list[Path] | None, pair: tuple[Path, Path] | None) -> "CorpusSource":
    """What CORPUS and --pair name together, in that order."""
    paths = [corpus] if isinstance(corpus, Path) else corpus or []
    if not paths and not pair:
        raise UsageError("Give a CORPUS, or two files with --pair SOURCE TARGET.")
    return [*paths, pair] if pair else [*paths]
