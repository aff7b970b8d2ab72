"""Xindaya's own file format for a language model: the trie as it lies in memory."""

from pathlib import Path
from typing import IO

import numpy as np

from xindaya.compute.arrays import starts_of
from xindaya.core.errors import ModelError, check_version
from xindaya.formats.mapped import Arrays, Mapped, packed, write_arrays
from xindaya.lm.trie import CONTEXT, MARKERS, NGRAM, Ngrams, Trie

FORMAT_VERSION = 1
_KIND = "xindaya language model"


def write_ngrams(ngrams: Ngrams, stream: IO[bytes], language: str | None = None) -> None:
    """Write a model, and the language whose rules tokenise its text."""
    arrays: Arrays = {
        "ngrams": ngrams.trie.ngrams.view(np.int32),
        "contexts": ngrams.trie.contexts.view(np.int32),
        "sizes": np.array(ngrams.sizes, np.int64),
        "words": packed(ngrams.words),
    }
    metadata = {"kind": _KIND, "format_version": str(FORMAT_VERSION), "language": language or ""}
    write_arrays(stream, arrays, metadata)


def map_ngrams(path: Path) -> tuple[Ngrams, str | None]:
    """Map a model's file into memory, and return the model and its language.

    Only the sizes are checked here: scoring checks each offset that it follows.
    """
    try:
        stored = Mapped(path)
        if stored.metadata.get("kind") != _KIND:
            raise ModelError(f"{path} is not a language model. Name one made by `xindaya lm train`.")
        check_version(path, int(str(stored.metadata.get("format_version"))), FORMAT_VERSION)
        words, sizes = stored.words("words"), stored.array("sizes", 1, np.int64).tolist()
        ngrams, contexts = (stored.array(name, 1, np.int32) for name in Trie._fields)
        trie = Trie(ngrams.view(NGRAM), contexts.view(CONTEXT))
        has_words = sizes[:1] == [len(words)] and len(words) >= len(MARKERS) and min(sizes) >= 0
        if not has_words or tuple(map(len, trie)) != (sum(sizes) + 1, sum(sizes[:-1]) + 2):
            raise ValueError("its sizes disagree")
    except ValueError as error:
        raise ModelError(f"{path} is damaged: {error}. Copy or train it again.") from error
    return Ngrams(trie, words, sizes), str(stored.metadata.get("language") or "") or None


def check_whole(ngrams: Ngrams) -> None:
    """Check every offset and word of a trie, before a walk through all its n-grams that trusts them."""
    words, firsts = ngrams.trie.ngrams["word"], ngrams.trie.contexts["first"]
    starts = starts_of([1, *ngrams.sizes])
    is_ordered = (firsts[:-1] <= firsts[1:]).all() and np.array_equal(firsts[starts[:-1]], starts[1:])
    if not is_ordered or not 0 <= words.min() <= words.max() < len(ngrams.words):
        raise ModelError("This language model is damaged. Copy or train it again.")
