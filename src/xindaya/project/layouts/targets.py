"""Where the translations of a file are, or by its platform's custom would be.

A target is a path with `{lang}` in it, such as `res/values-{lang}/strings.xml`.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from xindaya.core.languages import base, script
from xindaya.formats.locales import is_spelling_of, language_marks, tag_of
from xindaya.project.files.patterns import LANG
from xindaya.project.files.tree import Tree, joined

_DOCUSAURUS = {
    "docs": f"i18n/{LANG}/docusaurus-plugin-content-docs/current",
    "blog": f"i18n/{LANG}/docusaurus-plugin-content-blog",
}
_SEPARATORS = "._-"
_UNDERSCORED = (".properties", ".arb", ".ts")
_TRANSLATIONS_FOLDERS = ("i18n", "translations", "locales", "lang", "docs", "doc")
# Alone, one of these is more likely a word than a language: user_id, table_tr, docs/hr.
_ALSO_WORDS = frozenset("am as be hr id is it ml my no or ps th tr".split())
_APPLE = (".strings", ".stringsdict")


class Targets:
    """The targets that the files of a folder could have. The languages are BCP 47 tags."""

    def __init__(self, tree: Tree, source: str, targets: Sequence[str]) -> None:
        self._tree, self._source, self._targets = tree, source, targets
        self._marked: dict[str, dict[str, list[str]]] = {}

    def is_target_language(self, name: str) -> bool:
        """Tell whether a part of a name spells one of the target languages."""
        return any(is_spelling_of(name, tag) for tag in self._targets)

    def source_marks(self, path: str) -> list[tuple[int, int]]:
        """Return the spans of a path that name the source language, in any of its regions."""

        def is_source(name: str) -> bool:
            tag = tag_of(name) or ""
            is_regional = base(tag) == base(self._source) and script(tag) == script(self._source)
            return is_spelling_of(name, self._source) or (is_regional and not self.is_target_language(name))

        return [(start, end) for start, end in language_marks(path) if is_source(path[start:end])]

    def existing(self, target: str) -> dict[str, str]:
        """Return the files that a target stands for, by the spelling of their language."""
        folder, _, start = target.partition(LANG)[0].rpartition("/")
        if folder not in self._marked:
            self._marked[folder] = {}
            for name in self._tree.entries(folder):
                for left, right in language_marks(name):
                    self._marked[folder].setdefault(name[:left], []).append(name[left:right])
        paths = {name: target.replace(LANG, name) for name in self._marked[folder].get(start, ())}
        return {name: path for name, path in paths.items() if self._tree.is_file(path)}

    def followed(self, source: str) -> str | None:
        """Return the target under which a source has most translations, if it has any."""

        def evidence(target: str) -> tuple[int, int]:
            names = [name for name, path in self.existing(target).items() if path != source]
            wanted = sum(map(self.is_target_language, names))
            return wanted, 0 if _ALSO_WORDS.issuperset(names) and not wanted else len(names)

        best = max(self.possible(source), key=evidence)
        return best if any(evidence(best)) else None

    def possible(self, source: str) -> Iterator[str]:
        """Yield the targets that people give such a file. The customary one comes first."""
        path = PurePosixPath(source)
        folders, stem, suffix = path.parts[:-1], path.stem, path.suffix
        if marks := self.source_marks(source):
            for start, end in reversed(marks):
                source = source[:start] + LANG + source[end:]
            yield re.sub(r"\.pot$", ".po", source)
            return
        if suffix == ".pot":
            yield from self._of_template(path)
            return
        yield from filter(None, [self.on_platform(source)])
        for separator in "_.-" if suffix in _UNDERSCORED else _SEPARATORS:
            yield joined(*folders, f"{stem}{separator}{LANG}{suffix}")
        for depth in range(len(folders), -1, -1):
            above, below = folders[:depth], path.parts[depth:]
            yield joined(*above, LANG, *below)
            yield from (joined(*above, name, LANG, *below) for name in _TRANSLATIONS_FOLDERS)
            if below[1:]:
                yield from (joined(*above, f"{below[0]}{one}{LANG}", *below[1:]) for one in _SEPARATORS)
        if stem.lower() in ("base", "default", "template"):
            yield joined(*folders, LANG + suffix)
        if stem.lower() == "readme":
            for name in _TRANSLATIONS_FOLDERS:
                yield from (joined(*folders, name, f"{stem}{one}{LANG}{suffix}") for one in _SEPARATORS)

    def on_platform(self, source: str) -> str | None:
        """Return the target of a file with no language in its path, if its platform allows only one."""
        path = PurePosixPath(source)
        above, folder = path.parts[:-2], path.parent.name
        if folder == "values" and path.suffix == ".xml":
            return joined(*above, f"values-{LANG}", path.name)
        if folder == "Base.lproj":
            return joined(*above, f"{LANG}.lproj", path.name)
        if path.suffix in _APPLE:
            return joined(*path.parts[:-1], f"{LANG}.lproj", path.name)
        # Angular extracts its messages to the top of the app, and keeps their translations elsewhere.
        if path.suffix == ".xlf" and "angular.json" in self._tree.entries(joined(*path.parts[:-1])):
            return joined(*path.parts[:-1], "src", "locale", f"{path.stem}.{LANG}.xlf")
        for depth, name in enumerate(path.parts[:-1]):
            parent = joined(*path.parts[:depth])
            # Many a site is built in `website`, from the docs beside that.
            for site in (parent, joined(parent, "website")) if name in _DOCUSAURUS else ():
                has_settings = any(one.startswith("docusaurus.config.") for one in self._tree.entries(site))
                if has_settings and (site == parent or name not in self._tree.entries(site)):
                    return joined(site, _DOCUSAURUS[name], *path.parts[depth + 1 :])
        return None

    def _of_template(self, path: PurePosixPath) -> Iterator[str]:
        """Yield the places of a gettext template's catalogues."""
        folder = re.sub(r"(?:^|/)(?:templates?|pot)(?:/LC_MESSAGES)?$", "", joined(*path.parts[:-1]))
        is_alone = sum(name.endswith(".pot") for name in self._tree.entries(joined(*path.parts[:-1]))) == 1
        flat = [joined(folder, f"{LANG}.po")] * is_alone
        yield from flat if PurePosixPath(folder).name == "po" else ()
        for below in ("", "locale", "locales", "translations", "po"):
            yield joined(folder, below, LANG, "LC_MESSAGES", f"{path.stem}.po")
            yield joined(folder, below, LANG, f"{path.stem}.po")
        yield from (joined(folder, f"{path.stem}{one}{LANG}.po") for one in _SEPARATORS)
        yield from [*flat, joined(folder, "po", f"{LANG}.po")]


def is_hugo_content(tree: Tree, path: str) -> bool:
    """Tell whether a file or a folder is among the pages of a Hugo site."""
    names = path.split("/")
    return any(
        re.fullmatch(r"hugo\.(?:toml|ya?ml|json)|config\.toml|archetypes", one)
        for depth, name in enumerate(names)
        if name.partition(".")[0] == "content"
        for one in tree.entries(joined(*names[:depth]))
    )
