"""Group a network's tokens as a reader knows them: into words, and into the items that placeholders hid."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from xindaya.core.types import Span, Step
from xindaya.explain.traces import Trace, around
from xindaya.text.words import CJK_CHARACTER, SPACED_LETTER

WORD_START = "▁"
_PLACEHOLDER = regex.compile(r"X[0-9]+|\[[0-9]+\]|[0-9]{3,}")
_LATIN = regex.compile("[A-Za-z]")
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={SPACED_LETTER}['’]?){SPACED_LETTER}|(?<=\p{{L}})['’]\p{{L}}")


class Word(NamedTuple):
    """One or more tokens, and the user's text that they stand for."""

    text: str
    span: Span
    steps: Sequence[Step]

    @property
    def spelling(self) -> str:
        """The word as the network read or wrote it."""
        return "".join(step.label for step in self.steps).replace(WORD_START, " ").strip()

    @property
    def placeholder(self) -> str | None:
        """The placeholder that the network had in place of the user's text, if any."""
        plain = unicodedata.normalize("NFKC", self.text)
        return next((one for one in _PLACEHOLDER.findall(self.spelling) if plain and one not in plain), None)

    @property
    def is_hinted(self) -> bool:
        """Whether this is a rare Chinese word that was read with its dictionary senses, or as those alone."""
        plain = unicodedata.normalize("NFKC", self.text)
        has_senses = _LATIN.search(self.spelling) and not _LATIN.search(plain)
        return bool(has_senses and CJK_CHARACTER.search(self.text)) and not self.placeholder

    @property
    def is_end(self) -> bool:
        """Whether this is the end-of-sentence token."""
        return self.steps[-1].kind == "end"

    @property
    def log_probability(self) -> float:
        return sum(step.scores["log_probability"] for step in self.steps)

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


def words_written(trace: Trace) -> list[Word]:
    """Group the output tokens into words. The end of the sentence is a word with no text."""
    return list(_grouped(trace.steps, trace.translation.text, is_output=True))


def words_read(trace: Trace) -> list[Word]:
    """Group the input tokens that share source characters, as those of a placeholder or a hint do."""
    return list(_grouped(trace.read, trace.text, is_output=False))


def _grouped(steps: Sequence[Step], text: str, *, is_output: bool) -> Iterator[Word]:
    group: list[Step] = []
    whole = Span(0, 0)
    for step in steps:
        span = step.target if is_output else step.source
        if whole.start == whole.end:
            # A token that is only a space goes with the word after it.
            is_same = is_output and step.kind != "end"
        else:
            is_piece = is_output and whole.end == span.start < span.end
            is_same = whole.overlaps(span) or (is_piece and bool(_INSIDE_WORD.match(text, span.start)))
        if group and not is_same:
            yield Word(whole.of(text), whole, group)
            group = []
        whole = around([whole, span]) if group and whole.start < whole.end else span
        group.append(step)
    if group:
        yield Word(whole.of(text), whole, group)


def axis_labels(words: Sequence[Word]) -> dict[int, str]:
    """Return a label for each token, by its index. A placeholder's or a hint's tokens share one."""
    labels, at = dict[int, str](), 0
    for word in words:
        is_one_item = word.placeholder or word.is_hinted
        own = [f"[{word.text}]"] if is_one_item else [step.label for step in word.steps]
        labels |= {place: label.removeprefix(WORD_START) or "␣" for place, label in enumerate(own, at)}
        at += len(word.steps)
    return labels
