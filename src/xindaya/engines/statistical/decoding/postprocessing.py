"""Postprocess the words on a path into running text, with links to the source."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import starts_of
from xindaya.core.types import Link, Span
from xindaya.engines.statistical.decoding.translation_options import TranslationOptions
from xindaya.engines.statistical.model.settings import Settings
from xindaya.engines.statistical.search.paths import Paths
from xindaya.engines.statistical.text.brackets import unpaired
from xindaya.engines.statistical.text.moses_spelling import joins, unescaped
from xindaya.engines.statistical.text.oov import OovBackoff
from xindaya.engines.statistical.text.preprocessing import SourceSentence
from xindaya.engines.statistical.text.tokens import MARKER
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.protected import TAG
from xindaya.text.tokens import Tokenizer
from xindaya.text.truecasing import Truecaser
from xindaya.text.words import LETTER, join_tokens

_SPACED_BY_LANGUAGE = frozenset(',.;:?!"%')


class Draft(NamedTuple):
    """The target words of one path. A word that is not to be written is an empty string."""

    words: list[str]
    sources: list[list[int]]
    """The places of the source words that each word is linked to."""
    copies: set[int]
    """The places of the words that must be written exactly as they are."""
    step_starts: list[int]
    """The place of each phrase's first word, and then the number of words."""


def drafts(
    sentences: Sequence[SourceSentence], candidates: TranslationOptions, paths: Paths
) -> Iterator[Draft]:
    """Yield each path's words, with each symbol and constraint replaced by the text that it stands for."""
    lattice, chosen = candidates.lattice, paths.steps["candidate"]
    places, lengths = candidates.places_of(chosen)
    step_starts = starts_of(lengths).tolist()
    all_words = candidates.spelt(lattice.words[places])
    whole_spans = (1 << paths.steps["end"] - paths.steps["start"]) - 1
    masks = candidates.links[places] & np.repeat(whole_spans, lengths)
    all_sources = list(map(_linked, np.repeat(paths.steps["start"], lengths).tolist(), masks.tolist()))
    owners = np.repeat(np.arange(len(sentences)), np.diff(paths.sentence_starts)).tolist()
    for owner, (first, end) in zip(owners, pairwise(paths.starts.tolist()), strict=True):
        own = slice(step_starts[first], step_starts[end])
        starts = [start - own.start for start in step_starts[first : end + 1]]
        draft, copies = Draft(all_words[own], all_sources[own], set(), starts), sentences[owner].copies
        for place, word in enumerate(draft.words if copies else ()):
            if word.startswith(MARKER):
                draft.words[place] = next(filter(None, map(copies.get, draft.sources[place])), "")
                draft.copies.add(place)
        for step in np.flatnonzero(chosen[first:end] >= candidates.first_extra).tolist() if copies else ():
            extra = candidates.extra_of(chosen[first + step])
            if extra and extra.kind == "constraint":
                required = copies[paths.steps[first + step].start]
                draft.words[starts[step] : starts[step + 1]] = [required, *[""] * (len(extra.words) - 1)]
                draft.copies.add(starts[step])
        yield draft


def _linked(start: int, mask: int) -> list[int]:
    if mask & (mask - 1):
        return [start + offset for offset in range(mask.bit_length()) if mask >> offset & 1]
    return [start + mask.bit_length() - 1] if mask else []


def links_of(sentence: SourceSentence, draft: Draft, spans: Sequence[Span]) -> tuple[Link, ...]:
    """Return the links from source spans to target spans, given each target word's span."""
    return tuple(
        Link(sentence.spans[source], span)
        for sources, span in zip(draft.sources, spans, strict=True)
        if span.start < span.end
        for source in sources
    )


class Postprocessor:
    """A recaser and detokenizer for one model's output."""

    def __init__(self, settings: Settings, source: str, language: str) -> None:
        self._settings, self._is_moses = settings, settings.family == "moses"
        self._tokenizer, self._truecaser = Tokenizer(language), Truecaser((), (), language)
        self._backoff = OovBackoff(source, language)

    def write(self, sentence: SourceSentence, draft: Draft, tokenized: bool) -> tuple[str, list[Span]]:
        """Return a path's text, and each word's span in it."""
        if tokenized:
            return join_tokens(draft.words)
        words = list(draft.words)
        if self._is_moses:
            # Its table may hold Chinese characters as translations of themselves.
            words = list(map(self._backoff.written if sentence.is_helped else str, map(unescaped, words)))
        # Half a pair of marks stays only if it was so in the source.
        for place in unpaired(words) - draft.copies if sentence.is_helped else ():
            if unpaired(sentence.words).isdisjoint(draft.sources[place]):
                words[place] = draft.words[place] = ""
        letter = LETTER.search(sentence.text)
        first = letter[0] if letter else ""
        # A first word that is kept, such as a function's name, is lower-case for reasons of its own.
        is_telling = first.lower() != first.upper() and 0 not in sentence.copies
        if first.isupper() if is_telling else self._settings.capitalizes:
            for place in draft.copies:
                words[place] = "" if TAG.fullmatch(draft.words[place]) else "0"
            words = self._truecaser.restore(words)
        for place in draft.copies:
            words[place] = draft.words[place]
        text, spans = self._tokenizer.detokenize_with_spans(words)
        if edits := list(self._spacing(sentence, draft, text, spans)):
            spacing = Rewrite(text, edits)
            ends = (spacing.forward(Span(span.end - 1, span.end)).end if span.end else 0 for span in spans)
            moved = [Span(end - (span.end - span.start), end) for span, end in zip(spans, ends, strict=True)]
            return spacing.text, moved
        return text, spans

    def _spacing(
        self, sentence: SourceSentence, draft: Draft, text: str, spans: list[Span]
    ) -> Iterator[Edit]:
        """Yield the edits that space code and markup as in the source, and not as prose."""
        written = [place for place, word in enumerate(draft.words) if word]
        for left, right in pairwise(written):
            if draft.words[left].isalpha() and draft.words[right].isalpha():
                continue
            gap = Span(spans[left].end, spans[right].start)
            space = self._space(sentence, draft, left, right)
            if space is not None and space != gap.of(text):
                yield Edit(gap, space)

    def _space(self, sentence: SourceSentence, draft: Draft, left: int, right: int) -> str | None:
        """Return the space between two words, or None to leave what the detokenizer chose."""
        words, text = draft.words, sentence.text
        if self._is_moses and joins(words[left], words[right]):
            return ""
        if right not in draft.copies and words[right] in _SPACED_BY_LANGUAGE:
            return None
        one, other = (_copied_from(sentence, draft, place) for place in (left, right))
        if one and other and one.end <= other.start and not text[one.end : other.start].strip():
            return " " * (one.end < other.start) if text[one.end - 1].isascii() else None
        opens = one and TAG.fullmatch(words[left]) and words[left][1] != "/" and text[one.end :][:1] != " "
        closes = other and words[right].startswith("</") and text[other.start - 1] != " "
        return "" if opens or closes else None


def _copied_from(sentence: SourceSentence, draft: Draft, place: int) -> Span | None:
    spans = (sentence.spans[source] for source in draft.sources[place])
    return next((span for span in spans if span.of(sentence.text) == draft.words[place]), None)
