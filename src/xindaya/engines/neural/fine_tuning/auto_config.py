"""Automatic configuration: choose the hyperparameters left unset, to suit the base, corpus and time."""

import math
from dataclasses import asdict
from typing import Any

import torch
from llvmlite.binding import get_host_cpu_features

from xindaya.core.settings import parse_settings
from xindaya.engines.neural.hyperparameters import MAX_BATCH_TOKENS, FineTuningConfig, RunConfig
from xindaya.engines.neural.training.distributed.workers import Workers

FOR_OWN_NETWORKS = {"learning_rate": 0.012, "dropout": 0.1, "batch_tokens": 2048}
"""Defaults for a base of our own, which is small and is fine-tuned in full."""
# Preparing more would take over a tenth of the time, and a CPU could not learn them in the rest.
_PAIRS_A_MINUTE, _MIN_PAIRS_TAKEN = 25_000, 5000
_USUAL_EPOCHS, _MAX_EPOCHS, _MIN_STEPS = 4, 8, 40
# Tokens times weights, on a laptop. However small the network, a token takes some time.
_WORK_A_MINUTE, _WEIGHTS_LIKE_OVERHEAD, _USUAL_MINUTES = 2.5e12, 3e6, 10
_MIN_STEPS_IN_ROUND, _MIN_TIMED_ROUNDS, _FALL_OF_RATE = 10, 4, 0.35
_MIN_VALIDATION_PAIRS, _SHARE_VALIDATED = 40, 0.06
# A synthetic text has about 30 tokens, and serves three times or so.
_REPLAY_TOKENS_A_TEXT = 150


def initial_config(run: RunConfig, is_own: bool, workers: Workers) -> FineTuningConfig:
    """Return the hyperparameters that can be chosen before the corpus is read."""
    chosen: dict[str, Any] = dict(FOR_OWN_NETWORKS) if is_own else {"arithmetic": _arithmetic(workers.device)}
    # Each process needs a micro-batch of its own.
    size = run.given.get("shard_tokens", FineTuningConfig.shard_tokens)
    least = min(MAX_BATCH_TOKENS, workers.group.world_size * size)
    chosen["batch_tokens"] = max(least, chosen.get("batch_tokens", FineTuningConfig.batch_tokens))
    if run.minutes:
        affordable = max(_MIN_PAIRS_TAKEN, int(_PAIRS_A_MINUTE * run.minutes))
        chosen["most_pairs"] = min(FineTuningConfig.most_pairs, affordable)
    return parse_settings(FineTuningConfig, {**chosen, **run.given})


def _arithmetic(device: torch.device) -> str:
    """Return bfloat16 if the device has it. Where it is only emulated, it is much slower than float32."""
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    return "bfloat16" if get_host_cpu_features().get("avx512bf16") else "float32"


def max_steps(corpus_tokens: int, batch_tokens: int, epochs: int = _MAX_EPOCHS) -> int:
    """Return the number of steps in so many epochs, or the fewest that a run takes."""
    return max(_MIN_STEPS, math.ceil(epochs * corpus_tokens / batch_tokens))


def config_for_corpus(
    run: RunConfig, config: FineTuningConfig, corpus_tokens: int, weights: int
) -> FineTuningConfig:
    """Add the most steps that the run may take, and the amount of replay data.

    Nothing is timed, so the run can be repeated.
    """
    most = max_steps(corpus_tokens, config.batch_tokens, _MAX_EPOCHS if run.minutes else _USUAL_EPOCHS)
    work = _WORK_A_MINUTE * (run.minutes or _USUAL_MINUTES)
    affordable = int(work / (weights + _WEIGHTS_LIKE_OVERHEAD) / config.batch_tokens)
    likely = run.given.get("steps", max(_MIN_STEPS, min(most, affordable)))
    texts = math.ceil(config.rehearsal * likely * config.batch_tokens / _REPLAY_TOKENS_A_TEXT)
    chosen = {
        "steps": most if run.minutes else likely,
        "rehearsal_texts": min(FineTuningConfig.rehearsal_texts, texts),
    }
    return parse_settings(FineTuningConfig, {**asdict(config), **chosen, **run.given})


def settings_for_length(
    config: FineTuningConfig, steps: int, tokens_in_pair: float, is_timed: bool
) -> dict[str, float]:
    """Return the validation, learning rate and warm-up for a run that is likely to have so many steps."""
    # Only a new validation interval can make up for a first step that was slower than the rest.
    fewest = min(_MIN_TIMED_ROUNDS, steps // 2 + 1) if is_timed else 1
    rounds = max(fewest, min(FineTuningConfig.rounds, steps // _MIN_STEPS_IN_ROUND))
    pairs = int(_SHARE_VALIDATED * steps * config.batch_tokens / tokens_in_pair / rounds)
    return {
        "rounds": rounds,
        # Each step adds some noise to the weights, so a longer run takes smaller ones.
        "learning_rate": round(config.learning_rate * min(1, _MIN_STEPS / steps) ** _FALL_OF_RATE, 6),
        "validation_pairs": max(_MIN_VALIDATION_PAIRS, min(FineTuningConfig.validation_pairs, pairs)),
        "warm_up": min(FineTuningConfig.warm_up, steps // 4),
    }
