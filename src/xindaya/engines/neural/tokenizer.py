"""A model folder's vocabulary files, and the subword tokenizer that translating and fine-tuning share."""

import json
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from xindaya.engines.neural.annotation import DictionaryAnnotator
from xindaya.engines.neural.settings import Settings
from xindaya.text.subwords import Pieces, Subwords


def read_vocabulary(folder: Path, side: str) -> list[str]:
    """Return the tokens of the `source` or `target` side of a CTranslate2 folder, by id."""
    for name in ("shared", side):
        if (path := folder / f"{name}_vocabulary.json").exists():
            return list(json.loads(path.read_bytes()))
        # CTranslate2 wrote plain lists before version 3.14.
        if (path := folder / f"{name}_vocabulary.txt").exists():
            return path.read_bytes().decode().removesuffix("\n").split("\n")
    raise FileNotFoundError(f"there is no {side}_vocabulary.json or shared_vocabulary.json")


def write_vocabularies(folder: Path, source: Sequence[str], target: Sequence[str]) -> None:
    """Write CTranslate2's vocabulary files: one shared file if the two sides are the same."""
    sides = {"shared": source} if source == target else {"source": source, "target": target}
    for side, tokens in sides.items():
        (folder / f"{side}_vocabulary.json").write_bytes(json.dumps(tokens).encode())


class ModelTokenizer:
    """The SentencePiece models of both sides, with any dictionary annotation of the source."""

    def __init__(self, folder: Path, settings: Settings, is_annotated: bool) -> None:
        open_subwords = partial(Subwords, splits_unknown=bool(settings.network))
        readable, self.writable = (frozenset(read_vocabulary(folder, side)) for side in ("source", "target"))
        self.source = self.target = open_subwords(folder / settings.source_subwords, readable)
        if settings.source_subwords != settings.target_subwords or readable != self.writable:
            self.target = open_subwords(folder / settings.target_subwords, self.writable)
        can_read = lru_cache(maxsize=20_000)(self.source.can_handle)
        self._annotator = DictionaryAnnotator(folder, can_read) if is_annotated else None
        self.can_handle = self._annotator.can_handle if self._annotator else can_read

    def source_pieces(self, text: str) -> Pieces:
        """Annotate a source text and split it into subwords, whose spans are in the text as it was given."""
        if self._annotator is None:
            return self.source.encode(text)
        annotated = self._annotator.annotate(text)
        _, tokens, spans = self.source.encode(annotated.text)
        return Pieces(text, tokens, list(map(annotated.backward, spans)))
