"""Tell the language of a file that does not name it, from its path or else from its text."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from xindaya.core.languages import find_language
from xindaya.formats.locales import tag_of

_NEAREST_PARTS = 3
_TEXTS_SAMPLED = 200
_NO_LANGUAGE_SUFFIXES = frozenset({".ts", ".po", ".md", ".py"})


def language_in(path: Path, other: Path | None = None) -> str | None:
    """Return the language that a file's name or its nearest folders spell.

    A part that the `other` file of its pair has too, as in `it/docs/en.json`, says nothing.
    """
    shared = set(other.absolute().parts) if other else set()
    for part in reversed(path.absolute().parts[-_NEAREST_PARTS:]):
        pieces = part.split(".")
        if path.suffix.lower() in _NO_LANGUAGE_SUFFIXES and part == path.name:
            pieces.pop()
        for piece in reversed(pieces) if part not in shared else ():
            # The language is all of a piece, or ends it: values-zh-rCN, Messages_pt_BR.
            for start in [0, *(found.end() for found in re.finditer("[-_]", piece))]:
                if tag := tag_of(piece[start:]):
                    return find_language(tag)
    return None


def language_of(texts: Iterable[str], *, are_messages: bool = False) -> str | None:
    """Detect the language of some texts. A program's own messages in plain ASCII are taken for English."""
    sample = list(islice(filter(None, texts), _TEXTS_SAMPLED))
    if are_messages and sum(map(str.isascii, sample)) >= 0.9 * len(sample):
        return "en"
    from xindaya.text.detection import count_languages, sample_of

    counts = count_languages(sample_of(sample), ["en"])
    return counts.most_common(1)[0][0] if counts else None
