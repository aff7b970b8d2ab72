"""Train the noisy channel: P(source | target) by IBM Model 4 (Brown et al. 1993), and P(target) by n-grams.

Model 4 becomes a table for the search. An entry is one step of the channel: a target word with the source
words that it generates, after any target words of zero fertility (Germann et al. 2001); or a source word that
NULL generates. Distortion is taken without word classes, and a word's several source words must be
neighbours.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from xindaya.align.words.classic.em import ClassicAligner, OneWayModel
from xindaya.align.words.classic.ibm345 import FertilityModel
from xindaya.align.words.data.bitext import Bitext
from xindaya.align.words.data.index import CorpusIndex
from xindaya.align.words.data.links import Decoded
from xindaya.align.words.shared.history import History
from xindaya.align.words.shared.options import SCHEDULES, request_of
from xindaya.compute.arrays import best_of_each
from xindaya.compute.blocks import tracked
from xindaya.compute.scratch import Handle
from xindaya.compute.sentences import NULL
from xindaya.core.stages import Stage
from xindaya.engines.statistical.model.settings import LanguageModelFeature
from xindaya.engines.statistical.model.system import TABLE_FILE, save_words
from xindaya.engines.statistical.model.table import PhraseTable, TableBuilder, key_of
from xindaya.engines.statistical.training import preparing
from xindaya.engines.statistical.training.builder import Builder
from xindaya.engines.statistical.training.extraction import Barred
from xindaya.engines.statistical.training.recipes import WordRecipe
from xindaya.formats.mapped import save_arrays

_MODEL = LanguageModelFeature(name="language_model", file="words.lm")


class WordBuilder(Builder[WordRecipe]):
    """The training of the word engine: a language model, then IBM Model 4 from target to source."""

    def _stages(self) -> list[Stage]:
        return [("Training the language model", self._model_language), ("Training IBM Model 4", self._train)]

    def _model_language(self) -> None:
        text = self._side("target")
        for name in ("unaligned", "extra"):
            text = preparing.join_texts(text, self._side(name), self._runner.scratch)
        ngrams = self._language_model(_MODEL.file, text, self._recipe.order, self._recipe.prune)
        words = text.vocabulary
        save_words(self.model_folder, self._side("source").vocabulary, words, [ngrams.find(words.words)])

    def _train(self) -> None:
        bitext = self._bitext()
        index = CorpusIndex(bitext, self._runner)
        trained = ClassicAligner.train(index, SCHEDULES["ibm4"], ["reverse"], History(is_shown=False))
        links = index.links(trained.decoder(index, request_of("ibm4", "reverse", None)))
        channel = Channel(bitext, trained.models["reverse"], links, self._barred(bitext))
        save_arrays(self.model_folder / TABLE_FILE, channel.table().arrays())
        self._save_settings(
            family="word",
            table_features=_FEATURES,
            language_models=(_MODEL,),
            weights={**self._recipe.first_weights},
            longest_phrase=_MOST_FERTILITY,
            jump_scores=channel.jump_scores(self._recipe.distortion_limit),
        )


_FEATURES = ("translation", "fertility", "null", "later_distortion")
_MOST_FERTILITY = 3
_TRANSLATIONS, _LEAST_SHARE = 10, 0.01
_INSERTIONS, _LONGEST_INSERTION = 6, 2
Words = tuple[int, ...]


class Channel:
    """The counts of a corpus's Model 4 alignments that narrow the search, and the table made from them."""

    def __init__(
        self, bitext: Bitext, one_way: OneWayModel, links: list[Handle[Decoded]], barred: Barred
    ) -> None:
        assert isinstance(one_way.model, FertilityModel)
        self._bitext, self._t, self._barred = bitext, one_way.t, barred
        self._log_n, self._p1 = np.log(one_way.model.n), one_way.model.p1
        self._cepts, self._jumps, self._steps = set[tuple[Words, int]](), Counter[int](), Counter[int]()
        self._insertions: dict[int, Counter[Words]] = defaultdict(Counter)
        blocks = zip(bitext.source.blocks, bitext.target.blocks, links, strict=True)
        for sources, targets, decoded in tracked("Counting", len(links), "blocks", blocks):
            source, target, own = sources(), targets(), decoded().links
            for pair in range(len(source.starts) - 1):
                self._count(source.words_of(pair), target.words_of(pair), own.of_pair(pair))

    def _count(self, f: list[int], e: list[int], links: list[tuple[int, int]]) -> None:
        cepts: dict[int, list[int]] = defaultdict(list)
        for j, i in sorted(links):
            cepts[i].append(j)
        centre, before = -1, -1
        for i, places in sorted(cepts.items()):
            self._jumps[places[0] - centre - 1] += 1
            self._steps.update(later - earlier for earlier, later in pairwise(places))
            if 1 < len(places) == places[-1] - places[0] + 1 <= _MOST_FERTILITY:
                self._cepts.add((tuple(f[j] for j in places), e[i]))
            for first in range(max(before + 1, i - _LONGEST_INSERTION), i):
                self._insertions[e[i]][tuple(e[first:i])] += 1
            centre, before = -(-sum(places) // len(places)), i

    def jump_scores(self, limit: int) -> tuple[float, ...]:
        """Return log d1 for each jump from -limit to limit. A jump of 0 is the offset 1."""
        total = self._jumps.total() + 2 * limit + 1
        return tuple(math.log((self._jumps[jump] + 1) / total) for jump in range(-limit, limit + 1))

    def table(self) -> PhraseTable:
        """Return the steps of the channel as a phrase table, with each factor as a feature."""
        builder, log_p0 = TableBuilder(len(_FEATURES)), math.log(1 - self._p1)
        adjacent = math.log((self._steps[1] + 1) / (self._steps.total() + 2))
        for source, e in self._choices():
            is_barred = self._barred[0][list(source)].any() or self._barred[1][e]
            if is_barred or None in (t := [self._log_t(f, e) for f in source]):
                continue
            key, translation, size = key_of(source), sum(filter(None, t)), len(source)
            if e == NULL:
                builder.add(key, [], [], [translation, 0, math.log(self._p1) - log_p0, 0])
                continue
            for inserted in [(), *(words for words, _ in self._insertions[e].most_common(_INSERTIONS))]:
                if not any(self._barred[1][z] for z in inserted):
                    fertility = self._log_n[e, size] + sum(self._log_n[z, 0] for z in inserted)
                    scores = [translation, fertility, size * log_p0, (size - 1) * adjacent]
                    builder.add(key, [*inserted, e], [*[0] * len(inserted), (1 << size) - 1], scores)
        keys, entries = builder.built()
        kept = best_of_each(keys, entries.scores.sum(1), 1000)
        return PhraseTable.of(keys[kept], entries.take(kept))

    def _choices(self) -> Iterator[tuple[Words, int]]:
        """Yield the source words and the target word of each step that is worth an entry.

        They are chosen by P(e | f), since by t(f | e) alone rare words would win.
        """
        rows, columns = self._t.pairs.rows(), self._t.pairs.columns
        expected = self._t.values * self._bitext.target.vocabulary.counts[columns] * (columns != NULL)
        kept = best_of_each(rows, expected, _TRANSLATIONS)
        kept = kept[expected[kept] > _LEAST_SHARE * np.bincount(rows, expected)[rows[kept]]]
        for slot in np.append(kept, np.flatnonzero(columns == NULL)).tolist():
            if rows[slot] != NULL:
                yield (int(rows[slot]),), int(columns[slot])
        yield from sorted(self._cepts)

    def _log_t(self, f: int, e: int) -> float | None:
        start, end = self._t.pairs.starts[f : f + 2]
        slots = np.flatnonzero(self._t.pairs.columns[start:end] == e)
        return math.log(self._t.values[start + slots[0]]) if len(slots) else None
