"""Find a sentence's matrix language: the script of its grammar, as against embedded names and quotations.

Counting letters fails both ways: `我在 Stanford University 学习。` is mostly Latin letters, and is Chinese.
So each script is scored by the signs that the sentence's grammar is written in it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import CJK

EAST_ASIAN, LATIN, OTHER = "East Asian", "Latin", "other"

_EAST_ASIAN = rf"{CJK}\p{{Hangul}}"
_WORD = regex.compile(
    rf"(?V1)(?P<east_asian>[{_EAST_ASIAN}]+)|(?:[[\p{{L}}\p{{M}}\d_]--[{_EAST_ASIAN}]]+['’]?)+"
)
_LETTER_AND_NO_DIGIT = regex.compile(r"(?=[^\p{L}]*\p{L})[^\d_]+")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_ASIDE = regex.compile(
    r"""[(（][^()（）]*[)）]|“[^“”]*”|"[^"]*"|「[^「」]*」|『[^『』]*』|《[^《》]*》|«[^«»]*»|`[^`]*`"""
    r"|(?<=\b(?:said|says|wrote|asked|means))(?::| (?=\p{Han})).*|(?<=[说說问問道])：.*"
)
_CAPITALISED = r"(?=\p{Latin})\p{Lu}\p{Ll}++"
_NAME_OF_SEVERAL_WORDS = regex.compile(
    rf"(?<!\p{{Latin}})(?!(?:The|In|On) ){_CAPITALISED}(?: (?:(?:of|the|at|de) ){{0,2}}{_CAPITALISED})++"
    # After Chinese words, a title or a path through menus may hold more of the small words.
    rf"|(?<=\p{{Han}} ?)(?:I |{_CAPITALISED} )"
    rf"(?:(?:(?:an?|and|for|in|of|on|the|to|with|[>→]) ){{0,2}}{_CAPITALISED} ?)++"
)
COMMON_ENGLISH = frozenset(
    "about and are at be been but by can dear did does for from had has have he hello his how if into is it "
    "its mean means my not of or our please said says she thanks that the their they this to welcome were "
    "what when where which who why with would wrote you your".split()
)
"""Words that frame an English sentence, and are rare in other languages and in names."""
_COMMON_WORDS = COMMON_ENGLISH | frozenset(
    "a an as do her i in me on was we will "
    "das dem den der ein eine für ich im ist mit nach nicht sie und von wir zu "
    "au avec dans de des du elle est et il je la le les nous pour un une à el en es los que y".split()
)
_PAST_TENSE = regex.compile(r"[a-z]{3,}ed")
_FUNCTION_CHARACTER = regex.compile(
    r"[的了是在我你您他她它们們这這那和与與或及不没沒有请請把被用为為从從很也都就吗嗎呢吧要将將怎么麼\p{Hiragana}]"
)
_WIDE_MARKS = {"。": 1.5, "？": 1.5, "！": 1.5, "，": 1.3, "；": 1.3, "：": 1.0, "、": 0.5, "（": 0.7}
_NARROW_STOP_AT_END = regex.compile(r"[.?!]\W*$")

# How strongly each sign shows that a sentence is written in its script.
_COMMON_WORD, _PLAIN_WORD, _FIRST_WORD, _NAME = 2.0, 0.5, 0.4, 0.1
_CHARACTER, _MOST_FOR_A_NAME, _GRAMMAR_CHARACTER = 0.6, 1.5, 1.0
_NARROW_STOP, _OPENING = 1.3, 0.7
# These are factors. Latin words are at home in every script, but not the other way round.
_IN_AN_ASIDE, _AFTER_A_COMMON_WORD, _NOT_LATIN = 0.1, 0.4, 3.0


class MatrixWords(NamedTuple):
    """The words of a sentence that are in its matrix script."""

    script: str
    """EAST_ASIAN, LATIN or OTHER."""
    text: str
    """The sentence, less what is in other scripts."""
    plain: list[str]
    """The words that are neither names nor quoted."""
    size: float
    """The approximate number of words. Those that are not plain count half."""
    cites_east_asian: bool = False


class _Word(NamedTuple):
    text: str
    start: int
    script: str
    is_first: bool
    is_name: bool
    is_aside: bool
    """Whether it is in quotes or brackets, or is reported speech."""


def matrix_words(sentence: str) -> MatrixWords | None:
    """Return what a sentence says in its own script, or None if it has no words."""
    sentence = blanked(sentence, find_protected(sentence))
    # The opening bracket stays, since its width is a sign too.
    outside = _ASIDE.sub(lambda aside: aside[0][0].ljust(len(aside[0])), sentence)
    if not (words := _words(sentence, outside)):
        return None
    scripts = {word.script for word in words}
    script = _matrix_script(words, outside) if len(scripts) > 1 else words[0].script
    own = {word.start: word for word in words if word.script == script}
    if script == EAST_ASIAN:
        text = "".join(word.text for word in own.values())
        return MatrixWords(script, text, [text], _CHARACTER * len(text))
    text = " ".join(_WORD.sub(lambda word: word[0] if word.start() in own else "", sentence).split())
    plain = [word.text for word in own.values() if not (word.is_name or word.is_aside)]
    return MatrixWords(script, text, plain, (len(own) + len(plain)) / 2, EAST_ASIAN in scripts)


def _words(sentence: str, outside: str) -> list[_Word]:
    without_names = _NAME_OF_SEVERAL_WORDS.sub(lambda name: " " * len(name[0]), sentence)
    # Part numbers, hashes and identifiers are in no language.
    found = [word for word in _WORD.finditer(sentence) if _LETTER_AND_NO_DIGIT.fullmatch(word[0])]
    is_all_aside = all(outside[word.start()] == " " for word in found)
    words: list[_Word] = []
    for word in found:
        text, start = word[0], word.start()
        script = EAST_ASIAN if word["east_asian"] else LATIN if _LATIN_LETTER.search(text) else OTHER
        may_have_capital = text == "I" or (not words and text[1:] == text[1:].lower())
        is_name = without_names[start] == " " or (text[0].isupper() and not may_have_capital)
        is_aside = outside[start] == " " and not is_all_aside
        words.append(_Word(text, start, script, not words, is_name, is_aside))
    return words


def _matrix_script(words: Sequence[_Word], outside: str) -> str:
    latin = [word for word in words if word.script == LATIN]
    # Alone, such a word is a term: `for 循环`.
    is_a_term = len(latin) == 1 and (latin[0].text in _COMMON_WORDS or len(latin[0].text) == 1)
    common = set() if is_a_term else {word for word in latin if _is_common(word, outside)}
    scores = dict.fromkeys((word.script for word in words), 0.0)
    for before, word in zip([None, *words], words, strict=False):
        weight = _COMMON_WORD if word in common else _weight(word)
        if before in common and word.script != LATIN:
            weight *= _AFTER_A_COMMON_WORD
        scores[word.script] += weight * (_IN_AN_ASIDE if word.is_aside else 1)
    if EAST_ASIAN in scores:
        scores[EAST_ASIAN] += sum(weight * outside.count(mark) for mark, weight in _WIDE_MARKS.items())
        # People end Chinese with a narrow stop too, so it counts only beside a word that is no name.
        if _NARROW_STOP_AT_END.search(outside[-10:]) and (common or any(w.text.islower() for w in latin)):
            scores[LATIN] += _NARROW_STOP
    return max(scores, key=scores.__getitem__)


def _is_common(word: _Word, outside: str) -> bool:
    spelling = word.text.lower().replace("’", "'").partition("'")[0]
    if word.is_name or outside[word.start + len(word.text) :][:1] not in " .,:?!":
        return False
    return spelling in _COMMON_WORDS or (not word.is_first and bool(_PAST_TENSE.fullmatch(spelling)))


def _weight(word: _Word) -> float:
    if word.script == EAST_ASIAN:
        weight, grammar = _CHARACTER * len(word.text), len(_FUNCTION_CHARACTER.findall(word.text))
        weight = weight + _GRAMMAR_CHARACTER * grammar if grammar else min(weight, _MOST_FOR_A_NAME)
        return weight + _OPENING * word.is_first
    weight = _NAME if word.is_name else _FIRST_WORD if word.is_first else _PLAIN_WORD
    return weight if word.script == LATIN else weight * _NOT_LATIN
