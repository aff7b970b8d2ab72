"""Sketch a sentence in 96 bits, by which it can be compared with another after its text has gone.

A sketch is a Bloom filter of the sentence's words. That of several sentences is the union of theirs, which is
how a sentence that was split or joined is recognised. Sketches are stored, so they must never change.
"""

import base64
import math
import re
import zlib
from collections.abc import Iterable
from functools import reduce
from operator import or_

_BITS = 96
# A word's first letters stand for all its forms. Each Chinese or Japanese character counts as a word.
_STEM = re.compile(
    r"([\u3040-\u30ff\u3400-\u9fff])|([^\W\u3040-\u30ff\u3400-\u9fff]{1,6})[^\W\u3040-\u9fff]*"
)
_STORED = re.compile(r"[A-Za-z0-9+/]{16}")
_WORDS_BY_BITS = [-_BITS * math.log(1 - min(bits, _BITS - 0.5) / _BITS) for bits in range(_BITS + 1)]


def sketch_of(text: str) -> int:
    """Return the sketch of a text."""
    stems = (character or stem for character, stem in _STEM.findall(text.casefold()))
    return union(1 << zlib.crc32(stem.encode(errors="surrogatepass")) % _BITS for stem in stems)


def union(sketches: Iterable[int]) -> int:
    """Return the sketch of several texts together."""
    return reduce(or_, sketches, 0)


def word_count(sketch: int) -> float:
    """Estimate how many different words a text has."""
    return _WORDS_BY_BITS[sketch.bit_count()]


def similarity(one: int, other: int) -> float:
    """Estimate the Dice coefficient of two texts' words, from 0 to 1."""
    total = word_count(one) + word_count(other)
    return max(0.0, 2 - 2 * word_count(one | other) / total) if total else 0.0


def sketch_as_text(sketch: int) -> str:
    """Write a sketch in 16 characters."""
    return base64.b64encode(sketch.to_bytes(_BITS // 8)).decode()


def sketch_from_text(text: str) -> int:
    """Read what `sketch_as_text` wrote. Anything else is the sketch of no words."""
    return int.from_bytes(base64.b64decode(text)) if _STORED.fullmatch(text) else 0
