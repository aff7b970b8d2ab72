"""Multilingual embeddings of sentences and of their tokens, for the aligners, run by CTranslate2."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from xindaya.core.atomic import atomic_folder
from xindaya.core.engine import TokenVectors
from xindaya.core.errors import ModelError
from xindaya.core.home import home
from xindaya.core.manifest import FileRecord, Manifest
from xindaya.core.progress import log, track
from xindaya.core.threads import core_count
from xindaya.core.types import Span
from xindaya.models import store

# Every model's loading asks whether the embedder is installed, so NumPy is imported only once it runs.
if TYPE_CHECKING:
    from xindaya.compute.arrays import Floats

NAME = "paraphrase-multilingual-MiniLM-L12-v2"
_REPOSITORY, _REVISION = f"sentence-transformers/{NAME}", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_SUBWORDS = "sentencepiece.bpe.model"
_FILES = ("config.json", "README.md", _SUBWORDS, "model.safetensors")
# XLM-R's ids are SentencePiece's plus one, but for these.
_START, _END, _UNKNOWN = 0, 2, 3
_MAX_TOKENS = 128
_TEXTS_AT_ONCE = 32
# The first release stored the embedder with no manifest. These are the files that it made.
_FIRST_FILES = {
    "model.bin": FileRecord(119_454_204, "5ea573c057d7fe5466c58800046670cf89a21af24cae4b37799143f7482b8a31"),
    _SUBWORDS: FileRecord(5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"),
}
_lock = Lock()


class Embedder:
    """A multilingual sentence encoder, as a function from texts to vectors."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        import ctranslate2
        import sentencepiece

        from xindaya.compute.chunks import Runner

        self._runner = Runner(threads)
        try:
            proto = (folder / _SUBWORDS).read_bytes()
            self._subwords = sentencepiece.SentencePieceProcessor(model_proto=proto)
            workers = threads or core_count()
            self._encoder = ctranslate2.Encoder(str(folder), inter_threads=workers, intra_threads=1)
        except (OSError, RuntimeError) as error:
            raise _damaged(folder, error) from error

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Return the mean of each text's last hidden states: [texts, dimensions]."""
        import numpy as np

        different = sorted(dict.fromkeys(texts), key=len)
        batches = [different[at : at + _TEXTS_AT_ONCE] for at in range(0, len(different), _TEXTS_AT_ONCE)]
        vectors: dict[str, Floats] = {}
        with track("Embedding", sum(map(len, different)), "characters") as advance:
            for batch, found in zip(batches, self._runner.map(self._embed, batches), strict=True):
                vectors.update(zip(batch, found, strict=True))
                advance(sum(map(len, batch)))
        return np.array([vectors[text] for text in texts])

    def token_vectors(self, text: str) -> tuple[list[Span], Floats]:
        """Return the span of each of a text's tokens, and its last hidden state: [tokens, dimensions]."""
        import numpy as np

        encoded = self._subwords.encode_as_offset_mapping(text)
        pieces, step = encoded["ids"], _MAX_TOKENS - 2
        # Each window goes alone, since padding changes the states of a quantised network.
        windows = (_ids(pieces[start : start + step]) for start in range(0, max(len(pieces), 1), step))
        states = [
            np.asarray(self._encoder.forward_batch([ids]).last_hidden_state)[0, 1:-1] for ids in windows
        ]
        return [Span(*offsets) for offsets in encoded["offsets"]], np.concatenate(states)

    def _embed(self, texts: list[str]) -> list[Floats]:
        import numpy as np

        ids = [_ids(pieces[: _MAX_TOKENS - 2]) for pieces in map(self._subwords.encode, texts)]
        states = np.asarray(self._encoder.forward_batch(ids).last_hidden_state)
        return [row[: len(tokens)].mean(axis=0) for row, tokens in zip(states, ids, strict=True)]


def _ids(pieces: Sequence[int]) -> list[int]:
    return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]


def installed_token_vectors() -> TokenVectors | None:
    """Return a function for the embedder's token vectors, or None if it is not installed.

    Nothing is fetched, and the embedder is not loaded until the first call.
    """
    return partial(_token_vectors, folder()) if folder().is_dir() else None


def _token_vectors(folder: Path, text: str) -> tuple[list[Span], Floats]:
    with _lock:
        embedder = _opened(folder)
    return embedder.token_vectors(text)


@lru_cache(maxsize=1)
def _opened(folder: Path) -> Embedder:
    _verify(folder)
    return Embedder(folder, threads=1)


def folder() -> Path:
    """Return the folder in which the embedder is installed."""
    return home() / "embedders" / NAME


def load_embedder(threads: int | None = None) -> Embedder:
    """Return the embedder, verified. Its first use downloads and converts it."""
    if not folder().is_dir():
        with store.locked(NAME):
            if not folder().is_dir():
                _install(folder())
    _verify(folder())
    return Embedder(folder(), threads)


def _verify(folder: Path) -> None:
    try:
        if store.is_model_folder(folder):
            files = Manifest.read(folder).files
        else:
            # Another version of CTranslate2 may have written a file of another size, whose hash is unknown.
            files = {
                name: one for name, one in _FIRST_FILES.items() if (folder / name).stat().st_size == one.size
            }
        changed = [name for name, record in files.items() if not record.describes(folder / name)]
    except (OSError, ModelError) as error:
        raise _damaged(folder, error.__cause__ or error) from error
    if changed:
        raise _damaged(folder, f"{changed[0]} was cut short or changed")


def _damaged(folder: Path, cause: object) -> ModelError:
    return ModelError(f"{folder} is damaged ({cause}). Delete it, and it is fetched again.")


def _install(folder: Path) -> None:
    from xindaya.models.convert.networks import convert_bert
    from xindaya.models.download import download

    originals = home() / "downloads" / NAME
    download(_REPOSITORY, _REVISION, originals, _FILES)
    log.info("Installing %s.", NAME)
    with atomic_folder(folder) as unfinished:
        convert_bert(originals, unfinished, "int8")
        for name in ("README.md", _SUBWORDS):
            shutil.copyfile(originals / name, unfinished / name)
        Manifest(
            name=NAME,
            kind="embedder",
            # The code for many languages.
            sources=("mul",),
            targets=("mul",),
            licence="Apache-2.0",
            settings={},
            provenance={"repository": _REPOSITORY, "revision": _REVISION},
        ).write(unfinished)
    shutil.rmtree(originals)
