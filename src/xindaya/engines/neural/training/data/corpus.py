"""A corpus as token ids on disk, of which only a window is ever in memory."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
from numpy.typing import NDArray

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError
from xindaya.core.progress import log, track
from xindaya.engines.neural.annotation import ANNOTATIONS_FILE
from xindaya.engines.neural.networks.config import END, UNKNOWN
from xindaya.engines.neural.training.data.subwords import DIGITS, PLACEHOLDERS, Pair
from xindaya.formats.mapped import Mapped, packed, save_arrays
from xindaya.text.subwords import WORD_START, Subwords

Ids = NDArray[np.int32]
Example = tuple[Ids, Ids]
"""Source and target, each with its end token."""
SUBWORDS_FILE = "subwords.model"
BLOCK_PAIRS = 256
_IDS_FILE, _ENDS_FILE, _TOKENS_FILE = "ids", "ends", "tokens.safetensors"


def encode_corpus(pairs: Iterable[Pair], count: int, folder: Path, longest: int) -> None:
    """Write the pairs as token ids into `folder`, which has the SentencePiece model and any annotations."""
    model: Any = sentencepiece.SentencePieceProcessor(model_proto=(folder / SUBWORDS_FILE).read_bytes())
    pieces = model.id_to_piece(list(range(len(model))))
    counts, skipped, stream = np.zeros((2, len(pieces)), np.int64), 0, iter(pairs)
    with (
        atomic_file(folder / _IDS_FILE) as ids,
        atomic_file(folder / _ENDS_FILE) as ends,
        track("Encoding", count, "pairs") as advance,
    ):
        ends.write(np.zeros(1, "<i8").data)
        while block := list(islice(stream, BLOCK_PAIRS)):
            encoded = ([model.encode(text, add_eos=True) for text in pair] for pair in block)
            kept = [pair for pair in encoded if max(map(len, pair)) <= longest + 1]
            skipped += len(block) - len(kept)
            lengths = np.array([len(side) for pair in kept for side in pair], np.int64)
            ends.write((counts.sum() + lengths.cumsum()).astype("<i8").data)
            ids.write(np.fromiter(chain.from_iterable(chain.from_iterable(kept)), "<i4").data)
            for side in (0, 1):
                np.add.at(counts[side], np.fromiter(chain.from_iterable(p[side] for p in kept), np.int64), 1)
            advance(len(block))
    report_overlong(int(counts[1, END]), skipped, longest)
    _save_tokens(folder / _TOKENS_FILE, pieces, counts, (folder / ANNOTATIONS_FILE).exists())


def report_overlong(kept: int, skipped: int, longest: int) -> None:
    """Warn of the pairs that were skipped for their length, or raise an InputError if none was kept."""
    advice = "Split the pairs into sentences, or raise longest_sentence in a `config=` file."
    if not kept:
        raise InputError(f"Every pair has a side of more than {longest} subwords. {advice}")
    if skipped:
        log.warning("Skipped %s overlong pairs, of over %d subwords. %s", f"{skipped:,}", longest, advice)


def _save_tokens(path: Path, pieces: list[str], counts: NDArray[np.int64], is_annotated: bool) -> None:
    """Write the network's vocabulary: the pieces in use and their characters, with the target's first."""

    def usable(side: int) -> NDArray[np.bool_]:
        used = {pieces[index] for index in np.flatnonzero(counts[side]) if index != END} | {*PLACEHOLDERS}
        wanted = {*used, *"".join(used), *DIGITS, WORD_START, pieces[UNKNOWN], pieces[END]}
        return np.array([piece in wanted for piece in pieces])

    is_readable, is_writable = usable(0), usable(1)
    if is_annotated:
        # An annotation is copied most easily if both sides spell it with the same pieces.
        is_english = np.array([piece.removeprefix(WORD_START).isascii() for piece in pieces])
        is_readable, is_writable = is_readable | is_writable, is_writable | (is_readable & is_english)
    order = np.concatenate([np.flatnonzero(is_writable), np.flatnonzero(is_readable & ~is_writable)])
    numbers = np.full(len(pieces), UNKNOWN, np.int32)
    numbers[order] = np.arange(len(order))
    arrays = {
        "tokens": packed([pieces[index] for index in order]),
        "numbers": numbers,
        "is_readable": is_readable[order].astype(np.uint8),
        "source_counts": counts[0, order],
        "target_counts": counts[1, is_writable],
    }
    save_arrays(path, arrays)


class EncodedCorpus:
    """The files that `encode_corpus` wrote, read a block at a time, and the network's vocabulary."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.is_annotated = (folder / ANNOTATIONS_FILE).exists()
        stored = Mapped(folder / _TOKENS_FILE)
        self.tokens = stored.words("tokens")
        self.ids = {token: number for number, token in enumerate(self.tokens)}
        self._numbers = stored.array("numbers", 1, np.int32).copy()
        self.target_counts = stored.array("target_counts", 1, np.int64).copy()
        self.writable = self.tokens[: len(self.target_counts)]
        is_readable = stored.array("is_readable", 1, np.uint8)
        self.readable = [self.tokens[index] for index in np.flatnonzero(is_readable)]
        self.subwords = [
            Subwords(folder / SUBWORDS_FILE, frozenset(known), splits_unknown=True)
            for known in (self.readable, self.writable)
        ]
        """The tokenizer of the source, and that of the target."""
        self.pairs = int(self.target_counts[END])
        self.blocks = -(-self.pairs // BLOCK_PAIRS)
        both = int(stored.array("source_counts", 1, np.int64).sum() + self.target_counts.sum())
        sizes = [(folder / file).stat().st_size for file in (_IDS_FILE, _ENDS_FILE)]
        if sizes != [4 * both, 8 * (2 * self.pairs + 1)]:
            raise ValueError("the encoded corpus was cut short")
        self.size = both // 2
        """The number of tokens: the mean of the two sides, as for a batch."""

    def __reduce__(self) -> tuple[type["EncodedCorpus"], tuple[Path]]:
        """Pickle only the folder, so that another process opens the same files."""
        return EncodedCorpus, (self._folder,)

    def read(self, blocks: Sequence[int]) -> list[Example]:
        """Return the examples of the given blocks."""
        examples: list[Example] = []
        for block in blocks:
            # Pages count as the process's memory until they are unmapped, so each block is mapped anew.
            every_end = np.memmap(self._folder / _ENDS_FILE, "<i8", "r")
            ends = np.array(every_end[2 * block * BLOCK_PAIRS :][: 2 * BLOCK_PAIRS + 1])
            ids = self._numbers[np.memmap(self._folder / _IDS_FILE, "<i4", "r")[ends[0] : ends[-1]]]
            sides = np.split(ids, ends[1:-1] - ends[0])
            examples += zip(sides[::2], sides[1::2], strict=True)
        return examples

    def sample(self, pairs: int) -> list[Example]:
        """Return about so many examples, from all over the corpus."""
        return self.read(range(0, self.blocks, max(1, self.pairs // pairs)))

    def encode(self, pair: Pair) -> Example:
        """Return a pair of texts as token ids."""
        source, target = (
            np.array([*(self.ids.get(token, UNKNOWN) for token in side.encode(text).tokens), END], np.int32)
            for side, text in zip(self.subwords, pair, strict=True)
        )
        return source, np.where(target < len(self.writable), target, UNKNOWN)
