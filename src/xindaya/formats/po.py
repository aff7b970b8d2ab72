"""Read and write gettext PO files. polib parses a batch of entries at a time, so that memory stays flat."""

import gettext
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import IO, NamedTuple

import polib

from xindaya.core.errors import InputError
from xindaya.formats.plain import File, check_line, name_of, read_lines, write_lines

UTF8_HEADER = {
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
}
_LINES_AT_ONCE = 200
# polib drops the last character of a line without looking whether it is the closing quote.
_STRING_LINE = re.compile(r'(?:msg\w+(?:\[\d\])?\s*)?"(?:[^"\\]++|\\.)*+"')
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|(a)|.)")
_HEADER = re.compile(rb'msgid[ \t]*+""\s*+msgstr((?:\s*+"[^\r\n]*+)++)')
_BETWEEN_STRINGS = re.compile(rb'"\s*+"')
_CHARSET = re.compile(rb"charset *= *([\w.:-]+)", re.IGNORECASE)
# A count that takes the general plural in languages that also have a dual or a paucal.
_MANY = 5


class PoFile(NamedTuple):
    """A PO file's header fields, and its entries as a stream."""

    header: Mapping[str, str]
    entries: Iterator[tuple[int, polib.POEntry]]
    """Each entry after its line number. Obsolete ones are left out."""


class _Lines(str):
    """A text that splits only at LF. polib calls `splitlines`, which would also split a string at U+2028."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


def declared_charset(data: bytes) -> str | None:
    """Return the charset that a catalogue's header names. A template has the word CHARSET there."""
    header = _HEADER.search(data)
    charset = header and _CHARSET.search(_BETWEEN_STRINGS.sub(b"", header[1]))
    return charset[1].decode() if charset else None


def read_po(file: File, encoding: str | None = None, languages: Sequence[str] = ()) -> PoFile:
    """Read a PO file's header, and its entries lazily. `languages` narrow the guess at a legacy encoding."""
    lines = read_lines(file, encoding, languages=languages, declaration=declared_charset)
    batches = (_parse(batch, name_of(file)) for batch in _batches(lines, name_of(file)))
    first = next(batches, PoFile({}, iter(())))
    return PoFile(first.header, chain(first.entries, (entry for one in batches for entry in one.entries)))


def _batches(lines: Iterable[str], name: str) -> Iterator[list[tuple[int, str]]]:
    """Yield whole entries as numbered lines, in batches.

    Only flags and developers' comments are kept, since polib refuses some other comments that gettext allows.
    """
    batch: list[tuple[int, str]] = []
    flags: list[tuple[int, str]] = []
    comments: list[str] = []
    is_complete = True
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("#~"):
            flags, comments = [], []
        elif line.startswith("#.") and line[2:]:
            comments.append(f"#. {line[2:].strip()}")
        elif line.startswith("#,"):
            flags.append((number, f"#, {line[2:]}"))
        elif line and not line.startswith("#"):
            if not _STRING_LINE.fullmatch(line):
                raise _malformed(name, number)
            if line.startswith("msg"):
                if is_complete and not line.startswith("msgstr"):
                    if len(batch) > _LINES_AT_ONCE:
                        yield batch
                        batch = []
                    # An entry's place is its first flag or keyword, however many comments it has.
                    batch += ((flags[0][0] if flags else number, comment) for comment in comments)
                is_complete = line.startswith("msgstr")
            batch += [*flags, (number, _ESCAPE.sub(_resolve_ascii, line))]
            flags, comments = [], []
    if not is_complete:
        raise _malformed(name, batch[-1][0])
    if batch:
        yield batch


def _resolve_ascii(escape: re.Match[str]) -> str:
    """Resolve an escape of C that polib would leave as it is."""
    octal, hexadecimal, bell = escape.groups()
    code = int(octal, 8) if octal else int(hexadecimal, 16) if hexadecimal else 7 if bell else 0
    return polib.escape(chr(code)) if 0 < code < 128 else escape[0]


def _parse(batch: list[tuple[int, str]], name: str) -> PoFile:
    numbers, lines = zip(*batch, strict=True)
    try:
        # The closing newline keeps polib from taking the text for the name of a file.
        parsed = polib.pofile(_Lines("\n".join(lines) + "\n"), encoding="utf-8")
    except OSError as error:
        place = re.search(r"\(line (\d+)\)", str(error))
        raise _malformed(name, numbers[int(place[1]) - 1 if place else 0]) from error
    return PoFile(parsed.metadata, ((numbers[max(entry.linenum or 1, 1) - 1], entry) for entry in parsed))


def _malformed(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: this is not valid PO. Each msgid needs a msgstr, "
        'each string its closing quote, and a quote inside one a backslash (\\").'
    )


def po_note(entry: polib.POEntry) -> str:
    """Return what an entry tells a translator: its msgctxt and its developer's comment, by line."""
    return "\n".join(filter(None, (entry.msgctxt, entry.comment)))


def singular_and_plural_forms(header: Mapping[str, str]) -> tuple[int, int]:
    """Return the index of the msgstr for msgid, and of that for msgid_plural. In Arabic, the first is 1."""
    forms = forms_by_count(header.get("Plural-Forms", ""))
    return (forms[1], forms[_MANY]) if forms else (0, 1)


@lru_cache(maxsize=16)
def forms_by_count(plural_forms: str) -> tuple[int, ...]:
    """Return the msgstr that each count takes, up to where rules repeat, or nothing for an invalid field."""
    if formula := re.search(r"plural\s*=\s*([^;]+)", plural_forms):
        with suppress(ValueError, ArithmeticError):
            return tuple(map(gettext.c2py(formula[1]), range(200)))
    return ()


def form_count(plural_forms: str) -> int:
    """Return the `nplurals` of a Plural-Forms field, or 0 for a template's `nplurals=INTEGER`."""
    count = re.search(r"nplurals\s*=\s*(\d)\b", plural_forms)
    return int(count[1]) if count else 0


def write_po(
    stream: IO[bytes], pairs: Iterable[tuple[str, str]], source: str | None, target: str | None
) -> None:
    """Write pairs as the entries of a PO file."""
    languages = {"Language": target, "X-Source-Language": source}
    header = UTF8_HEADER | {name: tag.replace("-", "_") for name, tag in languages.items() if tag}

    def lines() -> Iterator[str]:
        yield 'msgid ""\nmsgstr ""'
        yield from (f'"{key}: {value}\\n"' for key, value in header.items())
        seen = {_digest("")}
        for number, (source_text, target_text) in enumerate(pairs, 1):
            yield ""
            # Gettext refuses a repeated msgid, unless its context differs.
            if (digest := _digest(source_text)) in seen:
                yield f'msgctxt "{number}"'
            seen.add(digest)
            yield check_line(f'msgid "{polib.escape(source_text)}"')
            yield check_line(f'msgstr "{polib.escape(target_text)}"')

    write_lines(stream, lines())


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
