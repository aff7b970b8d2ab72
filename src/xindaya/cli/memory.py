"""`xindaya memory`: work with translation memories."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import xindaya
from xindaya.cli import options
from xindaya.cli.parsing import Typer
from xindaya.core.progress import log

app = Typer(help="Export a project's translation memory.")


@app.command()
def export(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The TMX file to write.")],
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="The project, or a folder in it.", show_default=False)
    ] = Path(),
    targets: Annotated[
        list[str] | None, Option("--to", metavar="LANG", help="Only this language. Repeatable.")
    ] = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Write the sentences that people have translated or confirmed in a project, as TMX."""
    counts = xindaya.export_memory(folder, output, targets=targets, overwrite=overwrite)
    each = ", ".join(f"{count:,} in {language}" for language, count in counts.items())
    log.info("Wrote %s. Confirmed sentences: %s.", output, each)
