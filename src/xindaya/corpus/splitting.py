"""Split a corpus into train, dev and test, so that no sentence is in two of them."""

import tempfile
from array import array
from contextlib import ExitStack, suppress
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.errors import InputError, UsageError
from xindaya.core.progress import log
from xindaya.corpus.corpus import Corpus, CorpusSource, as_corpus
from xindaya.corpus.deduplication import deduplication_key, digest, is_blank, sentence_keys
from xindaya.corpus.parallel import FilePath
from xindaya.corpus.settings import Format
from xindaya.corpus.spool import Spool
from xindaya.corpus.writing import CorpusWriter, Output, format_of, plan_output, tracked
from xindaya.formats.outputs import Outputs, check_apart, with_infix
from xindaya.formats.plain import is_compressed, name_of, status_of

PARTS = ("train", "dev", "test")
_DEFAULT_SHARE, _DEFAULT_MOST = 0.05, 2000
# A test set should not be filled with one sentence and its variants.
_SMALL_GROUP = 3
_SUFFIXES = {"prefix": "", "bars": ".txt", "xliff": ".xlf"}


def split_corpus(
    corpus: Corpus | CorpusSource,
    output: FilePath,
    *,
    dev: float | None = None,
    test: float | None = None,
    seed: int = DEFAULT_SEED,
    format: Format | None = None,
    join_lines: bool = False,
    overwrite: bool = False,
) -> dict[str, int]:
    """Write the three parts, and give their sizes. `dev` and `test` are counts, or shares if below 1.

    `output` is a folder, or a file's name: `a.tsv` gives `a.train.tsv` and so on. No pair is lost.
    """
    corpus = as_corpus(corpus)
    for name, size in (("dev", dev), ("test", test)):
        if size is not None and not (0 <= size < 1 or (size >= 1 and float(size).is_integer())):
            raise UsageError(f"The size of {name} must be a number of pairs or a share below 1, not {size}.")
    folder, all_plans = _plan(corpus, Path(output), format)
    plans = {part: all_plans[part] for part, size in zip(PARTS, (None, dev, test), strict=True) if size != 0}
    check_apart([file for plan in plans.values() for file in plan.files], corpus.files)
    with ExitStack() as folders, Outputs(overwrite=overwrite) as files:
        for level in reversed([folder, *folder.parents] if folder else []):
            if not level.exists():
                level.mkdir()
                folders.callback(_remove_if_empty, level)
        writers = {
            part: CorpusWriter(plan, files, corpus.tags, join_lines=join_lines)
            for part, plan in plans.items()
        }
        pairs, keys, links = Spool(files.enter_context(tempfile.TemporaryFile())), array("Q"), array("Q")
        for pair in tracked(corpus.located(), "Reading"):
            pairs.append(pair)
            for text in pair[:2]:
                keys.append(key := 0 if is_blank(text) else digest(deduplication_key(text), seed))
                for sentence in sentence_keys(text) if key else ():
                    links.extend((key, digest(sentence, seed)))
        sides, sentences = (np.frombuffer(flat, np.uint64).reshape(-1, 2) for flat in (keys, links))
        parts = _assign(sides, sentences, dev, test)
        sizes = dict.fromkeys(PARTS, 0)
        for part, writer in writers.items():
            sizes[part] = writer.write(tracked(compress(pairs, (parts == PARTS.index(part)).tobytes()), part))
    for file in (file for part in PARTS if part not in plans for file in all_plans[part].files):
        if status_of(file):
            log.warning("%s is not of this split, and may share sentences with it. Remove it.", name_of(file))
    return sizes


def _plan(corpus: Corpus, output: Path, format: str | None) -> tuple[Path | None, dict[str, Output]]:
    if not output.is_dir() and format_of(output) != "prefix":
        folder, paths = None, [with_infix(output, part) for part in PARTS]
    elif output.is_file() or is_compressed(output):
        raise UsageError(
            f"{output} names no format and is not a folder. Give a folder, or a name such as a.tsv."
        )
    else:
        has_languages = corpus.source and corpus.target and corpus.source != corpus.target
        format = format or ("prefix" if has_languages and corpus.is_line_for_line else "tsv")
        folder, paths = output, [output / f"{part}{_SUFFIXES.get(format, f'.{format}')}" for part in PARTS]
    plans = (plan_output(path, format, corpus.source, corpus.target) for path in paths)
    return folder, dict(zip(PARTS, plans, strict=True))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _assign(
    keys: NDArray[np.uint64], links: NDArray[np.uint64], dev: float | None, test: float | None
) -> NDArray[np.uint8]:
    """Return each pair's index in `PARTS`. Groups are drawn by seeded keys, not by their order."""
    wanted = {name: _count(size, len(keys)) for name, size in (("test", test), ("dev", dev))}
    if sum(wanted.values()) >= len(keys):
        raise InputError(
            f"The corpus has {len(keys):,} pairs, too few for {wanted['dev']:,} in dev, "
            f"{wanted['test']:,} in test and some to train on. Lower `dev=` and `test=`."
        )
    groups = _groups(keys, links)
    sizes = np.bincount(groups)
    # A pair with an empty side is no use for testing.
    sizes[groups[(keys == 0).any(axis=1)]] = 0
    order = np.concatenate(
        [np.flatnonzero((sizes > 0) & (sizes <= _SMALL_GROUP)), np.flatnonzero(sizes > _SMALL_GROUP)]
    )
    part_of_group = np.zeros(len(sizes), np.uint8)
    for name, count in wanted.items():
        room = count
        for group in order[part_of_group[order] == 0]:
            if not room:
                break
            if sizes[group] <= room:
                part_of_group[group], room = PARTS.index(name), room - int(sizes[group])
        if room and room == count:
            raise InputError(
                f"No pair can go to {name}: too many share a sentence with others, or have an empty side. "
                f"Clean the corpus first, or change `{name}=`."
            )
        if room:
            log.warning("%s is short by %d pairs: the rest share their sentences with train.", name, room)
    return part_of_group[groups]


def _count(size: float | None, total: int) -> int:
    if size is None:
        return min(_count(_DEFAULT_SHARE, total), _DEFAULT_MOST)
    return max(1, round(size * total)) if 0 < size < 1 else int(size)


def _groups(keys: NDArray[np.uint64], links: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Number the connected components of pairs that share sentences, by hooking roots.

    `keys` (pairs, 2) joins each pair's two sides, and `links` (n, 2) joins a side to each sentence in it.
    """
    # An empty side joins nothing: it takes the key of the other.
    keys = np.where(keys == 0, keys[:, ::-1], keys)
    distinct, ends = np.unique(np.concatenate([keys, links]).ravel(), return_inverse=True)
    ends, roots = ends.reshape(-1, 2), np.arange(len(distinct))
    while len(apart := (edges := roots[ends])[edges[:, 0] != edges[:, 1]]):
        np.minimum.at(roots, apart.max(axis=1), apart.min(axis=1))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
    groups: NDArray[np.intp] = roots[ends[: len(keys), 0]]
    return groups
