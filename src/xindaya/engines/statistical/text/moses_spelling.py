"""Convert words to and from the spelling of Moses's tokenizer, with its escapes and its clitics."""

import re

from xindaya.compute.sentences import Vocabulary
from xindaya.core.types import Span
from xindaya.text.protected import MOSES_ESCAPES

_ESCAPING = str.maketrans(MOSES_ESCAPES)
_UNESCAPING = {escape: character for character, escape in MOSES_ESCAPES.items()} | {"@-@": "-"}
_ESCAPE = re.compile("|".join(_UNESCAPING))
_CLITIC = re.compile(r"(?:'|&apos;)[^\W\d]")
_NARROW = str.maketrans("，；：？！（）“”", ',;:?!()""')


def escaped(word: str) -> str:
    """Escape the characters that are special to Moses, as in `&amp;`."""
    return word.translate(_ESCAPING)


def unescaped(word: str) -> str:
    """Undo Moses's escapes, and its `@-@` for a hyphen."""
    return _ESCAPE.sub(lambda escape: _UNESCAPING[escape[0]], word)


def joins(left: str, right: str) -> bool:
    """Return whether two of Moses's words are written with no space, which our detokenizer cannot tell."""
    return "@-@" in (left, right) or bool(_CLITIC.match(right) and left[-1:].isalnum())


def moses_words(words: list[str], spans: list[Span], known: Vocabulary) -> tuple[list[str], list[Span]]:
    """Respell our tokens in whichever form a system knows. Its truecaser is not among its files."""
    words, spans = list(words), list(spans)
    for place, word in enumerate(words):
        is_clitic = word == "n't" and place and spans[place - 1].end == spans[place].start
        if is_clitic and word not in known.numbers:
            words[place - 1 : place + 1] = words[place - 1] + "n", "'t"
            cut = spans[place].start + 1
            spans[place - 1 : place + 1] = Span(spans[place - 1].start, cut), Span(cut, spans[place].end)
    for place, word in enumerate(words):
        forms = [word.lower()] * (place == 0) + [word, word.translate(_NARROW)]
        spellings = (spelling for form in forms for spelling in (escaped(form), form))
        words[place] = next((spelling for spelling in spellings if spelling in known.numbers), word)
    return words, spans
