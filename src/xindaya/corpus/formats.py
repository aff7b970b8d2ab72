"""Detect the format of a corpus file, and open it with the right reader."""

import re
from collections.abc import Callable
from dataclasses import replace

from xindaya.core.errors import InputError
from xindaya.corpus.direction import PairStream, ReadOptions
from xindaya.corpus.interchange import read_po_pairs, read_tmx_pairs, read_xliff_pairs
from xindaya.corpus.parallel import read_bars
from xindaya.corpus.tables import find_header, read_records, read_table, read_workbook
from xindaya.formats.csv import read_csv, unguarded
from xindaya.formats.encoding import declared_in_markup
from xindaya.formats.fast_align import BARS
from xindaya.formats.plain import File, decode_head, name_of, peek, suffix_of
from xindaya.formats.po import declared_charset
from xindaya.formats.tsv import read_tsv

_SUFFIXES = {
    "tsv": ".tsv .tab",
    "csv": ".csv",
    "xlsx": ".xlsx .xlsm",
    "jsonl": ".jsonl .ndjson .json",
    "tmx": ".tmx",
    "xliff": ".xlf .xliff .sdlxliff .mqxliff .mxliff",
    "po": ".po .pot",
}
FORMATS_BY_SUFFIX = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
FOREIGN_SUFFIXES = frozenset(
    ".xls .ods .numbers .parquet .arrow .docx .pdf .zip .tar .tgz .mo .tbx .sdltm".split()
)
_DOCUMENTS = (".docx", ".pptx", ".epub")
_FORMAT_NAMES = "TMX, XLIFF, PO, TSV, CSV, XLSX, JSON Lines or `a ||| b`"
_DECODED_BY_THEIR_READERS = ("xlsx", "tmx", "xliff")
_ZIP = b"PK\x03\x04"

_READERS: dict[str, Callable[[File, ReadOptions], PairStream]] = {
    "tsv": lambda file, options: read_table(read_tsv(file, options.encoding), name_of(file), options),
    "csv": lambda file, options: read_table(
        unguarded(read_csv(file, options.encoding)), name_of(file), options
    ),
    "xlsx": read_workbook,
    "jsonl": read_records,
    "tmx": read_tmx_pairs,
    "xliff": read_xliff_pairs,
    "po": read_po_pairs,
    "bars": read_bars,
}


class NotACorpusError(InputError):
    """The error for a file whose name and first bytes are those of no corpus format."""


def read_file(file: File, options: ReadOptions) -> PairStream:
    """Open a corpus file in the format that its suffix names, or else that its first bytes show."""
    suffix = suffix_of(file)
    if suffix in _DOCUMENTS:
        raise NotACorpusError(
            f"{name_of(file)} is a document, not a corpus. Pair it with its translation first: "
            "xindaya align sentences SOURCE TARGET -o memory.tmx"
        )
    if suffix in FOREIGN_SUFFIXES:
        raise NotACorpusError(
            f"{name_of(file)}: {suffix} files are not read. Save or unpack it as {_FORMAT_NAMES}."
        )
    # Many a .json file holds something else, and a .tsv file with no tab may too.
    format = None if suffix == ".json" else FORMATS_BY_SUFFIX.get(suffix)
    if format not in _DECODED_BY_THEIR_READERS:
        head, file = peek(file)
        format, options = _format_and_encoding(head, name_of(file), format, options)
    if format is None:
        raise NotACorpusError(
            f"{name_of(file)}, line 1: this is not {_FORMAT_NAMES}. For one side of a corpus, give the "
            "prefix that the two files share, or both with `corpus=(SOURCE, TARGET)`. "
            "A CSV file needs a header or the suffix .csv."
        )
    return _READERS[format](file, options)


def _format_and_encoding(
    head: bytes, name: str, format: str | None, options: ReadOptions
) -> tuple[str | None, ReadOptions]:
    """Return the format, which the suffix may have told, and the options with the file's encoding."""
    is_in_doubt = format is None or (format == "tsv" and b"\t" not in head)
    if is_in_doubt and head.startswith(_ZIP):
        return "xlsx", options
    declared = declared_in_markup(head) if head.startswith(b"<?xml") else declared_charset(head)
    try:
        encoding = options.encoding_of(head, name, options.languages, declared)
    except InputError as error:
        if is_in_doubt:
            raise NotACorpusError(str(error)) from error
        raise
    if is_in_doubt:
        text = decode_head(head, encoding, name)
        if re.match(r'\s*\[\s*\{\s*"', text):
            raise NotACorpusError(
                f"{name}, line 1: this is one JSON array, not JSON Lines. "
                "Put each record on a line of its own, as `jq -c '.[]'` does."
            )
        format = _format_of(text) or format
    return format, replace(options, encoding=encoding)


def _format_of(text: str) -> str | None:
    """Guess the format of a file from the start of its text."""
    lines = [line for line in text.split("\n") if line.strip()]
    if re.match(r"\s*<(?:[?!]|[\w:]*(?:tmx|xliff))", text):
        return root[1] if (root := re.search(r"<(?:\w+:)?(tmx|xliff)[\s>]", text)) else None
    if re.match(r'(?:\s*+#.*+)*+\s*+msg(?:id|ctxt)\s+"', text):
        return "po"
    if re.match(r'\s*(?:\{ *"(?:[^"\\]|\\.)*"\s*:|\[ *"(?:[^"\\]|\\.)*" *, *".*\]\s*?(?:\n|$))', text):
        return "jsonl"
    with_bars, with_tabs = (sum(separator in line for line in lines) for separator in (BARS, "\t"))
    if 2 * max(with_bars, with_tabs) >= len(lines):
        return "bars" if with_bars >= with_tabs else "tsv"
    rows = [(0, re.split("[,;\t]", line.replace('"', ""))) for line in lines[:20]]
    if (found := find_header(rows, ReadOptions())) and found[1].is_certain:
        return "tsv" if "\t" in lines[found[0]] else "csv"
    return None
