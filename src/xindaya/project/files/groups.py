"""One `[[files]]` table of the settings: its sources, their formats, and their targets in each language."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from xindaya.core.languages import same_language, tag_as_given
from xindaya.formats.documents import registry
from xindaya.formats.documents.structured import FileKind
from xindaya.formats.locales import Platform, is_spelling_of, spelling, spellings
from xindaya.project.files.patterns import LANG, Glob, Template
from xindaya.project.files.settings_file import Table
from xindaya.project.files.tree import PathError, Tree, joined

KEYS = ("source", "target", "exclude", "format", "lang")
TOP_LEVEL_KEYS = ("source", "targets", "model", "glossaries", "memories", "files")
_MISPLACED = dict.fromkeys(TOP_LEVEL_KEYS[2:], "Move it above the first [[files]].") | {
    "targets": "Did you mean target? The list of languages goes above the first [[files]]."
}
_PLATFORMS_BY_PATTERN: dict[str, Platform] = {
    r"(?:^|/)(?:values|raw|xml|drawable|layout)-(?:[^/]*-)?\{lang\}": "android",
    r"\{lang\}\.lproj/": "apple",
    r"(?:^|/)_locales/\{lang\}/": "chrome",
    r"\{lang\}/LC_MESSAGES/": "gettext",
    r"(?:^|/)translations/[^/]+\.\{lang\}\.ya?ml$": "icu",
}
_PLATFORMS_BY_SUFFIX: dict[str, Platform] = {
    ".strings": "apple",
    ".stringsdict": "apple",
    ".xcstrings": "apple",
    ".po": "gettext",
    ".pot": "gettext",
    ".properties": "java",
    ".ts": "java",
    ".arb": "icu",
}


def by_target(table: Table, key: str, example: str, targets: Sequence[str]) -> dict[str, str]:
    """Return a table whose keys are target languages, with each spelt as in `targets`."""
    values = {}
    for language, value in table.mapping(key, example).items():
        if not (same := same_language(language, targets)):
            message = f"{key} names {language!r}, which is not among the targets: {', '.join(targets)}."
            raise table.error(key, message, language)
        values[same] = value
    return values


class Group:
    """The files of one `[[files]]` table."""

    def __init__(self, table: Table, tree: Tree, source: str, targets: Sequence[str]) -> None:
        self.table, self._tree = table, tree
        self._source, self._targets = source, targets
        self.written = table.text("source", '"docs/**/*.md"')
        with table.blaming("source", self.written):
            glob = Glob(self.written)
            self.glob = Glob(joined(glob.text, "**")) if glob.is_exact and tree.is_folder(glob.text) else glob
        self.template = self._template() if "target" in table.values else None
        self._excluded = []
        for written in table.texts("exclude", '["docs/drafts"]'):
            with table.blaming("exclude", written):
                self._excluded.append(Glob(written))
        self._format = None
        if "format" in table.values:
            with table.blaming("format", given := table.text("format", '"json"')):
                self._format = registry.format_of("", given)
        self.overruled = by_target(table, "lang", '{ zh-CN = "zh_Hans" }', targets)
        for name in self.overruled.values():
            if not re.fullmatch(r"\w[\w+@. -]*(?<![. ])", name):
                message = f"lang {name!r} cannot be part of a name. Use letters, digits, - and _."
                raise table.error("lang", message, name)

    @staticmethod
    def check_keys(table: Table) -> None:
        """Refuse a `[[files]]` table with a key that it cannot have."""
        table.check_keys(KEYS, _MISPLACED)

    def _template(self) -> Template:
        written = self.table.text("target", '"docs/{lang}/{path}"')
        with self.table.blaming("target", written):
            template = Template(written, self.glob)
            if len(self._targets) > 1 and not template.has_language and template.text != self.glob.text:
                raise PathError(f"every language would write the same file. Put {LANG} in it.")
        return template

    def matches(self) -> list[str]:
        """Return the files that the source's pattern matches."""
        with self.table.blaming("source", self.written):
            return self.glob.files(self._tree)

    def excludes(self, path: str) -> bool:
        """Tell whether `exclude` names a file."""
        return any(glob.covers(path) for glob in self._excluded)

    def format_of(self, source: str) -> str | None:
        """Return the format of a source, or None if it is only to be copied."""
        if self._format:
            return self._format
        path = self._tree.root / source
        found = registry.format_in_project(
            path, is_named=self.glob.is_exact, is_suffix_named=self.glob.names_suffix
        )
        if isinstance(found, FileKind) and found.has_prose and self.glob.is_exact:
            advice = f'Add format = "{found.format}"' if found.format else registry.how_to_convert(path)
            raise PathError(f"it looks like {found.name}, which no format reads by that name. {advice}.")
        return found if isinstance(found, str) else None

    def check_format(self, source: str, target: str, format: str | None) -> None:
        """Refuse a target whose suffix promises another format than its source has."""
        old, new = (posixpath.splitext(path)[1].lower() for path in (source, target))
        promised = registry.FORMATS_BY_SUFFIX.get(new, registry.TEXT)
        # Where `format` is needed, a suffix that no format claims says nothing.
        if old != new and promised != format and not (self._format and promised == registry.TEXT):
            raise PathError(
                f"{source} would become {target}, but a translation keeps its format. "
                "End the target with {suffix} or {path}."
            )

    def targets(self, sources: Sequence[str], language: str) -> Iterator[tuple[str, str]]:
        """Yield the target of each source, with the spelling of the language that it has.

        That is the one in `lang`, or else the one under which the target or its folder exists, or else the
        one that most of the other targets have, or else the platform's own.
        """
        names = [self.template.around_language(one) if self.template else [one] for one in sources]
        if language in self.overruled:
            yield from ((self.overruled[language].join(one), self.overruled[language]) for one in names)
            return
        tag = tag_as_given(language)
        usual = [spelling(tag, self._platform(pieces[-1])) for pieces in names]
        others = self._other_spellings(language)
        found = [self._existing(pieces, [own, *others]) for pieces, own in zip(names, usual, strict=True)]
        common = Counter(filter(None, found)).most_common(1)
        for pieces, existing, own in zip(names, found, usual, strict=True):
            chosen = existing or (common[0][0] if common else own)
            yield chosen.join(pieces), chosen

    def _platform(self, ending: str) -> Platform:
        text = self.template.text if self.template else ""
        named = (platform for pattern, platform in _PLATFORMS_BY_PATTERN.items() if re.search(pattern, text))
        by_suffix = _PLATFORMS_BY_SUFFIX.get(f".{ending.rpartition('.')[2].lower()}")
        # Beside en_US.json belongs zh_CN.json.
        has_underscore = re.search(
            rf"(?<![A-Za-z]){tag_as_given(self._source)[:2]}_[A-Z]{{2}}\b", self.glob.text
        )
        return next(named, by_suffix or ("icu" if has_underscore else "bcp47"))

    def _other_spellings(self, language: str) -> list[str]:
        """Return the spellings of a language that no other language of the project has a right to."""
        rivals = [tag_as_given(one) for one in (self._source, *self._targets) if one != language]
        taken = {name.lower() for name in self.overruled.values()}
        return [
            name
            for name in spellings(tag_as_given(language))
            if name.lower() not in taken and not any(is_spelling_of(name, rival) for rival in rivals)
        ]

    def _existing(self, pieces: Sequence[str], candidates: Sequence[str]) -> str | None:
        """Return the first spelling under which a target exists, or else under which its folder does."""
        if len(pieces) == 1:
            return None
        folder, _, before = pieces[0].rpartition("/")
        in_use: Mapping[str, str] = {
            name[len(before) : len(before) + len(candidate)]: joined(folder, name)
            for candidate in candidates
            for name in self._tree.names_like(
                folder, before + candidate.join(["", *pieces[1:]]).split("/")[0]
            )
        }
        with_target = (one for one in in_use if self._tree.is_file(one.join(pieces)))
        # Git keeps no empty folder, so another clone would not see one.
        with_files = (one for one, path in in_use.items() if any(self._tree.files(path)))
        return next(with_target, None) or next(with_files, None)
