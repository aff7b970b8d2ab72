"""Encode pairs with a base's own tokenizer, and extend its vocabulary with the characters that it lacks."""

import struct
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece

from xindaya.engines.neural.settings import Prompt, Settings, SourceMarks
from xindaya.engines.neural.tokenizer import ModelTokenizer, read_vocabulary, write_vocabularies
from xindaya.engines.neural.training.data.corpus import Example, Ids
from xindaya.engines.neural.training.data.subwords import Pair

# A word that cannot be read is carried over as it is, which is better than reading it by a few examples.
_MIN_USES_TO_READ = 10


class PairEncoder:
    """An encoder of pairs into the token ids that the engine would give them, prompt and all."""

    def __init__(
        self, tokenizer: ModelTokenizer, prompt: Prompt, tokens: list[list[str]], config: Mapping[str, Any]
    ) -> None:
        """Take each side's tokens by id in `tokens`, and CTranslate2's `config` if there is one."""
        self.tokenizer, self._prompt = tokenizer, prompt
        # A token that is listed twice has its first row.
        self._ids = [{token: row for row, token in reversed(list(enumerate(side)))} for side in tokens]
        self._marks, self._unknown = SourceMarks.of(config), config.get("unk_token", "<unk>")

    def example(self, pair: Pair, languages: tuple[str, str]) -> Example:
        """Return a pair's token ids, with the prompt and the language tag for those languages."""
        marks = self._marks
        before, after = self._prompt.around(*languages, marks)
        source = [*before, *self.tokenizer.source_pieces(pair[0]).tokens, *after]
        source = [marks.start] * marks.runtime_adds_start + source + [marks.end] * marks.runtime_adds_end
        tag = self._prompt.target_tags.get(languages[1], ())
        target = [*tag, *self.tokenizer.target.encode(pair[1]).tokens, marks.end]
        return self._numbered(source, self._ids[0]), self._numbered(target, self._ids[1])

    def _numbered(self, tokens: Sequence[str], ids: Mapping[str, int]) -> Ids:
        return np.array([ids.get(token, ids[self._unknown]) for token in tokens], np.int32)


def add_characters(
    base: Path, settings: Settings, pairs: Iterable[Pair], output: Path
) -> tuple[list[str], list[str]]:
    """Write the base's SentencePiece models and vocabularies into `output`, with the corpus's new characters.

    Return the characters that were added to the source side, and those added to the target side.
    """
    read, written = Counter[str](), set[str]()
    for source, target in pairs:
        read.update(source)
        written.update(target)
    can_read = ModelTokenizer(base, settings, is_annotated=False).can_handle
    unread = {one for one, uses in read.items() if uses >= _MIN_USES_TO_READ and not can_read(one)}
    files = settings.source_subwords, settings.target_subwords
    models = {file: (base / file).read_bytes() for file in files}
    vocabularies, added = [read_vocabulary(base, side) for side in ("source", "target")], []
    for file, vocabulary, wanted in zip(files, vocabularies, (unread, written), strict=True):
        model: Any = sentencepiece.SentencePieceProcessor(model_proto=models[file])
        # Bytes can spell any character, but the engine does not count that as reading it.
        usable = {one for one in vocabulary if wanted is written or not one.startswith("<0x")}
        new = _lacking(model, usable, wanted)
        lowest = min(model.get_score(list(range(len(model)))))
        models[file] += b"".join(
            _piece(one, lowest) for one in new if model.piece_to_id(one) == model.unk_id()
        )
        vocabulary += new
        added.append(new)
    for file, content in models.items():
        (output / file).write_bytes(content)
    write_vocabularies(output, *vocabularies)
    return added[0], added[1]


def _lacking(model: Any, vocabulary: set[str], characters: Iterable[str]) -> list[str]:
    """Return the characters that the vocabulary cannot spell, as the model's normalisation writes them."""
    unspelt = (one for one in characters if not vocabulary.issuperset(model.encode(one, out_type=str)))
    lacking = {part for one in unspelt for part in model.normalize(one)} - vocabulary
    return sorted(one for one in lacking if unicodedata.category(one) != "Cc")


def _piece(character: str, score: float) -> bytes:
    """Return a new piece in protobuf's wire format, where a repeated field may go on at the end of a message.

    `pieces` is field 1 of SentencePiece's ModelProto, and has the text as field 1 and the score as field 2.
    """
    text = character.encode()
    fields = b"\x0a" + bytes([len(text)]) + text + b"\x15" + struct.pack("<f", score)
    return b"\x0a" + bytes([len(fields)]) + fields
