"""A statistical model in memory, and the files that it is opened from."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Ints
from xindaya.compute.sentences import Vocabulary
from xindaya.core.errors import ModelError
from xindaya.engines.statistical.model.settings import Settings
from xindaya.engines.statistical.model.table import PhraseTable
from xindaya.formats.mapped import Mapped, packed, save_arrays
from xindaya.lm.storage import map_ngrams
from xindaya.lm.trie import Trie
from xindaya.text.truecasing import Truecaser

TABLE_FILE, WORDS_FILE, TRUECASER_FILE = "phrases.safetensors", "words.safetensors", "truecaser.json"


@dataclass(frozen=True)
class System:
    """A model's settings, vocabularies, phrase table and language models. Word 0 is any unknown word."""

    folder: Path
    settings: Settings
    source: Vocabulary
    target: Vocabulary
    table: PhraseTable
    tries: Sequence[Trie]
    tokens: Ints  # [language model, target word]: the word's number in that model
    truecaser: Truecaser | None

    @classmethod
    def open(cls, folder: Path, settings: Settings) -> Self:
        """Map a model's files into memory. Raise ModelError if they do not fit its settings."""
        with reporting_damage(folder):
            words, table = Mapped(folder / WORDS_FILE), PhraseTable.mapped(Mapped(folder / TABLE_FILE))
            source, target = (mapped_vocabulary(words, side) for side in ("source", "target"))
            tokens = words.array("tokens", 2, np.int32)
            if (
                tokens.shape != (len(settings.language_models), len(target))
                or table.entries.scores.shape[1] != len(settings.table_features)
                or table.entries.reordering.shape[1] != len(settings.reordering_features)
            ):
                raise ValueError("its tables do not fit its features")
            tries = [map_ngrams(folder / Path(model.file).name)[0].trie for model in settings.language_models]
            cases = folder / TRUECASER_FILE
            truecaser = Truecaser.from_dict(json.loads(cases.read_bytes())) if cases.exists() else None
        return cls(folder, settings, source, target, table, tries, tokens, truecaser)


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """Report a failure in code that trusts a model's files as a ModelError, which says they are damaged."""
    try:
        yield
    except (ValueError, IndexError, FileNotFoundError, RecursionError) as error:
        raise ModelError(f"The model in {folder} is damaged ({error}). Copy or train it again.") from error


def save_words(folder: Path, source: Vocabulary, target: Vocabulary, tokens: Sequence[Ints]) -> None:
    """Write both vocabularies, with each language model's number for each target word."""
    arrays = vocabulary_arrays("source", source) | vocabulary_arrays("target", target)
    by_word = np.array(tokens, np.int32).reshape(len(tokens), len(target))
    save_arrays(folder / WORDS_FILE, arrays | {"tokens": by_word})


def vocabulary_arrays(name: str, vocabulary: Vocabulary) -> dict[str, NDArray[Any]]:
    """Return a vocabulary's words and counts, as arrays to save under a name."""
    return {name: packed(vocabulary.words), f"{name}_counts": vocabulary.counts}


def mapped_vocabulary(stored: Mapped, name: str) -> Vocabulary:
    """Read the vocabulary that `vocabulary_arrays` saved under a name."""
    words, counts = stored.words(name), stored.array(f"{name}_counts", 1, np.int64)
    if len(words) != len(counts):
        raise ValueError(f"its {name} words do not fit their counts")
    return Vocabulary(words, counts)
