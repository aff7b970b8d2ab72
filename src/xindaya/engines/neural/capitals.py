"""Restore the capitals that a vocabulary lacks.

t5-small has ö but no Ö, so it writes "Öffnen" as its unknown token and "ffnen". If that token is forbidden,
the search leaves the word that the model wanted, and may leave the language too.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import regex

from xindaya.text.subwords import WORD_START

_SHORTEST_PIECE = 2
_LONGEST_BY_CHANCE = 3
_LOWER_CASE = regex.compile(r"\p{Ll}*")
# A vocabulary has few nouns in lower case. These start nearly all German words that have such a capital.
_GERMAN_STARTS = """
    Ägä Ägy Ähn Ähre Ält Ämt Änd Äng Äpf Äqu Ära Ärg Ärm Ärz Äste Ästh Äth Ätz Äuß
    Öde Öfen Öff Öft Öko Öl Ört Öse Österr Östl Östr
""".split()


class MissingCapitals:
    """A guesser of the capital that an unknown token stands for, from the vocabulary's lower-case pieces."""

    def __init__(self, vocabulary: Sequence[str], can_write: Callable[[str], bool]) -> None:
        words = [piece.removeprefix(WORD_START) for piece in vocabulary]
        words = [word for word in words if len(word) >= _SHORTEST_PIECE and word[0].islower()]
        small = {word[0] for word in words if len(word[0].upper()) == 1}
        self.letters = {letter.upper() for letter in small if not can_write(letter.upper())}
        # A vocabulary lists its commonest pieces first, and the first of two is the one that stays.
        self._by_ending = {
            word[1:]: word[0].upper() for word in reversed(words) if word[0].upper() in self.letters
        }
        self._starts = {start[1:]: start[0] for start in _GERMAN_STARTS if start[0] in self.letters}

    def restored(self, tokens: Sequence[str], unknown: str) -> list[str]:
        """Replace each `unknown` token that starts a known word with that word's capital."""
        return [
            self._capital(tokens, index) or token if token == unknown else token
            for index, token in enumerate(tokens)
        ]

    def _capital(self, tokens: Sequence[str], index: int) -> str | None:
        if index and tokens[index - 1][-1].isalpha():
            return None
        rest = _LOWER_CASE.findall("".join(tokens[index + 1 :]))[0]
        starts = (self._starts.get(rest[:length]) for length in range(len(rest), 0, -1))
        # One letter shows nothing, unless it ends the word.
        lengths = range(len(rest), min(len(rest) - 1, 1), -1)
        endings = [self._by_ending.get(rest[:length]) for length in lengths if length]
        # A piece that spells much of the word is the best sign, also in other languages than German.
        long = endings[: max(0, len(rest) - _LONGEST_BY_CHANCE)]
        return next(filter(None, chain(long, starts, endings)), None)
