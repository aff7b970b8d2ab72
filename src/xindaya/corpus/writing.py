"""Write pairs in any format that can be read, with their text unchanged or not at all."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple, TypeVar, get_args

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags, parse_language, tags_as_given
from xindaya.core.progress import log, track
from xindaya.corpus.columns import Header
from xindaya.corpus.corpus import Corpus
from xindaya.corpus.direction import Located, ReadOptions, is_reversed
from xindaya.corpus.formats import FOREIGN_SUFFIXES, FORMATS_BY_SUFFIX
from xindaya.corpus.labels import languages_of_suffix
from xindaya.corpus.parallel import FilePath
from xindaya.corpus.settings import Format
from xindaya.corpus.tables import find_header
from xindaya.formats.fast_align import join_bars
from xindaya.formats.outputs import Outputs, check_apart, is_stream
from xindaya.formats.plain import (
    File,
    UnwritableError,
    check_line,
    is_compressed,
    name_of,
    suffix_of,
    write_lines,
)
from xindaya.formats.rows import HEAD_ROWS, Cell
from xindaya.formats.tables import write_report, write_rows

Destination = File | tuple[FilePath, FilePath]
"""A file, a prefix, a binary stream, or the source file and the target file."""

_Item = TypeVar("_Item")
_Pairs = Iterator[tuple[str, str]]
_Columns = Mapping[str, Iterator[Cell]]
_LINE_BREAKS = re.compile(r"[\t\n\r]+")


class Output(NamedTuple):
    """The files that a corpus is written to, with their format and languages."""

    format: str
    files: tuple[File, ...]
    source: str | None
    target: str | None


def plan_output(
    destination: Destination, format: str | None, source: str | None, target: str | None
) -> Output:
    """Work out the files of a destination, and refuse one that cannot be written in its format."""
    if format not in (None, *get_args(Format)):
        raise UsageError(f"Unknown format {format!r}. Choose among {', '.join(get_args(Format))}.")
    if isinstance(destination, tuple):
        if format not in (None, "prefix") or len(destination) != 2:
            raise UsageError("Two output files are plain text, line for line, and take no format.")
        return Output("prefix", destination, source, target)
    format = format or format_of(destination)
    if format in ("tmx", "xliff", "prefix") and not (source and target and source != target):
        as_prefix = f"{name_of(destination)} has no known suffix, so it is a prefix, which"
        what = as_prefix if format == "prefix" else format.upper()
        raise UsageError(f"{what} must name two languages. Give them with `source=` and `target=`.")
    if format != "prefix":
        return Output(format, (destination,), source, target)
    if not isinstance(destination, str | os.PathLike) or Path(destination).is_dir():
        raise UsageError(
            f"{name_of(destination)} cannot be a prefix. Name one with `output=`, such as data/train."
        )
    assert source and target
    path = Path(destination)
    stem, compression = (path.with_suffix(""), path.suffix) if is_compressed(path) else (path, "")
    files = tuple(Path(f"{stem}.{language}{compression}") for language in (source, target))
    return Output(format, files, source, target)


def format_of(file: File) -> str:
    """Return the format that an output's name asks for. A stream is TSV, and an unknown suffix a prefix."""
    if not isinstance(file, str | os.PathLike) or is_stream(Path(file)):
        return "tsv"
    suffix = suffix_of(file)
    if suffix in FOREIGN_SUFFIXES or suffix in (".xml", ".html", ".xlsm"):
        raise UsageError(
            f"{name_of(file)}: {suffix} files are not written. "
            "Use .tsv, .csv, .xlsx, .jsonl, .tmx, .xlf, .po or .txt, or give `format=`."
        )
    if suffix == ".txt" or languages_of_suffix(suffix):
        return "bars"
    return FORMATS_BY_SUFFIX.get(suffix, "prefix")


def write_corpus(
    pairs: Corpus | Iterable[tuple[str, str]],
    output: Destination,
    *,
    source: str | None = None,
    target: str | None = None,
    format: Format | None = None,
    join_lines: bool = False,
    overwrite: bool = False,
) -> int:
    """Write the pairs in the format that the output's name asks for, and return their number.

    `source` and `target` name the languages, which a Corpus may know already.
    """
    tags = tags_as_given(source, target)
    source, target = (parse_language(language) if language else None for language in (source, target))
    if isinstance(pairs, Corpus):
        tags = tags[0] or pairs.tags[0], tags[1] or pairs.tags[1]
        source, target = source or pairs.source, target or pairs.target
        located, inputs = tracked(pairs.located(), "Converting"), pairs.files
    else:
        located, inputs = _numbered(pairs), []
    plan = plan_output(output, format, source, target)
    check_apart(plan.files, inputs)
    with Outputs(overwrite=overwrite) as files:
        return CorpusWriter(plan, files, tags, join_lines=join_lines).write(located)


def _numbered(pairs: Iterable[tuple[str, str]]) -> Iterator[Located]:
    for number, pair in enumerate(pairs, 1):
        match pair:
            case (str(source), str(target)):
                yield source, target, "The corpus", number
            case _:
                raise UsageError(f"Pair {number} is not two strings, but {repr(pair)[:60]}.")


def tracked(pairs: Iterator[_Item], task: str) -> Iterator[_Item]:
    """Yield pairs under a progress bar named `task`."""
    with track(task, None, "pairs") as advance:
        for count, pair in enumerate(pairs, 1):
            yield pair
            if not count % 100:
                advance(100)


class CorpusWriter:
    """The writer of one output, which names the place of any pair that the format cannot hold."""

    def __init__(self, output: Output, files: Outputs, tags: Tags, *, join_lines: bool) -> None:
        self._output, self._join_lines = output, join_lines
        self._tags = tags[0] or output.source, tags[1] or output.target
        self._name = name_of(output.files[0])
        self._streams = list(map(files.open, output.files))
        self._latest: Located = ("", "", "", 0)
        self._count = self._unreadable = 0

    def write(self, pairs: Iterable[Located], columns: _Columns | None = None) -> int:
        """Write pairs, and return their number.

        TMX and tables also hold the `columns`, which have a value for each pair with any text.
        """
        try:
            self._write(self._texts(pairs), self._streams[0], columns or {})
        except UnicodeEncodeError as error:
            raise InputError(
                "A text holds half of a surrogate pair, which no file can. Remove it."
            ) from error
        except UnwritableError as error:
            _, _, name, line = self._latest
            place = "" if error.late else f"{name}, line {line}: "
            joining = ", or give `join_lines=True` to put spaces in their place"
            other = "Remove it" if self._output.format == "jsonl" else "Write JSON Lines (.jsonl) instead"
            remedy = other + joining if "line break" in error.what else other
            raise InputError(f"{place}{self._name} cannot hold {error.what}. {remedy}.") from error
        if self._unreadable:
            log.warning(
                "Pairs with an empty side that %s will not give back: %d. JSON Lines would keep them.",
                self._name,
                self._unreadable,
            )
        if isinstance(self._output.files[0], str | os.PathLike):
            log.info("Pairs for %s: %s.", " and ".join(map(name_of, self._output.files)), f"{self._count:,}")
        return self._count

    def _texts(self, pairs: Iterable[Located]) -> _Pairs:
        format = self._output.format
        for self._latest in pairs:
            source, target, _, _ = self._latest
            if self._join_lines:
                source, target = _LINE_BREAKS.sub(" ", source), _LINE_BREAKS.sub(" ", target)
            if format in ("po", "xliff"):
                self._unreadable += not (source.strip() and target.strip())
            elif format not in ("prefix", "bars", "jsonl") and not (source.strip() or target.strip()):
                self._unreadable += 1
                continue
            self._count += 1
            yield source, target

    def _write(self, pairs: _Pairs, stream: IO[bytes], columns: _Columns) -> None:
        format, files, source, target = self._output
        if format == "prefix":
            for pair in pairs:
                for side, text in zip(self._streams, pair, strict=True):
                    side.write(f"{check_line(text)}\n".encode())
        elif format == "bars":
            named = languages_of_suffix(suffix_of(files[0]))
            if named and is_reversed(*named, ReadOptions(source, target), f"{self._name}, by its name,"):
                pairs = (pair[::-1] for pair in pairs)
            write_lines(stream, (join_bars(*pair) for pair in pairs))
        elif format == "po":
            from xindaya.formats.po import write_po

            write_po(stream, pairs, *self._tags)
        elif format in ("tmx", "xliff"):
            from xindaya.formats.tmx import write_tmx
            from xindaya.formats.xliff import write_xliff

            source, target = self._tags
            assert source and target
            if format == "tmx":
                write_tmx(stream, pairs, source, target, columns)
            else:
                write_xliff(stream, pairs, source, target)
        elif format == "tsv" and not columns:
            write_rows(stream, format, _without_false_header(pairs, ReadOptions(source, target)), None)
        else:
            header = (_keys if format == "jsonl" and not columns else headings)(source, target)
            rows = ((*pair, *map(next, columns.values())) for pair in pairs)
            write_report(stream, format, rows, [*header, *columns])


def _keys(source: str | None, target: str | None) -> list[str]:
    """Return the keys for JSON Lines: bare codes, which other programs expect and nobody takes for text."""
    if source and target and Header([source, target], [], ReadOptions()).names_columns:
        return [source, target]
    return headings(source, target)


def headings(source: str | None, target: str | None) -> list[str]:
    """Return the headings of two columns: the bare languages, where nobody could take them for words."""
    if source and target and source != target:
        found = find_header([(1, [source, target])], ReadOptions())
        if found and found[1].is_certain:
            return [source, target]
    return [f"{side} ({tag})" if tag else side for side, tag in (("source", source), ("target", target))]


def _without_false_header(pairs: _Pairs, options: ReadOptions) -> _Pairs:
    head: list[tuple[str, str]] = []
    for pair in islice(pairs, HEAD_ROWS):
        head.append(pair)
        yield pair
    if found := find_header([(0, list(pair)) for pair in head], options):
        raise UnwritableError(
            f"{head[found[0]]} as its first pair, which would be read as a header", late=True
        )
    yield from pairs
