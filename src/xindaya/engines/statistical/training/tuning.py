"""Tuning: translate a dev set, pool the n-best lists, choose better weights, and repeat (Och 2003)."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Floats, Longs, starts_of
from xindaya.compute.chunks import Runner
from xindaya.core.engine import Options
from xindaya.core.progress import log, track
from xindaya.core.types import Segment
from xindaya.engines.statistical.decoding.decoder import Decoder
from xindaya.engines.statistical.decoding.translation_options import TranslationOptions
from xindaya.engines.statistical.model.system import System
from xindaya.engines.statistical.search.lattice import weigh
from xindaya.engines.statistical.text.preprocessing import Preprocessor
from xindaya.engines.statistical.training.bleu import BleuTexts, BleuTokenizer, bleu, statistics
from xindaya.engines.statistical.training.minimum_risk import Pool, optimise

_SENTENCES_AT_ONCE = 50
_LIST_LENGTH = 100
_FREE = ("words", "phrases", "unlinked_target", "dictionary", "unseen")
"""The weights that may be negative. Any other would then reward what is unlikely, such as dropping a word."""
_RADIUS = 1.0
"""How far a weight may move in a round. The lists say little about weights far from those that made them."""


class _Batch(NamedTuple):
    """Some dev sentences' translation options and references, and the number of the first."""

    candidates: TranslationOptions
    references: BleuTexts
    first: int


class _Lists(NamedTuple):
    """Hypotheses from n-best lists: the sentence of each, its feature values and its BLEU statistics."""

    sentences: Longs
    values: Floats
    statistics: Floats


def tune(
    system: System, pairs: Sequence[tuple[str, str]], options: Options, rounds: int, runner: Runner
) -> dict[str, float]:
    """Return the weights after some rounds of tuning on the dev pairs, starting from the system's own."""
    preprocessor = Preprocessor(system, options.source, options.target)
    units = BleuTokenizer(options.target, options.tokenized)
    batches = []
    for first in range(0, len(pairs), _SENTENCES_AT_ONCE):
        own = pairs[first : first + _SENTENCES_AT_ONCE]
        read = (preprocessor.read_pair(Segment(source), target, options) for source, target in own)
        sentences, targets, _ = zip(*read, strict=True)
        words = [word for target in targets for word in target]
        references = units.texts(words, np.arange(len(words)), starts_of(list(map(len, targets))))
        candidates = TranslationOptions(system, sentences, preprocessor.fallback)
        batches.append(_Batch(candidates, references, first))
    length = float(sum(batch.references.starts[-1] for batch in batches))
    names, prior = system.settings.features, Decoder(system, system.settings.weights).weights
    floors = np.array([-np.inf if name in _FREE else 0 for name in names])
    weights, found = prior, list[_Lists]()
    for number in range(1, rounds + 1):
        decode = partial(_lists, Decoder(system, dict(zip(names, weights, strict=True))), units)
        totals = 0.0
        with track(f"Tuning, round {number}", len(pairs), "sentences") as advance:
            for batch, lists in zip(batches, runner.map(decode, batches), strict=True):
                found.append(lists)
                best = np.unique(lists.sentences, return_index=True)[1]
                totals += lists.statistics[best].sum(0, np.float64)
                advance(len(batch.references.starts) - 1)
        log.info("Round %d of %d: BLEU %.2f on tokens.", number, rounds, bleu(np.asarray(totals), length))
        found = [_distinct(found)]
        pool = Pool(starts_of(np.bincount(found[0].sentences)), found[0].values, found[0].statistics)
        weights = optimise(pool, length, weights, prior, _RADIUS, floors)
    return dict(zip(names, weights.round(5).tolist(), strict=True))


def _lists(decoder: Decoder, units: BleuTokenizer, batch: _Batch) -> _Lists:
    candidates, lattice = batch.candidates, batch.candidates.lattice
    paths = decoder.search(candidates, decoder.rank(candidates), decoder.config(), _LIST_LENGTH)
    places, lengths = candidates.places_of(paths.steps["candidate"])
    words = lattice.words[places]
    used = np.bincount(words) > 0
    spellings = candidates.spelt(np.flatnonzero(used))
    texts = units.texts(spellings, (used.cumsum() - 1)[words], starts_of(lengths)[paths.starts])
    return _Lists(
        batch.first + np.repeat(np.arange(len(paths.sentence_starts) - 1), np.diff(paths.sentence_starts)),
        np.add.reduceat(decoder.step_values(candidates, paths), paths.starts[:-1]),
        statistics(texts, paths.sentence_starts, batch.references),
    )


def _distinct(found: Sequence[_Lists]) -> _Lists:
    """Join lists, sorted by sentence and without duplicates, which are found by a blend of their values."""
    joined = _Lists(*map(np.concatenate, zip(*found, strict=True)))
    blend = weigh(joined.values, 0, np.sqrt(np.arange(2, joined.values.shape[1] + 2))[:, None].copy())[:, 0]
    order = np.lexsort((blend, joined.sentences))
    is_new = np.append(True, (np.diff(blend[order]) != 0) | (np.diff(joined.sentences[order]) != 0))
    return _Lists(*(column[order[is_new]] for column in joined))
