"""Encode and decode SentencePiece subwords, with character offsets."""

import unicodedata
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import sentencepiece

from xindaya.core.types import Span
from xindaya.text.words import trimmed

WORD_START = "▁"
# Many models were trained on normalised punctuation. Where the typographic mark is unknown to a model,
# it reads the plain one: an apostrophe cannot be carried over like a name. One character for one.
_PLAIN_PUNCTUATION = {
    **dict.fromkeys("“”„«»《》「」", '"'),
    **dict.fromkeys("‘’‚‹›『』´", "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "。": ".",
    "、": ",",
    "【": "[",
    "】": "]",
    **dict.fromkeys("\t\xa0\u2002\u2003\u2009\u202f\u3000", " "),
}


class Pieces(NamedTuple):
    """A text with its subword tokens, and the span of each token in it."""

    text: str
    tokens: list[str]
    spans: list[Span]
    """The spans leave out white space, so a token that is only a space has an empty span."""


class Subwords:
    """A SentencePiece model beside the vocabulary of a network, which need not hold all of its pieces.

    With `splits_unknown`, a piece that the network lacks is spelt with shorter ones that it has.
    """

    def __init__(self, model_file: Path, vocabulary: Container[str], *, splits_unknown: bool = False) -> None:
        self._model: Any = sentencepiece.SentencePieceProcessor(model_proto=model_file.read_bytes())
        self._vocabulary, self._splits_unknown = vocabulary, splits_unknown
        self._plain = {
            ord(mark): plain
            for mark, plain in _PLAIN_PUNCTUATION.items()
            if not self._knows(mark) and self._knows(plain)
        }

    def encode(self, text: str) -> Pieces:
        """Split a text into subwords."""
        encoded = self._model.encode_as_offset_mapping(text.translate(self._plain))
        tokens, offsets = encoded["pieces"], encoded["offsets"]
        if self._splits_unknown and not all(token in self._vocabulary for token in tokens):
            parts = [part for whole in zip(tokens, offsets, strict=True) for part in self._split(*whole)]
            tokens, offsets = [token for token, _ in parts], [offset for _, offset in parts]
        return _pieces(text, tokens, offsets)

    def _split(self, token: str, offset: tuple[int, int]) -> list[tuple[str, tuple[int, int]]]:
        if token in self._vocabulary or len(token) == 1 or token.startswith("<0x"):
            return [(token, offset)]
        cut = next((n for n in range(len(token) - 1, 1, -1) if token[:n] in self._vocabulary), 1)
        # Counted from the end, since the sign of a word's start may stand for no character, or for several.
        middle = max(offset[0], offset[1] - len(token) + cut)
        return [(token[:cut], (offset[0], middle)), *self._split(token[cut:], (middle, offset[1]))]

    def decode(self, tokens: Sequence[str], silent: Container[str] = ()) -> Pieces:
        """Join tokens into text. Those in `silent` write nothing, and keep their place in `spans`."""
        spoken = [token for token in tokens if token not in silent]
        if not spoken:
            return Pieces("", list(tokens), [Span(0, 0)] * len(tokens))
        decoded = self._model.decode(spoken, return_type="offset_mapping")
        # A piece that this SentencePiece model lacks comes back with its word-start sign still on it.
        text = decoded["text"].replace(WORD_START, " ")
        indent = len(text) - len(text.lstrip())
        text = text.strip()
        found = iter(decoded["offsets"])
        offsets: list[tuple[int, int]] = []
        for token in tokens:
            last = offsets[-1][1] if offsets else 0
            start, end = (last, last) if token in silent else (at - indent for at in next(found))
            offsets.append((min(max(start, 0), len(text)), min(max(end, 0), len(text))))
        return _pieces(text, list(tokens), offsets)

    def can_handle(self, character: str) -> bool:
        """Tell whether the network can read a character without losing it."""
        if ord(character) in self._plain:
            return True
        if character == WORD_START:
            return False
        # Normalisation would turn 10² into 102, and ™ into TM.
        is_symbol = unicodedata.category(character) in ("No", "So")
        if is_symbol and character not in self._model.normalize(character):
            return False
        return self._knows(character)

    def _knows(self, character: str) -> bool:
        # Byte pieces can spell anything, but a network rarely learns to copy them.
        return all(
            piece == WORD_START or (piece in self._vocabulary and not piece.startswith("<0x"))
            for whole in self._model.encode(character, out_type=str)
            for piece, _ in (self._split(whole, (0, 0)) if self._splits_unknown else [(whole, ())])
        )


def _pieces(text: str, tokens: list[str], offsets: Sequence[tuple[int, int]]) -> Pieces:
    return Pieces(text, tokens, [trimmed(text, Span(*offset)) for offset in offsets])
