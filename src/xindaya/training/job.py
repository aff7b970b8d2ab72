"""The `train` function: check the arguments, read the corpus, run a trainer, and deliver the model."""

import os
import tempfile
import time
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import parse_language
from xindaya.corpus.corpus import Corpus, CorpusSource
from xindaya.corpus.parallel import FilePath
from xindaya.corpus.spool import Spool
from xindaya.engines.neural.settings import Device, Hardware
from xindaya.engines.neural.training.distributed.launch import run_on_rank_0
from xindaya.engines.neural.training.distributed.process_group import CURRENT_GROUP
from xindaya.formats.plain import read_lines
from xindaya.models import store
from xindaya.models.names import stored_name
from xindaya.training import data
from xindaya.training.auto import AutoTraining
from xindaya.training.base_model import base_languages
from xindaya.training.configuration import EngineName
from xindaya.training.interface import Inputs, open_corpora
from xindaya.training.registry import FINE_TUNED, Training, TrainingRequest, is_neural, training_for
from xindaya.training.report import TrainingReport
from xindaya.training.scoring import p_values_of, scores_of
from xindaya.training.workspace import TOKENIZED_KEY, Workspace


def train(
    corpus: CorpusSource | Corpus,
    output: FilePath,
    *,
    source: str | None = None,
    target: str | None = None,
    engine: EngineName = "auto",
    base: FilePath | None = None,
    dev: CorpusSource | Corpus | None = None,
    monolingual: FilePath | Sequence[FilePath] = (),
    config: FilePath | Mapping[str, Any] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    tokenized: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    encoding: str | None = None,
    device: Device = "auto",
    threads: int | None = None,
    cluster: str | None = None,
    seed: int = DEFAULT_SEED,
) -> TrainingReport:
    """Train a model in the folder `output`. With no `dev`, some pairs are held out to tune and score it.

    `base` names a model to fine-tune, and `cluster` a Dask scheduler. `config` is a TOML file, or its values.
    `monolingual` names files of further text in the target language, for a statistical engine.
    A neural engine takes either `minutes`, for the whole call, or `steps`.
    Under torchrun, every process makes the same call, and returns or raises the same.
    """
    began, arguments = time.monotonic(), dict(locals())

    def work(threads: int | None) -> TrainingReport:
        if engine not in get_args(EngineName):
            raise UsageError(f"Unknown engine {engine!r}. Choose among {', '.join(get_args(EngineName))}.")
        if base is not None and engine != "auto":
            raise UsageError("A fine-tuned model has the engine of its `base=`. Leave out `engine=`.")
        name = engine if base is None else FINE_TUNED
        texts = [monolingual] if isinstance(monolingual, str | os.PathLike) else list(monolingual)
        _check_options(name, bool(texts), cluster)
        if base is not None:
            _require_apart(os.fspath(base), Path(output))
        with _settings(config, name) as given:
            request = TrainingRequest(
                engine=name,
                base=None if base is None else os.fspath(base),
                given=given,
                minutes=minutes,
                steps=steps,
                began=began,
                device=device,
                seed=seed,
            )
            training = AutoTraining(request) if name == "auto" else training_for(request)
        workspace = Workspace(Path(output), resume=resume, overwrite=overwrite)
        CURRENT_GROUP.get().require_shared(workspace.folder)
        if cluster is not None:
            from xindaya.compute.cluster import check_cluster

            check_cluster(cluster, workspace.folder)
        named = source and parse_language(source), target and parse_language(target)
        usual = base_languages(os.fspath(base), *named) if base is not None else (None, None)
        opened, dev_pairs, *languages = open_corpora(corpus, dev, named, usual, encoding)
        for file in texts:
            data.check_monolingual(file, languages[0], languages[1], encoding)
        with _spooled(opened) as pairs:
            data.warn_of_mistakes(pairs, dev_pairs, tokenized)
            inputs = Inputs(
                pairs=pairs,
                dev=dev_pairs,
                monolingual=texts,
                source=languages[0],
                target=languages[1],
                tokenized=tokenized,
                encoding=encoding,
                seed=seed,
                threads=threads,
                cluster=cluster,
            )
            return _delivered(training, name, inputs, workspace, Path(output))

    facts = {key: _described(value) for key, value in arguments.items() if key != "threads"}
    return run_on_rank_0(work, Hardware(device=device, threads=threads), facts)


def _described(argument: object) -> str:
    """Describe an argument in words that are the same in every process."""
    if isinstance(argument, Mapping):
        return _described(sorted(argument.items(), key=str))
    if isinstance(argument, list | tuple):
        return f"({', '.join(map(_described, argument))})"
    return "a Corpus" if isinstance(argument, Corpus) else str(argument)


@contextmanager
def _spooled(corpus: Corpus) -> Iterator[data.Pairs]:
    with tempfile.TemporaryFile() as temporary:
        pairs = Spool(temporary)
        for pair in data.read_pairs(corpus):
            pairs.append(pair)
        if not pairs:
            raise InputError("The corpus holds no pairs with text on both sides. There is nothing to learn.")
        yield pairs


def _delivered(
    training: Training, name: str, inputs: Inputs, workspace: Workspace, output: Path
) -> TrainingReport:
    """Train in the workspace, score the model, and move it to its place."""
    with workspace.opened(_identity(name, inputs) | training.identity(inputs)) as folder:
        outcome = training.run(inputs, folder, workspace.output.name)
        engine, scores = outcome.engine or name, scores_of(outcome.translations, outcome.dev, inputs)
        provenance = {"engine": engine, "pairs": str(outcome.pairs), "seed": str(inputs.seed)}
        provenance |= {key: f"{value:.2f}" for key, value in scores.items()}
        replace(outcome.manifest, provenance={**provenance, **outcome.provenance}).write(outcome.model)
        workspace.deliver(outcome.model)
    before = outcome.base_translations
    return TrainingReport(
        path=output,
        engine=engine,
        source=inputs.source,
        target=inputs.target,
        pairs=outcome.pairs,
        dev_pairs=len(outcome.translations),
        scores=scores,
        base_scores=scores_of(before, outcome.dev, inputs),
        p_values=p_values_of(outcome.translations, before, outcome.dev, inputs) if before else {},
        candidates=outcome.candidates,
    )


def _check_options(engine: str, has_monolingual: bool, cluster: str | None) -> None:
    if is_neural(engine) and has_monolingual:
        raise UsageError("A neural model learns only from pairs. Leave out `monolingual=`.")
    if is_neural(engine) and cluster:
        raise UsageError("A neural model trains on several machines under torchrun. Leave out `cluster=`.")
    if not is_neural(engine) and CURRENT_GROUP.get().world_size > 1:
        raise UsageError(
            f'`engine="{engine}"` does not run under torchrun. Give `engine="transformer"`, rnn or conv, or '
            "a `base=`; or run it without torchrun, and with `cluster=` for more machines."
        )


def _require_apart(base: str, output: Path) -> None:
    """Raise a UsageError if the output is the base's folder, or lies inside it."""
    folders = [store.folder_of(name) for name in (base, stored_name(base)) if store.is_installed(name)]
    if store.is_model_folder(named := Path(base).expanduser()) or (named / "config.json").exists():
        folders.append(named)
    places = [place for place in (output.resolve(), *output.resolve().parents) if place.exists()]
    if any(place.samefile(folder) for place in places for folder in folders):
        raise UsageError(f"Writing to {output} would change the base. Name a new folder.")


@contextmanager
def _settings(config: FilePath | Mapping[str, Any] | None, engine: str) -> Iterator[dict[str, Any]]:
    """Read the user's settings, and report any ValueError in the block as a fault in them."""
    page = "fine-tuning" if engine == FINE_TUNED else "neural" if is_neural(engine) else "training"
    try:
        if isinstance(config, str | os.PathLike):
            yield tomllib.loads("\n".join(read_lines(config)))
        else:
            yield dict(config or {})
    except ValueError as error:
        name = config if isinstance(config, str | os.PathLike) else "The config"
        raise UsageError(f"{name}: {error}. See docs/{page}.md.") from error


def _identity(engine: str, inputs: Inputs) -> dict[str, str]:
    """Return what must be the same for any run to be resumed. The keys are stored in job.json."""
    return {
        "engine": engine,
        "pair of languages": f"{inputs.source} {inputs.target}",
        TOKENIZED_KEY: str(inputs.tokenized),
        "seed": str(inputs.seed),
        "corpus": data.fingerprint(chain.from_iterable(inputs.pairs)),
        "dev set": data.fingerprint(chain.from_iterable(inputs.dev)),
    }
