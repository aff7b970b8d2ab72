"""Score a network on the dev set, and find the layer whose attention gives the best links."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from xindaya.engines.neural.hyperparameters import LoopConfig
from xindaya.engines.neural.networks.base import AttentionSite, Hooks, Network
from xindaya.engines.neural.networks.config import END, MAX_TOKENS, PADDING
from xindaya.engines.neural.search import SearchOptions, beam_search
from xindaya.engines.neural.training.data.augmentation import DiceLexicon
from xindaya.engines.neural.training.data.batches import MicroBatch, bucket_by_length
from xindaya.engines.neural.training.data.corpus import EncodedCorpus
from xindaya.engines.neural.training.data.subwords import Pair
from xindaya.engines.neural.training.distributed.workers import Replicas
from xindaya.engines.neural.training.learner import TrainingLearner
from xindaya.metrics.scores import Metric

_TOKENS_AT_ONCE, _PAIRS_FOR_LINKS = 2000, 200


class Validation:
    """The dev set, encoded once for all the validations of a run."""

    def __init__(self, pairs: Sequence[Pair], corpus: EncodedCorpus, bleu: Metric) -> None:
        self._corpus, self._bleu = corpus, bleu
        encoded = ((corpus.encode(pair), pair[1]) for pair in pairs)
        self._pairs = [pair for pair in encoded if max(map(len, pair[0])) < MAX_TOKENS]

    def measure(self, learners: Replicas[TrainingLearner], config: LoopConfig) -> tuple[float, float] | None:
        """Return greedy BLEU and the loss of a token, on an even sample; or None with no dev pairs."""
        if not (size := len(self._pairs)):
            return None
        spread = np.linspace(0, size - 1, min(config.validation_pairs, size), dtype=int)
        chosen = [self._pairs[index] for index in spread]
        examples = [example for example, _ in chosen]
        groups = list(bucket_by_length(examples, _TOKENS_AT_ONCE))[::-1]
        batches = [MicroBatch.of([examples[index] for index in group]) for group in groups]
        results = learners.map(_translate, batches, config.micro_batches)
        tokens, subwords = self._corpus.tokens, self._corpus.subwords[1]
        texts = [subwords.decode([tokens[one] for one in ids]).text for found, _ in results for ids in found]
        references = [chosen[index][1] for group in groups for index in group]
        loss = sum(loss for _, loss in results) / sum(len(target) for _, target in examples)
        return self._bleu.score(self._bleu.statistics(texts, [references]).sum(0)), loss


@torch.inference_mode()
def _translate(learner: TrainingLearner, batch: MicroBatch) -> tuple[list[list[int]], float]:
    """Return a micro-batch's greedy translations, and its summed loss."""
    learner.workers.check()
    network, (source, target) = learner.average, batch.tensors(learner.workers.device)
    vectors, wanted = network(source, target, Hooks())[target != PADDING], target[target != PADDING]
    loss = sum(
        -float(network.log_probabilities(some).gather(1, tokens[:, None]).sum())
        for some, tokens in zip(torch.split(vectors, 128), torch.split(wanted, 128), strict=True)
    )
    # An untrained network never stops, and BLEU has no use for what runs far past the reference.
    limits = np.minimum((batch.target != PADDING).sum(1) * 3 // 2 + 8, MAX_TOKENS - 1).tolist()
    found = beam_search(network, source, limits, SearchOptions())
    return [[token for one in best for token in one.tokens if token != END] for best in found], loss


@torch.inference_mode()
def best_link_layer(
    network: Network, corpus: EncodedCorpus, lexicon: DiceLexicon, device: torch.device
) -> tuple[int, int]:
    """Return the layer, and the delay, at which attention most often falls on the word being translated."""
    sample = corpus.sample(_PAIRS_FOR_LINKS)[:_PAIRS_FOR_LINKS]
    right = Counter({(0, 0): 0})
    for group in bucket_by_length(sample, _TOKENS_AT_ONCE):
        recorded, batch = dict[AttentionSite, Tensor](), MicroBatch.of([sample[index] for index in group])
        network(*batch.tensors(device), Hooks(attention=recorded))
        links = [(row, *link) for row, index in enumerate(group) for link in lexicon.links(sample[index])]
        for site, weights in recorded.items():
            if site.kind == "cross":
                chosen = weights.mean(1).argmax(-1).tolist()
                for delay in (0, 1):
                    right[site.layer, delay] += sum(chosen[row][j + delay] == i for row, i, j in links)
    return right.most_common(1)[0][0]
