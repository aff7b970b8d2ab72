"""Read and write gettext PO files. A batch of entries is scanned at a time, so that memory stays flat."""

import gettext
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import IO, NamedTuple

from xindaya.formats.plain import File, check_line, name_of, read_lines, write_lines
from xindaya.formats.po_syntax import PoEntry, header_fields, quoted, scan_po

UTF8_HEADER = {
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
}
_LINES_AT_ONCE = 200
_ENTRIES_BEFORE_HEADER = 50
_HEADER = re.compile(rb'msgid[ \t]*+""\s*+msgstr((?:\s*+"[^\r\n]*+)++)')
_BETWEEN_STRINGS = re.compile(rb'"\s*+"')
_CHARSET = re.compile(rb"charset *= *([\w.:-]+)", re.IGNORECASE)
# A count that takes the general plural in languages that also have a dual or a paucal.
_MANY = 5


class PoFile(NamedTuple):
    """A PO file's header fields, and its entries as a stream."""

    header: Mapping[str, str]
    entries: Iterator[tuple[int, PoEntry]]
    """Each entry after its line number. Obsolete ones are left out."""


def declared_charset(data: bytes) -> str | None:
    """Return the charset that a catalogue's header names. A template has the word CHARSET there."""
    header = _HEADER.search(data)
    charset = header and _CHARSET.search(_BETWEEN_STRINGS.sub(b"", header[1]))
    return charset[1].decode() if charset else None


def read_po(file: File, encoding: str | None = None, languages: Sequence[str] = ()) -> PoFile:
    """Read a PO file's header, and its entries lazily. `languages` narrow the guess at a legacy encoding."""
    lines = read_lines(file, encoding, languages=languages, declaration=declared_charset)
    entries = (entry for first, text in _batches(lines) for entry in _numbered(text, name_of(file), first))
    head = list(islice(entries, _ENTRIES_BEFORE_HEADER))
    header = header_fields(next((entry for _, entry in head if entry.is_header), None))
    return PoFile(header, (one for one in chain(head, entries) if not one[1].is_header))


def _batches(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield texts of whole entries, each after the number of its first line."""
    batch: list[str] = []
    first, end, is_complete = 1, 0, False
    for line in map(str.strip, lines):
        if line.startswith("msg"):
            if is_complete and not line.startswith("msgstr") and end > _LINES_AT_ONCE:
                yield first, "\n".join(batch[:end])
                first, batch = first + end, batch[end:]
            is_complete = line.startswith("msgstr")
        batch.append(line)
        if line and not line.startswith("#"):
            end = len(batch)
    yield first, "\n".join(batch)


def _numbered(text: str, name: str, line: int) -> Iterator[tuple[int, PoEntry]]:
    at = 0
    for entry in scan_po(text, name, line):
        line, at = line + text.count("\n", at, entry.position), entry.position
        yield line, entry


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
            yield check_line(f"msgid {quoted(source_text)}")
            yield check_line(f"msgstr {quoted(target_text)}")

    write_lines(stream, lines())


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
