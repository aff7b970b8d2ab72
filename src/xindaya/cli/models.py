"""`xindaya models`: list, fetch, import, export, check and remove models."""

from collections.abc import Sequence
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

app = Typer(help="List, get, import, export, check and remove models.")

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
        notes += ["failed its self-check"] * (model.self_check == "failed")
        notes += ["only by name"] * model.by_name_only
        languages = show_pairs(model) if model.sources else "hundreds"
        rows.append([model.name, languages, str(model.megabytes), model.licence, ", ".join(notes)])
    print_table(rows)
    _explain_roles(source, target)


@app.command("get")
def get_model(
    model: Annotated[
        str | None,
        Argument(
            metavar="[MODEL]",
            help="best, fast, a catalogue name, a Hugging Face id such as owner/name or owner/name:Q8_0, "
            "or embedder. Default: the one that translate would use for the pair.",
        ),
    ] = None,
    source: options.Source = None,
    target: options.Target = None,
    name: Name = None,
    prompt: Prompt = None,
    precision: Precision = "int8",
    quiet: options.Quiet = False,
) -> None:
    """Download, install and check a model, for use offline.

    best is the best model that fits this machine's memory, about 1.3 GB for dozens of languages. fast is the
    small model for one pair: without --from and --to, Chinese and English, both ways.
    """
    from xindaya.models.names import role_named
    from xindaya.models.selection import fast_pairs

    pairs: Sequence[tuple[str | None, str | None]] = [(source, target)]
    if model and role_named(model) == "fast" and not (source or target):
        pairs = fast_pairs(None, None)
    for one, other in pairs:
        _announce(
            xindaya.get_model(model, name=name, source=one, target=other, prompt=prompt, precision=precision)
        )


@app.command("import")
def import_model(
    folder: Annotated[
        Path,
        Argument(
            metavar="PATH", help="A GGUF file, a Xindaya, Transformers or CTranslate2 folder, or a moses.ini."
        ),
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
    """Install and check a copy of a model. Give --from and --to if its files do not name its languages."""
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
def check_model(
    model: Annotated[
        str | None,
        Argument(
            metavar="[MODEL]",
            help="An installed model, a folder or a GGUF file. Default: all pretrained models and rules.",
        ),
    ] = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Score a model on a few built-in sentences. One that fails is not made the default.

    For a rule-based model, report the rules that conflict, can never fire, or fail their examples.
    """
    from xindaya.models.checking import models_to_check

    models, failed = models_to_check(model), []
    for name, is_rule_set in models:
        try:
            if is_rule_set:
                _check_rules(name)
            else:
                _self_check(name, device, threads)
        except xindaya.ModelError as error:
            if len(models) == 1:
                raise
            log.warning("%s", error)
            failed.append(name)
    if failed:
        raise xindaya.ModelError(f"Of {len(models)} models, these did not pass: {', '.join(failed)}.")


@app.command("remove")
def remove_model(name: Annotated[str, Argument(metavar="NAME")], quiet: options.Quiet = False) -> None:
    """Delete an installed model."""
    xindaya.remove_model(name)
    log.info("Removed %s.", name)


def _check_rules(model: str) -> None:
    if problems := xindaya.check_rules(model):
        print(*problems, sep="\n")
        raise xindaya.ModelError(f"Problems in {model}: {len(problems)}. Each has its file and line above.")
    log.info("Every rule of %s can fire, and translates its examples as they say.", model)


def _self_check(model: str, device: Literal["auto", "cpu", "cuda"], threads: int | None) -> None:
    from xindaya.models.self_check import failure_advice

    check = xindaya.check_model(model, device=device, threads=threads)
    print(check.report, flush=True)
    if check.passed is False:
        raise xindaya.ModelError(f"The self-check failed. {failure_advice(model)}")


def _explain_roles(source: str | None, target: str | None) -> None:
    """Say which models of the list the two names stand for."""
    from xindaya.models.selection import fast_pairs, preferred

    source, target = (xindaya.parse_language(one) if one else None for one in (source, target))
    if best := preferred("best", source, target):
        log.info("--model best is %s on this machine.", best.name)
    for pair in fast_pairs(source, target):
        if fast := preferred("fast", *pair):
            log.info("--model fast is %s from %s to %s.", fast.name, *pair)


def _announce(model: "xindaya.ModelInfo") -> None:
    from xindaya.core.pairs import show_pairs

    facts = f"{model.megabytes} MB; licence {model.licence}"
    if model.sources:
        facts = f"{show_pairs(model)}; {facts}"
    log.info("%s is in %s (%s).", model.name, model.path, facts)
    print(model.name)
