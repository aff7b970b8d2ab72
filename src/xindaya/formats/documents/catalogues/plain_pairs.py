"""Reduce a memory's pair to the text that a catalogue's unit would have, so that the unit finds it."""

import re

from xindaya.formats.documents.catalogues.access_keys import find_key
from xindaya.text.syntax import TAG_NAME

_SIGN = re.compile(r"[<_&]|%%")
_PAIR = re.compile(rf"<({TAG_NAME})(?:\s[^<>]{{0,500}})?>([^<>]*)</\1>")
_KEY_IN_BRACKETS = re.compile(r"[(（][_&]\w[)）]")
_DEEPEST = 4


def without_markup(source: str, target: str) -> tuple[str, str] | None:
    """Return a pair without paired tags and access keys, and with %% as %.

    Return None if the source has none of these.
    """
    if not _SIGN.search(source):
        return None
    original = source
    for _ in range(_DEEPEST):
        source, target = _PAIR.sub(r"\2", source), _PAIR.sub(r"\2", target)
    if (key := find_key(source, {"_", "&"})) is not None:
        target = _KEY_IN_BRACKETS.sub("", target)
        own = find_key(target, {source[key]})
        source = source[:key] + source[key + 1 :]
        target = target if own is None else target[:own] + target[own + 1 :]
    source, target = source.replace("%%", "%"), target.replace("%%", "%")
    return None if source == original else (source, target)
