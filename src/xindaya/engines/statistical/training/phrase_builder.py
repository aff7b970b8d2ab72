"""Train a phrase-based model (Koehn et al. 2003)."""

from collections import deque
from functools import partial
from pathlib import Path

import numpy as np

from xindaya.align.words import methods
from xindaya.align.words.data.bitext import Bitext
from xindaya.align.words.data.index import CorpusIndex
from xindaya.align.words.data.links import Decoded
from xindaya.align.words.shared.options import request_of
from xindaya.compute.arrays import Ints
from xindaya.compute.blocks import StoredText, column_of, map_blocks, map_lazily
from xindaya.compute.sentences import NULL_SPELLING, Sentences, Vocabulary
from xindaya.core.stages import Stage
from xindaya.engines.statistical.model.settings import LanguageModelFeature, ReorderingFeature
from xindaya.engines.statistical.model.system import TABLE_FILE, save_words
from xindaya.engines.statistical.model.table import MOST_ENTRIES
from xindaya.engines.statistical.training import preparing, reordering, scoring
from xindaya.engines.statistical.training.builder import Builder, block_paths, save_block, saved_blocks
from xindaya.engines.statistical.training.copying import Copies, CopyFinder, as_in_the_table, with_symbols
from xindaya.engines.statistical.training.extraction import LinkedPlaces
from xindaya.engines.statistical.training.recipes import PhraseRecipe
from xindaya.formats.mapped import save_arrays
from xindaya.lm.classes import induce_classes
from xindaya.text.words import lower

_LINKS, _COPIES = "links", "copies"
_WORDS = LanguageModelFeature(name="language_model", file="words.lm")
_EXTRA = LanguageModelFeature(name="monolingual_model", file="monolingual.lm")
_CLASSES = LanguageModelFeature(name="class_model", file="classes.lm")
_KEPT_FOR_EACH_TRIED = 2
_LARGE_TEXT, _PRUNING_OF_LARGE = 3_000_000, (0, 0, 1)
"""A text of more words than this is large, and its class model drops the n-grams that occur once."""


class PhraseBuilder(Builder[PhraseRecipe]):
    """The training of the phrase engine: align words, train language models, and score phrases."""

    def _stages(self) -> list[Stage]:
        return [
            ("Aligning words", self._align),
            ("Training the language models", self._model_language),
            ("Extracting and scoring phrases", self._score_phrases),
        ]

    def _align(self) -> None:
        bitext, recipe, scratch = self._bitext(), self._recipe, self._runner.scratch
        source = preparing.respell(bitext.source, partial(lower, language=self._material.source), scratch)
        target = preparing.respell(bitext.target, partial(lower, language=self._material.target), scratch)
        index = CorpusIndex(Bitext(source, target), self._runner)
        request = request_of(recipe.aligner, "both", recipe.symmetrize)
        links = index.links(methods.train(index, recipe.aligner).decoder(index, request))
        save = partial(_save_links, CopyFinder(bitext.vocabularies, recipe.copy_below))
        paths = (column_of(block_paths(self._folder / name, len(links))) for name in (_LINKS, _COPIES))
        deque(map_blocks(self._runner, "Finding copies", save, *bitext.columns, links, *paths), maxlen=0)

    def _with_symbols(self) -> Bitext:
        bitext = self._bitext()
        copies = saved_blocks(Copies, self._folder / _COPIES, len(bitext.source.blocks))
        return with_symbols(bitext, copies, self._runner.scratch)

    def _models(self) -> list[LanguageModelFeature]:
        extra = [_EXTRA] * (len(self._side("extra").vocabulary) > 1)
        return [_WORDS, *extra, *[_CLASSES] * bool(self._recipe.class_order)]

    def _model_language(self) -> None:
        bitext, recipe, scratch = self._with_symbols(), self._recipe, self._runner.scratch
        unaligned, extra = (
            preparing.respell(self._side(name), as_in_the_table, scratch) for name in ("unaligned", "extra")
        )
        text = preparing.join_texts(bitext.target, unaligned, scratch)
        words = preparing.join_texts(text, extra, scratch).vocabulary

        def train(model: LanguageModelFeature) -> Ints:
            if model is _CLASSES:
                return self._class_model(text, words)
            own = extra if model is _EXTRA else text
            return self._language_model(model.file, own, recipe.order, recipe.prune).find(words.words)

        tokens = list(self._runner.map(train, self._models()))
        save_words(self.model_folder, bitext.source.vocabulary, words, tokens)

    def _class_model(self, text: StoredText, words: Vocabulary) -> Ints:
        """Train n-grams of word classes (Wuebker et al. 2013). Return each word's token in them."""
        induced = induce_classes(text, self._recipe.classes, self._runner)
        classes = np.pad(induced, (0, len(words)))[: len(words)]
        names = [NULL_SPELLING, *map(str, range(1, self._recipe.classes + 1))]
        blocks = map_lazily(lambda block: block.renumbered(classes), text.blocks)
        tokens = preparing.store_text(names, blocks, self._runner.scratch)
        prune = _PRUNING_OF_LARGE if text.vocabulary.counts.sum() > _LARGE_TEXT else ()
        ngrams = self._language_model(_CLASSES.file, tokens, self._recipe.class_order, prune)
        # A word that was never seen is most like the rarest ones.
        counts = text.vocabulary.counts
        classes[classes == 0] = np.bincount(classes[1 : len(counts)], 1 / counts[1:] ** 4).argmax()
        return ngrams.find(names)[classes]

    def _score_phrases(self) -> None:
        bitext, recipe, models = self._with_symbols(), self._recipe, self._models()
        weights = recipe.first_weights
        links = saved_blocks(LinkedPlaces, self._folder / _LINKS, len(bitext.source.blocks))
        barred = self._barred(bitext)
        scorer = scoring.PhraseScorer(bitext, links, barred, recipe.longest_phrase, self._runner)
        limit = min(_KEPT_FOR_EACH_TRIED * recipe.table_limit, MOST_ENTRIES)
        # Pruning ignores the language models and the word penalty, which about cancel each other.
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


def _save_links(
    find: CopyFinder,
    source: Sentences,
    target: Sentences,
    decoded: Decoded,
    links_path: Path,
    copies_path: Path,
) -> None:
    copies = find(source, target)
    save_block(copies_path, copies)
    save_block(links_path, LinkedPlaces.of(source, target, decoded.links, copies))
