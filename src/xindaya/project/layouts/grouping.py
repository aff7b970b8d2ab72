"""Describe sources and their targets with patterns, so that files which are added later are found too.

A pattern is used only if the settings' own reader lists exactly the sources from it, with their targets.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from xindaya.formats.documents import registry
from xindaya.formats.locales import is_spelling_of
from xindaya.project.files.groups import Group
from xindaya.project.files.listing import Listing
from xindaya.project.files.patterns import LANG
from xindaya.project.files.settings_file import Table
from xindaya.project.files.tree import Tree, joined
from xindaya.project.layouts.sources import PICTURES, Source
from xindaya.project.layouts.targets import Targets, is_hugo_content

Files = dict[str, Any]
"""The keys and values of one `[[files]]` table."""

_MOST_EXCLUDED = 5
_MOST_LISTED_APART = 3


class _Shape(NamedTuple):
    """What a source and its target have below the folders that they share, with `*` for the name."""

    source: str
    target: str
    is_folder: bool
    """Whether the two differ only in a folder, below which they have the same path."""
    name: str
    """The pattern of the files in such a folder."""


class Grouping:
    """Makes the `[[files]]` tables for some sources. Its other arguments are those of `Sources`."""

    def __init__(
        self, tree: Tree, source: str, targets: Sequence[str], own: Collection[str], sources: Sequence[Source]
    ) -> None:
        self._tree, self._source, self._targets, self._own = tree, source, targets, own
        self._existing = Targets(tree, source, targets).existing
        self._sources = sources
        self._spellings: dict[tuple[str, str], set[str]] = {}
        """The spellings of languages that the translations of each `_kind` have."""
        for one in sources:
            self._spellings.setdefault(_kind(one), set()).update(
                self._existing(one.target) if one.target else ()
            )

    def tables(self) -> Iterator[Files]:
        """Yield tables that list just the sources."""
        shapes: dict[_Shape, dict[str, list[Source]]] = {}
        for one in self._sources:
            if one.target is None:
                yield {"source": one.path}
            else:
                head, shape = _split(one, one.target)
                shapes.setdefault(shape, {}).setdefault(head, []).append(one)
        folders: dict[tuple[str, str], list[Source]] = {}
        for shape, heads in shapes.items():
            yield from self._of_shape(shape, heads)
            for head, members in heads.items() if shape.is_folder else ():
                folders.setdefault((joined(head, shape.source), joined(head, shape.target)), []).extend(
                    members
                )
        for (source, target), members in folders.items():
            yield from self._pictures(source, target, members)

    def _of_shape(self, shape: _Shape, heads: Mapping[str, Sequence[Source]]) -> Iterator[Files]:
        """Yield one table for all the folders that have a shape, or else one for each, or for each file."""
        members = [one for own in heads.values() for one in own]
        is_site = not shape.is_folder and is_hugo_content(self._tree, members[0].path)
        if len(heads) > _MOST_LISTED_APART or (is_site and not members[0].is_named):
            top = joined(*_shared_start([head.split("/") for head in heads]))
            if table := self._fitted(_patterns(joined(top, "**"), shape, members), members):
                yield table
                return
        for head, own in heads.items():
            if _deserves_pattern(shape, own) and (table := self._fitted(_patterns(head, shape, own), own)):
                yield table
            else:
                yield from (self._spelt({"source": one.path, "target": one.target}, [one]) for one in own)

    def _fitted(self, table: Files, members: Sequence[Source]) -> Files | None:
        """Return a table with the few other files that it matches left out, or None if it does not fit."""
        group, listed = self._listed(table)
        assert group.template
        extra = sorted(set(listed).difference(one.path for one in members))
        most = 0 if members[0].is_named else max(min(_MOST_EXCLUDED, len(members)), len(members) // 4)
        if len(extra) > most or len(listed) - len(extra) < len(members):
            return None
        if any(LANG.join(group.template.around_language(one.path)) != one.target for one in members):
            return None
        # Without a slash, a name would be left out at any depth.
        excluded = [path if "/" in path else f"./{path}" for path in extra]
        return self._spelt(table | ({"exclude": excluded} if extra else {}), members)

    def _listed(self, table: Files) -> tuple[Group, list[str]]:
        group = Group(Table("", table, {}), self._tree, self._source, self._targets)
        return group, Listing(self._tree, [group], self._source, self._targets, self._own).sources(group)

    def _spelt(self, table: Files, members: Sequence[Source]) -> Files:
        """Add the spelling of each new language that the platform's own would not suit.

        It follows the translations that exist, as zh_CN does pt_BR. Hugo needs small letters.
        """
        group, first = Group(Table("", table, {}), self._tree, self._source, self._targets), members[0].path
        names = {name for one in members for name in self._existing(one.target or "")}
        separators = {one for name in names for one in re.findall("[-_]", name)}
        elsewhere, lang = self._spellings[_kind(members[0])], {}
        for language in self._targets:
            ((_, usual),) = group.targets([first], language)
            own = re.sub("[-_]", min(separators), usual) if len(separators) == 1 else usual
            # One program must know a language by one name, in each of its modules.
            own = min((name for name in elsewhere if is_spelling_of(name, language)), default=own)
            own = own.lower() if is_hugo_content(self._tree, first) else own
            if own != usual and not any(is_spelling_of(name, language) for name in names):
                lang[language] = own
        return table | ({"lang": lang} if lang else {})

    def _pictures(self, source: str, target: str, pages: Sequence[Source]) -> Iterator[Files]:
        """Yield a table that copies each kind of file that a folder's pages show by relative links."""
        has_links = any(
            one.format in ("markdown", "mdx", "html", "latex") and not one.is_named for one in pages
        )
        # Hugo shares its pictures among languages, and translations that exist have their own way to them.
        if (
            not has_links
            or is_hugo_content(self._tree, pages[0].path)
            or any(self._existing(one.target or "") for one in pages)
        ):
            return
        suffixes = {PurePosixPath(path).suffix.lower() for path in self._tree.files(source)}
        has_html = any(one.format == "html" for one in pages)
        for suffix in sorted(suffixes & (PICTURES | {".css", ".js"} if has_html else PICTURES)):
            yield {"source": joined(source, f"**/*{suffix}"), "target": joined(target, "{path}")}


def _kind(source: Source) -> tuple[str, str]:
    """Return what the sources of one platform share: a format, and the name of their languages' folder."""
    folder = (source.target or "").partition(LANG)[0].rpartition("/")[0]
    return source.format, PurePosixPath(folder).name


def _shared_start(sequences: Sequence[Sequence[str]]) -> list[str]:
    return [
        items[0] for items in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False))
    ]


def _split(source: Source, target: str) -> tuple[str, _Shape]:
    """Return the folders that a source and its target share, and the shape of the rest."""
    one, other = source.path.split("/"), target.split("/")
    head = _shared_start([one[:-1], other[:-1]])
    one, other = one[len(head) :], other[len(head) :]
    if rest := len(_shared_start([one[::-1], other[::-1]])):
        # Android keeps colours and sizes beside its strings, in files of the same suffix.
        name = one[-1] if source.format == "android" else f"*{PurePosixPath(one[-1]).suffix}"
        return joined(*head), _Shape(joined(*one[:-rest]), joined(*other[:-rest]), True, name)
    stem = "".join(_shared_start([PurePosixPath(one[-1]).stem, other[-1]])).rstrip("._-")
    own, theirs = (
        joined(*path[:-1], "*" * bool(stem) + path[-1].removeprefix(stem)) for path in (one, other)
    )
    return joined(*head), _Shape(own, theirs, False, "")


def _deserves_pattern(shape: _Shape, members: Sequence[Source]) -> bool:
    if members[0].is_named:
        return len(members) > _MOST_LISTED_APART
    return "*" in shape.name or len(members) > 1


def _patterns(head: str, shape: _Shape, members: Sequence[Source]) -> Files:
    if not shape.is_folder:
        return {"source": joined(head, shape.source), "target": joined(head, shape.target)}
    # What lies below the source's folder, such as gettext's LC_MESSAGES, is spelt out if all share it.
    depth = next(at for at, name in enumerate(reversed(shape.target.split("/"))) if LANG in name)
    inner = {joined(*(one.target or "").rpartition(LANG)[2].split("/")[1 + depth : -1]) for one in members}
    is_flat = len(inner) == 1 and registry.is_catalogue(members[0].format)
    shared, names = (inner.pop(), shape.name) if is_flat else ("", f"**/{shape.name}")
    target = joined(head, shape.target, shared, names if "**" in head else "{path}")
    return {"source": joined(head, shape.source, shared, names), "target": target}
