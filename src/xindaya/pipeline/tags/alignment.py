"""For each word of a translation, the source that it stands for: by the links, or else by its place."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

import regex

from xindaya.core.types import Link, Span
from xindaya.text.chinese_words import chinese_words
from xindaya.text.edits import blanked, overlapping
from xindaya.text.words import INSIDE_WORD, SPACED_LETTER, trimmed, width

_UNIT = regex.compile(rf"(?V1)(\p{{Han}}+)|{SPACED_LETTER}+|[^\s\0]\p{{M}}*")
_STOP, _WIDE_STOP = regex.compile(r"(?r)[.!?。！？]+"), regex.compile("[。！？]")
# In characters: how far from its expected place a mark looks for a word, if none is linked to it.
_MARGIN = 100


class Unit(NamedTuple):
    """A word, a mark of punctuation, or something protected."""

    span: Span
    sources: list[Span]
    is_guess: bool = False


def unit_spans(text: str, whole: Sequence[Span] = ()) -> list[Span]:
    spans = list(whole)
    for unit in _UNIT.finditer(blanked(text, whole, "\0")):
        lengths = map(len, chinese_words(unit[0]) if unit[1] else [unit[0]])
        spans += map(Span._make, pairwise(accumulate(lengths, initial=unit.start())))
    return sorted(spans)


def divided(links: Sequence[Link], edges: Sequence[int], source: str, target: str) -> Iterator[Link]:
    """Links cut at the sorted `edges` that lie in copied text, or inside a word, as in H₂O."""
    for link in links:
        old, new = link.source.of(source), link.target.of(target)
        inner = edges[bisect_right(edges, link.source.start) : bisect_left(edges, link.source.end)]
        cuts = [at - link.source.start for at in inner if old == new or INSIDE_WORD.match(source, at)]
        moved = (
            cut if cut == 1 or old[:cut] == new[:cut] else max(1, cut * len(new) // len(old)) for cut in cuts
        )
        ends = accumulate((0, *(min(cut, len(new)) for cut in moved), len(new)), max)
        for before, after in zip(pairwise((0, *cuts, len(old))), pairwise(ends), strict=True):
            yield Link(Span(*before).shifted(link.source.start), Span(*after).shifted(link.target.start))


class Counterparts:
    """`sentences` links each part of the source to its translation. No span in `whole` is divided."""

    def __init__(
        self,
        source: str,
        target: str,
        links: Sequence[Link],
        sentences: Sequence[Link],
        whole: Sequence[Span],
    ) -> None:
        self._source, self._target, self._sentences = source, target, sentences
        self._source_sentences = [sentence.source for sentence in sentences]
        self.units = _find_units(source, target, links, sentences, whole)
        self.spans = [unit.span for unit in self.units]
        self._by_source = sorted(
            (one, index) for index, unit in enumerate(self.units) for one in unit.sources
        )
        self._reach = list(accumulate((one.end for one, _ in self._by_source), max))

    def near(self, span: Span, room: range) -> Iterator[tuple[int, bool]]:
        """The units in `room` that may translate a span, and whether it covers each one's whole sentence."""
        touched = overlapping(self._source_sentences, span)
        sentences = self._sentences[touched.start : touched.stop]
        if not sentences:
            return
        covered = [one.target for one in sentences if one.source.within(span) == one.source]
        linked = self._by_source[bisect_right(self._reach, span.start) : self._first_from(span.end)]
        places = [self.point(span.start), *(self.spans[index].start for _, index in linked), *chain(*covered)]
        start = max(min(places) - _MARGIN, sentences[0].target.start)
        units = overlapping(self.spans, Span(start, min(max(places) + _MARGIN, sentences[-1].target.end)))
        for index in range(max(units.start, room.start), min(units.stop, room.stop)):
            yield index, bool(overlapping(covered, self.spans[index]))

    def point(self, at: int, *, is_after_word: bool = False) -> int:
        """After the translation of the word before, or before that of the next if a space parts them."""
        index = bisect_right(self._source_sentences, at, key=lambda span: span.start) - 1
        if index < 0:
            return at
        source, target = self._sentences[index]
        if at >= source.end:
            following = self._sentences[index + 1 : index + 2]
            return min(
                target.end + at - source.end, following[0].target.start if following else len(self._target)
            )
        # Chinese puts the mark of a sentence's note before the full stop, where it belongs to no one word.
        stop = _STOP.match(self._target, *target)
        if stop and not is_after_word and _WIDE_STOP.fullmatch(self._source, at, source.end):
            return stop.start()
        first, here, end = map(self._first_from, (source.start, at, source.end))
        if here == first:
            return target.start
        if here == end or is_after_word or not self._source[at - 1].isspace():
            return self.spans[self._by_source[here - 1][1]].end
        moved = self.spans[self._by_source[here][1]].start
        return moved - (self._source[at].isspace() and self._target[moved - 2 : moved] == "  ")

    def _first_from(self, at: int) -> int:
        return bisect_left(self._by_source, at, key=lambda one: one[0].start)


def _find_units(
    source: str, target: str, links: Sequence[Link], sentences: Sequence[Link], whole: Sequence[Span]
) -> list[Unit]:
    cuts = sorted({at for link in links for at in link.target})
    undivided = set(whole)
    spans = [
        Span(*piece)
        for span in unit_spans(target, whole)
        for inner in [cuts[bisect_right(cuts, span.start) : bisect_left(cuts, span.end)]]
        for piece in pairwise((span.start, *(() if span in undivided else inner), span.end))
    ]
    units = [Unit(span, []) for span in spans]
    for link in links:
        for index in overlapping(spans, link.target) if link.source.start < link.source.end else ():
            units[index].sources.append(link.source)
    for sentence in sentences:
        inside = overlapping(spans, sentence.target)
        units[inside.start : inside.stop] = _with_guesses(
            units[inside.start : inside.stop], sentence.source, source, target
        )
    return units


def _with_guesses(units: Sequence[Unit], sentence: Span, source: str, target: str) -> list[Unit]:
    """A run of unlinked words shares out the unlinked source beside that of its neighbours."""
    linked = (span.shifted(-sentence.start) for unit in units for span in unit.sources)
    free = bytearray(b"\1" * (sentence.end - sentence.start))
    for start, end in linked:
        free[max(start, 0) : max(end, 0)] = bytes(len(free[max(start, 0) : max(end, 0)]))

    def free_from(at: int) -> Span:
        end = free.find(0, max(at - sentence.start, 0))
        return trimmed(source, Span(at, sentence.end if end < 0 else sentence.start + end))

    def free_until(at: int) -> Span:
        return trimmed(source, Span(sentence.start + free.rfind(0, 0, max(at - sentence.start, 0)) + 1, at))

    result: list[Unit] = []
    for is_linked, group in groupby(units, key=lambda unit: bool(unit.sources)):
        run = list(group)
        if not is_linked:
            following = len(result) + len(run)
            is_last = following == len(units)
            after = free_from(max(result[-1].sources).end if result else sentence.start)
            before = free_until(sentence.end if is_last else min(units[following].sources).start)
            # What ends a sentence stands for what ends its source, whatever comes before it.
            spans = (before, after) if is_last else (after, before)
            if found := next((span for span in spans if span.start < span.end), None):
                run = list(_shared_out(run, found, source, target))
        result += run
    return result


def _shared_out(units: Sequence[Unit], span: Span, source: str, target: str) -> Iterator[Unit]:
    pieces = [piece.shifted(span.start) for piece in unit_spans(span.of(source))] or [span]
    source_ends = list(accumulate(width(piece.of(source)) for piece in pieces))
    ends = list(accumulate((width(unit.span.of(target)) for unit in units), initial=0))
    for unit, (start, end) in zip(units, pairwise(ends), strict=True):
        middle = (start + end) / 2 / ends[-1] * source_ends[-1]
        yield Unit(unit.span, [pieces[bisect_left(source_ends, middle)]], is_guess=True)
