"""Take the times of single words out of a cue, and distribute them over its translation.

They are the timestamps of WebVTT, and the karaoke tags of ASS.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from xindaya.formats.documents.codes import Code
from xindaya.formats.documents.subtitles.cue_text import Glyph, Glyphs, shared_styles, text_of
from xindaya.formats.documents.subtitles.resegmentation import split_in_proportion
from xindaya.text.words import width

TIME = r"(?:(\d{1,9}):)?(\d{1,2}):(\d{1,2})(?:[,.:](\d{1,9}))?"
TIMESTAMP = re.compile(rf"<{TIME}>")
KARAOKE = re.compile(r"\\(?:k[fot]?|K)[\d.]+")


def seconds(fields: Sequence[str | None]) -> float:
    """Return the time that the four groups of `TIME` give."""
    hours, minutes, whole, fraction = (field or "0" for field in fields)
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{whole}.{fraction}")


@dataclass
class _TimedText:
    """The text that appears at one time, with the timestamps before it."""

    times: Glyphs = field(default_factory=list)
    glyphs: Glyphs = field(default_factory=list)


def _is_timestamp(glyph: Glyph) -> bool:
    raw = str(glyph.code.markup.raw) if glyph.code else ""
    return bool(raw and (TIMESTAMP.fullmatch(raw) or KARAOKE.search(raw)))


def _is_wrapper(style: Code) -> bool:
    """Tell whether a tag is a `<c>` with no class, which only lets a style sheet mark past words."""
    return style.raw == "<c>"


def untimed(glyphs: Glyphs) -> Glyphs:
    """Return the glyphs without their timestamps and the `<c>` tags that go with those."""
    if not any(map(_is_timestamp, glyphs)):
        return glyphs
    return [
        glyph._replace(styles=tuple(style for style in glyph.styles if not _is_wrapper(style)))
        for glyph in glyphs
        if not _is_timestamp(glyph)
    ]


def retimed(translation: Glyphs, original: Glyphs) -> Glyphs:
    """Put the original's times into its translation, which then appears at the same pace."""
    pieces = [_TimedText()]
    for glyph in original:
        if _is_timestamp(glyph) and text_of(pieces[-1].glyphs).strip():
            pieces.append(_TimedText())
        (pieces[-1].times if _is_timestamp(glyph) else pieces[-1].glyphs).append(glyph)
    if not any(piece.times for piece in pieces):
        return translation
    own, text = shared_styles(translation), text_of(translation)
    spoken = [piece for piece in pieces if text_of(piece.glyphs).strip()]
    spans = split_in_proportion(text, [width(text_of(piece.glyphs)) for piece in spoken] or [1])
    # The space between two words stays on its side of the time.
    starts = [
        start - (text[start - 1 : start] == " " == text_of(piece.glyphs[:1]))
        for (start, _), piece in zip(spans, pieces, strict=False)
    ]
    starts += [len(text)] * (len(pieces) + 1 - len(starts))
    result: Glyphs = []
    for piece, start, end in zip(pieces, starts, starts[1:], strict=False):
        wrappers = tuple(filter(_is_wrapper, shared_styles(piece.glyphs)))
        result += (time._replace(styles=own) for time in piece.times)
        result += (
            one._replace(styles=own + wrappers + one.styles[len(own) :]) for one in translation[start:end]
        )
    return result
