"""Read people's edits back: find what has become of each recorded sentence in the target as it is."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.core.units import State
from xindaya.project.documents.bitext import Bitext, SentencePair, SourceSentence
from xindaya.project.documents.comparing import Comparison, Fingerprint
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.sketches import similarity, sketch_of
from xindaya.project.hashing import text_hash
from xindaya.project.records import Author
from xindaya.text.sequences import longest_rising

_PAIRS_EXPECTED, _PAIRS_REPLACED = 8, 24
_ALIKE_IF_JOINED, _JOINERS = 0.45, ",;:，、；：-–—"
_MOST_SENTENCES_IN_A_PAIR = 6
_ALIKE_IF_RESTORED, _MOST_DELETED = 0.8, 1000


class Located(NamedTuple):
    """A stretch of a target, with the recorded pairs that it is a version of. With none, it was added."""

    paragraph: int
    span: Span
    pairs: Sequence[SentencePair]


def locate(pairs: Sequence[SentencePair], target: ParsedFile) -> tuple[list[Located], int]:
    """Cut a target into the versions of some pairs, and count those that were recognised by their words."""
    spans = list(_Cutter(pairs, target).spans())
    sketches = {pair.hash: pair.sketch for pair in pairs}
    found = []
    for paragraph, span in spans:
        hash = text_hash(text := span.of(target.text(paragraph)))
        found.append(Fingerprint(hash, sketches[hash] if hash in sketches else sketch_of(text), paragraph))
    comparison = Comparison([Fingerprint(one.hash, one.sketch, one.paragraph or 0) for one in pairs], found)
    located = {at: Located(paragraph, span, ()) for at, (paragraph, span) in enumerate(spans)}
    for old, new in comparison.revisions:
        paragraph, first = spans[new[0]]
        located[new[0]] = Located(
            paragraph, Span(first.start, spans[new[-1]][1].end), [pairs[at] for at in old]
        )
        for at in new[1:]:
            del located[at]
    return list(located.values()), comparison.recognised


class _Cutter:
    """Cuts a target into the recorded pairs that it still has, and what else it has into sentences.

    A pair need not end where a sentence does, since a model may drop a full stop. So the pairs that are
    expected next are first tried by their lengths.
    """

    def __init__(self, pairs: Sequence[SentencePair], target: ParsedFile) -> None:
        self._pairs, self._target, self._next = pairs, target, 0
        self._sentence_spans = cache(target.sentence_spans)
        self._places = defaultdict(list)
        for at, pair in enumerate(pairs):
            self._places[pair.hash].append(at)

    def spans(self) -> Iterator[tuple[int, Span]]:
        for paragraph in range(len(self._target.units)):
            text, start, unknown = self._target.text(paragraph), 0, 0
            while (start := _after_space(text, start)) < len(text):
                end = self._expected_end(paragraph, start) or self._recorded_end(paragraph, start)
                unknown = 0 if end else unknown + 1
                end = end or self._unknown_end(paragraph, start, unknown)
                yield paragraph, Span(start, end)
                start = end

    def _expected_end(self, paragraph: int, start: int) -> int | None:
        text = self._target.text(paragraph)
        for at in range(self._next, min(self._next + _PAIRS_EXPECTED, len(self._pairs))):
            end = start + self._pairs[at].length
            if not start < end <= len(text) or text_hash(text[start:end]) != self._pairs[at].hash:
                continue
            if end == len(text) or self._may_end(at, paragraph, end):
                self._next = at + 1
                return end
        return None

    def _may_end(self, at: int, paragraph: int, end: int) -> bool:
        """Tell whether a pair ends here, and is not the start of a sentence that a person lengthened."""
        text, following = self._target.text(paragraph), self._pairs[at + 1 : at + 2]
        if following and following[0].paragraph == self._pairs[at].paragraph:
            start = _after_space(text, end)
            if start > end or text_hash(text[start : start + following[0].length]) == following[0].hash:
                return True
        return any(span.end == end for span in self._sentence_spans(paragraph))

    def _sentence_ends(self, paragraph: int, start: int) -> list[int]:
        spans = self._sentence_spans(paragraph)
        first = bisect_right(spans, start, key=lambda span: span.end)
        ends = [span.end for span in spans[first : first + _MOST_SENTENCES_IN_A_PAIR]]
        return ends or [len(self._target.text(paragraph))]

    def _recorded_end(self, paragraph: int, start: int) -> int | None:
        """Return the end of the longest run of sentences that is a recorded pair, if one is."""
        text = self._target.text(paragraph)
        for end in reversed(self._sentence_ends(paragraph, start)):
            if places := self._places.get(text_hash(text[start:end])):
                self._next = places[min(bisect_left(places, self._next), len(places) - 1)] + 1
                return end
        return None

    def _unknown_end(self, paragraph: int, start: int, unknown: int) -> int:
        """Return the end of a person's text, which is the `unknown`th in a row in its paragraph.

        If it replaces a pair and has no full stop, it seems to be one sentence with the pair that follows.
        """
        text, end = self._target.text(paragraph), self._sentence_ends(paragraph, start)[0]
        for at in range(self._next + unknown, min(self._next + _PAIRS_REPLACED, len(self._pairs))):
            pair, replaced = self._pairs[at], self._pairs[at - unknown]
            cut = end - pair.length
            if cut <= start or replaced.paragraph != pair.paragraph or text_hash(text[cut:end]) != pair.hash:
                continue
            own = text[start:cut].rstrip()
            is_joined = similarity(sketch_of(own), self._pairs[at - 1].sketch) >= _ALIKE_IF_JOINED
            if not is_joined and own[-1] not in _JOINERS:
                self._next = at
                return start + len(own)
        return end


def _after_space(text: str, at: int) -> int:
    while at < len(text) and text[at].isspace():
        at += 1
    return at


def read_edits(recorded: Bitext, target: ParsedFile) -> Bitext | None:
    """Return a recorded bitext as the target has it, or None if that is another translation altogether."""
    present = [pair for pair in recorded.pairs if pair.paragraph is not None]
    located, recognised = locate(present, target)
    is_reshaped = len({pair.paragraph for pair in present}) != len({one.paragraph for one in located})
    if is_reshaped and recognised < min(len(present), len(located)) // 10:
        return None
    pairs = [_as_edited(one, target) for one in located]
    absent = [pair for pair in recorded.pairs if pair.paragraph is None]
    _restore(pairs, [pair for pair in absent if not pair.hash][:_MOST_DELETED])
    unconfirmed = {pair.hash for pair in present if not pair.is_human}
    for pair in (one for one in pairs if one.is_edited and not one.sources and one.hash in unconfirmed):
        # A copy of the model's words, such as the second header that LibreOffice saves, is nobody's work.
        pair.state, pair.author, pair.is_edited = State.NEW, Author.MODEL, False
    translated: set[SourceSentence] = set()
    for pair in pairs:
        pair.sources = tuple(one for one in pair.sources if one not in translated)
        translated.update(pair.sources)
    for pair in [*absent, *_deleted(present)]:
        if translated.isdisjoint(pair.sources):
            pairs.append(pair)
            translated.update(pair.sources)
    return replace(recorded, pairs=pairs)


def unexplained_edits(edited: Bitext, recorded: Bitext, versions: Sequence[Bitext]) -> int:
    """Count the edits and moves that were read back against one version of a record.

    An edit that another version has recorded was made before both, and says nothing against this one.
    An addition or a deletion counts twice, since it is rarer than a rewording.
    """
    peoples = (pair for one in versions for pair in one.pairs if pair.author == Author.PERSON)
    known = {(source, one.hash) for one in peoples for source in (one.source_hash, one.close_match or None)}
    fresh = (pair for pair in edited.pairs if pair.is_edited and (pair.source_hash, pair.hash) not in known)
    edits = sum(1 if pair.sources and pair.hash else 2 for pair in fresh)
    places = {source: at for at, pair in enumerate(recorded.pairs) for source in pair.sources}
    order = [places[pair.sources[0]] for pair in edited.pairs if pair.sources and pair.paragraph is not None]
    return edits + len(order) - len(longest_rising(enumerate(order)))


def _as_edited(located: Located, target: ParsedFile) -> SentencePair:
    paragraph, span, olds = located
    if len(olds) == 1:
        found = olds[0].found_at(target, paragraph, span)
        if (found.hash, found.codes) == (olds[0].hash, olds[0].codes):
            return found
    edited = SentencePair(
        joined_sources(olds), State.TRANSLATED, Author.PERSON, is_edited=True, replaced=olds
    )
    return edited.found_at(target, paragraph, span)


def joined_sources(pairs: Sequence[SentencePair]) -> tuple[SourceSentence, ...]:
    """Return the sources of some pairs that have become one. Of several paragraphs, the first counts."""
    sources = [source for pair in pairs for source in pair.sources]
    own = dict.fromkeys(one for one in sources if one.paragraph == sources[0].paragraph)
    return tuple(sorted(own, key=lambda source: source.number))


def _deleted(pairs: Sequence[SentencePair]) -> Iterator[SentencePair]:
    """Yield, for each source of some pairs, the pair that says that a person has deleted its translation."""
    for pair in pairs:
        for source in pair.sources:
            yield SentencePair((source,), State.TRANSLATED, Author.PERSON, sketch=pair.sketch, is_edited=True)


def _restore(pairs: Sequence[SentencePair], deleted: list[SentencePair]) -> None:
    """Give its source back to each sentence that a person deleted once, and has put in again."""
    for pair in (one for one in pairs if one.is_edited and not one.sources):
        scores = [similarity(pair.sketch, one.sketch) for one in deleted]
        if max(scores, default=0) >= _ALIKE_IF_RESTORED:
            pair.sources = deleted.pop(scores.index(max(scores))).sources
