"""Write a translated paragraph as Markdown that parses back to the same, with as few escapes as possible."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

import regex

from xindaya.formats.documents.web import markdown_parser
from xindaya.formats.documents.web.jsx import MDX
from xindaya.formats.documents.web.markdown_parser import Delimiter, Environment, HardBreak, Literal
from xindaya.text.protected import pattern_for
from xindaya.text.words import CJK_CHARACTER

_ADDRESS = pattern_for("url")
# From the least to the most. An address is spared while it can be: a backslash would become part of it.
_ESCAPES = [
    regex.compile(rf"{_ADDRESS}(*SKIP)(*FAIL)|\\(?=[[:punct:]]|\s*$)|&(?=#?\w+;)"),
    regex.compile(
        rf"{_ADDRESS}(*SKIP)(*FAIL)|[\\*`\[\]~$]|&(?=#?\w+;)|<(?!\s)|(?<![^\W_])_|_(?![^\W_])|!$"
        r"|\{(?=[{%#.:]|$)|:(?=[a-z][\w+-]*:)"
    ),
    regex.compile(r"[\\*`\[\]~$&<_!{:]"),
]
_ADDRESS_BEFORE_WIDE = regex.compile(rf"(?>{_ADDRESS})(*SKIP)(?=[^\x00-\x7f\s])")
_STARTS_A_BLOCK = re.compile(
    r"^[ \t]*+(?:\d{1,9}(?=[.)](?:\s|$))"
    r"|(?=#{1,6}(?:\s|$)|>|[-+*:~](?:\s|$)|===|///|[-=_*:| \t]+$|```[^`\n]*$|~~~|:::|!!! |\?\?\?|\$\$[^$\n]*$"
    r"|\[(?:[ xX]|!\w+|\[?_?TOC_?)\](?![(\[])))(?![ \t]*$)",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"^([ \t]*\[(?:[^\[\]\\]|\\.)*\]):", re.MULTILINE)
_HTML_BLOCK = re.compile(r"^(?=<[!?]|<(?:script|pre|style|textarea)\b)|\A(?=<[^<>]*>[ \t]*$)", re.MULTILINE)
_STARTS_JSX = re.compile(r"(\\[\\{<])|\{|<(?! [^\n])")
_STARTS_A_MODULE = re.compile(r"^(?:i(?=mport )|e(?=xport ))", re.MULTILINE)
_LINE_END = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*")
_SPACE = regex.compile(r"\s*")
_SPACE_BACKWARDS = regex.compile(r"(?r)\s*")
_MARKS = regex.compile(r"[\s\p{P}\p{S}]*")
_MARKS_BACKWARDS = regex.compile(r"(?r)[\s\p{P}\p{S}]*")
_SIGNS = {"em": "\1", "strong": "\2", "del": "\3"}


def inline_markdown(pieces: Iterable[str], environment: Environment, *, starts_lines: bool) -> str:
    """Join text and markup into Markdown, trying ever more escapes until it parses as it should."""
    spaced = _with_text_between(pieces)
    flanked = _flanked(spaced)
    for attempt, escapes in [*((flanked, one) for one in _ESCAPES), (_with_tags(spaced), _ESCAPES[1])]:
        text = _written(attempt, escapes, starts_lines, MDX in environment)
        again = markdown_parser.inline_tokens(text, 1, environment, is_lenient=False)
        if _meaning(token.source for token in again) == _meaning(attempt):
            return text
    return _written(_with_tags(spaced), _ESCAPES[-1], starts_lines, MDX in environment)


def _meaning(pieces: Iterable[str]) -> str:
    """Return the text with a sign at each end of an emphasis, which changes if markup is made or broken."""
    text = "".join(
        "".join(piece.split()) if isinstance(piece, Literal) else _SIGNS[piece.name]
        for piece in pieces
        if isinstance(piece, Literal | Delimiter)
    )
    return re.sub("[\1-\3]+", lambda signs: "".join(sorted(signs[0])), text)


def _written(pieces: Sequence[str], escapes: regex.Pattern[str], starts_lines: bool, is_mdx: bool) -> str:
    written: list[str] = []
    is_line_empty = True
    filled = (at for at, piece in enumerate(pieces) if piece.strip() and not isinstance(piece, HardBreak))
    last = max(filled, default=0)
    for index, piece in enumerate(pieces):
        if isinstance(piece, HardBreak):
            piece = "<br/>" if index > last else "\\\n" if is_line_empty else piece
        elif isinstance(piece, Literal):
            # GitHub ends a bare address only at a space.
            piece = escapes.sub(r"\\\g<0>", _ADDRESS_BEFORE_WIDE.sub(r"\g<0> ", piece))
            if is_mdx:
                piece = _STARTS_JSX.sub(lambda found: found[1] or f"\\{found[0]}", piece)
            piece = _LINE_END.sub("\n", piece.lstrip(" \t\n") if is_line_empty else piece)
        elif piece.startswith("`") and written and written[-1].endswith("`"):
            # Two spans of code that touch would be read as one.
            written.append(" ")
        if piece:
            is_line_empty = piece.endswith("\n")
            written.append(piece)
    text = "".join(written).strip(" \t\n")
    if starts_lines:
        text = _DEFINITION.sub(r"\1\\:", _STARTS_A_BLOCK.sub(r"\g<0>\\", text))
        text = _HTML_BLOCK.sub("&#8203;", text)
        if is_mdx:
            text = _STARTS_A_MODULE.sub(lambda found: f"&#{ord(found[0])};", text)
    return text


def _with_text_between(pieces: Iterable[str]) -> list[str]:
    """Return the pieces so that text and markup take turns, with text at both ends."""
    result: list[str] = []
    for is_text, group in groupby([Literal(), *pieces, Literal()], lambda one: isinstance(one, Literal)):
        if is_text:
            result.append(Literal("".join(group)))
        else:
            result += [one for piece in group if piece for one in (piece, Literal())][:-1] or [""]
    return result


def _with_tags(pieces: Iterable[str]) -> list[str]:
    """Replace the delimiters of emphasis with HTML's tags."""
    return [f"<{'/' * (not one.opens)}{one.name}>" if isinstance(one, Delimiter) else one for one in pieces]


def _flanked(spaced: Sequence[str]) -> list[str]:
    """Move the delimiters to where CommonMark's flanking rules let them open and close."""
    pieces = list(spaced)
    pairs, opened = [], []
    for index, piece in enumerate(pieces):
        if isinstance(piece, Delimiter) and piece.opens:
            opened.append(index)
        elif isinstance(piece, Delimiter):
            pairs.append((opened.pop(), index))
    for start, end in pairs:
        if end == start + 2 and not pieces[start + 1].strip():
            pieces[start : end + 1] = _with_tags(pieces[start : end + 1])
            continue
        for at, outward in ((start, -1), (end, 1)):
            _flank(pieces, at, outward)
        # An underscore makes no emphasis within a word.
        neighbours = _beside(pieces, start, -1), _beside(pieces, end, 1)
        if "_" in pieces[start] and any(map(_is_letter, neighbours)):
            for at in (start, end):
                old = pieces[at]
                assert isinstance(old, Delimiter)
                pieces[at] = Delimiter("*" * len(old), old.name, old.opens)
    return pieces


def _flank(pieces: list[str], at: int, outward: int) -> None:
    """Clear the inside of a delimiter of spaces, and of punctuation too if a letter is just outside."""
    _move_out(pieces, at, outward, _SPACE if outward < 0 else _SPACE_BACKWARDS)
    outside, inside = _beside(pieces, at, outward), _beside(pieces, at, -outward)
    following = pieces[at + 1 : at + 3]
    if outward > 0 and following[0] == "" and getattr(following[-1], "opens", False):
        # Two emphases that touch would be read as one run of marks.
        if following[-1][0] == pieces[at][0] or not _is_letter(inside):
            pieces[at + 1] = Literal(" ")
        return
    marks = _MARKS if outward < 0 else _MARKS_BACKWARDS
    if _is_letter(outside) and not _is_letter(inside) and not _move_out(pieces, at, outward, marks):
        _set_apart(pieces, at, outward, outside)


def _move_out(pieces: list[str], at: int, outward: int, edge: regex.Pattern[str]) -> bool:
    inside, outside = pieces[at - outward], pieces[at + outward]
    match = edge.match(inside)
    assert match
    if not match[0] or (match[0] == inside and inside.strip()):
        return False
    pieces[at - outward] = Literal(inside[: match.start()] + inside[match.end() :])
    pieces[at + outward] = Literal(outside + match[0] if outward < 0 else match[0] + outside)
    return True


def _set_apart(pieces: list[str], at: int, outward: int, letter: str) -> None:
    """Put a space outside a delimiter in Chinese or Japanese. Elsewhere that would split a word."""
    if CJK_CHARACTER.match(letter):
        while not pieces[at + outward] or isinstance(pieces[at + outward], Delimiter):
            at += outward
        text = pieces[at + outward]
        if isinstance(text, Literal):
            pieces[at + outward] = Literal(f"{text} " if outward < 0 else f" {text}")


def _beside(pieces: Sequence[str], at: int, step: int) -> str:
    """Return the next character on one side that is not of the same run of marks."""
    mark = pieces[at][0]
    while 0 <= (at := at + step) < len(pieces):
        if pieces[at] and not (isinstance(pieces[at], Delimiter) and pieces[at][0] == mark):
            return pieces[at][0 if step > 0 else -1]
    return " "


def _is_letter(character: str) -> bool:
    return not _MARKS.fullmatch(character)
