"""A file of subtitles as blocks of lines, one for each cue, which can be exchanged with another file's."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import regex

from xindaya.core.units import text_key
from xindaya.formats.documents.subtitles.ass import Ass
from xindaya.formats.documents.subtitles.ass_events import read_events
from xindaya.formats.documents.subtitles.cue_sentences import clock
from xindaya.formats.documents.subtitles.cue_text import SILENT, text_of
from xindaya.formats.documents.subtitles.cues import Subtitles
from xindaya.text.sequences import equal_in_order, gaps_between, repeated_in
from xindaya.text.words import WIDE_CHARACTER

_NUMBER = re.compile(r"^[ \t]*\d+[ \t]*$(?=\n.*-->)", re.MULTILINE)
_BETWEEN_CUES = regex.compile(rf"(?<={WIDE_CHARACTER})\n(?={WIDE_CHARACTER})")
_NEIGHBOURS = 8


class Timing(NamedTuple):
    """A cue's times in milliseconds, with a short hash of its text if that is known."""

    start: int
    end: int
    hash: str


class CueBlock(NamedTuple):
    """A cue's lines, with LF between them."""

    start: int
    end: int
    lead: str
    """All from the text of the cue before up to its own: blank lines, comments, its number and its timing."""
    body: str
    text: str
    """What it adds to the screen, without tags and dashes."""
    place: str

    @property
    def timing(self) -> Timing:
        return Timing(self.start, self.end, text_key(self.body)[:3])

    @property
    def unnumbered_lead(self) -> str:
        """The lead without what renumbering or saving changes."""
        return " ".join(_NUMBER.sub("", self.lead).split())


class CueFile:
    """The blocks of a file in its own order, between a header and an end."""

    def __init__(self, document: Subtitles) -> None:
        self._document, self._is_ass = document, isinstance(document, Ass)
        texts = {
            cue.lines.start: "\n".join(text_of(turn.body).replace(SILENT, "").strip() for turn in cue.turns)
            for cue in document.cues
        }
        self._signs = [event.line for event, _ in document.signs] if isinstance(document, Ass) else []
        signs = document.fragments[len(document.sentences) :]
        texts |= {
            line: sign.segment.text.replace("\n", " ") for line, sign in zip(self._signs, signs, strict=True)
        }
        lines, found = document.lines, list(self._cues())
        end = self._first_line(found[0][0].start) if found else len(lines)
        self._header, self.blocks = "\n".join(lines[:end]), list[CueBlock]()
        self._indexes = {own.start: at for at, (own, *_) in enumerate(found)}
        for own, head, start, stop, place in found:
            lead = "".join(f"{line}\n" for line in lines[end : own.start]) + head
            body, end = "\n".join(lines[own.start : own.stop])[len(head) :], own.stop
            self.blocks.append(
                CueBlock(round(1000 * start), round(1000 * stop), lead, body, texts.get(own.start, ""), place)
            )
        self._end = "".join(f"\n{line}" for line in lines[end:])

    def _cues(self) -> Iterator[tuple[range, str, float, float, str]]:
        """Yield each cue's lines of text, what opens the first of them, its times and its place."""
        if not self._is_ass:
            yield from ((cue.lines, "", cue.start, cue.end, cue.place) for cue in self._document.cues)
            return
        for one in read_events(self._document.lines, self._document.request.name):
            place = f"line {one.line + 1}, {clock(one.start)}"
            yield range(one.line, one.line + 1), one.head, one.start, one.end, place

    def _first_line(self, text: int) -> int:
        """Return where the cue starts whose text is at a line: at its number or its name, if it has one."""
        if self._is_ass:
            return text
        return text - 2 if text > 1 and self._document.lines[text - 2].strip() else text - 1

    @property
    def frame_hash(self) -> str:
        """A hash of what stands before the first cue and after the last."""
        return text_key(" ".join((self._header + self._end).split()))[:6]

    def passages(self) -> tuple[list[list[int]], list[list[int]]]:
        """Group the fragments that share cues, and return each group's fragments and its blocks.

        A cue with no words goes with the one before it.
        """
        lines = [[part.turn.cue.lines.start for part in parts] for parts in self._document.sentences]
        fragments: list[list[int]] = []
        owners: dict[int, int] = {}
        for index, own in enumerate([*lines, *([line] for line in self._signs)]):
            if self._indexes[own[0]] not in owners:
                fragments.append([])
            fragments[-1].append(index)
            owners.update((self._indexes[line], len(fragments) - 1) for line in own)
        blocks: list[list[int]] = [[] for _ in fragments]
        owner = owners[min(owners)] if owners else 0
        for at in range(len(self.blocks)) if owners else ():
            blocks[owner := owners.get(at, owner)].append(at)
        return fragments, blocks

    @cached_property
    def _by_time(self) -> list[CueBlock]:
        return sorted(self.blocks)

    def time_shown(self, other: CueBlock) -> int:
        """Return for how many milliseconds of another file's cue this one shows some cue."""
        at = bisect_left(self._by_time, other.start, key=lambda block: block.start)
        near = self._by_time[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
        return sum(max(0, _overlap(block.timing, other.timing)) for block in near)

    def with_cues(self, passages: Sequence[Sequence[CueBlock]], frame: "CueFile") -> bytes:
        """Return this file with other cues, and with the header and the end of `frame`."""
        blocks = [block for passage in passages for block in passage]
        if Counter(blocks) == Counter(self.blocks) and frame is self:
            return self._document.request.data
        places = {block.unnumbered_lead: at for at, block in enumerate(self.blocks)}
        is_by_time = all(one.start <= other.start for one, other in pairwise(self.blocks))
        keys, place = [], -1
        for block in blocks:
            place = places.get(block.unnumbered_lead, place)
            keys.append((block.start * is_by_time, place))
        ordered = [blocks[at] for at in sorted(range(len(blocks)), key=keys.__getitem__)]
        parts = [frame._header.rstrip("\n") if not self._is_ass else frame._header]
        is_numbered = all(_NUMBER.search(block.lead) for block in self.blocks)
        for number, block in enumerate(ordered, 1):
            lead = _NUMBER.sub(str(number), block.lead) if is_numbered else block.lead
            parts.append((lead if self._is_ass else lead.lstrip("\n")) + block.body)
        text = ("\n" if self._is_ass else "\n\n").join(filter(None, parts)) + frame._end
        return self._document.request.encoded(text.replace("\n", self._document.ends[0] or "\n"))


def joined_text(blocks: Sequence[CueBlock]) -> str:
    """Return what some cues say, on one line."""
    text = "\n".join(block.text for block in sorted(blocks, key=lambda block: block.start) if block.text)
    return _BETWEEN_CUES.sub("", text).replace("\n", " ")


def pair_by_time(
    blocks: Sequence[CueBlock], passages: Sequence[Sequence[Timing]]
) -> tuple[list[list[int]], list[int | None]]:
    """Group a target's blocks into passages, and return each group with its passage, if it has one.

    Cues whose text is known are found by that, since a person may have shifted all the times.
    """
    known = sorted(((one, at) for at, own in enumerate(passages) for one in own), key=lambda one: one[0][:2])
    order = sorted(range(len(blocks)), key=lambda at: blocks[at][:2])
    old, new = [one for one, _ in known], [blocks[at].timing for at in order]
    has_texts = any(one.hash for one in old)
    keys = [[one.hash if has_texts else one[:2] for one in side] for side in (old, new)]
    pairs = equal_in_order(keys[0], keys[1], repeated_in(*keys))
    for ones, others in list(gaps_between(pairs, (len(old), len(new)))):
        if has_texts and len(ones) == len(others):
            pairs += zip(ones, others, strict=True)
            continue
        for other in others:
            at = bisect_left(old, new[other].start, ones.start, ones.stop, key=lambda one: one.start)
            near = range(max(at - _NEIGHBOURS, ones.start), min(at + _NEIGHBOURS, ones.stop))
            overlap, best = max(((_overlap(old[one], new[other]), one) for one in near), default=(0, 0))
            pairs += [(best, other)] * (overlap > 0)
    owners = {order[other]: known[one][1] for one, other in pairs}
    groups: dict[int, list[int]] = {}
    for at in range(len(blocks)):
        groups.setdefault(owners.get(at, -1 - at), []).append(at)
    return list(groups.values()), [owner if owner >= 0 else None for owner in groups]


def _overlap(one: Timing, other: Timing) -> int:
    return min(one.end, other.end) - max(one.start, other.start)
