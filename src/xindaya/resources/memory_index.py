"""The index of a translation memory: flat arrays that find a source by its hash, and fuzzy matches by words.

The arrays hold no plain text. Each pair is encrypted, and sources and words are hashed, with a secret that is
not stored with them. So arrays that are kept on disk are unreadable once the secret is lost.
"""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.core.types import Link, Span
from xindaya.core.units import CONFIRMED, State
from xindaya.formats.review import MemoryPair, Metadata
from xindaya.resources.normalization import normalized, words_of

_WORDS_REMEMBERED = 200_000
_OCCURRENCE_BITS = 24
_NO_METADATA = Metadata()


class MemoryIndex(NamedTuple):
    """The pairs of a memory, numbered in reading order, and an inverted index of words."""

    secret: bytes
    texts: NDArray[np.uint8]
    """Each pair's source, target and metadata, in UTF-8, encrypted."""
    text_starts: NDArray[np.int64]
    """Three offsets into `texts` for each pair, and then the end."""
    hashes: NDArray[np.int64]
    """The sorted hashes of the sources."""
    hashed_pairs: NDArray[np.int32]
    """The number of the pair that each hash belongs to."""
    lengths: NDArray[np.int32]
    """The length of each source in words. It is 0 for unconfirmed text, which is never a fuzzy match."""
    keys: NDArray[np.int64]
    """The sorted hashes of the words. A word's second occurrence in a text has another key than its first."""
    key_starts: NDArray[np.int64]
    postings: NDArray[np.int32]
    """The pairs that hold each key, from its offset in `key_starts`."""

    def pair(self, number: int) -> tuple[str, str, bytes]:
        """Decrypt a pair's source, its target, and its metadata in JSON, which fuzzy search never parses."""
        start, first, second, end = self.text_starts[3 * number : 3 * number + 4].tolist()
        data = _ciphered(self.secret, number, self.texts[start:end].tobytes())
        first, second = first - start, second - start
        return _text(data[:first]), _text(data[first:second]), data[second:]

    def with_source(self, source: str) -> Iterator[MemoryPair]:
        """Yield the pairs that have a normalised source, the latest first."""
        code = _hash(self.secret, source)
        numbers = self.hashed_pairs[self.hashes.searchsorted(code) : self.hashes.searchsorted(code, "right")]
        for own, target, metadata in map(self.pair, map(int, numbers[::-1])):
            if normalized(own) == source:
                yield MemoryPair(own, target, _parse_metadata(metadata) if metadata else _NO_METADATA)

    def sharing(self, words: Sequence[str], least_percent: int) -> Iterator[tuple[int, int]]:
        """Yield pairs' numbers with their share of the words, which bounds the similarity; highest first."""
        keys = np.fromiter(_keys(words, partial(_hash, self.secret)), np.int64)
        rows = zip(self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right"), strict=True)
        held = [self.postings[self.key_starts[first] : self.key_starts[end]] for first, end in rows]
        shared = np.bincount(np.concatenate(held))
        numbers = np.flatnonzero(shared >= max(1, least_percent * len(words) // 100))[::-1]
        percents = 100 * shared[numbers] // np.maximum(self.lengths[numbers], len(words))
        order = np.argsort(-percents, kind="stable")[: np.count_nonzero(percents >= least_percent)]
        return zip(numbers[order].tolist(), percents[order].tolist(), strict=True)


def build_index(pairs: Iterable[tuple[str, str, Metadata | None]], secret: bytes = b"") -> MemoryIndex:
    """Index the pairs that have both texts, and the rows of a review whose target was emptied."""
    texts, text_starts = bytearray(), array("q", [0])
    hashes, keys, lengths = array("q"), array("q"), array("q")
    hash_word = lru_cache(_WORDS_REMEMBERED)(partial(_hash, secret))
    for source, target, metadata in pairs:
        if source.strip() and (target.strip() or (metadata and metadata.checksum)):
            one, other = (text.strip().encode(errors="surrogatepass") for text in (source, target))
            data = one + other + (json.dumps(metadata).encode() if metadata else b"")
            start = len(texts)
            text_starts.extend((start + len(one), start + len(one) + len(other), start + len(data)))
            texts += _ciphered(secret, len(hashes), data)
            hashes.append(_hash(secret, normalized(source)))
            words = words_of(source) if not metadata or metadata.state in CONFIRMED else []
            keys.extend(_keys(words, hash_word))
            lengths.append(len(words))
    by_hash, by_key = (np.argsort(values, kind="stable") for values in (hashes, keys))
    distinct, key_starts = np.unique(np.array(keys)[by_key], return_index=True)
    return MemoryIndex(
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


def _parse_metadata(data: bytes) -> Metadata:
    plain = Metadata(*json.loads(data))
    tags = tuple(Link(Span(*source), Span(*target)) for source, target in plain.tags)
    return plain._replace(state=State(plain.state), tags=tags)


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
