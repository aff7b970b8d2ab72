"""Restore the spaces that some inline syntax needs around it, and that Chinese output leaves out."""

from collections.abc import Iterator

from xindaya.core.types import Span
from xindaya.text.edits import Edit
from xindaya.text.protected import has_signs, scan
from xindaya.text.syntax import Level

# reStructuredText's markup must touch no letter, and vue-i18n's `@:key` runs on to the next space.
_SET_APART = ("rst_title", "rst_role", "rst_reference", "emphasis", "code", "message_link")
# Once these touch a word, only their text shows where they are.
_FOUND_BY_TEXT = ("rst_reference", "message_link")


def space_edits(source: str, target: str, level: Level) -> list[Edit]:
    """List the spaces to insert in a translation, around items that stand apart in its source."""
    own = list(_items(source, level))
    if not own or any(_touches(source, span) for _, span in own):
        return []
    places = {
        at
        for kind, span in _items(target, level)
        if kind not in _FOUND_BY_TEXT
        for at in _touches(target, span)
    }
    for kind, span in own:
        if kind not in _FOUND_BY_TEXT or (start := target.find(span.of(source))) < 0:
            continue
        found = span.shifted(start - span.start)
        following = target[found.end : found.end + 1]
        if kind == "rst_reference":
            places.update(_touches(target, found))
        elif not following.isascii() and span.of(source)[-1] not in ")}":
            places.add(found.end)
    return [Edit(Span(at, at), " ") for at in sorted(places)]


def _items(text: str, level: Level) -> Iterator[tuple[str, Span]]:
    for kind, match in scan(text, level) if has_signs(text) else ():
        if kind in _SET_APART and (kind != "code" or match[0].startswith("``")):
            yield kind, Span(*match.span())


def _touches(text: str, span: Span) -> list[int]:
    """List the ends of a span that have a letter or a digit beside them."""
    beside = {span.start: text[max(span.start - 1, 0) : span.start], span.end: text[span.end : span.end + 1]}
    return [at for at, character in beside.items() if character.isalnum()]
