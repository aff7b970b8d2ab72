"""The corpora in a folder."""

from pathlib import Path

from xindaya.corpus.direction import Request
from xindaya.corpus.forms import FORMS_BY_SUFFIX
from xindaya.corpus.labels import languages_of_suffix, read_label
from xindaya.corpus.parallel import language_of_file
from xindaya.formats.plain import is_compressed, suffix_of

_MAY_HOLD_A_CORPUS = ("", ".txt", ".xml")


def members(folder: Path, request: Request) -> list[Path]:
    """Files and prefixes at any depth, in the order of their names. Hidden and lock files are passed over."""
    found: set[Path] = set()
    for path in folder.rglob("*"):
        if not path.is_file() or any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts):
            continue
        suffix = suffix_of(path)
        if suffix in FORMS_BY_SUFFIX or suffix in _MAY_HOLD_A_CORPUS or languages_of_suffix(suffix):
            found.add(path)
        elif suffix != ".md" and (language_of_file(path, request) or read_label(suffix).side):
            found.add((path.with_suffix("") if is_compressed(path) else path).with_suffix(""))
    return sorted(found)
