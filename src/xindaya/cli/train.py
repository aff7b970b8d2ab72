"""`xindaya train`: train or fine-tune a model."""

import shlex
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Option

import xindaya
from xindaya.cli import options
from xindaya.cli.flags import with_flags
from xindaya.core.engine import DEFAULT_SEED
from xindaya.training.configuration import EngineName


def train(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the model.")],
    corpus: options.Corpora = None,
    pair: options.Pair = None,
    source: options.Source = None,
    target: options.Target = None,
    engine: Annotated[
        EngineName, Option(help="auto tries those worth training, and keeps the best.")
    ] = "auto",
    base: Annotated[
        str | None, Option(metavar="MODEL", help="Fine-tune this neural model, which is itself not changed.")
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="CORPUS", help="Pairs to tune and score on. Default: some are held out.")
    ] = None,
    dev_pair: Annotated[
        tuple[Path, Path] | None, Option(metavar="SOURCE TARGET", help="Two files as the dev set.")
    ] = None,
    monolingual: Annotated[
        list[Path] | None, Option(metavar="FILE", help="More text in the target language. Repeatable.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE.toml", help="The engine's settings.")] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="Fit the training to this time.")] = None,
    steps: Annotated[
        int | None, Option(metavar="N", help="Train a neural model for so many steps. Default: 30 passes.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from where a stopped run got to.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a model, once the new one is whole.")
    ] = False,
    tokenized: options.Tokenized = False,
    json: options.Json = False,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    seed: options.Seed = DEFAULT_SEED,
    quiet: options.Quiet = False,
) -> None:
    """Train a translator on your own bilingual text."""
    from xindaya.engines.neural.training.distributed.process_group import LaunchEnv, Relayed

    launch = LaunchEnv.read()
    try:
        report = xindaya.train(
            options.corpus_of(corpus, pair),
            output,
            source=source,
            target=target,
            engine=engine,
            base=base,
            dev=options.corpus_of(dev, dev_pair) if dev or dev_pair else None,
            monolingual=monolingual or (),
            config=config,
            minutes=minutes,
            steps=steps,
            tokenized=tokenized,
            resume=resume,
            overwrite=overwrite,
            encoding=encoding,
            device=device,
            threads=threads,
            cluster=cluster,
            seed=seed,
        )
    except BaseException as error:
        # One process on each machine reports it. If another failed first, torchrun would cut that one short.
        if launch.local_rank and isinstance(error.__cause__, Relayed):
            return
        raise
    if launch.rank:
        return
    if json:
        print(dumps(report.to_dict(), ensure_ascii=False))
        return
    print(with_flags(report.to_text()))
    # A base may have other pairs, or another script.
    flags = ["--from", report.source, "--to", report.target] * (report.engine == "base")
    command = ["xindaya", "translate", "--model", str(output), *flags, *["--tokenized"] * tokenized, "TEXT"]
    print(f"Use it with: {shlex.join(command)}")
