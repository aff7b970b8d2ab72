"""Automatic configuration: choose the hyperparameters left unset, to suit the corpus, machine and time."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import torch

from xindaya.core.settings import parse_settings
from xindaya.engines.neural import hyperparameters
from xindaya.engines.neural.hyperparameters import RunConfig, TrainingConfig, UserSettings
from xindaya.engines.neural.networks.building import build_network
from xindaya.engines.neural.training.data.batches import BatchStream, DataPosition
from xindaya.engines.neural.training.data.corpus import EncodedCorpus
from xindaya.engines.neural.training.distributed.workers import Replicas, Workers
from xindaya.engines.neural.training.learner import TrainingLearner

_Batches = Callable[[TrainingConfig, DataPosition], BatchStream]
_LAYERS = ("width", "encoder_layers", "decoder_layers")
_SIZES: dict[str, tuple[tuple[str, ...], list[tuple[int, ...]]]] = {
    "transformer": (
        (*_LAYERS, "feed_forward", "heads"),
        [
            (64, 2, 1, 192, 4),
            (96, 2, 2, 256, 4),
            (128, 3, 2, 256, 4),
            (128, 4, 3, 384, 4),
            (192, 4, 3, 512, 4),
            (256, 6, 3, 1024, 4),
            (384, 6, 4, 1536, 6),
            (512, 6, 6, 2048, 8),
        ],
    ),
    "conv": (
        _LAYERS,
        [(64, 2, 2), (96, 3, 2), (128, 4, 3), (160, 5, 4), (256, 6, 4), (384, 8, 6), (512, 12, 8)],
    ),
    "rnn": (
        (*_LAYERS, "hidden"),
        [
            (64, 1, 2, 96),
            (96, 1, 2, 160),
            (128, 1, 2, 256),
            (256, 2, 2, 384),
            (384, 2, 2, 512),
            (512, 3, 3, 1024),
        ],
    ),
}
# A larger network is better only if it sees this many tokens for each of its weights, embeddings apart,
_TOKENS_A_WEIGHT = 5
# and if the corpus has a token for each few of them.
_WEIGHTS_A_CORPUS_TOKEN = 16
_USUAL_EPOCHS, _MAX_EPOCHS = 30, 100
_MIN_STEPS = 400
_MIN_ROUNDS, _MIN_VALIDATION_PAIRS, _SHARE_VALIDATED = 5, 100, 0.025
_GAIN_WORTH_BFLOAT16 = 1.25
_WITH_ANNOTATIONS = {"swapping": 0.3, "joining": 0.3, "kinship": True}


class AutoConfigurator:
    """A search for the largest network that the corpus and the time limit can train."""

    def __init__(self, run: RunConfig, corpus: EncodedCorpus, workers: Workers, batches: _Batches) -> None:
        self._engine, self._given, self._corpus = run.engine, run.given, corpus
        self._workers, self._batches = workers, batches
        self._deadline = run.began + 60 * run.minutes if run.minutes else None

    def configure(self) -> tuple[TrainingConfig, float]:
        """Return the hyperparameters, and the seconds that a step takes.

        With no time limit nothing is timed, so that the run can be repeated, and the seconds are 0.
        """
        chosen, deadline = None, self._deadline
        for size in self._sizes():
            config, seconds = self._config(size), 0.0
            weights = _count_weights(config)
            epochs = _MAX_EPOCHS if deadline else _USUAL_EPOCHS
            steps = self._given.get("steps", max_steps(self._corpus, config.batch_tokens, epochs))
            least_steps = _TOKENS_A_WEIGHT * weights / config.batch_tokens
            if chosen and (steps < least_steps or weights > _WEIGHTS_A_CORPUS_TOKEN * self._corpus.size):
                break
            if deadline:
                # A step of this size takes at least 1.3 times as long as one of the last size.
                if chosen and 1.3 * chosen[2] * least_steps > deadline - time.monotonic():
                    break
                size, seconds = self._timed(size)
                steps = min(steps, max(1, int((deadline - time.monotonic()) / seconds)))
                if chosen and steps < least_steps:
                    break
            chosen = size, steps, seconds
        assert chosen
        size, steps, seconds = chosen
        settings = size | self._schedule(self._config(size), steps)
        if deadline:
            steps = max_steps(self._corpus, self._config(size).batch_tokens)
        return self._config(settings | {"steps": steps}), seconds

    def _config(self, settings: UserSettings) -> TrainingConfig:
        """Return the configuration with these settings, which the user's own overrule."""
        return parse_settings(hyperparameters.TRAINING_CONFIGS[self._engine], {**settings, **self._given})

    def _sizes(self) -> Iterator[dict[str, Any]]:
        """Yield the settings of each size to try, smallest first.

        A user who gives any width has chosen the size.
        """
        keys, sizes = _SIZES[self._engine]
        is_given = not self._given.keys().isdisjoint(key for key in keys if not key.endswith("_layers"))
        for size in [{}] if is_given else [dict(zip(keys, size, strict=True)) for size in sizes]:
            width = self._config(size).width
            settings: dict[str, Any] = {
                "batch_tokens": 1280 if width < 128 else 2560 if width < 192 else 2048 * (width // 96),
                "shard_tokens": 640 if width < 192 else 1024,
                "learning_rate": TrainingConfig.learning_rate * min(1.5, (128 / width) ** 0.5),
            }
            # At twice the Transformer's rate, an RNN is already unstable.
            if self._engine == "rnn":
                settings["learning_rate"] /= 2
            if self._given.get("optimiser") == "adam":
                settings["learning_rate"] /= 5
            if self._workers.device.type == "cuda":
                is_quick = torch.cuda.is_bf16_supported(including_emulation=False)
                settings |= {"shard_tokens": 8192, "output_sample": 0}
                settings["arithmetic"] = "bfloat16" if is_quick else "float32"
            yield size | settings | self._shared_evenly(self._config(size | settings))

    def _shared_evenly(self, config: TrainingConfig) -> dict[str, int]:
        """Return settings that give every process as many micro-batches.

        There are more of the same size or, if the user gave the batch size, smaller ones.
        """
        batches = config.micro_batches + -config.micro_batches % self._workers.group.world_size
        if batches == config.micro_batches:
            return {}
        size = self._given.get("shard_tokens", config.micro_batch_tokens)
        tokens = self._given.get("batch_tokens", min(hyperparameters.MAX_BATCH_TOKENS, batches * size))
        return {"batch_tokens": tokens, "shard_tokens": max(1, tokens // batches)}

    def _schedule(self, config: TrainingConfig, steps: int) -> dict[str, Any]:
        """Return the regularisation, warm-up and validation that suit a run of so many steps."""
        epochs = steps * config.batch_tokens / self._corpus.size
        affordable = _SHARE_VALIDATED * epochs * self._corpus.pairs
        # The more epochs there are, the greater the risk of overfitting.
        dropout = min(0.3, max(0, 0.065 * math.log2(epochs / 2.5)))
        rounds = max(_MIN_ROUNDS, int(affordable / config.validation_pairs))
        validation_pairs = max(_MIN_VALIDATION_PAIRS, int(affordable / _MIN_ROUNDS))
        return {
            "dropout": round(dropout, 2),
            "token_dropout": round(dropout / 3, 2),
            "splitting": round(dropout / 2, 2),
            **(_WITH_ANNOTATIONS if self._corpus.is_annotated else {}),
            "warm_up": min(steps // 10, max(TrainingConfig.warm_up, steps // 50), 4000),
            "rounds": min(steps, TrainingConfig.rounds, rounds),
            "validation_pairs": min(TrainingConfig.validation_pairs, validation_pairs),
        }

    def _timed(self, size: dict[str, Any]) -> tuple[dict[str, Any], float]:
        """Time a step, and return the settings with the quicker arithmetic, if this CPU has a choice."""
        seconds = self._seconds_a_step(size)
        if "arithmetic" not in {**size, **self._given} and _multiplies_bfloat16_faster():
            mixed = size | {"arithmetic": "bfloat16"}
            if _GAIN_WORTH_BFLOAT16 * (quicker := self._seconds_a_step(mixed)) < seconds:
                return mixed, quicker
        return size, seconds

    def _seconds_a_step(self, size: UserSettings) -> float:
        config = self._config(size)
        learners = Replicas(partial(TrainingLearner, config, self._corpus, seed=0), self._workers)
        batches = [batch for batch, _ in islice(self._batches(config, DataPosition()), config.micro_batches)]
        times: list[float] = []
        # The first step is slow, since it allocates and compiles. A step of many seconds is timed once.
        while len(times) < 3 and sum(times) < 5:
            start = time.monotonic()
            learners.call(TrainingLearner.step, batches, 1, 0)
            times.append(time.monotonic() - start)
        # The clock of Windows ticks only 64 times a second.
        return max(min(times), 1e-3)


def max_steps(corpus: EncodedCorpus, batch_tokens: int, epochs: int = _MAX_EPOCHS) -> int:
    """Return the number of steps in so many epochs, within the limits of a run."""
    return min(hyperparameters.MAX_STEPS, max(_MIN_STEPS, epochs * corpus.size // batch_tokens))


def _count_weights(config: TrainingConfig) -> int:
    """Return the number of a network's weights, embeddings apart."""
    # The meta device would need no memory, but imports PyTorch's compiler, which takes longer than this.
    network = build_network(config, 1, 1)
    return sum(tensor.numel() for name, tensor in network.named_parameters() if name != "positions")


def _multiplies_bfloat16_faster() -> bool:
    def seconds(kind: torch.dtype) -> float:
        matrix, times = torch.ones(256, 256, dtype=kind), []
        for _ in range(5):
            start = time.perf_counter()
            matrix.mm(matrix)
            times.append(time.perf_counter() - start)
        return min(times)

    return 1.5 * seconds(torch.bfloat16) < seconds(torch.float32)
