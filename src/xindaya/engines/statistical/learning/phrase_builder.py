"""Train a phrase-based model (Koehn et al. 2003)."""

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.align.words.bulk import link_both_ways
from xindaya.compute.arrays import Ints
from xindaya.compute.sentences import NULL_SPELLING, Side, Vocabulary
from xindaya.core.stages import Stage
from xindaya.engines.statistical.learning import preparing, reordering, scoring
from xindaya.engines.statistical.learning.builder import Builder
from xindaya.engines.statistical.learning.copying import Copies, as_in_the_table, find_copies, with_symbols
from xindaya.engines.statistical.learning.linked import LinkedPlaces
from xindaya.engines.statistical.learning.recipes import PhraseRecipe
from xindaya.engines.statistical.settings import LanguageModelFeature, ReorderingFeature
from xindaya.engines.statistical.system import TABLE_FILE, save_words
from xindaya.engines.statistical.table import MOST_ENTRIES
from xindaya.formats.mapped import Mapped, save_arrays
from xindaya.lm.classes import induce_classes
from xindaya.text.case import lower

_LINKS_FILE = "links.safetensors"
_WORDS = LanguageModelFeature(name="language_model", file="words.lm")
_EXTRA = LanguageModelFeature(name="monolingual_model", file="monolingual.lm")
_CLASSES = LanguageModelFeature(name="class_model", file="classes.lm")
_KEPT_FOR_EACH_TRIED = 2
_LARGE_TEXT, _PRUNING_OF_LARGE = 3_000_000, (0, 0, 1)
"""In words. The class model of a large text drops what occurs once."""


class PhraseBuilder(Builder[PhraseRecipe]):
    def _stages(self) -> list[Stage]:
        return [
            ("Aligning words", self._align),
            ("Training the language models", self._model_language),
            ("Extracting and scoring phrases", self._score_phrases),
        ]

    def _align(self) -> None:
        bitext, recipe = self._bitext(), self._recipe
        lowered = Bitext(*map(_lowered, bitext, (self._material.source, self._material.target)))
        links = link_both_ways(lowered, recipe.aligner, recipe.symmetrize, self._runner)
        copies = find_copies(bitext, recipe.copy_below)
        source, target = LinkedPlaces.of(bitext, links, copies)
        arrays = {"source": source, "target": target, "originals": copies.source, "copies": copies.target}
        save_arrays(self._folder / _LINKS_FILE, arrays)

    def _linked(self) -> tuple[Bitext, LinkedPlaces]:
        stored = Mapped(self._folder / _LINKS_FILE)
        source, target, *copies = (
            stored.array(name, 1, np.int64) for name in ("source", "target", "originals", "copies")
        )
        return Bitext(*map(with_symbols, self._bitext(), Copies(*copies))), LinkedPlaces(source, target)

    def _models(self) -> list[LanguageModelFeature]:
        extra = [_EXTRA] * (len(self._side("extra").vocabulary) > 1)
        return [_WORDS, *extra, *[_CLASSES] * bool(self._recipe.class_order)]

    def _model_language(self) -> None:
        (bitext, _), recipe = self._linked(), self._recipe
        text = preparing.joined(bitext.target, preparing.respelt(self._side("unaligned"), as_in_the_table))
        extra = preparing.respelt(self._side("extra"), as_in_the_table)
        words = preparing.joined(text, extra).vocabulary

        def train(model: LanguageModelFeature) -> Ints:
            if model is _CLASSES:
                return self._class_model(text, words)
            own = extra if model is _EXTRA else text
            return self._language_model(model.file, own, recipe.order, recipe.prune).find(words.words)

        tokens = list(self._runner.map(train, self._models()))
        save_words(self.model_folder, bitext.source.vocabulary, words, tokens)

    def _class_model(self, text: Side, words: Vocabulary) -> Ints:
        """N-grams of word classes (Wuebker et al. 2013). Gives the token of each of `words`."""
        classes = np.pad(induce_classes(text, self._recipe.classes), (0, len(words)))[: len(words)]
        names = [NULL_SPELLING, *map(str, range(1, self._recipe.classes + 1))]
        tokens = preparing.side_of(names, classes[text.sentences.words], text.sentences.starts)
        prune = _PRUNING_OF_LARGE if len(text.sentences.words) > _LARGE_TEXT else ()
        ngrams = self._language_model(_CLASSES.file, tokens, self._recipe.class_order, prune)
        # A word that was never seen is most like the rarest ones.
        counts = text.vocabulary.counts
        classes[classes == 0] = np.bincount(classes[1 : len(counts)], 1 / counts[1:] ** 4).argmax()
        return ngrams.find(names)[classes]

    def _score_phrases(self) -> None:
        (bitext, links), recipe, models = self._linked(), self._recipe, self._models()
        weights = recipe.first_weights
        halves = links.halves(bitext, self._barred(bitext))
        scorer = scoring.Scorer(bitext, links, halves, recipe.longest_phrase, self._runner)
        limit = min(_KEPT_FOR_EACH_TRIED * recipe.table_limit, MOST_ENTRIES)
        # The language models have no say yet, and what they take for a word about equals its bonus.
        table = scorer.table([weights[name] for name in scoring.FEATURES], limit)
        save_arrays(self.model_folder / TABLE_FILE, table.arrays())
        defaults = np.log(scorer.orientations.overall).ravel().tolist()
        for model in {_EXTRA, _CLASSES}.difference(models):
            del weights[model.name]
        self._save_settings(
            family="phrase",
            table_features=scoring.FEATURES,
            reordering_features=tuple(
                ReorderingFeature(name=name, orientations=(column,), default=round(defaults[column], 4))
                for column, name in enumerate(reordering.FEATURES)
            ),
            language_models=tuple(models),
            weights=weights,
            longest_phrase=recipe.longest_phrase,
        )


def _lowered(side: Side, language: str) -> Side:
    return preparing.respelt(side, lambda word: lower(word, language))
