"""Find the translations in a folder that is no project, each with its source."""

import os
from collections.abc import Iterator
from pathlib import Path

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import find_language
from xindaya.corpus.corpus import read_corpus
from xindaya.formats.documents.registry import TEXT, format_of
from xindaya.formats.locales import language_marks, spellings, tag_of
from xindaya.formats.plain import peek, suffix_of
from xindaya.project.checking.files import CORPUS, TABLES, Translated
from xindaya.project.files.tree import is_hidden

BILINGUAL = ("po", "xliff", "qt", "xcstrings")
_MONOLINGUAL = ("json", "yaml", "android", "strings", "stringsdict", "properties", "resx")
# The source of these has no language in its name: values/, Messages.properties.
_UNMARKED_SOURCES = ("android", "properties", "resx")
_NOT_OURS = frozenset({"node_modules", "site-packages", "__pycache__"})
# Other files have the same suffixes: TypeScript, and any XML.
_ROOTS = {"qt": b"<TS", "android": b"<resources"}


def files_in(folder: Path) -> Iterator[tuple[Path, str]]:
    """Yield each file that a format reads, with that format. Hidden files and installed packages are not."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(one for one in folders if not is_hidden(one) and one not in _NOT_OURS)
        for path in (Path(parent, name) for name in sorted(names) if not is_hidden(name)):
            if path.is_file() and (format := _format_of(path)):
                yield path, format


def _format_of(path: Path) -> str | None:
    try:
        format = CORPUS if suffix_of(path) == ".tmx" else format_of(path)
    except InputError:
        return None
    is_other = format in _ROOTS and _ROOTS[format] not in peek(path)[0].replace(b"\0", b"")
    return None if is_other or (format == TEXT and suffix_of(path) != ".txt") else format


def translations_in(folder: Path, source: str | None) -> Iterator[Translated]:
    """Yield a folder's bilingual files, and each other catalogue whose source stands beside it."""
    for path, format in files_in(folder):
        if format in (*BILINGUAL, CORPUS) or (format in TABLES and has_languages(path)):
            if suffix_of(path) != ".pot":
                yield Translated(path, path, format)
        elif pair := beside_its_source(path, format, source):
            yield pair


def beside_its_source(path: Path, format: str, source: str | None) -> Translated | None:
    """Pair a catalogue with the one that has the source's language, or else English, in place of its own."""
    text = path.as_posix()
    marks = language_marks(text.removesuffix(path.suffix)) if format in _MONOLINGUAL else []
    if not marks:
        return None
    start, end = marks[-1]
    names = [f"{text[:start]}{name}{text[end:]}" for name in (*spellings(source or "en"), "Base")]
    names += [text[: start - 1] + text[end:]] if start and format in _UNMARKED_SOURCES else []
    original = next((one for one in map(Path, names) if one.is_file()), None)
    language = find_language(tag_of(text[start:end]) or "")
    if not original or original.samefile(path):
        return None
    return Translated(original, path, format, target_language=language)


def has_languages(table: Path) -> bool:
    """Tell whether a table's headings name its languages, as those of a review do."""
    try:
        corpus = read_corpus(table)
    except UsageError:
        return True  # It has more than two.
    except InputError:
        return False
    return bool(corpus.source and corpus.target)
