"""Scan the text of a gettext PO file into entries that know their places, and spell strings as PO does."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xindaya.core.errors import InputError

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_GAP = r"\s*+(?:#.*+\s*+)*+"
_STRINGS = rf"{_STRING}(?:{_GAP}{_STRING})*+"
_KEYS = (
    rf"(?:msgctxt\s*+(?P<context>{_STRINGS}){_GAP})?msgid\s*+(?P<id>{_STRINGS})"
    rf"(?:{_GAP}msgid_plural\s*+(?P<plural>{_STRINGS}))?"
)
_FORM = rf"msgstr\s*+\[\s*+(\d{{1,3}})\s*+\]\s*+({_STRINGS})"
_ENTRY = re.compile(
    rf"({_GAP})({_KEYS}){_GAP}(?P<values>msgstr\s*+(?P<value>{_STRINGS})|{_FORM}(?:{_GAP}{_FORM})*+)"
)
_PLAIN = r'"([^"\\\n]*+)"'
_SIMPLE_ENTRY = re.compile(
    rf'\s*+((?:#[^~\n].*+\n)*+)((?:msgctxt {_PLAIN}\r?\n)?msgid {_PLAIN})\r?\n(msgstr {_PLAIN})(?!{_GAP}")'
)
_NO_FORMS: Mapping[int, str] = {}
_EACH_FORM = re.compile(rf"#.*|{_FORM}")
_EACH_STRING = re.compile(rf"#.*|({_STRING})")
_TO_THE_END = re.compile(rf"{_GAP}\Z")
# As much of a broken entry as is right.
_VALID_START = re.compile(
    rf"{_GAP}(?:msgctxt\s*+{_STRINGS}{_GAP})?(?:msgid\s*+{_STRINGS}{_GAP}(?:msgid_plural\s*+{_STRINGS}{_GAP})?)?"
)
_OBSOLETE_MARK = re.compile(r"(?m)^[ \t]*+#~(?![|,.:])")
_LAST_OBSOLETE_LINE = re.compile(r"(?s:.*)(?<!\S)#~.*\n?")
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|(.))")
_CHARACTERS = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
_ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in _CHARACTERS.items()})
_WIDTH = 76
_PIECE = re.compile(rf"(?:[^\n]{{0,{_WIDTH}}}(?:\n|\Z)|[^\n]{{1,{_WIDTH}}} |[^\n ]+ ?)")


class PoEntry(NamedTuple):
    """One entry. Its positions are those of characters in the text that was scanned."""

    msgctxt: str | None
    msgid: str
    msgid_plural: str
    msgstr: str
    msgstr_plural: Mapping[int, str]
    comments: str
    """Its comment lines of every kind, as they stand."""
    after_previous: int
    """Where the white space before its comments begins."""
    keys_start: int
    keys_end: int
    values_start: int
    end: int

    @property
    def start(self) -> int:
        """Where its comments begin, or its first keyword if it has none."""
        return self.keys_start - len(self.comments)

    @property
    def is_header(self) -> bool:
        return not self.msgid and self.msgctxt is None

    @property
    def is_translated(self) -> bool:
        """Whether any form has a text, fuzzy or not."""
        return bool(self.msgstr) or any(self.msgstr_plural.values())

    def comment_lines(self, *signs: str) -> list[str]:
        """Return the comments that begin with some signs, such as `#.`."""
        return [line for line in map(str.strip, self.comments.split("\n")) if line.startswith(signs)]

    @property
    def flags(self) -> list[str]:
        lines = self.comment_lines("#,") if "#," in self.comments else ()
        return [flag for line in lines for flag in map(str.strip, line[2:].split(",")) if flag]

    @property
    def fuzzy(self) -> bool:
        return "fuzzy" in self.comments and "fuzzy" in self.flags

    @property
    def note(self) -> str:
        """What it tells a translator: its msgctxt and its developer's comment, by line."""
        return "\n".join(
            filter(None, (self.msgctxt, *(line[2:].strip() for line in self.comment_lines("#."))))
        )

    @property
    def position(self) -> int:
        """Where a person would look for it: at its flags, or else its first keyword."""
        return self.start + at if (at := self.comments.find("#,")) >= 0 else self.keys_start


def scan_po(text: str, name: str, first_line: int = 1) -> list[PoEntry]:
    """List the entries of a text, with the header and without obsolete ones, or raise InputError."""
    entries = list(_scan(text, 0, len(text)))
    at = entries[-1].end if entries else 0
    if not _TO_THE_END.match(text, at):
        valid = _VALID_START.match(text, at)
        assert valid
        # An entry that stops short is at fault, and not what follows it.
        is_cut = "msgid" in valid[0] and (
            text.startswith(("msgid", "msgctxt"), valid.end()) or valid.end() == len(text)
        )
        line = first_line + text.count("\n", 0, at + len(valid[0].rstrip()) if is_cut else valid.end())
        raise InputError(
            f"{name}, line {line}: this is not valid PO. Each msgid needs a msgstr, "
            'each string its closing quote, and a quote inside one a backslash (\\").'
        )
    return entries


def obsolete_entries(text: str, entries: list[PoEntry]) -> Iterator[PoEntry]:
    """Yield the `#~` entries that stand between the others, as far as they are valid."""
    if "#~" in text:
        revived = _OBSOLETE_MARK.sub(lambda mark: " " * len(mark[0]), text).replace("#~|", " #|")
        starts, ends = [0, *(one.end for one in entries)], [*(one.start for one in entries), len(text)]
        for start, end in zip(starts, ends, strict=True):
            yield from _scan(revived, start, end)


def _scan(text: str, at: int, end: int) -> Iterator[PoEntry]:
    while True:
        # Most entries have no plural, and each string on one line with no escape.
        while found := _SIMPLE_ENTRY.match(text, at, end):
            comments, _, context, msgid, _, value = found.groups()
            fields = (context, msgid, "", value, _NO_FORMS, comments, at, *found.span(2), *found.span(5))
            # A NamedTuple's own constructor is written in Python, and would take a third of the time.
            yield tuple.__new__(PoEntry, fields)
            at = found.end()
        if not (found := _ENTRY.match(text, at, end)):
            return
        gap, context, msgid, plural, value = found.group(1, "context", "id", "plural", "value")
        if "#~" in gap and (obsolete := _LAST_OBSOLETE_LINE.match(gap)):
            gap = gap[obsolete.end() :]
            at += len(obsolete[0].rstrip())
        forms = {}
        if value is None:
            forms = {
                int(form): _text(strings) for form, strings in _EACH_FORM.findall(found["values"]) if form
            }
        yield PoEntry(
            context and _text(context),
            _text(msgid),
            _text(plural) if plural else "",
            _text(value) if value else "",
            forms,
            gap.lstrip(),
            at,
            *found.span(2),
            *found.span("values"),
        )
        at = found.end()


def _text(strings: str) -> str:
    text = strings[1:-1]
    if '"' in text:
        text = "".join([string[1:-1] for string in _EACH_STRING.findall(strings)])
    return _ESCAPE.sub(_character, text) if "\\" in text else text


def _character(escape: re.Match[str]) -> str:
    """Resolve an escape of C. One for a byte beyond ASCII stays as it is."""
    octal, hexadecimal, letter = escape.groups()
    if letter:
        return _CHARACTERS.get(letter, escape[0])
    code = int(octal, 8) if octal else int(hexadecimal, 16)
    return chr(code) if 0 < code < 128 else escape[0]


def header_fields(header: PoEntry | None) -> dict[str, str]:
    """Return the fields of a file's header by name."""
    lines = (line.partition(":") for line in header.msgstr.split("\n")) if header else ()
    return {name.strip(): value.strip() for name, colon, value in lines if colon}


def quoted(text: str) -> str:
    """Spell a text as one string."""
    return f'"{text.translate(_ESCAPES)}"'


def wrapped(keyword: str, text: str) -> list[str]:
    """Spell a keyword and its text in lines of gettext's width."""
    pieces = [quoted(piece) for piece in _PIECE.findall(text) if piece] or ['""']
    return [f"{keyword} {pieces[0]}"] if len(pieces) == 1 else [f'{keyword} ""', *pieces]
