"""List a project's folder alike on every system, and keep every path inside it."""

import os
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath

_LONGEST_PATH = 255


class PathError(ValueError):
    """A path or a pattern cannot be used. The message says why, and whoever catches it adds the place."""


def folded(path: str) -> str:
    """Return the same text for all the spellings that Windows or macOS takes for one path."""
    return unicodedata.normalize("NFC", path).casefold()


def is_hidden(name: str) -> bool:
    """Tell whether a name is that of a hidden file or folder, or of Office's lock on an open document."""
    return name.startswith((".", "~$"))


def joined(*parts: str) -> str:
    """Join the parts of a path, of which some may be empty."""
    return "/".join(filter(None, parts))


def relative_path(written: str) -> str:
    """Return a path of the settings with single forward slashes, and refuse one that leaves the project."""
    if not written.strip():
        raise PathError("it is empty. Give a path within the project.")
    if len(written) > _LONGEST_PATH:
        raise PathError(f"a path may have {_LONGEST_PATH} characters. Shorten it.")
    if any(character < " " for character in written):
        raise PathError("it holds a control character. Write / between folders, since \\ starts an escape.")
    parts = [part for part in written.replace("\\", "/").split("/") if part not in ("", ".")]
    if PureWindowsPath(written).anchor or written.startswith("~/") or ".." in parts:
        raise PathError(
            "it leads out of the project. Give a path from the folder of xindaya.toml, without `..`, "
            "or move xindaya.toml up."
        )
    return "/".join(parts)


def _holds(test: Callable[[], bool]) -> bool:
    """Ask a folder's entry what it is. A link that leads to itself is nothing."""
    try:
        return test()
    except OSError:
        return False


class Tree:
    """The files under a folder, by paths within it. Each folder is read once, and nothing outside is."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._entries: dict[str, dict[str, os.DirEntry[str]]] = {}
        self._folded: dict[str, dict[str, list[str]]] = {}
        self._real: dict[str, str] = {"": ""}

    def entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        """Return what a folder holds, sorted by name. One that is missing holds nothing."""
        if folder not in self._entries:
            self._entries[folder] = self._listed(self.real(folder))
        return self._entries[folder]

    def _listed(self, folder: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(self.root / folder) as entries:
                return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.name)}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise PathError(f"the folder {folder or '.'} cannot be read: {error.strerror}.") from error

    def names_like(self, folder: str, name: str) -> list[str]:
        """Return the names in a folder that are this one, in any letter case."""
        if folder not in self._folded:
            names: dict[str, list[str]] = {}
            for one in self.entries(folder):
                names.setdefault(folded(one), []).append(one)
            self._folded[folder] = names
        return self._folded[folder].get(folded(name), [])

    def entry(self, path: str) -> os.DirEntry[str] | None:
        """Return the file, folder or link that has exactly this path."""
        folder, _, name = path.rpartition("/")
        return self.entries(folder).get(name)

    def is_file(self, path: str) -> bool:
        """Tell whether a file has exactly this path."""
        return (entry := self.entry(path)) is not None and _holds(entry.is_file)

    def is_folder(self, path: str) -> bool:
        """Tell whether a folder has exactly this path."""
        return not path or ((entry := self.entry(path)) is not None and _holds(entry.is_dir))

    def folders(self, top: str) -> Iterator[str]:
        """Yield a folder and those in it at any depth, but for hidden ones, links and `node_modules`."""
        waiting = [top]
        while waiting:
            yield (folder := waiting.pop())
            waiting += [
                joined(folder, name)
                for name, entry in reversed(self.entries(folder).items())
                if entry.is_dir(follow_symlinks=False) and not is_hidden(name) and name != "node_modules"
            ]

    def files(self, top: str) -> Iterator[str]:
        """Yield the visible files of a folder's `folders`."""
        for folder in self.folders(top):
            for name, entry in self.entries(folder).items():
                if not is_hidden(name) and _holds(entry.is_file):
                    yield joined(folder, name)

    def real(self, path: str) -> str:
        """Return where a path leads within the project, or raise PathError if a link takes it outside."""
        if path not in self._real:
            folder, _, name = path.rpartition("/")
            real = joined(self.real(folder), name)
            # Windows' junctions pass for folders, so only a plain file is known to be no link.
            entries = (self.entries(folder)[one] for one in self.names_like(folder, name))
            if not all(entry.is_file(follow_symlinks=False) for entry in entries):
                resolved = Path(os.path.realpath(self.root / real))
                if not resolved.is_relative_to(self.root):
                    raise PathError(
                        f"{path} is a link that leads out of the project. Put the files themselves there."
                    )
                real = "/".join(resolved.relative_to(self.root).parts)
            self._real[path] = real
        return self._real[path]
