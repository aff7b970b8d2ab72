"""`xindaya models`: list, fetch, import, export, check and remove models."""

from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import xindaya
from xindaya.cli import options
from xindaya.cli.parsing import Typer
from xindaya.cli.tables import print_table
from xindaya.core.progress import log

app = Typer(help="List, get, import, export and remove models, and check rules.")

Name = Annotated[str | None, Option("--name", metavar="NAME", help="The name to install it under.")]
Prompt = Annotated[
    str | None, Option(metavar="TEXT", help="What a fine-tuned T5 model expects before each sentence.")
]
Precision = Annotated[Literal["int8", "float32"], Option(help="float32 is exact, larger and slower.")]


@app.command("list")
def list_models(
    source: options.Source = None, target: options.Target = None, json: options.Json = False
) -> None:
    """Show the installed models and the catalogue, in order of preference."""
    from xindaya.core.pairs import show_pairs

    models = xindaya.list_models(source=source, target=target)
    if json:
        print(dumps([asdict(model) for model in models], ensure_ascii=False, default=str))
        return
    rows = [["Name", "Languages", "MB", "Licence", "Status"]]
    for model in models:
        notes = ["installed" if model.path else "available" if model.tested else "available, untested"]
        notes += ["only by name"] * model.by_name_only
        languages = show_pairs(model) if model.sources else "hundreds"
        rows.append([model.name, languages, str(model.megabytes), model.licence, ", ".join(notes)])
    print_table(rows)


@app.command("get")
def get_model(
    model: Annotated[
        str | None,
        Argument(
            metavar="[MODEL]", help="A catalogue name or a Hugging Face id. Default: the best for the pair."
        ),
    ] = None,
    source: options.Source = None,
    target: options.Target = None,
    name: Name = None,
    prompt: Prompt = None,
    precision: Precision = "int8",
    quiet: options.Quiet = False,
) -> None:
    """Download and install a model, for use offline."""
    got = xindaya.get_model(
        model, name=name, source=source, target=target, prompt=prompt, precision=precision
    )
    _announce(got)


@app.command("import")
def import_model(
    folder: Annotated[
        Path,
        Argument(metavar="DIR", help="A Xindaya, Transformers or CTranslate2 folder, or a moses.ini."),
    ],
    source: options.Source = None,
    target: options.Target = None,
    name: Name = None,
    prompt: Prompt = None,
    precision: Precision = "int8",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an installed model of that name.")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Install a copy of a model folder. Give --from and --to if its files do not name its languages."""
    model = xindaya.import_model(
        folder,
        name=name,
        source=source,
        target=target,
        prompt=prompt,
        precision=precision,
        overwrite=overwrite,
    )
    _announce(model)


@app.command("export")
def export_model(
    model: Annotated[str, Argument(metavar="MODEL", help="rules, or an installed model.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier copy, and any edits in its files.")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Copy a model into a folder, to carry it elsewhere or to edit its rules."""
    xindaya.export_model(model, folder, overwrite=overwrite)
    log.info("Wrote %s. Use it with --model %s.", folder, folder)


@app.command("check")
def check_rules(
    model: Annotated[str, Argument(metavar="[FOLDER]", help="Default: the built-in rules.")] = "rules",
    quiet: options.Quiet = False,
) -> None:
    """Report the rules that conflict, can never fire, or fail their examples."""
    if problems := xindaya.check_rules(model):
        print(*problems, sep="\n")
        raise xindaya.ModelError(f"Problems in {model}: {len(problems)}. Each has its file and line above.")
    log.info("Every rule of %s can fire, and translates its examples as they say.", model)


@app.command("remove")
def remove_model(name: Annotated[str, Argument(metavar="NAME")], quiet: options.Quiet = False) -> None:
    """Delete an installed model."""
    xindaya.remove_model(name)
    log.info("Removed %s.", name)


def _announce(model: "xindaya.ModelInfo") -> None:
    from xindaya.core.pairs import show_pairs

    facts = f"{show_pairs(model)}; {model.megabytes} MB; licence {model.licence}"
    log.info("%s is in %s (%s).", model.name, model.path, facts)
    print(model.name)
