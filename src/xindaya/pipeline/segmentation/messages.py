"""Find the syntax of ICU messages and of titled links, which stays while the text in it is translated."""

from typing import NamedTuple

import regex

from xindaya.core.types import Segment, Span, Translation
from xindaya.text.edits import blanked, gaps
from xindaya.text.icu import find_choices, placeholders_of, syntax_of
from xindaya.text.protected import has_signs, scan
from xindaya.text.syntax import Level

# In a branch each of these is syntax, and an apostrophe quotes the syntax that follows it.
_SYNTAX = regex.compile(r"[{}#`]|'(?=[{}#\0]|\Z)")
_HARMLESS = {"{": "(", "}": ")", "#": "＃", "'": "’", "`": "’"}


class Protected(NamedTuple):
    """The parts of a text that are not translated."""

    items: list[Span]
    """What stays as it is inside a sentence."""
    syntax: list[Span]
    """What stands between the branches of messages."""


def find_messages(text: str) -> list[Span]:
    """Find each ICU choice, and each link or Sphinx role with a title, which is like its one branch."""
    if "{" not in text and "`" not in text and "](" not in text:
        return []
    choices = [choice.span for choice in find_choices(text)]
    found = (match for gap in gaps(choices, len(text)) for _, match in scan(text, Level.PROSE, gap))
    return sorted([*choices, *(Span(*match.span()) for match in found if "text" in match.re.groupindex)])


def find_syntax(text: str) -> Protected:
    """Find all that is protected. The branches of a message and the title of a link are still text."""
    if not has_signs(text):
        return Protected([], [])
    choices = find_choices(text)
    kept = Protected([], syntax_of(choices))
    placeholders = placeholders_of(choices)
    for part in gaps(kept.syntax, len(text)):
        # Each branch is searched alone, as the text of its own that it is.
        for _, match in scan(part.of(text), Level.PROSE):
            whole = Span(*match.span()).shifted(part.start)
            if "text" not in match.re.groupindex:
                kept.items.append(whole)
                continue
            title = Span(*match.span("text")).shifted(part.start)
            kept.syntax.extend([Span(whole.start, title.start), Span(title.end, whole.end)])
            kept.items.extend(span.shifted(title.start) for span in find_syntax(match["text"]).items)
    return Protected(_united([*kept.items, *placeholders]), sorted(kept.syntax))


def _united(spans: list[Span]) -> list[Span]:
    """Sort spans, and join those that overlap, as an address and the placeholder in it do."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start < result[-1].end:
            result[-1] = Span(result[-1].start, max(result[-1].end, span.end))
        else:
            result.append(span)
    return result


def as_branch(sentence: Segment, translation: Translation) -> str:
    """Return the translation with harmless characters in place of any ICU syntax that the engine wrote."""
    text = translation.text
    if translation.matches or text == sentence.text:
        return text
    spans = [constraint.span for constraint in sentence.constraints]
    placed = {link.target for link in translation.links if any(map(link.source.overlaps, spans))}
    found = {sign.start() for sign in _SYNTAX.finditer(blanked(text, placed, "\0"))}
    return "".join(_HARMLESS[one] if at in found else one for at, one in enumerate(text))
