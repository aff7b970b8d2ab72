"""Find the arguments of a command, and tell which of an unknown command's are prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from xindaya.core.types import Span
from xindaya.formats.documents.latex.commands import PROSE_KEYS
from xindaya.formats.documents.latex.source import LINE_END, Source
from xindaya.text.words import CJK

LABEL = re.compile(r"\(?[a-z][.)]?|[\d.]+ ?(?:pt|em|ex|cm|mm)|\[[!htbpHclr]{1,5}\]")
"""What is no prose when it stands alone: an item's letter, a length, or an unknown command's option."""
PROSE_SIGN = "{}"
"""What starts an argument that is prose although it does not look it, as a short translation may not."""

# White space and comments, short of a blank line.
_GAP = re.compile(
    rf"[ \t]*+(?:(?:%[^\r\n]*+)?{LINE_END}[ \t]*+(?![\r\n])(?:%[^\r\n]*+{LINE_END}[ \t]*+(?![\r\n]))*+)?"
)
_STAR_OR_OVERLAY = re.compile(r"\*?(?:[ \t]*+<(?=[^<>]{0,40}[\d+.])[-\d+.,|@:() a-z]{1,40}>)?")
_PARENTHESES = re.compile(r"\([^()]{0,40}\)")
_ONE_TOKEN = re.compile(r"\\[A-Za-z@]++|\\.|[^\s{}%]")
_MOST_ARGUMENTS = 9
_KEY = re.compile(r"(?:\s|%[^\r\n]*+)*+([A-Za-z]++)\s*+=\s*+")
_IN_OPTIONS = re.compile(r"\\.|%[^\r\n]*+|[{,]")

_LOOKED_AT = 400
_MARKUP = re.compile(r"\$[^$]*+\$|\\[A-Za-z]++(?:\{[^{}\s]*+\})?|\\.|%.*")
_SIGNED = re.compile(r"\s*+(?:\\[A-Za-z]++\s*+)*+\{\}")
_DATA = re.compile(r"[=_#^]|\w/\w.*/|\w\.[a-z]{2,4}\s*\Z|\A\s*[A-Za-z]+:\S")
_PROSE = regex.compile(rf"[{CJK}]{{2}}|\p{{L}}[ ~\r\n]++[\p{{L}}'’-]++[,;:]?[ ~\r\n]++\p{{L}}{{2}}")


class Argument(NamedTuple):
    """One argument: its letter in its command's signature, and the text within its delimiters."""

    letter: str
    span: Span


def find_arguments(source: Source, signature: str, at: int, limit: int) -> tuple[list[Argument], int]:
    """Return the arguments that start at `at`, and their end. None of them reaches past `limit`."""
    text, arguments = source.text, []
    for letter in signature:
        at = _matched(_STAR_OR_OVERLAY, text, at, limit)
        start = _matched(_GAP, text, at, limit)
        opening = "[" if letter in "oOgk" else "{"
        if letter == "p":
            at = _matched(_PARENTHESES, text, at, limit)
        elif text.startswith(opening, start) and (end := source.ends.get(start, limit + 1)) <= limit:
            arguments.append(Argument(letter, Span(start + 1, end - 1)))
            at = end
        elif letter in "mMGKN" and (token := _ONE_TOKEN.match(text, start, limit)):
            at = token.end()
    return arguments, at


def guess_signature(source: Source, at: int, limit: int, *, is_command: bool) -> str:
    """Return a signature for the groups and options that follow an unknown command or `\\begin`.

    A command's braces may be on later lines. After a `\\begin`, those would be the start of its body.
    """
    text, signature = source.text, ""
    while len(signature) < _MOST_ARGUMENTS:
        start = at = _matched(_STAR_OR_OVERLAY, text, at, limit)
        if is_command and not text.startswith("[", at):
            start = _matched(_GAP, text, at, limit)
        is_open = text.startswith("{", start) or text.startswith("[", at)
        if not is_open or source.ends.get(start, limit + 1) > limit:
            break
        signature += "G" if text[start] == "{" else "o" if is_command else "g"
        at = source.ends[start]
        # `\name{} {\em word}` has no second argument.
        if signature == "G" and at == start + 2 and not text.startswith("{", at):
            break
    return signature


def _matched(pattern: re.Pattern[str], text: str, at: int, limit: int) -> int:
    return found.end() if (found := pattern.match(text, at, limit)) else at


def prose_values(source: Source, options: Span) -> Iterator[tuple[Span, bool]]:
    """Yield the values of the keys such as `title=` among some options, each with whether it is in braces."""
    text, (start, limit) = source.text, options
    while start < limit:
        end = start
        while (found := _IN_OPTIONS.search(text, end, limit)) and found[0] != ",":
            end = source.ends.get(found.start(), found.end()) if found[0] == "{" else found.end()
        end = found.start() if found else limit
        if (key := _KEY.match(text, start, end)) and key[1] in PROSE_KEYS:
            if text.startswith("{", key.end()) and key.end() in source.ends:
                yield Span(key.end() + 1, source.ends[key.end()] - 1), True
            else:
                yield Span(key.end(), end), False
        start = end + 1


def is_plainly_prose(text: str) -> bool:
    """Tell whether an argument has three words in a row, or Chinese, and nothing of a path or an option."""
    shown = _MARKUP.sub("xx", text[:_LOOKED_AT])
    return bool(_SIGNED.match(text) or (_PROSE.search(shown) and not _DATA.search(shown)))
