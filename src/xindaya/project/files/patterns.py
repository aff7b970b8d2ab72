"""The patterns of `xindaya.toml`: a `Glob` finds sources, and a `Template` names each one's target."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePosixPath

from xindaya.formats.locales import LOCALE
from xindaya.project.files.tree import PathError, Tree, is_hidden, joined, relative_path

LANG = "{lang}"
FIELDS = (LANG, "{path}", "{stem}", "{suffix}")
_ANY_FOLDERS = "**/"
_WILDCARD = re.compile(r"(\*\*/|\*)")
_FIELD = re.compile(r"(\*\*/|\*|\.\{suffix\}|\{[^{}]*\})")
_EXPRESSIONS = {
    _ANY_FOLDERS: "(?:[^/]+/)*",
    "*": "[^/]*",
    "{path}": ".+",
    "{stem}": "[^/]+",
    "{suffix}": r"(?:\.[^./]+)?",
}
_MOST_WILDCARDS = 8
# Each wildcard that shares its name with another multiplies the time of matching by the name's length.
_MOST_SHARING = 2
_OPEN_ENDED = re.compile(r"\*+|\{path\}|\{stem\}")
_NEAR_ENOUGH = 0.75


def _tidied(written: str) -> str:
    path = unicodedata.normalize("NFC", relative_path(written))
    if any("**" in name and name != "**" for name in path.split("/")):
        raise PathError("** stands for whole folders, as in docs/**/*.md. Within a name, write one *.")
    if len(_FIELD.findall(path)) > _MOST_WILDCARDS:
        raise PathError(f"a pattern may have {_MOST_WILDCARDS} wildcards and fields. Split it into several.")
    counts = (len(_OPEN_ENDED.findall(name)) for name in path.split("/"))
    if sum(max(0, count - 1) for count in counts) > _MOST_SHARING or path.count("{path}") > 1:
        raise PathError("it has too many wildcards or fields within its names. Use fewer.")
    return f"{path}/*" if path.endswith("**") else path


class Glob:
    """A path in which `*` stands for any part of a name, and `**` for any number of folders."""

    def __init__(self, written: str) -> None:
        self.text = _tidied(written)
        self._is_bare_name = not re.search(r"[/\\].", written)
        self.is_exact = "*" not in self.text
        self.wildcards: list[str] = _WILDCARD.findall(self.text)
        suffix = PurePosixPath(self.text).suffix
        self.names_suffix = bool(suffix) and "*" not in suffix
        self._fixed_folders = self.text.partition("*")[0].count("/")
        self._expression = self._compiled(self.text)

    @staticmethod
    def _compiled(text: str) -> re.Pattern[str]:
        *parts, end = _WILDCARD.split(text)
        start = "".join(
            f"({_EXPRESSIONS[one]})" if at % 2 else re.escape(one) for at, one in enumerate(parts)
        )
        # Windows programs often write a suffix in capitals.
        is_suffix = parts and re.fullmatch(r"\.\w+", end)
        return re.compile(start + (f"(?i:{re.escape(end)})" if is_suffix else re.escape(end)), re.DOTALL)

    def match(self, path: str) -> re.Match[str] | None:
        """Match a whole path. Each wildcard is a group."""
        return self._expression.fullmatch(unicodedata.normalize("NFC", path))

    def covers(self, path: str) -> bool:
        """Tell whether this matches a path or a folder above it. With no slash, it may match at any depth."""
        names = path.split("/")
        if self._is_bare_name:
            return any(map(self.match, names))
        return any(self.match("/".join(names[: count + 1])) for count in range(len(names)))

    def below_fixed_folders(self, path: str) -> str:
        """Return a matching path without the folders that come before the first wildcard."""
        return path.split("/", self._fixed_folders)[-1]

    def files(self, tree: Tree) -> list[str]:
        """Return the files that match, in order. No wildcard matches a hidden name."""
        paths = [""]
        for name in self.text.split("/"):
            paths = list(dict.fromkeys(one for path in paths for one in self._step(tree, path, name)))
        return sorted(path for path in paths if tree.is_file(path) and self.match(path))

    def _step(self, tree: Tree, folder: str, name: str) -> Iterator[str]:
        if not tree.is_folder(folder):
            return
        if name == "**":
            yield from tree.folders(folder)
        elif "*" not in name:
            yield from (joined(folder, one) for one in tree.names_like(folder, name))
        else:
            expression = self._compiled(name)
            for one in tree.entries(folder):
                if not is_hidden(one) and expression.fullmatch(unicodedata.normalize("NFC", one)):
                    yield joined(folder, one)

    def near_misses(self, tree: Tree) -> Iterator["Glob"]:
        """Yield the patterns that differ from this one as a slip of typing would."""
        names = self.text.split("/")
        folder = ""
        for at, name in enumerate(names[: self._fixed_folders + self.is_exact]):
            if name not in tree.entries(folder):
                others = [one for one in tree.entries(folder) if "*" not in one and one.isprintable()]
                near = tree.names_like(folder, name) or difflib.get_close_matches(
                    name, others, 3, _NEAR_ENOUGH
                )
                yield from (Glob(joined(folder, one, *names[at + 1 :])) for one in near)
                return
            folder = joined(folder, name)
        if self.is_exact or not self.names_suffix:
            return
        if "**" not in names and len(self.wildcards) < _MOST_WILDCARDS:
            yield Glob(joined(*names[:-1], "**", names[-1]))
        start, _, suffix = self.text.rpartition(".")
        suffixes = {PurePosixPath(path).suffix[1:] for path in tree.files(folder)}
        for one in difflib.get_close_matches(suffix, sorted(filter(str.isalnum, suffixes)), 3, _NEAR_ENOUGH):
            yield Glob(f"{start}.{one}")


class Template:
    """The pattern of a target. Its wildcards stand, in order, for what those of the source matched."""

    def __init__(self, written: str, source: Glob) -> None:
        self.text, self._source = _tidied(written), source
        if written.endswith(("/", "\\")) or not self.text:
            raise PathError(f"it names a folder. Add the file's name, as in {joined(self.text, '{path}')}.")
        # A suffix has its own dot, but `{stem}.{suffix}` is as natural to write.
        self._parts = ["{suffix}" if one == ".{suffix}" else one for one in _FIELD.split(self.text)]
        for at, part in enumerate(self._parts):
            self._check(part, is_field=bool(at % 2))
        self._filled: dict[str, list[str]] = {}
        self.has_language = LANG in self._parts

    def _check(self, part: str, *, is_field: bool) -> None:
        if part in (_ANY_FOLDERS, "*"):
            if self._parts.count(part) > self._source.wildcards.count(part):
                raise PathError(
                    f"its {part.rstrip('/')} stands for nothing, since the source has fewer. "
                    "Write {path} or {stem} for the file's name."
                )
        elif is_field and part not in FIELDS:
            aliases = {"{locale}": LANG, "{name}": "{stem}", "{ext}": "{suffix}", "{file}": "{path}"}
            near = aliases.get(part) or next(iter(difflib.get_close_matches(part.lower(), FIELDS, 1)), "")
            remedy = f"Did you mean {near}?" if near else f"The fields are {', '.join(FIELDS)}."
            raise PathError(f"there is no field {part}. {remedy}")
        elif not is_field and re.search("[{}]", part):
            raise PathError(f"a brace has no partner. The fields are {', '.join(FIELDS)}.")
        elif not is_field and (forbidden := re.search('[<>:"|?]', part)):
            raise PathError(f"Windows allows no {forbidden[0]} in a name. Leave it out.")

    def around_language(self, source: str) -> list[str]:
        """Return the target of a source, as the pieces that a language's spelling joins."""
        if source not in self._filled:
            self._filled[source] = self._fill(source)
        return self._filled[source]

    def _fill(self, source: str) -> list[str]:
        found, name = self._source.match(source), PurePosixPath(source)
        assert found
        wildcards = list(zip(self._source.wildcards, found.groups(), strict=True))
        matched = {kind: [text for one, text in wildcards if one == kind] for kind in (_ANY_FOLDERS, "*")}
        values = {
            "{path}": self._source.below_fixed_folders(source),
            "{stem}": name.stem,
            "{suffix}": name.suffix,
        }
        pieces = [""]
        for part in self._parts:
            if part == LANG:
                pieces.append("")
            else:
                pieces[-1] += matched[part].pop(0) if part in matched else values.get(part, part)
        return pieces

    def expression(self, language: str = LOCALE) -> re.Pattern[str]:
        """Return what matches any target whose language, the group `lang`, matches a regular expression.

        Each other group is a part that the template itself spells out.
        """
        parts = [_EXPRESSIONS.get(part) or f"({re.escape(part)})" for part in self._parts]
        for count, at in enumerate(at for at, part in enumerate(self._parts) if part == LANG):
            parts[at] = "(?P=lang)" if count else f"(?P<lang>(?i:{language}))"
        return re.compile("".join(parts), re.DOTALL)
