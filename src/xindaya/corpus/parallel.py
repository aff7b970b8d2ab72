"""Read a corpus that is kept line for line: in two files, or in one with `|||` between the sides."""

import glob
import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from xindaya.core.errors import InputError
from xindaya.core.languages import closest, find_language
from xindaya.corpus.direction import Annotated, PairStream, ReadOptions, choose, oriented
from xindaya.corpus.labels import languages_of_suffix, read_label
from xindaya.formats.fast_align import BARS, split_bars
from xindaya.formats.plain import COMPRESSIONS, File, name_of, peek, read_lines, suffix_of
from xindaya.formats.rows import HEAD_ROWS

FilePath = str | os.PathLike[str]

# Each of these also spells a language, such as Sardinian or Bashkir.
_OTHER_SUFFIXES = frozenset(
    "bak bin bpe csv dev doc ids log new old pot raw sgm src srt tgt tmp trg tsv txt".split()
)
_MAX_WARNINGS = 5


def read_side_by_side(files: Sequence[File], encoding: str | None) -> Iterator[tuple[str, ...]]:
    """Yield a tuple for each line of several files, which may differ only by blank lines at the end."""
    return _side_by_side(files, [read_lines(file, encoding) for file in files])


def _side_by_side(files: Sequence[File], columns: Sequence[Iterator[str]]) -> Iterator[tuple[str, ...]]:
    rows = zip_longest(*columns)
    for matched, lines in enumerate(rows):
        if None in lines:
            _check_blank(chain([lines], rows), files, matched)
            return
        yield lines


def _check_blank(rest: Iterator[tuple[str | None, ...]], files: Sequence[File], matched: int) -> None:
    """Raise InputError unless the lines that are left in the longer files are all blank."""
    counts, has_text = [matched] * len(files), False
    for lines in rest:
        counts = [count + (line is not None) for count, line in zip(counts, lines, strict=True)]
        has_text = has_text or any(line and line.strip() for line in lines)
    if has_text:
        lengths = ", ".join(
            f"{name_of(file)} has {count:,}" for file, count in zip(files, counts, strict=True)
        )
        raise InputError(
            f"The files must match line for line, but their lines differ in number: {lengths}. "
            f"Line {matched + 1:,} has no partner: look for a lost or broken line at or above it. "
            "Only LF or CRLF ends a line."
        )


def read_two_files(source: File, target: File, options: ReadOptions) -> PairStream:
    """Open a source file and a target file, in the user's order. Their suffixes only fill in languages."""
    name = name_of(source)
    first, second = (language_of_file(file, options) for file in (source, target))
    if first and _agrees(options, second, first) and not _agrees(options, first, second):
        options.tell(f"{name} is read as the source, though its suffix says {first}.", warning=True)
    if not _agrees(options, first, second):
        first = second = None
    sources = _lines_of(source, first or options.source, options)
    targets = _lines_of(target, second or options.target, options)
    lines = _side_by_side([source, target], [sources, targets])
    pairs = ((one, other, name, line, None) for line, (one, other) in enumerate(lines, 1))
    return PairStream(first, second, pairs)


def _lines_of(file: File, language: str | None, options: ReadOptions) -> Iterator[str]:
    head, file = peek(file)
    yield from read_lines(file, options.encoding_of(head, name_of(file), [language] if language else []))


def _agrees(options: ReadOptions, source: str | None, target: str | None) -> bool:
    """Tell whether the languages of two files fit those that were asked for, in this order."""
    sides = ((options.source, source), (options.target, target))
    return all(closest(wanted, [found]) for wanted, found in sides if wanted and found)


def language_of_file(file: File, options: ReadOptions) -> str | None:
    """Return the language that a file's suffix names, as `zh` in `train.zh`."""
    suffix = suffix_of(file)[1:]
    if suffix in _OTHER_SUFFIXES:
        return closest(suffix, options.languages)
    return read_label(suffix, options.languages).language


def sides_of_prefix(prefix: Path, options: ReadOptions, among: Sequence[Path] = ()) -> dict[str, Path]:
    """Find the files of a prefix by their languages, or, as for `train.src` and `train.tgt`, their sides."""
    languages: dict[str, Path] = {}
    sides: dict[str, Path] = {}
    for path in sorted(among or prefix.parent.glob(f"{glob.escape(prefix.name)}.*")):
        suffix, _, compression = path.name[len(prefix.name) + 1 :].partition(".")
        if compression and f".{compression.lower()}" not in COMPRESSIONS:
            continue
        language = find_language(suffix)
        if language and (suffix.lower() not in _OTHER_SUFFIXES or language in options.languages):
            languages.setdefault(language, path)
        elif side := read_label(suffix).side:
            sides.setdefault(side, path)
    return sides if len(sides) == 2 and len(languages) < 2 else languages


def files_of_prefix(prefix: Path, files: dict[str, Path], options: ReadOptions) -> tuple[Path, Path]:
    """Choose the source file and the target file among those that `sides_of_prefix` found."""
    if not files:
        raise InputError(
            f"{prefix} does not exist. No files such as {prefix}.{options.source or 'zh'} and "
            f"{prefix}.{options.target or 'en'} were found either. Check the name, or give two files of any "
            "name with `corpus=(SOURCE, TARGET)`."
        )
    if "source" in files:
        return files["source"], files["target"]
    source, target = choose(list(files), options, str(prefix), what="file")
    return files[source], files[target]


def read_bars(file: File, options: ReadOptions) -> PairStream:
    """Open a file of `source ||| target` lines. A suffix such as `.zh-en` names their languages."""
    name, lines = name_of(file), read_lines(file, options.encoding)
    head = list(islice(lines, HEAD_ROWS))
    widths = {number: len(split_bars(line)) for number, line in enumerate(head, 1) if line.strip()}
    if min(widths.values(), default=0) > 2:
        raise InputError(
            f"{name}, line {min(widths)}: there are {widths[min(widths)]} fields, "
            f"which cannot be told apart. Keep only source {BARS} target."
        )

    def pairs() -> Iterator[Annotated]:
        odd = 0
        for number, line in enumerate(chain(head, lines), 1):
            fields = split_bars(line)
            if len(fields) != 2 and line.strip() and (odd := odd + 1) <= _MAX_WARNINGS:
                fault = (
                    f"no {BARS}, so its target is empty" if len(fields) < 2 else "cut at its first separator"
                )
                more = " More such lines are not listed." * (odd == _MAX_WARNINGS)
                options.tell(f"{name}, line {number}: {fault}.{more}", warning=True)
            yield fields[0], f" {BARS} ".join(fields[1:]), name, number, None

    if languages := languages_of_suffix(suffix_of(file)):
        return oriented(PairStream(*languages, pairs()), options, f"{name}, by its name,")
    return PairStream(None, None, pairs())
