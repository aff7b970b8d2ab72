"""The `xindaya` command, with each of its subcommands."""

from typing import Annotated

import typer

import xindaya
from xindaya.cli import (
    align,
    check,
    corpus,
    evaluate,
    explain,
    init,
    lm,
    memory,
    models,
    serve,
    sync,
    train,
    translate,
)
from xindaya.cli.parsing import Typer
from xindaya.cli.questions import ask_at_terminal
from xindaya.models.consent import ASK

app = Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(translate.translate)
app.command()(init.init)
app.command()(sync.sync)
app.command()(check.check)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(explain.explain)
app.command()(serve.serve)
app.add_typer(align.app, name="align")
app.add_typer(corpus.app, name="corpus")
app.add_typer(lm.app, name="lm")
app.add_typer(memory.app, name="memory")
app.add_typer(models.app, name="models")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"xindaya {xindaya.__version__}")
        raise typer.Exit


@app.callback()
def root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Xindaya (信达雅): machine translation that runs on your own computer."""
    # A server runs unattended, even if it was started at a terminal.
    if context.invoked_subcommand != "serve":
        token = ASK.set(ask_at_terminal)
        context.call_on_close(lambda: ASK.reset(token))
