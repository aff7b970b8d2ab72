"""`xindaya explain`: show why a model translates a text as it does."""

import shutil
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import xindaya
from xindaya.cli import options
from xindaya.cli.parsing import unless_dash
from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.progress import log

_WIDEST = 120


def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="A few sentences. Put -- before a leading dash.")],
    source: options.Source = None,
    target: options.Target = None,
    model: options.Model = None,
    endpoint: options.Endpoint = None,
    style: options.Style = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="An .html, .svg, .json or .txt file.")
    ] = None,
    overwrite: options.Overwrite = False,
    compare: Annotated[
        str | None, Option(metavar="TEXT", help="Your own translation: why did the model not write it?")
    ] = None,
    language: Annotated[Literal["en", "zh"], Option(help="The language of the explanation.")] = "en",
    json: options.Json = False,
    glossary: options.Glossaries = None,
    memory: options.Memories = None,
    beam: options.Beam = None,
    tokenized: options.Tokenized = False,
    raw: options.Raw = False,
    device: options.Device = "auto",
    runtime: options.Runtime = "auto",
    threads: options.Threads = None,
    seed: options.Seed = DEFAULT_SEED,
    quiet: options.Quiet = False,
) -> None:
    """Show why a model translates a text as it does.

    Rules show their trees and senses, a statistical model its phrases and features, a neural model its
    probabilities and attention, and a language model (best, a GGUF file or llm:NAME) its prompt, its reply
    and each token's probability. A page (-o FILE.html) shows the most.
    """
    from xindaya.corpus.folders import corpus_files
    from xindaya.explain.explanation import check_name, check_texts
    from xindaya.formats.jsonl import json_line
    from xindaya.formats.outputs import reserved
    from xindaya.models.loading import check_style

    check_texts(text, compare)
    output = unless_dash(output)
    if output and check_name(output) != ".json" and json:
        raise xindaya.UsageError(f"--json and -o {output.name} ask for different things. Give one.")
    check_style([model], style)
    hardware: dict[str, Any] = {"device": device, "runtime": runtime, "threads": threads}
    decoding: dict[str, Any] = {"beam": beam, "tokenized": tokenized, "raw": raw, "seed": seed}
    guidance: dict[str, Any] = {"glossary": glossary, "memory": memory, "style": style}
    with reserved([output], corpus_files([*(glossary or ()), *(memory or ())]), overwrite=overwrite):
        translator = xindaya.load(model, source=source, target=target, endpoint=endpoint, **hardware)
        explanation = xindaya.explain_translation(translator, text, compare=compare, **decoding, **guidance)
        if output:
            explanation.save(output, language, overwrite=overwrite)
    if output:
        log.info("Wrote %s.", output)
    elif json:
        print(json_line(explanation.to_dict()))
    else:
        width = min(shutil.get_terminal_size((100, 0)).columns, _WIDEST)
        print(explanation.to_text(language, width=width), end="")
