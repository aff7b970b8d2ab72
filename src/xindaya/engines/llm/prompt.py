"""Make users' text safe to put in a prompt, and turn inline markup into tags and the tags back into links."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from xindaya.core.engine import Options
from xindaya.core.types import Context, Link, Segment, Span, Translation
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.words import trimmed

_PLACEHOLDER = regex.compile(r"(?<![A-Za-z])X[0-9]+|\[[0-9]+\]")
_OPENS_TAG = regex.compile(r"<(?=[\p{L}/|｜])")
# A model reads each of these as it reads the original, but none can spell a prompt's structure.
_LOOK_ALIKES = dict(zip("<【】[]：:", "＜〖〗［］﹕∶", strict=True))
_TO_LOOK_ALIKES = str.maketrans(_LOOK_ALIKES)
TAG = regex.compile(r"<(/?)g([0-9]{1,6})/?>", regex.IGNORECASE)

Pair = tuple[str, str]
"""A source text and its translation."""


class PromptParts(NamedTuple):
    """The users' texts that a prompt may hold, each escaped and on one line."""

    text: str
    style: str
    heading: str
    note: str
    before: list[Pair]
    """The earlier sentences. One that has no translation yet is paired with an empty text."""
    matches: list[Pair]
    terms: list[Pair]
    placeholders: list[str]


def prompt_parts(segment: Segment, options: Options, escape: Callable[[str], str]) -> PromptParts:
    """Gather what there is to tell a model about a sentence."""

    def line(text: str) -> str:
        return escape(one_line(text))

    text, context = segment.text, segment.context or Context()
    before = zip(context.before, context.translations or [""] * len(context.before), strict=True)
    terms = dict.fromkeys((term.span.of(text), term.required(text)) for term in context.terms)
    return PromptParts(
        text=escape(" ".join(filter(None, map(str.strip, text.splitlines())))),
        style=line(options.style or ""),
        heading=line(context.heading),
        note=line(context.note),
        before=[(line(source), line(target)) for source, target in before],
        matches=[(line(match.past_source), line(match.past_target)) for match in context.matches],
        terms=[(line(source), line(target)) for source, target in terms],
        placeholders=[] if options.raw else list(dict.fromkeys(_PLACEHOLDER.findall(text))),
    )


def one_line(text: str) -> str:
    """Return a text with each run of white space, line breaks of any kind included, as one space."""
    return " ".join(text.split())


def escaped(text: str, section_marks: Sequence[str] = ()) -> str:
    """Return text of the same length that cannot spell a tag, a token like <|im_end|> or a section mark."""
    for mark in section_marks:
        text = text.replace(mark, mark.translate(_TO_LOOK_ALIKES))
    return _OPENS_TAG.sub(_LOOK_ALIKES["<"], text)


def unescaped(reply: str, source: str, section_marks: Sequence[str] = ()) -> str:
    """Put back in a reply each kind of character that `escaped` replaced in its source."""
    changes = zip(escaped(source, section_marks), source, strict=True)
    return reply.translate({ord(shown): own for shown, own in changes if shown != own})


def tagged(text: str, marked: Sequence[Span]) -> str:
    """Return the escaped text, with a numbered pair of tags around each marked span."""
    text = escaped(text)
    edits = (Edit(span, f"<g{n}>{span.of(text)}</g{n}>") for n, span in enumerate(marked, 1))
    return Rewrite(text, edits).text


def untagged(reply: str, source: str, marked: Sequence[Span]) -> Translation:
    """Return a reply without its tags, with a link for each pair of them that is whole."""
    tags = list(TAG.finditer(reply))
    rewrite = Rewrite(reply, (Edit(Span(*tag.span()), "") for tag in tags))
    text, edges = rewrite.text.strip(), len(rewrite.text) - len(rewrite.text.lstrip())
    links: list[Link] = []
    starts: dict[int, int] = {}
    for tag, place in zip(tags, rewrite.replacements, strict=True):
        index = int(tag[2]) - 1
        if not tag[1]:
            starts[index] = place.start
        elif index in starts and 0 <= index < len(marked):
            span = trimmed(rewrite.text, Span(starts.pop(index), place.start))
            links += [Link(marked[index], span.shifted(-edges))] * (span.start < span.end)
    return Translation(unescaped(text, source), links=tuple(links))
