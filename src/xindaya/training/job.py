"""From a corpus to a model folder, with its score on pairs that it was not trained on."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import xindaya
from xindaya.compute.chunks import Runner
from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import parse_language
from xindaya.core.manifest import Manifest
from xindaya.core.progress import log
from xindaya.core.settings import parse_settings
from xindaya.corpus.reading import Corpus, CorpusSource, check_direction, read_corpus
from xindaya.corpus.sameness import skeleton
from xindaya.engines.statistical.learning.builder import Material
from xindaya.engines.statistical.learning.recipes import PhraseRecipe, WordRecipe
from xindaya.engines.statistical.settings import KIND, Settings
from xindaya.formats.plain import read_lines
from xindaya.metrics.scores import metrics_for
from xindaya.models.loading import load
from xindaya.training import data, statistical
from xindaya.training.configuration import Config, EngineName, chosen_engine
from xindaya.training.workspace import Workspace

FilePath = str | os.PathLike[str]
_SHARE_WORTH_RETRAINING = 0.02


@dataclass(frozen=True, kw_only=True)
class TrainingReport:
    path: Path
    engine: str
    source: str
    target: str
    pairs: int
    """That the model learnt from, after cleaning."""
    dev_pairs: int
    scores: Mapping[str, float]
    """BLEU and chrF on the dev pairs. Empty if there were none."""

    def to_dict(self) -> dict[str, Any]:
        """The form that `--json` prints."""
        return asdict(self) | {"path": str(self.path)}


def train(
    corpus: CorpusSource | Corpus,
    output: FilePath,
    *,
    source: str | None = None,
    target: str | None = None,
    engine: EngineName = "auto",
    dev: CorpusSource | Corpus | None = None,
    monolingual: FilePath | Sequence[FilePath] = (),
    config: Config | None = None,
    tokenized: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    encoding: str | None = None,
    threads: int | None = None,
    seed: int = DEFAULT_SEED,
) -> TrainingReport:
    """Train a model in the folder `output`. With no `dev`, some pairs are held out to tune and score it.

    `monolingual` names files of further text in the target language.
    """
    name, runner = chosen_engine(engine), Runner(threads)
    recipe = _recipe(name, config)
    workspace = Workspace(Path(output), resume=resume, overwrite=overwrite)
    texts = [monolingual] if isinstance(monolingual, str | os.PathLike) else list(monolingual)
    given = _material(corpus, dev, texts, source, target, tokenized, encoding)
    job = {
        "version of Xindaya": xindaya.__version__,
        "engine": name,
        "pair of languages": f"{given.source} {given.target}",
        "choice of --tokenized": str(tokenized),
        "seed": str(seed),
        "configuration": repr(recipe),
        "corpus": data.fingerprint(chain.from_iterable(given.pairs)),
        "dev set": data.fingerprint(chain.from_iterable(given.dev)),
        "monolingual text": data.fingerprint(
            chain.from_iterable(read_lines(file, encoding) for file in texts)
        ),
    }
    with workspace.opened(job) as folder:
        pairs = given.pairs
        if recipe.clean:
            pairs = data.cleaned(pairs, given.source, given.target, folder / "kept")
        learnt, dev_pairs = (pairs, given.dev) if given.dev else data.hold_out(pairs, seed)
        withheld = frozenset(skeleton(pair[1]) for pair in dev_pairs)
        material = replace(given, pairs=learnt, dev=data.for_tuning(dev_pairs), withheld=withheld)
        _announce(name, material, len(dev_pairs), bool(recipe.tuning_rounds))
        model, settings = statistical.build(material, recipe, folder / "first", runner)
        manifest = _manifest(workspace.output.name, material, settings)
        manifest.write(model)
        scores = _scores(model, dev_pairs, material, threads)
        if len(pairs) - len(learnt) >= _SHARE_WORTH_RETRAINING * len(pairs):
            log.info("Training again with the held-out pairs put back.")
            material = replace(material, pairs=pairs, dev=[], withheld=frozenset())
            model, final = statistical.build(material, recipe, folder / "final", runner)
            manifest = _manifest(manifest.name, material, replace(final, weights=settings.weights))
        provenance = {"engine": name, "pairs": str(len(material.pairs)), "seed": str(seed)}
        provenance |= {key: f"{value:.2f}" for key, value in scores.items()} | {
            "config": json.dumps(asdict(recipe))
        }
        replace(manifest, provenance=provenance).write(model)
        workspace.deliver(model)
    return TrainingReport(
        path=Path(output),
        engine=name,
        source=material.source,
        target=material.target,
        pairs=len(material.pairs),
        dev_pairs=len(dev_pairs),
        scores=scores,
    )


def _recipe(engine: str, config: Config | None) -> WordRecipe | PhraseRecipe:
    is_file = isinstance(config, str | os.PathLike)
    try:
        given = (
            tomllib.loads("\n".join(read_lines(config))) if isinstance(config, str | os.PathLike) else config
        )
        return parse_settings(statistical.RECIPES[engine], given or {})
    except ValueError as error:
        raise UsageError(f"{config if is_file else 'The config'}: {error}. See docs/training.md.") from error


def _material(
    corpus: CorpusSource | Corpus,
    dev: CorpusSource | Corpus | None,
    monolingual: Sequence[FilePath],
    source: str | None,
    target: str | None,
    tokenized: bool,
    encoding: str | None,
) -> Material:
    source, target = (parse_language(language) if language else None for language in (source, target))

    def opened(one: CorpusSource | Corpus) -> Corpus:
        if not isinstance(one, Corpus):
            return read_corpus(one, source=source, target=target, encoding=encoding)
        check_direction(one, source, target)
        return one

    corpus = opened(corpus)
    source, target = source or corpus.source, target or corpus.target
    if not source or not target:
        raise UsageError("The corpus does not name its languages. Give --from and --to.")
    if source == target:
        raise UsageError(f"Both sides are {source}. Give two languages with --from and --to.")
    for file in monolingual:
        data.check_monolingual(file, source, target, encoding)
    dev_pairs = data.read_pairs(opened(dev)) if dev else []
    if dev and not dev_pairs:
        raise InputError("The dev set holds no pairs. Check it, or leave it out.")
    if not (pairs := data.read_pairs(corpus)):
        raise InputError("The corpus holds no pairs with text on both sides, so there is nothing to learn.")
    data.warn_of_mistakes(pairs, dev_pairs, tokenized)
    return Material(
        pairs=pairs,
        dev=dev_pairs,
        monolingual=monolingual,
        encoding=encoding,
        source=source,
        target=target,
        tokenized=tokenized,
    )


def _announce(engine: str, material: Material, dev_pairs: int, is_tuned: bool) -> None:
    sizes = f"{len(material.pairs):,} pairs, with {dev_pairs:,} others as the dev set"
    log.info("Training the %s engine, %s to %s, on %s.", engine, material.source, material.target, sizes)
    if is_tuned and not material.dev:
        log.warning(
            "Tuning needs %d dev pairs, so the weights are the usual ones. A useful model needs "
            "thousands of pairs.",
            data.FEWEST_TUNING_PAIRS,
        )


def _manifest(name: str, material: Material, settings: Settings) -> Manifest:
    return Manifest(
        name=name,
        kind=KIND,
        sources=(material.source,),
        targets=(material.target,),
        licence="that of its corpus",
        settings=asdict(settings),
        provenance={},
    )


def _scores(
    model: Path, dev: Sequence[data.Pair], material: Material, threads: int | None
) -> dict[str, float]:
    """As `xindaya evaluate` gives them, without TER, which takes longer than translating."""
    if not dev:
        return {}
    sources, references = zip(*dev, strict=True)
    translations = load(model, threads=threads).translate_many(sources, tokenized=material.tokenized)
    texts = [translation.text for translation in translations]
    return {
        metric.name: metric.score(metric.statistics(texts, [references]).sum(0))
        for metric in metrics_for(material.target, tokenized=material.tokenized)
        if metric.name != "TER"
    }
