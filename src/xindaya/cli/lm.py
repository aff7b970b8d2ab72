"""`xindaya lm`: train, use and convert n-gram language models."""

import re
from json import dumps
from pathlib import Path
from typing import Annotated, BinaryIO

from typer import Argument, Option

import xindaya
from xindaya.cli import options
from xindaya.cli.parsing import Typer
from xindaya.cli.tables import print_table
from xindaya.core.progress import log

app = Typer(help="Train and use n-gram language models.")

Text = Annotated[Path, Argument(metavar="FILE", help="A sentence on each line, or - for standard input.")]
Model = Annotated[Path, Argument(metavar="LM", help="An ARPA file, or a model in Xindaya's own format.")]
Output = Annotated[
    Path,
    Option("--output", "-o", metavar="FILE", help="ARPA if it is x.arpa or compressed; else our own format."),
]
Language = Annotated[
    str | None,
    Option("--language", metavar="LANG", help="Whose rules tokenise the text. Default: by script."),
]


@app.command()
def train(
    file: Text,
    output: Output,
    overwrite: options.Overwrite = False,
    order: Annotated[int, Option(metavar="N", help="The length of the longest n-grams.")] = 5,
    prune: Annotated[
        str, Option(metavar="COUNTS", help="For each order, drop n-grams seen this often or less: 0,0,1.")
    ] = "",
    language: Language = None,
    tokenized: options.Tokenized = False,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Estimate a model by interpolated modified Kneser-Ney."""
    from xindaya.core.threads import check_threads
    from xindaya.formats.outputs import reserved

    check_threads(threads)
    if not re.fullmatch(r"(?:[, ]*\d{1,9}\b)*[, ]*", prune):
        raise xindaya.UsageError(f"--prune takes a count for each order, such as 0,0,1, not {prune!r}.")
    thresholds = list(map(int, re.findall(r"\d+", prune)))
    with reserved([output], [text := _opened(file)], overwrite=overwrite):
        model = xindaya.train_language_model(
            text, order=order, prune=thresholds, language=language, tokenized=tokenized, encoding=encoding
        )
        model.save(output, threads=threads, overwrite=overwrite)
    _announce(model, output)


@app.command()
def score(
    model: Model,
    file: Text,
    lines: Annotated[bool, Option("--lines", help="Print each line's log10 probability instead.")] = False,
    json: options.Json = False,
    language: Language = None,
    tokenized: options.Tokenized = False,
    encoding: options.Encoding = None,
    quiet: options.Quiet = False,
) -> None:
    """Print the perplexity of a text."""
    loaded = xindaya.load_language_model(model, language=language)
    if lines:
        for value in loaded.score_many(_opened(file), tokenized=tokenized, encoding=encoding):
            print(dumps({"log10_probability": value}) if json else f"{value:.6f}")
        return
    found = loaded.perplexity(_opened(file), tokenized=tokenized, encoding=encoding)
    if json:
        print(dumps(found.to_dict()))
        return
    print_table(
        [
            ["Perplexity", f"{found.perplexity:.2f}"],
            ["Without unknown words", f"{found.perplexity_without_unknown:.2f}"],
            ["Log10 probability", f"{found.log10_probability:.2f}"],
            ["Sentences", str(found.sentences)],
            ["Words", str(found.words)],
            ["Unknown words", str(found.unknown_words)],
        ]
    )


@app.command()
def convert(
    model: Model,
    output: Output,
    overwrite: options.Overwrite = False,
    language: Language = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Turn ARPA into our own format, which opens at once, or back."""
    from xindaya.formats.outputs import reserved

    with reserved([output], [model], overwrite=overwrite):
        loaded = xindaya.load_language_model(model, language=language, encoding=encoding)
        loaded.save(output, threads=threads, overwrite=overwrite)
    _announce(loaded, output)


def _opened(file: Path) -> Path | BinaryIO:
    from xindaya.formats.plain import standard_input

    return standard_input() if str(file) == "-" else file


def _announce(model: "xindaya.LanguageModel", output: Path) -> None:
    log.info("Wrote %s. N-grams of each order: %s.", output, ", ".join(map(str, model.sizes)))
