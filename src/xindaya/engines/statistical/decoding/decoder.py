"""The log-linear model: run the search under one set of weights, and give the features of what it finds."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Ints, Longs
from xindaya.engines.statistical.decoding.translation_options import TranslationOptions
from xindaya.engines.statistical.model.settings import ORIENTATIONS, General
from xindaya.engines.statistical.model.system import System
from xindaya.engines.statistical.model.table import MOST_ENTRIES
from xindaya.engines.statistical.search.lattice import Ranking, SearchConfig, ranked, weigh
from xindaya.engines.statistical.search.paths import Paths, best_paths
from xindaya.engines.statistical.search.stacks import FREE, ForcedTarget

POPS_FOR_EACH_KEPT = 2
_FEWEST_POPS = 30
_TRIES_AT_ONCE = 4
"""A tuple's length is part of its type. Padding it to this lets one compiled search serve most models."""
_FORCING_BEAM = 500
_UNREACHABLE = 1000.0


class Decoder:
    """The feature weights of a model, and the search that maximises their weighted sum."""

    def __init__(self, system: System, weights: Mapping[str, float]) -> None:
        settings = self._settings = system.settings
        self.weights: Doubles = np.array([weights.get(name, 0.0) for name in settings.features])
        self._tries = (*system.tries, *[system.tries[0]] * (-len(system.tries) % _TRIES_AT_ONCE))
        first = len(settings.table_features)
        self._reordering = slice(first, first + len(settings.reordering_features))
        self._models = slice(self._reordering.stop, self._reordering.stop + len(system.tries))
        self._distortion = self._models.stop
        self._counts_in = np.zeros((len(settings.reordering_features), 2 * ORIENTATIONS), np.float32)
        for row, feature in zip(self._counts_in, settings.reordering_features, strict=True):
            row[list(feature.orientations)] = 1

    def config(self, beam: int | None = None) -> SearchConfig:
        """Return the search's parameters, with the model's own beam unless one is given."""
        beam, limit = beam or self._settings.beam, self._settings.distortion_limit
        return SearchConfig(
            beam,
            max(POPS_FOR_EACH_KEPT * beam, _FEWEST_POPS),
            limit,
            np.array(self._settings.jump_scores or -np.abs(np.arange(-limit, limit + 1)), np.float64),
            float(self.weights[self._distortion]),
            self.weights[self._models].copy(),
            self._settings.family == "word",
        )

    def rank(self, candidates: TranslationOptions) -> Ranking:
        """Weigh the candidates, and keep the best `table_limit` for each span."""
        return ranked(candidates.list_sizes, *self._weighed(candidates), self._settings.table_limit)

    def _weighed(self, candidates: TranslationOptions) -> tuple[Doubles, Doubles, Doubles]:
        """Return each candidate's own score, its language model estimate, and its orientations' scores."""
        alone = self.weights.copy()
        alone[self._reordering.start : self._models.stop] = 0
        values = candidates.values
        by_orientation = self.weights[self._reordering, None] * self._counts_in
        return (
            weigh(values, 0, alone[:, None].copy())[:, 0].copy(),
            weigh(values, self._models.start, self.weights[self._models, None].copy())[:, 0].copy(),
            weigh(values, self._reordering.start, by_orientation),
        )

    def search(
        self, candidates: TranslationOptions, ranking: Ranking, config: SearchConfig, count: int
    ) -> Paths:
        """Return the `count` best distinct translations of each sentence."""
        return best_paths(candidates.lattice, ranking, config, FREE, self._tries, count)

    def force(self, candidates: TranslationOptions, target: Ints, most_words: int) -> Paths:
        """Find the best derivation of one sentence's given target, with the fewest unreachable words."""
        lattice, (scores, guesses, reordering) = candidates.lattice, self._weighed(candidates)
        written, text, size = target.tobytes(), lattice.words.tobytes(), target.itemsize
        for candidate, (start, end) in enumerate(pairwise(lattice.word_starts)):
            extra = candidates.extra_of(candidate)
            if extra and extra.kind == "unreachable":
                scores[candidate] -= _UNREACHABLE * (1 + end - start)
            elif text[start * size : end * size] not in written:
                scores[candidate] = -1e9
        ranking = ranked(candidates.list_sizes, scores, 0 * guesses, reordering, MOST_ENTRIES)
        # Every path pays the same language model score in the end, so it would only mislead the beam.
        config = self.config(_FORCING_BEAM)._replace(model_weights=0 * self.weights[self._models])
        paths = best_paths(lattice, ranking, config, ForcedTarget(target, most_words), self._tries, 1)
        return paths._replace(scores=np.array([(self.step_values(candidates, paths) * self.weights).sum()]))

    def step_values(self, candidates: TranslationOptions, paths: Paths) -> Floats:
        """Return the features as [step, feature]. A path's values are the sum of its steps'."""
        values: Floats = candidates.values[paths.steps["candidate"]]
        orientations = paths.steps["orientation"]
        values[:, self._models], values[:, self._distortion] = paths.model_scores, paths.steps["distortion"]
        to_next: Longs = np.roll(orientations, -1) + ORIENTATIONS
        to_next[paths.starts[1:] - 1] = -1
        counts_in = np.vstack([self._counts_in.T, np.zeros(len(self._counts_in), np.float32)])
        values[:, self._reordering] *= counts_in[orientations] + counts_in[to_next]
        return values

    def described(self, values: Floats, *, in_context: bool) -> dict[str, float]:
        """Name one row of feature values, and add their weighted sum.

        The features of unknown words are left out where they are 0. Out of context, so are reordering and
        distortion.
        """
        shown = np.ones(len(values), bool)
        rare = slice(self._distortion + General._fields.index("unknown"), None)
        shown[rare] = values[rare] != 0
        shown[self._reordering] = shown[self._distortion] = in_context
        named = zip(self._settings.features, values.tolist(), shown, strict=True)
        total = float((values * self.weights)[shown].sum())
        scores = {name: value + 0.0 for name, value, is_shown in named if is_shown}
        return scores | {"total" if in_context else "estimate": total}
