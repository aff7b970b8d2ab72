"""Put tokens back together as a language writes them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from xindaya.core.languages import base, is_unspaced, script
from xindaya.core.types import Span
from xindaya.text.conventions import conventions
from xindaya.text.token_patterns import SYLLABIC
from xindaya.text.words import CJK

_OPENING = regex.compile(r"[\p{Ps}¿¡“‘«‹#]")
_CLOSING = regex.compile(r"[\p{Pe}\p{Terminal_Punctuation}”’»›%‰°®™²³]|\.+|…+")
_TIGHT = frozenset(["/", "\\", "—"])
_CURRENCY = regex.compile(r"\p{Sc}")
_SPACED_END = frozenset("།។៕။၊ๆฯ")
# Where » opens a quotation and « closes it.
_INWARD_GUILLEMETS = frozenset(["cs", "da", "de", "hr", "hu", "sk", "sl"])

_is_unspaced_script = lru_cache(8192)(regex.compile(f"[{CJK}{SYLLABIC}]").match)
_is_wide_mark = lru_cache(8192)(regex.compile(r"[\u3001-\u3003\u3008-\u301f・\uff01-\uff5e]").match)


class _Piece(NamedTuple):
    text: str
    joins_left: bool = False
    joins_right: bool = False


class Detokenizer:
    """The rules that join the tokens of one language, which is a tag or None."""

    def __init__(self, language: str | None) -> None:
        self._rules = conventions(language)
        self._proclitics = frozenset(self._rules.proclitics.split())
        self._enclitics = frozenset(self._rules.enclitics.split())
        self._is_unspaced = language is not None and is_unspaced(language)
        self._inward_guillemets = language is not None and base(language) in _INWARD_GUILLEMETS
        self._quotes = self._rules.quotes
        if language is not None and self._is_unspaced:
            self._quotes = "“”" if script(language) == "Hans" else "「」"

    def join(self, words: Sequence[str]) -> tuple[str, list[Span]]:
        """Return the words as running text, and each word's span in it."""
        parts, spans, end = [], [], 0
        previous = _Piece("", joins_right=True)
        for piece in self._pieces(words):
            if piece.text:
                if self._has_space(previous, piece):
                    parts.append(" ")
                    end += 1
                previous = piece
            parts.append(piece.text)
            spans.append(Span(end, end + len(piece.text)))
            end += len(piece.text)
        return "".join(parts), spans

    def _has_space(self, left: _Piece, right: _Piece) -> bool:
        if left.joins_right or right.joins_left:
            return False
        last, first = left.text[-1], right.text[0]
        if (last.isascii() and first.isascii()) or last in _SPACED_END:
            return True
        if _is_wide_mark(last) or _is_wide_mark(first):
            return False
        # A word may end in a combining mark, so its first character tells its script.
        unspaced = _is_unspaced_script(left.text[0]), _is_unspaced_script(first)
        if self._is_unspaced:
            return not any(unspaced) and last not in "”’…" and first not in "“‘"
        return not all(unspaced)

    def _pieces(self, words: Sequence[str]) -> Iterator[_Piece]:
        to_come = {quote: words.count(quote) for quote in "\"'"}
        is_open = dict.fromkeys(to_come, False)
        for index, word in enumerate(words):
            if word.isalnum():
                yield _Piece(word)
                continue
            before = words[index - 1] if index else ""
            after = words[index + 1] if index + 1 < len(words) else ""
            if word in to_come:
                to_come[word] -= 1
                opens = is_open[word] = _opens(word, before, after, is_open[word], to_come[word])
                written = self._quotes[0 if opens else 1] if word == '"' else word
                yield _Piece(written, joins_left=not opens, joins_right=opens)
            else:
                yield self._piece(word, before, after)

    def _piece(self, word: str, before: str, after: str) -> _Piece:
        if word.lower() in self._enclitics:
            return _Piece(word, joins_left=True)
        if word.lower() in self._proclitics:
            return _Piece(word, joins_right=True)
        if word in ("«", "»") and self._inward_guillemets:
            return _Piece(word, joins_left=word == "«", joins_right=word == "»")
        if word == "(" and after in (")", "s") and before[-1:].isalnum():
            return _Piece(word, joins_left=True, joins_right=True)  # print(), file(s)
        if _OPENING.fullmatch(word):
            return _Piece(word, joins_right=not (word == "«" and "»" in self._rules.spaced_marks))
        if _CLOSING.fullmatch(word):
            is_unit_sign = word == "°" and after in ("C", "F")
            return _Piece(word, joins_left=word not in self._rules.spaced_marks, joins_right=is_unit_sign)
        if word in _TIGHT or (word == "–" and before[-1:].isdigit() and after[:1].isdigit()):
            return _Piece(word, joins_left=True, joins_right=True)
        if _CURRENCY.fullmatch(word):
            return _Piece(word, joins_right=after[:1].isdigit())
        return _Piece(word)


def _opens(quote: str, before: str, after: str, is_open: bool, to_come: int) -> bool:
    """Tell whether a straight quote opens a quotation. `to_come` counts the later quotes of its kind."""
    if not before or before in ("(", "[", ":"):
        return bool(after)
    if is_open or after in ("", ",", ".", ";", ":", "?", "!", ")", "]"):
        return False
    if to_come % 2:
        return True
    # It has no partner: a possessive, or one end of a quotation of several sentences.
    if quote == "'":
        return not before.endswith(("s", "in"))
    return before not in (".", "?", "!") and not (before == "," and not after[0].isupper())
