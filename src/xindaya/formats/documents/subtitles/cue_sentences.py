"""Find the sentences of subtitles, which run across lines and cues."""

from __future__ import annotations

import html
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import regex

from xindaya.formats.documents.subtitles.cue_text import SILENT, Glyphs, joined, stripped, text_of
from xindaya.formats.documents.subtitles.style import SubtitleStyle, count_repeated_lines
from xindaya.text.sentences import split_sentences
from xindaya.text.words import CJK, CJK_CHARACTER, LETTER, WIDE_PUNCTUATION, width

_LONG_PAUSE = 2.0
_WIDEST, _WIDEST_UNPUNCTUATED = 400, 160

_ELLIPSIS = r"(?:\.{3}|…+)"
_HEAD = regex.compile(rf"(?:[\s{SILENT}♪♫]|[-‐–—]+(?!\d)|>>+|{_ELLIPSIS})*+")
_TAIL = regex.compile(rf"(?r)[\s{SILENT}♪♫]*+")
_TRAILS_OFF = regex.compile(rf"(?r)\s*{_ELLIPSIS}")
_SPEAKER = regex.compile(r"\p{Lu}[\p{Lu}\d .'-]{1,30}: ")
_SOUND = regex.compile(r"[(\[（【][^()\[\]（）【】]*[)\]）】]")
_ENDED = regex.compile(rf"""(?r)(?:[!?。！？]|\p{{Ll}}{{5}}\.|{_ELLIPSIS}| -|--|—)["'”’»」』)）]*""")
_DOUBTFUL_END = regex.compile(r"(?<=(?:\d|\b\w{1,3}(?<!\p{Ll}{2}))\. ?)")
_PUNCTUATION = regex.compile(r"[,;:.!?，。、；：？！](?!\d)")
_WIDE = regex.compile(f"[{CJK}{WIDE_PUNCTUATION}]")


@dataclass(eq=False)
class Cue:
    """One subtitle: its times in seconds, its lines in the file, and the turns that they hold."""

    place: str
    start: float
    end: float
    lines: range
    """The indexes of the file's lines that hold its text."""
    has_timestamps: bool
    """Whether its words have times of their own."""
    speaker: str = ""
    """Who speaks, in a format that has a field for it."""
    follows: bool = True
    """Whether it may go on with a sentence of the cue before it."""
    rolls: bool = False
    """Whether its lines move up into the next cue, which makes each a turn."""
    repeated: list[Turn] = field(default_factory=list)
    """The turns of earlier cues that it shows again, above its own."""
    turns: list[Turn] = field(default_factory=list)


def clock(seconds: float) -> str:
    """Return a time as the place of a cue gives it: `00:01:05`."""
    return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds // 1 % 60:02.0f}"


@dataclass(eq=False)
class Turn:
    """What one speaker says in one cue. Dashes, notes and codes at its ends stay where they are."""

    cue: Cue
    head: Glyphs
    body: Glyphs
    tail: Glyphs
    line_count: int = 1
    parts: list[SentencePart] = field(default_factory=list)

    @property
    def voice(self) -> str | None:
        """The WebVTT `<v>` tag that the turn opens with, if there is one."""
        opening = [*self.head, *self.body[:1]]
        codes = (code for one in opening for code in (*one.styles, one.code and one.code.markup))
        return next((str(code.raw) for code in codes if code and code.opens == "v"), None)

    @property
    def speaker(self) -> str:
        """The cue's own speaker, or the name in WebVTT's `<v Anna>` or in a label such as `ANNA: `."""
        if self.cue.speaker:
            return self.cue.speaker
        if voice := self.voice:
            return html.unescape(" ".join(voice.removesuffix(">").split()[1:]))
        return label[0].removesuffix(": ") if (label := _SPEAKER.match(text_of(self.body))) else ""


@dataclass(eq=False)
class SentencePart:
    """The part of one sentence that lies in one turn."""

    turn: Turn
    glyphs: Glyphs


def join_lines(pieces: Sequence[Glyphs], wide_gap: str = "") -> Glyphs:
    """Join pieces into one line, with a space between them, or `wide_gap` where Chinese meets Chinese."""
    pieces = [piece for piece in pieces if piece]
    return joined(pieces, [_gap(left, right, wide_gap) for left, right in pairwise(pieces)])


def _gap(left: Glyphs, right: Glyphs, wide_gap: str) -> str:
    return wide_gap if _WIDE.match(left[-1].character) and _WIDE.match(right[0].character) else " "


class SentenceFinder:
    """A finder of a file's sentences. As it is made, it groups the `lines` of each cue into its turns."""

    def __init__(self, lines: Mapping[Cue, Sequence[Glyphs]], can_roll: bool) -> None:
        texts = [[" ".join(text_of(one).replace(SILENT, "").split()) for one in lines[cue]] for cue in lines]
        counts = count_repeated_lines(texts) if can_roll else [0] * len(texts)
        new_texts = [text for own, count in zip(texts, counts, strict=True) for text in own[count:]]
        self._cues, self._style, rolls = list(lines), SubtitleStyle(new_texts), any(counts)
        # Chinese subtitles without full stops have a break between lines in place of a comma.
        self.wide_gap = "" if self._style.has_caseless_stops else " "
        shown: list[Turn] = []
        for cue, count in zip(lines, counts, strict=True):
            cue.rolls, cue.repeated = rolls, shown[len(shown) - count :]
            cue.turns = self._turns(cue, lines[cue][count:])
            shown = [*cue.repeated, *cue.turns]

    def _turns(self, cue: Cue, lines: Sequence[Glyphs]) -> list[Turn]:
        """Group the lines of a cue into turns."""
        groups: list[list[Turn]] = []
        for line in (_line(cue, glyphs) for glyphs in lines):
            if not groups or cue.rolls or _is_new_turn(groups[-1][-1], line):
                groups.append([])
            groups[-1].append(line)
        turns = []
        for group in groups:
            glyphs = join_lines([[*one.head, *one.body, *one.tail] for one in group], self.wide_gap)
            turns.append(_line(cue, glyphs))
            turns[-1].line_count = len(group)
        return turns

    def find(self) -> Iterator[list[SentencePart]]:
        """Yield each sentence as its parts, and add those to their turns."""
        run: list[Turn] = []
        for turn in (turn for cue in self._cues for turn in cue.turns):
            if run and not self._may_continue(run[-1], turn):
                yield from self._split(run)
                run = []
            elif run and (dots := _TRAILS_OFF.match(text_of(run[-1].body))):
                last = run[-1]
                last.body, last.tail = last.body[: dots.start()], last.body[dots.start() :] + last.tail
            run.append(turn)
        yield from self._split(run)

    def _may_continue(self, before: Turn, after: Turn) -> bool:
        left, right = text_of(before.body), text_of(after.body)
        is_apart = before.cue is after.cue or not after.cue.follows
        is_later = after.cue.start > before.cue.start and after.cue.start - before.cue.end <= _LONG_PAUSE
        if is_apart or not is_later or not LETTER.search(left) or not right or _is_new_turn(before, after):
            return False
        if _TRAILS_OFF.match(left):
            return right[0].islower() or bool(regex.search(_ELLIPSIS, text_of(after.head)))
        is_live = before.cue.rolls or before.cue.has_timestamps or after.cue.has_timestamps
        return not (_ENDED.match(left) or self._style.ends_without_stop(left, right, is_live=is_live))

    def _split(self, run: Sequence[Turn]) -> Iterator[list[SentencePart]]:
        """Cut a run of turns at the ends of sentences.

        Sentences that are wholly in one turn stay together, for the pipeline, which knows the language.
        """
        gaps = [_gap(left.body, right.body, self.wide_gap) for left, right in pairwise(run)]
        texts = [text_of(turn.body) + gap for turn, gap in zip(run, [*gaps, ""], strict=False)]
        text, starts = "".join(texts), list(accumulate(map(len, texts), initial=0))
        found = [span.start for span in split_sentences(text, "en")[1:]] if len(run) > 1 else []
        edges = set(starts)
        found = [0, *(at for at in found if at in edges or not _DOUBTFUL_END.match(text, at)), len(text)]
        cuts = [
            at
            for before, at, after in zip(found, found[1:], found[2:], strict=False)
            if bisect_right(starts, before) != bisect_left(starts, after)
        ]
        for start, end in pairwise([0, *cuts, len(text)]):
            parts = []
            for index in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
                turn, offset = run[index], starts[index]
                parts.append(SentencePart(turn, stripped(turn.body[max(start - offset, 0) : end - offset])))
                turn.parts.append(parts[-1])
            if parts:
                yield from _bounded(parts)


def _line(cue: Cue, glyphs: Glyphs) -> Turn:
    """Make a turn of one line, with the dashes, notes and codes at its ends set apart."""
    text = text_of(glyphs)
    head, tail = _HEAD.match(text), _TAIL.match(text)
    assert head and tail
    start, end = head.end(), max(head.end(), tail.start())
    return Turn(cue, glyphs[:start], glyphs[start:end], glyphs[end:])


def _is_new_turn(before: Turn, after: Turn) -> bool:
    left, right = text_of(before.body), text_of(after.body)
    is_marked = regex.search(r"[-‐–—>♪♫]", text_of(after.head)) or regex.search("[♪♫]", text_of(before.tail))
    is_named = _SPEAKER.match(right) or after.voice not in (None, before.voice)
    # Subtitles in two languages have a line of each.
    scripts = {bool(CJK_CHARACTER.search(text)) for text in (left, right) if LETTER.search(text)}
    return bool(is_marked or is_named or len(scripts) > 1 or any(map(_SOUND.fullmatch, (left, right))))


def _bounded(parts: list[SentencePart]) -> Iterator[list[SentencePart]]:
    """Halve an overlong sentence: at a comma near its middle, or else at the longest pause."""
    texts = [text_of(part.glyphs) for part in parts]
    limit = _WIDEST if any(map(_PUNCTUATION.search, texts)) else _WIDEST_UNPUNCTUATED
    if len(parts) == 1 or sum(map(width, texts)) <= limit:
        yield parts
        return

    def merit(at: int) -> tuple[bool, float, float]:
        pause = parts[at].turn.cue.start - parts[at - 1].turn.cue.end
        return bool(_PUNCTUATION.match(texts[at - 1][-1:])), round(pause, 1), -abs(at - len(parts) / 2)

    margin = max(1, len(parts) // 4)
    middle = max(range(margin, len(parts) - margin + 1), key=merit)
    yield from _bounded(parts[:middle])
    yield from _bounded(parts[middle:])
