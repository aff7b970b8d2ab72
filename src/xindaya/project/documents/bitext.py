"""The sentences of a source, paired with those of its translation. This is what the lock file records."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from xindaya.core.types import NOWHERE, Span
from xindaya.core.units import CONFIRMED, State, text_key
from xindaya.project.documents.comparing import Fingerprint
from xindaya.project.documents.marks import code_hashes
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.sketches import sketch_of
from xindaya.project.hashing import text_hash
from xindaya.project.records import Author
from xindaya.text.edits import blanked
from xindaya.text.sequences import longest_rising
from xindaya.text.words import LETTER, trimmed

OWN_KEY = "+"
"""The key of a sentence that only the target has, such as a translator's note."""


@dataclass(eq=False, slots=True)
class SourceSentence:
    """A sentence of the source. One that was read from the lock file has no text, span or `has_words`."""

    key: str
    paragraph: int
    number: int
    """Its place in its paragraph, from 1."""
    hash: str
    sketch: int
    codes: str
    """Its `code_hashes`, end to end."""
    breaks: str
    """A letter for each line break or tab between it and the sentence before."""
    words: str = ""
    """Its `word_hashes`, if the lock file has them."""
    text: str = ""
    span: Span = NOWHERE
    has_words: bool = True

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.hash, self.sketch, self.paragraph)


@dataclass(slots=True)
class SourceParagraph:
    """A paragraph of the source, with what the last merge noted of the layout around it."""

    sentences: list[SourceSentence]
    layout: str = ""


@dataclass(eq=False, slots=True)
class SentencePair:
    """A stretch of the target, with the sentences of one source paragraph that it translates.

    It has several if a person joined them, and none if it is a person's own addition.
    """

    sources: tuple[SourceSentence, ...]
    state: State
    author: Author
    close_match: str = ""
    hash: str = ""
    """The hash of its text. It is empty if a person deleted it."""
    length: int = 0
    sketch: int = 0
    codes: str = ""
    """The hash of the inline codes around its words."""
    text: str = ""
    paragraph: int | None = None
    """Its paragraph in the target. None if it was deleted, or has no letters and is not read back."""
    span: Span = NOWHERE
    is_edited: bool = False
    """Whether a person has changed it since the last run."""
    replaced: Sequence["SentencePair"] = ()
    """If so, the recorded pairs that it is a version of."""
    is_untranslated: bool = False
    """Whether it is a copy of its source that someone left for a translator."""

    @property
    def key(self) -> str:
        return self.sources[0].key if self.sources else OWN_KEY

    @property
    def source_hash(self) -> str:
        return joint_hash(self.sources)

    @property
    def source_codes(self) -> str:
        return "".join(source.codes for source in self.sources)

    @property
    def is_human(self) -> bool:
        """Whether it has a text that a person wrote or confirmed."""
        is_confirmed = self.author == Author.MODEL and self.state in CONFIRMED
        return bool(self.hash) and (self.author == Author.PERSON or is_confirmed)

    def with_text(self, text: str) -> "SentencePair":
        """Return the pair with another text, which is in no target yet."""
        hash = text_hash(text) if text else ""
        sketch = self.sketch if hash in ("", self.hash) else sketch_of(text)
        return replace(self, hash=hash, length=len(text), sketch=sketch, text=text, paragraph=None)

    def found_at(self, target: ParsedFile, paragraph: int, span: Span) -> "SentencePair":
        """Return the pair with the text and the markup that a target has at some place."""
        found = self.with_text(span.of(target.text(paragraph)))
        found.paragraph, found.span, found.codes = paragraph, span, _codes_around(target, paragraph, span)
        return found


@dataclass
class Bitext:
    """A source's paragraphs, and the pairs that translate them, in the order of the target."""

    paragraphs: list[SourceParagraph] = field(default_factory=list)
    pairs: list[SentencePair] = field(default_factory=list)
    layout: str = ""

    def translations(self) -> list[list[SentencePair]]:
        """Return the pairs that make up each source paragraph's translation, in the order of the target.

        A sentence that a person added to a paragraph, or moved into it from another, counts as part of it.
        A paragraph that is all a person's own is part of none.
        """
        held: dict[int, list[SentencePair]] = defaultdict(list)
        for pair in self.pairs:
            if pair.paragraph is not None:
                held[pair.paragraph].append(pair)
        homes = _homes(held)
        found: list[list[SentencePair]] = [[] for _ in self.paragraphs]
        for number, pairs in held.items():
            sourced = (pair for pair in pairs if pair.sources)
            runs = [list(run) for _, run in groupby(sourced, lambda pair: pair.sources[0].paragraph)]
            # Where paragraphs were joined, each starts with its longest run of sentences.
            longest = {run[0].sources[0].paragraph: run[0] for run in sorted(runs, key=len)}
            places = {pair: at for at, pair in enumerate(pairs)}
            at_home = ((places[pair], source) for source, pair in longest.items() if homes[source] == number)
            starts = {pairs[at]: source for at, source in longest_rising(at_home)}
            if not runs:
                continue
            owner = next((starts[pair] for pair in pairs if pair in starts), runs[0][0].sources[0].paragraph)
            for pair in pairs:
                owner = starts.get(pair, owner)
                found[owner].append(pair)
        return found


def _homes(held: dict[int, list[SentencePair]]) -> dict[int, int]:
    """Return, for each source paragraph, the target's paragraph of which it makes up the greatest share."""
    shares = Counter[tuple[int, int]]()
    for number, pairs in held.items():
        translated = [pair for pair in pairs if pair.sources]
        for pair in translated:
            shares[pair.sources[0].paragraph, number] += 1
        for source in {pair.sources[0].paragraph for pair in translated}:
            shares[source, number] = 1000 * shares[source, number] // len(translated)
    return dict(pair for pair, _ in reversed(shares.most_common()))


def joint_hash(sentences: Sequence[SourceSentence]) -> str:
    """Return the hash by which the translation of some sentences together is kept and found."""
    hashes = [sentence.hash for sentence in sentences]
    return text_hash(" ".join(hashes)) if len(hashes) > 1 else "".join(hashes)


def source_paragraphs(source: ParsedFile) -> list[SourceParagraph]:
    """Split a source into sentences. A paragraph with no text has one that is empty."""
    paragraphs = []
    for index, unit in enumerate(source.units):
        text, sentences, end = unit.source.text, [], 0
        visible = blanked(text, (constraint.span for constraint in unit.source.constraints))
        for number, span in enumerate(source.sentence_spans(index) or [Span(0, len(text))], 1):
            own, codes = span.of(text), "".join(code_hashes(source, index, span).values())
            hashes = text_hash(own), sketch_of(own), codes, breaks_in(text[end : span.start])
            has_words, end = bool(LETTER.search(span.of(visible))), span.end
            sentences.append(
                SourceSentence(f"{unit.key}@{number}", index, number, *hashes, "", own, span, has_words)
            )
        paragraphs.append(SourceParagraph(sentences))
    return paragraphs


def breaks_in(gap: str) -> str:
    """Return a letter for each line break or tab in the white space between two sentences."""
    return "".join("t" if one == "\t" else "n" for one in gap if one in "\t\n")


def _codes_around(target: ParsedFile, paragraph: int, span: Span) -> str:
    """Hash which words have which codes.

    Saving a file may add a code with no text, or a font to a whole paragraph, so those are left out.
    """
    segment = target.units[paragraph].source
    if not segment.marks:
        return ""
    covered = {
        (name, trimmed(segment.text, mark.span.within(span)).shifted(-span.start))
        for name, mark in zip(target.code_names(paragraph), segment.marks, strict=True)
        if mark.span.overlaps(span) and mark.span.within(span).of(segment.text).strip()
        if not (name.startswith("format") and mark.span == (0, len(segment.text)))
    }
    return text_key(" ".join(f"{name} {start} {end}" for name, (start, end) in sorted(covered)))[:6] * bool(
        covered
    )
