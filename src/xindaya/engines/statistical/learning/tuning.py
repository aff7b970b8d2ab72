"""Translate a dev set, add the n-best lists to a pool, choose better weights, and repeat (Och 2003)."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Floats, Longs, starts_of
from xindaya.compute.chunks import Runner
from xindaya.core.engine import Options
from xindaya.core.progress import log, track
from xindaya.core.types import Segment
from xindaya.engines.statistical.candidates import Candidates
from xindaya.engines.statistical.decoder import Decoder
from xindaya.engines.statistical.learning.bleu import Texts, Units, bleu, statistics
from xindaya.engines.statistical.learning.risk import Pool, optimise
from xindaya.engines.statistical.reading import Reader
from xindaya.engines.statistical.search.lattice import weigh
from xindaya.engines.statistical.system import System

_SENTENCES_AT_ONCE = 50
_LIST_LENGTH = 100
_FREE = ("words", "phrases", "unlinked_target", "dictionary", "unseen")
"""Any other weight below 0 would reward what is unlikely, such as dropping a word."""
_RADIUS = 1.0
"""The lists say little about weights far from those that made them."""


class _Batch(NamedTuple):
    candidates: Candidates
    references: Texts
    first: int


class _Lists(NamedTuple):
    sentences: Longs
    values: Floats
    statistics: Floats


def tune(
    system: System, pairs: Sequence[tuple[str, str]], options: Options, rounds: int, runner: Runner
) -> dict[str, float]:
    reader, units = Reader(system, options.source, options.target), Units(options.target, options.tokenized)
    batches = [
        _batch(system, reader, units, pairs[first : first + _SENTENCES_AT_ONCE], first, options)
        for first in range(0, len(pairs), _SENTENCES_AT_ONCE)
    ]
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
                totals += lists.statistics[np.unique(lists.sentences, return_index=True)[1]].sum(
                    0, np.float64
                )
                advance(len(batch.references.starts) - 1)
        log.info("Round %d of %d: BLEU %.2f on tokens.", number, rounds, bleu(np.asarray(totals), length))
        found = [_distinct(found)]
        pool = Pool(starts_of(np.bincount(found[0].sentences)), found[0].values, found[0].statistics)
        weights = optimise(pool, length, weights, prior, _RADIUS, floors)
    return dict(zip(names, weights.round(5).tolist(), strict=True))


def _batch(
    system: System,
    reader: Reader,
    units: Units,
    pairs: Sequence[tuple[str, str]],
    first: int,
    options: Options,
) -> _Batch:
    sentences, targets, _ = zip(*(reader.read_pair(Segment(s), t, options) for s, t in pairs), strict=True)
    words = [word for target in targets for word in target]
    references = units.texts(words, np.arange(len(words)), starts_of(list(map(len, targets))))
    return _Batch(Candidates(system, sentences, reader.last_resort), references, first)


def _lists(decoder: Decoder, units: Units, batch: _Batch) -> _Lists:
    candidates, lattice = batch.candidates, batch.candidates.lattice
    paths = decoder.search(candidates, decoder.rank(candidates), decoder.rules(), _LIST_LENGTH)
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
    """By sentence, with each hypothesis once. Those that differ do so in a blend of their values."""
    joined = _Lists(*map(np.concatenate, zip(*found, strict=True)))
    blend = weigh(joined.values, 0, np.sqrt(np.arange(2, joined.values.shape[1] + 2))[:, None].copy())[:, 0]
    order = np.lexsort((blend, joined.sentences))
    is_new = np.append(True, (np.diff(blend[order]) != 0) | (np.diff(joined.sentences[order]) != 0))
    return _Lists(*(column[order[is_new]] for column in joined))
