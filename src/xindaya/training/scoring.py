"""Translate and score as much of the dev set as there is time for."""

import math
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from xindaya.core.engine import Engine
from xindaya.core.progress import track
from xindaya.engines.neural.settings import Hardware
from xindaya.metrics.bootstrap import p_value, resampled_scores
from xindaya.metrics.scores import Metric, metrics_for
from xindaya.models.opening import open_engine
from xindaya.pipeline.job import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.training.data import Pair
from xindaya.training.interface import Inputs

_FIRST_PART, _LARGEST_PART = 20, 250


def translated(
    translator: Translator, sources: Sequence[str], deadline: float, **options: Unpack[TranslateOptions]
) -> list[str]:
    """Translate the sources from the first until the deadline nears, and always at least a few."""
    texts, size, began = list[str](), _FIRST_PART, time.monotonic()
    with track("Translating", len(sources), "texts") as advance:
        while part := sources[len(texts) :][:size]:
            texts += (one.text for one in translator.translate_many(iter(part), **options))
            advance(len(part))
            now = time.monotonic()
            affordable = (deadline - now) * len(texts) / max(now - began, 1e-3)
            size = int(max(0, min(affordable, 2 * len(texts), _LARGEST_PART)))
    return texts


def shuffled(dev: Sequence[Pair], seed: int) -> list[Pair]:
    """Return the dev pairs in a random order, so that any number of the first are a fair sample."""
    return random.Random(seed).sample(dev, len(dev))


def opened(model: Path, inputs: Inputs, *, is_on_cpu: bool) -> Engine:
    """Open the model in a work folder as an engine."""
    # CTranslate2 may be unable to use the GPU that PyTorch does, so it is not forced to.
    return open_engine(model, Hardware(device="cpu" if is_on_cpu else "auto", threads=inputs.threads))


def dev_translations(
    model: Path, dev: Sequence[Pair], inputs: Inputs, *, is_on_cpu: bool = True, deadline: float = math.inf
) -> list[str]:
    """Return a model's translations of the first dev pairs, as many as there is time for."""
    translator = Translator(opened(model, inputs, is_on_cpu=is_on_cpu), inputs.source, inputs.target)
    return translated(translator, [source for source, _ in dev], deadline, tokenized=inputs.tokenized)


def scores_of(texts: Sequence[str], dev: Sequence[Pair], inputs: Inputs) -> dict[str, float]:
    """Return the BLEU and chrF of translations of the first dev pairs, as `xindaya evaluate` gives them."""
    return {metric.name: metric.score(rows.sum(0)) for metric, rows in _statistics(texts, dev, inputs)}


def p_values_of(
    after: Sequence[str], before: Sequence[str], dev: Sequence[Pair], inputs: Inputs
) -> dict[str, float]:
    """Return the significance of each metric's change from `before` to `after`, by the paired bootstrap."""
    found = {}
    both = (_statistics(texts, dev, inputs) for texts in (after, before))
    for (metric, new), (_, old) in zip(*both, strict=True):
        one, other = (resampled_scores(metric, rows, inputs.seed % 2**63) for rows in (new, old))
        found[metric.name] = p_value(one, other, metric.score(new.sum(0)) - metric.score(old.sum(0)))
    return found


def _statistics(texts: Sequence[str], dev: Sequence[Pair], inputs: Inputs) -> list[tuple[Metric, Any]]:
    """Return BLEU and chrF, each with its statistics for every sentence. The report has no TER."""
    references = [[target for _, target in dev[: len(texts)]]]
    metrics = metrics_for(inputs.target, tokenized=inputs.tokenized) if texts else ()
    return [(metric, metric.statistics(texts, references)) for metric in metrics if metric.name != "TER"]
