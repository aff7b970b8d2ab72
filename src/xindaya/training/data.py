"""Read and clean a training corpus, and hold some of it out."""

import hashlib
import heapq
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from pathlib import Path

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError
from xindaya.core.languages import base
from xindaya.core.progress import log
from xindaya.corpus.cleaning import Judge
from xindaya.corpus.reading import Corpus
from xindaya.corpus.sameness import digest, is_blank, skeleton
from xindaya.corpus.settings import MAX_RATIO
from xindaya.corpus.writing import tracked
from xindaya.formats.plain import read_lines
from xindaya.text.detection import detect_language
from xindaya.text.words import width

Pair = tuple[str, str]
FEWEST_TUNING_PAIRS = 20
_MOST_TUNING_PAIRS, _MOST_HELD_OUT, _SHARE_HELD_OUT = 3000, 1500, 0.15
_WIDEST_TUNING_TEXT = 600
_LINES_SAMPLED, _WIDEST_USUAL_WORD = 200, 15


def read_pairs(corpus: Corpus) -> list[Pair]:
    """Those with text on both sides."""
    pairs = (pair[:2] for pair in tracked(corpus.located(), "Reading"))
    return [pair for pair in pairs if not is_blank(pair[0]) and not is_blank(pair[1])]


def warn_of_mistakes(pairs: Sequence[Pair], dev: Sequence[Pair], tokenized: bool) -> None:
    if dev and 2 * len(set(dev).intersection(pairs)) > len(dev):
        log.warning("Most dev pairs are in the corpus too, which misleads tuning. Give others, or no --dev.")
    for texts in zip(*pairs[:_LINES_SAMPLED], strict=True) if tokenized else ():
        if sum(map(width, texts)) > _WIDEST_USUAL_WORD * sum(len(text.split()) for text in texts):
            log.warning("The text does not seem to be cut into words. If it is not, leave out --tokenized.")


def check_monolingual(file: str | os.PathLike[str], source: str, target: str, encoding: str | None) -> None:
    if not Path(file).is_file():
        raise InputError(f"{file} is not a file. Give --monolingual a file with a sentence on each line.")
    found = detect_language("\n".join(islice(read_lines(file, encoding), _LINES_SAMPLED)), [source, target])
    if found and base(found) == base(source) != base(target):
        log.warning("%s seems to be in the source language. --monolingual takes text in %s.", file, target)


def cleaned(pairs: Sequence[Pair], source: str, target: str, record: Path) -> list[Pair]:
    """`record` keeps a byte for each pair, so that a resumed run need not judge them again."""
    if not record.exists():
        is_kept = _judged(pairs, source, target)
        with atomic_file(record) as stream:
            stream.write(is_kept)
    return list(compress(pairs, record.read_bytes()))


def _judged(pairs: Sequence[Pair], source: str, target: str) -> bytes:
    judge = Judge(source, target, (), MAX_RATIO, quick=True)
    faults = [judge.fault(*pair[:2]) for pair in tracked(((*pair, "", 0) for pair in pairs), "Cleaning")]
    counts = Counter(filter(None, faults))
    if counts["language"] > faults.count(None):
        log.warning(
            "Most pairs seem to be in another language, and are kept. Check --from and --to, and their order."
        )
        del counts["language"]
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts.most_common())
    if counts.total() == len(pairs):
        raise InputError(
            f"Cleaning left no pairs ({reasons}). Check the corpus with `xindaya corpus clean --rejected`, "
            "or set `clean = false` in a --config file."
        )
    if counts:
        log.info("Cleaning left out %s of %s pairs: %s.", f"{counts.total():,}", f"{len(pairs):,}", reasons)
    return bytes(fault not in counts for fault in faults)


def hold_out(pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Pairs to train on, and others that share no side with any. A tiny corpus spares none."""
    keys = [(digest(skeleton(source), seed), digest(skeleton(target), seed)) for source, target in pairs]
    counts = Counter(key for both in keys for key in both)
    alone = (
        n for n, (one, other) in enumerate(keys) if counts[one] == counts[other] == 1 and _is_short(pairs[n])
    )
    held = set(
        heapq.nsmallest(min(int(_SHARE_HELD_OUT * len(pairs)), _MOST_HELD_OUT), alone, key=keys.__getitem__)
    )
    if len(held) < FEWEST_TUNING_PAIRS:
        return list(pairs), []
    return [pair for n, pair in enumerate(pairs) if n not in held], [pairs[n] for n in sorted(held)]


def for_tuning(dev: Sequence[Pair]) -> list[Pair]:
    """More pairs, or whole paragraphs, would cost time and teach no more."""
    short = list(filter(_is_short, dev))
    return short[:: len(short) // (_MOST_TUNING_PAIRS + 1) + 1] if len(short) >= FEWEST_TUNING_PAIRS else []


def _is_short(pair: Pair) -> bool:
    return max(map(width, pair)) <= _WIDEST_TUNING_TEXT


def fingerprint(texts: Iterable[str]) -> str:
    hashed = hashlib.sha256()
    for text in texts:
        hashed.update(text.encode(errors="surrogatepass") + b"\0")
    return hashed.hexdigest()
