"""Decide where the new entries of a catalogue go, so that they follow the order of its source."""

from collections.abc import Container, Iterable, Mapping


def insertions(
    own: Container[str], source: Iterable[str], changes: Mapping[str, object | None]
) -> dict[str | None, list[str]]:
    """Group the keys that `changes` adds to a file under the key that they are to follow.

    That is the nearest key before them in `source` that the file has and keeps, or None if there is none.
    """
    added: dict[str | None, list[str]] = {}
    new = {key: None for key, entry in changes.items() if entry is not None and key not in own}
    anchor = None
    for key in source if new else ():
        if key in new:
            added.setdefault(anchor, []).append(key)
            del new[key]
        elif key in own and changes.get(key, key) is not None:
            anchor = key
    if new:
        added.setdefault(anchor, []).extend(new)
    return added
