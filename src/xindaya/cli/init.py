"""`xindaya init`: start a project in the current folder."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import xindaya
from xindaya.cli import options
from xindaya.core.progress import log

_MOST_SHOWN = 100


def init(
    files: Annotated[
        list[Path], Argument(metavar="FILES...", help="The files or folders to translate. . is this folder.")
    ],
    source: Annotated[str, Option("--from", metavar="LANG", help="Source language: a code or a name.")],
    targets: Annotated[list[str], Option("--to", metavar="LANG", help="Target language. Repeatable.")],
    model: options.Model = None,
    glossaries: options.Glossaries = None,
    memories: options.Memories = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Start a project: write xindaya.toml, which says what sync keeps translated.

    It recognises the layouts of apps and of docs, and follows the translations that exist.
    """
    project = xindaya.init_project(
        files,
        source=source,
        targets=targets,
        model=model,
        glossaries=glossaries or (),
        memories=memories or (),
        overwrite=overwrite,
    )
    translated = [pair for pair in project.pairs if pair.format]
    sources = [list(pairs) for _, pairs in groupby(translated, lambda pair: pair.source)]
    existing = {
        pair.target for pair in translated if pair.target != pair.source and Path(pair.target).exists()
    }
    for pairs in sources[:_MOST_SHOWN]:
        names = dict.fromkeys(pair.target + " (exists)" * (pair.target in existing) for pair in pairs)
        is_own_target = pairs[0].target == pairs[0].source
        print(pairs[0].source, "->", "itself, in every language" if is_own_target else ", ".join(names))
    if len(sources) > _MOST_SHOWN:
        print(f"... and {len(sources) - _MOST_SHOWN:,} more, by the same patterns")
    if copied := len({pair.source for pair in project.pairs if not pair.format}):
        print(f"Pictures and styles to copy beside the translations: {copied:,}")
    kept = " The translations that exist are kept, as people's work." if existing else ""
    log.info("Wrote xindaya.toml.%s\nNext, to translate, run: xindaya sync", kept)
