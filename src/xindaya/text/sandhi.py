"""Choose the form of a small word by the sound that follows it (sandhi): a or an, and le or l'."""

import re

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.edits import Edit

_VOWEL_SOUND = re.compile(
    r"(?i:(?!eu|uni(?!m|n|d)|us[eu]|ut[ei]|ur[ai]|uk|on[c]?e\b)[aeiou]|hour|hon[eo]|heir)|8|1[18]\b"
)
_LETTER_WITH_VOWEL_SOUND = "AEFHILMNORSX"
# A capital A inside a sentence is a letter, as in "plan A".
_ARTICLE = re.compile(r"((?<![\w'’-])a|(?<!..)A)n?(?= $)")
_FRENCH_VOWEL = re.compile(r"(?i:[aeiouàâéèêîôœ])")
_ELIDED = re.compile(r"(?i:(?<![\w'’-])(?:[ldjmn]|qu)(e |a(?<=la) ))$")
_REACH = 5


def takes_an(word: str) -> bool:
    """Tell whether an English word starts with a vowel sound."""
    is_spelt_out = word[:2].isupper() and len(word) <= 3
    return word[0] in _LETTER_WITH_VOWEL_SOUND if is_spelt_out else bool(_VOWEL_SOUND.match(word))


def sandhi_edits(text: str, at: int, words: str, language: str) -> list[Edit]:
    """List the edits that suit the word before `at` to `words`, which are to stand there."""
    start = max(0, at - _REACH)
    if base(language) == "en" and (article := _ARTICLE.search(text, start, at)):
        return [Edit(Span(*article.span()), article[1] + "n" * takes_an(words.split()[0]))]
    if base(language) == "fr" and _FRENCH_VOWEL.match(words) and (word := _ELIDED.search(text, start, at)):
        return [Edit(Span(*word.span(1)), "'")]
    return []
