"""Plan which engines `auto` trains, given the corpus, the time, the machine and what is installed."""

import importlib.util
from typing import NamedTuple

from xindaya.core.pairs import served_pair
from xindaya.engines.neural.runtime import chosen_device
from xindaya.engines.neural.settings import KIND
from xindaya.models import store
from xindaya.models.listing import list_models
from xindaya.text.words import width
from xindaya.training.interface import Inputs
from xindaya.training.registry import FINE_TUNED, TrainingRequest

# A laptop's rough speeds, in letters of both sides for one thread. They need only be right within a factor
# of two: a candidate that is trained in vain still loses on the dev set.
_PHRASE_LETTERS_A_SECOND, _TRANSFORMER_LETTERS_A_SECOND = 150_000, 40_000
_PHRASE_BYTES_A_LETTER = 40
_PHRASE_THREADS_KEPT_BUSY = 2
_THREADS_LIKE_A_GPU = 50
# A phrase model may take this many times the time limit: a network trained so briefly would be far worse.
_MAX_OVERRUN = 3
_MIN_TRANSFORMER_PAIRS, _TRANSFORMER_PAIRS_TO_RIVAL_A_BASE = 5_000, 500_000
_PHRASE_PAIRS_TO_RIVAL_A_BASE = 200
_MIN_EPOCHS, _LETTERS_ENOUGH_FOR_ANY_CORPUS = 5, 1e9


class Candidate(NamedTuple):
    """An engine that `auto` considers, with whether it is trained, and why."""

    engine: str
    is_trained: bool
    reason: str
    base: str | None = None


class Situation(NamedTuple):
    """The facts that decide which engines are worth training."""

    pairs: int
    letters: int
    minutes: float | None
    steps: int | None
    threads: int
    has_gpu: bool
    memory_bytes: int
    has_cluster: bool
    base: str | None


def plan(request: TrainingRequest, inputs: Inputs) -> list[Candidate]:
    """Measure the corpus and the machine, and return the candidates in the order of training."""
    if not importlib.util.find_spec("torch"):
        lacking = "it needs the neural extra, pip install '.[neural]'"
        neural = [_skipped(engine, lacking) for engine in (FINE_TUNED, "transformer")]
        return [Candidate("phrase", True, "It needs no PyTorch."), *neural]
    import psutil

    # Looking for a GPU imports PyTorch, which takes seconds.
    may_use_gpu = request.device != "cpu" and len(inputs.pairs) >= _MIN_TRANSFORMER_PAIRS
    case = Situation(
        pairs=len(inputs.pairs),
        letters=sum(width(source) + width(target) for source, target in inputs.pairs),
        minutes=request.minutes,
        steps=request.steps,
        threads=inputs.workers,
        has_gpu=may_use_gpu and chosen_device(request.device).type != "cpu",
        memory_bytes=psutil.virtual_memory().total,
        has_cluster=bool(inputs.cluster),
        base=None if inputs.tokenized else installed_base(inputs.source, inputs.target),
    )
    return choices(case)


def choices(case: Situation) -> list[Candidate]:
    """Return the candidates for a situation, in the order of training."""
    phrase = _phrase(case)
    base = _skipped(FINE_TUNED, "no pretrained model for this text is installed")
    if case.base:
        base = Candidate(FINE_TUNED, True, f"{case.base} is installed, and has this pair.", case.base)
    if phrase.is_trained or case.base:
        return [phrase, base, _transformer(case)]
    return [phrase, base, Candidate("transformer", True, "It learns from disk, in any time it is given.")]


def _phrase(case: Situation) -> Candidate:
    needed, minutes = _PHRASE_BYTES_A_LETTER * case.letters, _phrase_minutes(case)
    if case.base and case.pairs < _PHRASE_PAIRS_TO_RIVAL_A_BASE:
        return _skipped("phrase", f"there are too few pairs to rival {case.base}")
    if needed > case.memory_bytes:
        return _skipped("phrase", f"it would need about {needed / 1e9:,.0f} GB of memory")
    if case.minutes and minutes > max(_MAX_OVERRUN * case.minutes, 1) and not case.has_cluster:
        return _skipped("phrase", f"it would take about {minutes:,.0f} minutes")
    return Candidate("phrase", True, "It is quick, and learns the most from few pairs.")


def _phrase_minutes(case: Situation) -> float:
    return case.letters / _PHRASE_LETTERS_A_SECOND / min(case.threads, _PHRASE_THREADS_KEPT_BUSY) / 60


def _transformer(case: Situation) -> Candidate:
    if case.base and (case.steps or case.pairs < _TRANSFORMER_PAIRS_TO_RIVAL_A_BASE):
        return _skipped("transformer", f"the time is better spent on {case.base}")
    if case.steps:
        return Candidate("transformer", True, "A number of steps asks for a network.")
    if case.pairs < _MIN_TRANSFORMER_PAIRS:
        return _skipped("transformer", f"it needs {_MIN_TRANSFORMER_PAIRS:,} pairs")
    if case.has_gpu and not case.minutes:
        return Candidate("transformer", True, "There are enough pairs, and a GPU.")
    speed = 60 * _TRANSFORMER_LETTERS_A_SECOND * (_THREADS_LIKE_A_GPU if case.has_gpu else case.threads)
    letters = min(_MIN_EPOCHS * case.letters, _LETTERS_ENOUGH_FOR_ANY_CORPUS)
    least = letters / speed * (2 if case.base else 1) + _phrase(case).is_trained * _phrase_minutes(case)
    if (case.minutes or 0) < least:
        return _skipped("transformer", f"it is worth trying if you give it {least // 1 + 1:.0f} minutes")
    return Candidate("transformer", True, "There are enough pairs, and enough time to learn them.")


def _skipped(engine: str, reason: str) -> Candidate:
    return Candidate(engine, False, f"Not trained: {reason}.")


def installed_base(source: str, target: str) -> str | None:
    """Return the pretrained model that `load` would take for a pair, or None.

    A model that the user trained is passed over, since it may have seen the dev pairs.
    """
    installed = {one.name for one in store.installed() if one.kind == KIND and "pairs" not in one.provenance}
    for model in list_models():
        if model.name in installed and not model.by_name_only and served_pair(model, source, target):
            return model.name
    return None
