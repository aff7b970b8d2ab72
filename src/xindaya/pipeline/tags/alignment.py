"""Align each word of a translation to the source: by the engine's links, or else by its position."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

import regex

from xindaya.core.types import Link, Span
from xindaya.text.chinese_words import chinese_words
from xindaya.text.edits import blanked, overlapping
from xindaya.text.words import INSIDE_WORD, SPACED_LETTER, trimmed, width

_TOKEN = regex.compile(rf"(?V1)(\p{{Han}}+)|{SPACED_LETTER}+|[^\s\0]\p{{M}}*")
_STOP, _WIDE_STOP = regex.compile(r"(?r)[.!?。！？]+"), regex.compile("[。！？]")
# How many characters from its expected place a tag looks for a word, if none is linked to it.
_MARGIN = 100


class TargetWord(NamedTuple):
    """A word, punctuation mark or protected item of a translation, with the source spans it translates."""

    span: Span
    sources: list[Span]
    is_guess: bool = False


def word_spans(text: str, whole: Sequence[Span] = ()) -> list[Span]:
    """Split a text into words and punctuation marks, with each span of `whole` as one piece."""
    spans = list(whole)
    for word in _TOKEN.finditer(blanked(text, whole, "\0")):
        lengths = map(len, chinese_words(word[0]) if word[1] else [word[0]])
        spans += map(Span._make, pairwise(accumulate(lengths, initial=word.start())))
    return sorted(spans)


def split_links(links: Sequence[Link], edges: Sequence[int], source: str, target: str) -> Iterator[Link]:
    """Cut links at those of the sorted tag `edges` that lie in copied text, or inside a word, as in H₂O."""
    for link in links:
        old, new = link.source.of(source), link.target.of(target)
        inner = _inside(edges, link.source)
        cuts = [at - link.source.start for at in inner if old == new or INSIDE_WORD.match(source, at)]
        moved = (
            cut if cut == 1 or old[:cut] == new[:cut] else max(1, cut * len(new) // len(old)) for cut in cuts
        )
        ends = accumulate((0, *(min(cut, len(new)) for cut in moved), len(new)), max)
        for before, after in zip(pairwise((0, *cuts, len(old))), pairwise(ends), strict=True):
            yield Link(Span(*before).shifted(link.source.start), Span(*after).shifted(link.target.start))


def _inside(offsets: Sequence[int], span: Span) -> Sequence[int]:
    """Return those of some sorted offsets that lie strictly inside a span."""
    return offsets[bisect_right(offsets, span.start) : bisect_left(offsets, span.end)]


class TargetAlignment:
    """A target-to-source word alignment, with the look-ups that tag projection needs.

    `sentences` links each part of the source to its translation. No span in `whole` is split.
    """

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
        self.words = _target_words(source, target, links, sentences, whole)
        self.spans = [word.span for word in self.words]
        self._by_source = sorted((one, at) for at, word in enumerate(self.words) for one in word.sources)
        # How far the sources reach up to each of those, so that bisection finds the first to touch a span.
        self._reach = list(accumulate((one.end for one, _ in self._by_source), max))

    def near(self, span: Span, room: range) -> Iterator[tuple[int, bool]]:
        """Yield each word in `room` that may translate a span, and whether the span covers its sentence."""
        touched = overlapping(self._source_sentences, span)
        sentences = self._sentences[touched.start : touched.stop]
        if not sentences:
            return
        covered = [one.target for one in sentences if one.source.within(span) == one.source]
        linked = self._by_source[bisect_right(self._reach, span.start) : self._first_from(span.end)]
        places = [self.point(span.start), *(self.spans[index].start for _, index in linked), *chain(*covered)]
        start = max(min(places) - _MARGIN, sentences[0].target.start)
        words = overlapping(self.spans, Span(start, min(max(places) + _MARGIN, sentences[-1].target.end)))
        for index in range(max(words.start, room.start), min(words.stop, room.stop)):
            yield index, bool(overlapping(covered, self.spans[index]))

    def point(self, at: int, *, is_after_word: bool = False) -> int:
        """Map a source offset to the target, for a tag that has no words.

        It goes after the translation of the word before it. If a space parts it from that word, and
        `is_after_word` is false, it goes before the translation of the next.
        """
        index = bisect_right(self._source_sentences, at, key=lambda span: span.start) - 1
        if index < 0:
            return at
        source, target = self._sentences[index]
        if at >= source.end:
            following = self._sentences[index + 1 : index + 2]
            limit = following[0].target.start if following else len(self._target)
            return min(target.end + at - source.end, limit)
        # Chinese puts a footnote's mark before the full stop. It belongs to the sentence, not to a word.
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


def _target_words(
    source: str, target: str, links: Sequence[Link], sentences: Sequence[Link], whole: Sequence[Span]
) -> list[TargetWord]:
    cuts = sorted({at for link in links for at in link.target})
    undivided = set(whole)
    spans: list[Span] = []
    for span in word_spans(target, whole):
        inner = () if span in undivided else _inside(cuts, span)
        spans += map(Span._make, pairwise((span.start, *inner, span.end)))
    words = [TargetWord(span, []) for span in spans]
    for link in links:
        for index in overlapping(spans, link.target) if link.source.start < link.source.end else ():
            words[index].sources.append(link.source)
    for sentence in sentences:
        inside = overlapping(spans, sentence.target)
        own = slice(inside.start, inside.stop)
        words[own] = _with_guesses(words[own], sentence.source, source, target)
    return words


def _with_guesses(words: Sequence[TargetWord], sentence: Span, source: str, target: str) -> list[TargetWord]:
    """Align each run of unlinked words to the unlinked source that lies beside its neighbours' sources."""
    linked = (span.shifted(-sentence.start) for word in words for span in word.sources)
    free = bytearray(b"\1" * (sentence.end - sentence.start))
    for start, end in linked:
        free[max(start, 0) : max(end, 0)] = bytes(len(free[max(start, 0) : max(end, 0)]))

    def free_from(at: int) -> Span:
        end = free.find(0, max(at - sentence.start, 0))
        return trimmed(source, Span(at, sentence.end if end < 0 else sentence.start + end))

    def free_until(at: int) -> Span:
        return trimmed(source, Span(sentence.start + free.rfind(0, 0, max(at - sentence.start, 0)) + 1, at))

    result: list[TargetWord] = []
    for is_linked, group in groupby(words, key=lambda word: bool(word.sources)):
        run = list(group)
        if not is_linked:
            following = len(result) + len(run)
            is_last = following == len(words)
            after = free_from(max(result[-1].sources).end if result else sentence.start)
            before = free_until(sentence.end if is_last else min(words[following].sources).start)
            # The words that end a sentence translate the end of its source, whatever comes before them.
            spans = (before, after) if is_last else (after, before)
            if found := next((span for span in spans if span.start < span.end), None):
                run = list(_interpolated(run, found, source, target))
        result += run
    return result


def _interpolated(words: Sequence[TargetWord], span: Span, source: str, target: str) -> Iterator[TargetWord]:
    """Share a source span out among target words, in order and in proportion to their widths."""
    pieces = [piece.shifted(span.start) for piece in word_spans(span.of(source))] or [span]
    source_ends = list(accumulate(width(piece.of(source)) for piece in pieces))
    ends = list(accumulate((width(word.span.of(target)) for word in words), initial=0))
    for word, (start, end) in zip(words, pairwise(ends), strict=True):
        middle = (start + end) / 2 / ends[-1] * source_ends[-1]
        yield TargetWord(word.span, [pieces[bisect_left(source_ends, middle)]], is_guess=True)
