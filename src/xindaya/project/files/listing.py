"""Pair the sources of a project with their targets, and refuse pairs that would harm any file.

1. Each group lists what its pattern matches, without the translations that a wildcard takes in by the way.
2. A source that several groups match goes to the one that names it, or else to the first.
3. Each source gets its format, and its target in each language.
4. Every target is checked against the sources, the other targets and the project's own files.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from xindaya.core.languages import tag_as_given
from xindaya.core.progress import log
from xindaya.formats.documents import registry
from xindaya.formats.locales import is_spelling_of, language_marks, spellings
from xindaya.project.files.groups import Group
from xindaya.project.files.patterns import Glob
from xindaya.project.files.tree import PathError, Tree, folded, is_hidden

# NTFS gives .git the short name GIT~1, and HFS+ skips some invisible characters in a name.
_DISGUISED = re.compile(r"[^.]{1,6}~\d|[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]+\..*")


class Listed(NamedTuple):
    """A source and its target in one language, with the group that lists them."""

    source: str
    target: str
    language: str
    format: str | None
    spelling: str
    group: Group


class Listing:
    """The files of a project's groups. `own` are its settings, lock file, glossaries and memories."""

    def __init__(
        self, tree: Tree, groups: Sequence[Group], source: str, targets: Sequence[str], own: Collection[str]
    ) -> None:
        self._tree, self._groups, self._source, self._targets = tree, groups, source, targets
        self._own = {folded(tree.real(path)) for path in own}
        self._target_patterns = [
            group.template.expression(self._spellings(group)) for group in groups if group.template
        ]

    def _spellings(self, group: Group) -> str:
        """Return a regular expression for every spelling of every target language."""
        names = {name for one in self._targets for name in spellings(tag_as_given(one))}
        names = {name for name in names if not is_spelling_of(name, tag_as_given(self._source))}
        names |= {*group.overruled.values(), *map(tag_as_given, self._targets)}
        return "|".join(map(re.escape, sorted(names)))

    def pairs(self, *, recorded: Callable[[], Collection[str] | None]) -> list[Listed]:
        """Return every pair. `recorded` gives the sources in the lock file, or None if there is none."""
        owners: dict[str, Group] = {}
        empty = []
        for group in sorted(self._groups, key=lambda group: not group.glob.is_exact):
            sources = self.sources(group)
            empty += [] if sources else [group]
            for source in sources:
                first = owners.setdefault(source, group)
                if first is not group and group.glob.is_exact:
                    message = (
                        f"{source} is already a source, on line {first.table.line('source')}. List it once."
                    )
                    raise group.table.error("source", message)
        for group in empty:
            self._report_empty(group, owners, recorded())
        by_group: dict[Group, list[str]] = {}
        for source, group in owners.items():
            by_group.setdefault(group, []).append(source)
        pairs = [pair for group in self._groups for pair in self._paired(group, by_group.get(group, []))]
        self._check_targets(pairs)
        return pairs

    def sources(self, group: Group) -> list[str]:
        """Return the files that a group matches, but for those that it leaves out and for translations."""
        paths = [path for path in group.matches() if not group.excludes(path)]
        if not group.glob.is_exact:
            paths = [one for one in paths if folded(one) not in self._own and not self._is_target(group, one)]
            others = self._in_other_languages(group, paths)
            paths = [path for path in paths if path not in others]
        with group.table.blaming("source", group.written):
            for path in paths:
                if re.search("[\ud800-\udfff]", path):
                    raise PathError(
                        f"the name {path!a} is not UTF-8, so the lock file cannot hold it. Rename it."
                    )
                if ".git" in folded(self._tree.real(path)).split("/"):
                    raise PathError(f"{path} is one of Git's own files. Leave it out.")
        return paths

    def _is_target(self, group: Group, path: str) -> bool:
        """Tell whether a wildcard matched what marks a file as a target, such as `de` in `docs/de`."""
        matched = group.glob.match(path)
        assert matched
        for pattern in self._target_patterns:
            if (found := pattern.fullmatch(matched.string)) and any(
                max(start, left) < min(end, right)
                for start, end in found.regs[1:]
                for left, right in matched.regs[1:]
            ):
                return not group.template or group.template.around_language(path) != [path]
        return False

    def _in_other_languages(self, group: Group, paths: Sequence[str]) -> set[str]:
        """Return the translations among some files, into languages that are not targets.

        A folder such as `docs/it` may be about anything, so most of its files must have an original.
        """
        if not group.template or not group.template.has_language:
            return set()
        pattern, source = group.template.expression(), tag_as_given(self._source)
        originals = {tuple(group.template.around_language(path)) for path in paths}
        found: dict[str, str] = {}
        votes = Counter[str]()
        for path in paths:
            readings = [
                (name, pieces) for name, pieces in _readings(path) if not is_spelling_of(name, source)
            ]
            if name := next((name for name, pieces in readings if pieces in originals), None):
                found[path] = name
                votes[name] += 1
            elif match := pattern.fullmatch(path):
                found[path] = match["lang"]
                votes[match["lang"]] -= 1
        return {path for path, name in found.items() if votes[name] > 0}

    def _report_empty(self, group: Group, listed: Collection[str], recorded: Collection[str] | None) -> None:
        """Refuse a pattern that matches nothing, or only warn if its last file may have been deleted."""

        def finds_more(glob: Glob) -> bool:
            return any(
                path not in listed
                and not group.excludes(path)
                and not any(pattern.fullmatch(path) for pattern in self._target_patterns)
                for path in glob.files(self._tree)
            )

        with group.table.blaming("source", group.written):
            near = next(filter(finds_more, group.glob.near_misses(self._tree)), None)
        fault = f"source {group.written!r} matches no file"
        if near:
            remedy = f"Did you mean {near.text!r}?"
        elif group.matches():
            fault, remedy = f"{fault} to translate", "All that it finds are targets, or are excluded."
        elif re.search(r"[{?\[]", group.written):
            remedy = "Its only wildcards are * and **, and fields such as {lang} belong in the target."
        else:
            remedy = "Correct it, or remove its [[files]]. Paths start at the folder of xindaya.toml."
        # After a slip in a pattern, the files that it used to match are still there.
        dropped = (path for path in recorded or () if path not in listed and not group.excludes(path))
        is_slip = recorded is None or not set(dropped).isdisjoint(self._tree.files(""))
        was_matched = any(map(group.glob.match, recorded or ()))
        has_folder = self._tree.is_folder(group.glob.text.partition("*")[0].rpartition("/")[0])
        if not was_matched and (is_slip or (near and (group.glob.is_exact or not has_folder))):
            raise group.table.error("source", f"{fault}. {remedy}", group.written)
        log.warning("%s: %s. %s", group.table.place("source", group.written), fault, remedy)

    def _paired(self, group: Group, sources: Sequence[str]) -> Iterator[Listed]:
        with group.table.blaming("source", group.written):
            formats = {source: group.format_of(source) for source in sources}
        with group.table.blaming("target", group.table.values.get("target", "")):
            for language in self._targets:
                for source, (target, name) in zip(sources, group.targets(sources, language), strict=True):
                    group.check_format(source, target, formats[source])
                    yield Listed(source, target, language, formats[source], name, group)

    def _check_targets(self, pairs: Sequence[Listed]) -> None:
        sources = {folded(self._tree.real(pair.source)): pair for pair in pairs}
        written: dict[str, Listed] = {}
        shared: set[str] = set()
        for pair in pairs:
            table = pair.group.table
            is_own_target = pair.target == pair.source
            if is_own_target and pair.source in shared:
                continue
            is_multilingual = is_own_target and self._holds_every_language(pair)
            shared |= {pair.source} if is_multilingual else set()
            if not is_multilingual and not pair.group.template:
                raise table.error(
                    "source",
                    f"{pair.source} holds one language, so it needs a target. "
                    'Add one, as in: target = "{lang}/{path}"',
                )
            with table.blaming("target", table.values.get("target", pair.source)):
                place = self._checked_place(pair.target)
                if place in sources and not is_multilingual:
                    other = sources[place]
                    raise PathError(
                        f"{pair.target} is also a source, on line {other.group.table.line('source')}, and "
                        "would be written over. Choose another target, or leave that source out."
                    )
                if (other := written.setdefault(place, pair)) is not pair:
                    raise PathError(_clash(other, pair))
        for place, pair in written.items():
            while place := place.rpartition("/")[0]:
                if place in written:
                    message = (
                        f"{pair.target} needs a folder where {written[place].target} is to be. Rename one."
                    )
                    raise pair.group.table.error("target", message)

    def _holds_every_language(self, pair: Listed) -> bool:
        return pair.format is not None and registry.is_multilingual(
            self._tree.root / pair.source, pair.format, self._source, self._targets[0]
        )

    def _checked_place(self, target: str) -> str:
        """Return the same text for all the targets that are one file, and refuse a forbidden place."""
        names = target.split("/")
        if "" in names or any(is_hidden(name) or _DISGUISED.fullmatch(name) for name in names):
            raise PathError(f"{target} is hidden, where tools keep their settings. Choose a visible place.")
        real = self._tree.real(target)
        if any(map(is_hidden, real.split("/"))):
            raise PathError(f"{target} is a link to {real}, which is hidden. Remove the link.")
        if folded(real) in self._own:
            raise PathError(f"{target} is one of the project's own files. Choose another target.")
        if self._tree.is_folder(real):
            raise PathError(f"{target} is a folder. Add the file's name, as {{path}}.")
        for count in range(1, len(names)):
            if self._tree.entry(folder := "/".join(names[:count])) and not self._tree.is_folder(folder):
                raise PathError(f"{target} needs the folder {folder}, which is a file. Rename one.")
        return folded(real)


def _readings(path: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each part of a path that may be a language, with the pieces of the path around it."""
    for start, end in language_marks(path, anywhere=True):
        yield path[start:end], (path[:start], path[end:])


def _clash(one: Listed, other: Listed) -> str:
    where = one.target
    if one.target != other.target:
        reason = "on Windows and macOS" if folded(one.target) == folded(other.target) else "through a link"
        where = f"{one.target} and {other.target}, which are one file {reason}"
    if one.source == other.source:
        remedy = (
            "Give each its own spelling with lang." if one.spelling in one.target else "Put {lang} in it."
        )
        return f"{one.language} and {other.language} would both write {where}. {remedy}"
    line = "" if one.group is other.group else f" (line {one.group.table.line('source')})"
    return (
        f"{one.source}{line} and {other.source} would both write {where}. "
        "Use {path} in the target, rename one, or leave one out with exclude."
    )
