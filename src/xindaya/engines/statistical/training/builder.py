"""The stages that the word and the phrase engine share, and the files that each leaves for the next.

Each block of a text is a file of its own, which any worker can read.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.data.bitext import Bitext
from xindaya.compute.blocks import StoredText, map_lazily
from xindaya.compute.chunks import Runner
from xindaya.compute.scratch import Handle
from xindaya.compute.sentences import Sentences
from xindaya.core.atomic import atomic_file
from xindaya.core.engine import Options
from xindaya.core.errors import InputError
from xindaya.core.progress import log
from xindaya.core.settings import parse_settings
from xindaya.core.stages import Stage, run_stages
from xindaya.corpus.deduplication import deduplication_key
from xindaya.engines.statistical.model import system
from xindaya.engines.statistical.model.settings import Settings
from xindaya.engines.statistical.text.oov import OovBackoff
from xindaya.engines.statistical.text.tokens import MARKER, SYMBOLS
from xindaya.engines.statistical.training import preparing
from xindaya.engines.statistical.training.extraction import Barred
from xindaya.engines.statistical.training.recipes import Recipe
from xindaya.engines.statistical.training.tuning import tune
from xindaya.formats.mapped import Mapped, save_arrays
from xindaya.formats.plain import File, parted_at_cr, read_lines
from xindaya.lm.kneser_ney import estimate_by_blocks
from xindaya.lm.storage import write_ngrams
from xindaya.lm.trie import Ngrams
from xindaya.text.truecasing import Truecaser
from xindaya.text.words import HAN

OwnRecipe = TypeVar("OwnRecipe", bound=Recipe)
_SETTINGS_FILE, _TUNED_FILE, _WORDS_FILE = "settings.json", "tuned.json", "words.safetensors"
_PAIRS_FOR_CASE = 5000


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """The texts that a model is trained on, and their languages."""

    pairs: Iterable[tuple[str, str]]
    """The training pairs. They are read several times, and need not be in memory."""
    size: int
    dev: Sequence[tuple[str, str]]
    """The pairs to tune on. With none, the weights are not tuned."""
    monolingual: Sequence[File]
    withheld: frozenset[str] = frozenset()
    """The deduplication keys of the dev set's targets, which no language model may read."""
    encoding: str | None
    source: str
    target: str
    tokenized: bool


class Builder(ABC, Generic[OwnRecipe]):
    """A run of training in a folder, as stages that a later run can resume from."""

    def __init__(self, material: TrainingData, recipe: OwnRecipe, folder: Path, runner: Runner) -> None:
        self._material, self._recipe, self._folder, self._runner = material, recipe, folder, runner
        self.model_folder = folder / "model"

    def build(self) -> Settings:
        """Run the stages, which fill `model_folder` with all but a manifest. Return the model's settings."""
        self.model_folder.mkdir(parents=True, exist_ok=True)
        is_tuned = bool(self._material.dev and self._recipe.tuning_rounds)
        stages = [("Tokenising", self._prepare), *self._stages(), *[("Tuning", self._tune)] * is_tuned]
        run_stages(self._folder, [(title, partial(self._run, work)) for title, work in stages])
        return self._stored_settings(_TUNED_FILE if is_tuned else _SETTINGS_FILE)

    @abstractmethod
    def _stages(self) -> list[Stage]:
        """Return the stages between tokenising and tuning. The last must call `_save_settings`."""

    def _run(self, work: Callable[[], object]) -> None:
        work()
        self._runner.scratch.clear()

    def _prepare(self) -> None:
        material, recipe, scratch = self._material, self._recipe, self._runner.scratch
        source, cases = self._numbered(0, material.source)
        if cases:
            _write_json(self.model_folder / system.TRUECASER_FILE, cases.to_dict())
        target, cases = self._numbered(1, material.target)
        lines = self._monolingual()
        extra = preparing.tokenize(lines, None, material.target, material.tokenized, self._runner)
        unsplit = Bitext(source, target)
        source = preparing.with_words_split(unsplit, material.source, recipe.split_below, scratch)
        kept = preparing.alignable(Bitext(source, target), recipe.longest_sentence)
        left_out = material.size - sum(int(block().sum()) for block in kept)
        limit = f"from 1 to {recipe.longest_sentence} words on both sides"
        if left_out == material.size:
            raise InputError(f"No pair has {limit}. Break the text into sentences, and align those.")
        if left_out:
            log.info("Pairs that do not have %s teach only the language model: %s.", limit, f"{left_out:,}")
        sides = {
            "source": preparing.select_sentences(source, kept, scratch),
            "target": preparing.select_sentences(target, kept, scratch),
            "unaligned": preparing.select_sentences(target, map_lazily(np.logical_not, kept), scratch),
            "extra": preparing.numbered(extra, cases, self._runner),
        }
        for name, side in sides.items():
            _save_text(self._folder / name, side)

    def _numbered(self, column: int, language: str) -> tuple[StoredText, Truecaser | None]:
        material, texts = self._material, (pair[column] for pair in self._material.pairs)
        blocks = preparing.tokenize(texts, material.size, language, material.tokenized, self._runner)
        cases = None if material.tokenized else preparing.train_truecaser(blocks, language)
        return preparing.numbered(blocks, cases, self._runner), cases

    def _monolingual(self) -> Iterator[str]:
        """Yield the monolingual lines but the dev set's, or tuning would trust their model too much."""
        left_out = 0
        for file in self._material.monolingual:
            for line in filter(str.strip, parted_at_cr(read_lines(file, self._material.encoding))):
                if deduplication_key(line) in self._material.withheld:
                    left_out += 1
                else:
                    yield line
        if left_out:
            log.info("Monolingual lines that are in the dev set are left out: %s.", f"{left_out:,}")

    def _side(self, name: str) -> StoredText:
        """Open a text that `_save_text` wrote."""
        stored = Mapped(self._folder / name / _WORDS_FILE)
        blocks = saved_blocks(Sentences, self._folder / name, int(stored.array("blocks", 1, np.int64)[0]))
        return StoredText(system.mapped_vocabulary(stored, "words"), blocks)

    def _bitext(self) -> Bitext:
        return Bitext(self._side("source"), self._side("target"))

    def _barred(self, bitext: Bitext) -> Barred:
        """Mark the words that no phrase may hold: stray protected items, and Chinese left in the target."""
        romanizes = OovBackoff(self._material.source, self._material.target).romanizes

        def barred(words: Sequence[str], bars_han: bool) -> NDArray[np.bool_]:
            is_stray = np.array([word.startswith(MARKER) and word not in SYMBOLS for word in words])
            return np.asarray(is_stray | [bool(bars_han and HAN.search(word)) for word in words])

        source, target = bitext.vocabularies
        return barred(source.words, False), barred(target.words, romanizes)

    def _language_model(self, file: str, text: StoredText, order: int, prune: Sequence[int] = ()) -> Ngrams:
        ngrams = estimate_by_blocks(text, order, prune, self._runner).ngrams
        with atomic_file(self.model_folder / file) as stream:
            write_ngrams(ngrams, stream, self._material.target)
        return ngrams

    def _save_settings(self, **own: Any) -> None:
        recipe, step = self._recipe, self._material.size // _PAIRS_FOR_CASE + 1
        targets = (pair[1] for pair in islice(self._material.pairs, 0, None, step))
        own |= {name: getattr(recipe, name) for name in ("distortion_limit", "table_limit", "beam")}
        settings = Settings(capitalizes=preparing.starts_with_capitals(targets), **own)
        _write_json(self._folder / _SETTINGS_FILE, asdict(settings))

    def _stored_settings(self, file: str) -> Settings:
        return parse_settings(Settings, json.loads((self._folder / file).read_bytes()))

    def _tune(self) -> None:
        material, settings = self._material, self._stored_settings(_SETTINGS_FILE)
        options = Options(source=material.source, target=material.target, tokenized=material.tokenized)
        untuned = system.System.open(self.model_folder, settings)
        weights = tune(untuned, material.dev, options, self._recipe.tuning_rounds, self._runner)
        _write_json(self._folder / _TUNED_FILE, asdict(replace(settings, weights=weights)))


def _write_json(path: Path, data: object) -> None:
    with atomic_file(path) as stream:
        stream.write(json.dumps(data).encode())


Block = TypeVar("Block")
"""A named tuple of arrays."""


def block_paths(folder: Path, count: int) -> list[Path]:
    """Return the file of each of a folder's blocks."""
    return [folder.resolve() / f"{number}.safetensors" for number in range(count)]


def save_block(path: Path, block: Any) -> None:
    """Write a named tuple of arrays to a file."""
    path.parent.mkdir(exist_ok=True)
    save_arrays(path, block._asdict())


def saved_blocks(kind: Callable[..., Block], folder: Path, count: int) -> list[Handle[Block]]:
    """Return a handle for each of a folder's blocks, which loads it as a `kind`."""
    return [partial(_load_block, kind, path) for path in block_paths(folder, count)]


def _load_block(kind: Any, path: Path) -> Any:
    stored = Mapped(path)
    return kind(*(stored.array(name, 1, np.int32, np.int64) for name in kind._fields))


def _save_text(folder: Path, side: StoredText) -> None:
    """Write a text's blocks and its vocabulary to a folder."""
    folder.mkdir(exist_ok=True)
    for path, block in zip(block_paths(folder, len(side.blocks)), side.blocks, strict=True):
        save_block(path, block())
    count = np.array([len(side.blocks)], np.int64)
    save_arrays(folder / _WORDS_FILE, system.vocabulary_arrays("words", side.vocabulary) | {"blocks": count})
