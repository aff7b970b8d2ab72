"""Read and clean a training corpus, and hold some of it out."""

import hashlib
import heapq
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress, islice
from pathlib import Path
from typing import Protocol

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError
from xindaya.core.languages import base
from xindaya.core.progress import log
from xindaya.corpus.cleaning import CorpusFilter
from xindaya.corpus.corpus import Corpus
from xindaya.corpus.deduplication import deduplication_key, digest, is_blank
from xindaya.corpus.settings import MAX_RATIO
from xindaya.corpus.spool import Spool
from xindaya.corpus.writing import tracked
from xindaya.formats.plain import read_lines
from xindaya.text.detection import detect_language
from xindaya.text.words import width

Pair = tuple[str, str]
MIN_TUNING_PAIRS = 20
_MAX_TUNING_PAIRS = 3000
_CANDIDATES_FOR_EACH, _PAIRS_REMEMBERED = 20, 100_000
_WIDEST_TUNING_TEXT = 600
_LINES_SAMPLED, _WIDEST_USUAL_WORD = 200, 15


class Pairs(Protocol):
    """Pairs that can be counted and read again and again, and that need not be in memory."""

    def __iter__(self) -> Iterator[Pair]: ...

    def __len__(self) -> int: ...


def read_pairs(corpus: Corpus) -> Iterator[Pair]:
    """Yield a corpus's pairs that have text on both sides."""
    pairs = (pair[:2] for pair in tracked(corpus.located(), "Reading"))
    return (pair for pair in pairs if not is_blank(pair[0]) and not is_blank(pair[1]))


def warn_of_mistakes(pairs: Pairs, dev: Sequence[Pair], tokenized: bool) -> None:
    """Warn if the dev set is mostly in the corpus, or if text that is said to be tokenised is not."""
    if dev and 2 * len(set(dev).intersection(pairs)) > len(dev):
        log.warning("Most dev pairs are in the corpus too, which misleads tuning. Give others, or no `dev=`.")
    for texts in zip(*islice(pairs, _LINES_SAMPLED), strict=True) if tokenized else ():
        if sum(map(width, texts)) > _WIDEST_USUAL_WORD * sum(len(text.split()) for text in texts):
            log.warning(
                "The text does not seem to be cut into words. If it is not, leave out `tokenized=True`."
            )


def check_monolingual(file: str | os.PathLike[str], source: str, target: str, encoding: str | None) -> None:
    """Refuse a monolingual file that is missing, and warn of one that is in the source language."""
    if not Path(file).is_file():
        raise InputError(f"{file} is not a file. Give `monolingual=` a file with a sentence on each line.")
    found = detect_language("\n".join(islice(read_lines(file, encoding), _LINES_SAMPLED)), [source, target])
    if found and base(found) == base(source) != base(target):
        log.warning("%s seems to be in the source language. `monolingual=` takes text in %s.", file, target)


def cleaned(pairs: Pairs, source: str, target: str, record: Path, *, forgets: bool = False) -> Pairs:
    """Return the pairs that pass the corpus filter.

    The file `record` keeps a byte for each pair, so that a resumed run need not filter them again. With
    `forgets`, memory is bounded, and a duplicate is found only near its first copy.
    """
    # A whole record has only 0s and 1s, and at least one 1.
    if not record.exists() or record.stat().st_size != len(pairs) or max(_verdicts(record), default=0) != 1:
        with atomic_file(record) as stream, tempfile.TemporaryFile() as temporary:
            stream.writelines(_judged(pairs, source, target, forgets, Spool(temporary)))
    return _Kept(pairs, record)


def _verdicts(record: Path) -> Iterator[int]:
    with record.open("rb") as stream:
        while block := stream.read(1 << 16):
            yield from block


class _Kept:
    def __init__(self, pairs: Pairs, record: Path) -> None:
        self._pairs, self._record = pairs, record
        self._length = sum(_verdicts(record))

    def __iter__(self) -> Iterator[Pair]:
        return compress(self._pairs, _verdicts(self._record))

    def __len__(self) -> int:
        return self._length


def _judged(pairs: Pairs, source: str, target: str, forgets: bool, faults: Spool) -> Iterator[bytes]:
    """Filter the pairs, log what was left out, and return a byte for each: 1 if it is kept."""
    counts = Counter[str]()
    for index, pair in enumerate(tracked(((*pair, "", 0) for pair in pairs), "Cleaning")):
        if not index or (forgets and not index % _PAIRS_REMEMBERED):
            judge = CorpusFilter(source, target, (), MAX_RATIO, quick=True)
        fault = judge.fault(*pair[:2]) or ""
        faults.append((fault,))
        counts[fault] += 1
    if counts["language"] > counts.pop("", 0):
        log.warning(
            "Most pairs seem to be in another language, and are kept. "
            "Check `source=` and `target=`, and their order."
        )
        del counts["language"]
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts.most_common())
    if counts.total() == len(pairs):
        raise InputError(
            f"Cleaning left no pairs ({reasons}). Check the corpus with `xindaya corpus clean --rejected`, "
            "or set `clean = false` in a `config=` file."
        )
    if counts:
        log.info("Cleaning left out %s of %s pairs: %s.", f"{counts.total():,}", f"{len(pairs):,}", reasons)
    return (bytes([fault not in counts]) for (fault,) in faults)


def held_out(pairs: Pairs, share: float, most: int, seed: int) -> dict[int, Pair]:
    """Choose a dev set, by index, among the pairs that share no side with any other.

    A tiny corpus spares none.
    """
    wanted = min(int(share * len(pairs)), most)
    with tempfile.TemporaryFile() as temporary:
        keys = Spool(temporary)
        for index, pair in enumerate(pairs):
            keys.append((*(digest(deduplication_key(text), seed) for text in pair), index, _is_short(pair)))
        candidates = heapq.nsmallest(_CANDIDATES_FOR_EACH * wanted, (key[:3] for key in keys if key[3]))
        sides = {side for key in candidates for side in key[:2]}
        counts = Counter(side for key in keys for side in key[:2] if side in sides)
    held = set([index for one, other, index in candidates if counts[one] == counts[other] == 1][:wanted])
    if len(held) < MIN_TUNING_PAIRS:
        return {}
    return {index: pair for index, pair in enumerate(pairs) if index in held}


class Without:
    """A view of some pairs that leaves out those with certain indices."""

    def __init__(self, pairs: Pairs, indices: Collection[int]) -> None:
        self._pairs, self._indices = pairs, indices

    def __iter__(self) -> Iterator[Pair]:
        return (pair for index, pair in enumerate(self._pairs) if index not in self._indices)

    def __len__(self) -> int:
        return len(self._pairs) - len(self._indices)


def for_tuning(dev: Sequence[Pair]) -> list[Pair]:
    """Return the dev pairs that a statistical engine is tuned on.

    More, or longer ones, would teach no more.
    """
    short = list(filter(_is_short, dev))
    return short[:: len(short) // (_MAX_TUNING_PAIRS + 1) + 1] if len(short) >= MIN_TUNING_PAIRS else []


def _is_short(pair: Pair) -> bool:
    return max(map(width, pair)) <= _WIDEST_TUNING_TEXT


def fingerprint(texts: Iterable[str]) -> str:
    """Return a SHA-256 of a sequence of texts, by which a resumed run knows its inputs."""
    hashed = hashlib.sha256()
    for text in texts:
        hashed.update(text.encode(errors="surrogatepass") + b"\0")
    return hashed.hexdigest()
