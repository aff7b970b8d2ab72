"""Read and write plain text as a stream of lines, from files, pipes and compressed files."""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.progress import log
from xindaya.formats.encoding import BOM, choose_encoding, guess_notice, undecodable

File = str | os.PathLike[str] | BinaryIO
"""A path, or an open binary stream."""
Declaration = Callable[[bytes], str | None]
"""A function that finds the encoding which a file names in its first bytes."""

MAX_LINE_LENGTH = 1_000_000
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_BLOCK_BYTES = 1 << 16
_LINES_AT_ONCE = 500
_COMPRESSED = re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd")


class UnwritableError(InputError):
    """The error for a text that a format cannot hold: the last that its writer took, unless it is `late`."""

    def __init__(self, what: str, *, late: bool = False) -> None:
        super().__init__(f"This format cannot hold {what}. Write JSON Lines (.jsonl), which holds any text.")
        self.what, self.late = what, late


class LineBlock(NamedTuple):
    """The lines that one read completed."""

    lines: list[str]
    size: int
    """The number of bytes that were read for the lines."""


def name_of(file: File) -> str:
    """Return what a message calls a file or a stream."""
    return os.fspath(file) if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "the input"))


def is_compressed(file: File) -> bool:
    """Tell whether a path's suffix is that of a compressor."""
    return isinstance(file, str | os.PathLike) and Path(file).suffix.lower() in COMPRESSIONS


def suffix_of(file: File) -> str:
    """Return the suffix that tells the format: `.tsv` for `a.TSV.gz`."""
    path = Path(name_of(file))
    return Path(path.stem if is_compressed(file) else path).suffix.lower()


def status_of(file: File) -> os.stat_result | None:
    """Return the status of a file or a stream, or None if it has none."""
    try:
        return Path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())
    except (OSError, ValueError):
        return None


def read_lines(
    file: File,
    encoding: str | None = None,
    *,
    languages: Sequence[str] = (),
    declaration: Declaration | None = None,
    keep_cr: bool = False,
) -> Iterator[str]:
    """Yield the lines of `read_blocks` one by one."""
    blocks = read_blocks(file, encoding, languages=languages, declaration=declaration, keep_cr=keep_cr)
    return chain.from_iterable(block.lines for block in blocks)


def read_blocks(
    file: File,
    encoding: str | None = None,
    *,
    languages: Sequence[str] = (),
    declaration: Declaration | None = None,
    keep_cr: bool = False,
) -> Iterator[LineBlock]:
    """Yield lines without their ends as soon as they arrive: many from a file, one from a live pipe.

    Only LF and CRLF end a line, so that the two sides of a corpus cannot drift apart. `keep_cr` is for
    formats in which a CRLF may be part of the text.
    """
    line_end = "" if keep_cr else "\r"
    name = name_of(file)
    pending, lines_read, size = "", 0, 0
    for piece, piece_size in decode_chunks(read_chunks(file), name, encoding, declaration, languages):
        text, size = pending + piece, size + piece_size
        if "\0" in text:
            line = lines_read + text.count("\n", 0, text.index("\0")) + 1
            raise InputError(f"{name}, line {line}: text cannot hold a NUL. Remove it, or give `encoding=`.")
        *lines, pending = text.split("\n")
        if len(lines[0] if lines else pending) > MAX_LINE_LENGTH:
            raise InputError(
                f"{name}, line {lines_read + 1}: a line may hold {MAX_LINE_LENGTH:,} characters. "
                "Break it between sentences."
            )
        if not piece_size and pending:
            lines.append(pending)
        if lines:
            # Joined files keep a byte order mark at each seam.
            yield LineBlock([line.removesuffix(line_end).removeprefix(BOM) for line in lines], size)
            lines_read, size = lines_read + len(lines), 0


def decode_chunks(
    chunks: Iterator[bytes],
    name: str,
    encoding: str | None = None,
    declaration: Declaration | None = None,
    languages: Sequence[str] = (),
) -> Iterator[tuple[str, int]]:
    """Yield the text and the size of each chunk of `read_chunks`. The first decides the encoding."""
    first = next(chunks)
    encoding, guessed = choose_encoding(first, name, encoding, declaration and declaration(first), languages)
    if guessed:
        log.info("%s", guess_notice(name, encoding))
    decoder, lines_read = codecs.getincrementaldecoder(encoding)(), 0
    for chunk in chain([first], chunks):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            raise undecodable(error, encoding, name, lines_read) from error
        lines_read += text.count("\n")
        yield text, len(chunk)


def parted_at_cr(lines: Iterable[str]) -> Iterator[str]:
    """Split lines at a lone CR too, which is safe in a file that no other must keep step with."""
    return chain.from_iterable(line.split("\r") for line in lines)


@contextmanager
def as_input_error(message: Callable[[Exception], str]) -> Iterator[None]:
    """Report whatever a library raises over a bad file as an InputError, with the `message` for it.

    The errors of decompressors, zipfile and openpyxl have no common base, and each lets others' through.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(message(error)) from error


def read_chunks(file: File) -> Iterator[bytes]:
    """Yield a file's bytes, decompressed, and then an empty chunk."""
    with as_input_error(partial(_unreadable, file)), ExitStack() as stack:
        stream = stack.enter_context(_open(Path(file))) if isinstance(file, str | os.PathLike) else file
        read = getattr(stream, "read1", stream.read)
        while chunk := read(_BLOCK_BYTES):
            yield chunk
    yield b""


def _unreadable(file: File, error: Exception) -> str:
    cause = getattr(error, "strerror", None) or error
    return f"Cannot read {name_of(file)}: {cause}. Check that it exists and is whole."


def standard_input() -> BinaryIO:
    """Return standard input, decompressed if its first bytes say that it is compressed."""
    stream = sys.stdin.buffer
    if not isinstance(stream, io.BufferedReader) or not _COMPRESSED.match(stream.peek()):
        return stream
    from xopen import xopen

    decompressed = xopen(stream, "rb", threads=0)
    return io.BufferedReader(_Replay(name_of(stream), iter(lambda: decompressed.read(_BLOCK_BYTES), b"")))


def peek(file: File) -> tuple[bytes, File]:
    """Return the first bytes, and what to read in place of `file` to get all of them, even from a pipe."""
    if isinstance(file, str | os.PathLike) and Path(file).is_file():
        return next(read_chunks(file)), file
    chunks, head = read_chunks(file), b""
    while len(head) < _BLOCK_BYTES and (chunk := next(chunks)):
        head += chunk
    return head, io.BufferedReader(_Replay(name_of(file), chain([head], chunks)), _BLOCK_BYTES)


def decode_head(head: bytes, encoding: str | None, name: str) -> str:
    """Decode enough of a file to tell its format by. Whoever reads the whole file reports its bad bytes."""
    return head.decode(choose_encoding(head, name, encoding).encoding, "replace").removeprefix(BOM)


class _Replay(io.RawIOBase):
    """A readable stream of some chunks."""

    def __init__(self, name: str, chunks: Iterator[bytes]) -> None:
        self.name, self._chunks, self._rest = name, chunks, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or next(self._chunks, b"")
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _open(path: Path) -> IO[bytes]:
    if not is_compressed(path):
        return path.open("rb")
    from xopen import xopen

    return xopen(path, "rb", threads=0)


def write_lines(stream: IO[bytes], lines: Iterable[str]) -> None:
    """Write lines in UTF-8, with LF after each."""
    lines = iter(lines)
    while batch := list(islice(lines, _LINES_AT_ONCE)):
        stream.write(("\n".join(batch) + "\n").encode())


def check_line(text: str) -> str:
    """Return a text if `read_lines` would give it back as one line, and otherwise raise."""
    if "\n" in text or text.endswith("\r"):
        raise UnwritableError("a line break")
    if "\0" in text or text.startswith(BOM):
        raise UnwritableError("a NUL or a byte order mark")
    if len(text) > MAX_LINE_LENGTH:
        raise UnwritableError(f"more than {MAX_LINE_LENGTH:,} characters in a line")
    return text
