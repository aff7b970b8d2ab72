"""Where a corpus is to be written, and in which form."""

import os
from pathlib import Path
from typing import NamedTuple, get_args

from xindaya.core.errors import UsageError
from xindaya.corpus.forms import FOREIGN_SUFFIXES, FORMS_BY_SUFFIX
from xindaya.corpus.labels import languages_of_suffix
from xindaya.corpus.parallel import FilePath
from xindaya.corpus.settings import Format
from xindaya.formats.outputs import is_stream
from xindaya.formats.plain import File, is_compressed, name_of, suffix_of

Destination = File | tuple[FilePath, FilePath]
"""A file, a prefix, a binary stream, or the source file and the target file."""


class Output(NamedTuple):
    format: str
    files: tuple[File, ...]
    source: str | None
    target: str | None


def plan_output(
    destination: Destination, format: str | None, source: str | None, target: str | None
) -> Output:
    if format not in (None, *get_args(Format)):
        raise UsageError(f"Unknown format {format!r}. Choose among {', '.join(get_args(Format))}.")
    if isinstance(destination, tuple):
        if format not in (None, "prefix") or len(destination) != 2:
            raise UsageError("Two output files are plain text, line for line, and take no format.")
        return Output("prefix", destination, source, target)
    format = format or format_of(destination)
    if format in ("tmx", "xliff", "prefix") and not (source and target and source != target):
        what = (
            f"{name_of(destination)} has no known suffix, so it is a prefix, which"
            if format == "prefix"
            else format.upper()
        )
        raise UsageError(f"{what} must name two languages. Give them with --from and --to.")
    if format != "prefix":
        return Output(format, (destination,), source, target)
    if not isinstance(destination, str | os.PathLike) or Path(destination).is_dir():
        raise UsageError(f"{name_of(destination)} cannot be a prefix. Name one with -o, such as data/train.")
    assert source and target
    path = Path(destination)
    stem, compression = (path.with_suffix(""), path.suffix) if is_compressed(path) else (path, "")
    files = tuple(Path(f"{stem}.{language}{compression}") for language in (source, target))
    return Output(format, files, source, target)


def format_of(file: File) -> str:
    if not isinstance(file, str | os.PathLike) or is_stream(Path(file)):
        return "tsv"
    suffix = suffix_of(file)
    if suffix in FOREIGN_SUFFIXES or suffix in (".xml", ".html", ".xlsm"):
        raise UsageError(
            f"{name_of(file)}: {suffix} files are not written. "
            "Use .tsv, .csv, .xlsx, .jsonl, .tmx, .xlf, .po or .txt, or give --format."
        )
    if suffix == ".txt" or languages_of_suffix(suffix):
        return "bars"
    return FORMS_BY_SUFFIX.get(suffix, "prefix")
