"""Pairs as flat arrays, in which the same text is found by its hash and like texts by their words.

The arrays hold no plain text. Each pair is encrypted, and sources and words are hashed, with a secret that is
not stored with them. So arrays that are kept on disk are unreadable once the secret is lost.
"""

import hashlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.resources.likeness import normalised, words_of

_WORDS_REMEMBERED = 200_000
_OCCURRENCE_BITS = 24


class Index(NamedTuple):
    secret: bytes
    texts: NDArray[np.uint8]
    """Each pair's source and then its target, in UTF-8, encrypted."""
    text_starts: NDArray[np.int64]
    hashes: NDArray[np.int64]
    """Of the sources, sorted."""
    hashed_pairs: NDArray[np.int32]
    lengths: NDArray[np.int32]
    """Of the sources, in words."""
    keys: NDArray[np.int64]
    """Of the words, sorted. A word's second occurrence in a text has another key than its first."""
    key_starts: NDArray[np.int64]
    holders: NDArray[np.int32]
    """For each key, the pairs that hold it."""

    def pair(self, number: int) -> tuple[str, str]:
        start, middle, end = self.text_starts[2 * number : 2 * number + 3].tolist()
        data = _ciphered(self.secret, number, self.texts[start:end].tobytes())
        return _text(data[: middle - start]), _text(data[middle - start :])

    def same(self, text: str) -> Iterator[int]:
        """The pairs with this source, the latest first."""
        wanted = normalised(text)
        code = _hash(self.secret, wanted)
        numbers = self.hashed_pairs[self.hashes.searchsorted(code) : self.hashes.searchsorted(code, "right")]
        return (number for number in map(int, numbers[::-1]) if normalised(self.pair(number)[0]) == wanted)

    def sharing(self, words: Sequence[str], least_percent: int) -> Iterator[tuple[int, int]]:
        """Each pair with the percentage of shared words, which bounds its similarity; highest first."""
        keys = np.fromiter(_keys(words, partial(_hash, self.secret)), np.int64)
        rows = zip(self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right"), strict=True)
        held = [self.holders[self.key_starts[first] : self.key_starts[end]] for first, end in rows]
        shared = np.bincount(np.concatenate(held))
        numbers = np.flatnonzero(shared >= max(1, least_percent * len(words) // 100))[::-1]
        percents = 100 * shared[numbers] // np.maximum(self.lengths[numbers], len(words))
        order = np.argsort(-percents, kind="stable")[: np.count_nonzero(percents >= least_percent)]
        return zip(numbers[order].tolist(), percents[order].tolist(), strict=True)


def build_index(pairs: Iterable[tuple[str, str]], secret: bytes = b"") -> Index:
    texts, text_starts = bytearray(), array("q", [0])
    hashes, keys, lengths = array("q"), array("q"), array("q")
    hash_word = lru_cache(_WORDS_REMEMBERED)(partial(_hash, secret))
    for source, target in pairs:
        if source.strip() and target.strip():
            one, other = (text.strip().encode(errors="surrogatepass") for text in (source, target))
            text_starts.extend((len(texts) + len(one), len(texts) + len(one) + len(other)))
            texts += _ciphered(secret, len(hashes), one + other)
            hashes.append(_hash(secret, normalised(source)))
            keys.extend(_keys(words := words_of(source), hash_word))
            lengths.append(len(words))
    by_hash, by_key = (np.argsort(values, kind="stable") for values in (hashes, keys))
    distinct, key_starts = np.unique(np.array(keys)[by_key], return_index=True)
    return Index(
        secret,
        np.frombuffer(texts, np.uint8),
        np.array(text_starts),
        np.array(hashes)[by_hash],
        by_hash.astype(np.int32),
        np.array(lengths, np.int32),
        distinct,
        np.append(key_starts, len(keys)).astype(np.int64),
        np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[by_key],
    )


def _text(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


def _ciphered(secret: bytes, number: int, data: bytes) -> bytes:
    """Encrypt or decrypt one pair, with SHAKE-128 of the secret and the pair's number as the key stream."""
    stream = hashlib.shake_128(secret + number.to_bytes(8)).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


def _hash(secret: bytes, text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8, key=secret).digest()
    return int.from_bytes(digest, signed=True)


def _keys(words: Sequence[str], hash_word: Callable[[str], int]) -> Iterator[int]:
    for word, count in Counter(words).items():
        first = hash_word(word) >> _OCCURRENCE_BITS << _OCCURRENCE_BITS
        yield from range(first, first + count)
