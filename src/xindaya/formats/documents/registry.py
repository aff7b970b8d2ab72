"""The registry of formats: tell a file's format from its name and its start, and open it with its filter."""

import importlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import parse_language, tag_as_given
from xindaya.formats.documents.structured import TYPESCRIPT, XML, FileKind, kind_by_content, kind_by_name
from xindaya.formats.encoding import has_bom
from xindaya.formats.plain import File, decode_head, is_compressed, name_of, peek, read_chunks, suffix_of

if TYPE_CHECKING:
    from xindaya.formats.documents.base import Document, DocumentInput
    from xindaya.formats.documents.catalogues.entries import Entries

MAX_BYTES = 1_000_000_000
MAX_TEXT_BYTES = 100_000_000
_HEAD_BYTES = 1 << 16
_MOST_BLANK_BYTES = 4096

# Each format's filter, which is imported only when it is needed, and the suffixes that it reads.
_FORMATS = {
    "html": ("web.html.Html", ".html .htm .xhtml"),
    "markdown": ("web.markdown.Markdown", ".md .markdown"),
    "mdx": ("web.mdx.Mdx", ".mdx"),
    "latex": ("latex.latex.Latex", ".tex .ltx .latex"),
    "epub": ("web.epub.Epub", ".epub"),
    "docx": ("office.docx.Docx", ".docx .docm .dotx"),
    "pptx": ("office.pptx.Pptx", ".pptx .pptm .ppsx .potx"),
    "xlsx": ("office.xlsx.Xlsx", ".xlsx .xlsm .xltx"),
    "srt": ("subtitles.srt.Srt", ".srt"),
    "vtt": ("subtitles.vtt.Vtt", ".vtt"),
    "ass": ("subtitles.ass.Ass", ".ass .ssa"),
    "csv": ("tables.delimited.open_csv", ".csv"),
    "tsv": ("tables.delimited.open_tsv", ".tsv .tab"),
    "po": ("catalogues.po.filter.Po", ".po .pot"),
    "xliff": ("catalogues.xliff.filter.Xliff", ".xlf .xliff .sdlxliff .mqxliff"),
    "json": ("catalogues.json.filter.Json", ".json .arb"),
    "android": ("catalogues.android.filter.Android", ".xml"),
    "strings": ("catalogues.apple.strings.Strings", ".strings"),
    "stringsdict": ("catalogues.apple.stringsdict.Stringsdict", ".stringsdict"),
    "xcstrings": ("catalogues.apple.xcstrings.Xcstrings", ".xcstrings"),
    "properties": ("catalogues.properties.Properties", ".properties"),
    "yaml": ("catalogues.yaml.filter.Yaml", ".yml .yaml"),
    "resx": ("catalogues.resx.Resx", ".resx .resw"),
    "qt": ("catalogues.qt.filter.Qt", ".ts"),
}
# What reads each format of catalogue by key. A table's returns None unless its header names languages.
_ENTRIES = {
    "po": "catalogues.po.entries.PoEntries",
    "xliff": "catalogues.xliff.entries.XliffEntries",
    "json": "catalogues.json.entries.JsonEntries",
    "android": "catalogues.android.entries.AndroidEntries",
    "strings": "catalogues.apple.strings.StringsEntries",
    "stringsdict": "catalogues.apple.stringsdict.StringsdictEntries",
    "xcstrings": "catalogues.apple.xcstrings.XcstringsEntries",
    "properties": "catalogues.properties.PropertiesEntries",
    "yaml": "catalogues.yaml.entries.YamlEntries",
    "resx": "catalogues.resx.ResxEntries",
    "qt": "catalogues.qt.entries.QtEntries",
    "csv": "tables.entries.table_entries",
    "tsv": "tables.entries.table_entries",
}
_ARCHIVES = ("epub", "docx", "pptx", "xlsx")
FORMATS_BY_SUFFIX = {suffix: name for name, (_, suffixes) in _FORMATS.items() for suffix in suffixes.split()}
_CONVERSIONS = {
    suffix: f"Save it as {new}, or run: soffice --headless --convert-to {new[1:]} FILE"
    for new, old in {".docx": ".doc .odt .rtf .wps", ".pptx": ".ppt .odp", ".xlsx": ".xls .ods"}.items()
    for suffix in old.split()
} | {".pdf": "Open it in Word and save it as .docx, or take its text out with: pdftotext FILE"}
_DATA_FILES = frozenset(
    "requirements.txt manifest.json package.json package-lock.json composer.json tsconfig.json".split()
)
# The formats whose suffix other files have too: how each starts, and what the others are.
_SHARED_SUFFIXES = {
    "android": (rb"<resources", XML),
    "qt": (rb"<!DOCTYPE TS>|<TS\s+\w+=|<TS>\s*<", TYPESCRIPT),
}
ONLY_WHEN_NAMED = {"yaml": "YAML", "properties": "Java properties", "csv": "a table", "tsv": "a table"}
"""The formats that mostly hold settings or data, with what a message calls each. A folder's are copied."""
MULTILINGUAL = ("xcstrings", "csv", "tsv")
"""The formats in which one file may hold every language."""

TEXT = "text"
FORMATS = (TEXT, *_FORMATS)


def format_of(file: File, given: str | None = None) -> str:
    """Return the format that is `given`, by name or as a suffix, or else the one for the file's suffix.

    A suffix that no filter claims means plain text.
    """
    if given is not None:
        name = given.lower().removeprefix(".")
        if (name := FORMATS_BY_SUFFIX.get(f".{name}", TEXT if name == "txt" else name)) not in FORMATS:
            raise UsageError(f"Unknown format {given!r}. Choose among {', '.join(FORMATS)}.")
        return name
    if (suffix := suffix_of(file)) in _CONVERSIONS:
        raise InputError(f"{name_of(file)}: {suffix} files are not read. {_CONVERSIONS[suffix]}")
    return FORMATS_BY_SUFFIX.get(suffix, TEXT)


def format_to_translate(file: File, given: str | None = None, encoding: str | None = None) -> str:
    """Return the file's format, and refuse one that is empty, or is structured in a way that no format reads.

    The start of a pipe cannot be read twice, so whoever reads it as text calls `require_text`.
    """
    if given is None and (kind := kind_by_name(file)):
        raise _not_text(file, kind)
    format, head = format_of(file, given), _head(file)
    if head is None:
        return format
    text = _as_text(head, format, encoding)
    if _is_blank(head, text) and (isinstance(file, str | os.PathLike) or suffix_of(file)):
        raise InputError(
            f"{name_of(file)} is empty, so there is nothing to translate. Check that it was saved."
        )
    if given is None and text and format == TEXT:
        require_text(file, text.splitlines())
    if given is None and text and (other := _other_kind(file, format)):
        raise _not_text(file, kind_by_content(text.splitlines()) or other)
    return format


def require_text(file: File, first_lines: Sequence[str]) -> None:
    """Refuse a file that starts as a structured one does, unless its name says that it is text."""
    if suffix_of(file) != ".txt" and (kind := kind_by_content(first_lines)):
        raise _not_text(file, kind)


def refuse_unread_keys(file: File) -> None:
    """Refuse to align a catalogue that no format reads. Paired by order, its lines would be mismatched."""
    if (kind := kind_by_name(file)) and kind.has_keys:
        raise InputError(
            f"{name_of(file)} looks like {kind.name}, whose keys cannot be read to pair its texts. "
            "Export it as JSON, PO or XLIFF. To align its lines as prose, give it the suffix .txt."
        )


def format_in_folder(path: Path, encoding: str | None = None) -> str | FileKind | None:
    """Return the format of a file in a folder, if the file is to be translated.

    For a file that is only copied, return its kind if it is structured, and None if it is empty, a picture or
    data. The kind of YAML, properties and tables has their format.
    """
    format = kind_by_name(path) or _format_unasked(path, format_of(path))
    if not isinstance(format, str):
        return format
    head = peek(path)[0]
    return None if _is_blank(head, _as_text(head, format, encoding)) else format


def format_in_project(path: Path, *, is_named: bool, is_suffix_named: bool) -> str | FileKind | None:
    """Return what `format_in_folder` does, for a file that a project lists, perhaps by name or suffix.

    An empty file keeps its format, since its translations must follow it.
    """
    suffix = suffix_of(path)
    if suffix in _CONVERSIONS:
        return FileKind(f"a {suffix} file")
    if is_compressed(path) or suffix == ".svg":
        return None
    if kind := kind_by_name(path):
        return kind
    format = format_of(path)
    if is_named and format == TEXT and suffix != ".txt":
        head = peek(path)[0]
        text = None if b"\0" in head and not has_bom(head) else _as_text(head, TEXT, None)
        return None if text is None else kind_by_content(text.splitlines()) or TEXT
    if is_named or (is_suffix_named and format in ONLY_WHEN_NAMED):
        return _other_kind(path, format) or format
    return _format_unasked(path, format)


def _format_unasked(path: Path, format: str) -> str | FileKind | None:
    """Return the format of a file that nobody named, unless it is more likely to be settings or data."""
    if path.name.lower() in _DATA_FILES or (format == TEXT and suffix_of(path) != ".txt"):
        return None
    if format in ONLY_WHEN_NAMED:
        return FileKind(ONLY_WHEN_NAMED[format], format)
    return _other_kind(path, format) or format


def _other_kind(file: File, format: str) -> FileKind | None:
    """Return what a file is, if it only shares its suffix with a format, as TypeScript does with Qt's."""
    if format not in _SHARED_SUFFIXES:
        return None
    root, other = _SHARED_SUFFIXES[format]
    # Without its NULs, a tag in UTF-16 is a tag in ASCII.
    head = (_head(file) or b"").replace(b"\0", b"")
    return other if head.strip() and not re.search(root, head) else None


def is_multilingual(path: Path, format: str, source: str, target: str) -> bool:
    """Tell whether a file holds every language, as a string catalogue and a table of languages do."""
    if format == "xcstrings" or format not in MULTILINGUAL:
        return format in MULTILINGUAL
    from xindaya.formats.documents.base import DocumentInput

    request = DocumentInput(
        name_of(path),
        read_document(path, format),
        target=parse_language(target),
        tag=tag_as_given(target),
        source=parse_language(source),
    )
    entries = parse_entries(request, format)
    return entries is not None and entries.is_multilingual


def how_to_convert(file: File) -> str:
    """Return the advice for a file that no format reads."""
    return _CONVERSIONS.get(suffix_of(file), "Export its text as XLIFF, PO or XLSX")


def _not_text(file: File, kind: FileKind) -> InputError:
    remedy = f'Give `format="{kind.format}"` to read it as that' if kind.format else how_to_convert(file)
    return InputError(
        f"{name_of(file)} looks like {kind.name}, and translating it line by line would break it. {remedy}. "
        'To translate every line all the same, give `format="text"`.'
    )


def _head(file: File) -> bytes | None:
    """Return the first bytes, or None if reading them would take them from the next reader."""
    if isinstance(file, str | os.PathLike):
        return peek(file)[0] if Path(file).is_file() else None
    if not file.seekable() or file.isatty():
        return None
    start, head = file.tell(), file.read(_HEAD_BYTES)
    file.seek(start)
    return head


def _as_text(head: bytes, format: str, encoding: str | None) -> str | None:
    """Decode the start of a file, or return None if it is not text. Its filter reports any fault."""
    try:
        return None if is_binary(format) else decode_head(head, encoding, "")
    except InputError:
        return None


def _is_blank(head: bytes, text: str | None) -> bool:
    return not head or (text is not None and not text.strip() and len(head) < _MOST_BLANK_BYTES)


def is_catalogue(format: str) -> bool:
    """Tell whether a format's files may be catalogues, whose texts have keys."""
    return format in _ENTRIES


def is_binary(format: str) -> bool:
    """Tell whether a format's files are ZIP archives, and not text."""
    return format in _ARCHIVES


def check_output(format: str, output: File) -> None:
    """Refuse an output whose suffix promises another format, since no program would open that file."""
    suffix = suffix_of(output)
    promised = FORMATS_BY_SUFFIX.get(suffix, suffix if suffix in _CONVERSIONS else format)
    is_wrong = promised != format and (format != TEXT or is_binary(promised) or suffix in _CONVERSIONS)
    if (is_wrong and suffix != ".xml") or (is_binary(format) and suffix == ".txt"):
        own = ".txt" if format == TEXT else _FORMATS[format][1].split()[0]
        raise UsageError(f"A translation keeps its format, so {name_of(output)} should end in {own}.")


def open_document(
    file: File,
    format: str,
    encoding: str | None = None,
    target: str | None = None,
    bilingual: bool = False,
    *,
    source: str | None = None,
    tag: str | None = None,
    anchors: frozenset[str] = frozenset(),
) -> "Document":
    """Read a file whole, and parse it with its format's filter. The options are those of `DocumentInput`."""
    # Plain text has no need of lxml, which this brings.
    from xindaya.formats.documents.base import DocumentInput

    data = read_document(file, format)
    request = DocumentInput(name_of(file), data, encoding, target, bilingual, tag, anchors, source)
    return parse_document(request, format)


def parse_document(request: "DocumentInput", format: str) -> "Document":
    """Parse a file's bytes with its format's filter."""
    document: Document = _imported(_FORMATS[format][0])(request)
    return document


def parse_entries(request: "DocumentInput", format: str) -> "Entries | None":
    """Read a catalogue's entries by key, or return None if the file is no catalogue."""
    if format not in _ENTRIES:
        return None
    # In properties and tables the markers are valid syntax, and one side would silently win.
    data = b"\n" + request.data
    if (at := data.find(b"\n<<<<<<< ")) >= 0 and b"\n>>>>>>> " in data[at:]:
        line = data.count(b"\n", 0, at + 1)
        raise InputError(
            f"{request.name}, line {line}: it has the markers of a merge conflict. Resolve the conflict."
        )
    entries: Entries = _imported(_ENTRIES[format])(request)
    return entries


def _imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), name)


def read_document(file: File, format: str) -> bytes:
    """Return a file's bytes, and refuse more than its format's filter can hold."""
    data, limit = bytearray(), MAX_BYTES if is_binary(format) else MAX_TEXT_BYTES
    for chunk in read_chunks(file):
        data += chunk
        if len(data) > limit:
            raise InputError(f"{name_of(file)} is over {limit // 10**6:,} MB. Split it into smaller files.")
    return bytes(data)
