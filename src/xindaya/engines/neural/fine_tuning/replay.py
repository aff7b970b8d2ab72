"""Synthetic sources for replay, on which the student is distilled from its base so that it forgets less.

The base's own training text is not at hand. Holding a network to its answers to random inputs keeps some of
what that text taught. The key in a config file is `rehearsal`.
"""

import random
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from xindaya.core.engine import PLACEHOLDER
from xindaya.text.subwords import WORD_START, Subwords

_SHARE_REPLACED, _SHARE_WITH_PLACEHOLDERS = 0.5, 0.1
_SHORTEST, _LONGEST = 10, 40
_FLATNESS = 10
_MIN_SHARE_OF_SCRIPT, _TEXTS_SAMPLED = 0.15, 500
_MARKS = frozenset(f"{WORD_START}0123456789,:;%()'\"-")


def synthesise_sources(
    texts: Sequence[str], subwords: Subwords, vocabulary: Sequence[str], count: int, rng: random.Random
) -> list[str]:
    """Return the corpus's texts, joined or cut to various lengths, with half the pieces changed at random."""
    pieces = _in_scripts_of(texts[:: len(texts) // _TEXTS_SAMPLED + 1], vocabulary)
    # A piece gives way to one that also starts a word, or also does not.
    alike = {
        starts: [one for one in pieces if one.startswith(WORD_START) == starts] for starts in (True, False)
    }
    # A vocabulary lists its commonest pieces first, and Zipf's law gives the rest.
    weights = list(accumulate(1 / (rank + _FLATNESS) for rank in range(len(pieces))))

    def varied(token: str) -> str:
        others = alike[token.startswith(WORD_START)]
        if not others or rng.random() >= _SHARE_REPLACED:
            return token
        return others[bisect(weights, rng.random() * weights[len(others) - 1], hi=len(others) - 1)]

    sources = []
    for _ in range(count):
        length, tokens = rng.randint(_SHORTEST, _LONGEST), list[str]()
        while len(tokens) <= length:
            tokens += subwords.encode(rng.choice(texts)).tokens or [WORD_START]
        chosen = list(map(varied, tokens[:length]))
        if rng.random() < _SHARE_WITH_PLACEHOLDERS:
            for number, place in enumerate(sorted(rng.sample(range(length), rng.randint(1, 3))), 1):
                chosen[place] = f" {PLACEHOLDER.format(number)} "
        sources.append(" ".join("".join([*chosen, tokens[-1]]).replace(WORD_START, " ").split()))
    return sources


def _in_scripts_of(texts: Sequence[str], vocabulary: Sequence[str]) -> list[str]:
    """Return the pieces in the texts' scripts, which leaves out control tokens and most other languages."""
    uses = Counter(_script(character) for text in texts for character in text if character.isalpha())
    scripts = {script for script, count in uses.items() if count >= _MIN_SHARE_OF_SCRIPT * uses.total()}
    usable = _MARKS | {character for character in set().union(*vocabulary) if _script(character) in scripts}
    return [piece for piece in vocabulary if usable.issuperset(piece)]


def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]
