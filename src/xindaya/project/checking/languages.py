"""Tell the language of a file that does not name it, from its path or else from its text."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from xindaya.core.languages import find_language
from xindaya.formats.locales import tag_in

_NEAREST_PARTS = 3
_TEXTS_SAMPLED = 200


def language_in(path: Path, other: Path | None = None) -> str | None:
    """Return the language that a file's name or its nearest folders spell.

    A part that the `other` file of its pair has too, as in `it/docs/en.json`, says nothing.
    """
    shared = set(other.absolute().parts) if other else set()
    parts = [part for part in path.absolute().parts[-_NEAREST_PARTS:] if part not in shared]
    text = "/".join(parts).removesuffix(path.suffix if other and other.suffix == path.suffix else "")
    return find_language(tag) if (tag := tag_in(text)) else None


def language_of(texts: Iterable[str], *, are_messages: bool = False) -> str | None:
    """Detect the language of some texts. A program's own messages in plain ASCII are taken for English."""
    sample = list(islice(filter(None, texts), _TEXTS_SAMPLED))
    if are_messages and sum(map(str.isascii, sample)) >= 0.8 * len(sample):
        return "en"
    from xindaya.text.detection import count_languages, sample_of

    counts = count_languages(sample_of(sample), ["en"])
    return counts.most_common(1)[0][0] if counts else None
