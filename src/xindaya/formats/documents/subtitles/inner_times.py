"""Take the times of single words out of a WebVTT cue, and spread them over its translation."""

import re
from dataclasses import dataclass, field

from xindaya.formats.documents.codes import Code
from xindaya.formats.documents.subtitles.cue_text import Glyph, Glyphs, shared_styles, text_of
from xindaya.formats.documents.subtitles.spreading import spread
from xindaya.text.words import width

TIME = r"(?:(\d{1,9}):)?(\d{1,2}):(\d{1,2})(?:[,.:](\d{1,9}))?"
INNER_TIME = re.compile(rf"<{TIME}>")


@dataclass
class _Beat:
    """The text that appears at one time."""

    times: Glyphs = field(default_factory=list)
    glyphs: Glyphs = field(default_factory=list)


def _is_time(glyph: Glyph) -> bool:
    return bool(glyph.atom and INNER_TIME.fullmatch(str(glyph.atom.markup.raw)))


def _is_wrapper(style: Code) -> bool:
    """A `<c>` with no class shows nothing. It only lets a style sheet tell past words from future ones."""
    return style.raw == "<c>"


def untimed(glyphs: Glyphs) -> Glyphs:
    if not any(map(_is_time, glyphs)):
        return glyphs
    return [
        glyph._replace(styles=tuple(style for style in glyph.styles if not _is_wrapper(style)))
        for glyph in glyphs
        if not _is_time(glyph)
    ]


def retimed(translation: Glyphs, original: Glyphs) -> Glyphs:
    """Put the original's times into its translation, which then appears at the same pace."""
    beats = [_Beat()]
    for glyph in original:
        if _is_time(glyph) and text_of(beats[-1].glyphs).strip():
            beats.append(_Beat())
        (beats[-1].times if _is_time(glyph) else beats[-1].glyphs).append(glyph)
    if not any(beat.times for beat in beats):
        return translation
    own, text = shared_styles(translation), text_of(translation)
    spoken = [beat for beat in beats if text_of(beat.glyphs).strip()]
    spans = spread(text, [width(text_of(beat.glyphs)) for beat in spoken] or [1])
    # The space between two words stays on its side of the time.
    starts = [
        start - (text[start - 1 : start] == " " == text_of(beat.glyphs[:1]))
        for (start, _), beat in zip(spans, beats, strict=False)
    ]
    starts += [len(text)] * (len(beats) + 1 - len(starts))
    result: Glyphs = []
    for beat, start, end in zip(beats, starts, starts[1:], strict=False):
        wrappers = tuple(filter(_is_wrapper, shared_styles(beat.glyphs)))
        result += (time._replace(styles=own) for time in beat.times)
        result += (
            one._replace(styles=own + wrappers + one.styles[len(own) :]) for one in translation[start:end]
        )
    return result
