"""Train a network from random weights."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from xindaya.core.progress import log
from xindaya.engines.neural.hyperparameters import TRAINING_CONFIGS, RunConfig, TrainingConfig
from xindaya.engines.neural.training.auto_config import AutoConfigurator, max_steps
from xindaya.engines.neural.training.checkpoint import HistoryRow, explain_damage, explain_failures
from xindaya.engines.neural.training.data.augmentation import DiceLexicon
from xindaya.engines.neural.training.data.batches import BatchStream, DataPosition, training_batches
from xindaya.engines.neural.training.data.corpus import EncodedCorpus
from xindaya.engines.neural.training.data.subwords import Pair
from xindaya.engines.neural.training.distributed.workers import Replicas, Workers
from xindaya.engines.neural.training.learner import TrainingLearner
from xindaya.engines.neural.training.loop import TrainingLoop
from xindaya.engines.neural.training.validation import Validation, best_link_layer
from xindaya.metrics.scores import Metric


class TrainingResult(NamedTuple):
    """A trained network's weights, with what is needed to write its model folder."""

    config: TrainingConfig
    """The hyperparameters that repeat the run."""
    corpus: EncodedCorpus
    weights: dict[str, NDArray[np.float32]]
    history: list[HistoryRow]
    link_layer: int
    link_delay: int
    deadline: float


def train_network(
    run: RunConfig, folder: Path, dev: Sequence[Pair], bleu: Metric, workers: Workers
) -> TrainingResult:
    """Train on the encoded corpus in `folder`, resuming from any checkpoint there."""
    with explain_failures(workers.device):
        return workers.run(lambda: _Trainer(run, folder, dev, bleu, workers).train())


class _Trainer(TrainingLoop[TrainingConfig, TrainingLearner]):
    def __init__(
        self, run: RunConfig, folder: Path, dev: Sequence[Pair], bleu: Metric, workers: Workers
    ) -> None:
        with explain_damage(folder):
            self._corpus = EncodedCorpus(folder)
        self._lexicon = DiceLexicon(self._corpus)
        self._validation = Validation(dev, self._corpus, bleu)
        super().__init__(run, TRAINING_CONFIGS[run.engine], folder, workers, self._corpus.pairs)

    def _batches(self, config: TrainingConfig, start: DataPosition) -> BatchStream:
        return training_batches(self._corpus, self._lexicon, config, self._run.seed, start)

    def _auto_configure(self) -> tuple[TrainingConfig, float]:
        return AutoConfigurator(self._run, self._corpus, self._workers, self._batches).configure()

    def _max_steps(self, batch_tokens: int) -> int:
        return max_steps(self._corpus, batch_tokens)

    def _build_learners(self) -> Replicas[TrainingLearner]:
        build = partial(TrainingLearner, self._config, self._corpus, seed=self._run.seed)
        return Replicas(build, self._workers)

    def _evaluate(self) -> tuple[float, float] | None:
        return self._validation.measure(self._learners, self._config)

    def train(self) -> TrainingResult:
        state, config = self._state, self._config
        layers = f"{config.encoder_layers} + {config.decoder_layers}"
        log.info(
            "%s %s weights: %s, dropout %g, in %s on the %s.",
            f"Going on from step {state.step:,} with" if state.step else "The network has",
            f"{sum(map(torch.numel, self._best.values())):,}",
            f"width {config.width}, {layers} layers, {len(self._corpus.tokens):,} subwords",
            config.dropout,
            config.arithmetic,
            "CPU" if self._workers.device.type == "cpu" else "GPU",
        )
        repeating, network = self._train(), self._learners.own.average
        layer, delay = best_link_layer(network, self._corpus, self._lexicon, self._workers.device)
        weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
        return TrainingResult(repeating, self._corpus, weights, state.history, layer, delay, self._deadline)
