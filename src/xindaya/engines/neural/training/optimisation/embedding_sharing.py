"""Graph-based lexical embedding sharing (Wu and Monz 2023), whose key in a config file is `kinship`.

A Chinese subword's embedding is its own vector plus a share of those of its translations and its characters.
A rare word then starts near its meaning, and learns from those neighbours.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from xindaya.engines.neural.networks.config import END
from xindaya.engines.neural.training.data.augmentation import HAN_PIECE
from xindaya.engines.neural.training.data.corpus import EncodedCorpus

_SAMPLED_PAIRS, _MAX_CELLS, _ITERATIONS = 40_000, 5_000_000, 5
_MIN_SHARE, _SHARE_OF_CHARACTERS = 0.05, 0.7
# Without this smoothing, a word that is seen once would be linked to every word of its sentence.
_UNSEEN_USES = 1.5


class EmbeddingSharing:
    """A sparse graph K over the vocabulary, which makes the embeddings (I + K) V.

    The network holds only that product, and the optimiser moves V.
    """

    def __init__(self, corpus: EncodedCorpus, device: torch.device) -> None:
        is_chinese = np.array([bool(HAN_PIECE.fullmatch(token)) for token in corpus.tokens])
        links = list(zip(*_translations(corpus, is_chinese), strict=True))
        for number in np.flatnonzero(is_chinese):
            if len(token := corpus.tokens[number]) > 1:
                parts = [corpus.ids[one] for one in token if is_chinese[corpus.ids[one]]]
                links += ((number, part, _SHARE_OF_CHARACTERS / len(parts)) for part in parts)
        table = torch.tensor(links, dtype=torch.float64, device=device).view(-1, 3)
        self._words, self._neighbours = table[:, 0].long(), table[:, 1].long()
        self._shares = table[:, 2:].float()

    def mix(self, vectors: Tensor) -> None:
        """Turn V, [tokens, width], into (I + K) V, in place."""
        vectors.index_add_(0, self._words, vectors[self._neighbours] * self._shares)

    def backpropagate(self, gradient: Tensor) -> None:
        """Turn the gradient of (I + K) V into that of V, in place."""
        gradient.index_add_(0, self._neighbours, gradient[self._words] * self._shares)


def _translations(corpus: EncodedCorpus, is_chinese: NDArray[np.bool_]) -> list[NDArray[np.generic]]:
    """Return Chinese subwords, target subwords and P(target | Chinese) by IBM Model 1, as three columns."""
    size, cells, widths, total = len(corpus.tokens), [], list[int](), 0
    for source, target in corpus.sample(_SAMPLED_PAIRS):
        # The end token serves as the empty word.
        given = np.append(source[is_chinese[source]], END).astype(np.int64)
        cells.append(np.add.outer(target, given * size).ravel())
        widths += [len(given)] * len(target)
        if (total := total + len(cells[-1])) > _MAX_CELLS:
            break
    keys, places = np.unique(np.concatenate(cells), return_inverse=True)
    words, translations = np.divmod(keys, size)
    rows, probabilities = np.repeat(np.arange(len(widths)), widths), np.ones(len(keys))
    for _ in range(_ITERATIONS):
        counts = np.bincount(places, probabilities[places] / np.bincount(rows, probabilities[places])[rows])
        probabilities = counts / (np.bincount(words, counts)[words] + _UNSEEN_USES)
    is_kept = is_chinese[words] & (translations != END) & (probabilities >= _MIN_SHARE)
    return [words[is_kept], translations[is_kept], probabilities[is_kept]]
