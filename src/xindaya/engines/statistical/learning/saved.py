"""The blocks that one stage of training leaves for the next. Each is a file, which any worker can read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from xindaya.compute.blocks import StoredSide
from xindaya.compute.scratch import Kept
from xindaya.compute.sentences import Sentences
from xindaya.engines.statistical.system import mapped_vocabulary, vocabulary_arrays
from xindaya.formats.mapped import Mapped, save_arrays

Block = TypeVar("Block")
"""A named tuple of arrays."""
_WORDS_FILE = "words.safetensors"


def block_paths(folder: Path, count: int) -> list[Path]:
    return [folder.resolve() / f"{number}.safetensors" for number in range(count)]


def save_block(path: Path, block: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    save_arrays(path, block._asdict())


def saved_blocks(kind: Callable[..., Block], folder: Path, count: int) -> list[Kept[Block]]:
    return [partial(_load_block, kind, path) for path in block_paths(folder, count)]


def _load_block(kind: Any, path: Path) -> Any:
    stored = Mapped(path)
    return kind(*(stored.array(name, 1, np.int32, np.int64) for name in kind._fields))


def save_side(folder: Path, side: StoredSide) -> None:
    folder.mkdir(exist_ok=True)
    for path, block in zip(block_paths(folder, len(side.blocks)), side.blocks, strict=True):
        save_block(path, block())
    count = np.array([len(side.blocks)], np.int64)
    save_arrays(folder / _WORDS_FILE, vocabulary_arrays("words", side.vocabulary) | {"blocks": count})


def saved_side(folder: Path) -> StoredSide:
    stored = Mapped(folder / _WORDS_FILE)
    count = int(stored.array("blocks", 1, np.int64)[0])
    return StoredSide(mapped_vocabulary(stored, "words"), saved_blocks(Sentences, folder, count))
