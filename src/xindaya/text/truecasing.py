"""Give a sentence's first word its usual case, so that a model learns `The` and `the` as one word."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, Self

import regex

from xindaya.core.errors import ModelError, UsageError, check_version
from xindaya.core.languages import base, parse_language
from xindaya.text.words import DOTTED_I, lower

_FORMAT = 1
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")
# An address or a file's name is not given a capital.
_ORDINARY_WORD = regex.compile(r"\p{Ll}[\p{Ll}\p{M}]*+(?:['-][\p{L}\p{M}\d'-]*+|\.(?:\p{L}\.)*+)?")
_STOPS = frozenset(".!?")
_CLOSING = frozenset("\"'”’»)]")
_MAY_INTRODUCE = frozenset([*":\"'“‘«»([-–—•*…", "...", "--"])
_SHORTEST_HEADLINE = 4


class _Position(Enum):
    FIRST = auto()
    """The word starts a sentence."""
    UNSURE = auto()
    """The word may start one, as after a colon or a quote."""
    INSIDE = auto()


class Truecaser:
    """A model of each word's usual case. Make one with `train` or `from_dict`. It is safe across threads."""

    def __init__(self, forms: Iterable[str], names: Iterable[tuple[str, str]], language: str | None) -> None:
        self.language = language
        self._base = base(language or "")
        # A word's usual form comes before its others.
        self._forms = dict.fromkeys(forms)
        self._usual = {lower(form, self._base): form for form in reversed(self._forms)}
        self._names = frozenset(names)

    @classmethod
    def train(cls, sentences: Iterable[Sequence[str]], language: str | None = None) -> Self:
        """Learn from sentences, each a list of tokens, in one pass."""
        language = None if language is None else parse_language(language)
        forms: Counter[str] = Counter()
        pairs: Counter[tuple[str, str]] = Counter()
        for words in sentences:
            if _is_headline(_checked(words)):
                continue
            for word, following, position in zip(words, [*words[1:], ""], _positions(words), strict=False):
                if position is _Position.INSIDE or word.islower():
                    forms[word] += 1
                    if following[:1].isupper():
                        pairs[word, following] += 1
        cased = (form for form in forms if form.lower() != form.upper())
        ranked = sorted(cased, key=lambda form: (-forms[form], not form.islower(), form))
        by_word = cls(ranked, (), language)
        # "New" is usually "new", but not before "York".
        names = (
            (word, following)
            for (word, following), count in pairs.items()
            if word[:1].isupper() and count > pairs[by_word._usual_form(word), following]
        )
        return cls(ranked, names, language)

    def apply(self, words: Sequence[str]) -> list[str]:
        """Give the usual case to each word that starts a sentence, or that is in a case never seen."""
        cased = list(_checked(words))
        is_shouted = len(words) >= _SHORTEST_HEADLINE and " ".join(words).isupper()
        for index, (word, position) in enumerate(zip(words, _positions(words), strict=True)):
            if position is _Position.FIRST and not is_shouted:
                cased[index] = self._first_word(word, words[index + 1] if index + 1 < len(words) else "")
            elif is_shouted or (position is _Position.INSIDE and word not in self._forms):
                cased[index] = self._usual_form(word)
        return cased

    def restore(self, words: Sequence[str]) -> list[str]:
        """Give a capital to the first word of each sentence. A word such as `iPhone` stays as it is."""
        return [
            self._capitalized(word)
            if position is _Position.FIRST and _ORDINARY_WORD.fullmatch(word)
            else word
            for word, position in zip(_checked(words), _positions(words), strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return plain data for JSON. The same sentences, in any order, give the same data."""
        names = sorted(map(list, self._names))
        return {"format": _FORMAT, "language": self.language, "forms": list(self._forms), "names": names}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Rebuild a truecaser from what its `to_dict` returned."""
        match data:
            case {"format": int(version)}:
                check_version("The truecaser", version, _FORMAT)
        match data:
            case {"format": int(), "language": str() | None as tag, "forms": forms, "names": list(names)}:
                if _is_words(forms) and all(_is_words(name) and len(name) == 2 for name in names):
                    return cls(forms, map(tuple, names), tag)
        raise ModelError("This is not a saved truecaser, or it is damaged. Train it again.")

    def _first_word(self, word: str, following: str) -> str:
        # Starting a sentence explains one capital, and not those of "US".
        has_own_case = word in self._forms and any(map(str.isupper, word[1:]))
        return word if has_own_case or (word, following) in self._names else self._usual_form(word)

    def _usual_form(self, word: str) -> str:
        return self._usual.get(lower(word, self._base), word)

    def _capitalized(self, word: str) -> str:
        if self._base in DOTTED_I and word.startswith("i"):
            return f"İ{word[1:]}"
        if self._base == "nl" and word.startswith("ij"):
            return f"IJ{word[2:]}"
        return word[0].title() + word[1:]


def _positions(words: Sequence[str]) -> Iterator[_Position]:
    """Yield the position of each word in its sentence. Punctuation always counts as inside."""
    position = _Position.FIRST
    previous = ""
    for word in words:
        if word.isalnum() or _ALPHANUMERIC.search(word):
            yield position
            position = _Position.INSIDE
        else:
            yield _Position.INSIDE
            if word in _STOPS:
                position = _Position.FIRST
            elif word in _CLOSING and previous in ("?", "!"):
                position = _Position.UNSURE  # "Why?" he asked.
            elif word in (",", ";"):
                position = _Position.INSIDE
            elif word in _MAY_INTRODUCE and position is _Position.INSIDE:
                position = _Position.UNSURE
        previous = word


def _is_headline(words: Sequence[str]) -> bool:
    """Tell whether every word has a capital, which then says nothing about any of them."""
    if any(word[:1].islower() for word in words):
        return False
    return sum(word[:1].isupper() for word in words) >= _SHORTEST_HEADLINE


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def _checked(words: Sequence[str]) -> Sequence[str]:
    if isinstance(words, str):
        raise UsageError("Give each sentence as a list of words, not as one string. Tokenise it first.")
    return words
