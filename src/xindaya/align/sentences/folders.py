"""Pair the files of two folders by name, whatever their names say of their languages."""

import filecmp
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import langcodes

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags, base, chinese_name, english_name
from xindaya.corpus.folders import visible_files
from xindaya.formats.documents.registry import FORMATS_BY_SUFFIX, format_in_project, is_multilingual
from xindaya.formats.documents.structured import XML, FileKind
from xindaya.formats.locales import language_marks, spellings, tag_in

_EVERYDAY_NAMES = {"zh": ("chn", "中", "汉语", "简体", "简体中文", "繁體", "繁體中文"), "en": ("英",)}
_SEPARATORS = re.compile(r"[\s._()\[\]【】-]+")


class FolderPairs(NamedTuple):
    """The files of two folders, by their paths within them."""

    pairs: list[tuple[str, str]]
    unpaired: list[Path]
    tags: Tags
    """The two languages, as they were given or as the names tell them."""


def pair_files(original: Path, translation: Path, tags: Tags) -> FolderPairs:
    """Pair the files that have the same path, or else the same but for a language, and then for a suffix.

    The two may be one folder, whose translations are then the files that name the target language.
    """
    is_shared = original.samefile(translation)
    left, right = list(_texts(original, translation)), list(_texts(translation, original))
    if is_shared and not all(tags):
        raise UsageError(f"{original} holds both languages. Name them with `source=` and `target=`.")
    source, target = (
        tags[0] or _named_language(original, left),
        tags[1] or _named_language(translation, right),
    )
    if source == target and not all(tags):
        source, target = tags
    in_source, in_target = _marks(source or "en"), _marks(target or "zh")
    either = _marks(source or "en", target or "zh", *(() if source and target else ("en", "zh")))

    def name(path: str) -> str:
        return f"{stem(path)}{PurePosixPath(path).suffix.lower()}"

    def stem(path: str) -> str:
        bare = _folded(path.removesuffix(PurePosixPath(path).suffix))
        bare = either.sub(" ", bare.replace("base.lproj", "lproj").replace("lc_messages/", ""))
        return "/".join(filter(None, (_SEPARATORS.sub(" ", part).strip() for part in bare.split("/"))))

    def template(path: str) -> str:
        """Give `po/app.pot` and `po/de.po` one key, which their names do not share."""
        file = PurePosixPath(path)
        is_gettexts = file.suffix == ".pot" or (file.suffix == ".po" and not stem(file.name))
        return f"{stem(str(file.with_name('any.po')))}/" if is_gettexts else path

    if is_shared:
        right = [path for path in right if in_target.search(_folded(path))]
        left = sorted(set(left).difference(right))
        right += [path for path in left if _holds_both(original / path, source, target)]
    elif source and target:
        left, right = _without_other_side(left, in_target, name), _without_other_side(right, in_source, name)
    pairs: list[tuple[str, str]] = []
    for key in (_folded, name, stem, template):
        sources, targets = _fullest(original, left, key), _fullest(translation, right, key)
        pairs += [(sources[one], targets[one]) for one in sources if one in targets]
        left = [path for path in left if key(path) not in targets or sources[key(path)] != path]
        right = [path for path in right if key(path) not in sources or targets[key(path)] != path]
    paired = {stem(_unmarked(path)) for pair in pairs for path in pair}
    unpaired = [
        folder / path
        for folder, paths in ((original, left), (translation, right))
        for path in paths
        # Beside en.json and zh.json, nobody misses de.json.
        if _unmarked(path) == path or stem(_unmarked(path)) not in paired
    ]
    return FolderPairs(sorted(pairs), unpaired, (source, target))


def is_copy(one: Path, other: Path) -> bool:
    """Tell whether two different files have the same bytes."""
    return not one.samefile(other) and filecmp.cmp(one, other, shallow=False)


def _holds_both(path: Path, source: str | None, target: str | None) -> bool:
    format = FORMATS_BY_SUFFIX.get(path.suffix.lower())
    with suppress(InputError):
        return bool(format and source and target and is_multilingual(path, format, source, target))
    return False


def _texts(folder: Path, other: Path) -> Iterator[str]:
    """Yield the files that hold text for readers, but for those of the other folder if it is inside."""
    outer, inner = folder.resolve(), other.resolve()
    for path in sorted(visible_files(outer)):
        if outer in inner.parents and inner in path.parents:
            continue
        try:
            found = format_in_project(path, is_named=False, is_suffix_named=True)
        except InputError:
            # It is named when it fails to be read.
            found = FileKind("unreadable")
        if isinstance(found, str) or (found and found.has_prose and found != XML):
            yield path.relative_to(outer).as_posix()


def _folded(path: str) -> str:
    return unicodedata.normalize("NFKC", path).casefold()


def _unmarked(path: str) -> str:
    for start, end in reversed(language_marks(path)):
        path = f"{path[:start]} {path[end:]}"
    return path


def _named_language(folder: Path, paths: Sequence[str]) -> str | None:
    """Return the language that a folder's name tells, or else that most of its files' names do."""
    for names in ([folder.resolve().name], paths):
        tags = Counter(filter(None, map(tag_in, names)))
        for tag, count in tags.most_common(1):
            if 2 * count > len(names):
                return tag
    return None


def _marks(*tags: str) -> re.Pattern[str]:
    """Return what finds some languages in a folded name, such as `zh_cn`, `english` or `中文版`."""
    names: set[str] = set()
    for tag, code in zip(tags, map(base, tags), strict=True):
        names |= {*spellings(tag), english_name(code), langcodes.get(code).to_alpha3()}
        names |= {chinese_name(code), chinese_name(code).replace("语", "文"), *_EVERYDAY_NAMES.get(code, ())}
    # One character, such as 中, is a part of many words.
    words = (
        rf"(?<![^\W_]){one}(?![^\W_])" if len(one) == 1 else re.escape(_folded(one))
        for one in _longest_first(names)
    )
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{'|'.join(words)})版?(?:(?![a-z])|(?<![a-z]))")


def _longest_first(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (-len(name), name))


def _without_other_side(
    paths: Sequence[str], other: re.Pattern[str], name: Callable[[str], str]
) -> list[str]:
    """Leave out the files that are named for the other language, if the folder has them in its own too."""
    own = {name(path) for path in paths if not other.search(_folded(path))}
    return [path for path in paths if not (other.search(_folded(path)) and name(path) in own)]


def _fullest(folder: Path, paths: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """Return the largest file with each key, since `messages_en.properties` is often a stub."""
    return {key(path): path for path in sorted(paths, key=lambda path: (folder / path).stat().st_size)}
