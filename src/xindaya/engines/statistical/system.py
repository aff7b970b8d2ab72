"""The parts of a statistical model, and their files."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Ints
from xindaya.compute.sentences import Vocabulary
from xindaya.core.errors import ModelError
from xindaya.engines.statistical.settings import Settings
from xindaya.engines.statistical.table import PhraseTable
from xindaya.formats.mapped import Mapped, packed, save_arrays
from xindaya.lm.storage import map_ngrams
from xindaya.lm.trie import Trie
from xindaya.text.truecasing import Truecaser

TABLE_FILE, WORDS_FILE, TRUECASER_FILE = "phrases.safetensors", "words.safetensors", "truecaser.json"


@dataclass(frozen=True)
class System:
    """Word 0 of each vocabulary stands for any unknown word."""

    folder: Path
    settings: Settings
    source: Vocabulary
    target: Vocabulary
    table: PhraseTable
    tries: Sequence[Trie]
    tokens: Ints
    """For each language model, its token for each target word."""
    truecaser: Truecaser | None

    @classmethod
    def open(cls, folder: Path, settings: Settings) -> System:
        with blaming(folder):
            words, table = Mapped(folder / WORDS_FILE), PhraseTable.mapped(Mapped(folder / TABLE_FILE))
            source, target = (mapped_vocabulary(words, side) for side in ("source", "target"))
            tokens = words.array("tokens", 2, np.int32)
            shapes = tokens.shape, table.entries.scores.shape[1], table.entries.reordering.shape[1]
            if shapes != (
                (len(settings.language_models), len(target)),
                len(settings.table_features),
                len(settings.reordering_features),
            ):
                raise ValueError("its tables do not fit its features")
            tries = [map_ngrams(folder / Path(model.file).name)[0].trie for model in settings.language_models]
            cases = folder / TRUECASER_FILE
            truecaser = Truecaser.from_dict(json.loads(cases.read_bytes())) if cases.exists() else None
        return cls(folder, settings, source, target, table, tries, tokens, truecaser)


@contextmanager
def blaming(folder: Path) -> Iterator[None]:
    """For code that follows what a model's files say."""
    try:
        yield
    except (ValueError, IndexError, FileNotFoundError, RecursionError) as error:
        raise ModelError(f"The model in {folder} is damaged ({error}). Copy or train it again.") from error


def save_words(folder: Path, source: Vocabulary, target: Vocabulary, tokens: Sequence[Ints]) -> None:
    arrays = vocabulary_arrays("source", source) | vocabulary_arrays("target", target)
    by_word = np.array(tokens, np.int32).reshape(len(tokens), len(target))
    save_arrays(folder / WORDS_FILE, arrays | {"tokens": by_word})


def vocabulary_arrays(name: str, vocabulary: Vocabulary) -> dict[str, NDArray[Any]]:
    return {name: packed(vocabulary.words), f"{name}_counts": vocabulary.counts}


def mapped_vocabulary(stored: Mapped, name: str) -> Vocabulary:
    words, counts = stored.words(name), stored.array(f"{name}_counts", 1, np.int64)
    if len(words) != len(counts):
        raise ValueError(f"its {name} words do not fit their counts")
    return Vocabulary(words, counts)
