"""Choose the sources among the files that a user names, and give each a target."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.progress import log
from xindaya.formats.documents import registry
from xindaya.formats.locales import is_spelling_of, language_marks
from xindaya.project.files.patterns import LANG
from xindaya.project.files.tree import Tree, is_hidden, joined
from xindaya.project.layouts.targets import Targets, is_hugo_content

# Other people's code, what a build writes, and the inputs of tests. Naming such a folder still reads it.
_SKIPPED_FOLDERS = frozenset(
    "node_modules bower_components vendor vendors third_party third-party thirdparty 3rdparty pods carthage "
    "venv site-packages __pycache__ build _build dist target out bin obj deriveddata _site coverage htmlcov "
    "generated test tests __tests__ androidtest testdata fixtures versioned_docs".split()
)
# The folder into which a site's generator writes, by the start of the name of its settings.
_SITE_OUTPUTS = {
    "public": ("hugo.", "config.toml", "gatsby-config."),
    "site": ("mkdocs.",),
    "book": ("book.toml",),
}
_SOFTWARE = re.compile(
    r"(?i)package\.json|pyproject\.toml|setup\.py|cargo\.toml|go\.mod|pom\.xml|gemfile|composer\.json|makefile"
    r"|pubspec\.yaml|cmakelists\.txt|meson\.build|mkdocs\.ya?ml|(?:hugo|config)\.(?:toml|ya?ml)|package\.swift"
    r"|.*\.(?:gradle|kts|sln|csproj|xcodeproj|gemspec)"
)
_BOILERPLATE = re.compile(
    r"(?i)(?:licen[cs]e|copying|notice|change(?:log|s)|authors|security|contribut(?:ing|ors)|code.of.conduct)\b.*"
)
_DOCS_FOLDERS = frozenset("docs doc documentation manual manuals guide guides".split())
_STRINGS_FOLDERS = frozenset(
    "locales locale i18n l10n lang langs languages translations localization".split()
)
_TABLE_OF_STRINGS = ".*(?:strings|messages|translations?|locali[sz]ation|i18n|l10n).*"
_STRINGS_NAMES = {
    "android": r"(?!.*(?:not|no|non|un).?(?:translat|locali[sz])).*(?:string|plural).*",
    "properties": r".*(?:messages?|bundle|strings|labels|i18n)",
    "resx": r".*(?:resources?|strings|messages)|sr",
    "strings": "localizable",
    "stringsdict": "localizable",
    "xcstrings": ".*",
    "csv": _TABLE_OF_STRINGS,
    "tsv": _TABLE_OF_STRINGS,
}
# What no pattern can hold, and the bytes of a name that is not UTF-8.
_UNSPELLABLE = re.compile(r"[*{}\\\x00-\x1f\ud800-\udfff]")
_WEB_OR_PLAIN = ("html", registry.TEXT)
PICTURES = frozenset(".png .jpg .jpeg .gif .svg .webp .avif".split())


class Source(NamedTuple):
    """A file to translate."""

    path: str
    target: str | None
    """It has `{lang}` in it, or is None if the file holds every language."""
    format: str
    is_named: bool
    """Whether the user named the file itself, and not a folder."""


class _File(NamedTuple):
    path: str
    format: str
    followed: str | None
    """The target under which it has translations."""


class Sources:
    """The sources of a folder. The languages are BCP 47 tags. The files in `aside` are never sources."""

    def __init__(self, tree: Tree, source: str, targets: Sequence[str], aside: Collection[str]) -> None:
        self._tree, self._source, self._languages, self._aside = tree, source, targets, aside
        self._targets = Targets(tree, source, targets)
        self.unread: list[str] = []
        """The files that are plainly in the source language, but in no format that is read."""

    def among(self, files: Sequence[str], folders: Sequence[str]) -> list[Source]:
        """Return the sources among some files, and in some folders."""
        found = list(self._named(files))
        for folder in folders:
            found += self._in_folder(folder)
        exact = {one.format for one in found if self._is_in_source(one.path)}
        found = [
            one for one in found if one.is_named or one.format not in exact or not self._is_regional(one.path)
        ]
        # Of messages.pot and en/messages.po, only one can be the source.
        best: dict[str, Source] = {}
        for one in sorted(found, key=self._preference, reverse=True):
            best.setdefault(one.target or one.path, one)
        return sorted({one.path: one for one in reversed(best.values())}.values())

    def _is_in_source(self, path: str) -> bool:
        marks = self._targets.source_marks(path)
        return any(is_spelling_of(path[start:end], self._source) for start, end in marks)

    def _is_regional(self, path: str) -> bool:
        """Tell whether a path names the source language only in another region, as `en-GB` does."""
        return bool(self._targets.source_marks(path)) and not self._is_in_source(path)

    def _preference(self, source: Source) -> tuple[bool, bool, float]:
        # A file that names no language may be in any. But one that names the source may be a mere stub.
        weight = 2 if self._is_in_source(source.path) else 0.5 if self._is_regional(source.path) else 1
        size = (self._tree.root / source.path).stat().st_size
        is_angulars = source.format == "xliff" and bool(self._targets.on_platform(source.path))
        return source.is_named, source.path.endswith(".pot") or is_angulars, weight * size

    def _named(self, paths: Sequence[str]) -> Iterator[Source]:
        files = []
        for path in paths:
            if found := _UNSPELLABLE.search(path):
                raise InputError(
                    f"{path!a} has {found[0]!a} in its name, which the settings cannot. Rename it."
                )
            format = registry.format_in_project(self._tree.root / path, is_named=True, is_suffix_named=True)
            if path in self._aside or (len(paths) > 1 and not isinstance(format, str)):
                log.warning("Left out %s, which is not a file to translate.", path)
            elif isinstance(format, str):
                files.append(_File(path, format, self._targets.followed(path)))
            else:
                kind = format.name if format else "no document"
                raise InputError(
                    f"{path} looks like {kind}, which is not read. {registry.how_to_convert(path)}."
                )
        translations = self._translations(files)
        for file in files:
            if file.path in translations:
                log.info("%s is taken for a translation.", file.path)
            elif file.format not in registry.MULTILINGUAL and self._is_foreign(file.path, ()):
                log.warning("Left out %s, whose path names a target language. Give its original.", file.path)
            else:
                target = file.followed or next(self._targets.possible(file.path))
                yield Source(file.path, None if self._is_multilingual(file) else target, file.format, True)

    def _in_folder(self, top: str) -> Iterator[Source]:
        files = list(self._readable(top))
        translations = self._translations(files)
        marks = {path[start:end] for path in translations for start, end in language_marks(path)[-1:]}
        files = [
            one for one in files if one.path not in translations and not self._is_foreign(one.path, marks)
        ]
        catalogues = [one for one in files if registry.is_catalogue(one.format)]
        strings = [one for one in catalogues if self._holds_strings(one)]
        is_software = bool(strings) or any(map(_SOFTWARE.fullmatch, self._tree.entries(top)))
        documents = [one for one in files if not registry.is_catalogue(one.format)]
        found = list(self._documents(documents, top, is_software=is_software))
        if not strings and not found and not is_software:
            # The folder was named for these, though they have no usual layout.
            strings = [
                one
                for one in catalogues
                if one.format not in registry.ONLY_WHEN_NAMED and not language_marks(one.path)
            ]
        elif not strings and not found and not self.unread:
            readme = [
                one
                for one in documents
                if _is_in(one, top) and PurePosixPath(one.path).stem.lower() == "readme"
            ]
            found = [Source(one.path, self._usual(one.path, None), one.format, False) for one in readme]
        for one in strings:
            target = one.followed or next(self._targets.possible(one.path))
            found.append(Source(one.path, None if self._is_multilingual(one) else target, one.format, False))
        yield from found

    def _readable(self, top: str) -> Iterator[_File]:
        for path in self._walk(top):
            is_aside = any(path == one or path.startswith(f"{one}/") for one in self._aside)
            if is_aside or _UNSPELLABLE.search(path):
                continue
            file = self._tree.root / path
            format = registry.format_in_project(file, is_named=False, is_suffix_named=True)
            if isinstance(format, str) and (format != "qt" or file.stat().st_size):
                yield _File(path, format, self._targets.followed(path))
            elif file.suffix.lower() not in (*PICTURES, ".mo", ".qm") and self._is_in_source(path):
                self.unread += [path] if self._targets.followed(path) else []

    def _walk(self, folder: str) -> Iterator[str]:
        entries = self._tree.entries(folder)
        for name, entry in entries.items():
            if is_hidden(name) or entry.is_symlink():
                continue
            is_output = name in _SITE_OUTPUTS and any(one.startswith(_SITE_OUTPUTS[name]) for one in entries)
            # Among pages, `build` and `tests` are chapters.
            is_skipped = is_output or (
                name.lower() in _SKIPPED_FOLDERS and not self._docs_folder(joined(folder, name))
            )
            if entry.is_file():
                yield joined(folder, name)
            elif not is_skipped and name not in ("node_modules", "_build"):
                yield from self._walk(joined(folder, name))

    def _translations(self, files: Iterable[_File]) -> set[str]:
        """Return the files that translate any of these."""
        return {
            path
            for file in files
            if file.followed
            for target in self._targets.possible(file.path)
            for path in self._targets.existing(target).values()
            if not self._targets.source_marks(path)
        }

    def _is_foreign(self, path: str, marks: Collection[str]) -> bool:
        """Tell whether a path names a language that other files are translated into."""
        names = (path[start:end] for start, end in language_marks(path))
        is_marked = any(name in marks or self._targets.is_target_language(name) for name in names)
        return is_marked and not self._targets.source_marks(path)

    def _holds_strings(self, file: _File) -> bool:
        """Tell whether a file in a catalogue's format is one, rather than settings or data."""
        path = PurePosixPath(file.path)
        is_usual_name = bool(re.fullmatch(_STRINGS_NAMES.get(file.format, ""), path.stem.lower()))
        if file.format == "android":
            has_text = re.search(rb"<(?:string|plurals)", (self._tree.root / path).read_bytes())
            is_default = path.parent.name == "values" or self._targets.source_marks(file.path)
            return bool(has_text and is_default and (is_usual_name or file.followed))
        if file.followed or self._targets.source_marks(file.path) or path.suffix == ".pot":
            return True
        if file.format == "xliff" and self._targets.on_platform(file.path):
            return True
        is_in_usual_folder = path.parent.name.lower() in _STRINGS_FOLDERS
        if file.format in ("csv", "tsv"):
            # Such a table is filled in where it stands, so a glossary or a corpus must not pass for one.
            return (is_in_usual_folder or is_usual_name) and self._is_multilingual(file)
        if path.parent.name == "Base.lproj" or (is_usual_name and not language_marks(file.path)):
            return True
        # Any other is the source only if no file beside it says so of itself.
        is_alone = not any(map(self._targets.source_marks, self._tree.entries(joined(*path.parts[:-1]))))
        is_usual_place = is_in_usual_folder and (
            file.format not in ("json", "yaml") or path.stem in ("messages", "strings")
        )
        return (is_usual_place or file.format == "qt") and is_alone and not language_marks(file.path)

    def _is_multilingual(self, file: _File) -> bool:
        with suppress(InputError):
            path = self._tree.root / file.path
            return registry.is_multilingual(path, file.format, self._source, self._languages[0])
        return False

    def _documents(self, files: Sequence[_File], top: str, *, is_software: bool) -> Iterator[Source]:
        """Yield the documents that have a language or translations, and those of each folder of documents."""
        roots: dict[str | None, list[_File]] = {}
        for file in files:
            if self._targets.source_marks(file.path):
                yield Source(file.path, next(self._targets.possible(file.path)), file.format, False)
            root = self._docs_folder(file.path)
            roots.setdefault(top if root is None and not is_software else root, []).append(file)
        for root, members in roots.items():
            unmarked = [one for one in members if not self._targets.source_marks(one.path)]
            # Beside docs/en, the other files of docs belong to no language.
            has_own_folder = any(self._targets.source_marks(one.path.rpartition("/")[0]) for one in members)
            layout = _commonest_layout(unmarked)
            for file in unmarked:
                if root is None:
                    is_wanted = _is_in(file, top) and registry.is_binary(file.format)
                elif is_software:
                    # Among a program's docs, HTML is mostly what a build wrote, or a template.
                    is_wanted = not has_own_folder and file.format not in _WEB_OR_PLAIN
                else:
                    is_wanted = not has_own_folder and not (root == "" and _BOILERPLATE.fullmatch(file.path))
                if file.followed or is_wanted:
                    target = file.followed or (layout and _in_layout(file.path, *layout))
                    yield Source(file.path, target or self._usual(file.path, root), file.format, False)

    def _docs_folder(self, path: str) -> str | None:
        """Return the outermost folder of documents that holds a path."""
        names = path.split("/")[:-1]
        for depth, name in enumerate(names, 1):
            folder = joined(*names[:depth])
            is_site = is_hugo_content(self._tree, folder) or (
                name == "blog" and self._targets.on_platform(path)
            )
            if name.lower() in _DOCS_FOLDERS or is_site:
                return folder
        return None

    def _usual(self, path: str, root: str | None) -> str:
        """Return the target of a document whose folder has no translations to follow."""
        if not root or is_hugo_content(self._tree, path) or self._targets.on_platform(path):
            return next(self._targets.possible(path))
        return joined(root, LANG, path.removeprefix(f"{root}/"))


def _is_in(file: _File, folder: str) -> bool:
    return file.path.rpartition("/")[0] == folder


def _commonest_layout(files: Iterable[_File]) -> tuple[str, str] | None:
    """Return how most of some files get their targets.

    That is the start of a path with what replaces it, or else `*` with what is added to a name.
    """
    layouts = Counter[tuple[str, str]]()
    for path, _, target in files:
        if target and LANG in (name := PurePosixPath(target).stem):
            layouts["*", name.removeprefix(PurePosixPath(path).stem)] += path.count("/") == target.count("/")
        elif target:
            below = target.partition(LANG)[2].partition("/")[2]
            if path.endswith(below):
                layouts[path.removesuffix(below), target.removesuffix(below)] += 1
    return next((layout for layout, count in layouts.most_common(1) if count), None)


def _in_layout(path: str, old: str, new: str) -> str | None:
    if old == "*":
        return PurePosixPath(path).with_stem(PurePosixPath(path).stem + new).as_posix()
    return new + path.removeprefix(old) if path.startswith(old) else None
