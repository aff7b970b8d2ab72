"""The stages that the word-based and the phrase-based engine share. Each reads what those before it wrote."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.bitext import Bitext
from xindaya.compute.chunks import Runner
from xindaya.compute.sentences import Sentences, Side
from xindaya.core.atomic import atomic_file
from xindaya.core.engine import Options
from xindaya.core.errors import InputError
from xindaya.core.progress import log
from xindaya.core.settings import parse_settings
from xindaya.core.stages import Stage, run_stages
from xindaya.corpus.sameness import skeleton
from xindaya.engines.statistical.glossing import Glosser
from xindaya.engines.statistical.learning import preparing
from xindaya.engines.statistical.learning.recipes import Recipe
from xindaya.engines.statistical.learning.tuning import tune
from xindaya.engines.statistical.settings import Settings
from xindaya.engines.statistical.system import TRUECASER_FILE, System, mapped_vocabulary, vocabulary_arrays
from xindaya.engines.statistical.tokens import HAN, MARKER, SYMBOLS
from xindaya.formats.mapped import Mapped, save_arrays
from xindaya.formats.plain import File, parted_at_cr, read_lines
from xindaya.lm.kneser_ney import estimate_for
from xindaya.lm.storage import write_ngrams
from xindaya.lm.trie import Ngrams

Pairs = Sequence[tuple[str, str]]
OwnRecipe = TypeVar("OwnRecipe", bound=Recipe)
_TEXT_FILE, _SETTINGS_FILE, _TUNED_FILE = "text.safetensors", "settings.json", "tuned.json"
_PAIRS_FOR_CASE = 5000


@dataclass(frozen=True, kw_only=True)
class Material:
    pairs: Pairs
    dev: Pairs
    """With none, the weights are not tuned."""
    monolingual: Sequence[File]
    withheld: frozenset[str] = frozenset()
    """The skeletons of all the dev set's targets."""
    encoding: str | None
    source: str
    target: str
    tokenized: bool


class Builder(ABC, Generic[OwnRecipe]):
    def __init__(self, material: Material, recipe: OwnRecipe, folder: Path, runner: Runner) -> None:
        self._material, self._recipe, self._folder, self._runner = material, recipe, folder, runner
        self.model_folder = folder / "model"

    def build(self) -> Settings:
        """Fill `model_folder` with all but a manifest."""
        self.model_folder.mkdir(parents=True, exist_ok=True)
        is_tuned = bool(self._material.dev and self._recipe.tuning_rounds)
        stages = [("Tokenising", self._prepare), *self._stages(), *[("Tuning", self._tune)] * is_tuned]
        run_stages(self._folder, stages)
        return self._stored_settings(_TUNED_FILE if is_tuned else _SETTINGS_FILE)

    @abstractmethod
    def _stages(self) -> list[Stage]:
        """They end with `_save_settings`."""

    def _prepare(self) -> None:
        material, size = self._material, len(self._material.pairs)
        lines = preparing.tokenize(
            (pair[0] for pair in material.pairs), size, material.source, material.tokenized
        )
        cases = None if material.tokenized else preparing.train_truecaser(lines, material.source)
        if cases:
            _write_json(self.model_folder / TRUECASER_FILE, cases.to_dict())
        source = preparing.numbered(lines, cases)

        lines = preparing.tokenize(
            (pair[1] for pair in material.pairs), size, material.target, material.tokenized
        )
        cases = None if material.tokenized else preparing.train_truecaser(lines, material.target)
        target = preparing.numbered(lines, cases)
        extra = preparing.tokenize(self._monolingual(), None, material.target, material.tokenized)

        source = preparing.with_words_split(Bitext(source, target), material.source, self._recipe.split_below)
        kept = preparing.alignable(Bitext(source, target), self._recipe.longest_sentence)
        limit = f"from 1 to {self._recipe.longest_sentence} words on both sides"
        if not len(kept):
            raise InputError(f"No pair has {limit}. Break the text into sentences, and align those.")
        if len(kept) < size:
            log.info(
                "Pairs that do not have %s teach only the language model: %s.", limit, f"{size - len(kept):,}"
            )
        sides = {
            "source": preparing.chosen(source, kept),
            "target": preparing.chosen(target, kept),
            "unaligned": preparing.chosen(target, np.setdiff1d(np.arange(size), kept)),
            "extra": preparing.numbered(extra, cases),
        }
        arrays: dict[str, NDArray[Any]] = {}
        for name, side in sides.items():
            arrays |= vocabulary_arrays(name, side.vocabulary)
            arrays |= {f"{name}_words": side.sentences.words, f"{name}_starts": side.sentences.starts}
        save_arrays(self._folder / _TEXT_FILE, arrays)

    def _monolingual(self) -> Iterator[str]:
        """A language model that had read the dev set would be trusted far too much."""
        left_out = 0
        for file in self._material.monolingual:
            for line in filter(str.strip, parted_at_cr(read_lines(file, self._material.encoding))):
                if skeleton(line) in self._material.withheld:
                    left_out += 1
                else:
                    yield line
        if left_out:
            log.info("Monolingual lines that are in the dev set are left out: %s.", f"{left_out:,}")

    def _side(self, name: str) -> Side:
        stored = Mapped(self._folder / _TEXT_FILE)
        words, starts = (
            stored.array(f"{name}_words", 1, np.int32),
            stored.array(f"{name}_starts", 1, np.int64),
        )
        return Side(mapped_vocabulary(stored, name), Sentences(words, starts))

    def _bitext(self) -> Bitext:
        return Bitext(self._side("source"), self._side("target"))

    def _barred(self, bitext: Bitext) -> tuple[NDArray[np.bool_], ...]:
        """For each side, the words that no phrase may hold."""
        bars_han = Glosser(self._material.source, self._material.target).romanizes
        return tuple(
            np.array(
                [
                    (word.startswith(MARKER) and word not in SYMBOLS)
                    or bool(is_target and bars_han and HAN.search(word))
                    for word in vocabulary.words
                ]
            )
            for is_target, vocabulary in enumerate(bitext.vocabularies)
        )

    def _language_model(self, file: str, text: Side, order: int, prune: Sequence[int] = ()) -> Ngrams:
        ngrams = estimate_for(text, order, prune).ngrams
        with atomic_file(self.model_folder / file) as stream:
            write_ngrams(ngrams, stream, self._material.target)
        return ngrams

    def _save_settings(self, **own: Any) -> None:
        recipe, step = self._recipe, len(self._material.pairs) // _PAIRS_FOR_CASE + 1
        settings = Settings(
            distortion_limit=recipe.distortion_limit,
            table_limit=recipe.table_limit,
            beam=recipe.beam,
            capitalizes=preparing.starts_with_capitals(pair[1] for pair in self._material.pairs[::step]),
            **own,
        )
        _write_json(self._folder / _SETTINGS_FILE, asdict(settings))

    def _stored_settings(self, file: str) -> Settings:
        return parse_settings(Settings, json.loads((self._folder / file).read_bytes()))

    def _tune(self) -> None:
        material, settings = self._material, self._stored_settings(_SETTINGS_FILE)
        options = Options(source=material.source, target=material.target, tokenized=material.tokenized)
        system = System.open(self.model_folder, settings)
        weights = tune(system, material.dev, options, self._recipe.tuning_rounds, self._runner)
        _write_json(self._folder / _TUNED_FILE, asdict(replace(settings, weights=weights)))


def _write_json(path: Path, data: object) -> None:
    with atomic_file(path) as stream:
        stream.write(json.dumps(data).encode())
